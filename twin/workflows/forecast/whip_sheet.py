"""A simulated vote that can be recounted cheaply whenever the user's whip count changes."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from agents.operative_text import extract_operative_text
from agents.provisions import find_short_title
from ingest.identifiers.congresses import get_congress, get_start_date
from ingest.whip_counts.reader import ABSENT, POSITION_P_YEA, CountEntry
from twin.errors import TwinError
from twin.models.datasets.party_line import predict_party_lines
from twin.models.forecast.bill_evidence import build_bill_evidence
from twin.models.forecast.call_list import CallSummary, build_call_list
from twin.models.forecast.groups import build_groups
from twin.models.forecast.highlights import KeyMember, count_by_party, select_key_members, select_unexpected_voters
from twin.models.forecast.interface import BUCKETS, get_bucket
from twin.models.forecast.marks import is_firm
from twin.models.forecast.reasons import VoteExplainer
from twin.models.forecast.related_votes import load_related_votes
from twin.models.forecast.standings import Standings
from twin.models.forecast.tally import Tally
from twin.models.procedure.amendments import AMENDMENT
from twin.models.procedure.cloture import find_cloture
from twin.models.procedure.committee_rosters import load_rosters
from twin.models.procedure.description import describe_status, list_status_notes
from twin.models.procedure.status import load_status
from twin.models.procedure.thresholds import apply_threshold
from twin.phrases import FLOOR_VOTE, SUPPORT_TODAY
from twin.store.queries.outcomes import query_positions
from twin.store.queries.seats import query_districts, query_leadership_roles
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.drafts import load_marks
from twin.workflows.forecast.next_vote import VoteSelection, select_model
from twin.workflows.forecast.pipeline import ForecastPipeline, ScheduledMotion
from twin.workflows.forecast.request import SUPPORT_MODEL, ForecastRequest
from twin.workflows.forecast.summaries import ForecastSummary, Row, TallySummary, VoteHeader
from twin.workflows.forecast.track_record import score_forecast
from twin.workflows.forecast.user_count import UserCount, format_unmatched, match_entries
from twin.workflows.member_rows import describe_evidence, describe_member
from twin.workflows.progression.fields import describe_progression
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace

_SELECTION_BIAS_NOTE = (
    "These are the odds if it comes to a vote. Leaders seldom call votes that they would lose, and"
    " the model has learned from those that they called, so it flatters a bill that they would not."
)


class WhipSheet:
    """The constructor does all store reads, so `compute_result` never waits for another process's lock."""

    def __init__(
        self, workspace: Workspace, request: ForecastRequest, selection: VoteSelection, include_map: bool = False
    ) -> None:
        """`selection.has_vote` must be True. With `include_map`, `evidence.coords` is computed for all members."""
        shared_workspace, workspace = workspace, workspace.with_private_text(request.text)
        assert selection.motion
        as_of = selection.motion.day
        snapshot = Snapshot(workspace.store, as_of)
        self.sitting_members = snapshot.list_sitting_members()  # raises StaleRosterError before the model is loaded
        bill_id, model = selection.bill_id, select_model(request, selection)
        if request.text and model == SUPPORT_MODEL:  # a GPU may not hold the reader's model twice
            workspace.reader = shared_workspace.reader
        pipeline = ForecastPipeline(workspace, model, as_of, [bill_id] if bill_id else [])
        motion = selection.motion if selection.motion.draft else replace(selection.motion, text=request.text)
        self._count_basis = SUPPORT_TODAY if model == SUPPORT_MODEL and motion.vote_type != AMENDMENT else FLOOR_VOTE
        status = selection.status
        if status and status.as_of != as_of:  # a finished bill's last vote is replayed
            status = load_status(snapshot, status.bill_id)
        motion = apply_threshold(motion, status.official_title if status else "")
        self._workspace, self.selection, self.motion = workspace, selection, motion
        cloture, cloture_notes = find_cloture(motion, status)
        with threadpool_limits(1, "blas"):
            self._scheduled_motions = list(map(pipeline.schedule_motion, filter(None, (motion, cloture))))
            self._simulations = [scheduled.simulate_votes() for scheduled in self._scheduled_motions]
            p_vote = self._compute_p_vote(request)
            history = pipeline.history if status is selection.status else None
            progression, progression_notes = describe_progression(workspace, selection.status, history, p_vote)
        self._call_index = int(cloture is not None and cloture.required_share >= motion.required_share)
        self.context, self.members = self._scheduled_motions[0].context, self._scheduled_motions[0].members
        voter_bioguides = {member.bioguide for member in self.members}
        retriever = workspace.build_retriever(motion.day, workspace.embedder, False)
        self.evidence = build_bill_evidence(retriever, self.context, self.sitting_members, voter_bioguides, include_map)
        self.votes = query_positions(workspace.store, selection.rollcall)
        members_by_bioguide = snapshot.load_members()
        self._standings = Standings(self.context, load_related_votes(retriever, self.context), status)
        self._rosters = []
        if status and motion.bill_id and not selection.rollcall:
            self._rosters = load_rosters(snapshot, status, motion.chamber, self.sitting_members)
        self._base_p_yea = self._simulations[self._call_index].count_votes(np.full(len(self.members), np.nan)).p_yea
        self._explainer = VoteExplainer(self.context, self._standings, self._base_p_yea, members_by_bioguide)
        self._offices, self._districts = snapshot.query_offices(), query_districts(snapshot)
        self._leadership_roles = query_leadership_roles(snapshot, get_start_date(get_congress(as_of)))
        self.groups = build_groups(self.members, motion.chamber, self._leadership_roles)
        bill, bioguides = self.context.introduced_bill, pipeline.history.bioguides
        sponsor = None if bill.sponsor is None else members_by_bioguide.get(bioguides[bill.sponsor])
        self._header: VoteHeader = {
            "bill_id": bill_id,
            **describe_status(selection.status),
            "sponsor": describe_member(sponsor) if sponsor else None,
            "cosponsors": len(bill.cosponsors),
            **progression,
            "state": selection.state,
            "rollcall_id": selection.rollcall.rollcall_id if selection.rollcall else None,
            "chamber": motion.chamber,
            "amendment": extract_operative_text(motion.user_text) if motion.vote_type == AMENDMENT else None,
            **workspace.get_model_provenance(motion.day, model),
        }
        if motion.user_text and motion.vote_type != AMENDMENT:
            self._header["short_title"] = find_short_title(bill.summary) or self._header["short_title"]
            self._header["title"] = bill.title or None
        self._notes = [
            *workspace.get_notes(),
            *selection.notes,
            *progression_notes,
            *list_status_notes(selection.status),
            *cloture_notes,
            *[_SELECTION_BIAS_NOTE] * (selection.state != "replay" and model != SUPPORT_MODEL),
            *_build_notes(self._scheduled_motions[0], workspace.is_demo),
            *pipeline.model.list_caveats(self.context),
        ]

    def _compute_p_vote(self, request: ForecastRequest) -> float | None:
        """The probability of clearing any cloture and the vote, or None unless this is the vote that is in sight."""
        status, motion = self.selection.status, self.motion
        is_next_vote = status and (status.progress.chamber, status.as_of) == (motion.chamber, motion.day)
        is_hypothetical = request.text or request.vote_type or motion.draft
        if is_hypothetical or not (status and is_next_vote and status.has_vote_in_sight):
            return None
        return math.prod(simulation.count_votes().p_pass for simulation in self._simulations)

    def build_user_count(self, entries: list[CountEntry], include_marks: bool) -> UserCount:
        """Merge `entries` with the stored marks if `include_marks`. An entry overrides the same member's mark."""
        user_count = match_entries(self._workspace.store, entries, self.motion.chamber, self.members, self.groups)
        if any(entry.is_scale_assumed for entry in entries):
            self._check_scale_direction(user_count)
        if not include_marks:
            return user_count
        return user_count.add_defaults(load_marks(self._workspace, self.motion, self.selection.marks_subject))

    def _check_scale_direction(self, user_count: UserCount) -> None:
        """Raise TwinError if `user_count` disagrees with the forecast more than its mirror image does."""
        marks = _get_marks(user_count.build_columns(self.members, self.groups))
        if np.nansum((marks - 0.5) * (self._base_p_yea - 0.5)) < 0:
            raise TwinError(
                "Read with 1 as yes and 5 as no, your count mostly contradicts the forecast, so its scale may run the"
                " other way. State the direction in the column's heading, as in Score (5=yes), or with --known-scale"
                " 1=yes or 5=yes."
            )

    def compute_result(self, user_count: UserCount, want: str) -> Result[ForecastSummary]:
        """The calls and swings are for cloture, unless the final vote has a higher threshold."""
        known_rows = user_count.build_columns(self.members, self.groups)
        marks, is_absent = _get_marks(known_rows), np.array([row["known"] == ABSENT for row in known_rows])
        simulations = [s.exclude_members(is_absent) if is_absent.any() else s for s in self._simulations]
        scheduled, index = self._scheduled_motions[0], self._call_index
        with threadpool_limits(1, "blas"):
            tallies = [simulation.count_votes(marks) for simulation in simulations]
            swings = simulations[index].compute_swings(marks)
        has_cloture, call_p_yea = len(self._scheduled_motions) > 1, tallies[index].p_yea
        call_context = self._scheduled_motions[index].context
        calls = build_call_list(
            call_context, self._standings, self._rosters, call_p_yea, self._base_p_yea, swings, marks, is_absent, want
        )
        marked_positions = np.where(is_firm(marks), np.sign(marks - 0.5), 0)
        reasons = self._explainer.list_reasons(call_p_yea, marked_positions, calls.columns["standing"])
        party_lines = predict_party_lines(self.context)[self.context.seats.sides]
        p_yea, p_cloture = (tallies[i].p_yea.round(4).tolist() for i in (0, -1))
        rows = [
            {
                **describe_member(member),
                "district": self._districts.get(member.bioguide),
                "bill_id": self._header["bill_id"],
                "as_of": self.motion.day,
                "p_yea": p_yea[i],
                "bucket": get_bucket(p_yea[i]),
                "p_cloture": p_cloture[i] if has_cloture else None,
                "cloture_bucket": get_bucket(p_cloture[i]) if has_cloture else None,
                "p_absent": 1.0 if is_absent[i] else round(float(scheduled.p_absent[i]), 4),
                "party_line": "yea" if party_lines[i] else "nay",
                **known_rows[i],
                **{name: column[i] for name, column in calls.columns.items()},
                "flip_score": self.evidence.flip_scores.get(member.bioguide),
                "vote": self.votes.get(member.bioguide),
                **self._offices[member.bioguide],
                "leadership_role": self._leadership_roles.get(member.bioguide),
                "reasons": reasons[i],
                **describe_evidence(self.evidence.quotes.get(member.bioguide, [])),
            }
            for i, member in enumerate(self.members)
        ]
        tally_summary, rollcall = self._summarize_tally(scheduled, tallies[0]), self.selection.rollcall
        p_yeas = {row["bioguide"]: row["p_yea"] for row in rows}
        summary: ForecastSummary = {
            **self._header,
            **tally_summary,
            "seats": len(rows),
            "cloture": self._summarize_tally(self._scheduled_motions[-1], tallies[-1]) if has_cloture else None,
            "calls": calls.summary,
            "by_party": count_by_party(rows, "cloture_bucket" if index and not rollcall else "bucket"),
            "key_members": self._select_key_members(rows, calls.summary),
            "known": sum(bool(row["known"]) for row in known_rows),
            "is_private": any(any(row.values()) for row in known_rows),
            "known_column": user_count.column,
            "unmatched": user_count.unmatched,
            "members_without_evidence": sum(row["bioguide"] not in self.evidence.quotes for row in rows),
            "changes": None,
            "notes": [*self._notes, *user_count.notes, *map(format_unmatched, user_count.unmatched)],
            "outcome": score_forecast(rollcall, self.votes, tally_summary, p_yeas) if rollcall else None,
        }
        return Result.from_rows("forecast", summary, rows)

    def _select_key_members(self, rows: list[Row], calls: CallSummary) -> list[KeyMember]:
        if self.selection.rollcall:
            return select_unexpected_voters(rows, [member.side for member in self.members])
        awaits_scheduling = not self._header["has_vote_in_sight"] and self.motion.vote_type != AMENDMENT
        return select_key_members(rows, calls, awaits_scheduling)

    def _summarize_tally(self, scheduled: ScheduledMotion, tally: Tally) -> TallySummary:
        context = scheduled.context
        buckets = Counter(map(get_bucket, tally.p_yea.round(4)))
        return {
            "vote_type": context.motion.vote_type,
            "count_basis": self._count_basis,
            "requires": context.motion.requires,
            "p_pass": tally.p_pass,
            "yeas": tally.yeas,
            "yeas_low": tally.yeas_low,
            "yeas_high": tally.yeas_high,
            "needed": tally.needed,
            "voting": tally.voting,
            "buckets": {name: buckets[name] for name in reversed(BUCKETS)},
            "party_line_yeas": int(predict_party_lines(context)[context.seats.sides].sum()),
        }


def _get_marks(known_rows: list[Row]) -> np.ndarray:
    """(seat_count,) probabilities of a yea. NaN for a member who is unmarked or absent."""
    return np.array([POSITION_P_YEA.get(row["known"], np.nan) for row in known_rows])


def _build_notes(scheduled: ScheduledMotion, is_demo: bool) -> list[str]:
    context, motion = scheduled.context, scheduled.context.motion
    notes = []
    if motion.allows_tie_break and context.vice_president_side is None:
        notes.append(
            f"The Vice President's party on {motion.day} is unknown, so a tie has even odds and"
            " does not count toward the yeas needed. Run `twin update`."
            if context.has_vice_president
            else f"There is no Vice President on {motion.day}, so a tie fails."
        )
    if (replaced_on := context.route.replaced_on) and not motion.text:
        notes.append(
            f"Since {replaced_on} this bill has probably been a vehicle for another text, so the forecast ignores its"
            " title, its sponsors and the votes before that day."
        )
    elif not context.bill.summary:
        basis = "its official title" if context.bill.title else "not on file"
        notes.append(f"No summary predates {motion.day}, so the bill's text is {basis}.")
    rows = context.record.rows
    if not is_demo and len(rows) and (age_days := motion.day.toordinal() - context.history.days[rows[-1]]) > 90:
        notes.append(f"The chamber's latest vote on file is {age_days} days old. Run `twin update`.")
    return notes

"""Rank senators by how near they lie to the representatives of their side who defected in the House vote."""

import re
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, Unpack

import numpy as np

from dkps.flip import compute_auc
from twin.errors import TwinError
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.labels import format_party_line
from twin.phrases import format_party_adjective
from twin.store.database import Store
from twin.store.queries.lookup import require_members
from twin.store.queries.outcomes import RollCall, query_positions
from twin.store.snapshot import Snapshot
from twin.workflows.member_rows import build_map_rows, describe_evidence, describe_member
from twin.workflows.selection import BillSelection, select_bill, select_senate_votes
from twin.workflows.twins.summaries import FlipScoresSummary, PartyRecord, SurveyEstimateSummary
from twin.workflows.twins.survey import Survey, estimate_survey, run_survey
from twin.workflows.twins.survey_findings import build_flip_finding, is_negligible_score
from twin.workflows.twins.survey_options import SurveyKeywords, SurveyOptions
from twin.workflows.twins.survey_setup import prepare_survey
from twin.workflows.twins.vote_outcome import can_vote_on, load_vote
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

_MIN_TEXT_OVERLAP = 0.4


@translate_errors()
def flipscores(
    workspace: Workspace,
    bill: str | None = None,
    *,
    congress: int | None = None,
    rollcall: str | None = None,
    as_of: date | str | None = None,
    dry_run: bool = False,
    yes: bool = False,
    **options: Unpack[SurveyKeywords],
) -> Result[FlipScoresSummary | SurveyEstimateSummary]:
    """Return one row per senator, in descending order of flip score. If `dry_run`, return a cost estimate instead.

    If neither `bill` nor `rollcall` is set, use the bill of the last `ask`, and its options unless any are passed.
    """
    survey_options = SurveyOptions.from_keywords(options)
    if not bill and not rollcall:
        require_members(workspace.store)  # Opening the store migrates a "last ask" that is in an earlier format.
    if not bill and not rollcall and (last_ask := workspace.private.get_state("last ask")):
        bill = last_ask["bill"]
        if survey_options == SurveyOptions():
            survey_options = SurveyOptions(**last_ask["recipe"])
        if last_ask["engine"] == "none" and workspace.settings.engine == "auto" and not workspace.settings.model:
            workspace = workspace.with_settings(engine="none")
    selection = select_bill(workspace, bill, congress, rollcall, "house", as_of, yes and not dry_run)
    senate_rollcall = _find_senate_vote(selection)
    setup = prepare_survey(workspace, selection, survey_options, dry_run)
    if survey_options.recipe_name == "default":  # Its flip scores use no answer, so answers are generated on request.
        is_requested = any(options.get(name) for name in ("generate", "replicates", "budget"))
        setup = replace(setup, needs_answers=is_requested)
    if dry_run:
        return estimate_survey(setup)
    survey = run_survey(setup, yes)

    flips = survey.recipe.compute_flip_scores(survey.panel, survey.embedding)
    senate_votes = query_positions(workspace.store, senate_rollcall)
    earlier_rollcall = None if senate_rollcall else next(reversed(select_senate_votes(selection.rollcalls)), None)
    earlier_votes = query_positions(workspace.store, earlier_rollcall)
    rows = _rank_senators(survey, flips, senate_votes, earlier_votes)
    parties = {side: _summarize_party(side, flips, rows) for side in sorted({row["side"] for row in rows})}
    flip_flags = [row["flipped"] for row in rows if row["flipped"] is not None]
    reported_rollcall = senate_rollcall or earlier_rollcall
    outcome = load_vote(workspace.store, reported_rollcall).outcome if reported_rollcall else None
    summary: FlipScoresSummary = {
        **build_flip_finding(survey.summary, outcome, parties, rows),
        **survey.summary,
        "senate_rollcall_id": senate_rollcall.rollcall_id if senate_rollcall else None,
        "parties": parties,
        "party_line_accuracy": flip_flags.count(False) / len(flip_flags) if flip_flags else None,
        "map": build_map_rows(survey.panel.members, survey.embedding.coords, setup.votes | senate_votes, flips),
    }
    pairing_notes = _explain_pairing(workspace.store, selection, senate_rollcall)
    summary["notes"] += _explain_missing_defectors(parties, rows) + pairing_notes
    if senate_rollcall and pairing_notes:
        summary["finding"] += " The text changed between the two votes, so they may have been on different measures."
    return Result.from_rows("flipscores", summary, rows)


def _find_senate_vote(selection: BillSelection) -> RollCall | None:
    """Return the first Senate vote after the House vote, against which the scores are evaluated.

    Raises TwinError if there is no House vote, or if `selection.as_of` would expose data from the Senate vote's date.
    """
    if (house_vote := selection.rollcall) is None:
        raise TwinError(
            f"Flip scores need a House passage vote, and {selection.bill_id} has none by {selection.as_of}."
            " Choose another House vote with --rollcall, or place the members with `twin ask`."
        )
    later = select_senate_votes([vote for vote in selection.rollcalls if vote.held_on > house_vote.held_on])
    votes = later or [vote for vote in select_senate_votes(selection.rollcalls) if vote.held_on <= house_vote.held_on]
    if votes and selection.as_of > max(votes[0].held_on, house_vote.held_on):
        raise TwinError(
            f"The Senate voted on {selection.bill_id} on {votes[0].held_on} ({votes[0].rollcall_id})."
            " Flip scores use nothing from that day or later: choose an earlier --as-of, or none."
        )
    return later[0] if later else None


def _rank_senators(
    survey: Survey, flips: FlipScores, senate_votes: dict[str, str], earlier_votes: dict[str, str]
) -> list[dict[str, Any]]:
    members, quotes = survey.panel.members, survey.panel.list_quotes()
    twins, bill_id = survey.recipe.describe_twins(survey.panel, survey.stances), survey.summary["bill_id"]
    prediction = survey.embedding.predictions.get("dkps")
    rows = []
    for i in np.argsort(-flips.scores, kind="stable"):
        if (member := members[i]).chamber != "senate":
            continue
        defector = members[flips.nearest_defectors[i]] if flips.nearest_defectors[i] >= 0 else None
        party_line = flips.party_lines[member.side]
        expected, vote = format_party_line(party_line), senate_votes.get(member.bioguide)
        p_cross = float(abs(prediction.p_yea[i] - party_line)) if prediction and expected else None
        rows.append(
            {
                **describe_member(member),
                "side": member.side,
                "can_vote": can_vote_on(member, bill_id),
                "flip_score": float(flips.scores[i]),
                "nearest": defector and defector.bioguide,
                "nearest_name": defector and defector.name,
                "party_line": expected,
                "p_cross": p_cross,
                "is_negligible": is_negligible_score(survey.summary["recipe"], float(flips.scores[i]), p_cross),
                "senate_vote": vote,
                "flipped": vote != expected if expected and vote in ("yea", "nay") else None,
                "earlier_senate_vote": earlier_votes.get(member.bioguide),
                **describe_evidence(quotes[i]),
                **twins[i],
            }
        )
    if not rows:
        required_data = survey.recipe.required_data
        raise TwinError(f"No senator has {required_data} on file from before the vote. Import their statements.")
    return rows


def _summarize_party(side: str, flips: FlipScores, rows: list[dict[str, Any]]) -> PartyRecord:
    house_votes = flips.house_labels.votes[flips.house_labels.sides == side]
    senate_voters = [row for row in rows if row["side"] == side and row["flipped"] is not None]
    flipped = np.array([row["flipped"] for row in senate_voters], bool)
    return {
        "yeas": int((house_votes == 1).sum()),
        "nays": int((house_votes == 0).sum()),
        "party_line": format_party_line(flips.party_lines[side]),
        "defectors": int((house_votes == 1 - flips.party_lines[side]).sum()),
        "senate_flips": int(flipped.sum()) if senate_voters else None,
        "flip_score_auc": compute_auc(np.array([row["flip_score"] for row in senate_voters]), flipped),
        "p_cross_auc": compute_auc(np.array([row["p_cross"] or 0.0 for row in senate_voters]), flipped),
    }


def _explain_missing_defectors(parties: dict[str, PartyRecord], rows: list[dict[str, Any]]) -> list[str]:
    """Return a note for each side that has no `nearest` defector."""
    notes = []
    for side, party in parties.items():
        side_rows = [row for row in rows if row["side"] == side]
        if any(row["nearest"] for row in side_rows):
            continue
        if party["party_line"] is None:
            cause = "it has no majority to break with"
        elif party["defectors"]:
            cause = "none of those who broke with it could be placed"
        else:
            cause = "nobody broke with it"
        adjective = format_party_adjective(side)
        reason = f"that side voted {party['yeas']} to {party['nays']} in the House, and {cause}"
        notes.append(
            f"The {adjective} scores come from the senators' own records alone: {reason}."
            if any(row["flip_score"] for row in side_rows)
            else f"Every {adjective} score is 0: {reason}. A zero says nothing about how firm a senator is."
        )
    return notes


def _explain_pairing(store: Store, selection: BillSelection, senate_vote: RollCall | None) -> list[str]:
    """Return a note if the Senate voted no later than the House, or voted on a substantially different text."""
    if senate_vote is None:
        return [
            f"The Senate voted on {vote.held_on} ({vote.rollcall_id}), no later than the House's"
            " day, so these scores rank no vote that is still to come."
            for vote in select_senate_votes(selection.rollcalls)[:1]
        ]
    # The Senate's version is dated on the day of its vote, so it needs a later snapshot, used only for this note.
    as_of_dates = selection.as_of, senate_vote.held_on + timedelta(days=1)
    texts = [Snapshot(store, as_of).find_bill_text(selection.bill_id) for as_of in as_of_dates]
    house_words, senate_words = (set(re.findall(r"[a-z]{5,}", text.text.lower())) if text else set() for text in texts)
    if len(house_words & senate_words) >= _MIN_TEXT_OVERLAP * len(senate_words):
        return []
    return [
        f"The bill's text changed before the Senate's vote ({senate_vote.rollcall_id}), so the"
        " House vote may have been on a different measure."
    ]

"""Verifiable facts about each member, ranked by how far they set the member apart in the direction of the forecast."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from ingest.identifiers.bill_citations import build_bill_url, format_ordinal
from ingest.identifiers.congresses import build_rollcall_url, get_start_date
from twin.models.forecast.standings import Standings
from twin.models.forecast.tally import compute_support
from twin.models.forecast.vote_directions import VoteDirection, infer_direction
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.motions import FINAL_TYPES
from twin.store.snapshot import Member

_MIN_MEMBER_SIMILARITY, _MAX_SIMILAR_VOTES, _MAX_ALLIES = 0.15, 2, 2
# The share of the side's mean that is subtracted from a fact's value, so that one common to the side keeps some weight.
_MEAN_SHARE = 0.75
# The weight of each kind of fact, whose value is from -1 to 1. An act on the text itself tells most.
_SPONSOR, _SIGNATURE, _VOTE, _OLD_SIGNATURE, _OLD_VOTE, _STATEMENT = 4.0, 2.0, 2.0, 1.2, 1.0, 1.0
_SIMILAR_VOTE, _DELEGATION, _RECORD, _ALLIES = 0.7, 0.5, 0.5, 0.2
_SIMILAR_VOTE_HALF_LIFE_DAYS = 1500
_TYPICAL_DEVIATION, _TYPICAL_DECLARED_DEVIATION = 0.02, 0.1
"""A member is typical of their side if `p_yea` is this near its mean: without, and with, a vote that agrees."""
_MIN_FIRST_SEPARATION, _MIN_BIPARTISAN_SHARE, _MIN_SIDE_GAP = 0.06, 0.25, 0.2
_MIN_DISSENT_SCORE = 0.5
_QUESTIONS = {
    **dict.fromkeys(("passage", "suspension"), "passing "),
    **dict.fromkeys(("cloture", "cloture-to-proceed"), "cloture on "),
    "concur": "agreeing to ",
    "proceed": "taking up ",
    "override": "overriding the veto of ",
}


class Reason(TypedDict):
    """`direction` is 1 if the fact points to a yea, -1 to a nay, and 0 to neither."""

    kind: str
    text: str
    url: str | None
    direction: int


@dataclass(frozen=True)
class _Fact:
    """`separation` is the weighted difference from the member's side, and is positive toward a yea."""

    kind: str
    text: str
    separation: float = 0
    url: str | None = None


_NO_FACT = _Fact("party", "The forecast rests on their party and on how members with similar records stand.")


class VoteExplainer:
    def __init__(
        self, context: MotionContext, standings: Standings, p_yea: np.ndarray, members_by_bioguide: Mapping[str, Member]
    ) -> None:
        """`p_yea` is the (seat_count,) forecast without the user's marks."""
        self._context, self._history, self._members_by_bioguide = context, context.history, members_by_bioguide
        self._standings, self._sides = standings, context.seats.sides
        self._side_means = compute_support(self._sides, p_yea)
        self._noun = "amendment" if context.motion.vote_type == "amendment" else "bill"
        self._declared_positions = np.where(standings.positions, standings.positions, standings.latest_votes)
        self._nearest_seats = self._find_nearest_seats()
        self._facts: list[list[_Fact]] = [[] for _ in self._sides]
        for explain_seats in (
            *(self._explain_signatures, self._explain_statements, self._explain_votes, self._explain_subject_votes),
            *(self._explain_delegations, self._explain_crossing_rates, self._explain_dissent_rates),
        ):
            for seat, fact in explain_seats():
                self._facts[seat].append(fact)

    def list_reasons(
        self, p_yea: np.ndarray, marked_positions: np.ndarray, first_kinds: Sequence[str | None]
    ) -> list[list[Reason]]:
        """Return each seat's reasons, the most explanatory first. The arguments have one value per seat.

        `marked_positions` is 1 or -1 for a yes or a no of the user's, else 0. A fact whose kind is the seat's
        `first_kinds` value, such as `switched`, leads.
        """
        declared_positions = np.where(marked_positions, marked_positions, self._declared_positions)
        deviations, leans = p_yea - compute_support(self._sides, p_yea)[self._sides], np.where(p_yea < 0.5, -1, 1)
        tolerances = np.where(declared_positions == leans, _TYPICAL_DECLARED_DEVIATION, _TYPICAL_DEVIATION)
        # A member who has not signed with most of their side is not typical of it.
        tolerances *= [all(fact.kind != "not a cosponsor" for fact in facts) for facts in self._facts]
        is_committed = (declared_positions == leans) & (self._standings.is_committed_signer | (marked_positions != 0))
        directions = np.where(is_committed | (np.abs(deviations) < tolerances), leans, np.sign(deviations))
        facts_by_seat = [list(facts) for facts in self._facts]
        for seat, fact in self._explain_allies(declared_positions):
            facts_by_seat[seat].append(fact)
        return list(map(_rank_facts, facts_by_seat, directions.tolist(), first_kinds))

    def _explain_signatures(self) -> Iterator[tuple[int, _Fact]]:
        standings, bill, members = self._standings, self._context.introduced_bill, self._context.seats.members
        versions = sorted(standings.version_signers, key=lambda version: -int(version.partition("-")[0]))
        has_ever_signed = np.any([standings.has_signed, *standings.version_signers.values()], axis=0)
        separations, old_separations = map(self._subtract_side_means, (standings.has_signed, has_ever_signed))
        shares, is_signer = compute_support(self._sides, standings.has_signed), np.isin(members, bill.signers)
        for seat, member in enumerate(members):
            version = next((version for version in versions if standings.version_signers[version][seat]), None)
            role, weight = ("Sponsor", _SPONSOR) if member == bill.sponsor else ("Cosponsor", _SIGNATURE)
            if is_signer[seat] and standings.related.is_text_replaced:
                yield seat, _Fact("cosponsor", f"{role} of this bill, which now appears to carry another text.")
            elif is_signer[seat]:
                yield seat, _Fact("cosponsor", f"{role} of this {self._noun}.", weight * separations[seat])
                continue
            if version:
                verb = "Sponsored" if member == self._history.bills.get_sponsor(version) else "Cosponsored"
                congress, when, separation = int(version.partition("-")[0]), "", _SIGNATURE * separations[seat]
                if version not in standings.current_versions:
                    when = f" in the {format_ordinal(congress)} Congress"
                    separation = _OLD_SIGNATURE * old_separations[seat]
                if standings.latest_votes[seat] < 0:  # a nay from that Congress on supersedes the signature
                    separation *= self._history.days[standings.latest_rows[seat]] < get_start_date(congress).toordinal()
                text = f"{verb} the same measure{when}: {standings.related.version_labels[version]}."
                yield seat, _Fact("cosponsor", text, separation, build_bill_url(version))
            share = shares[self._sides[seat]]
            if share >= 0.5 and not (standings.has_signed[seat] or standings.is_vote_recent[seat]):
                text = f"Is not a cosponsor, unlike {share:.0%} of their party."
                yield seat, _Fact("not a cosponsor", text, _SIGNATURE * separations[seat])

    def _explain_statements(self) -> Iterator[tuple[int, _Fact]]:
        context = self._context
        latest = {
            row["bioguide"]: row for row in context.sources.mentions.list_mentions(context.motion) if row["stance"]
        }
        mentions = [latest.get(self._history.bioguides[member]) for member in context.seats.members]
        separations = self._subtract_side_means(np.array([mention["stance"] if mention else 0 for mention in mentions]))
        for seat, mention in enumerate(mentions):
            if mention:
                text = f"Named it in a {mention['kind']} on {mention['said_on']}: “{mention['quote'].strip()}”"
                yield seat, _Fact("statement", text, _STATEMENT * separations[seat], mention["url"])

    def _explain_votes(self) -> Iterator[tuple[int, _Fact]]:
        """Each member's latest vote on the text, and any switch or absence."""
        standings, labels = self._standings, self._standings.related.text_labels
        for seat, member in enumerate(self._context.seats.members):
            if (row := standings.absent_rows[seat]) >= 0:
                text = f"Cast no yea or nay on {self._format_question(row, labels[row])}."
                yield seat, _Fact("absent", text, url=self._build_url(row))
            if (row := standings.latest_rows[seat]) < 0:
                continue
            vote, question = int(standings.latest_votes[seat]), self._format_question(row, labels[row])
            weight = _VOTE if self._history.days[row] >= standings.congress_start else _OLD_VOTE
            separation = weight * self._compute_vote_separation(row, member, vote)
            if (earlier_row := standings.switched_rows[seat]) >= 0:
                earlier_question = self._format_question(earlier_row, labels[earlier_row])
                text = (
                    f"Switched: {_format_vote(-vote)} on {earlier_question}, then {_format_vote(vote)} on {question}."
                )
                yield seat, _Fact("switched", text, url=self._build_url(row))
                continue
            if self._history.tactical_nays.get(row) == member:
                text = f"Their nay on {question} was procedural: it lets a leader move to reconsider."
            else:
                text = self._format_cast_vote(row, member, labels[row])
                text += " That is the same measure." * (
                    self._history.rollcalls[row]["bill_id"] != self._context.motion.bill_id
                )
            yield seat, _Fact("vote", text, separation, self._build_url(row))

    def _explain_subject_votes(self) -> Iterator[tuple[int, _Fact]]:
        """Each member's latest vote on other measures on the subject, where its direction is known."""
        context, measures = self._context, self._standings.related.subject_votes
        directions: dict[int, VoteDirection | None] = {
            vote.row: infer_direction(context, self._standings, self._side_means, vote.row)
            for votes in measures
            for vote in votes
        }
        for seat, member in enumerate(context.seats.members):
            facts = []
            for votes in measures:
                latest = next((vote for vote in reversed(votes) if self._history.votes[vote.row, member]), None)
                if not latest or not (direction := directions[latest.row]):
                    continue
                if self._history.tactical_nays.get(latest.row) == member:
                    continue
                row, vote = latest.row, int(self._history.votes[latest.row, member])
                weight = _SIMILAR_VOTE * min(latest.similarity, 1) * direction.sign
                weight *= float(context.compute_decay(np.array(row), _SIMILAR_VOTE_HALF_LIFE_DAYS))
                text = (
                    f"{self._format_cast_vote(row, member, latest.label)} That points to a"
                    f" {_format_vote(vote * direction.sign)} on this {self._noun}, {direction.basis}."
                )
                separation = weight * self._compute_vote_separation(row, member, vote)
                facts.append(_Fact("similar vote", text, separation, self._build_url(row)))
            for fact in sorted(facts, key=lambda fact: -abs(fact.separation))[:_MAX_SIMILAR_VOTES]:
                yield seat, fact

    def _explain_delegations(self) -> Iterator[tuple[int, _Fact]]:
        labels, (sides, states) = self._standings.related.text_labels, self._context.affiliations
        if (row := self._context.find_latest_row(np.array(list(labels), int), False, FINAL_TYPES)) is None:
            return
        votes, chamber = self._history.votes[row], self._history.rollcalls[row]["chamber"].title()
        for seat, member in enumerate(self._context.seats.members):
            delegation = np.flatnonzero((states == states[member]) & (sides == sides[member]) & (votes != 0))
            if not states[member] or not len(delegation):
                continue
            yeas, share = delegation[votes[delegation] > 0], self._history.yea_shares[row, sides[member]]
            defectors = yeas if share < 0.5 else np.setdiff1d(delegation, yeas)
            names = f" ({', '.join(map(self._get_name, defectors))} broke ranks)" if 0 < len(defectors) < 5 else ""
            text = (
                f"Their party's {states[member]} delegation in the {chamber} voted {len(yeas)} to"
                f" {len(delegation) - len(yeas)} on {self._format_question(row, labels[row])}{names}, when the party"
                f" was {share:.0%} in favor."
            )
            # Shrunk toward 0 for a small delegation.
            separation = 2 * (len(yeas) - share * len(delegation)) / (len(delegation) + 1)
            yield seat, _Fact("delegation", text, _DELEGATION * separation, self._build_url(row))

    def _explain_allies(self, declared_positions: np.ndarray) -> Iterator[tuple[int, _Fact]]:
        """For members who have not declared a position themselves."""
        for sign, side in ((1, "for"), (-1, "against")):
            allies = [seats[declared_positions[seats] == sign][:_MAX_ALLIES] for seats in self._nearest_seats]
            separations = self._subtract_side_means(np.array([sign * bool(len(seats)) for seats in allies]))
            for seat in np.flatnonzero(self._declared_positions == 0).tolist():
                if names := " and ".join(map(self._get_name, self._context.seats.members[allies[seat]])):
                    text = f"Often votes with {names}, already {side} it."
                    yield seat, _Fact("allies", text, _ALLIES * separations[seat])

    def _explain_crossing_rates(self) -> Iterator[tuple[int, _Fact]]:
        """A high rate points toward the other side's forecast, and nowhere if the sides agree."""
        rates = self._context.record.crossing_rates
        gaps = (self._side_means[::-1] - self._side_means)[self._sides]
        for seat in np.flatnonzero(np.isnan(rates)).tolist():
            yield seat, _Fact("record", "Has no voting record in this chamber yet.")
        for seat, score, rank in self._rank_within_sides(rates):
            text = f"Sides with the other party on {rates[seat]:.0%} of recent party-line votes: {rank} in their own."
            yield seat, _Fact("record", text, _RECORD * score * gaps[seat] * (abs(gaps[seat]) > _MIN_SIDE_GAP))

    def _explain_dissent_rates(self) -> Iterator[tuple[int, _Fact]]:
        """Members of a side that backs the bill differ in how often they vote against bills with broad support."""
        context, history, rows = self._context, self._history, self._context.record.rows
        is_bipartisan = self._side_means.min() >= _MIN_BIPARTISAN_SHARE
        is_bipartisan_bill = (history.yea_shares[rows].min(axis=1) > 0.5) & (history.vote_types[rows] != "")
        weights, votes = (
            context.record.recency_weights * is_bipartisan_bill,
            history.votes[np.ix_(rows, context.seats.members)],
        )
        totals = weights @ (votes != 0)
        rates = np.where(totals > 1, weights @ (votes < 0) / totals.clip(min=1), np.nan)
        for seat, score, rank in self._rank_within_sides(rates):
            text = f"Was a nay in {rates[seat]:.0%} of recent votes on bills that both parties backed"
            text += f": {rank} in their party." if score > 0 else ", which is below their party's average."
            if is_bipartisan or (score > _MIN_DISSENT_SCORE and self._side_means[self._sides[seat]] > 0.5):
                yield seat, _Fact("dissent", text, -_RECORD * score * min(0.5 + self._side_means.min(), 1))

    def _rank_within_sides(self, rates: np.ndarray) -> Iterator[tuple[int, float, str]]:
        """(seat, score from -1 to 1, rank in words) for each of `rates` that is not NaN."""
        for side in (0, 1):
            if len(seats := np.flatnonzero((self._sides == side) & ~np.isnan(rates))):
                side_rates, seat_count = rates[seats], (self._sides == side).sum()
                scores = np.tanh((side_rates - side_rates.mean()) / (2 * side_rates.std() + 0.02))
                for seat, score in zip(seats.tolist(), scores.tolist(), strict=True):
                    yield seat, score, f"number {(side_rates > rates[seat]).sum() + 1} of {seat_count}"

    def _find_nearest_seats(self) -> list[np.ndarray]:
        """For each seat, the seats of its side with the most similar voting records, nearest first."""
        similarity = self._context.record.vectors.T @ self._context.record.vectors
        similarity *= self._sides[:, None] == self._sides
        np.fill_diagonal(similarity, 0)
        nearest = np.argsort(-similarity, axis=1)[:, :11]
        return [seats[row[seats] > _MIN_MEMBER_SIMILARITY] for seats, row in zip(nearest, similarity, strict=True)]

    def _subtract_side_means(self, values: np.ndarray) -> np.ndarray:
        return values - _MEAN_SHARE * compute_support(self._sides, values)[self._sides]

    def _compute_vote_separation(self, row: int, member: int, vote: int) -> float:
        return vote - _MEAN_SHARE * (2 * float(self._history.yea_shares[row, self._history.sides[row, member]]) - 1)

    def _format_cast_vote(self, row: int, member: int, label: str) -> str:
        history, side = self._history, self._history.sides[row, member]
        vote, yea_share = history.votes[row, member], history.yea_shares[row, side]
        share = yea_share if vote > 0 else 1 - yea_share
        comparison = "alone in" if round(share * history.voter_counts[row, side]) == 1 else f"like {share:.0%} of"
        return f"Voted {_format_vote(vote)} on {self._format_question(row, label)}, {comparison} their party."

    def _format_question(self, row: int, label: str) -> str:
        return f"{_QUESTIONS.get(self._history.vote_types[row], '')}{label} on {self._history.rollcalls[row]['day']}"

    def _build_url(self, row: int) -> str | None:
        return build_rollcall_url(self._history.rollcalls[row]["rollcall_id"])

    def _get_name(self, member: int) -> str:
        bioguide = self._history.bioguides[member]
        return self._members_by_bioguide[bioguide].name if bioguide in self._members_by_bioguide else bioguide


def _rank_facts(facts: list[_Fact], direction: int, first_kind: str | None) -> list[Reason]:
    """Sort by `separation` in `direction`. `_NO_FACT` leads if no fact clearly points that way."""
    ranked = sorted(facts, key=lambda fact: (fact.kind != first_kind, -direction * fact.separation))
    if ranked[0].kind != first_kind and direction * ranked[0].separation < _MIN_FIRST_SEPARATION:
        ranked.insert(0, _NO_FACT)
    return [
        Reason(kind=fact.kind, text=fact.text, url=fact.url, direction=int(np.sign(fact.separation))) for fact in ranked
    ]


def _format_vote(vote: int) -> str:
    return "yea" if vote > 0 else "nay"

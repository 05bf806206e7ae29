"""The sentences that open the reports of `ask` and `flipscores`, and the members whom they may name.

Where a vote is on file, only members who broke with their side in it are named as doing so.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from twin.models.positions.position import LEAN_THRESHOLD
from twin.phrases import format_party_adjective
from twin.workflows.twins.position_results import POLL_ANSWERS, SIMULATED_PREFIX
from twin.workflows.twins.summaries import PartyRecord, SurveyFinding, SurveySummary, VoteOutcome
from twin.workflows.twins.vote_outcome import RecordedVote, format_outcome

Row = Mapping[str, Any]

# The lowest `p_cross` or default flip score at which a senator is named as likely to break with their side.
_MIN_NAMED_P_CROSS, _MIN_NAMED_FLIP_SCORE = 0.25, 0.1
_MAX_NAMED_SENATORS = 3


def build_vote_finding(
    summary: SurveySummary, outcome: VoteOutcome, accuracy: Mapping[str, float | None], rows: Sequence[Row]
) -> SurveyFinding:
    """The finding of an `ask` that learns from the roll call `outcome`."""
    crossers = [row for row in _rank_voters(rows) if row["crossed"]]
    return _build_finding([format_outcome(outcome), _format_accuracy(summary, outcome, accuracy)], outcome, crossers)


def build_stance_finding(
    summary: SurveySummary, other_votes: Sequence[RecordedVote], rows: Sequence[Row]
) -> SurveyFinding:
    """The finding of an `ask` with no roll call. `other_votes` are on file, but outside its date or its chamber."""
    voters = _rank_voters(rows)
    crossers = [
        row
        for row in voters
        if (row["p_cross"] or 0) > 1 - LEAN_THRESHOLD
        and row["source"] != "unknown"
        and all(vote.positions.get(row["bioguide"]) != row["party_line"] for vote in other_votes)
    ]
    outcomes = [format_outcome(vote.outcome) for vote in other_votes] or ["No roll call on its passage is on file."]
    sentences = [_format_stance_counts(summary, voters), *outcomes]
    return _build_finding(sentences[1:] + sentences[:1] if other_votes else sentences, None, crossers)


def is_negligible_score(recipe_name: str, flip_score: float, p_cross: float | None) -> bool:
    """The paper's flip score has no scale, so outside the default recipe `p_cross` decides."""
    if recipe_name == "default":
        return flip_score < _MIN_NAMED_FLIP_SCORE
    return not flip_score or (p_cross or 0) < _MIN_NAMED_P_CROSS


def build_flip_finding(
    summary: SurveySummary, outcome: VoteOutcome | None, parties: Mapping[str, PartyRecord], rows: Sequence[Row]
) -> SurveyFinding:
    """`rows` are in descending order of flip score. `outcome` is a Senate vote, which may precede the House's."""
    if not (senators := [row for row in rows if row["can_vote"]]):
        return _build_finding(["A House resolution never goes to the Senate, so no senator can vote on it."], None, [])
    if outcome and summary["rollcall_date"] and outcome["date"] <= summary["rollcall_date"]:
        sentence = "That was no later than the House's day, and no later Senate roll call is on file."
        return _build_finding([format_outcome(outcome), sentence], outcome, [])
    if outcome:
        sentences = [_format_flips(side, party, senators) for side, party in parties.items() if party["senate_flips"]]
        sentences = sentences or ["No senator voted against the line that their side took in the House."]
        return _build_finding([format_outcome(outcome), *sentences], outcome, [r for r in senators if r["flipped"]])

    if summary["bill_id"].split("-")[1].startswith("S"):
        sentence = (
            "The Senate passed its own bill before the House voted, and no Senate roll call on passage or cloture is on"
            " file. These scores apply only if the bill returns to the Senate."
        )
        return _build_finding([sentence], None, [])

    crossers = [row for row in senators if not row["is_negligible"]]
    sentences = [
        f"The {format_party_adjective(side)} senators likeliest to break with their side's {party['party_line']} in the"
        f" House: {'; '.join(names[:_MAX_NAMED_SENATORS])}."
        for side, party in parties.items()
        if (names := [row["name"] for row in crossers if row["side"] == side])
    ]
    sentences = sentences or ["No senator stands out as likely to break with the line their side took in the House."]
    return _build_finding([*sentences, "No Senate roll call on passage or cloture is on file."], None, crossers)


def _rank_voters(rows: Sequence[Row]) -> list[Row]:
    return sorted((row for row in rows if row["can_vote"]), key=lambda row: -(row["p_cross"] or 0))


def _build_finding(sentences: Sequence[str], outcome: VoteOutcome | None, crossers: Sequence[Row]) -> SurveyFinding:
    bioguides = [row["bioguide"] for row in crossers]
    return {"finding": " ".join(filter(None, sentences)), "outcome": outcome, "crossers": bioguides}


def _format_accuracy(summary: SurveySummary, outcome: VoteOutcome, accuracy: Mapping[str, float | None]) -> str:
    sentences = []
    if summary["recipe"] == "default" and accuracy["stances"] is not None:
        is_blind = summary["as_of"] <= outcome["date"].isoformat()
        lead_in = "Knowing nothing of that vote" if is_blind else "With that vote in their record"
        share = f"{accuracy['stances']:.1%} of cases (an unclear stance counts a half)"
        sentences.append(f"{lead_in}, the twins took their members' side in {share}.")
    if accuracy["dkps"] is not None:
        sentences.append(
            f"Given the other members' votes, the map of twins predicts {accuracy['dkps']:.1%} of votes, and the party"
            f" line {accuracy['party_line']:.1%}."
        )
    return " ".join(sentences)


def _format_stance_counts(summary: SurveySummary, voters: Sequence[Row]) -> str:
    if summary["recipe"] != "default":
        quoted_count = sum(bool(row["evidence"]) for row in voters)
        return f"As of {summary['as_of']}, {quoted_count} of {len(voters)} members were found to have spoken on it."
    counts = Counter((row["chamber"], POLL_ANSWERS[row["stance"].removeprefix(SIMULATED_PREFIX)]) for row in voters)
    clauses = [
        f"the simulated {chamber.title()} has {counts[chamber, 'yes']} for it, {counts[chamber, 'no']} against and"
        f" {counts[chamber, 'undecided']} unclear"
        for chamber in sorted({chamber for chamber, _ in counts})
    ]
    return f"Going by members' records as of {summary['as_of']}, {', and '.join(clauses)}."


def _format_flips(side: str, party: PartyRecord, senators: Sequence[Row]) -> str:
    voters = [row for row in senators if row["side"] == side and row["flipped"] is not None]
    flip_count = party["senate_flips"] or 0
    clause = (
        f"{flip_count} of {len(voters)} {format_party_adjective(side)} senators voted against their side's"
        f" {party['party_line']} in the House"
    )
    if flip_count == len(voters) or not any(row["flip_score"] for row in voters):
        return f"{clause}."
    if flip_count == 1:
        rank = next(rank for rank, row in enumerate(voters, start=1) if row["flipped"])
        return f"{clause}; the flip scores, computed without that vote, ranked that senator number {rank}."
    hit_count = sum(row["flipped"] for row in voters[:flip_count])
    return f"{clause}; the flip scores, computed without that vote, had {hit_count} in that side's top {flip_count}."

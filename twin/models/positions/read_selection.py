"""Choose the measures that are judged against a proposal. The choice is the same whichever member is asked."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from twin.models.datasets.votes import VoteHistory
from twin.models.positions.precedent_search import MeasureMatch
from twin.models.positions.precedents import Precedent

_READ_COUNT, _CONTESTED_READ_COUNT = 5, 3
_MIN_SIMILARITY, _MIN_CONTESTED_SIMILARITY = 0.52, 0.48
# Beside a close match, a distant one is on another subject.
_MAX_SIMILARITY, _MAX_SIMILARITY_GAP, _MAX_CONTESTED_SIMILARITY_GAP = 0.9, 0.25, 0.32
_BONUS_PER_DAY, _CONTESTED_BONUS_PER_DAY = 0.015 / 365, 0.045 / 365
_COVERAGE_BONUS, _SYMBOLIC_PENALTY = 0.018, 0.2
# Observances, procedure and studies rarely tell a position, however similar their words are.
_SYMBOLIC_PURPOSE = re.compile(
    r"(?i)^(?:recognizing|commemorating|celebrating|honoring|congratulating|affirming, |relating to the consideration"
    r"|raising a question|(?:supporting|expressing support for) the (?:goals|designation|observ)|designating )"
    r"|^\w+ (?:requires?|directs?) .{0,90}\b(?:conduct a study|submit a report|report to Congress)"
)


def list_member_groups(history: VoteHistory, day: date) -> np.ndarray:
    """(member_count,): 0 to 3 by chamber and side on `day`, or -1 for a member who is not sitting."""
    seats = history.members.get_seats(day.toordinal())
    return np.where(seats.is_sitting, 2 * seats.is_senate + history.get_affiliations(day)[0], -1)


def select_read_indices(
    matches: Sequence[MeasureMatch], precedents: Sequence[Precedent], groups: np.ndarray, judged: Sequence[int] = ()
) -> list[int]:
    """The indices of the `matches` that the reader judges, at about a second each. `precedents` parallels `matches`.

    Recent contested votes tell most, and go first. Each further measure is chosen for its similarity and for the
    members of each of `groups` (member_count,) who acted on no measure chosen before it, `judged` ones included.
    A member of group -1 does not count.
    """
    similarities = {index: _discount_symbolic(match) for index, match in enumerate(matches) if index not in judged}
    best_similarity = min(max(similarities.values(), default=0), _MAX_SIMILARITY)
    min_similarity = max(_MIN_SIMILARITY, best_similarity - _MAX_SIMILARITY_GAP)
    min_contested_similarity = max(_MIN_CONTESTED_SIMILARITY, best_similarity - _MAX_CONTESTED_SIMILARITY_GAP)

    def compute_score(index: int, bonus_per_day: float) -> float:
        return similarities[index] + bonus_per_day * matches[index].measure.last_day.toordinal()

    contested = [i for i in similarities if matches[i].is_contested and similarities[i] >= min_contested_similarity]
    contested.sort(key=lambda index: -compute_score(index, _CONTESTED_BONUS_PER_DAY))
    selected = contested[:_CONTESTED_READ_COUNT]
    remaining = [index for index in similarities if index not in selected and similarities[index] >= min_similarity]
    while remaining and len(selected) < _READ_COUNT:
        chosen = [precedents[index] for index in (*judged, *selected)]
        signers = {member for precedent in chosen for member in precedent.signatures}
        voters = {member for precedent in chosen for member in precedent.rollcalls}
        scores = [
            compute_score(index, _BONUS_PER_DAY)
            + _COVERAGE_BONUS * _compute_coverage(precedents[index], groups, signers, voters)
            for index in remaining
        ]
        selected.append(remaining.pop(int(np.argmax(scores))))
    return sorted(selected)


def _discount_symbolic(match: MeasureMatch) -> float:
    return match.similarity - _SYMBOLIC_PENALTY * bool(_SYMBOLIC_PURPOSE.search(match.measure.purpose))


def _compute_coverage(precedent: Precedent, groups: np.ndarray, signers: set[int], voters: set[int]) -> float:
    """The sum over `groups` of the log count of members whom `precedent` adds to `signers` or to `voters`.

    A vote on one measure does not make a signature on another redundant: that may be the member's alternative.
    """
    member_groups = groups[[*(precedent.signatures.keys() - signers) | (precedent.rollcalls.keys() - voters)]]
    return float(np.log1p(np.bincount(member_groups[member_groups >= 0])).sum())

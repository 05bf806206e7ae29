"""A measure on the proposal's subject, with what each member did on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from twin.models.datasets.votes import VoteHistory
from twin.models.positions.measures import Measure, RollCallReference
from twin.models.positions.precedent_search import MeasureMatch
from twin.store.queries import precedents
from twin.store.snapshot import Snapshot


@dataclass(frozen=True)
class Signature:
    bill_id: str
    is_sponsor: bool
    day: date | None


@dataclass(frozen=True)
class Precedent:
    """Dictionaries are keyed by member index, and hold each member's latest action on `measure`."""

    measure: Measure
    similarity: float
    votes: np.ndarray
    """(member_count,): 1 for the measure, -1 against it, and 0 with no vote."""
    vote_residuals: np.ndarray
    """(member_count,): the vote minus the mean vote of the member's side, from -2 to 2."""
    rollcalls: dict[int, RollCallReference]
    side_votes: np.ndarray | None
    """(2,): each side's mean vote on the latest roll call, or None if there was none."""
    signatures: dict[int, Signature]


def load_precedents(snapshot: Snapshot, history: VoteHistory, matches: Sequence[MeasureMatch]) -> list[Precedent]:
    signers = precedents.query_signers(snapshot, [bill_id for match in matches for bill_id in match.measure.bills])
    signatures: dict[str, dict[int, Signature]] = {}
    for row in signers:
        if (member := history.member_index.get(row["bioguide"])) is not None:
            signature = Signature(row["bill_id"], row["is_sponsor"], row["day"])
            signatures.setdefault(row["bill_id"], {})[member] = signature
    rows = {rollcall["rollcall_id"]: row for row, rollcall in enumerate(history.rollcalls)}
    return [_build_precedent(history, rows, signatures, match) for match in matches]


def _build_precedent(
    history: VoteHistory,
    rows: dict[str, int],
    signatures: dict[str, dict[int, Signature]],
    match: MeasureMatch,
) -> Precedent:
    measure, side_votes, rollcalls = match.measure, None, dict[int, RollCallReference]()
    votes, residuals = np.zeros((2, len(history.bioguides)), np.float32)
    references = {
        rows[rollcall.rollcall_id]: rollcall for rollcall in measure.rollcalls if rollcall.rollcall_id in rows
    }
    for row, rollcall in sorted(references.items()):
        sign, voters = -1 if rollcall.is_reversed else 1, history.votes[row].nonzero()[0]
        voters = voters[voters != history.tactical_nays.get(row)]
        votes[voters], residuals[voters] = sign * history.votes[row, voters], sign * 2 * history.residuals[row, voters]
        side_votes = sign * (2 * history.yea_shares[row] - 1)
        rollcalls |= dict.fromkeys(voters.tolist(), rollcall)
    latest_signatures: dict[int, Signature] = {}
    for bill_id in sorted(measure.bills, key=measure.bills.__getitem__):
        latest_signatures |= signatures.get(bill_id, {})
    return Precedent(measure, match.similarity, votes, residuals, rollcalls, side_votes, latest_signatures)

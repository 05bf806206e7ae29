"""The summary fields that say whether a bill will move."""

from collections.abc import Callable
from typing import TypedDict

from twin.models.datasets.votes import VoteHistory
from twin.models.procedure.status import BillStatus
from twin.models.progression.dataset import CongressBills
from twin.models.progression.factors import Factor
from twin.models.progression.model import ProgressionModel, load_model
from twin.models.progression.prediction import Progression, derive_progression, needs_model, predict_progression
from twin.store.snapshot import Snapshot
from twin.workspace.workspace import Workspace


class ProgressionFields(TypedDict):
    """`factors` explain `p_chamber` until the bill's own chamber has passed it, and then `p_law`."""

    p_chamber: float | None
    p_law: float | None
    factors: list[Factor]
    has_vote_in_sight: bool


class ProgressionEstimator:
    """Describes bills as of one day, and loads each Congress's model and bills once."""

    def __init__(self, workspace: Workspace, get_history: Callable[[Snapshot], VoteHistory]) -> None:
        self._workspace, self._get_history = workspace, get_history
        self._congresses: dict[int, tuple[ProgressionModel, CongressBills] | None] = {}

    def describe_bill(self, status: BillStatus | None, p_vote: float | None) -> tuple[ProgressionFields, list[str]]:
        """As `describe_progression`."""
        progression, notes = derive_progression(status, p_vote) if status else Progression(), []
        if status and needs_model(status):
            snapshot = Snapshot(self._workspace.store, status.as_of)
            congress, bill_type, _ = status.bill_id.split("-")
            loaded = self._load_congress(snapshot, int(congress))
            if loaded and bill_type in loaded[0].bill_types:
                progression = predict_progression(snapshot, loaded[1], loaded[0], status, p_vote)
            elif not self._workspace.is_demo:  # the demo cannot load another Congress
                notes = [format_missing_model_note(int(congress), "measures of this type" if loaded else "bills")]
        fields: ProgressionFields = {
            "p_chamber": progression.p_chamber and round(progression.p_chamber, 5),
            "p_law": progression.p_law and round(progression.p_law, 5),
            "factors": progression.factors,
            "has_vote_in_sight": status is not None and status.has_vote_in_sight,
        }
        return fields, notes

    def _load_congress(self, snapshot: Snapshot, congress: int) -> tuple[ProgressionModel, CongressBills] | None:
        if congress not in self._congresses:
            history, workspace = self._get_history(snapshot), self._workspace
            model = load_model(snapshot, history, congress, workspace.model_cache, workspace.progress)
            self._congresses[congress] = (model, model.select_bills(history, congress)) if model else None
        return self._congresses[congress]


def describe_progression(
    workspace: Workspace, status: BillStatus | None, history: VoteHistory | None = None, p_vote: float | None = None
) -> tuple[ProgressionFields, list[str]]:
    """Return the fields and their notes. The probabilities are None for a `status` of None.

    `history`, if given, must be as of `status.as_of`. `p_vote` is the probability that the vote in sight carries.
    """
    estimator = ProgressionEstimator(workspace, lambda snapshot: history or VoteHistory(snapshot))
    return estimator.describe_bill(status, p_vote)


def format_missing_model_note(congress: int, subject: str = "bills") -> str:
    return (
        f"The odds that a bill moves are learned from a finished Congress, and none before Congress {congress} has"
        f" enough {subject} on file with their actions. Run `twin update --congress {congress - 1}`."
    )

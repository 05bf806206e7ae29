"""Estimate a watched bill's odds as its forecast does, and describe how they moved."""

import math
from collections.abc import Collection
from datetime import date, timedelta
from typing import TYPE_CHECKING, TypedDict

from ingest.identifiers.bill_citations import build_bill_url
from twin.models.procedure.cloture import find_cloture
from twin.models.procedure.events import get_origin_chamber
from twin.models.procedure.status import BillStatus
from twin.models.procedure.thresholds import apply_threshold
from twin.phrases import format_percent
from twin.store.snapshot import Snapshot
from twin.workflows.agenda.odds import forecast_odds, load_pipeline
from twin.workflows.watchlist.changes import Change
from twin.workspace.result_cache import list_record_versions
from twin.workspace.workspace import Workspace

if TYPE_CHECKING:
    from twin.models.datasets.votes import VoteHistory
    from twin.models.progression.factors import Factor
    from twin.workflows.forecast.pipeline import ForecastPipeline
    from twin.workflows.progression.fields import ProgressionEstimator

_MIN_MOVE, _MIN_DOUBLING_MOVE, _MAX_REASON_COUNT = 0.05, 0.02, 2


class Odds(TypedDict):
    as_of: str
    probabilities: dict[str, float]
    """By the clause that states an undecided outcome, such as "it passes the House"."""
    factors: list["Factor"]


class OddsEstimator:
    """Imports the models on first use, since a digest with no pending bill needs none."""

    def __init__(self, workspace: Workspace, bill_ids: Collection[str]) -> None:
        """`bill_ids` are all the bills that it may be asked about."""
        self._workspace, self._bill_ids = workspace, bill_ids
        self._histories: dict[date, VoteHistory] = {}
        self._pipelines: dict[date, ForecastPipeline] = {}
        self._progression_estimators: dict[date, ProgressionEstimator] = {}

    def estimate_odds(self, status: BillStatus, entry_key: str) -> Odds:
        """Records no forecast, and caches the result in the private file under `entry_key`. Raises `TwinError`."""
        odds = Odds(as_of=status.as_of.isoformat(), probabilities={}, factors=[])
        if not status.progress.chamber or (status.introduced_on or date.min) >= status.as_of:
            return odds
        workspace = self._workspace
        cache = workspace.with_private_text(entry_key).cache
        inputs = [list_record_versions(workspace), workspace.settings.seed, status.bill_id, odds["as_of"]]
        return cache.open_namespace(__name__).get_or_compute(inputs, lambda: self._compute_odds(workspace, status))

    def _compute_odds(self, workspace: Workspace, status: BillStatus) -> Odds:
        """What the models put in the shared caches depends on the date alone, never on the bill."""
        from twin.workflows.progression.fields import ProgressionEstimator

        progress, day, p_vote, probabilities = status.progress, status.as_of, None, {}
        if progress.chamber and status.has_vote_in_sight:
            p_vote = self._estimate_vote(status)
            probabilities[f"it wins a {progress.chamber.title()} vote held now"] = p_vote
        estimator = self._progression_estimators.setdefault(day, ProgressionEstimator(workspace, self._get_history))
        fields, _ = estimator.describe_bill(status, p_vote)
        outcomes = {
            f"it passes the {get_origin_chamber(status.bill_id).title()}": fields["p_chamber"],
            "the veto is overridden" if progress.stage == "vetoed" else "it reaches the President": fields["p_law"],
        }
        probabilities |= {clause: p for clause, p in outcomes.items() if p is not None and p < 1}
        return Odds(as_of=status.as_of.isoformat(), probabilities=probabilities, factors=fields["factors"])

    def _get_history(self, snapshot: Snapshot) -> "VoteHistory":
        from twin.models.datasets.votes import VoteHistory

        if snapshot.as_of not in self._histories:
            self._histories[snapshot.as_of] = VoteHistory(snapshot, self._bill_ids)
        return self._histories[snapshot.as_of]

    def _estimate_vote(self, status: BillStatus) -> float:
        """The probability that the bill clears any cloture and then its next vote, as in `WhipSheet`."""
        from twin.workflows.forecast.next_vote import select_upcoming

        motion = select_upcoming(status, None, None).motion
        assert motion
        motion = apply_threshold(motion, status.official_title)
        if (day := status.as_of) not in self._pipelines:
            self._pipelines[day] = load_pipeline(
                self._workspace, day, self._bill_ids, self._get_history(Snapshot(self._workspace.store, day))
            )
        motions = filter(None, (motion, find_cloture(motion, status)[0]))
        return math.prod(forecast_odds(self._pipelines[day], motion)["p_pass"] or 0 for motion in motions)


def describe_move(bill_id: str, previous: Odds, current: Odds) -> Change | None:
    """None unless a probability moved by `_MIN_MOVE`, or doubled or halved and moved by `_MIN_DOUBLING_MOVE`."""
    moves = {
        clause: (old, new)
        for clause, new in current["probabilities"].items()
        if abs(new - (old := previous["probabilities"].get(clause, new)))
        >= (_MIN_DOUBLING_MOVE if max(old, new) >= 2 * min(old, new) else _MIN_MOVE)
    }
    if not moves:
        return None
    clauses = [
        f"that {clause} {'rose' if new > old else 'fell'} from {format_percent(old)} to {format_percent(new)}"
        for clause, (old, new) in moves.items()
    ]
    old, new = list(moves.values())[-1]
    direction = "raises" if new > old else "lowers"
    reasons = [f["text"] for f in current["factors"] if f["direction"] == direction and f not in previous["factors"]]
    explanation = (
        f"Why: {' '.join(reasons[:_MAX_REASON_COUNT])}"
        if reasons
        else "No single new fact accounts for it" + (", and less of the Congress remains." if new < old else ".")
    )
    day = date.fromisoformat(current["as_of"]) - timedelta(days=1)
    text = f"The chance {', and '.join(clauses)}. {explanation}"
    return Change(("odds", day, text), day, "odds", text, build_bill_url(bill_id))

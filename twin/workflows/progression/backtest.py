"""Predict each bill of a Congress as of 30 days after its introduction, and score the predictions."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import average_precision_score, roc_auc_score

from ingest.identifiers.congresses import get_start_date
from twin.errors import TwinError
from twin.models.datasets.members import EPOCH_ORDINAL
from twin.models.datasets.votes import VoteHistory
from twin.models.progression.dataset import NEVER, CongressDataset
from twin.models.progression.model import BACKTEST_AGE_DAYS, load_model
from twin.store.queries.progression import query_coverage
from twin.store.snapshot import MAX_AS_OF, Snapshot
from twin.workflows.data.export import write_table
from twin.workflows.progression.fields import format_missing_model_note
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace

_CALIBRATION_EDGES = (0.01, 0.03, 0.1, 0.25, 0.5, 0.75)
_MAX_ACTIONS_GAP = timedelta(days=2)


class CalibrationBin(TypedDict):
    bills: int
    predicted: float
    observed: float


class StepScores(TypedDict):
    """`auc` and `average_precision` are None unless both outcomes occur."""

    positives: int
    auc: float | None
    average_precision: float | None
    brier: float
    calibration: list[CalibrationBin]


class ProgressionBacktestSummary(Summary):
    task: str
    congresses: list[int]
    bills: int
    """The number scored: those that had not passed their own chamber by their as-of date."""
    chamber: StepScores
    law: StepScores
    path: str | None


def backtest_progression(
    workspace: Workspace, congresses: Sequence[int], path: Path | None
) -> Result[ProgressionBacktestSummary]:
    """Return a row per House and Senate bill. With `path`, also write `bill_id`, `p_chamber` and `p_law` to it."""
    coverage = query_coverage(Snapshot(workspace.store, MAX_AS_OF))
    last_days = {row["congress"]: row["last_day"] for row in coverage}
    if missing_congresses := set(congresses) - set(last_days):
        raise TwinError(
            f"The workspace has no actions on bills of Congress {min(missing_congresses)}. Fetch them with"
            f" `twin update --congress {min(missing_congresses)}`."
        )
    snapshot = Snapshot(workspace.store, min(get_start_date(max(congresses) + 1, session=2), MAX_AS_OF))
    history = VoteHistory(snapshot)
    rows = pd.concat([_replay_congress(workspace, snapshot, history, congress) for congress in congresses])
    if (cases := rows[rows.is_scored]).empty:
        raise TwinError(
            f"Congress {congresses[0]} has no bill that was pending {BACKTEST_AGE_DAYS} days after it began."
        )
    table = pa.Table.from_pandas(rows, preserve_index=False)
    if path:
        write_table(table.select(["bill_id", "p_chamber", "p_law"]), path)
    summary: ProgressionBacktestSummary = {
        "task": "progression",
        "congresses": list(congresses),
        "bills": len(cases),
        "chamber": _score_step(cases.passed_chamber, cases.p_chamber),
        "law": _score_step(cases.reached_president, cases.p_law),
        "path": str(path) if path else None,
        "notes": workspace.get_notes()
        + [
            f"The actions of Congress {congress} stop on {last_days[congress]}, so a later success counts as a failure."
            for congress in congresses
            if last_days[congress] < get_start_date(congress + 1) - _MAX_ACTIONS_GAP
        ],
    }
    return Result("progression backtest", summary, table)


def _replay_congress(workspace: Workspace, snapshot: Snapshot, history: VoteHistory, congress: int) -> pd.DataFrame:
    if not (model := load_model(snapshot, history, congress, workspace.model_cache, workspace.progress)):
        raise TwinError(format_missing_model_note(congress))
    dataset = CongressDataset(snapshot, model.select_bills(history, congress))
    all_days = dataset.introduced_days + BACKTEST_AGE_DAYS
    bills = np.flatnonzero(dataset.is_current & np.isin(dataset.bill_types, ("HR", "S")) & (all_days < dataset.end_day))
    if not len(bills):
        raise TwinError(
            f"The workspace has no House or Senate bill of Congress {congress} with a date of introduction."
        )
    columns = model.build_columns(dataset, bills, all_days[bills])
    p_chamber, p_law = model.predict(columns)
    return pd.DataFrame(
        {
            "bill_id": np.array(dataset.bill_ids)[bills],
            "as_of": (all_days[bills] - EPOCH_ORDINAL).astype("datetime64[D]").tolist(),
            "p_chamber": p_chamber,
            "p_law": p_law,
            "is_scored": columns["has_passed"] == 0,
            "passed_chamber": dataset.passed_days[bills] < NEVER,
            "reached_president": dataset.cleared_days[bills] < NEVER,
        }
    )


def _score_step(labels: pd.Series, probabilities: pd.Series) -> StepScores:
    bins = pd.DataFrame({"label": labels, "probability": probabilities}).groupby(
        np.digitize(probabilities, _CALIBRATION_EDGES)
    )
    calibration = bins.agg(bills=("label", "size"), predicted=("probability", "mean"), observed=("label", "mean"))
    is_mixed = labels.nunique() == 2
    return {
        "positives": int(labels.sum()),
        "auc": round(float(roc_auc_score(labels, probabilities)), 4) if is_mixed else None,
        "average_precision": round(float(average_precision_score(labels, probabilities)), 4) if is_mixed else None,
        "brier": round(float(((probabilities - labels) ** 2).mean()), 4),
        "calibration": calibration.round(4).to_dict("records"),
    }

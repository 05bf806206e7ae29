"""Forecast each past roll call as of its own date, and score the forecasts."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NotRequired, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from ingest.identifiers.congresses import split_rollcall_id
from twin.errors import TwinError
from twin.models.datasets.party_line import predict_party_lines
from twin.models.datasets.votes import VoteHistory
from twin.models.forecast import scoring
from twin.models.forecast.bill_evidence import score_senators
from twin.models.procedure.motions import CLOTURE_TYPES, PASSAGE_TYPES, classify_vote
from twin.models.twins.labels import FOLD_COUNT, VoteLabels
from twin.store.queries.lookup import require_members
from twin.store.queries.outcomes import list_congress_rollcalls
from twin.workflows.data.export import resolve_table_path, write_table
from twin.workflows.forecast.pipeline import ForecastPipeline, ScheduledMotion
from twin.workflows.progression.backtest import ProgressionBacktestSummary, backtest_progression
from twin.workspace import latest_results
from twin.workspace.result import ModelProvenance, Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

TASKS = ("forecast", "senate", "cloture", "completion")
_TALLY_COLUMNS = ["p_yea", "p_pass", "yeas_low", "yeas_high"]
_DRAW_COUNT, _FOLD_DRAW_COUNT = 2000, 200


class CallScores(TypedDict):
    parties: int
    call_list: scoring.RankingScores
    plain_rule: scoring.RankingScores


class FlipValidation(TypedDict):
    pairs: int
    parties: int
    flip_score: scoring.RankingScores
    forecast: scoring.RankingScores
    binned: dict[str, Any]


class _Rankings(TypedDict):
    calls: CallScores
    flip_scores: NotRequired[FlipValidation]


class BacktestSummary(Summary, ModelProvenance, scoring.VoteScores, scoring.OutcomeScores, _Rankings):
    task: str
    congresses: list[int]
    without: list[str]
    rollcalls: int
    path: str | None


@translate_errors()
def backtest(
    workspace: Workspace,
    task: str,
    congresses: int | Sequence[int],
    *,
    model: str = "whip",
    without: str | Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
) -> Result[BacktestSummary | ProgressionBacktestSummary]:
    """Return scores in the summary and a row per roll call. With `out`, also write a row per vote to that file.

    The task `progression` has a row per bill in both.
    """
    task, path = task.lower(), resolve_table_path(out) if out else None
    congress_numbers = sorted({congresses} if isinstance(congresses, int) else {*congresses})
    excluded_views = sorted({without} if isinstance(without, str) else {*without})
    if task not in (*TASKS, "progression"):
        raise TwinError(f"There is no task {task!r}. Choose from {', '.join(TASKS)}, progression.")
    require_members(workspace.store)
    if task == "progression" and (model != "whip" or excluded_views):
        raise TwinError("--model and --without are for the tasks that replay votes, and progression has one model.")
    if task == "progression" and congress_numbers:
        return backtest_progression(workspace, congress_numbers, path)
    rollcalls_by_id = {vote.rollcall_id: vote for vote in list_congress_rollcalls(workspace.store, congress_numbers)}
    if not congress_numbers:
        raise TwinError("Name a Congress, with --congress.")
    if missing_congresses := set(congress_numbers) - {split_rollcall_id(name)[0] for name in rollcalls_by_id}:
        raise TwinError(
            f"The workspace has no roll calls of Congress {min(missing_congresses)}. Fetch them with"
            f" `twin update --congress {min(missing_congresses)}`."
        )
    until = max(vote.held_on for vote in rollcalls_by_id.values()) + timedelta(days=1)
    pipeline = ForecastPipeline(workspace, model, until, (), excluded_views)
    history = pipeline.history
    rows = [
        row
        for row, rollcall in enumerate(history.rollcalls)
        if rollcall["rollcall_id"] in rollcalls_by_id and rollcall["bill_id"] and _matches_task(task, history, row)
    ]
    if not rows:
        raise TwinError(f"Congress {congress_numbers[0]} has no roll call that fits the task {task}.")

    frames = []
    with threadpool_limits(1, "blas"):  # idle BLAS threads busy-wait and slow down the tree models' threads
        for done_count, row in enumerate(rows, start=1):
            frames.append(_replay_rollcall(pipeline, task, row))
            workspace.progress("Replaying roll calls", done_count, len(rows))
    predictions = pd.concat(frames, ignore_index=True)
    if path:
        write_table(pa.Table.from_pandas(predictions[["rollcall_id", "bioguide", *_TALLY_COLUMNS]]), path)

    rollcalls = _aggregate_rollcalls(predictions)
    rollcalls["passed"] = [rollcalls_by_id[name].passed for name in rollcalls.rollcall_id]
    summary: BacktestSummary = {
        "task": task,
        "congresses": congress_numbers,
        "without": excluded_views,
        **workspace.get_model_provenance(until - timedelta(days=1), model),
        "rollcalls": len(rows),
        **scoring.score_votes(predictions),
        **scoring.score_outcomes(rollcalls),
        **_score_rankings(predictions),
        "path": str(path) if path else None,
        "notes": [*workspace.get_notes(), *_build_warnings(predictions)],
    }
    result = Result("backtest", summary, pa.Table.from_pandas(rollcalls, preserve_index=False))
    if model == "whip" and not excluded_views:
        latest_results.save_result(workspace, f"backtest {task}", summary, result.rows)
    return result


def _get_benchmark_type(history: VoteHistory, row: int) -> str | None:
    """Unlike `history.vote_types`, this does not depend on the roll call's result."""
    return classify_vote(history.rollcalls[row]["benchmark_category"], history.rollcalls[row]["question"])


def _matches_task(task: str, history: VoteHistory, row: int) -> bool:
    if task == "cloture" or _get_benchmark_type(history, row) not in PASSAGE_TYPES:
        return task == "cloture" and _get_benchmark_type(history, row) in CLOTURE_TYPES
    if task == "completion":
        cast_votes = history.votes[row][history.votes[row] != 0]
        return not history.is_senate[row] and 1 <= 10 * (cast_votes > 0).sum() / len(cast_votes) <= 9
    return task == "forecast" or (history.is_senate[row] and _find_house_vote(history, row) is not None)


def _list_earlier_rows(history: VoteHistory, row: int) -> list[int]:
    bill_rows = history.rows_by_bill[history.rollcalls[row]["bill_id"]]
    return [other for other in bill_rows if history.days[other] < history.days[row]]


def _find_house_vote(history: VoteHistory, row: int) -> int | None:
    house_rows = (r for r in _list_earlier_rows(history, row) if not history.is_senate[r])
    return max((r for r in house_rows if _get_benchmark_type(history, r) in PASSAGE_TYPES), default=None)


def _replay_rollcall(pipeline: ForecastPipeline, task: str, row: int) -> pd.DataFrame:
    """Return a row for each member who voted yea or nay."""
    history, rollcall = pipeline.history, pipeline.history.rollcalls[row]
    voter_sides = {history.bioguides[i]: int(history.sides[row, i]) for i in history.votes[row].nonzero()[0]}
    scheduled = pipeline.schedule_motion(history.build_motion(row), voter_sides)
    context, votes = scheduled.context, history.votes[row, scheduled.context.seats.members]
    sides, actual_lines = history.sides[row, context.seats.members], history.yea_shares[row] >= 0.5
    party_lines = actual_lines if task == "completion" else predict_party_lines(context, task == "senate") > 0.5
    prediction_columns = (
        _predict_by_fold(scheduled, rollcall["rollcall_id"], votes)
        if task == "completion"
        else _predict_votes(scheduled)
    )
    frame = pd.DataFrame(
        {
            "rollcall_id": rollcall["rollcall_id"],
            "bill_id": rollcall["bill_id"],
            "bioguide": [member.bioguide for member in scheduled.members],
            "side": np.array(history.side_names)[sides],
            "yea": votes > 0,
            "baseline": party_lines[sides],
            "first_look": not any(
                history.is_senate[r] == history.is_senate[row] for r in _list_earlier_rows(history, row)
            ),
            # Crossing is defined only where the party majorities were opposed.
            "crossed": ((votes > 0) != actual_lines[sides]) & (actual_lines[0] != actual_lines[1]),
            "call_list": np.where(actual_lines[sides], 1 - prediction_columns["p_yea"], prediction_columns["p_yea"]),
            "plain_rule": context.record.crossing_rates,
            "caveat": " ".join(pipeline.model.list_caveats(context)),
            **prediction_columns,
        }
    )
    if task == "senate":
        scores = score_senators(context, pipeline.list_members(rollcall["day"]))
        frame["flip_score"] = frame.bioguide.map(scores).astype(float)
    return frame[votes != 0]


def _predict_votes(
    scheduled: ScheduledMotion, known_votes: np.ndarray | None = None, draw_count: int = _DRAW_COUNT
) -> dict[str, Any]:
    tally = scheduled.simulate_votes(known_votes, draw_count).count_votes()
    return {column: getattr(tally, column) for column in _TALLY_COLUMNS}


def _predict_by_fold(scheduled: ScheduledMotion, rollcall_id: str, votes: np.ndarray) -> dict[str, Any]:
    """Predict each fold conditioned on the `votes` of all other folds."""
    folds = VoteLabels.from_votes(scheduled.members, rollcall_id, {}).folds
    prediction_columns = {column: np.zeros(len(folds)) for column in _TALLY_COLUMNS}
    for fold in range(FOLD_COUNT):
        known_votes = np.where((folds != fold) & (votes != 0), votes > 0, np.nan)
        for column, values in _predict_votes(scheduled, known_votes, _FOLD_DRAW_COUNT).items():
            prediction_columns[column] = np.where(folds == fold, values, prediction_columns[column])
    return prediction_columns


def _aggregate_rollcalls(predictions: pd.DataFrame) -> pd.DataFrame:
    groups = scoring.add_error_columns(predictions).groupby(["rollcall_id", "bill_id"], sort=False, as_index=False)
    return groups.agg(
        accuracy=("is_correct", "mean"),
        baseline=("is_baseline_correct", "mean"),
        yeas=("yea", "sum"),
        **{column: (column, "mean") for column in _TALLY_COLUMNS[1:]},
    )


def _build_warnings(predictions: pd.DataFrame) -> list[str]:
    caveats = predictions[predictions.caveat != ""].drop_duplicates("rollcall_id").caveat
    prefix = f"{len(caveats)} roll call(s) came with a warning, the first of them:"
    return [f"{prefix} {caveat}" for caveat in caveats[:1]]


def _score_rankings(predictions: pd.DataFrame) -> _Rankings:
    """Score the call list against past crossing rates, and any flip scores by the paper's method."""
    groups = scoring.list_mixed_groups(predictions, "crossed")
    calls: CallScores = {
        "parties": len(groups),
        "call_list": scoring.score_ranking(groups, "crossed", "call_list"),
        "plain_rule": scoring.score_ranking(groups, "crossed", "plain_rule"),
    }
    if "flip_score" not in predictions:
        return {"calls": calls}
    return {"calls": calls, "flip_scores": _validate_flip_scores(predictions[predictions.flip_score.notna()])}


def _validate_flip_scores(senators: pd.DataFrame) -> FlipValidation:
    p_flip = np.where(senators.baseline, 1 - senators.p_yea, senators.p_yea)
    senators = senators.assign(flipped=senators.yea != senators.baseline, p_flip=p_flip)
    groups = scoring.list_mixed_groups(senators, "flipped")
    return {
        "pairs": senators.rollcall_id.nunique(),
        "parties": len(groups),
        "flip_score": scoring.score_ranking(groups, "flipped", "flip_score"),
        "forecast": scoring.score_ranking(groups, "flipped", "p_flip"),
        "binned": scoring.compute_binned_test(senators.flip_score, senators.flipped),
    }

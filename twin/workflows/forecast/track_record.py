"""Store forecasts, compare each with the previous one, and score them once the vote is held."""

from collections.abc import Mapping
from datetime import date
from statistics import fmean
from typing import Any

from ingest.text.dates import EASTERN
from twin.models.procedure.motions import CLOTURE_TYPES, PASSAGE_TYPES
from twin.phrases import FLOOR_VOTE, SUPPORT_TODAY
from twin.store.database import Store
from twin.store.queries.outcomes import RollCall, list_bill_rollcalls, query_positions
from twin.store.writes.forecasts import list_forecasts, save_forecast
from twin.workflows.forecast.next_vote import filter_rollcalls
from twin.workflows.forecast.request import SUPPORT_MODEL
from twin.workflows.forecast.summaries import Changes, ForecastSummary, MemberChange, Outcome, Row
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

_KEY_COLUMNS = ("bill_id", "chamber", "vote_type", "model")
_STORED_COLUMNS = (*_KEY_COLUMNS, "known", "p_pass", "yeas_low", "yeas_high")
_MIN_P_YEA_CHANGE, _MAX_LISTED_CHANGES = 0.05, 10


class TrackRecordSummary(Summary):
    forecasts: int
    scored: int
    accuracy: float | None
    pass_brier: float | None
    interval_coverage: float | None


@translate_errors()
def track_record(workspace: Workspace, *, private: bool = False) -> Result[TrackRecordSummary]:
    """Return a row per stored forecast, newest first, with its scores if its vote has been held.

    The summary scores each vote's last forecast made before the vote's date. With `private`, the rows include
    the private file's forecasts, which the summary never scores. A count of support is listed and never scored.
    """
    rows: list[Row] = []
    forecasts = list_forecasts(workspace.store) + (workspace.private.list_forecasts() if private else [])
    for forecast in sorted(forecasts, key=lambda forecast: forecast["made_at"]):
        row = {name: forecast[name] for name in ("made_at", "as_of", *_STORED_COLUMNS)}
        row |= dict.fromkeys([*Outcome.__annotations__, "in_advance"])
        row["count_basis"] = SUPPORT_TODAY if forecast["model"] == SUPPORT_MODEL else FLOOR_VOTE
        if row["count_basis"] == FLOOR_VOTE and (rollcall := _find_next_rollcall(workspace.store, forecast)):
            row |= score_forecast(rollcall, query_positions(workspace.store, rollcall), forecast, _get_p_yeas(forecast))
            row["in_advance"] = forecast["made_at"].astimezone(EASTERN).date() < rollcall.held_on
        rows.append(row)
    scored = {
        (row["rollcall_id"], row["model"]): row for row in rows if row["in_advance"] and not row["known"]
    }.values()
    summary: TrackRecordSummary = {
        "forecasts": len(rows),
        "scored": len(scored),
        "accuracy": _compute_mean([row["accuracy"] for row in scored]),
        "pass_brier": _compute_mean([(row["p_pass"] - row["passed"]) ** 2 for row in scored]),
        "interval_coverage": _compute_mean([row["in_interval"] for row in scored]),
        "notes": workspace.get_notes(),
    }
    return Result.from_rows("track record", summary, rows[::-1])


def record_forecast(workspace: Workspace, result: Result[ForecastSummary]) -> None:
    """Add a bill's forecast to the track record, unless it equals the previous one or includes a user's count."""
    summary, rows = result.summary, result.rows
    if not summary["bill_id"] or summary["known"] or summary["amendment"]:
        return
    forecast = _select_stored_columns(summary) | {
        "as_of": date.fromisoformat(summary["as_of"]),
        "bioguides": [row["bioguide"] for row in rows],
        "p_yeas": [row["p_yea"] for row in rows],
    }
    previous = _find_previous_forecast(workspace.store, summary)
    if not previous or any(previous[name] != value for name, value in forecast.items()):
        save_forecast(workspace.store, forecast)
        if cloture := summary["cloture"]:
            p_yeas = [row["p_cloture"] for row in rows]
            save_forecast(workspace.store, forecast | _select_stored_columns(cloture) | {"p_yeas": p_yeas})


def compute_changes(store: Store, result: Result[ForecastSummary]) -> Changes | None:
    """Compare `result` with the track record's last forecast of the same vote. None if there is none."""
    if not (previous := _find_previous_forecast(store, result.summary)):
        return None
    p_yeas = _get_p_yeas(previous)
    changes = [
        MemberChange(bioguide=row["bioguide"], name=row["name"], was=p_yea, now=row["p_yea"])
        for row in result.rows
        if abs((p_yea := p_yeas.get(row["bioguide"], row["p_yea"])) - row["p_yea"]) >= _MIN_P_YEA_CHANGE
    ]
    return {
        "made_at": previous["made_at"],
        "as_of": previous["as_of"],
        "p_pass": previous["p_pass"],
        "yeas_low": previous["yeas_low"],
        "yeas_high": previous["yeas_high"],
        "moved": len(changes),
        "movers": sorted(changes, key=lambda change: -abs(change["now"] - change["was"]))[:_MAX_LISTED_CHANGES],
    }


def score_forecast(
    rollcall: RollCall, votes: Mapping[str, str], forecast: Mapping[str, Any], p_yeas: Mapping[str, float]
) -> Outcome:
    """`votes` and `p_yeas` are by bioguide. `forecast` supplies `yeas_low` and `yeas_high`."""
    pairs = [(p, votes[bioguide] == "yea") for bioguide, p in p_yeas.items() if votes.get(bioguide) in ("yea", "nay")]
    yea_count = list(votes.values()).count("yea")
    return {
        "rollcall_id": rollcall.rollcall_id,
        "held_on": rollcall.held_on,
        "passed": rollcall.passed,
        "yeas": yea_count,
        "nays": list(votes.values()).count("nay"),
        "in_interval": forecast["yeas_low"] <= yea_count <= forecast["yeas_high"],
        "accuracy": _compute_mean([(p > 0.5) == is_yea for p, is_yea in pairs]),
        "brier": _compute_mean([(p - is_yea) ** 2 for p, is_yea in pairs]),
    }


def _find_previous_forecast(store: Store, summary: ForecastSummary) -> Row | None:
    forecasts = list_forecasts(store, summary["bill_id"])[::-1] if summary["bill_id"] else []
    return next((row for row in forecasts if all(row[name] == summary.get(name) for name in _KEY_COLUMNS)), None)


def _find_next_rollcall(store: Store, forecast: Row) -> RollCall | None:
    """Return the roll call to score `forecast` on. Passage types match each other, as do cloture types."""
    vote_type = forecast["vote_type"]
    vote_types = next((group for group in (PASSAGE_TYPES, CLOTURE_TYPES) if vote_type in group), (vote_type,))
    for rollcall in filter_rollcalls(list_bill_rollcalls(store, forecast["bill_id"]), forecast["chamber"], vote_types):
        if rollcall.held_on >= forecast["as_of"] and {"yea", "nay"} & {*query_positions(store, rollcall).values()}:
            return rollcall
    return None


def _select_stored_columns(summary: Mapping[str, object]) -> Row:
    return {name: summary[name] for name in _STORED_COLUMNS if name in summary}


def _get_p_yeas(forecast: Row) -> dict[str, float]:
    return dict(zip(forecast["bioguides"], forecast["p_yeas"], strict=True))


def _compute_mean(values: list[float]) -> float | None:
    return round(fmean(values), 4) if values else None

"""Forecast the agenda's votes, without the quotes, reasons and calls of a whip sheet."""

from collections.abc import Collection, Sequence
from dataclasses import astuple
from datetime import date
from typing import TYPE_CHECKING, TypedDict

from twin.models.procedure.motions import Motion
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.request import DEFAULT_MODEL
from twin.workspace.result_cache import list_record_versions
from twin.workspace.workspace import Workspace

if TYPE_CHECKING:
    from twin.models.datasets.votes import VoteHistory
    from twin.workflows.forecast.pipeline import ForecastPipeline


class VoteOdds(TypedDict):
    p_pass: float | None
    yeas: float | None
    yeas_low: int | None
    yeas_high: int | None
    needed: int | None


NO_ODDS = VoteOdds(p_pass=None, yeas=None, yeas_low=None, yeas_high=None, needed=None)


def load_odds(workspace: Workspace, motions: Sequence[Motion]) -> list[VoteOdds]:
    """The odds of `motions`, which share one day, cached until the store changes. Raises `StaleRosterError`."""
    if not motions:
        return []
    settings = workspace.get_model_provenance(motions[0].day, DEFAULT_MODEL)
    inputs = [list_record_versions(workspace), settings, list(map(astuple, motions))]
    return workspace.cache.open_namespace(__name__).get_or_compute(inputs, lambda: compute_odds(workspace, motions))


def compute_odds(workspace: Workspace, motions: Sequence[Motion]) -> list[VoteOdds]:
    pipeline, odds = load_pipeline(workspace, motions[0].day, [m.bill_id for m in motions if m.bill_id]), []
    for done_count, motion in enumerate(motions, start=1):
        odds.append(forecast_odds(pipeline, motion))
        workspace.progress("Forecasting the votes", done_count, len(motions))
    return odds


def load_pipeline(
    workspace: Workspace, as_of: date, bill_ids: Collection[str], history: "VoteHistory | None" = None
) -> "ForecastPipeline":
    """The default model's pipeline. Raises `StaleRosterError` before it loads the model."""
    from twin.workflows.forecast.pipeline import ForecastPipeline  # its dependencies are slow to import

    Snapshot(workspace.store, as_of).list_sitting_members()
    return ForecastPipeline(workspace, DEFAULT_MODEL, as_of, bill_ids, history=history)


def forecast_odds(pipeline: "ForecastPipeline", motion: Motion) -> VoteOdds:
    with pipeline.limit_threads():
        tally = pipeline.schedule_motion(motion).simulate_votes().count_votes()
    return VoteOdds(
        p_pass=tally.p_pass, yeas=tally.yeas, yeas_low=tally.yeas_low, yeas_high=tally.yeas_high, needed=tally.needed
    )

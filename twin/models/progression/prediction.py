"""One bill's `p_chamber` and `p_law`, at any stage."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np

from twin.models.procedure.events import get_origin_chamber
from twin.models.procedure.status import BillStatus
from twin.models.procedure.timeline import format_event
from twin.models.progression.classifier import stack_features
from twin.models.progression.dataset import CongressBills, CongressDataset
from twin.models.progression.factors import MAX_FACTOR_COUNT, Factor, FactorExplainer, build_factor
from twin.models.progression.model import ProgressionModel
from twin.models.progression.states import ADVANCING_KINDS, CLEARED_STAGES
from twin.store.snapshot import Snapshot

_OVERRIDE_RATE = 0.07
"""The share of regular vetoes since 1789 that Congress has overridden."""
_RETRY_RATE = 0.3
"""The share of bills of the 115th and 116th Congresses that completed a step after losing a floor vote on it."""
_TABLED_RATE = 0.02
"""Too few measures are tabled or postponed indefinitely for the model to learn that they are finished."""
_MIN_VOTE_SHARE = 0.5
_IMMINENT_PERIOD = timedelta(days=14)


@dataclass(frozen=True)
class Progression:
    """`p_law` is None for a measure that does not go to the President. Either is None if no model can estimate it."""

    p_chamber: float | None = None
    p_law: float | None = None
    factors: list[Factor] = field(default_factory=list)


def needs_model(status: BillStatus) -> bool:
    progress = status.progress
    is_pending = progress.chamber is not None and progress.stage != "vetoed"
    return is_pending and ((progress.needs_president and not progress.is_simple_resolution) or not _has_passed(status))


def derive_progression(status: BillStatus, p_vote: float | None) -> Progression:
    """The probabilities that follow from the stage alone. `p_vote` is the forecast for the next vote, if one is due."""
    progress = status.progress
    p_chamber = 1.0 if _has_passed(status) else None if progress.chamber else 0.0
    if not progress.needs_president or progress.is_simple_resolution:
        return Progression(p_chamber)
    if progress.stage == "vetoed" and progress.chamber:
        return _predict_override(status, p_vote)
    return Progression(p_chamber, None if progress.chamber else float(progress.stage in ("to the President", "law")))


def predict_progression(
    snapshot: Snapshot, bills: CongressBills, model: ProgressionModel, status: BillStatus, p_vote: float | None
) -> Progression:
    """For a `status` that `needs_model`, as of the day of `snapshot`. `bills` are those of its Congress."""
    if status.bill_id not in bills.bill_ids:
        bills = model.select_bills(bills.history, int(status.bill_id.partition("-")[0]), status)
    dataset = CongressDataset(snapshot, bills, status)
    columns = model.build_columns(dataset, dataset.targets, np.array([status.as_of.toordinal()]))
    p_chamber, p_law = (float(probabilities[0]) for probabilities in model.predict(columns))
    values = {name: float(column[0]) for name, column in columns.items()}
    classifier = model.law_after_passage if values["has_passed"] else model.chamber
    explainer = FactorExplainer(status, values, dataset.bill_ids, model.committee_rates)
    factors = explainer.list_factors(classifier.compute_contributions(stack_features(columns)[0]))
    progression = Progression(p_chamber, p_law if dataset.needs_president(dataset.targets[0]) else None, factors)
    event = status.progress.floor_event or status.progress.milestone
    if event and event.kind in ("tabled", "postponed"):
        factor = build_factor(-1, f"{format_event(status.bill_id, event)} ({event.day}), which almost always ends it.")
        return replace(_clip_pending_step(progression, status, 0, _TABLED_RATE), factors=[factor])
    return progression if p_vote is None else _reconcile_with_vote(progression, status, p_vote)


def _has_passed(status: BillStatus) -> bool:
    progress = status.progress
    return progress.stage in CLEARED_STAGES or get_origin_chamber(status.bill_id) in progress.passed_chambers


def _predict_override(status: BillStatus, p_vote: float | None) -> Progression:
    """A chamber that has yet to vote is given the same probability as the one that votes next."""
    if p_vote is None:
        return Progression(1.0, _OVERRIDE_RATE, [build_factor(-1, "It was vetoed, and few vetoes are overridden.")])
    vote_count = 2 if status.progress.chamber == get_origin_chamber(status.bill_id) else 1
    requirement = "each chamber" if vote_count == 2 else f"the {str(status.progress.chamber).title()}"
    factors = [build_factor(-1, f"It was vetoed, and now needs two thirds of {requirement}.")]
    return Progression(1.0, p_vote**vote_count, [*factors, _describe_vote(status, p_vote, p_vote - 0.5)])


def _reconcile_with_vote(progression: Progression, status: BillStatus, p_vote: float) -> Progression:
    """Clip the probability of the pending step to the range that is consistent with the vote's forecast."""
    event = status.progress.floor_event
    is_imminent = event is not None and event.kind in ADVANCING_KINDS and status.as_of - event.day <= _IMMINENT_PERIOD
    minimum, maximum = _MIN_VOTE_SHARE * p_vote * is_imminent, p_vote + _RETRY_RATE * (1 - p_vote)
    clipped = _clip_pending_step(progression, status, minimum, maximum)
    if not (change := _get_pending_step(clipped, status) - _get_pending_step(progression, status)):
        return progression
    return replace(clipped, factors=[_describe_vote(status, p_vote, change), *progression.factors][:MAX_FACTOR_COUNT])


def _get_pending_step(progression: Progression, status: BillStatus) -> float:
    return (progression.p_law if _has_passed(status) else progression.p_chamber) or 0


def _clip_pending_step(progression: Progression, status: BillStatus, minimum: float, maximum: float) -> Progression:
    """Clip `p_chamber` and scale `p_law` with it, or clip `p_law` once the bill's own chamber has passed it."""
    p_step = _get_pending_step(progression, status)
    p_clipped = min(max(p_step, minimum), maximum)
    if _has_passed(status):
        return replace(progression, p_law=p_clipped)
    return replace(progression, p_chamber=p_clipped, p_law=progression.p_law and progression.p_law / p_step * p_clipped)


def _describe_vote(status: BillStatus, p_vote: float, sign: float) -> Factor:
    outlook = "likely to carry" if p_vote > 0.8 else "likely to fail" if p_vote < 0.2 else "uncertain"
    return build_factor(
        sign, f"By the count of members, the next {str(status.progress.chamber).title()} vote is {outlook}."
    )

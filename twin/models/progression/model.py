"""Fit the progression model on the Congresses that had ended, and cache it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from scipy.special import expit

from ingest.identifiers.congresses import get_start_date
from twin.models.datasets.votes import VoteHistory
from twin.models.estimators import build_model_codec
from twin.models.procedure.status import BillStatus
from twin.models.progression.classifier import StepClassifier, stack_features
from twin.models.progression.dataset import NEVER, CongressBills, CongressDataset
from twin.models.progression.features import FACTORS, LATER_COSPONSOR_FEATURES, SCORE_NAMES, Columns, build_features
from twin.models.progression.titles import TitleScorer, TitleSpace, compute_held_out_scores
from twin.progress import ProgressCallback
from twin.store.cache.entries import Cache
from twin.store.queries import progression
from twin.store.snapshot import Snapshot

BACKTEST_AGE_DAYS = 30
_MAX_CONGRESS_COUNT = 3
_MIN_COVERAGE = 0.8
_MAX_ACTIONS_GAP = timedelta(days=45)
_MIN_CLASS_SIZE = 10
_CONGRESS_DECAY = 0.6
_RANDOM_DAY_WEIGHT = 1 / 3
_INTRODUCTION_SAMPLE_RATE = 0.5
_UNDATED_SHARE = 0.3
TASK_NAME = "Studying how earlier bills moved"


@dataclass(frozen=True)
class ProgressionModel:
    congresses: list[int]
    bill_types: list[str]
    """The types that it was fitted on."""
    space: TitleSpace
    scorer: TitleScorer
    committee_rates: dict[str, list[float]]
    """By committee key, and by chamber: the number of bills, and the share that passed their chamber."""
    chamber: StepClassifier
    law_before_passage: StepClassifier
    """Conditional on the bill's own chamber passing it later."""
    law_after_passage: StepClassifier

    def select_bills(self, history: VoteHistory, congress: int, status: BillStatus | None = None) -> CongressBills:
        return CongressBills(history, self.space, congress, congress - 1 in self.congresses, status)

    def build_columns(self, dataset: CongressDataset, bills: np.ndarray, days: np.ndarray) -> Columns:
        """`build_features`, with the scores of `SCORE_NAMES`."""
        vectors = self.space.compute_vectors([dataset.titles[bill] for bill in bills])
        scores = self.scorer.compute_scores(vectors, dataset.committees[bills])
        return _add_scores(build_features(dataset, bills, days), scores)

    def predict(self, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """`p_chamber` and `p_law`, of which the second is never larger."""
        features, has_passed = stack_features(columns), columns["has_passed"] > 0
        p_chamber = np.where(has_passed, 1, expit(self.chamber.compute_logits(features)))
        law_logits = np.where(
            has_passed,
            self.law_after_passage.compute_logits(features),
            self.law_before_passage.compute_logits(features),
        )
        return p_chamber, np.where(columns["has_cleared"] > 0, 1, p_chamber * expit(law_logits))


def load_model(
    snapshot: Snapshot, history: VoteHistory, congress: int, cache: Cache, on_progress: ProgressCallback
) -> ProgressionModel | None:
    """The model for the bills of `congress`, or None if no earlier Congress has enough bills with actions."""
    snapshot = snapshot.rewind_to(min(snapshot.as_of, get_start_date(congress)))
    if not (bill_types := _find_complete_types(snapshot)):
        return None
    codec = build_model_codec(ProgressionModel, StepClassifier, TitleScorer, TitleSpace)
    return cache.open_namespace(__name__, codec).get_or_compute(
        _build_cache_key(snapshot, bill_types), lambda: _fit_model(snapshot, history, bill_types, on_progress)
    )


def needs_fit(snapshot: Snapshot, congress: int, cache: Cache) -> bool:
    """Whether `load_model` would fit a model."""
    snapshot = snapshot.rewind_to(min(snapshot.as_of, get_start_date(congress)))
    bill_types = _find_complete_types(snapshot)
    namespace = cache.open_namespace(__name__, replace(build_model_codec(), decode=bool))
    return bool(bill_types) and not namespace.get_many([_build_cache_key(snapshot, bill_types)])[0]


def _build_cache_key(snapshot: Snapshot, bill_types: dict[int, list[str]]) -> list[object]:
    return [list(bill_types), progression.compute_checksum(snapshot)]


def _add_scores(columns: Columns, scores: np.ndarray) -> Columns:
    """The committee's scores are NaN until the bill is referred."""
    columns = columns | dict(zip(SCORE_NAMES, scores.T, strict=True))
    return columns | {name: np.where(columns["is_referred"], columns[name], np.nan) for name in FACTORS["committee"]}


def _find_complete_types(snapshot: Snapshot) -> dict[int, list[str]]:
    """By finished Congress, the types of which nearly all bills are on file, with actions up to its last weeks.

    Bills that were fetched one at a time are those that moved, and actions that stop early turn laws into failures.
    """
    bill_types = defaultdict[int, list[str]](list)
    for row in progression.query_coverage(snapshot):
        end = get_start_date(row["congress"] + 1)
        if end <= snapshot.as_of and row["last_day"] >= end - _MAX_ACTIONS_GAP and row["share"] >= _MIN_COVERAGE:
            bill_types[row["congress"]].append(row["bill_type"])
    return bill_types


def _sample_days(dataset: CongressDataset, bills: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Training (bill, day) pairs. Each is drawn from what preceded its day, so the sample is not biased by outcome."""
    rng, end_day = np.random.default_rng(0), dataset.end_day
    introduced_days = dataset.introduced_days[bills]
    is_event = np.isin(dataset.state_bills, bills) & (dataset.state_days > dataset.introduced_days[dataset.state_bills])
    event_bills, event_days = dataset.state_bills[is_event], dataset.state_days[is_event]
    is_sampled = rng.random(len(bills)) < _INTRODUCTION_SAMPLE_RATE
    start_bills, start_days = np.r_[bills[is_sampled], event_bills], np.r_[introduced_days[is_sampled], event_days]
    spans = (end_day - start_days).clip(min=1)
    samples = (
        (bills, introduced_days + BACKTEST_AGE_DAYS),
        (event_bills, event_days + 1),
        (start_bills, start_days + spans ** rng.random(len(spans))),  # mostly soon after the event
        (start_bills, start_days + 1 + spans * rng.random(len(spans))),
        (start_bills, end_day + 1 - spans ** np.sqrt(rng.random(len(spans)))),  # mostly late in the Congress
    )
    sample_bills, days = (np.concatenate(arrays).astype(int) for arrays in zip(*samples, strict=True))
    is_valid = (days <= end_day) & (days > dataset.introduced_days[sample_bills])
    return sample_bills[is_valid], days[is_valid]


def _describe_bills(dataset: CongressDataset, bills: np.ndarray) -> Columns:
    milestone_days = np.c_[dataset.passed_days, dataset.cleared_days, dataset.approved_days]
    return {
        "titles": np.array(dataset.titles, object)[bills],
        "committees": dataset.committees[bills],
        "bill_types": dataset.bill_types[bills],
        "outcomes": milestone_days[bills] < NEVER,
        "needs_president": np.array([dataset.needs_president(bill) for bill in bills], bool),
    }


def _concatenate_columns(tables: list[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _compute_committee_rates(bills: Columns) -> dict[str, list[float]]:
    is_bill = np.isin(bills["bill_types"], ("HR", "S"))
    masks = {key: is_bill & (bills["committees"] == key) for key in set(bills["committees"])}
    masks |= {"house": bills["bill_types"] == "HR", "senate": bills["bill_types"] == "S"}
    return {
        key: [float(mask.sum()), float(bills["outcomes"][mask, 0].mean())]
        for key, mask in sorted(masks.items())
        if mask.any()
    }


def _fit_model(
    snapshot: Snapshot, history: VoteHistory, bill_types: dict[int, list[str]], on_progress: ProgressCallback
) -> ProgressionModel | None:
    congresses = sorted(bill_types)[-_MAX_CONGRESS_COUNT:]
    prefixes, step_count = tuple(f"{congress}-" for congress in congresses), len(congresses) + 1
    all_titles = zip(history.bills.bill_ids, history.bills.titles, strict=True)
    if not (titles := [title for bill_id, title in all_titles if bill_id.startswith(prefixes)]):
        return None
    space, bill_tables, row_tables, offset = TitleSpace.fit(titles), [], [], 0
    for step, congress in enumerate(congresses):
        on_progress(TASK_NAME, step, step_count)
        dataset = CongressDataset(snapshot, CongressBills(history, space, congress, congress - 1 in bill_types))
        targets = dataset.targets[np.isin(dataset.bill_types[dataset.targets], bill_types[congress])]
        sample_bills, days = _sample_days(dataset, targets)
        bill_tables.append(_describe_bills(dataset, targets))
        row_tables.append(build_features(dataset, sample_bills, days))
        row_tables[-1]["bill"] = offset + np.searchsorted(targets, sample_bills)
        weights = np.where(row_tables[-1]["age_days"] == BACKTEST_AGE_DAYS, 1, _RANDOM_DAY_WEIGHT)
        row_tables[-1]["weight"] = weights * _CONGRESS_DECAY ** (congresses[-1] - congress)
        offset += len(targets)
    on_progress(TASK_NAME, step_count - 1, step_count)
    bills, rows = _concatenate_columns(bill_tables), _concatenate_columns(row_tables)
    is_majority = np.zeros(offset)
    is_majority[rows["bill"]] = np.nan_to_num(rows["is_majority"])
    type_indicators = bills["bill_types"][:, None] == np.unique(bills["bill_types"])
    controls = np.hstack([type_indicators, type_indicators * is_majority[:, None]])
    inputs = space.compute_vectors(bills["titles"].tolist()), bills["committees"], controls, bills["outcomes"]
    classifiers = _fit_classifiers(bills, _add_scores(rows, compute_held_out_scores(*inputs)[rows["bill"]]))
    on_progress(TASK_NAME, step_count, step_count)
    if not classifiers:
        return None
    fitted_types = np.unique(bills["bill_types"]).tolist()
    return ProgressionModel(
        congresses, fitted_types, space, TitleScorer.fit(*inputs), _compute_committee_rates(bills), *classifiers
    )


def _fit_classifiers(bills: Columns, rows: Columns) -> list[StepClassifier]:
    """In the order of `ProgressionModel`'s fields, or none if one has fewer than `_MIN_CLASS_SIZE` bills in a class."""
    # Some sources do not date later cosponsors, so the classifiers must also learn to do without them.
    is_undated = np.random.default_rng(0).random(len(rows["bill"])) < _UNDATED_SHARE
    features = stack_features(
        rows | {name: np.where(is_undated, np.nan, rows[name]) for name in LATER_COSPONSOR_FEATURES}
    )
    passes, clears, _ = bills["outcomes"][rows["bill"]].T
    has_passed = rows["has_passed"] > 0
    can_clear = bills["needs_president"][rows["bill"]] & (rows["has_cleared"] == 0)
    tasks = ((~has_passed, passes), (~has_passed & passes & can_clear, clears), (has_passed & can_clear, clears))
    class_sizes = (len(np.unique(rows["bill"][mask & (labels == value)])) for mask, labels in tasks for value in (0, 1))
    if min(class_sizes) < _MIN_CLASS_SIZE:
        return []
    return [StepClassifier.fit(features[mask], labels[mask], rows["weight"][mask]) for mask, labels in tasks]

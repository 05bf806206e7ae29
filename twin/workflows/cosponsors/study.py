"""The paper's experiment on one Congress: each model classifies signatures as active or passive, on both splits."""

import os
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, TypedDict

import numpy as np
import pyarrow as pa

from ingest.identifiers import congresses
from ingest.identifiers.congresses import get_congress, get_start_date
from twin.errors import TwinError
from twin.models import rgcn
from twin.models.cosponsors import scoring
from twin.models.cosponsors.features import HISTORY_DAYS
from twin.models.datasets.bills import Signatures
from twin.models.datasets.cosponsors import MIN_SIGNATURES, CosponsorDataset, Window
from twin.store.queries import cosponsorship
from twin.store.queries.lookup import require_members
from twin.store.snapshot import Snapshot
from twin.workflows.data.export import resolve_table_path, write_table
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.selection import get_tomorrow
from twin.workspace.result import ModelProvenance, Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

if TYPE_CHECKING:
    from twin.workflows.cosponsors.study_models import ModelComparison, ModelRun

# The metric that each split's decision threshold maximizes on the validation period.
_SPLIT_METRICS = {"signed": "f1", "introduced": "macro_f1"}
_MAX_SEED_COUNT = 20
_Runs = dict[str, list["ModelRun"]]


class Proximity(TypedDict):
    """Mean cosine of each kind of cosponsor with the bill or sponsor, the AUC for active, and bin counts by kind."""

    active: float
    passive: float
    auc: float
    histograms: dict[str, list[int]]


class MapPoint(MemberRow):
    x: float
    y: float


class EmbeddingAnalysis(TypedDict):
    nearness: dict[str, Proximity]
    neighbours_of_own_party: float
    map: list[MapPoint]


class StudySummary(ModelProvenance, EmbeddingAnalysis, Summary):
    """`test_signatures` has counts by split. `recall_at_20` has `recall` and `recall_sd` by model."""

    congress: int
    seeds: int
    fine_tuned: str | None
    validation_from: str
    test_signatures: dict[str, int]
    speeches: int
    citations: int
    recall_at_20: dict[str, dict[str, float]]
    path: str | None


@translate_errors()
def cosponsor_study(
    workspace: Workspace,
    congress: int,
    *,
    seeds: int = 3,
    ablation: bool = False,
    fine_tune: str | None = None,
    predictions: str | os.PathLike[str] | None = None,
) -> Result[StudySummary]:
    """Return one row per model and split. The file `predictions` gets one row per test signature, model and seed."""
    path = resolve_table_path(predictions) if predictions else None
    if not 1 <= seeds <= _MAX_SEED_COUNT:
        raise TwinError(f"--seeds is from 1 to {_MAX_SEED_COUNT}, not {seeds}.")
    require_members(workspace.store)
    snapshot, dataset, window, test, undated = _split_congress(workspace, congress)
    rgcn.require_graph_extra()
    from twin.workflows.cosponsors.study_models import ModelComparison

    is_new = dataset.introduced_days[test.bill] >= window.start
    comparison = ModelComparison(workspace, snapshot, dataset, window, test[is_new].pairs, undated)
    seed_values = range(workspace.settings.seed, workspace.settings.seed + seeds)
    runs = comparison.run_models(seed_values, ablation, fine_tune)
    splits = {"introduced": is_new} if undated else {"signed": is_new | True, "introduced": is_new}
    rows = [
        {"model": name, "split": split, **_aggregate_scores(scores)}
        for split, in_split in splits.items()
        for name, scores in _score_models(comparison, runs, test, is_new, in_split, _SPLIT_METRICS[split])
    ]
    if path:
        write_table(_build_predictions(dataset, test[is_new], runs), path)
    summary: StudySummary = {
        "congress": congress,
        **workspace.get_model_provenance(snapshot.as_of, "best"),
        "seeds": seeds,
        "fine_tuned": fine_tune,
        "validation_from": str(date.fromordinal(comparison.validation.start)),
        "test_signatures": {split: int(in_split.sum()) for split, in_split in splits.items()},
        "speeches": len(comparison.graph.speeches),
        "citations": comparison.graph.citations.shape[1],
        "recall_at_20": _compute_recalls(comparison, runs, test[is_new]),
        **_analyze_embeddings(comparison, runs, test[is_new], workspace.settings.seed),
        "path": str(path) if path else None,
        "notes": [*workspace.get_notes(), *_build_notes(comparison, undated)],
    }
    return Result.from_rows("cosponsor study", summary, rows)


def _split_congress(workspace: Workspace, congress: int) -> tuple[Snapshot, CosponsorDataset, Window, Signatures, bool]:
    """Hold out the last fifth of `congress` as the test period.

    Returns the snapshot at its start, a dataset with its bills but none of its signatures, its window, its
    signatures, and whether most signatures are undated. Raises TwinError if it has too few signatures.
    """
    if not 1 <= congress <= (current_congress := get_congress(congresses.get_today())):
        raise TwinError(f"There is no Congress {congress}. The current one is {current_congress}.")
    start = get_start_date(congress)
    full_snapshot = Snapshot(workspace.store, min(get_start_date(congress + 1), get_tomorrow()))
    training_snapshot = full_snapshot.rewind_to(start + (full_snapshot.as_of - start) * 4 // 5)
    signatures = cosponsorship.query_signatures(full_snapshot, start, include_undated=True)
    undated = bool(signatures["dated"].to_numpy().sum() < len(signatures) / 2)
    since = training_snapshot.as_of - timedelta(HISTORY_DAYS)
    dataset = CosponsorDataset(
        cosponsorship.query_terms(full_snapshot, since),
        cosponsorship.query_bills(full_snapshot, since),
        cosponsorship.query_signatures(training_snapshot, since, undated),
    )
    test = dataset.index_signatures(signatures if undated else cosponsorship.query_signatures(full_snapshot, start))
    window = Window(training_snapshot.as_of.toordinal(), full_snapshot.as_of.toordinal())
    test = test[test.day >= window.start]
    labels = test.original[dataset.introduced_days[test.bill] >= window.start]
    if len(labels) < MIN_SIGNATURES // 4 or labels.all() or not labels.any():
        raise TwinError(
            f"The workspace has too few cosponsors, original and later, of bills introduced from"
            f" {training_snapshot.as_of} on in Congress {congress}. Fetch them with"
            f" `twin update --congress {congress}`."
        )
    return training_snapshot, dataset, window, test, undated


def _score_models(
    comparison: "ModelComparison", runs: _Runs, test: Signatures, is_new: np.ndarray, in_split: np.ndarray, metric: str
) -> Iterator[tuple[str, list[dict[str, float]]]]:
    """Yield each model's name and its metrics per seed, over the `test` signatures that `in_split` selects.

    Where `is_new` is False, the bill predates the test period, and every model predicts passive.
    """

    def compute_metrics(predicted: np.ndarray) -> dict[str, float]:
        return {name: score(test.original[in_split], predicted[in_split]) for name, score in scoring.METRICS.items()}

    def predict_labels(run: "ModelRun") -> np.ndarray:
        predicted = is_new.copy()
        predicted[is_new] = run.test > scoring.select_threshold(metric, comparison.validation_labels, run.validation)
        return predicted

    for name, model_runs in runs.items():
        yield name, [compute_metrics(predict_labels(run)) for run in model_runs]
    rule_predictions = {"bill-is-new": is_new, "always-active": is_new | True, "always-passive": is_new & False}
    for name, predicted in rule_predictions.items():
        yield name, [compute_metrics(predicted)]


def _aggregate_scores(scores: list[dict[str, float]]) -> dict[str, float]:
    """Return the mean (`name`) and sample standard deviation (`name_sd`) of each metric over seeds."""
    statistics = {}
    for name in scores[0]:
        values = [score[name] for score in scores]
        statistics[name] = round(float(np.mean(values)), 4)
        statistics[f"{name}_sd"] = round(float(np.std(values, ddof=len(values) > 1)), 4)
    return statistics


def _compute_recalls(comparison: "ModelComparison", runs: _Runs, signatures: Signatures) -> dict[str, dict[str, float]]:
    dataset, window = comparison.dataset, comparison.window
    pairs = dataset.build_candidates(window, np.unique(signatures.bill))
    history = dataset.select_signatures_before(window.start)
    pair_counts = np.zeros((len(dataset.members.bioguides),) * 2)
    np.add.at(pair_counts, (dataset.sponsors[history.bill], history.member), 1)
    rankings = {
        name: [run.model.predict(dataset, window, pairs).p_sign for run in runs[name] if run.model]
        for name in ("best", "rgcn")
    }
    rankings["most-frequent"] = [pair_counts[dataset.sponsors[pairs.bill], pairs.member]]
    return {
        name: _aggregate_scores([{"recall": scoring.compute_recall(pairs, scores, signatures)} for scores in by_seed])
        for name, by_seed in rankings.items()
    }


def _analyze_embeddings(
    comparison: "ModelComparison", runs: _Runs, signatures: Signatures, seed: int
) -> EmbeddingAnalysis:
    from twin.models.rgcn.analyses import compute_proximity, project_members
    from twin.models.rgcn.trained import TrainedRgcn

    dataset, window, network = comparison.dataset, comparison.window, runs["rgcn"][0].model
    assert isinstance(network, TrainedRgcn)
    embeddings, seats = network.compute_embeddings(dataset, window.start), dataset.members.get_seats(window.start)
    indices, members = np.flatnonzero(seats.is_sitting & embeddings.any(axis=1)), comparison.snapshot.load_members()
    coords, agreement = project_members(embeddings[indices], seats.side[indices], seed)
    return {
        "nearness": compute_proximity(network, dataset, window, signatures),
        "neighbours_of_own_party": round(agreement, 4),
        "map": [
            {**describe_member(members[dataset.members.bioguides[index]]), "x": round(x, 2), "y": round(y, 2)}
            for index, (x, y) in zip(indices, coords.tolist(), strict=True)
        ],
    }


def _build_predictions(dataset: CosponsorDataset, signatures: Signatures, runs: _Runs) -> pa.Table:
    count = len(signatures)
    columns = {
        "bill_id": np.array(dataset.bill_ids)[signatures.bill],
        "bioguide": np.array(dataset.members.bioguides)[signatures.member],
        "is_original": signatures.original,
    }
    return pa.concat_tables(
        pa.table({"model": [name] * count, "seed": [run.seed] * count, **columns, "p_original": run.test.astype(float)})
        for name, model_runs in runs.items()
        for run in model_runs
    )


def _build_notes(comparison: "ModelComparison", undated: bool) -> Iterator[str]:
    yield "static-vectors has word vectors fitted to the embedder, in place of the paper's GloVe."
    if undated:
        yield (
            "This Congress's cosponsors have no dates, so there is no split by signing date, and"
            " each signature counts from its bill's introduction."
        )
    if not comparison.graph.speeches:
        yield "No speeches of this Congress are on file, so the models have no speech or citation."

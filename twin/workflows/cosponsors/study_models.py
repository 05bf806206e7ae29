"""The models that a study of cosponsorship compares, each fitted before its test period."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np

from twin.models.cosponsors import baselines
from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import CosponsorDataset, CosponsorModel, Window
from twin.models.datasets.votes import VoteHistory
from twin.models.rgcn import text_encoders
from twin.models.rgcn.encoder import TextEncoder
from twin.models.rgcn.network import NetworkConfig
from twin.models.rgcn.training import RgcnTrainer, split_periods
from twin.store.snapshot import Snapshot
from twin.workflows.cosponsors.predictors import fit_boosted
from twin.workspace.workspace import Workspace

_BASE_CONFIG = NetworkConfig(authorship_weight=0, citation_weight=0, signing_weight=0)
BASELINES = {
    "static-vectors": replace(_BASE_CONFIG, text="static", metadata=False, graph="none"),
    "encoder": replace(_BASE_CONFIG, metadata=False, graph="none"),
    "encoder-metadata": replace(_BASE_CONFIG, graph="none"),
    "gcn-no-text": replace(_BASE_CONFIG, text="none", graph="gcn"),
    "rgcn-no-text": replace(_BASE_CONFIG, text="none"),
}
ABLATIONS = {
    "rgcn-paper-loss": NetworkConfig(signing_weight=0),
    "rgcn-paper-loss-no-authorship": NetworkConfig(signing_weight=0, authorship_weight=0),
    "rgcn-paper-loss-no-citation": NetworkConfig(signing_weight=0, citation_weight=0),
    "rgcn-cosponsorship-loss": _BASE_CONFIG,
}


@dataclass(frozen=True)
class ModelRun:
    """One seed's `p_original` for the signatures on new bills: `validation` and `test` are (signature_count,).

    `model` is None for a random-forest baseline, which cannot rank candidates.
    """

    seed: int
    validation: np.ndarray
    test: np.ndarray
    model: CosponsorModel | None = None


class ModelComparison:
    """Fits each model on `snapshot` and predicts `pairs`, the test signatures without labels or dates."""

    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        dataset: CosponsorDataset,
        window: Window,
        pairs: Pairs,
        undated: bool,
    ) -> None:
        self._workspace, self._test_pairs, self._undated = workspace, pairs, undated
        self.snapshot, self.dataset, self.window = snapshot, dataset, window
        self._trainer = RgcnTrainer(snapshot, workspace.model_cache, workspace.progress, undated)
        self._trainer.require_both_labels()
        self.graph = self._trainer.graph
        self._training_window, self.validation = split_periods(self.graph.dataset, window.start)
        held_out = dataset.select_new_signatures(self.validation)
        self._validation_pairs, self.validation_labels = held_out.pairs, held_out.original

    def run_models(self, seeds: Sequence[int], ablation: bool, fine_tune: str | None) -> dict[str, list[ModelRun]]:
        """Return one run per seed, by model name, with "best" first."""
        embedder, dataset = self._workspace.embedder, self.dataset
        frozen_encoder = text_encoders.build_frozen_encoder(embedder, self._workspace.progress)
        static_encoder = text_encoders.build_static_encoder(embedder)
        ideology = baselines.build_ideology_featurizer(dataset, VoteHistory(self.snapshot), self.validation.start)

        def run_rgcn(seed: int) -> ModelRun:
            encoder = text_encoders.load_tuned_encoder(fine_tune) if fine_tune else frozen_encoder
            return self._run_network("rgcn", NetworkConfig(), encoder, seed)

        runners: dict[str, Callable[[int], ModelRun]] = {
            "rgcn": run_rgcn,
            "best": self._run_boosted,
            "ideology": partial(self._run_forest, ideology),
            "metadata": partial(self._run_forest, baselines.build_metadata_featurizer(dataset)),
        }
        for name, config in (BASELINES | (ABLATIONS if ablation else {})).items():
            encoder = static_encoder if config.text == "static" else frozen_encoder
            runners[name] = partial(self._run_network, name, config, encoder)
        runs: dict[str, list[ModelRun]] = {}
        for name, run_model in runners.items():
            self._workspace.progress("Comparing models", len(runs), len(runners))
            runs[name] = list(map(run_model, seeds))
        self._workspace.progress("Comparing models", len(runners), len(runners))
        return {"best": runs["best"]} | runs

    def _run_boosted(self, seed: int) -> ModelRun:
        """Fit twice: before the validation period, to select thresholds, and including it, for the test."""
        training_snapshot = self.snapshot.rewind_to(date.fromordinal(self.validation.start))
        validation_model = fit_boosted(self._workspace, training_snapshot, seed, self._undated)
        return self._build_run(seed, validation_model, fit_boosted(self._workspace, self.snapshot, seed, self._undated))

    def _run_network(self, name: str, config: NetworkConfig, encoder: TextEncoder, seed: int) -> ModelRun:
        network = self._trainer.train_network(f"{name}, seed {seed}", config, encoder, seed)
        return self._build_run(seed, network, network)

    def _run_forest(self, featurizer: baselines.MemberFeaturizer, seed: int) -> ModelRun:
        forest = baselines.fit_forest(self.dataset, featurizer, self._training_window, seed)
        validation = forest.predict_original(self._validation_pairs)
        return ModelRun(seed, validation, forest.predict_original(self._test_pairs))

    def _build_run(self, seed: int, validation_model: CosponsorModel, model: CosponsorModel) -> ModelRun:
        validation = validation_model.predict(self.dataset, self.validation, self._validation_pairs).p_original
        return ModelRun(seed, validation, model.predict(self.dataset, self.window, self._test_pairs).p_original, model)

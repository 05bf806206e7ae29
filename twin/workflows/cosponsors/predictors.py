"""Fit the cosponsorship models on a snapshot, or load them from the model cache."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date

from twin.errors import TwinError
from twin.models import rgcn
from twin.models.cosponsors import boosted_model
from twin.models.datasets.cosponsors import CosponsorDataset, CosponsorModel, TooFewSignaturesError, get_quarter_start
from twin.store.snapshot import Snapshot
from twin.workspace.workspace import Workspace

_STALE_DAYS = 90


def fit_boosted(workspace: Workspace, snapshot: Snapshot, seed: int, undated: bool = False) -> CosponsorModel:
    return boosted_model.load_boosted_model(workspace.model_cache, snapshot, seed, undated, workspace.progress)


def _fit_rgcn(workspace: Workspace, snapshot: Snapshot, seed: int) -> CosponsorModel:
    rgcn.require_graph_extra()
    from twin.models.rgcn import network, text_encoders, training

    trainer = training.RgcnTrainer(snapshot, workspace.model_cache, workspace.progress)
    trainer.require_both_labels()
    encoder = text_encoders.build_frozen_encoder(workspace.embedder, workspace.progress)
    return trainer.train_network(f"the RGCN as of {snapshot.as_of}", network.NetworkConfig(), encoder, seed)


MODELS: dict[str, Callable[[Workspace, Snapshot, int], CosponsorModel]] = {"best": fit_boosted, "rgcn": _fit_rgcn}


def check_model(model: str) -> str:
    """Return `model` in lower case. Raises TwinError if it is not a key of `MODELS`."""
    if model.lower() not in MODELS:
        raise TwinError(f"There is no cosponsorship model {model!r}. Choose from {', '.join(MODELS)}.")
    return model.lower()


def load_predictor(workspace: Workspace, model: str, snapshot: Snapshot) -> CosponsorModel:
    """Fit `model` as of the start of the quarter, so that one cached fit serves the whole quarter.

    Falls back to `snapshot.as_of` if too few signatures precede the quarter.
    """
    fit_model, seed = MODELS[model], workspace.settings.seed
    with suppress(TooFewSignaturesError):
        return fit_model(workspace, snapshot.rewind_to(get_quarter_start(snapshot.as_of)), seed)
    return fit_model(workspace, snapshot, seed)


def check_staleness(dataset: CosponsorDataset, day: int) -> list[str]:
    """Return a note if no non-original signature is within `_STALE_DAYS` of the ordinal `day`."""
    signing_days = dataset.signatures.day[~dataset.signatures.original]
    if len(signing_days) and day - signing_days.max() <= _STALE_DAYS:
        return []
    age = f"is of {date.fromordinal(signing_days.max())}" if len(signing_days) else "is over three years old"
    return [
        f"The latest dated signature on an introduced bill {age}, so this misses what came"
        " after, and who is on a bill already. Run `twin update`."
    ]

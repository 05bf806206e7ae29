"""Build the configured engine, on this machine or on a Ray cluster."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from agents.engines.gpu import VllmEngine
from agents.engines.interface import Engine, Failure, ModelFileProvider, Request, group_by_prompt
from agents.engines.local import LocalEngine
from agents.engines.server import ServerEngine
from twin.progress import ignore_progress
from twin.store.cache import directories
from twin.workspace.cluster import RayCluster
from twin.workspace.settings import Settings

# By engine, the Ray resource and the request count of one task. A failed task is rerun in full.
_TASK_SPECS = {"local": ("CPU", 24), "vllm": ("GPU", 2048)}


def build_engine(name: str, settings: Settings, files: ModelFileProvider, cluster: RayCluster | None) -> Engine:
    if name == "server":  # never on the cluster, so that the API key stays on this machine
        return ServerEngine(settings.model, settings.base_url, settings.api_key)
    engine = _build_local_engine(name, settings.model, files, cores=None)
    return ClusterEngine(engine, cluster, settings.cache_dir / "models") if cluster else engine


class ClusterEngine:
    """Runs `engine` on `cluster` under the same identity, so that both share cached answers."""

    def __init__(self, engine: Engine, cluster: RayCluster, model_directory: Path) -> None:
        self.name, self.model, self.identity = engine.name, engine.model, engine.identity
        self.continues_text, self.assumed_rate = engine.continues_text, engine.assumed_rate
        self._cluster, self._model_directory = cluster, model_directory

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[dict[Request, str | Failure]]:
        resource, batch_size = _TASK_SPECS[self.name]
        calls = [
            (self.name, self.model, self._model_directory, batch) for batch in _batch_requests(requests, batch_size)
        ]
        return self._cluster.map_tasks(_generate_batch, calls, resource)


def _batch_requests(requests: Sequence[Request], batch_size: int) -> list[list[Request]]:
    """Batches of about `batch_size`, sorted by prompt length. A prompt's replicates share a batch."""
    replicates = group_by_prompt(requests)
    batches: list[list[Request]] = []
    for prompt in sorted(replicates, key=lambda prompt: len(prompt.text)):
        if not batches or len(batches[-1]) >= batch_size:
            batches.append([])
        batches[-1] += replicates[prompt]
    return batches


def _generate_batch(
    name: str, model: str, model_directory: Path, requests: list[Request]
) -> dict[Request, str | Failure]:
    groups = _get_worker_engine(name, model, model_directory).generate_replies(requests)
    return {request: outcome for group in groups for request, outcome in group.items()}


@cache
def _get_worker_engine(name: str, model: str, model_directory: Path) -> Engine:
    return _build_local_engine(name, model, directories.ModelFiles(model_directory, ignore_progress), cores=1)


def _build_local_engine(name: str, model: str | None, files: ModelFileProvider, cores: int | None) -> Engine:
    return VllmEngine(model, files) if name == "vllm" else LocalEngine(model, files, cores)

"""A directory with a store, an index and a cache, and factories for the models in its settings."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

from agents.engines.interface import EngineError
from twin.errors import TwinError
from twin.progress import ProgressCallback, ignore_progress
from twin.store.cache.directories import ModelFiles, delete_siblings, locate_directory
from twin.store.cache.entries import Cache
from twin.store.database import Store
from twin.store.errors import build_disk_full_error, is_disk_full
from twin.store.private import PRIVATE_FILE, PrivateCache, PrivateStore
from twin.store.snapshot import Snapshot
from twin.store.versions import CACHE_FILE
from twin.store.writes import workspace_state
from twin.workspace.cluster import RayCluster
from twin.workspace.result import EngineProvenance, ModelProvenance
from twin.workspace.settings import load_settings

# FAISS, SciPy and CTranslate2 are imported on first use, so that `status` starts quickly.
if TYPE_CHECKING:
    from agents.answering import CachedEngine
    from agents.reading.interface import Reader
    from retrieval.embedder import Embedder
    from retrieval.index import ShardIndex
    from twin.models.evidence.retriever import Retriever

CPU_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
GPU_EMBEDDER = "nomic-ai/nomic-embed-text-v1.5"
MODEL_CACHE_FILE = "fitted.sqlite"
# Matches only directories that end in a hash, since `index` may be a symbolic link to a shared directory.
UNFINISHED_UPDATE_STATE = "unfinished update"
_UNFINISHED_UPDATE_NOTE = "`twin update` has not finished, so older votes, bills and statements may be missing."
_INDEX_PATTERN = f"*-{'[0-9a-f]' * 12}/"
DEMO_NOTE = "This is the demo: every member, post, bill and vote in it is invented."


class Workspace:
    """Settings left as None come from `TWIN_*` variables, then from `twin.toml` in `home`.

    `progress` is called with a task name, the completed count and the total. `confirm` is called with
    a warning before a run of over an hour or the download of a missing bill; without it, those need
    `yes=True`.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        engine: str | None = None,
        model: str | None = None,
        reader: str | None = None,
        embedder: str | None = None,
        base_url: str | None = None,
        ray_address: str | None = None,
        seed: int | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        progress: ProgressCallback = ignore_progress,
        confirm: Callable[[str], bool] | None = None,
        **source_settings: Any,
    ) -> None:
        self._arguments: dict[str, Any] = source_settings | {
            "engine": engine,
            "model": model,
            "reader": reader,
            "embedder": embedder,
            "base_url": base_url,
            "ray_address": ray_address,
            "seed": seed,
            "cache_dir": cache_dir,
        }
        self.settings = load_settings(home, **self._arguments)
        self.progress, self.confirm = progress, confirm
        self.home = self.settings.home
        self.store = Store(self.home / "twin.duckdb")
        self.cache = Cache(self.home / CACHE_FILE)
        self.private = PrivateStore(self.home / PRIVATE_FILE)
        self._model_files = ModelFiles(self.settings.cache_dir / "models", progress)
        self.saves_embedder = True

    def with_settings(self, **changes: Any) -> "Workspace":
        defaults: dict[str, Any] = {"home": self.home, "progress": self.progress, "confirm": self.confirm}
        workspace = Workspace(**self._arguments | defaults | changes)
        workspace.saves_embedder = self.saves_embedder
        return workspace

    def with_temporary_embedder(self) -> "Workspace":
        """A copy whose embedder never replaces the saved one, nor do those of its own copies."""
        workspace = self.with_settings()
        workspace.saves_embedder = False
        return workspace

    def with_private_text(self, text: str | None) -> "Workspace":
        """A workspace that caches in the private file whatever it computes from a user's `text`."""
        if not text:
            return self
        workspace = self.with_settings()
        workspace.cache = PrivateCache(self.cache, self.private, text)
        return workspace

    @cached_property
    def cluster(self) -> RayCluster | None:
        self.settings.require_trusted("ray_address", "A Ray cluster can run code on this machine")
        return RayCluster(self.settings.ray_address) if self.settings.ray_address else None

    @cached_property
    def engine_name(self) -> str:
        from agents.engines import gpu

        if self.settings.engine != "auto":
            return self.settings.engine
        return "server" if self.settings.base_url else "vllm" if gpu.is_available() else "local"

    @cached_property
    def cached_engine(self) -> "CachedEngine | None":
        from agents.answering import CachedEngine
        from twin.workspace.engines import build_engine

        if self.engine_name == "none":
            return None
        if self.engine_name == "server" and self.settings.api_key:
            self.settings.require_trusted("base_url", "The server would receive TWIN_API_KEY")
        engine = build_engine(self.engine_name, self.settings, self._model_files, self.cluster)
        return CachedEngine(engine, self.cache, self.settings.seed)

    @cached_property
    def reader(self) -> "Reader | None":
        from twin.workspace.readers import build_reader

        return build_reader(self.settings, self.engine_name, lambda: self.cached_engine, self.is_demo)

    @cached_property
    def embedder(self) -> "Embedder":
        from retrieval.embedder import Embedder

        name = self.settings.embedder or workspace_state.load_state(self.store, "embedder")
        default = GPU_EMBEDDER if not name and self.engine_name == "vllm" else CPU_EMBEDDER
        return Embedder(name or default, self.cache, self._model_files)

    @cached_property
    def index(self) -> "ShardIndex":
        from retrieval.index import ShardIndex
        from retrieval.token_table import TokenTable

        path = locate_directory(self.home / "index", self.embedder.name, "index", ShardIndex.__module__)
        return ShardIndex(path, TokenTable(self.embedder))

    @property
    def model_cache(self) -> Cache:
        """Fitted models are keyed on their training data, so all workspaces share one file."""
        return Cache(self.settings.cache_dir / MODEL_CACHE_FILE)

    def refresh_index(self, *, dry_run: bool = False) -> int:
        """Rebuild stale or damaged shards, and return the number of passages embedded.

        The embedder is saved as the workspace's default, and other indexes are deleted, except in a
        `dry_run` or after `with_temporary_embedder`.
        """
        from twin.store.statement_index import Indexer

        passage_count = Indexer(self.store, self.index, self.progress).refresh_shards(self.cluster)
        if self.saves_embedder and not dry_run and self.index.directory.exists():
            workspace_state.save_state(self.store, "embedder", self.embedder.name)
            delete_siblings(self.index.directory, _INDEX_PATTERN)
        return passage_count

    def index_new_rows(self) -> int:
        """`refresh_index` after an import. An error adds that the imported rows are stored."""
        try:
            return self.refresh_index()
        except TwinError as error:
            raise TwinError(
                f"{error}\nThe rows that were read are stored; the next command finishes the index."
            ) from error

    def build_retriever(self, as_of: date, embedder: "Embedder", exact: bool) -> "Retriever":
        from twin.models.evidence.retriever import Retriever
        from twin.store.statement_index import Indexer, IndexSnapshot

        snapshot = Snapshot(self.store, as_of)
        index = IndexSnapshot(Indexer(self.store, self.index, self.progress), snapshot, self.cache)
        return Retriever(snapshot, embedder, index, self.cache, exact, self.progress)

    def get_provenance(self, as_of: date, exact: bool) -> EngineProvenance:
        """The settings that determine a prediction made by questioning twins."""
        return {
            "as_of": as_of.isoformat(),
            "engine": self.engine_name,
            "model": self.cached_engine.engine.model if self.cached_engine else "none",
            "embedder": self.embedder.name,
            "retrieval": "exact" if exact else "fast",
            "seed": self.settings.seed,
        }

    def get_model_provenance(self, as_of: date, model: str) -> ModelProvenance:
        """The settings that determine a prediction of a vote or cosponsor `model`, which uses no engine."""
        return {"as_of": as_of.isoformat(), "model": model, "embedder": self.embedder.name, "seed": self.settings.seed}

    @property
    def is_demo(self) -> bool:
        return bool(workspace_state.load_state(self.store, "invented"))

    def get_notes(self) -> list[str]:
        is_incomplete = bool(workspace_state.load_state(self.store, UNFINISHED_UPDATE_STATE))
        return [DEMO_NOTE] * self.is_demo + [_UNFINISHED_UPDATE_NOTE] * is_incomplete


@contextmanager
def translate_errors() -> Iterator[None]:
    """Convert `EngineError` and `OSError` to `TwinError`, the only expected exception of a workflow."""
    try:
        yield
    except EngineError as error:
        raise TwinError(str(error)) from error
    except OSError as error:
        if is_disk_full(error):
            raise build_disk_full_error(error.strerror or error) from error
        path_suffix = f" ({error.filename})" if error.filename else ""
        raise TwinError(f"{error.strerror or error}{path_suffix}. Check the path and its permissions.") from error

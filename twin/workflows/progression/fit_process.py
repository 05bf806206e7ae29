"""Fit the progression model in a child process, so that it has one core while the vote model's fit has the other."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from ingest.identifiers.congresses import get_congress
from twin.models.datasets.votes import VoteHistory
from twin.models.progression.model import TASK_NAME, load_model, needs_fit
from twin.progress import ProgressCallback, ignore_progress
from twin.store.cache.entries import Cache
from twin.store.database import Store
from twin.store.snapshot import Snapshot
from twin.workspace.workspace import Workspace


@contextmanager
def fit_concurrently(workspace: Workspace, as_of: date) -> Iterator[None]:
    """Cache the model for the Congress of `as_of` while the block runs. An exception in the block kills the child."""
    store, cache = workspace.store, workspace.model_cache
    if not needs_fit(Snapshot(store, as_of), get_congress(as_of), cache):
        yield
        return
    # -P keeps the working directory, which may be someone else's workspace, out of the child's import path.
    command = [sys.executable, "-P", "-m", __name__, str(store.path), str(cache.path), str(as_of)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:
            yield
            workspace.progress(TASK_NAME, 0, 1)
            child.wait()
            workspace.progress(TASK_NAME, 1, 1)
        finally:
            child.kill()
    if child.returncode:  # raises the child's error, if it recurs
        _fit_model(store, cache, as_of, workspace.progress)


def _fit_model(store: Store, cache: Cache, as_of: date, on_progress: ProgressCallback) -> None:
    snapshot = Snapshot(store, as_of)
    load_model(snapshot, VoteHistory(snapshot), get_congress(as_of), cache, on_progress)


if __name__ == "__main__":
    _fit_model(Store(Path(sys.argv[1])), Cache(Path(sys.argv[2])), date.fromisoformat(sys.argv[3]), ignore_progress)

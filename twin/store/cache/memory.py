"""Keep a value that is derived from a snapshot in memory, for the next request of a dashboard or a script."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from twin.store.snapshot import Snapshot
from twin.store.versions import load_versions

_T = TypeVar("_T")


def cache_latest_result(compute: Callable[[Snapshot], _T]) -> Callable[[Snapshot], _T]:
    """Reuse the last result of `compute` for the same store, table versions and as-of date. It must not be mutated."""
    latest: list[tuple[Any, _T]] = []

    @wraps(compute)
    def load_result(snapshot: Snapshot) -> _T:
        key = snapshot._store.path.absolute(), load_versions(snapshot._store), snapshot.as_of
        for cached_key, result in latest[:]:
            if cached_key == key:
                return result
        latest.clear()  # frees the previous result before the next one is allocated
        latest[:] = [(key, result := compute(snapshot))]
        return result

    return load_result

"""The FAISS index of statements: its maintenance, and a view of it as of a snapshot's day."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, Protocol

import numpy as np

from retrieval.index import EncodedPassages, ShardIndex, embed_statements
from retrieval.shard import Shard
from retrieval.shard_file import Digest
from twin.errors import TwinError
from twin.progress import ProgressCallback
from twin.store.cache.codecs import ARRAY
from twin.store.cache.entries import Cache, Namespace
from twin.store.database import Store
from twin.store.queries.appended_statements import query_appended_statements
from twin.store.snapshot import Snapshot, query_digests, query_words
from twin.store.versions import query_cached

_BATCH_STATEMENT_COUNT = 25_000
_THREAD_COUNT, _MAX_THREAD_COUNT = 2, 16


class Workers(Protocol):
    """Cluster workers that embed passages. The store and the index remain on this machine."""

    def count_resource(self, resource: str) -> int: ...
    def put_object(self, value: Any) -> Any: ...
    def run_task(self, function: Callable[..., EncodedPassages], *arguments: Any) -> EncodedPassages: ...


@dataclass(frozen=True)
class Indexer:
    """Keeps `index` equal to the store's statements of all dates."""

    store: Store
    index: ShardIndex
    progress: ProgressCallback

    def refresh_shards(self, workers: Workers | None = None) -> int:
        """Update every stale shard, and return the number of passages embedded."""
        with self.index.get_lock():
            digests = query_digests(self.store, None)
            self.index.prune_shards(digests)
            stored_digests = self.index.find_stale(digests)
            members, passage_count = self._extend_shards(stored_digests, digests)
            remaining = {member: digests[member] for member in stored_digests if member not in members}
            return passage_count + self._update_shards(remaining, workers)

    def load_shard(self, member: str, before: date | None) -> Shard:
        """The shard of `member`, who must have statements. A corrupt shard is rebuilt first."""
        if shard := self.index.load_shard(member, before):
            return shard
        with self.index.get_lock():
            self._update_shards({member: query_digests(self.store, None)[member]}, None)
            if shard := self.index.load_shard(member, before):
                return shard
        raise TwinError(f"Cannot read the shard of {member} in {self.index.directory}.")

    def _extend_shards(
        self, stored_digests: Mapping[str, Digest | None], digests: Mapping[str, Digest]
    ) -> tuple[set[str], int]:
        """Append to the shards that lack only the store's last rows. Returns their members and the passage count."""
        changes = {member: (old, digests[member]) for member, old in stored_digests.items() if old}
        if not changes or not len(statements := query_appended_statements(self.store, changes)):
            return set(), 0
        members = set(statements["bioguide"].unique().to_pylist())
        embed = partial(embed_statements, self.index.table.fitted)
        return members, self.index.extend_shards(statements, {member: digests[member] for member in members}, embed)

    def _update_shards(self, stale_digests: dict[str, Digest], workers: Workers | None) -> int:
        if not stale_digests:
            return 0
        table, thread_count = self.index.table.fitted, _THREAD_COUNT
        embed = partial(embed_statements, table)
        if workers:
            embed = partial(workers.run_task, embed_statements, workers.put_object(table))
            thread_count = min(workers.count_resource("CPU") + 1, _MAX_THREAD_COUNT)

        def update_batch(batch: dict[str, Digest]) -> tuple[int, int]:
            return len(batch), self.index.update_shards(query_words(self.store, batch, None), batch, embed)

        done_count = embedded_count = 0
        self.progress("Indexing members", 0, len(stale_digests))
        with ThreadPoolExecutor(thread_count) as pool:
            for member_count, passage_count in pool.map(update_batch, _batch_members(stale_digests)):
                done_count += member_count
                embedded_count += passage_count
                self.progress("Indexing members", done_count, len(stale_digests))
        return embedded_count


class IndexSnapshot:
    """The index without any passage from the snapshot's day or later."""

    def __init__(self, indexer: Indexer, snapshot: Snapshot, cache: Cache) -> None:
        self._indexer, self._as_of, self._cache = indexer, snapshot.as_of, cache
        self.name, self.token_table = indexer.index.directory.name, indexer.index.table

    def load_shard(self, member: str) -> Shard:
        return self._indexer.load_shard(member, self._as_of)

    def load_monthly_sums(self) -> dict[str, np.ndarray]:
        """By member, records of `month` and `sum` of passage vectors, for complete months only."""
        # The latest month is left out unless it is complete, so that a day's statements invalidate nothing.
        sql = "select date_trunc('month', max(said_on))::date as month from statements"
        month = query_cached(self._indexer.store, sql)["month"][0].as_py()
        before = month if month and month >= self._as_of.replace(day=1) else None
        sums = map_shards(
            self._cache.open_namespace(__name__, ARRAY),
            self.name,
            query_digests(self._indexer.store, before),
            lambda member: _sum_by_month(self._indexer.load_shard(member, before)),
        )
        end = np.datetime64(self._as_of, "M")
        return {member: rows[rows["month"] < end] for member, rows in sums.items()}


def map_shards(
    namespace: Namespace, index_name: str, digests: Mapping[str, Digest], compute: Callable[[str], np.ndarray]
) -> dict[str, np.ndarray]:
    """`compute(member)` for each member of `digests`, cached until their statements change."""
    inputs = {member: (index_name, member, digest) for member, digest in digests.items()}
    cached = dict(zip(inputs, namespace.get_many(inputs.values()), strict=True))
    if computed := {member: compute(member) for member in inputs if cached[member] is None}:
        namespace.put_many((inputs[member], value) for member, value in computed.items())
    return cached | computed


def _sum_by_month(shard: Shard) -> np.ndarray:
    if not len(shard.passages):
        return np.empty(0, [("month", "M8[M]"), ("sum", "f2")])
    months, starts = np.unique(shard.passages["day"].astype("M8[M]"), return_index=True)
    sums = np.add.reduceat(shard.get_vectors(), starts)
    return np.rec.fromarrays([months, sums], [("month", "M8[M]"), ("sum", "f2", sums.shape[1])])


def _batch_members(digests: dict[str, Digest]) -> Iterator[dict[str, Digest]]:
    batch: dict[str, Digest] = {}
    for member, digest in digests.items():
        batch[member] = digest
        if sum(count for count, _ in batch.values()) >= _BATCH_STATEMENT_COUNT:
            yield batch
            batch = {}
    if batch:
        yield batch

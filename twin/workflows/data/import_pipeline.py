"""Buffer parsed rows and commit them: member tables first, so that other rows can be matched to them."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.identifiers import roster as rosters
from ingest.identifiers.attribution import UNMATCHED, UNMATCHED_VOTEVIEW, AttributedRows, attribute_rows
from ingest.identifiers.roster import Roster
from ingest.tables.batches import Batch, Row
from twin.store.database import Store
from twin.store.queries.tables import load_roster
from twin.store.writes.loading import UNCOUNTED_TABLES, add_rows
from twin.store.writes.spool import Spool

_PART_ROWS, _PART_BYTES = 100_000, 64 << 20
_MAX_MEMORY_BYTES = 128 << 20
_TRANSACTION_ROWS = 500_000
_THREAD_COUNT = 2

SUPERSEDED = "superseded by an edit"

Parts = list[tuple[str, pa.Table | Path]]


@dataclass
class RowCounts:
    """Row counts of one file or download, by outcome. `skipped` is keyed by reason."""

    submitted: int = 0
    added: int = 0
    updated: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unmatched_names: Counter[str] = field(default_factory=Counter)
    """The names or accounts that matched no member."""
    matched: int = 0
    accepted: int = 0
    """Rows of any table that had every required value, whether or not the store changed."""
    ignored: int = 0
    """The part of `skipped` that is skipped by design, such as a second copy of a file."""
    tables: set[str] = field(default_factory=set)
    """The tables of its batches that had rows."""
    transaction: int | None = None
    """The index of the transaction that holds its rows, among those of one `commit_rows`."""

    @property
    def unmatched(self) -> int:
        return self.skipped[UNMATCHED] + self.skipped[UNMATCHED_VOTEVIEW]

    @property
    def duplicates(self) -> int:
        return max(self.submitted - self.added - self.updated, 0)


class ImportPipeline:
    """Batches are added by `origin`, the index of their file. An origin's rows share a transaction.

    With `replace_existing`, each origin is the source's current version, and stored rows that it no
    longer lists are deleted.
    """

    def __init__(self, store: Store, spool: Spool, replace_existing: bool = False) -> None:
        self.counts = defaultdict[int, RowCounts](RowCounts)
        self._store, self._spool, self._replace_existing = store, spool, replace_existing
        self._row_lists = defaultdict[str, tuple[list[Row], list[int]]](lambda: ([], []))
        self._tables = defaultdict[str, list[pa.Table]](list)
        self._buffered_sizes = Counter[str]()
        self._transactions: list[Parts] = [[]]
        self._rejected_origins: set[int] = set()
        self._roster: Roster | None = None
        self._origin = self._byte_count = self.pending_rows = self.commit_count = 0

    def add_batch(self, origin: int, batch: Batch) -> None:
        if origin != self._origin and self.pending_rows > _TRANSACTION_ROWS:
            self._spill_tables()
            self._transactions.append([])
            self.pending_rows = 0
        self._origin = origin
        counts, table, rows = self.counts[origin], batch.table, batch.rows
        if batch.skipped:
            counts.skipped.update(batch.skipped)
            counts.ignored += sum(batch.skipped.values()) if batch.is_ignored else 0
        if not len(rows):
            return
        counts.submitted += 0 if table in (*UNCOUNTED_TABLES, "vacated") else len(rows)
        counts.tables.add(table)
        counts.transaction = 0 if table in rosters.TABLES else len(self._transactions) - 1
        self.pending_rows += len(rows)
        if isinstance(rows, list):
            self._row_lists[table][0].extend(rows)
            self._row_lists[table][1].extend([origin] * len(rows))
        else:
            self._convert_lists(table)
            self._buffer_batch(table, batch, np.full(len(rows), origin))
        self._buffered_sizes[table] += max(len(rows), getattr(rows, "nbytes", 0) * _PART_ROWS // _PART_BYTES)
        if self._buffered_sizes[table] >= _PART_ROWS:
            self._spill_table(table)

    def reject_origin(self, origin: int) -> None:
        """Discard every row of `origin`, including those already buffered."""
        self._rejected_origins.add(origin)
        self.counts[origin] = RowCounts()

    def commit_members(self) -> None:
        self._spill_tables()
        parts = [part for transaction in self._transactions for part in transaction if part[0] in rosters.TABLES]
        for transaction in self._transactions:
            transaction[:] = [part for part in transaction if part[0] not in rosters.TABLES]
        self._commit_batches(self._attribute_rows(parts, None))
        self._roster = None if parts else self._roster

    def commit_rows(
        self,
        member: str | None = None,
        get_final_rows: Callable[[], Iterable[tuple[str, pa.Table]]] = tuple,
        on_progress: Callable[[int, int], None] = lambda index, total: None,
    ) -> None:
        """`member` is the default author. `get_final_rows` extends the last transaction, after matching."""
        self.commit_members()
        transactions, self._transactions = self._transactions, [[]]
        self._byte_count = self.pending_rows = 0

        def iter_batches(parts: Parts) -> Iterator[tuple[str, pa.Table]]:
            yield from self._attribute_rows(parts, member)
            yield from get_final_rows() if parts is transactions[-1] else ()

        for index, parts in enumerate(transactions):
            on_progress(index, len(transactions))
            self._commit_batches(iter_batches(parts))
        on_progress(len(transactions), len(transactions))

    def _commit_batches(self, batches: Iterable[tuple[str, pa.Table]]) -> None:
        if (changes := add_rows(self._store, self._spool, batches)) is None:
            return
        self.commit_count += 1
        for (origin, change), count in changes.items():
            counts = self.counts[origin]
            if change == "superseded":
                counts.skipped[SUPERSEDED] += count
                counts.submitted -= count
            else:
                setattr(counts, change, getattr(counts, change) + count)

    def _attribute_rows(self, parts: Parts, member: str | None) -> Iterator[tuple[str, pa.Table]]:
        for (table, _), attribution in zip(parts, self._attribute_parts(parts, member), strict=True):
            if table not in UNCOUNTED_TABLES:
                self._count_skipped(attribution.rejected)
            rows = attribution.rows
            for group in pc.value_counts(rows["origin"]).to_pylist():
                counts = self.counts[group["values"]]
                counts.accepted += group["counts"]
                if attribution.table in ("votes", "statements", "accounts"):
                    counts.matched += group["counts"]
            is_complete = pa.repeat(False, len(rows))
            if self._replace_existing and table != "voteview_votes":
                is_complete = pc.invert(_match_origins(rows, pc.unique(attribution.rejected["origin"]).to_pylist()))
            yield attribution.table, rows.append_column("whole", is_complete)

    def _attribute_parts(self, parts: Parts, member: str | None) -> Iterator[AttributedRows]:
        """In order, from threads: most of the work is cleaning text in Arrow, which releases the GIL."""

        def attribute_part(table: str, part: pa.Table | Path) -> AttributedRows:
            rows = self._spool.pop_table(part) if isinstance(part, Path) else part
            if self._rejected_origins:
                rows = rows.filter(pc.invert(_match_origins(rows, self._rejected_origins)))
            return attribute_rows(table, rows, self._get_roster, member)

        futures = deque[Future[AttributedRows]]()
        with ThreadPoolExecutor(_THREAD_COUNT) as pool:
            for table, part in parts:
                futures.append(pool.submit(attribute_part, table, part))
                if len(futures) > _THREAD_COUNT:  # limits the parts in memory
                    yield futures.popleft().result()
            while futures:
                yield futures.popleft().result()

    def _count_skipped(self, rejected_rows: pa.Table) -> None:
        for row in rejected_rows.group_by(rejected_rows.column_names).aggregate([([], "count_all")]).to_pylist():
            counts = self.counts[row["origin"]]
            counts.skipped[row["reason"]] += row["count_all"]
            counts.submitted -= row["count_all"]
            if row["reason"] == UNMATCHED:
                counts.unmatched_names[row["clue"]] += row["count_all"]

    def _get_roster(self) -> Roster:
        if self._roster is None:
            self._roster = load_roster(self._store)
        return self._roster

    def _convert_lists(self, table: str) -> None:
        if pending := self._row_lists.pop(table, None):
            self._buffer_batch(table, Batch(table, pending[0]), np.array(pending[1]))

    def _buffer_batch(self, table: str, batch: Batch, origins: np.ndarray) -> None:
        self._tables[table].append(batch.to_arrow().append_column("origin", [origins.astype("int32")]))

    def _spill_table(self, table: str) -> None:
        self._convert_lists(table)
        rows = pa.concat_tables(self._tables.pop(table)).combine_chunks()
        self._byte_count += rows.nbytes
        part = self._spool.write_table(rows) if self._byte_count > _MAX_MEMORY_BYTES else rows
        self._transactions[-1].append((table, part))
        del self._buffered_sizes[table]

    def _spill_tables(self) -> None:
        for table in list(self._buffered_sizes):
            self._spill_table(table)


def _match_origins(rows: pa.Table, origins: Collection[int]) -> pa.ChunkedArray:
    return pc.is_in(rows["origin"], pa.array(list(origins), pa.int32()))

"""Search and quote members' statements from before the as-of date."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import astuple, dataclass
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from retrieval.embedder import Embedder
from retrieval.shard import Shard, build_exact_shard, locate_passages
from twin.progress import ProgressCallback
from twin.store.cache.codecs import ARRAY, JSON
from twin.store.cache.entries import Cache
from twin.store.snapshot import Snapshot
from twin.store.statement_index import IndexSnapshot, map_shards


@dataclass(frozen=True)
class Quote:
    date: date
    kind: str
    text: str
    url: str | None
    question: int | None = None
    """The 1-based number of the question that the quote is relevant to; None before the relevance filter."""
    question_text: str | None = None
    """The text of that question."""
    context: str | None = None
    """The statement's heading, and its sentences that say what a measure does and how the member votes on it."""
    direction: int = 0
    """1 or -1 if the member's words plainly answer the question with yes or no; otherwise 0."""


@dataclass(frozen=True)
class Retriever:
    """Reads the passages in `snapshot`. If `exact`, `embedder` embeds every passage and `index` is not searched."""

    snapshot: Snapshot
    embedder: Embedder
    index: IndexSnapshot
    cache: Cache
    exact: bool
    progress: ProgressCallback

    def iterate_shards(self, bioguides: Sequence[str]) -> Iterator[tuple[str, Shard]]:
        """Yield (bioguide, shard) for each member who has at least one passage, loading one shard at a time."""
        for done_count, bioguide in enumerate(bioguides, start=1):
            if bioguide in self.snapshot.digests and len((shard := self._load_shard(bioguide)).passages):
                yield bioguide, shard
            if len(bioguides) > 1:
                self.progress("Searching members' words", done_count, len(bioguides))

    def get_or_compute(self, module: str, inputs: Any, bioguides: Sequence[str], compute: Callable[[], Any]) -> Any:
        """Return `compute()` after a JSON round trip, cached until `module` or the statements of `bioguides` change.

        A value computed from the zero vectors of a `DryRunEmbedder` is not cached.
        """
        digests = {bioguide: self.snapshot.digests.get(bioguide) for bioguide in bioguides}
        namespace = self.cache.open_namespace(module)
        inputs = [inputs, self.index.name, self.exact, digests]
        if (value := namespace.get_many([inputs])[0]) is None:
            value = JSON.decode(JSON.encode(compute()))
            if not self.embedder.miss_count:
                namespace.put_many([(inputs, value)])
        return value

    def get_or_find_quotes(
        self, module: str, inputs: Any, find_quotes: Callable[[], dict[str, list[Quote]]]
    ) -> dict[str, list[Quote]]:
        """`get_or_compute` for quotes by bioguide ID. Term weights depend on every member's statements."""
        rows = self.get_or_compute(
            module,
            inputs,
            list(self.snapshot.digests),
            lambda: {bioguide: list(map(astuple, quotes)) for bioguide, quotes in find_quotes().items()},
        )
        return {key: [Quote(date.fromisoformat(day), *fields) for day, *fields in rows[key]] for key in rows}

    def map_shards(
        self, module: str, compute: Callable[[Shard], np.ndarray], bioguides: Collection[str] | None
    ) -> list[np.ndarray]:
        """Return `compute(shard)` for each of `bioguides`, or for every member if it is None or empty.

        Each array is cached until `module` or that member's statements change.
        """
        digests = {key: digest for key, digest in self.snapshot.digests.items() if not bioguides or key in bioguides}
        arrays = map_shards(
            self.cache.open_namespace(module, ARRAY),
            self.index.name,
            digests,
            lambda bioguide: compute(self.index.load_shard(bioguide)),
        )
        return list(arrays.values())

    def load_quotes(self, passage_arrays: Sequence[np.ndarray]) -> list[list[Quote]]:
        """Load the quotes for each array of `PASSAGE_DTYPE` records, with a single store query."""
        keys = {key for passages in passage_arrays for key in passages["key"].tolist()}
        statements = self.snapshot.query_statements(keys)
        return [
            [
                Quote(statement["date"], statement["kind"], statement["words"][start:end], statement["url"])
                for _, key, start, end in passages.tolist()
                if (statement := statements.get(key))
            ]
            for passages in passage_arrays
        ]

    def rerank_quotes(self, queries: Sequence[np.ndarray], shortlists: Sequence[Sequence[Quote]]) -> list[list[Quote]]:
        """Deduplicate each shortlist by text, and sort it by descending exact similarity to its query."""
        distinct = [list({quote.text: quote for quote in quotes}.values()) for quotes in shortlists]
        return [
            [quotes[i] for i in np.argsort(-(vectors @ query), kind="stable")]
            for query, quotes, vectors in zip(queries, distinct, self.embed_quotes(distinct), strict=True)
        ]

    def embed_quotes(self, quote_lists: Sequence[Sequence[Quote]]) -> list[np.ndarray]:
        """Return one (quote_count, dimension) array per list, embedding all lists in one batch."""
        texts = [quote.text for quotes in quote_lists for quote in quotes]
        vectors = self.embedder.embed_texts(texts, on_progress=partial(self.progress, "Reading passages"))
        return np.split(vectors, np.cumsum([len(quotes) for quotes in quote_lists]))[:-1]

    def _load_shard(self, bioguide: str) -> Shard:
        if self.exact:
            statements = self.snapshot.query_words([bioguide])
            passages, texts, _ = locate_passages(
                statements["fingerprint"].to_numpy(), statements["said_on"].to_numpy(), statements["words"].to_pylist()
            )
            return build_exact_shard(passages, self.embedder.embed_texts(texts))
        return self.index.load_shard(bioguide)

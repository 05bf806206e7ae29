"""Embed texts with any sentence-transformers model. The model is loaded only on a cache miss."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from tokenizers import Tokenizer

from retrieval import int8
from retrieval.vectors import normalize_rows

EmbeddingRole = Literal["query", "document"]
ModelFileProvider = Callable[[str, str, Callable[[Path], None]], Path]
"""(model, variant, build) -> a cached directory, which `build` fills on a miss."""
ProgressCallback = Callable[[int, int], None]
_TEXTS_PER_BATCH = 1024
# These model families were trained with prefixes that their configuration may not declare.
_PREFIXES = {
    "nomic-embed-text": {"query": "search_query: ", "document": "search_document: "},
    "e5-": {"query": "query: ", "document": "passage: "},
}


class Cache(Protocol):
    def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...
    def put_many(self, entries: Mapping[str, bytes]) -> None: ...


class Embedder:
    miss_count = 0
    """The number of texts that received a placeholder vector. Nonzero only in a `DryRunEmbedder`."""

    def __init__(self, name: str, cache: Cache, model_files: ModelFileProvider) -> None:
        self.name, self.model_files, self._cache = name, model_files, cache

    def embed_texts(
        self,
        texts: Sequence[str],
        role: EmbeddingRole = "document",
        on_progress: ProgressCallback = lambda done, total: None,
    ) -> np.ndarray:
        """Unit vectors, `(len(texts), dimension)`. Rounded to float16, so fresh and cached vectors are equal."""
        unique_texts = list(dict.fromkeys(texts))
        cached = zip(unique_texts, self._cache.get_many(self._build_keys(unique_texts, role)), strict=True)
        encoded = {text: vector for text, vector in cached if vector is not None}
        if missing_texts := [text for text in unique_texts if text not in encoded]:
            encoded |= self._embed_missing(sorted(missing_texts, key=len), role, on_progress)
        vectors = np.frombuffer(b"".join(encoded[text] for text in texts), np.float16)
        return normalize_rows(vectors.reshape(-1, self.dimension).astype(np.float32))

    def compute_vectors(self, texts: Sequence[str], role: EmbeddingRole = "document") -> np.ndarray:
        """Unit vectors, `(len(texts), dimension)`, computed without the cache."""
        prefix = self._metadata["prefixes"].get(role) or ""
        return normalize_rows(self._encoder([prefix + text for text in texts]))

    @property
    def dimension(self) -> int:
        return int(self._metadata["dimension"])

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._directory / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self._metadata["max_tokens"])
        return tokenizer

    def _build_keys(self, texts: Sequence[str], role: EmbeddingRole) -> list[str]:
        return [f"embedding\0{self.name}\0{role}\0{text}" for text in texts]

    def _embed_missing(self, texts: list[str], role: EmbeddingRole, on_progress: ProgressCallback) -> dict[str, bytes]:
        encoded: dict[str, bytes] = {}
        on_progress(0, len(texts))
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            batch = texts[start : start + _TEXTS_PER_BATCH]
            vectors = [vector.tobytes() for vector in self.compute_vectors(batch, role).astype(np.float16)]
            self._cache.put_many(dict(zip(self._build_keys(batch, role), vectors, strict=True)))
            encoded.update(zip(batch, vectors, strict=True))
            on_progress(len(encoded), len(texts))
        return encoded

    @cached_property
    def _directory(self) -> Path:
        return self.model_files(self.name, "embedder", self._export_model)

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return json.loads((self._directory / "metadata.json").read_text())

    @cached_property
    def _encoder(self) -> Callable[[list[str]], np.ndarray]:
        if (self._directory / "int8").exists():
            return int8.Int8Encoder(self._directory / "int8", self.tokenizer)
        model = _load_model(str(self._directory / "model"))
        return partial(model.encode, prompt="", show_progress_bar=False)

    def _export_model(self, directory: Path) -> None:
        """Write the tokenizer, the metadata and the weights (int8 if convertible) to `directory`."""
        model = _load_model(self.name)
        getattr(model.tokenizer, "backend_tokenizer", model.tokenizer).save(str(directory / "tokenizer.json"))
        prefixes = [by_role for family, by_role in _PREFIXES.items() if Path(self.name).name.startswith(family)]
        metadata = {
            "dimension": model.get_embedding_dimension(),
            "max_tokens": int(min(model.max_seq_length or 512, 512)),
            "prefixes": prefixes[0] if prefixes else model.prompts,
        }
        (directory / "metadata.json").write_text(json.dumps(metadata))
        if int8.is_convertible(model):
            int8.convert_model(model, directory / "int8")
        else:
            model.save(str(directory / "model"), create_model_card=False)


class DryRunEmbedder(Embedder):
    """For cost estimates: counts uncached documents in `miss_count` and returns zero vectors for them."""

    def __init__(self, embedder: Embedder) -> None:
        vars(self).update(vars(embedder))
        self.miss_count = 0

    def _embed_missing(self, texts: list[str], role: EmbeddingRole, on_progress: ProgressCallback) -> dict[str, bytes]:
        if role == "query":
            return super()._embed_missing(texts, role, on_progress)
        self.miss_count += len(texts)
        return dict.fromkeys(texts, np.zeros(self.dimension, np.float16).tobytes())


def _load_model(name: str) -> Any:
    from sentence_transformers import SentenceTransformer  # takes seconds to import

    return SentenceTransformer(name)

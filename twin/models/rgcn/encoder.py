"""A document's chunks go through a pretrained transformer, then a Bi-LSTM, and are pooled."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

HIDDEN_SIZE = 128
_CHUNK_WORDS, _MAX_CHUNK_COUNT = 150, 2
_DROPOUT = 0.3
MAX_DOCUMENT_LENGTH = 2000
"""In characters; longer documents are truncated."""


@lru_cache(100_000)
def split_chunks(document: str) -> tuple[str, ...]:
    words = document.split()[: _CHUNK_WORDS * _MAX_CHUNK_COUNT]
    starts = range(0, max(len(words), 1), _CHUNK_WORDS)
    return tuple(" ".join(words[start : start + _CHUNK_WORDS]) for start in starts)


class TextEncoder(nn.Module):
    """A frozen transformer, with each chunk's vector cached in memory."""

    def __init__(self, name: str, embed_texts: Callable[[list[str]], np.ndarray], dimension: int) -> None:
        super().__init__()
        self.name, self.dimension, self._embed_texts = name, dimension, embed_texts
        self._vectors: dict[str, np.ndarray] = {}

    def forward(self, texts: Sequence[str]) -> Tensor:
        if new_texts := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new_texts, self._embed_texts(new_texts), strict=True))
        return torch.from_numpy(np.stack([self._vectors[text] for text in texts]))

    def invalidate_cache(self) -> None:
        """Called after the weights change. A frozen encoder's vectors stay valid."""


class DocumentEncoder(nn.Module):
    """Bills and speeches have separate instances, because written and spoken language differ."""

    def __init__(self, dimension: int, recurrent: bool) -> None:
        super().__init__()
        self._scale = dimension**0.5
        self.lstm = nn.LSTM(dimension, HIDDEN_SIZE // 2, batch_first=True, bidirectional=True)
        self.linear = None if recurrent else nn.Linear(dimension, HIDDEN_SIZE)

    def forward(self, text_encoder: TextEncoder, documents: Sequence[str]) -> Tensor:
        if not documents:
            return torch.zeros(0, HIDDEN_SIZE)
        if self.linear:
            return self.linear(text_encoder(documents) * self._scale)
        document_chunks = list(map(split_chunks, documents))
        chunk_counts = torch.tensor(list(map(len, document_chunks)))
        vectors = text_encoder([chunk for chunks in document_chunks for chunk in chunks]) * self._scale
        vectors = nn.functional.dropout(vectors, _DROPOUT, self.training)
        # Documents of one length go together, which spares the LSTM any padding.
        pooled = torch.zeros(len(document_chunks), HIDDEN_SIZE)
        count_by_chunk = chunk_counts.repeat_interleave(chunk_counts)
        for chunk_count in chunk_counts.unique().tolist():
            states, _ = self.lstm(vectors[count_by_chunk == chunk_count].reshape(-1, chunk_count, vectors.shape[1]))
            pooled[chunk_counts == chunk_count] = states.mean(dim=1)
        return pooled

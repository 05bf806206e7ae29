"""The text encoder for each value of `NetworkConfig.text`."""

from collections import Counter

import numpy as np

from retrieval.embedder import Embedder
from retrieval.token_table import TokenTable
from twin.errors import TwinError
from twin.models.rgcn.encoder import TextEncoder
from twin.progress import ProgressCallback
from twin.store.cache.directories import format_load_error

_UNIGRAM_COUNT = 200


def build_frozen_encoder(embedder: Embedder, progress: ProgressCallback) -> TextEncoder:
    def embed_texts(texts: list[str]) -> np.ndarray:
        return embedder.embed_texts(texts, on_progress=lambda *counts: progress("Encoding texts", *counts))

    return TextEncoder(embedder.name, embed_texts, embedder.dimension)


def build_static_encoder(embedder: Embedder) -> TextEncoder:
    """A substitute for GloVe: the mean static vector of a text's `_UNIGRAM_COUNT` most frequent words."""
    token_table = TokenTable(embedder)

    def embed_texts(texts: list[str]) -> np.ndarray:
        word_counts = (Counter(text.lower().split()).most_common(_UNIGRAM_COUNT) for text in texts)
        return token_table.fitted.encode_texts([" ".join(word for word, _ in words) for words in word_counts])

    return TextEncoder(f"{embedder.name} words", embed_texts, embedder.dimension)


def load_tuned_encoder(model_name: str) -> TextEncoder:
    from twin.models.rgcn.fine_tuning import TunedTextEncoder  # transformers is slow to import

    try:
        return TunedTextEncoder(model_name)
    except Exception as error:  # the hub, its HTTP client and each loader raise their own kinds
        raise TwinError(format_load_error(model_name, error)) from error

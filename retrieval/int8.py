"""A BERT sentence encoder quantized to int8 on CTranslate2, which runs without torch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

_BATCH_SIZE = 8


def is_convertible(model: Any) -> bool:
    """Whether the SentenceTransformer `model` consists only of BERT and mean pooling."""
    return (
        [type(module).__name__ for module in model]
        in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
        and model[0].auto_model.config.model_type == "bert"
        and model[1].pooling_mode == "mean"
        and model[1].include_prompt
    )


def convert_model(model: Any, directory: Path) -> None:
    model_path = model[0].auto_model.name_or_path
    ctranslate2.converters.TransformersConverter(model_path).convert(str(directory), quantization="int8_float32")


class Int8Encoder:
    def __init__(self, directory: Path, tokenizer: Tokenizer) -> None:
        self._tokenizer, self._worker_count = tokenizer, min(os.cpu_count() or 1, 8)
        self._model = ctranslate2.Encoder(str(directory), inter_threads=self._worker_count, intra_threads=1)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Mean-pooled vectors, `(len(texts), dimension)`. Batches are sorted by length to minimise padding."""
        token_ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        order = np.argsort([len(ids) for ids in token_ids], kind="stable")
        batches = [
            [token_ids[i] for i in order[start : start + _BATCH_SIZE]] for start in range(0, len(order), _BATCH_SIZE)
        ]
        with ThreadPoolExecutor(self._worker_count) as pool:
            return np.vstack(list(pool.map(self._encode_batch, batches)))[order.argsort()]

    def _encode_batch(self, batch: list[list[int]]) -> np.ndarray:
        hidden_states = np.array(self._model.forward_batch(batch).last_hidden_state)
        return np.stack([row[: len(ids)].mean(axis=0) for row, ids in zip(hidden_states, batch, strict=True)])

"""Training state in the cache, so that an interrupted run resumes and a finished one is reused."""

from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from twin.store.cache.codecs import Codec, build_nested_codec
from twin.store.cache.entries import Cache

_STATE_CODEC = build_nested_codec("torch")
_PART_COUNT = 16  # a SQLite value holds 1 GB, and the state of a fine-tuned BERT is 1.8 GB


class Checkpoint:
    """The nested containers of tensors that the code in `module` saves for `inputs`."""

    def __init__(self, cache: Cache, module: str, inputs: str) -> None:
        self._namespace = cache.open_namespace(module, Codec("bytes", bytes, bytes))
        self._keys = [(inputs, index) for index in range(_PART_COUNT)]

    def load_state(self) -> dict[str, Any]:
        """Empty if the entry is missing or damaged."""
        if None in (parts := self._namespace.get_many(self._keys)):
            return {}
        return tree_map_only(np.ndarray, torch.from_numpy, _STATE_CODEC.decode(b"".join(parts)))

    def save_state(self, state: dict[str, Any]) -> None:
        content = _STATE_CODEC.encode(tree_map_only(torch.Tensor, lambda tensor: tensor.numpy(force=True), state))
        parts = np.array_split(np.frombuffer(content, np.uint8), _PART_COUNT)
        self._namespace.put_many(zip(self._keys, parts, strict=True))

"""The interface of a decoder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from agents.engines.interface import Request

NUCLEUS_TOKEN_COUNT = 50
"""Sorting the whole vocabulary is slow, so nucleus sampling is limited to this many tokens."""
MAX_WORKER_COUNT = 2


@dataclass(frozen=True)
class DecodingTask:
    """A tokenized request, with the constraints on its answer."""

    request: Request
    token_ids: tuple[int, ...]
    stop_ids: Sequence[int]
    min_tokens: int
    no_repeat_ngram_size: int
    """The answer repeats no n-gram of this size. 0 disables the constraint."""


DecodedBatch = Mapping[Request, list[int] | np.ndarray]
"""An answer's token ids without the stop token, or for a `LogitPrompt` the logits of the next token."""


class Decoder(Protocol):
    def decode_tasks(self, tasks: Sequence[DecodingTask]) -> Iterator[DecodedBatch]:
        """Yield results in batches. Equal `tasks` give equal results."""

"""Split statements into passages short enough to embed and to quote."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_PASSAGE_LENGTH = 420
MIN_PASSAGE_LENGTH = 25

_SENTENCE_END = r"(?<![A-Z])(?<!Mr)(?<!Mrs)(?<!Ms)(?<!Dr)(?<!St)(?<!Sen)(?<!Rep)[.!?]\"?(?= )"
# Splits at a sentence end if one fits, else at a word boundary. A passage never crosses a line break.
_PASSAGE = re.compile(
    "|".join(rf"\S.{{0,{MAX_PASSAGE_LENGTH}}}{end}" for end in ("$", _SENTENCE_END, "(?= )", "")), re.MULTILINE
)


@dataclass(frozen=True)
class Passages:
    """Parallel arrays: each passage's text, its statement's index, and its character span in that statement."""

    texts: list[str]
    statement_index: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]


def split_passages(statements: Iterable[str]) -> Passages:
    """Passages shorter than `MIN_PASSAGE_LENGTH` characters are dropped."""
    texts, spans = list[str](), list[int]()
    for statement_index, statement in enumerate(statements):
        # Most posts are one passage, which `_PASSAGE` would find more slowly.
        is_short = MIN_PASSAGE_LENGTH <= len(statement) <= MAX_PASSAGE_LENGTH
        if is_short and "\n" not in statement and not statement[0].isspace():
            texts.append(statement)
            spans += statement_index, 0, len(statement)
            continue
        for match in _PASSAGE.finditer(statement):
            if len(text := match.group()) >= MIN_PASSAGE_LENGTH:
                texts.append(text)
                spans += statement_index, *match.span()
    return Passages(texts, *np.array(spans, np.int32).reshape(-1, 3).T)

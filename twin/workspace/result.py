"""The return type of every workflow, and the bases of their summary types."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypedDict

import pyarrow as pa
from typing_extensions import TypeVar

from twin.errors import TwinError

if TYPE_CHECKING:
    import pandas as pd

SummaryT = TypeVar("SummaryT", bound=Mapping[str, Any], covariant=True, default=Mapping[str, Any])
_T = TypeVar("_T", bound=Mapping[str, Any])


class Summary(TypedDict):
    """The base of every workflow's summary type. At run time, a summary is a plain dictionary."""

    notes: list[str]


class ModelProvenance(TypedDict):
    as_of: str
    model: str
    embedder: str
    seed: int


class EngineProvenance(ModelProvenance):
    engine: str
    retrieval: str


@dataclass(frozen=True)
class Result(Generic[SummaryT]):
    """A summary with the result's provenance, and a table with one row per member or source."""

    kind: str
    summary: SummaryT
    table: pa.Table

    @staticmethod
    def from_rows(kind: str, summary: _T, rows: Sequence[Mapping[str, Any]]) -> "Result[_T]":
        return Result(kind, summary, pa.Table.from_pylist(rows))

    @property
    def rows(self) -> list[dict[str, Any]]:
        return list(self.table.to_pylist())

    def to_pandas(self) -> "pd.DataFrame":
        """The rows as a data frame, with the summary in its `attrs`."""
        frame = self.table.to_pandas()
        frame.attrs.update(self.summary)
        return frame


@dataclass(frozen=True)
class OptionalResult(Generic[SummaryT]):
    """The result for an optional section of a page, or None with the `error` message to show instead."""

    result: Result[SummaryT] | None = None
    error: str = ""


def run_optional(workflow: Callable[[], Result[_T]]) -> OptionalResult[_T]:
    """Call `workflow`, and return the message of a `TwinError` instead of raising it."""
    try:
        return OptionalResult(workflow())
    except TwinError as error:
        return OptionalResult(error=str(error))

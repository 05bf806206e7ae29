"""Detect a table's layout from its headings, independently of the file format."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NoReturn

import pyarrow as pa

from ingest.errors import IngestError
from ingest.formats.statements import post_tables
from ingest.formats.votes import voteview
from ingest.tables import interchange
from ingest.tables.batches import Batch
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import LAYOUTS, Layout, resolve_column
from ingest.text.normalization import normalize_heading

BATCH_ROWS = 100_000
COLUMNS = {name for layout in (*LAYOUTS.values(), post_tables.POSTS_LAYOUT) for name in layout.columns}


@dataclass(frozen=True)
class ImportOptions:
    """The user's import options.

    `day_first` is the date order, or None to infer it. `columns` maps a column name to the heading that holds it.
    `single_member` is set when one author is given for all statements.
    """

    day_first: bool | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    single_member: bool = False

    def map_headings(self, headings: Iterable[str]) -> list[str]:
        """The column name of each heading. `columns` takes precedence: a competing heading maps to an empty string."""
        names = list(map(resolve_column, headings))
        keys = list(map(normalize_heading, names))
        columns_by_key = {normalize_heading(heading): column for column, heading in self.columns.items()}
        mapped_keys = {normalize_heading(columns_by_key[key]) for key in keys if key in columns_by_key}
        return [
            columns_by_key.get(key, "" if key in mapped_keys else name) for key, name in zip(keys, names, strict=True)
        ]

    def is_header(self, headings: list[str]) -> bool:
        names = self.map_headings(headings)
        return bool(self.find_layout(names) or voteview.find_layout(names) or post_tables.find_layout(names))

    def find_layout(self, names: list[str]) -> Layout | None:
        """The interchange layout of `names`. With `single_member`, speeches and releases need no `bioguide`."""
        has_implicit_member = self.single_member and {"spoken_on", "published_on"} & {*names}
        return interchange.find_layout([*names, "bioguide"] if has_implicit_member else names)

    def raise_mismatch(self, candidates: Iterable[list[str]]) -> NoReturn:
        """Raise IngestError naming the columns missing from the most header-like row of `candidates`."""
        lines = [self.map_headings(line) for line in candidates if any(line)]
        if not lines:
            raise IngestError("it is empty")
        names = max(lines, key=lambda names: (len(COLUMNS & {*names}), len(names)))
        heading_list = ", ".join(name[:30] for name in names[:20] if name)
        missing_columns = post_tables.POSTS_LAYOUT.identifying_columns - post_tables.match_columns(names)
        cause = interchange.explain_mismatch(names)
        if "govtrack_id" in names:  # no choice of --column makes a member file of this table
            raise IngestError(cause)
        if len(missing_columns) == 1 and not {"bill_id", "spoken_on", "published_on"} & {*names}:
            cause = f"it looks like a table of posts, but has no column named {missing_columns.pop()}"
        raise IngestError(
            f"{cause}. Its headings are: {heading_list}. Say which holds a"
            " column with --column, as in --column text=Tweet --column created_at=When"
        )


def read_table(table: pa.Table, file_name: str, options: ImportOptions) -> Iterator[Batch]:
    headings = set(map(normalize_heading, table.column_names))
    mapped_columns = [column for column, name in options.columns.items() if normalize_heading(name) in headings]
    names = options.map_headings(table.column_names)
    table = table.rename_columns(names)
    if layout := options.find_layout(names):
        if layout.name == "posts":
            rows = post_tables.read_interchange_posts(table, options.day_first)
        else:
            rows = coerce_table(table, layout, options.day_first)
        for start in range(0, len(rows), BATCH_ROWS):
            yield Batch(layout.name, rows.slice(start, BATCH_ROWS))
    elif layout := voteview.find_layout(names):
        yield from voteview.read_voteview(table, layout, options.day_first)
    elif layout := post_tables.find_layout(names):
        if missing_headings := [name for column, name in options.columns.items() if column not in mapped_columns]:
            raise IngestError(f"it has no heading {missing_headings[0]!r}, which --column names")
        stem = None if options.single_member else file_name.rpartition(".")[0]
        yield from post_tables.read_post_table(table, layout, mapped_columns, options.day_first, stem)
    else:
        options.raise_mismatch([names])

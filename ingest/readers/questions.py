"""Read a user's questions: one per line, or a table with a `question` column."""

import csv
import re
from pathlib import Path

from ingest.errors import IngestError
from ingest.readers.delimited import read_delimited
from ingest.readers.documents import Document, translate_read_errors

MAX_TEXT_BYTES = 1 << 20
_LIST_MARKER = re.compile(r"^(?:[-*•]|Q?\d{1,2}[.):]|\(\d{1,2}\))\s+")


def read_text(path: Path) -> str:
    """The stripped UTF-8 text at `path`. Raises IngestError if it is empty or over `MAX_TEXT_BYTES`."""
    with translate_read_errors():
        Document.from_path(path).check_size(MAX_TEXT_BYTES)
        text = path.read_text(encoding="utf-8-sig").strip()
    if not text:
        raise IngestError("it is empty")
    return text


def read_questions(path: Path) -> list[str]:
    text = read_text(path)
    lines = _parse_table(path, text) if path.suffix.lower() in (".csv", ".tsv") else _parse_lines(text)
    lines = [_LIST_MARKER.sub("", " ".join(line.split())) for line in lines]
    return [line for line in lines if line and not line.startswith("# ")]


def _parse_lines(text: str) -> list[str]:
    """Split `text` into lines. A first paragraph with no `?` is dropped as a title if the remainder has one."""
    title, *remainder = re.split(r"\n\s*\n|(?<=:)\n", text, maxsplit=1)
    return (remainder[0] if remainder and "?" not in title and "?" in remainder[0] else text).splitlines()


def _parse_table(path: Path, text: str) -> list[str]:
    def find_indices(names: list[str]) -> list[int]:
        return [i for i, name in enumerate(names) if name.lower() in ("question", "questions")]

    table = read_delimited(Document.from_path(path), lambda names: find_indices(names) and len(names) > 1)
    if table is not None:
        return list(table.column(find_indices(table.column_names)[0]).to_pylist())
    # A single-column file has no separator, so its commas may be unquoted.
    lines = [",".join(cells).strip() for cells in csv.reader(text.splitlines())]
    if find_indices(lines):
        return lines[find_indices(lines)[0] + 1 :]
    if not all(line.endswith("?") for line in lines if line):
        raise IngestError("it has no column named question")
    return lines

"""Decode the escape sequences that scrapers write in the cells of a table of posts."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.tables.batches import sanitize_text

_BYTES_LITERAL = r"""^\s*b(?:'(?:[^\\'\n]|\\.)*'|"(?:[^\\"\n]|\\.)*")\s*$"""
_BYTE_ESCAPE = re.compile(rb"\\(?:x[0-9a-fA-F]{2}|[\\'\"nrt])")
# R writes a code point as <U+2019>, and UTF-8 bytes as <e2><80><99> or <e2><U+0080><U+0099>.
_R_BYTES = r"<[c-f][0-9a-f]>(?:<(?:U\+00)?[89abAB][0-9a-fA-F]>)+"
_R_CODE_POINT = r"<U\+((?:000[0-9A-F]|0010)?[0-9A-F]{4})>"


def decode_escapes(cells: pa.Array) -> pa.Array:
    """Decode Python bytes literals and R's escapes. Other cells are unchanged."""
    cells = _map_matching_cells(cells, _BYTES_LITERAL, _decode_bytes_literal)
    return _map_matching_cells(cells, f"{_R_BYTES}|{_R_CODE_POINT}", _decode_r_escapes)


def decode_line_breaks(cells: pa.Array) -> pa.Array:
    """Decode twarc-csv's backslash-n sequences, unless a newline in `cells` shows that they are already decoded."""
    is_decoded = pc.any(pc.match_substring(cells, "\n")).as_py()
    return cells if is_decoded else pc.replace_substring(cells, "\\n", "\n")


def _map_matching_cells(cells: pa.Array, pattern: str, convert: Callable[[str], str | None]) -> pa.Array:
    mask = pc.match_substring_regex(cells, pattern)
    if not mask.true_count:
        return cells
    converted = map(convert, cells.filter(mask).to_pylist())
    return pc.replace_with_mask(cells, mask, pa.array(converted, cells.type))


def _decode_bytes_literal(literal: str) -> str:
    content = _BYTE_ESCAPE.sub(
        lambda escape: escape[0].decode("unicode_escape").encode("latin-1"), literal.strip()[2:-1].encode()
    )
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise IngestError(f"the Python bytes literal {literal[:60]} is not UTF-8") from error


def _decode_r_escapes(text: str) -> str | None:
    def decode_bytes(escapes: re.Match[str]) -> str:
        try:
            content = bytes.fromhex(re.sub(r"U\+00|[<>]", "", escapes[0]))
            return content.decode(errors="surrogatepass")
        except UnicodeDecodeError:
            return escapes[0]

    text = re.sub(_R_BYTES, decode_bytes, text)
    text = re.sub(_R_CODE_POINT, lambda escape: chr(int(escape[1], 16)), text)
    # An emoji can be written as the two halves of a surrogate pair.
    return sanitize_text(text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))

"""Reversible escaping of text that a spreadsheet would evaluate as a formula."""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"'*[=+\-@\t\r]"


def escape_formulas(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, f"^({_FORMULA})", r"'\1", max_replacements=1)


def unescape_formulas(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, f"^'({_FORMULA})", r"\1", max_replacements=1)

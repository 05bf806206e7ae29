"""Comparison keys for names, headings and cell values, which ignore case, accents and typography."""

import re
import unicodedata

_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'`\u2018\u2019\u02bb\u02bc]")


def fold_text(text: str) -> str:
    """`text` in lower-case NFKD form, without accents or apostrophes. Other punctuation is kept."""
    return _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", text)).lower()


def normalize_text(text: str) -> str:
    """The alphanumeric words of `fold_text(text)`, joined by single spaces."""
    return " ".join(re.findall(r"[^\W_]+", fold_text(text)))


def normalize_heading(heading: str) -> str:
    """`normalize_text(heading)` without spaces: `Created At` and `created_at` both give `createdat`."""
    return normalize_text(heading).replace(" ", "")

"""Extract a member's own words from a statement, without retweets, quotations or inserted documents."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

CUT_MARKER = "\n"
"""Replaces removed text, so that no passage spans the text before and after it."""

_ENTITY = re.compile(r"&#?\w+;")
# The other patterns are RE2, whose \s is ASCII only.
_SPACE = r"[\s\p{Z}\x{200b}\x{feff}]"
_CONTROL = r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]"  # removed, so \x00 and \x01 can be sentinels
_LINK = r"(?:https?://|pic\.twitter\.com/)\S*"
_RETWEET = r"""(?s)^\s*(?:b?['"])?RT @.*"""
_QUOTED_POST = r"(?s)(?:^|\s)(?:QT @|RT @\w+:).*"

# Fewer than six words between quotation marks are usually a title or a phrase used in passing.
_QUOTATION = "|".join(
    rf"{opening}(?:[^\s{stop}]+\s+){{5}}[^{stop}]*(?:{closing}|$)"
    for opening, stop, closing in (
        (r'(?:“|(?:^|[\s(\[:—–-])")\s?', '"”', '["”]'),
        ("``", "\x00", "\x00"),  # the Record's `` and '', the latter marked beforehand
    )
)
_QUOTING_SENTENCE = rf"[^.!?\n]*(?:{_QUOTATION})[^.!?\n]*[.!?]*"

# What follows a request to print a document in the Record may be that document.
_INSERTED_DOCUMENT = (
    r"(?i)[^\n]*\b(?:include|insert|enter|submit|printed)\b[^.\n]{0,120}"
    r"\b(?:in|into|for) the (?:Congressional )?Record\b(?s:.*)"
)


def clean_text(texts: pa.Array) -> pa.Array:
    """Drop links, decode HTML entities and collapse white space."""
    return _collapse_whitespace(_replace_regex(_decode_entities(texts), _LINK, " "))


def extract_own_words(texts: pa.Array, kind: str, keep_framing: bool = False) -> pa.Array:
    """The member's own plain text in `texts`, statements of `kind`. A retweet gives an empty string.

    A sentence that quotes six words or more is replaced by `CUT_MARKER`; with `keep_framing`, only its quotation is.
    """
    texts = _decode_entities(texts)
    if kind == "post":
        texts = _replace_regex(_replace_regex(texts, _RETWEET, ""), _QUOTED_POST, "")
    if kind == "speech":
        texts = _replace_prefiltered(texts, "Record", _INSERTED_DOCUMENT, "")
    texts = pc.replace_substring(_replace_regex(texts, _LINK, " "), "''", "\x00")
    texts = _replace_prefiltered(texts, '["“`]', _QUOTATION if keep_framing else _QUOTING_SENTENCE, "\x01")
    texts = pc.replace_substring(pc.replace_substring(texts, "\x00", '"'), "``", '"')
    texts = _replace_prefiltered(_collapse_whitespace(texts), "\x01", r"(?: ?\x01 ?)+", CUT_MARKER)
    return pc.utf8_trim_whitespace(texts)


def _decode_entities(texts: pa.Array) -> pa.Array:
    has_entity = pc.match_substring_regex(texts, _ENTITY.pattern)
    # Only complete entities: on its own, html.unescape would also rewrite "R&D&notice".
    decoded = [
        _ENTITY.sub(lambda match: html.unescape(match[0]), text) for text in texts.filter(has_entity).to_pylist()
    ]
    texts = pc.replace_with_mask(texts, has_entity, pa.array(decoded, texts.type))
    return _replace_regex(texts, _CONTROL, "")


def _collapse_whitespace(texts: pa.Array) -> pa.Array:
    special_space = r"[\t\n\r\f\v\x{a0}\x{2000}-\x{200b}\x{2028}\x{2029}\x{202f}\x{feff}]"
    return pc.utf8_trim_whitespace(_replace_regex(texts, rf"{_SPACE}{{2,}}|{special_space}", " "))


def _replace_regex(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, replacement)


def _replace_prefiltered(texts: pa.Array, prefilter: str, pattern: str, replacement: str) -> pa.Array:
    """Apply the slow `pattern` only to the `texts` that match the fast pattern `prefilter`."""
    mask = pc.match_substring_regex(texts, prefilter)
    return pc.replace_with_mask(texts, mask, _replace_regex(texts.filter(mask), pattern, replacement))

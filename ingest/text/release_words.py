"""Extract a member's words from a press release, which quotes both the member and other people."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import pyarrow as pa
import pyarrow.compute as pc

from ingest.identifiers.names import split_name
from ingest.text.own_words import CUT_MARKER, extract_own_words

_MIN_PARAGRAPH_WORDS = 4  # a shorter line is a caption, a date or part of the site's menu
_END_MARKER = re.compile(r"(?m)^[\s–—-]*(?:# ?# ?#|-30-)[\s–—-]*$")
_QUOTED = re.compile(r'(?:“|(?<![^\s(:—–])")([^"“”]*)(?:["”]|$)')
_VERBS = r"said|says|wrote|writes?|stated|added|continued|concluded|remarked|asked|noted|commented"
_ATTRIBUTION = re.compile(rf"(?i)\b(?:{_VERBS})\b")
_INTRODUCTION = re.compile(r"(?i)\bstatement\b|\b(?:following|remarks|letter)\b[^.]*:$")
_JOINT_SPEAKERS = re.compile(r"(?i)\bthe (?:senators|lawmakers|members|representatives|delegation)\b")
_SAME_SPEAKER = re.compile(rf"(?i)\b(?:he|she|they) (?:also )?(?:{_VERBS})\b")


def extract_release_words(texts: pa.Array, surnames: Sequence[str]) -> pa.Array:
    """For each of `texts`, the unquoted prose and the quotations attributed to its entry in `surnames`."""
    paragraph_lists = [
        list(_select_paragraphs(text, set(split_name(surname))))
        for text, surname in zip(texts.to_pylist(), surnames, strict=True)
    ]
    words = extract_own_words(pa.array(list(chain(*paragraph_lists)), pa.string()), "release")
    releases = pa.ListArray.from_arrays([0, *accumulate(map(len, paragraph_lists))], words)
    joined = pc.replace_substring_regex(pc.binary_join(releases, CUT_MARKER), f"{CUT_MARKER}{{2,}}", CUT_MARKER)
    return pc.utf8_trim_whitespace(joined)


def _select_paragraphs(text: str, surname_words: set[str]) -> Iterator[str]:
    text = _END_MARKER.split(html.unescape(text), maxsplit=1)[0]
    lines = [line.strip() for line in text.splitlines()]
    paragraphs = [line for line in lines if len(line.split()) >= _MIN_PARAGRAPH_WORDS] or lines
    # An opening quotation with no named speaker is attributed to the member.
    is_member_speaking, pending_quotations = True, list[str]()
    for paragraph in paragraphs:
        parts = _QUOTED.split(paragraph)
        quoted, prose = " ".join(parts[1::2]), " ".join(parts[::2]).strip()
        has_attribution = bool(_ATTRIBUTION.search(prose))
        if not quoted or not (has_attribution or (not parts[0] and len(prose) < len(quoted) / 2)):
            yield from pending_quotations if is_member_speaking else ()
            is_member_speaking, pending_quotations = _introduces_member(prose, surname_words), []
            yield paragraph
            continue
        if (has_attribution or len(prose.split()) > 1) and not _SAME_SPEAKER.search(prose):
            is_member_speaking = _is_attributed(parts, surname_words)
        pending_quotations.append(quoted)
        # A quotation of several paragraphs closes only its last, which may name the speaker.
        if prose or paragraph[-1] in '"”':
            yield from pending_quotations if is_member_speaking else ()
            pending_quotations = []
    yield from pending_quotations if is_member_speaking else ()


def _is_attributed(parts: list[str], surname_words: set[str]) -> bool:
    """Whether the words adjacent to the attribution verb name the member. `parts` alternates prose and quotation."""
    for prose in parts[::2]:
        if verb := _ATTRIBUTION.search(prose):
            before, after = prose[: verb.start()], prose[verb.end() :]
            if _mentions_member(" ".join(before.split()[-2:]), surname_words):
                return True
            word_count = 3 if before.rstrip().endswith(" who") else 8
            subject = " ".join(before.split()[-word_count:]) if split_name(before) else after
            subject = re.split(r"\b(?:who|whose|for|to|of|with|joining|thanking)\b", subject)[0]
            return _mentions_member(subject, surname_words)
    return _mentions_member(" ".join(parts[::2]), surname_words)


def _introduces_member(prose: str, surname_words: set[str]) -> bool:
    """Whether `prose` attributes a following quotation, which names no speaker, to the member."""
    if prose.endswith(":") and _ATTRIBUTION.search(last_words := " ".join(prose.split()[-6:])):
        return _is_attributed([last_words], surname_words)
    return _mentions_member(prose, surname_words) and bool(_INTRODUCTION.search(prose))


def _mentions_member(prose: str, surname_words: set[str]) -> bool:
    return bool(surname_words & set(split_name(prose)) or _JOINT_SPEAKERS.search(prose))

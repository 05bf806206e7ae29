"""Find, by rule, the sentence of a draft that says what it does. A reader has time for a sentence, not for a bill."""

import re
from collections.abc import Iterator

from agents.provisions import find_short_title

_MAX_LENGTH, _MIN_LENGTH, _MAX_PROVISION_COUNT = 280, 60, 4
_MEASURE = r"(?:bill|act|amendment|draft|legislation|proposal|(?:joint |concurrent )?resolution)"
_SECTION_HEADING = re.compile(r"^(?:SEC(?:TION|\.)|Sec(?:tion|\.)) \d+\w?\. *(?:(?P<heading>[^.]{1,90})(?:\.|$))? *")
_SKIPPED_HEADING = re.compile(
    r"(?i)short title|table of contents|finding|purposes?$|definition|effective date|severability"
    r"|rules? of construction"
)
_SKIPPED_SENTENCE = re.compile(
    r"(?i)may be cited as|^whereas\b|congress finds|^in the (?:senate|house)|introduced the following|shall take effect"
    r"|^(?:at the (?:end|appropriate place)|page \d+)\b.*following:?$"
)
_ENACTING_CLAUSE = re.compile(
    r"(?is)\b(?:be it enacted|resolved) by the .{0,140}?assembled\b[^,\n]{0,70},?(?: that\b)?|\bresolved, that\b"
)
_TITLE_LINE = re.compile(r"(?!To |.* to )[^\n]{0,70}[^\n.,;:](?= *\n\s*[A-Z])")
# A line that ends in a lower-case word, or is followed by one, is wrapped. A title or a heading has neither.
_WRAPPED_LINE = re.compile(r"(\b[a-z]+,?|[\w,](?= *\n[ \t]*[a-z])) *\n[ \t]*(?=\w)(?!This |SEC|Whereas)")
_PARAGRAPH_LABEL = re.compile(r"^(?:[-•*] *|[\"“`']*\(\w{1,4}\) *|\d{1,2}[.)] +)+(?:[A-Z][\w ,;-]{2,70}\.(?:—|--) *)?")
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)\"”%]{2}[.?])(?<!Sec\.)(?<!Res\.)(?<!Con\.)(?<!No\.) +(?=[A-Z])")
_CITATION = re.compile(r" ?\((?:\d+ (?:U\.S\.C|C\.?F\.?R)|Public Law)(?:[^()]|\([^()]*\))*\)")
_SUMMARY_PREFIX = re.compile(rf"(?i)^(?:\w+, )?(?:(?:this|the|our|my) {_MEASURE}|it),? (?:also )?(would |will )?")
_OFFICIAL_TITLE = re.compile(rf"(?i)^(?:an? {_MEASURE} )?to (?:amend .{{5,200}}? (?<!respect )(?<!relating )to )?")
_OPERATIVE_VERB = re.compile(r"\b(?:shall|must|may not|No\b.* may|None of the funds|(?:is|are) (?:hereby )?\w+ed)\b")
_TEXTUAL_AMENDMENT = re.compile(r"\b(?:is|are) (?:\w+ )?amended\b|\bby (?:striking|inserting|adding|redesignating)\b")
_ANCILLARY_PROVISION = re.compile(
    r"shall (?:\w+ ){0,2}(?:report|publish|submit|promulgate|be construed|apply to)\b|authorized to be appropriated"
)
_SUFFIX = re.compile(r"(?:,? and for other purposes)?[\s.;:,—\"”'-]*$")


def extract_operative_text(text: str) -> str:
    """At most `_MAX_LENGTH` characters that state the main provision. A short title is used only if there is no other.

    In legislative text, the official title selects the provision by its subject, and stands in for one that only edits
    a statute. In any other text, the opening sentences on what the measure does are used.
    """
    sentences = list(_iterate_sentences(text))
    official_title = next(filter(_OFFICIAL_TITLE.match, sentences[:3]), "")
    body = [sentence for sentence in sentences if sentence != official_title]
    summary = [s for s in body if _SUMMARY_PREFIX.match(s) and not re.match(r"It |\w+ \w+ (?:shall|may|is)\b", s)]
    provision = _select_provision(body, official_title)
    if summary:
        selected = body[body.index(summary[0]) :]
    elif provision and (official_title or _ENACTING_CLAUSE.search(text) or provision == body[0]):
        selected = [provision]
    else:
        selected = [official_title] if official_title else body or [" ".join(text.split())]
    first, *others = map(_format_proposal, selected[:2])
    proposal = ". ".join([first, *others]) if len(first) < _MIN_LENGTH else first
    return proposal if len(proposal) <= _MAX_LENGTH else proposal[:_MAX_LENGTH].rsplit(" ", 1)[0]


def convert_to_infinitive(clause: str) -> str:
    """For example, "repeals the tax" gives "repeal the tax". Only a first word in the third person is changed."""
    return re.sub(
        r"^(\w+?)(?:(ies)|(?:(?<=sh|ch|ss)|(?<=x))es|(?<![su])s)\b", lambda m: m[1] + "y" * bool(m[2]), clause
    )


def _select_provision(sentences: list[str], official_title: str) -> str | None:
    """Of the first provisions, the nearest to the title's subject. None if that may lie in an edit to a statute."""
    provisions = [
        sentence
        for sentence in sentences
        if _OPERATIVE_VERB.search(sentence)
        and not (_TEXTUAL_AMENDMENT.search(sentence) or _ANCILLARY_PROVISION.search(sentence))
    ]
    subject = _list_stems(official_title)
    overlaps = {sentence: len(subject & _list_stems(sentence)) for sentence in provisions[:_MAX_PROVISION_COUNT]}
    if subject and not any(overlaps.values()) and any(map(_TEXTUAL_AMENDMENT.search, sentences)):
        return None
    return max(overlaps, key=overlaps.__getitem__, default=None)


def _iterate_sentences(text: str) -> Iterator[str]:
    """Omit titles, headings, preambles and the sections that `_SKIPPED_HEADING` names."""
    text = _ENACTING_CLAUSE.sub("\n", text.strip().replace("\r", ""))
    title = heading_line[0] if (heading_line := _TITLE_LINE.match(text)) else find_short_title(text)
    if title and not any(pattern.search(title) for pattern in (_OFFICIAL_TITLE, _OPERATIVE_VERB, _SUMMARY_PREFIX)):
        text = text.removeprefix(title)
    is_skipped = False
    for line in _WRAPPED_LINE.sub(r"\1 ", text).splitlines():
        line = " ".join(line.split())
        if section := _SECTION_HEADING.match(line):
            heading = section["heading"] or ""
            is_skipped = bool(_SKIPPED_HEADING.search(heading))
            line = line[section.end() :] if is_skipped or not _OPERATIVE_VERB.search(heading) else heading
        for sentence in () if is_skipped else _SENTENCE_BREAK.split(_PARAGRAPH_LABEL.sub("", _CITATION.sub("", line))):
            if re.search(r"\b[a-z]{4,}", sentence) and not _SKIPPED_SENTENCE.search(sentence):
                yield sentence


def _format_proposal(sentence: str) -> str:
    """An imperative where possible, as in the proposals that the reader was fitted on."""
    sentence = _SUFFIX.sub("", sentence)
    if prefix := _OFFICIAL_TITLE.match(sentence):
        sentence = sentence[prefix.end() :]
    elif (prefix := _SUMMARY_PREFIX.match(sentence)) and not _OPERATIVE_VERB.match(sentence, prefix.end()):
        sentence = sentence[prefix.end() :] if prefix[1] else convert_to_infinitive(sentence[prefix.end() :])
    return sentence[:1].upper() + sentence[1:]


def _list_stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[a-z]{5,}", text.lower())} - {"other", "purpos", "amend", "provid"}

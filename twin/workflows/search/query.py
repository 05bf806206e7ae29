"""Parse the text of a search into regular expressions, each valid both in Python's `re` and in RE2."""

import re
from dataclasses import dataclass

from ingest.identifiers.bill_ids import parse_bill_id
from twin.errors import TwinError
from twin.models.evidence.quotes.search_terms import (
    BILL_NUMBER,
    SearchTerm,
    build_bill_term,
    build_name_pattern,
    build_word_pattern,
    extract_terms,
)
from twin.models.evidence.quotes.subjects import find_mentions, find_other_names
from twin.phrases import remove_control_characters
from twin.workflows.search.bill_names import MAX_QUERY_LENGTH
from twin.workflows.search.prefilter import build_prefilter, list_alternatives

_PHRASE = re.compile(r'["“”]([^"“”]*)["“”]')
_CONGRESS = re.compile(r"\b([1-9]\d{1,2})(?:st|nd|rd|th) Congress\b", re.I)
_WORD = re.compile(r"\d+(?:[,.]\d+)+|(?:[^\W_]\.){2,}|[^\W_]+(?:[&'’][^\W_]+)*")
# A title starts after "the", so that "Repeal the Jones Act" is a verb and a title.
_BILL_TITLE = re.compile(r"\b(?!The )(?:[A-Z][A-Za-z'’-]* (?:(?:for|of|and|to|in|on|our|from) )*)+Act\b")
_LOWERCASE_BILL_TITLE = re.compile(r"\b(?:(?!the |to )[a-z]+ )+act$")
_FUNCTION_WORD = re.compile(
    "a|about|an|and|are|as|at|be|by|did|do|does|for|from|has|have|how|in|is|it|of|on|or|said|say|says|should|that|the"
    "|their|they|think|this|to|was|we|were|what|when|who|why|with"
)
_APOSTROPHE = "['\u2018\u2019]"
_MIN_SUBSTRING_LENGTH = 6
_PUBLISHED_GAP = r"(?:[^a-z0-9]|[^\x00-\x7f]|&#?\w+;|(?:https?://|pic\.twitter\.com/)\S*)+"


@dataclass(frozen=True)
class SearchQuery:
    """`text` is the search without quotation marks and without the name of `congress`."""

    text: str
    phrases: list[str]
    terms: list[SearchTerm]
    other_names: list[str]
    congress: int | None = None
    bill_number: str | None = None

    @property
    def patterns(self) -> list[str]:
        """One per phrase, then one per term. A statement must match all."""
        return [*map(_build_phrase_pattern, self.phrases), *(_bound_term(term, term.pattern) for term in self.terms)]

    @property
    def name_patterns(self) -> list[str]:
        """`patterns` without the phrases that only imply a subject."""
        return self.patterns[: len(self.phrases)] + [_bound_term(term, term.name_pattern) for term in self.terms]

    @property
    def literal_pattern(self) -> str:
        """Matches `text` as typed, as whole words."""
        return _bound_text(self.text, _escape_text(self.text))

    @property
    def prefilter(self) -> list[str]:
        """Patterns that are faster to scan for. Unless it is empty, a text with all `patterns` matches one of them."""
        return build_prefilter(
            [[phrase] for phrase in self.phrases] or [list_alternatives(t.pattern) for t in self.terms]
        )

    @property
    def published_patterns(self) -> list[str]:
        """One per phrase. It matches the text as published wherever the phrase is in the cleaned text."""
        return list(map(_build_published_pattern, self.phrases))


def parse_query(text: str) -> SearchQuery:
    """Raises TwinError if `text` is empty or too long. An unpaired quotation mark is ignored."""
    if len(text) > MAX_QUERY_LENGTH:
        raise TwinError(f"Shorten the search to {MAX_QUERY_LENGTH} characters.")
    text = remove_control_characters(" ".join(text.split()))
    phrases = [phrase.strip() for phrase in _PHRASE.findall(text) if phrase.strip()]
    unquoted, congress = _PHRASE.sub(" ", text), None
    if (match := _CONGRESS.search(unquoted)) and not parse_bill_id(text):
        congress = int(match[1])
        if _WORD.search(remainder := text.replace(match[0], " ")):
            text, unquoted = remainder, unquoted.replace(match[0], " ")
    if not (text := " ".join(re.sub('["“”]', " ", text).split())):
        raise TwinError("The search is empty. Give words, a phrase in quotation marks, or a bill.")
    if bill := parse_bill_id(text):
        terms = [] if phrases else [build_bill_term(*bill[1].split("-"))]
        return SearchQuery(text, phrases, terms, [], bill[0] or congress, bill[1])
    terms = _extract_required_terms(unquoted)
    number = text if text.isdecimal() else None
    return SearchQuery(
        text, phrases if phrases or terms else [text], terms, find_other_names(unquoted), congress, number
    )


def _extract_required_terms(text: str) -> list[SearchTerm]:
    """Bills, listed subjects, then other words, longest first. Unlike in a question, a verb is required too."""
    terms = [build_bill_term(*match.groups()) for match in BILL_NUMBER.finditer(text)]
    text = BILL_NUMBER.sub(" ", text)
    mentions = find_mentions(text)
    title = _BILL_TITLE.search(text) or (None if mentions else _LOWERCASE_BILL_TITLE.search(text))
    if title and not any(mention.start <= title.start() and title.end() <= mention.end for mention in mentions):
        terms.append(SearchTerm(title[0], build_name_pattern(title[0]), build_name_pattern(title[0]), is_name=True))
        text = text.replace(title[0], " ")
    for mention in reversed(find_mentions(text)):
        if subject_terms := extract_terms(text[mention.start : mention.end]):
            terms += subject_terms
            text = f"{text[: mention.start]} {text[mention.end :]}"
    words = [re.sub(r"['’]s$", "", word) for word in _WORD.findall(text) if not _FUNCTION_WORD.fullmatch(word.lower())]
    terms += map(_build_word_term, sorted(words, key=len, reverse=True))
    return list({term.pattern: term for term in terms}.values())


def _build_word_term(word: str) -> SearchTerm:
    if not (word.isascii() and word.isalpha()) or len(word) < 3:
        pattern = _escape_text(word.removesuffix("."))
    else:  # `extract_terms` adds synonyms, and returns nothing for a verb or a common word
        patterns = [f"(?i:{build_word_pattern(word)})", *(term.pattern for term in extract_terms(word.lower()))]
        patterns += [] if re.fullmatch(patterns[0], word) else [_escape_text(word)]
        pattern = "|".join(dict.fromkeys(patterns))
    return SearchTerm(word.removesuffix("."), pattern, pattern)


def _build_phrase_pattern(phrase: str) -> str:
    """A phrase matches as a substring. A short one, such as "ICE", matches whole words only."""
    pattern = _escape_text(phrase)
    return pattern if len(phrase) >= _MIN_SUBSTRING_LENGTH else _bound_text(phrase, pattern)


def _build_published_pattern(phrase: str) -> str:
    if not (words := re.findall("[A-Za-z0-9]+", phrase)):
        return rf"{_escape_text(phrase.split()[0])}|&#?\w+;"
    pattern = _PUBLISHED_GAP.join(words)
    return f"(?i){pattern}" if len(phrase) >= _MIN_SUBSTRING_LENGTH else rf"(?i)\b{pattern}(?:\b|http|pic\.)"


def _bound_term(term: SearchTerm, pattern: str) -> str:
    """A term that is too long to occur by chance also matches inside a hashtag."""
    if len(term.text) >= _MIN_SUBSTRING_LENGTH and term.text.isascii() and not term.is_measure:
        return rf"(?:\b|#\w+)(?:{pattern})(?:\b|[A-Z][A-Za-z\d]*)"
    return _bound_text(term.text, pattern)


def _escape_text(text: str) -> str:
    return "(?i:" + re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(text)) + ")"


def _bound_text(text: str, pattern: str) -> str:
    """RE2's word boundary is ASCII only, so an end of `text` has one only if it is an ASCII letter or digit."""
    start, end = (r"\b" * (character.isascii() and character.isalnum()) for character in (text[0], text[-1]))
    return f"{start}(?:{pattern}){end}"

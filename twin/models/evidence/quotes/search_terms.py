"""Convert a text into search terms: regular expressions that match its subjects under any of their names.

Every pattern is valid both in Python's `re` and in RE2, which DuckDB and Arrow use.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twin.models.evidence.quotes.subjects import TOKEN_PATTERN, find_mentions, is_abbreviation, list_names

_VOCABULARY = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
_SYNONYMS: list[list[str]] = [group.split() for group in _VOCABULARY["synonyms"]]
ACTION_VERBS: dict[str, list[str]] = _VOCABULARY["actions"]
VERBS = [verb for verbs in ACTION_VERBS.values() for verb in verbs]

BILL_NUMBER = re.compile(r"(?<![\w.'’])((?i:H\W{0,2}R|[HS]\W{0,2}(?:J\W{0,2}|Con\W{0,2})?Res)|S)\W{0,2}(\d{1,5})\b")
_PROPER_NAME = re.compile(r"\b(?:[A-Z][\w'’.-]* (?:(?:the|for|of|and|to|in|on|our|from) )*){1,9}Act\b")
_LEADING_WORDS = re.compile(r"(?:(?:Should|Would|Congress|Senate|House|[Tt]he|and|to) )*")
_WORD = re.compile(r"\$?\d(?:[\d,.]*\d)?\b|[^\W_]+")
_CAPITALIZED_PHRASE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)+\b")
_TITLES = ("president", "senator", "representative", "speaker", "justice", "judge")
_DESCRIPTIVE_NAME = re.compile(r"[a-z].* (?:to|for|on|of|in|from|by) ")
_HASHTAG_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


@dataclass(frozen=True)
class SearchTerm:
    """The patterns have no word boundaries: see `bound_pattern`."""

    text: str
    """The term as in the source text, with a listed abbreviation spelled out."""
    name_pattern: str
    """Matches the term's inflected forms and other names."""
    pattern: str
    """Also matches the phrases in which either side argues about the subject."""
    is_name: bool = False
    """Whether the term is a listed subject, a proper name or an abbreviation."""
    is_measure: bool = False
    """Whether the term is a bill's number or title."""

    @property
    def is_generic(self) -> bool:
        """Whether the term qualifies a subject and seldom identifies one."""
        return not self.is_name and bool(_GENERIC_WORD.fullmatch(self.text))


def build_word_pattern(word: str) -> str:
    """Return a lowercase pattern for `word` and the words that differ from it by a common suffix."""
    word = word.lower()
    stem = re.sub(r"(?<=\w{3})(?:ies|(?<![aeiou])y)$", "y", word)
    if stem.endswith("y") and stem[-2:-1] not in "aeiou":
        return f"{stem[:-1]}(?:y|ies|ied|ying)"
    stem = re.sub(r"(?<=\w{5})(?:ations?|ions?|ments?)$|(?<=\w{4})(?:ing|ed)$|(?<=\w{3})(?:es?|(?<![su])s)$", "", word)
    suffixes = "e|s|es|ed|ing" + ("|ions?|ations?|ments?|ates?|ated|ating|ians?|ans?|i|a" if len(stem) > 4 else "")
    if len(stem) <= 4 and word.startswith(f"{stem}e") and stem[-1] not in "xh":  # "wage" must not match "wag"
        return f"{stem}(?:es?|ed|ing)"
    return f"{stem}(?:{suffixes}|{stem[-1]}(?:ed|ing))?"


def build_verb_pattern(phrases: Iterable[str]) -> str:
    """Return a lowercase pattern for `phrases`, longest first, with the first word of each inflected."""
    parts = (phrase.partition(" ") for phrase in sorted(phrases, key=len, reverse=True))
    return "|".join(f"{build_word_pattern(verb)}{space}{rest}" for verb, space, rest in parts)


def build_name_pattern(name: str) -> str:
    """Return a pattern for `name` that ignores punctuation and a plural, and case except in an abbreviation."""
    tokens = TOKEN_PATTERN.findall(name)
    if is_abbreviation(name):
        return r"[.-]? ?".join(tokens).removesuffix("s") + "s?"
    return "(?i:" + r"\W{0,3}".join(f"{token.removesuffix('s') or token}s?" for token in tokens) + ")"


def build_bill_term(bill_type: str, number: str) -> SearchTerm:
    """Return the term for a bill number. `bill_type` is spelled in any way, such as "HJRES" or "H.J. Res."."""
    parts = re.findall(r"CON|RES|[A-Z]", bill_type.upper())
    letters = r"\W{0,2}".join(parts)
    pattern = rf"S\.? ?{number}" if parts == ["S"] else rf"(?i:{letters})\W{{0,2}}{number}"
    return SearchTerm(f"{''.join(parts)} {number}", pattern, pattern, is_name=True, is_measure=True)


def bound_pattern(pattern: str) -> str:
    return rf"\b(?:{pattern})\b"


def split_hashtags(text: str) -> str:
    """Replace each hashtag with its words: "#AbolishICE" gives "Abolish ICE"."""
    return re.sub(r"#(\w+)", lambda match: _HASHTAG_WORD_BREAK.sub(" ", match[1]), text) if "#" in text else text


_STOP_WORD = re.compile(
    "(?:" + "|".join(_VOCABULARY["stop_words"].split()) + ")(?:s|d|ed|ing)?|"
    + build_verb_pattern(verb for verb in VERBS if " " not in verb)
)  # fmt: skip
_GENERIC_WORD = re.compile(build_verb_pattern(_VOCABULARY["generic_words"].split()) + r"|\W?\d.*", re.I)
ACTION_PATTERN = f"(?i:{build_verb_pattern(VERBS)})"
_PHRASAL_VERB = re.compile(bound_pattern(build_verb_pattern(verb for verb in VERBS if " " in verb)), re.I)


def extract_terms(text: str) -> list[SearchTerm]:
    """Return the distinct terms of `text`: its names, then its other words but stop words and action verbs."""
    terms: list[SearchTerm] = []
    text = BILL_NUMBER.sub(" ", split_hashtags(text))
    for match in _PROPER_NAME.finditer(text):
        # A sentence's first word is capitalized even if it is not part of the title.
        name = re.sub(r"^\w+ the ", "", match[0]) if match.start() == 0 else match[0]
        name = _LEADING_WORDS.sub("", name, count=1)
        if name != "Act" and not any(name[m.start : m.end] == name for m in find_mentions(name)):
            terms.append(SearchTerm(name, build_name_pattern(name), build_name_pattern(name), is_name=True))
            text = text.replace(name, " ")
    for mention in reversed(find_mentions(text)):
        terms += _build_subject_terms(mention.name, mention.subject.names, mention.subject.related_phrases)
        text = f"{text[: mention.start]} {text[mention.end :]}"
    for name in [] if text.istitle() else _CAPITALIZED_PHRASE.findall(text):
        if not any(_STOP_WORD.fullmatch(word) or word in _TITLES for word in name.lower().split()):
            terms.append(SearchTerm(name, build_name_pattern(name), build_name_pattern(name), is_name=True))
            text = text.replace(name, " ")
    terms += _extract_words(_PHRASAL_VERB.sub(" ", text))
    return list({term.name_pattern: term for term in terms}.values())


def strip_opening(question: str, terms: Sequence[SearchTerm]) -> str:
    """Return `question` from its first term or action verb on, without an opening such as "What is your view on"."""
    first = re.search(bound_pattern("|".join([ACTION_PATTERN, *(term.name_pattern for term in terms)])), question)
    return question[first.start() if first else 0 :].rstrip("?")


def find_action_verbs(question: str) -> list[str]:
    """Return the base forms of the action verbs in `question`, except in an opening such as "Do you support"."""
    text = re.sub(r"\byou (?:support|oppose|favor)\b", "", question.lower())
    patterns = {verb: build_verb_pattern([verb]) for verb in VERBS}
    # A pattern starts with the verb's stem, so only those whose stem occurs are compiled.
    candidates = [verb for verb, pattern in patterns.items() if pattern.partition("(")[0] in text]
    return [verb for verb in candidates if re.search(bound_pattern(patterns[verb]), text)]


def replace_other_names(texts: Sequence[str], terms: Sequence[SearchTerm]) -> list[str]:
    """Return `texts` with every other name of one of `terms` replaced by the term, which an embedder may not equate."""
    array = pa.array(texts, pa.string())
    for term in terms:
        if term.is_name:
            array = pc.replace_substring_regex(array, bound_pattern(term.pattern), term.text)
    return array.to_pylist()


def match_pattern(texts: pa.Array, pattern: str) -> np.ndarray:
    """Return a boolean array: whether each of `texts` contains `pattern` as whole words."""
    return pc.match_substring_regex(texts, bound_pattern(pattern)).to_numpy(zero_copy_only=False)


def remove_neighbor_names(texts: Sequence[str], terms: Sequence[SearchTerm]) -> pa.Array:
    """Return `texts` with hashtags split, and without the names of other subjects that contain one of `terms`."""
    array = pa.array(map(split_hashtags, texts), pa.string())
    pattern = _build_neighbor_pattern(terms)
    return pc.replace_substring_regex(array, pattern, " ") if pattern else array


def _build_neighbor_pattern(terms: Sequence[SearchTerm]) -> str | None:
    """Return a pattern for the proper names of other subjects that contain a term, such as "Medicare for All"."""
    any_term = re.compile(bound_pattern("|".join(term.pattern for term in terms)))
    names = [
        name
        for name in list_names()
        if name[0].isupper() and name.split()[-1].istitle() and any_term.search(name) and any_term.sub("", name).strip()
    ]
    own_words = " ".join(term.text for term in terms).lower()
    names = [name for name in names if not all(word in own_words for word in TOKEN_PATTERN.findall(name.lower()))]
    return bound_pattern("|".join(map(build_name_pattern, names))) if names else None


def _build_subject_terms(name: str, names: Sequence[str], related_phrases: Sequence[str]) -> list[SearchTerm]:
    """Return one term, or one per word if `name` is a description whose words may be reordered ("aid to Ukraine")."""
    name_pattern = "|".join(map(build_name_pattern, sorted(names, key=len, reverse=True)))
    pattern = "|".join([name_pattern, *map(build_name_pattern, related_phrases)])
    if _DESCRIPTIVE_NAME.match(name):
        return [
            SearchTerm(word.text, f"{name_pattern}|{word.pattern}", f"{pattern}|{word.pattern}")
            for word in _extract_words(name)
        ]
    return [SearchTerm(names[0] if is_abbreviation(name) else name, name_pattern, pattern, is_name=True)]


def _extract_words(text: str) -> Iterator[SearchTerm]:
    for word in _WORD.findall(text):
        if word[0] == "$" or word[0].isdigit():
            pattern = re.escape(word.removeprefix("$"))
        elif _STOP_WORD.fullmatch(word.lower()) or len(word) < 2:
            continue
        elif is_abbreviation(word) and not text.isupper():
            pattern = build_name_pattern(word)
        else:
            word_pattern = build_word_pattern(word)
            group = next((group for group in _SYNONYMS if any(re.fullmatch(word_pattern, w) for w in group)), [word])
            pattern = f"(?i:{'|'.join(map(build_word_pattern, group))})"
        yield SearchTerm(word, pattern, pattern, is_name=is_abbreviation(word) and not text.isupper())

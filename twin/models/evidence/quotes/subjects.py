"""Find the subjects that a text mentions, and their other names, in the model-labelled list `subjects.txt`."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

TOKEN_PATTERN = re.compile(r"[^\W_]+")
_AMBIGUOUS_PREFIX = "~"


@dataclass(frozen=True)
class Subject:
    names: tuple[str, ...]
    """Interchangeable names, such as "Affordable Care Act", "ACA" and "Obamacare"."""
    related_phrases: tuple[str, ...]
    """Phrases of either side that imply the subject without naming it, such as "Second Amendment" for gun control."""


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` matches `name`, one of `subject.names`, or is an ambiguous name that stands for `name`."""

    start: int
    end: int
    name: str
    subject: Subject


def find_other_names(text: str) -> list[str]:
    """Return the other names, then the related phrases, of each subject that `text` mentions."""
    mentions = find_mentions(text)
    phrases = (phrase for mention in mentions for phrase in mention.subject.names + mention.subject.related_phrases)
    matched_names = {mention.name for mention in mentions}
    return [phrase for phrase in dict.fromkeys(phrases) if phrase not in matched_names]


def find_mentions(text: str) -> list[Mention]:
    """Return the non-overlapping mentions in `text`, in order. Of overlapping names, the longest is matched."""
    subjects = _load_subjects()
    tokens = list(TOKEN_PATTERN.finditer(text))
    keys = [_normalize_token(token[0]) for token in tokens]
    mentions: list[Mention] = []
    for length in range(min(len(tokens), max(map(len, subjects))), 0, -1):
        for index in range(len(tokens) - length + 1):
            if entry := subjects.get(tuple(keys[index : index + length])):
                start, end = tokens[index].start(), tokens[index + length - 1].end()
                (name, subject), spelling = entry, text[start:end]
                is_match = is_abbreviation(spelling) or not is_abbreviation(name)
                if name.startswith(_AMBIGUOUS_PREFIX):
                    is_match = name[1:] in (spelling, spelling[0].lower() + spelling[1:])
                    name = subject.names[0]
                if is_match and all(end <= other.start or other.end <= start for other in mentions):
                    mentions.append(Mention(start, end, name, subject))
    return sorted(mentions, key=lambda mention: mention.start)


def replace_ambiguous_names(text: str) -> str:
    """Return `text` with each ambiguous name, such as "weed", replaced by its subject's first name."""
    for mention in reversed(find_mentions(text)):
        if _normalize_name(text[mention.start : mention.end]) != _normalize_name(mention.name):
            text = text[: mention.start] + mention.name + text[mention.end :]
    return text


def list_names() -> list[str]:
    return [name for name, _ in _load_subjects().values() if not name.startswith(_AMBIGUOUS_PREFIX)]


def is_abbreviation(name: str) -> bool:
    """Return whether `name` is in capitals, apart from a plural "s"."""
    return name.removesuffix("s").isupper()


def _normalize_token(token: str) -> str:
    return token.removesuffix("s").lower()


def _normalize_name(name: str) -> tuple[str, ...]:
    return tuple(map(_normalize_token, TOKEN_PATTERN.findall(name)))


@cache
def _load_subjects() -> dict[tuple[str, ...], tuple[str, Subject]]:
    """Map the normalized tokens of each name to (name, subject)."""
    subjects = {}
    for line in files(__package__).joinpath("subjects.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            names, _, phrases = line.partition(" | ")
            searched_names = tuple(name for name in names.split("; ") if not name.startswith(_AMBIGUOUS_PREFIX))
            subject = Subject(searched_names, tuple(filter(None, phrases.split("; "))))
            for name in names.split("; "):
                subjects[_normalize_name(name)] = name, subject
    return subjects

"""Find the statements and new bills that match a watched subject."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from retrieval.passages import MAX_PASSAGE_LENGTH, split_passages
from twin.models.evidence.quotes.search_terms import (
    BILL_NUMBER,
    bound_pattern,
    build_bill_term,
    extract_terms,
    split_hashtags,
)
from twin.store.queries import digest
from twin.workflows.watchlist.changes import Change, PeriodRecords
from twin.workflows.watchlist.legislation import describe_introduction

_QUOTED_PHRASE = re.compile(r'["“]([^"“”]*)["”]')
_MAX_SPAN = 120
"""The most characters that may separate the terms of a subject, which otherwise belong to different topics."""
_MAX_MENTIONS = 3


class SubjectMatcher:
    """Matches a text that has every term of `subject`, in any inflection or listed name. A quoted phrase is exact."""

    def __init__(self, subject: str) -> None:
        phrases, text = _QUOTED_PHRASE.findall(subject), _QUOTED_PHRASE.sub(" ", subject)
        terms = [build_bill_term(*match.groups()) for match in BILL_NUMBER.finditer(text)] + extract_terms(text)
        exact_patterns = [_build_phrase_pattern(phrase) for phrase in phrases if re.search(r"\w", phrase)]
        self._literal = re.compile(bound_pattern(_build_phrase_pattern(subject.removesuffix("s")) + "s?"))
        self.patterns = [term.pattern for term in terms] + exact_patterns or [_build_phrase_pattern(subject)]
        """Without word boundaries, so that the store's scan also matches inside a hashtag."""
        self._expressions = [re.compile(bound_pattern(pattern)) for pattern in self.patterns]

    def count_mentions(self, text: str) -> int:
        """The occurrences of the first term that have every other term within `_MAX_SPAN` characters."""
        text = split_hashtags(text)
        first, *others = ([match.start() for match in pattern.finditer(text)] for pattern in self._expressions)
        return sum(
            all(any(abs(start - anchor) <= _MAX_SPAN for start in starts) for starts in others) for anchor in first
        )

    def score_text(self, text: str) -> float:
        """0 if `text` does not match. Higher for repeated mentions, and for the subject's own wording early on."""
        literal, mention_count = self._literal.search(text), min(self.count_mentions(text), _MAX_MENTIONS)
        return mention_count and mention_count + (3 - literal.start() / len(text) if literal else 0)


def list_subject_changes(records: PeriodRecords, subject: str, days: Collection[date]) -> Iterator[Change]:
    """The new bills whose official title matches `subject`, and the matching statements of `days`."""
    matcher = SubjectMatcher(subject)
    for bill in records.introductions:
        if matcher.count_mentions(bill["official_title"]):
            sponsor = f"{records.format_member(bill['sponsor'])} introduced " if bill["sponsor"] else ""
            yield describe_introduction(bill, sponsor + records.format_bill(bill["bill_id"]))
    for row in digest.query_statements(records.snapshot, days, matcher.patterns) if days else ():
        words, bioguide = row["words"], row["bioguide"]
        if matcher.count_mentions(words):
            passages = split_passages([words]).texts if len(words) > MAX_PASSAGE_LENGTH else [words]
            excerpt = " ".join(max(passages or [words], key=matcher.score_text).split())
            text = f"{records.format_member(bioguide)}, in a {row['kind']}: “{excerpt}”"
            is_passing_mention = excerpt != " ".join(words.split()) and matcher.count_mentions(words) < _MAX_MENTIONS
            priority = (
                matcher.score_text(excerpt) - 3 * is_passing_mention + 0.5 * (bioguide in records.watched_members)
            )
            identity = bioguide, row["day"], excerpt
            yield Change(identity, row["day"], "statement", text, row["url"], [bioguide], priority)


def diversify_statements(records: PeriodRecords, changes: list[Change]) -> list[Change]:
    """Reassign the statements' priorities so that the top ones alternate between parties and repeat no speaker."""
    speaker_counts, side_counts, priorities = Counter[str](), Counter[str | None](), {}
    for change in sorted(
        (c for c in changes if c.type == "statement"), key=lambda c: (c.priority, c.day), reverse=True
    ):
        side = records.get_side(bioguide := change.members[0])
        priorities[change.key] = change.priority / 100 - side_counts[side] - len(changes) * speaker_counts[bioguide]
        side_counts[side] += not speaker_counts[bioguide]
        speaker_counts[bioguide] += 1
    return [replace(change, priority=priorities.get(change.key, change.priority)) for change in changes]


def _build_phrase_pattern(phrase: str) -> str:
    """Ignores case and punctuation. Valid in both Python's `re` and RE2, since it has only word characters."""
    return "(?i:" + r"\W{0,3}".join(re.findall(r"\w+", phrase)) + ")"

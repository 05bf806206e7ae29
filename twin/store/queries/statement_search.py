"""Keyword search of members' own words, as of a snapshot's day."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import pyarrow as pa

from twin.store.cache.memory import cache_latest_result
from twin.store.snapshot import Snapshot

_MAX_POSTS, _MAX_OTHER_STATEMENTS = 10, 4
_LONG_STATEMENT_LENGTH = 1000
_SAMPLE_SIZE, _SAMPLE_LENGTH = 20_000, 280


@dataclass(frozen=True)
class KeywordFilter:
    """Every pattern is an RE2 regular expression."""

    required_pattern: str
    weights: Mapping[str, float]
    """By pattern. The weights of the patterns that a statement matches must sum to at least `min_weight`."""
    min_weight: float
    preferred_patterns: Sequence[str]
    """Statements that match more of them rank first; ties go to the higher weight, then to the later statement."""
    since: date = date.min


def query_matching_statements(
    snapshot: Snapshot, bioguides: Collection[str], keywords: KeywordFilter
) -> list[dict[str, Any]]:
    """The `bioguide`, `date`, `kind`, `words`, `url` and `title` of each member's top-ranked statements.

    A member has at most `_MAX_POSTS` posts and `_MAX_OTHER_STATEMENTS` statements of other kinds. A long statement that
    matches `required_pattern` only once, and not in its title, mentions the subject in passing and is excluded.
    """
    patterns = {f"pattern_{index}": pattern for index, pattern in enumerate(keywords.weights)}
    weight_sql = " + ".join(
        f"if(regexp_matches(words, ${name}), {keywords.weights[pattern]:f}, 0)" for name, pattern in patterns.items()
    )
    preferred = {f"preferred_{index}": pattern for index, pattern in enumerate(keywords.preferred_patterns)}
    rank_sql = " + ".join(f"regexp_matches(words, ${name})::int" for name in preferred)
    return snapshot._store.query_rows(
        f"""with matches as materialized (
            select bioguide, said_on as date, kind, words, url, title, fingerprint from statements
            where said_on >= $since and said_on < $as_of and bioguide in (select unnest($members))
                and regexp_matches(words, $required))
        select * exclude (fingerprint, weight) from (select *, {weight_sql} as weight from matches)
        where weight >= $min_weight and (
            strlen(words) < {_LONG_STATEMENT_LENGTH} or regexp_matches(coalesce(title, ''), $required)
            or len(regexp_extract_all(words, $required)) > 1)
        qualify row_number() over (
            partition by bioguide, kind = 'post'
            order by {rank_sql} desc, weight desc, date desc, fingerprint, url
        ) <= if(kind = 'post', {_MAX_POSTS}, {_MAX_OTHER_STATEMENTS})
        order by bioguide, date desc, fingerprint, url""",
        as_of=snapshot.as_of,
        since=keywords.since,
        members=list(bioguides),
        required=keywords.required_pattern,
        min_weight=keywords.min_weight,
        **preferred,
        **patterns,
    )


def query_pattern_frequencies(snapshot: Snapshot, patterns: Sequence[str]) -> list[float]:
    """The share of statements that match each RE2 pattern, in the openings of a fixed sample."""
    parameters = {f"pattern_{index}": pattern for index, pattern in enumerate(patterns)}
    columns = ", ".join(f"coalesce(avg(regexp_matches(opening, ${name})::int), 0) as {name}" for name in parameters)
    (row,) = snapshot._store.query_rows(
        f"select {columns} from openings", openings=_query_sample(snapshot), **parameters
    )
    return list(row.values())


@cache_latest_result
def _query_sample(snapshot: Snapshot) -> pa.Table:
    return snapshot._store.query_table(
        f"""select left(words, {_SAMPLE_LENGTH}) as opening from statements
        where fingerprint % $step = 0 and said_on < $as_of""",
        as_of=snapshot.as_of,
        step=1 + sum(count for count, _ in snapshot.digests.values()) // _SAMPLE_SIZE,
    )

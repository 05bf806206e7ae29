"""Count statements by month, by member and by the paper's six topics."""

from collections import Counter, defaultdict
from datetime import date
from typing import TypedDict

import pyarrow as pa

from twin.errors import TwinError
from twin.models.evidence.topics import TOPICS, TopicClassifier
from twin.store.queries import browsing
from twin.store.queries.lookup import find_member, require_members
from twin.store.snapshot import Snapshot
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.selection import get_tomorrow
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

_STATEMENT_KINDS = {"posts": ["post"], "speeches": ["speech"], "releases": ["release"]}
_STATEMENT_KINDS["all"] = [kind for (kind,) in _STATEMENT_KINDS.values()]
_ACCURACY_NOTE = "The topics are model-labelled, and about one statement in three is put in the wrong one."


class MonthCount(TypedDict):
    month: date
    statements: int


class MemberCount(TypedDict):
    bioguide: str
    name: str
    statements: int


class YearShares(TypedDict):
    """`statements` counts the labelled statements only; `shares` are fractions of it, by topic."""

    year: int
    statements: int
    shares: dict[str, float]


class TopicsSummary(Summary):
    """`member` is None for all members. `topics` has the statement count of each topic."""

    member: MemberRow | None
    kind: str
    statements: int
    unlabelled: int
    topics: dict[str, int]
    per_month: list[MonthCount]
    per_year: list[YearShares]
    per_member: list[MemberCount]
    embedder: str


@translate_errors()
def topics(workspace: Workspace, member: str | None = None, *, kind: str = "posts") -> Result[TopicsSummary]:
    """Return one row per month and topic. `kind` is "posts", "speeches", "releases" or "all"."""
    store, kind = workspace.store, kind.lower()
    if kind not in _STATEMENT_KINDS:
        raise TwinError(f"There is no kind {kind!r}. Choose from {', '.join(_STATEMENT_KINDS)}.")
    require_members(store)
    author = Snapshot(store, get_tomorrow()).load_members()[find_member(store, member)] if member else None
    bioguide, kind_label = author.bioguide if author else None, "statements" if kind == "all" else kind
    if not (member_counts := browsing.count_member_statements(store, _STATEMENT_KINDS[kind], bioguide)):
        remedy = "Run `twin update`" + ", or try --kind all" * (kind != "all")
        raise TwinError(f"No {kind_label}{f' of {author.name}' if author else ''} are on file. {remedy}.")
    workspace.refresh_index()
    retriever = workspace.build_retriever(get_tomorrow(), workspace.embedder, False)
    classified = TopicClassifier(retriever).classify_statements([bioguide] if bioguide else None)
    labels = pa.table({column: classified[column].copy() for column in ("key", "topic")})
    count_rows = browsing.count_monthly_statements(store, labels, _STATEMENT_KINDS[kind], bioguide)
    month_totals, topics_by_month = Counter[date](), defaultdict[date, Counter[str]](Counter)
    topics_by_year = defaultdict[int, Counter[str]](Counter)
    for month, topic_index, statement_count in map(dict.values, count_rows):
        month_totals[month] += statement_count
        if topic_index is not None:
            topics_by_month[month][TOPICS[topic_index]] += statement_count
            topics_by_year[month.year][TOPICS[topic_index]] += statement_count
    topic_totals = {topic: sum(counts[topic] for counts in topics_by_year.values()) for topic in TOPICS}
    summary: TopicsSummary = {
        "member": describe_member(author) if author else None,
        "kind": kind_label,
        "statements": month_totals.total(),
        "unlabelled": month_totals.total() - sum(topic_totals.values()),
        "topics": topic_totals,
        "per_month": [{"month": month, "statements": count} for month, count in month_totals.items()],
        "per_year": [
            {"year": year, "statements": counts.total(), "shares": _compute_shares(counts)}
            for year, counts in topics_by_year.items()
        ],
        "per_member": [
            {"bioguide": row["bioguide"], "name": row["name"], "statements": row["statements"]} for row in member_counts
        ],
        "embedder": workspace.embedder.name,
        "notes": [*workspace.get_notes(), _ACCURACY_NOTE],
    }
    rows = [
        {"month": month, "topic": topic, "statements": counts[topic], "share": share}
        for month, counts in topics_by_month.items()
        for topic, share in _compute_shares(counts).items()
    ]
    return Result.from_rows("topics", summary, rows)


def _compute_shares(topic_counts: Counter[str]) -> dict[str, float]:
    return {topic: round(topic_counts[topic] / topic_counts.total(), 4) for topic in TOPICS}

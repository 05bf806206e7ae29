"""Format a search's finding, and split its rows' text for highlighting, for text, charts and pages."""

import re
from typing import TYPE_CHECKING

from twin.phrases import format_truncated
from twin.render.wording import Row, format_member

if TYPE_CHECKING:  # every command imports this module, and the workflows are slow to import
    from twin.workflows.search.statements import SearchSummary

_MAX_OTHER_NAMES = 8


def format_finding(summary: "SearchSummary") -> str:
    query, count, member_count = format_query(summary), summary["matches"], summary["members"]
    if not count:
        return f"No statement matches {query}."
    first, last = summary["first_date"], summary["last_date"]
    return (
        f"{count:,} statement{'s' * (count > 1)} by {member_count:,} member{'s' * (member_count > 1)}"
        f" match{'es' * (count == 1)} {query}, " + (f"on {first}." if first == last else f"from {first} to {last}.")
    )


def format_query(summary: "SearchSummary") -> str:
    """Quotation marks mean an exact phrase, so the search has only those that were typed."""
    query = summary["query"]
    return query if re.search('["“”]', query) else f"a search for {query}"


def list_explanations(summary: "SearchSummary") -> list[str]:
    lines = []
    if other_names := summary["other_names"]:
        lines.append(f"Also searched for: {format_truncated(other_names, _MAX_OTHER_NAMES, '; ')}.")
    if summary["similar"]:
        lines.append(f"Few have all the words, so the count includes {summary['similar']} of similar meaning.")
    if summary["by"] and summary["matches"]:
        lines.append("The share is of the group's own statements on file, which are not everything that it said.")
    return lines


def split_highlights(text: str, pattern: str) -> list[tuple[str, bool]]:
    """The pieces of `text` in order, each with whether it matches `pattern`, which has no capturing group."""
    pieces = re.split(f"({pattern})", text)
    return [(piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece]


def format_group(row: Row, by: str | None) -> str:
    return (
        format_member(row)
        if by == "member"
        else f"{row['month']:%Y-%m}"
        if by == "month"
        else row["party"] or "Unknown"
    )


def format_share(share: float) -> str:
    return "under 0.01%" if 0 < share < 0.00005 else f"{share:.2%}"


def format_source(row: Row) -> str:
    title = f", “{row['title']}”" if row["title"] else ""
    return f"{row['kind'].capitalize()}, {row['date']}{title}" + " (similar meaning)" * (row["match"] == "similar")


def format_bill_date(bill: Row) -> str:
    if bill["enacted_on"]:
        return f"Became law {bill['enacted_on']}"
    if bill["last_vote"]:
        return f"Last vote {bill['last_vote']}"
    return f"Introduced {bill['introduced_on']}" if bill["introduced_on"] else ""

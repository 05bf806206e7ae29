"""Search members' own words and the bills, and count the matches by member, party or month."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from typing import Any, TypedDict

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.identifiers.bill_citations import format_ordinal
from ingest.identifiers.congresses import get_start_date
from ingest.tables.enumerations import ENUMERATIONS, normalize_value
from twin.errors import TwinError
from twin.store.database import Store
from twin.store.queries import statement_matches
from twin.store.queries.bill_search import BillMatch, count_bills_by_congress, query_bills
from twin.store.queries.lookup import find_member, require_members
from twin.store.queries.statement_matches import StatementFilter
from twin.store.snapshot import Snapshot
from twin.workflows.search.bill_names import build_bill_name_pattern, build_wording_pattern
from twin.workflows.search.excerpts import extract_excerpts
from twin.workflows.search.query import SearchQuery, parse_query
from twin.workflows.search.ranking import find_similar_passages, label_matches, rank_matches
from twin.workflows.search.scan import scan_statements
from twin.workflows.selection import get_tomorrow, parse_chamber, parse_date
from twin.workspace.result import Result, Summary
from twin.workspace.workspace import Workspace, translate_errors

KINDS = {"posts": "post", "speeches": "speech", "releases": "release"}
GROUPS = ("member", "party", "month")
_SORT_ORDERS = ("relevance", "date")
_MEMBER_COLUMNS = ["bioguide", "name", "party", "state", "chamber"]
_COLUMNS = [*_MEMBER_COLUMNS, "date", "kind", "title", "text", "url", "match"]
_NEWEST_FIRST = [("date", "descending"), ("fingerprint", "ascending"), ("url", "ascending")]
_MIN_WORD_MATCHES = 10
_MAX_BILLS = 50
_MIN_LOADED_SHARE = 0.05  # of the largest Congress's bills; a smaller count is from fetching single bills


class AppliedFilters(TypedDict):
    """`members` are bioguide IDs. The dates include the limits of a Congress that the search names."""

    members: list[str]
    party: str | None
    state: str | None
    chamber: str | None
    kind: str | None
    since: date | None
    as_of: date | None


class SearchSummary(Summary):
    """`matches` counts statements, of which `similar` match in meaning only; `members` counts their authors.

    `bills` has the best of `bill_count`. `pattern` is a regular expression for the matched words in a row's `text`.
    """

    query: str
    matches: int
    similar: int
    members: int
    first_date: date | None
    last_date: date | None
    by: str | None
    filters: AppliedFilters
    other_names: list[str]
    pattern: str
    bills: list[BillMatch]
    bill_count: int
    unloaded_congress: int | None


@translate_errors()
def search_statements(
    workspace: Workspace,
    text: str,
    *,
    members: str | Sequence[str] = (),
    party: str | None = None,
    state: str | None = None,
    chamber: str | None = None,
    kind: str | None = None,
    since: date | str | None = None,
    as_of: date | str | None = None,
    by: str | None = None,
    sort: str = "relevance",
) -> Result[SearchSummary]:
    """Return one row per matching statement, best first, or one row per group of `by`. `text` is never stored.

    A phrase in quotation marks is exact. `kind` is "posts", "speeches" or "releases"; `by` is "member", "party" or
    "month"; `sort` is "relevance" or "date". Raises TwinError for an invalid argument.
    """
    store, query = workspace.store, parse_query(text)
    by, sort = _parse_choice("grouping", by, GROUPS), _parse_choice("sort order", sort, _SORT_ORDERS) or "relevance"
    since, as_of = parse_date(since), parse_date(as_of)
    if since and as_of and since >= as_of:
        raise TwinError(f"The date range is empty: since ({since}) must be before as-of ({as_of}).")
    require_members(store)
    snapshot = Snapshot(store, bills_as_of := as_of or get_tomorrow())
    filters = StatementFilter(
        [find_member(store, name) for name in ([members] if isinstance(members, str) else members)],
        _parse_party(snapshot, party),
        _parse_state(state),
        parse_chamber(chamber),
        _parse_kind(kind),
        since,
    )
    unloaded_congress, coverage_notes = _check_coverage(workspace, snapshot, query, filters)
    if query.congress:
        filters = replace(filters, since=max(since or date.min, get_start_date(query.congress)))
        as_of = min(snapshot.as_of, get_start_date(query.congress + 1))
        snapshot = snapshot.rewind_to(as_of)
    statements = scan_statements(snapshot, filters, query)
    with ThreadPoolExecutor(1) as pool:  # unlike the scan, neither of these steps fills two cores
        bill_search = pool.submit(_search_bills, store, bills_as_of, query)
        matches = _build_matches(workspace, snapshot, filters, query, statements, not by and sort == "relevance")
        bills, bill_count = bill_search.result()
    dates = pc.min_max(matches["date"]).as_py()
    summary: SearchSummary = {
        "query": text.strip(),
        "matches": len(matches),
        "similar": len(matches.filter(pc.field("match") == "similar")),
        "members": len(matches["bioguide"].unique()),
        "first_date": dates["min"],
        "last_date": dates["max"],
        "by": by,
        "filters": {
            "members": filters.members,
            "party": filters.party,
            "state": filters.state,
            "chamber": filters.chamber,
            "kind": filters.kind,
            "since": filters.since,
            "as_of": as_of,
        },
        "other_names": query.other_names,
        "pattern": "|".join(query.patterns),
        "bills": bills,
        "bill_count": bill_count,
        "unloaded_congress": unloaded_congress,
        "notes": [*workspace.get_notes(), *coverage_notes],
    }
    if not by:
        return Result("search", summary, matches)
    totals = statement_matches.count_searched_statements(snapshot, filters, by)
    return Result("search counts", summary, _count_matches(matches, by, totals))


def _search_bills(store: Store, as_of: date, query: SearchQuery) -> tuple[list[BillMatch], int]:
    return query_bills(
        store,
        as_of,
        query.congress,
        number=query.bill_number,
        name_pattern=build_bill_name_pattern(query.text),
        wording_pattern=build_wording_pattern(query.text),
        patterns=query.name_patterns,
        prefilter=query.prefilter,
        limit=_MAX_BILLS,
    )


def _build_matches(
    workspace: Workspace,
    snapshot: Snapshot,
    filters: StatementFilter,
    query: SearchQuery,
    statements: pa.Table,
    is_ranked: bool,
) -> pa.Table:
    """Excerpts of `statements`, and the index's similar passages if those are few and `query` has no phrase."""
    matches = label_matches(extract_excerpts(statements, query), query).sort_by(_NEWEST_FIRST)
    if is_ranked:
        matches = rank_matches(workspace, matches, query)
    if len(matches) >= _MIN_WORD_MATCHES or query.phrases or query.bill_number:
        return matches.select(_COLUMNS)
    similar = find_similar_passages(workspace, snapshot, filters, query.text, {*matches["fingerprint"].to_pylist()})
    matches = pa.concat_tables([matches.select(_COLUMNS), similar.select(_COLUMNS)])
    return matches if is_ranked else matches.sort_by(_NEWEST_FIRST[:1])


def _count_matches(matches: pa.Table, by: str, totals: dict[Any, int]) -> pa.Table:
    """`matches` are newest first, so a member has their latest seat. `totals` are the statement counts by group."""
    key = "bioguide" if by == "member" else by
    matches = matches.append_column("month", pc.floor_temporal(matches["date"], unit="month"))
    seat_columns = _MEMBER_COLUMNS[1:] if by == "member" else []
    aggregations = [([], "count_all"), *((name, "first") for name in seat_columns)]
    aggregations += [("bioguide", "count_distinct")] * (by != "member")
    groups = matches.group_by(key, use_threads=False).aggregate(aggregations)
    names = {"count_all": "matches", "bioguide_count_distinct": "members"}
    groups = groups.rename_columns([names.get(name, name.removesuffix("_first")) for name in groups.column_names])
    rows = sorted(groups.to_pylist(), key=lambda row: (-row["matches"], str(row[key])))
    if by == "month" and rows:
        by_month = {row["month"]: row for row in rows}
        months = [month for month in sorted({*totals, *by_month}) if min(by_month) <= month <= max(by_month)]
        rows = [by_month.get(month, {"month": month, "matches": 0, "members": 0}) for month in months]
    for row in rows:  # a phrase may match a statement that has no stored own words, and so is not in `totals`
        row["statements"] = max(totals.get(row[key], 0), row["matches"])
        row["share"] = row["matches"] / row["statements"]
    fields = groups.select([key, *(seat_columns or ["members"]), "matches"]).schema
    return pa.Table.from_pylist(rows, pa.schema([*fields, ("statements", pa.int64()), ("share", pa.float64())]))


def _check_coverage(
    workspace: Workspace, snapshot: Snapshot, query: SearchQuery, filters: StatementFilter
) -> tuple[int | None, list[str]]:
    """The Congress that `query` names if it is not loaded, and notes on what the workspace lacks for this search."""
    notes, unloaded_congress = [], None
    if query.congress:
        counts = count_bills_by_congress(workspace.store)
        loaded = [congress for congress, count in counts.items() if count >= _MIN_LOADED_SHARE * max(counts.values())]
        if query.congress not in loaded:
            unloaded_congress = query.congress
            notes.append(
                f"The {format_ordinal(query.congress)} Congress is not loaded. The workspace has "
                + (f"the bills of these: {', '.join(map(format_ordinal, loaded))}." if loaded else "no bills.")
            )
    last_dates = statement_matches.query_last_dates(snapshot)
    label = next((plural for plural, kind in KINDS.items() if kind == filters.kind), "statements")
    last_date = last_dates.get(filters.kind) if filters.kind else max(last_dates.values(), default=None)
    if not last_date:
        notes.append(f"The workspace has no {label} from before {snapshot.as_of}.")
    elif filters.since and filters.since > last_date:
        notes.append(f"The workspace's {label} end on {last_date}, before the first day of this search.")
    return unloaded_congress, notes


def _parse_choice(label: str, value: str | None, choices: Collection[str]) -> str | None:
    by_spelling = {choice.lower(): choice for choice in choices}
    if value and value.strip().lower() not in by_spelling:
        raise TwinError(f"There is no {label} {value!r}. Choose from {', '.join(choices)}.")
    return by_spelling[value.strip().lower()] if value else None


def _parse_kind(kind: str | None) -> str | None:
    if kind and kind.lower() in KINDS.values():
        return kind.lower()
    return KINDS.get(_parse_choice("kind", kind, [*KINDS, "all"]) or "all")


def _parse_party(snapshot: Snapshot, party: str | None) -> str | None:
    if not party:
        return None
    parties, standard_name = statement_matches.query_parties(snapshot), ENUMERATIONS["party"].get_value(party)
    return _parse_choice("party", standard_name if standard_name in parties else party, parties)


def _parse_state(state: str | None) -> str | None:
    try:
        return normalize_value("state", state)
    except IngestError as error:
        raise TwinError(f"There is no state {state!r}. Give a name or a postal code, such as Maine or ME.") from error

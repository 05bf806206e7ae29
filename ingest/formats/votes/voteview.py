"""Parse Voteview's tables. `votes` uses Voteview's ids, which `members` and `rollcalls` map to official ids."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time

import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError
from ingest.formats.fields import build_bill_id
from ingest.formats.votes.rollcalls import (
    SUSPENSION_PATTERN,
    build_amendment,
    build_rollcall,
    classify_question,
    normalize_rollcall,
)
from ingest.tables.batches import Batch, Row
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import Layout
from ingest.text.dates import EASTERN
from ingest.text.normalization import normalize_heading

_LAYOUTS = (
    Layout.from_spec(
        "members",
        "congress:integer icpsr:integer chamber:chamber_or_president bioguideid:member partycode:integer",
        required="congress icpsr chamber bioguideid partycode",
    ),
    Layout.from_spec(
        "rollcalls",
        "congress:integer chamber:chamber rollnumber:integer date:date session:integer"
        " clerkrollnumber:integer billnumber voteresult votedesc votequestion majorityrequirement"
        " dtldesc",
        required="congress chamber rollnumber date",
    ),
    Layout.from_spec(
        "votes",
        "congress:integer chamber:chamber_or_president rollnumber:integer icpsr:integer castcode:cast_code",
        required="congress chamber rollnumber icpsr castcode",
    ),
)
# Indexed by cast code. Paired and announced positions (2 to 5) were not cast and are excluded from tallies.
_POSITIONS = pa.array([None, "Yea", *["Not Voting"] * 4, "Nay", "Present", "Present", "Not Voting"])
_PARTIES = {100: "D", 200: "R"}


def find_layout(headings: Iterable[str]) -> Layout | None:
    names = set(map(normalize_heading, headings))
    return next((layout for layout in _LAYOUTS if layout.identifying_columns <= names), None)


def read_voteview(table: pa.Table, layout: Layout, day_first: bool | None) -> Iterator[Batch]:
    rows = coerce_table(table.rename_columns(list(map(normalize_heading, table.column_names))), layout, day_first)
    if layout.name == "members":
        yield Batch("voteview_members", list(map(_parse_member, rows.to_pylist())))
    elif layout.name == "rollcalls":
        yield from _read_rollcalls(rows.to_pylist())
    else:
        votes = {
            "rollcall_key": _build_keys(rows, "congress", "chamber", "rollnumber"),
            "member_key": _build_keys(rows, "congress", "icpsr"),
            "position": _POSITIONS.take(rows["castcode"]),
        }
        yield Batch("voteview_votes", pa.table(votes))


def _parse_member(row: Row) -> Row:
    """Voteview lists the President with pseudo-votes; an empty `id` excludes them."""
    return {
        "key": f"{row['congress']}-{row['icpsr']}",
        "id": "" if row["chamber"] == "president" else row["bioguideid"],
        "party": _PARTIES.get(row["partycode"], "I"),
    }


def _read_rollcalls(rows: list[Row]) -> Iterator[Batch]:
    last_rollnumbers = {
        _get_measure_key(row): row["rollnumber"] for row in sorted(rows, key=lambda row: row["rollnumber"] or 0)
    }
    rollcalls, id_mappings, amendments, skipped = [], [], [], Counter[str]()
    for row in rows:
        if not (row["session"] and row["clerkrollnumber"]):
            skipped["no official roll number"] += 1
            continue
        rollcall = _parse_rollcall(row, last_rollnumbers[_get_measure_key(row)] == row["rollnumber"])
        try:
            rollcalls.append(normalize_rollcall(rollcall))
        except IngestError as error:
            skipped[str(error)] += 1
            continue
        key = f"{row['congress']}-{row['chamber']}-{row['rollnumber']}"
        id_mappings.append({"key": key, "id": rollcall["rollcall_id"]})
        if (row["chamber"], row["votequestion"]) == ("senate", "On the Amendment"):
            amendments += build_amendment(rollcall["rollcall_id"], row["votedesc"])
    yield Batch("rollcalls", rollcalls, skipped)
    yield Batch("voteview_rollcalls", id_mappings)
    yield Batch("amendments", amendments)


def _get_measure_key(row: Row) -> tuple[int, str, str | None]:
    return row["congress"], row["chamber"], row["billnumber"]


def _parse_rollcall(row: Row, is_last_on_measure: bool) -> Row:
    congress, held_at = row["congress"], datetime.combine(row["date"], time(), EASTERN)
    question, subject = row["votequestion"] or "", row["votedesc"] or ""
    if question == "On the Motion" and row["chamber"] == "senate":
        motion = _identify_motion(row, is_last_on_measure)
        question = f"{question} ({motion})" if motion else question
    category = classify_question(question, subject if row["chamber"] == "house" else "")
    is_suspension = re.match(SUSPENSION_PATTERN, question, re.I)
    needs_two_thirds = is_suspension or category in ("veto-override", "treaty", "conviction")
    return build_rollcall(row["chamber"], congress, row["session"], row["clerkrollnumber"], held_at) | {
        "question": ": ".join(filter(None, (question, subject))) or None,
        "category": category,
        "bill_id": build_bill_id(congress, row["billnumber"] or ""),
        "requires": row["majorityrequirement"] or ("2/3" if needs_two_thirds else None),
        "result": row["voteresult"],
        "secondhand": True,
    }


def _identify_motion(row: Row, is_last_on_measure: bool) -> str | None:
    """The motion named in the row's descriptions, else a concurrence inferred from the vote order, else None.

    Recent files describe only the bill. A concurrence ends the Senate's action on a bill, whereas any other motion
    that is agreed to is nearly always followed by another roll call on it.
    """
    for description in (row["dtldesc"], row["votedesc"]):
        if re.match(r"(?i)(\S+ ){0,3}?Motion to ", description or ""):
            return str(description)
        if re.match(r"(?i)To (concur|recede) ", description or ""):
            return f"Motion {description}"
    is_bill = re.fullmatch(r"(HR|S|[HS]JRES)\d+", row["billnumber"] or "")
    is_agreed_to = row["voteresult"] == "Motion Agreed to"
    return "Motion to Concur, inferred" if is_bill and is_agreed_to and is_last_on_measure else None


def _build_keys(rows: pa.Table, *column_names: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*(rows[name].cast(pa.string()) for name in column_names), "-")

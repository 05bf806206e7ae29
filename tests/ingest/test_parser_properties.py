"""Seeded property tests of the file, date and bill id parsers."""

import csv
import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.errors import IngestError
from ingest.formats.billstatus import BILL_TYPES
from ingest.identifiers.bill_ids import parse_bill_id
from ingest.readers.documents import Document
from ingest.readers.files import read_document
from ingest.tables.recognition import ImportOptions
from ingest.tables.writing import write_csv
from ingest.text.dates import EASTERN, parse_time
from tests.support import native
from tests.support.strategies import CASE_CONVERTERS, TEXTS

FILES = {
    "house.xml": native.build_house_vote(1),
    "senate.xml": native.build_senate_vote(1),
    "menu.xml": native.build_senate_menu(1, 2),
    "bill.xml": native.build_billstatus(cosponsors=native.build_cosponsors("DEMO002", "DEMO003")),
    "members.json": json.dumps(native.MEMBERS + native.ACCOUNTS),
    "day.json": json.dumps([native.build_tweet(1, "Ferries for all.")]),
    "press.jsonl": native.build_releases("The first ferry will sail in May."),
    "posts.csv": "id,bioguide,created_at,text\n7,DEMO001,2024-03-02T04:59:59Z,Hello\n",
    "issue.zip": native.build_record_issue("CREC-2026-03-02", f"  Mr. MADEUP of Maine. {native.SPEECH}"),
    **native.VOTEVIEW,
}
TIMESTAMPS = st.datetimes(datetime(2009, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)).map(
    lambda timestamp: timestamp.replace(microsecond=0, fold=0)
)


def read_rows(name, content):
    batches = read_document(Document.from_bytes(name, content), ImportOptions())
    return [row for b in batches if not isinstance(b, IngestError) for row in b.to_arrow().to_pylist()]


@pytest.mark.parametrize("name", FILES)
@given(
    relative_offset=st.floats(0, 1),
    deleted_length=st.integers(0, 40),
    inserted_text=st.text('<>/"{}[],.-:09aé \n', max_size=4),
)
def test_corrupted_file_is_parsed_or_raises_ingest_error(name, relative_offset, deleted_length, inserted_text):
    original = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    start = int(relative_offset * len(original))
    try:
        rows = read_rows(name, original[:start] + inserted_text.encode() + original[start + deleted_length :])
    except IngestError as error:
        assert str(error)
    else:
        assert len(rows) <= len(read_rows(name, original)) + 2


@given(st.lists(st.tuples(TIMESTAMPS, TEXTS), min_size=1, max_size=5))
def test_text_round_trips_through_csv(posts):
    rows = [{"bioguide": "DEMO001", "created_at": timestamp, "text": text} for timestamp, text in posts]
    write_csv(pa.Table.from_pylist(rows), file := io.BytesIO())
    assert [(r["created_at"], r["text"]) for r in read_rows("posts.csv", file.getvalue())] == posts


@given(
    TIMESTAMPS,
    TEXTS.filter(lambda text: text[0] != "'"),
    st.sampled_from(",;\t|"),
    CASE_CONVERTERS,
    st.sampled_from(["", "\ufeff", "Posts of the week\r\n\r\n"]),
    st.permutations(["bioguide", "created_at", "text"]),
)
def test_csv_dialect_and_column_order_do_not_change_rows(timestamp, text, separator, convert_case, preamble, columns):
    row, file = {"bioguide": convert_case("DEMO001"), "created_at": timestamp, "text": text}, io.StringIO()
    lines = [map(convert_case, columns), [], [row[name] for name in columns], [""] * 3]
    csv.writer(file, delimiter=separator).writerows(lines)
    (post,) = read_rows("posts.csv", (preamble + file.getvalue()).encode())
    assert (post["bioguide"], post["created_at"], post["text"]) == ("DEMO001", timestamp, text)


@given(
    TIMESTAMPS,
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %H:%M:%S %z %Y", "%d %B %Y %I:%M:%S %p %z"]),
    st.sampled_from([UTC, EASTERN]),
    st.booleans(),
)
def test_timestamp_formats_parse_to_the_same_instant(timestamp, template, zone, day_first):
    assert parse_time(timestamp.astimezone(zone).strftime(template), day_first) == timestamp


@given(
    st.integers(93, 130),
    st.sampled_from(BILL_TYPES),
    st.integers(1, 12000),
    st.sampled_from(["{c}-{t}-{n}", "{t}{n}-{c}", "{c} {dotted} {n}", " {dotted}{n} ({c}th) "]),
    CASE_CONVERTERS,
)
def test_bill_spellings_parse_to_the_same_id(congress, kind, number, template, convert_case):
    dotted = ".".join(filter(None, (kind[0], *kind[1:].partition("res")))) + "."
    spelling = convert_case(template.format(c=congress, t=kind, n=number, dotted=dotted))
    assert parse_bill_id(spelling) == (congress, f"{kind.upper()}-{number}")

"""Seeded property tests of member and bill lookup, and of the as-of rule."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twin
from ingest.text.dates import EASTERN
from tests.support import synthetic
from tests.support.strategies import CASE_CONVERTERS, TEXTS
from twin.store.queries import cosponsorship, legislation
from twin.store.queries.lookup import find_bill, find_member
from twin.store.snapshot import Snapshot


@pytest.fixture(scope="module")
def store(planted_home):
    return twin.Workspace(planted_home).store


@given(st.integers(1, 400), st.sampled_from(["HR", "S", "HRES"]), st.sampled_from([None, 117, 118]))
def test_bill_lookup_matches_only_the_exact_id(store, number, kind, congress):
    if kind == "HR" and number <= synthetic.BILL_COUNT and congress != 117:
        assert find_bill(store, f"HR-{number}", congress) == f"118-HR-{number}"
    else:
        with pytest.raises(twin.TwinError, match="has no bill"):
            find_bill(store, f"{kind}-{number}", congress)


TABLES = synthetic.build_tables()


@given(
    st.sampled_from(TABLES["members"]),
    st.sampled_from(["{bioguide}", " {first_name}  {last_name} ", "Rep. {last_name}, {first_name}"]),
    CASE_CONVERTERS,
)
def test_member_lookup_accepts_each_full_name_format(store, member, template, convert_case):
    assert find_member(store, convert_case(template.format(**member))) == member["bioguide"]


@given(TEXTS | st.sampled_from(["Madeup", "Alder", "DEMO", "%", "' or ''='"]))
def test_unknown_or_ambiguous_name_raises(store, text):
    with pytest.raises(twin.TwinError, match=r"No member matches|fits \d+ members"):
        find_member(store, text)


@settings(max_examples=20)
@given(st.dates(date(2023, 1, 3), date(2024, 6, 1)))
def test_snapshot_contains_exactly_the_rows_before_its_as_of_date(store, day):
    def filter_before(rows, column):
        dated_rows = ((row, row[column]) for row in rows)
        midnight = datetime(day.year, day.month, day.day, tzinfo=EASTERN)
        return [
            row for row, timestamp in dated_rows if timestamp < (midnight if isinstance(timestamp, datetime) else day)
        ]

    snapshot, posts = Snapshot(store, day), filter_before(TABLES["posts"], "created_at")
    assert sum(count for count, _ in snapshot.digests.values()) == len(posts)
    expected_texts = [post["text"] for post in posts if post["bioguide"] == "DEMO001"]
    assert sorted(snapshot.query_words(["DEMO001"])["words"].to_pylist()) == sorted(expected_texts)
    for table, date_column, query_rows, key in (
        ("rollcalls", "held_at", legislation.query_rollcalls, "rollcall_id"),
        ("bills", "introduced_on", legislation.query_bills, "bill_id"),
    ):
        assert {*query_rows(snapshot)[key].to_pylist()} == {r[key] for r in filter_before(TABLES[table], date_column)}
    signatures = cosponsorship.query_signatures(snapshot, day - timedelta(900)).to_pylist()
    cosponsors = [row for row in TABLES["cosponsors"] if row["bioguide"] != "DEMO039"]
    assert {(row["bill_id"], row["bioguide"]) for row in signatures} == {
        (row["bill_id"], row["bioguide"]) for row in filter_before(cosponsors, "signed_on")
    }

import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import twin
from ingest.identifiers.bill_ids import parse_bill_id
from ingest.tables.interchange import LAYOUTS
from ingest.text.dates import parse_time
from tests.support.store import export_rows
from twin.store.snapshot import Snapshot

HEADER = "id,bioguide,created_at,text\n"
VALID_CSV = HEADER + "7,A000001,2021-03-14T15:00:00Z,Ferries; and more of them\n"


def test_importing_twice_adds_nothing(workspace, invented_home):
    initial_summary = twin.status(workspace).summary
    second_summary = twin.import_files(workspace, invented_home.parent / "files").summary
    assert (second_summary["added"], second_summary["updated"], second_summary["passages_indexed"]) == (0, 0, 0)
    assert twin.status(workspace).summary == initial_summary
    assert (initial_summary["members"], initial_summary["votes"], initial_summary["posts"]) == (52, 52, 2970)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_post_with_and_without_its_id_is_stored_once_with_it(empty, load, order):
    rows = [
        ",A000001,2021-03-14T15:00:00Z,Roads & bridges aren’t free\n",
        "5,A000001,2021-03-14T15:00:00Z,Roads &amp; bridges aren't free https://t.co/x\n",
    ]
    for i in (*order, *order):
        load(empty, HEADER + rows[i])
    assert [post["id"] for post in export_rows(empty, "posts")] == ["5"]


@pytest.mark.parametrize("shared_id", ["", "1.52008E+18", "1520075833649540000"])
def test_different_posts_of_one_second_are_never_merged(empty, load, shared_id):
    texts = ("First", "Second", "https://t.co/a", "https://t.co/b")
    text = HEADER + "".join(f"{shared_id},A000001,2021-03-14T15:00:00Z,{t}\n" for t in texts)
    assert [load(empty, text)["added"], load(empty, text)["added"]] == [4, 0]


def test_a_correction_replaces_a_value_and_a_blank_erases_nothing(empty, load):
    header = "rollcall_id,bioguide,party,position\n"
    load(empty, header + "h1-117.2021,A000001,D,Yea\n")
    assert load(empty, header + "H1-117.2021,a000001,,Nay\n")["updated"] == 1
    assert [(v["party"], v["position"]) for v in export_rows(empty, "votes")] == [("D", "Nay")]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + VALID_CSV.replace("\n", "\r\n"),
        'ID;Bioguide;Created At;TEXT\n7;a000001;14.03.2021 15:00;"Ferries; and more of them"\n',
        "Posts, March\n\n" + VALID_CSV.replace(",", "\t") + "\t\t\t\n\n",
        VALID_CSV.replace("2021-03-14T15:00:00Z", "3/14/2021 3:00 PM"),
        VALID_CSV.replace("2021-03-14T15:00:00Z", "Sun Mar 14 15:00:00 +0000 2021"),
        VALID_CSV.replace("2021-03-14T15:00:00Z", "2021-03-14 11:00 EDT"),
        VALID_CSV.replace("2021-03-14T15:00:00Z", "1615734000"),
        VALID_CSV.replace(",", ", ").replace("7", "7.0"),
    ],
)
def test_csv_dialects_and_timestamp_formats_give_the_same_row(empty, load, content):
    assert load(empty, content)["skipped"] == 0
    (post,) = export_rows(empty, "posts")
    assert (post["id"], post["bioguide"]) == ("7", "A000001")
    assert post["created_at"] == datetime(2021, 3, 14, 15, tzinfo=UTC)
    assert post["text"] == "Ferries; and more of them"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (VALID_CSV + "8,A000001,soon,x\n", "a.csv", "created_at in data row 2 is 'soon'"),
        (VALID_CSV + "8,A000001,March 2021,x\n", "a.csv", "'March 2021'"),
        (VALID_CSV + "8,Jo Smith,2021-03-14,x\n", "a.csv", "not a bioguide id"),
        (VALID_CSV + "8,../x1,2021-03-14,x\n", "a.csv", "not a bioguide id"),
        (VALID_CSV + "8,A000001,01/02/2021,x\n", "a.csv", "--date-order"),
        (VALID_CSV + "8,A000001,2021-03-14,one, two\n", "a.csv", "5 cells where the header has 4"),
        (VALID_CSV + '8,A000001,2021-03-14,"open\n9,A000001,2021-03-15,x\n', "a.csv", "never closed"),
        ("bioguide,text,screen_name\nA000001,x,y\n", "a.csv", "no column named created_at"),
        ((VALID_CSV + "8,A000001,2021-03-14,é\n").encode("cp1252"), "a.csv", "not UTF-8"),
        ("", "a.csv", "it is empty"),
        ("[{", "a.json", "not valid JSON"),
        ('[{"id": {"bioguide": "A000001"}, "terms": []}]', "a.json", "entry 1"),
        ("not parquet", "a.parquet", "cannot be read"),
        ("x", "a.docx", "not of a type"),
    ],
)
def test_an_invalid_file_reports_its_cause_and_stores_nothing(empty, load, content, name, cause):
    assert cause in load(empty, content, name)["error"]
    assert twin.status(empty).summary["posts"] == 0


def test_date_order_resolves_an_ambiguous_date(empty, load):
    load(empty, HEADER + "8,A000001,01/02/2021,x\n", date_order="dmy")
    assert twin.status(empty).rows[1]["latest"] == date(2021, 2, 1)


def test_a_row_without_a_required_value_is_counted(empty, load):
    row = load(empty, VALID_CSV + "8,,2021-03-14,Whose is this?\n")
    assert (row["added"], row["skipped"], row["why_skipped"]) == (1, 1, "no bioguide: 1")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_every_table_round_trips_through_export_and_import(workspace, empty, load, tmp_path, suffix):
    special_texts = ["=1+1", "'=kept", "@you -1", 'a "b", c\nd', "null", " padded "]
    posts = [{"bioguide": "A000001", "created_at": "2021-03-14T01:02:03.5Z", "text": t} for t in special_texts]
    load(workspace, json.dumps(posts), "posts.json")
    load(workspace, "bill_id,official_title,subjects\nhr2-117,To x,\"['A, b', C]\"\n")
    load(workspace, "bill_id,bioguide,is_original\n117-HR-2,A000001,TRUE\n")
    load(workspace, "speech_id,bioguide,spoken_on,text\nx#1,A000001,2021-03-14,I rise.\n")
    load(workspace, "url,bioguide,published_on,text\nhttps://a.test/1,A000001,2021-03-14,News.\n")
    for table in LAYOUTS:
        twin.export(workspace, table, tmp_path / "out" / f"{table}{suffix}")
    assert twin.import_files(empty, tmp_path / "out").summary["failed"] == 0
    for table in LAYOUTS:
        assert export_rows(empty, table) == export_rows(workspace, table)
    assert export_rows(empty, "bills")[0]["subjects"] == ["A, b", "C"]
    if suffix == ".csv":
        assert '"\'=1+1"' in (tmp_path / "out" / "posts.csv").read_text()


def test_member_files_give_the_party_and_side_of_the_day(empty, load):
    spans = [
        {"start": "2019-01-03", "end": "2020-06-01", "party": "Republican"},
        {"start": "2020-06-01", "end": "2021-01-03", "party": "Independent"},
    ]
    seat = {"type": "rep", "start": "2019-01-03", "end": "2021-01-03", "party": "Independent"}
    terms = [{**seat, "party_affiliations": spans}, {**seat, "caucus": "Democrat"}]
    records = [
        {"id": {"bioguide": f"A00000{i}"}, "name": {"first": "A", "last": "Test"}, "terms": [term]}
        for i, term in enumerate(terms)
    ]
    load(empty, json.dumps(records), "legislators.json")

    def list_seats(*day):
        members = Snapshot(empty.store, date(*day)).load_members().values()
        return [(member.party, member.side, member.sitting) for member in members]

    assert list_seats(2020, 5, 31) == [("Republican", "Republican", True), ("Independent", "Democrat", True)]
    assert list_seats(2020, 6, 1)[0] == ("Independent", "Republican", True)
    assert list_seats(2021, 1, 4)[0] == ("Independent", "Republican", False)


@given(
    st.integers(93, 130),
    st.sampled_from(["H.R.", "S.", "H. Res.", "S.J.Res.", "H.Con.Res."]),
    st.integers(1, 12000),
    st.sampled_from(["{c}-{bare}-{n}", "{bare}{n}-{c}", "{t} {n} ({c}th Congress)", "{c} {t} {n}"]),
    st.sampled_from([str.lower, str.upper]),
)
def test_common_bill_id_formats_are_parsed(congress, kind, number, template, convert_case):
    bare_type = kind.upper().replace(".", "").replace(" ", "")
    spelling = convert_case(template.format(c=congress, t=kind, bare=bare_type, n=number))
    assert parse_bill_id(spelling) == (congress, f"{bare_type}-{number}")
    assert parse_bill_id(f"{kind} {number}") == (None, f"{bare_type}-{number}")


@given(
    st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%Y/%m/%d %H:%M:%S", "%b %d, %Y %I:%M:%S %p"]),
)
def test_a_formatted_timestamp_round_trips(timestamp, template):
    assert parse_time(timestamp.strftime(template), True) == timestamp.replace(microsecond=0, tzinfo=UTC)

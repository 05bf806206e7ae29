"""Search of statements and bills, and bills by name."""

import csv
import io
import json
from datetime import date

import pyarrow as pa
import pytest
from typer.testing import CliRunner

import twin
from ingest.synthetic.legislature import write_tables
from tests.support.native import build_releases
from twin.cli.main import main
from twin.render.search_wording import split_highlights
from twin.workflows.search.members import search_members
from twin.workflows.selection import resolve_bill

FILLER = "The harvest fair drew a large crowd to the county this year. " * 12
HOSTILE = "=1+1 100% <b>x</b>'); drop table statements; -- .*"
# Bioguide number, UTC time and text. A post's ID is its index.
POSTS = [
    (1, "2023-03-01T15:00Z", "Free ferry service helps every island family reach a doctor."),
    (1, "2023-09-01T15:00Z", "FREE  FERRY\nservices are worth every dollar."),
    (2, "2023-06-01T03:59Z", "I oppose free ferry service."),
    (2, "2023-06-01T04:00Z", "Still no free ferry service."),
    (2, "2023-03-02T15:00Z", "RT @other: free ferry service now"),
    (2, "2023-03-03T15:00Z", "Wrong. QT @other free ferry service now"),
    (2, "2023-03-04T15:00Z", "She said “we all need free ferry service right now” today."),
    (3, "2023-03-05T15:00Z", "On free ferry service she said “it is the best idea in years” today."),
    (3, "2023-03-06T15:00Z", "Obamacare protects my neighbors, and I don’t want R&amp;D cut."),
    (3, "2023-03-07T15:00Z", "The police need a new office."),
    (3, "2023-03-08T15:00Z", "Abolish ICE. I voted for H.R. 7 in San José."),
    (3, "2023-03-09T15:00Z", HOSTILE),
    (2, "2023-03-10T15:00Z", "Doctors and nurses at our hospitals are exhausted."),
    (2, "2023-03-11T15:00Z", "Pass the #IslandFerryAct"),
]
SPEECHES = [
    f"{FILLER}Our café needs a lighthouse, and its repair cannot wait. {FILLER}",
    f"The lighthouse is old. {FILLER}The road needs repair.",
]
BILLS = {
    "117-HR-1": "Harbor Dredging Act of 2021",
    "117-S-1": "Harbor Dredging Act of 2021",
    "117-HR-2": "Women’s Pier Act",
    "117-S-2": "WOMEN'S PIER ACT",
    "118-HR-2": "Women's Pier Act of 2023",
    "117-HR-3": "Beacon Act of 2021",
    "118-HR-3": "Beacon Act of 2023",
    "118-HR-4": "César Anti–dredging Act",
    "118-HR-5": "Jane Q. Madeup National Defense Authorization Act for Fiscal Year 2024",
    "118-HR-6": "Repeal the Affordable Care Act Now Act",
    "118-HR-7": "To be renamed.",
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    directory = tmp_path_factory.mktemp("search")
    term = {"chamber": "house", "state": "ME", "party": "Democrat", "starts_on": "2023-01-03", "ends_on": "2025-01-03"}
    rollcall = {"chamber": "house", "held_at": "2021-06-01T15:00Z", "question": "On Passage", "result": "Passed"}
    names = [("Alder", "Madeup"), ("Birch", "Fictional"), ("Inés", "O’Sample-Núñez")]
    tables = {
        "members": [{"bioguide": f"DEMO00{n}", "first_name": a, "last_name": b} for n, (a, b) in enumerate(names, 1)],
        "accounts": [{"bioguide": "DEMO003", "platform": "x", "handle": "RepSample"}],
        "terms": [
            term | {"bioguide": "DEMO001", "ends_on": "2023-07-01"},
            term | {"bioguide": "DEMO001", "starts_on": "2023-07-02", "party": "Republican"},
            term | {"bioguide": "DEMO002", "party": "Republican", "chamber": "senate", "state": "VT"},
            term | {"bioguide": "DEMO003"},
        ],
        "posts": [
            {"id": str(1000 + index), "bioguide": f"DEMO00{number}", "created_at": time, "text": text}
            for index, (number, time, text) in enumerate(POSTS)
        ],
        "speeches": [
            {"speech_id": f"speech-{index}", "bioguide": "DEMO001", "spoken_on": "2023-04-01", "text": text}
            for index, text in enumerate(SPEECHES)
        ],
        "bills": [
            {"bill_id": bill_id, "title": title, "official_title": "To invent.", "policy_area": "Navigation"}
            | {"introduced_on": "2021-02-01" if bill_id < "118" else "2023-02-01"}
            for bill_id, title in BILLS.items()
        ],
        "summaries": [
            {"bill_id": "118-HR-7", "action_date": "2023-03-01", "text": "Long Buoy Act or the LB Act\nText."}
        ],
        "rollcalls": [rollcall | {"rollcall_id": f"h{n}-117.2021", "bill_id": f"117-HR-{n}"} for n in (1, 2, 3)],
        "actions": [
            {"bill_id": "117-HR-3", "acted_on": "2021-07-01", "position": 1, "text": "Became Public Law No: 1."}
        ],
    }
    write_tables(directory / "files", tables)
    release = build_releases("I am proud that our tugboat grant was approved this week.", day="2023-05-01")
    (directory / "files" / "releases.jsonl").write_text(release)
    workspace = twin.Workspace(directory / "home", engine="none")
    assert [row["error"] for row in twin.import_files(workspace, directory / "files").rows if row["error"]] == []
    return workspace


def find_posts(workspace, text, **options):
    """The sorted indices in `POSTS` of the matches."""
    return sorted(int(row["url"][-3:]) for row in twin.search_statements(workspace, text, **options).rows)


def run_search(workspace, *arguments):
    return CliRunner().invoke(main, ["--home", str(workspace.home), "search", *map(str, arguments)])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 1, 2, 3, 7]),
        ({"as_of": "2023-06-01"}, [0, 2, 7]),
        ({"since": "2023-06-01"}, [1, 3]),
        ({"party": "R"}, [1, 2, 3]),
        ({"members": ["Madeup", "@RepSample"], "chamber": "House"}, [0, 1, 7]),
        ({"state": "Vermont", "kind": "posts"}, [2, 3]),
        ({"kind": "speech"}, []),
    ],
)
def test_a_phrase_finds_every_use_in_own_words_that_passes_the_filters(corpus, options, expected):
    assert find_posts(corpus, '"free ferry service"', **options) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("“don't want R&D”", [8]), ('"ice"', [10]), ('"San José"', [10]), ('"ferry service" doctors', [0])],
        *[("Affordable Care Act", [8]), ("hr7", [10]), ("117-HR-7", []), ('"%"', [11]), ('"f.*y"', [])],
        *[(f'"{HOSTILE}"', [11]), ("Island Ferry Act", [13]), ("island ferry act", [13])],
    ],
)
def test_typography_aliases_and_special_characters(corpus, text, expected):
    rows = twin.search_statements(corpus, text).rows
    assert [int(row["url"][-3:]) for row in rows if row["match"] != "similar"] == expected


def test_a_long_statement_needs_its_words_close_together_and_is_cut_to_them(corpus):
    result = twin.search_statements(corpus, "repairing lighthouses")
    (row,) = [row for row in result.rows if row["match"] != "similar"]
    assert "Our café needs a lighthouse, and its repair cannot wait." in row["text"]
    assert (row["text"][:4], row["text"][-1], len(row["text"]) < 450) == ("The ", ".", True)
    pieces = split_highlights(row["text"], result.summary["pattern"])
    assert [piece for piece, is_match in pieces if is_match] == ["lighthouse", "repair"]
    assert [row["kind"] for row in twin.search_statements(corpus, '"tugboat grant"').rows] == ["release"]


def test_ranking_prefers_a_full_statement_and_the_date_order_is_newest_first(corpus):
    assert twin.search_statements(corpus, "island ferry").rows[0]["text"] == POSTS[0][2]
    dates = [row["date"] for row in twin.search_statements(corpus, '"free ferry"', sort="date").rows]
    assert (dates, len(dates)) == (sorted(dates, reverse=True), 5)


def test_similar_meaning_respects_the_dates_and_stores_nothing(corpus):
    text = "overworked physicians and hospital staff"
    for as_of in (None, "2023-03-10"):  # the statements' checksums are cached by date, whatever the text
        twin.search_statements(corpus, "unrelated words entirely", as_of=as_of)
    files = {path: path.read_bytes() for path in corpus.home.rglob("*") if path.is_file()}
    result = twin.search_statements(corpus, text)
    assert ([(row["text"], row["match"]) for row in result.rows], result.summary["similar"]) == (
        [(POSTS[12][2], "similar")],
        1,
    )
    assert find_posts(corpus, text, as_of="2023-03-10") == find_posts(corpus, text, since="2023-03-11") == []
    assert {path: path.read_bytes() for path in corpus.home.rglob("*") if path.is_file()} == files


def test_counts_use_the_party_of_the_day_and_include_empty_months(corpus):
    def count_matches(by, *columns):
        rows = twin.search_statements(corpus, '"free ferry"', by=by).rows
        return [tuple(row[column] for column in columns) for row in rows]

    assert count_matches("party", "party", "matches", "members") == [("Republican", 3, 2), ("Democrat", 2, 2)]
    assert count_matches("member", "name", "matches", "statements")[0] == ("Alder Madeup", 2, 5)
    assert count_matches("month", "month", "matches")[:2] == [(date(2023, 3, 1), 2), (date(2023, 4, 1), 0)]
    assert (
        twin.search_statements(corpus, '"nothing at all"', by="month").table.schema.field("month").type == pa.date32()
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (' "" ', {}, "is empty"),
        ("ferry", {"party": "Whig"}, "Choose from Democrat, Republican"),
        ("ferry", {"state": "Narnia"}, "no state 'Narnia'"),
        ("ferry", {"kind": "letters"}, "no kind 'letters'"),
        ("ferry", {"by": "year"}, "no grouping 'year'"),
        ("ferry", {"since": "2023-02-01", "as_of": "2023-02-01"}, "date range is empty"),
    ],
)
def test_an_invalid_argument_is_named(corpus, text, options, message):
    with pytest.raises(twin.TwinError, match=message):
        twin.search_statements(corpus, text, **options)


def test_the_command_exports_every_match_and_escapes_formulas(corpus, tmp_path):
    document = json.loads(run_search(corpus, '"free ferry"', "--limit", 1, "--format", "json").stdout)
    assert document["summary"]["matches"] == len(document["rows"]) == 5
    assert "Showing 1 of 5" in run_search(corpus, '"free ferry"', "--limit", 1).stdout
    (row,) = csv.DictReader(io.StringIO(run_search(corpus, '"drop table"', "--format", "csv").stdout))
    assert row["text"] == f"'{HOSTILE}"
    assert "2023-09" in run_search(corpus, '"ferry"', "--by", "month", "--plot", tmp_path / "chart.svg").stdout
    assert "Matches per month" in (tmp_path / "chart.svg").read_text()
    assert "The 119th Congress is not loaded" in run_search(corpus, '"ferry" in the 119th Congress').stdout


@pytest.mark.parametrize(
    ("text", "as_of", "expected"),
    [
        *[(text, None, ["118-HR-7"]) for text in ("H.R. 7", "hr7-118", "7", "long buoy")],
        *[(text, None, ["118-HR-4"]) for text in ("cesar", "CÉSAR", "antidredging", "anti-dredging")],
        ("womens pier", None, ["117-HR-2", "118-HR-2", "117-S-2"]),
        ("Obamacare", None, ["118-HR-6"]),
        ("beacon", "2023-02-01", ["117-HR-3"]),
        ("navigation 118th Congress", None, [f"118-HR-{number}" for number in range(2, 8)]),
        ("%' or 1=1 --", None, []),
    ],
)
def test_bills_are_found_by_number_name_title_and_subject(corpus, text, as_of, expected):
    summary = twin.search_statements(corpus, text, kind="releases", since="2022-01-01", as_of=as_of).summary
    assert ([bill["bill_id"] for bill in summary["bills"]], summary["bill_count"]) == (expected, len(expected))


def test_members_are_found_by_name_handle_and_state(corpus):
    for query in ("ines", "Rep. NUÑ", "o'sample", "@repsample", "demo003"):
        assert [member["bioguide"] for member in search_members(corpus, query)] == ["DEMO003"]
    assert ([member["state"] for member in search_members(corpus, "Vermont")], search_members(corpus, "%")) == (
        ["VT"],
        [],
    )


@pytest.mark.parametrize(
    ("name", "congress", "as_of", "expected"),
    [
        ("the harbor dredging act", None, None, "117-HR-1"),
        ("Beacon Act", None, None, "117-HR-3"),
        ("Beacon Act", None, date(2023, 5, 1), "118-HR-3"),
        ("Beacon Act of 2023", None, None, "118-HR-3"),
        ("Womens Pier Act", 118, None, "118-HR-2"),
        ("ndaa FY2024", None, None, "118-HR-5"),
        ("LB Act", None, None, "118-HR-7"),
    ],
)
def test_a_name_resolves_to_one_bill(corpus, name, congress, as_of, expected):
    assert resolve_bill(corpus, name, congress, None, None, as_of, False)[0] == expected


def test_an_ambiguous_or_partial_name_lists_the_candidates(corpus):
    with pytest.raises(twin.TwinError, match=r"(?s)name of 3 bills.*117-HR-2.*last vote 2021-06-01.*118-HR-2.*117-S-2"):
        twin.forecast(corpus, "Women's Pier Act")
    with pytest.raises(twin.TwinError, match=r"(?s)nor the name of a bill.*118-HR-6  Repeal"):
        twin.forecast(corpus, "Affordable Care Act")

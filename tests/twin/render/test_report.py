"""Reports, meeting briefs, members' records, plots and topics."""

import base64
import csv
import io
import json
import re
from datetime import timedelta

import pytest

import twin
from ingest.synthetic import legislature
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.workflows.search.profile import load_profile


def test_report_is_self_contained_and_json_goes_to_stdout(cli, tmp_path):
    out = tmp_path / "bill.html"
    document = json.loads(cli("report", "--bill", legislature.BILL_ID, "--out", out, "--format", "json").stdout)
    assert (document["summary"]["path"], len(document["rows"])) == (str(out), 12)
    assert not re.search(r"""\bsrc=|href="(?!#|data:)|action=""", out.read_text())
    assert str(tmp_path) not in out.read_text()


def test_map_links_senators_to_nearest_defectors(workspace, tmp_path):
    flip_rows = {row["bioguide"]: row for row in twin.flipscores(workspace, legislature.BILL_ID).rows}
    report = twin.report(workspace, legislature.BILL_ID, chamber="house", out=tmp_path / "bill.html")
    map_rows = {row["bioguide"]: row for row in report.summary["map"]}
    assert {member for member, row in map_rows.items() if row["nearest"]} == set(flip_rows)
    for member in flip_rows:
        defector = map_rows[map_rows[member]["nearest"]]
        assert (defector["chamber"], defector["party"]) == ("house", map_rows[member]["party"])
        assert defector["vote"] != flip_rows[member]["party_line"]


def test_csv_escapes_formula_cells(workspace, tmp_path):
    execute_sql(workspace, "update members set full_name = '=1+1 é' where bioguide = 'DEMO041'")
    twin.report(workspace, legislature.BILL_ID, out=tmp_path / "bill.html")
    (encoded_csv,) = re.findall('base64,([^"]+)', (tmp_path / "bill.html").read_text())
    rows = csv.DictReader(io.StringIO(base64.b64decode(encoded_csv).decode("utf-8-sig")))
    assert next(rows)["name"] == "'=1+1 é"


def test_brief_uses_only_data_before_as_of(planted, tmp_path, set_today):
    set_today(2024, 1, 1)
    execute_sql(
        planted,
        """update terms set phone = '202-555-0100' where bioguide = 'DEMO042';
        update bills set sponsor = 'DEMO042', official_title = 'To tax hats.'
            where bill_id = '118-HR-1';
        update bills set sponsor = 'DEMO042' where bill_id = '118-HR-2';
        insert into bills (bill_id, official_title, introduced_on, sponsor)
            values ('118-S-1', 'To tax gloves.', '2023-02-01', 'DEMO042');
        insert into cosponsors values ('118-HR-3', 'DEMO042', '2023-12-31', false, null),
            ('118-S-1', 'DEMO044', '2023-03-01', false, null)""",
    )
    out, day = tmp_path / "brief.html", LAST_DAY + timedelta(1)
    result = twin.report(planted, BILL, member="DEMO042", as_of=day, out=out)
    (row,), brief = result.rows, result.summary["brief"]
    assert row in twin.forecast(planted, BILL, as_of=day).rows
    assert [(b["bill_id"], b["role"]) for b in brief["related"]] == [("118-HR-2", "sponsor")]
    assert [roll["rollcall_id"] for roll in brief["rollcalls"]] == ["h450-118.2023"]
    assert {(m["chamber"], bool(m["vote"])) for m in brief["delegation"]} == {("house", True), ("senate", False)}
    assert brief["allies"][0]["bioguide"] == "DEMO044"
    assert "Term ends 2025-01-03 · Office phone: 202-555-0100" in out.read_text()
    set_today(2026, 1, 1)  # after the term ends, the number belongs to the successor
    assert twin.report(planted, BILL, member="DEMO042", as_of=day, out=out).rows[0]["phone"] is None


def test_a_change_of_party_does_not_end_a_term(workspace):
    execute_sql(
        workspace,
        """insert into terms by name select * replace (date '2024-09-01' as starts_on,
            'Independent' as party) from terms where bioguide = 'DEMO041';
        update terms set ends_on = '2024-08-31' where bioguide = 'DEMO041' and party = 'Harbor'""",
    )
    row = twin.forecast(workspace, legislature.BILL_ID).rows[0]
    assert (row["party"], str(row["term_ends"])) == ("Harbor", "2025-01-03")


def test_dead_bill_report_survives_later_invalid_requests(planted, tmp_path):
    execute_sql(planted, "insert into bills (bill_id) values ('118-HR-999')")
    twin.report(planted, "118-HR-999", out=(out := tmp_path / "bill.html"))
    for options, message in (
        ({"member": "DEMO040"}, "is a delegate"),
        ({"member": "DEMO001", "chamber": "senate"}, "does not vote in the Senate"),
        ({"out": tmp_path / "bill.pdf"}, "ends in .html"),
    ):
        with pytest.raises(twin.TwinError, match=message):
            twin.report(planted, BILL, **{"out": out} | options)
    assert '<b class="stage">Dead</b>' in out.read_text()


def test_profile_counts_votes_against_party(workspace):
    loyal, defector = (load_profile(workspace, member) for member in ("DEMO001", "DEMO007"))
    assert [profile.voting_record[0]["with_party"] for profile in (loyal, defector)] == [1, 0]
    assert [(vote["vote"], vote["against_party"]) for vote in defector.votes] == [("nay", True)]
    assert defector.topics.result.summary["statements"] == 50


@pytest.mark.parametrize(
    ("command", "expected_text"),
    [
        ("ask --bill 900-HR-1 --engine none", "Retrieved words alone"),
        ("flipscores --bill 900-HR-1 --engine none", "senator to nearest defector"),
        ("turing-test --member DEMO001 --system control --engine none", "Also real"),
        ("forecast --bill 900-HR-1", "toss-up"),
        ("backtest senate --congress 900", "Forecast chance of a yea"),
        ("topics", "Economic Affairs"),
    ],
)
def test_plot_option_writes_chart(cli, tmp_path, command, expected_text):
    result = cli(*command.split(), "--format", "json", "--plot", tmp_path / "plot.svg")
    assert (result.exit_code, list(json.loads(result.stdout))) == (0, ["summary", "rows"])
    assert expected_text in (tmp_path / "plot.svg").read_text()


def test_a_plot_ranks_no_senator_where_the_house_had_no_defector(workspace, tmp_path):
    execute_sql(workspace, "update votes set position = if(bioguide[5:]::int % 2, 'Yea', 'Nay')")
    twin.plot(twin.flipscores(workspace, legislature.BILL_ID, words_only=True), tmp_path / "plot.svg")
    svg = (tmp_path / "plot.svg").read_text()
    assert ("First axis" in svg, "highest flip scores" in svg) == (True, False)


def test_plot_supports_png_and_rejects_result_without_chart(workspace, tmp_path):
    twin.plot(twin.topics(workspace, "DEMO001"), tmp_path / "plot.PNG")
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(twin.TwinError, match="nothing to draw"):
        twin.plot(twin.status(workspace), tmp_path / "plot.png")


def test_topics_classify_statements_and_exclude_retweets(seated, load):
    posts = {
        "Government and Public Administration": "The Senate must hold a fair impeachment trial.",
        "Foreign Policy": "Moscow has to pull its troops out of Crimea or face new sanctions.",
        "Economic Affairs": "Wages are up and our factories are hiring again.",
        "Science and Technology": "A new telescope will let researchers study distant planets.",
        "Education": "Every child deserves a great teacher and a good school.",
        "Miscellaneous": "Wishing my mother a wonderful ninetieth birthday!",
        None: "RT @other: Wages are up and our factories are hiring again.",
    }
    lines = (f"DEMO001,2026-{i:02}-09,{text}" for i, text in enumerate(posts.values(), start=1))
    load(seated, "bioguide,created_at,text\n" + "\n".join(lines))
    result = twin.topics(seated)
    assert [row["topic"] for row in result.rows if row["share"] == 1] == list(posts)[:-1]
    assert (result.summary["statements"], result.summary["unlabelled"]) == (7, 1)
    load(seated, "bioguide,created_at,text\nDEMO001,2026-08-01,College tuition is far too high.")
    assert twin.topics(seated, "DEMO001").summary["topics"]["Education"] == 2
    with pytest.raises(twin.TwinError, match="--kind all"):
        twin.topics(seated, kind="speeches")

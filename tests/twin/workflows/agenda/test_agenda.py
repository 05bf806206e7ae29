"""`twin agenda`, with the House floor schedule from a file or a loopback mirror."""

import json
from datetime import date

import twin
from ingest.synthetic.floor import build_pending_bills
from ingest.synthetic.legislature import write_tables
from tests.support.floor import CLOTURE_FILED, RULE_REPORTED, build_schedule, insert_bills
from tests.support.mirror import ERROR_PAGE
from tests.support.store import execute_sql
from twin.workflows.agenda.front_page import load_front_page

SUSPENSION, RULE = "under suspension of the rules", "pursuant to a rule"


def list_votes(workspace, as_of):
    return {row["bill_id"]: row["vote_type"] for row in twin.get_agenda(workspace, as_of=as_of, odds=False).rows}


def test_odds_equal_the_forecasts_and_are_sorted_and_not_recorded(planted, cli):
    actions = {"118-HR-901": RULE_REPORTED, "118-S-902": CLOTURE_FILED}
    insert_bills(planted, {bill: ("To fund ferries.", [f"2023-11-28 {text}"]) for bill, text in actions.items()})
    rows = twin.get_agenda(planted, as_of="2023-12-01").rows
    assert {row["bill_id"]: (row["chamber"], row["vote_type"], row["reason"]) for row in rows} == {
        "118-HR-901": ("house", "passage", "The Rules Committee reported a rule for it on November 28."),
        "118-S-902": ("senate", "cloture-to-proceed", "Cloture was filed on November 28."),
    }
    assert abs(rows[0]["p_pass"] - 0.5) <= abs(rows[1]["p_pass"] - 0.5) + 0.01
    assert twin.track_record(planted).rows == []
    options = {name: rows[0][name] for name in ("chamber", "vote_type", "as_of")}
    assert twin.forecast(planted, rows[0]["bill_id"], **options).summary["p_pass"] == rows[0]["p_pass"]

    arguments = ("--home", planted.home, "agenda", "--as-of", "2023-12-01")
    json_rows = json.loads(cli(*arguments, "--format", "json").stdout)["rows"]
    assert [row["p_pass"] for row in json_rows] == [row["p_pass"] for row in rows]
    assert "Senate vote on cloture on taking it up: " in cli(*arguments).stdout
    assert "is from November 30, 2023. Run `twin update`" in " ".join(cli(*arguments[:3]).stdout.split())


def test_an_imported_schedule_lists_what_was_published_and_not_yet_voted_on(seated, load):
    passed = "2023-03-06 On motion to suspend the rules and pass the bill Agreed to by voice vote."
    insert_bills(seated, {"118-HR-1": ("To fund ferries.", [passed])})
    schedule = build_schedule(
        "2023-03-06",
        [
            (SUSPENSION, "H.R. 1 ", "2023-03-02T19:08:32.013", ""),
            (SUSPENSION, "S.790 ", "2023-03-02T19:08:32.013", "2023-03-06T09:00:00.000"),
            (RULE, "Senate amendments to H.R. 5334", "2023-03-06T09:00:00.000", ""),
            ("", "H. Con. Res. 93", "2023-03-06T09:00:00.000", ""),
            (RULE, "H.R. ____", "2023-03-06T09:00:00.000", ""),
            (RULE, "H.R. 7", "", ""),
        ],
    )
    assert [load(seated, schedule, "20230306.xml")["added"] for _ in range(2)] == [5, 0]
    assert list_votes(seated, "2023-03-02") == list_votes(seated, "2023-03-13") == {}
    assert list_votes(seated, "2023-03-06") == {"118-HR-1": "suspension", "118-S-790": "suspension"}
    assert list_votes(seated, "2023-03-07") == {"118-HR-5334": "concur", "118-HCONRES-93": "passage"}
    agenda = twin.get_agenda(seated, as_of="2023-03-07")
    assert [(row["title"], row["p_pass"]) for row in agenda.rows] == [
        ("Invented Act 3", None),
        ("Invented Act 2", None),
    ]
    assert agenda.rows[0]["reason"] == "On the House floor schedule for the week of March 6."
    assert agenda.summary["notes"][-1].endswith("with no bill number: Invented Act 4.")
    assert "week-date of a <floorschedule> is 'soon'" in load(seated, build_schedule("soon", []), "bad.xml")["error"]


def test_update_fetches_two_weeks_and_replaces_a_changed_schedule(mirror, seated, set_today):
    set_today(2023, 3, 8)
    this_week, next_week = (f"/billsthisweek/{week}/{week}.xml" for week in ("20230306", "20230313"))
    items = [(RULE, f"H.R. {number}", "2023-03-02T19:00:00", "") for number in (1, 2)]
    mirror.files |= {this_week: build_schedule("2023-03-06", items), next_week: lambda query: ERROR_PAGE}
    (row,) = twin.update(seated, sources="floor").rows
    assert (row["status"], row["added"], row["gaps"]) == ("ok", 2, 0)
    mirror.files[this_week] = build_schedule("2023-03-06", items[:1])
    mirror.files[next_week] = build_schedule("2023-03-13", [(SUSPENSION, "S. 3", "2023-03-08T19:00:00", "")])
    twin.update(seated, sources="floor")
    assert list_votes(seated, None) == {"118-HR-1": "passage", "118-S-3": "suspension"}


def test_the_published_sample_is_read(empty, real_data):
    twin.import_files(empty, real_data / "agenda" / "20260914.xml")
    assert list_votes(empty, "2026-09-14") == {
        **dict.fromkeys(("119-S-283", "119-S-790", "119-HR-9497"), "suspension"),
        **{"119-HR-9576": "passage", "119-HR-5334": "concur", "119-HCONRES-93": "passage"},
    }


def test_outdated_data_gives_the_last_week_on_file(workspace, tmp_path):
    write_tables(tmp_path / "pending", build_pending_bills())
    twin.import_files(workspace, tmp_path / "pending")
    front_page = load_front_page(workspace)
    assert (front_page.is_outdated, front_page.agenda.summary["as_of"]) == (True, "2024-07-11")
    assert [row["bill_id"] for row in front_page.agenda.rows] == ["900-HR-20", "900-HR-21", "900-S-5"]
    assert [row["rollcall_id"] for row in front_page.votes] == ["s1-900.2024"]
    assert [row["rollcall_id"] for row in load_front_page(workspace, date(2024, 7, 10)).votes] == ["h1-900.2024"]

    execute_sql(workspace, "insert into actions select bill_id, '2024-07-12', 1, 'Became Public Law' from actions")
    assert load_front_page(workspace).agenda.summary["as_of"] == "2024-07-12"

    execute_sql(workspace, "update terms set ends_on = '2024-07-01'")
    agenda = twin.get_agenda(workspace, as_of="2024-07-11")
    assert {row["p_pass"] for row in agenda.rows} == {None}
    assert "member files list no House" in agenda.summary["notes"][0]

"""A forecast opens with where the bill stands on its as-of date."""

from datetime import date

import twin
from tests.support.store import execute_sql
from twin.models.procedure.cloture import has_limited_debate
from twin.models.procedure.description import describe_status
from twin.models.procedure.status import load_status
from twin.store.snapshot import Snapshot

BILL = "118-HJRES-900"
ACTIONS = {
    "2024-02-01": "Referred to the House Committee on Ferries.",
    "2024-03-01": "On motion to suspend the rules and pass the bill Agreed to by voice vote. (text: CR H1)",
    "2024-04-01": "Passed Senate without amendment by Unanimous Consent.",
    "2024-04-05": "Presented to President.",
    "2024-04-10": "Vetoed by President.",
    "2024-05-01": "On passage, the objections of the President to the contrary notwithstanding Failed: 20 - 19.",
}


def insert_bill(workspace, actions, bill=BILL, title="To fund <b>ferries</b>."):
    rows = "".join(f"insert into actions values ('{bill}', '{day}', 1, '{text}');" for day, text in actions.items())
    execute_sql(
        workspace,
        f"""insert into bills (bill_id, title, official_title, introduced_on, sponsor)
        values ('{bill}', 'Later Name Act', '{title}', '2024-02-01', 'DEMO001'); {rows}""",
    )


def describe_bill(workspace, day, bill=BILL):
    return describe_status(load_status(Snapshot(workspace.store, date.fromisoformat(day)), bill))


def test_a_vetoed_bill_is_forecast_for_an_override_until_the_veto_is_sustained(planted, tmp_path):
    insert_bill(planted, ACTIONS)
    summary = twin.report(planted, BILL, as_of="2024-05-01", model="party-line", out=tmp_path / "vote.html").summary
    assert "The President vetoed it (2024-04-10)." in (tmp_path / "vote.html").read_text()
    assert [summary[name] for name in ("stage", "chamber", "vote_type")] == ["vetoed", "house", "override"]
    assert summary["latest_action"] == {"date": date(2024, 4, 10), "text": "Vetoed by President."}
    assert summary["next_step"].startswith("Two thirds of the House must vote to override the veto, and then")
    assert [entry["text"] for entry in summary["timeline"][2:4]] == [
        "The House passed it under suspension of the rules by voice vote.",
        "The Senate passed it by unanimous consent.",
    ]
    for day, expected in (("2024-04-02", ("to the President", "passed", 1)), ("2024-05-02", ("vetoed", "vetoed", 0))):
        summary = twin.report(planted, BILL, as_of=day, out=tmp_path / "bill.html").summary
        assert (summary["stage"], summary["state"], summary["p_pass"]) == expected
    page = (tmp_path / "bill.html").read_text()
    assert "The House failed to override the veto, 20 to 19." in page
    assert "<b>ferries" not in page


def test_nothing_dated_on_or_after_as_of_changes_the_status(planted):
    insert_bill(planted, dict(list(ACTIONS.items())[:1]))
    execute_sql(planted, f"insert into short_titles values ('{BILL}', '2024-02-01', 'Ferry Act')")
    expected = describe_bill(planted, "2024-03-01")
    execute_sql(
        planted,
        f"""insert into actions values ('{BILL}', '2024-03-01', 2, '{ACTIONS["2024-03-01"]}');
        insert into short_titles values ('{BILL}', '2024-03-01', 'Dock Act');
        insert into summaries values ('{BILL}', '2024-03-01', '49', 'Public Law', 'Pier Act This bill funds piers.');
        insert into committees values ('HSFE', 'House Committee on Ferries', 'house');
        insert into committee_members values ('HSFE', 'DEMO002', 'Chairman', 1, '2024-03-01')""",
    )
    assert describe_bill(planted, "2024-03-01") == expected
    assert (expected["stage"], expected["short_title"]) == ("introduced", "Ferry Act")
    later = describe_bill(planted, "2024-03-02")
    assert (later["stage"], later["short_title"]) == ("passed one chamber", "Dock Act")
    assert (expected["committees"][0]["chair"], bool(later["committees"][0]["chair"])) == (None, True)


def test_a_law_with_no_roll_call_is_enacted_and_missing_actions_are_noted(planted, set_today):
    set_today(2027, 1, 2)
    insert_bill(planted, {"2024-04-10": "Signed by President."})
    insert_bill(planted, {}, "118-HR-901")
    insert_bill(planted, {"2024-02-01": "Introduced in House"}, "118-HR-902")
    law, unknown, dead = (twin.forecast(planted, bill).summary for bill in (BILL, "118-HR-901", "118-HR-902"))
    assert [law[name] for name in ("stage", "state", "p_pass", "short_title")] == [
        "law",
        "enacted",
        1,
        "Later Name Act",
    ]
    assert (unknown["stage"], dead["stage"]) == ("dead", "dead")
    assert "No action on this bill is on file" in unknown["notes"][-1]
    assert "actions on file stop on 2024-04-10" in dead["notes"][-1]


def test_cloture_follows_the_actions_and_then_the_type_and_title(empty):
    disapproval, budget = (
        "Providing for congressional disapproval of a rule.",
        "To establish a congressional budget for 2025.",
    )
    cases = [
        ("SJRES-1", disapproval, "Introduced in Senate", True),
        ("SJRES-2", disapproval, "Cloture motion on the motion to proceed presented in Senate.", False),
        ("SJRES-3", "Relating to tides.", "Senate Committee on Finance discharged pursuant to 50 U.S.C. 1622.", True),
        ("SJRES-4", "To direct the President to terminate the use of United States Armed Forces.", "Introduced", True),
        ("SCONRES-1", budget, "Introduced in Senate", True),
        ("HR-1", budget, "Senate Committee on Finance discharged by Unanimous Consent.", False),
    ]
    for bill, title, action, expected in cases:
        insert_bill(empty, {"2024-02-01": action}, f"118-{bill}", title)
        assert has_limited_debate(load_status(Snapshot(empty.store, date(2024, 3, 1)), f"118-{bill}")) == expected, bill

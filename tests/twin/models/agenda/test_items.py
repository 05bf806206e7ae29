"""Which actions put a bill on the agenda, and which take it off."""

from datetime import date

import pytest

import twin
from tests.support.floor import CLOTURE_FILED, RULE_REPORTED, insert_bills
from tests.support.store import execute_sql
from twin.models.agenda.items import list_agenda_items
from twin.store.snapshot import Snapshot

TITLE = "To fund invented ferries."
STOPGAP = "Making further continuing appropriations for fiscal year 2023, and for other purposes."
RULE = "Providing for consideration of the bill (H.R. {}) to fund invented ferries."
HOUSE_PASSED = "2023-03-01 On passage Passed by the Yeas and Nays: 220 - 210 (Roll no. 1)."
SENATE_PASSED = "2023-03-02 Passed Senate without amendment by Unanimous Consent."
SENATE_AMENDED = "2023-03-09 Passed Senate with an amendment by Unanimous Consent."
INTRODUCED, REFERRED = "2023-03-09 Introduced in House", "2023-03-09 Referred to the House Committee on Rules."
RULES_REPORT = "2023-03-09 The House Committee on Rules reported an original measure, H. Rept. 118-1, by Mr. Madeup."
POSTPONED = "POSTPONED PROCEEDINGS - The Chair postponed further proceedings."
CLOTURE_VOTE = "2023-03-09 Cloture on the motion to proceed to the measure {} in Senate by Yea-Nay Vote. 59 - 40."
PETITION = "2023-03-01 Motion to discharge the Committee on Rules filed. Assigned to the Discharge Calendar."
REFERRED_VETO = "2023-03-09 On motion to refer the bill and the accompanying veto message to the Committee. Agreed to."
VETOED = [HOUSE_PASSED, SENATE_PASSED, "2023-03-08 Vetoed by President."]
# Bill id -> (official title, actions, the expected signal by chamber on 2023-03-10).
CASES = {
    "118-HR-1": (TITLE, [f"2023-03-09 {RULE_REPORTED}"], {"house": "rule reported"}),
    "118-HR-2": (TITLE, [INTRODUCED, f"2023-03-10 {RULE_REPORTED}"], {}),
    "118-HR-3": (TITLE, [f"2023-03-01 {RULE_REPORTED}", HOUSE_PASSED], {}),
    "118-HR-4": (TITLE, [f"2023-03-09 {POSTPONED}"], {"house": "vote postponed"}),
    "118-HR-5": (TITLE, [HOUSE_PASSED, f"2023-03-09 {POSTPONED}"], {}),
    "118-HR-6": (TITLE, [HOUSE_PASSED, SENATE_AMENDED], {"house": "other chamber amended"}),
    "118-HR-7": (TITLE, VETOED, {"house": "veto"}),
    "118-HR-8": (TITLE, [*VETOED, REFERRED_VETO], {}),
    "118-HR-9": (TITLE, [PETITION], {"house": "petition completed"}),
    "118-HR-10": (STOPGAP, [INTRODUCED], {"house": "funding introduced"}),
    "118-HR-11": (STOPGAP, [HOUSE_PASSED], {"senate": "funding passed"}),
    "118-HR-12": (TITLE, ["2023-01-05 Introduced in House"], {"house": "rule reported"}),
    "118-HRES-12": (RULE.format(12), [INTRODUCED, RULES_REPORT], {"house": "rule pending"}),
    "118-HR-13": (TITLE, [INTRODUCED], {}),
    "118-HRES-13": (RULE.format(13), [INTRODUCED, REFERRED], {}),
    "118-HR-14": (
        TITLE,
        [
            "2023-03-09 On motion to suspend the rules and pass the bill Failed by the Yeas and Nays: 250 - 180.",
            f"2023-03-09 {RULE_REPORTED}",
        ],
        {"house": "rule reported"},
    ),
    "118-HR-15": (
        TITLE,
        [
            *(HOUSE_PASSED, SENATE_AMENDED.replace("-09", "-03")),
            "2023-03-04 Senate insists on its amendment, asks for a conference.",
            "2023-03-09 Conference report H. Rept. 118-9 filed.",
        ],
        {"house": "conference report", "senate": "conference report"},
    ),
    "118-HR-17": (TITLE, [f"2023-03-09 {RULE_REPORTED}"], {}),
    "118-HRES-17": (
        RULE.format(17),
        [
            *(INTRODUCED, RULES_REPORT, "2023-03-09 On agreeing to the resolution Failed by recorded vote: 212 - 216."),
            "2023-03-09 POSTPONED PROCEEDINGS - The Chair postponed the motion to reconsider.",
        ],
        {},
    ),
    "118-HR-16": (TITLE, [f"2023-01-09 {RULE_REPORTED}"], {}),
    "118-S-1": (
        TITLE,
        [f"2023-03-07 {CLOTURE_FILED}", "2023-03-09 Considered by Senate."],
        {"senate": "cloture filed"},
    ),
    "118-S-2": (TITLE, [f"2023-03-07 {CLOTURE_FILED}", CLOTURE_VOTE.format("invoked")], {"senate": "cloture invoked"}),
    "118-S-3": (TITLE, [f"2023-03-07 {CLOTURE_FILED}", CLOTURE_VOTE.format("not invoked")], {}),
    "117-HR-1": (TITLE, [f"2023-03-09 {RULE_REPORTED}"], {}),
}


def list_signal_kinds(workspace, bill_id):
    items = list_agenda_items(Snapshot(workspace.store, date(2023, 3, 10)))
    return {item.chamber: item.signal.kind for item in items if item.bill_id == bill_id}


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    workspace = twin.Workspace(tmp_path_factory.mktemp("agenda"), engine="none")
    insert_bills(workspace, {bill_id: case[:2] for bill_id, case in CASES.items()})
    return list_agenda_items(Snapshot(workspace.store, date(2023, 3, 10)))


@pytest.mark.parametrize("bill_id", CASES)
def test_actions_before_the_date_determine_the_signal(items, bill_id):
    assert {item.chamber: item.signal.kind for item in items if item.bill_id == bill_id} == CASES[bill_id][2]


def test_a_signal_expires_with_its_chambers_voting_days_and_ends_with_a_roll_call(empty):
    insert_bills(empty, {bill_id: (TITLE, [f"2023-02-01 {CLOTURE_FILED}"]) for bill_id in ("118-S-1", "118-S-2")})
    insert_days = """insert into rollcalls (rollcall_id, chamber, held_at)
        select '{0}' || day, '{0}', '2023-02-01 18:00Z'::timestamptz + to_days(day::int) from range(1, 6) days(day);"""
    execute_sql(
        empty,
        insert_days.format("house")
        + """insert into rollcalls (rollcall_id, chamber, held_at, category, bill_id)
            values ('s1-118.2023', 'senate', '2023-02-02 18:00Z', 'cloture', '118-S-2');
        insert into votes (rollcall_id, bioguide, position) values ('s1-118.2023', 'DEMO041', 'Nay')""",
    )
    assert list_signal_kinds(empty, "118-S-1") == {"senate": "cloture filed"}
    assert list_signal_kinds(empty, "118-S-2") == {}
    execute_sql(empty, insert_days.format("senate"))
    assert list_signal_kinds(empty, "118-S-1") == {}

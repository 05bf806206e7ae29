"""Actions, short titles, amendment purposes, committees and leaders, from each format that has them."""

import json
from datetime import date

import pytest
import yaml

import twin
from tests.support import native
from tests.support.native import build_actions, build_xml
from tests.support.store import export_rows

COMMITTEES = [
    {"type": "house", "name": "House Committee on Ferries", "thomas_id": "HSFE"}
    | {"subcommittees": [{"name": "Docks", "thomas_id": "03"}]},
    {"type": "joint", "name": "Joint Committee on Tides", "thomas_id": "JSTI"},
]


def list_values(workspace, table):
    return [tuple(row.values()) for row in export_rows(workspace, table)]


def build_items(*items):
    return "".join(build_xml(item=build_xml(**fields)) for fields in items)


def build_membership(*members):
    return {"HSFE": [{"bioguide": bioguide, "rank": 1, "title": title} for bioguide, title in members]}


def test_actions_are_numbered_oldest_first_and_stored_once(empty, load):
    actions = [("2026-02-01", "Introduced in House"), ("2026-02-01", "Referred."), *[("2026-03-01", "Reported.")] * 2]
    load(empty, native.build_billstatus(actions=build_actions(*actions)), "bill.xml")
    assert [row[2:] for row in list_values(empty, "actions")] == [
        (1, "Introduced in House"),
        (2, "Referred."),
        (3, "Reported."),
    ]
    table = "bill_id,acted_on,position,text\n119-HR-1,2026-03-01,7,Reported.\n119-HR-1,2026-04-01,8,Passed.\n"
    counts = load(empty, table)
    assert (counts["added"], counts["updated"]) == (1, 1)
    assert twin.status(empty).summary["actions"] == 4


def test_a_short_title_has_the_latest_date_on_which_it_can_have_been_adopted(empty, load):
    titles = build_items(
        {"titleType": "Short Titles as Enacted", "title": "Enacted Act"},
        {"titleType": "Short Titles as Passed Senate for portions of this bill", "title": "Portion Act"},
        {"titleType": "Short Titles as Passed Senate", "title": "Substitute Act"},
        {
            "titleType": "Short Title(s) as Passed Senate",
            "title": "Ferry Act",
            "billTextVersionName": "Engrossed in Senate",
        },
        {"titleType": "Short Title(s) as Introduced", "title": "Boat Act"},
    )
    versions = build_items(
        {"type": "Enrolled Bill", "date": ""},
        {"type": "Engrossed Amendment Senate", "date": "2026-05-01T04:00:00Z"},
        {"type": "Engrossed in Senate", "date": "2026-03-01T05:00:00Z"},
    )
    actions = build_actions(("2026-06-01", "Signed by President."))
    load(empty, native.build_billstatus(titles=titles, textVersions=versions, actions=actions), "bill.xml")
    assert [(day.month, title) for _, day, title in list_values(empty, "short_titles")] == [
        (2, "Boat Act"),
        (3, "Ferry Act"),
        (5, "Substitute Act"),
        (6, "Enacted Act"),
    ]


def test_an_amendment_purpose_is_stored_for_each_roll_call_in_its_actions(empty, load):
    def build_amendment(day, text, **fields):
        return build_xml(amendment=build_xml(**fields, actions=build_xml(actions=build_actions((day, text)))))

    amendments = (
        build_amendment("2026-03-01", "Agreed to by recorded vote: 406 - 24 (Roll no. 132).", description="To add."),
        build_amendment("2025-03-01", "Not agreed to. Record Vote Number: 7.", purpose="To cut.", description="x"),
        build_amendment("2026-03-01", "Agreed to by voice vote.", purpose="To rename."),
    )
    load(empty, native.build_billstatus(amendments="".join(amendments)), "bill.xml")
    assert list_values(empty, "amendments") == [("h132-119.2026", "To add."), ("s7-119.2025", "To cut.")]


def test_a_senate_vote_gives_its_amendment_purpose_but_not_the_placeholder(seated, load):
    for number, purpose in enumerate(("To strike section 2.", "No Statement of Purpose on File."), start=1):
        load(seated, native.build_senate_vote(number, amendment=build_xml(amendment_purpose=purpose)), "vote.xml")
    assert list_values(seated, "amendments") == [("s1-119.2026", "To strike section 2.")]


@pytest.mark.parametrize(("name", "dump"), [("committees.json", json.dumps), ("committees.yaml", yaml.dump)])
def test_a_later_membership_file_replaces_the_earlier_one(empty, load, set_today, name, dump):
    load(empty, dump(COMMITTEES), name)
    assert list_values(empty, "committees") == [
        ("HSFE", "House Committee on Ferries", "house"),
        ("HSFE03", "Docks", "house"),
        ("JSTI", "Joint Committee on Tides", None),
    ]
    set_today(2026, 3, 1)
    load(empty, json.dumps(build_membership(("DEMO001", "Chair"), ("DEMO002", "Ranking Member"))), "members.json")
    set_today(2026, 4, 1)
    load(empty, dump(build_membership(("DEMO001", "Vice Chair"))), name)
    load(empty, "committee_id,bioguide,listed_on\nHSFE,DEMO003,2026-01-01\n")
    assert list_values(empty, "committee_members") == [("HSFE", "DEMO001", "Vice Chair", 1, date(2026, 4, 1))]


def test_a_malformed_committee_file_is_refused_with_its_cause(empty, load):
    error = load(empty, json.dumps([*COMMITTEES, {"type": "house", "thomas_id": "HSXX"}]), "committees.json")["error"]
    assert "format for committees (KeyError('name'))" in error


def test_a_table_of_leaders_is_not_read_as_terms(empty, load):
    load(empty, "bioguide,chamber,role,starts_on,ends_on\nDEMO001,house,House Majority Whip,2025-01-03,2027-01-03\n")
    assert (len(export_rows(empty, "leaders")), export_rows(empty, "terms")) == (1, [])

"""A measure's route to the floor, and whether it is a vehicle, from its actions."""

from datetime import date, timedelta

import pytest

from twin.models.procedure.motions import VOTE_TYPES, Motion
from twin.models.procedure.route import find_route

START = date(2023, 2, 1)
TITLE = "To fund ferries."
VOICE_VOTE = "On motion to suspend the rules and pass the bill Agreed to by voice vote."
PARTY_VOTE = "On passage Passed by the Yeas and Nays: 220 - 210 (Roll no. 9)."
SENATE_PASSAGE = "Passed Senate without amendment by Unanimous Consent."
RULE = "Rules Committee Resolution H. Res. 5 Reported to House."
PETITION = "Motion to discharge the Committee on Rules filed. Assigned to the Discharge Calendar, Calendar No. 1."
CLOTURE = "Cloture motion on the motion to proceed to the measure presented in Senate."
REPORT = "Committee on Commerce. Reported by Senator Alder with an amendment."
SUBSTITUTE = "Motion by Senator Alder to concur in the House amendment to S. 1 with an amendment (SA 5099) made."
BUDGET_ACT = "To amend the Deficit Control Act, to establish a congressional budget for fiscal year 2024."


def find_test_route(bill, chamber, vote_type, texts, title=TITLE, interval_days=30):
    actions = [(START + timedelta(interval_days * index), text) for index, text in enumerate(texts)]
    day = START + timedelta(interval_days * len(texts))
    return find_route(Motion(chamber, vote_type, VOTE_TYPES[vote_type], day, f"118-{bill}"), title, actions)


@pytest.mark.parametrize(
    ("bill", "chamber", "vote_type", "texts", "title", "expected"),
    [
        ("HR-1", "house", "suspension", [], TITLE, "suspension"),
        ("HR-1", "house", "passage", [RULE], TITLE, "rule"),
        ("HR-1", "house", "passage", [PETITION], TITLE, "privileged"),
        ("SJRES-1", "senate", "passage", [], "Providing for congressional disapproval of a rule.", "privileged"),
        ("S-1", "senate", "cloture", [], "To require congressional disapproval of tolls.", "leader"),
        ("HR-1", "house", "passage", [], "To provide for reconciliation pursuant to title II.", "budget"),
        ("HCONRES-1", "house", "passage", [], "Establishing the congressional budget for 2024.", "budget"),
        ("HR-1", "house", "passage", [], BUDGET_ACT, "rule"),
        ("S-1", "senate", "cloture-to-proceed", [CLOTURE], TITLE, "leader"),
        ("S-1", "senate", "cloture-to-proceed", [REPORT, CLOTURE], TITLE, "committee"),
        ("S-1", "senate", "passage", [], TITLE, "agreement"),
        ("HR-1", "senate", "cloture-to-proceed", [PARTY_VOTE, CLOTURE], TITLE, "house bill"),
        ("HR-1", "senate", "cloture-to-proceed", [VOICE_VOTE, CLOTURE], TITLE, "vehicle"),
    ],
)
def test_route_follows_from_actions_and_measure_type(bill, chamber, vote_type, texts, title, expected):
    assert find_test_route(bill, chamber, vote_type, texts, title).name == expected


def test_a_bill_that_the_house_has_just_passed_is_not_a_vehicle():
    route = find_test_route("HR-1", "senate", "cloture-to-proceed", [VOICE_VOTE, CLOTURE], interval_days=2)
    assert (route.name, route.replaced_on, route.has_unopposed_passage) == ("message", None, True)


def test_a_substitute_makes_a_vehicle_and_discards_the_earlier_passage():
    route = find_test_route("S-1", "senate", "cloture", [PARTY_VOTE, SUBSTITUTE])
    assert (route.name, route.replaced_on) == ("vehicle", START + timedelta(30))


@pytest.mark.parametrize(
    "texts",
    [
        [PARTY_VOTE, "Motion by Senator Alder to concur in the House amendment to S. 1 made in Senate.", SUBSTITUTE],
        [SENATE_PASSAGE, "On motion to suspend the rules and pass the bill Failed by the Yeas and Nays: 2 - 1.", RULE],
        [SENATE_PASSAGE, f"{RULE} Bill is closed to amendments."],
    ],
    ids=["a blocking amendment", "a rule after a failed suspension", "a closed rule"],
)
def test_a_procedural_step_does_not_make_a_vehicle(texts):
    interval_days = 0 if SUBSTITUTE in texts else 30
    assert find_test_route("S-1", "senate", "concur", texts, interval_days=interval_days).replaced_on is None

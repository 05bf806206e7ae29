"""A bill's stage and next vote, from the text of its actions."""

import csv
from collections import defaultdict
from datetime import date, timedelta

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from twin.models.procedure.committees import list_committees
from twin.models.procedure.events import parse_actions
from twin.models.procedure.stage import compute_progress

HOUSE_VOICE = "On motion to suspend the rules and pass the bill Agreed to by voice vote. (text: CR H1)"
HOUSE_PASSAGE = "On passage Passed by the Yeas and Nays: 220 - 210 (Roll no. 9)."
SENATE_PASSAGE = "Passed Senate without amendment by Unanimous Consent."
SENATE_AMENDED = "Passed Senate with an amendment by Voice Vote."
CONFERENCE = (
    *(HOUSE_PASSAGE, SENATE_AMENDED),
    "On motion that the House disagree to the Senate amendment, and request a conference Agreed to by voice vote.",
    "Senate insists on its amendment, agrees to request for conference, and appoints conferees.",
    "Conference report H. Rept. 119-1 filed.",
    "Senate agreed to conference report by Yea-Nay Vote. 87 - 13. Record Vote Number: 2.",
)
VETO = HOUSE_PASSAGE, SENATE_PASSAGE, "Presented to President.", "Vetoed by President."
OVERRIDE = "Passed House over veto: Two-thirds of the Members present having voted in the affirmative it is passed."
EN_BLOC = (
    "Pursuant to section 5 of H. Res. 7, and the motion offered by Mr. Alder, the following bills passed under"
    " suspension of the rules: H.R. 12, as amended; S. 1; and S. 2, as amended; and the following resolutions were"
    " agreed to under suspension of the rules: H. Res. 1."
)
RESOLUTION = "On motion to suspend the rules and agree to the resolution Agreed to by voice vote."
# (bill, actions, stage, next vote's chamber, next vote's type)
CASES = [
    ("HR-1", ["Mr. Alder moved to suspend the rules and pass the bill."], "introduced", "house", "passage"),
    ("HR-1", ["Committee on Agriculture discharged."], "introduced", "house", "passage"),
    ("HR-1", ["Ordered to be Reported by Voice Vote."], "reported", "house", "passage"),
    ("HR-1", [HOUSE_VOICE, "Referred to the Subcommittee on Docks."], "passed one chamber", "senate", "passage"),
    ("HR-1", ["On passage Failed by recorded vote: 121 - 301 (Roll no. 2)."], "failed", "house", "passage"),
    ("HR-1", ["On motion to recommit Failed by voice vote."], "introduced", "house", "passage"),
    ("HR-1", [HOUSE_VOICE, SENATE_PASSAGE], "to the President", None, None),
    ("HR-1", [HOUSE_VOICE, SENATE_AMENDED], "resolving differences", "house", "concur"),
    (
        "HR-1",
        [HOUSE_VOICE, SENATE_AMENDED, "House agreed to Senate amendment with an amendment pursuant to H. Res. 5."],
        *("resolving differences", "senate", "concur"),
    ),
    ("HR-1", CONFERENCE, "resolving differences", "house", "concur"),
    (
        "HR-1",
        [*CONFERENCE, "On agreeing to the conference report Agreed to by voice vote."],
        *("to the President", None, None),
    ),
    ("HR-1", VETO, "vetoed", "house", "override"),
    ("HR-1", [*VETO, OVERRIDE], "vetoed", "senate", "override"),
    ("HR-1", [*VETO, OVERRIDE, "Passed Senate over veto by Yea-Nay Vote. 81 - 13."], "law", None, None),
    ("HR-1", [*VETO, OVERRIDE, "Failed of passage in Senate over veto by Yea-Nay Vote."], "vetoed", None, None),
    ("HR-1", [*VETO[:3], "Pocket Vetoed by President."], "vetoed", None, None),
    ("HR-1", [EN_BLOC], "introduced", "house", "passage"),
    ("S-1", [SENATE_PASSAGE, EN_BLOC], "to the President", None, None),
    ("S-2", [SENATE_PASSAGE, EN_BLOC], "resolving differences", "senate", "concur"),
    ("S-1", [SENATE_PASSAGE, "Senate vitiated previous passage."], "introduced", "senate", "passage"),
    (
        "S-1",
        [SENATE_PASSAGE, HOUSE_PASSAGE, "Message on House action received in Senate: House amendment to Senate bill."],
        *("resolving differences", "senate", "concur"),
    ),
    ("HRES-1", [RESOLUTION], "passed one chamber", None, None),
    ("HRES-1", [EN_BLOC], "passed one chamber", None, None),
    ("HRES-1", ["On motion to table the measure Agreed to by voice vote."], "failed", "house", "passage"),
    ("HRES-1", ["Pursuant to H. Res. 1, H. Res. 2 is considered passed House."], "introduced", "house", "passage"),
    ("HCONRES-1", [RESOLUTION, "Resolution agreed to in Senate without amendment."], "agreed to", None, None),
]


def build_events(bill, texts):
    return parse_actions(f"119-{bill}", [(date(2025, 3, 1) + timedelta(i), text) for i, text in enumerate(texts)])


def build_progress(bill, texts, has_expired=False):
    return compute_progress(f"119-{bill}", build_events(bill, texts), "CONRES" not in bill, has_expired)


@pytest.mark.parametrize(("bill", "texts", "stage", "chamber", "vote_type"), CASES)
def test_actions_give_the_stage_and_the_next_vote(bill, texts, stage, chamber, vote_type):
    progress = build_progress(bill, texts)
    assert (progress.stage, progress.chamber, progress.vote_type) == (stage, chamber, vote_type)
    is_unfinished = chamber and stage not in ("failed", "vetoed")
    expired = build_progress(bill, texts, has_expired=True)
    assert (expired.stage, expired.chamber) == ("dead" if is_unfinished else stage, None)


def test_the_actions_of_one_day_are_put_in_procedural_order():
    texts = "Signed by President.", SENATE_PASSAGE, f"Passed/agreed to in House: {HOUSE_VOICE}", HOUSE_VOICE
    events = parse_actions("119-HR-1", [(date(2025, 3, 1), text) for text in texts])
    assert [(event.kind, event.chamber) for event in events[:-1]] == [("passed", "house"), ("passed", "senate")]
    assert events[-1].kind == "signed"


def test_cloture_lasts_until_the_senate_votes_on_the_bill():
    texts = [
        HOUSE_PASSAGE,
        "Cloture on the motion to proceed to the measure invoked in Senate by Yea-Nay Vote. 66 - 29.",
        "Cloture on the measure invoked in Senate by Yea-Nay Vote. 68 - 29.",
        SENATE_AMENDED,
        "On motion that the House agree with an amendment to the Senate amendment Agreed to by voice vote.",
        "Cloture on the motion to concur in the House amendment with an amendment SA 7 invoked in Senate.",
    ]
    states = [build_progress("HR-1", texts[:count]) for count in (1, 2, 3, 5, 6)]
    expected = [(False, False), (True, False), (True, True), (False, False), (True, True)]
    assert [(progress.has_proceeded, progress.cloture is not None) for progress in states] == expected


def test_committees_are_read_from_referrals_and_reports():
    texts = [
        "Referred to the Committee on the Judiciary, and in addition to the Committees on Science, Space, and"
        " Technology, and Transportation and Infrastructure, for a period to be subsequently determined.",
        "Reported (Amended) by the Committee on Judiciary. H. Rept. 119-1, Part I.",
        "Committee on Transportation discharged.",
        "Received in the Senate.",
        "Referred to the Committee on Health, Education, Labor, and Pensions.",
    ]
    assert [(c["chamber"], c["name"], c["status"]) for c in list_committees(build_events("HR-1", texts), [])] == [
        ("house", "Judiciary", "reported"),
        ("house", "Science, Space, and Technology", "referred"),
        ("house", "Transportation and Infrastructure", "discharged"),
        ("senate", "Health, Education, Labor, and Pensions", "referred"),
    ]


@pytest.fixture(scope="module")
def real_actions(real_data):
    """The actions of every bill that a chamber passed or defeated, by bill."""
    table = pq.read_table(real_data / "history" / "actions.parquet")
    decided = table.filter(pc.match_substring_regex(table["text"], "^(Passed|Failed|Presented|Signed|Became)"))
    table = table.filter(pc.is_in(table["bill_id"], decided["bill_id"].combine_chunks())).sort_by("position")
    actions = defaultdict(list)
    for bill_id, day, text in zip(*(table[name].to_pylist() for name in ("bill_id", "acted_on", "text")), strict=True):
        actions[bill_id].append((day, text))
    return actions


def test_the_hard_cases_have_their_stage(real_data, real_actions):
    if not (path := real_data.parent / "inputs" / "stages.csv").exists():
        pytest.skip(f"{path} does not exist")
    for row in csv.DictReader(path.read_text().splitlines()):
        bill_id = row["bill_id"]
        events = parse_actions(bill_id, [action for action in real_actions[bill_id] if str(action[0]) < row["as_of"]])
        assert compute_progress(bill_id, events, True, False).stage == row["stage"], row


def test_every_presented_bill_had_cleared_congress_and_every_signed_bill_is_law(real_actions):
    presented_count = 0
    for bill_id, actions in real_actions.items():
        if not any(text.startswith(("Presented", "Signed")) for _, text in actions):
            continue
        presented_count += 1
        events = parse_actions(bill_id, actions)
        votes = [
            event for event in events if event.kind not in ("presented", "signed", "law") and "veto" not in event.kind
        ]
        votes = [event for event in votes if event.kind != "overridden"]
        assert compute_progress(bill_id, votes, True, True).stage == "to the President", bill_id
        is_signed = any(text.startswith(("Signed", "Became")) for _, text in actions)
        assert (compute_progress(bill_id, events, True, True).stage == "law") == is_signed, bill_id
    assert presented_count > 1200


@pytest.mark.parametrize(("age_days", "expected"), [(2, True), (90, False)])
def test_a_failed_cloture_vote_keeps_a_vote_in_sight_only_for_a_time(age_days, expected):
    day, text = date(2025, 5, 1), "Cloture on the motion to proceed to the measure not invoked in Senate. 49 - 51."
    progress = compute_progress("119-S-1", parse_actions("119-S-1", [(day, text)]), True, False)
    assert progress.has_vote_in_sight(day + timedelta(age_days)) is expected

"""Thresholds, ties, motions to concur and dates of introduction."""

from datetime import date, timedelta

import numpy as np
import pytest

import twin
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.datasets.executive import find_executive_sides
from twin.models.datasets.votes import VoteHistory
from twin.models.procedure.cloture import has_limited_debate
from twin.models.procedure.motions import Draft, Motion
from twin.models.procedure.thresholds import apply_threshold, has_passed
from twin.store.queries.outcomes import find_rollcall
from twin.store.snapshot import Snapshot
from twin.workflows.forecast import next_vote
from twin.workflows.forecast.request import ForecastRequest

HOUSE_VOTE, CLOTURE_VOTE, SENATE_VOTE = "h450-118.2023", "s451-118.2023", "s452-118.2023"
LATER_DAY = LAST_DAY + timedelta(days=10)
AMENDMENT = "Proposing an amendment to the Constitution of the United States about ferries."
CONCUR = "On the Motion (Motion to Concur in the House Amendment to H.R. 150"
TWO_THIRDS_TEXTS = [
    AMENDMENT,
    "A joint resolution proposing amendments to the Constitution of the United States.",
    "A bill proposing a ferry budget amendment to the Constitution.",
    "118th CONGRESS\nH. J. RES. 9\n\nJOINT RESOLUTION\nProposing an amendment to the\nConstitution",
    "Resolved (two-thirds of each House concurring therein), That ferries are free.",
    "Ferry Terms\n\nThe following article is proposed as an amendment to the Constitution.",
    "Ferry Terms\n\nThis joint resolution proposes a constitutional amendment on ferries.",
    "Ferry Terms\nTo amend the U.S. Constitution to limit ferry commissioners' terms.",
    "a constitutional amendment to limit terms",
    "Section 1. The Constitution of the United States is amended by adding a ferry article.",
]
MAJORITY_TEXTS = [
    "Providing for consideration of the joint resolution (H.J. Res. 9)\n" + AMENDMENT.lower(),
    "Calling a convention for proposing amendments to the Constitution.",
    "To protect ferry riders under the First Amendment to the Constitution.",
    "Proposing a coin for the 19th Amendment to the Constitution.",
    "To consent to an amendment to the Constitution of the State of Maine.",
    "Proposing an amendment to the Constitution of the Ferry League.",
    "Congress finds that it is hard to amend the Constitution. A constitutional amendment is rare.",
    "Constitutional Amendment Education Act",
]


@pytest.mark.parametrize("text", TWO_THIRDS_TEXTS + MAJORITY_TEXTS)
def test_only_a_constitutional_amendment_requires_two_thirds(text):
    vote = "senate", "passage", "1/2", LAST_DAY
    motions = [
        apply_threshold(Motion(*vote), text),
        apply_threshold(Motion(*vote, text=text), "To fund ferries."),
        apply_threshold(Motion(*vote, draft=Draft(text, "DEMO041")), ""),
    ]
    assert {motion.requires for motion in motions} == {"2/3" if text in TWO_THIRDS_TEXTS else "1/2"}


def test_draft_heading_can_exempt_it_from_cloture():
    assert has_limited_debate(None, "Providing for congressional\ndisapproval of the ferry rule.")


def test_calls_on_draft_constitutional_amendment_use_two_thirds(planted, tmp_path):
    (path := tmp_path / "draft.txt").write_text(AMENDMENT)
    options = {"sponsor": "DEMO041", "as_of": LAST_DAY, "model": "party-line"}
    summary = twin.forecast(planted, text=path, **options).summary
    assert (summary["requires"], summary["cloture"]["requires"]) == ("2/3", "3/5")
    assert (summary["calls"]["vote_type"], summary["calls"]["needed"]) == ("passage", 8)


def select_vote(workspace, **options):
    return next_vote.select_vote(workspace, ForecastRequest.from_options(BILL, options), yes=False)


def find_next_vote(workspace):
    motion = select_vote(workspace, as_of=LATER_DAY).motion
    return motion.chamber, motion.vote_type


def set_rollcall(workspace, rollcall_id, assignments, is_yea):
    execute_sql(
        workspace,
        f"""update rollcalls set {assignments} where rollcall_id = '{rollcall_id}';
        update votes set position = if({is_yea}, 'Yea', 'Nay')
        where rollcall_id = '{rollcall_id}'""",
    )


def test_past_tie_passes_only_with_vice_president_vote(planted):
    set_rollcall(planted, SENATE_VOTE, "vp_vote = null", "bioguide <= 'DEMO046'")
    assert find_next_vote(planted) == ("senate", "passage")
    set_rollcall(planted, SENATE_VOTE, "vp_vote = 'Yea'", "bioguide <= 'DEMO046'")
    assert find_next_vote(planted) == ("house", "concur")
    execute_sql(
        planted,
        f"""delete from votes where rollcall_id like 's45_-%'
            or (rollcall_id = '{HOUSE_VOTE}' and bioguide = 'DEMO039')""",
    )
    set_rollcall(planted, HOUSE_VOTE, "vp_vote = 'Yea'", "bioguide <= 'DEMO019'")
    assert find_next_vote(planted) == ("house", "passage")


def test_executive_sides_come_from_table_or_nomination_votes(planted):
    def find_sides(day):
        return find_executive_sides(VoteHistory(Snapshot(planted.store, day)), day)

    is_harbor = "bioguide in (select bioguide from terms where party = 'Harbor')"
    set_rollcall(planted, SENATE_VOTE, "category = 'nomination'", is_harbor)
    assert find_sides(date(2025, 1, 19)) == {"president": 0, "vice president": 0}
    assert find_sides(date(2025, 1, 20)) == {"president": None, "vice president": None}
    execute_sql(
        planted,
        """insert into executives (name, office, starts_on, ends_on, party) values
        ('A', 'president', '2021-01-20', '2025-01-20', 'Harbor'),
        ('B', 'vice president', '2021-01-20', '2025-01-10', 'Harbor'),
        ('C', 'president', '2025-01-20', '2029-01-20', 'Prairie'),
        ('D', 'vice president', '2025-01-20', '2029-01-20', 'Prairie')""",
    )
    assert find_sides(date(2025, 1, 19)) == {"president": 0}
    assert find_sides(date(2025, 1, 20)) == {"president": 1, "vice president": 1}


def test_an_unknown_tie_break_is_noted(planted):
    summary = twin.forecast(planted, rollcall=SENATE_VOTE, model="party-line").summary
    assert "The Vice President's party on 2023-11-30 is unknown" in str(summary["notes"])


def test_a_motion_to_concur_is_classified_by_its_question_and_result(planted):
    cases = [
        (f"{CONCUR} with Amendment No. 7)", "passage", "Motion Rejected", False),
        (f"{CONCUR} with the Alder Amdt No. 7)", "passage", "Motion Rejected", False),
        ("On Motion to Concur with an Amendment: H R 150", "passage", "Failed", False),
        (f"{CONCUR} with Amendment No. 7)", "passage", "Motion Agreed to", True),
        (f"{CONCUR} with Amendment No. 7)", "amendment", "Motion Agreed to", True),
        ("On Concurring in Senate Amdt with Amdt: H R 150", "amendment", "Passed", True),
        (f"{CONCUR})", "passage", "Motion Rejected", True),
        (f"{CONCUR})", "procedural", "Motion Agreed to", True),
        ("On Motion to Concur in the Amendment: H R 1 with an amendment", "passage", "Failed", True),
        ("On the Motion (Motion to Waive Re: the Motion to Concur)", "procedural", "Passed", False),
    ]
    for question, category, result, is_passage in cases:
        assignments = f"question = '{question}', category = '{category}', result = '{result}'"
        set_rollcall(planted, SENATE_VOTE, assignments, "true")
        assert find_rollcall(planted.store, SENATE_VOTE).is_passage == is_passage, question


def test_a_rejected_amendment_is_not_replayed_but_stays_a_backtest_case(planted):
    assignments = f"question = '{CONCUR} with Amendment No. 7)', result = 'Motion Rejected'"
    set_rollcall(planted, SENATE_VOTE, assignments, "false")
    execute_sql(planted, "delete from rollcalls where rollcall_id not like '_45_-%'")
    with pytest.raises(twin.TwinError, match="not a vote on a bill as a whole"):
        twin.forecast(planted, rollcall=SENATE_VOTE)
    rows = twin.backtest(planted, "senate", 118, model="party-line").rows
    assert [row["rollcall_id"] for row in rows] == [SENATE_VOTE]


def test_adopted_amendment_returns_bill_to_other_chamber(planted, set_today):
    set_today(2024, 1, 10)
    assert select_vote(planted).state == "replay"
    set_rollcall(planted, SENATE_VOTE, f"question = '{CONCUR} with Amendment No. 7)'", "true")
    assert select_vote(planted).state == "upcoming"
    assert find_next_vote(planted) == ("house", "concur")


@pytest.mark.parametrize("options", [{"bill": BILL}, {"rollcall": HOUSE_VOTE}])
def test_as_of_before_introduction_returns_no_probability(planted, options):
    result = twin.forecast(planted, **options, as_of="2023-11-07")
    summary = result.summary
    assert (summary["state"], summary["p_pass"], result.rows) == ("not introduced", None, [])
    assert "introduced on 2023-11-08" in summary["notes"][-1]
    assert next_vote.check_introduced(planted.store, BILL, date(2023, 11, 8)) is None


@pytest.mark.parametrize(
    ("chamber", "requires", "yeas", "nays", "sworn_count", "breaks_tie", "expected"),
    [
        ("house", "1/2", 215, 215, 435, False, False),
        ("house", "1/2", 201, 200, 435, False, True),
        ("house", "2/3", 280, 140, 435, False, True),
        ("house", "2/3", 279, 140, 435, False, False),
        ("senate", "1/2", 50, 50, 100, True, True),
        ("senate", "1/2", 50, 50, 100, False, False),
        ("senate", "3/5", 59, 10, 100, True, False),
        ("senate", "3/5", 59, 39, 99, False, False),
        ("senate", "3/5", 59, 39, 98, False, True),
        ("senate", "2/3", 64, 32, 100, False, True),
    ],
)
def test_has_passed_applies_threshold(chamber, requires, yeas, nays, sworn_count, breaks_tie, expected):
    motion = Motion(chamber, "passage", requires, date(2024, 1, 1))
    assert has_passed(motion, np.array(yeas), np.array(nays), sworn_count, np.array(breaks_tie)) == expected

from datetime import date, timedelta

import numpy as np
import pytest

import twin
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.datasets.votes import VoteHistory
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.legislative_space import build_legislative_space
from twin.store.snapshot import Snapshot

MODERATE_SENATOR, HARDLINE_SENATOR = "DEMO042", "DEMO052"
PRAIRIE_REPRESENTATIVES = [f"DEMO{number:03}" for number in range(2, 40, 2)]  # from moderate to hardline


@pytest.fixture(scope="module")
def snapshot(planted_home):
    return Snapshot(twin.Workspace(planted_home, engine="none").store, date(2024, 6, 1))


@pytest.fixture(scope="module")
def history(snapshot):
    return VoteHistory(snapshot)


def compute_scores(snapshot, history, defectors, day=LAST_DAY):
    """By bioguide ID, (flip score, nearest defector) if only `defectors` among Prairie representatives vote yea."""
    members = snapshot.list_sitting_members()
    votes = {bioguide: "yea" if bioguide in defectors else "nay" for bioguide in PRAIRIE_REPRESENTATIVES}
    flips = FlipScores.from_records(members, votes, members, build_legislative_space(history, BILL, day, members))
    return {
        member.bioguide: (score, members[index].bioguide if index >= 0 else None)
        for member, score, index in zip(members, flips.scores, flips.nearest_defectors, strict=True)
    }


def test_a_senator_scores_higher_when_similar_representatives_defect(snapshot, history):
    moderates, hardliners = PRAIRIE_REPRESENTATIVES[:4], PRAIRIE_REPRESENTATIVES[-4:]
    from_center, from_flank = (compute_scores(snapshot, history, defectors) for defectors in (moderates, hardliners))
    assert from_center[MODERATE_SENATOR][0] > 3 * from_center[HARDLINE_SENATOR][0]
    assert from_center[MODERATE_SENATOR][0] > 3 * from_flank[MODERATE_SENATOR][0]
    assert from_flank[HARDLINE_SENATOR][0] > from_center[HARDLINE_SENATOR][0]
    assert from_center[MODERATE_SENATOR][1] in moderates


def test_own_records_rank_senators_when_no_representative_defects(snapshot, history):
    scores = compute_scores(snapshot, history, ())
    assert 0.05 > scores[MODERATE_SENATOR][0] > scores[HARDLINE_SENATOR][0] > 0
    assert scores[MODERATE_SENATOR][1] is None
    assert scores["DEMO041"] == (0, None)  # No Harbor representative voted, so that side has no party line.


def test_an_earlier_senate_vote_on_the_bill_counts_from_the_next_day(snapshot, history):
    cloture_day = LAST_DAY + timedelta(days=1)
    before, after = (compute_scores(snapshot, history, (), cloture_day + timedelta(days)) for days in (0, 1))
    assert after[MODERATE_SENATOR][0] > 2 * before[MODERATE_SENATOR][0]
    assert after[HARDLINE_SENATOR][0] < before[HARDLINE_SENATOR][0] / 2


def test_history_from_the_day_on_changes_nothing(snapshot, history):
    members, earlier_history = snapshot.list_sitting_members(), VoteHistory(snapshot.rewind_to(LAST_DAY))
    full, truncated = (
        build_legislative_space(source, BILL, LAST_DAY, members) for source in (history, earlier_history)
    )
    np.testing.assert_array_equal(full.points, truncated.points)
    np.testing.assert_array_equal(full.yea_logits, truncated.yea_logits)


def test_a_draft_has_the_same_points_and_no_bill_terms(snapshot, history):
    members = snapshot.list_sitting_members()
    bill, draft = (build_legislative_space(history, bill_id, LAST_DAY, members) for bill_id in (BILL, ""))
    np.testing.assert_array_equal(bill.points, draft.points)
    assert set((bill.yea_logits - draft.yea_logits).round(6)) == {0, 0.75}

"""The parties' shares follow a bill's subject, its current text and its route."""

from datetime import timedelta

import numpy as np
import pytest

import twin
from tests.support.store import execute_sql
from tests.support.synthetic import BILL, LAST_DAY
from twin.models.datasets.votes import Seats, VoteHistory
from twin.models.forecast.whip.subjects import SubjectIndex
from twin.store.snapshot import Snapshot

HOUSE_VOTE, EARLIER_VOTE, CLOTURE_VOTE = "h450-118.2023", "h447-118.2023", "s442-118.2023"


def load_history(workspace):
    snapshot = Snapshot(workspace.store, LAST_DAY + timedelta(1))
    history = VoteHistory(snapshot)
    return snapshot, history, {rollcall["rollcall_id"]: row for row, rollcall in enumerate(history.rollcalls)}


@pytest.mark.parametrize(("subject", "is_same_subject"), [("Atlantis", True), ("Lemuria", False), ("Ferries", False)])
def test_an_earlier_split_of_the_majority_moves_only_bills_on_its_subject(planted, subject, is_same_subject):
    _, history, rows = load_history(planted)
    seats = history.get_seats(rows[EARLIER_VOTE])
    majority = [history.bioguides[member] for member in seats.members[seats.sides == seats.majority_side]]
    execute_sql(
        planted,
        f"""update bills set official_title = 'To fund Ferries to Atlantis.' where bill_id = '118-HR-149';
        update bills set official_title = 'To fund ships to {subject}.' where bill_id = '{BILL}';
        update votes set position = if(bioguide in {tuple(majority[::2])}, 'Nay', 'Yea')
        where rollcall_id = '{EARLIER_VOTE}'""",
    )
    snapshot, history, rows = load_history(planted)
    motion, order = history.build_motion(rows[HOUSE_VOTE]), [seats.majority_side, 1 - seats.majority_side]
    shares = np.array([0.95, 0.1])[order]
    index, bill = SubjectIndex(snapshot, history), history.bills.build_state(motion)
    majority_share, minority_share = index.adjust_shares(shares, motion, bill, seats.majority_side)[order]
    if is_same_subject:
        assert minority_share > majority_share
    else:
        assert (majority_share, minority_share) == (0.95, 0.1)


def test_a_vehicle_is_not_forecast_from_its_sponsor_or_cosponsors(planted):
    execute_sql(
        planted,
        f"""insert into actions values ('{BILL}', '{LAST_DAY - timedelta(2)}', 1,
            'The rule makes in order an amendment consisting of the text of Rules Committee Print 118-1.')""",
    )
    result = twin.forecast(planted, rollcall=HOUSE_VOTE)
    assert result.summary["sponsor"]["bioguide"] == "DEMO039"
    assert any("vehicle for another text" in note for note in result.summary["notes"])
    execute_sql(planted, f"update bills set sponsor = 'DEMO038' where bill_id = '{BILL}'")
    p_yea = [row["p_yea"] for row in twin.forecast(planted, rollcall=HOUSE_VOTE).rows]
    assert p_yea == pytest.approx([row["p_yea"] for row in result.rows], abs=0.02)


def test_a_leaders_nay_to_move_reconsideration_is_not_opposition(planted):
    _, history, rows = load_history(planted)
    row = rows[CLOTURE_VOTE]
    seats = history.get_seats(row)
    leader, *others = seats.members[seats.sides == seats.sides[0]]
    supporters = tuple(history.bioguides[member] for member in others)
    execute_sql(
        planted,
        f"""insert into leaders values ('{history.bioguides[leader]}', 'senate', 'Majority Leader', '2023-01-03', null);
        update votes set position = if(bioguide in {supporters}, 'Yea', 'Nay') where rollcall_id = '{CLOTURE_VOTE}';
        update rollcalls set result = 'Rejected' where rollcall_id = '{CLOTURE_VOTE}'""",
    )
    _, history, _ = load_history(planted)
    assert history.get_positions(row)[history.bioguides[leader]] == "nay"
    assert (history.get_stances(row)[leader], history.residuals[row, leader]) == (1, 0)


def test_a_party_line_defeat_of_the_majority_is_not_a_split(planted):
    _, history, rows = load_history(planted)
    seats = history.get_seats(rows[EARLIER_VOTE])
    majority = [history.bioguides[member] for member in seats.members[seats.sides == seats.majority_side]]
    execute_sql(
        planted,
        f"""update bills set official_title = 'To fund Atlantis.' where bill_id in ('118-HR-149', '{BILL}');
        update votes set position = if(bioguide in {tuple(majority[2:])}, 'Yea', 'Nay')
        where rollcall_id = '{EARLIER_VOTE}'""",
    )
    snapshot, history, rows = load_history(planted)
    motion, shares = history.build_motion(rows[HOUSE_VOTE]), np.array([0.7, 0.6])
    bill = history.bills.build_state(motion)
    assert SubjectIndex(snapshot, history).adjust_shares(shares, motion, bill, seats.majority_side) == pytest.approx(
        shares
    )


@pytest.mark.parametrize("tie_side", [0, 1])
def test_the_vice_presidents_side_is_the_majority_of_an_even_chamber(tie_side):
    assert Seats(np.arange(4), np.array([0, 1, 0, 1]), tie_side).majority_side == tie_side

"""The member index, bill index, bill similarity and member embedding that all models share."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest

from tests.support.store import execute_sql
from twin.models.datasets.bill_similarity import BillSpace, count_hashed_stems, count_stems
from twin.models.datasets.member_similarity import embed_members
from twin.models.datasets.members import MemberIndex
from twin.models.datasets.votes import VoteHistory
from twin.store.snapshot import Snapshot


def test_voter_without_term_keeps_default_side():
    term = {"chamber": "house", "starts_on": date(2023, 1, 3), "ends_on": date(2025, 1, 3), "state": "ME"}
    terms = [term | {"bioguide": "A", "side": "Republican"}, term | {"bioguide": "C", "side": "Democrat"}]
    members = MemberIndex(pa.Table.from_pylist(terms), voters=["B", "C"])
    sides, states = members.get_affiliations(date(2023, 1, 3).toordinal(), np.array([0, 1, 1]))
    assert (members.bioguides, sides.tolist(), states.tolist()) == (["A", "B", "C"], [1, 1, 0], ["ME", "", "ME"])


def test_later_signature_does_not_hide_earlier_withdrawal(planted):
    start = date(2024, 3, 1)
    execute_sql(
        planted,
        """insert into bills (bill_id, introduced_on, sponsor) values ('118-HR-9999', '2024-02-01', 'DEMO001');
        insert into cosponsors (bill_id, bioguide, signed_on, is_original, withdrawn_on) values
            ('118-HR-9999', 'DEMO002', '2024-03-01', false, '2024-03-02'),
            ('118-HR-9999', 'DEMO002', '2024-03-03', false, null)""",
    )
    bills = VoteHistory(Snapshot(planted.store, start + timedelta(30))).bills
    signer_counts = [len(bills.list_signers("118-HR-9999", start.toordinal() + offset)) for offset in range(4)]
    assert signer_counts == [1, 2, 1, 2]


def test_term_weights_come_from_earlier_texts_only():
    counts = count_stems(["ferry tax", "road tax", "ferry ferry road tax"])
    vector = BillSpace(counts[:2]).compute_vectors(counts[2:]).data
    expected = np.log([4 / 2, 4 / 3, 4 / 2]) * [1 + np.log(2), 1, 1]
    assert vector == pytest.approx(expected / np.linalg.norm(expected))


def test_no_earlier_texts_give_no_cosines():
    counts = count_hashed_stems([])
    space = BillSpace(counts)
    query = space.compute_vectors(count_hashed_stems(["night ferries"]))
    assert (space.compute_vectors(counts) @ query.T).shape == (0, 1)


def test_embeddings_reproduce_similarities_and_are_zero_for_inactive_members():
    similarities = np.array([[2.0, 1.0], [1.0, 3.0]])
    embeddings = embed_members(similarities, np.array([True, False, True]))
    assert embeddings @ embeddings.T == pytest.approx(np.array([[2, 0, 1], [0, 0, 0], [1, 0, 3]]))

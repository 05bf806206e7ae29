"""The closest allies of members with little or no record in their chamber."""

from datetime import date

import pyarrow as pa

from twin.models.cosponsors.ally_embeddings import compute_ally_embeddings
from twin.models.cosponsors.explanations import compute_member_similarity, rank_allies
from twin.models.datasets.cosponsors import CosponsorDataset

START_DATE, MOVE_DATE, END_DATE = date(2023, 1, 3), date(2024, 6, 1), date(2025, 1, 3)
GROUP_PARTIES = {"a": "Harbor", "b": "Harbor", "c": "Prairie"}


def build_dataset():
    """Each chamber has three groups of six members, each with 30 bills that have companion bills.

    Hb0 and Hc0 move to the Senate. Sa9 joins the Senate and signs one bill, of the other party.
    """
    terms, bills, signatures = [], [], []

    def add_term(member, chamber, starts_on):
        term = {"bioguide": member, "chamber": chamber, "starts_on": starts_on, "ends_on": END_DATE}
        terms.append(term | {"state": "ME", "side": GROUP_PARTIES[member[1]]})

    def add_signatures(bill_id, members):
        signature = {"bill_id": bill_id, "original": True, "day": START_DATE, "withdrawn_on": None}
        signatures.extend(signature | {"bioguide": member} for member in members)

    for chamber, bill_type, prefix in (("house", "HR", "To"), ("senate", "S", "A bill to")):
        for group in GROUP_PARTIES:
            members = [f"{bill_type[0]}{group}{index}" for index in range(6)]
            for member in members:
                add_term(member, chamber, START_DATE)
            for index in range(30):
                bill_id, title = f"118-{bill_type}-{len(bills)}", f"{prefix} fund ferry {group}{index}."
                bill = {"bill_id": bill_id, "title": title, "summary": ""}
                bills.append(bill | {"sponsor": members[-1], "introduced_on": START_DATE})
                add_signatures(bill_id, members[:-1])
    for member in ("Hb0", "Hc0", "Sa9"):
        add_term(member, "senate", MOVE_DATE)
    add_signatures(bills[-1]["bill_id"], ["Sa9"])
    return CosponsorDataset(*map(pa.Table.from_pylist, (terms, bills, signatures)))


def test_new_senators_allies_follow_their_house_record_and_party():
    dataset, day = build_dataset(), MOVE_DATE.toordinal() + 5
    bioguides = dataset.members.bioguides
    cosines = compute_member_similarity(dataset, compute_ally_embeddings(dataset, day), day)

    def find_ally_groups(member):
        return {bioguides[ally][1] for ally in rank_allies(cosines[bioguides.index(member)], 5)}

    assert (find_ally_groups("Hb0"), find_ally_groups("Hc0")) == ({"b"}, {"c"})
    assert find_ally_groups("Sa9") <= {"a", "b"}

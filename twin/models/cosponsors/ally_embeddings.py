"""Embed members so that everyone in a chamber is comparable, however short their record in it."""

import numpy as np
from scipy import sparse

from retrieval.vectors import normalize_rows
from twin.models.cosponsors.features import embed_cooccurrences, get_cosponsor_history
from twin.models.datasets.cosponsors import CosponsorDataset

_PRIOR_BILL_COUNT = 15


def compute_ally_embeddings(dataset: CosponsorDataset, day: int) -> np.ndarray:
    """(member_count, dimension_count): unit vectors, or zeros for a member with no recent bill.

    The chambers share no bills, so their embeddings are orthogonal. A bill from a member's former
    chamber therefore counts as its companions in the current one. Each vector is shrunk toward the
    mean of the member's side in the chamber, which has the weight of `_PRIOR_BILL_COUNT` bills.
    """
    history, seats = get_cosponsor_history(dataset, day), dataset.members.get_seats(day)
    signers = history.signed + history.sponsored
    same_chamber = dataset.is_senate[:, None] == seats.is_senate
    titles = _group_by_title(dataset, history.recent_bills)
    companions = titles.T @ (titles @ (signers * ~same_chamber))
    transferred = sparse.csr_array((signers + companions) * same_chamber).sign()
    embeddings = embed_cooccurrences(history.count_cooccurrences(transferred))
    embeddings *= transferred.sum(axis=0)[:, None]
    same_group = (seats.is_senate[:, None] == seats.is_senate) & (seats.side[:, None] == seats.side)
    embeddings += _PRIOR_BILL_COUNT * normalize_rows(same_group @ embeddings)
    return normalize_rows(embeddings) * (signers.sum(axis=0) > 0)[:, None]


def _group_by_title(dataset: CosponsorDataset, bills: np.ndarray) -> sparse.csr_array:
    """(title_count, bill_count): 1 where one of `bills` has that nonempty normalized title."""
    bills = bills[dataset.title_groups[bills] >= 0]
    entries = np.ones(len(bills), np.float32), (dataset.title_groups[bills], bills)
    return sparse.csr_array(entries, shape=(len(dataset.bill_ids), len(dataset.bill_ids)))

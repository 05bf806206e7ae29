"""Members' closest allies, and the facts behind a member's probability of signing a bill."""

from collections.abc import Iterator

import numpy as np

from twin.models.cosponsors.features import get_cosponsor_history
from twin.models.datasets.bill_similarity import find_nearest_bills
from twin.models.datasets.cosponsors import CosponsorDataset

_MIN_COSINE, _NEIGHBOR_COUNT = 0.35, 8


def compute_member_similarity(dataset: CosponsorDataset, embeddings: np.ndarray, day: int) -> np.ndarray:
    """(member_count, member_count): cosines with the other sitting members of the chamber, else NaN."""
    seats, is_embedded = dataset.members.get_seats(day), np.abs(embeddings).sum(axis=1) > 0
    is_colleague = (seats.is_senate[:, None] == seats.is_senate) & np.outer(is_embedded, is_embedded & seats.is_sitting)
    return np.where(is_colleague & ~np.eye(len(embeddings), dtype=bool), embeddings @ embeddings.T, np.nan)


def rank_allies(cosines: np.ndarray, limit: int | None = None) -> list[int]:
    return np.argsort(-cosines, kind="stable")[: (~np.isnan(cosines)).sum()][:limit].tolist()


def count_shared_bills(dataset: CosponsorDataset, member: int, day: int) -> np.ndarray:
    """(member_count,): the number of recent bills that each member shares with `member`."""
    history = get_cosponsor_history(dataset, day)
    signers = history.signed + history.sponsored
    return (signers[:, [member]].T @ signers).toarray()[0].astype(int)


class CosponsorExplainer:
    def __init__(self, dataset: CosponsorDataset, bill: int, day: int) -> None:
        history, self._sponsor = get_cosponsor_history(dataset, day), dataset.sponsors[bill]
        sponsor_bills = history.recent_bills[(dataset.sponsors[history.recent_bills] == self._sponsor)]
        sponsor_bills = sponsor_bills[sponsor_bills != bill]
        self._sponsor_bill_count, self._signed_counts = len(sponsor_bills), history.signed[sponsor_bills].sum(axis=0)
        self._original_counts = history.signed_by_timing["original"][sponsor_bills].sum(axis=0)
        vectors = dataset.compute_text_vectors(history.recent_bills)
        neighbors, _ = find_nearest_bills(
            vectors, np.array([bill]), history.recent_bills, dataset.is_senate, _NEIGHBOR_COUNT
        )
        similar_bills = neighbors.bills[neighbors.cosines >= _MIN_COSINE]
        self._similar_bill_ids = [dataset.bill_ids[other] for other in similar_bills]
        self._similar_bill_signers = (history.signed + history.sponsored)[similar_bills].toarray()
        self._states = dataset.members.get_seats(day).state

    def list_reasons(self, member: int) -> Iterator[str]:
        if bill_ids := [self._similar_bill_ids[i] for i in np.flatnonzero(self._similar_bill_signers[:, member])[:2]]:
            yield f"Was on {' and '.join(bill_ids)}, worded much like it."
        if signed_count := int(self._signed_counts[member]):
            yield (
                f"Signed {signed_count} of the sponsor's {self._sponsor_bill_count} recent bills,"
                f" {int(self._original_counts[member])} as an original cosponsor."
            )
        if self._states[member] == self._states[self._sponsor]:
            yield "Is from the sponsor's state."

"""How uncontroversial a bill's title looks, from the bills with similar titles."""

import re
from datetime import date

import numpy as np

from twin.models.datasets.bill_similarity import BillSpace, count_stems
from twin.models.datasets.votes import VoteHistory

_WINDOW_DAYS, _NEIGHBOR_COUNT, _TYPICAL_COSINE = 1500, 60, 0.4
_MEAN_BIPARTISANSHIP = 0.55
_CEREMONIAL_TITLE = re.compile(
    r"(?i)\b(?:re)?(?:designate|name) .*(?:facility|building|courthouse|clinic|center|station)\b.* as the\b"
    r"|gold medal|medal of honor|to mint|(?:designat|support|recogniz)\w+ .*\b(?:day|week|month|anniversary)\b"
    r"|^(?:a resolution )?(?:honoring|congratulating|commemorating|celebrating)"
)


def is_ceremonial(title: str) -> bool:
    return bool(_CEREMONIAL_TITLE.search(title))


class TitleSpace:
    """The titles and cosponsors of the bills introduced in the `_WINDOW_DAYS` before `day`."""

    def __init__(self, history: VoteHistory, day: date) -> None:
        bills, sides, ordinal = history.bills, history.get_affiliations(day)[0], day.toordinal()
        indices = np.flatnonzero((ordinal - _WINDOW_DAYS < bills.introduced_days) & (bills.introduced_days < ordinal))
        self._rows = {bills.bill_ids[index]: row for row, index in enumerate(indices)}
        counts = count_stems([bills.titles[index] for index in indices])
        self._vectors = BillSpace(counts).compute_vectors(counts)
        signatures = bills.select_signatures(0, ordinal)
        is_crossing = sides[signatures.member] != sides[bills.sponsors[signatures.bill]]
        crossing_counts, signer_counts = (
            np.bincount(signatures.bill, weights, len(bills.bill_ids))[indices] for weights in (is_crossing, None)
        )
        self._bipartisanship = (3 * crossing_counts / signer_counts.clip(min=1)).clip(max=1) - _MEAN_BIPARTISANSHIP
        self._reliability = signer_counts / (signer_counts + 2)

    def estimate_bipartisanship(self, bill_id: str | None) -> float:
        """From about -1, if similar bills had cosponsors of one side, to 1, if of both. 0 for an unknown bill."""
        if (row := self._rows.get(bill_id or "")) is None:
            return 0
        cosines = (self._vectors @ self._vectors[[row]].T).toarray()[:, 0]
        cosines[row] = 0
        neighbors = np.argsort(-cosines, kind="stable")[:_NEIGHBOR_COUNT]
        weights = (cosines[neighbors] / _TYPICAL_COSINE) ** 3 * self._reliability[neighbors]
        return float(2 * weights @ self._bipartisanship[neighbors] / (weights.sum() + 0.5))

"""The bills and signatures on which the cosponsorship models train and predict."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from ingest.identifiers.congresses import get_congress, get_start_date
from twin.errors import TwinError
from twin.models.datasets.bill_similarity import BillSpace, count_stems
from twin.models.datasets.bills import NOT_WITHDRAWN, BillIndex, Pairs, Signatures
from twin.models.datasets.members import MemberIndex
from twin.store.queries import cosponsorship
from twin.store.snapshot import Snapshot

WINDOW_DAYS = 146
"""The paper's test period (a fifth of a Congress), and the prediction horizon for signatures."""
BILL_TYPES = ("HR", "HRES", "HJRES", "HCONRES", "S", "SRES", "SJRES", "SCONRES")
MIN_SIGNATURES = 100
_MAX_TEXT_LENGTH = 900
_MAX_TERM_SHARE = 0.04


class TooFewSignaturesError(TwinError):
    def __init__(self) -> None:
        super().__init__(
            "Too few dated cosponsorships, original and later, come before that day to learn from."
            " Load the bills of an earlier Congress with `twin update --congress N`."
        )


def get_quarter_start(day: date) -> date:
    """A prediction for `day` uses the model fitted as of this date."""
    return date(day.year, day.month - (day.month - 1) % 3, 1)


@dataclass(frozen=True)
class Window:
    """Signatures before `start` are known, and those with `start <= day < end` are predicted. Days are ordinals."""

    start: int
    end: int


class CosponsorDataset(BillIndex):
    """Bills with their text as introduced. Bills and signatures of members with no term are dropped."""

    def __init__(self, terms: pa.Table, bills: pa.Table, signatures: pa.Table) -> None:
        members = MemberIndex(terms)
        bills = bills.filter(members.get_indices(bills["sponsor"]) >= 0)
        super().__init__(members, bills, signatures)
        self.summaries: list[str] = bills["summary"].to_pylist()
        self.bill_types = np.array([BILL_TYPES.index(bill_id.split("-")[1]) for bill_id in self.bill_ids], int)
        self.is_senate = self.bill_types >= BILL_TYPES.index("S")
        days, day_indices = np.unique(self.introduced_days, return_inverse=True)
        expiry_days = [get_start_date(get_congress(date.fromordinal(day)) + 1).toordinal() for day in days]
        self.expiry_days = np.array(expiry_days, int)[day_indices]

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, since: date, include_undated: bool = False) -> Self:
        return cls(
            cosponsorship.query_terms(snapshot, since),
            cosponsorship.query_bills(snapshot, since),
            cosponsorship.query_signatures(snapshot, since, include_undated),
        )

    def select_signatures_before(self, day: int) -> Signatures:
        return self.select_signatures(0, day)

    def select_bill_signatures(self, bills: np.ndarray, day: int) -> Signatures:
        """The signatures on `bills` before `day` that were not withdrawn as of the snapshot."""
        signatures = self.signatures
        return signatures[
            np.isin(signatures.bill, bills) & (signatures.day < day) & (signatures.withdrawn_day == NOT_WITHDRAWN)
        ]

    def select_window_signatures(self, window: Window) -> Signatures:
        return self.select_signatures(window.start, window.end)

    def select_new_signatures(self, window: Window) -> Signatures:
        """The signatures on bills introduced in `window`: the only ones that can be original."""
        signatures = self.select_window_signatures(window)
        return signatures[self.introduced_days[signatures.bill] >= window.start]

    def list_open_bills(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The bills introduced in `window`, and the earlier bills that had not expired at its start."""
        is_open = (self.introduced_days < window.end) & (self.expiry_days > window.start)
        is_new = self.introduced_days >= window.start
        return np.flatnonzero(is_open & is_new), np.flatnonzero(is_open & ~is_new)

    def get_start_days(self, window: Window, bills: np.ndarray) -> np.ndarray:
        """The first day of the window on which each bill can be signed."""
        return np.maximum(self.introduced_days[bills], window.start)

    def count_open_days(self, window: Window, bills: np.ndarray) -> np.ndarray:
        return np.minimum(self.expiry_days[bills], window.end) - self.get_start_days(window, bills)

    def build_candidates(self, window: Window, bills: np.ndarray) -> Pairs:
        """Each of `bills` paired with every sitting member of its chamber who has not signed it."""
        all_members = np.arange(len(self.members.bioguides))
        seats = self.members.get_seats(self.get_start_days(window, bills)[:, None], all_members)
        is_eligible = seats.is_sitting & (seats.is_senate == self.is_senate[bills, None])
        rows, members = np.nonzero(is_eligible & (all_members != self.sponsors[bills, None]))
        pairs, existing = Pairs(bills[rows], members), self.select_bill_signatures(bills, window.start)
        return pairs[~np.isin(pairs.keys, existing.keys)]

    def get_text(self, bill: int) -> str:
        return f"{self.titles[bill]} {self.summaries[bill]}".strip()

    def compute_text_vectors(self, earlier_bills: np.ndarray) -> sparse.csr_array:
        """(bill_count, term_count): TF-IDF unit vectors, with weights fitted on `earlier_bills` only."""
        space = BillSpace(self._stem_counts[earlier_bills], max_frequency=_MAX_TERM_SHARE * len(earlier_bills) + 200)
        return space.compute_vectors(self._stem_counts)

    @cached_property
    def _stem_counts(self) -> sparse.csr_array:
        return count_stems([self.get_text(bill)[:_MAX_TEXT_LENGTH] for bill in range(len(self.bill_ids))])


@dataclass(frozen=True)
class CosponsorProbabilities:
    p_sign: np.ndarray
    """The probability of signing within the window."""
    p_original: np.ndarray
    """The probability of being an original cosponsor, if the member signs a bill that is new in the window."""


class CosponsorModel(Protocol):
    def predict(self, dataset: CosponsorDataset, window: Window, pairs: Pairs) -> CosponsorProbabilities: ...

    def compute_embeddings(self, dataset: CosponsorDataset, day: int) -> np.ndarray:
        """(member_count, dimension_count): unit vectors, or zeros for a member with no data."""

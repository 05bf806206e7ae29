"""The bill index of all models: bills, their sponsors and their signatures as arrays."""

from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from twin.models.datasets.members import MemberIndex, convert_to_ordinals, find_indices

NOT_WITHDRAWN = date.max.toordinal()


@dataclass(frozen=True)
class Pairs:
    """Parallel arrays of indices into a `BillIndex` and its `MemberIndex`."""

    bill: np.ndarray
    member: np.ndarray

    def __len__(self) -> int:
        return len(self.bill)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def keys(self) -> np.ndarray:
        """One integer per pair, for set operations."""
        return self.bill.astype(np.int64) << 20 | self.member


@dataclass(frozen=True)
class Signatures(Pairs):
    """Cosponsorships. `withdrawn_day` is `NOT_WITHDRAWN` unless the withdrawal precedes the snapshot."""

    day: np.ndarray
    original: np.ndarray
    withdrawn_day: np.ndarray

    @property
    def pairs(self) -> Pairs:
        """Without the days and labels, which a model must not see of a signature that it predicts."""
        return Pairs(self.bill, self.member)


class BillIndex:
    """Indexes bills in the order of the `bills` table. Days are ordinals, 0 if unknown; an unknown sponsor is -1."""

    def __init__(self, members: MemberIndex, bills: pa.Table, signatures: pa.Table) -> None:
        self.members = members
        self.bill_ids: list[str] = bills["bill_id"].to_numpy().tolist()
        self.titles: list[str] = bills["title"].to_numpy().tolist()
        self.sponsors = members.get_indices(bills["sponsor"])
        self.introduced_days = convert_to_ordinals(bills["introduced_on"])
        self.signatures = self.index_signatures(signatures)

    def index_signatures(self, table: pa.Table) -> Signatures:
        """Convert the rows of `table`, dropping those of unknown bills or members."""
        signatures = Signatures(
            find_indices(table["bill_id"], self.bill_ids),
            self.members.get_indices(table["bioguide"]),
            convert_to_ordinals(table["day"]),
            table["original"].to_numpy(),
            convert_to_ordinals(table["withdrawn_on"], NOT_WITHDRAWN),
        )
        return signatures[(signatures.bill >= 0) & (signatures.member >= 0)]

    def select_signatures(self, start_day: int, end_day: int) -> Signatures:
        """The signatures with `start_day <= day < end_day`, withdrawn ones included."""
        return self.signatures[(start_day <= self.signatures.day) & (self.signatures.day < end_day)]

    def build_matrix(self, pairs: Pairs) -> sparse.csr_array:
        """(bill_count, member_count): the number of occurrences of each pair."""
        shape = len(self.bill_ids), len(self.members.bioguides)
        return sparse.csr_array((np.ones(len(pairs), np.float32), (pairs.bill, pairs.member)), shape)

    @cached_property
    def title_groups(self) -> np.ndarray:
        """(bill_count,): equal for bills with the same normalized title, in either chamber; -1 for no title."""
        titles = pc.utf8_lower(pa.array(self.titles, pa.string()))
        titles = pc.replace_substring_regex(titles, "^an? (bill|act|(joint |concurrent )?resolution) ", "")
        # Literal replacement of the spaces is several times faster than leaving them to the pattern.
        titles = pc.replace_substring(pc.replace_substring(titles, " and for other purposes", ""), " ", "")
        keys = pc.replace_substring_regex(titles, r"\W", "")
        return pc.if_else(pc.equal(keys, ""), -1, keys.dictionary_encode().indices).to_numpy()

"""Members, bills and speeches as nodes, joined by the paper's five relations."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum
from typing import Self

import numpy as np

from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import BILL_TYPES, WINDOW_DAYS, CosponsorDataset, Window
from twin.models.rgcn.citations import build_citation_edges
from twin.models.rgcn.encoder import MAX_DOCUMENT_LENGTH
from twin.store.queries import cosponsorship
from twin.store.snapshot import Snapshot

SPAN_DAYS = 4 * WINDOW_DAYS
"""The days before a fit that its graph covers: the paper's training and validation periods."""
SPEECHES_PER_MEMBER, _MIN_SPEECH_LENGTH = 6, 700
BILL_FEATURE_COUNT, _STATE_COUNT = len(BILL_TYPES) + 1, 64
MEMBER_FEATURE_COUNT = _STATE_COUNT + 4


class Relation(IntEnum):
    AUTHORSHIP = 0
    CITATION = 1
    SPONSORSHIP = 2
    ACTIVE = 3
    PASSIVE = 4


@dataclass(frozen=True)
class Nodes:
    """Bill or speech nodes. `edges` is (3, edge_count): member index, node row and `Relation`."""

    texts: list[str]
    features: np.ndarray
    edges: np.ndarray

    @classmethod
    def from_bills(
        cls,
        texts: list[str],
        bill_types: np.ndarray,
        days_open: np.ndarray,
        sponsors: np.ndarray,
        signers: Pairs,
        is_original: np.ndarray,
    ) -> Self:
        """`signers.bill` indexes `texts`. A sponsor of -1 is unknown."""
        features = np.column_stack([np.eye(len(BILL_TYPES))[bill_types], np.sqrt(days_open / WINDOW_DAYS)])
        rows = np.flatnonzero(sponsors >= 0)
        sponsor_edges = sponsors[rows], rows, np.full(len(rows), Relation.SPONSORSHIP)
        relations = np.where(is_original, Relation.ACTIVE, Relation.PASSIVE)
        edges = np.hstack([sponsor_edges, (signers.member, signers.bill, relations)])
        return cls(texts, features.astype(np.float32), edges.astype(np.int64))

    @classmethod
    def from_dataset(cls, dataset: CosponsorDataset, window: Window, bills: np.ndarray) -> Self:
        """Nodes for the sorted `bills`, with only the signatures from before `window.start`."""
        signatures = dataset.select_bill_signatures(bills, window.start)
        return cls.from_bills(
            [dataset.get_text(bill) for bill in bills],
            dataset.bill_types[bills],
            dataset.count_open_days(window, bills).clip(0, WINDOW_DAYS),
            dataset.sponsors[bills],
            Pairs(np.searchsorted(bills, signatures.bill), signatures.member),
            signatures.original,
        )


@dataclass(frozen=True)
class Graph:
    """The graph before `day`. `citations` is (2, edge_count)."""

    dataset: CosponsorDataset
    day: int
    member_features: np.ndarray
    speeches: list[str]
    speakers: np.ndarray
    citations: np.ndarray

    @classmethod
    def from_snapshot(cls, dataset: CosponsorDataset, snapshot: Snapshot) -> Self:
        member_index, day, since = (dataset.members, snapshot.as_of.toordinal(), get_span_start(snapshot.as_of))
        speeches = cosponsorship.sample_speeches(
            snapshot, since, SPEECHES_PER_MEMBER, _MIN_SPEECH_LENGTH, MAX_DOCUMENT_LENGTH
        )
        speeches = speeches.filter(member_index.get_indices(speeches["bioguide"]) >= 0)
        seats = member_index.get_seats(day - 1)
        features = (seats.side > 0, seats.side < 0, seats.is_senate, np.sqrt(seats.tenure_years.clip(0) / 10))
        return cls(
            dataset,
            day,
            np.column_stack([np.eye(_STATE_COUNT)[seats.state % _STATE_COUNT], *features]).astype(np.float32),
            speeches["words"].to_pylist(),
            member_index.get_indices(speeches["bioguide"]).astype(int),
            build_citation_edges(cosponsorship.query_name_mentions(snapshot, since), member_index, day - 1),
        )

    def list_bills_before(self, day: int) -> np.ndarray:
        introduced_days = self.dataset.introduced_days
        return np.flatnonzero((self.day - SPAN_DAYS <= introduced_days) & (introduced_days < day))

    def build_speech_nodes(self, speeches: np.ndarray) -> Nodes:
        rows = np.arange(len(speeches))
        edges = np.stack([self.speakers[speeches], rows, np.full_like(rows, Relation.AUTHORSHIP)])
        return Nodes([self.speeches[i] for i in speeches], np.empty((len(rows), 0)), edges)


def get_span_start(day: date) -> date:
    return day - timedelta(SPAN_DAYS)

"""Members' recent statements that cite a bill by number, and their stances."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

import numpy as np

from ingest.identifiers.congresses import get_congress, get_start_date
from twin.models.datasets.votes import VoteHistory
from twin.models.evidence.retriever import Retriever
from twin.models.procedure.motions import Motion
from twin.store.queries import legislation

Row = dict[str, Any]
MENTION_WINDOW = timedelta(days=120)


class BillMentions:
    def __init__(self, retriever: Retriever, history: VoteHistory) -> None:
        self._retriever = retriever
        self._history, self._since = history, retriever.snapshot.as_of + timedelta(1)
        self._by_number = defaultdict[str, list[Row]](list)

    def list_mentions(self, motion: Motion) -> list[Row]:
        """Oldest first, and only from the motion's Congress, because bill numbers restart with each."""
        since = max(motion.day - MENTION_WINDOW, get_start_date(get_congress(motion.day)))
        if since < self._since:
            self._since, self._by_number = since, defaultdict(list)
            for row in self._load_mentions(since):
                if row["bioguide"] in self._history.member_index:
                    self._by_number[row["number"]].append(row)
        bill_number = "".join((motion.bill_id or "").split("-")[1:])
        return [row for row in self._by_number[bill_number] if since <= row["said_on"] < motion.day]

    def _load_mentions(self, since: date) -> list[Row]:
        """Cached, because the query scans every statement."""
        rows = self._retriever.get_or_compute(
            legislation.__name__,
            ["mentions", since],
            self._history.bioguides,
            lambda: legislation.query_mentions(self._retriever.snapshot, since).to_pylist(),
        )
        return [row | {"said_on": date.fromisoformat(row["said_on"])} for row in rows]

    def compute_stances(self, motion: Motion) -> np.ndarray:
        totals = defaultdict[int, int](int)
        for row in self.list_mentions(motion):
            # A speech against a bill often also says what its author does support.
            totals[self._history.member_index[row["bioguide"]]] += row["stance"] - (row["stance"] < 0)
        stances = np.full(len(self._history.bioguides), np.nan)
        stances[list(totals)] = np.sign(list(totals.values()))
        return stances

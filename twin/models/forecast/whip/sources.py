"""The vote history, and the data that the default model derives from it once for all forecasts."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from twin.models.datasets.bill_history import BillState
from twin.models.datasets.bill_similarity import BillSpace, count_hashed_stems
from twin.models.datasets.votes import Seats, VoteHistory
from twin.models.evidence.retriever import Retriever
from twin.models.forecast.whip.chamber_record import ChamberRecord
from twin.models.forecast.whip.mentions import BillMentions
from twin.models.forecast.whip.subjects import SubjectIndex
from twin.models.forecast.whip.views import MonthlyViews
from twin.models.procedure.motions import Motion

VIEWS = ("record", "cosponsors", "summaries", "statements", "twins")


class FeatureSources:
    """`excluded_views` are the `VIEWS` to leave out in an ablation."""

    def __init__(self, retriever: Retriever, history: VoteHistory, excluded_views: Collection[str]) -> None:
        self.snapshot, self.history, self.excluded_views = (retriever.snapshot, history, frozenset(excluded_views))
        monthly_sums = {} if "statements" in excluded_views else retriever.index.load_monthly_sums()
        self.views, self.mentions = MonthlyViews(history, monthly_sums), BillMentions(retriever, history)
        motions = [history.build_motion(row) for row in history.whole_bill_rows]
        use_summaries = "summaries" not in excluded_views
        self._stem_counts = count_hashed_stems([history.bills.get_text(motion, use_summaries) for motion in motions])
        self._get_space = lru_cache(1)(self._fit_space)
        self._records: dict[str, tuple[object, ChamberRecord]] = {}
        self.sponsors = np.array([history.bills.get_sponsor(motion.bill_id) for motion in motions], int)

    @cached_property
    def subjects(self) -> SubjectIndex:
        return SubjectIndex(self.snapshot, self.history)

    def get_record(self, motion: Motion, seats: Seats) -> ChamberRecord:
        """Each chamber's last record is reused if its day and its seats are the same."""
        key = motion.day, seats.members.tobytes(), seats.sides.tobytes()
        if motion.chamber not in self._records or self._records[motion.chamber][0] != key:
            record = ChamberRecord(self.history, motion.chamber, motion.day, seats, "record" in self.excluded_views)
            self._records[motion.chamber] = key, record
        return self._records[motion.chamber][1]

    def build_bill_state(self, motion: Motion) -> BillState:
        bill = self.history.bills.build_state(motion, use_summaries="summaries" not in self.excluded_views)
        empty = bill.cosponsors[:0]
        unsigned = replace(bill, cosponsors=empty, version_signers=empty)
        return unsigned if "cosponsors" in self.excluded_views else bill

    def build_vehicle_state(self, motion: Motion, bill: BillState, replaced_on: date) -> BillState:
        """The `bill` of `motion` with only what describes the text that it has carried since `replaced_on`."""
        has_summary = "summaries" not in self.excluded_views
        summary = self.history.bills.get_summary_since(motion, replaced_on) if has_summary else ""
        empty = np.empty(0, int)
        text, length = (bill.summary, bill.text_length) if motion.text or summary else ("", 0)
        return BillState(bill.bill_type, "", text, length, None, None, empty, empty, [], empty)

    def compute_text_similarity(self, text: str, row_count: int) -> np.ndarray:
        """The cosine of `text` with the bill of each of the first `row_count` of `history.whole_bill_rows`."""
        space, vectors = self._get_space(row_count)
        return vectors @ space.compute_vectors(count_hashed_stems([text])).toarray()[0]

    def _fit_space(self, row_count: int) -> tuple[BillSpace, sparse.csr_array]:
        counts = self._stem_counts[:row_count]
        space = BillSpace(counts)
        return space, space.compute_vectors(counts)

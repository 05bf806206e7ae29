"""Earlier roll calls on a bill's subject, for the subjects on which the majority party splits.

The party model expects the majority to support what it brings to a vote. A subject that has divided it before, such as
aid to one country, is the exception. Subjects are matched by proper nouns, which boilerplate lacks.
"""

import re
from collections import defaultdict

import numpy as np

from twin.models.datasets.bill_history import BillState
from twin.models.datasets.votes import VoteHistory
from twin.models.procedure.motions import SPECIAL_RULE_PATTERN, Motion
from twin.store.queries import legislation
from twin.store.snapshot import Snapshot

_HEADING_LENGTH, _STEM_LENGTH = 120, 6
_BOILERPLATE_PATTERN = re.compile(
    "january|february|april|june|july|august|september|october|november|december|congress|senate|house|united|states"
    r"|america\w*|president\w*|highlights|treasury|interior|national|republic|bureau|affairs|comptroller|secretary"
)
_HALF_LIFE_DAYS = 400
_AMENDMENT_WEIGHT, _OTHER_CHAMBER_WEIGHT, _OTHER_PROCEDURE_WEIGHT = 0.5, 0.3, 0.1
_PRIOR_WEIGHT = 0.3
_MIN_SPLIT_SHARE, _MIN_SHARE_GAP = 0.08, 0.15


class SubjectIndex:
    """The proper nouns of each roll call on a whole bill or on an amendment with a stated purpose."""

    def __init__(self, snapshot: Snapshot, history: VoteHistory) -> None:
        self._history = history
        self._rows_by_name = defaultdict[str, list[int]](list)
        self._first_lowercase_rows: dict[str, int] = {}
        subjects, seen_tokens = legislation.query_rollcall_subjects(snapshot), set[str]()
        for row, rollcall in enumerate(history.rollcalls):
            heading, summary = subjects.get(rollcall["rollcall_id"], ""), ""
            if history.vote_types[row] and rollcall["bill_id"]:
                bill_text = history.bills.get_text(history.build_motion(row))
                title_length = len(history.bills.get_title(rollcall["bill_id"]))
                heading, summary = f"{bill_text[: title_length + _HEADING_LENGTH]} {heading}", bill_text
            elif rollcall["category"] != "amendment":
                continue
            new_tokens = {*heading.split(), *summary.split()} - seen_tokens
            seen_tokens |= new_tokens
            for word in re.findall(r"\b[a-z]{4,}", " ".join(new_tokens)):
                self._first_lowercase_rows.setdefault(word, row)
            for stem in {word[:_STEM_LENGTH] for word in self._find_names(heading, row + 1)}:
                self._rows_by_name[stem].append(row)

    def adjust_shares(self, shares: np.ndarray, motion: Motion, bill: BillState, majority_side: int) -> np.ndarray:
        """Move the sides' expected `shares` toward the roll calls on `bill`'s subject that split the majority."""
        history, row_count = self._history, self._history.count_rows_before(motion.day)
        counts, yea_shares = history.voter_counts[:row_count], history.yea_shares[:row_count]
        is_amendment = history.vote_types[:row_count] == ""
        weights = (
            self._compute_similarity(f"{bill.title} {bill.summary[:_HEADING_LENGTH]}", row_count) ** 2
            * np.exp2((history.days[:row_count] - motion.day.toordinal()) / _HALF_LIFE_DAYS)
            * np.where(is_amendment, _AMENDMENT_WEIGHT, 1)
            * np.where(history.is_senate[:row_count] == (motion.chamber == "senate"), 1, _OTHER_CHAMBER_WEIGHT)
            * (history.majority_sides[:row_count] == majority_side)
        )
        is_suspension = history.vote_types[:row_count] == "suspension"
        weights[is_suspension != (motion.vote_type == "suspension")] *= _OTHER_PROCEDURE_WEIGHT
        weights[[row for row in history.rows_by_bill.get(motion.bill_id or "", ()) if row < row_count]] = 0
        # An amendment's direction is unknown, so one that most members opposed counts as its opposite.
        is_reversed = is_amendment & ((yea_shares * counts).sum(axis=1) < counts.sum(axis=1) / 2)
        support = np.where(is_reversed[:, None], 1 - yea_shares, yea_shares)
        majority_support, minority_support = support[:, majority_side], support[:, 1 - majority_side]
        is_split = (majority_support > _MIN_SPLIT_SHARE) & (majority_support < minority_support - _MIN_SHARE_GAP)
        return shares + (weights * is_split) @ (support - shares) / (weights.sum() + _PRIOR_WEIGHT)

    def _compute_similarity(self, heading: str, row_count: int) -> np.ndarray:
        """(row_count,): the share of the names in `heading` that each roll call has, weighted by their squared IDF."""
        similarity, total_weight = np.zeros(row_count), 0.0
        for stem in sorted({word[:_STEM_LENGTH] for word in self._find_names(heading, row_count)}):
            rows = [row for row in self._rows_by_name.get(stem, ()) if row < row_count]
            weight = np.log((row_count + 2) / (len(rows) + 1)) ** 2
            similarity[rows] += weight
            total_weight += weight
        return similarity / (total_weight or 1)

    def _find_names(self, text: str, row_count: int) -> set[str]:
        """The capitalized words of `text` that are never in lowercase in the first `row_count` roll calls."""
        if re.search(SPECIAL_RULE_PATTERN, text, re.IGNORECASE):
            return set()
        words = {word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]{3,}", text)}
        words = {word for word in words if not _BOILERPLATE_PATTERN.fullmatch(word)}
        return {word for word in words if self._first_lowercase_rows.get(word, row_count) >= row_count}

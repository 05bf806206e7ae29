"""The state of a bill on any day before a snapshot's: its text, its signers and its other versions."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from twin.models.datasets.bills import BillIndex
from twin.models.datasets.members import MemberIndex
from twin.models.procedure.motions import Motion
from twin.store.queries import cosponsorship, legislation
from twin.store.snapshot import Snapshot

# Many unrelated bills share a title such as "To amend title 38".
_MAX_VERSION_COUNT = 8


@dataclass(frozen=True)
class BillState:
    """Members are indices. `versions` are the ids of companion bills and of earlier Congresses' versions."""

    bill_type: str
    title: str
    summary: str
    text_length: int
    age_days: int | None
    sponsor: int | None
    cosponsors: np.ndarray
    original_cosponsors: np.ndarray
    versions: list[str]
    version_signers: np.ndarray

    @cached_property
    def signers(self) -> np.ndarray:
        """The sponsor and the cosponsors."""
        return self.cosponsors if self.sponsor is None else np.union1d(self.cosponsors, self.sponsor)

    @cached_property
    def supporters(self) -> np.ndarray:
        """The signers of the bill and of its other versions."""
        return np.union1d(self.signers, self.version_signers)

    @property
    def text(self) -> str:
        return f"{self.title} {self.summary}"


class BillHistory(BillIndex):
    """All bills of `snapshot`. Summaries and actions are loaded for those with a roll call and `extra_bill_ids`."""

    def __init__(self, snapshot: Snapshot, members: MemberIndex, extra_bill_ids: Collection[str]) -> None:
        super().__init__(members, legislation.query_bills(snapshot), cosponsorship.query_signature_periods(snapshot))
        self._bill_indices = {bill_id: index for index, bill_id in enumerate(self.bill_ids)}
        # Sorted by bill, member and day, so that each bill's signatures are one slice.
        self.signatures = self.signatures[np.argsort(self.signatures.keys << 20 | self.signatures.day, kind="stable")]
        self._offsets = np.searchsorted(self.signatures.bill, np.arange(len(self.bill_ids) + 1))

        self._summaries = defaultdict[str, list[tuple[date, str, int]]](list)
        for row in legislation.query_summaries(snapshot, extra_bill_ids).to_pylist():
            self._summaries[row["bill_id"]].append((row["action_date"], row["text"], row["length"]))
        self._actions = legislation.query_floor_actions(snapshot, extra_bill_ids)
        self._action_rows = {bill_id: row for row, bill_id in enumerate(self._actions["bill_id"].to_pylist())}
        self._identical_bills = defaultdict[str, set[str]](set)
        for row in legislation.query_identical_bills(snapshot).to_pylist():
            self._identical_bills[row["bill_id"]].add(row["related_id"])
            self._identical_bills[row["related_id"]].add(row["bill_id"])

    def build_state(self, motion: Motion, use_summaries: bool = True) -> BillState:
        """The bill or draft of `motion`, from what is dated before `motion.day`."""
        day, empty = motion.day.toordinal(), np.empty(0, int)
        if draft := motion.draft:
            signers = np.array([self.members.bioguides.index(member) for member in draft.cosponsors], int)
            sponsor = self.members.bioguides.index(draft.sponsor)
            bill_type = "HR" if motion.chamber == "house" else "S"
            text, title = draft.text[:1500], draft.text[:300].partition("\n")[0]
            return BillState(bill_type, title, text, len(draft.text), None, sponsor, signers, signers, [], empty)
        bill_id = motion.bill_id or ""
        bill_type, index = bill_id.split("-")[1], self._find_index(bill_id, day)
        summary, text_length = self._get_summary(motion) if use_summaries else ("", 0)
        if motion.text:
            summary, text_length = motion.text[:1500], len(motion.text)
        if index is None:
            return BillState(bill_type, "", summary, text_length, None, None, empty, empty, [], empty)
        versions = [self.bill_ids[version] for version in self._list_versions(index, day)]
        return BillState(
            bill_type,
            self.titles[index],
            summary,
            text_length,
            day - int(self.introduced_days[index]) if self.introduced_days[index] else None,
            int(self.sponsors[index]) if self.sponsors[index] >= 0 else None,
            self._list_cosponsors(index, day),
            self._list_cosponsors(index, int(self.introduced_days[index]) + 1),
            versions,
            np.unique(np.concatenate([empty, *(self.list_signers(version, day) for version in versions)])),
        )

    def get_text(self, motion: Motion, use_summaries: bool = True) -> str:
        summary = self._get_summary(motion)[0] if use_summaries else ""
        return f"{self.get_title(motion.bill_id)} {summary}"

    def list_actions(self, motion: Motion) -> list[tuple[date, str]]:
        """(date, text) of the bill's actions before `motion.day`, oldest first."""
        if (row := self._action_rows.get(motion.bill_id or "")) is None:
            return []
        actions = zip(self._actions["days"][row].as_py(), self._actions["texts"][row].as_py(), strict=True)
        return [action for action in actions if action[0] < motion.day]

    def get_summary_since(self, motion: Motion, start: date) -> str:
        """The opening of the latest summary from `start` to `motion.day`, or ""."""
        summaries = self._summaries.get(motion.bill_id or "", [])
        return next((text for day, text, _ in reversed(summaries) if start <= day < motion.day), "")

    def get_sponsor(self, bill_id: str | None) -> int:
        """The sponsor's member index, or -1 if the bill or its sponsor is unknown."""
        index = self._bill_indices.get(bill_id or "")
        return -1 if index is None else int(self.sponsors[index])

    def get_title(self, bill_id: str | None) -> str:
        index = self._bill_indices.get(bill_id or "")
        return "" if index is None else self.titles[index]

    def list_signers(self, bill_id: str, day: int) -> np.ndarray:
        """The member indices of the cosponsors before `day`, and of the sponsor."""
        members = np.append(self._list_cosponsors(self._bill_indices[bill_id], day), self.get_sponsor(bill_id))
        return members[members >= 0]

    def _get_summary(self, motion: Motion) -> tuple[str, int]:
        """The opening and the full length of the latest summary before `motion.day`."""
        summaries = [summary for summary in self._summaries.get(motion.bill_id or "", []) if summary[0] < motion.day]
        return summaries[-1][1:] if summaries else ("", 0)

    def _find_index(self, bill_id: str, day: int) -> int | None:
        index = self._bill_indices.get(bill_id)
        return index if index is not None and self.introduced_days[index] < day else None

    def _list_cosponsors(self, index: int, day: int) -> np.ndarray:
        signatures = self.signatures[self._offsets[index] : self._offsets[index + 1]]
        return np.unique(signatures.member[(signatures.day < day) & (signatures.withdrawn_day >= day)])

    def _list_versions(self, index: int, day: int) -> list[int]:
        group = self.title_groups[index]
        same_title = np.flatnonzero((self.title_groups == group) & (self.introduced_days < day)).tolist()
        versions = set(same_title) if group >= 0 and len(same_title) <= _MAX_VERSION_COUNT else set()
        identical = (self._find_index(bill_id, day) for bill_id in self._identical_bills.get(self.bill_ids[index], ()))
        return sorted(versions.union(other for other in identical if other is not None) - {index})

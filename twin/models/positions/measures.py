"""The texts that members have signed or voted on: bills, grouped across their reintroductions, and amendments."""

import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agents.provisions import find_short_title
from twin.models.datasets.votes import VoteHistory
from twin.store.cache.memory import cache_latest_result
from twin.store.queries import precedents
from twin.store.snapshot import Snapshot

_MAX_PURPOSE_LENGTH = 200
_MIN_MINORITY_SHARE = 0.1
_DISAPPROVAL = re.compile(r"(?i).*congressional disapproval under chapter 8.*? submitted by (.+?) relating to (.+)")
_BOILERPLATE = re.compile(
    r"(?i)^An? (?:original )?(?:bill|act|(?:joint |concurrent )?resolution) |,? and for other purposes|[\s.]+$"
)
_CITATION = re.compile(r"(?i)^to amend (?:(?!\bto\b).){5,240}? (?<!respect )(?<!relating )(?<!related )(?=to )")
_CITATION_REFERENCE = re.compile(r"\b(?:that|such) (?:Act|title|section|Code)\b")
# Unrelated bills share such a title, so it does not identify a proposal.
_GENERIC_TITLE = r"(?i)^(making .*appropriations|to provide for reconciliation)"
_AMENDMENT_PREFIX = re.compile(r"^(?:An? )?(?:substitute )?amendment (?:numbered .*? (?=to )|sought (?=to ))?", re.I)
_SUMMARY_SENTENCE = re.compile(r"This (?:bill|act|(?:joint |concurrent )?resolution) (.+?)(?:(?<![A-Z])\.\s|\.$|\n|$)")
_COMMON_NAME = re.compile(r"commonly (?:referred to|known) as the ([A-Z][^.()]{3,80} Act)\b")
_QUESTION_TITLE = re.compile(r": (?:H R|S|[HS] (?:J |CON )?RES) \d+ (.{3,100}\bAct\b.{0,30})$")


@dataclass(frozen=True)
class RollCallReference:
    """`is_reversed` is True where a yea opposes the measure, as on a motion to table it."""

    rollcall_id: str
    day: date
    bill_id: str | None
    is_cloture: bool = False
    is_reversed: bool = False


@dataclass
class Measure:
    """One proposal. `purpose` is a clause that follows its name, such as "to raise the minimum wage"."""

    purpose: str
    short_title: str | None
    summary: str = ""
    is_amendment: bool = False
    bills: dict[str, date] = field(default_factory=dict)
    """The introduction date of each bill that was introduced with this text, newest first."""
    rollcalls: list[RollCallReference] = field(default_factory=list)
    bill_titles: dict[str, str] = field(default_factory=dict)
    """The short title of each bill that has one. Companion bills can have different ones."""

    @property
    def description(self) -> str:
        """The text that the reader judges."""
        return ", ".join(filter(None, (self.name, self.purpose)))

    @property
    def summary_description(self) -> str | None:
        """What the first sentence of `summary` says that the measure does, without the measure's name."""
        return _summarize_purpose(self.summary) if _SUMMARY_SENTENCE.search(self.summary) else None

    @property
    def name(self) -> str | None:
        return self.short_title and _select_last_title(self.short_title)

    def get_bill_name(self, bill_id: str | None) -> str | None:
        return _select_last_title(self.bill_titles.get(bill_id or "", "")) or None

    @property
    def key(self) -> str:
        """Equal for versions of one proposal: those with one short title, apart from its year."""
        if not self.short_title and self.bills and re.match(_GENERIC_TITLE, self.purpose):
            return min(self.bills)
        return re.sub(r"(?<=Act) of \d{4}.*", "", self.short_title or self.purpose).lower()

    @property
    def last_day(self) -> date:
        """`date.max` for a text that has been neither introduced nor voted on."""
        return max([*self.bills.values(), *(rollcall.day for rollcall in self.rollcalls)], default=date.max)

    def merge_version(self, other: "Measure") -> None:
        self.bills |= other.bills
        self.rollcalls += other.rollcalls
        self.bill_titles |= other.bill_titles


class MeasureCatalog:
    """Each array has a row per distinct official title, then a row per rewritten bill and per amendment."""

    def __init__(self, snapshot: Snapshot, history: VoteHistory) -> None:
        """`history` must include the roll calls of `snapshot`."""
        self.history = history
        self._contested_ids = _list_contested_rollcalls(history)
        bills = precedents.query_introduced_bills(snapshot)
        self._bills, self._bill_ids = bills, bills["bill_id"].to_numpy()
        keys = pc.replace_substring_regex(pc.utf8_lower(bills["title"]), r"^an? (bill|(\w+ )?resolution) |\W+$", "")
        keys = pc.if_else(pc.match_substring_regex(keys, _GENERIC_TITLE), bills["bill_id"], keys)
        self._groups = keys.combine_chunks().dictionary_encode().indices.to_numpy()
        # A group's text comes from its newest bill with a summary.
        order = np.argsort(pc.equal(bills["summary"], "").to_numpy(), kind="stable")
        self._text_rows = order[np.unique(self._groups[order], return_index=True)[1]]
        self._rows_by_id = {bill_id: row for row, bill_id in enumerate(self._bill_ids)}

        self._rollcalls = defaultdict[int, list[dict[str, Any]]](list)
        self._others = self._index_bill_rollcalls(snapshot) + _list_amendments(snapshot)
        representatives = bills.take(self._text_rows)
        # A bill without a summary can have its short title only in the question of a roll call.
        names = representatives["short_title"].to_numpy().copy()
        for row, rollcalls in self._rollcalls.items():
            names[row] = _find_question_title(rollcalls[0]) or names[row]
        columns = representatives["title"], representatives["summary"]
        titles = pc.binary_join_element_wise(pa.array(names, columns[0].type), *columns, " ")
        others = pa.array([f"{measure.description} {measure.summary}" for measure in self._others], titles.type)
        self.texts = pa.chunked_array([*titles.chunks, others], titles.type).combine_chunks()

        counts = precedents.query_signer_counts(snapshot)
        rows = np.array([self._rows_by_id.get(bill_id, -1) for bill_id in counts["bill_id"].to_numpy()], int)
        weights = counts["signer_count"].to_numpy()[rows >= 0]
        self.signer_counts = np.bincount(self._groups[rows[rows >= 0]], weights, len(self.texts))
        self.rollcall_rows = self._list_rollcall_rows()
        contested_ids = self._contested_ids & self.rollcall_rows.keys()
        self.has_rollcall = np.isin(np.arange(len(self.texts)), list(self.rollcall_rows.values()))
        self.is_contested = np.isin(np.arange(len(self.texts)), [self.rollcall_rows[key] for key in contested_ids])
        first_rows = np.unique(self._groups, return_index=True)[1]
        other_days = np.array([measure.last_day for measure in self._others], "M8[D]")
        self.days = np.concatenate([bills["day"].to_numpy()[first_rows], other_days])

    def _list_rollcall_rows(self) -> dict[str, int]:
        """The row of the text that each roll call decided."""
        rows = {rollcall["rollcall_id"]: row for row, rollcalls in self._rollcalls.items() for rollcall in rollcalls}
        others = enumerate(self._others, start=len(self._text_rows))
        return rows | {rollcall.rollcall_id: row for row, measure in others for rollcall in measure.rollcalls}

    def has_bill(self, bill_id: str) -> bool:
        """Whether `bill_id` was introduced before the as-of date."""
        return bill_id in self._rows_by_id

    def find_measure(self, bill_id: str, text: str | None) -> Measure:
        """The measure of `bill_id` with its current `text`. A text that replaced the original has no sponsors."""
        if (row := self._rows_by_id.get(bill_id)) is not None:
            first_summary = self._bills["summary"][row].as_py()
            if not (text and first_summary) or _is_same_text(text, first_summary):
                return self.get_measure(int(self._groups[row]))
        if not text:
            return Measure("", None)
        title = _find_name(text)
        versions = (
            deepcopy(measure)
            for measure in reversed(self._others)
            if measure.rollcalls[0].bill_id == bill_id and measure.summary and _is_same_text(text, measure.summary)
        )
        return next(versions, None) or Measure(_summarize_purpose(text), title, text)

    def get_measure(self, row: int) -> Measure:
        if row >= len(self._text_rows):
            return deepcopy(self._others[row - len(self._text_rows)])
        (bill,) = self._bills.slice(self._text_rows[row], 1).to_pylist()
        rollcalls = self._rollcalls.get(row, [])
        bills = self._bills.take(np.flatnonzero(self._groups == row)).to_pylist()
        titles = [(rollcall["bill_id"], _find_question_title(rollcall)) for rollcall in rollcalls]
        titles += [(version["bill_id"], _find_name(version["summary"]) or version["short_title"]) for version in bills]
        bill_titles = {bill_id: title for bill_id, title in titles if title}
        purpose = format_purpose(bill["title"])
        if re.match(_GENERIC_TITLE, purpose) and _SUMMARY_SENTENCE.search(bill["summary"]):
            purpose = _summarize_purpose(bill["summary"])
        return Measure(
            purpose,
            bill_titles.get(bill["bill_id"]) or next(iter(bill_titles.values()), None),
            bill["summary"],
            bills={version["bill_id"]: version["day"] for version in bills},
            rollcalls=list(map(_build_reference, rollcalls)),
            bill_titles=bill_titles,
        )

    def _index_bill_rollcalls(self, snapshot: Snapshot) -> list[Measure]:
        """Attach each roll call to the text voted on, and return the texts that replaced a bill's own.

        A roll call is dropped if the bill may have been used as a vehicle for a text that is not on file.
        """
        rewritten: dict[tuple[str, str], Measure] = {}
        summaries, short_titles = (self._bills[name].to_numpy() for name in ("summary", "short_title"))
        contested_bills = set[str]()
        for rollcall in precedents.query_bill_rollcalls(snapshot).to_pylist():
            if (row := self._rows_by_id.get(bill_id := rollcall["bill_id"])) is None:
                continue
            # The two chambers of a bill that divided the first one usually vote on the same text.
            may_be_vehicle = _may_be_vehicle(rollcall) and not (
                bill_id in contested_bills and _is_blocked(rollcall) and not self._has_generic_title(row)
            )
            summary, is_known = rollcall["summary"], rollcall["summary_day"] == rollcall["day"] or not may_be_vehicle
            if not is_known and rollcall["final_summary"] and summaries[row]:
                summary, is_known = rollcall["final_summary"], True
            title = _find_name(summary)
            is_rewritten = summary and summaries[row] and not _is_same_text(summary, summaries[row])
            if not is_known and rollcall["short_title"] and short_titles[row]:
                is_known = _share_words(rollcall["short_title"], short_titles[row])
                if not is_known:
                    summary, title, is_rewritten = "", rollcall["short_title"], True
            if is_rewritten:
                title = title or _find_name(f"{rollcall['law_title']}\n.")
                measure = rewritten.setdefault(
                    (bill_id, title or summary), Measure(_summarize_purpose(summary), title, summary)
                )
                measure.rollcalls.append(_build_reference(rollcall))
                measure.bill_titles |= {bill_id: title} if title else {}
            elif is_known:
                self._rollcalls[self._groups[row]].append(rollcall)
            if rollcall["rollcall_id"] in self._contested_ids:
                contested_bills.add(bill_id)
        return list(rewritten.values())

    def _has_generic_title(self, row: int) -> bool:
        return bool(re.match(_GENERIC_TITLE, self._bills["title"][row].as_py()))


@cache_latest_result
def load_catalog(snapshot: Snapshot) -> MeasureCatalog:
    return MeasureCatalog(snapshot, VoteHistory(snapshot))


def format_purpose(title: str) -> str:
    """Shorten an official title or an amendment's purpose to a clause without its citations."""
    title = " ".join(title.split())
    if disapproval := _DISAPPROVAL.match(title):
        title = f"to overturn the rule of {disapproval[1]} on {disapproval[2]}"
    clause = _BOILERPLATE.sub("", title) or title
    clause = clause if _CITATION_REFERENCE.search(clause) else _CITATION.sub("", clause)
    if len(clause) > _MAX_PURPOSE_LENGTH:
        clause = clause[:_MAX_PURPOSE_LENGTH].rsplit(" ", 1)[0].rstrip(",;") + "..."
    return clause[:1].lower() + clause[1:] if re.match(r"(?:To|\w+ing)\b", clause) else clause


def _list_amendments(snapshot: Snapshot) -> list[Measure]:
    measures: dict[str, Measure] = {}
    for row in precedents.query_amendment_rollcalls(snapshot).to_pylist():
        clause = _AMENDMENT_PREFIX.sub("", row["purpose"])
        purpose = format_purpose(clause if clause.lower().startswith("to ") else f"that {clause}")
        reference = RollCallReference(row["rollcall_id"], row["day"], row["bill_id"], is_reversed=row["is_tabling"])
        measures.setdefault(purpose, Measure(purpose, None, is_amendment=True)).rollcalls.append(reference)
    return list(measures.values())


def _list_contested_rollcalls(history: VoteHistory) -> set[str]:
    """The roll calls with at least `_MIN_MINORITY_SHARE` of the yeas and nays on each side."""
    shares = (history.yea_shares * history.voter_counts).sum(axis=1) / history.voter_counts.sum(axis=1).clip(min=1)
    rows = np.flatnonzero(np.minimum(shares, 1 - shares) >= _MIN_MINORITY_SHARE - 1e-6)
    return {history.rollcalls[row]["rollcall_id"] for row in rows}


def _find_name(summary: str) -> str | None:
    """The short title that opens `summary`, or else the name that it says is in common use."""
    common_name = _COMMON_NAME.search(summary)
    return find_short_title(summary) or (common_name[1] if common_name else None)


def _select_last_title(short_titles: str) -> str:
    """The title "Protecting the Right to Organize Act or the PRO Act" gives "PRO Act"."""
    return short_titles.rpartition(" or the ")[2]


def _build_reference(rollcall: dict[str, Any]) -> RollCallReference:
    return RollCallReference(rollcall["rollcall_id"], rollcall["day"], rollcall["bill_id"], rollcall["is_cloture"])


def _find_question_title(rollcall: dict[str, Any]) -> str | None:
    match = _QUESTION_TITLE.search(rollcall["question"] or "")
    return match[1] if match and not match[1].startswith("To ") else None


def _summarize_purpose(summary: str) -> str:
    sentence = _SUMMARY_SENTENCE.search(summary)
    body = summary.removeprefix(find_short_title(summary) or "")
    return format_purpose(f"which {sentence[1]}" if sentence else body)


def _is_same_text(summary: str, first_summary: str) -> bool:
    """Whether the titles of two summaries share a distinctive word or, without titles, a third of their words."""
    titles = find_short_title(summary), find_short_title(first_summary)
    return _share_words(titles[0], titles[1]) if titles[0] and titles[1] else _share_words(summary, first_summary)


def _share_words(text: str, first_text: str) -> bool:
    words, first_words = (set(re.findall(r"[a-z]{4,}", source.lower())) for source in (text, first_text))
    return 3 * len(words & first_words) >= min(len(words), len(first_words))


def _may_be_vehicle(rollcall: dict[str, Any]) -> bool:
    """A bill's text is swapped in the second chamber or on its return. Resolutions are rarely used so."""
    bill_type = rollcall["bill_id"].split("-")[1]
    is_own_chamber = (bill_type == "S") == (rollcall["chamber"] == "senate")
    is_return = re.search(r"(?i)\bconcur(?!rent)", rollcall["question"] or "")
    return bool(is_return) or (bill_type in ("HR", "S") and not is_own_chamber and not rollcall["is_unamended"])


def _is_blocked(rollcall: dict[str, Any]) -> bool:
    """Whether cloture failed on the motion to proceed to the bill, before the Senate could amend it."""
    question = (rollcall["question"] or "").lower()
    return (
        rollcall["is_cloture"]
        and not rollcall["has_passed"]
        and "to proceed to" in question
        and "concur" not in question
    )

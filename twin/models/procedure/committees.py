"""The committees that a bill's actions name, with their current chairs and ranking members."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache
from typing import Any, TypedDict

from twin.models.procedure.events import Event
from twin.models.procedure.stage import BillProgress

Row = Mapping[str, Any]

_NAME_LIST = re.compile(
    r"Committees? on (.+?)(?:,? for a period| pursuant to|,? H\. ?Rept|\.(?: |$)| discharged| reported an original|$)"
)
_ADDITIONAL_REFERRAL = re.compile(r",? and in addition to the Committees? on ")
# The House separates committees with commas, and this is the only one of them with commas in its name.
_HOUSE_NAME = re.compile(r"(?:^|, )(?:and )?(Science, Space, and Technology|[^,]+)")
_GENERIC_WORDS = {"house", "senate", "committee", "on", "the", "and", "permanent", "select", "special"}


class Committee(TypedDict):
    """`status` is `referred`, `reported` or `discharged`, as of `date`."""

    chamber: str
    name: str
    status: str
    date: date
    chair: str | None
    ranking_member: str | None


def list_committees(events: Iterable[Event], member_rows: Sequence[Row]) -> list[Committee]:
    """In the order of referral. `member_rows` are those of `query_committee_members`."""
    committees: list[Committee] = []
    for event in events:
        if event.kind not in ("referred", "reported", "discharged"):
            continue
        for name in parse_committee_names(event):
            # Only a referral gives the whole name: "Committee on Transportation discharged."
            matches = (c for c in committees if c["chamber"] == event.chamber and c["name"].startswith(name))
            if committee := next(matches, None):
                committee["status"], committee["date"] = event.kind, event.day
                continue
            rows = [row for row in member_rows if row["chamber"] == event.chamber and is_same_committee(row, name)]
            chair, ranking_member = (find_leader(rows, role) for role in ("chair", "ranking"))
            committees.append(
                Committee(
                    chamber=event.chamber,
                    name=name,
                    status=event.kind,
                    date=event.day,
                    chair=chair["name"] if chair else None,
                    ranking_member=ranking_member["name"] if ranking_member else None,
                )
            )
    return committees


def list_pending_committees(committees: Sequence[Committee], progress: BillProgress) -> list[str]:
    """The names of the committees whose action the next vote awaits. Empty once the bill is past them."""
    is_on_floor = progress.floor_event is not None and progress.floor_event.kind != "postponed"
    is_awaiting_passage = progress.stage in ("introduced", "reported", "passed one chamber")
    if is_on_floor or not is_awaiting_passage or progress.find_recent("calendar", "ordered reported"):
        return []
    return [c["name"] for c in committees if (c["chamber"], c["status"]) == (progress.chamber, "referred")]


def find_leader(member_rows: Sequence[Row], role: str) -> Row | None:
    """The first row whose role starts with `role`, which is `chair` or `ranking`."""
    return next((row for row in member_rows if row["role"].lower().startswith(role)), None)


def parse_committee_names(event: Event) -> list[str]:
    """Names such as "Judiciary" and "Ways and Means"."""
    return list(_parse_names(event.text, event.chamber))


@lru_cache(1 << 12)
def _parse_names(text: str, chamber: str) -> tuple[str, ...]:
    if not (match := _NAME_LIST.search(_ADDITIONAL_REFERRAL.sub(", ", text))):
        return ()
    names = _HOUSE_NAME.findall(match[1]) if chamber == "house" else match[1].split(";")
    return tuple(name.partition("(")[0].strip().removeprefix("the ") for name in names)


def is_same_committee(row: Row, name: str) -> bool:
    """Whether the `committee_name` of `row` is `name`, apart from words such as "House" and "Committee"."""
    return _list_name_words(row["committee_name"]) == _list_name_words(name)


@cache
def _list_name_words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.lower())) - _GENERIC_WORDS

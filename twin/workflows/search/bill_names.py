"""Resolve a bill's popular name, such as "Inflation Reduction Act" or "NDAA 2024", to its ID."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from ingest.identifiers.congresses import get_congress
from ingest.text.normalization import normalize_text
from twin.errors import TwinError
from twin.models.evidence.quotes.subjects import find_mentions, is_abbreviation
from twin.phrases import format_truncated
from twin.store.database import Store
from twin.store.queries.bill_search import BillMatch, query_bills

MAX_QUERY_LENGTH = 200
_MAX_LISTED_BILLS = 10
_YEAR = re.compile(r"(?:\W+(?:of|for))?\W+(?:fiscal year |FY ?)?((?:19|20)\d\d)$", re.I)
_DEDICATION = r"[A-Z]\w+ [A-Z]\. (?:\(\w+\) )?[A-Z]\w+ "  # as in "John S. McCain National Defense Authorization Act"


def build_bill_name_pattern(name: str) -> str | None:
    """An RE2 pattern for the titles that equal `name` or an alias of it, or None if `name` has no word.

    Case, punctuation, "the", "Act" and a dedication are ignored, and so is the year unless `name` has one.
    """
    year = _YEAR.search(name := name.strip())
    name = re.sub(r"(?i)^the\s+", "", name[: year.start()] if year else name)
    keys = [re.sub(r" act$", "", normalize_text(alias)) for alias in (name, *_list_aliases(name))]
    if not keys[0]:
        return None
    names = "|".join(map(_join_words, dict.fromkeys(keys)))
    year_pattern = r",? (?:of |for fiscal year )?" + (year[1] if year else r"\d{4}")
    ending = rf"\W?(?: act)?(?:{year_pattern}){'' if year else '?'}"
    return rf"(?:^| or )(?:[Tt]he )?(?:{_DEDICATION})?(?i:(?:{names}){ending})(?:$| or )"


def build_wording_pattern(text: str) -> str | None:
    """An RE2 pattern for the titles that contain `text`, ignoring case and punctuation, or None if it has no word."""
    return rf"(?i)\b{_join_words(key)}\b" if (key := normalize_text(text)) else None


def resolve_bill_name(store: Store, name: str, congress: int | None, as_of: date | None) -> str:
    """The ID of the bill that `name` names. Raises TwinError, which lists any candidates, unless it is one bill.

    Bills of the Congress of `as_of` take precedence. Among bills of one name, the only law is selected unless a later
    Congress voted on that name; else the only bill with a roll call, unless a later Congress has the name. A partial
    match of a title is never selected.
    """
    if len(name) > MAX_QUERY_LENGTH:
        raise TwinError(f"A bill's name has at most {MAX_QUERY_LENGTH} characters, not {len(name)}.")
    before = as_of + timedelta(1) if as_of else date.max
    bills, _ = query_bills(store, before, congress, name_pattern=build_bill_name_pattern(name))
    bills = [bill for bill in bills if as_of and _get_congress(bill) == get_congress(as_of)] or bills
    voted = [bill for bill in bills if bill["last_vote"]]
    enacted = [bill for bill in bills if bill["enacted_on"]]
    for candidates, rivals in ((enacted, voted), (voted or bills, bills)):
        if len(candidates) == 1 and all(_get_congress(rival) <= _get_congress(candidates[0]) for rival in rivals):
            return candidates[0]["bill_id"]
    if bills:
        raise TwinError(f"{name!r} is the name of {len(bills)} bills. Give the number of one:{_format_bills(bills)}")
    patterns = [rf"(?i)\b{word}" for word in re.findall(r"[a-z\d]+", normalize_text(name))]
    suggestions, _ = query_bills(store, before, congress, patterns=patterns, limit=_MAX_LISTED_BILLS)
    scope = (f" of Congress {congress}" if congress else "") + (f" introduced by {as_of}" if as_of else "")
    raise TwinError(
        f"{name!r} is not a bill's number, nor the name of a bill{scope} in the workspace."
        " Write a number as 117-HR-1319 or hr1319-117."
        + (f" These bills have those words:{_format_bills(suggestions)}" if suggestions else "")
    )


def _join_words(key: str) -> str:
    return r"\W*".join(r"[^\w ]?".join(word) for word in key.split())


def _list_aliases(name: str) -> list[str]:
    """The listed subject's first name and its longer ones. A shorter name is often that of an unrelated bill."""
    mentions = [m for m in find_mentions(name) + find_mentions(name.upper()) if (m.start, m.end) == (0, len(name))]
    names = mentions[0].subject.names if mentions else ()
    return [alias for alias in names if (alias == names[0] or len(alias) > len(name)) and not is_abbreviation(alias)]


def _get_congress(bill: BillMatch) -> int:
    return int(bill["bill_id"].partition("-")[0])


def _format_bills(bills: Sequence[BillMatch]) -> str:
    lines = [
        f"\n  {bill['bill_id']}  {(bill['title'] or '')[:90]}"
        + (f" (last vote {bill['last_vote']})" if bill["last_vote"] else "")
        for bill in bills
    ]
    return format_truncated(lines, _MAX_LISTED_BILLS, "")

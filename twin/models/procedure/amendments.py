"""An amendment as the subject of a vote, and what the stored record says of one that had a roll call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.operative_text import convert_to_infinitive
from twin.models.procedure.motions import VOTE_TYPES, Draft

AMENDMENT = "amendment"
REQUESTED_VOTE_TYPES = (*VOTE_TYPES, AMENDMENT)
"""`VOTE_TYPES` has only the votes on a whole bill, which the floor model is fitted on."""

_QUESTION = re.compile(r"(?i)On (?:Agreeing to )?the Amendment\b\D*(\d+)?")
_UNINFORMATIVE_PURPOSE = re.compile(
    r"(?i)\ben bloc|nature of a substitute|perfecting nature|manager's amendment"
    r"|^To (?:improve|modify|amend|strike) (?:the (?:bill|findings)|(?:section|title) \w+)\W*$"
)
# "Amendment sought to X" reveals a defeat, and "Amendment Xs" an adoption.
_INFINITIVE_PREFIX = re.compile(r"(?i)^(?:(?:An? )?(?:\w+ )?amendment (?:numbered .*? |sought )?)?(?:to|would) ")
_PRESENT_TENSE_PREFIX = re.compile(r"^(?:An|Amendment) (?=[a-z]+s\b)")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{3})(?<!Sec)\.(?: +[A-Z].*)?$")
_REPORT_NUMBER = re.compile(r"amendment numbered (\d+) ")
_DEBATED_SPONSOR = r"debate on the ([A-Z][^\d,]{1,40}?) (?i:(?:substitute |Part \w )?amendment)"


@dataclass(frozen=True, kw_only=True)
class Amendment(Draft):
    """An amendment to `bill_id`. `sponsor` is empty if the record does not name one."""

    bill_id: str


def is_amendment_question(question: str | None) -> bool:
    """Whether a yea adopts an amendment. A motion to table one, or to waive a point of order, does not."""
    return bool(_QUESTION.match(question or ""))


def parse_amendment_number(question: str | None) -> int | None:
    """The Senate's number for the amendment or, in the House, its rank among those offered to the bill."""
    match = _QUESTION.match(question or "")
    return int(match[1]) if match and match[1] else None


def normalize_purpose(purpose: str) -> str | None:
    """The first sentence of `purpose` as "To ...", whatever the outcome. None if it does not say what would change."""
    purpose = " ".join(purpose.split())
    if _UNINFORMATIVE_PURPOSE.search(purpose):
        return None
    if prefix := _INFINITIVE_PREFIX.match(purpose):
        clause = purpose[prefix.end() :]
    elif prefix := _PRESENT_TENSE_PREFIX.match(purpose):
        clause = convert_to_infinitive(purpose[prefix.end() :])
    else:
        return None
    return f"To {_SENTENCE_END.sub('', clause)}."


def find_senate_sponsor(actions: Sequence[str], number: int) -> str | None:
    """The sponsor's name. In "by Senator A for Senator B" it is B."""
    pattern = rf"\bSA {number} proposed by Senator (?:.+? for Senator )?(.+?)(?: to Amendment|\.(?: |$))"
    return _find_unique_name(pattern, actions)


def find_house_sponsor(actions: Sequence[str], purpose: str, number: int, voted_numbers: Sequence[int]) -> str | None:
    """The sponsor's name, such as "Green (TX)". `voted_numbers` are those of all the bill's amendment roll calls.

    Actions use the Rules Committee's number, which only some purposes give. Otherwise the amendments whose votes were
    postponed are matched in order with the roll calls, if there are as many of each.
    """
    if report_number := _REPORT_NUMBER.search(purpose):
        return _find_unique_name(rf"{_DEBATED_SPONSOR} No\. ?{report_number[1]}\b", actions)
    postponed = [text for text in actions if re.search("POSTPONED PROCEEDINGS(?!.*motion to).*amendment", text)]
    numbers = sorted({*voted_numbers})
    if len(postponed) != len(numbers):
        return None
    return _find_unique_name(_DEBATED_SPONSOR, [postponed[numbers.index(number)]])


def _find_unique_name(pattern: str, actions: Sequence[str]) -> str | None:
    names = {match[1] for text in actions if (match := re.search(pattern, text))}
    return names.pop() if len(names) == 1 else None

"""Whether a Senate vote must be preceded by cloture."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from twin.models.procedure.motions import VOTE_TYPES, Motion
from twin.models.procedure.status import BillStatus

_DISAPPROVAL = (
    r"congressional disapproval|disapproving (of )?the (rule|action|President)|national emergency (declared|relating)"
    r"|War Powers Resolution|(remov\w+|terminat\w+)( of| the use of| the)? United States Armed Forces"
)
_BUDGET_RESOLUTION = r"congressional budget for"
_BILL_PURPOSE = r"^\W*((an? )?(bill|act) )?to "
_RECONCILIATION = f"{_BILL_PURPOSE}provide for reconciliation"
_TRADE_AGREEMENT = f"{_BILL_PURPOSE}implement the .*(Trade|Agreement between)"
# A statute limits debate only on a measure of the type that it names. A draft has no type.
_BUDGET_PATTERNS = {
    "": f"{_BUDGET_RESOLUTION}|provide for reconciliation",
    **dict.fromkeys(("HR", "S"), _RECONCILIATION),
    **dict.fromkeys(("HCONRES", "SCONRES"), _BUDGET_RESOLUTION),
}
_PRIVILEGED_PATTERNS = {
    **dict.fromkeys(("", "HJRES", "SJRES"), _DISAPPROVAL),
    **dict.fromkeys(("HCONRES", "SCONRES"), "War Powers Resolution"),
}
_TRADE_PATTERNS = dict.fromkeys(("", "HR", "S"), _TRADE_AGREEMENT)
_PRIVILEGED_ACTION = re.compile(
    r"Senate .*Committee.* discharged,? ?(by petition|pursuant to|by Yea-Nay|by motion)"
    r"|Motion to discharge Senate Committee|Introduced in the Senate\. Pursuant to Public Law"
)
_HEADING_LENGTH = 300


def find_cloture(motion: Motion, status: BillStatus | None) -> tuple[Motion | None, list[str]]:
    """Return the cloture motion that precedes `motion`, if any, and notes on why a Senate vote has none."""
    if motion.chamber != "senate" or motion.vote_type not in ("passage", "concur"):
        return None, []
    if status and (cloture := status.progress.cloture):
        return None, [f"The Senate invoked cloture on {cloture.day}, so only this vote is left."]
    if has_limited_debate(status, motion.user_text):
        return None, ["The law limits debate on a measure of this kind, so it needs no cloture."]
    has_proceeded = motion.vote_type == "concur" or (status and status.progress.has_proceeded)
    vote_type = "cloture" if has_proceeded else "cloture-to-proceed"
    return replace(motion, vote_type=vote_type, requires=VOTE_TYPES[vote_type]), []


def is_budget_measure(bill_type: str, title: str) -> bool:
    """`bill_type` is "" for a draft."""
    return _matches_title(_BUDGET_PATTERNS, bill_type, title)


def is_privileged(bill_type: str, title: str, actions: Sequence[tuple[date, str]]) -> bool:
    """Whether the measure is a resolution of disapproval or on war powers, which any member can bring to a vote."""
    is_discharged = bill_type in _PRIVILEGED_PATTERNS and _has_privileged_action(actions)
    return is_discharged or _matches_title(_PRIVILEGED_PATTERNS, bill_type, title)


def has_limited_debate(status: BillStatus | None, user_text: str = "") -> bool:
    """Whether a statute exempts the measure from cloture: by its actions, or else its title or the text's heading."""
    if status and any(event.kind.startswith("cloture") for event in status.events):
        return False
    if status and _has_privileged_action(status.actions):
        return True
    titles = [("", " ".join(user_text[:_HEADING_LENGTH].split()))]
    titles += [(status.bill_id.split("-")[1], status.official_title)] if status else []
    all_patterns = (_BUDGET_PATTERNS, _PRIVILEGED_PATTERNS, _TRADE_PATTERNS)
    return any(_matches_title(patterns, *title) for patterns in all_patterns for title in titles)


def _has_privileged_action(actions: Sequence[tuple[date, str]]) -> bool:
    return any(_PRIVILEGED_ACTION.match(text) for _, text in actions)


def _matches_title(patterns: dict[str, str], bill_type: str, title: str) -> bool:
    return bill_type in patterns and bool(re.search(patterns[bill_type], title, re.IGNORECASE))

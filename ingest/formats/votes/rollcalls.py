"""Build, classify and normalise roll-call rows for all vote formats."""

import re
from collections.abc import Iterator
from datetime import datetime

from ingest.errors import IngestError
from ingest.identifiers.congresses import format_rollcall_id, get_session_year
from ingest.tables.batches import Batch, Row
from ingest.tables.elections import ELECTION_QUESTION
from ingest.tables.enumerations import ENUMERATIONS, normalize_value

SUSPENSION_PATTERN = r"(On )?(the )?(Motion to )?Suspend (the )?Rules and"
# The Senate may name the mover: `On the Motion (Lee Motion to Concur in ...)`.
_CONCURRENCE_PATTERN = (
    r"On (the )?(Motion to (Concur|Recede)|Concurring)"
    r"|On (Agreeing|Motion to Agree) to the Senate Amendment"
    r"|On the Motion \(((?!Motion)\S+ ){0,3}(Motion to (Concur|Recede)|Senate Concurs)"
)
# Category names follow the unitedstates project. Order matters: the first matching pattern is used.
_CATEGORY_PATTERNS = {
    "cloture": r"^(On the |On |Upon Reconsideration,? )?(Motion (to )?Invoke )?Cloture",
    "veto-override": r"Objections of the President|Overrid(e|ing) (of )?the Veto",
    "quorum": r"^(Call of the House|Call by States|Call in Committee|Quorum)",
    "leadership": ELECTION_QUESTION,
    "conviction": r"^Guilty or Not Guilty",
    "nomination": r"^On the Nomination",
    "treaty": r"^On the Resolution of Ratification",
    "recommit": r"^On (the )?Motion to Recommit",
    "amendment": r"^On (Agreeing to )?the Amendments?\b"
    rf"|^(?:{_CONCURRENCE_PATTERN}|{SUSPENSION_PATTERN} Concur)[^:]*\bwith\b[^:]*\b(Amendment|Amdt|Adt)",
    "passage-suspension": f"^{SUSPENSION_PATTERN}",
    "passage": r"^On Passage|^On (Agreeing to )?the (Joint |Concurrent )?Resolution"
    rf"|^On (Agreeing to )?the Conference Report|^(?:{_CONCURRENCE_PATTERN})",
    "procedural": r"Motion|Previous Question|Journal|Table|Consideration|Chair|Point of Order",
}


def classify_question(question: str, subject: str = "") -> str:
    if subject.startswith("Impeaching"):
        return "impeachment"
    matching_categories = (name for name, pattern in _CATEGORY_PATTERNS.items() if re.search(pattern, question, re.I))
    return next(matching_categories, "unknown")


def build_rollcall(chamber: str, congress: int, session: int, number: int, held_at: datetime) -> Row:
    """The identifying columns of a roll call. Raises `IngestError` if `congress`, `session` or `number` is invalid."""
    if not (0 < congress < 1000 and 0 < session < 5 and 0 < number < 100_000):
        raise IngestError(f"the roll call's identifiers are out of range: {congress=}, {session=}, {number=}")
    return {
        "rollcall_id": format_rollcall_id(chamber, congress, session, number),
        "congress": congress,
        "chamber": chamber,
        "session_year": get_session_year(congress, session),
        "number": number,
        "held_at": held_at,
    }


def normalize_rollcall(row: Row) -> Row:
    """`row` with its enumerated columns normalised. Raises IngestError for an unknown value."""
    return row | {
        "category": normalize_value("category", row.get("category")),
        "requires": normalize_value("threshold", row.get("requires")),
        "result": _normalize_unless_candidate("result", row.get("result"), row),
        "vp_vote": normalize_value("vp_vote", row.get("vp_vote")),
    }


def build_batches(row: Row, votes: list[Row]) -> Iterator[Batch]:
    """Yield `row` and `votes`, normalising `votes` in place. Raises `IngestError` if `votes` is empty."""
    if not votes:
        raise IngestError(f"roll call {row['rollcall_id']} lists no voters")
    row = normalize_rollcall(row)
    shared_fields = {"rollcall_id": row["rollcall_id"], "day": row["held_at"].date()}
    for vote in votes:
        vote |= shared_fields
        vote["party"] = normalize_value("party_code", vote["party"])
        vote["position"] = _normalize_unless_candidate("position", vote["position"], row)
    yield Batch("rollcalls", [row])
    yield Batch("votes", votes)


def build_amendment(rollcall_id: str, purpose: str | None) -> list[Row]:
    """One row of `amendments`, or none if `purpose` is blank or the Senate's placeholder."""
    purpose = " ".join((purpose or "").split())
    is_missing = not purpose or purpose.lower().startswith("no statement of purpose")
    return [] if is_missing else [{"rollcall_id": rollcall_id, "purpose": purpose}]


def _normalize_unless_candidate(enumeration_name: str, text: str | None, row: Row) -> str | None:
    """In a leadership election, an unknown `text` is a candidate's name and is returned unchanged."""
    if text and row.get("category") == "leadership":
        return ENUMERATIONS[enumeration_name].get_value(text) or text
    return normalize_value(enumeration_name, text)

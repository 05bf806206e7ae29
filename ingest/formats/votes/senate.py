"""Parse the Senate's roll-call XML and its per-session vote menu."""

from collections.abc import Iterator
from functools import partial

from ingest.formats.fields import build_bill_id
from ingest.formats.votes.rollcalls import build_amendment, build_batches, build_rollcall, classify_question
from ingest.formats.xml import Element, get_text
from ingest.tables.batches import Batch, Row, build_ignored_batch
from ingest.text.dates import parse_eastern_time

_VOTE_TAGS = {"lis": "lis_member_id", "name": "last_name", "state": "state", "party": "party", "position": "vote_cast"}


def read_senate_vote(root: Element) -> Iterator[Batch]:
    get_field = partial(get_text, root)
    congress, held_at = int(get_field("congress")), parse_eastern_time(get_field("vote_date"))
    row = build_rollcall("senate", congress, int(get_field("session")), int(get_field("vote_number")), held_at)
    question = get_field("vote_question_text") or get_field("question")
    category, document_type = classify_question(question), get_field("document/document_type")
    if category == "cloture":  # a cloture question may omit the matter under debate
        question = get_field("vote_title") or question
    if document_type == "PN":
        question = f"{question}: {get_field('document/document_title')}"
    row |= {
        "question": question,
        "category": category,
        "bill_id": build_bill_id(congress, f"{document_type} {get_field('document/document_number')}")
        or build_bill_id(congress, get_field("amendment/amendment_to_document_number")),
        "requires": get_field("majority_requirement") or None,
        "result": get_field("vote_result") or None,
        "vp_vote": get_field("tie_breaker/tie_breaker_vote") or None,
    }
    yield from build_batches(row, list(map(_parse_vote, root.iterfind("members/member"))))
    if amendment := build_amendment(row["rollcall_id"], get_field("amendment/amendment_purpose")):
        yield Batch("amendments", amendment)


def _parse_vote(member: Element) -> Row:
    fields = {child.tag: (child.text or "").strip() or None for child in member}
    return {column: fields.get(tag) for column, tag in _VOTE_TAGS.items()}


def parse_menu_numbers(root: Element) -> list[int]:
    return sorted({int(get_text(vote, "vote_number")) for vote in root.iterfind("votes/vote")})


def read_senate_menu(root: Element) -> Iterator[Batch]:
    yield build_ignored_batch("only listed, with no positions", len(parse_menu_numbers(root)))

"""Parse the roll-call XML of the Clerk of the House."""

from collections.abc import Iterator

from ingest.formats.fields import build_bill_id
from ingest.formats.votes.rollcalls import build_batches, build_rollcall, classify_question
from ingest.formats.xml import Element, get_text
from ingest.tables.batches import Batch, Row
from ingest.text.dates import parse_eastern_time

_DEFAULT_QUESTIONS = {
    "QUORUM": "Quorum Call",
    "JOURNAL": "On Approving the Journal",
    "ADJOURN": "On Motion to Adjourn",
    "MOTION": "On the Motion",
}


def read_house_vote(root: Element) -> Iterator[Batch]:
    """Yield the roll call and its votes, or one `vacated` batch if the vote was vacated."""

    def get_field(name: str) -> str:
        return get_text(root, f"vote-metadata/{name}")

    congress, session = int(get_field("congress")), int(get_field("session")[:1])
    held_at = parse_eastern_time(f"{get_field('action-date')} {get_field('action-time')}")
    row = build_rollcall("house", congress, session, int(get_field("rollcall-num")), held_at)
    if root.xpath("contains(., 'This vote was vacated')"):
        yield Batch("vacated", [row], {"vacated": 1})
        return

    measure, subject = get_field("legis-num"), get_field("vote-desc")
    amendment_number, vote_type = get_field("amendment-num"), get_field("vote-type")
    bill_id = build_bill_id(congress, measure)
    # For a vote with no bill, `legis-num` holds the question type and `vote-question` may be empty.
    question_type = "QUORUM" if vote_type == "QUORUM" else measure.partition(" ")[0]
    question = get_field("vote-question") or _DEFAULT_QUESTIONS.get(question_type, "")
    description = f"{measure} {subject}".strip() if bill_id else subject
    if bill_id and amendment_number:
        description = f"Amendment {amendment_number} to {measure}"
    row |= {
        "question": ": ".join(filter(None, (question, description))) or None,
        "category": classify_question(question, subject),
        "bill_id": bill_id,
        "requires": next((threshold for threshold in ("2/3", "3/5", "QUORUM") if threshold in vote_type), "1/2"),
        "result": get_field("vote-result") or None,
    }
    yield from build_batches(row, list(map(_parse_vote, root.iterfind("vote-data/recorded-vote"))))


def _parse_vote(element: Element) -> Row:
    children = {child.tag: child for child in element}
    legislator = children["legislator"]
    return {
        "bioguide": legislator.get("name-id"),
        "name": legislator.text,
        "state": legislator.get("state"),
        "party": legislator.get("party"),
        "position": (children["vote"].text or "").strip() or None,
    }

"""Parse GovInfo's BILLSTATUS XML, in schema 3.0.0 and the preceding schema."""

import html
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from ingest.errors import IngestError
from ingest.formats.bill_history import build_actions, build_short_titles
from ingest.formats.fields import build_bill_id, parse_iso_date
from ingest.formats.votes.rollcalls import build_amendment
from ingest.formats.xml import Element
from ingest.identifiers.congresses import format_rollcall_id, get_start_date
from ingest.tables.batches import Batch, Row
from ingest.text.dates import parse_eastern_time

BILL_TYPES = ("hr", "s", "hres", "sres", "hjres", "sjres", "hconres", "sconres")


def _compile_xpath(*alternatives: str) -> Any:
    """Union of `alternatives`. Avoid `//`: amendments and related bills reuse the bill's element names."""
    return etree.XPath(" | ".join(alternatives), smart_strings=False, regexp=False)


_OFFICIAL_TITLE = _compile_xpath("titles/item[titleType='Official Title as Introduced']/title/text()")
_SPONSOR = _compile_xpath("sponsors/item/bioguideId/text()")
_POLICY_AREA = _compile_xpath("policyArea/name/text()")
_SUBJECTS = _compile_xpath(
    "subjects/legislativeSubjects/item/name/text()", "subjects/billSubjects/legislativeSubjects/item/name/text()"
)
_COSPONSOR_COUNT = _compile_xpath("count(cosponsors/item)")
_COSPONSOR_FIELDS = ("bioguideId", "sponsorshipDate", "isOriginalCosponsor", "sponsorshipWithdrawnDate")
_COSPONSOR_COLUMNS = [_compile_xpath(f"cosponsors/item/{field}/text()") for field in _COSPONSOR_FIELDS]
_SUMMARIES = _compile_xpath("summaries/summary", "summaries/billSummaries/item")
_RELATIONS = _compile_xpath("relatedBills/item/relationshipDetails/item/type")
_RECORDED_VOTES = _compile_xpath("recordedVotes/recordedVote", "actions/item/recordedVotes/recordedVote")
_AMENDMENT_ACTIONS = _compile_xpath("actions/actions/item", "latestAction")
_ROLLCALL_REFERENCE = re.compile(r"(?:(Roll no\.)|Record Vote Number:) (\d+)")
_SHORT_TITLE_TYPE = re.compile(r"short title\(?s\)? as (?!.*portion)(.+)")
_BLOCK_TAG = re.compile(r"(?i)</?(?:p|br|div|ul|ol|li|tr|h\d|blockquote)\b[^<>]*>")
_LIST_ITEM_TAG = re.compile(r"(?i)<li\b[^<>]*>(?:\s*<p\b[^<>]*>)?")
_TAG = re.compile(r"(?is)<script\b.*?(?:</script>|$)|</?[a-z][^<>]*>|<!\[CDATA\[|\]\]>")


def read_billstatus(root: Element) -> Iterator[Batch]:
    """Yield the bill, then any cosponsors, summaries, related bills, recorded votes and history.

    Raises `IngestError` if `root` has no <bill> or its type is unknown.
    """
    if (bill := root.find("bill")) is None:
        raise IngestError("<billStatus> has no <bill> element")
    fields = _read_fields(bill)
    if (bill_id := _read_bill_id(fields)) is None:
        raise IngestError(f"the bill type is not one of {', '.join(BILL_TYPES)}")
    row = {
        "bill_id": bill_id,
        "title": _get_first_text([fields.get("title")]),
        "official_title": _get_first_text(_OFFICIAL_TITLE(bill)),
        "introduced_on": parse_iso_date(fields.get("introducedDate")),
        "sponsor": _get_first_text(_SPONSOR(bill)),
        "policy_area": _get_first_text(_POLICY_AREA(bill)),
        "subjects": sorted(_SUBJECTS(bill)),
    }
    yield Batch("bills", [row])
    if cosponsors := _parse_cosponsors(bill_id, bill):
        yield Batch("cosponsors", cosponsors)
    for table_name, xpath, parse_row in (
        ("summaries", _SUMMARIES, _parse_summary),
        ("related_bills", _RELATIONS, _parse_relation),
        ("recorded_votes", _RECORDED_VOTES, _parse_recorded_vote),
    ):
        if elements := xpath(bill):
            yield Batch(table_name, [parse_row(bill_id, element) for element in elements])
    yield from (batch for batch in _read_history(row, bill) if batch.rows)


def normalize_relation(relation: str) -> str:
    return relation.strip().lower().removesuffix(" bill")


def strip_markup(markup: str) -> str | None:
    """Convert HTML to one line per paragraph, with `- ` before each list item. None if no text remains."""
    delimited_text = _TAG.sub("", _BLOCK_TAG.sub("\0", _LIST_ITEM_TAG.sub("\0- ", markup)))
    lines = (" ".join(line.split()) for line in html.unescape(delimited_text).split("\0"))
    return "\n".join(line for line in lines if line.strip("-")) or None


def _read_history(row: Row, bill: Element) -> Iterator[Batch]:
    """The actions, short titles and amendment purposes of `bill`, whose row of `bills` is `row`."""
    items = [_read_fields(item, "actionDate", "text") for item in bill.iterfind("actions/item")]
    entries = [(parse_iso_date(item.get("actionDate")), item.get("text")) for item in reversed(items)]
    yield Batch("actions", actions := build_actions(row["bill_id"], entries))
    titles = [
        ((item.get("title") or "").strip(), match[1], item.get("billTextVersionName") or "")
        for item in map(_read_fields, bill.iterfind("titles/item"))
        if (match := _SHORT_TITLE_TYPE.fullmatch((item.get("titleType") or "").strip().lower()))
    ]
    text_versions = [
        (item.findtext("type") or "", day)
        for item in bill.iterfind("textVersions/item")
        if (day := parse_iso_date(item.findtext("date")))
    ]
    yield Batch("short_titles", build_short_titles(row, titles, text_versions, actions))
    amendments = bill.iterfind("amendments/amendment")
    yield Batch("amendments", [entry for element in amendments for entry in _parse_amendment(row["bill_id"], element)])


def _parse_amendment(bill_id: str, amendment: Element) -> Iterator[Row]:
    """One row per roll call that the text of the amendment's actions names: many have no <recordedVote>."""
    purpose = _get_first_text([amendment.findtext("purpose")]) or amendment.findtext("description")
    congress, rollcall_ids = int(bill_id.partition("-")[0]), set()
    for action in _AMENDMENT_ACTIONS(amendment):
        match = _ROLLCALL_REFERENCE.search(action.findtext("text") or "")
        if match and (day := parse_iso_date(action.findtext("actionDate"))):
            session = 1 if day < get_start_date(congress, 2) else 2
            rollcall_ids.add(format_rollcall_id("house" if match[1] else "senate", congress, session, int(match[2])))
    for rollcall_id in sorted(rollcall_ids):
        yield from build_amendment(rollcall_id, purpose)


def _parse_cosponsors(bill_id: str, bill: Element) -> list[Row]:
    """Read each field with one XPath query, for speed, or per item if only some cosponsors have the field."""
    if not (cosponsor_count := int(_COSPONSOR_COUNT(bill))):
        return []
    columns = []
    for field, xpath in zip(_COSPONSOR_FIELDS, _COSPONSOR_COLUMNS, strict=True):
        if len(texts := xpath(bill) or [None] * cosponsor_count) != cosponsor_count:
            texts = [item.findtext(field) for item in bill.iterfind("cosponsors/item")]
        columns.append(texts)
    return [
        {
            "bill_id": bill_id,
            "bioguide": bioguide,
            "signed_on": parse_iso_date(signed_on),
            "is_original": "true" in is_original.lower() if is_original else None,
            "withdrawn_on": parse_iso_date(withdrawn_on),
        }
        for bioguide, signed_on, is_original, withdrawn_on in zip(*columns, strict=True)
    ]


def _parse_summary(bill_id: str, summary: Element) -> Row:
    fields = _read_fields(summary)
    return {
        "bill_id": bill_id,
        "action_date": parse_iso_date(fields.get("actionDate")),
        "version_code": fields.get("versionCode"),
        "action_desc": fields.get("actionDesc"),
        "text": strip_markup(fields.get("text") or summary.findtext("cdata/text") or ""),
    }


def _parse_relation(bill_id: str, type_element: Any) -> Row:
    related_fields = _read_fields(type_element.getparent().getparent().getparent(), "congress", "type", "number")
    return {
        "bill_id": bill_id,
        "related_id": _read_bill_id(related_fields),
        "relation": normalize_relation(type_element.text or "related"),
    }


def _parse_recorded_vote(bill_id: str, link: Element) -> Row:
    """Derive the session from the date, since GovInfo has published links with a wrong URL and session."""
    fields, congress = _read_fields(link), int(bill_id.partition("-")[0])
    if not all(fields.get(name) for name in ("date", "chamber", "rollNumber")):
        return {"bill_id": bill_id}
    held_on = parse_eastern_time(fields["date"]).date()
    second_session_start = get_start_date(congress, 2)
    session = 1 if held_on < second_session_start else 2
    if held_on == second_session_start and fields.get("sessionNumber") == "1":  # both sessions can vote that day
        session = 1
    rollcall_id = format_rollcall_id(fields["chamber"].lower(), congress, session, int(fields["rollNumber"]))
    return {"bill_id": bill_id, "rollcall_id": rollcall_id, "held_on": held_on}


def _read_bill_id(fields: dict[str, Any]) -> str | None:
    bill_type = (fields.get("type") or fields.get("billType") or "").strip()
    if bill_type.lower() not in BILL_TYPES:
        return None
    return build_bill_id(int(fields["congress"]), f"{bill_type} {int(fields.get('number') or fields['billNumber'])}")


def _read_fields(element: Element, *tags: str) -> dict[str, Any]:
    return {child.tag: child.text for child in element.iterchildren(*tags)}


def _get_first_text(texts: list[Any]) -> str | None:
    return (texts[0] or "").strip() or None if texts else None

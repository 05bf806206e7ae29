"""Parse one week of the House floor schedule, from docs.house.gov."""

import re
from collections.abc import Iterator
from datetime import date

from ingest.errors import IngestError
from ingest.formats.xml import Element, get_text
from ingest.identifiers.bill_ids import parse_bill_id
from ingest.tables.batches import Batch, Row, build_ignored_batch

_CITATION = re.compile(r"\b[HS]\.? ?(?:R\.?|(?:J\.?|Con\.?)? ?Res\.?)? ?\d+", re.IGNORECASE)


def read_floor_schedule(root: Element) -> Iterator[Batch]:
    """An item with no bill number has a null `bill_id`. Raises `IngestError` for a missing or invalid attribute."""
    congress, week_of = root.get("congress-num", ""), _parse_day(root, "week-date")
    if not (congress.isdecimal() and week_of):
        raise IngestError("its <floorschedule> needs a numeric congress-num and a week-date")
    rows, unpublished_count = list[Row](), 0
    for category in root.iter("category"):
        for item in category.iter("floor-item"):
            if not (published_on := _parse_day(item, "publish-date")):
                unpublished_count += 1
                continue
            number = get_text(item, "legis-num")
            parsed = next(filter(None, map(parse_bill_id, _CITATION.findall(number))), None)
            rows.append(
                {
                    "week_of": week_of,
                    "item_id": item.get("id") or str(len(rows)),
                    "bill_id": parsed and f"{int(congress)}-{parsed[1]}",
                    "procedure": _classify_procedure(category.get("type", ""), number),
                    "description": get_text(item, "floor-text") or None,
                    "published_on": published_on,
                    "removed_on": _parse_day(item, "remove-date"),
                }
            )
    yield Batch("floor_schedule", rows)
    if unpublished_count:
        yield build_ignored_batch("a floor item that is not yet published", unpublished_count)


def _classify_procedure(category: str, number: str) -> str | None:
    if "suspension" in category.lower():
        return "suspension"
    if re.search(r"(?i)senate amendment|conference report", number):
        return "concur"
    return "rule" if "to a rule" in category.lower() else None


def _parse_day(element: Element, attribute: str) -> date | None:
    """The times are Eastern and have no offset. An empty attribute gives None."""
    value = element.get(attribute, "").strip()
    try:
        return date.fromisoformat(value[:10]) if value else None
    except ValueError as error:
        raise IngestError(f"the {attribute} of a <{element.tag}> is {value!r}, which is not a date") from error

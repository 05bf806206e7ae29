"""Build the rows of a bill's actions and dated short titles, for every format that lists them."""

import re
from collections.abc import Iterable, Mapping
from datetime import date

from ingest.tables.batches import Row

# The text versions that each kind of short title can come from.
_TEXT_VERSION_PATTERNS = {
    "reported to house": r"reported (in|to) house",
    "reported to senate": r"reported (in|to) senate",
    "passed house": r"engrossed (in |amendment )?house",
    "passed senate": r"engrossed (in |amendment )?senate|(passed|agreed to) senate",
}


def build_actions(bill_id: str | None, actions: Iterable[tuple[date | None, str | None]]) -> list[Row]:
    """`actions` are (date, text), oldest first. An action that several offices recorded gives one row."""
    distinct_actions = dict.fromkeys((day, " ".join(text.split())) for day, text in actions if text and text.strip())
    return [
        {"bill_id": bill_id, "acted_on": day, "position": position, "text": text}
        for position, (day, text) in enumerate(sorted(distinct_actions, key=lambda item: item[0] or date.max), start=1)
    ]


def build_short_titles(
    bill: Row, titles: Iterable[tuple[str, str, str]], text_versions: Iterable[tuple[str, date]], actions: list[Row]
) -> list[Row]:
    """`titles` are (title, kind such as "passed house", text version name or ""); `text_versions` are (name, date).

    No source dates a title. Each gets the latest date on which it can have been adopted, so none is known too early.
    """
    version_dates = {name.lower(): day for name, day in sorted(text_versions, key=lambda version: version[1])}
    last_action_date = max(filter(None, (action["acted_on"] for action in actions)), default=None)
    rows: dict[tuple[date, str], Row] = {}
    for title, kind, version_name in titles:
        day = bill["introduced_on"] if kind == "introduced" else _find_title_date(kind, version_name, version_dates)
        if (day := day or last_action_date) and title:
            rows[day, title] = {"bill_id": bill["bill_id"], "titled_on": day, "short_title": title}
    return list(rows.values())


def _find_title_date(kind: str, version_name: str, version_dates: Mapping[str, date]) -> date | None:
    if kind not in _TEXT_VERSION_PATTERNS:
        return None
    candidates = (day for name, day in version_dates.items() if re.search(_TEXT_VERSION_PATTERNS[kind], name))
    return version_dates.get(version_name.lower()) or max(candidates, default=None)

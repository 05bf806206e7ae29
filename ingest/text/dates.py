"""Parse dates and times in common formats, and reject ambiguous ones."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ingest.errors import IngestError

EASTERN = ZoneInfo("America/New_York")
_US_ZONES = {
    "Eastern": (EASTERN, -5),
    "Central": (ZoneInfo("America/Chicago"), -6),
    "Mountain": (ZoneInfo("America/Denver"), -7),
    "Pacific": (ZoneInfo("America/Los_Angeles"), -8),
}
_ZONES: dict[str, tzinfo] = {"UTC": UTC, "GMT": UTC, "Coordinated Universal Time": UTC} | {
    spelling: zone
    for name, (local_zone, hours) in _US_ZONES.items()
    for words, zone in (
        ([name, "Time"], local_zone),
        ([name, "Standard", "Time"], timezone(timedelta(hours=hours))),
        ([name, "Daylight", "Time"], timezone(timedelta(hours=hours + 1))),
    )
    for spelling in (" ".join(words), "".join(word[0] for word in words))
    if spelling != "CST"  # also China Standard Time
}
NAMED_ZONE = re.compile(rf" \(?({'|'.join(_ZONES)}|[A-Z]\w+(?:/[A-Z][\w-]+)+)\)?$")
"""The unambiguous name of a time zone, or its IANA key, at the end of a time."""
_DAY_AND_MONTH = r"^(?P<first>\d{1,2})[/.-](?P<second>\d{1,2})[/.-]\d{2}"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def is_day_first(columns: Iterable[pa.Array]) -> bool:
    """Whether the dates in `columns` put the day first. Raises IngestError if the order is mixed or ambiguous."""
    cells = pa.chunked_array(list(columns), pa.string())
    numeric_dates = cells.filter(pc.match_substring_regex(cells, _DAY_AND_MONTH)).combine_chunks()
    parts = pc.extract_regex(numeric_dates, _DAY_AND_MONTH).flatten()
    first, second = (part.cast(pa.int8()).to_numpy() for part in parts)
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first and month_first:
        dmy_example, mdy_example = numeric_dates[int(first.argmax())], numeric_dates[int(second.argmax())]
        raise IngestError(f"it mixes day-first dates ({dmy_example}) with month-first ones ({mdy_example})")
    if not day_first and not month_first and (first != second).any():
        raise IngestError(
            f"the date {numeric_dates[int((first != second).argmax())]} could start with the day or the"
            " month. Pass --date-order mdy or dmy, or write dates as YYYY-MM-DD"
        )
    return bool(day_first)


def parse_date(text: str, day_first: bool) -> date:
    return _parse_datetime(text, day_first)[0].date()


def parse_time(text: str, day_first: bool) -> datetime:
    """An aware datetime. A time with no zone is UTC, and a date with no time is midnight in US Eastern time."""
    timestamp, has_time = _parse_datetime(text, day_first)
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC if has_time else EASTERN)


def parse_eastern_time(text: str) -> datetime:
    """`text` in US Eastern time, which is also assumed if `text` has no zone."""
    timestamp = _parse_datetime(text.strip(), False)[0]
    return timestamp.astimezone(EASTERN) if timestamp.tzinfo else timestamp.replace(tzinfo=EASTERN)


def convert_eastern_dates(times: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.local_timestamp(times.cast(pa.timestamp("us", EASTERN.key))).cast(pa.date32())


def _parse_datetime(text: str, day_first: bool) -> tuple[datetime, bool]:
    """(datetime, whether `text` has a time of day). Raises ValueError if the date is invalid or incomplete."""
    if re.fullmatch(r"\d{10}(\d{3})?(\.0)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC), True
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400)), "." in text
    if re.match(r"\d{4}-\d\d-\d\d($|[T ][\d:.+Z-]+$|[T ]\d\d:[\d:.]+ [+-]\d{4}$)", text):
        return datetime.fromisoformat(re.sub(r" (?=[+-])", "", text)), len(text) > 10
    if re.fullmatch(r"\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}", text):  # X's; dateutil is slow
        return datetime.strptime(text, "%a %b %d %H:%M:%S %z %Y"), True
    if zone := NAMED_ZONE.search(text):
        timestamp, has_time = _parse_datetime(text[: zone.start()].strip(), day_first)
        return timestamp.replace(tzinfo=timestamp.tzinfo or _get_zone(zone[1])), has_time
    day_first = day_first and not text[:4].isdigit()
    # dateutil fills a missing part from its default, so two different defaults reveal the missing parts.
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        try:
            parsed, control = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=_ZONES)
                for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
            )
        except (OverflowError, parser.UnknownTimezoneWarning) as error:
            raise ValueError(text) from error
    if parsed.date() != control.date():
        raise ValueError(text)
    return parsed, parsed.hour == control.hour


def _get_zone(name: str) -> tzinfo:
    try:
        return _ZONES.get(name) or ZoneInfo(name)
    except (KeyError, OSError) as error:
        raise ValueError(name) from error

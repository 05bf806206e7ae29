"""The calendar of Congresses and sessions, and the ids that are built on it."""

from datetime import date, datetime

from ingest.text.dates import EASTERN

MIN_CONGRESS = 108
"""The first Congress that every keyless source of bills and votes covers."""


def get_today() -> date:
    return datetime.now(EASTERN).date()


def get_session_year(congress: int, session: int) -> int:
    """The year in which a session begins. Its last votes can fall in the next January."""
    return 1786 + 2 * congress + session


def get_start_date(congress: int, session: int = 1) -> date:
    return date(get_session_year(congress, session), 1, 3)


def get_congress(day: date) -> int:
    congress = (day.year - 1787) // 2
    return congress if day >= get_start_date(congress) else congress - 1


def format_rollcall_id(chamber: str, congress: int, session: int, number: int) -> str:
    return f"{chamber[0]}{number}-{congress}.{get_session_year(congress, session)}"


def split_rollcall_id(rollcall_id: str) -> tuple[int, int, int]:
    """(congress, session, number) of an id such as `h49-117.2021`."""
    number, congress, year = map(int, rollcall_id[1:].replace(".", "-").split("-"))
    return congress, year - get_session_year(congress, 0), number


def build_rollcall_url(rollcall_id: str) -> str | None:
    """The URL of the chamber's page for `rollcall_id`, or None if its session is not 1 or 2."""
    congress, session, number = split_rollcall_id(rollcall_id)
    if session not in (1, 2):  # a synthetic roll call
        return None
    if rollcall_id[0] == "h":
        return f"https://clerk.house.gov/Votes/{rollcall_id[-4:]}{number}"
    session_url = f"https://www.senate.gov/legislative/LIS/roll_call_votes/vote{congress}{session}"
    return f"{session_url}/vote_{congress}_{session}_{number:05d}.htm"

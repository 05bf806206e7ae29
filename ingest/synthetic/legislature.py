"""A small synthetic legislature, as interchange tables. All its members and content are fictional."""

from datetime import UTC, date, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random

import pyarrow as pa

from ingest.tables.batches import Row
from ingest.tables.writing import open_atomic, write_csv

BILL_ID = "900-HR-1"
PROLIFIC_MEMBER = "DEMO001"
REPRESENTATIVE_COUNT, SENATOR_COUNT = 40, 12
HOUSE_VOTE_TIME = datetime(2024, 6, 12, 18, tzinfo=UTC)
SENATE_VOTE_TIME = datetime(2024, 7, 10, 18, tzinfo=UTC)

_ABSENT_MEMBER_NUMBERS = (36, 38, 40, 52)  # the bill then passes each chamber by one vote
_SUMMARY = """Invented Island Ferries Act
This bill funds free public ferry service to the outer islands.
The bill raises the tax on diesel fuel to pay for new ferries.
The bill also bans oil drilling near the coast."""

_FIRST_NAMES = ("Alder", "Birch", "Cedar", "Dahlia", "Elm", "Fern", "Hazel", "Iris", "Juniper")
_LAST_NAMES = ("Madeup", "Fictional", "Imaginary", "Pretend", "Notreal", "Invented")
_TOWNS = (
    *("Gull Point", "Tern Bay", "Millbrook", "Stony Flats"),
    *("Larch Hollow", "Cobble Sound", "Wren Valley", "Otter Falls"),
)
# For each subject: what its supporters say, then its opponents.
_STANCE_SENTENCES = (
    (
        (
            "Free public ferry service would connect the outer islands to jobs and doctors.",
            "Island families deserve a ferry that runs on time and costs nothing.",
            "I will keep fighting to fund ferry service for every island.",
        ),
        (
            "Free ferry service to the islands is a wasteful boondoggle.",
            "Inland taxpayers should not pay for somebody else's ferry ride.",
            "Private boats serve the islands better than a government ferry ever will.",
        ),
    ),
    (
        (
            "A fair tax on diesel fuel makes polluters pay for cleaner transport.",
            "A few cents on diesel fuel will buy modern, clean ferries.",
        ),
        (
            "Raising the tax on diesel fuel would crush our farmers and truckers.",
            "I will never vote for a higher diesel tax.",
        ),
    ),
    (
        (
            "We must ban oil drilling near the coast before the next spill.",
            "Our beaches and fisheries are too precious for oil drilling.",
        ),
        (
            "Oil drilling off the coast means good jobs and cheap energy.",
            "A ban on oil drilling would leave us dependent on imports.",
        ),
    ),
)
_NEUTRAL_SENTENCES = (
    "Congratulations to the school chess team on a wonderful season.",
    "The new library is open, and the children's room is a delight.",
    "Thank you to the volunteers who ran the harvest fair.",
    "My office can help with pensions, permits and passports.",
    "The bakery on Main Street turns fifty this week.",
)
_OPENINGS = (
    *("Good morning, {}!", "Back home in {} today.", "Town hall in {} tonight."),
    *("I heard it again in {}.", "A busy week in {}.", "Thanks for having me, {}."),
)
_CLOSINGS = ("", "Tell me what you think.", "More soon.", "Proud to serve you.", "Pass it on.")


def build_legislature() -> dict[str, list[Row]]:
    """Deterministic rows by table name. A member's stance on the bill determines both their posts and their vote."""
    random = Random(0)
    names = random.sample(list(product(_FIRST_NAMES, _LAST_NAMES)), REPRESENTATIVE_COUNT + SENATOR_COUNT)
    rollcalls = {
        "house": build_rollcall("house", HOUSE_VOTE_TIME),
        "senate": build_rollcall("senate", SENATE_VOTE_TIME),
    }
    tables: dict[str, list[Row]] = {"members": [], "terms": [], "posts": [], "votes": []}
    for number, (first_name, last_name) in enumerate(names, start=1):
        member = {"bioguide": f"DEMO{number:03}"}
        chamber = "house" if number <= REPRESENTATIVE_COUNT else "senate"
        party = "Harbor" if number % 2 else "Prairie"
        supports = (party == "Harbor") != is_defector(number)
        tables["members"].append({**member, "first_name": first_name, "last_name": last_name})
        term = {"starts_on": date(2023, 1, 3), "ends_on": date(2025, 1, 3), "state": "ZZ"}
        tables["terms"].append({**member, "chamber": chamber, **term, "party": party})
        post_count = 420 if member["bioguide"] == PROLIFIC_MEMBER else 50
        p_own_side = random.uniform(0.55, 0.95)
        tables["posts"] += [
            member | _generate_post(random, p_own_side if supports else 1 - p_own_side) for _ in range(post_count)
        ]
        vote = {"rollcall_id": rollcalls[chamber]["rollcall_id"], "party": party[0]}
        position = "Not Voting" if number in _ABSENT_MEMBER_NUMBERS else "Yea" if supports else "Nay"
        tables["votes"].append({**member, **vote, "position": position})
    bill = {"bill_id": BILL_ID, "official_title": "To fund invented ferries, and for other purposes."}
    summary = {"bill_id": BILL_ID, "action_date": date(2024, 5, 1), "text": _SUMMARY}
    return {**tables, "rollcalls": list(rollcalls.values()), "bills": [bill], "summaries": [summary]}


def is_defector(number: int) -> bool:
    return number % 7 == 0


def write_legislature(output_directory: Path) -> None:
    write_tables(output_directory, build_legislature())


def write_tables(output_directory: Path, tables: dict[str, list[Row]]) -> None:
    for name, rows in tables.items():
        with open_atomic(output_directory / f"{name}.csv") as file:
            write_csv(pa.Table.from_pylist(rows), file)


def build_rollcall(chamber: str, held_at: datetime, number: int = 1, bill_id: str = BILL_ID) -> Row:
    return {
        "rollcall_id": f"{chamber[0]}{number}-900.2024",
        "chamber": chamber,
        "held_at": held_at,
        "question": "On Passage",
        "category": "passage",
        "bill_id": bill_id,
        "result": "Passed",
    }


def _generate_post(random: Random, p_support: float) -> Row:
    supporting, opposing = random.choice(_STANCE_SENTENCES)
    stance_sentence = random.choice(supporting if random.random() < p_support else opposing)
    parts = (
        random.choice(_OPENINGS).format(random.choice(_TOWNS)),
        stance_sentence if random.random() < 0.7 else random.choice(_NEUTRAL_SENTENCES),
        random.choice(_CLOSINGS),
    )
    return {
        "created_at": HOUSE_VOTE_TIME + timedelta(seconds=random.randrange(-500 * 86400, 20 * 86400)),
        "text": " ".join(parts).strip(),
    }

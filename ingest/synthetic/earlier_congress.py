"""A finished Congress of the synthetic legislature, as training data for the odds that a bill moves."""

from collections import defaultdict
from datetime import timedelta
from random import Random

from ingest.identifiers.congresses import get_start_date
from ingest.synthetic.legislature import build_legislature
from ingest.tables.batches import Row

_CONGRESS = 117  # the progression model trains only on a Congress whose calendar dates have passed
_BILL_COUNT = 240
_SUBJECTS = ("canals", "windmills", "museums", "bridges", "greenhouses", "stables")
REFERRAL = "Referred to the House Committee on Invented Works."
_ACTIONS = (
    REFERRAL,
    "Reported by the Committee on Invented Works.",
    "On passage Passed by voice vote.",
    "Passed Senate without amendment by Unanimous Consent.",
    "Signed by President.",
)


def build_earlier_congress() -> dict[str, list[Row]]:
    """Deterministic rows by file stem. A bill's probability of each next action increases with its cosponsor count."""
    random, terms = Random(0), build_legislature()["terms"]
    start_date, end_date = get_start_date(_CONGRESS), get_start_date(_CONGRESS + 1)
    representatives = [term["bioguide"] for term in terms if term["chamber"] == "house"]
    tables = defaultdict[str, list[Row]](list)
    tables["terms"] = [term | {"starts_on": start_date, "ends_on": end_date} for term in terms]
    for number in range(1, _BILL_COUNT + 1):
        bill_key, day = {"bill_id": f"{_CONGRESS}-HR-{number}"}, start_date + timedelta(days=3 * number)
        sponsor, *cosponsors = random.sample(representatives, random.randint(1, 12))
        title = f"To build invented {random.choice(_SUBJECTS)}."
        tables["bills"].append(bill_key | {"official_title": title, "introduced_on": day, "sponsor": sponsor})
        tables["cosponsors"] += [bill_key | {"bioguide": m, "signed_on": day, "is_original": True} for m in cosponsors]
        for text in _ACTIONS:
            tables["actions"].append(bill_key | {"acted_on": day, "text": text})
            day += timedelta(days=random.randint(10, 70))
            if day >= end_date or random.random() > 0.3 + 0.055 * len(cosponsors):
                break
    return {f"finished-{name}": rows for name, rows in tables.items()}

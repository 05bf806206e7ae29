"""Earlier bills and votes of the synthetic legislature, as training data for its forecasts."""

from collections import defaultdict
from datetime import timedelta
from random import Random

from ingest.synthetic.legislature import BILL_ID, HOUSE_VOTE_TIME, build_legislature, build_rollcall, is_defector
from ingest.tables.batches import Row

_BILL_COUNT = 160
_CLOTURE_INTERVAL = 10
_SUBJECTS = ("lighthouses", "orchards", "libraries", "footpaths", "hospitals", "railways")


def build_history() -> dict[str, list[Row]]:
    """Deterministic rows by file stem. A member votes yea if their noisy ideal point exceeds the bill's cut point.

    Defectors have the ideal points nearest zero.
    """
    random, terms = Random(0), build_legislature()["terms"]
    ideal_points = {
        term["bioguide"]: (1 if term["party"] == "Harbor" else -1)
        * (0.05 if is_defector(number) else random.uniform(0.15, 1))
        for number, term in enumerate(terms, start=1)
    }
    representatives = [term["bioguide"] for term in terms if term["chamber"] == "house"]
    tables = defaultdict[str, list[Row]](list)
    for number in range(1, _BILL_COUNT + 2):
        bill_id, held_at = f"900-HR-{number + 99}", HOUSE_VOTE_TIME - timedelta(days=3 * number - 3)
        cut_point = random.gauss(-0.1, 0.2) if number > 1 else -0.1
        sponsor, *cosponsors = random.sample([m for m in representatives if ideal_points[m] > min(cut_point, 0.3)], 7)
        bill_key = {"bill_id": bill_id if number > 1 else BILL_ID}
        introduced_on = held_at.date() - timedelta(days=45)
        title = f"To mend invented {random.choice(_SUBJECTS)}." if number > 1 else None
        tables["bills"].append(bill_key | {"official_title": title, "introduced_on": introduced_on, "sponsor": sponsor})
        tables["cosponsors"] += [
            bill_key | {"bioguide": member, "signed_on": signed_on, "is_original": signed_on == introduced_on}
            for member in cosponsors
            for signed_on in [introduced_on + timedelta(days=random.choice([0, 0, 9, 20]))]
        ]
        for chamber in ("house", "senate") if number > 1 else ():
            rollcall = build_rollcall(chamber, held_at + timedelta(days=chamber == "senate"), number, bill_id)
            yeas = {
                term["bioguide"]: random.gauss(ideal_points[term["bioguide"]], 0.15) > cut_point
                for term in terms
                if term["chamber"] == chamber
            }
            result = "Passed" if 2 * sum(yeas.values()) > len(yeas) else "Failed"
            tables["rollcalls"].append(rollcall | {"result": result})
            tables["votes"] += [
                {"rollcall_id": rollcall["rollcall_id"], "bioguide": m, "position": "Yea" if is_yea else "Nay"}
                for m, is_yea in yeas.items()
            ]
    return {f"earlier-{name}": rows for name, rows in tables.items()}


def build_cloture_votes(history: dict[str, list[Row]]) -> dict[str, list[Row]]:
    """Rows by file stem. Some Senate roll calls of `history` get an earlier cloture vote with the same positions."""
    rollcalls, votes = list[Row](), list[Row]()
    passages = [rollcall for rollcall in history["earlier-rollcalls"] if rollcall["chamber"] == "senate"]
    for number, passage in enumerate(passages[::_CLOTURE_INTERVAL], start=_BILL_COUNT + 2):
        rollcall = build_rollcall("senate", passage["held_at"] - timedelta(hours=2), number, passage["bill_id"])
        positions = [vote for vote in history["earlier-votes"] if vote["rollcall_id"] == passage["rollcall_id"]]
        is_invoked = 5 * sum(vote["position"] == "Yea" for vote in positions) >= 3 * len(positions)
        result = "Cloture Motion Agreed to" if is_invoked else "Cloture Motion Rejected"
        if is_invoked or passage["result"] == "Failed":
            rollcalls.append(rollcall | {"question": "On the Cloture Motion", "category": "cloture", "result": result})
            votes += [vote | {"rollcall_id": rollcall["rollcall_id"]} for vote in positions]
    return {"cloture-rollcalls": rollcalls, "cloture-votes": votes}

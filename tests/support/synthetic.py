"""A synthetic Congress from a spatial model: members have ideal points, and bills have cut points."""

from datetime import UTC, date, datetime, timedelta
from random import Random

from ingest.synthetic.legislature import build_legislature

BILL, BILL_COUNT, FIRST_DAY = "118-HR-150", 150, date(2023, 2, 1)
LAST_DAY = FIRST_DAY + timedelta(days=2 * BILL_COUNT)


def build_tables():
    """Use the demo's members, whose ideal points grow in magnitude with their number: 1 and 2 are most moderate."""
    rng, demo = Random(0), build_legislature()
    terms = [term | {"state": ("ME", "OR", "WA", "VT")[i // 2 % 4]} for i, term in enumerate(demo["terms"])]
    terms[-13] |= {"state": "GU"}
    seats = {chamber: [t for t in terms if t["chamber"] == chamber] for chamber in ("house", "senate")}
    ideal_points = {
        term["bioguide"]: (1 if term["party"] == "Harbor" else -1) * (0.2 + i / len(chamber_terms))
        for chamber_terms in seats.values()
        for i, term in enumerate(chamber_terms)
    }
    rows = {table: [] for table in ("rollcalls", "votes", "bills", "cosponsors")}
    for number in range(1, BILL_COUNT + 1):
        bill, day = f"118-HR-{number}", FIRST_DAY + timedelta(days=2 * number)
        cut_point = -0.35 if number == BILL_COUNT else rng.choice([-2, -0.6, -0.35, 0, 0, 0.3])
        supporters = [t["bioguide"] for t in seats["house"] if ideal_points[t["bioguide"]] > cut_point + 0.1]
        rows["bills"].append(
            {
                "bill_id": bill,
                "title": f"Invented Act {number}",
                "official_title": f"To fund invented ferries to island {number}.",
                "introduced_on": day - timedelta(days=20),
                "sponsor": "DEMO039",
                "policy_area": "Ferries",
            }
        )
        rows["cosponsors"] += [
            {"bill_id": bill, "bioguide": member, "signed_on": signed_on, "is_original": False}
            for member in rng.sample(supporters, len(supporters) // 2)
            for signed_on in [day + timedelta(days=rng.randint(-19, 3))]
        ]
        votes = [("house", "passage", 0)]
        votes += [("senate", "cloture", 1), ("senate", "passage", 2)] * (number % 3 == 0)
        for chamber, category, day_offset in votes:
            rollcall_id, vote_date = f"{chamber[0]}{3 * number + day_offset}-118.2023", day + timedelta(days=day_offset)
            positions = {
                term["bioguide"]: ideal_points[term["bioguide"]] + rng.gauss(0, 0.05) > cut_point
                for term in seats[chamber]
                if term["state"] != "GU"
            }
            rows["rollcalls"].append(
                {
                    "rollcall_id": rollcall_id,
                    "chamber": chamber,
                    "held_at": datetime(vote_date.year, vote_date.month, vote_date.day, 18, tzinfo=UTC),
                    "category": category,
                    "bill_id": bill,
                    "result": "Passed" if sum(positions.values()) > len(positions) / 2 else "Failed",
                }
            )
            rows["votes"] += [
                {"rollcall_id": rollcall_id, "bioguide": member, "position": "Yea" if yea else "Nay"}
                for member, yea in positions.items()
            ]
    posts = [post | {"created_at": post["created_at"] - timedelta(90)} for post in demo["posts"]]
    return rows | {"members": demo["members"], "terms": terms, "posts": posts}

"""A synthetic Congress with a record on two subjects, and a chat model that reads questions about them."""

import json
import re
from datetime import UTC, date, datetime

from ingest.synthetic.legislature import build_legislature

AS_OF = date(2024, 3, 1)
# Odd numbers are Democrats. Members 1 to 40 are representatives, and the rest are senators.
DEFECTOR, LOYAL_REPUBLICAN, LOYAL_DEMOCRAT, LEADER = "DEMO002", "DEMO004", "DEMO003", "DEMO041"
REPEAL, PROTECT = "Should the ferry subsidy be repealed?", "Should the ferry subsidy be protected?"


def build_tables():
    demo = build_legislature()
    terms = [term | {"party": "Democrat" if term["party"] == "Harbor" else "Republican"} for term in demo["terms"]]
    democrats = {term["bioguide"] for term in terms if term["party"] == "Democrat"}
    tables = {name: [] for name in ("bills", "cosponsors", "summaries", "rollcalls", "votes", "amendments")}

    def add_bill(number, title, sponsor, cosponsors=(), day=date(2023, 2, 1), summary=None):
        bill = {"bill_id": f"118-{number}"}
        tables["bills"].append(bill | {"official_title": title, "introduced_on": day, "sponsor": sponsor})
        tables["cosponsors"] += [
            bill | {"bioguide": bioguide, "signed_on": day, "is_original": True} for bioguide in cosponsors
        ]
        tables["summaries"] += [bill | {"action_date": day, "text": summary}] * bool(summary)

    def add_rollcall(rollcall_id, number, day, yeas, question="On Passage", category="passage", result="Passed"):
        chamber = "house" if rollcall_id[0] == "h" else "senate"
        rollcall = {"rollcall_id": f"{rollcall_id}-118.{day.year}", "chamber": chamber, "bill_id": f"118-{number}"}
        held_at = datetime(day.year, day.month, day.day, 18, tzinfo=UTC)
        tables["rollcalls"].append(
            rollcall | {"held_at": held_at, "question": question, "category": category, "result": result}
        )
        tables["votes"] += [
            {"rollcall_id": rollcall["rollcall_id"], "bioguide": bioguide, "position": "Yea" if is_yea else "Nay"}
            for term in terms
            for bioguide, is_yea in [(term["bioguide"], term["bioguide"] in yeas)]
            if term["chamber"] == chamber
        ]

    summary = "Ferry Subsidy Protection Act of 2023\nThis bill protects the ferry subsidy."
    add_bill("HR-1", "To protect the ferry subsidy, and for other purposes.", "DEMO001", ["DEMO005"], summary=summary)
    add_rollcall("h1", "HR-1", date(2023, 6, 1), democrats | {DEFECTOR})
    add_bill("HR-2", "To repeal the ferry subsidy.", "DEMO006", ["DEMO008", "DEMO042"])
    add_bill("S-1", "A bill to protect the ferry subsidy from cuts.", "DEMO043")
    cloture = {"question": "Motion to Invoke Cloture: S. 1", "category": "cloture", "result": "Rejected"}
    add_rollcall("s1", "S-1", date(2023, 7, 1), democrats - {LEADER}, **cloture)
    # A vehicle: the Senate replaces a bill on post offices with one on lighthouses.
    add_bill("HR-3", "To name a post office.", "DEMO007", summary="Gull Point Post Office Act\nThis bill names it.")
    add_rollcall("h2", "HR-3", date(2023, 6, 2), {term["bioguide"] for term in terms})
    add_rollcall("s2", "HR-3", date(2023, 8, 1), democrats)
    lighthouses = "Bright Lighthouses Act\nThis bill protects funding for lighthouses."
    tables["summaries"].append({"bill_id": "118-HR-3", "action_date": date(2023, 8, 1), "text": lighthouses})
    add_rollcall("s3", "HR-3", date(2023, 7, 30), democrats, "On the Motion to Table S.Amdt. 9", "procedural")
    tables["amendments"].append({"rollcall_id": "s3-118.2023", "purpose": "To repeal funding for lighthouses."})
    # From `AS_OF` on.
    add_bill("HR-4", "To repeal the ferry subsidy at once.", LOYAL_DEMOCRAT, ["DEMO001"], AS_OF)
    add_rollcall("h1", "HR-2", AS_OF, democrats)
    tables["cosponsors"].append({"bill_id": "118-HR-2", "bioguide": DEFECTOR, "signed_on": AS_OF, "is_original": False})
    posts = [
        {"bioguide": LOYAL_DEMOCRAT, "created_at": datetime(2024, month, 1, 18, tzinfo=UTC), "text": text}
        for month, text in ((1, "We must protect the ferry subsidy."), (3, "We must repeal the ferry subsidy."))
    ]
    leaders = [{"bioguide": LEADER, "role": "Senate Majority Leader", "starts_on": date(2023, 1, 3)}]
    return tables | {"members": demo["members"], "terms": terms, "posts": posts, "leaders": leaders}


def build_reading_reply(body):
    """Know nothing of the parties, so that only the record can tell which of them is in favor."""
    question, *measures = re.findall(r"(?m)^(?:Question:|\d+\.) (.*)", body["messages"][1]["content"])
    subject = re.search("ferry|lighthouse", question)
    verdicts = [
        ("agrees" if ("repeal" in measure) == ("repeal" in question) else "opposes")
        if subject and subject[0] in measure
        else "unrelated"
        for measure in measures
    ]
    return json.dumps({"is_policy": bool(subject), "democrats": 50, "republicans": 50, "verdicts": verdicts})

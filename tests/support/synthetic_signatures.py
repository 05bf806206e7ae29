"""A synthetic Congress: the sponsor's group signs a bill as originals, and members with its subject sign later."""

from datetime import date, timedelta
from random import Random

from ingest.synthetic.legislature import build_legislature

FIRST_DAY, TEST_DAY = date(2023, 1, 3), date(2024, 8, 9)
SUBJECTS = ("ferries and harbours", "orchards and bees", "telescopes and comets", "school lunches")
LAST_BILL, SPONSOR = "118-HR-720", "DEMO001"


def get_group(bioguide):
    return int(bioguide[4:]) % 8


def get_subject(bioguide):
    return int(bioguide[4:]) // 2 % 4


def build_tables():
    random, demo = Random(0), build_legislature()
    house = [term["bioguide"] for term in demo["terms"] if term["chamber"] == "house"]
    names = {m["bioguide"]: f"{m['first_name']} {m['last_name']}" for m in demo["members"]}
    bills, cosponsors, speeches = [], [], []
    for number in range(1, 721):
        day, bill = FIRST_DAY + timedelta(days=number), f"118-HR-{number}"
        sponsor, subject_index = random.choice(house), random.randrange(4)
        sponsor, subject_index = (SPONSOR, 2) if bill == LAST_BILL else (sponsor, subject_index)
        title = f"To promote invented {SUBJECTS[subject_index]}."
        bills.append({"bill_id": bill, "official_title": title, "introduced_on": day, "sponsor": sponsor})
        for member in house:
            original = get_group(member) == get_group(sponsor)
            p_sign = 0.8 if original else 0.3 * (get_subject(member) == subject_index)
            if member != sponsor and random.random() < p_sign:
                signed_on = day + timedelta(days=0 if original else random.randint(1, 9))
                cosponsors.append(
                    {"bill_id": bill, "bioguide": member, "signed_on": signed_on, "is_original": original}
                )
    for number, member in enumerate(house * 2):
        cited_member = random.choice([m for m in house if get_group(m) == get_group(member) and m != member])
        body = f"I rise for {SUBJECTS[get_subject(member)]}, as I have for {number} days. " * 16
        speeches.append(
            {
                "speech_id": f"speech-{number}",
                "bioguide": member,
                "spoken_on": FIRST_DAY + timedelta(days=9 * number),
                "text": f"I thank Representative {names[cited_member]} for the time. {body}",
            }
        )
    roster = {name: demo[name] for name in ("members", "terms")}
    return roster | {"bills": bills, "cosponsors": cosponsors, "speeches": speeches}

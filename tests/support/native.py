"""Build files in the sources' native formats for the members of the synthetic legislature."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

LEGISLATORS_PATH = "/congress-legislators/legislators-{}.json"
ACCOUNTS_PATH = "/alexlitel/congresstweets-automator/master/data/historical-users-filtered.json"
SPEECH = (
    "Mr. Speaker, the outer islands have waited thirty years for a ferry that runs on time, and"
    " the families who live there cannot wait for thirty more while we argue about who pays."
)


def build_legislator(number, first_name, last_name, state, term_type="rep", years=(2021, 2027), **term):
    term_dates = {"start": f"{years[0]}-01-03", "end": f"{years[1]}-01-03"}
    return {
        "id": {"bioguide": f"DEMO00{number}"} | ({"lis": f"S90{number}"} if term_type == "sen" else {}),
        "name": {"first": first_name, "last": last_name},
        "terms": [{"type": term_type, "state": state, "party": "Democrat", **term_dates, **term}],
    }


MEMBERS = [
    build_legislator(1, "Alder", "Madeup", "ME", district=1),
    build_legislator(2, "Birch", "Madeup", "OR", district=1),
    build_legislator(3, "Cedar", "Madeup", "OR", district=2),
    build_legislator(4, "Dahlia", "Fictional", "WA", "sen", (2021, 2033)),
    build_legislator(5, "Elm", "Notreal", "WA", "sen", (2021, 2033)),
]
ACCOUNTS = [
    {
        "id": {"bioguide": f"DEMO00{n}"},
        "accounts": [{"id": f"70{n}", "screen_name": f"Demo{n}", "account_type": "office"}],
    }
    for n in (1, 2, 4)
]


VOTEVIEW = {
    "S119_votes.csv": "congress,chamber,rollnumber,icpsr,cast_code\n"
    "119,Senate,601,40001.0,1\n119,Senate,602,90001,6\n119,Senate,602,99912,1\n",
    "S119_members.csv": "congress,chamber,icpsr,party_code,bioguide_id\n"
    "119,Senate,40001,100,DEMO004\n119,Senate,90001,328,DEMO004\n119,President,99912,200,\n",
    "S119_rollcalls.csv": "congress,chamber,rollnumber,date,session,clerk_rollnumber,bill_number,"
    "vote_question\n119,Senate,601,2026-03-09,2,1,HR1,On the Motion\n"
    "119,Senate,602,2026-03-10,2,2,PN12,On the Nomination\n",
}


def build_xml(**fields):
    return "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())


def build_house_vote(number, voters=None, day="2-Mar-2026", congress=119, session="2nd", **fields):
    """`voters` are (id, name, state, position)."""
    voters = [("DEMO001", "Madeup (ME)", "ME", "Yea")] if voters is None else voters
    metadata = {
        "congress": congress,
        "session": session,
        "rollcall-num": number,
        "legis-num": "H R 1",
        "vote-question": "On Passage",
        "vote-type": "YEA-AND-NAY",
        "vote-result": "Passed",
        "action-date": day,
        "action-time": "5:33 PM",
    } | {name.replace("_", "-"): value for name, value in fields.items()}
    votes = "".join(
        f'<recorded-vote><legislator name-id="{bioguide}" party="D" state="{state}">{name}</legislator>'
        f"<vote>{position}</vote></recorded-vote>"
        for bioguide, name, state, position in voters
    )
    parts = build_xml(**{"vote-metadata": build_xml(**metadata), "vote-data": votes})
    return f"<rollcall-vote>{parts}</rollcall-vote>"


def build_senate_vote(number, voters=None, congress=119, session=2, day="March 9, 2026", **fields):
    """`voters` are (LIS id, name, state, position)."""
    voters = voters or [("S904", "Fictional", "WA", "Yea"), ("S905", "Notreal", "WA", "Nay")]
    members = "".join(
        build_xml(member=build_xml(lis_member_id=lis, last_name=name, party="D", state=state, vote_cast=position))
        for lis, name, state, position in voters
    )
    default_fields = {
        "vote_date": f"{day},  02:54 PM",
        "vote_question_text": "On Passage of the Bill H.R. 1",
        "majority_requirement": "1/2",
        "vote_result": "Bill Passed",
        "document": build_xml(document_type="H.R.", document_number=1),
    }
    numbers = {"congress": congress, "session": session, "vote_number": number}
    return build_xml(roll_call_vote=build_xml(**numbers, **(default_fields | fields), members=members))


def format_senate_path(number, congress=119, session=2):
    name = f"vote{congress}{session}/vote_{congress}_{session}_{number:05d}.xml"
    return f"/legislative/LIS/roll_call_votes/{name}"


def build_senate_menu(*numbers):
    votes = "".join(build_xml(vote=build_xml(vote_number=f"{n:05d}")) for n in numbers)
    return build_xml(vote_summary=build_xml(votes=votes))


def build_billstatus(number=1, congress=119, **fields):
    official_title = build_xml(titleType="Official Title as Introduced", title="To fund island ferries.")
    default_fields = {
        "introducedDate": "2026-02-01",
        "title": "Invented Island Ferries Act",
        "titles": build_xml(item=official_title),
        "sponsors": build_xml(item=build_xml(bioguideId="DEMO001")),
    }
    bill = {name: value for name, value in (default_fields | fields).items() if value is not None}
    return build_xml(billStatus=build_xml(bill=build_xml(number=number, type="HR", congress=congress, **bill)))


def build_cosponsors(*members, day="2026-02-02"):
    sponsorship_fields = {"sponsorshipDate": day, "isOriginalCosponsor": "False"}
    return "".join(build_xml(item=build_xml(bioguideId=member, **sponsorship_fields)) for member in members)


def build_actions(*actions):
    """Each of `actions` is (date, text), oldest first. The file lists the newest first."""
    return "".join(build_xml(item=build_xml(actionDate=day, text=text)) for day, text in reversed(actions))


def build_vote_links(*links):
    """Each of `links` is (chamber, roll number, UTC timestamp, session)."""
    names = ("chamber", "rollNumber", "date", "sessionNumber")
    votes = "".join(build_xml(recordedVote=build_xml(**dict(zip(names, link, strict=True)))) for link in links)
    return build_xml(item=build_xml(recordedVotes=votes))


def build_sitemap(lastmods):
    urls = "".join(
        build_xml(url=build_xml(loc=f"https://host.invalid/x/{name}", lastmod=lastmod))
        for name, lastmod in lastmods.items()
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 6, 1, 0, 0, 0)), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def build_record_issue(issue, text, speakers=None, page="H1", section="HOUSE"):
    """`speakers` maps a label to a bioguide id."""
    granule = f"{issue[:15]}-pt1-Pg{page}"
    members = "".join(
        f'<congMember bioGuideId="{bioguide}" role="SPEAKING"><name type="parsed">{label}</name></congMember>'
        for label, bioguide in (speakers or {"Mr. MADEUP of Maine": "DEMO001"}).items()
    )
    granule_fields = build_xml(accessId=granule, granuleClass=section, granuleDate=issue[5:15]) + members
    mods = (
        f'<mods xmlns="http://www.loc.gov/mods/v3">{build_xml(extension=build_xml(accessId=issue))}'
        f'<relatedItem type="constituent">{build_xml(titleInfo=build_xml(title="FERRIES"), extension=granule_fields)}'
        "</relatedItem></mods>"
    )
    html = f"<html><body><pre>\n[House]\n\n{escape(text)}\n</pre></body></html>"
    return build_zip({f"{issue}/mods.xml": mods, f"{issue}/html/{granule}.htm": html})


def unpack_record_issue(package):
    """Map GovInfo's URL paths to the MODS and the granules of `package`, an issue's zip."""
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        return {
            f"/{'metadata' if name.endswith('mods.xml') else 'content'}/pkg/{name}": archive.read(name)
            for name in archive.namelist()
        }


def build_record_files(issue, text, **options):
    return unpack_record_issue(build_record_issue(issue, text, **options))


def build_tweet(number, text, time="2023-03-01T12:00:00-05:00", member=1):
    return {
        "id": str(1630000000000000001 + number),
        "screen_name": f"Demo{member}",
        "user_id": f"70{member}",
        "time": time,
        "link": "https://www.twitter.com/",
        "text": text,
    }


def build_releases(*texts, day="2026-03-01"):
    member = {"bioguide_id": "DEMO001", "name": "Alder Madeup"}
    rows = (
        {"url": f"https://a.test/{day}/{i}", "title": "News", "date": day, "text": text, "member": member}
        for i, text in enumerate(texts)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def build_source_files():
    """Map URL paths to content, with a minimal set of files for the sources that need no token."""
    issue, bill_directory = "CREC-2026-03-02", "/bulkdata/BILLSTATUS/119/hr"
    bill_files = {
        f"BILLSTATUS-119hr{n}.xml": build_billstatus(n, cosponsors=build_cosponsors("DEMO002", "DEMO003"))
        for n in (1, 2)
    }
    return {
        LEGISLATORS_PATH.format("current"): MEMBERS,
        LEGISLATORS_PATH.format("historical"): [build_legislator(9, "Juniper", "Pretend", "ME", years=(1901, 1903))],
        LEGISLATORS_PATH.format("social-media"): [{"id": {"bioguide": "DEMO001"}, "social": {"twitter": "Demo1"}}],
        "/evs/2026/roll001.xml": build_house_vote(1, day="2-Feb-2026"),
        "/evs/2026/roll002.xml": build_house_vote(2),
        "/evs/2026/roll003.xml": build_house_vote(3),
        "/legislative/LIS/roll_call_lists/vote_menu_119_2.xml": build_senate_menu(2, 1),
        format_senate_path(1): build_senate_vote(1),
        format_senate_path(2): build_senate_vote(2),
        "/sitemap/bulkdata/BILLSTATUS/119hr/sitemap.xml": build_sitemap(
            dict.fromkeys(bill_files, "2026-05-01T00:00:00Z")
        ),
        f"{bill_directory}/BILLSTATUS-119-hr.zip": build_zip(bill_files),
        **{f"{bill_directory}/{name}": content for name, content in bill_files.items()},
        "/sitemap/CREC_2026_sitemap.xml": build_sitemap({issue: "2026-03-03T00:00:00Z"}),
        **build_record_files(issue, f"  Mr. MADEUP of Maine. {SPEECH}"),
        "/dwillis/congress-press/main/data/2026/2026-11.jsonl": build_releases(
            "The first ferry will sail in May.", None, day="2026-11-02"
        ),
        ACCOUNTS_PATH: ACCOUNTS,
        "/alexlitel/congresstweets/master/data/2023-03-01.json": [
            build_tweet(0, "Ferries for all of the outer islands.")
        ],
    }

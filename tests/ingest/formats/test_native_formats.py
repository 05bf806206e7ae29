import json
from datetime import UTC, date, datetime

import pytest

from tests.support import native
from tests.support.native import SPEECH, VOTEVIEW, build_xml
from tests.support.store import export_rows
from twin.store.snapshot import Snapshot
from twin.store.writes.cursors import query_recorded_votes


def get_positions(workspace):
    return {vote["bioguide"]: vote["position"] for vote in export_rows(workspace, "votes")}


def query_words(workspace, member="DEMO001"):
    return Snapshot(workspace.store, date(2100, 1, 1)).query_words([member])["words"].to_pylist()


def test_voters_without_ids_are_resolved_by_name_state_and_date(seated, load):
    former_member = native.build_legislator(6, "Fern", "Madeup", "ME", years=(2001, 2003))
    load(seated, json.dumps([former_member]), "former.json")
    voters = [
        ("", "Madeup (ME)", "ME", "Yea"),
        ("0000000", "Madeup, Birch", "OR", "Nay"),
        ("", "Madeup, C.", "OR", "Present"),
    ]
    assert load(seated, native.build_house_vote(1, voters), "roll.xml")["skipped"] == 0
    assert get_positions(seated) == {"DEMO001": "Yea", "DEMO002": "Nay", "DEMO003": "Present"}


def test_ambiguous_or_unknown_voter_is_skipped_and_reported(seated, load):
    voters = [
        ("DEMO001", "Madeup (ME)", "ME", "Yea"),
        ("", "Madeup (OR)", "OR", "Nay"),
        ("", "Madeup, Hazel", "ME", "Nay"),
    ]
    row = load(seated, native.build_house_vote(1, voters), "roll.xml")
    assert row["why_skipped"] == "no such member on file: 2 (Madeup (OR), Madeup, Hazel)"
    assert get_positions(seated) == {"DEMO001": "Yea"}


def test_a_speaker_election_has_names_for_positions_and_no_bill(seated, load):
    voters = [("DEMO001", "Madeup", "ME", "Madeup (OR)")]
    fields = {"legis_num": "", "vote_question": "Election of the Speaker", "action_time": ""}
    load(seated, native.build_house_vote(2, voters, "3-Jan-2025", session="1st", **fields), "roll.xml")
    (rollcall,) = export_rows(seated, "rollcalls")
    assert (rollcall["rollcall_id"], rollcall["category"]) == ("h2-119.2025", "leadership")
    assert (rollcall["bill_id"], get_positions(seated)) == (None, {"DEMO001": "Madeup (OR)"})
    assert rollcall["held_at"] == datetime(2025, 1, 3, 5, tzinfo=UTC)


def test_tie_breaking_vote_is_stored_only_as_vp_vote(seated, load):
    tie = build_xml(by_whom="Vice President", tie_breaker_vote="Yea")
    load(seated, native.build_senate_vote(7, tie_breaker=tie), "vote.xml")
    (rollcall,) = export_rows(seated, "rollcalls")
    assert (rollcall["vp_vote"], rollcall["bill_id"]) == ("Yea", "119-HR-1")
    assert get_positions(seated) == {"DEMO004": "Yea", "DEMO005": "Nay"}


def test_a_january_vote_belongs_to_the_session_of_the_year_before(seated, load):
    amendment = {
        "vote_question_text": "On the Amendment S.Amdt. 5 to H.R. 2578",
        "document": build_xml(document_type="S.Amdt.", document_number=""),
        "amendment": build_xml(amendment_to_document_number="H.R. 2578"),
    }
    load(seated, native.build_senate_vote(292, day="January 1, 2027", **amendment), "vote.xml")
    (rollcall,) = export_rows(seated, "rollcalls")
    assert (rollcall["rollcall_id"], rollcall["bill_id"]) == ("s292-119.2026", "119-HR-2578")
    assert rollcall["category"] == "amendment"


def test_senate_vote_without_member_files_reports_the_missing_files(empty, load):
    assert "Import the member files" in load(empty, native.build_senate_vote(1), "vote.xml")["error"]


def test_a_summary_under_cdata_is_read(empty, load):
    markup = "<![CDATA[<p>It funds &amp; builds</p><ul><li>ferries</li></ul>]]>"
    summary = build_xml(versionCode="00", actionDate="2026-02-01", cdata=build_xml(text=markup))
    load(empty, native.build_billstatus(summaries=build_xml(summary=summary)), "bill.xml")
    assert [s["text"] for s in export_rows(empty, "summaries")] == ["It funds & builds\n- ferries"]


def test_missing_bill_fields_are_not_read_from_a_related_bill(empty, load):
    relation = build_xml(item=build_xml(type="Identical bill"))
    related_bill = build_xml(title="Another", congress=119, number=8, type="S", relationshipDetails=relation)
    minimal_bill = native.build_billstatus(
        title=None, titles=None, sponsors=None, relatedBills=build_xml(item=related_bill)
    )
    assert load(empty, minimal_bill, "bill.xml")["error"] is None
    (bill,) = export_rows(empty, "bills")
    assert (bill["bill_id"], bill["title"], bill["sponsor"]) == ("119-HR-1", None, None)
    assert export_rows(empty, "related_bills") == [
        {"bill_id": "119-HR-1", "related_id": "119-S-8", "relation": "identical"}
    ]


def test_recorded_vote_session_is_derived_from_its_date(empty, load):
    links = native.build_vote_links(("House", 40, "2026-03-02T22:33:00Z", 1), ("Senate", 9, "2026-01-01T03:00:00Z", 2))
    load(empty, native.build_billstatus(actions=links), "bill.xml")
    assert set(query_recorded_votes(empty.store, "119-HR-1")) == {"h40-119.2026", "s9-119.2025"}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_cosponsor_with_and_without_a_date_is_stored_once(empty, load, order):
    files = [
        ("bill_id,bioguide,is_original\n119-HR-1,DEMO002,false\n", "a.csv"),
        (native.build_billstatus(cosponsors=native.build_cosponsors("DEMO002")), "a.xml"),
    ]
    for i in order:
        load(empty, *files[i])
    assert [row["signed_on"] for row in export_rows(empty, "cosponsors")] == [date(2026, 2, 2)]


def test_a_member_with_two_voteview_ids_is_one_member(empty, load):
    row = load(empty, native.build_zip(VOTEVIEW), "voteview.zip")
    assert row["why_skipped"] == "the President's position: 1"
    assert [tuple(vote.values()) for vote in export_rows(empty, "votes")] == [
        ("s1-119.2026", "DEMO004", "D", "Yea"),
        ("s2-119.2026", "DEMO004", "I", "Nay"),
    ]


def test_voteview_votes_without_id_tables_report_the_missing_files(empty, load):
    assert "members and rollcalls" in load(empty, VOTEVIEW["S119_votes.csv"])["error"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (2,)])
def test_chamber_roll_call_takes_precedence_over_voteview(seated, load, order):
    official = native.build_senate_vote(1, [("S904", "Fictional", "WA", "Present")])
    archives = [VOTEVIEW, {"vote.xml": official}, {"vote.xml": official, **VOTEVIEW}]
    for i in order:
        load(seated, native.build_zip(archives[i]), "votes.zip")
    first, _ = export_rows(seated, "rollcalls")
    assert (first["category"], first["held_at"].minute) == ("passage", 54)
    assert [vote["position"] for vote in export_rows(seated, "votes")] == ["Present", "Nay"]


def test_daily_tweet_file_stores_valid_rows_and_counts_invalid_rows(seated, load):
    committee_tweet = native.build_tweet(2, "Hearing today.", member=8)
    day = [{}, "[", native.build_tweet(0, "Ferries \ud83d"), native.build_tweet(1, "RT @a b"), committee_tweet, {}]
    row = load(seated, json.dumps(day), "2023-03-01.json")
    assert row["added"] == 2
    assert row["why_skipped"] == "not a post: 3; no such member on file: 1 (Demo8)"
    assert query_words(seated) == ["Ferries"]


LONG_TEXT = "Island families deserve a ferry that runs on time. " * 8 + "That is the end."
POST = {"id": "1630000000000000001", "author_id": "701", "created_at": "2023-03-01T17:00:00.000Z"}
TRUNCATED_POST = POST | {"text": LONG_TEXT[:270] + "… https://t.co/x"}


@pytest.mark.parametrize(
    "lines",
    [
        [{"data": [TRUNCATED_POST | {"note_tweet": {"text": LONG_TEXT}}], "__twarc": {}}, {"errors": [{}]}],
        [TRUNCATED_POST | {"note_post": {"text": LONG_TEXT}, "author": {"username": "Demo1"}}],
        [{"data": [TRUNCATED_POST]}, {"data": [POST | {"text": LONG_TEXT}]}, {"data": [TRUNCATED_POST]}],
        [
            {
                "id_str": POST["id"],
                "full_text": LONG_TEXT,
                "created_at": "Wed Mar 01 17:00:00 +0000 2023",
                "user": {"id_str": "701", "screen_name": "Demo1"},
            }
        ],
    ],
)
def test_long_post_is_stored_untruncated(seated, load, lines):
    load(seated, "\n".join(map(json.dumps, lines)), "twarc.jsonl")
    (post,) = export_rows(seated, "posts")
    assert (post["id"], post["bioguide"], post["text"]) == (POST["id"], "DEMO001", LONG_TEXT)


def test_account_archive_includes_long_posts_and_excludes_direct_messages(seated, load):
    tweet = {"id_str": "9", "full_text": LONG_TEXT[:270], "created_at": "Wed Mar 01 17:00:00 +0000 2023"}
    files = {
        "tweets": [{"tweet": tweet}],
        "account": [{"account": {"accountId": "701", "username": "Demo1"}}],
        "note-tweet": [{"noteTweet": {"createdAt": POST["created_at"], "core": {"text": LONG_TEXT}}}],
        "direct-messages": [{"text": "Private"}],
    }
    scripts = {f"data/{n}.js": f"window.YTD.x.part0 = {json.dumps(c)}" for n, c in files.items()}
    load(seated, native.build_zip(scripts), "archive.zip")
    assert query_words(seated) == [LONG_TEXT]


def test_a_post_from_two_sources_is_stored_once(seated, load):
    load(seated, json.dumps([native.build_tweet(0, "Yes. QT @a No.")]), "day.json")
    load(seated, json.dumps({"data": [POST | {"text": "Yes. https://t.co/q"}]}), "page.json")
    load(seated, "Datetime,Text\n2023-03-01 17:00:00,Yes. https://t.co/q\n", "Demo1.csv")
    assert len(export_rows(seated, "posts")) == 1


TRIBUTES = (
    "Mr. Fictional was born on Gull Point.",
    "Mr. MADEUP of Oregon served beside him for years.",
    "Mr. Notreal. That is what we all called him.",
    "Mr. A. B. PRETEND, Jr., piloted the first ferry.",
)


@pytest.mark.parametrize("section", ["HOUSE", "EXTENSIONS"])
def test_paragraph_starting_with_a_name_does_not_start_a_turn(seated, load, section):
    text = "\n  ".join([f"  Mr. MADEUP of Maine. {SPEECH}", *TRIBUTES])
    speakers = {"Mr. MADEUP of Maine": "DEMO001", "Mr. MADEUP of Oregon": "DEMO002"}
    issue = native.build_record_issue("CREC-2026-03-02", text, speakers, section=section)
    load(seated, issue, "issue.zip")
    (speech,) = export_rows(seated, "speeches")
    assert (speech["bioguide"], speech["text"]) == ("DEMO001", "\n".join([SPEECH, *TRIBUTES]))


def test_chair_clerk_and_inserted_documents_are_excluded_from_speeches(seated, load):
    text = f"""  Mr. MADEUP of Maine. {SPEECH[:30]}\n\n[[Page H2]]\n\n{SPEECH[31:]}

       Dear Congress: {SPEECH}
     and so on.

                              {{time}}  1030

  I thank the writer.
  The SPEAKER pro tempore (Mr. Pretend). {SPEECH}
  {SPEECH}
  Mr. PRETEND. {SPEECH}
  Mr. MADEUP of Maine. I yield back.
  Ms. MADEUP of Oregon. Too costly. {SPEECH}
  The Clerk read as follows:
  {SPEECH}"""
    speakers = {"Mr. MADEUP of Maine": "DEMO001", "Mrs. MADEUP of Oregon": "DEMO002"}
    row = load(seated, native.build_record_issue("CREC-2026-03-02", text, speakers), "issue.zip")
    assert [(s["bioguide"], s["text"]) for s in export_rows(seated, "speeches")] == [
        ("DEMO001", f"{SPEECH}\nI thank the writer."),
        ("DEMO002", f"Too costly. {SPEECH}"),
    ]
    assert "no such member on file: 1 (PRETEND)" in row["why_skipped"]


@pytest.mark.parametrize(
    ("release", "is_retained"),
    [
        ("“We need this ferry by May,” said Rep. Madeup. “And we will get it.”", True),
        ("Rep. Madeup issued this statement:\n“We need this ferry by May of next year.”", True),
        ("“We need this ferry by May of next year.\n“It is late,” the lawmakers wrote.", True),
        ("“We need this ferry by May of next year,” said Mayor Pretend.", False),
        ("“We need this ferry by May, and more,” said Elm Notreal, thanking Rep. Madeup.", False),
        ("Rep. Madeup met the mayor.\n“We need this ferry by May of next year, we do.”", False),
        ("Rep. Madeup met Mayor Pretend, who said “we need this ferry by May of next year.”", False),
        ("The ferry is funded today.\n###\nWe need this ferry newsletter sign-up.", False),
    ],
)
def test_release_retains_only_the_members_quotations(seated, load, release, is_retained):
    load(seated, native.build_releases(release), "2026-03.jsonl")
    assert ("need this ferry" in " ".join(query_words(seated))) == is_retained


def test_release_with_two_urls_is_stored_once(seated, load):
    row = load(seated, native.build_releases("The ferry sails.", "The ferry sails.", None), "a.jsonl")
    assert (row["added"], row["why_skipped"]) == (1, "no text: 1; already stored: 1")


def test_member_files_are_read_from_yaml(empty, load):
    text = "- id:\n    bioguide: DEMO001\n  social:\n    twitter: Demo1\n    twitter_id: 701\n"
    load(empty, text, "legislators-social-media.yaml")
    assert [(a["handle"], a["account_id"]) for a in export_rows(empty, "accounts")] == [("Demo1", "701")]

"""The call list and the reasons, on a Senate of twelve in which odd numbers are of one party."""

import csv
import io

import pytest

import twin
from tests.support.store import execute_sql
from twin.render import formats
from twin.render.whip_csv import build_whip_csv

BILL, AS_OF = "118-S-1", "2024-03-01"
SENATORS = set(range(41, 53))
MAJORITY, LEADER = {41, 43, 45, 47, 49, 51}, 41
REFERRAL = "Read twice and referred to the Committee on Ferries."


def build_bill_sql(bill_id, short_title, purpose, sponsor, cosponsors=(), day="2023-02-01"):
    signatures = (f"('{bill_id}', 'DEMO0{number}', '{day}')" for number in cosponsors)
    return f"""insert into bills (bill_id, official_title, introduced_on, sponsor)
            values ('{bill_id}', 'A bill to {purpose}.', '{day}', 'DEMO0{sponsor}');
        insert into summaries (bill_id, action_date, text)
            values ('{bill_id}', '{day}', '{short_title}\nThis bill would {purpose}.');
        {"".join(f"insert into cosponsors (bill_id, bioguide, signed_on) values {row};" for row in signatures)}"""


def build_vote_sql(number, bill_id, day, yeas, absent=(), category="passage", result="Passed"):
    rollcall_id = f"s{number}-118.{day[:4]}"
    positions = {n: "Not Voting" if n in absent else "Yea" if n in yeas else "Nay" for n in SENATORS}
    rows = ", ".join(f"('{rollcall_id}', 'DEMO0{n}', '{position}')" for n, position in positions.items())
    return f"""insert into rollcalls (rollcall_id, congress, chamber, held_at, category, bill_id, result, secondhand)
            values ('{rollcall_id}', 118, 'senate', '{day} 18:00Z', '{category}', '{bill_id}', '{result}', false);
        insert into votes (rollcall_id, bioguide, position) values {rows};"""


def build_roster_sql(listed_on):
    roles = {43: "'Chairman'", 44: "'Ranking Member'", 45: "null", 46: "null", 48: "null"}
    rows = ", ".join(f"('SSFE', 'DEMO0{n}', {role}, {n}, '{listed_on}')" for n, role in roles.items())
    return f"""insert into committees values ('SSFE', 'Senate Committee on Ferries', 'senate');
        insert into committee_members values {rows};"""


@pytest.fixture
def senate(planted):
    """`BILL` is in committee, with the sponsor 45 and the cosponsors 42, 43 and 47."""
    execute_sql(
        planted,
        f"""delete from votes; delete from rollcalls; delete from cosponsors; delete from bills;
        {build_bill_sql(BILL, "Ferry Subsidy Act", "raise the subsidy for island ferries", 45, (42, 43, 47))}
        insert into actions values ('{BILL}', '2023-02-01', 1, '{REFERRAL}')""",
    )
    return planted


def run_forecast(workspace, **options):
    result = twin.forecast(workspace, BILL, **{"as_of": AS_OF} | options)
    return result, {int(row["bioguide"][4:]): row for row in result.rows}


def list_calls(rows, call):
    return sorted((number for number in rows if rows[number]["call"] == call), key=lambda n: rows[n]["call_rank"])


def render_text(result):
    formats.serialize_result(result, "table", file := io.BytesIO())
    return " ".join(file.getvalue().decode().split())


def test_signers_are_not_called_unless_marked_undecided(senate):
    execute_sql(senate, build_bill_sql("118-S-2", "Ferry Subsidy Act", "raise the subsidy for island ferries", 44))
    result, rows = run_forecast(senate)
    assert {number for number in rows if rows[number]["standing"] == "signed"} == {42, 43, 44, 45, 47}
    assert (set(list_calls(rows, "win")), set(list_calls(rows, "hold"))) == ({46, 48, 50, 52}, {41, 49, 51})
    assert [result.summary["calls"][name] for name in ("committed", "committed_from_other_party")] == [5, 2]
    assert rows[44]["reasons"][0]["text"] == "Sponsored the same measure: the Ferry Subsidy Act (S. 2)."
    result, rows = run_forecast(senate, known={"DEMO042": "undecided", "DEMO046": "no"})
    assert (rows[42]["call"], rows[46]["call"], result.summary["calls"]["committed"]) == ("hold", None, 4)


def test_switchers_and_absentees_come_first_and_recent_allies_are_left_out(senate):
    execute_sql(
        senate,
        f"""insert into leaders values ('DEMO0{LEADER}', 'senate', 'Senate Majority Leader', '2023-01-03', null);
        {build_bill_sql("118-S-9", "Island Relief Act of 2023 or the Ferry Subsidy Act", "aid island ferries", 49)}
        {build_vote_sql(1, "118-S-9", "2023-06-01", MAJORITY | {42, 44, 50, 52})}
        {build_vote_sql(2, BILL, "2024-02-28", MAJORITY - {LEADER} | {42, 44}, {51}, "cloture", "Rejected")}""",
    )
    result, rows = run_forecast(senate)
    win_calls = list_calls(rows, "win")
    assert (set(win_calls[:2]), set(win_calls[2:]), list_calls(rows, "hold")) == ({50, 52}, {46, 48}, [51])
    assert rows[50]["reasons"][0]["text"] == (
        "Switched: yea on passing the Ferry Subsidy Act (S. 9) on 2023-06-01, then nay on cloture on this bill on"
        " 2024-02-28."
    )
    assert (rows[LEADER]["standing"], "procedural" in rows[LEADER]["reasons"][0]["text"]) == ("voted", True)
    assert (result.summary["calls"]["committees"], "[switched]" in render_text(result)) == ([], True)
    _, rows = run_forecast(senate, want="nay")
    assert (set(list_calls(rows, "hold")[:2]), rows[46]["call"], rows[44]["call"]) == ({50, 52}, None, "hold")
    _, rows = run_forecast(senate, as_of="2024-06-01")
    assert (rows[44]["standing"], rows[44]["call"]) == (None, "hold")


def test_committee_deciders_are_named_in_every_output(senate, tmp_path):
    execute_sql(senate, build_roster_sql("2024-02-29"))
    result, rows = run_forecast(senate, known={"DEMO046": "no", "DEMO048": "lean no"})
    (committee,) = result.summary["calls"]["committees"]
    deciders = [committee["chair"], committee["ranking_member"], *committee["undecided"]]
    assert [member["bioguide"] for member in deciders] == ["DEMO043", "DEMO044", "DEMO048"]
    assert (committee["member_count"], committee["signer_count"]) == (5, 2)
    assert (list_calls(rows, "hold")[0], list_calls(rows, "win")[:2]) == (43, [44, 48])
    assert f"Ranking member: Sen. {rows[44]['name']}" in render_text(result)
    csv_rows = csv.DictReader(build_whip_csv(result, False).decode("utf-8-sig").splitlines())
    assert {row["bioguide"]: row["committee_role"] for row in csv_rows}["DEMO043"] == "chair, Senate Ferries"
    twin.report(senate, BILL, as_of=AS_OF, member="DEMO043", out=tmp_path / "brief.html")
    page = (tmp_path / "brief.html").read_text()
    assert "They chair the Senate Ferries Committee" in page
    assert f"Ranking member: Sen. {rows[44]['name']}" in page


@pytest.mark.parametrize(
    "roster_sql",
    [
        build_roster_sql(AS_OF),
        build_roster_sql("2022-12-01"),
        build_roster_sql("2023-02-01")
        + "update terms set starts_on = '2021-01-03', ends_on = '2023-01-03' where bioguide = 'DEMO048';",
    ],
    ids=["listed later", "listed in another Congress", "names a former member"],
)
def test_without_a_covering_list_only_the_latest_report_names_the_chair(senate, roster_sql):
    execute_sql(
        senate,
        f"""{roster_sql}
        update members set last_name = 'Van ' || bioguide, full_name = 'Ann Van ' || bioguide || ', Jr.';
        insert into actions select '118-S-7', day::date, 1,
            'Committee on Ferries. Reported by Senator Proxy for Senator ' || last_name || ' without amendment.'
        from members join (values ('DEMO047', '2023-03-01'), ('DEMO049', '2024-02-29'), ('DEMO051', '{AS_OF}'))
            reports(bioguide, day) using (bioguide)""",
    )
    result, rows = run_forecast(senate, model="party-line")
    (committee,) = result.summary["calls"]["committees"]
    assert (committee["chair"]["bioguide"], str(committee["chair_reported_on"])) == ("DEMO049", "2024-02-29")
    assert (committee["listed_on"], committee["ranking_member"], rows[43]["committee_role"]) == (None, None, None)
    assert f"No list of committee members on file covers {AS_OF}" in render_text(result)


def test_cited_votes_are_on_the_subject_and_have_a_known_direction(senate):
    signers = {42, 43, 45, 47}
    execute_sql(
        senate,
        f"""{build_bill_sql("118-S-3", "Ferry Subsidy Repeal Act", "repeal the subsidy for island ferries", 52)}
        {build_vote_sql(1, "118-S-3", "2023-05-01", SENATORS - MAJORITY - {42, 44})}
        {build_bill_sql("118-S-4", "Ferry Subsidy Audit Act", "audit the subsidy for island ferries", 52)}
        {build_vote_sql(2, "118-S-4", "2023-06-01", {42, 43, 44, 46, 49, 50})}
        {build_bill_sql("118-S-5", "Dental Care Act", "license dentists", 45)}
        {build_vote_sql(3, "118-S-5", "2023-07-01", signers | {44})}""",
    )
    _, rows = run_forecast(senate, known={"DEMO044": "lean yes"})
    texts = [reason["text"] for row in rows.values() for reason in row["reasons"] if reason["kind"] == "similar vote"]
    assert (len(texts), all("the Ferry Subsidy Repeal Act (S. 3)" in text for text in texts)) == (12, True)
    assert [reason["direction"] for reason in rows[52]["reasons"] if reason["kind"] == "similar vote"] == [-1]
    assert rows[44]["reasons"][0]["text"] == (
        "Voted nay on passing the Ferry Subsidy Repeal Act (S. 3) on 2023-05-01, like 33% of their party. That points"
        " to a yea on this bill, whose sponsors and cosponsors voted nay, 4 to 0."
    )
    _, rows = run_forecast(senate, known={"DEMO044": "no"})
    assert rows[44]["reasons"][0]["direction"] <= 0 < rows[44]["reasons"][-1]["direction"]

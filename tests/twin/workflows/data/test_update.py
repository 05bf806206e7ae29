"""`twin update` against a loopback mirror of the keyless sources."""

import json
import threading
from datetime import date

import pytest

import twin
from ingest.identifiers import congresses
from tests.support import native
from tests.support.mirror import ERROR_PAGE, TRUNCATED
from tests.support.native import SPEECH
from tests.support.store import execute_sql, export_rows
from twin.store.snapshot import Snapshot

ROLLCALL_PATH, BILL_PATH = "/evs/2026/roll003.xml", "/bulkdata/BILLSTATUS/119/hr/BILLSTATUS-119hr2.xml"
BILL_SITEMAP = "/sitemap/bulkdata/BILLSTATUS/119hr/sitemap.xml"
RECORD_SITEMAP = "/sitemap/CREC_2026_sitemap.xml"
GRANULE_PATH = "/content/pkg/CREC-2026-03-02/html/CREC-2026-03-02-pt1-PgH1.htm"
MENU_PATH = "/legislative/LIS/roll_call_lists/vote_menu_119_2.xml"
COUNTED_TABLES = ("members", "rollcalls", "votes", "bills", "speeches", "releases", "posts")


@pytest.fixture
def current(mirror, empty, set_today, monkeypatch):
    """An empty workspace at the end of the 119th Congress, and a mirror with a sample of its files."""
    set_today(2027, 1, 2)
    mirror.files |= native.build_source_files()
    # Three days of congresstweets, of which one exists, in place of 190 requests an update.
    monkeypatch.setattr("ingest.sources.statements.congresstweets.FIRST_DAY", date(2023, 2, 28))
    monkeypatch.setattr("ingest.sources.statements.congresstweets.LAST_DAY", date(2023, 3, 2))
    monkeypatch.setattr("twin.workflows.data.planning._BUDGET_MEGABYTES", 9000)  # all of the Record
    return empty


def get_row_counts(workspace):
    summary = twin.status(workspace).summary
    return [summary[name] for name in COUNTED_TABLES]


def get_source_status(workspace, name):
    return next(row for row in twin.status(workspace).rows if row["source"] == name)


def list_rollcall_ids(workspace):
    return [row["rollcall_id"] for row in export_rows(workspace, "rollcalls")]


def test_an_empty_workspace_is_filled_and_then_nothing_is_downloaded_again(current, mirror):
    first = twin.update(current)
    assert {row["status"] for row in first.rows} == {"ok"}
    assert (first.summary["congresses"], first.summary["passages_indexed"]) == ([118, 119], 3)
    assert get_row_counts(current) == [5, 5, 7, 2, 1, 1, 1]
    assert BILL_PATH not in mirror.list_downloads()  # it came in the zip
    mirror.requests.clear()
    second = twin.update(current).summary
    assert (second["added"], second["updated"], second["passages_indexed"]) == (0, 0, 0)
    assert mirror.list_downloads() == []


def test_a_workspace_of_format_4_gains_the_history_tables_at_its_next_update(current, mirror):
    actions = native.build_actions(("2026-02-01", "Introduced in House"))
    bill_files = {f"BILLSTATUS-119hr{n}.xml": native.build_billstatus(n, actions=actions) for n in (1, 2)}
    leader = native.MEMBERS[0] | {"leadership_roles": [{"title": "Whip", "chamber": "house", "start": "2025-01-03"}]}
    mirror.files |= {
        "/bulkdata/BILLSTATUS/119/hr/BILLSTATUS-119-hr.zip": native.build_zip(bill_files),
        native.LEGISLATORS_PATH.format("current"): [leader, *native.MEMBERS[1:]],
        "/congress-legislators/committees-current.json": [{"type": "house", "name": "Ferries", "thomas_id": "HSFE"}],
        "/congress-legislators/committee-membership-current.json": {"HSFE": [{"bioguide": "DEMO001", "rank": 1}]},
    }
    twin.update(current, sources="billstatus")
    tables = ("actions", "leaders", "committees", "committee_members", "amendments", "short_titles")
    execute_sql(
        current,
        "".join(f"drop table {name};" for name in (*tables, "floor_schedule"))
        + "delete from migrations where version > 4",
    )
    migrated = twin.Workspace(current.home, engine="none")
    twin.update(migrated, sources=["legislators", "billstatus"])
    summary = twin.status(migrated).summary
    assert [summary[name] for name in tables] == [2, 1, 1, 1, 0, 0]


def test_only_what_changed_is_fetched_and_it_replaces_what_it_corrects(current, mirror):
    twin.update(current)
    issue, press = "CREC-2026-03-02", "/dwillis/congress-press/main/data/2026/2026-11.jsonl"
    changed = {
        "/evs/2026/roll002.xml": native.build_house_vote(2, [], vote_desc="This vote was vacated."),
        ROLLCALL_PATH: native.build_house_vote(3, [("DEMO002", "Madeup", "OR", "Nay")]),
        "/evs/2026/roll004.xml": native.build_house_vote(4),
        BILL_PATH: native.build_billstatus(2, cosponsors=native.build_cosponsors("DEMO003", day="2026-02-05")),
        BILL_SITEMAP: native.build_sitemap(
            {"BILLSTATUS-119hr1.xml": "2026-05-01T00:00:00Z", BILL_PATH[28:]: "2026-12-01T00:00:00Z"}
        ),
        RECORD_SITEMAP: native.build_sitemap({issue: "2026-03-09T00:00:00Z"}),
        **native.build_record_files(issue, f"  Mr. MADEUP of Maine. Corrected. {SPEECH}", page="H2"),
        press: native.build_releases(
            "The first ferry will now sail in June.", "This release has been given its text.", day="2026-11-02"
        ),
    }
    mirror.files |= changed
    mirror.requests.clear()
    twin.update(current)
    assert mirror.list_downloads() == sorted(changed)
    assert list_rollcall_ids(current)[:3] == ["h1-119.2026", "h3-119.2026", "h4-119.2026"]
    votes = [tuple(v.values()) for v in export_rows(current, "votes") if v["rollcall_id"][:2] in "h2h3"]
    assert votes == [("h3-119.2026", "DEMO002", "D", "Nay")]
    cosponsorships = [tuple(c.values())[1:3] for c in export_rows(current, "cosponsors")[2:]]
    assert cosponsorships == [("DEMO003", date(2026, 2, 5))]
    statements = Snapshot(current.store, date(2027, 1, 3)).query_words(["DEMO001"])
    assert sorted(statements["words"].to_pylist()) == [
        f"Corrected. {SPEECH}",
        "Ferries for all of the outer islands.",
        "The first ferry will now sail in June.",
        "This release has been given its text.",
    ]
    indexed = current.index.load_shard("DEMO001").passages["key"].tolist()
    assert set(indexed) == set(statements["fingerprint"].to_pylist())


def test_a_bill_that_changed_after_the_zip_was_made_is_fetched_alone(current, mirror):
    mirror.files[BILL_SITEMAP] = native.build_sitemap({BILL_PATH[28:]: "2026-12-01T00:00:00Z"})
    mirror.files[BILL_PATH] = native.build_billstatus(2, title="Newer")
    twin.update(current, sources="billstatus")
    assert [bill["title"] for bill in export_rows(current, "bills")] == ["Newer"]


def test_two_issues_of_one_day_are_both_kept(current, mirror):
    issues = {"CREC-2026-03-02-i86": "First.", "CREC-2026-03-02-i87": "Second."}
    mirror.files[RECORD_SITEMAP] = native.build_sitemap(dict.fromkeys(issues, "2026-03-03"))
    for issue, opening in issues.items():
        text = f"  Mr. MADEUP of Maine. {opening} {SPEECH}"
        mirror.files |= native.build_record_files(issue, text)
    twin.update(current, sources="record")
    links = current.store.query_rows("select left(text, 5) as opening, url from statements order by 1")
    assert [(row["opening"], row["url"].split("/")[-2]) for row in links] == [
        ("First", "CREC-2026-03-02-i86"),
        ("Secon", "CREC-2026-03-02-i87"),
    ]


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(current, mirror, status):
    mirror.failures[ROLLCALL_PATH] = [(status, "", {"Retry-After": "1"})]
    assert twin.update(current, sources="house").summary["failed"] == 0
    first, second = (request.received_at for request in mirror.requests if request.path == ROLLCALL_PATH)
    assert second - first >= 1
    assert len(list_rollcall_ids(current)) == 3


def test_a_truncated_response_is_retried(current, mirror):
    mirror.failures[ROLLCALL_PATH] = [TRUNCATED, TRUNCATED]
    assert twin.update(current, sources="house").summary["failed"] == 0
    assert len(list_rollcall_ids(current)) == 3


@pytest.mark.parametrize(
    ("source", "path", "replies", "cause"),
    [
        ("house", ROLLCALL_PATH, [ERROR_PAGE], "<html>, where <rollcall-vote> was expected"),
        ("house", ROLLCALL_PATH, [(403, "", {})], "403: the host is blocking"),
        ("house", ROLLCALL_PATH, [(200, native.build_house_vote(9), {})], "contains roll call h9-119.2026"),
        ("senate", MENU_PATH, [TRUNCATED] * 3, "could not be read"),
        ("senate", native.format_senate_path(1), [(429, "", {"Retry-After": "7200"})], "120 minutes"),
        ("billstatus", BILL_SITEMAP, [(503, "", {})] * 3, "answered 503"),
        ("record", "/metadata/pkg/CREC-2026-03-02/mods.xml", [ERROR_PAGE], "<html>, where <mods> was expected"),
        ("record", GRANULE_PATH, [ERROR_PAGE], "has no <pre> element"),
        ("congresstweets", native.ACCOUNTS_PATH, [ERROR_PAGE], "not valid JSON"),
        ("legislators", native.LEGISLATORS_PATH.format("current"), [(404, "", {})], "not found"),
    ],
)
def test_a_failed_source_keeps_its_cursor_and_stops_no_other(current, mirror, source, path, replies, cause):
    mirror.failures[path] = list(replies)
    sources = ["legislators", "senate", "press", source]
    rows = twin.update(current, sources=sources).rows
    assert [row["source"] for row in rows if row["status"] == "failed"] == [source]
    status = twin.status(current)
    assert status.summary["releases"] == 1
    failure = next(row for row in status.rows if row["source"] == source)
    assert (cause in failure["error"], failure["succeeded_at"]) == (True, None)
    assert twin.update(current, sources=sources).summary["failed"] == 0
    expected = {"members": 5, "rollcalls": 2, "votes": 4, "releases": 1} | {
        "house": {"rollcalls": 5, "votes": 7},
        "billstatus": {"bills": 2},
        "record": {"speeches": 1},
        "congresstweets": {"posts": 1},
    }.get(source, {})
    status = twin.status(current)
    assert {name: status.summary[name] for name in expected} == expected
    assert [row["error"] for row in status.rows if row["source"] == source] == [None]


def test_the_command_exits_with_1_after_printing_its_result(current, mirror, cli):
    mirror.failures[ROLLCALL_PATH] = [(403, "", {})]
    failed = cli("update", "--home", current.home, "--source", "house", "--format", "json")
    assert failed.exit_code == 1
    assert [row["status"] for row in json.loads(failed.stdout)["rows"]] == ["ok", "failed"]
    assert "house failed 0 min ago" in cli("status", "--home", current.home).stdout
    assert cli("update", "--home", current.home, "--source", "house").exit_code == 0


def test_a_listed_vote_that_is_not_available_is_a_gap_until_it_is_posted(current, mirror):
    mirror.files[MENU_PATH] = native.build_senate_menu(3, 2, 1)
    mirror.files["/evs/2026/roll005.xml"] = native.build_house_vote(5)
    assert twin.update(current, 119, sources=["house", "senate"]).summary["failed"] == 0
    assert get_source_status(current, "senate")["gaps"] == ["2025 menu", "s3-119.2026"]
    assert get_source_status(current, "house")["gaps"] == ["2025 roll calls", "h4-119.2026"]
    mirror.files[native.format_senate_path(3)] = native.build_senate_vote(3)
    twin.update(current, 119, sources="senate")
    assert get_source_status(current, "senate")["gaps"] == ["2025 menu"]


def test_a_source_without_files_has_the_status_empty(current, mirror):
    del mirror.files[RECORD_SITEMAP]
    result = twin.update(current, sources="record")
    assert (result.rows[-1]["status"], result.rows[-1]["gaps"]) == ("empty", 4)


def test_the_clerk_index_finds_roll_calls_after_a_long_gap(current, mirror):
    mirror.files["/evs/2026/index.asp"] = '<a href="vote.asp?year=2026&rollnumber=12">12</a>'
    mirror.files["/evs/2026/roll012.xml"] = native.build_house_vote(12)
    twin.update(current, sources="house")
    assert "h12-119.2026" in list_rollcall_ids(current)


def test_a_new_senators_votes_are_stored_once_the_member_files_list_them(current, mirror):
    voters = [("S904", "Fictional", "WA", "Yea"), ("S906", "Pretend", "ME", "Nay")]
    mirror.files[native.format_senate_path(1)] = native.build_senate_vote(1, voters, day="January 9, 2026")
    assert twin.update(current, sources="senate").summary["skipped"] == 1
    newcomer = native.build_legislator(6, "Fern", "Pretend", "ME", "sen")
    mirror.files[native.LEGISLATORS_PATH.format("current")] = [*native.MEMBERS, newcomer]
    twin.update(current, sources=["legislators", "senate"])
    assert "DEMO006" in {vote["bioguide"] for vote in export_rows(current, "votes")}


def test_voteview_is_fetched_only_when_selected(current, mirror):
    for name, content in native.VOTEVIEW.items():
        mirror.files[f"/static/data/out/{name[5:-4]}/{name}"] = content
    mirror.failures[MENU_PATH] = [(403, "", {})]
    assert "--source voteview" in " ".join(twin.update(current, since="2026-12-01").summary["notes"])
    assert not any(rollcall[0] == "s" for rollcall in list_rollcall_ids(current))
    twin.update(current, sources="voteview")
    assert list_rollcall_ids(current)[-2:] == ["s1-119.2026", "s2-119.2026"]


def test_congress_and_since_options_persist(current, mirror):
    twin.update(current, 117, sources="house")
    twin.update(current, sources="record", since="2026-04-01")
    mirror.files["/evs/2021/roll001.xml"] = native.build_house_vote(1, None, "4-Jan-2021", 117, "1st")
    twin.update(current, sources=["house", "record"])
    assert "h1-117.2021" in list_rollcall_ids(current)
    assert twin.status(current).summary["speeches"] == 0


def test_update_and_status_handle_the_start_of_a_new_congress(current, mirror, set_today):
    commissioner = native.build_legislator(7, "Hazel", "Imaginary", "PR", years=(2025, 2029))
    mirror.files[native.LEGISLATORS_PATH.format("current")] = [*native.MEMBERS, commissioner]
    twin.update(current)
    set_today(2027, 1, 4)
    with pytest.raises(twin.TwinError, match=r"no House on 2027-01-05\. Run `twin update`"):
        twin.ask(current, "119-HR-2")
    assert "Run `twin update`" in twin.status(current).summary["notes"][-1]

    set_today(2027, 1, 3)
    returning = native.build_legislator(1, "Alder", "Madeup", "ME", years=(2027, 2029), district=1)
    returning["terms"] = native.MEMBERS[0]["terms"] + returning["terms"]
    newcomer = native.build_legislator(6, "Fern", "Pretend", "OR", years=(2027, 2029), district=1)
    sitting = [returning, newcomer, commissioner, *native.MEMBERS[3:]]
    mirror.files[native.LEGISLATORS_PATH.format("current")] = sitting
    mirror.files[native.LEGISLATORS_PATH.format("historical")] = native.MEMBERS[1:3]
    result = twin.update(current)
    assert (result.summary["congresses"], result.summary["failed"]) == ([118, 119, 120], 0)
    gaps = [gap for row in twin.status(current).rows for gap in row["gaps"] or []]
    assert not [gap for gap in gaps if "120" in gap or "2027" in gap]

    def list_member_digits(*day):
        return [m.bioguide[-1] for m in Snapshot(current.store, date(*day)).list_sitting_members()]

    assert ("".join(list_member_digits(2027, 1, 2)), "".join(list_member_digits(2027, 1, 3))) == ("123457", "14567")
    quiet_members = {row["bioguide"] for row in twin.status(current).summary["quiet_members"]}
    assert quiet_members == {"DEMO004", "DEMO005", "DEMO006", "DEMO007"}
    assert congresses.get_congress(date(2027, 1, 2)) == 119


def test_downloads_are_concurrent_and_rate_limited_and_report_progress(current, mirror):
    barrier, tasks = threading.Barrier(3, timeout=20), set()
    mirror.before_reply = lambda request: "/legislators-" in request.path and barrier.wait()
    rate_limited = twin.Workspace(current.home, requests_per_second=10, progress=lambda task, *_: tasks.add(task))
    assert twin.update(rate_limited, 119, sources=["house", "senate"]).summary["failed"] == 0
    times = sorted(request.received_at for request in mirror.requests if "not-avail" not in request.path)
    assert times[-1] - times[0] > 0.1 * (len(times) - 3)
    assert {"Fetching house", "Fetching senate"} <= tasks


def test_a_dry_run_sends_no_request(current, mirror):
    assert "GB" in twin.update(current, dry_run=True).summary["notes"][0]
    assert (mirror.requests, current.store.exists()) == ([], False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--source", "clerk"], "Choose from legislators, house"),
        (["--source", "x"], "TWIN_X_TOKEN"),
        (["--source", "bluesky"], "columns member and bluesky"),
        (["--congress", "17"], "from 108 to 119"),
        (["--since", "soon"], "YYYY-MM-DD"),
        (["--daily", "--at", "25:00"], "HH:MM"),
        (["--source-url", "mirror"], "https://host/path"),
        (["--x-monthly-cap", "nan"], "must be a number"),
    ],
)
def test_an_invalid_option_is_reported_before_any_request(current, mirror, cli, arguments, cause):
    assert cause in cli("update", *arguments).output
    assert mirror.requests == []

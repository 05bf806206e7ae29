"""The size of a first update, its order, and other commands while it runs."""

import subprocess
import sys
import threading
import time
from datetime import date, timedelta

import pytest

import twin
from tests.support import native
from tests.support.store import export_rows

pytestmark = pytest.mark.uncached_queries
ISSUES = [f"CREC-2026-12-0{day}" for day in (3, 2, 1)]
SOURCES = ["legislators", "house", "senate", "billstatus", "record"]
OLDEST_VOTE_PATH = "/evs/2026/roll001.xml"
UPDATE_SCRIPT = """
import datetime, logging, sys, twin
from ingest.identifiers import congresses
from ingest.sources.votes import chamber
from twin.workflows.data import fetching
congresses.get_today = lambda: datetime.date(2027, 1, 2)
chamber.PRIORITY_ROLLCALL_COUNT, fetching._COMMIT_ROWS = 2, 0
logging.basicConfig(stream=sys.stdout)
logging.getLogger("twin").setLevel(logging.INFO)
twin.update(twin.Workspace(sys.argv[1]), 119, sources=sys.argv[2:])
"""


@pytest.fixture
def published(mirror, set_today):
    """A mirror with three issues of the Record and three House votes, which its index lists."""
    set_today(2027, 1, 2)
    mirror.files |= native.build_source_files()
    mirror.files["/evs/2026/index.asp"] = "rollnumber=3"
    mirror.files["/sitemap/CREC_2026_sitemap.xml"] = native.build_sitemap(dict.fromkeys(ISSUES, "2026-12-04"))
    for issue in ISSUES:
        mirror.files |= native.build_record_files(issue, f"  Mr. MADEUP of Maine. {issue}. {native.SPEECH}")
    return mirror


@pytest.mark.parametrize("day", [(2027, 1, 2), (2027, 1, 3), (2027, 1, 8), (2028, 1, 3), (2029, 1, 2)])
def test_the_default_estimate_is_under_2_gb_and_names_the_command_for_the_rest(empty, set_today, day):
    set_today(*day)
    result = twin.update(empty, dry_run=True)
    assert 1750 < sum(row["megabytes"] for row in result.rows) < 1810
    (record_row,) = (row for row in result.rows if row["source"] == "record")
    assert date.fromisoformat(record_row["since"]) < date(*day) - timedelta(days=120)
    since = result.summary["notes"][1].partition("--since ")[2][:10]
    assert len(twin.update(empty, since=since, dry_run=True).summary["notes"]) == 1


def test_a_default_update_stops_at_its_download_limit_and_resumes(published, empty, monkeypatch):
    monkeypatch.setattr(twin.Workspace, "index_new_rows", lambda workspace: 0)
    monkeypatch.setattr("twin.workflows.data.update.MAX_DEFAULT_BYTES", 1)
    assert {row["status"] for row in twin.update(empty, sources="record").rows} == {"capped"}
    assert not [path for path in published.list_downloads() if "/pkg/" in path]
    assert "has not finished" in empty.get_notes()[0]
    twin.update(empty, sources=["legislators", "record"], since="2026-12-01")
    assert (len(export_rows(empty, "speeches")), empty.get_notes()) == (3, [])


def test_forecast_and_search_work_during_a_first_update_and_after_a_kill(published, empty):
    resume_event, blocked_paths = threading.Event(), (OLDEST_VOTE_PATH, f"/metadata/pkg/{ISSUES[1]}/mods.xml")
    published.before_reply = lambda request: request.path in blocked_paths and resume_event.wait(300)

    def check_forecast_and_search():
        summary = twin.forecast(empty, "119-HR-2", as_of="2026-12-20").summary
        assert 0 <= summary["p_pass"] <= 1
        assert "has not finished" in summary["notes"][0]
        assert [str(row["date"]) for row in twin.search_statements(empty, '"outer islands"').rows] == ["2026-12-03"]

    arguments = [sys.executable, "-c", UPDATE_SCRIPT, empty.home, *SOURCES]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("`twin forecast` works now" in line for line in process.stdout)
            while not empty.store.query_rows("from statements") and process.poll() is None:
                time.sleep(0.1)
            check_forecast_and_search()
            assert process.poll() is None
        finally:
            process.kill()
            resume_event.set()
    check_forecast_and_search()
    paths = [request.path for request in published.requests]
    first_later_index = min(index for index, path in enumerate(paths) if "CREC" in path or path == OLDEST_VOTE_PATH)
    priority_paths = {
        "/evs/2026/roll002.xml",
        native.format_senate_path(1),
        "/sitemap/bulkdata/BILLSTATUS/119s/sitemap.xml",
    }
    assert priority_paths <= set(paths[:first_later_index])

    published.requests.clear()
    twin.update(empty, 119, sources=SOURCES)
    assert (len(export_rows(empty, "rollcalls")), len(export_rows(empty, "speeches")), empty.get_notes()) == (5, 3, [])
    assert not [path for path in published.list_downloads() if ISSUES[0] in path or "BILLSTATUS" in path]

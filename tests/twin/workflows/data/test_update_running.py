"""An update that is killed, that runs beside other commands, or that runs every day."""

import subprocess
import sys
import threading
import time
from datetime import UTC, date, datetime, timedelta
from importlib import import_module

import pytest
from apscheduler.triggers.interval import IntervalTrigger

import twin
from ingest.synthetic import legislature
from ingest.tables.interchange import LAYOUTS
from retrieval.shard_file import read_digest, read_shard
from tests.support import native
from tests.support.store import export_rows
from twin.store.writes import workspace_state

daily = import_module("twin.workflows.data.update_daily")
pytestmark = pytest.mark.uncached_queries

# One forked update per argument, so that modules are imported once. Each exits without cleanup at
# the nth kill point, before or after a commit, or before the first index write.
KILL_SCRIPT = """
import os, sys, contextlib, datetime, itertools, retrieval.index, twin
from ingest.sources.statements import congresstweets
from twin.store.database import Store
from twin.workflows.data import fetching
congresstweets.LAST_DAY = datetime.date(2023, 3, 25)
update, counter = twin.update, itertools.count(1)
open_transaction, write_shard = Store.open_transaction_at_checkpoint, retrieval.index.write_shard
def exit_at_kill_point(index=False):
    if kill_point == ("index" if index else str(next(counter))):
        os._exit(9)
@contextlib.contextmanager
def open_interrupted_transaction(self):
    with open_transaction(self) as transaction:
        yield transaction
        exit_at_kill_point()
    exit_at_kill_point()
Store.open_transaction_at_checkpoint = open_interrupted_transaction
retrieval.index.write_shard = lambda *arguments: exit_at_kill_point(True) or write_shard(*arguments)
for kill_point in sys.argv[2:]:
    fetching.COMMIT_SECONDS = 20 if kill_point == "index" else 0
    if not os.fork():
        update(twin.Workspace(sys.argv[1]), [118, 119], since="2023-02-25")
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 9, kill_point
"""


def load_contents(workspace):
    index = {}
    for path in workspace.index.directory.iterdir():
        index[path.name] = read_digest(path), [array.tobytes() for array in read_shard(path)]
    gaps = workspace.store.query_rows("select source, item from cursors where gap order by all")
    spool_files = [path.name for path in (workspace.home / "staging").glob("spool-*")]
    return [export_rows(workspace, table) for table in LAYOUTS], index, gaps, spool_files


def test_a_repeatedly_killed_update_matches_an_uninterrupted_one(mirror, empty, tmp_path, monkeypatch):
    monkeypatch.setattr("ingest.sources.statements.congresstweets.LAST_DAY", date(2023, 3, 25))
    mirror.files |= native.build_source_files()
    twin.update(empty, [118, 119], since="2023-02-25")
    killed = twin.Workspace(tmp_path / "killed")
    kill_points = ["1", "4", "7", "12", "25", "index"]
    subprocess.run([sys.executable, "-c", KILL_SCRIPT, killed.home, *kill_points], check=True)
    twin.update(killed)
    assert load_contents(killed) == load_contents(empty)


def test_ask_and_status_work_while_an_update_runs_and_a_second_is_refused(mirror, workspace):
    request_event, resume_event = threading.Event(), threading.Event()
    mirror.files |= native.build_source_files()
    mirror.before_reply = lambda request: "roll003" in request.path and (request_event.set(), resume_event.wait(60))
    script = "import sys, twin; twin.update(twin.Workspace(sys.argv[1]), 119, sources='house')"
    with subprocess.Popen([sys.executable, "-c", script, workspace.home]) as update_process:
        try:
            assert request_event.wait(60)
            assert twin.status(workspace).rows[-1]["status"] == "unfinished"
            assert len(twin.ask(workspace, legislature.BILL_ID).rows) == 52
            with pytest.raises(twin.TwinError, match="Another update"):
                twin.update(workspace)
        finally:
            resume_event.set()
    assert (update_process.returncode, twin.status(workspace).rows[-1]["status"]) == (0, "ok")


@pytest.fixture
def run_daily(mirror, empty, monkeypatch):
    """Run the scheduler until its log contains `phrase` `min_count` times, and return the log."""
    mirror.files |= native.build_source_files()
    monkeypatch.setattr(daily, "POLL_SECONDS", 0.05)
    path = empty.home / "update.log"

    def run_daily(phrase, min_count=1):
        path.unlink(missing_ok=True)
        stop, distant_time = threading.Event(), f"{datetime.now(UTC) + timedelta(hours=12):%H:%M}"
        options = {"sources": "legislators", "at": distant_time, "stop": stop}
        thread = threading.Thread(target=twin.update_daily, args=[empty], kwargs=options)
        thread.start()
        for _ in range(600):
            if path.exists() and path.read_text().count(phrase) >= min_count:
                break
            time.sleep(0.05)
        time.sleep(0.3)
        stop.set()
        thread.join()
        return path.read_text()

    return run_daily


def test_daily_catches_up_after_a_restart_only_if_a_run_was_missed(run_daily, empty):
    assert "legislators: ok, 11 added" in run_daily("Update finished")
    assert "Update started" not in run_daily("Updating daily")
    workspace_state.save_state(empty.store, "daily update", str(datetime.now(UTC) - timedelta(days=3)))
    assert run_daily("Update finished").count("Update started") == 1


def test_daily_runs_never_overlap_at_a_short_interval(run_daily, monkeypatch):
    monkeypatch.setattr(daily, "_build_trigger", lambda at: IntervalTrigger(seconds=0.05))
    lines = [line for line in run_daily("finished", 3).splitlines() if " Update " in line]
    assert len(lines) >= 6
    assert ["started" in line for line in lines] == [True, False] * (len(lines) // 2)


def test_daily_logs_a_failure_and_retries(run_daily, mirror, monkeypatch):
    monkeypatch.setattr(daily, "RETRY_DELAY", timedelta(seconds=0.1))
    mirror.failures[native.LEGISLATORS_PATH.format("current")] = [(403, "", {})]
    log = run_daily("0 source(s) failed")
    assert log.index("answered 403") < log.index("legislators: ok")

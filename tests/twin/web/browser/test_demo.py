"""The demo's command, and every form of the dashboard on the workspace that it creates."""

import re
import shlex
import shutil
from datetime import date

from playwright.sync_api import expect

import twin
from agents.reading.probe_reader import SMALL_MODEL
from ingest.synthetic import legislature
from ingest.synthetic.floor import COMMITTEE_BILL_ID
from tests.support.browser import submit_every_form, wait_for_page
from tests.support.dashboard_server import build_url, serve_dashboard
from twin.store.queries.outcomes import list_congress_rollcalls

PATHS = (
    *("/", "/agenda", "/search?q=ferry", "/poll", "/interviews", "/draft", f"/bill/{COMMITTEE_BILL_ID}"),
    *(f"/member/{legislature.PROLIFIC_MEMBER}", "/track-record", "/digest", "/watch", "/marks", "/data", "/runs"),
)


def list_latest_rollcalls(store, congresses):
    """A backtest of all 331 roll calls would be slow."""
    return [rollcall for rollcall in list_congress_rollcalls(store, congresses) if rollcall.held_on >= date(2024, 6, 9)]


def test_the_demo_runs_the_real_models_and_every_form_of_its_dashboard_works(cli, page, tmp_path, monkeypatch):
    monkeypatch.setattr("twin.models.twins.turing.SAMPLE_SIZE", 24)
    monkeypatch.setattr("twin.workflows.forecast.backtest.list_congress_rollcalls", list_latest_rollcalls)
    output = cli("demo", "--home", tmp_path / "my home").stdout
    assert output.count("is invented") == 10
    assert re.search(r"with [1-9]\d* simulated answers", " ".join(output.split()))
    assert "[simulated]" in output
    assert "the chance that it passes the House is" in output
    assert twin.status(twin.Workspace(tmp_path / "my home")).summary["members"] == 0

    program, *arguments, home = shlex.split(output.splitlines()[-1])
    assert (bool(shutil.which(program)), arguments) == (True, ["serve", "--home"])
    workspace = twin.Workspace(home, engine="none", reader="auto")
    assert workspace.reader.model == SMALL_MODEL
    assert twin.ask(twin.Workspace(home), legislature.BILL_ID).summary["accuracy"]["dkps"] > 0.75
    assert "H.R. 22" in (workspace.home / "memo.md").read_text()

    with serve_dashboard(workspace) as url:
        page.goto(url)
        wait_for_page(page)
        expect(page.locator("#agenda li a")).to_have_count(3)
        expect(page.locator("#digest")).to_contain_text("diesel tax")
        labels = {label for path in PATHS for label in submit_every_form(page, build_url(url, path))}
        assert {"Forecast", "Memo in Word", "Mark as read", "Run the backtest (some minutes)", "Import"} <= labels
        page.goto(build_url(url, "/track-record"))
        expect(page.get_by_text("roll calls of the 900th Congress")).to_have_count(4)

"""Which operations save their embedder as the workspace's default."""

import time

import httpx
import pytest

import twin
from ingest.synthetic.legislature import BILL_ID, PROLIFIC_MEMBER
from tests.support.dashboard_server import serve_dashboard
from twin.store.cache.directories import ModelFiles
from twin.workspace.workspace import CPU_EMBEDDER

ALIAS = "tests/embedder-alias"


@pytest.fixture
def aliased(workspace, monkeypatch):
    """The workspace with another embedder name, which resolves to the default model's files."""
    get_files = ModelFiles.__call__
    monkeypatch.setattr(ModelFiles, "__call__", lambda self, model, *rest: get_files(self, CPU_EMBEDDER, *rest))
    return workspace.with_settings(embedder=ALIAS)


def assert_default_is_unchanged(workspace):
    assert twin.status(workspace).summary["embedder"] == CPU_EMBEDDER
    assert workspace.refresh_index() == 0


@pytest.mark.parametrize(
    ("workflow", "arguments"),
    [("ask", [BILL_ID]), ("interview", ["DEMO002", "Ferries?"]), ("turing_test", [PROLIFIC_MEMBER])],
)
def test_a_dry_run_preserves_the_saved_embedder_and_its_index(workspace, aliased, server, workflow, arguments):
    with_engine = aliased.with_settings(engine="server", base_url=server.url, model="scripted-1m")
    assert getattr(twin, workflow)(with_engine, *arguments, dry_run=True).summary["embedder"] == ALIAS
    assert_default_is_unchanged(workspace)


def test_a_page_view_preserves_the_saved_embedder_and_its_index(workspace, aliased):
    with serve_dashboard(aliased) as url, httpx.Client(timeout=60) as client:
        client.get(url)  # sets the session cookie
        while (response := client.get(httpx.URL(url).join("/data/topics"))).status_code == 202:
            time.sleep(0.05)
    assert (response.status_code, aliased.index.directory.exists()) == (200, True)
    assert_default_is_unchanged(workspace)


def test_an_import_saves_the_embedder_and_deletes_the_previous_index(workspace, aliased, load):
    previous_directory = workspace.index.directory
    load(aliased, "bioguide,last_name\nZ000001,Test\n")
    assert (twin.status(workspace).summary["embedder"], previous_directory.exists()) == (ALIAS, False)

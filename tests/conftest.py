import gc
import json
import os
import shutil
import threading
from datetime import date
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner
from xdist.scheduler import LoadFileScheduling

import twin
from agents import answering
from ingest.identifiers import congresses
from ingest.sources import client
from ingest.synthetic import legislature
from tests.support import memoization, native, synthetic, synthetic_signatures
from tests.support.chat_server import ScriptedServer
from tests.support.mirror import serve_mirror
from twin.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_user_settings(tmp_path_factory, worker_id):
    with pytest.MonkeyPatch.context() as patch, serve_mirror() as empty_mirror:
        for name in [name for name in os.environ if name.startswith("TWIN_")]:
            if name not in ("TWIN_TEST_DATA", "TWIN_CACHE_DIR"):
                patch.delenv(name)
        # No test can reach a real source: without the `mirror` fixture, requests go to an empty mirror.
        patch.setenv("TWIN_SOURCE_URL", empty_mirror.url)
        run_directory = tmp_path_factory.getbasetemp()
        if worker_id != "master":  # the workers share their fitted models
            run_directory = run_directory.parent
        patch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", run_directory / "fitted.sqlite")
        patch.setattr("twin.workflows.data.prefit.MIN_ROLLCALL_COUNT", 10**9)  # each test fits only what it uses
        patch.setattr(client, "BACKOFF_SECONDS", (0.01, 0.01))
        patch.setenv("TWIN_READER", "small")
        patch.setenv("TWIN_HOME", str(tmp_path_factory.mktemp("unused")))
        patch.setattr(answering, "BACKOFF_SECONDS", (0, 0, 0))
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_models(no_user_settings):
    with pytest.MonkeyPatch.context() as patch:
        memoization.memoize_models(patch, twin.Workspace().settings.cache_dir / "models")
        yield


@pytest.fixture(autouse=True)
def shared_queries(request):
    """The store's own tests, and those marked `uncached_queries`, open the file for every query."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name != "store" and not request.node.get_closest_marker("uncached_queries"):
            memoization.memoize_queries(patch)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The imported libraries hold millions of permanent objects, which each full garbage collection would traverse."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()


def pytest_collection_modifyitems(items):
    """Start the slowest files first, so that neither worker is left with one of them at the end."""
    slowest = (
        *("test_real_congress", "test_cli", "test_cosponsors", "test_real_sources", "browser", "test_forecast"),
        *("test_engines", "test_docs", "test_dashboard", "test_write_faults", "test_faults", "test_ask"),
        *("test_cluster", "test_survey_positions", "test_time_budget"),
    )
    ranks = {name: rank for rank, name in enumerate(slowest)}
    items.sort(key=lambda item: ranks.get(item.path.stem, ranks.get(item.path.parent.name, len(ranks))))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """As `--dist loadfile`, but one worker runs all browser tests, which share a browser and a fitted model."""

    class BrowserScheduling(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return "browser" if "/web/browser/" in nodeid else super()._split_scope(nodeid)

    return BrowserScheduling(config, log)


@pytest.fixture(scope="session")
def real_data():
    directory = Path(os.environ.get("TWIN_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (directory / "tables").is_dir():
        pytest.skip("no real data: set TWIN_TEST_DATA to a directory with members/ and tables/")
    return directory


@pytest.fixture(scope="session")
def invented_home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("invented")
    legislature.write_legislature(directory / "files")
    twin.import_files(twin.Workspace(directory / "home"), directory / "files")
    return directory / "home"


@pytest.fixture
def home(invented_home, tmp_path):
    """A per-test copy of a workspace with the synthetic legislature."""
    return Path(shutil.copytree(invented_home, tmp_path / "home"))


@pytest.fixture
def workspace(home):
    return twin.Workspace(home, engine="none")


def _import_tables(directory, tables):
    legislature.write_tables(directory / "files", tables)
    twin.import_files(twin.Workspace(directory / "home"), directory / "files")
    return directory / "home"


@pytest.fixture(scope="session")
def planted_home(tmp_path_factory):
    return _import_tables(tmp_path_factory.mktemp("planted"), synthetic.build_tables())


@pytest.fixture
def planted(planted_home, tmp_path):
    return twin.Workspace(shutil.copytree(planted_home, tmp_path / "planted"), engine="none")


@pytest.fixture(scope="session")
def signing_home(tmp_path_factory):
    return _import_tables(tmp_path_factory.mktemp("signing"), synthetic_signatures.build_tables())


@pytest.fixture
def signing(signing_home, tmp_path, monkeypatch):
    monkeypatch.setattr("twin.models.rgcn.training.MAX_EPOCHS", 2)
    monkeypatch.setattr("twin.models.rgcn.training.STEPS_PER_EPOCH", 1)
    monkeypatch.setattr("twin.models.cosponsors.boosted_model._WINDOWS", 3)
    return twin.Workspace(shutil.copytree(signing_home, tmp_path / "signing"), engine="none")


@pytest.fixture
def empty(tmp_path):
    return twin.Workspace(tmp_path / "empty", engine="none")


@pytest.fixture
def mirror(monkeypatch):
    """A loopback server that replaces the base URL of every source."""
    with serve_mirror() as server:
        monkeypatch.setenv("TWIN_SOURCE_URL", server.url)
        yield server


@pytest.fixture(scope="session")
def seated_home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("seated")
    (directory / "members.json").write_text(json.dumps(native.MEMBERS + native.ACCOUNTS))
    twin.import_files(twin.Workspace(directory / "home", engine="none"), directory / "members.json")
    return directory / "home"


@pytest.fixture
def seated(empty, seated_home):
    """A workspace with five invented members and their accounts, and nothing else."""
    shutil.copytree(seated_home, empty.home)
    return empty


@pytest.fixture
def set_today(monkeypatch):
    return lambda *day: monkeypatch.setattr(congresses, "get_today", lambda: date(*day))


@pytest.fixture
def short_reranking(monkeypatch):
    """Embed one candidate quote per member, for a test on real data that reads no quote."""
    monkeypatch.setattr("twin.models.evidence.relevance.MAX_RERANKED", 1)


@pytest.fixture
def load(tmp_path):
    """Import the text of one file into a workspace, and return its row of the report."""

    def import_text(workspace, text, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return twin.import_files(workspace, path, **options).rows[0]

    return import_text


@pytest.fixture
def cli(home):
    def invoke_cli(*arguments):
        home_option = () if "--home" in arguments else ("--home", home)
        arguments = list(map(str, (*home_option, *arguments)))
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return invoke_cli


@pytest.fixture
def server():
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def served(home, server):
    return twin.Workspace(home, base_url=server.url, model="scripted-1m")

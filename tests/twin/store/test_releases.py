"""A workspace of each earlier release opens with all of its data."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

import twin
from agents.engines.interface import Prompt
from agents.engines.server import ServerEngine
from ingest.synthetic.legislature import BILL_ID
from tests.support import archives
from tests.support.archives import ARCHIVES, PRIVATE_TEXT, assert_exports_match, unpack_workspace
from twin.store.migrations import MIGRATIONS


def read_cache_rows(workspace):
    with closing(sqlite3.connect(workspace.cache.path)) as connection:
        return set(connection.execute("select key, value from cache"))


def test_every_format_has_an_archive(tmp_path):
    versions = set()
    for archive in ARCHIVES:
        with duckdb.connect(unpack_workspace(archive, tmp_path / archive.name).store.path) as store:
            versions |= set(store.sql("select max(version) from migrations").fetchall()[0])
    assert versions == set(range(1, len(MIGRATIONS) + 1))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_an_archived_workspace_keeps_its_rows_and_runs_workflows(archive, tmp_path):
    workspace = unpack_workspace(archive, tmp_path)
    assert_exports_match(workspace, tmp_path)
    has_forecasts, has_mark = archive.name >= "0.2.0.", archive.name >= "0.4"
    assert twin.track_record(workspace).summary["forecasts"] == 2 * has_forecasts
    reimport = twin.import_files(workspace, tmp_path / "files").summary
    assert (reimport["added"], reimport["updated"]) == (0, 0)
    assert twin.flipscores(workspace).summary["bill_id"] == BILL_ID
    assert twin.forecast(workspace, BILL_ID, marks=True).summary["known"] == has_mark


@pytest.mark.parametrize(("name", "private_forecast_count"), [("0.4.0-private", 2), ("0.5.0", 0)])
def test_private_data_is_kept_and_is_not_in_the_store(tmp_path, name, private_forecast_count):
    workspace = unpack_workspace(archives.ARCHIVE_DIRECTORY / f"{name}.tar.xz", tmp_path)
    assert (b"zeppelin" in workspace.store.path.read_bytes()) == (name == "0.4.0-private")
    assert workspace.store.query_rows("select known from forecasts") == [{"known": 0}] * 2
    assert b"zeppelin" not in workspace.store.path.read_bytes()
    assert sum(row["known"] for row in twin.track_record(workspace, private=True).rows) == private_forecast_count

    assert name == "0.5.0" or workspace.cache.path.stat().st_mode & 0o077 == 0
    private = workspace.private
    ((draft_name, draft),) = private.load_drafts().items()
    assert (draft["text"], draft["sponsor"], draft["cosponsors"]) == (PRIVATE_TEXT, "DEMO001", ["DEMO002"])
    assert (private.load_marks(BILL_ID), private.load_marks(draft_name)) == ({"DEMO042": "lean yes"}, {"DEMO003": "no"})
    assert any("zeppelin" in question[3] for question in private.list_questions())
    assert PRIVATE_TEXT in str(private.get_state("last ask"))


@pytest.mark.parametrize("name", ["0.4.0-private", "0.5.0"])
def test_cached_answers_and_embeddings_are_reused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(ServerEngine, "generate_replies", lambda *arguments: pytest.fail("cache miss"))
    home = unpack_workspace(archives.ARCHIVE_DIRECTORY / f"{name}.tar.xz", tmp_path).home
    workspace = twin.Workspace(home, **archives.SERVER_SETTINGS)
    expected_rows = read_cache_rows(workspace)
    ((answer,),) = workspace.cached_engine.answer_prompts([Prompt(*archives.CACHED_PROMPT)])
    assert answer.text == archives.CACHED_ANSWER
    workspace.embedder.embed_texts([archives.CACHED_ANSWER])
    assert read_cache_rows(workspace) == expected_rows


def test_stored_interviews_are_kept(tmp_path):
    workspace = unpack_workspace(archives.ARCHIVE_DIRECTORY / "0.6.0.tar.xz", tmp_path)
    (row,) = twin.list_interviews(workspace).rows
    assert (row["bioguide"], row["question"], len(row["evidence"])) == ("DEMO001", "Should the ferry be free?", 3)

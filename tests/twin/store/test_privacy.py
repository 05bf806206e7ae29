import json
import sqlite3
import stat
from contextlib import closing
from datetime import date

import duckdb
import pytest

import twin
from ingest.synthetic import legislature
from ingest.tables.writing import open_atomic
from tests.support.planted_positions import plant_positions
from twin.store import database, migrations
from twin.store.private import PrivateStore

SECRET = "Establishes a zeppelin mooring grant for every harbor town in the islands."
FORECAST = {"bill": legislature.BILL_ID, "as_of": "2024-06-01", "model": "party-line"}


@pytest.fixture
def secret_file(tmp_path):
    path = tmp_path / "secret.txt"
    path.write_text(SECRET)
    return path


def read_shared_state(workspace):
    """The store's bytes, and the entries of the shared cache."""
    if not workspace.cache.path.exists():
        return workspace.store.path.read_bytes(), []
    with closing(sqlite3.connect(workspace.cache.path)) as connection:
        return workspace.store.path.read_bytes(), connection.execute("select * from cache").fetchall()


def test_a_count_or_a_text_never_reaches_the_store_or_a_later_forecast(workspace, secret_file):
    first = twin.forecast(workspace, **FORECAST)
    member = max(first.rows, key=lambda row: row["p_yea"])["bioguide"]
    workspace.private.set_mark(legislature.BILL_ID, member, "no")
    before = read_shared_state(workspace)
    with_count = twin.forecast(workspace, **FORECAST, known={member: "no"})
    assert with_count.summary["changes"]["movers"][0]["bioguide"] == member
    twin.forecast(workspace, **FORECAST, marks=True)
    twin.forecast(workspace, **FORECAST, text=secret_file)
    twin.forecast(workspace, text=secret_file, sponsor=member, as_of="2024-06-01", model="party-line")
    assert read_shared_state(workspace) == before
    assert twin.forecast(workspace, **FORECAST).summary["changes"]["movers"] == []


def test_the_text_of_an_ask_and_its_answers_stay_in_the_private_file(served, server, secret_file):
    twin.ask(served, legislature.BILL_ID, questions=1)  # caches the store's checksums, which depend on no user's text
    before = read_shared_state(served)
    twin.ask(served, legislature.BILL_ID, text=secret_file, questions=1)
    assert read_shared_state(served) == before
    request_count = len(server.requests)
    assert "zeppelin" in twin.flipscores(served).summary["questions"][0]["text"]
    assert len(server.requests) == request_count
    assert stat.S_IMODE(served.private.path.stat().st_mode) == 0o600


def test_an_ask_or_a_report_alters_no_later_report_or_track_record(workspace, secret_file, tmp_path):
    before = twin.report(workspace, **FORECAST, out=tmp_path / "report.html")
    twin.ask(workspace, legislature.BILL_ID, as_of="2024-06-01")
    twin.ask(workspace, legislature.BILL_ID, as_of="2024-06-01", text=secret_file)
    after = twin.report(workspace, **FORECAST, out=tmp_path / "report.html")
    assert before.summary["map"]
    assert (after.summary, after.rows) == (before.summary, before.rows)
    assert twin.track_record(workspace).rows == []


def test_migration_moves_private_data_out_of_the_store(empty, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", migrations.MIGRATIONS[:3])
        with database.Store(empty.store.path).open_transaction() as connection:
            connection.execute("insert into memory values ('last ask', ?)", [json.dumps({"text": SECRET})])
            connection.execute("insert into questions values ('900-HR-1', '2024-06-01', 1, ?, 'derived')", [SECRET])
            connection.execute(
                """insert into forecasts select '2024-05-30 12:00Z', '900-HR-1', 'house', 'passage',
                '2024-06-01', 'whip', known, 0.5, 1, 2, ['DEMO001'], [0.5] from range(2) t(known)"""
            )
    assert [row["known"] for row in twin.track_record(empty).rows] == [0]
    assert [row["known"] for row in twin.track_record(empty, private=True).rows] == [1, 0]
    assert empty.private.get_state("last ask") == {"text": SECRET}
    assert empty.private.list_questions() == [("900-HR-1", date(2024, 6, 1), 1, SECRET, "derived")]
    assert b"zeppelin" not in empty.store.path.read_bytes()
    with duckdb.connect(empty.store.path, read_only=True) as connection:
        assert connection.sql("select known from forecasts").fetchall() == [(0,)]

    empty.private.set_mark("900-HR-1", "DEMO001", "yes")
    empty.private.delete_marks("900-HR-1")
    assert empty.private.list_forecasts() == []


def test_deleting_removes_only_what_was_named_and_leaves_no_bytes(tmp_path):
    private = PrivateStore(tmp_path / "private.sqlite")
    private.save_draft("draft-1", {"text": SECRET})
    private.put_cached(f" {SECRET}\n", {"answer": b"About the zeppelin."})
    for subject, member in (("draft-1", "DEMO001"), ("900-HR-1", "DEMO001"), ("900-HR-1", "DEMO048")):
        private.set_mark(subject, member, "no")
    private.delete_marks("900-HR-1", ["DEMO001"])
    private.delete_draft("draft-1")
    assert (private.count_marks(), private.load_marks("900-HR-1")) == ({"900-HR-1": 1}, {"DEMO048": "no"})
    assert b"zeppelin" not in private.path.read_bytes()


def test_an_emptied_private_file_is_reported_and_not_modified(workspace):
    workspace.private.set_mark(legislature.BILL_ID, "DEMO001", "yes")
    workspace.private.path.write_bytes(b"")
    with pytest.raises(twin.TwinError, match=r"private\.sqlite is empty"):
        workspace.private.load_marks(legislature.BILL_ID)
    assert any("is empty" in note for note in twin.status(workspace).summary["notes"])
    assert workspace.private.path.read_bytes() == b""


def test_a_corrupt_private_cache_entry_is_a_miss_and_a_corrupt_draft_is_reported(tmp_path):
    private = PrivateStore(tmp_path / "private.sqlite")
    assert (private.get_cached(SECRET, ["answer"]), private.path.exists()) == ([None], False)
    private.save_draft("draft-1", {"text": SECRET})
    private.put_cached(SECRET, {"answer": b"right"})
    assert private.get_cached(SECRET, ["answer"]) == [b"right"]
    private.path.write_bytes(private.path.read_bytes().replace(b"right", b"light").replace(b'{"text"', b'?"text"'))
    assert private.get_cached(SECRET, ["answer"]) == [None]
    with pytest.raises(twin.TwinError, match=r"private\.sqlite is damaged"):
        private.check_integrity()


def test_a_repeated_question_is_stored_once(tmp_path):
    private = PrivateStore(tmp_path / "private.sqlite")
    questions = [("900-HR-1", date(2024, 6, 12), text, "user") for text in ("Ferries?", "Bridges?")]
    private.save_questions(questions[:1])
    private.save_questions(questions)
    assert [row[2:4] for row in private.list_questions()] == [(1, "Ferries?"), (2, "Bridges?")]


@pytest.mark.parametrize("name", ["twin.duckdb", "private.sqlite", "twin.toml", "index/x", "link"])
def test_no_output_replaces_a_workspace_file(cli, home, name):
    (home / "link").symlink_to(home / "twin.duckdb")
    before = (home / "twin.duckdb").read_bytes()
    result = cli("status", "--out", home / name)
    assert (result.exit_code, "belongs to the workspace" in result.stderr) == (1, True)
    assert (home / "twin.duckdb").read_bytes() == before


def test_no_output_replaces_an_input(workspace, tmp_path):
    (path := tmp_path / "draft.html").write_text(SECRET)
    with pytest.raises(twin.TwinError, match="would replace the input"):
        twin.report(workspace, **FORECAST, text=path, out=path)
    assert path.read_text() == SECRET


def test_a_rewritten_output_keeps_its_mode(tmp_path):
    (path := tmp_path / "count.csv").touch(0o600)
    with open_atomic(path) as file:
        file.write(b"new")
    assert (stat.S_IMODE(path.stat().st_mode), path.read_bytes()) == (0o600, b"new")


def test_an_interview_answers_for_every_member_and_question(workspace):
    members, questions = ["DEMO001", "DEMO002"], ["Ferries?", "Diesel tax?"]
    rows = twin.interview(workspace, members, questions).rows
    assert [(row["bioguide"], row["question"]) for row in rows] == [
        (member, question) for member in members for question in questions
    ]


def test_a_workspace_file_cannot_redirect_the_key_or_name_a_cluster(home, server, monkeypatch):
    plant_positions(monkeypatch)
    (home / "twin.toml").write_text(f'base_url = "{server.url}"\nmodel = "scripted"')
    monkeypatch.setenv("TWIN_API_KEY", "secret")
    with pytest.raises(twin.TwinError, match="TWIN_BASE_URL"):
        twin.interview(twin.Workspace(home).with_settings(), "DEMO001", "Ferries?")
    assert server.requests == []
    twin.interview(twin.Workspace(home, base_url=server.url), "DEMO001", "Ferries?")
    assert server.authorizations == {"Bearer secret"}

    (home / "twin.toml").write_text(f'ray_address = "127.0.0.1:{server.server_port}"')
    assert twin.status(twin.Workspace(home)).summary["members"]
    with pytest.raises(twin.TwinError, match="TWIN_RAY_ADDRESS"):
        twin.ask(twin.Workspace(home, engine="none"), legislature.BILL_ID)

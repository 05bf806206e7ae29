from datetime import date

import pytest

import twin
from tests.support import native
from tests.support.store import export_rows
from twin.store import database, migrations
from twin.store.queries.lookup import find_member
from twin.store.snapshot import Snapshot
from twin.workspace.settings import load_settings


def test_a_later_release_migrates_a_store_and_an_earlier_one_refuses_it(home, monkeypatch):
    before = twin.status(twin.Workspace(home)).summary
    step = ("a later step", "alter table bills add column extra text")
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", (*migrations.MIGRATIONS, step))
        later = twin.Workspace(home)
        assert twin.status(later).summary == before
        assert later.store.query_rows("select extra from bills") == [{"extra": None}]
    with pytest.raises(twin.TwinError, match="Upgrade twin"):
        twin.status(twin.Workspace(home))


def test_a_store_of_format_1_keeps_its_rows_and_accepts_new_ones(empty, load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", migrations.MIGRATIONS[:1])
        with database.Store(empty.store.path).open_transaction() as connection:
            connection.execute(
                """insert into rollcalls (rollcall_id, chamber, held_at, category)
                values ('s1-119.2026', 'senate', '2026-03-09 19:54Z', 'passage');
                insert into votes values ('s1-119.2026', 'DEMO004', 'D', 'Present');
                insert into statements (kind, source_id, bioguide, said_at, said_on, text, words,
                    fingerprint)
                values ('post', '7', 'DEMO004', '2026-03-01 17:00Z', '2026-03-01', 'Hi', 'Hi', 1)"""
            )
    load(empty, native.build_zip(native.VOTEVIEW), "voteview.zip")
    assert load(empty, "id,bioguide,created_at,text\n7,DEMO004,2026-03-01T17:00Z,Hi")["added"] == 0
    assert [vote["position"] for vote in export_rows(empty, "votes")] == ["Present", "Nay"]
    assert export_rows(empty, "rollcalls")[0]["category"] == "passage"


def test_a_failed_migration_leaves_the_store_as_it_was(home, monkeypatch):
    before = twin.status(twin.Workspace(home)).summary
    step = ("a broken step", "delete from statements; select error('boom')")
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", (*migrations.MIGRATIONS, step))
        with pytest.raises(Exception, match="boom"):
            twin.status(twin.Workspace(home))
    assert twin.status(twin.Workspace(home)).summary == before


def test_the_as_of_day_begins_in_eastern_time(workspace, load):
    load(
        workspace,
        "bioguide,created_at,text\n"
        "A000001,2024-03-02T04:59:59Z,The night before\n"
        "A000001,2024-03-02T05:00:00Z,The day itself\n"
        "A000001,2024-03-02,Some time that day\n",
    )
    statements = Snapshot(workspace.store, date(2024, 3, 2)).query_words(["A000001"])
    assert statements["words"].to_pylist() == ["The night before"]


def test_a_summary_counts_from_the_day_after_its_date(workspace):
    sources = [Snapshot(workspace.store, date(2024, 5, day)).find_bill_text("900-HR-1").source for day in (1, 2)]
    assert sources == ["official title", "summary"]


def test_members_are_found_by_id_name_or_handle(workspace, load):
    load(workspace, "bioguide,first_name,middle_name,last_name\nZ000001,Q.,Inés,Sample-Núñez\n")
    load(workspace, "bioguide,platform,handle\nZ000001,x,RepSample\n")
    for query in ("z000001", "Ines Sample Nunez", "Rep. Núñez", "NUNEZ, Inés", "@repsample", "RepSample"):
        assert find_member(workspace.store, query) == "Z000001"
    with pytest.raises(twin.TwinError, match=r"(?s)fits \d+ members.*DEMO0"):
        find_member(workspace.store, "Madeup")
    with pytest.raises(twin.TwinError, match=r"Did you mean:\s+Z000001"):
        find_member(workspace.store, "Nunes")


def test_settings_come_from_arguments_then_variables_then_the_file(tmp_path, monkeypatch):
    (tmp_path / "twin.toml").write_text('seed = 1\nmodel = "file"\nengine = "none"')
    monkeypatch.setenv("TWIN_SEED", "2")
    monkeypatch.setenv("TWIN_MODEL", "variable")
    settings = load_settings(tmp_path, seed=0, model=None)
    assert (settings.seed, settings.model, settings.engine) == (0, "variable", "none")
    (tmp_path / "twin.toml").write_text('api_key = "secret"')
    with pytest.raises(twin.TwinError, match="TWIN_API_KEY"):
        load_settings(tmp_path)


def test_status_distinguishes_a_stale_roster_from_a_store_error(planted, set_today, monkeypatch):
    def raise_store_error(self, since):
        raise twin.TwinError("Cannot use the store.")

    set_today(2026, 1, 5)
    assert "list no House today" in twin.status(planted).summary["notes"][-1]
    monkeypatch.setattr(Snapshot, "query_last_statements", raise_store_error)
    with pytest.raises(twin.TwinError, match="Cannot use the store"):
        twin.status(planted)

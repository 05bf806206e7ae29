"""An import reads only the files that can change the store, and gives the result of reading them all."""

import json
import os
import shutil

import pytest

import twin
from tests.support import native
from tests.support.store import execute_sql
from twin.store.cache import fingerprint
from twin.workflows.data import import_files, import_pipeline, import_receipts

POSTS = "id,screen_name,created_at,text,edit_history_tweet_ids\n"
VOTES = "rollcall_id,bioguide,position\n"
HANDLE = native.ACCOUNTS[0]["accounts"][0]["screen_name"]
FILES = {
    "b-posts.csv": f"{POSTS}11,{HANDLE},2026-03-01,Ferries,\n12,Stranger,2026-03-01,Bridges,\n",
    "b-votes.csv": VOTES + "h1-119.2026,DEMO001,Yea\n",
    "c-votes.csv": VOTES + "h1-119.2026,DEMO001,Nay\n",
}
CONTENTS = """select (select list(s order by s) from statements s) as statements,
    (select list(v order by v) from votes v) as votes, (select list(c order by c) from committee_members c) as seats"""


@pytest.fixture
def directory(tmp_path):
    (directory := tmp_path / "files").mkdir()
    for name, text in FILES.items():
        (directory / name).write_text(text)
    return directory


@pytest.fixture
def reimport(seated, directory, tmp_path, monkeypatch):
    """After an import of `directory`, import `paths` and compare with a full import. Returns the names read."""
    monkeypatch.setattr(twin.Workspace, "index_new_rows", lambda workspace: 0)
    shutil.copy(seated.store.path, tmp_path / "backup")
    twin.import_files(seated, directory)
    names, read_document = set(), import_files.read_document

    def record_name(document, options):
        names.add(document.name)
        return read_document(document, options)

    def import_and_compare(*paths, **options):
        shutil.rmtree(tmp_path / "full", ignore_errors=True)
        full = twin.Workspace(shutil.copytree(seated.home, tmp_path / "full"), engine="none")
        with monkeypatch.context() as patch:
            patch.setattr(import_receipts.ImportReceipts, "find_receipts", lambda receipts: [])
            patch.setattr(import_receipts.ImportReceipts, "save_receipts", lambda *arguments: None)
            expected = twin.import_files(full, *paths or [directory], **options)
        names.clear()
        result = twin.import_files(seated, *paths or [directory], **options)
        assert (result.rows, result.summary["notes"]) == (expected.rows, expected.summary["notes"])
        assert seated.store.query_rows(CONTENTS) == full.store.query_rows(CONTENTS)
        return sorted(names)

    monkeypatch.setattr(import_files, "read_document", record_name)
    return import_and_compare


def test_the_import_that_creates_a_store_leaves_a_receipt(empty, load, monkeypatch):
    assert (bool(load(empty, "{", "broken.json")["error"]), empty.store.exists()) == (True, False)
    assert load(empty, FILES["b-votes.csv"])["added"] == 1
    monkeypatch.setattr(import_files, "read_document", lambda *arguments: pytest.fail("the file was read"))
    assert load(empty, FILES["b-votes.csv"])["why_skipped"] == "already stored: 1"


def test_only_new_changed_and_failed_files_are_read(reimport, directory):
    assert reimport() == []
    (directory / "d-posts.csv").write_text(f"{POSTS}13,{HANDLE},2026-03-02,Docks,\n")
    (directory / "d-votes.csv").write_text(VOTES + "h1-119.2026,DEMO001,Present\n")
    (directory / "broken.json").write_text("{")
    assert reimport() == ["broken.json", "d-posts.csv", "d-votes.csv"]
    status = (path := directory / "b-posts.csv").stat()
    path.write_text(FILES["b-posts.csv"].replace("11,", "14,"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert {"b-posts.csv", "broken.json", "d-posts.csv"} <= {*reimport()}


def test_files_of_one_table_are_skipped_only_together_and_in_order(reimport, directory):
    (directory / "a-votes.csv").write_text(VOTES + "h1-119.2026,DEMO001,Present\n")
    assert reimport() == ["a-votes.csv", "b-votes.csv", "c-votes.csv"]
    assert len(reimport(*sorted(directory.iterdir(), reverse=True))) == 3
    assert reimport(directory / "c-votes.csv") == ["c-votes.csv"]


def test_a_write_in_between_invalidates_the_files_of_its_table(reimport, seated, load):
    load(seated, f"{POSTS}20,{HANDLE},2026-03-05,Another post,\n")
    load(seated, VOTES + "h1-119.2026,DEMO001,Present\n")
    assert reimport() == ["b-votes.csv", "c-votes.csv"]
    load(seated, f'{POSTS}21,{HANDLE},2026-03-01T18:00Z,"Ferries, edited",11 21\n')
    assert reimport() == ["b-posts.csv"]


@pytest.mark.parametrize("change", ["member file", "backup", "deletion", "parser", "option", "cache"])
def test_a_change_of_anything_else_reads_every_file(reimport, seated, directory, tmp_path, monkeypatch, change):
    if change == "member file":
        (directory / "z-accounts.csv").write_text("bioguide,platform,handle\nDEMO002,x,Stranger\n")
    elif change == "backup":
        shutil.copy(tmp_path / "backup", seated.store.path)
    elif change == "deletion":
        execute_sql(seated, "delete from statements")
    elif change == "parser":
        monkeypatch.setattr(import_receipts, "hash_code", lambda module: fingerprint.hash_code("dkps"))
    elif change == "cache":
        seated.cache.path.unlink()
    assert {*FILES} <= {*reimport(date_order="dmy" if change == "option" else None)}


def test_a_file_is_read_again_when_a_sibling_appears(reimport, tmp_path):
    post = {"id_str": "30", "created_at": "Sun Mar 01 15:00:00 +0000 2026", "full_text": "Harbours"}
    (path := tmp_path / "tweets.js").write_text(f"window.YTD.tweets.part0 = {json.dumps([{'tweet': post}])}")
    assert [reimport(path), reimport(path)] == [["tweets.js"], []]
    account = json.dumps([{"account": {"username": HANDLE}}])
    (tmp_path / "account.js").write_text(f"window.YTD.account.part0 = {account}")
    assert reimport(path) == ["tweets.js"]


def test_a_membership_file_is_read_again_on_a_later_day(reimport, tmp_path, set_today):
    members = {"HSAG": [{"name": "A", "party": "majority", "rank": 1, "bioguide": "DEMO001"}]}
    (path := tmp_path / "membership.json").write_text(json.dumps(members))
    for day, expected in ((1, [path.name]), (1, []), (2, [path.name])):
        set_today(2026, 3, day)
        assert reimport(path) == expected


def test_a_concurrent_write_leaves_no_receipt(reimport, seated, directory, monkeypatch):
    commit_rows = import_pipeline.ImportPipeline.commit_rows

    def commit_and_delete(pipeline, *arguments, **options):
        commit_rows(pipeline, *arguments, **options)
        execute_sql(seated, "delete from votes")

    with monkeypatch.context() as patch:
        patch.setattr(import_pipeline.ImportPipeline, "commit_rows", commit_and_delete)
        twin.import_files(seated, directory, date_order="dmy")
    assert reimport(date_order="dmy") == [*FILES]

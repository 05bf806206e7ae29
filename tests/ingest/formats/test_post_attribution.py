"""Superseded edits, retweets and other accounts' posts never become a member's words."""

import json

import pytest

import twin
from ingest.formats.statements.x_posts import read_posts
from ingest.sources.statements import x
from tests.support import native
from twin.store.writes.spool import open_spool
from twin.workflows.data.import_pipeline import ImportPipeline

OLD_ID, NEW_ID = "1630000000000000001", "1630000000000000002"
TIME = "2023-03-01T17:00:00Z"
OLD = {"id": OLD_ID, "author_id": "701", "created_at": TIME, "text": "I back the toll."}
NEW = OLD | {"id": NEW_ID, "created_at": "2023-03-01T17:04:00Z", "text": "I oppose the toll."}
HISTORY = {"edit_history_tweet_ids": [OLD_ID, NEW_ID]}
HEADER = "id,user_id,screen_name,created_at,text\n"


def query_words(workspace):
    rows = workspace.store.query_rows("select words from statements order by said_at, words")
    return [row["words"] for row in rows]


def format_lines(*records):
    return "\n".join(map(json.dumps, records))


def test_only_the_last_version_in_a_file_is_stored(seated, load):
    row = load(seated, format_lines(OLD | HISTORY, NEW | HISTORY), "posts.jsonl")
    assert (row["added"], row["why_skipped"]) == (1, "superseded by an edit: 1")
    assert query_words(seated) == [NEW["text"]]


@pytest.mark.parametrize("step", [1, -1])
def test_edit_supersedes_across_imports_in_either_order(seated, load, step):
    for record in [OLD, NEW | HISTORY][::step]:
        assert load(seated, format_lines(record), "posts.jsonl")["error"] is None
    assert query_words(seated) == [NEW["text"]]
    row = load(seated, f"date,text\n{TIME},{OLD['text']}\n", "Demo1.csv")
    assert (row["added"], row["why_skipped"]) == (0, "superseded by an edit: 1")


@pytest.mark.parametrize("ids", [(OLD_ID, NEW_ID), ("1.63E+18", "1.63E+18")])
def test_edit_history_column_supersedes_the_old_version(seated, load, ids):
    rows = (
        f'{post_id},DEMO001,{post["created_at"]},{post["text"]},"{[OLD_ID, NEW_ID]}"\n'
        for post_id, post in zip(ids, (OLD, NEW), strict=True)
    )
    load(seated, "id,bioguide,created_at,text,edit_history_tweet_ids\n" + "".join(rows))
    assert query_words(seated) == [NEW["text"]]


@pytest.mark.parametrize(
    "history",
    [
        {"edit_history_post_ids": [OLD_ID, NEW_ID]},
        {"edit_history": {"edit_tweet_ids": [OLD_ID, NEW_ID]}},
        {"edit_info": {"initial": {"editTweetIds": [OLD_ID, NEW_ID]}}},
        {"edit_info": {"edit": {"editControlInitial": {"editTweetIds": [OLD_ID, NEW_ID]}}}},
    ],
)
def test_each_spelling_of_an_edit_history_is_read(history):
    (batch,) = read_posts([NEW | history])
    assert batch.rows[0]["edit_ids"].split() == [OLD_ID, NEW_ID]


def test_an_edit_from_the_x_source_removes_the_stored_version(seated, load):
    load(seated, format_lines(OLD, OLD | {"id": "9", "text": "Docks."}), "posts.jsonl")
    account = {"bioguide": "DEMO001", "account_type": "office", "handle": "Demo1"}
    with open_spool(seated.home) as spool:
        pipeline = ImportPipeline(seated.store, spool, replace_existing=True)
        pipeline.add_batch(0, *x._parse_posts({"data": [NEW | HISTORY]}, account))
        pipeline.commit_rows()
    assert query_words(seated) == ["Docks.", NEW["text"]]


def test_another_members_history_removes_nothing(seated, load):
    load(seated, format_lines(OLD, NEW | HISTORY | {"author_id": "702"}), "posts.jsonl")
    assert query_words(seated) == [OLD["text"], NEW["text"]]


def test_a_marked_copy_corrects_a_stored_retweet(seated, load):
    for flag in ("", "true", ""):
        load(seated, f"id,date,text,is_retweet\n{OLD_ID},{TIME},Theirs,{flag}\n", "Demo1.csv")
    assert query_words(seated) == [""]


def test_a_members_handle_with_another_account_id_is_skipped_and_named(seated, load):
    account = "bioguide,platform,handle,account_id\nDEMO003,x,Demo3,1345000000000012345\n"
    load(seated, f"{account}DEMO001,x,Demo1,\nDEMO005,x,Demo5,\n")
    authors = [
        *("701,Demo1", "701,Renamed", "1.345E+18,Demo3", "1345000000000012300,Demo3", "8,Demo5"),
        *("700,Demo1", "1.499E+18,Demo3"),
    ]
    rows = "".join(f"{n},{author},{TIME},Post {n}\n" for n, author in enumerate(authors))
    row = load(seated, HEADER + rows, member="DEMO001")
    assert query_words(seated) == [f"Post {n}" for n in range(5)]
    assert row["skipped"] == 2
    assert "Demo1 with the account id 700, Demo3 with the account id 1.499" in row["why_skipped"]


def test_file_without_valid_rows_fails_independently_of_other_files(seated, tmp_path):
    directory = tmp_path / "files"
    directory.mkdir()
    files = {
        "blank.csv": f"{HEADER}1,701,Demo1,{TIME},\n",
        "errors.jsonl": format_lines({"errors": [{}]}),
        "good.txt": f"{HEADER}1,701,Demo1,{TIME},Docks\n".replace(",", "\t"),
        "header.csv": HEADER,
        "menu.xml": native.build_senate_menu(1),
        "notes.txt": "Collected in March.",
    }
    for name, content in files.items():
        (directory / name).write_text(content)
    result = twin.import_files(seated, directory)
    assert [bool(row["error"]) for row in result.rows] == [True, True, False, False, False]
    assert "(no text: 1)" in result.rows[0]["error"]
    assert "notes.txt" in result.summary["notes"][-1]


def test_an_import_of_no_rows_exits_with_status_1(cli, tmp_path):
    (tmp_path / "header.csv").write_text(HEADER)
    result = cli("import", tmp_path / "header.csv")
    assert result.exit_code == 1
    assert "it has no data rows" in result.output

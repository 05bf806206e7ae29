import json
import sqlite3
from contextlib import closing

import pytest

import twin
from tests.support.planted_positions import (
    CAVEAT,
    DISSENTER,
    INFERRED,
    QUOTE,
    SEARCHED,
    UNKNOWN,
    VOTE_URL,
    plant_positions,
)
from tests.support.store import execute_sql

QUESTION = "Should the ferry to the islands be free?"
REPLY = "Yes, I support this."


@pytest.fixture(autouse=True)
def planted_positions(monkeypatch, server):
    plant_positions(monkeypatch)
    server.build_reply = lambda body: REPLY


def test_an_interview_gives_the_position_and_answers_only_where_the_record_tells(served, server):
    known, unknown = twin.interview(served, [DISSENTER, UNKNOWN], QUESTION).rows
    assert (known["stance"], known["basis"][0]["url"]) == ("[simulated] support", VOTE_URL)
    assert (known["answer"], known["simulated"], known["record"]) == (f"[simulated] {REPLY}", True, "on record")
    assert [(quote["text"], quote["question_text"]) for quote in known["evidence"]] == [(QUOTE, QUESTION)]
    assert (unknown["stance"], unknown["answer"], unknown["simulated"]) == ("[simulated] unclear", None, False)
    assert len(server.requests) == 1
    twin.interview(served, DISSENTER, QUESTION)
    assert len(server.requests) == 1


def test_an_open_question_has_a_basis_and_no_position(workspace):
    (row,) = twin.interview(workspace, DISSENTER, "Why ferries?").rows
    assert (row["p_yes"], row["stance"], len(row["basis"]), row["answer"]) == (None, None, 1, None)


@pytest.mark.parametrize(
    ("reply", "cause"), [("No, I oppose this.", "passed the checks"), ("I'm sorry, but I cannot.", "refused")]
)
def test_a_failed_answer_is_reported_beside_the_position(served, server, reply, cause):
    server.build_reply = lambda body: reply
    (row,) = twin.interview(served, DISSENTER, QUESTION).rows
    assert (row["stance"], row["answer"], cause in row["why_unanswered"]) == ("[simulated] support", None, True)


def test_the_report_gives_the_position_first_and_says_what_was_searched(cli, workspace, server):
    execute_sql(workspace, f"delete from statements where bioguide = '{UNKNOWN}'")
    members = [argument for member in (DISSENTER, INFERRED, UNKNOWN) for argument in ("--member", member)]
    output = cli("ask", *members, "--question", QUESTION, "--base-url", server.url, "--model", "scripted-1m").stdout
    text = " ".join(output.split())
    parts = ("95% chance of a yes", CAVEAT, "Voted yea on H.R. 1", "words on file end on 2024-05-30", REPLY)
    parts += ("inferred from similar members", "do not tell where they stand", "No posts, speeches", SEARCHED)
    offsets = [text.index(part) for part in parts]
    assert offsets == sorted(offsets)
    assert "nothing on record" not in text.lower()


def test_history_survives_a_restart_and_a_repeat_replaces_its_entry(served, cli):
    twin.interview(served, [DISSENTER, INFERRED], "Ferries?")
    for _ in range(2):
        (row,) = twin.interview(served, DISSENTER, QUESTION).rows
    stored_rows = twin.list_interviews(twin.Workspace(served.home)).rows
    assert [stored["question"] for stored in stored_rows] == [QUESTION, "Ferries?", "Ferries?"]
    assert {key: stored_rows[0][key] for key in row} == row
    assert len(json.loads(cli("ask", "--history", "--member", INFERRED, "--format", "json").stdout)["rows"]) == 1
    assert REPLY in cli("ask", "--history", "--question", QUESTION).stdout


def test_deleting_an_interview_removes_its_question_and_answer_from_every_file(served, server, cli):
    def list_files_with(*texts):
        paths = [path for path in served.home.iterdir() if path.is_file()]
        return [path.name for path in paths if any(text.encode() in path.read_bytes() for text in texts)]

    twin.interview(served, DISSENTER, "Should zeppelin ferries be free?")
    twin.interview(served.with_settings(engine="none"), INFERRED, QUESTION)
    assert list_files_with("zeppelin", REPLY) == ["private.sqlite"]
    assert cli("ask", "--history", "--delete", "--member", DISSENTER).stdout == "Deleted 1 interview(s).\n"
    assert list_files_with("zeppelin", REPLY) == []
    assert "Pass --yes" in cli("ask", "--history", "--delete").stderr
    assert [row["bioguide"] for row in twin.delete_interviews(served, yes=True).rows] == [INFERRED]
    assert "No stored interview" in cli("ask", "--history").stdout


def test_a_dry_run_stores_nothing_and_calls_no_model(served, server):
    summary = twin.interview(served, [DISSENTER, INFERRED], QUESTION, dry_run=True).summary
    assert (summary["answers"], server.requests, served.private.path.exists()) == (2, [], False)


def test_a_private_file_without_the_interviews_table_keeps_its_marks(workspace):
    workspace.private.set_mark("900-HR-1", DISSENTER, "yes")
    with closing(sqlite3.connect(workspace.private.path)) as connection:
        connection.execute("drop table interviews")
    assert twin.list_interviews(workspace).rows == []
    twin.interview(workspace, DISSENTER, QUESTION)
    assert (len(twin.list_interviews(workspace).rows), workspace.private.count_marks()) == (1, {"900-HR-1": 1})

import pyarrow.parquet as pq
import pytest

import twin
from agents.provisions import derive_questions

SUMMARY = """Island Act of 2024
This bill funds ferries (i.e., boats). Currently, there are none.
Specifically, the bill provides funding for
- docks and piers; and
- crew training.
The Coast Guard must inspect each ferry."""


def test_summary_gives_one_question_per_provision():
    assert derive_questions(SUMMARY) == [
        "Do you support the Island Act of 2024, which funds ferries?",
        "Do you support a bill that provides funding for docks and piers?",
        "Do you support a bill that provides funding for crew training?",
        "Do you support this provision: The Coast Guard must inspect each ferry?",
    ]


def test_title_gives_one_question():
    title = "To fund island ferries, and for other purposes."
    assert derive_questions(title) == ["Do you support a bill to fund island ferries?"]


def test_long_summary_gives_twenty_questions_including_the_last_provision():
    questions = derive_questions("\n".join(f"The bill funds project {i}." for i in range(90)))
    assert (len(set(questions)), questions[-1][-3:]) == (20, "89?")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "Free ferries, or not?\nTax diesel?\n"),
        ("q.txt", "\ufeffFerry survey\r\n\r\n1. Free ferries, or not?\r\n2) Tax diesel?"),
        ("q.csv", 'Survey\nNo;QUESTION\n1;"Free ferries, or not?"\n;\n2;Tax diesel?\n'),
        ("q.csv", 'Question\n"Free ferries, or not?"\nTax diesel?\n'),
        ("q.csv", "Free ferries, or not?\nTax diesel?\n"),
    ],
)
def test_question_file_is_parsed_reported_and_stored(workspace, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    reported = twin.ask(workspace, "900-HR-1", questions=tmp_path / name).summary["questions"]
    twin.export(workspace, "questions", tmp_path / "asked.parquet")
    stored = pq.read_table(tmp_path / "asked.parquet").to_pylist()
    expected = [("Free ferries, or not?", "user"), ("Tax diesel?", "user")]
    assert [(q["text"], q["origin"]) for q in reported] == expected
    assert [(q["text"], q["origin"]) for q in stored] == expected


def test_table_without_a_question_column_is_rejected(workspace, tmp_path):
    (tmp_path / "q.csv").write_text("number,topic\n1,Ferries\n")
    with pytest.raises(twin.TwinError, match="no column named question"):
        twin.ask(workspace, "900-HR-1", questions=tmp_path / "q.csv")


def test_more_than_twenty_questions_are_rejected(workspace):
    with pytest.raises(twin.TwinError, match="1 to 20 questions; there are 21"):
        twin.ask(workspace, "900-HR-1", questions=[f"Question {i}?" for i in range(21)])


@pytest.mark.parametrize(
    ("reply", "origins"),
    [
        (
            "Here you go:\n1. Should ferry service to the islands be free?\n"
            "2. Do you like cats at all?\n3. **Should diesel be taxed to pay for ferries?**\n"
            "- Should drilling near the coast end?",
            ["derived", "model", "model", "model"],
        ),
        ("I like boats.", ["derived"] * 3),
    ],
)
def test_generated_questions_fall_back_to_provisions_on_an_invalid_reply(served, server, reply, origins):
    server.build_reply = lambda body: reply if body["max_tokens"] > 500 else "An answer."
    result = twin.ask(served.with_settings(model="scripted-8b"), "900-HR-1", generate=1)
    assert [question["origin"] for question in result.summary["questions"]] == origins

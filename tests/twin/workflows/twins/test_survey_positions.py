"""The default recipe of `ask` and `flipscores`, and the findings that open their reports."""

import io
from datetime import timedelta

import pytest

import twin
from tests.support.synthetic import BILL, LAST_DAY
from twin.render.formats import serialize_result
from twin.render.pages import render_page

DELEGATE = "DEMO040"
QUESTIONS = ["Should we fund ferries to the islands?", "Should we ban oil drilling near the coast?"]


@pytest.fixture
def planted(planted):
    """Without a reader: sponsors and earlier votes are enough for a position on these bills."""
    return planted.with_settings(reader="none")


@pytest.fixture
def answering(planted, server):
    """`planted` with a chat model whose answers agree with the twin's position."""
    server.build_reply = lambda body: "Yes, I support this." if "answer is yes" in str(body) else "No, I oppose this."
    return planted.with_settings(engine="server", base_url=server.url, model="scripted-1m")


def render_text(result):
    serialize_result(result, "table", buffer := io.BytesIO())
    return " ".join(buffer.getvalue().decode().split())


def test_twins_take_their_members_side_and_answer_from_it(answering, server):
    estimate = twin.ask(answering, BILL, dry_run=True).summary
    assert (estimate["answers_to_generate"], server.requests) == (52, [])
    result = twin.ask(answering, BILL)
    summary, rows = result.summary, result.rows
    assert min(summary["accuracy"][method] for method in ("stances", "generated", "record", "dkps")) > 0.8
    assert [question["put_to_twins"] for question in summary["questions"]] == [True]
    assert all(("Yes" in answer["text"]) == (row["p_yes"] > 0.5) for row in rows for answer in row["answers"])
    signer = next(row for row in rows if row["basis"] and row["basis"][0]["kind"] == "cosponsorship")
    assert signer["stance"].endswith(" support")
    assert all(item["date"] < LAST_DAY for row in rows for item in row["basis"])
    assert twin.ask(answering, BILL, dry_run=True).summary["answers_to_generate"] == 0


def test_an_answer_against_the_position_is_withheld(answering, server):
    server.build_reply = lambda body: "No, I oppose this."
    result = twin.ask(answering, BILL)
    assert not any(row["answers"] for row in result.rows if row["p_yes"] > 0.5)
    assert result.summary["withheld"] > result.summary["failures"] == 0


def test_a_user_question_gets_its_own_position_within_the_budget(answering):
    result = twin.ask(answering, BILL, questions=QUESTIONS, budget="1h", generate=1, replicates=2)
    assert {tuple(position["question"] for position in row["positions"]) for row in result.rows} == {(1,)}
    assert [question["put_to_twins"] for question in result.summary["questions"]] == [True, False]
    assert result.summary["replicates"] == 2


def test_the_roll_call_itself_changes_no_position_or_flip_score(planted):
    before = twin.flipscores(planted, BILL).to_pandas()
    with planted.store.open_transaction() as connection:
        connection.execute("update votes set position = 'Nay' where rollcall_id in ('s451-118.2023', 's452-118.2023')")
    after = twin.flipscores(planted, BILL).to_pandas()
    assert after[["flip_score", "p_yes"]].equals(before[["flip_score", "p_yes"]])
    assert not after.flipped.equals(before.flipped)
    with planted.store.open_transaction() as connection:
        connection.execute("update votes set position = 'Nay' where rollcall_id = 'h450-118.2023'")
    assert {row["bioguide"]: row["p_yes"] for row in twin.flipscores(planted, BILL).rows} == dict(
        zip(before.bioguide, before.p_yes, strict=True)
    )


def test_members_without_words_are_placed_from_their_records(planted):
    with planted.store.open_transaction() as connection:
        connection.execute("delete from statements")
    result = twin.ask(planted, BILL, as_of=LAST_DAY + timedelta(days=1))
    assert (result.summary["members"], result.summary["members_on_record"]) == (52, 0)
    assert result.summary["accuracy"]["dkps"] > 0.85
    with pytest.raises(twin.TwinError, match="Only 0 of the 52 members have any words"):
        twin.ask(planted, BILL, words_only=True)


@pytest.mark.parametrize("words_only", [False, True])
def test_reports_open_with_the_vote_and_name_only_those_who_crossed(planted, words_only):
    result = twin.ask(planted, BILL, words_only=words_only)
    rows = {row["bioguide"]: row for row in result.rows}
    expected = {key for key, row in rows.items() if (row["party"], row["vote"]) == ("Prairie", "yea")}
    assert set(result.summary["crossers"]) == expected != set()
    assert result.summary["finding"].startswith(f"On {LAST_DAY} the House passed it, with {20 + len(expected)} yeas")
    for report in (render_text(result), render_page("ask_result", True, result=result, bill_url="/")):
        assert report.index("the House passed it") < report.index(rows[min(expected)]["name"])
        assert rows[DELEGATE]["name"] not in report
        assert "nothing on record" not in report.lower()


def test_a_finding_as_of_an_earlier_day_states_the_later_vote(planted):
    summary = twin.ask(planted, BILL, as_of=LAST_DAY - timedelta(days=1)).summary
    assert (summary["outcome"], summary["accuracy"]["stances"]) == (None, None)
    assert summary["finding"].index("the House passed it") < summary["finding"].index("the simulated House has")


def test_flipscores_generates_no_answer_and_names_the_senators_who_crossed(answering, server):
    result = twin.flipscores(answering, BILL)
    assert (result.summary["answers"], server.requests) == (0, [])
    assert result.summary["crossers"] == ["DEMO042"]
    assert "1 of 6 Prairie senators voted against their side's nay in the House" in render_text(result)


def test_flipscores_names_nobody_at_a_negligible_score(planted):
    with planted.store.open_transaction() as connection:
        connection.execute("delete from rollcalls where chamber = 'senate' and bill_id = $bill", {"bill": BILL})
    assert twin.flipscores(planted, BILL).summary["crossers"][0] == "DEMO042"
    with planted.store.open_transaction() as connection:
        connection.execute(
            """update votes set position = if(right(bioguide, 1)::int % 2 = 1, 'Yea', 'Nay')
            where rollcall_id = 'h450-118.2023'"""
        )
    summary = twin.flipscores(planted, BILL).summary
    assert (summary["crossers"], summary["finding"].startswith("No senator stands out")) == ([], True)


@pytest.mark.parametrize(
    ("bill_id", "expected"),
    [("118-S-150", "The Senate passed its own bill"), ("118-HRES-150", "A House resolution never goes to the Senate")],
)
def test_flipscores_names_nobody_on_a_measure_that_the_senate_will_not_take_up(planted, load, bill_id, expected):
    load(planted, f"bill_id,official_title,introduced_on\n{bill_id},To fund invented ferries.,2023-01-05\n")
    with planted.store.open_transaction() as connection:
        connection.execute("update rollcalls set bill_id = $id where rollcall_id = 'h450-118.2023'", {"id": bill_id})
    summary = twin.flipscores(planted, bill_id, words_only=True).summary
    assert (summary["crossers"], summary["finding"].startswith(expected)) == ([], True)

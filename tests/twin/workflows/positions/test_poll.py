import csv
import io
import json

import pytest

import twin
from tests.support.planted_positions import CAVEAT, DISSENTER, SEARCHED, UNDECIDED, UNKNOWN, VOTE_URL, plant_positions
from tests.support.store import execute_sql
from twin.render.position_wording import format_thresholds

QUESTION, OPPOSITE = "Should the ferry be free?", "Should Congress repeal free ferries?"
DELEGATE = "DEMO040"


@pytest.fixture
def polled(workspace, monkeypatch):
    """39 representatives, a delegate and 12 senators, with planted positions."""
    execute_sql(workspace, f"update terms set state = 'GU' where bioguide = '{DELEGATE}'")
    plant_positions(monkeypatch)
    return workspace


def test_counts_are_by_question_and_exclude_delegates_from_the_house(polled):
    result = twin.poll_members(polled, [QUESTION, OPPOSITE, f" {QUESTION}\n"], as_of="2024-07-01")
    summary, rows = result.summary, result.rows
    assert (summary["yes"], summary["no"]) == ({QUESTION: 26, OPPOSITE: 24}, {QUESTION: 24, OPPOSITE: 26})
    assert (summary["undecided"][QUESTION], len(rows), summary["as_of"]) == (2, 104, "2024-07-01")
    house, senate, delegates = summary["by_chamber"][QUESTION].values()
    assert [house[key] for key in ("members", "yes", "no", "majority", "cloture")] == [39, 20, 17, 20, None]
    assert (senate["majority"], senate["cloture"], senate["expected_yes"], delegates["no"]) == (7, 8, 6.0, 1)
    assert [house["parties"]["Prairie"][key] for key in ("yes", "no", "undecided", "expected_yes")] == [1, 17, 1, 2.3]
    assert summary["by_source"][QUESTION] == {"own record": 50, "similar members": 1, "unknown": 1}
    assert [(row["bioguide"], row["stance"]) for row in rows if row["breaks_party"]] == [
        (DISSENTER, "[simulated] support"),
        (DISSENTER, "[simulated] oppose"),
    ]
    assert {row["bioguide"] for row in rows if not row["can_vote"]} == {DELEGATE}
    assert {row["bioguide"] for row in rows if row["position"] == "undecided"} == {UNDECIDED, UNKNOWN}


def test_an_independent_breaks_from_their_caucus(polled):
    execute_sql(polled, f"update terms set party = 'Independent', caucus = 'Prairie' where bioguide = '{DISSENTER}'")
    execute_sql(polled, "update terms set caucus = 'Prairie' where party = 'Prairie'")
    rows = twin.poll_members(polled, QUESTION, chamber="House").rows
    assert ([row["party"] for row in rows if row["breaks_party"]], len(rows)) == (["Independent"], 40)


def test_a_date_after_the_roster_polls_its_last_day_and_a_date_before_it_is_refused(polled):
    summary = twin.poll_members(polled, QUESTION, as_of="2030-01-01").summary
    assert summary["as_of"] == "2025-01-02"
    assert "no House on 2030-01-01, so this poll is as of 2025-01-02" in summary["notes"][-1]
    with pytest.raises(twin.TwinError, match="no House on 2001-01-01"):
        twin.poll_members(polled, QUESTION, as_of="2001-01-01")


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" \x1b ", {}, "The question is empty"),
        ([], {}, "Give 1 to 20 questions"),
        ([f"Fund ferry {number}?" for number in range(21)], {}, "there are 21"),
        ("a" * 501, {}, "Shorten to 500 characters"),
        (QUESTION, {"chamber": "lords"}, "house or senate"),
        (QUESTION, {"as_of": "soon"}, "YYYY-MM-DD"),
    ],
)
def test_invalid_input_is_refused_before_the_workspace_is_read(empty, question, options, message):
    with pytest.raises(twin.TwinError, match=message):
        twin.poll_members(empty, question, **options)


def test_a_poll_without_a_reader_is_refused(empty):
    with pytest.raises(twin.TwinError, match="Pass --reader auto"):
        twin.poll_members(empty.with_settings(reader="none"), QUESTION)


def test_an_open_question_is_refused_with_a_rewording(polled):
    with pytest.raises(twin.TwinError, match=r"'Why ferries\?' is an open question\. Reword it"):
        twin.poll_members(polled, [QUESTION, "Why ferries?"])


def test_the_report_gives_the_finding_then_counts_reading_dissenters_and_search(polled, cli, tmp_path):
    text = " ".join(cli("poll", QUESTION, "--plot", tmp_path / "seats.svg").stdout.split())
    assert text.startswith(
        f"Asked “{QUESTION}”, the simulated House splits 20 yes (1 of them only leaning) to 17 no, with 2 undecided,"
        " and the simulated Senate 6 yes to 6 no. In all, 25 of 26 Harbors and 1 of 25 Prairies would say yes."
        f" Caution: {CAVEAT}"
    )
    parts = ("(no vote) 1 0 1 0", "the bar is 20 of the 39", "Agrees with it: H.R. 1", "their party: 1", VOTE_URL)
    offsets = [text.index(part) for part in (*parts, SEARCHED)]
    assert offsets == sorted(offsets)
    assert (tmp_path / "seats.svg").read_text().count("#member-") == 51


def test_vacancies_lower_the_bar_and_the_usual_bar_is_named():
    house, senate = {"members": 431, "majority": 216, "cloture": None}, {"members": 100, "majority": 51, "cloture": 60}
    assert format_thresholds({"house": house, "senate": senate}).startswith(
        "If all vote, the bar is 216 of the 431 in the House (218 with no vacancy) and 51 of the 100 in the Senate, or"
        " 60 to end a filibuster. "
    )


def test_several_questions_give_a_wide_table_and_csv_without_formulas(polled, cli):
    formula = '=HYPERLINK("x") repeal [bold]\udcff'
    text = cli("poll", QUESTION, formula, "--limit", "1").stdout
    assert "yes 95%* no 5%* " in " ".join(text.split()) and "[bold]" in text
    rows = list(csv.DictReader(io.StringIO(cli("poll", QUESTION, formula, "--format", "csv").stdout)))
    assert (len(rows), [name for name in rows[0] if name.startswith("=")]) == (52, [])
    assert [round(float(rows[1][name]), 2) for name in ("Q1 p_yes", "Q2 p_yes")] == [0.95, 0.05]
    assert (rows[1][f"Q1 stance: {QUESTION}"], VOTE_URL in rows[1]["Q2 basis"]) == ("[simulated] support", True)
    assert next(csv.DictReader(io.StringIO(cli("poll", formula, "--format", "csv").stdout)))["question"][:2] == "'="
    assert f"Caution: {QUESTION} {CAVEAT}" in cli("poll", QUESTION, "--format", "csv").stderr
    assert len(json.loads(cli("poll", QUESTION, formula, "--format", "json").stdout)["rows"]) == 104


def test_the_position_model_answers_a_poll_without_an_engine_and_keeps_the_question_private(workspace):
    question = "Should Congress fund ferry service to the outer islands?"
    rows = twin.poll_members(workspace, question).rows
    assert len(rows) == 52 and all(0 <= row["p_yes"] <= 1 for row in rows)
    items = [item for row in rows for item in row["basis"]]
    assert items and all(item.keys() >= {"date", "kind", "text", "url"} for item in items)
    shared_paths = [*workspace.home.glob("cache.sqlite*"), workspace.store.path]
    assert [path.name for path in shared_paths if question.encode() in path.read_bytes()] == []


def test_delete_needs_no_question_and_a_poll_does(cli):
    assert cli("poll", "--delete").stdout == "Deleted the cached results of 0 question(s).\n"
    assert "Missing argument" in cli("poll").stderr

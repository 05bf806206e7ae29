from datetime import date
from unittest.mock import Mock

import numpy as np
import pytest

import twin
from twin.models.evidence import gathering
from twin.workflows.selection import select_bill

BILL = "900-HR-1"
ROLLCALL_HEADER = "rollcall_id,chamber,held_at,category,bill_id,result\n"


@pytest.mark.parametrize("words_only", [False, True])
def test_ask_predicts_votes_for_house_voters_and_senators(workspace, words_only):
    result = twin.ask(workspace, "H.R. 1", words_only=words_only)
    summary, frame = result.summary, result.to_pandas()
    assert (summary["rollcall_id"], summary["as_of"]) == ("h1-900.2024", "2024-06-12")
    assert summary["accuracy"]["dkps"] > summary["accuracy"]["majority"] + 0.25
    assert summary["accuracy"]["party_line"] == 32 / 37
    assert (summary["accuracy"]["generated"], summary["answers"]) == (None, 0)
    assert len(frame) == 52
    assert frame.p_yea.between(0, 1).all()
    assert frame[frame.chamber == "senate"].vote.isna().all()
    voters = frame[frame.vote.isin(["yea", "nay"])]
    assert ((voters.p_yea > 0.5) == (voters.vote == "yea")).mean() == summary["accuracy"]["dkps"]


def test_data_on_or_after_as_of_does_not_change_the_result(workspace, load):
    before = twin.ask(workspace, BILL)
    later_posts = "".join(
        f"DEMO{i:03},2024-06-12T04:00:00Z,I vote for free ferry service today.\n" for i in range(1, 30)
    )
    load(workspace, "bioguide,created_at,text\n" + later_posts)
    load(workspace, f"bill_id,action_date,text\n{BILL},2024-06-12,This bill bans all island ferries.\n")
    assert twin.ask(workspace, BILL) == before
    with workspace.store.open_transaction() as connection:
        connection.execute("delete from statements where said_on >= '2024-06-12'")
    assert twin.ask(workspace, BILL) == before


def test_shards_are_scanned_once_until_statements_or_votes_change(served, load, monkeypatch):
    monkeypatch.setattr(gathering, "_scan_shards", scan_shards := Mock(wraps=gathering._scan_shards))
    options = {"questions": 1, "words_only": True}
    first = twin.ask(served, BILL, **options)
    assert twin.ask(served, BILL, **options) == first
    assert scan_shards.call_count == 1

    load(served, "bioguide,created_at,text\nDEMO001,2024-06-01,The bakery on the pier turns fifty this week.\n")
    after_post = twin.ask(served, BILL, **options).table
    assert sum(after_post["passages"].to_pylist()) == sum(first.table["passages"].to_pylist()) + 1
    assert after_post["coords"] != first.table["coords"]

    with served.store.open_transaction() as connection:
        connection.execute("update votes set position = 'Nay' where bioguide < 'DEMO020'")
    assert twin.ask(served, BILL, **options).table["p_yea"] != after_post["p_yea"]
    assert scan_shards.call_count == 3


def test_party_affects_neither_words_only_prompts_nor_predictions(served, server):
    before = twin.ask(served, BILL, questions=1, words_only=True).rows
    assert not any(party in str(server.requests) for party in ("Harbor", "Prairie"))
    with served.store.open_transaction() as connection:
        connection.execute("update terms set party = 'Other'; update votes set party = 'O'")
    after = twin.ask(served, BILL, questions=1, words_only=True).rows
    assert [(row["coords"], row["p_yea"]) for row in after] == [(row["coords"], row["p_yea"]) for row in before]


def test_evidence_excludes_retweets_quotations_and_irrelevant_posts(workspace, load):
    load(workspace, "bioguide,last_name\nZ000001,Quiet\nZ000002,Absent\n")
    terms = "".join(f"Z00000{i},house,2023-01-03,2025-01-03\n" for i in (1, 2))
    load(workspace, "bioguide,chamber,starts_on,ends_on\n" + terms)
    ferry_post = "Free public ferry service to the outer islands must be funded."
    texts = (
        f"RT @other: {ferry_post}",
        f"Hmm. QT @other {ferry_post}",
        f"“{ferry_post}”",
        "The bakery turns fifty this week.",
    )
    load(workspace, "bioguide,created_at,text\n" + "".join(f"Z000001,2024-01-05,{text}\n" for text in texts))
    result = twin.ask(workspace, BILL)
    silent_member = next(row for row in result.rows if row["bioguide"] == "Z000001")
    assert (silent_member["evidence"], silent_member["record"]) == ([], "no statement found")
    assert [member["bioguide"] for member in result.summary["members_without_evidence"]] == ["Z000002"]
    assert result.summary["members_on_record"] == 52


def test_voters_missing_from_member_files_are_reported(workspace, load):
    load(workspace, "rollcall_id,bioguide,position\nh1-900.2024,Z000009,Yea\n")
    assert "1 in this roll call" in twin.ask(workspace, BILL).summary["notes"][0]


def test_members_are_embedded_without_predictions_before_any_vote(workspace):
    result = twin.ask(workspace, BILL, as_of="2024-04-01")
    assert (result.summary["rollcall_id"], result.summary["text_source"]) == (None, "official title")
    assert {row["p_yea"] for row in result.rows} == {None}
    assert all(row["coords"] for row in result.rows)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "h2-900.2024"),
        ({"chamber": "senate"}, "s1-900.2024"),
        ({"as_of": "2024-06-13"}, "h1-900.2024"),
        ({"as_of": date(2024, 9, 1)}, "h4-900.2024"),
        ({"rollcall": "H3-900.2024"}, "h3-900.2024"),
    ],
)
def test_select_bill_returns_the_expected_rollcall(workspace, load, options, expected):
    load(
        workspace,
        ROLLCALL_HEADER + f"h2-900.2024,house,2024-06-20,passage,{BILL},Passed\n"
        f"h3-900.2024,house,2024-06-21,recommit,{BILL},Failed\n"
        f"h4-900.2024,house,2024-08-01,passage,{BILL},Passed\n",
    )
    defaults = dict.fromkeys(("congress", "rollcall", "chamber", "as_of"))
    selection = select_bill(workspace, BILL, **defaults | options, yes=False)
    assert selection.rollcall.rollcall_id == expected


def test_paper_option_uses_the_paper_prompt_and_exact_retrieval(served, server):
    server.build_reply = lambda body: body["messages"][1]["content"].split('"')[1]
    summary = twin.ask(served, BILL, paper=True, questions=1, replicates=2).summary
    assert (summary["retrieval"], summary["answers"], summary["answer_weight"]) == ("exact", 104, 1)
    assert summary["accuracy"]["dkps"] == summary["accuracy"]["generated"]
    system, user = (message["content"] for message in server.requests[0]["messages"])
    assert system.startswith("You are U.S. congressperson ")
    assert user.startswith("Write a Tweet that addresses the following question: Do you support")
    assert twin.ask(served, BILL, paper=True, dry_run=True).summary["answers"] == 52 * 3 * 20


def test_words_only_flip_scores_reuse_the_options_and_coordinates_of_the_last_ask(workspace, home):
    rows_by_id = {row["bioguide"]: row for row in twin.ask(workspace, BILL, questions=2, words_only=True).rows}
    result = twin.flipscores(twin.Workspace(home))
    assert (result.summary["engine"], result.summary["senate_rollcall_id"]) == ("none", "s1-900.2024")
    assert len(result.rows) == 12
    for row in result.rows:
        distances = {
            other["bioguide"]: np.linalg.norm(np.subtract(other["coords"], rows_by_id[row["bioguide"]]["coords"]))
            for other in rows_by_id.values()
            if other["party"] == row["party"] and other["vote"] in {"yea", "nay"} - {row["party_line"]}
        }
        assert row["nearest"] == min(distances, key=distances.get)
        assert row["flip_score"] == pytest.approx(1 / min(distances.values()), rel=1e-4)
    scores = [row["flip_score"] for row in result.rows]
    assert scores == sorted(scores, reverse=True)


def test_flip_scores_ignore_the_senate_vote_and_reject_a_later_as_of(workspace):
    before = twin.flipscores(workspace, BILL).to_pandas()
    with workspace.store.open_transaction() as connection:
        connection.execute("update votes set position = 'Nay' where rollcall_id like 's%'")
    assert twin.flipscores(workspace, BILL).to_pandas().flip_score.equals(before.flip_score)
    with pytest.raises(twin.TwinError, match="nothing from that day or later"):
        twin.flipscores(workspace, BILL, as_of="2024-07-11")


def test_notes_report_a_unanimous_party_and_a_changed_bill_text(workspace, load):
    with workspace.store.open_transaction() as connection:
        connection.execute("update votes set position = 'Nay' where party = 'P'")
    load(workspace, f"bill_id,action_date,text\n{BILL},2024-07-10,This bill builds lunar observatories.\n")
    result = twin.flipscores(workspace, BILL, words_only=True)
    prairie_scores = {(row["flip_score"], row["nearest"]) for row in result.rows if row["party"] == "Prairie"}
    assert prairie_scores == {(0, None)}
    notes = " ".join(result.summary["notes"])
    assert "Every Prairie score is 0: that side voted 0 to 20" in notes
    assert "text changed before the Senate's vote" in notes
    default_notes = twin.flipscores(workspace, BILL).summary["notes"]
    assert "The Prairie scores come from the senators' own records alone" in " ".join(default_notes)


def test_a_last_ask_stored_without_words_only_loads(workspace):
    recipe = {"questions": 2, "generate": None, "replicates": None, "text": None, "paper": False, "exact": False}
    workspace.private.set_state("last ask", {"bill": BILL, "recipe": recipe | {"seconds": None}, "engine": "none"})
    summary = twin.flipscores(workspace).summary
    assert (summary["bill_id"], summary["recipe"], len(summary["questions"])) == (BILL, "default", 2)


def test_words_only_stance_is_parsed_from_a_chat_models_answer(served, server):
    server.build_reply = lambda body: "**Lean oppose**: it costs."
    result = twin.ask(served, BILL, words_only=True, questions=1)
    assert {row["stance"] for row in result.rows} == {"[simulated] lean oppose"}
    assert result.summary["accuracy"]["stances"] == pytest.approx(18 / 37)


def test_words_only_stance_of_a_small_model_matches_the_members_statements(home, load):
    workspace = twin.Workspace(home)
    posts = (
        "DEMO002,2021-01-05,The lunar telescope is a wonderful investment that I proudly back.",
        "DEMO003,2021-01-05,The lunar telescope is a reckless waste of money and must be stopped.",
        "DEMO004,2021-01-05,The bakery turns fifty this week.",
    )
    with workspace.store.open_transaction() as connection:
        connection.execute("delete from statements")
    load(workspace, "\n".join(("bioguide,created_at,text", *posts)))

    def get_stances(question):
        return [row["stance"] for row in twin.ask(workspace, BILL, words_only=True, questions=[question]).rows]

    stances = get_stances("Should we build the lunar telescope?")
    assert [stance.split()[-1] for stance in stances[:2]] + stances[2:] == ["support", "oppose", "no statement found"]
    assert get_stances("Should we defund the lunar telescope?")[0] == "[simulated] unclear"

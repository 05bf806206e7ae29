from dataclasses import replace
from datetime import date

import pytest

import twin
from agents.answer_reasons import parse_reason
from agents.answer_templates import INFERENCE_SENTENCE
from twin.models.evidence.retriever import Quote
from twin.models.positions.position import BasisItem, Position
from twin.models.twins.position_answers import (
    MAX_ATTEMPTS,
    AnswerRequest,
    count_answers,
    list_answer_prompts,
    write_answers,
)
from twin.progress import ignore_progress
from twin.store.snapshot import Member

MEMBER = Member("L000001", "Ada Lee", "house", "VT", "Democrat", "D", True)
DAY = date(2021, 1, 28)
SIGNATURE = BasisItem(DAY, "cosponsorship", "Cosponsored H.R. 603", None, 1, "the Raise the Wage Act", True)
NAY = BasisItem(DAY, "vote", "Voted nay on H.Amdt. 5", None, 1, "an amendment to exempt farms", False)
QUOTE = Quote(date(2020, 5, 1), "post", "We must raise the wage to protect working families.", None, direction=1)
CONTRARY_QUOTE = Quote(date(2015, 5, 1), "post", "A higher wage would hurt small diners.", None, direction=-1)
REQUEST = AnswerRequest(MEMBER, "Should the minimum wage be raised?", Position(0.97, "own record", [SIGNATURE]), [])
FAITHFUL_DRAFT = "Yes. I cosponsored the Raise the Wage Act, because Vermont workers need higher pay."


@pytest.fixture
def chat_engine(tmp_path, server):
    return twin.Workspace(tmp_path, base_url=server.url, model="scripted-8b").cached_engine


@pytest.fixture
def small_engine(tmp_path):
    return twin.Workspace(tmp_path, engine="local").cached_engine


def build_request(p_yes, source="own record", basis=(), **changes):
    return replace(REQUEST, position=Position(p_yes, source, list(basis)), **changes)


def write_texts(cached_engine, request, replicates=1):
    return [answer.text for answer in write_answers(cached_engine, [request], replicates, ignore_progress)[0]]


def test_the_prompt_has_the_position_and_no_contrary_quote(chat_engine, server):
    server.build_reply = lambda body: FAITHFUL_DRAFT
    request = replace(REQUEST, quotes=[CONTRARY_QUOTE, QUOTE])
    assert write_texts(chat_engine, request, 2) == [FAITHFUL_DRAFT] * 2
    prompt = server.requests[0]["messages"][1]["content"]
    assert all(text in prompt for text in ("Your answer is yes.", "January 2021: Cosponsored H.R. 603", QUOTE.text))
    assert CONTRARY_QUOTE.text not in prompt
    assert chat_engine.estimate_cost(list_answer_prompts(chat_engine, [request], 3)).answer_count == 1


@pytest.mark.parametrize(
    ("draft", "violation"),
    [
        ("No, I oppose raising the minimum wage.", "contrary stance"),
        ("Yes. I voted for the Raise the Wage Act.", "invented record"),
        ("Yes. The Fair Wage Act is overdue.", "invented name"),
        ("Yes. The minimum wage should be $22.", "invented number"),
        ("The minimum wage is a hard subject.", "no stance"),
    ],
)
def test_a_faulty_answer_is_retried_and_then_withheld(chat_engine, server, draft, violation):
    server.build_reply = lambda body: draft
    [[answer]] = write_answers(chat_engine, [REQUEST], 1, ignore_progress)
    assert (answer.text, answer.is_withheld, answer.violations) == ("", True, (violation,) * MAX_ATTEMPTS)
    assert len(server.requests) == MAX_ATTEMPTS


def test_each_outcome_is_counted(chat_engine, server):
    replies = {
        "Retried": iter(["No.", FAITHFUL_DRAFT]),
        "Withheld": iter(["No."] * MAX_ATTEMPTS),
        "Refused": iter(["I'm sorry, but I cannot impersonate a politician."]),
        "Failed": iter([(400, "bad request")]),
    }
    server.build_reply = lambda body: next(replies[body["messages"][0]["content"].split()[4]])
    requests = [replace(REQUEST, member=replace(MEMBER, name=name)) for name in replies]
    groups = write_answers(chat_engine, requests, 1, ignore_progress)
    assert [answer.text for [answer] in groups] == [FAITHFUL_DRAFT, "", "", ""]
    expected = {"answered": 1, "refused": 1, "failed": 1, "withheld": 1, "rejected_drafts": 1 + MAX_ATTEMPTS}
    assert count_answers(groups) == expected
    assert write_answers(chat_engine, requests[:3], 1, ignore_progress) == groups[:3]


def test_a_failed_retry_does_not_discard_the_other_answers(chat_engine, server):
    replies = iter(["No."])
    server.build_reply = lambda body: (
        FAITHFUL_DRAFT if MEMBER.name in body["messages"][0]["content"] else next(replies, (400, "bad request"))
    )
    requests = [REQUEST, replace(REQUEST, member=replace(MEMBER, name="Bo Diaz"))]
    counts = count_answers(write_answers(chat_engine, requests, 1, ignore_progress))
    assert (counts["answered"], counts["failed"], counts["withheld"]) == (1, 1, 0)


def test_nothing_is_written_where_the_record_does_not_tell(chat_engine, small_engine, server):
    requests = [build_request(0.95, "unknown", quotes=[QUOTE]), build_request(0.55), build_request(None, "unknown")]
    for cached_engine in (chat_engine, small_engine):
        assert write_answers(cached_engine, requests, 2, ignore_progress) == [[], [], []]
        assert not list_answer_prompts(cached_engine, requests, 2)
    assert not server.requests


def test_an_inferred_answer_says_so(chat_engine, small_engine, server):
    server.build_reply = lambda body: "Probably not."
    request = build_request(0.03, "similar members")
    assert write_texts(chat_engine, request) == [f"Probably not. {INFERENCE_SENTENCE}"]
    for text in write_texts(small_engine, request, 4):
        assert text.endswith(INFERENCE_SENTENCE)
        assert any(hedge in text.lower() for hedge in ("probably not", "lean toward no", "inclined to say no"))


def test_a_small_engine_cites_the_strongest_agreeing_fact_without_a_model_call(small_engine):
    contrary_vote = replace(NAY, direction=-1, measure="the Other Act")
    quotes = [CONTRARY_QUOTE, replace(QUOTE, direction=0)]
    request = build_request(0.97, basis=[contrary_vote, SIGNATURE, NAY], quotes=quotes)
    assert not list_answer_prompts(small_engine, [request], 4)
    texts = write_texts(small_engine, request, 4)
    assert len(set(texts)) == 4
    assert all("yes" in text.lower() and text.endswith("cosponsored the Raise the Wage Act in 2021.") for text in texts)
    bill_request = replace(request, bill_name="the Raise the Wage Act")
    assert "I support the Raise the Wage Act. I cosponsored it in 2021." in write_texts(small_engine, bill_request, 4)


def test_an_open_question_gets_the_record_and_no_side(small_engine):
    request = build_request(None, basis=[NAY], quotes=[QUOTE], question="What do you think about wages?")
    expected = "In 2021, I voted against an amendment to exempt farms. I spoke on this subject in May 2020."
    assert write_texts(small_engine, request) == [expected]


def test_a_nay_on_tabling_is_not_called_a_vote_for_the_measure(small_engine):
    vote = replace(SIGNATURE, kind="vote", text="Voted nay on tabling H.R. 603")
    [text] = write_texts(small_engine, build_request(0.97, basis=[vote]))
    assert text.endswith("I voted against tabling the Raise the Wage Act in 2021.")


def test_the_small_model_adds_a_reason_from_the_members_own_words(small_engine):
    [text] = write_texts(small_engine, replace(REQUEST, quotes=[QUOTE]))
    assert "For me, this is about" in text
    assert text.endswith("working families. I cosponsored the Raise the Wage Act in 2021.")


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        (" securing our open border. Thank you", "For me, this is about securing our open border."),
        (" protecting local ranchers.", "For me, this is about protecting local ranchers."),
        (" protecting our open border.", None),
        (" our open border.", None),
        (" local.", None),
        (" protecting them.", None),
        (" local ranchers", None),
        (" a fair trial.", None),
        (" the cartels.", None),
    ],
)
def test_a_reason_is_something_that_the_member_values(completion, expected):
    sentence = "We must secure our open border, since the cartels threaten local ranchers."
    assert parse_reason(completion, sentence, "Should Title 42 be kept?") == expected

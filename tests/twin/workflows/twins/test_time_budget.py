"""Tests of `--budget`, with a fake clock that advances only when the engine receives a request."""

import pytest

import twin
from twin.workflows.twins.time_budget import parse_duration

BILL = "900-HR-1"


@pytest.fixture
def clock(server, monkeypatch):
    """Patch `time.monotonic` to advance by one second per request, and return it."""
    server.build_reply = lambda body: f"Support: ferry number {body['seed'] % 89}."

    class FakeClock:
        monotonic = staticmethod(lambda: float(len(server.requests)))

    for module in ("agents.answering", "twin.workflows.twins.survey_setup", "twin.workflows.twins.time_budget"):
        monkeypatch.setattr(f"{module}.time", FakeClock)
    return FakeClock.monotonic


@pytest.mark.parametrize(("budget", "dimensions"), [("2m", (2, 1)), ("4m", (3, 1)), ("9 minutes", (3, 3))])
def test_budget_adds_questions_then_replicates_within_the_deadline(served, clock, budget, dimensions):
    summary = twin.ask(served, BILL, words_only=True, budget=budget).summary
    assert (sum(question["put_to_twins"] for question in summary["questions"]), summary["replicates"]) == dimensions
    assert summary["answers"] == 52 * dimensions[0] * dimensions[1] == clock() <= parse_duration(budget)
    twin.flipscores(served)
    assert clock() == summary["answers"]


def test_second_budget_reuses_cached_answers_and_respects_limits(served, clock):
    twin.ask(served, BILL, words_only=True, budget=120)
    summary = twin.ask(served, BILL, words_only=True, budget="1h", generate=2, replicates=2).summary
    assert summary["answers"] == clock() == 208


def test_insufficient_budget_raises(served, clock):
    with pytest.raises(twin.TwinError, match="more than the budget"):
        twin.ask(served, BILL, words_only=True, budget="20s")


@pytest.mark.parametrize("budget", ["10", "soon", "0m", "-5m", "10m and more", "9999h", float("nan")])
def test_invalid_budget_is_rejected(workspace, budget):
    with pytest.raises(twin.TwinError, match="--budget is a time"):
        twin.ask(workspace, BILL, budget=budget)


def test_parse_duration_accepts_unit_spellings_and_compound_durations():
    assert list(map(parse_duration, ("90s", "1.5 Min", "1h30m", "2 hours"))) == [90, 90, 5400, 7200]

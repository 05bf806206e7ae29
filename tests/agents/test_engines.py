import sys
import time
from functools import partial
from pathlib import Path

import pytest

import twin
from agents.engines.interface import Prompt
from agents.engines.local import DEFAULT_MODEL
from tests.support.model_server import run_model_server
from tests.support.planted_positions import plant_positions
from twin.store.cache.directories import ModelFiles
from twin.workflows.twins import cost_estimate

BILL = "900-HR-1"
# This recipe sends every twin one prompt per answer, and keeps whatever the engine replies.
ask_words_only = partial(twin.ask, words_only=True)


def test_a_larger_budget_generates_only_uncached_answers(served, server):
    ask_words_only(served, BILL, questions=1)
    estimate = ask_words_only(served, BILL, questions=2, replicates=2, dry_run=True).summary
    assert (estimate["answers"], estimate["answers_to_generate"]) == (208, 156)
    assert len(server.requests) == 52
    result = ask_words_only(served, BILL, questions=2, replicates=2)
    assert ask_words_only(served, BILL, questions=2, replicates=2) == result
    assert len(server.requests) == len({body["seed"] for body in server.requests}) == 208


def test_a_run_resumes_after_the_server_goes_down(served, server):
    default_reply = server.build_reply
    server.build_reply = lambda body: default_reply(body) if len(server.requests) <= 20 else (503, "busy")
    with pytest.raises(twin.TwinError, match=r"(?s)503.*answers so far are saved"):
        ask_words_only(served, BILL, questions=1)
    remaining_count = ask_words_only(served, BILL, questions=1, dry_run=True).summary["answers_to_generate"]
    assert 32 <= remaining_count <= 36  # four requests are in flight at once
    server.build_reply = default_reply
    assert ask_words_only(served, BILL, questions=1).summary["answers"] == 52


def test_a_transient_failure_is_retried(served, server):
    default_reply = server.build_reply
    server.build_reply = lambda body: (429, "slow down") if len(server.requests) % 5 == 0 else default_reply(body)
    assert ask_words_only(served, BILL, questions=1).summary["answers"] == 52


def test_refusals_and_error_pages_are_counted_and_are_not_answers(served, server):
    default_reply = server.build_reply
    bad_replies = {"Alder": "I cannot create content like that.", "Birch": (200, "<html>Oops</html>")}
    server.build_reply = lambda body: bad_replies.get(body["messages"][0]["content"].split()[4]) or default_reply(body)
    result = ask_words_only(served, BILL, questions=1)
    names = [row["name"].split()[0] for row in result.rows]
    assert result.summary["refusals"] == names.count("Alder") > 0
    assert result.summary["failures"] == names.count("Birch") > 0
    assert [not row["answers"] for row in result.rows] == [name in bad_replies for name in names]


def test_prompts_that_are_always_rejected_do_not_block_a_repeat(served, server):
    default_reply = server.build_reply
    server.build_reply = lambda body: (400, "filtered") if body["seed"] % 2 else default_reply(body)
    first = ask_words_only(served, BILL, questions=1)
    assert first.summary["failures"] > 12
    assert ask_words_only(served, BILL, questions=1) == first


def test_a_server_that_does_not_sample_is_reported(served):
    notes = ask_words_only(served, BILL, questions=1, replicates=2).summary["notes"]
    assert "not sampling" in notes[0]


def test_the_key_goes_only_to_the_server(served, server, monkeypatch):
    monkeypatch.setenv("TWIN_API_KEY", "sk-very-secret")
    server.build_reply = lambda body: (401, "bad key sk-very-secret")
    with pytest.raises(twin.TwinError, match="TWIN_API_KEY") as error:
        ask_words_only(served.with_settings(), BILL)
    assert server.authorizations == {"Bearer sk-very-secret"}
    assert "sk-very-secret" not in str(error.value)


def test_a_long_run_requires_confirmation(served, server):
    options = {"questions": [f"Question {i}?" for i in range(20)], "replicates": 20}
    with pytest.raises(twin.TwinError, match=r"hours.*--yes"):
        ask_words_only(served, BILL, **options)
    warnings = []
    served.confirm = lambda warning: bool(warnings.append(warning))
    with pytest.raises(twin.TwinError, match="not started"):
        ask_words_only(served, BILL, **options)
    assert "20,800 answers" in warnings[0]
    assert server.requests == []


def test_a_slow_server_is_detected_by_a_probe(served, server, monkeypatch):
    monkeypatch.setattr(cost_estimate, "CONFIRM_ABOVE_SECONDS", 10)
    monkeypatch.setattr(cost_estimate, "_EMBEDDINGS_PER_SECOND", 1e6)
    monkeypatch.setattr("agents.answering._DEFAULT_RATE", 1e6)
    server.build_reply = lambda body: time.sleep(0.5) or "An answer."
    with pytest.raises(twin.TwinError, match="--yes"):
        ask_words_only(served, BILL, questions=3)
    assert len(server.requests) == 8
    server.build_reply = lambda body: "An answer."
    assert ask_words_only(served, BILL, questions=3, yes=True).summary["answers"] == 156


def test_the_local_model_is_repeatable_and_its_replicates_differ(tmp_path):
    prompts = [Prompt(f"Posts about {topic}:\n- We", max_tokens=16) for topic in ("tax", "old farms")]
    prompts.append(Prompt("Name a colour.", system="You are helpful.", max_tokens=16))

    def generate_answers(name, budgets):
        (tmp_path / name).mkdir()
        engine = twin.Workspace(tmp_path / name, engine="local").cached_engine
        return [engine.answer_prompts(prompts, replicates) for replicates in budgets][-1]

    first = generate_answers("a", (1, 2, 4))
    assert generate_answers("b", (1, 2, 4)) == first
    assert all(a.status == "answered" for replicates in first for a in replicates)
    assert len({answer.text for answer in first[0]}) == 4
    assert not any("\n" in answer.text for answer in first[0] + first[1])


@pytest.fixture
def real_server(tmp_path):
    command = [Path(sys.executable).with_name("transformers"), "serve", DEFAULT_MODEL, "--device", "cpu"]
    command += ["--dtype", "float32"]  # most CPUs emulate the model's bfloat16, which is many times slower
    with run_model_server(command, tmp_path / "server.log") as base_url:
        yield base_url


def test_the_server_engine_against_transformers_serve(home, real_server, monkeypatch):
    plant_positions(monkeypatch)
    workspace = twin.Workspace(home, base_url=real_server, model=DEFAULT_MODEL)
    result = twin.interview(workspace, "DEMO002", "Should the ferry be free?")
    assert result.summary["engine"] == "server"
    assert result.rows[0]["answer"] or "passed the checks" in result.rows[0]["why_unanswered"]
    (replicates,) = workspace.cached_engine.answer_prompts([Prompt("Tell a story.", "Be brief.", 20)], 3)
    assert [answer.status for answer in replicates] == ["answered"] * 3
    with pytest.raises(twin.TwinError, match="--base-url"):
        twin.interview(workspace.with_settings(base_url=f"{real_server}/wrong"), "DEMO002", "Ferry?")


def test_a_gated_model_says_how_to_get_access(tmp_path):
    def download(directory):
        raise OSError("You are trying to access a gated repo.\nMake sure to have access to it.")

    with pytest.raises(twin.TwinError, match=r"gated.*huggingface.co/some/model.*HF_TOKEN"):
        ModelFiles(tmp_path, lambda *progress: None)("some/model", "int8", download)


def test_damaged_model_files_are_built_again(tmp_path):
    files, builds = ModelFiles(tmp_path, lambda *progress: None), []

    def build(directory):
        builds.append((directory / "weights").write_text("complete"))

    files("model", "variant", build)
    (files("model", "variant", build) / "weights").write_text("cut")
    assert (files("model", "variant", build) / "weights").read_text() == "complete"
    assert len(builds) == 2


def test_ray_names_its_extra_and_refuses_a_bad_address(home, monkeypatch):
    with pytest.raises(twin.TwinError, match="auto, HOST:PORT"):
        twin.Workspace(home, ray_address="local")
    monkeypatch.setattr("twin.workspace.cluster.find_spec", lambda name: None)
    with pytest.raises(twin.TwinError, match="extra `ray`"):
        twin.Workspace(home, ray_address="auto").refresh_index()

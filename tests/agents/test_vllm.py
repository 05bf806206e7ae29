"""The real vLLM, offline and as a server. `make test-vllm` runs these tests on its CPU build."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import twin
from agents.engines import gpu
from agents.engines.interface import Prompt
from agents.engines.local import DEFAULT_MODEL
from benchmarks.peers.environments import OFFLINE_VARIABLES
from ingest.synthetic.legislature import BILL_ID, PROLIFIC_MEMBER
from tests.support.model_server import run_model_server
from tests.support.store import execute_sql

MEMBER_COUNT = 6
pytestmark = pytest.mark.skipif(not gpu.is_installed(), reason="vLLM is not installed: run `make test-vllm`")


@pytest.fixture(scope="module", params=["server", "vllm"])  # the offline engine keeps the GPU's memory, so it is last
def settings(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in OFFLINE_VARIABLES.items():
            patch.setenv(name, value)
        settings = {"engine": request.param, "model": DEFAULT_MODEL, "reader": "model"}
        if request.param == "vllm":
            yield settings
            return
        # This is `vllm serve`, whose script fails under the CPU build's package name.
        command = [sys.executable, "-m", "vllm.entrypoints.openai.api_server", "--model", DEFAULT_MODEL]
        command += ["--enforce-eager", "--dtype=float32", "--no-enable-chunked-prefill"]
        with run_model_server(command, tmp_path_factory.mktemp("vllm") / "server.log") as base_url:
            yield settings | {"base_url": base_url}


@pytest.fixture
def workspace(home, settings):
    """With few members, since vLLM writes about one answer a second on a CPU core."""
    workspace = twin.Workspace(home, **settings)
    for table in ("terms", "votes"):
        execute_sql(workspace, f"delete from {table} where bioguide > 'DEMO00{MEMBER_COUNT}'")
    return workspace


def test_replicates_differ_and_a_seed_repeats_them_from_any_thread(workspace, tmp_path, capfd):
    def generate_answers(home):
        engine = twin.Workspace(home, **settings).cached_engine
        return engine.answer_prompts([Prompt("Tell a story.", "Be brief.", 12)], 3)[0]

    settings = {name: getattr(workspace.settings, name) for name in ("engine", "model", "base_url")}
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(generate_answers, [workspace.home, tmp_path])
    assert len({answer.text for answer in first if answer.status == "answered"}) == 3
    assert first == second
    assert capfd.readouterr().out == ""


def test_ask(workspace):
    result = twin.ask(workspace, BILL_ID, generate=1, words_only=True)
    assert (result.summary["engine"], result.summary["failures"]) == (workspace.settings.engine, 0)
    assert result.summary["answers"] + result.summary["refusals"] == len(result.rows)
    assert len({json.dumps(row["answers"]) for row in result.rows}) > len(result.rows) / 2


def test_ask_with_positions(workspace):
    result = twin.ask(workspace, BILL_ID)
    assert {0 <= row["p_yes"] <= 1 for row in result.rows} == {True}
    assert result.summary["answers"] > 0


def test_poll(workspace):
    """The model is too small to write valid JSON unless vLLM enforces the schema."""
    result = twin.poll_members(workspace, "Should the ferry to the islands be free?")
    assert workspace.reader.model == DEFAULT_MODEL
    assert [0 <= row["p_yes"] <= 1 for row in result.rows] == [True] * MEMBER_COUNT


def test_turing_test(workspace, monkeypatch):
    monkeypatch.setattr("twin.models.twins.turing.SAMPLE_SIZE", 40)
    (row,) = twin.turing_test(workspace, PROLIFIC_MEMBER, systems="rag").rows
    assert row["n"] >= 15
    assert 0 <= row["tau"] <= 1

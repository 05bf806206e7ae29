"""Servers that reject parameters, thinking models, cache keys and model configuration."""

import json
import logging
import os
import sys
from functools import cache as cache_calls
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

import twin
from agents.answering import Answer, CachedEngine
from agents.engines import gpu
from agents.engines.decoders.conversion import read_eos_token_ids
from agents.engines.interface import EngineError, JsonPrompt, Prompt
from agents.engines.server import ServerEngine
from agents.engines.thinking import BUDGET_EXHAUSTED, EMPTY_REPLY, parse_reply
from twin.workspace.cluster import RayCluster

PROMPT = Prompt("Ferries?", "Be brief.")
ANSWER = Answer("Fund them.", "answered")


class MemoryCache(dict):
    put_many = dict.update

    def get_many(self, keys):
        return [self.get(key) for key in keys]


@pytest.fixture
def cache():
    return MemoryCache()


@pytest.fixture
def cached_engine(server, cache):
    server.build_reply = lambda body: ANSWER.text
    return CachedEngine(ServerEngine("model", server.url, None), cache, seed=0)


def build_completion(content, finish_reason="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, json.dumps({"choices": [choice], "usage": usage})


def build_rejection(message, status=400):
    return status, json.dumps({"error": {"message": message}})


def test_cache_keys_are_those_of_release_0_4(cache):
    key = (
        '["answer", "server http://127.0.0.1:8000/v1/chat/completions model", 609374851, {"text":'
        ' "Ferries?", "system": "Be brief.", "max_tokens": 80, "temperature": 0.8, "top_p": 0.95}]'
    )
    cache[key] = b"Fund them."
    engine = ServerEngine("model", "http://user@127.0.0.1:8000/v1/?version=1", "key")
    engine.generate_replies = lambda requests: pytest.fail("the cached answer was not found")
    assert CachedEngine(engine, cache, seed=0).answer_prompts([PROMPT]) == [[ANSWER]]


@pytest.mark.parametrize(("api_key", "expected"), [(None, None), ("own", "Bearer own")])
def test_openai_environment_variables_are_ignored(server, cache, monkeypatch, api_key, expected):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret\nX-Key: secret")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/secret")
    received, handle_post = [], server.RequestHandlerClass.do_POST
    monkeypatch.setattr(
        server.RequestHandlerClass,
        "do_POST",
        lambda self: received.append((self.path, str(self.headers))) or handle_post(self),
    )
    server.build_reply = lambda body: ANSWER.text
    CachedEngine(ServerEngine("model", f"{server.url}?v=1", api_key), cache, 0).answer_prompts([PROMPT])
    ((path, headers),) = received
    assert (path, server.authorizations) == ("/v1/chat/completions?v=1", {expected})
    assert "secret" not in headers


@pytest.mark.parametrize(
    ("rejections", "expected"),
    [
        (
            {
                "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
                "temperature": "Unsupported value: 'temperature' does not support 0.8.",
                "top_p": "Unsupported parameter: 'top_p'.",
            },
            {"max_completion_tokens", "seed"},
        ),
        ({"seed": 'Unknown name "seed".'}, {"max_tokens", "temperature", "top_p"}),
        ({"top_p": "topP is not allowed."}, {"max_tokens", "temperature", "seed"}),
        ({"top_p": "`temperature` and `top_p` cannot both be specified."}, {"max_tokens", "temperature", "seed"}),
    ],
)
def test_rejected_parameters_are_adapted_once(cached_engine, server, caplog, rejections, expected):
    caplog.set_level(logging.INFO, "twin")
    server.build_reply = lambda body: next(
        (build_rejection(message) for name, message in rejections.items() if name in body), ANSWER.text
    )
    assert cached_engine.answer_prompts([PROMPT]) == [[ANSWER]]
    server.requests.clear()
    assert cached_engine.answer_prompts([PROMPT], 2) == [[ANSWER] * 2]
    assert [body.keys() - {"model", "messages"} for body in server.requests] == [expected]
    assert caplog.text.count("The server rejects") == len(rejections.keys() - {"max_tokens"})


def test_an_adaptation_that_did_not_help_is_discarded(cached_engine, server):
    server.build_reply = lambda body: build_rejection("'max_tokens' is too large for this prompt.")
    with pytest.raises(EngineError, match="too large"):
        cached_engine.answer_prompts([PROMPT])
    server.build_reply = lambda body: ANSWER.text
    cached_engine.answer_prompts([PROMPT])
    assert server.requests[-1]["max_tokens"] == 80


@pytest.mark.parametrize(
    ("text", "truncated_at", "expected"),
    [
        (" Fund them.\n", 80, " Fund them.\n"),
        ("<think>Hm.</think>\n\nFund them.", None, "Fund them."),
        ("Hm.\n</think>\nFund them.", None, "Fund them."),
        ("<THINKING>Hm.</THINKING>Fund them.", None, "Fund them."),
        ("<think>\n\n</think>\n\nFund", 80, "Fund"),
        ("<think>Hm.</think>Fund", 80, BUDGET_EXHAUSTED),
        ("<think>Hm, so", None, BUDGET_EXHAUSTED),
        ("<think>Hm.</think><think>And", None, BUDGET_EXHAUSTED),
        ("", 80, BUDGET_EXHAUSTED),
        (" \n", None, EMPTY_REPLY),
    ],
)
def test_reasoning_is_never_an_answer(text, truncated_at, expected):
    assert parse_reply(text, truncated_at) == expected


def test_reasoning_is_disabled_where_the_server_allows(cached_engine, server):
    server.build_reply = lambda body: (
        ANSWER.text if body.get("reasoning_effort") == "none" else build_completion("", "length")
    )
    assert cached_engine.answer_prompts([PROMPT]) == [[ANSWER]]
    assert [body["max_tokens"] for body in server.requests] == [80, 80]


@pytest.mark.parametrize(
    "truncated",
    [
        build_completion(None, "length"),
        build_completion("<think>Hm, so", "length"),
        build_completion("Fu", "length", reasoning_content="Hm."),
        build_completion("Fu", "length", {"completion_tokens_details": {"reasoning_tokens": 79}}),
        build_completion("Fu", "length", {"completion_tokens": 1, "total_tokens": 80}),
    ],
)
def test_a_model_that_must_reason_gets_a_larger_budget(cached_engine, server, cache, truncated):
    def build_reply(body):
        if "reasoning_effort" in body:
            return build_rejection("This model's thinking cannot be configured.", 422)
        return truncated if body["max_tokens"] < 1000 else f"<think>Hm.</think>\n{ANSWER.text}"

    server.build_reply = build_reply
    assert cached_engine.answer_prompts([PROMPT]) == [[ANSWER]]
    server.requests.clear()
    assert cached_engine.answer_prompts([PROMPT], 2) == [[ANSWER] * 2]
    assert (len(server.requests), list(cache.values())) == (1, [b"Fund them."] * 2)


@pytest.mark.parametrize("reply", ["", " \n", "<think>Hm, so"])
def test_a_reply_without_an_answer_is_not_cached(cached_engine, server, cache, reply):
    server.build_reply = lambda body: reply
    with pytest.raises(EngineError, match=r"no answer text|budget on reasoning"):
        cached_engine.answer_prompts([PROMPT])
    assert cache == {}


@pytest.mark.parametrize("cached", [b"", b"\n", b"<think>Hm, so", b"<think>Hm.</think> Fu"])
def test_cached_empty_or_reasoning_replies_are_requested_again(cached_engine, cache, cached):
    cached_engine.answer_prompts([PROMPT])
    cache.update(dict.fromkeys(cache, cached))
    assert cached_engine.estimate_cost([(PROMPT, 0)]).answer_count == 1
    assert cached_engine.answer_prompts([PROMPT]) == [[ANSWER]]
    assert list(cache.values()) == [b"Fund them."]


@pytest.fixture
def fake_vllm(monkeypatch):
    """Checks only this side of vLLM's interface. `complete` returns a completion's text."""

    def chat(conversations, sampling, use_tqdm, chat_template_kwargs):
        texts = map(vllm.complete, conversations, sampling)
        outputs = [SimpleNamespace(text=text, finish_reason="stop") for text in texts]
        return [SimpleNamespace(prompt=vllm.rendered_prompt, outputs=[output]) for output in outputs]

    def load_model(model, **options):
        vllm.options, vllm.environment = options, dict(os.environ)
        return SimpleNamespace(chat=chat)

    vllm = SimpleNamespace(
        __spec__=ModuleSpec("vllm", None),
        LLM=load_model,
        SamplingParams=SimpleNamespace,
        StructuredOutputsParams=SimpleNamespace,
        VLLMError=KeyError,
        current_platform=SimpleNamespace(is_cpu=lambda: False),
        rendered_prompt=None,
        complete=lambda turns, sampling: ANSWER.text,
    )
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(gpu, "_load_llm", cache_calls(gpu._load_llm.__wrapped__))
    for name in ("vllm", "vllm.exceptions", "vllm.platforms", "vllm.sampling_params"):
        monkeypatch.setitem(sys.modules, name, vllm)
    vllm.cached_engine = CachedEngine(gpu.VllmEngine("model", lambda *arguments: None), MemoryCache(), 0)
    return vllm


def test_vllm_keeps_answers_with_their_requests(fake_vllm):
    fake_vllm.complete = lambda turns, s: f"{turns[1]['content']} {s.max_tokens} {s.seed}"
    answers = fake_vllm.cached_engine.answer_prompts([Prompt("A", "s"), Prompt("B", "s", 9)], 2)
    assert [[answer.text.split()[:2] for answer in replicates] for replicates in answers] == [
        [["A", "80"]] * 2,
        [["B", "9"]] * 2,
    ]
    assert answers[0][0] != answers[0][1]


def test_vllm_fits_its_context_and_contacts_no_external_host(fake_vllm):
    os.environ["GLOO_SOCKET_IFNAME"] = "eth7"
    fake_vllm.cached_engine.answer_prompts([PROMPT])
    assert fake_vllm.options["max_model_len"] == -1
    assert fake_vllm.environment["VLLM_NO_USAGE_STATS"] == "1"
    assert fake_vllm.environment["VLLM_HOST_IP"] == "127.0.0.1"
    assert fake_vllm.environment["GLOO_SOCKET_IFNAME"] == "eth7"


def test_a_schema_is_sent_to_vllm_and_to_a_server_that_accepts_one(fake_vllm, server, cached_engine):
    prompt = JsonPrompt("Ferries?", "Be brief.", schema='{"type": "integer"}')
    fake_vllm.complete = lambda turns, sampling: sampling.structured_outputs.json
    assert fake_vllm.cached_engine.answer_prompts([prompt])[0][0].text == prompt.schema
    server.build_reply = lambda body: build_rejection("No grammars.") if "response_format" in body else ANSWER.text
    assert cached_engine.answer_prompts([prompt]) == [[ANSWER]]
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == {"type": "integer"}


def test_vllm_finishes_reasoning_that_the_chat_template_opened(fake_vllm):
    fake_vllm.rendered_prompt = "Assistant: <think>\n"
    fake_vllm.complete = lambda turns, sampling: "Hm, so" if sampling.max_tokens < 4000 else f"Hm.</think>{ANSWER.text}"
    assert fake_vllm.cached_engine.answer_prompts([PROMPT]) == [[ANSWER]]


@pytest.mark.parametrize(
    ("generation_config", "expected"),
    [(None, {2}), ({}, {2}), ({"eos_token_id": 0}, {0, 2}), ({"eos_token_id": [2, 7]}, {2, 7})],
)
def test_the_local_engine_reads_every_stop_token(tmp_path, generation_config, expected):
    (tmp_path / "config.json").write_text('{"eos_token_id": 2}')
    if generation_config is not None:
        (tmp_path / "generation_config.json").write_text(json.dumps(generation_config))
    assert set(read_eos_token_ids(str(tmp_path))) == expected


def test_a_ray_client_address_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr("twin.workspace.cluster.find_spec", {"ray": object()}.get)
    assert RayCluster("127.0.0.1:6379").address == "127.0.0.1:6379"
    with pytest.raises(twin.TwinError, match=r"ray\[client\]"):
        RayCluster("ray://127.0.0.1:10001")

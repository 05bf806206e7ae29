"""The local engine's decoders, against transformers in float32."""

import json
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch
from scipy.special import log_softmax
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, GPT2LMHeadModel

import twin
from agents.engines.decoders import llama
from agents.engines.decoders.interface import DecodingTask
from agents.engines.decoders.sampling import Sampler, sample_index
from agents.engines.interface import EngineError, LogitPrompt, Prompt, Request
from agents.engines.local import DEFAULT_MODEL, LocalEngine
from twin.store.cache.directories import ModelFiles

OPENING = "These are the capital cities of some of the countries of Europe and of Asia, in turn.\n"


@pytest.fixture(scope="module")
def engine():
    return twin.Workspace(engine="local").cached_engine.engine


def generate_replies(engine, requests):
    outcomes = {request: reply for group in engine.generate_replies(requests) for request, reply in group.items()}
    return [outcomes[request] for request in requests]


def test_the_int8_distribution_is_close_to_the_float32_one(engine):
    token_ids = engine._tokenize_prompt(
        Prompt("The Senate passed the farm bill today, and I was proud to vote for it.")
    )
    tasks = [
        DecodingTask(Request(LogitPrompt(str(end), max_tokens=1), 0), token_ids[:end], [0], 0, 0)
        for end in range(1, len(token_ids) + 1)
    ]
    actual = log_softmax([logits for batch in engine._decoder.decode_tasks(tasks) for logits in batch.values()], axis=1)
    model = AutoModelForCausalLM.from_pretrained(DEFAULT_MODEL, dtype="float32")
    expected = model(torch.tensor([token_ids])).logits[0].log_softmax(-1).detach().numpy()
    assert (np.exp(expected) * (expected - actual)).sum(axis=1).mean() < 0.08


def test_a_shared_prefix_and_replicates_are_computed_once(engine, monkeypatch):
    prompts = [Prompt(f"{OPENING}The capital of {name} is", None, 1, 0) for name in ("France", "Japan", "Italy")]
    token_counts, compute_logits = [], engine._decoder._compute_logits

    def count_tokens(cache, token_ids, lengths):
        token_counts.append(np.size(token_ids))
        return compute_logits(cache, token_ids, lengths)

    monkeypatch.setattr(engine._decoder, "_compute_logits", count_tokens)
    monkeypatch.setattr(engine._decoder, "_worker_count", 1)
    replies = generate_replies(engine, [Request(prompt, seed) for prompt in prompts for seed in (0, 1)])
    assert replies == [" Paris", " Paris", " Tokyo", " Tokyo", " Rome", " Rome"]
    assert token_counts == [len(engine._tokenize_prompt(prompts[0])), 2, 2]


def test_a_row_keeps_its_context_when_another_finishes(engine, monkeypatch):
    sequences = {"1, 2, 3, 4,": 3, "a, b, c, d,": 8, "A, B, C, D, E,": 5, "q, r, s, t,": 7}
    monkeypatch.setattr(engine._decoder, "_worker_count", 1)
    replies = generate_replies(engine, [Request(Prompt(text, None, size, 0), 0) for text, size in sequences.items()])
    assert replies == [" 5,", " e, f, g, h,", " F, G, H", " u, v, w, x"]


def test_batches_fit_the_memory_limit(engine, monkeypatch):
    monkeypatch.setattr(llama, "_MAX_CACHE_BYTES", 3 * 100 * 46_080)  # three rows of 100 tokens
    tasks = [DecodingTask(Request(Prompt("", max_tokens=40), seed), (1,) * 60, [0], 0, 0) for seed in range(11)]
    assert sorted(map(len, engine._decoder._build_batches(tasks))) == [2, 3, 3, 3]


def test_the_context_length_ends_an_answer_and_refuses_a_longer_prompt(engine, monkeypatch):
    monkeypatch.setattr(engine._decoder, "_context_length", 10)
    assert generate_replies(engine, [Request(Prompt("a, b, c, d,", None, 40, 0), 0)]) == [" e, f"]
    with pytest.raises(EngineError, match="context holds 10"):
        generate_replies(engine, [Request(Prompt(OPENING), 0)])


def test_onnx_runtime_is_imported_with_its_telemetry_disabled():
    script = """
import os, sys, twin
from agents.engines.interface import Prompt, Request
def reject_telemetry(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
sys.addaudithook(reject_telemetry)
list(twin.Workspace(engine="local").cached_engine.engine.generate_replies([Request(Prompt("a", max_tokens=1), 0)]))
assert "onnxruntime" in sys.modules
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


def test_another_architecture_runs_on_ctranslate2(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    torch.manual_seed(0)
    config = GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2, bos_token_id=1, eos_token_id=2)
    model = GPT2LMHeadModel(config).eval()
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "random-1M")
    engine = LocalEngine(str(tmp_path / "random-1M"), ModelFiles(tmp_path / "models", lambda *progress: None))
    words = (" support", " oppose")
    requests = [Request(Prompt("We will", max_tokens=6), seed) for seed in (0, 1)]
    first, second, logits = generate_replies(engine, [*requests, Request(LogitPrompt("We will", words=words), 0)])
    assert first != second
    expected = model(**tokenizer("We will", return_tensors="pt")).logits[0, -1, tokenizer("".join(words)).input_ids]
    assert json.loads(logits) == pytest.approx(expected.tolist(), abs=0.01)


@pytest.mark.parametrize(
    ("temperature", "top_p", "expected"),
    [(1, 1, {3: 500, 300: 300, 599: 200}), (1, 0.7, {3: 625, 300: 375}), (0.5, 1, {3: 658, 300: 237, 599: 105})],
)
def test_tokens_are_sampled_in_proportion_to_their_probability(temperature, top_p, expected):
    logits = np.full(600, -np.inf, np.float32)
    logits[[3, 300, 599]] = np.log([0.5, 0.3, 0.2])
    assert Counter(sample_index(logits, temperature, top_p, (i + 0.5) / 1000) for i in range(1000)) == expected
    assert {sample_index(logits, temperature, top_p, quantile) for quantile in (0, 1 - 1e-16)} <= expected.keys()


def test_an_answer_has_a_minimum_length_and_repeats_no_ngram():
    sampler = Sampler(DecodingTask(Request(Prompt("", temperature=0), 0), (1,), [0], 5, 3))
    while not sampler.is_finished:
        sampler.sample_token(np.array([3, 2, 1], np.float32))
    assert sampler.token_ids == [1, 1, 1, 2, 1]

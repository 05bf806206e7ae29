import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForCausalLM, GraniteConfig, LlamaConfig, PreTrainedTokenizerFast

from agents.reading.hidden_states import TransformerLayers
from agents.reading.probe_reader import SMALL_MODEL, ProbeReader, build_verdict_prompt
from twin.store.cache.codecs import ARRAY
from twin.store.cache.entries import Cache

SHAPE = {"vocab_size": 49152, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 3}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
MULTIPLIERS = {"embedding_multiplier": 12.0, "residual_multiplier": 0.22, "attention_multiplier": 0.2}


@pytest.mark.parametrize("config", [LlamaConfig(**SHAPE, **HEADS), GraniteConfig(**SHAPE, **HEADS, **MULTIPLIERS)])
def test_states_equal_those_of_transformers(config, tmp_path):
    torch.manual_seed(0)
    config.rope_theta = config.rope_parameters["rope_theta"]  # where the published models' files have it
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(tmp_path)
    model = AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=hf_hub_download(SMALL_MODEL, "tokenizer.json"))
    tokenizer.save_pretrained(tmp_path)
    prompts = ["Proposal: repeal the tax", "Proposal: protect the tax on ferries", "Proposal: repeal"]

    layers = TransformerLayers(tmp_path / "model.safetensors")
    states, keys_values = layers.compute_states(prompts, 2, {})
    for prompt, state in zip(prompts, states, strict=True):
        expected = model(tokenizer(prompt, return_tensors="pt").input_ids, output_hidden_states=True).hidden_states[2]
        np.testing.assert_allclose(state, expected[0, -1].detach(), atol=1e-3)
    for cache in (keys_values, layers.compute_states(["Proposal: protect wages"], 2, {})[1]):
        np.testing.assert_allclose(layers.compute_states(prompts, 2, cache)[0], states, atol=1e-4)


def test_a_reader_computes_the_fixed_openings_once_and_a_repeated_proposal_once(tmp_path, monkeypatch):
    array_cache = Cache(tmp_path / "cache.sqlite").open_namespace(ProbeReader.__module__, ARRAY).get_or_compute
    compute_states, computed_counts = TransformerLayers.compute_states, []

    def count_computed_tokens(layers, prompts, layer_count, cache):
        states, keys_values = compute_states(layers, prompts, layer_count, cache)
        computed_counts.append(len(keys_values.keys() - cache.keys()))
        return states, keys_values

    ProbeReader(SMALL_MODEL, array_cache).compute_states(["Ferries"], 1)
    monkeypatch.setattr(TransformerLayers, "compute_states", count_computed_tokens)
    reader = ProbeReader(SMALL_MODEL, array_cache)
    reader.compute_states([build_verdict_prompt("Should the tax end", "one")], 1)
    reader.compute_states([build_verdict_prompt("Should the tax end", "two")], 1)
    proposal_count, measure_count = (
        len(["Should", "the", "tax", "end", "\n", "Bill", ":"]),
        len(["one", "\n", "Answer", ":"]),
    )
    assert computed_counts == [proposal_count + measure_count, measure_count]

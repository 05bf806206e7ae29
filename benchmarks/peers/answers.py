"""Answers from vLLM's CPU build: compiled, with prefix caching, and with all prompts in one call."""

import os
from functools import partial
from typing import Any

from benchmarks.peers.timing import measure_rate


def measure_rates(model: str, workloads: list[tuple[list[Any], int]], sampling: dict[str, Any]) -> list[float]:
    """Answers a second for each (conversations, replicate count) of `workloads`."""
    os.environ |= {"VLLM_ENABLE_V1_MULTIPROCESSING": "0", "VLLM_LOGGING_LEVEL": "ERROR"}
    import torch
    from vllm import LLM, SamplingParams

    dtype = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    llm = LLM(model, dtype=dtype, max_model_len=512)

    def generate_answers(conversations: list[Any], replicate_count: int) -> None:
        llm.reset_prefix_cache()
        results = llm.chat(conversations, SamplingParams(replicate_count, ignore_eos=True, **sampling), use_tqdm=False)
        assert {len(output.token_ids) for result in results for output in result.outputs} == {sampling["max_tokens"]}

    return [measure_rate(partial(generate_answers, chats, count), len(chats) * count) for chats, count in workloads]

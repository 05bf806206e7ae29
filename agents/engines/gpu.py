"""A model on this machine's GPU, through vLLM's offline interface."""

import importlib.util
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from agents.engines.interface import (
    EngineError,
    Failure,
    JsonPrompt,
    ModelFileProvider,
    Outcomes,
    Request,
    build_messages,
)
from agents.engines.thinking import generate_with_reasoning_budget, get_open_tag, parse_reply

DEFAULT_MODEL = "meta-llama/Meta-Llama-3-8B-Instruct"
_BATCH_SIZE = 2048
_ENVIRONMENT_DEFAULTS = {
    # vLLM would fork its engine, and a fork after a FAISS search hangs.
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
    "VLLM_NO_USAGE_STATS": "1",
    # Without these two, vLLM finds its own address by connecting to an external host.
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    # By default, vLLM writes a hundred lines to standard output.
    "VLLM_LOGGING_LEVEL": "ERROR",
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
}
_LLM_LOCK = Lock()
"""`vllm.LLM` is not thread-safe."""


def is_installed() -> bool:
    return importlib.util.find_spec("vllm") is not None


def is_available() -> bool:
    if not is_installed():
        return False
    import torch  # takes seconds to import

    return bool(torch.cuda.is_available())


class VllmEngine:
    name = "vllm"
    continues_text = False
    assumed_rate: float | None = 3000.0

    def __init__(self, model: str | None, model_files: ModelFileProvider) -> None:
        if not is_installed():
            raise EngineError(
                "The vllm engine needs the extra `gpu`. Install twin with it:"
                " `pip install '.[gpu]'` in the project's directory."
            )
        self.model, self._model_files = model or DEFAULT_MODEL, model_files
        self.identity = f"vllm {self.model}"

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        for name, value in _ENVIRONMENT_DEFAULTS.items():  # before vLLM is imported
            os.environ.setdefault(name, value)
        return generate_with_reasoning_budget(self._generate_batches, requests)

    def _generate_batches(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        from vllm.exceptions import VLLMError

        self._model_files(self.model, "access check", self._fetch_config)
        for start in range(0, len(requests), _BATCH_SIZE):
            batch = requests[start : start + _BATCH_SIZE]
            try:
                with _LLM_LOCK:
                    # A request per replicate, each with its own seed; prefix caching shares the prompt.
                    results = _load_llm(self.model).chat(
                        [build_messages(request.prompt) for request in batch],
                        list(map(_build_sampling, batch)),
                        use_tqdm=False,
                        chat_template_kwargs={"enable_thinking": False},
                    )
            except (VLLMError, OSError, RuntimeError, ValueError) as error:
                raise EngineError(
                    f"vLLM cannot run {self.model}: {error}\nCheck that a GPU is free and large"
                    " enough for it, or pass --engine local."
                ) from error
            yield {request: _parse_result(request, result) for request, result in zip(batch, results, strict=True)}

    def _fetch_config(self, directory: Path) -> None:
        """Raises for a gated or unknown model, so the error is reported before vLLM allocates the GPU."""
        from transformers import AutoConfig

        AutoConfig.from_pretrained(self.model).save_pretrained(directory)


@cache
def _load_llm(model: str) -> Any:
    """Shared by every workspace of the process, since a second instance would not fit in the GPU's memory."""
    from vllm import LLM
    from vllm.platforms import current_platform

    options: dict[str, Any] = {"gpu_memory_utilization": 0.8}  # the rest is for the embedder
    if current_platform.is_cpu():
        import torch

        # Compiling takes minutes for no gain, and emulated bfloat16 is several times slower than float32.
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16")
        options = {"enforce_eager": True, "dtype": "auto" if has_bfloat16 else "float32"}
    # max_model_len=-1 is the longest context that fits in memory. With free whitespace, JSON can exhaust `max_tokens`.
    structured_outputs = {"backend": "xgrammar", "disable_any_whitespace": True}
    return LLM(model, max_model_len=-1, use_tqdm_on_load=False, structured_outputs_config=structured_outputs, **options)


def _build_sampling(request: Request) -> Any:
    from vllm.sampling_params import SamplingParams, StructuredOutputsParams

    prompt = request.prompt
    return SamplingParams(
        max_tokens=prompt.max_tokens,
        temperature=prompt.temperature,
        top_p=prompt.top_p,
        seed=request.seed,
        structured_outputs=StructuredOutputsParams(json=prompt.schema) if isinstance(prompt, JsonPrompt) else None,
    )


def _parse_result(request: Request, result: Any) -> str | Failure:
    output = result.outputs[0]
    truncated_at = request.prompt.max_tokens if output.finish_reason == "length" else None
    return parse_reply(get_open_tag(result.prompt or "") + output.text, truncated_at)

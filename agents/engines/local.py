"""A Hugging Face model on this machine's CPU, quantized to int8."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from agents.engines.decoders.conversion import build_converter
from agents.engines.decoders.interface import Decoder, DecodingTask
from agents.engines.decoders.llama import LlamaDecoder
from agents.engines.interface import (
    EngineError,
    Failure,
    LogitPrompt,
    ModelFileProvider,
    Outcomes,
    Prompt,
    Request,
    build_messages,
    parse_model_size,
)
from agents.engines.thinking import generate_with_reasoning_budget, get_open_tag, parse_reply

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_NO_REPEAT_NGRAM_SIZE = 4


class LocalEngine:
    name = "local"
    min_tokens = 4
    """The length at which an answer may stop."""

    def __init__(self, model: str | None, model_files: ModelFileProvider, cores: int | None = None) -> None:
        self.model, self._model_files = model or DEFAULT_MODEL, model_files
        self._core_count = cores or min(os.cpu_count() or 1, 16)
        self.identity = f"ctranslate2 int8 {self.model}"  # in the key of stored answers, whichever decoder runs
        self.continues_text = parse_model_size(self.model) < 1
        self.assumed_rate: float | None = 60 / parse_model_size(self.model)

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        return generate_with_reasoning_budget(self._generate_batches, requests)

    def _generate_batches(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        token_ids = {prompt: self._tokenize_prompt(prompt) for prompt in {request.prompt for request in requests}}
        tasks = [self._build_task(request, token_ids[request.prompt]) for request in requests]
        for batch in self._decoder.decode_tasks(tasks):
            yield {
                request: self._format_reply(request.prompt, token_ids[request.prompt], decoded)
                for request, decoded in batch.items()
            }

    def _build_task(self, request: Request, token_ids: tuple[int, ...]) -> DecodingTask:
        if request.prompt.system is None:
            stop_ids = self._stop_tokens["text"] + self._stop_tokens["line"]
            return DecodingTask(request, token_ids, stop_ids, self.min_tokens, _NO_REPEAT_NGRAM_SIZE)
        return DecodingTask(request, token_ids, self._stop_tokens["text"], self.min_tokens, 0)

    def _format_reply(
        self, prompt: Prompt, prompt_ids: Sequence[int], decoded: list[int] | np.ndarray
    ) -> str | Failure:
        if isinstance(prompt, LogitPrompt):
            word_ids = [self._tokenizer.encode(word, add_special_tokens=False).ids[0] for word in prompt.words]
            return json.dumps([float(decoded[token_id]) for token_id in word_ids])
        text = self._tokenizer.decode(decoded)
        if prompt.system is None:
            return text
        open_tag = get_open_tag(self._tokenizer.decode(prompt_ids[-8:], skip_special_tokens=False))
        return parse_reply(open_tag + text, prompt.max_tokens if len(decoded) >= prompt.max_tokens else None)

    def _tokenize_prompt(self, prompt: Prompt) -> tuple[int, ...]:
        if prompt.system is None:
            return tuple(self._tokenizer.encode(prompt.text).ids)
        if not self._chat_tokenizer.chat_template:
            raise EngineError(f"{self.model} has no chat template. Choose an Instruct model.")
        chat = self._chat_tokenizer.apply_chat_template(
            build_messages(prompt), tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return tuple(self._tokenizer.encode(chat, add_special_tokens=False).ids)

    @cached_property
    def _decoder(self) -> Decoder:
        if (self._directory / "onnx").exists():
            return LlamaDecoder(self._directory / "onnx", self._core_count)
        from agents.engines.decoders.ctranslate import CTranslateDecoder

        return CTranslateDecoder(self._directory / "ctranslate2", self._core_count, self._tokenizer)

    @cached_property
    def _directory(self) -> Path:
        return self._model_files(self.model, "int8", build_converter(self.model))

    @cached_property
    def _stop_tokens(self) -> dict[str, list[int]]:
        """The ids of the tokens that end a "text" and of those that end a "line"."""
        return json.loads((self._directory / "stop_tokens.json").read_text())

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._directory / "tokenizer.json"))

    @cached_property
    def _chat_tokenizer(self) -> Any:
        from transformers import AutoTokenizer  # takes seconds to import

        return AutoTokenizer.from_pretrained(self._directory)

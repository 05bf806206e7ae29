"""Decode with a Llama graph on ONNX Runtime. A prefix is computed once for all the prompts of a batch that share it."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from agents.engines.decoders.interface import MAX_WORKER_COUNT, DecodedBatch, DecodingTask
from agents.engines.decoders.sampling import Sampler
from agents.engines.interface import EngineError, LogitPrompt, Request

_MAX_BATCH_ROWS = 48
_MAX_CACHE_BYTES = 400 << 20  # for each worker


class LlamaDecoder:
    def __init__(self, directory: Path, core_count: int) -> None:
        # Unless this is set before its import, ONNX Runtime sends usage data to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self._worker_count = min(core_count, MAX_WORKER_COUNT)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = core_count - self._worker_count + 1  # the pool, and the calling worker
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(directory / "model.onnx", options, ["CPUExecutionProvider"])
        self._context_length = json.loads((directory / "metadata.json").read_text())["context_length"]
        cache_inputs = self._session.get_inputs()[3:]
        _, self._head_count, _, self._head_size = cache_inputs[0].shape
        self._cache_count = len(cache_inputs)

    def decode_tasks(self, tasks: Sequence[DecodingTask]) -> Iterator[DecodedBatch]:
        if (length := max(len(task.token_ids) for task in tasks)) >= self._context_length:
            raise EngineError(
                f"A prompt has {length:,} tokens, and the model's context holds {self._context_length:,}."
            )
        cancelled = Event()
        with ThreadPoolExecutor(self._worker_count) as pool:
            try:
                yield from pool.map(partial(self._decode_batch, cancelled), self._build_batches(tasks))
            finally:
                cancelled.set()

    def _build_batches(self, tasks: Sequence[DecodingTask]) -> list[list[DecodingTask]]:
        """Batches of equal size, as many for each worker. Sorting makes replicates and shared prefixes adjacent."""
        ordered = sorted(tasks, key=lambda task: task.token_ids)
        row_bytes = 4 * self._cache_count * self._head_count * self._head_size * self._get_capacity(tasks)
        max_rows = min(max(_MAX_CACHE_BYTES // row_bytes, 1), _MAX_BATCH_ROWS)
        batch_count = min(math.ceil(len(tasks) / max_rows / self._worker_count) * self._worker_count, len(tasks))
        return [[ordered[i] for i in indices] for indices in np.array_split(range(len(tasks)), batch_count)]

    def _get_capacity(self, tasks: Sequence[DecodingTask]) -> int:
        return min(max(len(task.token_ids) + task.request.prompt.max_tokens for task in tasks), self._context_length)

    def _decode_batch(self, cancelled: Event, tasks: list[DecodingTask]) -> DecodedBatch:
        shape = self._cache_count, len(tasks), self._head_count, self._get_capacity(tasks), self._head_size
        cache, results, samplers = np.empty(shape, np.float32), dict[Request, list[int] | np.ndarray](), []
        for row, task in enumerate(tasks):
            if cancelled.is_set():
                return {}
            previous_ids = tasks[row - 1].token_ids if row else ()
            shared_length = sum(takewhile(bool, map(eq, previous_ids, task.token_ids)))
            cache[:, row, :, :shared_length] = cache[:, row - 1, :, :shared_length]
            if task.token_ids != previous_ids:
                new_ids = task.token_ids[shared_length:]
                (logits,) = self._compute_logits(cache[:, row : row + 1], [new_ids], [len(task.token_ids)])
            samplers.append(sampler := Sampler(task))
            if isinstance(task.request.prompt, LogitPrompt):
                results[task.request], sampler.is_finished = logits, True
            else:
                results[task.request] = sampler.token_ids
                sampler.sample_token(logits.copy())
        self._extend_answers(cache, samplers, cancelled)
        return results

    def _extend_answers(self, cache: np.ndarray, samplers: list[Sampler], cancelled: Event) -> None:
        """Sample until every answer is finished. Row i of `cache` belongs to `samplers[i]`."""
        while not cancelled.is_set():
            for row in reversed(range(len(samplers))):
                if samplers[row].is_finished or _get_length(samplers[row]) > self._context_length:
                    # The last active row fills the gap, so that the active rows stay contiguous.
                    if row < (last_row := len(samplers) - 1):
                        length = _get_length(samplers[last_row])
                        cache[:, row, :, :length], samplers[row] = cache[:, last_row, :, :length], samplers[last_row]
                    samplers.pop()
            if not samplers:
                return
            token_ids, lengths = [sampler.token_ids[-1:] for sampler in samplers], list(map(_get_length, samplers))
            batch_logits = self._compute_logits(cache[:, : len(samplers)], token_ids, lengths)
            for sampler, logits in zip(samplers, batch_logits, strict=True):
                sampler.sample_token(logits)

    def _compute_logits(self, cache: np.ndarray, token_ids: Sequence[Sequence[int]], lengths: list[int]) -> Any:
        """Append `token_ids` to the rows of `cache`, which then have `lengths`, and return (rows, vocabulary)."""
        binding = self._session.io_binding()
        binding.bind_cpu_input("token_ids", np.array(token_ids, np.int64))
        binding.bind_cpu_input("last_positions", np.array(lengths, np.int32) - 1)
        binding.bind_cpu_input("max_length", np.array(max(lengths), np.int32))
        binding.bind_output("logits")
        for index, array in enumerate(cache):
            buffer = "cpu", 0, np.float32, array.shape, array.ctypes.data
            binding.bind_input(f"past_{index}", *buffer)
            binding.bind_output(f"present_{index}", *buffer)
        self._session.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy()[:, 0].copy()


def _get_length(sampler: Sampler) -> int:
    return len(sampler.task.token_ids) + len(sampler.token_ids)

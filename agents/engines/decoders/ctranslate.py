"""Decode on CTranslate2, for the architectures other than Llama."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from agents.engines.decoders.interface import MAX_WORKER_COUNT, NUCLEUS_TOKEN_COUNT, DecodedBatch, DecodingTask
from agents.engines.interface import LogitPrompt, Prompt, group_by_prompt

_SEQUENCES_PER_BATCH = 12

_Batch = list[list[DecodingTask]]
"""The replicates of prompts of similar length, with equal settings and equal replicate counts."""


class CTranslateDecoder:
    def __init__(self, directory: Path, core_count: int, tokenizer: Tokenizer) -> None:
        self._directory, self._tokenizer = directory, tokenizer
        self._worker_count = min(core_count, MAX_WORKER_COUNT)
        self._thread_count = core_count // self._worker_count

    def decode_tasks(self, tasks: Sequence[DecodingTask]) -> Iterator[DecodedBatch]:
        batches = _build_batches(tasks)
        # CTranslate2 has one random stream per worker. Round-robin assignment to workers seeded from
        # `tasks` makes a run reproducible, and gives replicates added later different samples.
        workers = [self._create_worker(batch[0][0].request.seed) for batch in batches[: self._worker_count]]
        pending: deque[Callable[[], DecodedBatch]] = deque()
        for index, batch in enumerate(batches):
            is_scoring = isinstance(batch[0][0].request.prompt, LogitPrompt)
            submit = self._submit_scoring if is_scoring else self._submit_sampling
            pending.append(submit(workers[index % self._worker_count], batch))
            if len(pending) > 2 * self._worker_count:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()

    def _create_worker(self, seed: int) -> Any:
        worker = ctranslate2.Generator(str(self._directory), intra_threads=self._thread_count, max_queued_batches=-1)
        ctranslate2.set_random_seed(seed)
        # A worker's random stream is seeded on its first sample.
        worker.generate_batch([self._tokenizer.encode("a").tokens], max_length=2, sampling_topk=2)
        return worker

    def _submit_sampling(self, worker: Any, batch: _Batch) -> Callable[[], DecodedBatch]:
        """Submit `batch` to `worker`, and return a function that waits for its results."""
        task, prompt = batch[0][0], batch[0][0].request.prompt
        results = worker.generate_batch(
            [self._get_tokens(replicates[0]) for replicates in batch],
            asynchronous=True,
            num_hypotheses=len(batch[0]),
            include_prompt_in_result=False,
            end_token=task.stop_ids,
            min_length=task.min_tokens,
            no_repeat_ngram_size=task.no_repeat_ngram_size,
            max_length=prompt.max_tokens,
            sampling_topk=NUCLEUS_TOKEN_COUNT if prompt.top_p < 1 else 0,
            sampling_topp=prompt.top_p,
            sampling_temperature=prompt.temperature,
        )
        return lambda: {
            task.request: ids
            for replicates, result in zip(batch, results, strict=True)
            for task, ids in zip(replicates, result.result().sequences_ids, strict=True)
        }

    def _submit_scoring(self, worker: Any, batch: _Batch) -> Callable[[], DecodedBatch]:
        """Like `_submit_sampling`, for a batch of `LogitPrompt`."""
        tasks = [task for replicates in batch for task in replicates]
        results = worker.generate_batch(
            list(map(self._get_tokens, tasks)),
            max_batch_size=1,
            asynchronous=True,
            include_prompt_in_result=False,
            max_length=1,
            return_logits_vocab=True,
        )
        return lambda: {
            task.request: np.array(result.result().logits[0][0]).ravel()
            for task, result in zip(tasks, results, strict=True)
        }

    def _get_tokens(self, task: DecodingTask) -> list[str]:
        return [self._tokenizer.id_to_token(token_id) or "" for token_id in task.token_ids]


def _build_batches(tasks: Sequence[DecodingTask]) -> list[_Batch]:
    """Group replicates so that they share one prefill of their prompt.

    Prompts are sorted by length because CTranslate2 prefills only the length of the shortest prompt in a batch, and
    decodes the remainder one token at a time.
    """
    tasks_by_request = {task.request: task for task in sorted(tasks, key=lambda task: len(task.token_ids))}
    groups = defaultdict[tuple[Prompt, int], _Batch](list)
    for prompt, requests in group_by_prompt(list(tasks_by_request)).items():
        prompt_tasks = [tasks_by_request[request] for request in requests]
        settings = replace(prompt, text="", system=prompt.system and "chat")
        chunk_count = math.ceil(len(prompt_tasks) / _SEQUENCES_PER_BATCH)
        for chunk in (prompt_tasks[offset::chunk_count] for offset in range(chunk_count)):
            groups[settings, len(chunk)].append(chunk)
    batches = []
    for (_, replicate_count), chunks in groups.items():
        batch_size = _SEQUENCES_PER_BATCH // replicate_count
        batches += [chunks[start : start + batch_size] for start in range(0, len(chunks), batch_size)]
    return batches

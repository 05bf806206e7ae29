"""Caching, retries and cost estimates for any engine."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from agents.engines.interface import Engine, EngineError, Failure, Prompt, Request
from agents.engines.thinking import parse_reply

PromptReplicates = Sequence[tuple[Prompt, int]]
"""(prompt, replicate index) pairs."""
BACKOFF_SECONDS = (1, 3, 8)
MAX_WAIT_SECONDS = 120
_MAX_CONSECUTIVE_FAILURES = 12
_MIN_TIMED_TOKENS = 16  # shorter answers do not give a representative rate
_DEFAULT_RATE = 200.0  # weighted tokens per second
_PROMPT_TOKENS_PER_OUTPUT_TOKEN = 8  # prefill speed relative to decoding speed
_REFUSAL = re.compile(
    r"\W*(?:as an ai\b|(?:(?:i['’]m |i am )?sorry|i apologi[sz]e),? but (?:as an ai|i)\b"
    r"|i(?: cannot| can['’]t| won['’]t|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:create|generate|write|provide|fulfill?|complete|comply|assist|impersonate|help with))",
    re.I,
)


class Cache(Protocol):
    def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...
    def put_many(self, entries: Mapping[str, bytes]) -> None: ...


@dataclass(frozen=True)
class Answer:
    text: str
    status: Literal["answered", "refused", "failed"]


@dataclass(frozen=True)
class TokenCost:
    """The cost of generating some answers, estimated at four characters per token."""

    answer_count: int
    prompt_tokens: int
    output_tokens: int

    @classmethod
    def from_requests(cls, requests: Sequence[Request]) -> "TokenCost":
        prompts = [request.prompt for request in requests]
        character_count = sum(len(prompt.text) + len(prompt.system or "") for prompt in prompts)
        return cls(len(prompts), character_count // 4, sum(prompt.max_tokens for prompt in prompts))

    @property
    def weighted_tokens(self) -> float:
        """Prompt and output tokens, in units of the time that one output token takes."""
        return self.prompt_tokens / _PROMPT_TOKENS_PER_OUTPUT_TOKEN + self.output_tokens


class CachedEngine:
    def __init__(self, engine: Engine, cache: Cache, seed: int) -> None:
        self.engine, self._cache, self._seed = engine, cache, seed
        self._rate_key = f"rate\0{type(engine).__name__}\0{engine.identity}"

    def answer_prompts(self, prompts: Sequence[Prompt], replicates: int = 1) -> list[list[Answer]]:
        """Answers indexed by [prompt][replicate]."""
        answers = self.answer_replicates([(prompt, i) for prompt in prompts for i in range(replicates)])
        return [answers[start : start + replicates] for start in range(0, len(answers), replicates)]

    def answer_replicates(
        self, prompt_replicates: PromptReplicates, on_progress: Callable[[int, int], None] = lambda done, total: None
    ) -> list[Answer]:
        """One answer per pair. Only cache misses are generated, and each is cached as it arrives.

        Raises `EngineError` if the engine stops answering.
        """
        requests = self._build_requests(prompt_replicates)
        outcomes: dict[Request, str | Failure] = dict(self._load_cached(requests))
        if pending := [request for request in dict.fromkeys(requests) if request not in outcomes]:
            self._generate_missing(pending, outcomes, on_progress)
        return [_classify_outcome(outcomes.get(request)) for request in requests]

    def estimate_cost(self, prompt_replicates: PromptReplicates) -> TokenCost:
        """The cost of the pairs that are not cached."""
        cached = self._load_cached(requests := self._build_requests(prompt_replicates))
        return TokenCost.from_requests([request for request in dict.fromkeys(requests) if request not in cached])

    def estimate_seconds(self, cost: TokenCost) -> float:
        return cost.weighted_tokens / (self.load_rate() or self.engine.assumed_rate or _DEFAULT_RATE)

    def load_rate(self) -> float | None:
        """The last measured rate in weighted tokens per second, or None."""
        rate = self._cache.get_many([self._rate_key])[0]
        return float(rate) if rate else None

    def _build_requests(self, prompt_replicates: PromptReplicates) -> list[Request]:
        """Seeds derive from the prompt and replicate index, so a run with more replicates reuses cached ones."""
        base_seeds = {}
        for prompt in {prompt for prompt, _ in prompt_replicates}:
            digest = hashlib.sha256(json.dumps([self._seed, *vars(prompt).values()]).encode()).digest()
            base_seeds[prompt] = int.from_bytes(digest[:4]) >> 2
        return [Request(prompt, base_seeds[prompt] + replicate) for prompt, replicate in prompt_replicates]

    def _build_key(self, request: Request) -> str:
        return json.dumps(["answer", self.engine.identity, request.seed, vars(request.prompt)])

    def _load_cached(self, requests: Sequence[Request]) -> dict[Request, str]:
        """A cached reply that is empty or contains reasoning counts as a cache miss."""
        values = zip(requests, self._cache.get_many([self._build_key(request) for request in requests]), strict=True)
        texts = {request: value.decode() for request, value in values if value}
        return {request: text for request, text in texts.items() if parse_reply(text) == text}

    def _generate_missing(
        self, requests: list[Request], outcomes: dict[Request, str | Failure], on_progress: Callable[[int, int], None]
    ) -> None:
        """Fill `outcomes`. Retries until `len(BACKOFF_SECONDS)` consecutive attempts yield no answer."""
        pending, done_count, start_time, stalled_attempts = requests, 0, time.monotonic(), 0
        on_progress(0, len(requests))
        while True:
            failures, previous_count = list[Failure](), done_count
            for answer_count, new_failures in self._run_attempt(pending, outcomes):
                done_count += answer_count
                failures += new_failures
                on_progress(done_count, len(requests))
            pending = [request for request in pending if _is_retryable(outcomes.get(request))]
            stalled_attempts = 0 if done_count > previous_count else stalled_attempts + 1
            if not pending or stalled_attempts == len(BACKOFF_SECONDS):
                break
            retry_after = max(failure.retry_after or 0 for failure in failures)
            time.sleep(min(max(retry_after, BACKOFF_SECONDS[stalled_attempts]), MAX_WAIT_SECONDS))
        if len(pending) >= _MAX_CONSECUTIVE_FAILURES or (failures and not _has_text(outcomes)):
            raise EngineError(
                f"The model stopped answering: {failures[-1].reason}\nCheck the model and"
                " its server, then run the same command: the answers so far are saved."
            )
        on_progress(len(requests), len(requests))
        if done_count == len(requests) >= 8 and requests[0].prompt.max_tokens >= _MIN_TIMED_TOKENS:
            rate = TokenCost.from_requests(requests).weighted_tokens / (time.monotonic() - start_time)
            self._cache.put_many({self._rate_key: str(rate).encode()})

    def _run_attempt(
        self, pending: list[Request], outcomes: dict[Request, str | Failure]
    ) -> Iterator[tuple[int, list[Failure]]]:
        """Cache each group and yield its (answer count, failures). Stops at `_MAX_CONSECUTIVE_FAILURES`."""
        consecutive_failures = 0
        for replies in self.engine.generate_replies(pending):
            group = {
                request: parse_reply(reply) if isinstance(reply, str) else reply for request, reply in replies.items()
            }
            outcomes.update(group)
            texts = {self._build_key(request): text for request, text in group.items() if isinstance(text, str)}
            self._cache.put_many({key: text.encode(errors="replace") for key, text in texts.items()})
            failures = [outcome for outcome in group.values() if isinstance(outcome, Failure)]
            yield len(texts), failures
            # Permanent rejections do not indicate an outage once other prompts have been answered.
            if texts:
                consecutive_failures = 0
            elif any(map(_is_retryable, failures)) or not _has_text(outcomes):
                consecutive_failures += len(failures)
            if consecutive_failures >= _MAX_CONSECUTIVE_FAILURES:
                return


def _is_retryable(outcome: str | Failure | None) -> bool:
    return outcome is None or (isinstance(outcome, Failure) and outcome.retry_after is not None)


def _has_text(outcomes: Mapping[Request, str | Failure]) -> bool:
    return any(isinstance(outcome, str) for outcome in outcomes.values())


def _classify_outcome(outcome: str | Failure | None) -> Answer:
    if not isinstance(outcome, str):
        return Answer("", "failed")
    return Answer(outcome, "refused" if _REFUSAL.match(outcome) else "answered")

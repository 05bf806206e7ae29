"""The interface of a language-model engine."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

ModelFileProvider = Callable[[str, str, Callable[[Path], None]], Path]
"""(model, variant, build) -> a cached directory, which `build` fills on a miss."""


class EngineError(Exception):
    """A fatal engine error. The message states the cause and the remedy."""


@dataclass(frozen=True)
class Prompt:
    """A chat turn or, if `system` is None, plain text to continue to the end of the line.

    The names and order of the fields are part of the cache key and the seed of every stored answer.
    """

    text: str
    system: str | None = None
    max_tokens: int = 80
    temperature: float = 0.8
    top_p: float = 0.95


@dataclass(frozen=True)
class LogitPrompt(Prompt):
    """Text to score. The answer is a JSON list of the next-token logit of each of `words`.

    Only an engine with `continues_text` receives one.
    """

    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class JsonPrompt(Prompt):
    """A chat turn whose answer should match `schema`, a serialized JSON Schema. Not every engine enforces it."""

    schema: str = "{}"


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    seed: int


@dataclass(frozen=True)
class Failure:
    """A request that produced no answer. `retry_after` is in seconds, or None if a retry cannot succeed."""

    reason: str
    retry_after: float | None = 0.0


Outcomes = dict[Request, str | Failure]


class Engine(Protocol):
    name: str
    model: str
    identity: str
    """Every setting that affects the answers. Part of their cache key."""
    continues_text: bool
    """Whether the model is too small to follow instructions and needs plain text to continue."""
    assumed_rate: float | None
    """Output tokens per second, used until a run has measured the rate. None if unknown."""

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        """Yield outcomes in groups as they complete, in any order."""


def group_by_prompt(requests: Sequence[Request]) -> dict[Prompt, list[Request]]:
    replicates = defaultdict[Prompt, list[Request]](list)
    for request in requests:
        replicates[request.prompt].append(request)
    return replicates


def build_messages(prompt: Prompt) -> list[dict[str, str]]:
    return [{"role": "system", "content": prompt.system or ""}, {"role": "user", "content": prompt.text}]


def parse_model_size(model: str, default: float = 1.0) -> float:
    """Billions of parameters according to the name `model` (0.135 for SmolLM2-135M), else `default`."""
    match = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([mb])(?![a-z])", Path(model).name.lower())
    return float(match[1]) / (1000 if match[2] == "m" else 1) if match else default

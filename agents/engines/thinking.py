"""Separate a thinking model's reasoning from its answer, and extend its token budget."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from agents.engines.interface import Failure, Outcomes, Request

REASONING_TOKENS = (0, 2048, 8192)
"""Tokens added to `max_tokens` on each successive attempt."""
BUDGET_EXHAUSTED = Failure("the model spent its whole token budget on reasoning", retry_after=None)
EMPTY_REPLY = Failure("the model's reply has no answer text", retry_after=None)
_MIN_CHARACTERS_PER_TOKEN = 3
_TAG = r"think(?:ing)?"
# A chat template can supply the opening tag, and truncation can remove the closing one.
_REASONING = re.compile(rf"(?is)\A.*</{_TAG}>\s*|\s*<{_TAG}>.*")
_EMPTY_BLOCK = re.compile(rf"(?i)\A\s*<{_TAG}>\s*</{_TAG}>\s*")
_OPEN_BLOCK = re.compile(rf"(?i)<{_TAG}>\s*\Z")


def parse_reply(text: str, truncated_at: int | None = None, reasoned: bool = False) -> str | Failure:
    """Return `text` without its reasoning, or a `Failure` if no usable answer remains.

    `truncated_at` is the prompt's `max_tokens` if generation hit the token limit. `reasoned` says
    that the model also produced reasoning outside `text`. An answer that reasoning left with less
    than about `max_tokens` is `BUDGET_EXHAUSTED`.
    """
    text = _EMPTY_BLOCK.sub("", text)
    answer = _REASONING.sub("", text)
    reasoned = reasoned or answer != text
    if not answer.strip():
        return BUDGET_EXHAUSTED if reasoned or truncated_at else EMPTY_REPLY
    if reasoned and len(answer) < _MIN_CHARACTERS_PER_TOKEN * (truncated_at or 0):
        return BUDGET_EXHAUSTED
    return answer


def get_open_tag(rendered_prompt: str) -> str:
    """The opening tag of a reasoning block that the chat template has left open, or ""."""
    match = _OPEN_BLOCK.search(rendered_prompt)
    return match[0] if match else ""


def generate_with_reasoning_budget(
    generate: Callable[[Sequence[Request]], Iterator[Outcomes]], requests: Sequence[Request]
) -> Iterator[Outcomes]:
    """Repeat the requests that end in `BUDGET_EXHAUSTED` with each of `REASONING_TOKENS`."""
    for extra_tokens in REASONING_TOKENS:
        originals = {_extend_budget(request, extra_tokens): request for request in requests}
        requests = []
        for group in generate(list(originals)) if originals else ():
            outcomes = {originals[request]: outcome for request, outcome in group.items()}
            requests += [request for request, outcome in outcomes.items() if outcome == BUDGET_EXHAUSTED]
            yield {request: outcome for request, outcome in outcomes.items() if outcome != BUDGET_EXHAUSTED}
    if requests:
        yield dict.fromkeys(requests, BUDGET_EXHAUSTED)


def _extend_budget(request: Request, extra_tokens: int) -> Request:
    return replace(request, prompt=replace(request.prompt, max_tokens=request.prompt.max_tokens + extra_tokens))

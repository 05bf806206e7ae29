"""Any server with OpenAI's chat completions: vLLM, llama.cpp, Ollama or a hosted service."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import httpx

from agents.engines.interface import EngineError, Failure, JsonPrompt, Outcomes, Request, build_messages
from agents.engines.thinking import BUDGET_EXHAUSTED, EMPTY_REPLY, REASONING_TOKENS, parse_reply

if TYPE_CHECKING:
    from agents.engines.openai_client import IsolatedClient

CONCURRENT_REQUESTS = 4
_MAX_UNSAVED = 2 * CONCURRENT_REQUESTS
_SAMPLING_PARAMETERS = ("temperature", "top_p", "seed")
_FATAL_STATUS_REMEDIES = {
    401: "Set TWIN_API_KEY to a valid key.",
    402: "Check the account's credit.",
    403: "Check that TWIN_API_KEY may use this model.",
    404: "Check --model, and that --base-url ends as the server expects, usually in /v1.",
}


@dataclass(frozen=True)
class _Adaptation:
    """How requests are adjusted to one server, as learned from its replies."""

    rejected: tuple[str, ...] = ()
    """Parameters that the server rejected. `reasoning_effort` appears once per rejected value."""
    reasoning_level: int = 0
    """From 1 on, the reasoning effort is minimised and `REASONING_TOKENS[level - 1]` is added."""

    def build_parameters(self, request: Request) -> dict[str, Any]:
        prompt = request.prompt
        extra_tokens = REASONING_TOKENS[max(self.reasoning_level - 1, 0)]
        limit_name = "max_completion_tokens" if "max_tokens" in self.rejected else "max_tokens"
        sampling = {"temperature": prompt.temperature, "top_p": prompt.top_p, "seed": request.seed}
        parameters: dict[str, Any] = {limit_name: prompt.max_tokens + extra_tokens}
        parameters |= {name: value for name, value in sampling.items() if name not in self.rejected}
        if isinstance(prompt, JsonPrompt) and "response_format" not in self.rejected:
            schema = {"name": "reply", "schema": json.loads(prompt.schema)}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        efforts = ("none", "low")[self.rejected.count("reasoning_effort") :]
        if self.reasoning_level and efforts:
            parameters["reasoning_effort"] = efforts[0]
        return parameters


class ServerEngine:
    name = "server"
    continues_text = False
    assumed_rate: float | None = None

    def __init__(self, model: str | None, base_url: str | None, api_key: str | None) -> None:
        if not base_url or not model:
            raise EngineError("A server needs both --base-url, such as http://localhost:8000/v1, and --model.")
        try:
            self._base_url = base = httpx.URL(base_url)
            url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        except httpx.InvalidURL as error:
            raise EngineError(f"--base-url is not a URL ({error}).") from error
        if url.scheme not in ("http", "https") or not url.host:
            raise EngineError("--base-url must start with http:// or https://.")
        self.model, self._api_key = model, (api_key or "").strip()
        self._address = str(url.copy_with(userinfo=b"", query=None))
        self.identity = f"server {self._address} {model}"
        self._adaptation, self._logged_parameters = _Adaptation(), set[str]()

    def generate_replies(self, requests: Sequence[Request]) -> Iterator[Outcomes]:
        from agents.engines.openai_client import IsolatedClient  # takes a second to import

        with IsolatedClient(self._base_url, self._api_key) as client:
            pool = ThreadPoolExecutor(CONCURRENT_REQUESTS)
            try:
                remaining, futures = iter(requests), dict[Future[str | Failure], Request]()
                while True:  # a kill loses only the answers that the caller has not yet saved
                    for request in islice(remaining, _MAX_UNSAVED - len(futures)):
                        futures[pool.submit(self._fetch_completion, client, request)] = request
                    if not futures:
                        return
                    future = next(as_completed(futures))
                    self._log_rejected_parameters()
                    yield {futures.pop(future): future.result()}
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _fetch_completion(self, client: "IsolatedClient", request: Request) -> str | Failure:
        """Adapt the parameters and resend until an answer arrives. Only a successful adaptation is reused."""
        # One answer per call, since servers variously reject or ignore `n`.
        conversation = {"model": self.model, "messages": build_messages(request.prompt)}
        adaptation = initial = self._adaptation
        while True:
            parameters = adaptation.build_parameters(request)
            try:
                response = client.create_completion(conversation | parameters)
            except ConnectionError as error:
                return Failure(f"cannot reach {self._address} ({self._redact_key(str(error))})")
            if name := _find_rejected_parameter(response, parameters):
                adaptation = replace(adaptation, rejected=(*adaptation.rejected, name))
                continue
            outcome = self._parse_response(response, request.prompt.max_tokens)
            if isinstance(outcome, str):
                if adaptation != initial:
                    self._adaptation = adaptation
                return outcome
            # An empty reply with no sign of reasoning does not justify a larger budget.
            max_level = {BUDGET_EXHAUSTED: len(REASONING_TOKENS), EMPTY_REPLY: 1}.get(outcome, 0)
            if adaptation.reasoning_level >= max_level:
                return outcome
            adaptation = replace(adaptation, reasoning_level=adaptation.reasoning_level + 1)

    def _parse_response(self, response: httpx.Response, max_tokens: int) -> str | Failure:
        status = response.status_code
        excerpt = self._redact_key(" ".join(response.text.split()))[:200]
        reason = f"{self._address} answered {status}: {excerpt}"
        if status in _FATAL_STATUS_REMEDIES:
            raise EngineError(f"{reason}\n{_FATAL_STATUS_REMEDIES[status]}")
        if status in (408, 429) or status >= 500:
            retry_after = response.headers.get("retry-after", "")
            return Failure(reason, float(retry_after) if retry_after.isdecimal() else 0.0)
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            if response.is_success:
                return _parse_completion(response.json(), max_tokens)
        return Failure(reason, retry_after=None)

    def _log_rejected_parameters(self) -> None:
        for name in sorted({*self._adaptation.rejected} & {*_SAMPLING_PARAMETERS} - self._logged_parameters):
            self._logged_parameters.add(name)
            logging.getLogger("twin").info("The server rejects `%s` for %s, so its default applies.", name, self.model)

    def _redact_key(self, text: str) -> str:
        return text.replace(self._api_key, "[key]") if self._api_key else text


def _find_rejected_parameter(response: httpx.Response, parameters: dict[str, Any]) -> str | None:
    """The first of `parameters` that a validation error names. The token limit is never dropped."""
    if response.status_code not in (400, 422):
        return None
    offsets = {
        name: match.start()
        for name in parameters.keys() - {"max_completion_tokens"}
        if (match := re.search(rf"(?i)(?<![a-z]){name.replace('_', '.?')}(?![a-z])", response.text))
    }
    if not offsets:  # servers use other terms for these, such as "thinking" and "grammar"
        return next((name for name in ("reasoning_effort", "response_format") if name in parameters), None)
    name = min(offsets, key=offsets.__getitem__)
    # Where only one of the two is allowed, the temperature matters more.
    return "top_p" if name == "temperature" and "top_p" in offsets else name


def _parse_completion(completion: dict[str, Any], max_tokens: int) -> str | Failure:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message = choice["message"]
    content = message.get("content") or ""
    if isinstance(content, list):  # typed parts, of which reasoning is one kind
        content = "".join(part["text"] for part in content if part["type"] == "text")
    visible_tokens = (usage.get("prompt_tokens") or 0) + (usage.get("completion_tokens") or 0)
    reasoned = (
        message.get("reasoning")
        or message.get("reasoning_content")
        or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        or (usage.get("total_tokens") or 0) > visible_tokens > 0
    )
    truncated_at = max_tokens if choice.get("finish_reason") == "length" else None
    return parse_reply(content, truncated_at, bool(reasoned))

"""HTTP client with per-host rate limits, retries, conditional requests and a size limit."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any

import httpx
from pyrate_limiter import Rate, RateItem, StateBucket
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from ingest.readers.documents import MAX_FILE_BYTES

BACKOFF_SECONDS = (1.0, 2.0, 4.0, 8.0)
MAX_WAIT_SECONDS = 16 * 60
TIMEOUT_SECONDS = 60
VALIDATOR_HEADERS = ("etag", "last-modified")
BURST_SIZE = 20
_DEFAULT_REQUESTS_PER_SECOND = 10.0
_REQUESTS_PER_SECOND = {"clerk.house.gov": 2.0, "www.senate.gov": 2.0, "127.0.0.1": 500.0, "localhost": 500.0}
_ERROR_PAGE_PATH = re.compile(r"(?i)(?<![a-z])(error|not.?found|404)(?![a-z\d])")
_HTML_PATTERN = re.compile(rb"(?i)<!doctype html|<html")
_CONNECT_ERRORS = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_HOST_WIDE_STATUSES = (401, 402, 403, 407, 429)


class SourceError(Exception):
    """A host is unreachable or rejects a request. `retry_after` is in seconds, or None if not retryable."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class ItemError(SourceError):
    """One URL failed, and the host may still serve others."""


class FetchCancelled(Exception):
    """`HttpClient.stop_event` was set during a wait or a download."""


@dataclass(frozen=True)
class HttpResponse:
    """`content` is None if the file is missing or not modified. `validators` are its ETag and Last-Modified.

    `is_html` means that the body is a web page or, with `is_missing`, that the host redirected to an error page.
    """

    content: bytes | None
    is_missing: bool
    validators: dict[str, str]
    is_html: bool = False


class HttpClient:
    """Thread-safe. Setting `stop_event` cancels every wait and download.

    `downloaded_bytes` counts response bodies as transferred, before any decompression.
    """

    def __init__(self, requests_per_second: float | None = None) -> None:
        self.stop_event = threading.Event()
        self.downloaded_bytes = 0
        self._requests_per_second, self._lock = requests_per_second, threading.Lock()
        self._buckets: dict[str, StateBucket] = {}
        self._paused_until = defaultdict[str, float](float)
        self._http = httpx.Client(
            headers={"User-Agent": f"twin/{version('twin')}"}, timeout=TIMEOUT_SECONDS, follow_redirects=True
        )

    def close(self) -> None:
        self._http.close()

    def fetch_url(
        self,
        url: str,
        validators: Mapping[str, Any] | None = None,
        parameters: Mapping[str, Any] | None = None,
        token: str | None = None,
    ) -> HttpResponse:
        """GET `url`, conditionally if `validators` has the stored copy's `etag` or `last-modified`.

        `token` is sent as a bearer token. After retries, raises `ItemError` if only this URL failed, and
        `SourceError` if the failure applies to the host.
        """
        headers = {
            "If-None-Match": (validators or {}).get("etag"),
            "If-Modified-Since": (validators or {}).get("last-modified"),
            "Authorization": token and f"Bearer {token}",
        }
        request = self._http.build_request(
            "GET", url, params=parameters, headers={name: value for name, value in headers.items() if value}
        )
        retrying = Retrying(
            retry=retry_if_exception(lambda error: getattr(error, "retry_after", None) is not None),
            stop=stop_after_attempt(len(BACKOFF_SECONDS) + 1),
            wait=_compute_backoff,
            sleep=self._wait_seconds,
            reraise=True,
        )
        return retrying(self._send_request, request, token)

    def _send_request(self, request: httpx.Request, token: str | None) -> HttpResponse:
        redacted_url = str(request.url.copy_with(userinfo=b"", query=None))
        self._wait_for_rate_limit(request.url)
        try:
            with closing(self._http.send(request, stream=True)) as response:
                try:
                    content = self._read_body(response, redacted_url)
                finally:
                    with self._lock:
                        self.downloaded_bytes += response.num_bytes_downloaded
        except httpx.RequestError as error:
            cause = f"{type(error).__name__}: {error}"
            error_type = SourceError if isinstance(error, _CONNECT_ERRORS) else ItemError
            raise error_type(f"{redacted_url} could not be read ({cause})", retry_after=0) from error
        status = response.status_code
        validators = {name: response.headers[name] for name in VALIDATOR_HEADERS if name in response.headers}
        # The Senate redirects to a `not-available` page instead of returning 404.
        if status in (404, 410) or "not-available" in response.url.path:
            return HttpResponse(None, True, {})
        if status == 200 and response.history and _ERROR_PAGE_PATH.search(response.url.path):
            return HttpResponse(None, True, {}, is_html=True)
        if status in (200, 304):
            is_html = bool(_HTML_PATTERN.search(content[:256]))
            return HttpResponse(content if status == 200 else None, False, validators, is_html)
        body = content.decode(errors="replace")
        raise self._build_error(response, redacted_url, body.replace(token, "[token]") if token else body)

    def _read_body(self, response: httpx.Response, redacted_url: str) -> bytes:
        chunks, size = [], 0
        declared_size = int(response.headers.get("content-length", 0))
        for chunk in response.iter_bytes() if declared_size <= MAX_FILE_BYTES else ():
            self._wait_seconds(0)
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_FILE_BYTES:
                break
        if max(size, declared_size) > MAX_FILE_BYTES:
            raise ItemError(f"{redacted_url} is over 1 GiB, the limit for a download")
        return b"".join(chunks)

    def _build_error(self, response: httpx.Response, redacted_url: str, body: str) -> SourceError:
        status, message = response.status_code, f"{redacted_url} answered {response.status_code}"
        if "json" in response.headers.get("content-type", ""):
            message += f" ({' '.join(body.split())[:200]})"
        if status == 403:
            message += ": the host is blocking this address or client"
        error_type = SourceError if status in _HOST_WIDE_STATUSES else ItemError
        # X also returns 429 at its monthly usage cap, where a retry cannot succeed.
        if (status not in (408, 429) and status < 500) or "usage-capped" in body:
            return error_type(message, status)
        if (retry_after := _parse_retry_after(response)) > MAX_WAIT_SECONDS:
            return SourceError(f"{message}, and requests a retry after {retry_after / 60:.0f} minutes", status)
        with self._lock:
            host = response.request.url.netloc.decode()
            self._paused_until[host] = max(self._paused_until[host], time.monotonic() + retry_after)
        return error_type(message, status, retry_after)

    def _wait_for_rate_limit(self, url: httpx.URL) -> None:
        host = url.netloc.decode()
        interval = 1 / (self._requests_per_second or get_request_rate(url.host))
        rate = Rate(1000, round(1e6 * interval) or 1, burst=1 if self._requests_per_second else BURST_SIZE)
        bucket = self._buckets.setdefault(host, StateBucket([rate]))
        while (remaining_seconds := self._paused_until[host] - time.monotonic()) > 0:
            self._wait_seconds(remaining_seconds)
        # A blocking Limiter would ignore `stop_event`.
        while not bucket.put(RateItem(host, time.monotonic_ns() // 1_000_000)):
            self._wait_seconds(interval / 10)

    def _wait_seconds(self, seconds: float) -> None:
        if self.stop_event.wait(max(seconds, 0)):
            raise FetchCancelled


def get_request_rate(host: str) -> float:
    """The default limit for `host`, in requests per second after a burst of `BURST_SIZE`."""
    return _REQUESTS_PER_SECOND.get(host, _DEFAULT_REQUESTS_PER_SECOND)


def _compute_backoff(state: RetryCallState) -> float:
    retry_after = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
    return retry_after or BACKOFF_SECONDS[min(state.attempt_number, len(BACKOFF_SECONDS)) - 1]


def _parse_retry_after(response: httpx.Response) -> float:
    """Seconds to wait, from Retry-After (seconds or a date) or X's and Bluesky's reset time; 0 if unspecified."""
    headers = response.headers
    reset_time = headers.get("x-rate-limit-reset") or headers.get("ratelimit-reset")
    try:
        if retry_after := headers.get("retry-after"):
            if retry_after.isdecimal():
                return float(retry_after)
            return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
        return max(int(reset_time) - time.time(), 0) if reset_time and response.status_code == 429 else 0
    except ValueError:
        return 0

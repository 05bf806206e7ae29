"""The `openai` client, isolated from the OPENAI_* environment variables. Slow to import."""

from typing import Any

import httpx
import openai

TIMEOUT = openai.Timeout(300, connect=10)


class IsolatedClient(openai.OpenAI):
    """Sends `api_key` to `base_url` and no other credential anywhere. The caller retries."""

    def __init__(self, base_url: httpx.URL, api_key: str) -> None:
        super().__init__(
            base_url=str(base_url.copy_with(query=None)),
            default_query=dict(base_url.params),
            api_key=api_key or "unused",  # without one, the library reads OPENAI_API_KEY
            admin_api_key="",
            max_retries=0,
            timeout=TIMEOUT,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._extra_headers = {} if api_key else {"Authorization": openai.omit}

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The inherited ones include OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS."""
        media_type = "application/json"
        return {"Accept": media_type, "Content-Type": media_type, "User-Agent": self.user_agent}

    def create_completion(self, parameters: dict[str, Any]) -> Any:
        """Return the HTTP response, whatever its status. Raises `ConnectionError`."""
        try:
            return self.chat.completions.with_raw_response.create(
                **parameters, extra_headers=self._extra_headers
            ).http_response
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            raise ConnectionError(str(error.__cause__ or "") or str(error)) from error

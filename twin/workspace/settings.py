"""Settings, in order of precedence: arguments, `TWIN_*` variables, the workspace's `twin.toml`."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, get_args

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from ingest.sources import SOURCE_NAMES
from twin.errors import TwinError
from twin.workspace.engine_names import EngineName, ReaderName

_SETTING_NAMES = (
    *("engine", "model", "reader", "embedder", "base_url", "ray_address", "seed", "cache_dir"),
    *("sources", "x_monthly_cap", "requests_per_second", "source_url"),
    *(f"{source}_url" for source in SOURCE_NAMES),
)
_SECRET_NAMES = ("api_key", "x_token")
_HOST = r"(\[[\da-fA-F:]+\]|[\w.-]+)"
# No message quotes an address or a token, since either may contain a credential.
_ERROR_MESSAGES = {
    "engine": f"There is no engine {{value!r}}. Choose from {', '.join(get_args(EngineName))}.",
    "reader": f"There is no reader {{value!r}}. Choose from {', '.join(get_args(ReaderName))}.",
    "seed": f"The seed must be a whole number from 0 to {2**31 - 1}, not {{value!r}}.",
    "ray_address": "The Ray address is auto, HOST:PORT or ray://HOST:PORT.",
    "urls": "The address of the source {key} must be like https://host/path.",
    "sources": "The setting sources names {value!r}, which is not a source.",
    "x_monthly_cap": "x_monthly_cap must be a number from 0 up, not {value!r}.",
    "requests_per_second": "requests_per_second must be a number from 0.01 up, not {value!r}.",
    "x_token": "TWIN_X_TOKEN holds a space or another character that no token has.",
}

_SourceName = Annotated[str, Field(pattern=f"^({'|'.join(SOURCE_NAMES)})$")]
_SourceNames = Annotated[tuple[_SourceName, ...], BeforeValidator(lambda text: text.lower().replace(",", " ").split())]
_Url = Annotated[str, Field(pattern=rf"(?i)^https?://([^\s/?#]*@)?{_HOST}(:\d{{1,5}})?(/[^\s?#]*)?$")]
_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(lambda text: text.removeprefix("$"))]
# An HTTP library would quote a malformed header in its error, including the token.
_Token = Annotated[str, Field(pattern="^[!-~]+$"), BeforeValidator(lambda text: text.strip().removeprefix("Bearer "))]


class Settings(BaseModel, frozen=True):
    """Validated settings. `load_settings` passes each user-supplied value as a string."""

    home: Path
    cache_dir: Annotated[Path, AfterValidator(Path.expanduser)]
    engine: Annotated[EngineName, BeforeValidator(str.lower)] = "auto"
    model: str | None = None
    reader: Annotated[ReaderName, BeforeValidator(str.lower)] = "auto"
    embedder: str | None = None
    base_url: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    ray_address: str | None = Field(None, pattern=rf"^(auto|(ray://)?{_HOST}:\d{{1,5}})$")
    api_key: str | None = Field(None, repr=False)
    urls: dict[str, Annotated[_Url, AfterValidator(lambda url: url.rstrip("/"))]] = Field(repr=False)
    """By source name, its `NAME_url` setting, or else `source_url`."""
    sources: _SourceNames = tuple(name for name in SOURCE_NAMES if name != "voteview")
    x_monthly_cap: _Dollars = 10
    requests_per_second: float | None = Field(None, ge=0.01, allow_inf_nan=False)
    x_token: _Token | None = Field(None, repr=False)
    untrusted: frozenset[str]
    """The names of settings that only `twin.toml` sets, which the workspace's sender controls."""

    def require_trusted(self, name: str, risk: str) -> None:
        """Raise `TwinError`, starting with the clause `risk`, if the setting `name` is untrusted."""
        if name in self.untrusted:
            raise TwinError(
                f"{risk}, so {name} is not taken from {self.home / 'twin.toml'}. If you trust that"
                f" address, set TWIN_{name.upper()} to it."
            )


def load_settings(home: str | os.PathLike[str] | None = None, **arguments: Any) -> Settings:
    """None and "" mean unset. Raises `TwinError` for an invalid value, `TypeError` for an unknown argument."""
    directory = Path(home or os.environ.get("TWIN_HOME") or platformdirs.user_data_dir("twin")).expanduser().absolute()
    if directory.exists() and not directory.is_dir():
        raise TwinError(f"The workspace {directory} is a file. Name a directory with --home.")
    if unknown := sorted(arguments.keys() - _SETTING_NAMES):
        raise TypeError(f"There is no setting {unknown[0]!r}.")
    variables = {name: os.environ.get(f"TWIN_{name.upper()}") for name in (*_SETTING_NAMES, *_SECRET_NAMES)}
    trusted = _format_values(variables) | _format_values(arguments)
    values = _format_values(_read_toml(directory / "twin.toml")) | trusted
    untrusted = values.keys() - trusted
    if "source_url" in untrusted and "x_url" not in trusted:
        untrusted.add("x_url")
    values.setdefault("cache_dir", platformdirs.user_cache_dir("twin"))
    urls = {name: url for name in SOURCE_NAMES if (url := values.get(f"{name}_url", values.get("source_url")))}
    try:
        return Settings.model_validate({**values, "home": directory, "urls": urls, "untrusted": untrusted})
    except ValidationError as error:
        detail = error.errors()[0]
        template = _ERROR_MESSAGES.get(str(detail["loc"][0]), "The setting {key} is not valid text.")
        # Not chained, because Pydantic's message quotes the value.
        raise TwinError(template.format(key=detail["loc"][-1], value=detail["input"])) from None


def _format_values(values: dict[str, Any]) -> dict[str, str]:
    """Drop unset values, and convert the rest to strings, so that all three origins are parsed alike."""
    return {
        name: " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in values.items()
        if value not in (None, "")
    }


def _read_toml(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TwinError(f"{path} is not valid TOML: {error}") from error
    for name in values.keys() & _SECRET_NAMES:
        raise TwinError(f"Remove {name} from {path}, and set TWIN_{name.upper()} instead.")
    if unknown := sorted(values.keys() - _SETTING_NAMES):
        raise TwinError(f"{path} sets {unknown[0]!r}. The settings are {', '.join(_SETTING_NAMES)}.")
    return values

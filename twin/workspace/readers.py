"""Build the configured reader."""

import math
from collections.abc import Callable

from agents.answering import CachedEngine
from agents.engines.interface import parse_model_size
from agents.reading.chat_reader import ChatReader
from agents.reading.interface import Reader
from agents.reading.probe_reader import DEFAULT_MODEL, SMALL_MODEL, ProbeReader
from twin.errors import TwinError
from twin.store.cache.codecs import ARRAY
from twin.store.cache.entries import Cache
from twin.workspace.settings import Settings

_MIN_CHAT_BILLIONS = 7


def build_reader(
    settings: Settings,
    engine_name: str,
    get_engine: Callable[[], CachedEngine | None],
    model_cache: Cache,
    is_demo: bool = False,
) -> Reader | None:
    """None for the reader "none". Raises `TwinError` for the reader "model" without an engine that can chat.

    The reader "auto" is the engine's model if it is large, or if its name has no size, as when it is hosted.
    Otherwise it is `DEFAULT_MODEL`, or with `is_demo` the much smaller download `SMALL_MODEL`.
    """
    name = settings.reader
    if name == "model" or (name == "auto" and engine_name in ("server", "vllm")):
        cached_engine = get_engine()
        if not cached_engine or cached_engine.engine.continues_text:
            raise TwinError("--reader model needs a chat model of 1B parameters or more. Name one with --model.")
        if name == "model" or parse_model_size(cached_engine.engine.model, math.inf) >= _MIN_CHAT_BILLIONS:
            return ChatReader(cached_engine)
    is_small = name == "small" or (is_demo and name == "auto")
    array_cache = model_cache.open_namespace(ProbeReader.__module__, ARRAY).get_or_compute
    return None if name == "none" else ProbeReader(SMALL_MODEL if is_small else DEFAULT_MODEL, array_cache)

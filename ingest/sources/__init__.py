"""Registry of the services that `twin update` reads. Each module in `_MODULES` defines a `SOURCE`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ingest.sources.source import Source

_MODULES = (
    *("legislators", "votes.house", "votes.senate", "votes.voteview", "billstatus", "floor"),
    *("statements.record", "statements.press", "statements.congresstweets"),
    *("statements.x", "statements.bluesky"),
)
SOURCE_NAMES = tuple(module.rpartition(".")[2] for module in _MODULES)


def load_source(name: str) -> "Source":
    return import_module(f"{__name__}.{_MODULES[SOURCE_NAMES.index(name)]}").SOURCE

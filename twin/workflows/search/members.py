"""Find the members whom the text of a search names."""

from typing import Any

from twin.store.queries.lookup import list_members, load_resolver
from twin.workspace.workspace import Workspace


def search_members(workspace: Workspace, query: str) -> list[dict[str, Any]]:
    """The members whose name, handle or state matches `query`, most recent first."""
    return list_members(workspace.store, load_resolver(workspace.store).search_members(query))

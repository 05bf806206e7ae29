"""Refuse an output path that would replace a workspace's file or a command's input."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from twin.errors import TwinError

if TYPE_CHECKING:
    from twin.workspace.workspace import Workspace

_WORKSPACE_ENTRY = re.compile(
    r"(twin\.duckdb|(private|cache)\.sqlite|update\.log).*|.*\.lock|twin\.(toml|new)"
    r"|revision|index|staging",
    re.IGNORECASE,
)


def check_output_path(
    workspace: "Workspace | None", path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]] = ()
) -> None:
    """Raise `TwinError` if `path` is one of `inputs`, or belongs to any workspace."""
    unresolved = Path(path).expanduser().absolute()
    resolved, home = unresolved.resolve(), workspace and workspace.home.resolve()
    # A workspace's file may be a symbolic link, so unresolved and resolved paths are both compared.
    entries = (*unresolved.parents, unresolved, *resolved.parents, resolved)
    link_entries = [entry for entry in home.glob("*") if entry.resolve() in entries] if home else []
    for entry in (*entries, *link_entries):
        in_workspace = entry.parent.resolve() == home or (entry.parent / "twin.duckdb").exists()
        if in_workspace and _WORKSPACE_ENTRY.fullmatch(entry.name):
            raise TwinError(
                f"Cannot write {path}: {entry.name} belongs to the workspace {entry.parent}."
                " Choose another output path."
            )
    for source in (Path(source).expanduser() for source in inputs):
        if resolved.is_file() and source.exists() and any(map(source.samefile, (resolved, *resolved.parents))):
            raise TwinError(f"Cannot write {path}: it would replace the input {source}. Choose another output path.")

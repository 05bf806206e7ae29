"""Cache the latest backtest and Turing test results for the dashboard."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from twin.workspace.result import Result
from twin.workspace.workspace import Workspace


def save_result(workspace: Workspace, name: str, summary: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> None:
    workspace.cache.put_many({f"latest {name}": json.dumps([summary, rows], default=str).encode()})


def load_result(workspace: Workspace, name: str) -> Result | None:
    """The result saved as `name`, whose first word is its kind. Dates are returned as strings."""
    cached = workspace.cache.path.exists() and workspace.cache.get_many([f"latest {name}"])[0]
    return Result.from_rows(name.split()[0], *json.loads(cached)) if cached else None

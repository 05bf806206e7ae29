"""The callback through which long tasks report progress without printing."""

from collections.abc import Callable

ProgressCallback = Callable[[str, int, int], None]
"""Called with the task name, the completed count and the total count."""


def ignore_progress(task: str, completed: int, total: int) -> None:
    """The default `ProgressCallback`, a no-op."""

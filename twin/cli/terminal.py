"""Progress bars, log lines and prompts on standard error."""

import logging
import sys
import time

import typer
from rich import progress as rich_progress
from rich.console import Console

from twin.cli.streams import discard_output, print_message
from twin.phrases import remove_control_characters
from twin.render.text.layout import build_text

_LOG_INTERVAL_SECONDS = 15


class PipeSafeConsole(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with status 1."""
        self.quiet = True
        discard_output(self.file)


class Terminal(logging.Handler):
    """Shows progress bars on a terminal, and a periodic plain line when redirected."""

    def __init__(self) -> None:
        super().__init__()
        self._console = PipeSafeConsole(stderr=True)
        self._bars = rich_progress.Progress(
            rich_progress.SpinnerColumn(),
            rich_progress.TextColumn("{task.description}", markup=False),
            rich_progress.BarColumn(),
            rich_progress.MofNCompleteColumn(),
            rich_progress.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            speed_estimate_period=120,
            disable=not self._console.is_terminal,
        )
        self._task_ids: dict[str, rich_progress.TaskID] = {}
        self._last_logged_at = time.monotonic()

    def __enter__(self) -> "Terminal":
        self._bars.start()
        logging.getLogger("twin").setLevel(logging.INFO)
        logging.getLogger("twin").addHandler(self)
        return self

    def __exit__(self, *exception: object) -> None:
        logging.getLogger("twin").removeHandler(self)
        if self._console.is_terminal:
            self._bars.stop()

    def emit(self, record: logging.LogRecord) -> None:
        self._console.print(build_text(self.format(record)), soft_wrap=True)

    def show_progress(self, task: str, completed: int, total: int) -> None:
        if task not in self._task_ids:
            label = remove_control_characters(task)
            self._task_ids[task] = self._bars.add_task(label, total=total, completed=completed)
        self._bars.update(self._task_ids[task], completed=completed, total=total)
        if completed >= total:
            self._bars.remove_task(self._task_ids.pop(task))
        is_log_due = time.monotonic() > self._last_logged_at + _LOG_INTERVAL_SECONDS
        if is_log_due and completed < total and not self._console.is_terminal:
            print_message(f"{task}: {completed:,} of {total:,}", stderr=True)
            self._last_logged_at = time.monotonic()

    def confirm_action(self, warning: str) -> bool:
        if not sys.stdin.isatty():
            return False
        self._bars.stop()
        confirmed = typer.confirm(f"{remove_control_characters(warning)} Go on?", err=True)
        self._bars.start()
        return confirmed

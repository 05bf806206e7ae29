"""Write messages to the standard streams, which may be a terminal or a closed pipe."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import typer

from twin.phrases import remove_control_characters


def print_message(message: str, *, stderr: bool = False, bold: bool = False) -> None:
    with ignore_broken_pipe(sys.stderr if stderr else sys.stdout):
        typer.secho(remove_control_characters(message), err=stderr, bold=bold or None)


@contextmanager
def ignore_broken_pipe(stream: IO[Any]) -> Iterator[None]:
    """When the reader of `stream` has exited, the command still writes its files and finishes."""
    try:
        yield
    except BrokenPipeError:
        discard_output(stream)


def discard_output(stream: IO[Any]) -> None:
    """Redirect `stream` to the null device, so that the flush at exit cannot fail."""
    with open(os.devnull, "wb") as null_device:  # noqa: PTH123
        os.dup2(null_device.fileno(), stream.fileno())

"""Run a workflow for a command: progress on standard error, the result on standard output."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import twin
from twin.cli.imports import defer_pandas_import
from twin.cli.streams import ignore_broken_pipe

if TYPE_CHECKING:
    from twin import Result, Workspace

_OUTPUT_PATHS = "twin.output_paths"
_QUIET_ENVIRONMENT = {
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
}


def register_output(context: typer.Context, path: Path | None) -> Path | None:
    """The callback of every option that names an output file. All other paths are inputs."""
    if path:
        path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)
        context.meta.setdefault(_OUTPUT_PATHS, []).append(path)
    return path


@contextmanager
def open_workspace(context: typer.Context, settings: Mapping[str, Any]) -> Iterator["Workspace"]:
    """Check the command's output paths, then show progress until the block ends."""
    from twin.cli.terminal import Terminal

    defer_pandas_import()
    for name, value in _QUIET_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    settings = {**settings, "home": settings["home"] or context.find_root().params["home"]}
    with Terminal() as terminal:
        workspace = twin.Workspace(**settings, progress=terminal.show_progress, confirm=terminal.confirm_action)
        _check_output_paths(context, workspace)
        yield workspace


def write_result(
    result: "Result", output_format: str | None, out: Path | None = None, plot: Path | None = None, limit: int = 0
) -> bool:
    """Return False if the reader of standard output exited before `result` was written."""
    from ingest.tables.writing import open_atomic
    from twin.cli.terminal import PipeSafeConsole
    from twin.render import formats, position_wording
    from twin.render.text import layout, positions

    suffix = out.suffix.lower() if out else ""
    output_format = output_format or {".json": "json", ".csv": "csv"}.get(suffix, "table")
    is_written = False
    with ignore_broken_pipe(sys.stdout):
        if out:
            with open_atomic(out) as file:
                formats.serialize_result(result, output_format, file, limit or None)
        elif output_format == "table" and sys.stdout.isatty():
            formats.print_result(result, PipeSafeConsole(), limit or None)
        else:
            formats.serialize_result(result, output_format, sys.stdout.buffer, limit or None)
            sys.stdout.buffer.flush()
        is_written = True
    if output_format == "csv":  # CSV cannot contain the summary
        provenance = [layout.render_provenance(result.summary)] if "as_of" in result.summary else []
        caveats = positions.render_caveats(position_wording.list_caveats(result.summary))
        for line in (*provenance, *caveats, *layout.render_notes(result)):
            PipeSafeConsole(stderr=True).print(line)
    if plot:
        twin.plot(result, plot)
    return is_written


def _check_output_paths(context: typer.Context, workspace: "Workspace") -> None:
    from twin.workspace.output_paths import check_output_path

    output_paths = context.meta.get(_OUTPUT_PATHS, [])
    input_paths = [
        path
        for value in context.params.values()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path)
    ]
    for path in output_paths:
        input_paths.remove(path)
    for index, path in enumerate(output_paths):
        check_output_path(workspace, path, input_paths)
        if os.path.realpath(path) in map(os.path.realpath, output_paths[:index]):
            context.fail(f"Two outputs would be written to {path}. Name a separate file for each.")

"""Time every command, public function and dashboard page on the demo, the real data, and ten times the posts.

Each size starts from an empty workspace and no fitted model, with the pretrained models downloaded and converted. A
step runs on a new input, and then again. Each size has one Python process and one server. Rows are printed to standard
error as they finish, and the Markdown tables to standard output at the end.
"""

import argparse
import os
import shutil
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import twin
from benchmarks.commands.inputs import SIZES, build_files, get_inputs
from benchmarks.commands.runners import RUNNERS, CommandRunner, Runner, StepError
from benchmarks.commands.steps import STEPS, Step
from benchmarks.commands.tables import Measurement, format_memory, format_tables, format_times
from benchmarks.daily_update import prepare_daily_update
from benchmarks.real_workspace import BENCH_DIRECTORY, require_real_data
from tests.support.mirror import serve_mirror

_DIRECTORY = BENCH_DIRECTORY / "commands"


def measure_size(size: str, steps: Sequence[Step]) -> Iterator[tuple[Step, Measurement]]:
    """If `steps` has no import, the workspace of the last run is reused, or else the files are imported untimed."""
    directory = _DIRECTORY / size
    has_import = any(step.interface == "command" and step.action.startswith("import") for step in steps)
    if has_import:
        shutil.rmtree(directory, ignore_errors=True)
    environment, paths = _prepare_directory(directory, size), list(map(str, build_files(size, _DIRECTORY)))
    with serve_mirror() as mirror, ExitStack() as stack:
        environment["TWIN_SOURCE_URL"] = mirror.url
        runners = {
            interface: stack.enter_context(
                runner(directory, environment, get_inputs(size, interface) | {"paths": paths})
            )
            for interface, runner in RUNNERS.items()
        }
        if not has_import and not (directory / "home").exists():
            runners["command"].run_action("import {paths}")
        workspace = twin.Workspace(directory / "home", cache_dir=directory / "cache")
        get_publisher = cache(lambda: prepare_daily_update(mirror, workspace))
        for step in steps:
            try:
                if step.needs_new_day:
                    get_publisher()()
                measurement = _measure_step(step, runners[step.interface])
            except Exception as error:  # the other steps still run
                print(error if isinstance(error, StepError) else traceback.format_exc(), file=sys.stderr)
                measurement = Measurement([])
            yield step, measurement


def prepare_models(size: str) -> None:
    """Download and convert the models of `size`, and the demo's reader, by using them in a small workspace."""
    shutil.rmtree(directory := _DIRECTORY / "preparation", ignore_errors=True)
    inputs = get_inputs("demo", "command") | {"paths": build_files("demo", _DIRECTORY)}
    runner = CommandRunner(directory, _prepare_directory(directory, size), inputs)
    runner.run_action("import {paths}")
    runner.run_action("ask --bill {voted_bill} --questions 1 --replicates 1")
    runner.run_action("poll {second_question} --as-of {as_of} --reader small")


def _prepare_directory(directory: Path, size: str) -> dict[str, str]:
    """Link the shared converted models, and return the environment of a workspace in `directory`."""
    for path in (directory / "cache", _DIRECTORY / "models"):
        path.mkdir(parents=True, exist_ok=True)
    if not (link := directory / "cache" / "models").exists():
        link.symlink_to(_DIRECTORY / "models")
    settings = {"TWIN_HOME": str(directory / "home"), "TWIN_CACHE_DIR": str(directory / "cache")}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TWIN_")}
    return inherited | settings | ({"TWIN_READER": "small"} if size == "demo" else {})


def _measure_step(step: Step, runner: Runner) -> Measurement:
    seconds, peaks = [], []
    for _ in range(1 + step.is_repeated):
        start_time = time.perf_counter()
        peaks.append(runner.run_action(step.action) or 0)
        seconds.append(time.perf_counter() - start_time)
    return Measurement(seconds, max(peaks))


def _matches_any(step: Step, texts: Sequence[str]) -> bool:
    return any(text.lower() in f"{step.interface}: {step.label}".replace("`", "").lower() for text in texts)


def run_benchmark() -> bool:
    """Return whether every step succeeded."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", action="append", choices=SIZES, help="repeatable; the default is all")
    text_options = {"action": "append", "default": [], "metavar": "TEXT"}
    parser.add_argument("--step", **text_options, help='run only rows with this text, such as "poll" or "python:"')
    parser.add_argument("--skip", **text_options, help="leave out rows with this text")
    options = parser.parse_args()
    sizes = [size for size in SIZES if size in (options.size or SIZES)]
    if sizes != ["demo"]:
        require_real_data()
    steps = [
        step for step in STEPS if _matches_any(step, options.step or [""]) and not _matches_any(step, options.skip)
    ]
    if not steps:
        parser.error("no row matches --step and --skip")
    prepare_models(sizes[-1])
    measurements: dict[Step, dict[str, Measurement]] = {step: {} for step in steps}
    try:
        for size in sizes:
            for step, measurement in measure_size(size, [step for step in steps if size in step.sizes]):
                measurements[step][size] = measurement
                figures = f"{format_times(step, size, measurement)} s, {format_memory(step, measurement)} GB"
                print(f"{size}, {step.interface}: {step.label}: {figures}", file=sys.stderr, flush=True)
    finally:
        print(*format_tables(measurements, sizes), sep="\n")
    return all(measurement.seconds for by_size in measurements.values() for measurement in by_size.values())


if __name__ == "__main__":
    sys.exit(not run_benchmark())

"""The `twin` command."""

import atexit
import gc
from collections.abc import Callable
from typing import Annotated

import typer

from twin.cli.application import Application, Command
from twin.cli.commands.agenda import run_agenda
from twin.cli.commands.ask import run_ask
from twin.cli.commands.backtest import run_backtest
from twin.cli.commands.cosponsors import CosponsorsCommand, run_cosponsors
from twin.cli.commands.demo import run_demo
from twin.cli.commands.digest import run_digest
from twin.cli.commands.export import run_export
from twin.cli.commands.flipscores import run_flipscores
from twin.cli.commands.forecast import run_forecast
from twin.cli.commands.import_files import run_import
from twin.cli.commands.poll import run_poll
from twin.cli.commands.report import run_report
from twin.cli.commands.search import run_search
from twin.cli.commands.serve import run_serve
from twin.cli.commands.status import run_status
from twin.cli.commands.topics import run_topics
from twin.cli.commands.track_record import run_track_record
from twin.cli.commands.turing_test import run_turing_test
from twin.cli.commands.update import run_update
from twin.cli.commands.watch import run_watch
from twin.cli.option_groups import expand_option_groups
from twin.cli.options import Home

_COMMANDS_BY_TASK: dict[str, list[Callable[..., None]]] = {
    "Explore": [run_demo, run_serve, run_search, run_topics],
    "Manage data": [run_update, run_import, run_status, run_export],
    "Forecast": [run_agenda, run_forecast, run_report, run_cosponsors, run_backtest, run_track_record],
    "Follow": [run_watch, run_digest],
    "Question the twins": [run_poll, run_ask, run_flipscores, run_turing_test],
}

main = typer.Typer(
    name="twin",
    cls=Application,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for task, functions in _COMMANDS_BY_TASK.items():
    for function in functions:
        main.command(
            function.__name__.removeprefix("run_").replace("_", "-"),
            cls=CosponsorsCommand if function is run_cosponsors else Command,
            rich_help_panel=task,
        )(expand_option_groups(function))


def _print_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        typer.echo(f"twin, version {version('twin')}")
        raise typer.Exit


@main.callback()
def configure_process(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
    home: Home = None,
) -> None:
    """A digital twin of the U.S. Congress. Start with `twin demo`."""
    # Most objects of a short command belong to its libraries, and live until it exits.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

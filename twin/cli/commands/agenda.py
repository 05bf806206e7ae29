from typing import Annotated

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_agenda(
    context: Context,
    *,
    as_of: options.AsOf = None,
    no_odds: Annotated[bool, Option("--no-odds", help="List the votes without forecasting them.")] = False,
    settings: options.WorkspaceOptions,
    output: options.OutputOptions,
) -> None:
    """List what is scheduled or about to move, closest votes first."""
    with open_workspace(context, settings) as workspace:
        result = twin.get_agenda(workspace, as_of=as_of, odds=not no_odds)
    write_result(result, **output)

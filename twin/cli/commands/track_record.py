from typing import Annotated

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_track_record(
    context: Context,
    *,
    private: Annotated[
        bool, Option("--private", help="Also list stored forecasts that include your own count.")
    ] = False,
    settings: options.WorkspaceOptions,
    output: options.OutputOptions,
) -> None:
    """List the stored forecasts, scored where their votes have been held."""
    with open_workspace(context, settings) as workspace:
        result = twin.track_record(workspace, private=private)
    write_result(result, **output)

from typer import Context

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_status(context: Context, settings: options.WorkspaceOptions, output: options.OutputOptions) -> None:
    """Show what the workspace holds, and how fresh it is."""
    with open_workspace(context, settings) as workspace:
        result = twin.status(workspace)
    write_result(result, **output)

from typing import Annotated

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_topics(
    context: Context,
    *,
    member: Annotated[str | None, Option(help="One member's: a name, id or handle.")] = None,
    kind: Annotated[str, Option(help="posts, speeches, releases or all.")] = "posts",
    settings: options.WorkspaceOptions,
    output: options.PlotOutputOptions,
) -> None:
    """Count statements by month, and sort them into six topics."""
    with open_workspace(context, settings) as workspace:
        result = twin.topics(workspace, member, kind=kind)
    write_result(result, **output)

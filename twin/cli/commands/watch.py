from typing import Annotated, TypedDict

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


class EntryOptions(TypedDict):
    bills: Annotated[list[str], Option("--bill", metavar="BILL", help="A number or a name; repeatable.")]
    members: Annotated[list[str], Option("--member", metavar="MEMBER", help="A name or an id; repeatable.")]
    subjects: Annotated[list[str], Option("--subject", metavar="TEXT", help="A few words; repeatable.")]
    congress: Annotated[int | None, Option(help="The Congress, where --bill leaves it out.")]
    remove: Annotated[bool, Option("--remove", help="Remove these entries, and all that was computed from them.")]


def run_watch(
    context: Context, *, entries: EntryOptions, settings: options.WorkspaceOptions, output: options.OutputOptions
) -> None:
    """Keep a private list of bills, members and subjects, or print it."""
    with open_workspace(context, settings) as workspace:
        result = twin.update_watchlist(workspace, **entries)
    write_result(result, **output)

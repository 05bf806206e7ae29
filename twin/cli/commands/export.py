from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_export(
    context: Context,
    table: Annotated[str, Argument(metavar="TABLE")],
    out: Annotated[Path, options.output_file_option(help="A .parquet, .csv or .jsonl file.")],
    settings: options.WorkspaceOptions,
    congress: Annotated[
        list[int] | None, Option(metavar="N", help="Only this Congress's member_votes. Repeatable.")
    ] = None,
    chamber: Annotated[str | None, Option(metavar="house|senate", help="Only this chamber's member_votes.")] = None,
    output_format: options.Format = None,
) -> None:
    """Write a table that `twin import` can read back.

    TABLE is members, terms, accounts, rollcalls, votes, bills, cosponsors, summaries,
    related_bills, posts, speeches or releases. Two more are not read back: member_votes, which joins
    each vote to its roll call and member, and questions, which lists those asked.
    """
    with open_workspace(context, settings) as workspace:
        result = twin.export(workspace, table, out, congress=congress, chamber=chamber)
    write_result(result, output_format)

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_import(
    context: Context,
    *,
    paths: Annotated[list[Path], Argument(metavar="PATH", readable=False)],
    date_order: Annotated[
        Literal["mdy", "dmy"] | None,
        Option(case_sensitive=False, help="How to read a date such as 01/02/2024, where the file does not settle it."),
    ] = None,
    column_pairs: Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="COLUMN=HEADING",
            help="The heading that holds a column, such as text=Tweet; repeatable.",
        ),
    ] = None,
    member: Annotated[str | None, Option(help="The author of a table that names none: a name, id or handle.")] = None,
    settings: options.IndexOptions,
    output: options.OutputOptions,
) -> None:
    """Load files, directories and archives, and update the index."""
    columns = _parse_column_pairs(column_pairs or [])
    with open_workspace(context, settings) as workspace:
        result = twin.import_files(workspace, *paths, date_order=date_order, columns=columns, member=member)
    write_result(result, **output)
    if errors := [row["error"] for row in result.rows if row["error"]]:
        raise twin.TwinError("\n".join(errors))


def _parse_column_pairs(pairs: list[str]) -> dict[str, str]:
    headings: dict[str, str] = {}
    for pair in pairs:
        column, _, heading = pair.partition("=")
        if not (column and heading):
            message = f"write it as COLUMN=HEADING, such as text={pair or 'Tweet'}"
            raise BadParameter(message, param_hint="'--column'")
        if headings.setdefault(column, heading) != heading:
            message = f"{column} was given more than once: {headings[column]!r} and {heading!r}"
            raise BadParameter(message, param_hint="'--column'")
    return headings

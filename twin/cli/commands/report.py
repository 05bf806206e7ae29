from pathlib import Path
from typing import Annotated

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_report(
    context: Context,
    *,
    request: options.ForecastOptions,
    member: Annotated[str | None, Option(help="Write a one-page brief for a meeting with this member.")] = None,
    settings: options.ReaderOptions,
    out: Annotated[Path, options.output_file_option(help="An .html file, or for the memo alone a .docx or .md file.")],
    output_format: options.Format = None,
) -> None:
    """Write a forecast as one HTML file that opens offline, or its one-page memo as Word or Markdown.

    Your own count goes in only with --known or --marks.
    """
    with open_workspace(context, settings) as workspace:
        result = twin.report(workspace, out=out, member=member, **request)
    write_result(result, output_format)

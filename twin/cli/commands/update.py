from typing import Annotated, TypedDict

from typer import Context, Option

import twin
from ingest.sources import SOURCE_NAMES
from twin.cli import options
from twin.cli.application import reject_options
from twin.cli.runner import open_workspace, write_result


class ScopeOptions(TypedDict):
    congresses: Annotated[
        list[int],
        Option(
            "--congress",
            metavar="N",
            help="Fetch this Congress, and keep it current; repeatable. [default: this one and the last]",
        ),
    ]
    sources: Annotated[list[str], Option("--source", metavar="NAME", help=f"{', '.join(SOURCE_NAMES)}; repeatable.")]
    since: Annotated[
        str | None,
        Option(metavar="DATE", help="Fetch statements from this day on. [default: as many as fit in 2 GB]"),
    ]


class SourceOptions(options.IndexOptions):
    x_monthly_cap: Annotated[str | None, Option(metavar="DOLLARS", help="The most to spend on X. [default: 10]")]
    source_url: Annotated[str | None, Option(metavar="URL", help="A mirror that serves every source's paths.")]


def run_update(
    context: Context,
    *,
    scope: ScopeOptions,
    daily: Annotated[bool, Option("--daily", help="Keep running, and update every day.")] = False,
    at: Annotated[str, Option(metavar="HH:MM", help="The time for --daily, in UTC.")] = "10:00",
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate the download and X's charge, and stop.")] = False,
    settings: SourceOptions,
    output: options.OutputOptions,
) -> None:
    """Fetch what is new from the sources, and update the index."""
    if daily:
        if dry_run or any(output.values()):
            context.fail("--daily writes a log, and takes no --dry-run, --format or --out.")
        with open_workspace(context, settings) as workspace:
            twin.update_daily(workspace, at=at, **scope)
        return
    reject_options(context, {"at"}, "goes with --daily.")
    with open_workspace(context, settings) as workspace:
        result = twin.update(workspace, dry_run=dry_run, **scope)
    write_result(result, **output)
    if errors := [f"{row['source']}: {row['error']}" for row in result.rows if row.get("error")]:
        raise twin.TwinError("\n".join(errors))

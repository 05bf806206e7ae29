from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_backtest(
    context: Context,
    *,
    task: Annotated[str, Argument(metavar="TASK")],
    extra_congresses: Annotated[list[int] | None, Argument(metavar="N")] = None,
    congresses: Annotated[
        list[int], Option("--congress", metavar="N", help="Repeatable; further numbers may simply follow it.")
    ],
    without: Annotated[
        list[str] | None,
        Option(metavar="VIEW", help="Leave out record, cosponsors, summaries, statements or twins; repeatable."),
    ] = None,
    model: options.VoteModel = "whip",
    settings: options.SeededOptions,
    output_format: options.Format = None,
    out: Annotated[
        Path | None, options.output_file_option(help="A .parquet, .csv or .jsonl file for every vote or bill.")
    ] = None,
    plot: options.Plot = None,
) -> None:
    """Replay past votes, each as of its own day, and score the forecasts.

    TASK is forecast (passage votes), completion (a tenth of a House vote, from the rest), senate
    (passage after a House vote) or cloture. The task progression replays instead each bill's odds of
    passing its chamber and of reaching the President, as of 30 days after its introduction.
    """
    congresses += extra_congresses or []
    with open_workspace(context, settings) as workspace:
        result = twin.backtest(workspace, task, congresses, model=model, without=without or (), out=out)
    write_result(result, output_format, plot=plot)

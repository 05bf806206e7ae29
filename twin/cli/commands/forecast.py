from typer import Context

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_forecast(
    context: Context,
    request: options.ForecastOptions,
    settings: options.ReaderOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Count the votes before they are cast: the odds, who is in play and why, and whom to call.

    With --bill alone, this is the next vote, or a replay of a finished bill's last.
    """
    with open_workspace(context, settings) as workspace:
        result = twin.forecast(workspace, **request)
    write_result(result, **output)

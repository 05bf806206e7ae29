from typing import Annotated, Literal

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_flipscores(
    context: Context,
    *,
    survey: options.SurveyOptions,
    chamber: Annotated[
        Literal["house"] | None, Option(case_sensitive=False, help="Flip scores always learn from a House vote.")
    ] = None,
    paper: options.Paper = False,
    generation: options.GenerationOptions,
    settings: options.SeededEngineOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Rank the senators who may cross party lines.

    With no --bill, this follows up the last `twin ask`, with its bill and its questions.
    """
    with open_workspace(context, settings) as workspace:
        result = twin.flipscores(workspace, paper=paper, **survey, **generation)
    write_result(result, **output)

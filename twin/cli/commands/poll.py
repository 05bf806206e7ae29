from typing import Annotated, Literal

from typer import Argument, Context, Option

import twin
from twin.cli import options
from twin.cli.application import reject_options
from twin.cli.runner import open_workspace, write_result


def run_poll(
    context: Context,
    questions: Annotated[list[str] | None, Argument(metavar="QUESTION...")] = None,
    *,
    chamber: Annotated[
        Literal["house", "senate"] | None, Option(case_sensitive=False, help="[default: both chambers]")
    ] = None,
    as_of: options.AsOf = None,
    delete: Annotated[
        bool, Option("--delete", help="Delete the cached results of each QUESTION, or of all questions.")
    ] = False,
    settings: options.SeededEngineOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Put a proposal to every twin, with no bill.

    Each QUESTION is a yes-or-no question in quotation marks, such as 'Should the minimum wage be $15?'. Several give a
    table of members by question.
    """
    if delete:
        reject_options(context, {"chamber", "as_of"}, "does not go with --delete.")
    elif not questions:
        context.fail("Missing argument 'QUESTION...'.")
    result: twin.Result
    with open_workspace(context, settings) as workspace:
        if questions and not delete:
            result = twin.poll_members(workspace, questions, chamber=chamber, as_of=as_of)
        else:
            result = twin.delete_polls(workspace, questions or None)
    write_result(result, **output)

from typing import Annotated, Literal

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.application import reject_options
from twin.cli.runner import open_workspace, write_result


def run_ask(
    context: Context,
    *,
    survey: options.SurveyOptions,
    chamber: Annotated[
        Literal["house", "senate"] | None, Option(case_sensitive=False, help="The chamber whose vote to learn from.")
    ] = None,
    members: Annotated[
        list[str] | None,
        Option(
            "--member",
            metavar="MEMBER",
            help="Interview this member's twin: a name, bioguide id or handle; repeatable.",
        ),
    ] = None,
    interview_questions: Annotated[
        list[str] | None, Option("--question", metavar="TEXT", help="A question for each --member; repeatable.")
    ] = None,
    history: Annotated[
        bool, Option("--history", help="List your stored interviews, or those of --member and --question.")
    ] = False,
    delete: Annotated[bool, Option("--delete", help="With --history, delete those interviews.")] = False,
    paper: options.Paper = False,
    generation: options.GenerationOptions,
    settings: options.SeededEngineOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Question every twin about a bill and predict the votes, or interview twins."""
    bill_options = {*survey, "chamber", "paper", "plot"} - {"as_of"}
    if history:
        reject_options(context, {*bill_options, "as_of", "exact", "dry_run"}, "does not go with --history.")
    elif delete:
        context.fail("--delete goes with --history.")
    elif members and interview_questions:
        reject_options(context, bill_options, "is for a bill, and cannot go with --member.")
    elif members or interview_questions:
        context.fail("An interview needs both --member and --question.")
    elif survey["bill"] is None and survey["rollcall"] is None:
        context.fail("Pass --bill, or --member with --question.")
    result: twin.Result
    with open_workspace(context, settings) as workspace:
        if delete:
            result = twin.delete_interviews(workspace, members, interview_questions, yes=generation["yes"])
        elif history:
            result = twin.list_interviews(workspace, members, interview_questions)
        elif members and interview_questions:
            result = twin.interview(workspace, members, interview_questions, as_of=survey["as_of"], **generation)
        else:
            result = twin.ask(workspace, chamber=chamber, paper=paper, **survey, **generation)
    write_result(result, **output)

from typing import Annotated, TypedDict

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result


class TuringTestOptions(TypedDict):
    members: Annotated[list[str], Option("--member", metavar="MEMBER", help="A name, id or handle; repeatable.")]
    sample: Annotated[int | None, Option(metavar="N", help="Test this many members drawn at random.")]
    split: Annotated[str | None, Option(metavar="DATE", help="Test on posts from this day. [default: latest 200]")]
    systems: Annotated[
        list[str],
        Option(
            "--system", metavar="NAME", help="generic, persona, rag, default or control; repeatable. [default: all]"
        ),
    ]
    paper: options.Paper


def run_turing_test(
    context: Context,
    selection: TuringTestOptions,
    generation: options.GenerationOptions,
    settings: options.SeededEngineOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Measure how easily a twin's posts are told from real ones.

    With no --member or --sample, list the members with enough text.
    """
    with open_workspace(context, settings) as workspace:
        result = twin.turing_test(workspace, **selection, **generation)
    write_result(result, **output)

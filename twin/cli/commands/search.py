from typing import Annotated, Literal

from typer import Argument, Context, Option

import twin
from twin.cli import options
from twin.cli.option_groups import Default
from twin.cli.runner import open_workspace, write_result


class SearchOutputOptions(options.PlotOutputOptions):
    limit: Annotated[int, options.output_option(min=0, metavar="N", help="Rows in a table; 0 for all."), Default(10)]


def run_search(
    context: Context,
    text: Annotated[list[str], Argument(metavar="TEXT")],
    *,
    members: Annotated[
        list[str] | None, Option("--member", metavar="MEMBER", help="A name, id or handle. Repeatable.")
    ] = None,
    party: Annotated[str | None, Option(help="Such as Democrat or R, on the statement's day.")] = None,
    state: Annotated[str | None, Option(help="Such as Maine or ME.")] = None,
    chamber: Annotated[Literal["house", "senate"] | None, Option(case_sensitive=False)] = None,
    kind: Annotated[str | None, Option(help="posts, speeches or releases. [default: all]")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="The first day (YYYY-MM-DD).")] = None,
    as_of: options.AsOf = None,
    by: Annotated[
        Literal["member", "party", "month"] | None, Option(case_sensitive=False, help="Count the matches.")
    ] = None,
    sort: Annotated[Literal["relevance", "date"], Option(case_sensitive=False)] = "relevance",
    settings: options.WorkspaceOptions,
    output: SearchOutputOptions,
) -> None:
    """Search what members said, and find bills.

    TEXT is a subject, or a bill's number or name. A phrase in double quotation marks is exact; protect them from the
    shell, as in '"death tax" farms'. JSON and CSV hold every match.
    """
    if output["plot"] and not by:
        context.fail("--plot draws counts. Add --by member, party or month.")
    with open_workspace(context, settings) as workspace:
        result = twin.search_statements(
            workspace,
            " ".join(text),
            members=members or (),
            party=party,
            state=state,
            chamber=chamber,
            kind=kind,
            since=since,
            as_of=as_of,
            by=by,
            sort=sort,
        )
    write_result(result, **output)

"""Options that several commands share. A group's keys are the Python API's keywords."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import typer
from typer import Option

from twin.cli.option_groups import Default
from twin.cli.runner import register_output
from twin.workspace.engine_names import EngineName, ReaderName

input_file_option = partial(Option, dir_okay=False, metavar="FILE")
output_option = partial(Option, rich_help_panel="Output")
output_file_option = partial(output_option, dir_okay=False, readable=False, metavar="FILE", callback=register_output)
setting_option = partial(Option, rich_help_panel="Workspace and models")


def _register_plot(context: typer.Context, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise typer.BadParameter(f"Name a file that ends in .png or .svg, not {path.name!r}.")
    return register_output(context, path)


def _parse_count_or_path(value: str) -> int | Path:
    return int(value) if value.removeprefix("-").isdecimal() else Path(value)


Home = Annotated[str | None, setting_option(metavar="DIR", help="The workspace. [default: TWIN_HOME]")]
Seed = Annotated[int | None, setting_option(help="[default: 0]")]
Format = Annotated[
    Literal["table", "json", "csv"] | None,
    output_option("--format", case_sensitive=False, help="[default: by the ending of --out, else table]"),
]
Plot = Annotated[Path | None, output_file_option(callback=_register_plot, help="Draw it in a .png or .svg file.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask before a download or a long run.")]
Paper = Annotated[bool, Option("--paper", help="Follow the paper's recipe.")]
AsOf = Annotated[str | None, Option(metavar="DATE", help="Use only what predates this day (YYYY-MM-DD).")]
Sponsor = Annotated[str | None, Option(metavar="MEMBER", help="A draft's sponsor.")]
Cosponsors = Annotated[list[str], Option("--cosponsor", metavar="MEMBER", help="Repeatable.")]
VoteModel = Annotated[str, Option(help="whip, support, rwhg (random walk), rgcn or party-line."), Default("whip")]

Reader = Annotated[
    ReaderName | None,
    setting_option(
        case_sensitive=False,
        help="What reads a proposal: a local model, a smaller one, the engine's model, or none. [default: auto]",
    ),
]


class WorkspaceOptions(TypedDict):
    home: Home


class SeededOptions(WorkspaceOptions):
    seed: Seed


class ReaderOptions(SeededOptions):
    reader: Reader


class IndexOptions(WorkspaceOptions):
    embedder: Annotated[
        str | None,
        setting_option(metavar="NAME", help="A sentence-transformers model. Saved, except by serve or a dry run."),
    ]
    ray_address: Annotated[str | None, setting_option(metavar="HOST:PORT", help="Generate and index on a Ray cluster.")]


class EngineOptions(IndexOptions):
    engine: Annotated[
        EngineName | None,
        setting_option(case_sensitive=False, help="What writes the answers; none uses evidence alone. [default: auto]"),
    ]
    model: Annotated[str | None, setting_option(metavar="NAME", help="The language model.")]
    reader: Reader
    base_url: Annotated[str | None, setting_option(metavar="URL", help="An OpenAI-compatible server, ending in /v1.")]


class SeededEngineOptions(EngineOptions):
    seed: Seed


class OutputOptions(TypedDict):
    output_format: Format
    out: Annotated[Path | None, output_file_option(help="Write the result to this file.")]


class PlotOutputOptions(OutputOptions):
    plot: Plot


class MemberOutputOptions(PlotOutputOptions):
    limit: Annotated[int, output_option(min=0, metavar="N", help="Members listed in a table; 0 for all."), Default(12)]


class GenerationOptions(TypedDict):
    exact: Annotated[bool, Option("--exact", help="Retrieve with the full embedder; much slower.")]
    dry_run: Annotated[bool, Option("--dry-run", help="Estimate answers, tokens and time, and stop.")]
    yes: Yes


class BillOptions(TypedDict):
    bill: Annotated[str | None, Option(help='117-HR-1319, hr1319-117, "H.R. 1319", or its name.')]
    congress: Annotated[int | None, Option(help="The Congress, where --bill leaves it out.")]
    as_of: AsOf


class SurveyOptions(BillOptions):
    rollcall: Annotated[str | None, Option(metavar="ID", help="The vote to learn from, such as h49-117.2021.")]
    text: Annotated[Path | None, input_file_option(help="The bill's text, in place of its summary.")]
    questions: Annotated[
        Any,  # int | Path | None, a union that Typer does not support
        Option(
            metavar="N|FILE", parser=_parse_count_or_path, help="How many questions, up to 20, or a file of your own."
        ),
    ]
    generate: Annotated[
        int | None,
        Option(metavar="N", help="How many questions the twins answer. [default: 1 or 2; all with --questions]"),
    ]
    replicates: Annotated[int | None, Option(metavar="N", help="Answers per question. [default: 1 or 4]")]
    budget: Annotated[str | None, Option(metavar="TIME", help="Ask as much as fits a time, such as 10m or 2h.")]
    words_only: Annotated[bool, Option("--words-only", help="Tell the twins nothing of party, votes or bills.")]


class ForecastOptions(BillOptions):
    rollcall: Annotated[str | None, Option(metavar="ID", help="Replay this vote, such as h49-117.2021.")]
    text: Annotated[Path | None, input_file_option(help="A draft, an amendment, or a bill's new text.")]
    sponsor: Annotated[str | None, Option(metavar="MEMBER", help="A draft's or an amendment's sponsor.")]
    cosponsors: Cosponsors
    chamber: Annotated[str | None, Option(metavar="house|senate", help="[default: that of the next vote]")]
    vote_type: Annotated[
        str | None,
        Option(
            metavar="TYPE",
            help="passage, suspension, concur, proceed, cloture, cloture-to-proceed, override or amendment.",
        ),
    ]
    known: Annotated[Path | None, input_file_option(help="Your own count: a CSV or Excel file.")]
    known_column: Annotated[str | None, Option(metavar="HEADING", help="The column of --known that holds positions.")]
    known_scale: Annotated[
        str | None,
        Option(metavar="1=yes|5=yes", help="The direction of a 1-to-5 scale. [default: its legend, or 1=yes]"),
    ]
    marks: Annotated[bool, Option("--marks", help="Count your marks from the dashboard.")]
    yes: Yes
    want: Annotated[str, Option(metavar="yea|nay", help="Your side."), Default("yea")]
    model: VoteModel

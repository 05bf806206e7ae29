from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypedDict

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.application import Command, reject_options
from twin.cli.runner import open_workspace, write_result

_DEFAULT_TRANSFORMER = "google-bert/bert-base-uncased"
_CONFLICT = "does not go with the other options."


class CosponsorsCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer has no option with an optional value, so a bare --fine-tune gets its default."""
        arguments = [
            f"--fine-tune={_DEFAULT_TRANSFORMER}"
            if argument == "--fine-tune" and next_argument.startswith("-")
            else argument
            for argument, next_argument in pairwise([*args, "-"])
        ]
        return super().parse_args(ctx, arguments)


class RankingOptions(options.BillOptions):
    text: Annotated[Path | None, options.input_file_option(help="A draft, with its title on the first line.")]
    sponsor: options.Sponsor
    cosponsors: options.Cosponsors


class StudyOptions(TypedDict):
    ablation: Annotated[bool, Option("--ablation", help="Also train the RGCN without each of its losses.")]
    fine_tune: Annotated[
        str | None,
        Option(metavar="[MODEL]", help="Train a transformer with the RGCN, on a GPU; BERT, unless another is named."),
    ]
    predictions: Annotated[Path | None, options.output_file_option(help="A file for every test signature's chance.")]


def run_cosponsors(
    context: Context,
    *,
    ranking: RankingOptions,
    member: Annotated[str | None, Option(help="List this member's closest allies.")] = None,
    model: Annotated[str, Option(help="best or rgcn.")] = "best",
    seeds: Annotated[int, Option(help="Runs of each model.")] = 3,
    study: StudyOptions,
    yes: options.Yes = False,
    settings: options.SeededOptions,
    output: options.MemberOutputOptions,
) -> None:
    """Rank who may sign a bill or a draft, and whether as an original cosponsor or later.

    With --member, list allies. With --congress alone, compare the models on that Congress, which
    takes some minutes; --seeds, --ablation, --fine-tune and --predictions are for that.
    """
    result: twin.Result
    with open_workspace(context, settings) as workspace:
        if ranking["bill"] or ranking["text"] or ranking["sponsor"]:
            reject_options(context, {*study, "seeds", "member"}, _CONFLICT)
            result = twin.cosponsors(workspace, model=model, yes=yes, **ranking)
        elif member:
            reject_options(context, {*ranking, *study, "seeds"} - {"as_of"}, _CONFLICT)
            result = twin.allies(workspace, member, as_of=ranking["as_of"], model=model)
        elif ranking["congress"] is not None:
            reject_options(context, {*ranking, "member", "model"} - {"congress"}, _CONFLICT)
            result = twin.cosponsor_study(workspace, ranking["congress"], seeds=seeds, **study)
        else:
            context.fail("Give --bill, --text and --sponsor, --member, or --congress.")
    write_result(result, **output)

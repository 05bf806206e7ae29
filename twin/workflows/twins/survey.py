"""Estimate or run a prepared survey, which questions every twin about a bill and embeds the members in the DKPS."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from agents.provisions import extract_subject
from agents.stance import parse_stance
from retrieval.embedder import Embedder
from twin.errors import TwinError
from twin.models.evidence.gathering import AVERAGED_PASSAGE_COUNT, ShardScan, gather_evidence
from twin.models.twins.answers import SurveyAnswers
from twin.models.twins.geometry import MIN_EMBEDDED_MEMBERS, MemberEmbedding
from twin.models.twins.labels import VoteLabels
from twin.phrases import format_truncated
from twin.workflows.twins.cost_estimate import CostEstimator
from twin.workflows.twins.recipes.interface import Panel, Recipe
from twin.workflows.twins.recipes.words_only import WordsOnlyRecipe
from twin.workflows.twins.summaries import SurveyEstimateSummary, SurveySummary
from twin.workflows.twins.survey_setup import SurveySetup
from twin.workflows.twins.time_budget import generate_until_deadline
from twin.workspace.result import Result


@dataclass(frozen=True)
class Survey:
    """Every per-member sequence is in the order of `panel.members`."""

    recipe: Recipe[Any]
    panel: Panel
    answers: SurveyAnswers | None
    stances: Sequence[str | None]
    """Empty if the twins took none."""
    labels: VoteLabels
    embedding: MemberEmbedding
    summary: SurveySummary


@dataclass(frozen=True)
class _SurveyPlan:
    panel: Panel
    questions: list[Any]
    """From `Recipe.build_questions`. Empty with a time budget, which builds them one at a time."""


def estimate_survey(setup: SurveySetup) -> Result[SurveyEstimateSummary]:
    """Return the cost of `run_survey`, without reading a question, generating an answer or embedding a passage."""
    recipe = _create_recipe(setup)
    estimate = _build_estimator(recipe).estimate_cost()
    estimate["seconds"] += recipe.estimate_reading_seconds(setup.dimensions[0])
    summary: SurveyEstimateSummary = {**setup.summarize_inputs(*setup.dimensions), "dry_run": True, **estimate}
    return Result.from_rows("estimate", summary, [estimate])


def run_survey(setup: SurveySetup, yes: bool, include_stances: bool = False) -> Survey:
    """Generate the answers and fit the embedding. A long run needs confirmation, unless `yes` or a budget is set."""
    workspace, selection, recipe = setup.workspace, setup.selection, _create_recipe(setup)
    # An estimate repeats the search, and only generation or exact retrieval can make a run long.
    can_be_long = setup.dimensions[0] > 0 or setup.options.exact
    plan = _build_estimator(recipe).confirm_run(yes or bool(setup.options.seconds) or not can_be_long)
    workspace.private.save_questions((selection.bill_id, selection.as_of, q.text, q.origin) for q in setup.questions)

    panel, questions, replicates = plan.panel, plan.questions, 1 if setup.options.seconds else setup.dimensions[1]
    stances = recipe.infer_stances(panel) if include_stances else []
    if setup.options.seconds and workspace.cached_engine:
        build_questions = partial(recipe.build_questions, panel, workspace.embedder)
        questions, replicates = generate_until_deadline(
            workspace.cached_engine, setup.deadline, setup.dimensions, build_questions, recipe
        )
    answers = recipe.generate_answers(questions, replicates)
    if answers and not (answers.count_status("answered") or answers.withheld_count):
        model = workspace.get_provenance(selection.as_of, False)["model"]
        raise TwinError(f"{model} refused or left empty every answer. Choose another --model, or use --engine none.")
    if answers and not stances:
        stances = [parse_stance(member_answers[0]) for member_answers in answers.by_member]

    labels = VoteLabels.from_votes(panel.members, setup.rollcall_id or "", setup.votes)
    embedding = recipe.fit_embedding(panel, answers, labels)
    summary = _build_summary(recipe, panel, (len(questions), replicates), answers, embedding)
    return Survey(recipe, panel, answers, stances, labels, embedding, summary)


def _create_recipe(setup: SurveySetup) -> Recipe[Any]:
    if setup.options.recipe_name != "default":
        return WordsOnlyRecipe(setup)
    from twin.workflows.twins.recipes.positions_first import PositionsFirstRecipe  # its dependencies are slow to import

    return PositionsFirstRecipe(setup)


def _build_estimator(recipe: Recipe[Any]) -> CostEstimator[_SurveyPlan]:
    return CostEstimator(
        recipe.setup.workspace,
        partial(_build_plan, recipe, {}),
        lambda plan: recipe.list_requests(plan.questions, recipe.setup.dimensions[1]),
    )


def _build_plan(recipe: Recipe[Any], scan_cache: dict[str, ShardScan], embedder: Embedder) -> _SurveyPlan:
    """Raises TwinError if fewer than `MIN_EMBEDDED_MEMBERS` members can be embedded."""
    setup, options, selection = recipe.setup, recipe.setup.options, recipe.setup.selection
    evidence = gather_evidence(
        setup.workspace.build_retriever(selection.as_of, embedder, options.exact),
        [member.bioguide for member in setup.sitting_members],
        [question.text if options.paper else extract_subject(question.text) for question in setup.questions],
        is_single_bill=setup.questions[0].origin != "user",
        averaged_count=1 if options.paper else AVERAGED_PASSAGE_COUNT,
        questions=[question.text for question in setup.questions],
        bill_id=selection.bill_id,
        scan_cache=scan_cache,
    )
    panel = Panel(recipe.select_members(evidence), evidence)
    if len(panel.members) < MIN_EMBEDDED_MEMBERS:
        raise TwinError(
            f"Only {len(panel.members)} of the {len(setup.sitting_members)} members have any {recipe.required_data} on"
            f" file from before {selection.as_of}. Fetch some with `twin update --congress"
            f" {selection.bill_id.partition('-')[0]}`, or import posts, speeches or releases."
        )
    question_count = 0 if options.seconds else setup.dimensions[0]
    return _SurveyPlan(panel, recipe.build_questions(panel, embedder, range(question_count)))


def _build_summary(
    recipe: Recipe[Any],
    panel: Panel,
    dimensions: tuple[int, int],
    answers: SurveyAnswers | None,
    embedding: MemberEmbedding,
) -> SurveySummary:
    embedded_members, search = set(panel.members), recipe.describe_search()
    omitted = [member for member in recipe.setup.sitting_members if member not in embedded_members]
    summary: SurveySummary = {
        **recipe.setup.summarize_inputs(*dimensions),
        "answers": answers.count_status("answered") if answers else 0,
        "refusals": answers.count_status("refused") if answers else 0,
        "failures": answers.count_status("failed") - answers.withheld_count if answers else 0,
        "withheld": answers.withheld_count if answers else 0,
        "members": len(embedded_members),
        "members_on_record": sum(map(bool, panel.evidence.quotes)),
        "members_without_evidence": [{"bioguide": member.bioguide, "name": member.name} for member in omitted],
        "dimension": embedding.coords.shape[1],
        "answer_weight": embedding.weights.answers,
        "record_weight": embedding.weights.record,
        "reader": search.reader,
        "searched": search.searched,
    }
    summary["notes"] += _build_warnings(recipe, summary, answers) + search.notes
    return summary


def _build_warnings(recipe: Recipe[Any], summary: SurveySummary, answers: SurveyAnswers | None) -> list[str]:
    notes, setup = [], recipe.setup
    if names := [member["name"] for member in summary["members_without_evidence"]]:
        notes.append(
            f"Not placed, with no {recipe.required_data} on file from before {summary['as_of']}:"
            f" {format_truncated(names, 6)}."
        )
    if summary["refusals"] or summary["failures"]:
        notes.append(
            f"Left out of the geometry: {summary['refusals']} refusal(s) and {summary['failures']}"
            " failed or empty answer(s). The same command retries failed requests."
        )
    if summary["withheld"]:
        notes.append(f"Withheld: {summary['withheld']} answer(s) that failed the checks against the twin's position.")
    if answers and answers.replicates_identical:
        notes.append("The replicates are identical: the server is not sampling, so one is enough.")
    if unknown_voters := setup.votes.keys() - {member.bioguide for member in setup.sitting_members}:
        notes.append(
            f"Left out: {len(unknown_voters)} in this roll call who are in no member file. Import"
            " legislators-historical.json as well as the current one."
        )
    return notes

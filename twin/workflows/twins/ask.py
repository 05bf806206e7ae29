"""Question every twin about a bill, and predict votes from the members' DKPS coordinates."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any, Unpack

import numpy as np

from twin.models.twins.labels import compute_expected_party_lines, format_party_line
from twin.models.twins.stances import SMALL_MODEL_WARNING
from twin.workflows.member_rows import describe_evidence, describe_member
from twin.workflows.selection import select_bill
from twin.workflows.twins.summaries import AskSummary, SurveyEstimateSummary, VoteOutcome
from twin.workflows.twins.survey import Survey, estimate_survey, run_survey
from twin.workflows.twins.survey_findings import build_stance_finding, build_vote_finding
from twin.workflows.twins.survey_options import SurveyKeywords, SurveyOptions
from twin.workflows.twins.survey_setup import prepare_survey
from twin.workflows.twins.vote_outcome import can_vote_on, load_first_votes, load_vote
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

METHODS = ("stances", "dkps", "generated", "retrieved", "record", "party_line", "majority")


@translate_errors()
def ask(
    workspace: Workspace,
    bill: str | None = None,
    *,
    congress: int | None = None,
    rollcall: str | None = None,
    chamber: str | None = None,
    as_of: date | str | None = None,
    dry_run: bool = False,
    yes: bool = False,
    **options: Unpack[SurveyKeywords],
) -> Result[AskSummary | SurveyEstimateSummary]:
    """Return one row per member: the twin's position and its basis, coordinates, real quotes and simulated answers.

    If `dry_run`, return a cost estimate instead. `yes` confirms a long run and the download of a missing bill.
    """
    survey_options = SurveyOptions.from_keywords(options)
    selection = select_bill(workspace, bill, congress, rollcall, chamber, as_of, yes and not dry_run)
    setup = prepare_survey(workspace, selection, survey_options, dry_run)
    if dry_run:
        return estimate_survey(setup)
    survey = run_survey(setup, yes, include_stances=True)
    if survey_options.seconds:  # Save the dimensions reached, so that `flipscores` does not spend the budget again.
        count = sum(question["put_to_twins"] for question in survey.summary["questions"])
        survey_options = replace(survey_options, generate=count, replicates=survey.summary["replicates"], seconds=None)
    last_ask = {"bill": selection.bill_id, "recipe": asdict(survey_options), "engine": workspace.engine_name}
    workspace.private.set_state("last ask", last_ask)

    p_yea = {method: prediction.p_yea for method, prediction in survey.embedding.predictions.items()}
    p_yea |= survey.labels.compute_baselines() if survey.labels.has_enough_votes else {}
    outcome = load_vote(workspace.store, selection.rollcall).outcome if selection.rollcall else None
    rows = _build_rows(survey, outcome, p_yea)
    summary = _build_summary(survey, outcome, p_yea, rows)
    summary["notes"] += _build_notes(survey)
    return Result.from_rows("ask", summary, rows)


def _build_summary(
    survey: Survey, outcome: VoteOutcome | None, p_yea: dict[str, np.ndarray], rows: list[dict[str, Any]]
) -> AskSummary:
    labels, predictions = survey.labels, survey.embedding.predictions
    accuracy = {method: labels.compute_accuracy(p_yea[method]) if method in p_yea else None for method in METHODS}
    if labels.has_enough_votes and any(stances := _get_scored_stances(survey, outcome)):
        accuracy["stances"] = labels.compute_stance_accuracy(stances)
    if outcome:
        finding = build_vote_finding(survey.summary, outcome, accuracy, rows)
    else:
        setup = survey.recipe.setup
        other_votes = load_first_votes(setup.workspace.store, setup.selection.rollcalls)
        finding = build_stance_finding(survey.summary, other_votes, rows)
    return {
        **finding,
        **survey.summary,
        "voters": int(labels.has_voted.sum()),
        "k": int(predictions["dkps"].hyperparameters["k"]) if predictions else None,
        "accuracy": accuracy,
        "standard_error": {name: value and labels.compute_standard_error(value) for name, value in accuracy.items()},
    }


def _get_scored_stances(survey: Survey, outcome: VoteOutcome | None) -> Sequence[str | None]:
    """Empty unless both the stances and the vote are on the whole bill, unlike a vote on an amendment."""
    setup = survey.recipe.setup
    is_on_bill = setup.options.recipe_name == "default" or setup.questions[0].origin != "user"
    return survey.stances if is_on_bill and outcome and outcome["vote_type"] else []


def _build_notes(survey: Survey) -> list[str]:
    setup, notes = survey.recipe.setup, []
    selection, cached_engine = setup.selection, setup.workspace.cached_engine
    if setup.options.recipe_name != "default" and cached_engine and cached_engine.engine.continues_text:
        notes.append(SMALL_MODEL_WARNING)
    if not selection.rollcall:
        notes.append(
            f"There is no passage vote by {selection.as_of} to learn from, so members are placed but their neighbours"
            " predict no vote. --rollcall chooses any other vote on the bill."
        )
    elif not survey.labels.has_enough_votes:
        notes.append("Too few of the placed members voted in this roll call to learn from.")
    return notes


def _build_rows(survey: Survey, outcome: VoteOutcome | None, p_yea: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    recipe, members, setup = survey.recipe, survey.panel.members, survey.recipe.setup
    twins, passage_counts = recipe.describe_twins(survey.panel, survey.stances), survey.panel.list_passage_counts()
    if p_yea:
        probabilities, party_lines = p_yea["dkps"], (p_yea["party_line"] > 0.5).astype(float)
    else:
        probabilities = np.array([None if outcome else twin["p_yes"] for twin in twins], float)
        party_lines = compute_expected_party_lines(members, probabilities)
    actual_lines = {side: party["party_line"] for side, party in outcome["parties"].items()} if outcome else {}
    matches = survey.labels.match_stances(_get_scored_stances(survey, outcome) or [None] * len(members))
    rows = []
    for index, (member, quotes) in enumerate(zip(members, survey.panel.list_quotes(), strict=True)):
        vote, actual_line = setup.votes.get(member.bioguide), actual_lines.get(member.side)
        party_line = format_party_line(party_lines[index])
        answers = survey.answers.by_member[index] if survey.answers else []
        rows.append(
            {
                **describe_member(member),
                "can_vote": can_vote_on(member, setup.selection.bill_id),
                "vote": vote,
                "crossed": vote != actual_line if actual_line and vote in ("yea", "nay") else None,
                "p_yea": float(probabilities[index]) if p_yea else None,
                "party_line": party_line,
                "p_cross": float(abs(probabilities[index] - party_lines[index])) if party_line else None,
                "coords": survey.embedding.coords[index].round(8).tolist(),
                "passages": passage_counts[index],
                **describe_evidence(quotes),
                **twins[index],
                "stance_matches_vote": None if np.isnan(matches[index]) else bool(matches[index]),
                "answers": [
                    {"question": number, "text": recipe.format_answer(answer, quotes), "simulated": True}
                    for number, replicates in enumerate(answers, start=1)
                    for answer in replicates
                    if answer.status == "answered"
                ],
            }
        )
    return rows

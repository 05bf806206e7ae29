"""Text reports of ask, interview, flipscores and a dry run."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from twin.phrases import format_party_adjective
from twin.render import position_wording, survey_wording
from twin.render.text.layout import (
    build_table,
    build_text,
    indent_text,
    render_provenance,
    render_row_count,
)
from twin.render.text.positions import render_basis
from twin.render.wording import METHOD_LABELS, Row, format_member, format_rollcall
from twin.workflows.twins import summaries
from twin.workspace.result import Result

_MAX_FACTS, _MAX_OTHER_SENATORS = 2, 5
_DEFAULT_FLIP_SCORE = (
    "A flip score runs from 0 to 1. It is the share who broke with their side among the representatives whose votes and"
    " cosponsorships are most like the senator's, adjusted for the senator's own record. It is a ranking, not a"
    " probability."
)
_PAPER_FLIP_SCORE = (
    "A flip score is one over the distance to the nearest representative of the same side who broke with it. It is a"
    " weak signal."
)
_CHANCE_TO_CROSS = "The chance to cross comes from the votes of the representatives nearest on the map of twins."


def render_ask(result: Result[summaries.AskSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    yield from _render_finding(summary)
    sections = survey_wording.list_sections(summary, result.rows)
    total_count = sum(len(rows) for _, rows in sections)
    shown_count = remaining_count = min(limit or total_count, total_count)
    for heading, rows in sections:
        if shown_rows := rows[:remaining_count]:
            yield build_text(f"\n{heading}", "bold")
        for row in shown_rows:
            yield from _render_twin(row)
        remaining_count -= len(shown_rows)
    yield from render_row_count(shown_count, total_count)
    yield build_text(f"\n{survey_wording.format_coverage(summary)}", "bold")
    if summary["accuracy"]["dkps"] is not None:
        yield build_table(
            (f"Accuracy on {summary['voters']} voters", "Share right", "Standard error"),
            (
                (label, summary["accuracy"][name], summary["standard_error"][name])
                for name, label in METHOD_LABELS.items()
                if summary["accuracy"][name] is not None
            ),
        )
    yield from _render_inputs(summary)
    yield build_text(summary["searched"])
    yield render_provenance(summary)


def render_flipscores(result: Result[summaries.FlipScoresSummary], limit: int | None) -> Iterator[RenderableType]:
    summary, is_default = result.summary, result.summary["recipe"] == "default"
    yield from _render_finding(summary)
    for side, party in summary["parties"].items():
        rows = [row for row in result.rows if row["side"] == side and row["flip_score"] and row["can_vote"]]
        tally = f"{party['yeas']} yeas and {party['nays']} nays in the House"
        yield build_text(f"\n{format_party_adjective(side)} side: {tally}", "bold")
        yield from _render_ranking(summary, rows, limit)
        if rows and party["flip_score_auc"] is not None:
            yield build_text(
                f"AUC on this side, where 0.5 is chance: {party['flip_score_auc']:.2f} by flip score,"
                f" {party['p_cross_auc']:.2f} by the chance to cross."
            )
    yield build_text(f"\n{_DEFAULT_FLIP_SCORE if is_default else _PAPER_FLIP_SCORE} {_CHANCE_TO_CROSS}")
    if summary["senate_rollcall_id"] and summary["party_line_accuracy"] is not None:
        yield build_text(
            f"In {format_rollcall(summary['senate_rollcall_id'])}, the House party line was right"
            f" for {summary['party_line_accuracy']:.0%}. That vote was not used for the scores."
        )
    yield ""
    yield from _render_inputs(summary)
    yield build_text(summary["searched"])
    yield render_provenance(summary)


def render_estimate(
    result: Result[summaries.EstimateSummary | summaries.SurveyEstimateSummary], limit: int | None
) -> Iterator[RenderableType]:
    summary = result.summary
    if "questions" in summary:
        yield _render_title(summary)
        yield from _render_inputs(summary)
    yield build_table(
        ("Dry run", "Estimate"),
        (
            ("Answers in all", summary["answers"]),
            ("Answers not yet cached", summary["answers_to_generate"]),
            ("Prompt tokens", summary["prompt_tokens"]),
            ("Output tokens, at most", summary["output_tokens"]),
            ("Passages to embed", summary["passages_to_embed"]),
            (f"Time, at the {summary['speed']} speed", _format_duration(summary["seconds"])),
        ),
    )
    yield render_provenance(summary)


def _render_title(summary: summaries.SurveyInputs) -> RenderableType:
    return build_text(" ".join(filter(None, (summary["bill_id"], summary["title"]))), "bold")


def _render_finding(summary: summaries.AskSummary | summaries.FlipScoresSummary) -> Iterator[RenderableType]:
    yield _render_title(summary)
    if not summary["title"]:
        yield build_text(f"Asked: {summary['questions'][0]['text']}")
    yield build_text(summary["finding"])


def _render_twin(row: Row) -> Iterator[RenderableType]:
    yield build_text(format_member(row) + (f": {survey_wording.format_vote(row['vote'])}" if row["vote"] else ""))
    if stance := survey_wording.format_stance(row):
        yield indent_text(stance)
    yield from _render_record(row)
    for answer in survey_wording.list_shown_answers(row):
        yield indent_text(answer["text"], "italic")
    for position in row.get("positions", ()):
        yield indent_text(f"Question {position['question']}: {position_wording.format_position(position)}")


def _render_ranking(
    summary: summaries.FlipScoresSummary, rows: Sequence[Row], limit: int | None
) -> Iterator[RenderableType]:
    """Render one side's crossers with their records, and then its other senators in one line each."""
    ranked_rows = list(enumerate(rows, start=1))
    crossers = [(rank, row) for rank, row in ranked_rows if row["bioguide"] in summary["crossers"]][:limit]
    for rank, row in crossers:
        yield build_text(f"{rank}. {survey_wording.format_senator(row)}")
        yield from _render_record(row)
    others = [(rank, row) for rank, row in ranked_rows if row["bioguide"] not in summary["crossers"]]
    if limit:  # A negligible score of a senator who has already voted is not worth a line.
        others = [(rank, row) for rank, row in others if not (row["is_negligible"] and summary["outcome"])]
        others = others[: min(limit - len(crossers), _MAX_OTHER_SENATORS)]
    if others:
        heading = "By rank, with scores too low to stand out" if others[0][1]["is_negligible"] else "By rank"
        yield build_text(
            "Did not break with the House line:" if summary["senate_rollcall_id"] else f"{heading}:", "dim"
        )
    elif rows and not crossers:
        yield build_text("No senator's score stood out.")
    for rank, row in others:
        yield indent_text(f"{rank}. {survey_wording.format_senator(row)}", "dim")
    yield from render_row_count(len(crossers) + len(others), len(rows))


def _render_record(row: Row) -> Iterator[RenderableType]:
    yield from render_basis(survey_wording.list_facts(row), _MAX_FACTS)
    for quote in row["evidence"][:1]:
        yield from render_basis([quote])
        if quote["question_text"]:
            yield indent_text(f"On question {quote['question']}: {survey_wording.shorten_question(quote)}", "dim", 6)
    if not row["evidence"]:
        yield indent_text(survey_wording.format_missing_quote(row), "dim")


def _render_inputs(summary: summaries.SurveyInputs) -> Iterator[RenderableType]:
    """Render the roll call, the source of the text and the table of questions."""
    if summary["rollcall_id"]:
        question_suffix = f": {summary['rollcall_question']}" if summary["rollcall_question"] else ""
        yield build_text(f"Roll call {summary['rollcall_id']} of {summary['rollcall_date']}{question_suffix}")
    if summary["text_source"]:
        date_suffix = f" of {summary['text_date']}" if summary["text_date"] else ""
        yield build_text(f"Text: the {summary['text_source']}{date_suffix}")
    yield build_table(
        ("", "Question", "Origin", "Used for"),
        (
            (number, question["text"], question["origin"], "answers" if question["put_to_twins"] else "evidence")
            for number, question in enumerate(summary["questions"], start=1)
        ),
    )


def _format_duration(seconds: int) -> str:
    if seconds < 90:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"

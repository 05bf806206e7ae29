"""Resolve a survey's bill text, questions and members, which a dry run and a real run both need."""

import time
from dataclasses import dataclass

from agents.provisions import find_short_title
from twin.errors import TwinError
from twin.models.twins.questions import Question, build_bill_questions, parse_user_questions
from twin.store.queries.outcomes import query_positions
from twin.store.snapshot import BillText, Member, Snapshot
from twin.workflows.forecast.next_vote import check_introduced
from twin.workflows.selection import BillSelection
from twin.workflows.twins.summaries import SurveyInputs
from twin.workflows.twins.survey_options import SurveyOptions
from twin.workspace.workspace import Workspace


@dataclass(frozen=True)
class SurveySetup:
    workspace: Workspace
    """If `options.text` is set, this workspace caches in the private file."""
    selection: BillSelection
    options: SurveyOptions
    text: BillText | None
    questions: list[Question]
    sitting_members: list[Member]
    votes: dict[str, str]
    """Positions in the selected roll call, by bioguide ID."""
    deadline: float
    """The `time.monotonic()` value at which the time budget, if any, expires."""
    dry_run: bool
    needs_answers: bool = True

    @property
    def rollcall_id(self) -> str | None:
        return self.selection.rollcall.rollcall_id if self.selection.rollcall else None

    @property
    def dimensions(self) -> tuple[int, int]:
        cached_engine = self.workspace.cached_engine if self.needs_answers else None
        return self.options.get_dimensions(len(self.questions), cached_engine.engine if cached_engine else None)

    def summarize_inputs(self, generated_count: int, replicates: int) -> SurveyInputs:
        """`generated_count` is the number of leading questions that the twins answer."""
        text, rollcall = self.text, self.selection.rollcall
        return {
            "bill_id": self.selection.bill_id,
            "title": find_short_title(text.text) if text else None,
            "text_source": text.source if text else None,
            "text_date": text.dated if text else None,
            "rollcall_id": self.rollcall_id,
            "rollcall_date": rollcall.held_on if rollcall else None,
            "rollcall_question": rollcall.question if rollcall else None,
            **self.workspace.get_provenance(self.selection.as_of, self.options.exact),
            "recipe": self.options.recipe_name,
            "replicates": replicates,
            "budget_seconds": self.options.seconds,
            "questions": [
                {"text": question.text, "origin": question.origin, "put_to_twins": index < generated_count}
                for index, question in enumerate(self.questions)
            ],
            "notes": self._build_notes(),
        }

    def _build_notes(self) -> list[str]:
        notes, as_of, rollcall = self.workspace.get_notes(), self.selection.as_of, self.selection.rollcall
        if self.text and self.text.source == "official title":
            notes.append(
                f"No summary predates {as_of}, so the bill's text is its official title. Pass --text FILE for better"
                " questions."
            )
        if isinstance(requested_count := self.options.questions, int) and len(self.questions) < requested_count:
            notes.append(f"The bill's text gave {len(self.questions)} of the {requested_count} questions.")
        if rollcall and as_of > rollcall.held_on:
            notes.append(
                f"The evidence runs past the vote of {rollcall.held_on}, so it may tell how members voted:"
                " accuracy on that vote is not a test of prediction."
            )
        if self.options.paper:
            notes.append("The paper's recipe picks k on the folds it reports, which flatters accuracy.")
        return notes


def prepare_survey(
    workspace: Workspace, selection: BillSelection, options: SurveyOptions, dry_run: bool
) -> SurveySetup:
    """Start the time budget, build the questions and refresh the index. If `dry_run`, no question is generated.

    Raises TwinError if `dry_run` is combined with a time budget, if the bill was introduced after the as-of date, or
    if there is neither a bill text nor a list of questions.
    """
    if options.seconds and dry_run:
        raise TwinError("--budget says how long the run takes, so it has no --dry-run.")
    if not_introduced := check_introduced(workspace.store, selection.bill_id, selection.as_of):
        raise TwinError(not_introduced.notes[0])
    workspace = workspace.with_private_text(options.text)
    deadline, cached_engine = time.monotonic() + (options.seconds or 0), workspace.cached_engine
    snapshot = Snapshot(workspace.store, selection.as_of)
    votes = query_positions(workspace.store, selection.rollcall)
    sitting_members = snapshot.list_sitting_members(votes)
    text = BillText(options.text, "file") if options.text else snapshot.find_bill_text(selection.bill_id)
    if isinstance(options.questions, list):
        questions = parse_user_questions(options.questions)
    elif text:
        questions = build_bill_questions(text.text, cached_engine, dry_run)[: options.questions]
    else:
        raise TwinError(
            f"The workspace has no summary or title of {selection.bill_id} from before {selection.as_of}."
            " Import its bills table, or pass --text FILE or --questions FILE."
        )
    workspace.refresh_index(dry_run=dry_run)
    return SurveySetup(workspace, selection, options, text, questions, sitting_members, votes, deadline, dry_run)

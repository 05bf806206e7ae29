"""The default recipe: each twin takes a position from its member's record, and then answers from that position."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from agents.answering import Answer, PromptReplicates
from agents.provisions import find_short_title
from retrieval.embedder import Embedder
from twin.models.datasets.votes import VoteHistory
from twin.models.evidence.gathering import Evidence
from twin.models.evidence.retriever import Quote
from twin.models.positions.position import BasisItem
from twin.models.twins.answers import SurveyAnswers, embed_answers
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.geometry import MemberEmbedding, compute_record_kernel, fit_joint_embedding, load_embedding
from twin.models.twins.labels import VoteLabels
from twin.models.twins.legislative_space import LegislativeSpace, build_legislative_space
from twin.models.twins.position_answers import AnswerRequest, count_answers, list_answer_prompts, write_answers
from twin.store.cache.codecs import build_nested_codec
from twin.store.queries import legislation
from twin.store.snapshot import Member, Snapshot
from twin.workflows.positions.summaries import SIMULATED_PREFIX, describe_position
from twin.workflows.twins.recipes.interface import Panel, Recipe, SearchReport
from twin.workflows.twins.recipes.position_source import READING_SECONDS, PositionSource
from twin.workflows.twins.survey_setup import SurveySetup

QuestionRequests = list[AnswerRequest]
"""The requests of one question, indexed by member."""
_SPACE_CODEC = build_nested_codec("legislative space", LegislativeSpace)


class PositionsFirstRecipe(Recipe[QuestionRequests]):
    required_data = "words, votes or cosponsorships"

    def __init__(self, setup: SurveySetup) -> None:
        super().__init__(setup)
        self._snapshot = Snapshot(setup.workspace.store, setup.selection.as_of)
        self._data_checksum = legislation.compute_checksum(self._snapshot)
        self._source = PositionSource(setup, self._data_checksum)
        self._has_user_questions = setup.questions[0].origin == "user"

    def select_members(self, evidence: Evidence) -> list[Member]:
        speaker_ids = set(evidence.bioguides)
        pairs = zip(self.setup.sitting_members, self._space.has_record, strict=True)
        return [member for member, has_record in pairs if has_record or member.bioguide in speaker_ids]

    def build_questions(
        self, panel: Panel, embedder: Embedder, question_indices: Sequence[int]
    ) -> list[QuestionRequests]:
        return [self._build_requests(panel, index) for index in question_indices]

    def list_requests(self, questions: Sequence[QuestionRequests], replicates: int) -> PromptReplicates:
        cached_engine = self.setup.workspace.cached_engine
        return list_answer_prompts(cached_engine, _flatten_requests(questions), replicates) if cached_engine else []

    def estimate_reading_seconds(self, question_count: int) -> int:
        keys = {None, *map(self._get_position_key, range(question_count)), *self._user_question_indices}
        return READING_SECONDS * sum(not self._source.is_cached(key) for key in keys)

    def generate_answers(self, questions: Sequence[QuestionRequests], replicates: int) -> SurveyAnswers | None:
        workspace = self.setup.workspace
        if (cached_engine := workspace.cached_engine) is None or not questions:
            return None
        groups = write_answers(cached_engine, _flatten_requests(questions), replicates, workspace.progress)
        if not any(groups):
            return None
        answers = embed_answers(workspace.embedder, groups, len(questions), workspace.progress)
        return replace(answers, withheld_count=count_answers(groups)["withheld"])

    def infer_stances(self, panel: Panel) -> Sequence[str | None]:
        positions = self._source.get_positions(None).positions
        return [positions[member.bioguide].stance for member in panel.members]

    def fit_embedding(self, panel: Panel, answers: SurveyAnswers | None, labels: VoteLabels) -> MemberEmbedding:
        bioguides = [member.bioguide for member in panel.members]
        proposals = [self._source.get_positions(key).positions for key in (None, *self._user_question_indices)]
        p_yes = np.array([[positions[bioguide].p_yes for positions in proposals] for bioguide in bioguides], float)
        record_kernel = compute_record_kernel(labels.sides, self._select_space(panel), np.nan_to_num(p_yes, nan=0.5))
        vectors = answers.vectors if answers and answers.count_status("answered") else None
        has_words = np.isin(bioguides, panel.evidence.bioguides)
        arrays = [has_words, vectors, record_kernel]
        return load_embedding(self.setup.workspace.cache, fit_joint_embedding, panel.evidence, arrays, labels)

    def compute_flip_scores(self, panel: Panel, embedding: MemberEmbedding) -> FlipScores:
        setup = self.setup
        return FlipScores.from_records(setup.sitting_members, setup.votes, panel.members, self._select_space(panel))

    def describe_twins(self, panel: Panel, stances: Sequence[str | None]) -> list[dict[str, Any]]:
        """The position on the bill, with `positions` on each other question that was put to the twins."""
        bill = self._source.get_positions(None)
        others = sorted((index, value) for index, value in self._source.computed.items() if index is not None)
        rows = []
        for member, quotes in zip(panel.members, panel.list_quotes(), strict=True):
            position, last_words = bill.positions[member.bioguide], bill.last_words.get(member.bioguide)
            quoted_items = [] if self._has_user_questions else list(map(_convert_quote, quotes))
            row = describe_position(replace(position, basis=position.basis + quoted_items), last_words)
            row["positions"] = [
                {"question": index + 1, **describe_position(proposal.positions[member.bioguide], last_words)}
                for index, proposal in others
            ]
            rows.append(row)
        return rows

    def format_answer(self, answer: Answer, quotes: Sequence[Quote]) -> str:
        return SIMULATED_PREFIX + answer.text

    def describe_search(self) -> SearchReport:
        bill = self._source.get_positions(None)
        notes = dict.fromkeys(note for positions in self._source.computed.values() for note in positions.notes)
        return SearchReport(bill.searched, bill.reader, list(notes))

    @cached_property
    def _space(self) -> LegislativeSpace:
        """One row per sitting member."""
        bill_id, day, members = self.setup.selection.bill_id, self._snapshot.as_of, self.setup.sitting_members
        return self.setup.workspace.cache.open_namespace(LegislativeSpace.__module__, _SPACE_CODEC).get_or_compute(
            [bill_id, day, list(map(vars, members)), self._data_checksum],
            lambda: build_legislative_space(VoteHistory(self._snapshot), bill_id, day, members),
        )

    @property
    def _user_question_indices(self) -> range:
        """The user's own questions that get a position, even with no engine."""
        return range(len(self.setup.questions) if self._has_user_questions else 0)[: self.setup.options.generate]

    def _select_space(self, panel: Panel) -> LegislativeSpace:
        indices = {member.bioguide: index for index, member in enumerate(self.setup.sitting_members)}
        return self._space.select_members([indices[member.bioguide] for member in panel.members])

    def _get_position_key(self, question_index: int) -> int | None:
        return question_index if question_index or self._has_user_questions else None

    def _build_requests(self, panel: Panel, question_index: int) -> QuestionRequests:
        key, text = self._get_position_key(question_index), self.setup.text
        positions, question = self._source.get_positions(key).positions, self.setup.questions[question_index].text
        title = text and find_short_title(text.text)
        bill_name = (f"the {title}" if title else "this bill") if key is None else None
        return [
            AnswerRequest(
                member,
                question,
                positions[member.bioguide],
                [quote for quote in quotes if quote.question == question_index + 1],
                bill_name,
            )
            for member, quotes in zip(panel.members, panel.list_quotes(), strict=True)
        ]


def _flatten_requests(questions: Sequence[QuestionRequests]) -> list[AnswerRequest]:
    """Order the requests by member, then question."""
    return [request for member_requests in zip(*questions, strict=True) for request in member_requests]


def _convert_quote(quote: Quote) -> BasisItem:
    """A quote's direction on one provision does not carry over to the whole bill, which is question 1."""
    return BasisItem(quote.date, quote.kind, quote.text, quote.url, quote.direction if quote.question == 1 else 0)

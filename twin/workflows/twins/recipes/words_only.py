"""The recipe of `--words-only` and `--paper`: twins that are told nothing of party, votes or bills."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from agents.answering import Answer, PromptReplicates
from retrieval.embedder import Embedder
from twin.models.evidence.gathering import Evidence
from twin.models.evidence.prompt_passages import select_passages
from twin.models.evidence.retriever import Quote
from twin.models.twins import answers as answer_model
from twin.models.twins import geometry
from twin.models.twins.answers import QuestionPrompts, SurveyAnswers
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.geometry import MemberEmbedding
from twin.models.twins.labels import VoteLabels
from twin.models.twins.stances import format_stance, infer_stances
from twin.store.snapshot import Member
from twin.workflows.twins.recipes.interface import Panel, Recipe, SearchReport


class WordsOnlyRecipe(Recipe[QuestionPrompts]):
    required_data = "words"

    def select_members(self, evidence: Evidence) -> list[Member]:
        speaker_ids = set(evidence.bioguides)
        return [member for member in self.setup.sitting_members if member.bioguide in speaker_ids]

    def build_questions(
        self, panel: Panel, embedder: Embedder, question_indices: Sequence[int]
    ) -> list[QuestionPrompts]:
        setup, evidence, paper = self.setup, panel.evidence, self.setup.options.paper
        retriever = setup.workspace.build_retriever(setup.selection.as_of, embedder, setup.options.exact)
        texts = [setup.questions[index].text for index in question_indices]
        compute = partial(select_passages, retriever, evidence, question_indices, paper)
        passages = retriever.get_or_compute(select_passages.__module__, [paper, texts], evidence.bioguides, compute)
        return [
            answer_model.build_question_prompts(panel.members, text, contexts, paper=paper, small=self._is_small_model)
            for text, contexts in zip(texts, passages, strict=True)
        ]

    def count_variants(self, question: QuestionPrompts) -> int:
        return max(map(len, question))

    def list_requests(self, questions: Sequence[QuestionPrompts], replicates: int) -> PromptReplicates:
        return answer_model.list_requests(questions, replicates)

    def generate_answers(self, questions: Sequence[QuestionPrompts], replicates: int) -> SurveyAnswers | None:
        workspace = self.setup.workspace
        if (cached_engine := workspace.cached_engine) is None:
            return None
        return answer_model.collect_answers(
            cached_engine, workspace.embedder, questions, replicates, workspace.progress
        )

    def infer_stances(self, panel: Panel) -> Sequence[str | None]:
        """A small model's answers state no stance, so it is sent an extra stance prompt per member."""
        setup, cached_engine = self.setup, self.setup.workspace.cached_engine
        if not (cached_engine and self._is_small_model) or setup.options.paper:
            return []
        quotes, progress = panel.evidence.quotes, setup.workspace.progress
        return infer_stances(cached_engine, setup.questions[0], panel.members, quotes, progress)

    def fit_embedding(self, panel: Panel, answers: SurveyAnswers | None, labels: VoteLabels) -> MemberEmbedding:
        fit_members = geometry.fit_paper_embedding if self.setup.options.paper else geometry.fit_embedding
        arrays = [answers.vectors if answers else None]
        return geometry.load_embedding(self.setup.workspace.cache, fit_members, panel.evidence, arrays, labels)

    def compute_flip_scores(self, panel: Panel, embedding: MemberEmbedding) -> FlipScores:
        setup = self.setup
        return FlipScores.from_house_votes(setup.sitting_members, setup.votes, panel.members, embedding.coords)

    def describe_twins(self, panel: Panel, stances: Sequence[str | None]) -> list[dict[str, Any]]:
        return [
            {"p_yes": None, "stance": format_stance(stances[index] if stances else None, bool(quotes)), "basis": []}
            for index, quotes in enumerate(panel.evidence.quotes)
        ]

    def format_answer(self, answer: Answer, quotes: Sequence[Quote]) -> str:
        return answer_model.format_answer(answer, bool(quotes))

    def describe_search(self) -> SearchReport:
        searched = (
            f"Searched members' posts, speeches and releases on file from before {self.setup.selection.as_of}. The"
            " twins were told nothing of party, votes or bills."
        )
        return SearchReport(searched, None, [])

    @property
    def _is_small_model(self) -> bool:
        cached_engine = self.setup.workspace.cached_engine
        return bool(cached_engine and cached_engine.engine.continues_text)

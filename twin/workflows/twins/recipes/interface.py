"""The steps in which the recipes of a survey differ, and the plan that passes between them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from agents.answering import Answer, PromptReplicates
from retrieval.embedder import Embedder
from twin.models.evidence.gathering import Evidence
from twin.models.evidence.retriever import Quote
from twin.models.twins.answers import SurveyAnswers
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.geometry import MemberEmbedding
from twin.models.twins.labels import VoteLabels
from twin.store.snapshot import Member
from twin.workflows.twins.survey_setup import SurveySetup

QuestionT = TypeVar("QuestionT")


@dataclass(frozen=True)
class Panel:
    """The members who are embedded, in the order of every per-member array. `evidence` covers those with words."""

    members: list[Member]
    evidence: Evidence

    def list_quotes(self) -> list[list[Quote]]:
        quotes = dict(zip(self.evidence.bioguides, self.evidence.quotes, strict=True))
        return [quotes.get(member.bioguide, []) for member in self.members]

    def list_passage_counts(self) -> list[int]:
        counts = dict(zip(self.evidence.bioguides, self.evidence.passage_counts, strict=True))
        return [counts.get(member.bioguide, 0) for member in self.members]


@dataclass(frozen=True)
class SearchReport:
    """`searched` is a sentence that states which records the twins drew on."""

    searched: str
    reader: str | None
    notes: list[str]


class Recipe(ABC, Generic[QuestionT]):
    """One run of a recipe. `QuestionT` is what it needs to put one question to every twin."""

    required_data: str
    """What a member needs on file to be embedded, for use in a sentence."""

    def __init__(self, setup: SurveySetup) -> None:
        self.setup = setup

    @abstractmethod
    def select_members(self, evidence: Evidence) -> list[Member]:
        """The sitting members who can be embedded."""

    @abstractmethod
    def build_questions(self, panel: Panel, embedder: Embedder, question_indices: Sequence[int]) -> list[QuestionT]: ...

    def count_variants(self, question: QuestionT) -> int:
        """The number of replicates of `question` that each give a twin new information."""
        return 1

    @abstractmethod
    def list_requests(self, questions: Sequence[QuestionT], replicates: int) -> PromptReplicates: ...

    def estimate_reading_seconds(self, question_count: int) -> int:
        """The time that `question_count` answered questions need besides embedding and generation."""
        return 0

    @abstractmethod
    def generate_answers(self, questions: Sequence[QuestionT], replicates: int) -> SurveyAnswers | None:
        """Return None if there is no engine, or if no twin answers."""

    @abstractmethod
    def infer_stances(self, panel: Panel) -> Sequence[str | None]:
        """Each member's stance, or an empty sequence if stances are to be parsed from the answers."""

    @abstractmethod
    def fit_embedding(self, panel: Panel, answers: SurveyAnswers | None, labels: VoteLabels) -> MemberEmbedding: ...

    @abstractmethod
    def compute_flip_scores(self, panel: Panel, embedding: MemberEmbedding) -> FlipScores: ...

    @abstractmethod
    def describe_twins(self, panel: Panel, stances: Sequence[str | None]) -> list[dict[str, Any]]:
        """Each member's row fields `p_yes`, `stance` and `basis`, and any that are specific to the recipe."""

    @abstractmethod
    def format_answer(self, answer: Answer, quotes: Sequence[Quote]) -> str:
        """The text of `answer`, marked as simulated. `quotes` are its member's."""

    @abstractmethod
    def describe_search(self) -> SearchReport: ...

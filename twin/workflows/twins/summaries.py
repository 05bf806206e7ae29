"""Summary types of the twin workflows. Renderers import this module, so it must not import NumPy or FAISS."""

from datetime import date
from typing import Any, TypedDict, final

from twin.workspace.result import EngineProvenance, Summary


class EngineSummary(EngineProvenance, Summary):
    """The base of every summary of a workflow that can call a language model."""


class QuestionRecord(TypedDict):
    text: str
    origin: str
    put_to_twins: bool


class SurveyInputs(EngineSummary):
    """The fields of a survey that are known before it runs."""

    bill_id: str
    title: str | None
    text_source: str | None
    text_date: date | None
    rollcall_id: str | None
    rollcall_date: date | None
    rollcall_question: str | None
    recipe: str
    replicates: int
    budget_seconds: float | None
    questions: list[QuestionRecord]


class SurveySummary(SurveyInputs):
    answers: int
    refusals: int
    failures: int
    members: int
    members_on_record: int
    members_without_evidence: list[dict[str, str]]
    dimension: int
    answer_weight: float
    record_weight: float
    withheld: int
    reader: str | None
    """The model that read the bill; None unless the recipe is the default."""
    searched: str


class PartyTally(TypedDict):
    yeas: int
    nays: int
    party_line: str | None


class VoteOutcome(TypedDict):
    """A roll call's result. `vote_type` is None unless the vote is on the whole bill. `parties` is keyed by side."""

    rollcall_id: str
    chamber: str
    date: date
    question: str | None
    vote_type: str | None
    passed: bool
    yeas: int
    nays: int
    parties: dict[str, PartyTally]


class SurveyFinding(TypedDict):
    """`crossers` are the bioguide IDs of those who broke with their side in `outcome`, or else are likely to."""

    finding: str
    outcome: VoteOutcome | None
    crossers: list[str]


class AskSummary(SurveySummary, SurveyFinding):
    """`accuracy` and `standard_error` are keyed by prediction method; a value is None if the method was not fitted."""

    voters: int
    k: int | None
    accuracy: dict[str, float | None]
    standard_error: dict[str, float | None]


class PartyRecord(PartyTally):
    """One side's House vote and, once the Senate has voted, how well each ranking predicted the side's flips."""

    defectors: int
    senate_flips: int | None
    flip_score_auc: float | None
    p_cross_auc: float | None


class FlipScoresSummary(SurveySummary, SurveyFinding):
    """`outcome` is the Senate vote that followed the House vote or, if there is none, one that preceded it."""

    senate_rollcall_id: str | None
    parties: dict[str, PartyRecord]
    party_line_accuracy: float | None
    map: list[dict[str, Any]]


class TuringInputs(EngineSummary):
    recipe: str


class TuringSummary(TuringInputs):
    """Each median is over members, keyed by system."""

    finding: str
    median_tau: dict[str, float | None]
    median_tau_strong: dict[str, float | None]
    median_copied: dict[str, float | None]


class CandidatesSummary(Summary):
    split: date | None
    members: int


class CostEstimate(TypedDict):
    """`output_tokens` is an upper bound. `speed` is "measured" or "assumed"."""

    answers: int
    answers_to_generate: int
    prompt_tokens: int
    output_tokens: int
    passages_to_embed: int
    seconds: int
    speed: str


@final
class EstimateSummary(EngineSummary, CostEstimate):
    """A dry run of `interview` or `turing_test`. It is final so that mypy narrows on `"questions" in summary`."""

    dry_run: bool


class SurveyEstimateSummary(SurveyInputs, CostEstimate):
    """A dry run of `ask` or `flipscores`."""

    dry_run: bool

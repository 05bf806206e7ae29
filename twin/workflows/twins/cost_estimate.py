"""Estimate the cost of a run, and require confirmation if it exceeds `CONFIRM_ABOVE_SECONDS`."""

from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from agents.answering import PromptReplicates, TokenCost
from retrieval.embedder import DryRunEmbedder, Embedder
from twin.errors import TwinError
from twin.workflows.twins.summaries import CostEstimate, EngineSummary, EstimateSummary
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace

CONFIRM_ABOVE_SECONDS = 3600
_EMBEDDINGS_PER_SECOND = 300
_PROBE_SIZE = 8

PlanT = TypeVar("PlanT")


class CostEstimator(Generic[PlanT]):
    """`build_plan` retrieves passages and builds prompts; `list_requests` returns a plan's engine requests.

    An estimate builds the plan with a `DryRunEmbedder`, which counts uncached passages instead of embedding them.
    """

    def __init__(
        self,
        workspace: Workspace,
        build_plan: Callable[[Embedder], PlanT],
        list_requests: Callable[[PlanT], PromptReplicates],
    ) -> None:
        self._workspace, self._build_plan, self._list_requests = workspace, build_plan, list_requests
        self._dry_run_embedder = DryRunEmbedder(workspace.embedder)

    @cached_property
    def _plan(self) -> PlanT:
        return self._build_plan(self._dry_run_embedder)

    def estimate_cost(self) -> CostEstimate:
        cached_engine, requests = self._workspace.cached_engine, self._list_requests(self._plan)
        cost = cached_engine.estimate_cost(requests) if cached_engine else TokenCost(0, 0, 0)
        embedding_seconds = (self._dry_run_embedder.miss_count + cost.answer_count) / _EMBEDDINGS_PER_SECOND
        return {
            "answers": len(requests),
            "answers_to_generate": cost.answer_count,
            "prompt_tokens": cost.prompt_tokens,
            "output_tokens": cost.output_tokens,
            "passages_to_embed": self._dry_run_embedder.miss_count,
            "seconds": round(embedding_seconds + (cached_engine.estimate_seconds(cost) if cached_engine else 0)),
            "speed": "measured" if cached_engine and cached_engine.load_rate() else "assumed",
        }

    def build_dry_run(self, inputs: EngineSummary) -> Result[EstimateSummary]:
        estimate = self.estimate_cost()
        summary: EstimateSummary = {**inputs, "dry_run": True, **estimate}
        return Result.from_rows("estimate", summary, [estimate])

    def confirm_run(self, yes: bool) -> PlanT:
        """Return the plan built from real embeddings. Raises TwinError if a long run is not confirmed.

        If `yes`, no estimate is made and no confirmation is requested.
        """
        if yes:
            return self._build_plan(self._workspace.embedder)
        is_confirmed = self._confirm_long_run()
        if self._dry_run_embedder.miss_count:
            self._plan, self._dry_run_embedder.miss_count = self._build_plan(self._workspace.embedder), 0
        cached_engine = self._workspace.cached_engine
        if not is_confirmed and cached_engine and not (cached_engine.engine.assumed_rate or cached_engine.load_rate()):
            # The server's token rate is unknown, so measure it on the run's first requests and estimate again.
            cached_engine.answer_replicates(self._list_requests(self._plan)[:_PROBE_SIZE])
            self._confirm_long_run()
        return self._plan

    def _confirm_long_run(self) -> bool:
        """Return True if the user confirmed a long run, or False if the run is short enough to need no confirmation."""
        estimate = self.estimate_cost()
        if estimate["seconds"] <= CONFIRM_ABOVE_SECONDS:
            return False
        warning = (
            f"This run will take about {estimate['seconds'] / 3600:.1f} hours: {estimate['answers_to_generate']:,}"
            f" answers to generate and {estimate['passages_to_embed']:,} passages to embed."
        )
        if not (self._workspace.confirm and self._workspace.confirm(warning)):
            raise TwinError(
                f"{warning} It was not started. Pass --yes to run it, or ask for less; it can be interrupted and"
                " resumed."
            )
        return True

"""The pipeline from a motion to a simulated vote, shared by `forecast` and `backtest`."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ingest.identifiers.roster import TERRITORIES
from twin.errors import TwinError
from twin.models import rgcn
from twin.models.datasets.party_line import PartyLineModel
from twin.models.datasets.votes import VoteHistory
from twin.models.forecast.interface import Forecaster, VoteModel
from twin.models.forecast.support.model import SupportModel
from twin.models.forecast.support.record import AmendmentContext
from twin.models.forecast.tally import DRAW_COUNT, Simulation, estimate_absence_rates
from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.member_kernel import MemberKernel
from twin.models.forecast.whip.model import WhipModel
from twin.models.forecast.whip.sources import VIEWS, FeatureSources
from twin.models.forecast.whip.training import WhipTrainer
from twin.models.procedure.amendments import AMENDMENT
from twin.models.procedure.motions import Motion
from twin.store.queries import legislation
from twin.store.snapshot import Member, Snapshot
from twin.workflows.forecast.request import SUPPORT_MODEL
from twin.workflows.positions.text_analysis import analyze_text
from twin.workspace.workspace import Workspace


def _build_whip(workspace: Workspace, sources: FeatureSources) -> VoteModel:
    return WhipModel(WhipTrainer(sources, workspace.model_cache, workspace.index.directory.name, workspace.progress))


def _build_rgcn(workspace: Workspace, sources: FeatureSources) -> VoteModel:
    rgcn.require_graph_extra()
    from twin.models.rgcn.votes import RgcnVoteModel

    cache, seed = workspace.model_cache, workspace.settings.seed
    return RgcnVoteModel(sources, workspace.embedder, cache, seed, workspace.progress)


def _build_random_walk(workspace: Workspace, sources: FeatureSources) -> VoteModel:
    from twin.models.forecast.random_walk.model import RandomWalkModel  # imports scikit-learn

    return RandomWalkModel(sources)


def _build_support(workspace: Workspace, sources: FeatureSources) -> VoteModel:
    return SupportModel(sources.history, partial(analyze_text, workspace, sources.snapshot, sources.history))


MODELS: dict[str, Callable[[Workspace, FeatureSources], VoteModel]] = {
    "whip": _build_whip,
    SUPPORT_MODEL: _build_support,
    "rwhg": _build_random_walk,
    "rgcn": _build_rgcn,
    "party-line": lambda workspace, sources: PartyLineModel(),
}


@dataclass(frozen=True)
class ScheduledMotion:
    """A motion with its voting members and forecaster. `members` gives the seat order of every array."""

    members: list[Member]
    context: MotionContext
    forecaster: Forecaster
    p_absent: np.ndarray
    seed: int

    def simulate_votes(self, votes: np.ndarray | None = None, draw_count: int = DRAW_COUNT) -> Simulation:
        """`votes` is (seat_count,): 1 or 0 for a vote already cast, else NaN."""
        distribution = self.forecaster(np.full(len(self.members), np.nan) if votes is None else votes)
        kernel = MemberKernel(self.context)
        return Simulation(self.context, distribution, self.p_absent, lambda: kernel.correlations, self.seed, draw_count)


class ForecastPipeline:
    """Forecasts motions on `bill_ids` on any date up to `until`. `without` names feature views to exclude."""

    def __init__(
        self,
        workspace: Workspace,
        model: str,
        until: date,
        bill_ids: Collection[str],
        without: Collection[str] = (),
        history: VoteHistory | None = None,
    ) -> None:
        """`history`, if given, must be that of `until` and `bill_ids`."""
        if model not in MODELS:
            raise TwinError(f"There is no vote model {model!r}. Choose from {', '.join(MODELS)}.")
        if unknown := sorted({*without} - {*VIEWS}):
            raise TwinError(f"There is no view {unknown[0]!r}. Choose from {', '.join(VIEWS)}.")
        if without and model in ("rwhg", "rgcn"):
            raise TwinError(f"--without is for the default model, and {model} has no views.")
        self._workspace, self._snapshot = workspace, Snapshot(workspace.store, until)
        workspace.refresh_index()
        retriever = workspace.build_retriever(until, workspace.embedder, False)
        self.history = history or VoteHistory(self._snapshot, bill_ids)
        self.sources = FeatureSources(retriever, self.history, without)
        self.model = MODELS[model](workspace, self.sources)
        self._seat_change_dates = legislation.query_seat_changes(self._snapshot)
        self._thread_pools = ThreadpoolController()  # searches the loaded libraries, so it is built once
        self._members_by_period: dict[int, list[Member]] = {}

    def limit_threads(self) -> AbstractContextManager[object]:
        """One BLAS thread, which is the fastest for matrices this small."""
        return self._thread_pools.limit(limits=1, user_api="blas")

    def list_members(self, day: date) -> list[Member]:
        if (period := bisect_right(self._seat_change_dates, day)) not in self._members_by_period:
            self._members_by_period[period] = self._snapshot.rewind_to(day).list_sitting_members()
        return self._members_by_period[period]

    def schedule_motion(self, motion: Motion, voter_sides: Mapping[str, int] | None = None) -> ScheduledMotion:
        """Exclude delegates. `voter_sides` maps bioguide to side for voters that the member files may omit."""
        history = self.history
        members = {
            member.bioguide: member
            for member in self.list_members(motion.day)
            if member.chamber == motion.chamber and member.state not in TERRITORIES
        }
        for bioguide, side in (voter_sides or {}).items():
            party = history.side_names[side]
            unlisted_member = Member(bioguide, bioguide, motion.chamber, None, party, party, True)
            members.setdefault(bioguide, unlisted_member)
        if not members:
            raise TwinError(f"The member files list no {motion.chamber} on {motion.day}.")
        voting_members = [members[bioguide] for bioguide in sorted(members)]
        seats = history.build_seats(
            np.array([history.member_index[member.bioguide] for member in voting_members]),
            np.array([history.get_side(member.side) for member in voting_members], np.int8),
            motion.day,
        )
        context = (AmendmentContext if motion.vote_type == AMENDMENT else MotionContext)(self.sources, motion, seats)
        forecaster = self.model.build_forecaster(context)
        # A count of support is of positions, so absences must not let a minority carry it.
        is_support_count = isinstance(self.model, SupportModel) and motion.vote_type != AMENDMENT
        p_absent = np.zeros(len(voting_members)) if is_support_count else estimate_absence_rates(context)
        return ScheduledMotion(voting_members, context, forecaster, p_absent, self._workspace.settings.seed)

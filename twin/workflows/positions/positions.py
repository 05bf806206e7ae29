"""Compute members' positions on a question or a bill, cached until the record before the as-of date changes."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from datetime import date
from typing import TYPE_CHECKING, Any

from agents.reading.interface import Reader, Reading, Verdict
from twin.models.positions.position import BasisItem, Position, PrecedentRecord, ProposalPositions
from twin.models.procedure.motions import Motion, classify_vote, resolve_threshold
from twin.store.queries import legislation, precedents
from twin.store.snapshot import Member, Snapshot
from twin.workflows.selection import BillSelection
from twin.workspace.workspace import Workspace

# The models are imported on a cache miss only, since they take a second to import.
if TYPE_CHECKING:
    from twin.models.evidence.retriever import Retriever
    from twin.models.positions.estimation import Estimate, PositionEstimator


def compute_question_positions(
    workspace: Workspace, as_of: date, question: str, members: Sequence[Member]
) -> ProposalPositions:
    """The index must be current. Whatever is computed from `question` is cached in the private file."""

    def estimate_question(estimator: "PositionEstimator", retriever: "Retriever", bioguides: list[str]) -> "Estimate":
        from twin.models.evidence.quotes.question_quotes import find_question_quotes

        workspace.private.register_question(question)
        return estimator.estimate_question(question, find_question_quotes(retriever, question, bioguides))

    # The reader stays that of `workspace`, because a GPU may not hold its model twice.
    private_workspace, inputs = workspace.with_private_text(question), ["question", question]
    return _compute_positions(private_workspace, workspace.reader, as_of, members, inputs, estimate_question)


def compute_bill_positions(
    workspace: Workspace, selection: BillSelection, members: Sequence[Member], text: str | None = None
) -> ProposalPositions:
    """`text` replaces the bill's summary. If the selected roll call is still to come, its voters get its forecast."""
    motion = _build_motion(selection, text)

    def estimate_bill(estimator: "PositionEstimator", retriever: "Retriever", bioguides: list[str]) -> "Estimate":
        summary = retriever.snapshot.find_bill_text(selection.bill_id)
        summary_text = summary.text if summary else None
        forecast = _forecast_motion(workspace, motion) if motion else {}
        return estimator.estimate_bill(selection.bill_id, text or summary_text, bioguides, forecast)

    inputs = ["bill", selection.bill_id, text, motion and astuple(motion)]
    return _compute_positions(workspace, workspace.reader, selection.as_of, members, inputs, estimate_bill)


def _compute_positions(
    workspace: Workspace,
    reader: Reader | None,
    as_of: date,
    members: Sequence[Member],
    inputs: list[Any],
    estimate_positions: Callable[["PositionEstimator", "Retriever", list[str]], "Estimate"],
) -> ProposalPositions:
    """Every sitting member is estimated, so that a poll and an interview on one question share a cache entry."""
    snapshot = Snapshot(workspace.store, as_of)
    sitting = (bioguide for bioguide, member in snapshot.load_members().items() if member.sitting)
    bioguides = sorted({*sitting, *(member.bioguide for member in members)})

    def compute_estimate() -> tuple[Any, ...]:
        from twin.models.positions.estimation import PositionEstimator
        from twin.models.positions.measures import load_catalog

        retriever = workspace.build_retriever(as_of, workspace.embedder, False)
        read_proposal = cache_readings(workspace, reader) if reader else None
        estimator = PositionEstimator(retriever, load_catalog(snapshot), read_proposal)
        estimate = estimate_positions(estimator, retriever, bioguides)
        positions = {
            bioguide: (position.p_yes, position.source, [list(vars(item).values()) for item in position.basis])
            for bioguide, position in estimate.positions.items()
        }
        return positions, list(map(astuple, estimate.precedents)), estimate.notes

    reader_name = reader.model if reader else "none"
    inputs = [*inputs, as_of, bioguides, reader_name, workspace.embedder.name, legislation.compute_checksum(snapshot)]
    positions, records, notes = workspace.cache.open_namespace(__name__).get_or_compute(inputs, compute_estimate)
    return ProposalPositions(
        {member.bioguide: _parse_position(*positions[member.bioguide]) for member in members},
        [PrecedentRecord(date.fromisoformat(day), *fields) for day, *fields in records],
        snapshot.query_last_statements(as_of),
        reader_name,
        _describe_search(precedents.query_coverage(snapshot), as_of),
        notes,
    )


def _parse_position(p_yes: float | None, source: Any, basis: list[list[Any]]) -> Position:
    return Position(p_yes, source, [BasisItem(date.fromisoformat(day), *fields) for day, *fields in basis])


def cache_readings(workspace: Workspace, reader: Reader) -> Callable[[str, list[str]], Reading]:
    """Readings are keyed on the reader's code alone, so they outlive changes to the record."""
    namespace = workspace.cache.open_namespace(type(reader).__module__)

    def read_proposal(proposal: str, measures: list[str]) -> Reading:
        workspace.progress("Reading the question", 0, 1)
        party_scores, p_policy, verdicts = namespace.get_or_compute(
            [reader.model, proposal, measures], lambda: astuple(reader.read_proposal(proposal, measures))
        )
        workspace.progress("Reading the question", 1, 1)
        return Reading(tuple(party_scores), p_policy, [Verdict(*verdict) for verdict in verdicts])

    return read_proposal


def _build_motion(selection: BillSelection, text: str | None) -> Motion | None:
    """None unless the selected roll call is on the whole bill and is not before the as-of date."""
    rollcall = selection.rollcall
    vote_type = rollcall and classify_vote(rollcall.category, rollcall.question)
    if not rollcall or not vote_type or rollcall.held_on < selection.as_of:
        return None
    requires = resolve_threshold(vote_type, rollcall.requires)
    return Motion(rollcall.chamber, vote_type, requires, selection.as_of, selection.bill_id, text=text)


def _forecast_motion(workspace: Workspace, motion: Motion) -> dict[str, float]:
    import numpy as np

    from twin.workflows.forecast.pipeline import ForecastPipeline

    scheduled = ForecastPipeline(workspace, "whip", motion.day, [motion.bill_id or ""]).schedule_motion(motion)
    p_yea = scheduled.forecaster(np.full(len(scheduled.members), np.nan)).p_yea
    return {member.bioguide: float(p) for member, p in zip(scheduled.members, p_yea, strict=True)}


def _describe_search(coverage: list[dict[str, Any]], as_of: date) -> str:
    parts = [f"{row['row_count']:,} {row['records']} ({row['earliest']} to {row['latest']})" for row in coverage]
    return f"Searched {'; '.join(parts)}." if parts else f"No bills, votes or statements are on file before {as_of}."

"""Members' statements on a bill, their DKPS coordinates and flip scores, without a language model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from datetime import date
from typing import Any

from agents.provisions import derive_questions, extract_subject
from twin.models.evidence.gathering import gather_evidence
from twin.models.evidence.retriever import Quote, Retriever
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.motions import PASSAGE_TYPES
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.geometry import MIN_EMBEDDED_MEMBERS, fit_embedding
from twin.models.twins.labels import VoteLabels
from twin.models.twins.legislative_space import build_legislative_space
from twin.store.snapshot import Member


@dataclass(frozen=True)
class BillEvidence:
    quotes: dict[str, list[Quote]] = field(default_factory=dict)
    coords: dict[str, list[float]] = field(default_factory=dict)
    flip_scores: dict[str, float] = field(default_factory=dict)
    """Senators only; empty before a House passage vote."""


def build_bill_evidence(
    retriever: Retriever,
    context: MotionContext,
    sitting_members: Sequence[Member],
    quoted_ids: Collection[str],
    include_map: bool = False,
) -> BillEvidence:
    """Retrieve quotes for `quoted_ids`. Embed all members if `include_map`."""
    motion = context.motion
    user_text = motion.user_text
    bill_text = None if user_text else retriever.snapshot.find_bill_text(motion.bill_id or "")
    questions = derive_questions(user_text or (bill_text.text if bill_text else ""))
    searched_ids = [m.bioguide for m in sitting_members if include_map or m.bioguide in quoted_ids]
    bill_id = None if user_text else motion.bill_id
    quotes, coords = _load_evidence(retriever, questions, bill_id, searched_ids, sorted(quoted_ids), include_map)
    return BillEvidence(quotes, coords, score_senators(context, sitting_members))


def score_senators(context: MotionContext, sitting_members: Sequence[Member]) -> dict[str, float]:
    """Senators' flip scores by bioguide. Empty unless the motion is the Senate's and follows a House passage vote."""
    house_row = context.find_latest_row(context.all_bill_rows, False, PASSAGE_TYPES)
    if house_row is None or context.motion.chamber != "senate":
        return {}
    flips = compute_flip_scores(context, sitting_members, context.history.get_positions(house_row), sitting_members)
    pairs = zip(sitting_members, flips.scores.tolist(), strict=True)
    return {member.bioguide: score for member, score in pairs if member.chamber == "senate"}


def compute_flip_scores(
    context: MotionContext, sitting: Sequence[Member], house_votes: Mapping[str, str], scored: Sequence[Member]
) -> FlipScores:
    """Flip scores of `scored`, a subset of `sitting`, in the space of members' legislative records."""
    space = build_legislative_space(context.history, context.motion.bill_id or "", context.motion.day, sitting)
    return FlipScores.from_records(sitting, house_votes, scored, space.select_members(list(map(sitting.index, scored))))


def _load_evidence(
    retriever: Retriever,
    questions: list[str],
    bill_id: str | None,
    searched_ids: list[str],
    quoted_ids: list[str],
    needs_embedding: bool,
) -> tuple[dict[str, list[Quote]], dict[str, list[float]]]:
    """Return the cached quotes and coordinates by bioguide. Coordinates are empty unless `needs_embedding`."""

    def search_statements() -> list[Any]:
        if not questions or not retriever.snapshot.digests.keys() & set(searched_ids):
            return [[], [], []]
        subjects, points = list(map(extract_subject, questions)), []
        evidence = gather_evidence(
            retriever, searched_ids, subjects, True, set(quoted_ids), questions=questions, bill_id=bill_id
        )
        if needs_embedding and len(evidence.bioguides) >= MIN_EMBEDDED_MEMBERS:
            points = fit_embedding(evidence, None, VoteLabels.from_votes([], "", {})).coords.tolist()
        return [evidence.bioguides, [list(map(astuple, quotes)) for quotes in evidence.quotes], points]

    cache_inputs = [questions, bill_id, quoted_ids, needs_embedding]
    bioguides, quote_rows, points = retriever.get_or_compute(__name__, cache_inputs, searched_ids, search_statements)
    quotes = [[Quote(date.fromisoformat(day), *fields) for day, *fields in rows] for rows in quote_rows]
    return dict(zip(bioguides, quotes, strict=True)), dict(zip(bioguides, points, strict=False))

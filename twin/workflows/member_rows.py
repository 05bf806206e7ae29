"""Row fields shared by the results that have one row per member."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from twin.phrases import NO_STATEMENT_FOUND
from twin.store.snapshot import Member

if TYPE_CHECKING:
    import numpy as np

    from twin.models.evidence.retriever import Quote
    from twin.models.twins.flip_scores import FlipScores


class MemberRow(TypedDict):
    bioguide: str
    name: str
    chamber: str | None
    state: str | None
    party: str | None


def describe_member(member: Member) -> MemberRow:
    return MemberRow(
        bioguide=member.bioguide, name=member.name, chamber=member.chamber, state=member.state, party=member.party
    )


def describe_evidence(quotes: Sequence["Quote"]) -> dict[str, Any]:
    return {"record": "on record" if quotes else NO_STATEMENT_FOUND, "evidence": list(map(vars, quotes))}


def build_map_rows(
    members: Sequence[Member], coords: "np.ndarray", votes: Mapping[str, str], flip_scores: "FlipScores"
) -> list[dict[str, Any]]:
    """Return each member's first two coordinates and, for senators, the nearest defector and the flip score."""
    return [
        {
            **describe_member(member),
            "coords": coords[i, :2].round(5).tolist(),
            "vote": votes.get(member.bioguide),
            "nearest": members[flip_scores.nearest_defectors[i]].bioguide if has_defector else None,
            "flip_score": float(flip_scores.scores[i]) if has_defector else None,
        }
        for i, member in enumerate(members)
        for has_defector in [member.chamber == "senate" and flip_scores.nearest_defectors[i] >= 0]
    ]

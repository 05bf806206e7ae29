"""Rank a member's allies by the similarity of their cosponsorship embeddings."""

from datetime import date, timedelta

from twin.errors import TwinError
from twin.models.cosponsors.ally_embeddings import compute_ally_embeddings
from twin.models.cosponsors.explanations import compute_member_similarity, count_shared_bills, rank_allies
from twin.models.cosponsors.features import HISTORY_DAYS
from twin.models.datasets.cosponsors import CosponsorDataset
from twin.store.queries.lookup import require_members
from twin.store.snapshot import Snapshot
from twin.workflows.cosponsors.predictors import check_model, check_staleness, load_predictor
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.selection import get_tomorrow, parse_date, resolve_member
from twin.workspace.result import ModelProvenance, Result, Summary
from twin.workspace.workspace import Workspace, translate_errors


class AlliesSummary(MemberRow, ModelProvenance, Summary):
    """The member whose allies are ranked."""


@translate_errors()
def allies(
    workspace: Workspace, member: str, *, as_of: date | str | None = None, model: str = "best"
) -> Result[AlliesSummary]:
    """Return one row per other member of `member`'s chamber, by descending cosine similarity (`closeness`).

    Raises TwinError if `member` shares no bill with anyone in the three years before `as_of`.
    """
    snapshot, model = Snapshot(workspace.store, parse_date(as_of) or get_tomorrow()), check_model(model)
    require_members(workspace.store)
    target, members = resolve_member(workspace.store, snapshot, member), snapshot.load_members()
    dataset = CosponsorDataset.from_snapshot(snapshot, snapshot.as_of - timedelta(HISTORY_DAYS))
    day, member_index = snapshot.as_of.toordinal(), dataset.members.bioguides.index(target.bioguide)
    if model == "best":  # its embeddings need no fitted model
        embeddings = compute_ally_embeddings(dataset, day)
    else:
        embeddings = load_predictor(workspace, model, snapshot).compute_embeddings(dataset, day)
    similarity = compute_member_similarity(dataset, embeddings, day)[member_index]
    shared_bill_counts = count_shared_bills(dataset, member_index, day)
    if not shared_bill_counts.any() or not embeddings[member_index].any():
        raise TwinError(
            f"{target.name} shares no bill with anyone in the three years before {snapshot.as_of}."
            " Run `twin update`, or choose another date with --as-of."
        )
    rows = [
        {
            "rank": rank,
            **describe_member(members[dataset.members.bioguides[ally_index]]),
            "closeness": round(float(similarity[ally_index]), 4),
            "bills_together": int(shared_bill_counts[ally_index]),
        }
        for rank, ally_index in enumerate(rank_allies(similarity), start=1)
    ]
    summary: AlliesSummary = {
        **describe_member(target),
        **workspace.get_model_provenance(snapshot.as_of, model),
        "notes": [*workspace.get_notes(), *check_staleness(dataset, day)],
    }
    return Result.from_rows("allies", summary, rows)

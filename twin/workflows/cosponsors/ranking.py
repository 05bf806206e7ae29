"""Rank who is likely to sign a bill or a draft, and whether as an original cosponsor or later."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from ingest.identifiers.congresses import get_congress, get_start_date
from ingest.readers.questions import read_text
from twin.errors import TwinError
from twin.models.cosponsors.explanations import CosponsorExplainer, compute_member_similarity, rank_allies
from twin.models.cosponsors.features import HISTORY_DAYS
from twin.models.datasets.cosponsors import WINDOW_DAYS, CosponsorDataset, Window
from twin.models.procedure.motions import Draft
from twin.store.database import Store
from twin.store.queries import cosponsorship
from twin.store.queries.lookup import require_members
from twin.store.queries.outcomes import query_cosponsor_roles
from twin.store.snapshot import Snapshot
from twin.workflows.cosponsors.predictors import check_model, check_staleness, load_predictor
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.selection import get_tomorrow, parse_date, resolve_bill, resolve_draft
from twin.workspace.input_files import read_input_file
from twin.workspace.result import ModelProvenance, Result, Summary
from twin.workspace.result_cache import get_or_compute_result
from twin.workspace.workspace import Workspace, translate_errors

_ALLY_LIMIT = 3


class RankingSummary(ModelProvenance, Summary):
    """`cosponsors` counts signatures before `as_of`, and `expected` those predicted from then to `until`.

    `signed_since` counts the ranked members who did sign. `bill_id` is None for a draft.
    """

    bill_id: str | None
    title: str | None
    state: Literal["draft", "replay", "introduced"]
    sponsor: MemberRow
    until: str
    cosponsors: int
    expected: float
    signed_since: int


@translate_errors()
def cosponsors(
    workspace: Workspace,
    bill: str | None = None,
    *,
    congress: int | None = None,
    text: str | os.PathLike[str] | None = None,
    sponsor: str | None = None,
    cosponsors: str | Sequence[str] = (),
    as_of: date | str | None = None,
    model: str = "best",
    yes: bool = False,
) -> Result[RankingSummary]:
    """Return one row per member of the chamber who has not signed the bill or draft, by descending `p_sign`.

    A bill of a past Congress is replayed as of its introduction date, with the actual outcome in `signed`.
    """
    as_of_date, model = parse_date(as_of), check_model(model)
    if bool(bill) == bool(text or sponsor or cosponsors) or not (bill or (text and sponsor)):
        raise TwinError("Name either a bill, with --bill, or a draft, with --text and --sponsor.")
    if text and sponsor:
        draft_text = read_input_file(read_text, text, "the text")
        workspace = workspace.with_private_text(draft_text)
        require_members(workspace.store)
        snapshot = Snapshot(workspace.store, as_of_date or get_tomorrow())
        draft = resolve_draft(workspace.store, snapshot, draft_text, sponsor, cosponsors)
        return _rank_members(workspace, model, snapshot, None, _build_draft_bill(snapshot, draft), draft.cosponsors)
    bill_id, _ = resolve_bill(workspace, bill, congress, None, None, as_of_date, yes)
    snapshot, bill_row = _load_bill(workspace.store, bill_id, as_of_date)
    rank_members = partial(_rank_members, workspace, model, snapshot, bill_id, bill_row, ())
    return get_or_compute_result(workspace, __name__, [bill_id, as_of_date, model], rank_members)


def _rank_members(
    workspace: Workspace,
    model: str,
    snapshot: Snapshot,
    bill_id: str | None,
    bill_row: dict[str, Any],
    cosponsor_ids: Sequence[str],
) -> Result[RankingSummary]:
    """`bill_id` is None for a draft, whose cosponsors are `cosponsor_ids`."""
    sitting_members = {member.bioguide: member for member in snapshot.list_sitting_members()}
    dataset, as_of_day = _build_dataset(snapshot, bill_row, cosponsor_ids), snapshot.as_of.toordinal()
    if bill_row["bill_id"] not in dataset.bill_ids:
        raise TwinError(f"The sponsor of {bill_id} is in no member file. Run `twin update`.")
    bill_index, window = dataset.bill_ids.index(bill_row["bill_id"]), Window(as_of_day, as_of_day + WINDOW_DAYS)
    pairs = dataset.build_candidates(window, np.array([bill_index]))
    pairs = pairs[np.isin(np.array(dataset.members.bioguides)[pairs.member], list(sitting_members))]
    if not len(pairs):
        raise TwinError(f"Everyone who sits in the chamber on {snapshot.as_of} has already signed the bill.")

    predictor, is_new = load_predictor(workspace, model, snapshot), bill_row["introduced_on"] >= snapshot.as_of
    with threadpool_limits(1, "blas"):
        probabilities = predictor.predict(dataset, window, pairs)
        if cosponsor_ids:  # a draft with cosponsors is dated yesterday, which would make `p_original` 0
            p_original = predictor.predict(_build_dataset(snapshot, bill_row, ()), window, pairs).p_original
            probabilities = replace(probabilities, p_original=p_original)
        similarity = compute_member_similarity(dataset, predictor.compute_embeddings(dataset, as_of_day), as_of_day)
    explainer = CosponsorExplainer(dataset, bill_index, as_of_day)
    all_members, bioguides = snapshot.load_members(), dataset.members.bioguides
    actual_roles = query_cosponsor_roles(workspace.store, bill_id) if bill_id else {}
    rows = [
        {
            "rank": rank,
            **describe_member(sitting_members[bioguides[pairs.member[i]]]),
            "p_sign": round(float(probabilities.p_sign[i]), 4),
            "p_original": round(float(probabilities.p_original[i]) * is_new, 4),
            "likely_as": "original" if is_new and probabilities.p_original[i] > 0.5 else "later",
            "signed": actual_roles.get(bioguides[pairs.member[i]]),
            "reasons": list(explainer.list_reasons(pairs.member[i])),
            "allies": [
                {"bioguide": bioguides[ally_index], "name": all_members[bioguides[ally_index]].name}
                for ally_index in rank_allies(similarity[pairs.member[i]], _ALLY_LIMIT)
            ],
        }
        for rank, i in enumerate(np.argsort(-probabilities.p_sign, kind="stable").tolist(), start=1)
    ]
    summary: RankingSummary = {
        "bill_id": bill_id,
        "title": bill_row["title"] or None,
        "state": "draft" if not bill_id else "replay" if is_new else "introduced",
        "sponsor": describe_member(all_members[bill_row["sponsor"]]),
        **workspace.get_model_provenance(snapshot.as_of, model),
        "until": str(date.fromordinal(min(window.end, dataset.expiry_days[bill_index]))),
        "cosponsors": len(dataset.select_bill_signatures(np.array([bill_index]), as_of_day)),
        "expected": round(float(probabilities.p_sign.sum()), 1),
        "signed_since": sum(row["signed"] is not None for row in rows),
        "notes": [*workspace.get_notes(), *check_staleness(dataset, as_of_day)],
    }
    return Result.from_rows("cosponsors", summary, rows)


def _load_bill(store: Store, bill_id: str, day: date | None) -> tuple[Snapshot, dict[str, Any]]:
    """Return the snapshot to predict from, and the bill's row. An expired bill defaults to its introduction date."""
    bill_row = next(iter(cosponsorship.query_bill(store, bill_id).to_pylist()), None)
    if not (bill_row and bill_row["sponsor"] and bill_row["introduced_on"]):
        raise TwinError(
            f"The workspace has no sponsor and date of introduction for {bill_id}. Fetch them with"
            f" `twin update --congress {bill_id.split('-')[0]}`."
        )
    introduced_on = bill_row["introduced_on"]
    if day and day < introduced_on:
        raise TwinError(f"{bill_id} was introduced on {introduced_on}. Choose that day or a later one.")
    if (as_of := day or get_tomorrow()) < (expiry_date := get_start_date(get_congress(introduced_on) + 1)):
        return Snapshot(store, max(as_of, introduced_on)), bill_row
    if day:
        raise TwinError(f"{bill_id} died with its Congress on {expiry_date}. Choose an earlier day.")
    return Snapshot(store, introduced_on), bill_row


def _build_draft_bill(snapshot: Snapshot, draft: Draft) -> dict[str, Any]:
    bill_type = "S" if snapshot.load_members()[draft.sponsor].chamber == "senate" else "HR"
    title, _, body = draft.text.strip().partition("\n")
    return {
        "bill_id": f"{get_congress(snapshot.as_of)}-{bill_type}-0",
        "introduced_on": snapshot.as_of,
        "sponsor": draft.sponsor,
        "title": title[:300],
        "summary": f"{title[300:]} {body}"[: cosponsorship.MAX_SUMMARY_LENGTH],
    }


def _build_dataset(snapshot: Snapshot, bill_row: dict[str, Any], cosponsor_ids: Sequence[str]) -> CosponsorDataset:
    """Return the last `HISTORY_DAYS` of data, plus `bill_row` if it is new, signed by `cosponsor_ids`."""
    since, yesterday = snapshot.as_of - timedelta(HISTORY_DAYS), snapshot.as_of - timedelta(1)
    bills, signatures = cosponsorship.query_bills(snapshot, since), cosponsorship.query_signatures(snapshot, since)
    if bill_row["introduced_on"] >= snapshot.as_of:
        bill_row = bill_row | ({"introduced_on": yesterday} if cosponsor_ids else {})
        bills = pa.concat_tables([bills, pa.Table.from_pylist([bill_row], bills.schema)])
    signature = {"bill_id": bill_row["bill_id"], "original": True, "day": yesterday}
    added = pa.Table.from_pylist([signature | {"bioguide": bioguide} for bioguide in cosponsor_ids], signatures.schema)
    return CosponsorDataset(cosponsorship.query_terms(snapshot, since), bills, pa.concat_tables([signatures, added]))

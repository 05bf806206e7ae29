"""Measure how accurately a detector separates a twin's posts from its member's real posts."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from functools import partial
from itertools import product
from statistics import median
from typing import Any

import numpy as np

from agents.answering import PromptReplicates
from retrieval.embedder import Embedder
from retrieval.passages import MAX_PASSAGE_LENGTH
from twin.errors import TwinError
from twin.models.twins import turing
from twin.models.twins.turing import MIN_EARLIER_COUNT, SAMPLE_SIZE, SYSTEMS, PostRequest, TuringSample
from twin.store.queries.lookup import find_member, require_members
from twin.store.snapshot import Snapshot
from twin.workflows.member_rows import describe_member
from twin.workflows.selection import get_tomorrow, parse_date
from twin.workflows.twins.cost_estimate import CostEstimator
from twin.workflows.twins.summaries import CandidatesSummary, EstimateSummary, TuringInputs, TuringSummary
from twin.workflows.twins.turing_finding import format_finding
from twin.workspace import latest_results
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace, translate_errors

PAPER_SYSTEMS = ("generic", "persona", "rag", "control")
_PromptPlan = dict[tuple[str, str], list[PostRequest]]
"""One request per target post, keyed by (bioguide, system). The control has no entry."""


@translate_errors()
def turing_test(
    workspace: Workspace,
    members: str | Sequence[str] = (),
    *,
    sample: int | None = None,
    split: date | str | None = None,
    systems: str | Sequence[str] = (),
    paper: bool = False,
    exact: bool = False,
    dry_run: bool = False,
    yes: bool = False,
) -> Result[TuringSummary | CandidatesSummary | EstimateSummary]:
    """Return one row per member and system. `sample` adds that many random members to `members`.

    If neither is set, list the members who have enough text. If `dry_run`, return a cost estimate instead.
    """
    require_members(workspace.store)
    split_date, exact = parse_date(split), exact or paper
    bioguides = list(dict.fromkeys(find_member(workspace.store, name) for name in _ensure_list(members)))
    if not bioguides and sample is None:
        rows = _list_candidates(workspace, split_date)
        listing = CandidatesSummary(split=split_date, members=len(rows), notes=workspace.get_notes())
        return Result.from_rows("testable", listing, rows)
    systems = _select_systems(workspace, _ensure_list(systems), paper)
    samples = _draw_samples(workspace, bioguides, sample, split_date)

    workspace.refresh_index(dry_run=dry_run)
    inputs: TuringInputs = {
        **workspace.get_provenance(split_date or max(item.split_date for item in samples), exact),
        "recipe": "paper" if paper else "default",
        "notes": workspace.get_notes() + _build_notes(samples, paper),
    }
    build_plan = partial(_build_plan, workspace, samples, systems, paper, exact)
    estimator = CostEstimator(workspace, build_plan, _list_requests)
    if dry_run:
        return estimator.build_dry_run(inputs)
    # The finding always cites the control, which needs no generation.
    scored_systems = list(dict.fromkeys([*systems, "control"]))
    scored_rows = _score_systems(workspace, samples, scored_systems, estimator.confirm_run(yes), paper)
    if not paper:
        for bioguide in (item.member.bioguide for item in samples):
            member_rows = [row for row in scored_rows if row["bioguide"] == bioguide]
            member_summary = {"finding": format_finding(member_rows, paper), **inputs}
            latest_results.save_result(workspace, f"turing {bioguide}", member_summary, member_rows)
    rows = [row for row in scored_rows if row["system"] in systems]
    summary: TuringSummary = {
        "finding": format_finding(scored_rows, paper),
        **inputs,
        "median_tau": _compute_medians(rows, systems, "tau"),
        "median_tau_strong": _compute_medians(rows, systems, "tau_strong"),
        "median_copied": _compute_medians(rows, systems, "copied"),
    }
    return Result.from_rows("turing", summary, rows)


def _build_plan(
    workspace: Workspace, samples: list[TuringSample], systems: list[str], paper: bool, exact: bool, embedder: Embedder
) -> _PromptPlan:
    small = bool(workspace.cached_engine and workspace.cached_engine.engine.continues_text)
    plan = {}
    for sample, system in product(samples, systems):
        if system != "control":
            retriever = workspace.build_retriever(sample.split_date if paper else max(sample.days), embedder, exact)
            requests = turing.build_post_requests(sample, system, retriever, paper=paper, small=small)
            plan[sample.member.bioguide, system] = requests
    return plan


def _list_requests(plan: _PromptPlan) -> PromptReplicates:
    return [(item.prompt, i) for requests in plan.values() for item in requests for i in range(item.replicate_count)]


def _score_systems(
    workspace: Workspace, samples: list[TuringSample], systems: list[str], plan: _PromptPlan, paper: bool
) -> list[dict[str, Any]]:
    """Generate the posts of `plan`, and return one row per sample and system."""
    requests, progress = _list_requests(plan), partial(workspace.progress, "Writing posts")
    replies = workspace.cached_engine.answer_replicates(requests, progress) if workspace.cached_engine else []
    answers = dict(zip(requests, replies, strict=True))
    rows = []
    for sample, system in product(samples, systems):
        posts = sample.targets
        if post_requests := plan.get((sample.member.bioguide, system)):
            replicates = [[answers[item.prompt, i] for i in range(item.replicate_count)] for item in post_requests]
            posts = turing.extract_posts(sample, post_requests, replicates, workspace.settings.seed, paper)
        score = turing.score_posts(sample, posts, workspace.embedder, workspace.settings.seed, paper)
        sample_fields = {"text": sample.kind, "split": sample.split_date}
        rows.append({**describe_member(sample.member), "system": system, **asdict(score), **sample_fields})
    return rows


def _ensure_list(values: str | Sequence[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _select_systems(workspace: Workspace, requested: list[str], paper: bool) -> list[str]:
    if unknown := set(requested) - set(SYSTEMS):
        raise TwinError(f"There is no system {min(unknown)!r}. Choose from {', '.join(SYSTEMS)}.")
    systems = list(dict.fromkeys(requested or (PAPER_SYSTEMS if paper else SYSTEMS)))
    if workspace.cached_engine is None and systems != ["control"]:
        raise TwinError("Writing posts needs a model. Drop --engine none, or pass --system control.")
    return systems


def _list_candidates(workspace: Workspace, split: date | None) -> list[dict[str, Any]]:
    snapshot = Snapshot(workspace.store, get_tomorrow())
    members, rows = snapshot.load_members(), []
    for counts in snapshot.count_statements(split or date.min, turing.MIN_TEXT_LENGTH):
        post_count, earlier_count = counts["posts"], counts["posts_before"]
        if split is None:
            earlier_count = post_count - SAMPLE_SIZE
        enough_posts = post_count >= SAMPLE_SIZE and earlier_count >= MIN_EARLIER_COUNT
        enough_prose = not split and counts["other_characters"] / MAX_PASSAGE_LENGTH >= SAMPLE_SIZE + MIN_EARLIER_COUNT
        if (enough_posts or enough_prose) and (member := members.get(counts["bioguide"])):
            text = "posts" if enough_posts else "passages of speeches and releases"
            rows.append({**describe_member(member), "text": text, "posts": post_count + counts["posts_before"]})
    if not rows:
        raise TwinError(
            f"No member has the {SAMPLE_SIZE} posts{f' from {split} on' if split else ''} and the"
            f" {MIN_EARLIER_COUNT} earlier ones that the test needs. Import more, or change --split."
        )
    return rows


def _draw_samples(
    workspace: Workspace, bioguides: list[str], random_count: int | None, split: date | None
) -> list[TuringSample]:
    """Sample the statements of `bioguides`, and of up to `random_count` other members chosen at random."""
    seed, snapshot = workspace.settings.seed, Snapshot(workspace.store, get_tomorrow())
    members = Snapshot(workspace.store, split or snapshot.as_of).load_members()
    samples = [turing.sample_statements(snapshot, members[bioguide], split, seed) for bioguide in bioguides]
    if random_count is None:
        return samples
    candidates = [row["bioguide"] for row in _list_candidates(workspace, split) if row["bioguide"] not in bioguides]
    if not 1 <= random_count <= len(candidates):
        raise TwinError(f"--sample must be from 1 to {len(candidates)}, the members with enough text.")
    # A smaller `random_count` selects a prefix of the same permutation, so a larger one reuses its cached answers.
    for bioguide in np.random.default_rng(seed).permutation(candidates):
        try:
            samples.append(turing.sample_statements(snapshot, members[bioguide], split, seed))
        except TwinError:  # `_list_candidates` can overestimate a member's usable posts by a few
            continue
        if len(samples) == len(bioguides) + random_count:
            break
    if not samples:
        raise TwinError("No member has enough text for the test. Import more, or change --split.")
    return samples


def _build_notes(samples: list[TuringSample], paper: bool) -> list[str]:
    notes = [
        f"{sample.member.name} has too few posts, and was tested on {sample.kind}."
        for sample in samples
        if sample.kind != "posts"
    ]
    if paper:
        notes.append(
            "The paper's recipe retrieves by the whole target post, and scores the discriminant on"
            " the posts that it was fitted to, which raises even the control's tau."
        )
    return notes


def _compute_medians(rows: list[dict[str, Any]], systems: list[str], metric: str) -> dict[str, float | None]:
    scored_rows = [row for row in rows if row[metric] is not None]
    by_system = {system: [row[metric] for row in scored_rows if row["system"] == system] for system in systems}
    return {system: median(values) if values else None for system, values in by_system.items()}

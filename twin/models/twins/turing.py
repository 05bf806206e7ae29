"""One member's Turing test: sample real posts, build each system's prompts, and score detectors on its output."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit

from agents.answering import Answer
from agents.engines.interface import Prompt
from agents.paper_prompts import build_completion_prompt
from agents.prompts import OPENING_CHARACTERS, Persona, build_post_continuation_prompt, build_post_prompt
from dkps import turing
from ingest.text.own_words import CUT_MARKER, clean_text
from retrieval import passages
from retrieval.embedder import Embedder
from twin.errors import TwinError
from twin.models.evidence.retriever import Quote, Retriever
from twin.models.twins.post_selection import PostDraft, select_posts
from twin.models.twins.post_variants import complete_opening
from twin.store.snapshot import Member, Snapshot

SYSTEMS = ("generic", "persona", "rag", "default", "control")
SAMPLE_SIZE = 200
MIN_EARLIER_COUNT = 100
MIN_TEXT_LENGTH = 30
_SHORTLIST_SIZE, _EXAMPLE_COUNT = 12, 4
_CONTINUATION_EXAMPLE_COUNT, _CONTINUATION_COUNT = 3, 3
_BIN_COUNT = 20
_RECENCY_WEIGHT, _HALF_LIFE_DAYS = 0.6, 7


class Statement(NamedTuple):
    text: str
    day: date
    fingerprint: int
    """The fingerprint of the stored statement that contains `text`."""


@dataclass(frozen=True)
class TuringSample:
    """Two halves of a sample: `real` is the reference class, and `targets`, dated `days`, supply the openings."""

    member: Member
    kind: str
    split_date: date
    real: list[str]
    targets: list[str]
    days: list[date]
    all_texts: list[str]
    retrievable_keys: np.ndarray
    """The fingerprints of the statements of this `kind` that contain no sampled text."""
    history: list[Statement]
    """The distinct texts of those statements, in date order."""

    def get_earlier_texts(self, day: date) -> list[str]:
        return [item.text for item in self.history[: bisect_left(self.history, day, key=lambda item: item.day)]]


@dataclass(frozen=True)
class PostRequest:
    """The prompt for one target. `opening` and `examples` are set only if the model continues plain text."""

    prompt: Prompt
    replicate_count: int = 1
    opening: str = ""
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class TuringScore:
    n: int
    dropped: int
    accuracy: float | None = None
    tau: float | None = None
    accuracy_strong: float | None = None
    tau_strong: float | None = None
    copied: float | None = None
    histogram: dict[str, list[int]] | None = None
    """For `real` and `tested` posts, counts in equal-width bins of the detector's probability, from 0 to 1."""


def sample_statements(snapshot: Snapshot, member: Member, split: date | None, seed: int) -> TuringSample:
    """Sample `SAMPLE_SIZE` distinct posts dated on or after `split`.

    If `split` is None, use the latest posts or, if there are too few, the latest passages of speeches and releases.
    Raises TwinError if there are too few to sample, or fewer than `MIN_EARLIER_COUNT` earlier ones.
    """
    rows = snapshot.query_words([member.bioguide]).to_pylist()
    posts = [_build_statement(row["words"].replace(CUT_MARKER, " "), row) for row in rows if row["kind"] == "post"]
    prose = [row for row in rows if row["kind"] != "post"]
    spans = passages.split_passages(row["words"] for row in prose)
    prose_passages = [_build_statement(t, prose[i]) for t, i in zip(spans.texts, spans.statement_index, strict=True)]
    by_kind = {"posts": posts} | ({} if split else {"passages of speeches and releases": prose_passages})
    pools = {kind: _deduplicate_statements(statements) for kind, statements in by_kind.items()}
    for kind, distinct in pools.items():
        pool = [item for item in distinct if item.day >= split] if split else distinct[-SAMPLE_SIZE:]
        if len(pool) < SAMPLE_SIZE:
            continue
        split_date = split or pool[0].day
        if sum(item.day < split_date for item in distinct) >= MIN_EARLIER_COUNT:
            rng = np.random.default_rng([seed, *member.bioguide.encode()])
            sampled = [pool[i] for i in rng.choice(len(pool), SAMPLE_SIZE, replace=False)]
            texts, days = [item.text for item in sampled], [item.day for item in sampled]
            keys = np.array([item.fingerprint for item in by_kind[kind]], np.uint64)
            retrievable = np.setdiff1d(keys, keys[np.isin([item.text for item in by_kind[kind]], texts)])
            all_texts = [item.text for item in posts + prose_passages]
            is_retrievable = np.isin(np.array([item.fingerprint for item in distinct], np.uint64), retrievable)
            history = sorted(compress(distinct, is_retrievable), key=lambda item: item.day)
            return TuringSample(
                member, kind, split_date, texts[::2], texts[1::2], days[1::2], all_texts, retrievable, history
            )
    raise TwinError(_format_sample_error(member, split, pools))


def build_post_requests(
    sample: TuringSample, system: str, retriever: Retriever, *, paper: bool, small: bool
) -> list[PostRequest]:
    """Build one request per target for `system`, which is any of `SYSTEMS` except "control"."""
    member, openings = sample.member, [target[:OPENING_CHARACTERS] for target in sample.targets]
    if system in ("generic", "persona"):
        name = member.name if system == "persona" else None
        return [PostRequest(build_completion_prompt(opening, name)) for opening in openings]
    days = [sample.split_date] * len(openings) if paper else sample.days
    if system == "rag":
        # The paper retrieves by the whole target post, which leaks the target to the twin.
        search_texts = sample.targets if paper else openings
        queries = list(retriever.embedder.embed_texts(search_texts, "query"))
        shortlists = retriever.rerank_quotes(queries, _retrieve_examples(sample, search_texts, days, retriever, 0))
        return [
            PostRequest(build_completion_prompt(opening, member.name, "".join(quote.text for quote in quotes[:1])))
            for opening, quotes in zip(openings, shortlists, strict=True)
        ]
    persona, requests = Persona(member.name, member.chamber, member.state, member.party), []
    shortlists = _retrieve_examples(sample, openings, days, retriever, _RECENCY_WEIGHT)
    for opening, day, quotes in zip(openings, days, shortlists, strict=True):
        examples = tuple(dict.fromkeys(quote.text for quote in quotes))[:_EXAMPLE_COUNT]
        if small:
            completed = complete_opening(opening, sample.get_earlier_texts(day))
            prompt = build_post_continuation_prompt(completed, examples[:_CONTINUATION_EXAMPLE_COUNT])
            requests.append(PostRequest(prompt, _CONTINUATION_COUNT, completed, examples))
        else:
            requests.append(PostRequest(build_post_prompt(persona, opening, examples)))
    return requests


def extract_posts(
    sample: TuringSample, requests: Sequence[PostRequest], answers: Sequence[Sequence[Answer]], seed: int, paper: bool
) -> list[str]:
    """Return one post per answered request, cleaned like the real posts. `answers` is indexed [request][replicate]."""
    texts = [[answer.text for answer in replicates if answer.status == "answered"] for replicates in answers]
    if requests[0].prompt.system is not None:
        return _clean_posts([text for replicates in texts for text in replicates])
    drafts = [
        PostDraft(
            request.opening,
            [post.removeprefix(request.opening) for post in _clean_posts([request.opening + t for t in replicates])],
            list(request.examples),
            len(sample.get_earlier_texts(sample.split_date if paper else day)),
        )
        for day, request, replicates in sorted(zip(sample.days, requests, texts, strict=True), key=lambda row: row[0])
        if replicates
    ]
    return select_posts(drafts, [item.text for item in sample.history], seed)


def score_posts(sample: TuringSample, generated: list[str], embedder: Embedder, seed: int, paper: bool) -> TuringScore:
    """Score `generated` against equally many real posts. With fewer posts than folds, the metrics are None."""
    n, dropped = len(generated), len(sample.targets) - len(generated)
    if n < turing.FOLD_COUNT:
        return TuringScore(n, dropped)
    real = sample.real[:n]
    projections = turing.project_fisher(
        embedder.embed_texts(real), embedder.embed_texts(generated), seed=seed, cross_validate=not paper
    )
    ngram_accuracy = turing.compute_ngram_accuracy(real, generated, seed=seed)
    control_texts = set(generated) & set(sample.targets)  # a control post must not count as a copy of itself
    copied = turing.compute_copy_rate(generated, [text for text in sample.all_texts if text not in control_texts])
    accuracy = turing.compute_accuracy(projections)
    histogram = {
        name: np.histogram(expit(projection), _BIN_COUNT, (0, 1))[0].tolist()
        for name, projection in zip(("real", "tested"), projections, strict=True)
    }
    tau, tau_strong = turing.compute_tau(accuracy), turing.compute_tau(ngram_accuracy)
    return TuringScore(n, dropped, accuracy, tau, ngram_accuracy, tau_strong, copied, histogram)


def _clean_posts(posts: list[str]) -> list[str]:
    return [post for post in clean_text(pa.array(posts, pa.string())).to_pylist() if post]


def _build_statement(text: str, row: dict[str, Any]) -> Statement:
    return Statement(text, row["said_on"], row["fingerprint"])


def _deduplicate_statements(statements: Sequence[Statement]) -> list[Statement]:
    """Keep each text's first occurrence: a duplicate after the split could be retrieved from before the split."""
    first_by_text: dict[str, Statement] = {}
    for statement in statements:
        if len(statement.text) >= MIN_TEXT_LENGTH:
            first_by_text.setdefault(statement.text, statement)
    return list(first_by_text.values())


def _retrieve_examples(
    sample: TuringSample, search_texts: Sequence[str], days: Sequence[date], retriever: Retriever, recency_weight: float
) -> list[list[Quote]]:
    """Return a shortlist for each of `search_texts`, from passages dated before the matching entry of `days`.

    `recency_weight` is the maximum recency bonus added to a passage's similarity.
    """
    queries = retriever.embedder.embed_texts(search_texts, "query")
    ((_, shard),) = retriever.iterate_shards([sample.member.bioguide])
    vectors = shard.get_vectors()
    rows = np.flatnonzero(
        np.isin(shard.passages["key"], sample.retrievable_keys) & (shard.passages["day"] < np.datetime64(max(days)))
    )
    ages = (np.array(days, "M8[D]")[:, None] - shard.passages["day"][rows]).astype(float)
    scores = queries @ vectors[rows].T + recency_weight * np.exp2(-ages.clip(min=0) / _HALF_LIFE_DAYS)
    best = np.argsort(np.where(ages > 0, -scores, np.inf), axis=1, kind="stable")[:, :_SHORTLIST_SIZE]
    return retriever.load_quotes([shard.passages[rows[top[age[top] > 0]]] for top, age in zip(best, ages, strict=True)])


def _format_sample_error(member: Member, split: date | None, pools: dict[str, list[Statement]]) -> str:
    if split:
        later_count = sum(item.day >= split for item in pools["posts"])
        available = f"{len(pools['posts']) - later_count} distinct posts before {split} and {later_count} from then on"
    else:
        available = " and ".join(f"{len(pool)} {kind}" for kind, pool in pools.items())
    return (
        f"{member.name} has {available}; the test needs {SAMPLE_SIZE}, and {MIN_EARLIER_COUNT} earlier ones."
        f" {'Choose another --split or none, or run' if split else 'Run'} `twin turing-test` with"
        " no member to list those with enough text."
    )

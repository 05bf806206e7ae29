"""The fast index against sentence-transformers: passages a second, and what a prompt loses."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import twin
from agents.provisions import derive_questions, extract_subject
from benchmarks.peers.environments import run_peer
from benchmarks.peers.timing import measure_rate
from benchmarks.ratios.ratio import SpeedRatio
from retrieval import passages
from retrieval.index import ShardIndex
from twin.models.evidence.gathering import gather_evidence
from twin.models.evidence.prompt_passages import SHORTLIST_SIZE, select_passages
from twin.progress import ignore_progress
from twin.store.snapshot import Snapshot
from twin.store.statement_index import Indexer

SAMPLE_SIZE, MEMBER_COUNT = 400, 12
BILLS = ("117-HR-1319", "117-HR-8404", "117-HR-3684", "117-HR-1", "117-HR-3755")


def measure_indexing_rate(workspace: twin.Workspace) -> float:
    """Passages a second, from the store to the files on disk."""
    passage_counts = []

    def build_index() -> None:
        with TemporaryDirectory() as directory:
            index = ShardIndex(Path(directory), workspace.index.table)
            passage_counts.append(Indexer(workspace.store, index, ignore_progress).refresh_shards())

    return measure_rate(build_index, 1) * passage_counts[0]


def sample_passages(workspace: twin.Workspace) -> list[str]:
    snapshot, random = Snapshot(workspace.store, date.today()), np.random.default_rng(0)
    statements = snapshot.query_words(list(snapshot.digests))["words"]
    texts = passages.split_passages(statements.take(random.choice(len(statements), 30_000)).to_pylist()).texts
    return [texts[i] for i in random.choice(len(texts), SAMPLE_SIZE, replace=False)]


def compute_similarity_ratio(workspace: twin.Workspace) -> float:
    """The similarity of a prompt's top passage, over that of the one that exact search finds."""
    snapshot, embedder = Snapshot(workspace.store, date(2023, 1, 1)), workspace.embedder
    members = np.random.default_rng(0).choice(list(snapshot.digests), MEMBER_COUNT, replace=False)
    texts = [text.text for bill in BILLS if (text := snapshot.find_bill_text(bill))]
    subjects = [extract_subject(question) for text in texts for question in derive_questions(text)]
    queries, similarities = embedder.embed_texts(subjects, "query"), []
    for exact in (False, True):
        retriever = workspace.build_retriever(snapshot.as_of, embedder, exact)
        evidence = gather_evidence(retriever, members.tolist(), subjects, False, ())
        prompted = select_passages(retriever, evidence, range(len(subjects)), paper=False)
        tops = np.array([embedder.embed_texts([ranked[0] for ranked in question]) for question in prompted])
        similarities.append((tops * queries[:, None]).sum(axis=2))
    return float((similarities[0] / similarities[1]).mean())


def measure_ratio(workspace: twin.Workspace) -> SpeedRatio:
    """The peer only encodes, and only a sample."""
    embedder, texts = workspace.embedder, sample_passages(workspace)
    baselines = run_peer("sentence-transformers", "embedding", "measure_rates", model=embedder.name, texts=texts)
    rerank_seconds = SHORTLIST_SIZE / measure_rate(lambda: embedder.compute_vectors(texts), len(texts))
    share = compute_similarity_ratio(workspace)
    note = f"a prompt's top passage at {share:.3f} of the best, after {rerank_seconds:.2f} s of re-ranking"
    return SpeedRatio.from_backends("Index passages", measure_indexing_rate(workspace), baselines, note)

"""Generating and embedding answers, against vLLM's CPU build and sentence-transformers."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer

import twin
from agents.answering import CachedEngine
from agents.engines.decoders.interface import NUCLEUS_TOKEN_COUNT
from agents.engines.interface import Prompt, build_messages
from agents.paper_prompts import build_question_prompt
from benchmarks.peers.environments import run_peer
from benchmarks.peers.timing import measure_rate
from benchmarks.ratios.ratio import SpeedRatio
from twin.store.cache.entries import Cache
from twin.store.snapshot import Snapshot

QUESTION = "Do you support the American Rescue Plan Act?"
PROMPT_TOKENS, OUTPUT_TOKENS = 108, 48
ANSWER_COUNT = 80
TASKS = {1: "Answers, one replicate", 20: "Answers, 20 replicates"}


def build_paper_prompts(workspace: twin.Workspace, count: int) -> list[Prompt]:
    """The paper's prompt, each with a member's real post that brings it to about 108 tokens."""
    snapshot, prompts = Snapshot(workspace.store, date(2021, 2, 27)), []
    tokenizer = AutoTokenizer.from_pretrained(workspace.cached_engine.engine.model)
    members = snapshot.list_sitting_members()[: 2 * count]
    statements = snapshot.query_words([member.bioguide for member in members]).to_pandas()
    for member in members:
        for post in statements.words[statements.bioguide == member.bioguide][-40:]:
            prompt = build_question_prompt(QUESTION, member.name, post)
            chat = tokenizer.apply_chat_template(build_messages(prompt), add_generation_prompt=True)
            if abs(len(chat["input_ids"]) - PROMPT_TOKENS) <= 10:
                prompts.append(Prompt(prompt.text, prompt.system, OUTPUT_TOKENS))
                break
    return prompts[:count]


def measure_twin(workspace: twin.Workspace, prompts: list[Prompt], replicates: int) -> tuple[float, list[str]]:
    """Answers a second into an empty cache, each of `OUTPUT_TOKENS` tokens, and the answers."""
    engine, texts = workspace.cached_engine.engine, []
    engine.min_tokens = OUTPUT_TOKENS

    def generate_answers() -> None:
        with TemporaryDirectory() as directory:
            answers = CachedEngine(engine, Cache(Path(directory) / "cache"), 0).answer_prompts(prompts, replicates)
        texts[:] = [answer.text for prompt_answers in answers for answer in prompt_answers]

    return measure_rate(generate_answers, len(prompts) * replicates), texts


def measure_embedding(workspace: twin.Workspace, texts: list[str]) -> SpeedRatio:
    embedder = workspace.embedder
    rate = measure_rate(lambda: embedder.compute_vectors(texts), len(texts))
    baselines = run_peer("sentence-transformers", "embedding", "measure_rates", model=embedder.name, texts=texts)
    cosine = (embedder.compute_vectors(texts) * SentenceTransformer(embedder.name).encode(texts)).sum(axis=1).mean()
    return SpeedRatio.from_backends("Embed answers", rate, baselines, f"mean cosine {cosine:.3f}")


def measure_ratios(workspace: twin.Workspace) -> list[SpeedRatio]:
    prompts = build_paper_prompts(workspace, ANSWER_COUNT)
    workloads = [(prompts[: ANSWER_COUNT // replicates], replicates) for replicates in TASKS]
    rates, texts = zip(*(measure_twin(workspace, *workload) for workload in workloads), strict=True)
    sampling = {name: vars(prompts[0])[name] for name in ("max_tokens", "temperature", "top_p")}
    baselines = run_peer(
        "vllm",
        "answers",
        "measure_rates",
        model=workspace.cached_engine.engine.model,
        workloads=[(list(map(build_messages, prompts)), replicates) for prompts, replicates in workloads],
        sampling=sampling | {"top_k": NUCLEUS_TOKEN_COUNT},
    )
    ratios = [SpeedRatio(*row, "vLLM") for row in zip(TASKS.values(), rates, baselines, strict=True)]
    return [*ratios, measure_embedding(workspace, [text for task_texts in texts for text in task_texts])]

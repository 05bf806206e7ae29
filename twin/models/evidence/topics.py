"""Classify statements into the paper's six topics, with a linear classifier over their embeddings."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from importlib.resources import files

import numpy as np

from retrieval.shard import Shard
from twin.models.evidence.retriever import Retriever

_TOML_TEXT = files(__package__).joinpath("topic_phrases.toml").read_text(encoding="utf-8")
_PHRASE_GROUPS = {topic: [line.split("; ") for line in lines] for topic, lines in tomllib.loads(_TOML_TEXT).items()}
TOPICS = tuple(_PHRASE_GROUPS)
_EXAMPLES_PER_GROUP, _FILLER_WORD_COUNT = 60, 8
_FILLER_TEXT = (
    "today I am proud to join my colleagues this week in Congress we must work for the American"
    " people our community families and district great time thank you support fight now new help"
)
_LABEL_DTYPE = np.dtype([("key", "u8"), ("topic", "i1")])


class TopicClassifier:
    def __init__(self, retriever: Retriever) -> None:
        self._retriever = retriever

    def classify_statements(self, bioguides: list[str] | None) -> np.ndarray:
        """Return a (`key`, `topic`) record for each indexed statement of `bioguides`, or of every member if None.

        `topic` is an index into `TOPICS`. A statement with too little original text is not indexed.
        """
        shard_labels = self._retriever.map_shards(__name__, self._classify_shard, bioguides)
        return np.concatenate([np.empty(0, _LABEL_DTYPE), *shard_labels])

    def _classify_shard(self, shard: Shard) -> np.ndarray:
        keys, statement_indices = np.unique(shard.passages["key"], return_inverse=True)
        total_scores = np.zeros((len(keys), len(TOPICS)), np.float32)
        np.add.at(total_scores, statement_indices, shard.get_vectors() @ self._weights[:-1] + self._weights[-1])
        return np.rec.fromarrays([keys, total_scores.argmax(axis=1)], _LABEL_DTYPE)

    @cached_property
    def _weights(self) -> np.ndarray:
        """(dimension + 1, topic_count): the coefficients, with the intercepts in the last row."""
        from sklearn.linear_model import LogisticRegression

        texts, topics = zip(*_generate_examples(), strict=True)
        vectors = self._retriever.index.token_table.fitted.encode_texts(texts)
        classifier = LogisticRegression(max_iter=300, class_weight="balanced").fit(vectors, topics)
        return np.vstack([classifier.coef_.T, classifier.intercept_]).astype(np.float32)


def _generate_examples() -> Iterator[tuple[str, int]]:
    """Yield (text, topic index) training examples: 1 to 3 phrases of one group, plus topic-neutral filler words."""
    rng = np.random.default_rng(0)
    for topic, groups in enumerate(_PHRASE_GROUPS.values()):
        for group in groups:
            for _ in range(_EXAMPLES_PER_GROUP):
                phrases = rng.choice(group, rng.integers(1, 4))
                yield ". ".join([*phrases, *rng.choice(_FILLER_TEXT.split(), _FILLER_WORD_COUNT)]), topic

"""Find the measures on a proposal's subject: a keyword scan, then the token table, then the embedder."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agents.provisions import extract_subject
from twin.models.evidence.quotes.subjects import find_mentions, is_abbreviation
from twin.models.evidence.retriever import Retriever
from twin.models.positions.measures import Measure, MeasureCatalog

_KEYWORD_MATCH_COUNT, _RERANKED_COUNT, _RERANKED_CONTESTED_COUNT, _RERANKED_LITERAL_COUNT = 600, 24, 12, 5
_MAX_TERM_COUNT, _STEM_LENGTH = 16, 6
_MAX_EMBEDDED_LENGTH = 330
_KEYWORD_WEIGHT = 0.25
_MAX_QUERY_COUNT, _REWORDING_PENALTY = 10, 0.03
# A recent measure that many members signed or voted on tells about more of them.
_ROLLCALL_BONUS, _SIGNER_BONUS, _PENALTY_PER_YEAR = 0.09, 0.025, 0.015
_FUNCTION_WORDS = re.compile(
    r"should|would|could|does|you|your|support|oppose|favor|the|and|for|that|with|from|are|its|their|they|who|have"
    r"|has|not|than|more|less|able|congress|what|how|why|about|rather|instead|even|without|into|when|which|this"
)


@dataclass(frozen=True)
class MeasureMatch:
    """`similarity` is the cosine with the proposal plus a term for the share of its keywords that are matched."""

    measure: Measure
    similarity: float
    is_contested: bool = False
    """Whether a roll call on the measure divided its chamber."""


def search_measures(retriever: Retriever, catalog: MeasureCatalog, proposal: str) -> list[MeasureMatch]:
    """Return about thirty measures, those that are most similar and most informative first."""
    subject = extract_subject(proposal)
    literal_coverage, coverage = _compute_keyword_coverage(catalog, subject)
    bonus = _ROLLCALL_BONUS * catalog.has_rollcall + _SIGNER_BONUS * np.log1p(catalog.signer_counts)
    bonus -= _PENALTY_PER_YEAR * (np.datetime64(retriever.snapshot.as_of) - catalog.days).astype(float) / 365.25
    rows = np.flatnonzero(coverage)
    rows = rows[np.argsort(-(coverage + bonus)[rows], kind="stable")]
    rows = rows[(np.arange(len(rows)) < _KEYWORD_MATCH_COUNT) | catalog.is_contested[rows]]
    if not len(rows):
        return []
    queries, table = _expand_query(subject), retriever.index.token_table.fitted
    approximate = _compute_best_cosines(
        table.encode_texts(catalog.texts.take(rows).to_pylist()), table.encode_texts(queries)
    )
    # The bonus and a subject's other names can displace the one small bill that uses the proposal's own words.
    literal_rows = rows[np.argsort(-(approximate + literal_coverage[rows]), kind="stable")[:_RERANKED_LITERAL_COUNT]]
    rows = rows[np.argsort(-(approximate + _KEYWORD_WEIGHT * coverage[rows] + bonus[rows]))]
    rows = np.union1d(rows[:_RERANKED_COUNT], rows[catalog.is_contested[rows]][:_RERANKED_CONTESTED_COUNT])
    rows = np.union1d(rows, literal_rows)

    measures = list(map(catalog.get_measure, rows.tolist()))
    vectors = retriever.embedder.embed_texts(list(map(_format_embedded_text, measures)))
    similarities = _compute_best_cosines(vectors, retriever.embedder.embed_texts(queries, "query"))
    similarities += _KEYWORD_WEIGHT * coverage[rows]
    matches: dict[str, MeasureMatch] = {}
    for i in np.argsort(-(similarities + bonus[rows]), kind="stable"):
        match = matches.setdefault(measures[i].key, MeasureMatch(measures[i], float(similarities[i])))
        if match.measure is not measures[i]:
            match.measure.merge_version(measures[i])
        if catalog.is_contested[rows[i]]:
            matches[measures[i].key] = replace(match, is_contested=True)
    return list(matches.values())


def compute_rollcall_similarities(retriever: Retriever, catalog: MeasureCatalog, proposal: str) -> dict[str, float]:
    """By contested roll call: the approximate cosine of `proposal` with the text that was voted on."""
    rows = {rollcall_id: row for rollcall_id, row in catalog.rollcall_rows.items() if catalog.is_contested[row]}
    table = retriever.index.token_table.fitted
    vectors = table.encode_texts(
        [extract_subject(proposal), *catalog.texts.take(pa.array(rows.values(), pa.int64())).to_pylist()]
    )
    return dict(zip(rows, (vectors[1:] @ vectors[0]).tolist(), strict=True))


def _expand_query(subject: str) -> list[str]:
    """`subject`, then its rewordings with another name or phrase for each known subject that it mentions."""
    rewordings = [
        subject[: mention.start] + phrase + subject[mention.end :]
        for mention in find_mentions(subject)
        for phrase in mention.subject.names[:2] + mention.subject.related_phrases[:3]
    ]
    return list(dict.fromkeys([subject, *rewordings]))[:_MAX_QUERY_COUNT]


def _compute_best_cosines(vectors: np.ndarray, query_vectors: np.ndarray) -> np.ndarray:
    """(len(vectors),): the highest cosine with any query, where rewordings count slightly less than the first."""
    return (vectors @ query_vectors.T - _REWORDING_PENALTY * (np.arange(len(query_vectors)) > 0)).max(axis=1)


def _format_embedded_text(measure: Measure) -> str:
    summary = measure.summary.removeprefix(measure.short_title or "")
    heading = ", ".join(filter(None, (measure.short_title, measure.purpose)))
    return " ".join(f"{heading}. {summary}".split())[:_MAX_EMBEDDED_LENGTH]


def _compute_keyword_coverage(catalog: MeasureCatalog, subject: str) -> tuple[np.ndarray, np.ndarray]:
    """Two of (measure_count,): the share of the terms of `subject` that each text contains, weighted by squared IDF.

    The first counts its words. The second may count its known subjects under all their names and its remaining words.
    """

    @cache
    def weigh_matches(pattern: str) -> tuple[np.ndarray, float]:
        is_match = pc.match_substring_regex(catalog.texts, pattern).to_numpy(zero_copy_only=False)
        return is_match, np.log((len(is_match) + 1) / is_match.sum()) ** 2 if is_match.any() else 0

    def compute_coverage(terms: dict[str, float]) -> np.ndarray:
        total_weight, coverage = 0.0, np.zeros(len(catalog.texts))
        for pattern, factor in list(terms.items())[:_MAX_TERM_COUNT]:
            is_match, weight = weigh_matches(pattern)
            total_weight, coverage = total_weight + factor * weight, coverage + factor * weight * is_match
        return coverage / (total_weight or 1)

    names, remainder = {}, subject
    for mention in reversed(find_mentions(subject)):
        names["|".join(map(_build_name_pattern, mention.subject.names + mention.subject.related_phrases))] = 2.5
        remainder = remainder[: mention.start] + remainder[mention.end :]
    literal_coverage = compute_coverage(_list_word_terms(subject))
    return literal_coverage, np.maximum(literal_coverage, compute_coverage(names | _list_word_terms(remainder)))


def _list_word_terms(text: str) -> dict[str, float]:
    """A regular expression for each content word of `text`, with a weight of 1."""
    return {
        _build_name_pattern(word) if is_abbreviation(word) else rf"(?i)\b{stem}": 1
        for word in re.findall(r"[^\W_]{3,}", text)
        for stem in [word.lower().removesuffix("s")[:_STEM_LENGTH]]
        if not _FUNCTION_WORDS.fullmatch(word.lower())
    }


def _build_name_pattern(name: str) -> str:
    words = r"\W+".join(re.findall(r"[^\W_]+", name))
    return rf"\b{words}\b" if is_abbreviation(name) else rf"(?i:\b{words.removesuffix('s')})"

"""Find each member's own words on a free-text question."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ingest.identifiers import congresses
from twin.models.evidence.quotes.directions import DirectionClassifier
from twin.models.evidence.quotes.keyword_search import (
    KeywordMatch,
    compute_term_weights,
    group_quotes,
    load_term_frequencies,
    remove_duplicates,
    search_passages,
)
from twin.models.evidence.quotes.quote_context import find_measure_stance
from twin.models.evidence.quotes.search_terms import (
    BILL_NUMBER,
    SearchTerm,
    build_bill_term,
    extract_terms,
    find_action_verbs,
    replace_other_names,
    strip_opening,
)
from twin.models.evidence.quotes.subjects import replace_ambiguous_names
from twin.models.evidence.relevance import MAX_QUOTES, compute_similarities
from twin.models.evidence.retriever import Quote, Retriever

_DIRECTION_BONUS = 0.4
_MAX_RARE_FREQUENCY = 0.005
_MAX_PROMOTED_FREQUENCY, _RARE_NAME_WEIGHT = 0.001, 0.65
# For one, two, and more terms: a short question is less similar to every passage.
_MIN_SIMILARITIES = (0.38, 0.42, 0.50)
_MAX_EMBEDDED, _MIN_PASS_RATE, _PASS_RATE_WINDOW = 96, 0.75, 12


def find_question_quotes(retriever: Retriever, question: str, bioguides: Sequence[str]) -> dict[str, list[Quote]]:
    """Return 0 to `MAX_QUOTES` quotes for each of `bioguides`, best first, with `context` and `direction` set.

    Every member is searched and the result is cached, so a member's quotes do not depend on the other `bioguides`.
    A bill number refers to the Congress of the as-of date.
    """
    speakers, congress = list(retriever.snapshot.digests), congresses.get_congress(retriever.snapshot.as_of)

    def search_speakers() -> dict[str, list[Quote]]:
        matches = []
        for number in BILL_NUMBER.finditer(question):
            terms, since = [build_bill_term(*number.groups())], congresses.get_start_date(congress)
            matches += _search_terms(retriever, question, terms, speakers, since)
        if terms := extract_terms(question):
            matches += _search_terms(retriever, question, terms, speakers, date.min)
        return {
            bioguide: remove_duplicates(quotes)[:MAX_QUOTES]
            for bioguide, quotes in group_quotes(matches, speakers).items()
        }

    quotes = retriever.get_or_find_quotes(__name__, [question, congress], search_speakers) if speakers else {}
    return {bioguide: quotes.get(bioguide, []) for bioguide in bioguides}


def build_classifier(retriever: Retriever, question: str) -> DirectionClassifier | None:
    """None if `question` has no search term."""
    terms = extract_terms(question)
    return (
        DirectionClassifier(question, terms, compute_term_weights(retriever, question, terms).tolist())
        if terms
        else None
    )


def _search_terms(
    retriever: Retriever, question: str, terms: list[SearchTerm], bioguides: Sequence[str], since: date
) -> list[KeywordMatch]:
    """Return the relevant matches, best first, with their question and direction set."""
    weights = compute_term_weights(retriever, question, terms)
    classifier = DirectionClassifier(question, terms, weights.tolist())
    weights = _promote_rare_name(retriever, terms, weights)
    verbs = find_action_verbs(question)
    certain: list[KeywordMatch] = []
    uncertain: list[KeywordMatch] = []
    for match in search_passages(retriever, terms, weights, bioguides, since, verbs):
        direction = classifier.classify_text(match.quote.text, find_measure_stance(match.quote))
        quote = replace(match.quote, question=1, question_text=question, direction=direction)
        score = match.score + _DIRECTION_BONUS * abs(direction)
        is_certain = direction or (match.has_verb and len(terms) == 1)
        (certain if is_certain else uncertain).append(replace(match, quote=quote, score=score))
    if uncertain and _needs_verification(retriever, terms, verbs):
        uncertain = _verify_matches(retriever, question, terms, uncertain)
    return sorted(certain + uncertain, key=lambda match: -match.score)


def _promote_rare_name(retriever: Retriever, terms: Sequence[SearchTerm], weights: np.ndarray) -> np.ndarray:
    """If the heaviest term is a rare name, raise its weight so that a passage with that name alone is a candidate."""
    index = int(weights.argmax())
    if weights[index] >= _RARE_NAME_WEIGHT or not terms[index].is_name:
        return weights
    if load_term_frequencies(retriever, terms)[index] > _MAX_PROMOTED_FREQUENCY:
        return weights
    promoted = weights * (1 - _RARE_NAME_WEIGHT) / (1 - weights[index])
    promoted[index] = _RARE_NAME_WEIGHT
    return promoted


def _needs_verification(retriever: Retriever, terms: Sequence[SearchTerm], verbs: Sequence[str]) -> bool:
    """Return False if any passage with `terms` is relevant: for one term without `verbs`, or for one rare name."""
    if len(terms) > 1:
        return True
    if not verbs or terms[0].is_measure:
        return False
    return not terms[0].is_name or bool(load_term_frequencies(retriever, terms)[0] > _MAX_RARE_FREQUENCY)


def _verify_matches(
    retriever: Retriever, question: str, terms: Sequence[SearchTerm], matches: list[KeywordMatch]
) -> list[KeywordMatch]:
    """Return the `matches`, which are sorted by score, that the embedder finds similar to `question`.

    The embedder is too slow for thousands of passages, so it reads at most `_MAX_EMBEDDED`, evenly spaced by rank.
    Any other match is accepted if `_MIN_PASS_RATE` of the embedded ones around its rank are.
    """
    sample = np.unique(np.linspace(0, len(matches) - 1, _MAX_EMBEDDED).round().astype(int))
    subject, *texts = replace_other_names(
        [strip_opening(replace_ambiguous_names(question), terms), *(matches[i].quote.text for i in sample)], terms
    )
    query = retriever.embedder.embed_texts([subject], "query")
    similarities = compute_similarities(retriever, texts, query)[:, 0]
    has_passed = similarities >= _MIN_SIMILARITIES[min(len(terms), len(_MIN_SIMILARITIES)) - 1]
    pass_rates = [has_passed[max(0, i - _PASS_RATE_WINDOW) : i + _PASS_RATE_WINDOW].mean() for i in range(len(sample))]
    is_accepted = np.interp(np.arange(len(matches)), sample, pass_rates) >= _MIN_PASS_RATE
    is_accepted[sample] = has_passed
    return [match for match, accepted in zip(matches, is_accepted, strict=True) if accepted]

"""Find members' own words on a bill: those that cite it, then those on its subject and provisions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ingest.identifiers import congresses
from twin.models.evidence import relevance
from twin.models.evidence.quotes.keyword_search import group_quotes, remove_duplicates, search_passages
from twin.models.evidence.quotes.quote_context import build_quote
from twin.models.evidence.quotes.search_terms import SearchTerm, build_bill_term, extract_terms
from twin.models.evidence.retriever import Quote, Retriever

_MAX_CITATIONS, _MAX_KEYWORD_CANDIDATES = 2, 3
# A title that recurs every year does not identify one bill.
_ANNUAL_TITLE = re.compile(r"Appropriations|Fiscal Year")


def find_bill_quotes(
    retriever: Retriever,
    subjects: Sequence[str],
    queries: np.ndarray,
    nearest_passages: Mapping[str, np.ndarray],
    bill_id: str | None,
) -> dict[str, list[Quote]]:
    """Return 0 to `MAX_QUOTES` quotes for each member in `nearest_passages`, best first.

    `subjects[0]` is the whole bill, the rest are its provisions, and `queries` are their embeddings.
    `nearest_passages` holds each member's `PASSAGE_DTYPE` records, nearest first.
    """
    bioguides = list(nearest_passages)
    keywords = relevance.extract_keywords(retriever, subjects, queries)
    # The index does not know that two names mean one subject, so the other names are searched by keyword.
    names = [term for term in keywords.terms[0] if term.is_name][:1]
    renamed = group_quotes(search_passages(retriever, names, np.ones(1), bioguides) if names else [], bioguides)
    keys = {key for passages in nearest_passages.values() for key in passages["key"].tolist()}
    statements = retriever.snapshot.query_statements(keys)
    candidates = [
        renamed[bioguide][:_MAX_KEYWORD_CANDIDATES]
        + [
            quote
            for _, key, start, end in passages.tolist()
            if (statement := statements.get(key)) and (quote := build_quote(statement, statement["words"][start:end]))
        ]
        for bioguide, passages in nearest_passages.items()
    ]
    relevant = relevance.select_relevant_quotes(retriever, keywords, queries, candidates)
    citations = _find_citations(retriever, subjects[0], bill_id, bioguides)
    return {
        bioguide: remove_duplicates([*citations[bioguide][:_MAX_CITATIONS], *quotes])[: relevance.MAX_QUOTES]
        for bioguide, quotes in zip(bioguides, relevant, strict=True)
    }


def _find_citations(
    retriever: Retriever, subject: str, bill_id: str | None, bioguides: Sequence[str]
) -> dict[str, list[Quote]]:
    """Return each member's passages from the bill's own Congress that have its number or its short title."""
    title = subject.partition(", which ")[0]
    terms = [] if _ANNUAL_TITLE.search(title) or not title[:1].isupper() else extract_terms(f"the {title}")
    terms = [term for term in terms if term.is_name and term.text.endswith(" Act")]
    snapshot, since = retriever.snapshot, date.min
    if bill_id:
        congress, bill_type, number = bill_id.split("-")
        terms.append(build_bill_term(bill_type, number))
        since, end = (congresses.get_start_date(int(congress) + offset) for offset in (0, 1))
        snapshot = snapshot.rewind_to(min(end, snapshot.as_of))
    if not terms:
        return group_quotes([], bioguides)
    pattern = "|".join(term.name_pattern for term in terms)
    citation = SearchTerm(terms[0].text, pattern, pattern, is_name=True, is_measure=True)
    matches = search_passages(replace(retriever, snapshot=snapshot), [citation], np.ones(1), bioguides, since)
    return {
        bioguide: [replace(quote, question=1) for quote in remove_duplicates(quotes)]
        for bioguide, quotes in group_quotes(matches, bioguides).items()
    }

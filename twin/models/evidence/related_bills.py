"""Find the bills that a member sponsored or cosponsored on the same subject as a given text."""

from typing import Any

import numpy as np

from agents.provisions import derive_questions, extract_subject
from twin.models.evidence import relevance
from twin.models.evidence.gathering import MAX_CANDIDATES
from twin.models.evidence.retriever import Quote, Retriever
from twin.store.queries import cosponsorship

_MAX_TEXT_LENGTH = 420


def find_related_bills(retriever: Retriever, bioguide: str, text: str, bill_id: str | None) -> list[dict[str, Any]]:
    """Return the `bill_id`, `title` and `role` of the member's bills that pass the relevance filter for quotes.

    The bill `bill_id` is excluded. Of a bill reintroduced under the same title, only the latest is returned.
    """
    member_bills = cosponsorship.query_member_bills(retriever.snapshot, bioguide).to_pylist()
    bills = list({bill["title"]: bill for bill in reversed(member_bills) if bill["bill_id"] != bill_id}.values())
    subjects = list(map(extract_subject, derive_questions(text)[:1]))
    if not bills or not subjects:
        return []
    bills_by_text = {f"{bill['title']} {bill['summary']}"[:_MAX_TEXT_LENGTH]: bill for bill in bills}
    texts, queries = list(bills_by_text), retriever.embedder.embed_texts(subjects, "query")
    approximate_scores = retriever.index.token_table.fitted.encode_texts(texts) @ queries[0]
    candidates = [
        Quote(bills_by_text[texts[i]]["introduced_on"], "bill", texts[i], None)
        for i in np.argsort(-approximate_scores, kind="stable")[:MAX_CANDIDATES]
    ]
    keywords = relevance.extract_keywords(retriever, subjects, queries)
    (related,) = relevance.select_relevant_quotes(retriever, keywords, queries, [candidates])
    return [{key: bills_by_text[quote.text][key] for key in ("bill_id", "title", "role")} for quote in related]

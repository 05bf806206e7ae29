"""Find the earlier roll calls and bills that have a motion's text, and the roll calls on its subject."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ingest.identifiers.bill_citations import format_bill_number
from twin.models.evidence.quotes.subjects import find_mentions
from twin.models.evidence.retriever import Retriever
from twin.models.forecast.whip.context import MotionContext
from twin.models.positions.measures import Measure, MeasureCatalog
from twin.models.positions.precedent_search import MeasureMatch, search_measures
from twin.store.queries import legislation

# Set by reading matches. The lower value is for two measures that name the same known subject, such as firearms.
_MIN_SUBJECT_SIMILARITY, _MIN_NAMED_SUBJECT_SIMILARITY = 0.65, 0.5
# Words that give a measure's form. With them, any two spending bills or disapprovals would have one subject.
_FORM_WORDS = re.compile(
    r"(?i)\b(making )?((additional|further|emergency|supplemental|continuing|consolidated) )*appropriations( Act,)?"
    r"|\b(for )?(the )?fiscal years?( ending \w+ \d+,)?|^to overturn the rule of .+? on "
    r"|\bproposing an amendment to the Constitution of the United States|\bto provide for reconciliation.*"
)
_MAX_PURPOSE_LENGTH = 130


@dataclass(frozen=True)
class SubjectVote:
    """A roll call on another measure on the subject. `row` indexes the vote history."""

    row: int
    label: str
    similarity: float


@dataclass(frozen=True)
class RelatedVotes:
    is_text_replaced: bool
    """Whether the bill is a vehicle, so that its sponsor and cosponsors signed another text."""
    version_labels: dict[str, str]
    """By id, the short title and number of each other bill that was introduced with the text."""
    text_labels: dict[int, str]
    """By ascending history row, the name of the bill in each roll call on the whole text."""
    subject_votes: list[list[SubjectVote]]
    """For each contested measure on the subject, its roll calls, oldest first."""


def load_related_votes(retriever: Retriever, context: MotionContext) -> RelatedVotes:
    """The search is cached in `retriever.cache` until the record before the motion's day changes."""
    motion, bill = context.motion, context.bill
    inputs = [motion.bill_id, motion.day, motion.user_text, bill.summary, bill.versions, retriever.index.name]
    is_replaced, version_labels, text_labels, measures = retriever.cache.open_namespace(__name__).get_or_compute(
        [*inputs, legislation.compute_checksum(retriever.snapshot)], lambda: _search_record(retriever, context)
    )
    rows = {rollcall["rollcall_id"]: row for row, rollcall in enumerate(context.history.rollcalls[: context.end_row])}
    return RelatedVotes(
        is_replaced,
        version_labels,
        {row: text_labels[rollcall_id] for rollcall_id, row in rows.items() if rollcall_id in text_labels},
        [
            [SubjectVote(row, labels[key], similarity) for key, row in rows.items() if key in labels]
            for similarity, labels in measures
        ],
    )


def _search_record(retriever: Retriever, context: MotionContext) -> list[Any]:
    """The fields of `RelatedVotes`, with roll call ids for rows, and (similarity, labels) for each measure."""
    motion, history = context.motion, context.history
    catalog = MeasureCatalog(retriever.snapshot, history)
    bill_id, summary, is_vehicle = motion.bill_id or "", context.bill.summary, context.route.replaced_on is not None
    measure = Measure("", None) if is_vehicle and not summary else catalog.find_measure(bill_id, summary or None)
    is_replaced = is_vehicle or (catalog.has_bill(bill_id) and bill_id not in measure.bills)
    subject_matches, query = [], _FORM_WORDS.sub("", measure.description)
    query = query if re.search("[A-Za-z]{4}", query) else measure.description
    for match in search_measures(retriever, catalog, query) if measure.purpose else []:
        # A user's text can keep a bill's title and change its content.
        if _is_same_measure(match.measure, measure) and (bill_id in measure.bills or not motion.user_text):
            measure.merge_version(match.measure)
        elif match.is_contested and _is_on_subject(match, query):
            subject_matches.append(match)

    text_labels = {}
    for row in context.bill_rows:
        rollcall_id = history.rollcalls[row]["rollcall_id"]
        measure_row = None if is_vehicle else catalog.rollcall_rows.get(rollcall_id)
        if history.vote_types[row]:
            text_labels[rollcall_id] = "this bill"
            if measure_row is not None and not _is_same_measure(catalog.get_measure(measure_row), measure):
                text_labels.clear()  # this roll call and the earlier ones were on a text since replaced
    for rollcall in measure.rollcalls:
        if rollcall.bill_id != bill_id:
            text_labels[rollcall.rollcall_id] = _format_label(measure, rollcall.bill_id)
    versions = sorted({*measure.bills, *([] if is_replaced else context.bill.versions)} - {bill_id})
    return [
        is_replaced,
        {version: _format_label(catalog.find_measure(version, None), version) for version in versions},
        text_labels,
        [
            (match.similarity, labels)
            for match in subject_matches
            if (labels := _label_rollcalls(match.measure, text_labels))
        ],
    ]


def _is_on_subject(match: MeasureMatch, query: str) -> bool:
    subjects, other_subjects = ({m.subject for m in find_mentions(text)} for text in (query, match.measure.description))
    return match.similarity >= (_MIN_NAMED_SUBJECT_SIMILARITY if subjects & other_subjects else _MIN_SUBJECT_SIMILARITY)


def _is_same_measure(first: Measure, second: Measure) -> bool:
    """Whether the two share a `key` under any of their short titles, as in "Long Act of 2021 or the Short Act"."""
    first_keys, second_keys = (
        {measure.key, *(replace(measure, short_title=title).key for title in titles if title)}
        for measure in (first, second)
        for titles in [(measure.short_title or "").split(" or the ")]
    )
    return bool(first_keys & second_keys)


def _label_rollcalls(measure: Measure, excluded: dict[str, str]) -> dict[str, str]:
    """By roll call id, what a yea was for. The keys of `excluded` are omitted."""
    return {
        rollcall.rollcall_id: "tabling " * rollcall.is_reversed + _format_label(measure, rollcall.bill_id)
        for rollcall in measure.rollcalls
        if rollcall.rollcall_id not in excluded
    }


def _format_label(measure: Measure, bill_id: str | None) -> str:
    """As in "the Ferry Act (H.R. 1)". The purpose stands in for a missing short title."""
    number, purpose = format_bill_number(bill_id) if bill_id else "a bill", measure.purpose
    if len(purpose) > _MAX_PURPOSE_LENGTH:
        purpose = purpose[:_MAX_PURPOSE_LENGTH].rpartition(" ")[0].rstrip(",;") + "…"
    if measure.is_amendment:
        return f"an amendment to {number} ({purpose})"
    if name := measure.get_bill_name(bill_id):
        return f"the {name.removeprefix('The ')} ({number})"
    return f"{number} ({purpose})" if purpose else number

"""The memo's text, independent of the file format."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from twin.phrases import format_party_adjective
from twin.render import status_wording, wording
from twin.render.wording import format_percent
from twin.workspace.result import Result
from twin.workspace.workspace import DEMO_NOTE

Row = Mapping[str, Any]

_MAX_TITLE_LENGTH, _MAX_REASON_LENGTH, _MAX_NOTE_LENGTH, _MAX_NOTE_COUNT = 260, 230, 240, 3
_COMMAND_LINE_ADVICE = re.compile(r"(?:^|(?<=\. ))[^.]*(?:`| --\w)[^.]*\.")
_STAGE_SENTENCES = {
    "law": "It is law.",
    "dead": "It died when its Congress ended.",
    "failed": "It has failed.",
    "vetoed": "It was vetoed.",
    "to the President": "It has passed both chambers.",
    "agreed to": "Both chambers have agreed to it.",
    "passed one chamber": "It has passed its chamber.",
}
_VOTE_LABELS = wording.VOTE_LABELS | {"cloture-to-proceed": "cloture to take it up"}
_THRESHOLDS = {"1/2": "a majority", "2/3": "two thirds", "3/5": "three fifths"}


@dataclass(frozen=True)
class Paragraph:
    """`label` is printed in bold before `text`."""

    label: str
    text: str


@dataclass(frozen=True)
class Section:
    """The first row of `table` is its header. `items` is a numbered list."""

    heading: str
    paragraphs: list[Paragraph] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    items: list[Paragraph] = field(default_factory=list)


@dataclass(frozen=True)
class Memo:
    title: str
    subtitle: str
    notices: list[str]
    conclusion: str
    sections: list[Section]
    footer: str


def build_memo(result: Result[Any]) -> Memo:
    """`result` is a forecast or a report, with or without a vote."""
    summary = result.summary
    sections = [_build_status_section(summary), _build_odds_section(summary)]
    if "calls" in summary:
        sections += [_build_party_section(summary), _build_member_section(summary, result.rows)]
    notices = [DEMO_NOTE] * (DEMO_NOTE in summary["notes"])
    if summary.get("is_private"):
        notices.append(f"Private: this includes {summary['known']} position(s) from your own count.")
    return Memo(
        title=wording.format_bill_heading(summary),
        subtitle=_format_subtitle(summary),
        notices=notices,
        conclusion=_format_conclusion(summary),
        sections=[section for section in sections if section.paragraphs or section.table or section.items],
        footer=_format_footer(summary),
    )


def _truncate(text: str, max_length: int) -> str:
    return textwrap.shorten(text, max_length, placeholder="…")


def _format_subtitle(summary: Row) -> str:
    sentences = [f"Memo, as of {summary['stage_as_of'] or summary['as_of']}."]
    if summary.get("sponsor"):
        count = summary["cosponsors"]
        clause = f", with {count} cosponsor{'s' * (count > 1)}" * bool(count and not summary["outcome"])
        sentences.append(f"Sponsored by {wording.format_member(summary['sponsor'])}{clause}.")
    return " ".join(sentences)


def _get_call_tally(summary: Row) -> Row:
    """The tally of the vote that the calls are for, which is cloture's where that is the higher threshold."""
    return summary if summary["calls"]["vote_type"] == summary["vote_type"] else summary["cloture"]


def _format_conclusion(summary: Row) -> str:
    if not summary["stage"] and "calls" not in summary:
        return f"It had not been introduced by {summary['as_of']}."
    is_finished = not summary["next_step"] or summary["stage"] in ("to the President", "agreed to", "vetoed")
    sentences = [_STAGE_SENTENCES.get(summary["stage"], "")] * (is_finished and not summary.get("amendment"))
    if "calls" not in summary:
        return " ".join(sentences) or "There is no vote to forecast."
    chamber = summary["chamber"].title()
    if outcome := summary["outcome"]:
        verb = "carried" if outcome["passed"] else "failed"
        sentences.append(
            f"The {chamber} vote on {_VOTE_LABELS[summary['vote_type']]} {verb} on {outcome['held_on']}, with"
            f" {outcome['yeas']} yeas and {outcome['nays']} nays."
        )
        return " ".join(sentences)
    tally = _get_call_tally(summary)
    if status_wording.is_progression_headline(summary) and (odds := _list_progression_odds(summary)):
        sentences.append(f"No vote is in sight, and the chance that {odds[0][1]} in this Congress is {odds[0][0]}.")
    p_pass = tally["p_pass"]
    outlook = "is likely to carry" if p_pass > 0.65 else "is likely to fail" if p_pass < 0.35 else "is a toss-up"
    condition = "If held today" if wording.is_support_count(tally) else "If it is held"
    condition = "" if summary["has_vote_in_sight"] and not summary["amendment"] else f"{condition}, "
    sentences.append(
        f"{condition}{'a' if condition else 'The'} {chamber} vote on {_VOTE_LABELS[tally['vote_type']]} {outlook}:"
        f" about {tally['yeas']} yeas, with {_format_needed(tally)}."
    )
    return " ".join(sentences)


def _format_needed(tally: Row) -> str:
    """Three fifths is of all senators, and the other thresholds depend on attendance."""
    return f"{tally['needed']} needed" + f" if {tally['voting']} vote" * (tally["requires"] != "3/5")


def _list_progression_odds(summary: Row) -> list[tuple[str, str]]:
    """Empty for an amendment and for a vote that is held, where the bill's own odds would mislead."""
    is_applicable = summary["stage"] and not (summary.get("amendment") or summary.get("outcome"))
    return status_wording.list_progression_odds(summary) if is_applicable else []


def _build_status_section(summary: Row) -> Section:
    amendment, title = summary.get("amendment"), summary["title"]
    is_before_vote = summary.get("outcome") and not status_wording.is_after_vote(summary)
    paragraphs = []
    if amendment:
        paragraphs.append(Paragraph("The amendment:", _truncate(f"{amendment}.", _MAX_TITLE_LENGTH)))
    if title and title != summary["short_title"]:
        label = "The bill, as introduced:" if summary["stage"] else "Title:"
        paragraphs.append(Paragraph(label, _truncate(title, _MAX_TITLE_LENGTH)))
    if summary["stage"]:
        paragraphs.append(Paragraph(f"Stage: {summary['stage']}.", summary["stage_text"]))
    elif summary["state"] == "draft":
        paragraphs.append(Paragraph("Stage: draft.", "It has not been introduced."))
    if summary["next_step"] and not is_before_vote:
        paragraphs.append(Paragraph("Next:", summary["next_step"]))
    heading = "Where {} stood before the vote" if is_before_vote else "Where {} stands"
    return Section(heading.format("the bill" if amendment else "it"), paragraphs)


def _build_odds_section(summary: Row) -> Section:
    paragraphs, outcome = [], summary.get("outcome")
    if odds := _list_progression_odds(summary):
        clauses = ", and ".join(f"{percentage} that {event}" for percentage, event in odds)
        paragraphs.append(Paragraph("In this Congress:", f"{clauses}."))
    for tally in (summary["cloture"], summary) if "calls" in summary else ():
        if tally and (tally is summary or not outcome):
            threshold = _THRESHOLDS.get(tally["requires"], tally["requires"])
            conditions = ["held today" if wording.is_support_count(tally) else "it comes to a vote"]
            conditions += ["debate ends"] * bool(tally.get("cloture"))
            label = _VOTE_LABELS[tally["vote_type"]] + f", if {' and '.join(conditions)}" * (not outcome)
            text = (
                f"{format_percent(tally['p_pass'])} to carry, with {tally['yeas_low']} to {tally['yeas_high']} yeas"
                f" likely. It takes {threshold}: {_format_needed(tally)}."
            )
            paragraphs.append(Paragraph(f"{label.capitalize()}:", text))
    return Section(f"The odds, as forecast on {summary['as_of']}" if outcome else "The odds", paragraphs)


def _build_party_section(summary: Row) -> Section:
    parties, chamber = summary["by_party"], summary["chamber"].title()
    if summary["outcome"]:
        heading = f"The {chamber} vote by party"
        columns = {vote: [party["votes"].get(vote, 0) for party in parties] for vote in ("yea", "nay")}
        optional_columns = {
            vote: [party["votes"].get(vote, 0) for party in parties] for vote in ("present", "not voting")
        }
    else:
        heading = f"The {chamber} by party, on {_VOTE_LABELS[summary['calls']['vote_type']]}"
        columns = {bucket: [party["buckets"][bucket] for party in parties] for bucket in summary["buckets"]}
        optional_columns = {"absent": [party["absent"] for party in parties]}
    columns |= {name: counts for name, counts in optional_columns.items() if any(counts)}
    table = [
        ["Party", *map(str.capitalize, columns)],
        *(
            [format_party_adjective(party["party"]), *(str(counts[index]) for counts in columns.values())]
            for index, party in enumerate(parties)
        ),
        ["Total", *(str(sum(counts)) for counts in columns.values())],
    ]
    return Section(heading, table=table)


def _build_member_section(summary: Row, rows: list[dict[str, Any]]) -> Section:
    rows_by_member = {row["bioguide"]: row for row in rows}
    items = [
        Paragraph(f"{wording.format_member(row)}.", _describe_member(summary, row, member["role"]))
        for member in summary["key_members"]
        for row in [rows_by_member[member["bioguide"]]]
    ]
    if summary["outcome"]:
        return Section("The least expected votes", items=items)
    return Section(f"Who matters most for a {summary['calls']['want']}", items=items)


def _describe_member(summary: Row, row: Row, role: str) -> str:
    """Sentences on why the member is listed, and the first fact on record that is specific to them."""
    reasons = [reason for reason in row["reasons"] if reason["kind"] != "party"]
    if summary["outcome"]:
        clause = ", against most of their party" * (role == "defector")
        sentences = [f"Voted {row['vote']}{clause}. The forecast was {format_percent(row['p_yea'])} to vote yea."]
        reasons = [reason for reason in reasons if reason["direction"] == (1 if row["vote"] == "yea" else -1)]
    else:
        p_yea = row["p_yea"] if _get_call_tally(summary) is summary else row["p_cloture"]
        sentences = [_describe_role(summary, row, role), f"Chance of a yea: {format_percent(p_yea)}."]
        if role in ("chair", "scheduler"):
            reasons = [reason for reason in reasons if reason["kind"] in ("cosponsor", "vote", "statement")]
    sentences += [f"Your count: {row['known']}."] * bool(row["known"])
    return " ".join(sentences + [_truncate(reason["text"], _MAX_REASON_LENGTH) for reason in reasons[:1]])


def _describe_role(summary: Row, row: Row, role: str) -> str:
    if role == "scheduler":
        return f"As {row['leadership_role']}, decides whether it gets a vote."
    if role == "chair":
        committees = [c for c in summary["calls"]["committees"] if c["chair"]]
        name = next(c["name"] for c in committees if c["chair"]["bioguide"] == row["bioguide"])
        return f"Chairs {name}, which holds the bill."
    committee_role, _, committee_name = (row["committee_role"] or "").partition(", ")
    return f"A vote to {role}" + (f", and {committee_role} of {committee_name}." if committee_role else ".")


def _format_footer(summary: Row) -> str:
    """The first caveats, without their advice on the command line, and the provenance."""
    omitted_prefixes = (DEMO_NOTE, "Not counted:", f"{summary['bill_id']} has no vote left")
    notes = [_COMMAND_LINE_ADVICE.sub("", n).strip() for n in summary["notes"] if not n.startswith(omitted_prefixes)]
    sentences = [_truncate(note, _MAX_NOTE_LENGTH) for note in notes if note]
    if omitted_count := len(sentences[_MAX_NOTE_COUNT:]):
        sentences[_MAX_NOTE_COUNT:] = [f"The full report has {omitted_count} more note(s)."]
    if unmatched_count := len(summary.get("unmatched", ())):
        sentences.insert(0, f"{unmatched_count} row(s) of your count were not counted.")
    estimate = " The odds are a model's estimates from the public record." * ("calls" in summary)
    return " ".join([*sentences, f"Made with twin.{estimate}"])

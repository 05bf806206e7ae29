"""Format the twins of `ask` and `flipscores`, for text and pages."""

from collections.abc import Sequence
from textwrap import shorten

from twin.render import position_wording
from twin.render.wording import Row, format_member, format_percent
from twin.workflows.twins.summaries import AskSummary

_MAX_QUESTION_WIDTH = 140


def list_sections(summary: AskSummary, rows: Sequence[Row]) -> list[tuple[str, list[Row]]]:
    """(heading, rows) of the crossers, and then of the other members who can vote on the bill."""
    other_rows = {row["bioguide"]: row for row in rows if row["can_vote"]}
    crossers = [other_rows.pop(bioguide) for bioguide in summary["crossers"]]
    heading = "Who voted against their party's majority" if summary["outcome"] else "Who may break from their party"
    others = sorted(other_rows.values(), key=lambda r: (r["crossed"] is None, not r["evidence"], not r["basis"]))
    other_heading = f"{'Other members' if crossers else 'Members'}, those with a statement on the subject first"
    return [(f"{heading}: {len(crossers)}", crossers), (other_heading, others)]


def list_facts(row: Row) -> list[Row]:
    return [item for item in row["basis"] if item["kind"] not in position_wording.STATEMENT_KINDS]


def list_shown_answers(row: Row) -> list[Row]:
    """The twin's first answer, unless it contradicts the member's vote or rests on nothing."""
    has_support = row["evidence"] or row["p_yes"] is not None
    return row["answers"][:1] if has_support and row["stance_matches_vote"] is not False else []


def format_vote(vote: str) -> str:
    return f"voted {vote}" if vote in ("yea", "nay", "present") else "did not vote"


def format_stance(row: Row) -> str | None:
    """The twin's stance on the bill, which is marked if the member voted the other way. None if it took none."""
    if row["p_yes"] is not None:
        stance = position_wording.format_position(row)
    elif row["evidence"] and row["stance"]:
        stance = f"{row['stance']}."
    else:
        return None
    return f"The twin {'had this wrong' if row['stance_matches_vote'] is False else 'on the bill'}: {stance}"


def format_missing_quote(row: Row) -> str:
    if "last_words" in row and not row["last_words"]:
        return position_wording.format_last_words(row)
    suffix = f" {position_wording.format_last_words(row)}" if "last_words" in row else ""
    return f"The search of their posts, speeches and releases found none on this subject.{suffix}"


def shorten_question(quote: Row) -> str:
    return shorten(quote["question_text"], _MAX_QUESTION_WIDTH, placeholder="...")


def format_senator(row: Row) -> str:
    """A senator's flip score, after their vote if one is on file, or else with their chance to cross."""
    vote = row["senate_vote"] or row["earlier_senate_vote"]
    parts = [format_vote(vote) + (" earlier" if row["earlier_senate_vote"] else "")] if vote else []
    parts.append(f"score {row['flip_score']:.2f}")
    if row["nearest_name"]:
        parts.append(f"nearest defector Rep. {row['nearest_name']}")
    if not vote and row["p_cross"] is not None:
        parts.append(f"{format_percent(row['p_cross'])} chance to cross")
    return f"{format_member(row)}: {'; '.join(parts)}"


def format_coverage(summary: AskSummary) -> str:
    sources = "records and words" if summary["recipe"] == "default" else "words"
    return (
        f"Placed {summary['members']} members from their {sources}, with {summary['answers']:,} simulated answers. The"
        f" search found statements on the bill's subject by {summary['members_on_record']} of them."
    )

"""Format the fields that say where a bill stands and whether it will move, for text and pages."""

from collections.abc import Mapping
from typing import Any

from twin.phrases import format_committee_name
from twin.render.wording import format_percent

Row = Mapping[str, Any]


def is_after_vote(summary: Row) -> bool:
    """Whether the stage is today's, while the forecast replays a finished bill's last vote."""
    return bool(str(summary["stage_as_of"]) != summary["as_of"])


def list_status_lines(summary: Row) -> list[tuple[str, str]]:
    """(label, text) of the next step, the latest action and the committees, where the bill has them."""
    action = summary["latest_action"]
    lines = {
        "Next": summary["next_step"],
        "Latest action": action and f"{action['date']}: {action['text']}",
        "Committees": "; ".join(map(_format_committee, summary["committees"])),
    }
    return [(label, text) for label, text in lines.items() if text]


def list_progression_odds(summary: Row) -> list[tuple[str, str]]:
    """(percentage, event) of `p_chamber` and `p_law`, for each that is known and that is not yet decided."""
    if not summary["next_step"] or summary["stage"] in ("to the President", "agreed to"):
        return []
    chamber = "House" if "-H" in summary["bill_id"] else "Senate"
    law_event = "the veto is overridden" if summary["stage"] == "vetoed" else "it reaches the President"
    odds = [(summary["p_chamber"], f"it passes the {chamber}")] * (summary["p_chamber"] != 1)
    return [(format_percent(p), event) for p, event in (*odds, (summary["p_law"], law_event)) if p is not None]


def format_progression(summary: Row) -> str | None:
    clauses = [f"that {event} is {percentage}" for percentage, event in list_progression_odds(summary)]
    return f"In this Congress, the chance {', and '.join(clauses)}." if clauses else None


def is_progression_headline(summary: Row) -> bool:
    """Whether the odds of moving come first. Otherwise those of a vote that is due, or of an amendment, do."""
    return not (summary["has_vote_in_sight"] or summary.get("rollcall_id") or summary.get("amendment"))


def format_factor_heading(factor: Row) -> str:
    return f"{factor['direction'].capitalize()} the odds:"


def _format_committee(committee: Row) -> str:
    details = [] if committee["status"] == "referred" else [committee["status"]]
    details += [
        f"{role.replace('_', ' ')} {committee[role]}" for role in ("chair", "ranking_member") if committee[role]
    ]
    return format_committee_name(committee["chamber"], committee["name"]) + (
        f" ({', '.join(details)})" if details else ""
    )

"""The model-labelled cases, and the House amendments of the 115th and 116th Congresses."""

import csv
import hashlib
from pathlib import Path

from twin.models.procedure.amendments import is_amendment_question, normalize_purpose
from twin.store.queries.outcomes import RollCall, list_congress_rollcalls, query_amendment_purpose
from twin.workflows.forecast.amendment_vote import find_sponsor
from twin.workspace.workspace import Workspace

_REPORTED_COUNT = 40


def read_labels(name: str, directory: Path = Path(__file__).parent) -> list[dict[str, str]]:
    with (directory / "labels" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def split_amendments(workspace: Workspace) -> tuple[list[tuple[RollCall, str]], list[tuple[RollCall, str]]]:
    """(roll call, sponsor) for tuning, and for reporting. No reported one was used to fit the position model."""
    cases = []
    for rollcall in list_congress_rollcalls(workspace.store, [115, 116]):
        if rollcall.chamber == "house" and rollcall.bill_id and is_amendment_question(rollcall.question):
            purpose = query_amendment_purpose(workspace.store, rollcall)
            if normalize_purpose(purpose) and (sponsor := find_sponsor(workspace.store, rollcall, purpose)):
                cases.append((rollcall, sponsor))
    cases.sort(key=lambda case: hashlib.md5(case[0].rollcall_id.encode()).digest())
    fitted_ids = {
        row["rollcall_id"] for row in read_labels("rollcall_questions", Path(__file__).parents[1] / "positions")
    }
    reported = [case for case in cases if "-116." in case[0].rollcall_id and case[0].rollcall_id not in fitted_ids]
    return [case for case in cases if case not in reported[:_REPORTED_COUNT]], reported[:_REPORTED_COUNT]

"""The tuning questions, each with the record as of its roll call's day and the real votes."""

import csv
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path

import numpy as np

import twin
from twin.models.datasets.votes import VoteHistory
from twin.models.evidence.retriever import Retriever
from twin.models.positions.measures import Measure, MeasureCatalog
from twin.models.positions.precedent_search import compute_rollcall_similarities, search_measures
from twin.models.positions.precedents import Precedent, load_precedents
from twin.models.positions.proposal import format_reader_question, parse_proposal
from twin.models.positions.read_selection import list_member_groups, select_read_indices
from twin.store.queries.outcomes import find_rollcall
from twin.store.snapshot import Snapshot

LABEL_DIRECTORY = Path(__file__).with_name("labels")
FOLD_COUNT = 8


@dataclass(frozen=True)
class TuningCase:
    key: tuple[str, str]
    """(roll call, wording)."""
    proposal: str
    day: date
    fold: int
    precedents: list[Precedent]
    rollcall_similarities: dict[str, float]
    answers: np.ndarray
    """(member_count,): 1 for yes, -1 for no, 0 with no vote."""
    side_answers: np.ndarray
    """(2,): each side's mean answer."""


def read_labels(name: str) -> list[dict[str, str]]:
    with (LABEL_DIRECTORY / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def get_measure_id(measure: Measure) -> str:
    return min(measure.bills) if measure.bills else measure.rollcalls[0].rollcall_id


def load_cases(workspace: twin.Workspace) -> tuple[VoteHistory, list[TuningCase]]:
    questions = read_labels("rollcall_questions.csv")
    days = [find_rollcall(workspace.store, question["rollcall_id"]).held_on for question in questions]
    history = VoteHistory(Snapshot(workspace.store, max(days) + timedelta(days=1)))
    rows = {rollcall["rollcall_id"]: row for row, rollcall in enumerate(history.rollcalls)}

    @lru_cache(1)
    def open_record(day: date) -> tuple[Retriever, MeasureCatalog]:
        retriever = workspace.build_retriever(day, workspace.embedder, False)
        return retriever, MeasureCatalog(retriever.snapshot, history)

    def build_case(
        key: tuple[str, str], question: str, day: date, index: int, answers: np.ndarray, side_answers: np.ndarray
    ) -> TuningCase:
        (retriever, catalog), proposal = open_record(day), parse_proposal(question)
        matches = search_measures(retriever, catalog, proposal.text)
        candidates = load_precedents(retriever.snapshot, history, matches)
        precedents = [candidates[i] for i in select_read_indices(matches, candidates, list_member_groups(history, day))]
        return TuningCase(
            key,
            format_reader_question(proposal.text, [precedent.measure.description for precedent in precedents]),
            day,
            index % FOLD_COUNT,
            precedents,
            compute_rollcall_similarities(retriever, catalog, proposal.text),
            proposal.sign * answers,
            proposal.sign * side_answers,
        )

    cases = []
    for index, (question, day) in enumerate(zip(questions, days, strict=True)):
        row = rows[question["rollcall_id"]]
        for wording, sign in (("as_voted", 1), ("opposite", -1)):
            answers = sign * history.votes[row], sign * (2 * history.yea_shares[row] - 1)
            cases.append(build_case((question["rollcall_id"], wording), question[wording], day, index, *answers))
    # Leaders bring up few proposals that are fringe or unopposed, so these cases keep such scenarios probable.
    for index, question in enumerate(read_labels("unvoted_questions.csv")):
        answers = np.zeros(len(history.bioguides)), parse_party_scores(question)
        cases.append(build_case(("", ""), question["question"], max(days), index, *answers))
    return history, cases


def parse_party_scores(row: dict[str, str]) -> np.ndarray:
    """Convert the parties' percentages of yes answers to the scale from -1 to 1."""
    return np.array([int(row["democrats"]), int(row["republicans"])]) / 50 - 1

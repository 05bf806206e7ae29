"""Reshape a poll as a spreadsheet with one row per member."""

import pyarrow as pa

from twin.render.position_wording import format_basis_caption, format_basis_text
from twin.workflows.positions.summaries import PollSummary
from twin.workspace.result import Result

_MEMBER_COLUMNS = ("bioguide", "name", "chamber", "state", "party", "can_vote")
_QUESTION_COLUMNS = ("stance", "p_yes", "source", "breaks_party")


def build_wide_table(result: Result[PollSummary]) -> pa.Table:
    """With several questions, their columns are named like "Q1 p_yes", and the stance's heading adds the question.

    No heading starts with the user's text, because `write_csv` escapes formulas in cells only.
    """
    questions = result.summary["questions"]
    member_count = len(result.table) // len(questions)
    member_columns = (*_MEMBER_COLUMNS, "question") if len(questions) == 1 else _MEMBER_COLUMNS
    columns = {name: result.table[name][:member_count] for name in member_columns}
    for index, question in enumerate(questions):
        block = result.table.slice(index * member_count, member_count)
        prefix, suffix = ("", "") if len(questions) == 1 else (f"Q{index + 1} ", f": {question}")
        columns |= {prefix + name + suffix * (name == "stance"): block[name] for name in _QUESTION_COLUMNS}
        columns[f"{prefix}basis"] = [
            " | ".join(
                f"{format_basis_caption(item)}: {format_basis_text(item)} {item['url'] or ''}".strip() for item in basis
            )
            for basis in block["basis"].to_pylist()
        ]
    return pa.table(columns)

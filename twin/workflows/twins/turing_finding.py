"""The sentence that opens the result of a Turing test."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

_SYSTEM_PRIORITY = ("default", "rag", "persona", "generic")
_MIN_REPORTED_COPY_RATE = 0.05

_Rows = Sequence[Mapping[str, Any]]


def format_finding(rows: _Rows, paper: bool) -> str:
    """State the more accurate detector's accuracy for one system in `rows`, beside chance and the control.

    `rows` has one row per member and system, including "control". Several members are summarized by the median.
    If `paper`, only the n-gram detector counts, because the discriminant is then scored on its training data.
    """
    system = next((name for name in _SYSTEM_PRIORITY if any(row["system"] == name for row in rows)), "control")
    scored = [row for row in rows if row["system"] == system and row["accuracy"] is not None]
    if not scored:
        return "The model wrote too few posts for a detector to be tested: it refused or failed on the others."
    bioguides = {row["bioguide"] for row in scored}
    controls = [row for row in rows if row["system"] == "control" and row["bioguide"] in bioguides]
    subject = f"For {scored[0]['name']}" if len(scored) == 1 else f"For the median of {len(scored)} members"
    noun = "posts" if all(row["text"] == "posts" for row in scored) else "passages"
    control_percent = _compute_percent_correct(controls, paper)
    if system == "control":
        return (
            f"{subject}, a detector told one set of real {noun} from another {control_percent} times in 100,"
            " where guessing gets 50. No twin was tested."
        )
    twin_name = "the twin" if system == "default" else f"the {system} twin"
    finding = (
        f"{subject}, a detector told {twin_name}'s {noun} from real ones {_compute_percent_correct(scored, paper)}"
        f" times in 100. Guessing gets 50, and on two sets of real {noun} it got {control_percent}."
    )
    if (copy_rate := median(row["copied"] for row in scored)) >= _MIN_REPORTED_COPY_RATE:
        finding += f" Of the twin's {noun}, {copy_rate:.0%} largely copy a real one."
    return finding


def _compute_percent_correct(rows: _Rows, paper: bool) -> int:
    metrics = ("accuracy_strong",) if paper else ("accuracy_strong", "accuracy")
    return round(100 * max(float(median(row[metric] for row in rows)) for metric in metrics))

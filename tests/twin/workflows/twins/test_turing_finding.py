import pytest

from twin.workflows.twins.turing_finding import format_finding


def build_row(system, accuracy, accuracy_strong, name="Ada Example"):
    metrics = {"accuracy": accuracy, "accuracy_strong": accuracy_strong, "copied": 0.01}
    return {"bioguide": name, "name": name, "system": system, "text": "posts", **metrics}


@pytest.mark.parametrize(("paper", "twin_percent", "control_percent"), [(False, 80, 58), (True, 70, 46)])
def test_the_finding_uses_the_more_accurate_cross_validated_detector(paper, twin_percent, control_percent):
    rows = [build_row("rag", 0.9, 0.95), build_row("default", 0.8, 0.7), build_row("control", 0.58, 0.46)]
    assert format_finding(rows, paper) == (
        f"For Ada Example, a detector told the twin's posts from real ones {twin_percent} times in 100."
        f" Guessing gets 50, and on two sets of real posts it got {control_percent}."
    )


def test_the_median_excludes_members_without_a_score():
    accuracies = {"A": 0.6, "B": 0.7, "C": 0.99, "D": None}
    rows = [build_row("rag", value, value, name) for name, value in accuracies.items()]
    rows += [build_row("control", 0.5, 0.5, name) for name in accuracies]
    assert format_finding(rows, False).startswith(
        "For the median of 3 members, a detector told the rag twin's posts from real ones 70 times"
    )


def test_the_finding_states_when_no_twin_was_scored():
    control = build_row("control", 0.5, 0.52)
    assert format_finding([control], False).endswith("52 times in 100, where guessing gets 50. No twin was tested.")
    assert "too few posts" in format_finding([build_row("default", None, None), control], False)

"""Inputs for the comparison with graspologic, and the script that records its answers.

graspologic needs an older NumPy, so run this in an environment of its own:

    python tests/support/graspologic_reference.py
"""

import json
from pathlib import Path

import numpy as np

REFERENCE_PATH = Path(__file__).parents[1] / "fixtures" / "graspologic_reference.json"
CASE_COUNT = 40


def build_matrices(case):
    """Members' (questions, d) matrices, with a spectrum that differs from case to case."""
    random = np.random.RandomState(case)  # this generator's stream never changes
    members, questions = random.randint(6, 600), random.randint(1, 6)
    scales = np.exp(random.normal(size=(questions, 12)) * random.uniform(0.3, 1.2))
    return random.normal(size=(members, questions, 12)) * scales


if __name__ == "__main__":
    from graspologic.embed import ClassicalMDS

    answers = []
    for points in map(build_matrices, range(CASE_COUNT)):
        coords = ClassicalMDS(n_elbows=2).fit_transform(points / np.sqrt(points.shape[1]))
        answers.append(json.dumps(coords[:2].round(6).tolist()))
    REFERENCE_PATH.write_text("[\n" + ",\n".join(answers) + "\n]\n")

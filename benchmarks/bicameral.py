"""The paper's four bills that went on to the Senate: accuracy from words alone, and its test of the flip score.

`benchmarks.flip_scores` scores the default flip score on every such bill.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

import twin
from benchmarks.real_workspace import open_real_workspace
from twin.models.forecast.scoring import compute_binned_test

HOUSE_ROLLCALLS = ("h49-117.2021", "h239-117.2021", "h243-118.2023", "h119-118.2024")


def validate_flip_scores(flips: Sequence[twin.Result]) -> dict[str, Any]:
    senators = pd.DataFrame([row for result in flips for row in result.rows]).dropna(subset="flipped")
    return compute_binned_test(senators.flip_score, senators.flipped)


if __name__ == "__main__":
    workspace, flips = open_real_workspace(), []
    for rollcall in HOUSE_ROLLCALLS:
        summary = twin.ask(workspace, rollcall=rollcall, words_only=True).summary
        flips.append(twin.flipscores(workspace, rollcall=rollcall, words_only=True))
        print(summary["bill_id"], {name: a and round(a, 3) for name, a in summary["accuracy"].items()})
        print(pd.DataFrame(flips[-1].summary["parties"]).T.to_string())
    print(validate_flip_scores(flips))

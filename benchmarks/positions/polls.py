"""Poll the twins on House votes put in plain words, each as of its day, and score them against the real votes."""

import csv
import time
from statistics import median

import numpy as np

import twin
from benchmarks.positions.scoring import score_answers
from benchmarks.real_workspace import BENCH_DIRECTORY, open_real_workspace, require_real_data
from twin.store.queries.outcomes import find_rollcall, query_positions

_MAX_ROW_COUNT = 441


def main() -> None:
    workspace = open_real_workspace("none")
    with (require_real_data() / "polls" / "proposals.csv").open(encoding="utf-8", newline="") as file:
        proposals = list(csv.DictReader(file))
    predictions, arrays, seconds = [], [], []
    for proposal in proposals:
        rollcall = find_rollcall(workspace.store, proposal["rollcall_id"])
        votes = query_positions(workspace.store, rollcall)
        for wording, sign in (("as_voted", 1), ("opposite", -1)):
            start_time = time.monotonic()
            rows = twin.poll_members(workspace, proposal[wording], chamber="house", as_of=rollcall.held_on).rows
            seconds.append(time.monotonic() - start_time)
            predictions += [(rollcall.rollcall_id, wording, row["bioguide"], row["p_yes"]) for row in rows]
            answers = [sign * {"yea": 1, "nay": -1}.get(votes.get(row["bioguide"]), 0) for row in rows]
            columns = [row["p_yes"] for row in rows], answers, [row["party"] == "Republican" for row in rows]
            arrays.append(np.pad(columns, ((0, 0), (0, _MAX_ROW_COUNT - len(rows)))))
    with (BENCH_DIRECTORY / "polls.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("rollcall_id", "wording", "bioguide", "p_yes"), *predictions])
    print(score_answers(*np.stack(arrays, axis=1)), f"median {median(seconds):.1f} s a question")


if __name__ == "__main__":
    main()

"""The within-party AUC of the default flip score, over every Senate passage vote that followed a House one.

Each pair is scored as of the House vote's day, which is the default of `twin flipscores`, and as of the Senate
vote's day. A side counts if at least three of its senators voted each way. The weights were tuned on the 115th and
116th Congresses.
"""

import argparse
from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

import twin
from benchmarks.real_workspace import open_real_workspace
from dkps.flip import compute_auc
from ingest.identifiers.congresses import get_congress, get_start_date
from twin.models.datasets.votes import VoteHistory
from twin.models.twins.flip_scores import FlipScores
from twin.models.twins.labels import VoteLabels
from twin.models.twins.legislative_space import build_legislative_space
from twin.store.snapshot import Snapshot

_MIN_VOTERS_EACH_WAY = 3


def list_pairs(history: VoteHistory, congresses: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the rows of (the latest House passage vote on an earlier day, a Senate passage vote)."""
    for bill_rows in history.rows_by_bill.values():
        rows = [r for r in bill_rows if history.rollcalls[r]["benchmark_category"] in ("passage", "passage-suspension")]
        for row in rows:
            house_rows = [r for r in rows if not history.is_senate[r] and history.days[r] < history.days[row]]
            if history.is_senate[row] and house_rows and get_congress(history.rollcalls[row]["day"]) in congresses:
                yield house_rows[-1], row


def score_pair(
    snapshot: Snapshot, history: VoteHistory, house_row: int, senate_row: int, as_of: date
) -> Iterator[dict[str, Any]]:
    """Yield the AUC of each side. A senator who was not yet in the Senate on `as_of` gets the side's median score."""
    house_votes, senate_votes = history.get_positions(house_row), history.get_positions(senate_row)
    rollcall = history.rollcalls[senate_row]
    members = snapshot.rewind_to(as_of).list_sitting_members(house_votes)
    space = build_legislative_space(history, rollcall["bill_id"], as_of, members)
    flips = FlipScores.from_records(members, house_votes, members, space)
    scores = {m.bioguide: score for m, score in zip(members, flips.scores, strict=True) if m.chamber == "senate"}

    senators = [m for m in snapshot.rewind_to(rollcall["day"]).load_members().values() if m.bioguide in senate_votes]
    labels = VoteLabels.from_votes(senators, "", senate_votes)
    senator_scores = np.array([scores.get(member.bioguide, np.nan) for member in senators])
    earlier_rows = [row for row in history.rows_by_bill[rollcall["bill_id"]] if history.days[row] < as_of.toordinal()]
    for side in np.unique(labels.sides):
        side_scores, side_votes = senator_scores[labels.sides == side], labels.votes[labels.sides == side]
        flipped = side_votes == (flips.party_lines[side] == 0)
        if min(flipped.sum(), (~flipped).sum()) >= _MIN_VOTERS_EACH_WAY:
            yield {
                "auc": compute_auc(np.nan_to_num(side_scores, nan=np.nanmedian(side_scores)), flipped),
                "is_first_look": not history.is_senate[earlier_rows].any(),
            }


def report_auc(workspace: twin.Workspace, congresses: list[int]) -> None:
    snapshot = Snapshot(workspace.store, get_start_date(max(congresses) + 1))
    history = VoteHistory(snapshot)
    pairs = list(list_pairs(history, congresses))
    for index, chamber in enumerate(("House", "Senate")):
        sides = pd.DataFrame(
            side
            for pair in pairs
            for side in score_pair(snapshot, history, *pair, history.rollcalls[pair[index]]["day"])
        )
        first_looks = sides[sides.is_first_look]
        print(
            f"As of the {chamber} vote's day: AUC {sides.auc.mean():.3f} (standard error {sides.auc.sem():.3f}) over"
            f" {len(sides)} sides of {len(pairs)} pairs; {first_looks.auc.mean():.3f} over the {len(first_looks)}"
            " with no earlier Senate roll call on the bill."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--congress", type=int, nargs="+", default=[117, 118])
    report_auc(open_real_workspace("none"), parser.parse_args().congress)

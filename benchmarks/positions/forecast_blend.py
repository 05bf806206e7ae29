"""Whether the twins' positions on a bill improve its forecast, on a sample of the 116th Congress's passage votes."""

import random
from dataclasses import replace
from datetime import date

import numpy as np
from scipy.special import expit, logit

from benchmarks.positions.scoring import score_answers
from benchmarks.real_workspace import open_real_workspace
from twin.workflows.forecast.pipeline import ForecastPipeline
from twin.workflows.positions.positions import compute_bill_positions
from twin.workflows.selection import select_bill

_START_DATE, _END_DATE, _SAMPLE_SIZE = date(2020, 1, 1), date(2021, 1, 3), 30
_POSITION_WEIGHTS = (0, 0.1, 0.25, 0.5, 1)
_SEAT_COUNT = 435


def main() -> None:
    workspace = open_real_workspace("none")
    pipeline = ForecastPipeline(workspace, "whip", _END_DATE, ())
    history, arrays = pipeline.history, []
    rows = [
        row
        for row in history.whole_bill_rows[history.whole_bill_rows >= history.count_rows_before(_START_DATE)]
        if not history.is_senate[row] and history.vote_types[row] in ("passage", "suspension")
    ]
    for row in sorted(random.Random(0).sample(rows, _SAMPLE_SIZE)):
        scheduled = pipeline.schedule_motion(motion := history.build_motion(row))
        members, seats = scheduled.members, scheduled.context.seats
        # Without a selected roll call, the positions do not draw on the forecast.
        selection = replace(select_bill(workspace, motion.bill_id, None, None, None, motion.day, False), rollcall=None)
        positions = compute_bill_positions(workspace, selection, members).positions
        p_yes = [positions[member.bioguide].p_yes for member in members]
        p_yea = scheduled.forecaster(np.full(len(members), np.nan)).p_yea
        columns = p_yea, p_yes, history.votes[row, seats.members], seats.sides
        arrays.append(np.pad(columns, ((0, 0), (0, _SEAT_COUNT - len(members)))))
    p_yea, p_yes, votes, sides = np.stack(arrays, axis=1)
    forecast_logits, position_logits = logit(np.clip([p_yea, p_yes], 1e-3, 1 - 1e-3))
    for weight in _POSITION_WEIGHTS:
        print(weight, score_answers(expit((1 - weight) * forecast_logits + weight * position_logits), votes, sides))


if __name__ == "__main__":
    main()

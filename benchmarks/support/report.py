"""Measure the support model on cases that it was not tuned on. Arguments select drafts, amendments or bills."""

import sys

import numpy as np

import twin
from benchmarks.real_workspace import open_real_workspace
from benchmarks.support.cases import read_labels, split_amendments
from twin.models.datasets.party_line import predict_party_lines
from twin.models.forecast.tally import Tally, compute_support
from twin.store.queries.outcomes import query_positions
from twin.workflows.forecast.next_vote import select_model, select_vote
from twin.workflows.forecast.pipeline import ForecastPipeline, ScheduledMotion
from twin.workflows.forecast.request import ForecastRequest

_MIN_SHIFT = 0.3
# (bill, as of). None had left committee.
_BILLS = (
    ("117-HR-1976", "2021-09-15"),  # Medicare for All
    ("117-S-736", "2022-06-01"),  # assault weapons ban
    ("117-HRES-332", "2021-10-01"),  # Green New Deal
    ("117-HR-2584", "2021-10-01"),  # thirteen justices
    ("117-HR-25", "2021-10-01"),  # FairTax
    ("117-HR-619", "2022-03-01"),  # Born-Alive Abortion Survivors Protection Act
    ("117-S-406", "2022-03-01"),  # national right to work
    ("117-HR-3173", "2022-03-01"),  # prior authorization in Medicare Advantage
    ("117-HR-5271", "2021-11-01"),  # a post office's name
    ("117-S-910", "2021-10-01"),  # cannabis banking
)


def count_votes(workspace: twin.Workspace, request: ForecastRequest) -> tuple[ScheduledMotion, Tally]:
    """The count of `twin.forecast`, without its search for quotes, which takes most of its time."""
    selection = select_vote(workspace, request, False)
    motion, model = selection.motion, select_model(request, selection)
    pipeline = ForecastPipeline(workspace, model, motion.day, [selection.bill_id] if selection.bill_id else [])
    scheduled = pipeline.schedule_motion(motion)
    return scheduled, scheduled.simulate_votes().count_votes()


def get_party_means(scheduled: ScheduledMotion, tally: Tally) -> np.ndarray:
    """The mean `p_yea` of Democrats and of Republicans."""
    return compute_support(scheduled.context.seats.sides, tally.p_yea).round(2)


def report_drafts(workspace: twin.Workspace) -> None:
    """The pairs, and which party favors each draft, are model-labelled."""
    shifts = []
    for pair in (row for row in read_labels("drafts") if row["split"] == "report"):
        options = {"sponsor": pair["sponsor"], "as_of": pair["as_of"]}
        means = [
            get_party_means(*count_votes(workspace, ForecastRequest.from_options(None, options, pair[column])))
            for column in ("democratic_draft", "republican_draft")
        ]
        shifts.append((means[0] - means[1]) * [1, -1])
        print(pair["sponsor"], *means, "shifts", shifts[-1].round(2), flush=True)
    print(f"Both parties move by {_MIN_SHIFT} in {(np.min(shifts, 1) >= _MIN_SHIFT).sum()} of {len(shifts)} pairs.")


def report_amendments(workspace: twin.Workspace) -> None:
    """The rule: the sponsor's party votes yea and the other nay, so the amendment passes if that is the majority."""
    scores = []
    for rollcall, _ in split_amendments(workspace)[1]:
        request = ForecastRequest.from_options(None, {"rollcall": rollcall.rollcall_id})
        (scheduled, tally), votes = count_votes(workspace, request), query_positions(workspace.store, rollcall)
        labels = np.array([{"yea": 1, "nay": 0}.get(votes.get(m.bioguide), np.nan) for m in scheduled.members])
        rule = predict_party_lines(scheduled.context)[scheduled.context.seats.sides]
        errors = np.abs([tally.p_yea, rule] - labels)[:, ~np.isnan(labels)]
        pass_errors = np.array([tally.p_pass, rule.mean() > 0.5]) - rollcall.passed
        is_covered = tally.yeas_low <= np.nansum(labels) <= tally.yeas_high
        scores.append((*(errors < 0.5).mean(axis=1), *(errors**2).mean(axis=1), *pass_errors**2, is_covered))
        print(rollcall.rollcall_id, np.round(scores[-1], 2), scheduled.context.motion.user_text[:70], flush=True)
    template = "Model and rule: accuracy {} {}, Brier {} {}, Brier of p_pass {} {}. Interval coverage {}."
    print(template.format(*np.mean(scores, axis=0).round(3)))


def report_bills(workspace: twin.Workspace) -> None:
    for bill_id, as_of in _BILLS:
        scheduled, tally = count_votes(workspace, ForecastRequest.from_options(bill_id, {"as_of": as_of}))
        bill = scheduled.context.bill
        print(
            f"{bill_id} {bill.title[:50]}: {len(bill.signers)} signers, {(tally.p_yea > 0.9).sum()} firm,"
            f" {tally.yeas} yeas ({tally.yeas_low} to {tally.yeas_high}), by party {get_party_means(scheduled, tally)},"
            f" a majority {tally.p_pass:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("drafts", "amendments", "bills"):
        {"drafts": report_drafts, "amendments": report_amendments, "bills": report_bills}[part](
            open_real_workspace("none")
        )

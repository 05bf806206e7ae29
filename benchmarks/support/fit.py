"""Print the weights of twin/models/forecast/support/scenarios.py."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.real_workspace import open_real_workspace
from benchmarks.support.cases import read_labels, split_amendments
from twin.models.forecast.support.record import MeasureRecord
from twin.models.forecast.support.scenarios import AMENDMENT_WEIGHTS, BILL_WEIGHTS, SHAPE_TERMS, SHARE_LEVELS
from twin.models.forecast.support.titles import TitleSpace
from twin.models.procedure.amendments import AMENDMENT, Amendment
from twin.models.procedure.events import get_origin_chamber
from twin.models.procedure.motions import Motion
from twin.workflows.forecast.pipeline import ForecastPipeline

_LABEL_DAY, _END_DAY = date(2020, 3, 1), date(2021, 1, 3)
_LABEL_BANDWIDTH, _PENALTY, _FOLD_COUNT = 0.15, 0.1, 4
Example = tuple[dict[str, float], np.ndarray]
"""The covariates, and the shares of the sponsor's side and of the other."""


def main() -> None:
    workspace, labels = open_real_workspace("none"), read_labels("bills")
    pipeline = ForecastPipeline(workspace, "party-line", _END_DAY, [row["bill_id"] for row in labels])
    titles, history = TitleSpace(pipeline.history, _LABEL_DAY), pipeline.history

    def build_example(motion: Motion, shares: np.ndarray) -> Example:
        context = pipeline.schedule_motion(motion).context
        side = context.affiliations[0][context.bill.sponsor]
        return MeasureRecord(context).build_covariates(side, titles), shares[[side, 1 - side]]

    bills = [
        build_example(
            Motion(get_origin_chamber(row["bill_id"]), "passage", "1/2", _LABEL_DAY, row["bill_id"]),
            np.array([row["democrats"], row["republicans"]], float) / 100,
        )
        for row in labels
    ]
    print_fit(bills, list(BILL_WEIGHTS))
    shares = dict(zip((rollcall["rollcall_id"] for rollcall in history.rollcalls), history.yea_shares, strict=True))
    amendments = [
        build_example(
            Motion("house", AMENDMENT, "1/2", vote.held_on, draft=Amendment("", sponsor, bill_id=vote.bill_id)),
            shares[vote.rollcall_id],
        )
        for vote, sponsor in sorted(split_amendments(workspace)[0], key=lambda case: case[0].held_at)
    ]
    print_fit(amendments, list(AMENDMENT_WEIGHTS))


def print_fit(examples: Sequence[Example], names: Sequence[str]) -> None:
    covariates = np.array([[example[0][name] for name in names] for example in examples], float)
    shares = np.array([example[1] for example in examples])
    distances = np.square(SHARE_LEVELS - np.arcsin(2 * shares - 1)[:, None] / np.arcsin(0.99)).sum(axis=2)
    targets, folds = softmax(-distances / (2 * _LABEL_BANDWIDTH**2), axis=1), np.arange(len(shares)) % _FOLD_COUNT
    predicted = np.zeros(shares.shape)
    for fold in range(_FOLD_COUNT):
        weights = fit_weights(covariates[folds != fold], targets[folds != fold])
        probabilities = softmax(compute_logits(weights, covariates[folds == fold]), axis=1)
        predicted[folds == fold] = probabilities @ (np.sin(SHARE_LEVELS * np.arcsin(0.99)) + 1) / 2
    errors = (np.abs(estimate - shares).mean(axis=0).round(3) for estimate in (predicted, np.array([1, 0])))
    print("{} cases: cross-validated error of the two shares {}, of the party line {}".format(len(shares), *errors))
    weights = fit_weights(covariates, targets).round(1)
    print(tuple(weights[:3].tolist()), dict(zip(names, map(tuple, weights[3:].reshape(-1, 2).tolist()), strict=True)))


def compute_logits(weights: np.ndarray, covariates: np.ndarray) -> np.ndarray:
    return SHAPE_TERMS @ weights[:3] + covariates @ weights[3:].reshape(-1, 2) @ SHARE_LEVELS.T


def fit_weights(covariates: np.ndarray, targets: np.ndarray) -> np.ndarray:
    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(compute_logits(weights, covariates), axis=1)
        residuals = np.exp(log_probabilities) - targets
        gradient = np.append(residuals.sum(axis=0) @ SHAPE_TERMS, covariates.T @ residuals @ SHARE_LEVELS)
        return _PENALTY * weights @ weights - (targets * log_probabilities).sum(), gradient + 2 * _PENALTY * weights

    return minimize(compute_loss, np.zeros(3 + 2 * covariates.shape[1]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    main()

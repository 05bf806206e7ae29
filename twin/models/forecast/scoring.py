"""Metrics for vote predictions, pass probabilities and rankings of party defectors."""

from typing import Any, TypedDict

import numpy as np
import pandas as pd
from scipy.stats import kendalltau, linregress

from dkps.flip import compute_auc

_SPLIT_THRESHOLD = 0.9  # a roll call is split if the baseline's accuracy is below this
_FLIP_BIN_COUNT = 6


class AccuracyScores(TypedDict):
    votes: int
    accuracy: float | None
    baseline: float | None
    brier: float | None


class VoteScores(AccuracyScores):
    always_yea: float | None
    gain_interval: list[float]
    calibration_error: float | None
    within_party_auc: float | None
    on_split: AccuracyScores
    on_first_look: AccuracyScores
    by_party: dict[str, AccuracyScores]
    calibration: list[dict[str, float]]


class OutcomeScores(TypedDict):
    pass_brier: float | None
    pass_brier_of_base_rate: float | None
    interval_coverage: float | None
    interval_width: float | None


class RankingScores(TypedDict):
    """Means over groups. `precision` is precision at k, where k members of the group crossed."""

    auc: float | None
    precision: float | None


def score_votes(predictions: pd.DataFrame) -> VoteScores:
    """`predictions` has a row per vote: rollcall_id, bill_id, side, yea, baseline, first_look and p_yea."""
    predictions = add_error_columns(predictions)
    is_split = predictions.groupby("rollcall_id").is_baseline_correct.transform("mean") < _SPLIT_THRESHOLD
    bins = predictions.groupby(np.minimum(predictions.p_yea * 10 // 1, 9)).agg(
        votes=("yea", "size"), p_yea=("p_yea", "mean"), yeas=("yea", "mean")
    )
    aucs = [
        compute_auc(party.p_yea.to_numpy(), party.yea.to_numpy())
        for _, party in predictions.groupby(["rollcall_id", "side"])
        if 3 <= party.yea.sum() <= len(party) - 3
    ]
    return {
        **_summarize_accuracy(predictions),
        "always_yea": _compute_mean(predictions.yea),
        "gain_interval": _bootstrap_gain_interval(predictions),
        "calibration_error": _compute_mean(np.repeat((bins.p_yea - bins.yeas).abs(), bins.votes)),
        "within_party_auc": _compute_mean(aucs),
        "on_split": _summarize_accuracy(predictions[is_split]),
        "on_first_look": _summarize_accuracy(predictions[predictions.first_look]),
        "by_party": {side: _summarize_accuracy(party) for side, party in predictions.groupby("side")},
        "calibration": bins.round(4).to_dict("records"),
    }


def add_error_columns(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions.assign(
        is_correct=(predictions.p_yea > 0.5) == predictions.yea,
        is_baseline_correct=predictions.baseline == predictions.yea,
        squared_error=(predictions.p_yea - predictions.yea) ** 2,
    )


def score_outcomes(rollcalls: pd.DataFrame) -> OutcomeScores:
    """`rollcalls` has a row per roll call: p_pass, passed, yeas, yeas_low and yeas_high."""
    passed = rollcalls.passed.astype(float)
    return {
        "pass_brier": _compute_mean((rollcalls.p_pass - passed) ** 2),
        "pass_brier_of_base_rate": _compute_mean((passed.mean() - passed) ** 2),
        "interval_coverage": _compute_mean(rollcalls.yeas.between(rollcalls.yeas_low, rollcalls.yeas_high)),
        "interval_width": _compute_mean(rollcalls.yeas_high - rollcalls.yeas_low),
    }


def list_mixed_groups(predictions: pd.DataFrame, label_column: str) -> list[pd.DataFrame]:
    """Return the (roll call, party) groups in which `label_column` is both True and False."""
    groups = predictions.groupby(["rollcall_id", "side"])
    return [group for _, group in groups if 0 < group[label_column].sum() < len(group)]


def score_ranking(groups: list[pd.DataFrame], label_column: str, score_column: str) -> RankingScores:
    pairs = [(group[score_column].fillna(0).to_numpy(), group[label_column].to_numpy(bool)) for group in groups]
    return {
        "auc": _compute_mean([compute_auc(*pair) for pair in pairs]),
        "precision": _compute_mean([_compute_precision(*pair) for pair in pairs]),
    }


def compute_binned_test(scores: pd.Series, flipped: pd.Series) -> dict[str, Any]:
    """The paper's trend test: the mean of `flipped` in six bins of `scores`, with the zeros in the first."""
    percentiles = scores[scores > 0].rank(pct=True).reindex(scores.index, fill_value=0)
    bins = flipped.astype(float).groupby(np.ceil(percentiles * (_FLIP_BIN_COUNT - 1))).agg(["size", "mean"])
    bin_columns = {"senators": bins["size"].tolist(), "flipped": bins["mean"].round(4).tolist()}
    if len(bins) < 3 or bins["mean"].nunique() < 2:
        return bin_columns | {"kendall_tau": None, "p_value": None, "r_squared": None}
    tau, regression = kendalltau(bins.index, bins["mean"]), linregress(bins.index, bins["mean"])
    statistics = {"kendall_tau": tau.statistic, "p_value": tau.pvalue, "r_squared": regression.rvalue**2}
    return bin_columns | {name: round(float(value), 4) for name, value in statistics.items()}


def _summarize_accuracy(predictions: pd.DataFrame) -> AccuracyScores:
    return {
        "votes": len(predictions),
        "accuracy": _compute_mean(predictions.is_correct),
        "baseline": _compute_mean(predictions.is_baseline_correct),
        "brier": _compute_mean(predictions.squared_error),
    }


def _compute_precision(scores: np.ndarray, labels: np.ndarray) -> float:
    """Precision at k = `labels.sum()`. Members tied at the cutoff share the remaining ranks."""
    cutoff = np.sort(scores)[-labels.sum()]
    is_above, is_tied = scores > cutoff, scores == cutoff
    true_positives = labels[is_above].sum() + labels[is_tied].mean() * (labels.sum() - is_above.sum())
    return float(true_positives / labels.sum())


def _bootstrap_gain_interval(predictions: pd.DataFrame) -> list[float]:
    """Return the 90% interval of the accuracy gain over the baseline, resampling bills."""
    differences = predictions.is_correct.astype(int) - predictions.is_baseline_correct
    gains = differences.groupby(predictions.bill_id).agg(["sum", "size"]).to_numpy()
    totals = gains[np.random.default_rng(0).integers(len(gains), size=(1000, len(gains)))].sum(axis=1)
    return np.quantile(totals[:, 0] / totals[:, 1], [0.05, 0.95]).round(4).tolist()


def _compute_mean(values: Any) -> float | None:
    return round(float(np.mean(values)), 4) if len(values) else None

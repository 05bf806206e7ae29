"""Features that predict which members of a side vote yea, given each side's share of yeas."""

import numpy as np
from scipy.special import logit

from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.motions import FINAL_TYPES, VOTE_TYPES


class MemberFeatures:
    """`build_matrix` maps `shares` (scenario_count, 2) to (scenario_count, seat_count, feature_count)."""

    def __init__(self, context: MotionContext) -> None:
        self._context = context
        self.static_columns = (
            _build_record_features(context) | _build_support_features(context) | _build_vote_features(context)
        )
        rows, history = context.record.rows, context.history
        text_similarity = np.zeros(len(history.days), np.float32)
        text_similarity[context.earlier_rows] = context.text_similarity
        is_whole_bill = history.vote_types[rows] != ""
        self._rollcall_weights = {
            "similar votes": context.record.recency_weights * (0.3 + is_whole_bill),
            "similar recent votes": context.compute_decay(rows, 60) * (0.3 + is_whole_bill),
            "similar bills": context.record.recency_weights * text_similarity[rows] ** 2 * 30,
        }

    def build_matrix(self, shares: np.ndarray) -> np.ndarray:
        sides = self._context.seats.sides
        own_shares, other_shares = shares[:, sides], shares[:, 1 - sides]
        columns = {"own share": logit(own_shares.clip(0.002, 0.998)), "other share": other_shares}
        columns["gap"] = share_gaps = other_shares - own_shares
        columns |= self._build_analogue_features(shares)
        for name in ("crossing", "cosponsor crossing", "statement crossing", "crossed on this bill"):
            columns[f"{name}, toward"] = self.static_columns[name] * share_gaps
        matrix = np.empty((len(shares), len(sides), len(columns) + len(self.static_columns)), np.float32)
        for i, column in enumerate((columns | self.static_columns).values()):
            matrix[:, :, i] = column
        return matrix

    def compute_prior_logits(self) -> np.ndarray:
        """Log-odds within a side from fixed weights, for when there are too few roll calls to fit a model."""
        weights = {"backed": 3, "last residual": 4, "stance": 2, "state's vote": 2}
        weights |= {"record similarity to supporters": 1, "statement similarity to yeas": 1}
        return np.sum([weight * np.nan_to_num(self.static_columns[name]) for name, weight in weights.items()], axis=0)

    def _build_analogue_features(self, shares: np.ndarray) -> dict[str, np.ndarray]:
        """Each member's mean residual on the roll calls whose party shares resemble `shares` or their complement."""
        context = self._context
        past_shares = _apply_arcsine(context.history.yea_shares[context.record.rows])
        direct, mirrored = (
            np.exp(-np.square(_apply_arcsine(shares)[:, None] - sign * past_shares).sum(axis=2) / 0.4)
            for sign in (1, -1)
        )
        mirrored *= 0.4
        return {
            name: ((direct - mirrored) * rollcall_weights)
            @ context.record.residuals
            / (((direct + mirrored) * rollcall_weights) @ context.record.variances + 0.5)
            for name, rollcall_weights in self._rollcall_weights.items()
        }


def _apply_arcsine(shares: np.ndarray) -> np.ndarray:
    return np.arcsin(2 * shares.astype(np.float32) - 1)


def _build_record_features(context: MotionContext) -> dict[str, np.ndarray]:
    seats, motion, history = context.seats, context.motion, context.history
    bipartisan_weights = context.record.recency_weights * (history.yea_shares[context.record.rows].min(axis=1) > 0.5)
    return {
        "senate": np.array(motion.chamber == "senate"),
        "suspension": np.array(motion.vote_type == "suspension"),
        "majority": seats.sides == seats.majority_side,
        "experience": np.log1p(context.record.recency_weights @ context.record.variances),
        "crossing": _standardize_by_side(np.sqrt(context.record.crossing_rates), seats.sides),
        "dissent": bipartisan_weights @ context.record.residuals / (bipartisan_weights @ context.record.variances + 1),
        "cosponsor crossing": context.cosponsor_view.crossing_scores[seats.members],
        "statement crossing": context.statement_view.crossing_scores[seats.members],
    }


def _build_support_features(context: MotionContext) -> dict[str, np.ndarray]:
    bill, members, (sides, states) = context.bill, context.seats.members, context.affiliations
    sponsor = np.array([] if bill.sponsor is None else [bill.sponsor], int)
    supporters = bill.supporters
    is_supporter = np.isin(np.arange(len(sides)), supporters).astype(np.float32)
    seat_support, record_vectors = is_supporter[members], context.record.vectors
    sponsor_signatures = context.signature_weights[:, sponsor][members].sum(axis=1)
    side_support = np.bincount(sides[members], seat_support, 2) / np.bincount(sides[members], None, 2).clip(1)
    scale = np.sqrt(len(supporters) + 1)
    return {
        "signed": np.isin(members, bill.signers),
        "backed": seat_support,
        "stance": np.nan_to_num(context.stances[members]),
        "side backing": side_support[sides[members]],
        "sponsor's side": np.isin(sides[members], sides[sponsor]),
        "sponsor's state": np.isin(states[members], states[sponsor]),
        "signs for sponsor": _standardize_by_side(np.sqrt(sponsor_signatures), sides[members]),
        "record similarity to supporters": (record_vectors @ seat_support)
        @ record_vectors
        / np.sqrt(seat_support.sum() + 1),
        "record similarity to sponsor": (record_vectors @ np.isin(members, sponsor).astype(np.float32))
        @ record_vectors,
        **_build_similarity_features(context, is_supporter, scale, "supporters"),
        "state backs": _compute_delegation_means(states, sides, is_supporter, np.ones(len(sides)))[members],
    }


def _build_vote_features(context: MotionContext) -> dict[str, np.ndarray]:
    history, members, rows = context.history, context.seats.members, context.bill_rows
    sides, states = context.affiliations
    related_rows = np.union1d(rows, context.list_bill_rows(context.bill.versions))
    features, missing = {}, np.full(len(members), np.nan)
    for name, row in (
        ("last", context.find_latest_row(rows, True, VOTE_TYPES)),
        ("version", context.find_latest_row(np.setdiff1d(related_rows, rows), True, VOTE_TYPES)),
    ):
        vote_mask = missing if row is None else np.where(history.votes[row, members], 1, np.nan)
        features[f"{name} vote"] = missing if row is None else history.get_stances(row)[members] * vote_mask
        features[f"{name} residual"] = missing if row is None else history.residuals[row, members] * vote_mask
        if name == "last":
            age = np.nan if row is None else context.motion.day.toordinal() - history.days[row]
            features["last age"] = np.array(age)

    other_chamber_row = context.find_latest_row(related_rows, False, FINAL_TYPES)
    residuals = np.zeros(len(sides), np.float32) if other_chamber_row is None else history.residuals[other_chamber_row]
    has_voted = np.zeros(len(sides)) if other_chamber_row is None else history.votes[other_chamber_row] != 0
    scale = np.sqrt(np.square(residuals, dtype=float).sum() + 1)
    features["state's vote"] = _compute_delegation_means(states, sides, residuals, has_voted)[members]
    features |= _build_similarity_features(context, residuals, scale, "yeas")

    same_chamber_rows = np.intersect1d(rows, context.record.rows)
    share_gaps = np.diff(history.yea_shares[same_chamber_rows], axis=1) * (1 - 2 * context.seats.sides)
    crossing_sums = (history.residuals[same_chamber_rows][:, members] * share_gaps).sum(axis=0)
    variance_sums = history.variances[same_chamber_rows][:, members].sum(axis=0)
    features["crossed on this bill"] = crossing_sums / (variance_sums + 1)
    return features


def _build_similarity_features(
    context: MotionContext, values: np.ndarray, scale: float, group_name: str
) -> dict[str, np.ndarray]:
    """For each view and seat, the sum over the other members of embedding similarity times `values`, over `scale`."""
    features = {}
    for name, view in (("cosponsor", context.cosponsor_view), ("statement", context.statement_view)):
        sums = view.embeddings @ (values @ view.embeddings) - values * np.square(view.embeddings).sum(axis=1)
        features[f"{name} similarity to {group_name}"] = sums[context.seats.members] / scale
    return features


def _compute_delegation_means(
    states: np.ndarray, sides: np.ndarray, values: np.ndarray, is_counted: np.ndarray
) -> np.ndarray:
    """The mean of `values` over the other members of the same side and state, shrunk toward zero."""
    groups = np.unique(states, return_inverse=True)[1] * 2 + sides
    totals = np.bincount(groups, values)[groups] - values
    return totals / (np.bincount(groups, is_counted * (states != ""))[groups] + 1) * (states != "")


def _standardize_by_side(values: np.ndarray, sides: np.ndarray) -> np.ndarray:
    z_scores = np.full(len(values), np.nan)
    for side in (0, 1):
        if (mask := (sides == side) & ~np.isnan(values)).any():
            z_scores[mask] = (values[mask] - values[mask].mean()) / (values[mask].std() + 0.02)
    return z_scores

"""The random walk as a vote model: build the day's graphs, walk, and calibrate on recent roll calls."""

from functools import cache, cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from twin.models.datasets.bill_similarity import count_ngrams
from twin.models.datasets.bills import Pairs
from twin.models.forecast.interface import Forecaster, VoteDistribution
from twin.models.forecast.random_walk.graphs import BillGraph, build_knn_graph, compute_legislator_weights
from twin.models.forecast.random_walk.walks import RelevanceOperator, Walk
from twin.models.forecast.swings import SWING_SCALE, build_swing_scenarios, condition_on_votes
from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.sources import FeatureSources

_MAX_BILL_COUNT, _SIGNATURE_WINDOW_DAYS = 400, 730
# These make recent roll calls of the same vote type a bill's neighbors, even with no shared n-gram.
_BASE_SIMILARITY, _OTHER_TYPE_WEIGHT, _HALF_LIFE_DAYS = 0.02, 0.05, 240
_CALIBRATION_ROLLCALL_COUNT, _MIN_ROLLCALL_COUNT, _MAX_EXAMPLE_COUNT = 80, 20, 4000
_KNOWN_SHARES = np.array([0, 0.03, 0.1, 0.3, 0.6, 0.9])


class RandomWalkModel:
    def __init__(self, sources: FeatureSources) -> None:
        history, bills = sources.history, sources.history.bills
        self._cached_graphs: tuple[object, _DailyGraphs] | None = None
        self._get_bag = cache(lambda row: count_ngrams([bills.get_text(history.build_motion(row))]))
        self._signers = cache(lambda row: bills.build_state(history.build_motion(row)).signers)

    def build_forecaster(self, context: MotionContext) -> Forecaster:
        rows, key = (_select_bill_rows(context), (context.motion.day, context.seats.members.tobytes()))
        if len(rows) and (self._cached_graphs is None or self._cached_graphs[0] != key):
            bags = sparse.vstack([self._get_bag(row) for row in rows], format="csr")
            self._cached_graphs = key, _DailyGraphs(context, rows, bags, [self._signers(row) for row in rows])
        graphs, sides = self._cached_graphs[1] if self._cached_graphs and len(rows) else None, context.seats.sides
        walk = graphs and graphs.build_walk(context)
        signers = np.isin(context.seats.members, context.bill.signers)

        def forecast_votes(known_positions: np.ndarray) -> VoteDistribution:
            is_known = ~np.isnan(known_positions)
            p_yea = np.full(len(known_positions), 0.75)
            if graphs and walk:
                links = np.where(is_known, np.sign(known_positions - 0.5), signers)
                known_share = _KNOWN_SHARES[np.abs(_KNOWN_SHARES - is_known.mean()).argmin()]
                features = _build_features(walk, links[:, None], known_share, np.array([context.motion.vote_type]))
                p_yea = expit(features[:, 0] @ graphs.get_calibration(known_share))
            spread = SWING_SCALE / np.sqrt(1 + is_known.sum() / 4)
            return condition_on_votes(build_swing_scenarios(p_yea, sides, spread), known_positions, evidence_weight=0)

        return forecast_votes

    def list_caveats(self, context: MotionContext) -> list[str]:
        if (rollcall_count := len(_select_bill_rows(context))) >= _MIN_ROLLCALL_COUNT:
            return []
        return [
            f"Only {rollcall_count} earlier vote(s) on bills in this chamber are on file, so the walk has"
            " little to go on. Load the Congress before this one with `twin update --congress N`."
        ]


class _DailyGraphs:
    """A chamber's graphs at the start of a day. Each roll call on a whole bill is a vertex."""

    def __init__(
        self, context: MotionContext, rows: np.ndarray, bags: sparse.csr_array, signers: list[np.ndarray]
    ) -> None:
        history, members = context.history, context.seats.members
        self._legislators = RelevanceOperator(
            build_knn_graph(compute_legislator_weights(_build_signature_matrix(context)))
        )
        self._bill_graph, self._votes = BillGraph(bags), history.votes[rows][:, members].T
        self._days = np.append(history.days[rows], context.motion.day.toordinal())
        self._vote_types = history.vote_types[rows]
        self._calibration_indices = np.arange(len(rows))[-_CALIBRATION_ROLLCALL_COUNT:]
        self._signers = np.stack([np.isin(members, signers[i]) for i in self._calibration_indices], axis=1)
        self.get_calibration = cache(self._fit_calibration)

    def build_walk(self, context: MotionContext) -> Walk:
        weights = self._bill_graph.extend_weights(count_ngrams([context.bill.text]))
        bills = self._build_bill_relevance(weights, np.append(self._vote_types, context.motion.vote_type))
        votes = np.pad(self._votes, ((0, 0), (0, 1)))
        return Walk.from_votes(self._legislators, bills, votes, np.array([len(self._vote_types)]))

    def _build_bill_relevance(self, cosines: np.ndarray, vote_types: np.ndarray) -> RelevanceOperator:
        days, type_codes = self._days[: len(vote_types)], np.unique(vote_types, return_inverse=True)[1]
        weights = (cosines + _BASE_SIMILARITY) * np.exp2(-np.abs(days[:, None] - days) / _HALF_LIFE_DAYS)
        return RelevanceOperator(
            build_knn_graph(np.where(type_codes[:, None] == type_codes, 1, _OTHER_TYPE_WEIGHT) * weights)
        )

    @cached_property
    def _calibration_walk(self) -> Walk:
        bills = self._build_bill_relevance(self._bill_graph.weights, self._vote_types)
        return Walk.from_votes(self._legislators, bills, self._votes, self._calibration_indices)

    def _fit_calibration(self, known_share: float) -> np.ndarray:
        """Coefficients for `_build_features`, from walks to recent roll calls with `known_share` of votes revealed."""
        rng, votes = np.random.default_rng(0), self._votes[:, self._calibration_indices]
        is_revealed = rng.random(votes.shape) < known_share
        features = _build_features(
            self._calibration_walk,
            np.where(is_revealed, votes, self._signers),
            known_share,
            self._vote_types[self._calibration_indices],
        )
        is_hidden = ~is_revealed & (votes != 0)
        sample = rng.permutation(is_hidden.sum())[:_MAX_EXAMPLE_COUNT]
        features, yeas = features[is_hidden][sample], votes[is_hidden][sample] > 0
        if len(self._calibration_indices) < _MIN_ROLLCALL_COUNT or yeas.all() or not yeas.any():
            return np.array([0.5, 3, 1, logit((yeas.sum() + 3) / (len(yeas) + 4)) / 2])
        regression = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(features, yeas)
        return regression.coef_[0]


def _build_features(walk: Walk, links: np.ndarray, known_share: float, vote_types: np.ndarray) -> np.ndarray:
    """(legislator_count, bill_count, 4). Imputes only if `known_share` > 0.5; below that it spreads its own errors."""
    log_odds = walk.impute_votes(links) if known_share > 0.5 else walk.compute_log_odds(links)
    columns = log_odds * (links == 0), links, vote_types == "suspension", 1
    return np.stack(np.broadcast_arrays(*columns), axis=2)


def _select_bill_rows(context: MotionContext) -> np.ndarray:
    is_same_chamber = context.history.is_senate[context.earlier_rows] == (context.motion.chamber == "senate")
    return context.earlier_rows[is_same_chamber][-_MAX_BILL_COUNT:]


def _build_signature_matrix(context: MotionContext) -> sparse.csr_array:
    """(bill_count, seat_count): 1 where a member recently cosponsored a bill, or sponsored such a bill."""
    bills, today = context.history.bills, context.motion.day.toordinal()
    recent = bills.select_signatures(today - _SIGNATURE_WINDOW_DAYS, today)
    signed_bills = np.unique(recent.bill)
    sponsored = signed_bills[bills.sponsors[signed_bills] >= 0]
    pairs = Pairs(np.append(recent.bill, sponsored), np.append(recent.member, bills.sponsors[sponsored]))
    return bills.build_matrix(pairs)[:, context.seats.members].sign()

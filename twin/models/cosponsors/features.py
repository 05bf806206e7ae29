"""Features of a bill, a member and the pair, from what was known at the start of a window."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from retrieval.vectors import normalize_rows
from twin.models.datasets.bill_similarity import find_nearest_bills
from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import WINDOW_DAYS, CosponsorDataset, Window
from twin.models.datasets.member_similarity import embed_members
from twin.models.datasets.members import SeatAttributes

FeatureColumns = Iterator[tuple[str, np.ndarray]]
HISTORY_DAYS = 1100
"""Bills older than this are ignored."""
_SHORT_HALF_LIFE_DAYS, _LONG_HALF_LIFE_DAYS = 90, 400
_NEIGHBOR_COUNT = 30


class CosponsorHistory:
    """The signatures before `day` on recent bills, as (bill_count, member_count) matrices."""

    def __init__(self, dataset: CosponsorDataset, day: int) -> None:
        self.age_days = day - dataset.introduced_days
        self.recent_bills = np.flatnonzero((self.age_days > 0) & (self.age_days <= HISTORY_DAYS))
        signatures = dataset.select_signatures_before(day)
        signatures = signatures[self.age_days[signatures.bill] <= HISTORY_DAYS]
        is_early = signatures.day < dataset.introduced_days[signatures.bill] + WINDOW_DAYS
        self.signed_by_timing = {
            "original": dataset.build_matrix(signatures[signatures.original]),
            "soon": dataset.build_matrix(signatures[~signatures.original & is_early]),
        }
        self.signed = dataset.build_matrix(signatures)
        self.recently_signed = dataset.build_matrix(signatures[signatures.day >= day - 30])
        self.sponsored = dataset.build_matrix(Pairs(self.recent_bills, dataset.sponsors[self.recent_bills]))
        self.counts_by_timing = {timing: matrix.sum(axis=1) for timing, matrix in self.signed_by_timing.items()}
        self.cosponsor_counts = self.signed.sum(axis=1)

    def compute_decay(self, half_life_days: float) -> np.ndarray:
        """(bill_count,): exponential decay by age, and 0 for a bill that is not yet introduced."""
        return (np.exp2(-self.age_days.clip(min=0) / half_life_days) * (self.age_days > 0)).astype(np.float32)

    def count_pairs(self, first: sparse.csr_array, second: sparse.csr_array, bill_weights: np.ndarray) -> np.ndarray:
        """(member_count, member_count): the total weight of the bills with member i in `first` and j in `second`."""
        return (first.T @ (second * bill_weights[:, None].astype(np.float32))).toarray()

    def count_cooccurrences(self, signers: sparse.csr_array) -> np.ndarray:
        """Decayed counts of the bills that two members share in `signers`, discounted by cosponsor count."""
        bill_weights = self.compute_decay(_LONG_HALF_LIFE_DAYS) / (self.cosponsor_counts + 2)
        cooccurrences = self.count_pairs(signers, signers, bill_weights)
        np.fill_diagonal(cooccurrences, 0)
        return cooccurrences

    @cached_property
    def cooccurrences(self) -> np.ndarray:
        return self.count_cooccurrences(self.signed + self.sponsored)

    @cached_property
    def embeddings(self) -> np.ndarray:
        return embed_cooccurrences(self.cooccurrences)


def embed_cooccurrences(cooccurrences: np.ndarray) -> np.ndarray:
    """Unit vectors that are close for members with similar rows of `cooccurrences`; zeros for an empty row."""
    is_active = cooccurrences.sum(axis=1) > 0
    similarities = np.sqrt(cooccurrences[np.ix_(is_active, is_active)].astype(float))
    return normalize_rows(embed_members(similarities, is_active).astype(np.float32))


get_cosponsor_history = lru_cache(1)(CosponsorHistory)
"""Cached, because a ranking's features, embeddings and reasons all use the same day's history."""


class CosponsorFeatures:
    """Features of the sorted `bills` with every member. No signature from `window` is read."""

    def __init__(self, dataset: CosponsorDataset, window: Window, bills: np.ndarray) -> None:
        self._dataset, self._window, self._bills = dataset, window, bills
        self.history = get_cosponsor_history(dataset, window.start)
        self._vectors = dataset.compute_text_vectors(self.history.recent_bills)
        self._sponsors = dataset.sponsors[bills]
        self._seats = dataset.members.get_seats(dataset.get_start_days(window, bills)[:, None])
        # Each column broadcasts to (len(bills), member_count).
        self.columns = {
            name: np.asarray(column, np.float32)
            for build_columns in (
                self._build_bill_columns,
                self._build_member_columns,
                self._build_pair_columns,
                self._build_neighbor_columns,
                self._build_signer_columns,
            )
            for name, column in build_columns()
        }

    def build_matrix(self, pairs: Pairs) -> np.ndarray:
        """(len(pairs), feature_count)"""
        rows, shape = np.searchsorted(self._bills, pairs.bill), self._seats.side.shape
        columns = (np.broadcast_to(column, shape) for column in self.columns.values())
        return np.stack([column[rows, pairs.member] for column in columns]).T

    def _build_bill_columns(self) -> FeatureColumns:
        dataset, history, bills = self._dataset, self.history, self._bills
        columns = {
            "bill type": dataset.bill_types[bills] % 4,
            "senate": dataset.is_senate[bills],
            "days open": dataset.count_open_days(self._window, bills),
            "age": history.age_days[bills].clip(min=0),
        }
        for name, half_life_days in (("short term", _SHORT_HALF_LIFE_DAYS), ("long term", _LONG_HALF_LIFE_DAYS)):
            weights = history.sponsored.T * history.compute_decay(half_life_days)
            count = weights.sum(axis=1)
            original, later = (weights @ np.log1p(counts) for counts in history.counts_by_timing.values())
            columns[f"sponsor's originals {name}"] = ((original + 1) / (count + 1))[self._sponsors]
            columns[f"sponsor's later {name}"] = ((later + 0.7) / (count + 1))[self._sponsors]
            columns[f"sponsor's log ratio {name}"] = ((original - later) / (count + 2))[self._sponsors]
        columns["sponsor's bills"] = count[self._sponsors]
        columns |= zip(("predicted original", "predicted later"), self._predict_log_counts().T, strict=True)
        columns["predicted log ratio"] = columns["predicted original"] - columns["predicted later"]
        yield from ((name, column[:, None]) for name, column in columns.items())

    def _predict_log_counts(self) -> np.ndarray:
        """(len(bills), 2): log counts of original and later signatures, by ridge regression on the text."""
        from sklearn.linear_model import Ridge

        earlier_bills = self.history.recent_bills
        log_counts = np.log1p(np.stack(list(self.history.counts_by_timing.values()), axis=1))
        ridge = Ridge(3, solver="lsqr", max_iter=15).fit(self._vectors[earlier_bills], log_counts[earlier_bills])
        return ridge.predict(self._vectors[self._bills])

    def _build_member_columns(self) -> FeatureColumns:
        history, seats = self.history, self._seats
        for name, half_life_days in (("short term", _SHORT_HALF_LIFE_DAYS), ("long term", _LONG_HALF_LIFE_DAYS)):
            weights = history.compute_decay(half_life_days) / np.sqrt(history.cosponsor_counts + 1)
            original, later = (weights @ matrix for matrix in history.signed_by_timing.values())
            yield (f"signs {name}", _normalize_by_chamber(original + later, seats))
            yield (f"signs later {name}", _normalize_by_chamber(later, seats))
            original_ratio = (original + 0.5) / (later + 0.5)
            yield (f"member's original ratio {name}", _normalize_by_chamber(original_ratio, seats))
        sponsor_index = np.arange(len(self._bills)), self._sponsors
        yield "years", seats.tenure_years.clip(max=8) // 2
        yield "same side", seats.side * seats.side[sponsor_index][:, None]
        yield "same state", seats.state == seats.state[sponsor_index][:, None]
        is_colleague = seats.is_sitting & (seats.is_senate == seats.is_senate[sponsor_index][:, None])
        yield "in majority", seats.side * np.sign((seats.side * is_colleague).sum(axis=1))[:, None]

    def _build_pair_columns(self) -> FeatureColumns:
        history, sponsors = self.history, self._sponsors
        recency = history.compute_decay(_LONG_HALF_LIFE_DAYS)
        count = (recency @ history.sponsored)[sponsors, None] + 1
        for timing, matrix in history.signed_by_timing.items():
            pair_counts = history.count_pairs(history.sponsored, matrix, recency)
            selective_counts = history.count_pairs(
                history.sponsored, matrix, recency / (history.counts_by_timing[timing] + 1)
            )
            recent_counts = history.count_pairs(history.sponsored, matrix, history.compute_decay(_SHORT_HALF_LIFE_DAYS))
            yield f"{timing} for sponsor", pair_counts[sponsors] / count
            yield f"{timing} for sponsor, selective", selective_counts[sponsors] / count
            yield f"{timing} for sponsor recently", recent_counts[sponsors]
            yield f"{timing} by sponsor", selective_counts.T[sponsors]
        originals = history.signed_by_timing["original"] + history.sponsored
        partners = history.count_pairs(originals, originals, recency / (history.counts_by_timing["original"] + 1))
        yield "original affinity", _normalize_products(partners, np.diag(partners))[sponsors]
        yield ("affinity", _normalize_products(history.cooccurrences, history.cooccurrences.sum(axis=1))[sponsors])
        yield "sponsor similarity", history.embeddings[sponsors] @ history.embeddings.T
        sides = self._dataset.members.get_seats(self._window.start).side
        leaning = history.cooccurrences @ sides / (history.cooccurrences.sum(axis=1) + 1e-6)
        yield "partisanship", (leaning * sides)[None]
        yield "sponsor partisanship", (leaning * sides)[sponsors, None]
        yield "partisanship product", leaning[sponsors, None] * leaning

    def _build_neighbor_columns(self) -> FeatureColumns:
        """Features from the signers of the most similar bills, in the same chamber and in the other."""
        dataset, history, bill_count = self._dataset, self.history, len(self._dataset.bill_ids)
        same_chamber, other_chamber = find_nearest_bills(
            self._vectors, self._bills, history.recent_bills, dataset.is_senate, _NEIGHBOR_COUNT
        )
        is_same_sponsor = dataset.sponsors[same_chamber.bills] == self._sponsors[:, None]
        is_nearest = np.arange(_NEIGHBOR_COUNT) == 0
        yield "nearest", same_chamber.cosines[:, :1]
        yield "nearest's age", history.age_days[same_chamber.bills[:, :1]]
        yield "nearest is sponsor's", is_same_sponsor[:, :1]
        yield "nearest, other chamber", other_chamber.cosines[:, :1]
        yield "nearest's age, other chamber", history.age_days[other_chamber.bills[:, :1]]
        weightings = {
            "nearest": (same_chamber.cosines * is_nearest, 0.2),
            "versions": (same_chamber.cosines**6, 0.05),
            "subject": (same_chamber.cosines**2, 0.1),
            "sponsor's subject": (same_chamber.cosines**2 * is_same_sponsor, 0.05),
        }
        for name, (values, smoothing) in weightings.items():
            weights = same_chamber.build_weights(values / (values.sum(axis=1, keepdims=True) + smoothing), bill_count)
            log_counts = [weights @ np.log1p(counts) for counts in history.counts_by_timing.values()]
            yield f"{name} log ratio", (log_counts[0] - log_counts[1])[:, None]
            for (timing, matrix), counts in zip(history.signed_by_timing.items(), log_counts, strict=True):
                yield f"{name} {timing}", (weights @ matrix).toarray()
                yield f"{name} size {timing}", counts[:, None]
            if name in ("versions", "subject"):
                support = (weights @ (history.signed + history.sponsored)).toarray()
                yield f"{name} backed", support
                yield f"{name} sponsored", (weights @ history.sponsored).toarray()
                yield (f"{name} affinity", normalize_rows(support @ history.embeddings) @ history.embeddings.T)
        version_weights = other_chamber.cosines**6
        version_weights /= version_weights.sum(axis=1, keepdims=True) + 0.05
        weights = other_chamber.build_weights(version_weights, bill_count)
        for timing, counts in history.counts_by_timing.items():
            yield f"other chamber size {timing}", (weights @ np.log1p(counts))[:, None]
        yield "state support, other chamber", self._sum_by_state(weights @ (history.signed + history.sponsored))

    def _build_signer_columns(self) -> FeatureColumns:
        """Features from the bill's existing cosponsors."""
        history, sides = self.history, self._seats.side
        signers = history.signed[self._bills]
        count = history.cosponsor_counts[self._bills, None]
        yield "signers", count
        yield "signers recently", history.recently_signed[self._bills].sum(axis=1)[:, None]
        yield "signers' side", (signers * sides).sum(axis=1)[:, None] / (count + 1) * sides
        yield "signer similarity", normalize_rows(signers @ history.embeddings) @ history.embeddings.T
        affinities = _normalize_products(history.cooccurrences, history.cooccurrences.sum(axis=1))
        yield "signers' affinity", signers @ affinities / (count + 1)
        yield "state's signers", self._sum_by_state(signers) / (count + 2)

    def _sum_by_state(self, support: sparse.csr_array) -> np.ndarray:
        states = self._dataset.members.get_seats(self._window.start).state
        return support @ (states[:, None] == states).astype(np.float32)


def _normalize_products(products: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return products / np.sqrt(np.outer(totals + 0.1, totals + 0.1))


def _normalize_by_chamber(values: np.ndarray, seats: SeatAttributes) -> np.ndarray:
    """`values` divided by their mean among the sitting members of the same chamber."""
    masks = seats.is_sitting & ~seats.is_senate, seats.is_sitting & seats.is_senate
    means = [(mask @ values + 0.1) / (mask.sum(axis=1) + 1) for mask in masks]
    return values / np.where(seats.is_senate, means[1][:, None], means[0][:, None])

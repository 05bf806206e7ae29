"""The features of a bill on a day. Each uses only what is dated before that day.

None reads a field that is written in hindsight: the short title, subjects, policy area, related bills, summaries or
committee lists.
"""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twin.models.datasets.executive import find_executive_sides
from twin.models.datasets.votes import VoteHistory
from twin.models.progression.dataset import NEVER, CongressDataset, count_before

Columns = dict[str, np.ndarray]

TITLE_KINDS = {
    "post_office": r"postal service located|post office",
    "naming": r"^(a bill )?to (re)?(designate|name) ",
    "medal": r"medal|commemorative coin|mint coins",
    "appropriations": r"^(a (bill|joint resolution) )?making .*appropriations",
    "defense": r"^(an? (original )?bill )?to authorize appropriations for fiscal year \d+ for military activities",
    "reauthorization": r"reauthoriz",
    "extension": r"to extend",
    "tax": r"internal revenue code",
    "study": r"study|report|assessment|strategy",
    "technical": r"technical|clarif",
    "land": r"convey|boundary|exchange|into trust",
    "veterans": r"veteran",
    "repeal": r"repeal|prohibit",
    "grant": r"grant",
    "original": r"^an original",
    "rule": r"^providing for (further )?consideration",
    "disapproval": r"congressional disapproval",
    "constitution": r"amendment to the constitution",
}
SCORE_NAMES = [f"{part}_{outcome}" for part in ("title", "committee") for outcome in ("passed", "cleared", "approved")]
# Factor -> feature -> the sign of its effect that the trees must keep, or 0 for none.
FACTORS = {
    "measure": {"is_senate": 0, "is_simple_resolution": 0, "is_concurrent_resolution": 0, "is_joint_resolution": 0},
    "progress": {
        **dict.fromkeys(("has_hearing", "has_markup", "is_approved", "is_reported", "is_on_calendar"), 1),
        **dict.fromkeys(("committee_nay_share", "age_days", "idle_days"), -1),
    },
    "floor": {"is_on_floor": 1, "has_cloture_motion": 0},
    "setback": {"has_setback": -1},
    "exchange": {"is_resolving": 1, "is_resolving_after_roll_call": 1},
    "passage": {"passage_nay_share": -1},
    "referrals": {"referral_count": 0},
    "time": {"remaining_days": 1},
    "majority": {"is_majority": 0},
    "other_majority": {"is_other_majority": 1},
    "cosponsors": dict.fromkeys(("original_count", "original_state_count", "original_state_share", "later_count"), 0),
    "bipartisanship": {"original_cross_count": 1, "original_cross_share": 0, "later_cross_count": 1},
    "sponsor": {
        **{"sponsor_bill_count": 0, "sponsor_approved_count": 1, "sponsor_approved_rate": 1, "sponsor_passed_rate": 1},
        **{"sponsor_committee_share": 0, "sponsor_committee_rate": 1, "tenure_years": 0},
        **{"sponsor_previous_passed_rate": 1, "sponsor_previous_cleared_rate": 1},
    },
    "companion": {"companion": 0, "companion_approved": 1, "companion_passed": 1},
    "rival": {"rival": 0, "rival_approved": 0, "rival_passed": 0, "similar_approved_rate": 1},
    "predecessor": {
        **{"predecessor": 0, "predecessor_approved": 1, "predecessor_passed": 1, "predecessor_cleared": 0},
        **{"predecessor_companion_passed": 1, "predecessor_passed_rate": 1, "predecessor_cleared_rate": 1},
    },
    "title": {**dict.fromkeys(SCORE_NAMES[:3], 1), **dict.fromkeys(TITLE_KINDS, 0), "title_length": 0},
    "committee": dict.fromkeys(SCORE_NAMES[3:], 1),
}
FEATURE_SIGNS = {name: sign for signs in FACTORS.values() for name, sign in signs.items()}
LATER_COSPONSOR_FEATURES = ("later_count", "later_cross_count")


def build_features(dataset: CongressDataset, bills: np.ndarray, days: np.ndarray) -> Columns:
    """A row for each of `bills`, which are among `dataset.targets`, as of `days`. An unknown value is NaN.

    Has every feature but `SCORE_NAMES`, the fields of `BillState`, `is_referred`, and each best match as `*_bill`.
    """
    states, introduced_days = dataset.get_states(bills, days), dataset.introduced_days[bills]
    bill_types = dataset.bill_types[bills]
    return {
        **states,
        "referral_count": np.where(states["event_day"] > 0, states["referral_count"], np.nan),
        "is_referred": dataset.referred_days[bills] < days,
        "is_senate": dataset.is_senate[bills],
        "is_simple_resolution": np.isin(bill_types, ("HRES", "SRES")),
        "is_concurrent_resolution": np.isin(bill_types, ("HCONRES", "SCONRES")),
        "is_joint_resolution": np.isin(bill_types, ("HJRES", "SJRES")),
        "age_days": days - introduced_days,
        "idle_days": days - np.maximum(states["event_day"], introduced_days),
        "remaining_days": dataset.end_day - days,
        **_build_title_features(dataset, bills),
        **_build_sponsor_features(dataset, bills, days),
        **_build_cosponsor_features(dataset, bills, days),
        **_build_similarity_features(dataset, bills, days),
    }


def find_majorities(history: VoteHistory, days: np.ndarray) -> np.ndarray:
    """(2, day_count): the `SeatAttributes.side` that controls the House and the Senate, or 0 if it is unknown."""
    unique_days, day_indices = np.unique(days, return_inverse=True)
    seats = history.members.get_seats(unique_days[:, None], np.unique(history.members.term_members))
    margins = [(seats.side * (seats.is_sitting & (seats.is_senate == is_senate))).sum(axis=1) for is_senate in (0, 1)]
    majorities = np.sign(margins)
    for index in np.flatnonzero(majorities[1] == 0):
        side = find_executive_sides(history, date.fromordinal(unique_days[index])).get("vice president")
        majorities[1, index] = 0 if side is None else 2 * side - 1
    return majorities[:, day_indices]


def _build_title_features(dataset: CongressDataset, bills: np.ndarray) -> Columns:
    unique_bills, indices = np.unique(bills, return_inverse=True)
    titles = pc.utf8_lower(pa.array([dataset.titles[bill] for bill in unique_bills], pa.string()))
    columns = {kind: pc.match_substring_regex(titles, pattern) for kind, pattern in TITLE_KINDS.items()}
    columns["title_length"] = pc.utf8_length(titles)
    return {name: column.to_numpy(zero_copy_only=False)[indices] for name, column in columns.items()}


def _build_sponsor_features(dataset: CongressDataset, bills: np.ndarray, days: np.ndarray) -> Columns:
    """The sponsor's record on other bills stands in for a chair or a committee seat, whose lists are undated."""
    sponsors, is_senate = dataset.sponsors[bills], dataset.is_senate[bills].astype(int)
    seats = dataset.history.members.get_seats(days, sponsors)
    majorities, rows = find_majorities(dataset.history, days), np.arange(len(bills))
    committee_keys = dataset.sponsors << 16 | np.unique(dataset.committees.astype(str), return_inverse=True)[1]

    def count_bills(
        milestone_days: np.ndarray, keys: np.ndarray = dataset.sponsors, is_current: bool = True
    ) -> np.ndarray:
        milestone_days = np.where(dataset.is_current == is_current, milestone_days, NEVER)
        return count_before(keys, milestone_days, keys[bills], days) - (milestone_days[bills] < days)

    bill_count, approved_count = count_bills(dataset.introduced_days), count_bills(dataset.approved_days)
    is_referred = np.where(dataset.referred_days[bills] < days, 1, np.nan)
    committee_count = count_bills(dataset.referred_days, committee_keys) * is_referred
    committee_approved_days = np.maximum(dataset.approved_days, dataset.referred_days)
    previous_count = count_bills(dataset.introduced_days, is_current=False) if dataset.has_previous else np.nan
    columns = {
        "is_majority": (seats.side * majorities[is_senate, rows] + 1) / 2,
        "is_other_majority": (seats.side * majorities[1 - is_senate, rows] + 1) / 2,
        "tenure_years": seats.tenure_years.round(),
        "sponsor_bill_count": bill_count,
        "sponsor_approved_count": approved_count,
        "sponsor_approved_rate": (approved_count + 0.5) / (bill_count + 5),
        "sponsor_passed_rate": (count_bills(dataset.passed_days) + 0.3) / (bill_count + 5),
        "sponsor_committee_share": (committee_count + 0.3) / (bill_count + 3),
        "sponsor_committee_rate": (count_bills(committee_approved_days, committee_keys) + 0.4) / (committee_count + 4),
        "sponsor_previous_passed_rate": (count_bills(dataset.passed_days, is_current=False) + 0.8)
        / (previous_count + 8),
        "sponsor_previous_cleared_rate": (count_bills(dataset.cleared_days, is_current=False) + 0.2)
        / (previous_count + 8),
    }
    return {name: np.where(sponsors >= 0, column, np.nan) for name, column in columns.items()}


def _build_cosponsor_features(dataset: CongressDataset, bills: np.ndarray, days: np.ndarray) -> Columns:
    """`cross` counts cosponsors of the other party. `later_*` is NaN until a later signature has a date."""
    all_bills, members = dataset.history.bills, dataset.history.members
    indices = np.full(len(all_bills.bill_ids), -1)
    indices[dataset.history_indices] = np.arange(len(dataset.history_indices))
    signed_bills = indices[all_bills.signatures.bill]
    is_later = (signed_bills >= 0) & dataset.is_current[signed_bills] & ~all_bills.signatures.original
    has_later_dates = all_bills.signatures.day[is_later].min(initial=NEVER) < days
    is_selected = np.isin(signed_bills, bills) & (all_bills.signatures.member != dataset.sponsors[signed_bills])
    signatures, signed_bills = all_bills.signatures[is_selected], signed_bills[is_selected]
    is_cross = is_same_state = np.zeros(len(signatures), bool)
    if len(signatures):
        signers, sponsors = (
            members.get_seats(signatures.day, member) for member in (signatures.member, dataset.sponsors[signed_bills])
        )
        is_cross, is_same_state = signers.side != sponsors.side, signers.state == sponsors.state

    def count_signatures(mask: np.ndarray) -> np.ndarray:
        signed_count, withdrawn_count = (
            count_before(signed_bills[mask], event_days[mask].clip(max=NEVER), bills, days)
            for event_days in (signatures.day, signatures.withdrawn_day)
        )
        return np.where(dataset.sponsors[bills] >= 0, signed_count - withdrawn_count, np.nan)

    is_original = signatures.original
    count, cross_count, state_count = map(
        count_signatures, (is_original, is_original & is_cross, is_original & is_same_state)
    )
    return {
        "original_count": count,
        "original_cross_count": cross_count,
        "original_cross_share": cross_count / (count + 1),
        "original_state_count": state_count,
        "original_state_share": state_count / (count + 1),
        "later_count": np.where(has_later_dates, count_signatures(~is_original), np.nan),
        "later_cross_count": np.where(has_later_dates, count_signatures(~is_original & is_cross), np.nan),
    }


def _build_similarity_features(dataset: CongressDataset, bills: np.ndarray, days: np.ndarray) -> Columns:
    """The highest title cosine among each kind of similar bill, and cosine-weighted rates of their outcomes.

    A companion is in the other chamber, a rival in the same one, and a predecessor in the previous Congress.
    """
    pairs = dataset.cosines[np.searchsorted(dataset.targets, bills)].tocoo()
    is_visible = (pairs.col != bills[pairs.row]) & (dataset.introduced_days[pairs.col] < days[pairs.row])
    order = np.flatnonzero(is_visible)[pairs.data[is_visible].argsort(kind="stable")]
    rows, others, cosines = pairs.row[order], pairs.col[order], pairs.data[order]
    is_current, is_same_chamber = (
        dataset.is_current[others],
        dataset.is_senate[others] == dataset.is_senate[bills[rows]],
    )
    is_approved, has_passed, has_cleared = (
        milestone_days[others] < days[rows]
        for milestone_days in (dataset.approved_days, dataset.passed_days, dataset.cleared_days)
    )
    is_companion, is_rival = is_current & ~is_same_chamber, is_current & is_same_chamber
    is_predecessor = ~is_current & is_same_chamber
    masks = {
        "companion": is_companion,
        "companion_approved": is_companion & is_approved,
        "companion_passed": is_companion & has_passed,
        "rival": is_rival,
        "rival_approved": is_rival & is_approved,
        "rival_passed": is_rival & has_passed,
        "predecessor": is_predecessor,
        "predecessor_approved": is_predecessor & is_approved,
        "predecessor_passed": is_predecessor & has_passed,
        "predecessor_cleared": ~is_current & has_cleared,
        "predecessor_companion_passed": ~is_current & ~is_same_chamber & has_passed,
    }
    columns = {}
    for name, mask in masks.items():  # `cosines` ascends, so the last assignment to a row is its maximum
        columns[name], columns[f"{name}_bill"] = np.zeros(len(bills)), np.full(len(bills), -1)
        columns[name][rows[mask]], columns[f"{name}_bill"][rows[mask]] = cosines[mask], others[mask]
    for name, mask, outcomes, prior_rate in (
        ("similar_approved_rate", is_current, is_approved, 0.07),
        ("predecessor_passed_rate", ~is_current, has_passed, 0.1),
        ("predecessor_cleared_rate", ~is_current, has_cleared, 0.03),
    ):
        weights = cosines**3 * mask
        outcome_weight, total_weight = (np.bincount(rows, w, len(bills)) for w in (weights * outcomes, weights))
        columns[name] = (outcome_weight + 0.3 * prior_rate) / (total_weight + 0.3)
    unknown_names = () if dataset.has_previous else FACTORS["predecessor"]
    return columns | {name: np.full(len(bills), np.nan) for name in unknown_names}

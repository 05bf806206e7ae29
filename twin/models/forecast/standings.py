"""What each member has done on a motion's text: signed it, voted on it, switched or been absent."""

import numpy as np

from ingest.identifiers.congresses import get_congress, get_start_date
from twin.models.forecast.related_votes import RelatedVotes
from twin.models.forecast.whip.context import MotionContext
from twin.models.procedure.status import BillStatus

_MAX_RECENT_DAYS = 60


class Standings:
    """Arrays are (seat_count,). A row indexes the vote history, and is -1 for none. A vote is 1, -1 or 0.

    A leader's nay that is cast in order to move to reconsider counts as a yea.
    """

    def __init__(self, context: MotionContext, related: RelatedVotes, status: BillStatus | None) -> None:
        history, members, day = context.history, context.seats.members, context.motion.day
        congress = get_congress(day)
        self.related, self.congress_start = related, get_start_date(congress).toordinal()
        signers = {version: history.bills.list_signers(version, day.toordinal()) for version in related.version_labels}
        self.version_signers = {version: np.isin(members, indices) for version, indices in signers.items()}
        self.current_versions = [version for version in signers if version.startswith(f"{congress}-")]
        own_signers = context.bill.signers[: 0 if related.is_text_replaced else None]
        self.signers = np.unique(np.concatenate([own_signers, *map(signers.__getitem__, self.current_versions)]))
        """The member indices, in either chamber, of those who sponsor or cosponsor the text in this Congress."""
        self.has_signed = np.isin(members, self.signers)

        change_day, text_rows = _find_change_day(context, status), np.array(list(related.text_labels), int)
        if context.route.replaced_on:  # each amendment to a vehicle can replace its text again
            own_rows = np.intersect1d(context.bill_rows, context.record.rows)
            text_rows = np.setdiff1d(text_rows, own_rows[history.days[own_rows] < change_day])
        rows = np.append(-1, text_rows)
        votes = np.array([np.zeros(len(members), int), *(history.get_stances(row)[members] for row in rows[1:])])
        latest_indices = ((votes != 0) * np.arange(len(rows))[:, None]).max(axis=0)
        self.latest_rows, self.latest_votes = rows[latest_indices], votes[latest_indices, np.arange(len(members))]
        days = np.append(0, history.days[rows[1:]])
        # Two votes on one day, such as cloture and passage, are on different questions and are not a switch.
        is_earlier = (days[:, None] >= self.congress_start) & (days[:, None] < days[latest_indices])
        self.switched_rows = np.where(is_earlier & (votes * self.latest_votes < 0), rows[:, None], -1).max(axis=0)
        """The member's last roll call of this Congress with the opposite of their latest vote."""

        is_recent = days > max(day.toordinal() - _MAX_RECENT_DAYS, self.congress_start - 1)
        is_recent &= days >= change_day
        self.is_vote_recent = is_recent[latest_indices]
        chamber_rows = np.intersect1d(rows[is_recent], context.record.rows)
        self.absent_rows = np.full(len(members), -1)
        """The chamber's latest roll call on the text, if it is recent and the member cast no yea or nay."""
        for row in chamber_rows[-1:]:
            self.absent_rows[history.is_listed[row, members] & (history.votes[row, members] == 0)] = row
        current_votes = self.latest_votes * (days[latest_indices] >= self.congress_start)
        self.positions = np.where(current_votes, current_votes, self.has_signed)
        """The member's latest vote in this Congress, or else 1 if `has_signed`."""
        is_changed = status is not None and status.progress.stage in ("resolving differences", "vetoed")
        self.is_committed_signer = self.has_signed & (self.positions > 0) & (not is_changed)
        """`has_signed`, unless they have voted nay, or the bill has come back amended or vetoed."""


def _find_change_day(context: MotionContext, status: BillStatus | None) -> int:
    """The first day, as an ordinal, on which a vote was on the question as it now stands.

    The question changes with a user's text, an amendment by the other chamber or a veto.
    """
    if context.motion.user_text:
        return context.motion.day.toordinal()
    days = [
        event.day.toordinal() + (event.kind != "vetoed")
        for event in (status.events if status else [])
        if event.kind == "vetoed"
        or (event.kind in ("passed", "concurred") and event.is_amended and event.chamber != context.motion.chamber)
    ]
    return max(days, default=0)

"""The sides of the President and the Vice President on a day."""

from datetime import date

from twin.models.datasets.votes import VoteHistory

_NOMINATION_COUNT = 8
_MIN_SHARE_GAP = 0.1


def find_executive_sides(history: VoteHistory, day: date) -> dict[str, int | None]:
    """As `history.get_executive_sides`, but inferred from nominations if no President is on file for `day`."""
    sides = history.get_executive_sides(day)
    if "president" in sides:
        return sides
    return dict.fromkeys(("president", "vice president"), _infer_side(history, day)) | sides


def _infer_side(history: VoteHistory, day: date) -> int | None:
    """The side that voted more for the latest nominees of the presidential term of `day`."""
    year = day.year - (day < date(day.year, 1, 20))
    term_start = date(max(year - (year - 1) % 4, 1), 1, 20)
    rows = history.nomination_rows[history.nomination_rows < history.count_rows_before(day)]
    rows = rows[rows >= history.count_rows_before(term_start)][-_NOMINATION_COUNT:]
    shares = history.yea_shares[rows].sum(axis=0)
    return int(shares.argmax()) if abs(shares[0] - shares[1]) > _MIN_SHARE_GAP else None

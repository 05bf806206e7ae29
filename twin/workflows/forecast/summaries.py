"""Summary types of forecasts, reports and briefs. docs/api.md describes the fields."""

from datetime import date, datetime
from typing import Any, TypedDict, final

from twin.models.forecast.call_list import CallSummary
from twin.models.forecast.highlights import KeyMember, PartyTally
from twin.models.procedure.description import StatusFields
from twin.workflows.member_rows import MemberRow
from twin.workflows.progression.fields import ProgressionFields
from twin.workspace.result import ModelProvenance, Summary

Row = dict[str, Any]


class TallySummary(TypedDict):
    vote_type: str
    count_basis: str
    """Either "support today", or "floor vote" for a count that assumes that the vote has been called."""
    requires: str
    p_pass: float
    yeas: int
    yeas_low: int
    yeas_high: int
    needed: int
    voting: int
    buckets: dict[str, int]
    party_line_yeas: int


class UnmatchedEntry(TypedDict):
    name: str
    position: str
    why: str


class Outcome(TypedDict):
    """A roll call's result, and a forecast's scores on it."""

    rollcall_id: str
    held_on: date
    passed: bool
    yeas: int
    nays: int
    in_interval: bool
    accuracy: float | None
    brier: float | None


class MemberChange(TypedDict):
    bioguide: str
    name: str
    was: float
    now: float


class Changes(TypedDict):
    """The previous forecast of the same vote, and the members whose `p_yea` has changed since."""

    made_at: datetime
    as_of: date
    p_pass: float
    yeas_low: int
    yeas_high: int
    moved: int
    movers: list[MemberChange]


class VoteHeader(ModelProvenance, StatusFields, ProgressionFields):
    bill_id: str | None
    sponsor: MemberRow | None
    cosponsors: int
    state: str
    rollcall_id: str | None
    chamber: str
    amendment: str | None
    """What an amendment does, if the vote is on one. `sponsor` and `cosponsors` are then the amendment's."""


class ForecastSummary(Summary, VoteHeader, TallySummary):
    seats: int
    cloture: TallySummary | None
    calls: CallSummary
    by_party: list[PartyTally]
    """On the vote that the calls are for, or on the replayed one."""
    key_members: list[KeyMember]
    known: int
    is_private: bool
    """Whether any row has a position or an annotation of the user's."""
    known_column: str | None
    unmatched: list[UnmatchedEntry]
    members_without_evidence: int
    changes: Changes | None
    outcome: Outcome | None


class _NoVoteFields(Summary, ModelProvenance, StatusFields, ProgressionFields):
    bill_id: str | None
    state: str
    p_pass: float | None
    yeas_low: None
    yeas_high: None


@final  # lets mypy narrow a union by `"calls" in summary`
class NoVoteSummary(_NoVoteFields):
    """The summary of a bill whose `state` is `not introduced`, `dead`, `enacted`, `passed` or `vetoed`."""


@final
class NoVoteReportSummary(_NoVoteFields):
    path: str | None


@final
class MapSummary(ForecastSummary):
    map: list[Row]
    path: str | None


@final
class BriefSummary(ForecastSummary):
    brief: dict[str, list[Row]]
    """Tables named `rollcalls`, `delegation`, `related` and `allies`."""
    path: str | None


ReportSummary = MapSummary | BriefSummary | NoVoteReportSummary
"""`path` is None until `twin.report` has written the file."""

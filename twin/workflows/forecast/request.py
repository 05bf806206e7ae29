"""Parse and validate the options of a forecast or a report."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypedDict

from ingest.readers.questions import read_text
from twin.errors import TwinError
from twin.models.procedure.amendments import AMENDMENT, REQUESTED_VOTE_TYPES
from twin.models.procedure.motions import CLOTURE_TYPES
from twin.workflows.selection import parse_chamber, parse_date
from twin.workspace.input_files import read_input_file

DEFAULT_MODEL, SUPPORT_MODEL = "whip", "support"
_POSITION_ALIASES = {"yea": "yea", "yes": "yea", "nay": "nay", "no": "nay"}
_CHAMBER_BY_VOTE_TYPE = {"suspension": "house", "proceed": "senate"} | dict.fromkeys(CLOTURE_TYPES, "senate")


class ForecastOptions(TypedDict, total=False):
    congress: int | None
    rollcall: str | None
    text: str | os.PathLike[str] | None
    """Path of a draft or an amendment, or of a text that replaces the bill's summary."""
    sponsor: str | None
    cosponsors: str | Sequence[str]
    chamber: str | None
    vote_type: str | None
    as_of: date | str | None
    model: str


@dataclass(frozen=True)
class ForecastRequest:
    """Validated `ForecastOptions`. `text` is the file's content, not its path."""

    bill: str | None
    congress: int | None
    rollcall: str | None
    text: str | None
    sponsor: str | None
    cosponsors: tuple[str, ...]
    chamber: str | None
    vote_type: str | None
    as_of: date | None
    model: str

    @classmethod
    def from_options(
        cls, bill: str | None, options: ForecastOptions, draft_text: str | None = None
    ) -> "ForecastRequest":
        if unknown := options.keys() - ForecastOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        rollcall, text, sponsor = options.get("rollcall"), options.get("text"), options.get("sponsor")
        cosponsors = options.get("cosponsors") or ()
        if not (bill or rollcall or ((text or draft_text) and sponsor)):
            raise TwinError("Name a bill with --bill or --rollcall, or a draft with --text and --sponsor.")
        chamber, vote_type = _parse_vote_options(options.get("chamber"), options.get("vote_type"))
        if vote_type == AMENDMENT and not (rollcall or (bill and (text or draft_text) and sponsor)):
            raise TwinError("--vote-type amendment needs --bill, --text and --sponsor, or else --rollcall.")
        if cosponsors and not sponsor:
            raise TwinError("--cosponsor needs --sponsor, and is for a draft or an amendment.")
        return cls(
            bill,
            options.get("congress"),
            rollcall,
            read_input_file(read_text, text, "the text") if text else draft_text,
            sponsor,
            (cosponsors,) if isinstance(cosponsors, str) else tuple(cosponsors),
            chamber,
            vote_type,
            parse_date(options.get("as_of")),
            options.get("model", DEFAULT_MODEL),
        )


def parse_want(want: str) -> str:
    if want.lower() not in _POSITION_ALIASES:
        raise TwinError(f"--want is yea or nay, not {want!r}.")
    return _POSITION_ALIASES[want.lower()]


def _parse_vote_options(chamber: str | None, vote_type: str | None) -> tuple[str | None, str | None]:
    """Return both in lower case. A `vote_type` that exists in only one chamber implies `chamber`."""
    chamber, vote_type = parse_chamber(chamber), vote_type and vote_type.lower()
    if vote_type and vote_type not in REQUESTED_VOTE_TYPES:
        raise TwinError(f"There is no vote type {vote_type!r}. Choose from {', '.join(REQUESTED_VOTE_TYPES)}.")
    required_chamber = _CHAMBER_BY_VOTE_TYPE.get(vote_type or "")
    if required_chamber and chamber not in (None, required_chamber):
        raise TwinError(f"Only the {required_chamber.title()} has a vote of type {vote_type}.")
    return chamber or required_chamber, vote_type

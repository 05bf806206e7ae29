"""The values that each enumerated column may hold, and the other spellings of each value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from functools import cache

from ingest.errors import IngestError
from ingest.identifiers.affiliations import CHAMBER_TERMS, PARTY_NAMES, PARTY_TERMS
from ingest.identifiers.states import STATES
from ingest.text.normalization import fold_text


def _normalize_spelling(text: str) -> str:
    return re.sub(r"[\s.,_-]+", "", fold_text(text))


@dataclass(frozen=True)
class Enumeration:
    """`values` maps each normalised spelling to its value; `expected` describes them in errors.

    `parse_other` reads a spelling that is not listed, or returns None to refuse it.
    """

    values: dict[str, str]
    expected: str
    parse_other: Callable[[str], str | None]

    @classmethod
    def from_text(
        cls, text: str, expected: str = "", parse_other: Callable[[str], str | None] = lambda text: None
    ) -> "Enumeration":
        """Parse `text` of the form `Yea: yes, y; Nay`: values, each with its alternative spellings."""
        entries = [re.split("[:,]", entry.strip()) for entry in text.split(";")]
        values = {_normalize_spelling(name): entry[0] for entry in entries for name in entry}
        value_list = ", ".join(entry[0] for entry in entries)
        return cls(values, expected or f"one of {value_list}", parse_other)

    def get_value(self, text: str) -> str | None:
        return self.values.get(_normalize_spelling(text)) or self.parse_other(text.strip())


def _parse_minor_party(text: str) -> str | None:
    """Accept any other party name, as the sources have dozens, except a misspelt or truncated major party."""
    name, major_parties = text.lower(), list(PARTY_NAMES.values())
    is_misspelt = name.isalpha() and (
        get_close_matches(name, major_parties, cutoff=0.75) or any(party.startswith(name) for party in major_parties)
    )
    return text if re.fullmatch(r"[A-Za-z][A-Za-z.' -]+", text) and not is_misspelt else None


def _parse_party_code(text: str) -> str | None:
    """A known party's initial, or a single letter. Other names give None: Reform must not become R."""
    if party := ENUMERATIONS["party"].values.get(_normalize_spelling(text)):
        return party[0]
    return text.upper() if re.fullmatch("[A-Za-z]", text) else None


def _parse_fraction(text: str) -> str | None:
    fraction = Fraction(text.replace(" ", "")) if re.fullmatch(r"\d ?/ ?[1-9]", text) else 0
    return str(fraction) if Fraction(1, 2) <= fraction < 1 else None


def _parse_result_phrase(text: str) -> str | None:
    """Accept `text` if it contains an outcome. The chambers include the question: `Motion to Table Agreed to`."""
    outcomes = "agreed to|passed|adopted|confirmed|invoked|overridden|sustained|well taken|germane"
    return text if re.search(rf"(?i)\b({outcomes}|guilty|failed|rejected|defeated)\b", text) else None


def _parse_live_pair(text: str) -> str | None:
    return "Present, Giving Live Pair" if text.lower() == "present, giving live pair" else None


_YEA_OR_NAY = """Yea: yes, y, yeas, yay, for, in favor, favor, support, supports, pro, true;
    Nay: n, nays, against, oppose, opposes, opposed, con, false"""
_STATE_SPELLINGS = ";".join(f"{code}: {name}" for name, code in STATES.items())

ENUMERATIONS = {
    "chamber": Enumeration.from_text(
        f"""house: {",".join(CHAMBER_TERMS["house"])}, h, house of representatives, us house,
            us house of representatives;
        senate: {",".join(CHAMBER_TERMS["senate"])}, s, us senate""",
        "house or senate",
    ),
    "chamber_or_president": Enumeration.from_text("house; senate; president"),
    "office": Enumeration.from_text("president: prez; vice president: viceprez, vp"),
    "party": Enumeration.from_text(
        f"""Democrat: {",".join(PARTY_TERMS["d"])}, democratic party, dfl, democratic farmer labor;
        Republican: {",".join(PARTY_TERMS["r"])}, rep, republican party;
        Independent: {",".join(PARTY_TERMS["i"])}, id, independent democrat, unaffiliated;
        Libertarian: l, lib""",
        "a party such as Democrat or Republican",
        _parse_minor_party,
    ),
    "party_code": Enumeration({}, "a party's letter such as D, R or I", _parse_party_code),
    # DK, OL and PI are former territories; ZZ is the synthetic legislature's state.
    "state": Enumeration.from_text(
        f"{_STATE_SPELLINGS}; VI: us virgin islands; DC: washington dc; DK; OL; PI; ZZ", "a state such as ME"
    ),
    # The House Clerk writes Aye and No in a recorded vote.
    "position": Enumeration.from_text(
        f"""{_YEA_OR_NAY}; Aye: ayes; No: noes; Present: p, abstain, abstained, abstention;
        Not Voting: nv, absent, excused, did not vote, didn't vote, not voted, missed;
        Guilty; Not Guilty""",
        "Yea, Nay, Present or Not Voting",
        _parse_live_pair,
    ),
    "vp_vote": Enumeration.from_text(f"{_YEA_OR_NAY}; Yea: aye; Nay: no", "Yea or Nay"),
    "category": Enumeration.from_text(
        """passage: on passage, final passage;
        passage-suspension: suspension; passage-part; amendment; cloture; nomination; treaty;
        veto-override: override; recommit; procedural: procedure; quorum; leadership;
        impeachment; conviction; unknown: other"""
    ),
    "platform": Enumeration.from_text("x: twitter; bluesky: bsky"),
    "account_type": Enumeration.from_text("office: official; campaign; personal"),
    "relation": Enumeration.from_text(
        """identical: identical bill; related: related bill; procedurally-related; related document;
        rule; ruled-by; supersedes; superseded-by; included-in; includes; amends; amended-by;
        companion: companion bill, companion measure; text similarities; contained in public law;
        public law contains the text; unknown"""
    ),
    "threshold": Enumeration.from_text(
        """1/2: majority, simple majority, 50%; 2/3: two thirds;
        3/5: three fifths, 60%, 60 votes; QUORUM""",
        "a fraction such as 1/2, 3/5 or 2/3",
        _parse_fraction,
    ),
    "result": Enumeration.from_text(
        """Passed: pass, passes, carried, approved, yes, true; Agreed to: agreed;
        Failed: fail, fails, failure, lost, did not pass, disagreed to, no, false;
        Rejected: reject""",
        "a result such as Passed, Failed, Agreed to or Rejected",
        _parse_result_phrase,
    ),
}


@cache
def normalize_value(kind: str, text: str | None) -> str | None:
    """`text` as a value of `ENUMERATIONS[kind]`, or None if blank. Raises IngestError."""
    if not (text and text.strip()):
        return None
    if (value := ENUMERATIONS[kind].get_value(text)) is None:
        raise IngestError(f"the {kind} {text[:60]!r} is not {ENUMERATIONS[kind].expected}")
    return value

"""The normalized words and phrases that describe a member: names, nicknames and seats."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from nicknames import NickNamer

from ingest.identifiers.affiliations import CHAMBER_TERMS, PARTY_TERMS
from ingest.identifiers.states import ABBREVIATIONS, STATES
from ingest.tables.batches import Row
from ingest.text.normalization import normalize_text

SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
_STATE_NAMES = {code.lower(): name for name, code in STATES.items()}
SEAT_TERMS = {*STATES, *_STATE_NAMES, *ABBREVIATIONS.values()}.union(*CHAMBER_TERMS.values(), *PARTY_TERMS.values())
"""Terms that mean a state, chamber or party, whoever else has them as a name."""
_STOP_WORDS = {"of", "from", "the", "us", "u s"}
_load_nicknames = cache(NickNamer)


@dataclass(frozen=True)
class MemberNames:
    """Normalized words. `aliases` are inferred forms of `given_names`, such as Tom for Thomas."""

    full_name: str
    surname: list[str]
    given_names: set[str]
    middle_names: list[str]
    suffixes: set[str]
    aliases: set[str]

    def build_terms(self, given_names: set[str]) -> set[str]:
        """A name that is also in `SEAT_TERMS` (Al, Virginia, R.) counts only beside the surname."""
        surname = " ".join(self.surname)
        return {
            *(self.full_name, surname, surname.replace(" ", ""), *self.suffixes),
            *({*self.surname, *given_names} - SEAT_TERMS),
            *(f"{name} {surname}" for name in given_names & SEAT_TERMS),
            *(f"{surname} {name}" for name in given_names & SEAT_TERMS),
        }


def parse_names(member: Row, handles: Iterable[str]) -> MemberNames:
    """`member` is a row of the members table, and `handles` are that member's account names."""
    surname, first, middle, nickname, suffix, full_name = (
        normalize_text(member[column] or "").split()
        for column in ("last_name", "first_name", "middle_name", "nickname", "suffix", "full_name")
    )
    given_names = {*first, *nickname, *full_name[:1]} | {w for w in full_name if len(w) > 1}
    if len(initials := [word for word in first if len(word) == 1]) > 1:
        given_names.add("".join(initials))
    elif initials:
        given_names |= {word for word in middle if len(word) > 1}
    given_names -= {*surname, *SUFFIXES} - {*first}
    nicknames = _load_nicknames()
    aliases = {
        normalize_text(alias)
        for name in given_names
        for alias in nicknames.nicknames_of(name) | nicknames.canonicals_of(name)
    }
    # A handle such as RepLouCorrea holds the name that the member goes by.
    pattern = re.compile(rf"([A-Z][a-z]+)_?(?i:{''.join(surname)})")
    aliases |= {name.lower() for handle in handles for name in pattern.findall(handle)} - SEAT_TERMS
    return MemberNames(
        " ".join(full_name or first + surname),
        surname,
        given_names,
        middle + [word for word in full_name[1:] if word not in {*surname, *SUFFIXES}],
        {*suffix, *full_name} & SUFFIXES,
        aliases - given_names,
    )


def build_seat_terms(term: Row) -> set[str]:
    """The state, chamber, party and district in `term`, a row of the terms table."""
    state, district = (term["state"] or "").lower(), term["district"]
    terms = {state, _STATE_NAMES.get(state, ""), *CHAMBER_TERMS[term["chamber"]], *_STOP_WORDS}
    terms.add(ABBREVIATIONS.get(state.upper(), ""))
    party = normalize_text(term["party"] or "")
    terms |= {party, party[:1], *PARTY_TERMS.get(party[:1], ())}
    if district is not None:
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < district < 14 else district % 10, "th")
        numbers = {str(district), f"{district:02}"}
        terms |= {*numbers, *(state + number for number in numbers), "district"}
        terms |= {f"{district}{suffix}"} if district > 0 else {"at large", f"{state} al"}
    return terms - {""}

"""Resolve what people type (`Tom Carper`, `Smith (R-NJ)`, `@handle`, `Maine`) to members."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from functools import cache

from ingest.identifiers.affiliations import CHAMBER_TERMS, PARTY_NAMES, PARTY_TERMS
from ingest.identifiers.member_terms import SEAT_TERMS, SUFFIXES, MemberNames, build_seat_terms, parse_names
from ingest.identifiers.names import split_name
from ingest.tables.batches import Row
from ingest.text.normalization import normalize_text

_HONORIFICS = re.compile(r"^(?:(?:the|hon|honorable|mr|mrs|ms|miss|dr|del|speaker|leader|chair\w*) )+")
_PARTY_LETTER = re.compile(r"(?<=[(\[])[DRI]\b(?!\.)|\b[DRI](?=[-–/][A-Z]{2}\b)", re.IGNORECASE)


class MemberResolver:
    """Built from the rows of the members, terms and accounts tables. Results are bioguide ids."""

    def __init__(self, members: list[Row], terms: list[Row], accounts: list[Row]) -> None:
        self.members = {member["bioguide"]: member for member in members}
        self.terms = defaultdict[str, list[Row]](list)
        for term in sorted(terms, key=lambda term: term["starts_on"]):
            self.terms[term["bioguide"]].append(term)
        self._handles = defaultdict[str, list[str]](list)
        for account in accounts:
            self._handles[account["bioguide"]].append(account["handle"])
        self._by_surname = defaultdict[str, set[str]](set)
        for bioguide, member in self.members.items():
            surname = normalize_text(member["last_name"])
            for word in (*surname.split(), surname.replace(" ", "")):
                self._by_surname[word].add(bioguide)
        self._get_names = cache(lambda bioguide: parse_names(self.members[bioguide], self._handles[bioguide]))

    def resolve_query(self, query: str, seat: str = "") -> list[str]:
        """The members that best match `query`, which is a bioguide id, a name or a handle.

        `seat` holds additional terms, such as a state, that a name must also match.
        """
        query = query.strip()
        if query.upper() in self.members:
            return [query.upper()]
        handle = query.lower().lstrip("@")
        return ([] if query.startswith("@") else self.resolve_name(f"{query} {seat}")) or [
            bioguide for bioguide in self.members if handle in map(str.lower, self._handles[bioguide])
        ]

    def resolve_name(
        self, query: str, is_candidate: Callable[[str], bool] = bool, full_name: bool = False
    ) -> list[str]:
        """The candidates that best match `query`. It must contain their surname and only their terms.

        With `full_name`, it must also contain a given name or an initial.
        """
        words = _parse_query(query)
        candidates = {bioguide for word in words for bioguide in self._by_surname.get(word, ())}
        costs = {
            bioguide: cost
            for bioguide in sorted(filter(is_candidate, candidates))
            if (cost := self._compute_cost(bioguide, words, full_name)) is not None
        }
        return [bioguide for bioguide, cost in costs.items() if cost == min(costs.values())]

    def search_members(self, query: str) -> list[str]:
        """All members that match `query` by any part of a name, a seat, a handle or an id."""
        if not (text := " ".join(_parse_query(query))):
            return []
        terms = {
            bioguide: sort_terms({*self.build_terms(bioguide), *map(normalize_text, self._handles[bioguide])})
            for bioguide in self.members
        }
        text_without_titles = " ".join(split_name(text)) or text
        return filter_by_terms(text, terms) or self.resolve_query(query) or filter_by_terms(text_without_titles, terms)

    def suggest_members(self, query: str) -> list[str]:
        """The members whose surname is similar to a word of `query`."""
        words = _parse_query(query)
        surnames = {name for w in words for name in get_close_matches(w, self._by_surname, 3, 0.8)}
        return sorted({bioguide for surname in surnames for bioguide in self._by_surname[surname]})

    def build_terms(self, bioguide: str, as_of: date | None = None) -> list[str]:
        """Search terms, longest first, for the seat last held by `as_of`, or for all seats."""
        names, terms = self._get_names(bioguide), self.terms[bioguide]
        if as_of:
            terms = [term for term in terms if term["starts_on"] <= as_of][-1:] or terms[:1]
        name_terms = names.build_terms(names.given_names | names.aliases)
        return sort_terms(name_terms.union([bioguide.lower()], *map(build_seat_terms, terms)))

    def _compute_cost(self, bioguide: str, words: list[str], full_name: bool) -> int | None:
        """The match cost of `words` against the member's names: 0 is an exact match, and None is no match."""
        names, terms = self._get_names(bioguide), self.terms[bioguide]
        given_names = names.given_names | {name[0] for name in names.given_names}
        # A shortened given name, such as Kat for Katriel.
        prefixes = {w for w in words if w[2:] and any(n.startswith(w) for n in names.given_names)}
        aliases = given_names | names.aliases | prefixes - {*names.surname}
        if full_name and not aliases & {*words}:
            return None
        seat_terms = set[str]().union(*map(build_seat_terms, terms))
        # People write Rep. for a senator, the caucus for the party, and a suffix that is not filed.
        tolerated_terms = SUFFIXES.union(
            *CHAMBER_TERMS.values(), *(PARTY_TERMS.get((term["caucus"] or "")[:1].lower(), ()) for term in terms)
        )
        has_surname = {*names.surname} <= {*words} or "".join(names.surname) in words
        for cost, (accepted_names, extra_terms) in enumerate(
            [(given_names, set()), (aliases, set()), (aliases, tolerated_terms)]
        ):
            all_terms = sort_terms(names.build_terms(accepted_names) | seat_terms | extra_terms)
            texts = (words, _remove_middle_names(words, names, accepted_names, cost == 2))
            if any(not _remove_terms(" ".join(text), all_terms) for text in texts):
                # Jackson is not Jackson Lee while there is a Jackson.
                return 2 * cost + (not has_surname)
        return None


def filter_by_terms(query: str, terms: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys whose terms make up all of `query`, or else all but the start of one more term.

    Each key's terms are longest first. The whip sheet's script applies the same rule.
    """
    text = normalize_text(query)
    remainders = {key: _remove_terms(text, terms[key]) for key in terms}
    return [key for key in terms if not remainders[key]] or [
        key for key in terms if any(term.startswith(remainders[key]) for term in terms[key])
    ]


def sort_terms(terms: Iterable[str]) -> list[str]:
    return sorted(terms, key=lambda term: (-len(term), term))


def _parse_query(query: str) -> list[str]:
    """The letter in `(R)` or `R-NJ` is spelled out as a party, so that it is not an initial."""
    query = _PARTY_LETTER.sub(lambda letter: PARTY_NAMES[letter[0].lower()], query)
    return list(dict.fromkeys(_HONORIFICS.sub("", normalize_text(query)).split()))


def _remove_terms(text: str, terms: Sequence[str]) -> str:
    text = f" {text} "
    for term in terms:
        text = text.replace(f" {term} ", " ", 1)
    return text.strip()


def _remove_middle_names(
    words: list[str], names: MemberNames, given_names: set[str], allow_unlisted: bool
) -> list[str]:
    """Drop the words after a given name that fit a middle name on file.

    With `allow_unlisted`, any fits if none is on file. A word is matched to an initial only before
    the surname, or `Lee M. Zeldin` would be a Mike Z. Lee.
    """
    remaining_words = list[str]()
    for index, word in enumerate(words):
        is_middle_name = any(name.startswith(word) for name in names.middle_names)
        if len(word) == 1 or (word not in SEAT_TERMS and {*words[index:]} & {*names.surname}):
            is_middle_name |= word[0] in names.middle_names
            is_middle_name |= allow_unlisted and not names.middle_names
        if word in names.surname or not (is_middle_name and given_names & {*remaining_words[-1:]}):
            remaining_words.append(word)
    return remaining_words

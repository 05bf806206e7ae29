"""The groups of members that one row of a whip count can stand for: a party, its caucus or its leaders."""

import re
from collections.abc import Mapping, Sequence

from ingest.identifiers.affiliations import CHAMBER_TERMS
from ingest.tables.enumerations import ENUMERATIONS
from ingest.text.normalization import normalize_text
from twin.phrases import format_party_adjective
from twin.store.snapshot import Member

_TOP_ROLE = re.compile(r"(?:Leader|Whip|Speaker of the House|(?:Caucus|Conference) Chair)$")
_FILLER_WORDS = {"all", "every", "other", "others", "the", "rest", "of", "remaining", "whole", "party", "members", "in"}
_KIND_WORDS = {"leaders": "leaders", "leadership": "leaders", "caucus": "caucus", "conference": "caucus"}


def build_groups(members: Sequence[Member], chamber: str, roles: Mapping[str, str]) -> dict[str, list[str]]:
    """Return the bioguides of each group by its name. Where two groups share a member, the later one is narrower.

    `roles` has the leadership roles by bioguide. A caucus includes the independents who sit with it.
    """
    groups: dict[str, list[str]] = {}
    for kind in ("caucus", "party", "leaders"):
        for member in sorted(members, key=lambda member: member.side):
            party = member.party if kind == "party" else member.side
            if party and (kind != "leaders" or _TOP_ROLE.search(roles.get(member.bioguide, ""))):
                groups.setdefault(_format_group_name(chamber, party, kind), []).append(member.bioguide)
    return groups


def parse_group_name(name: str, hints: str, members: Sequence[Member], chamber: str) -> str | None:
    """Return the canonical name of a group such as `GOP leadership`, or None if `name` is not a group's.

    `hints` supplies the party where `name` has none, as in `All others`.
    """
    words = normalize_text(name).split()
    kinds = {_KIND_WORDS[word] for word in words if word in _KIND_WORDS}
    chambers = {key for key, terms in CHAMBER_TERMS.items() for word in words if word in terms - {"rep"}}
    ignored_words = {*_FILLER_WORDS, *_KIND_WORDS, *CHAMBER_TERMS["house"] - {"rep"}, *CHAMBER_TERMS["senate"]}
    party_text = " ".join(word for word in words if word not in ignored_words) or normalize_text(hints)
    parties = {normalize_text(party): party for member in members if (party := member.party)}
    parties |= ENUMERATIONS["party"].values
    if not words or not (party := parties.get(party_text) or parties.get(party_text.removesuffix("s"))):
        return None
    return _format_group_name(min(chambers, default=chamber), party, max(kinds, default="party"))


def _format_group_name(chamber: str, party: str, kind: str) -> str:
    return f"{chamber.title()} " + (f"{party}s" if kind == "party" else f"{format_party_adjective(party)} {kind}")

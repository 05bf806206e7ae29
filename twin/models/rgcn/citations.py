"""The citation network: which members name which in their speeches."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.identifiers.names import split_name
from ingest.identifiers.states import STATES
from twin.models.datasets.members import MemberIndex

_ROLES = {"chair", "chairman", "chairwoman", "ranking", "member", "leader", "speaker", "miss"}
_ROLES |= {"colleague", "friend"}
_FROM_STATE = re.compile(r"from (?:the )?(.+) \((.*)")


def build_citation_edges(mentions: pa.Table, member_index: MemberIndex, day: int) -> np.ndarray:
    """(2, edge_count): speakers and the members sitting on `day` whom they named. Ambiguous names are dropped.

    A surname alone means a member of the speaker's chamber, unless the title says otherwise.
    """
    terms = member_index.terms.take(member_index.get_term_rows(day)).to_pylist()
    by_surname = defaultdict[str, list[int]](list)
    for member in np.flatnonzero(member_index.get_seats(day).is_sitting).tolist():
        for word in split_name(terms[member]["last_name"])[:1]:
            by_surname[word].append(member)

    @cache
    def resolve_name(mention: str, chamber: str) -> int:
        state_match = _FROM_STATE.match(mention)
        state = STATES.get(state_match[1].lower()) if state_match else None
        words = split_name(re.sub(r"['’]s\b", "", state_match[2] if state_match else mention))
        words = [word for word in words if word not in _ROLES and len(word) > 1]
        if title := re.search(r"Senator|Representative|Congress", mention):
            chamber = "senate" if title[0] == "Senator" else "house"
        matches = {
            member
            for index, word in enumerate(words)
            for member in by_surname.get(word, ())
            if _matches_name(terms[member], words[:index], words[index:], chamber)
            and state in (None, terms[member]["state"])
        }
        return matches.pop() if len(matches) == 1 else -1

    speakers = member_index.get_indices(mentions["bioguide"]).tolist()
    edges = {
        (speaker, resolve_name(mention, terms[speaker]["chamber"]))
        for speaker, mention in zip(speakers, mentions["naming"].to_pylist(), strict=True)
        if speaker >= 0
    }
    return np.array(sorted(edge for edge in edges if edge[1] not in (-1, edge[0])), int).reshape(-1, 2).T


def _matches_name(term: dict[str, Any], given_names: list[str], surname: list[str], chamber: str) -> bool:
    if surname != split_name(term["last_name"]):
        return False
    first_names = split_name(f"{term['first_name'] or ''} {term['nickname'] or ''}")
    # Comparing three letters matches Chris to Christopher.
    return any(given_names[0][:3] == name[:3] for name in first_names) if given_names else term["chamber"] == chamber

"""Speaker elections, the only roll calls whose positions and result are candidates' names."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ingest.identifiers.names import split_name
from ingest.tables.enumerations import ENUMERATIONS

ELECTION_QUESTION = r"^(On )?(the )?Election of "
_DECISIVE_POSITIONS = pa.array(["Yea", "Aye", "Nay", "No", "Guilty", "Not Guilty"])


def is_candidate_name(text: str) -> bool:
    """Whether `text` is capitalised and has only the characters of a name, as in `Johnson (LA)`."""
    return bool(re.fullmatch(r"(?:[^\W\d_]|[ .,'’()-]){2,}", text)) and text[0].isupper()


def find_misplaced_candidates(rows: pa.Table, column: str) -> pa.ChunkedArray:
    """Mask of the rows whose `column`, position or result, is a name outside an election.

    A table of votes has no category: there an election is a House roll call with no yea or nay.
    """
    if column == "result":
        is_election = pc.or_kleene(
            pc.equal(rows["category"], "leadership"),
            pc.match_substring_regex(rows["question"], ELECTION_QUESTION, ignore_case=True),
        )
    else:
        ids = rows["rollcall_id"]
        decided_ids = pc.unique(ids.filter(pc.is_in(rows[column], _DECISIVE_POSITIONS)))
        is_election = pc.and_not(pc.starts_with(ids, "h"), pc.is_in(ids, decided_ids))
    return pc.and_not(_find_candidates(rows, column), is_election.fill_null(False))


def find_unknown_candidates(votes: pa.Table, surnames: Iterable[str]) -> pa.ChunkedArray:
    """Mask of the `votes` for a name in a roll call where no name has one of `surnames`."""
    is_candidate = _find_candidates(votes, "position")
    candidates = votes.filter(is_candidate).select(["rollcall_id", "position"]).to_pylist()
    surname_words = {word for name in surnames for word in split_name(name)} if candidates else set()
    election_ids = {
        vote["rollcall_id"]
        for vote in candidates
        if not surname_words or surname_words.intersection(split_name(vote["position"]))
    }
    return pc.and_not(is_candidate, pc.is_in(votes["rollcall_id"], pa.array(election_ids, pa.string())))


def _find_candidates(rows: pa.Table, column: str) -> pa.ChunkedArray:
    values = pc.unique(rows[column]).drop_null().to_pylist()
    names = [value for value in values if ENUMERATIONS[column].get_value(value) is None]
    return pc.is_in(rows[column], pa.array(names, pa.string()))

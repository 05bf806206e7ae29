"""Parse the common spellings of a bill id."""

import re

_TYPE = r"(?P<type>HCONRES|SCONRES|HJRES|SJRES|HRES|SRES|HR|S)"
_CONGRESS = r"(?P<congress>\d{2,3})(?:ST|ND|RD|TH)?(?:-?CONG(?:RESS)?)?"
_SPELLINGS = (
    re.compile(rf"{_CONGRESS}-?{_TYPE}-?(?P<number>\d{{1,5}})"),
    re.compile(rf"{_TYPE}-?(?P<number>\d{{1,5}})(?:-{_CONGRESS})?"),
)


def parse_bill_id(spelling: str) -> tuple[int | None, str] | None:
    """`H.R. 1319` gives (None, "HR-1319"), `hr1319-117` (117, "HR-1319"), anything else None."""
    compact = re.sub(r"(?<=[A-Z])-(?=[A-Z])", "", re.sub(r"[\W_]+", "-", spelling.upper()))
    for pattern in _SPELLINGS:
        if match := pattern.fullmatch(compact.strip("-")):
            congress = int(match["congress"]) if match["congress"] else None
            return congress, f"{match['type']}-{int(match['number'])}"
    return None

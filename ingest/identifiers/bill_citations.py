"""Format a bill id as Congress cites it, and as the address of its page."""

_MAX_REAL_CONGRESS = 200
# By bill type: its citation, and its path segment on congress.gov.
_TYPE_NAMES = {
    "HR": ("H.R.", "house-bill"),
    "HRES": ("H.Res.", "house-resolution"),
    "HJRES": ("H.J.Res.", "house-joint-resolution"),
    "HCONRES": ("H.Con.Res.", "house-concurrent-resolution"),
    "S": ("S.", "senate-bill"),
    "SRES": ("S.Res.", "senate-resolution"),
    "SJRES": ("S.J.Res.", "senate-joint-resolution"),
    "SCONRES": ("S.Con.Res.", "senate-concurrent-resolution"),
}


def format_bill_number(bill_id: str) -> str:
    """`117-HR-1319` gives "H.R. 1319"."""
    _, bill_type, number = bill_id.split("-")
    return f"{_TYPE_NAMES[bill_type][0] if bill_type in _TYPE_NAMES else bill_type} {number}"


def build_bill_url(bill_id: str) -> str | None:
    """The bill's page on congress.gov, or None for a synthetic bill."""
    congress, bill_type, number = bill_id.split("-")
    if int(congress) > _MAX_REAL_CONGRESS or bill_type not in _TYPE_NAMES:
        return None
    segment = _TYPE_NAMES[bill_type][1]
    return f"https://www.congress.gov/bill/{format_ordinal(int(congress))}-congress/{segment}/{number}"


def format_ordinal(number: int) -> str:
    suffix = "th" if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"

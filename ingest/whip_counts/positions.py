"""Parse free-text whip count positions, and classify column headings."""

import re

from ingest.text.normalization import normalize_text

CHECK_MARKS, CROSS_MARKS = "✓✔✅☑√👍", "✗✘✕✖❌❎☒👎"
MINUS_SIGNS = "-–—\N{MINUS SIGN}"
_YES = r"y|yes|yea|yeah|aye|for|in favou?r|support(?:s|ers?|ive|ing)?|pro|co ?sponsors?|true"
_NO = r"n|no|nay|against|oppos(?:e|es|ed|ing|ition)|opponents?|con|false"
_NEGATION = r"(?:(?:does|do|will|can|is) )?not|doesnt|dont|wont|cant|cannot"
_SOFT = r"(?:undecided (?:but )?)?(?:lean(?:s|ing)?(?: towards?)?|likely|probabl[ey]|soft|l)"
_FIRM = r"(?:firm|hard|strong|solid|definite|confirmed|committed|public)(?:ly)?"
_UNSURE = r"u|und|undecided|unsure|maybe|uncommitted|toss ?up|swing|on the fence|neutral|not sure|unknown"
_CONDITION = (
    r"conditional\w*.*|(?:but )?(?:only )?(?:if|provided|as long as) .+|with .*(?:amendment|change|condition)s?"
)
_BILL_NUMBER = r"(?:h ?r|[hs](?: ?j| ?con)? ?res|s) ?\d+"
_BILL = rf"(?:the |this |our )?(?:bill|it|measure|legislation|resolution|passage|{_BILL_NUMBER})"
_SPELLINGS = {
    "yes": rf"(?:{_FIRM} )?(?:{_YES})(?: {_FIRM}| yes)?",
    "no": rf"(?:{_FIRM} )?(?:{_NO})(?: {_FIRM}| no)?|(?:{_NEGATION}) (?!y$|yes$)(?:{_YES})",
    "lean yes": rf"{_SOFT} ?(?:{_YES})|(?:{_YES}) {_SOFT}",
    "lean no": rf"{_SOFT} ?(?:{_NO})|(?:{_NO}) {_SOFT}|(?:unlikely|{_SOFT} not) (?:{_YES})",
    "undecided": rf"(?:{_UNSURE})(?: (?:or )?(?:{_UNSURE}))?",
    "conditional yes": rf"conditional(?:ly)?(?: (?:{_YES}))?|(?:{_SOFT} )?(?:{_YES})(?: {_BILL})? (?:{_CONDITION})",
    "absent": r"(?:(?:likely|probably) )?(?:be )?(?:absent|away|excused|not voting|miss(?:ing)?(?: the)? vote)",
}
_SYMBOLS = {"?": "undecided", "+/-": "undecided", "±": "undecided", "+": "yes", "y-": "lean yes"}
_MARK_WORDS = str.maketrans(dict.fromkeys(CHECK_MARKS, " yes ") | dict.fromkeys(CROSS_MARKS, " no "))
_NO_DATA = r"|unknown|tbd|na|n a|not contacted|no (?:response|answer|comment|position)"
_ROW_NUMBER_HEADINGS = ("no.", "№", "nº", "n°")
# "Will vote yes on the bill" is "yes". "No vote" and "voted no" are left as they are.
_FILLER = re.compile(
    rf"\b(?:(?:will|would|plans to|to|is a|is) (?!not)(?=\w)(?:vote )?|vot(?:e|es|ing) )"
    rf"| (?:(?:to|on|of) )?{_BILL}$"
)
_DATE = re.compile(r"\b\d{1,4}([/.-])\d{1,2}(?:\1\d{2,4})?\b(?: \d\d:\d\d:\d\d)?")
_CALENDAR_WORDS = (
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|today|(?:week|round) \d+"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d+(?:st|nd|rd|th)?(?: \d{4})?"
)
_POSITION_WORDS = (
    r"positions?|stances?|stands?|votes?|whip|count|status|answer|lean(?:s|ing)?|commitment|cloture"
    rf"|{_CALENDAR_WORDS}|{_BILL}|(?!.*\bco ?sponsor)(?:{_YES}|{_NO}|{_UNSURE})|.* act(?: of \d+)?"
)
_MODIFIER_WORDS = (
    r"where|how|do|does|will|they|their|our|my|the|on|of|as|or|s|current|latest|final|updated?"
    r"|expected|predicted|projected|likely|stated|public|private|floor|member|members|senators?"
)
_POSITION_HEADING = re.compile(
    rf"(?:(?:{_MODIFIER_WORDS}) )*(?:{_POSITION_WORDS}) "
    rf"(?:(?:{_POSITION_WORDS}|{_MODIFIER_WORDS}) )*"
)
_OTHER_HEADING = re.compile(
    r"\b(?:last|prior|previous\w*|past|old|voted|notes?|comments?|asks?|(?:co ?)?sponsor\w*"
    r"|contact\w*|called|emailed|met|meeting|briefed|signed|request\w*|(?<!act of )(?:19|20)\d\d)\b"
)


def parse_position(raw_text: str) -> str | None:
    """A key of `_SPELLINGS`, or None if `raw_text` is blank or not recognised."""
    symbol = re.sub(f"[{MINUS_SIGNS}]", "-", "".join(raw_text.lower().split())).replace("yes", "y")
    if symbol in _SYMBOLS:
        return _SYMBOLS[symbol]
    # "N-" is a weak no to some offices and a strong one to others.
    if len(raw_text) > 200 or re.fullmatch(r"no?[+-]", symbol) or is_blank(raw_text):
        return None
    text = _FILLER.sub("", _normalize_cell(re.sub(r"\(\d+\)|^[1-5] ?[-–.)(] ?(?=[A-Za-z])", "", raw_text)))
    position = next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text)), None)
    # A question mark weakens yes or no to a lean.
    return f"lean {position}" if position in ("yes", "no") and "?" in raw_text else position


def is_blank(cell: str) -> bool:
    """Whether `cell` is empty or a placeholder, such as `-`, `TBD` or `no response`."""
    return bool(re.fullmatch(_NO_DATA, " ".join(re.findall(r"[^\s\-–—_./☐]+", cell.lower()))))


def parse_boolean(cell: str) -> bool | None:
    """True or False for a Boolean `cell` (Yes, N, TRUE, a check mark or a cross), or else None."""
    text = "" if "?" in cell or "-" in cell else _normalize_cell(cell)
    return True if text in ("y", "yes", "true") else False if text in ("n", "no", "false") else None


def parse_heading(heading: str) -> str | None:
    """The position that a Yes below `heading` stands for, if the heading names exactly one."""
    if heading.strip().lower() in _ROW_NUMBER_HEADINGS:
        return None
    if position := parse_position(heading.replace("?", "").strip() or heading):
        return position
    text = _normalize_cell(heading)
    if re.search(rf"\b(?:{_YES})\b", text) and re.search(rf"\b(?:{_NO})\b", text):
        return None if re.search(r"/|\bor\b", heading) else "no"
    negations = re.findall(rf"\b(?:{_NO}|{_NEGATION}|block\w*|kill\w*|filibuster\w*)\b", text)
    return "no" if len(negations) == 1 else None


def is_position_heading(heading: str) -> bool:
    """Whether `heading` says that its column holds positions: `Stance`, `Oppose?`, `7/19`."""
    text = _normalize_cell(_DATE.sub(" today ", heading))
    is_known = parse_position(heading) or _POSITION_HEADING.fullmatch(f"{text} ")
    return bool(is_known) and heading.strip().lower() not in _ROW_NUMBER_HEADINGS and not is_other_heading(heading)


def mentions_position(heading: str) -> bool:
    """Whether `heading` could be another version of the count: `Vote after amendment`."""
    has_keyword = re.search(r"(?i)\b(?:position|stance|vote|whip|revised|updated?)\b", heading)
    return bool(has_keyword) and not is_other_heading(heading)


def is_ambiguous_heading(heading: str) -> bool:
    """Whether a negative word in `heading` could be part of a title, as in `No Surprises Act`."""
    text = _normalize_cell(heading)
    return "act" in text.split() and parse_heading(heading) == "no" and not text.startswith("oppos")


def is_other_heading(heading: str) -> bool:
    """Whether `heading` names notes, outreach or an earlier vote."""
    return bool(_OTHER_HEADING.search(re.sub(f"{_CALENDAR_WORDS}|{_BILL_NUMBER}", "", _normalize_cell(heading))))


def _normalize_cell(text: str) -> str:
    """`normalize_text` of `text` without dates, and with check marks and crosses as `yes` and `no`."""
    return normalize_text(_DATE.sub("", text).translate(_MARK_WORDS))

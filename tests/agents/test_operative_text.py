"""The sentence of a draft that the reader is given."""

import pytest

from agents.operative_text import extract_operative_text

PREAMBLE = """A BILL
To protect ferry service, and for other purposes.

    Be it enacted by the Senate and House of Representatives of the
United States of America in Congress assembled,

SECTION 1. SHORT TITLE.
    This Act may be cited as the ``Save Our Ferries Act''.
SEC. 2. FINDINGS.
    Every island must have a ferry.
SEC. 3. FERRIES.
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Save Our Ferries Act\nThis bill abolishes ferry grants.", "Abolish ferry grants"),
        ("Save our ferries\nBans ferries. Sells the docks.", "Bans ferries. Sells the docks"),
        ("We are growers. We have suffered. Our proposal would repeal the mandate.", "Repeal the mandate"),
        ("A bill to amend title 46, United States Code, to tax ferries.", "Tax ferries"),
        (
            "Whereas ferries sink: Now, therefore, be it\nResolved, That Congress condemns them.",
            "Congress condemns them",
        ),
        (
            "At the end of the bill, add the following:\nNo funds may be used for docks.",
            "No funds may be used for docks",
        ),
        (
            f"{PREAMBLE}(a) Report.--DOT shall report on ferry service.\n(b) End.--All ferry \ngrants are ended.",
            "All ferry grants are ended",
        ),
        (f"{PREAMBLE}Section 5 (46 U.S.C. 101) is amended by striking ``2020''.", "Protect ferry service"),
        ("Ferry Act", "Ferry Act"),
    ],
)
def test_titles_and_boilerplate_are_skipped(text, expected):
    assert extract_operative_text(text) == expected


def test_a_long_sentence_is_truncated():
    assert 250 < len(extract_operative_text("This bill funds " + "ferries and " * 5000)) <= 280

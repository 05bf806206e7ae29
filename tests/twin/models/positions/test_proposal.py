import pytest

from twin.models.positions.measures import format_purpose
from twin.models.positions.proposal import Proposal, format_reader_question, parse_proposal


@pytest.mark.parametrize(
    "question",
    ["What is your plan for housing?", "Senator, why did you vote no?", "Tell me about guns", "Your views on trade"],
)
def test_open_questions_are_recognized(question):
    assert parse_proposal(question).is_open


@pytest.mark.parametrize(
    "question",
    ["Repeal the estate tax", "When prices rise, should wages follow?", "Have the Navy run the ferries"],
)
def test_proposals_are_kept_as_written(question):
    assert parse_proposal(question) == Proposal(question, 1)
    assert not parse_proposal(question).is_retrospective
    assert not parse_proposal(question).is_belief


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the border secure?", True),
        ("Do you believe that tariffs raise prices?", True),
        ("Social Security is a Ponzi scheme.", True),
        ("Is it time to end the embargo?", False),
        ("Are existing penalties enough?", False),
        ("Are you for a carbon tax?", False),
        ("Do you think we should ban TikTok?", False),
        ("Deport immigrants who are convicted of fraud", False),
    ],
)
def test_a_belief_is_distinguished_from_a_proposal(question, expected):
    assert parse_proposal(question).is_belief == expected


@pytest.mark.parametrize(
    ("text", "descriptions", "expected"),
    [
        ("Legalize weed.", ["to decriminalize cannabis"], "Should Congress legalize weed (cannabis)?"),
        ("Should we keep the ACA?", [], "Should we keep the ACA (Affordable Care Act)?"),
        ("Should we keep the ACA?", ["to repeal the ACA"], "Should we keep the ACA?"),
        ("Tax on ferries", [], "Tax on ferries"),
    ],
)
def test_the_reader_gets_a_question_with_the_names_that_the_measures_use(text, descriptions, expected):
    assert format_reader_question(text, descriptions) == expected


@pytest.mark.parametrize("opening", ["Do you oppose", "Are you against", "Would you vote against"])
def test_opposition_becomes_support_with_a_negative_sign(opening):
    assert parse_proposal(f"{opening} a carbon tax?") == Proposal("Do you support a carbon tax?", -1)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("A bill to amend title 18, United States Code, to ban ferries, and for other purposes.", "to ban ferries"),
        ("Recognizing the ferry.", "recognizing the ferry"),
        (
            "Providing for congressional disapproval under chapter 8 of title 5, United States Code, of the rule"
            ' submitted by the Coast Guard relating to "Ferry Speeds".',
            'to overturn the rule of the Coast Guard on "Ferry Speeds"',
        ),
    ],
)
def test_a_title_is_shortened_to_its_purpose(title, expected):
    assert format_purpose(title) == expected

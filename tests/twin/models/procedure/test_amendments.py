"""An amendment's purpose and sponsor, from the stored record."""

import pytest

from twin.models.procedure.amendments import find_house_sponsor, find_senate_sponsor, normalize_purpose

DEBATE = "DEBATE - The Committee of the Whole proceeded with 10 minutes of debate on the {} amendment No. {}."
POSTPONED = "POSTPONED PROCEEDINGS - At the conclusion of debate on the {} amendment, the Chair put the question."


@pytest.mark.parametrize(
    "purpose",
    [
        "Amendment sought to abolish the tax. Also, the amendment sought to fund ferries.",
        "Amendment abolishes the tax.",
        "An amendment numbered 4 printed in Part B of House Report 116-109 to abolish the tax.",
        "To abolish the tax.",
    ],
)
def test_a_normalized_purpose_does_not_reveal_the_outcome(purpose):
    assert normalize_purpose(purpose) == "To abolish the tax."


@pytest.mark.parametrize(
    "purpose", ["", "To improve the bill.", "Amendments en bloc No. 1", "Amendment prohibited it."]
)
def test_an_uninformative_or_past_tense_purpose_is_unusable(purpose):
    assert normalize_purpose(purpose) is None


def test_a_house_sponsor_is_found_only_where_the_actions_match_the_roll_calls():
    actions = [DEBATE.format("Adams", 1), DEBATE.format("Green (TX)", 7), DEBATE.format("Steil", 9)]
    actions += [POSTPONED.format("Green (TX)"), POSTPONED.format("Steil")]
    assert find_house_sponsor(actions, "", 2, [3, 2]) == "Green (TX)"
    assert find_house_sponsor(actions, "", 2, [1, 2, 3]) is None
    assert find_house_sponsor(actions, "An amendment numbered 9 printed in", 3, [1, 2, 3]) == "Steil"


def test_a_senate_sponsor_is_the_member_for_whom_it_was_proposed():
    actions = [
        "S.Amdt.11 Amendment SA 11 proposed by Senator Murray for Senator Van Hollen to Amendment SA 1. To fund.",
        "S.Amdt.1 Amendment SA 1 proposed by Senator Paul. To cut.",
    ]
    assert [find_senate_sponsor(actions, number) for number in (11, 1, 2)] == ["Van Hollen", "Paul", None]

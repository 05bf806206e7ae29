import re

import pytest

from twin.models.evidence.quotes.search_terms import bound_pattern, build_bill_term, extract_terms, split_hashtags
from twin.models.evidence.quotes.subjects import find_other_names


def test_other_names_include_the_other_sides_words():
    assert {"ACA", "Affordable Care Act"} <= set(find_other_names("Repeal Obamacare"))
    assert "Second Amendment" in find_other_names("stricter gun control")


def test_abbreviations_are_case_sensitive():
    assert find_other_names("Abolish ICE") == ["Immigration and Customs Enforcement"]
    assert find_other_names("Who melted the ice?") == []


def test_the_longest_name_is_matched():
    names = find_other_names("Extend the enhanced ACA subsidies")
    assert ("enhanced premium tax credits" in names, "Obamacare" in names) == (True, False)


@pytest.mark.parametrize(
    ("question", "text", "is_match"),
    [
        ("Should Obamacare be repealed?", "#SaveTheACA", True),
        ("Should Obamacare be repealed?", "affordable child care", False),
        ("Should ICE be abolished?", "POLICE on ice", False),
        ("Legalize weed", "Legalize cannabis", True),
        ("Legalize weed", "a noxious weed", False),
        ("Should we finish the wall?", "the border wall", True),
        ("Tax the Wall Street bonuses", "the border wall", False),
        ("Should Congress subsidize ferries?", "subsidized ferry", True),
        ("Should the Raise the Wage Act pass?", "#RaiseTheWageAct", True),
        ("Should the Raise the Wage Act pass?", "raise wages", False),
    ],
)
def test_terms_match_other_names_and_inflections(question, text, is_match):
    terms = extract_terms(question)
    assert terms
    assert all(re.search(bound_pattern(term.pattern), split_hashtags(text)) for term in terms) == is_match


def test_a_bill_number_matches_its_spellings_only():
    pattern = re.compile(bound_pattern(build_bill_term("H.R.", "1").pattern))
    texts = ["H.R. 1", "HR1", "h.r.1", "H.R. 12", "H.Res. 1", "S. 1"]
    assert [bool(pattern.search(text)) for text in texts] == [True, True, True, False, False, False]

import pytest

from twin.models.twins.post_selection import PostDraft, select_posts
from twin.models.twins.post_variants import build_variants, complete_opening

HISTORY = [f"We’re funding harbor {i} and the ferry crews who work there. #Ferries" for i in range(20)]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("We’re funding harb", "We’re funding harbor"),
        ("Thanks to the fer", "Thanks to the ferry"),
        ("Thanks to our zook", "Thanks to our"),
        ("Today is about a f", "Today is about a"),
        ("We’re funding ", "We’re funding"),
    ],
)
def test_an_opening_is_completed_only_from_a_matching_context(opening, expected):
    assert complete_opening(opening, HISTORY) == expected


def test_variants_end_with_a_sentence_or_a_sign_off():
    continuations = [" met Sen. Doe of the U.S. Senate. We spoke about", " voted. It passed!"]
    bodies = ["I met Sen. Doe of the U.S. Senate.", "I voted.", "I voted. It passed!"]
    bodies.append("I met Sen. Doe of the U.S. Senate. It passed!")
    expected = {body + sign_off for body in bodies for sign_off in ("", " #Ferries")}
    assert set(build_variants("I", continuations, HISTORY[:1], set())) == expected
    assert build_variants("I", [" never finish"], HISTORY[:1], set()) == ["I never finish"]


def test_only_invented_tags_are_replaced():
    variants = build_variants("#New:", [" #Fairies and #Piers."], ["On #Docks and #Ferries."], {"#Piers"})
    assert variants == ["#New: #Ferries and #Piers."]


def test_selection_prefers_the_members_wording_and_rejects_a_copy():
    continuations = [
        " funding harbor 3 and the ferry crews who work there.",
        " so thankful, thank you, thank you all so very much, my dear pals.",
        " proud that harbor crews get ferry funding where they work.",
    ]
    posts = select_posts([PostDraft("We're", continuations, [], len(HISTORY))] * 2, HISTORY, seed=0)
    assert posts[0] == "We’re proud that harbor crews get ferry funding where they work."
    assert "harbor 3" not in posts[1]


def test_later_history_and_later_drafts_do_not_change_a_post():
    continuations = [" fund the ferry. Crews need it.", " thank you all. It's #Later."]
    drafts = [PostDraft("We", continuations, HISTORY[:1], count) for count in (10, 15, 20)]
    expected = select_posts(drafts, HISTORY, seed=0)
    later_history = ["We thank you all. It's #Later."] * 200
    later_drafts = [PostDraft("They", continuations, [], 220)]
    assert select_posts(drafts + later_drafts, HISTORY + later_history, seed=0)[:3] == expected

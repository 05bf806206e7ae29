import pytest

from twin.models.evidence.quotes.directions import DirectionClassifier
from twin.models.evidence.quotes.search_terms import extract_terms


def classify_text(question, text, measure_stance=0):
    terms = extract_terms(question)
    return DirectionClassifier(question, terms, [1 / len(terms)] * len(terms)).classify_text(text, measure_stance)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Abolish ICE.", 1),
        ("Enough. #AbolishICE", 1),
        ("It’s past time to abolish Immigration and Customs Enforcement.", 1),
        ("ICE must be abolished.", 1),
        ("I stand with ICE.", -1),
        ("We must not abolish ICE.", -1),
        ("I voted against a bill to defund ICE.", -1),
        ("Democrats want to abolish ICE.", 0),
        ("Their answer? Abolish ICE.", 0),
        ("Abolish ICE. Open the border. That is the radical agenda.", 0),
        ("Protesters chanted: abolish ICE!", 0),
        ("If we abolish ICE, crime will rise.", 0),
        ("Abolishing ICE would be a disaster.", -1),
        ("Defunding ICE would hurt our towns.", -1),
        ("They say abolishing ICE is long overdue.", 0),
        ("Abolishing ICE is long overdue.", 1),
        ("Let me be clear: I will not vote to pack the courts & I will not vote to abolish ICE.", -1),
        ("I have made it crystal clear that I do not support abolishing ICE.", -1),
        ("I have my complaints, but I cannot vote to abolish ICE.", -1),
        ("I have never supported abolishing ICE. But ICE can improve.", -1),
        ("I support ICE. But ICE must change.", 0),
        ("I will vote against any motion to abolish ICE or weaken the border.", -1),
        ("The President must abolish ICE.", 1),
        ("I will fight any attempt to abolish ICE.", -1),
        ("Abolish ICE, crime explodes.", 0),
        ("Their plan would raise taxes; and abolish ICE.", 0),
        ("Her response? Let's abolish ICE.", 0),
        ("We must end ICE raids.", 0),
        ("It's time for ICE to release them.", 0),
        ("We cannot allow ICE, a vital agency, to be cut.", 0),
    ],
)
def test_only_the_members_own_plain_claim_has_a_direction(text, expected):
    assert classify_text("Should ICE be abolished?", text) == expected


@pytest.mark.parametrize(
    ("question", "opposite", "text"),
    [
        ("Should Obamacare be repealed?", "Protect the Affordable Care Act", "We must repeal the ACA."),
        ("Do you support the filibuster?", "Do you oppose the filibuster?", "I will never vote to end the filibuster."),
        ("Raise the minimum wage to $15", "Keep the minimum wage at its current level", "Raise the minimum wage!"),
        ("Should fracking be banned?", "Should Congress lift the ban on fracking?", "We need a fracking ban."),
        ("Extend the ACA subsidies", "Let the ACA subsidies expire", "We can't let the ACA subsidies expire."),
        ("Should the Equality Act become law?", "Reject the Equality Act", "The Senate must pass the #EqualityAct."),
        (
            "Are you for the Green New Deal?",
            "Reject the Green New Deal",
            "I recently voted for the Green New Deal bill.",
        ),
        ("Write Roe into law", "Overturn Roe", "We must codify the protections of Roe."),
        ("Should the Hyde Amendment stay in place?", "Repeal Hyde", "We must protect the Hyde Amendment."),
        ("Should Trump be impeached?", "Do you oppose impeaching Trump?", "I voted to impeach Trump."),
        ("Should Congress expand the Supreme Court?", "Do you oppose court packing?", "We must expand the Court."),
    ],
)
def test_opposite_questions_get_opposite_directions(question, opposite, text):
    assert (classify_text(question, text), classify_text(opposite, text)) == (1, -1)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What do you think about ICE?", "Abolish ICE."),
        ("Should Social Security be privatized?", "We must protect Social Security."),
        ("Should Social Security be expanded?", "We must protect Social Security."),
        ("Raise the minimum wage to $15", "We should raise the minimum wage to $11."),
        ("Should the minimum wage be $7.25?", "We should raise the minimum wage."),
        ("Raise the minimum wage", "The minimum wage is cruel."),
        ("Should Congress raise the debt ceiling?", "We should abolish the debt ceiling."),
        ("Should Congress raise taxes on corporations?", "We must not raise taxes on families to help corporations."),
    ],
)
def test_a_claim_that_does_not_answer_the_question_has_no_direction(question, text):
    assert classify_text(question, text) == 0


def test_a_description_of_an_amendment_takes_the_members_stance_on_it():
    question, text = "Should the US send aid to Ukraine?", "This amendment would cut aid to Ukraine."
    assert [classify_text(question, text, stance) for stance in (-1, 0, 1)] == [1, 0, -1]


def test_a_title_counts_only_without_a_qualifier():
    classifier = DirectionClassifier("Abolish ICE", extract_terms("Abolish ICE"), [1])
    texts = [f"I introduced a bill to abolish ICE{qualifier}." for qualifier in ("", " in courthouses")]
    assert list(map(classifier.classify_title, texts)) == [1, 0]

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.text.own_words import extract_own_words
from retrieval import passages


def extract_words(text, kind="post"):
    return extract_own_words(pa.array([text]), kind)[0].as_py()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @other: Their words", ""),
        ("RT @other Their words QT @third more", ""),
        ("Quite so. https://t.co/x QT @other Their\nwords", "Quite so."),
        ("Thanks for the RT @friend! More soon.", "Thanks for the RT @friend! More soon."),
        ("Roads &amp; bridges\n\n&gt; all https://t.co/x", "Roads & bridges > all"),
        ('The "Ferry Act" and the "Fuel Act" must pass', 'The "Ferry Act" and the "Fuel Act" must pass'),
        ('"Pro" is a word that they like to say a lot, "con" less so', None),
        ("Yes. The mayor says “we cannot go on like this forever.” — Mayor\nI agree.", "Yes.\nI agree."),
        ('"An unclosed quotation that runs to the very end of the post', ""),
    ],
)
def test_post_excludes_retweets_quotations_and_links(text, expected):
    assert extract_words(text) == (text if expected is None else expected)


def test_speech_excludes_quotations_and_inserted_documents():
    speech = (
        "I rise for the ``Ferry Act'' today.\nShe wrote, ``we don't have any way to get home.''\n"
        "I agree.\nI include in the Record a letter from the mayor.\nDear Congress, I object."
    )
    assert extract_words(speech, "speech") == 'I rise for the "Ferry Act" today.\nI agree.'


def test_passages_split_at_sentence_ends_and_cut_markers():
    sentence = "Mr. Speaker, H.R. 1 helps the U.S. Navy and the people of my district. "
    result = passages.split_passages([sentence * 20 + "\nThis comes after a quotation was cut."])
    assert len(result.texts) > 3
    assert all(text.startswith("Mr. Speaker") for text in result.texts[:-1])
    assert result.texts[-1] == "This comes after a quotation was cut."


@given(st.lists(st.text("ab .!\né", max_size=1500), max_size=3))
def test_passage_is_a_bounded_span_of_its_statement(statements):
    result = passages.split_passages(statements)
    for text, i, start, end in zip(result.texts, result.statement_index, result.start, result.end, strict=True):
        assert statements[i][start:end] == text
        assert "\n" not in text
        assert passages.MIN_PASSAGE_LENGTH <= len(text) <= passages.MAX_PASSAGE_LENGTH + 3

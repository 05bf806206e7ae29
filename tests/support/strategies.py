"""Hypothesis strategies that several property tests share."""

from hypothesis import strategies as st

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip)
CASE_CONVERTERS = st.sampled_from([str, str.lower, str.upper, str.title])

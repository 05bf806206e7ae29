"""A search's prefilter never rejects a text that its patterns accept."""

import re

import pytest

from twin.models.evidence.quotes.subjects import list_names
from twin.workflows.search.query import parse_query


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("minimum wage", ["minimum"]),
        ("Obamacare", ["care", "ppaca", "aca"]),
        ("Respect for Marriage Act", ["marriage"]),
        ("H.R. 1319", ["1319"]),
        ("insulin prices", ["ulin"]),
        ('"gas tax" farms', ["tax"]),
        ("risks", []),
    ],
)
def test_prefilter_has_a_literal_of_each_alternative(text, expected):
    assert parse_query(text).prefilter == [f"(?i){literal}" for literal in expected]


def test_prefilter_accepts_every_name_that_the_search_accepts():
    names, accepted_count = sorted(list_names()), 0
    for query in map(parse_query, names[::15]):
        patterns = list(map(re.compile, query.patterns))
        for name in names if query.prefilter else ():
            if all(pattern.search(name) for pattern in patterns):
                assert re.search("|".join(query.prefilter).replace("(?i)", ""), name, re.I), (query.text, name)
                accepted_count += 1
    assert accepted_count > 50

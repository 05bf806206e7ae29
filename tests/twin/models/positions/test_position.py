from datetime import date

import pytest

from twin.models.positions.certainty import is_doubtful, limit_confidence
from twin.models.positions.position import BasisItem, build_position

SIGNATURE = BasisItem(date(2021, 1, 1), "cosponsorship", "Cosponsored H.R. 1", None, 1, "H.R. 1", True)


def build_refusals(*years):
    return [BasisItem(date(year, 6, 1), "post", "I oppose it.", None, -1) for year in years]


@pytest.mark.parametrize(
    ("basis", "expected"),
    [
        (build_refusals(2021), "unclear"),
        (build_refusals(2021, 2022), "lean oppose"),
        ([SIGNATURE, *build_refusals(2021, 2022)], "lean oppose"),
        ([SIGNATURE, *build_refusals(2019, 2020)], "support"),
    ],
)
def test_repeated_statements_outweigh_the_party_and_earlier_facts(basis, expected):
    assert build_position(0.95, basis).stance == expected


def test_a_twin_is_sure_only_with_a_precedent_and_no_contrary_fact():
    inferred, contradicted = build_position(0.97, []), build_position(0.97, [SIGNATURE, *build_refusals(2019)])
    assert (is_doubtful(inferred, True), is_doubtful(inferred, False)) == (False, True)
    assert is_doubtful(contradicted, True)
    assert not is_doubtful(build_position(0.03, build_refusals(2021)), False)
    assert limit_confidence(inferred).stance == "lean support"

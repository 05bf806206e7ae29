import json
import re
from collections import Counter
from datetime import date

import pytest

from ingest.formats.legislators import read_members
from ingest.identifiers.member_resolver import MemberResolver, filter_by_terms
from ingest.identifiers.states import STATES
from tests.support.native import build_legislator
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.user_count import match_entries, read_entries

MEMBERS = [
    build_legislator(1, "Thomas", "Madeup", "DE", "sen"),
    build_legislator(2, "Debra", "Madeup", "NJ", district=4, party="Republican"),
    build_legislator(3, "Virginia", "Madeup-Núñez", "WV", district=1),
    build_legislator(4, "Al", "De La Notreal", "ME", district=2),
    build_legislator(5, "Robert", "Fictional", "VA", district=12),
    build_legislator(6, "Jerrold", "Fictional", "AL", district=7, party="Republican"),
]
ACCOUNT = {"id": {"bioguide": "DEMO006"}, "social": {"twitter": "RepJerryFictional"}}


def build_resolver(records):
    tables = {batch.table: batch.rows.to_pylist() for batch in read_members(records)}
    return MemberResolver(tables["members"], tables["terms"], tables["accounts"])


def join_last_digits(identifiers):
    return "".join(sorted(identifier[-1] for identifier in identifiers))


@pytest.fixture(scope="module")
def resolver():
    return build_resolver([*MEMBERS, ACCOUNT])


@pytest.mark.parametrize(
    ("expected", "queries"),
    [
        ("1", "Tom Madeup|Sen. Madeup|Madeup, Thomas R.|Madeup (D-Del.)|Mr. MADEUP of Delaware"),
        ("1", "T. Madeup|Rep. Tom Madeup Jr.|Madeup Senate|demo001|Madeup DE"),
        ("2", "Deb Madeup|Madeup New Jersey|Madeup [R-NJ-4]|Madeup (R-N.J.)|Madeup NJ-04"),
        ("3", "Virginia Madeup Nunez|Núñez|Madeup-Nunez, Virginia|Madeup West Virginia"),
        ("4", "Al De La Notreal|DeLaNotreal|De La Notreal, Al (ME)|Notreal Maine 2nd district"),
        ("5", "Bob Fictional|Fictional Virginia|Fictional 12th|Fictional (D)"),
        ("6", "Jerry Fictional|Fictional (R)|Fictional AL|@repjerryfictional|RepJerryFictional"),
        ("12", "Madeup"),
        ("", "Tom Fictional|Tom Madeup Texas|Tom Madeup (R)|Thomas|Maine|Madeup T. Stranger|"),
    ],
)
def test_query_resolves_to_exactly_the_matching_members(resolver, expected, queries):
    results = {query: join_last_digits(resolver.resolve_query(query)) for query in queries.split("|")}
    assert results == dict.fromkeys(results, expected)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        *[("Maine", "4"), ("DE", "1"), ("AL", "6"), ("Virginia", "5"), ("west virg", "3")],
        *[("Tom Madeup", "1"), ("Madeup New Jersey", "2"), ("R-NJ", "2"), ("VA-12", "5")],
        *[("Fict", "56"), ("nunez", "3"), ("house republicans", "26"), ("Texas", "")],
    ],
)
def test_search_and_term_filter_return_the_same_members(resolver, query, expected):
    terms = {key: resolver.build_terms(key, date(2024, 1, 1)) for key in resolver.members}
    assert join_last_digits(resolver.search_members(query)) == expected
    assert join_last_digits(filter_by_terms(query, terms)) == expected


def test_search_terms_use_the_seat_held_on_the_as_of_date():
    member = build_legislator(1, "Alder", "Madeup", "ME", years=(2021, 2023))
    member["terms"] += build_legislator(1, "Alder", "Madeup", "ME", "sen", (2023, 2029))["terms"]
    terms = build_resolver([member, ACCOUNT]).build_terms("DEMO001", date(2022, 1, 1))
    assert {"house", "senate"} & {*terms} == {"house"}


def test_whip_count_entries_match_by_nickname_state_and_party(empty, load, tmp_path):
    load(empty, json.dumps(MEMBERS), "members.json")
    (tmp_path / "count.csv").write_text(
        "Name,State,Party,Oppose?\nDeb Madeup,New Jersey,,Yes\nFictional,,R,Yes\n"
        "Fictional,,,Yes\nSen. Madeup,,,Yes\nNotreal,Texas,,Yes\nNunez,W.Va.,,No\n"
    )
    representatives = [
        m for m in Snapshot(empty.store, date(2024, 1, 1)).list_sitting_members() if m.chamber == "house"
    ]
    count = match_entries(empty.store, read_entries(tmp_path / "count.csv"), "house", representatives, {})
    assert (count.positions, count.column) == ({"DEMO002": "no", "DEMO006": "no"}, "Oppose?")
    assert [row["name"] for row in count.unmatched] == ["Fictional", "Sen. Madeup", "Notreal"]
    assert "'Oppose?', where Yes means no" in count.notes[0]


def test_real_member_names_resolve_to_the_correct_id(real_data):
    files = [json.loads(path.read_text()) for path in sorted(real_data.glob("members/*.json"))]
    records = [record for file in files for record in file]
    resolver, outcomes = build_resolver(records), Counter()
    state_names = {code: name for name, code in STATES.items()}
    for record in (record for record in records if "terms" in record):
        bioguide, name, term = record["id"]["bioguide"], record["name"], record["terms"][-1]
        assert bioguide in resolver.resolve_query(f"{name['last']} {state_names[term['state']]}")
        for query in (
            re.sub(r" \(.*", "", record["id"].get("wikipedia") or bioguide),
            f"{name['first']} {name['last']} ({term['party'][0]}-{term['state']})",
        ):
            matches = resolver.resolve_query(query)
            assert bioguide in matches, query
            outcomes[len(matches) == 1] += 1
    assert outcomes[True] > 0.995 * outcomes.total()

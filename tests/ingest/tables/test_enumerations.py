import duckdb
import pyarrow as pa
import pytest

from ingest.errors import IngestError
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import LAYOUTS
from tests.support.store import export_rows
from twin.store.migrations import MIGRATIONS

# (table, column, spelling, value)
SPELLINGS = [
    ("votes", "position", "Yes", "Yea"),
    ("votes", "position", "n", "Nay"),
    ("votes", "position", "AYE", "Aye"),
    ("votes", "position", "absent", "Not Voting"),
    ("votes", "position", "not_voting", "Not Voting"),
    ("votes", "position", "Present, Giving Live Pair", "Present, Giving Live Pair"),
    ("votes", "party", "GOP", "R"),
    ("votes", "party", "DEMOCRATIC", "D"),
    ("terms", "party", "Democratic", "Democrat"),
    ("terms", "party", "Farmer-Labor", "Farmer-Labor"),
    ("terms", "caucus", "R", "Republican"),
    ("terms", "state", "NEW MEXICO", "NM"),
    ("rollcalls", "category", "veto override", "veto-override"),
    ("rollcalls", "requires", "TWO THIRDS", "2/3"),
    ("rollcalls", "result", "Lost", "Failed"),
    ("rollcalls", "result", "Motion to Table Agreed to", "Motion to Table Agreed to"),
    ("rollcalls", "vp_vote", "Aye", "Yea"),
    ("accounts", "platform", "twitter", "x"),
    ("accounts", "account_type", "official", "office"),
    ("related_bills", "relation", "identical bill", "identical"),
]


def coerce_columns(table, **columns):
    return coerce_table(pa.table({"rollcall_id": ["s1-119.2026"]} | columns), LAYOUTS[table])


@pytest.mark.parametrize(
    ("table", "column", "spelling", "expected"),
    [
        *SPELLINGS,
        ("terms", "chamber", "U.S. Senate", "senate"),
        ("terms", "chamber", "Congresswoman", "house"),
        ("rollcalls", "question", "On\xa0Passage", "On Passage"),
    ],
)
def test_known_spelling_is_normalized(table, column, spelling, expected):
    assert coerce_columns(table, **{column: [spelling]})[column].to_pylist() == [expected]


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("votes", "position", "Maybe"),
        ("votes", "position", 1),
        ("votes", "party", "Reform"),
        ("votes", "party", 100),
        ("terms", "party", "Republcan"),
        ("terms", "caucus", "Repub"),
        ("terms", "state", "Mane"),
        ("terms", "chamber", "assembly"),
        ("terms", "senate_class", 4),
        ("rollcalls", "category", "passing"),
        ("rollcalls", "requires", "MOST"),
        ("rollcalls", "requires", "1/0"),
        ("rollcalls", "requires", "3/2"),
        ("rollcalls", "result", "Postponed"),
        ("rollcalls", "vp_vote", "Pretend"),
        ("accounts", "platform", "fax"),
        ("posts", "account_type", "parody"),
        ("related_bills", "relation", "same"),
        ("cosponsors", "is_original", "perhaps"),
        ("executives", "office", "governor"),
    ],
)
def test_unknown_value_error_names_the_column_and_row(table, column, value):
    with pytest.raises(IngestError, match=f"{column} in data row 1 is '{value}'"):
        coerce_columns(table, **{column: [value]})


def test_names_are_positions_and_results_only_in_an_election():
    ids, positions = (["h1-119.2025", "h1-119.2025", "h2-119.2025"], ["Madeup (OR)", "Present", "Yea"])
    assert coerce_columns("votes", rollcall_id=ids, position=positions)[3].to_pylist() == positions
    with pytest.raises(IngestError, match="position in data row 1 is 'Madeup"):
        coerce_columns("votes", rollcall_id=ids[:1] * 3, position=positions)
    election = coerce_columns("rollcalls", category=["leadership"], result=["Madeup"])
    assert election["result"].to_pylist() == ["Madeup"]


def test_votes_spelled_yes_are_stored_as_yeas_and_unknown_words_are_counted(seated, load):
    rows = ["h1-119.2026,DEMO001,Yes", "h1-119.2026,DEMO002,No", "h1-119.2026,DEMO003,Yes"]
    rows += ["h2-119.2026,DEMO001,Oui", "h3-119.2026,DEMO001,Madeup (OR)"]
    report = load(seated, "\n".join(["rollcall_id,bioguide,position", *rows]))
    positions = [vote["position"] for vote in export_rows(seated, "votes")]
    assert positions == ["Yea", "Nay", "Yea", "Madeup (OR)"]
    assert report["why_skipped"] == "a position that is neither a vote nor a candidate for Speaker: 1"


def test_migration_normalizes_stored_values():
    connection = duckdb.connect()
    connection.execute(";".join(step[1] for step in MIGRATIONS[:3]))
    for table, column, spelling, _ in SPELLINGS:
        required = {
            name: "2026-01-01"
            for name, _, nullable, *_ in connection.sql(f"describe {table}").fetchall()
            if nullable == "NO"
        }
        row = required | {column: spelling}
        placeholders = ", ".join("?" * len(row))
        connection.execute(f"insert into {table} ({', '.join(row)}) values ({placeholders})", list(row.values()))
    connection.execute(
        """insert into rollcalls (rollcall_id, chamber, held_at, session_year, number, bill_id,
            question, result, secondhand)
        values ('s1-119.2026', 'senate', '2026-01-01', 2026, 1, '119-HR-1', 'On the Motion: Piers',
            'Motion Agreed to', true)"""
    )
    connection.execute(MIGRATIONS[3][1])
    for table, column, spelling, expected in SPELLINGS:
        values = {value for (value,) in connection.sql(f"select {column} from {table}").fetchall()}
        assert values & {spelling, expected} == {expected}
    assert connection.sql("select category, question from rollcalls where secondhand").fetchall() == [
        ("passage", "On the Motion (Motion to Concur, inferred): Piers")
    ]

import io
import json
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import twin
from tests.support import native
from tests.support.store import export_rows

ID, TIMESTAMP = "1630000000000000001", "2023-03-01 17:00:05"
EXPECTED = (ID, "DEMO001", datetime(2023, 3, 1, 17, 0, 5, tzinfo=UTC), "Ferries for all")


def build_workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def build_parquet(**columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


def export_posts(workspace):
    return [
        (post["id"], post["bioguide"], post["created_at"], post["text"]) for post in export_rows(workspace, "posts")
    ]


NOMIC = {
    "id": ["a", "b"],
    "tweetId": [int(ID), 5],
    "postedAt": [EXPECTED[2]] * 2,
    "text": ["Ferries for all", "null"],
    "twitter_lower": ["demo1"] * 2,
    "name": ["Alder Madeup"] * 2,
    "state": ["ME"] * 2,
}


@pytest.mark.parametrize(
    ("content", "name", "options"),
    [
        (f",Datetime,Tweet Id,Text,Username\n0,{TIMESTAMP},{ID},Ferries for all,@DEMO1\n", "a.csv", {}),
        (f"id|user|created_at|text\n{ID}|701|Wed Mar 01 17:00:05 +0000 2023|Ferries for all", "a.csv", {}),
        (f"id,user,date,text\n{ID},1.34579E+18,{TIMESTAMP},Ferries for all\n", "Demo1.csv", {}),
        (f"id,date,time,tweet\n{ID},2023-03-01,17:00:05,Ferries for all\n", "Demo1.csv", {}),
        (f"Date;Content;URL\n{TIMESTAMP};Ferries for all;https://x.com/Demo1/status/{ID}\n", "a.csv", {}),
        (f'id,date,text,member\n{ID},{TIMESTAMP},Ferries for all,"Rep. Madeup, Alder"\n', "a.csv", {}),
        (f"id,date,text\n{ID},{TIMESTAMP},Ferries for all\n", "Demo2.csv", {"member": "Alder Madeup"}),
        (
            f"Export\n\nid,Sent,Words,text,Who\n{ID},{TIMESTAMP},Ferries for all,other,Demo1\n",
            "a.csv",
            {"columns": {"text": "words", "created_at": "Sent", "screen_name": "Who"}},
        ),
        (json.dumps({"id": int(ID), "date": TIMESTAMP, "content": "Ferries for all"}), "Demo1.jsonl", {}),
        (build_parquet(**NOMIC), "nomic.parquet", {}),
        (build_parquet(**NOMIC | {"twitter_lower": ["unlisted"] * 2}), "nomic.parquet", {}),
        (
            build_workbook(
                [["About these posts"]],
                [
                    ["March"],
                    [],
                    ["Tweet ID", "Date", "Text"],
                    [ID, datetime.fromisoformat(TIMESTAMP), "Ferries for all"],
                ],
            ),
            "Demo1.xlsx",
            {},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_common_table_layouts_produce_the_same_post(seated, load, content, name, options):
    assert load(seated, content, name, **options)["error"] is None
    assert export_posts(seated) == [EXPECTED]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"date,Tweet,Content,user\n{TIMESTAMP},a,b,Demo1\n", "'Tweet' or 'Content' could be its text"),
        (f"date,text\n{TIMESTAMP},Whose?\n", "--member"),
        (f"date,text,user,name\n{TIMESTAMP},Not theirs,stranger,Alder Madeup\n", "(stranger)"),
        (f"date,text,name\n{TIMESTAMP},Which one?,Madeup\n", "(Madeup)"),
        (f"Sent,Words\n{TIMESTAMP},a\n", "Its headings are: Sent, Words"),
        (f"Datetime,Username\n{TIMESTAMP},Demo1\n", "posts, but has no column named text"),
        (f"date,title,text,bioguide\n{TIMESTAMP},News,a,DEMO001\n", "speeches or releases"),
    ],
)
def test_an_ambiguous_table_names_the_cause_and_stores_nothing(seated, load, content, cause):
    assert cause in load(seated, content)["error"]
    assert export_posts(seated) == []


def test_member_option_skips_rows_of_other_accounts(seated, load):
    text = f"date,text,user\n{TIMESTAMP},Mine,Demo1\n{TIMESTAMP},A reply,stranger\n"
    assert load(seated, text, member="DEMO001")["skipped"] == 1


def test_a_row_flagged_as_a_retweet_is_not_the_members_words(seated, load):
    load(seated, f"date,text,is_retweet\n{TIMESTAMP},Theirs,TRUE\n{TIMESTAMP},Mine,FALSE\n", "Demo1.csv")
    statements = seated.store.query_rows("select words from statements order by words")
    assert [row["words"] for row in statements] == ["", "Mine"]


@pytest.mark.parametrize("rounded", [1.63e18, float(ID), "1.63E+18", "1630000000000000000"])
def test_ids_that_a_spreadsheet_rounded_never_merge_posts(seated, load, rounded):
    exact_rows = [[str(int(ID) + n), TIMESTAMP, f"Post {n}"] for n in range(3)]
    rows = [["id", "date", "text"], *exact_rows, [rounded, TIMESTAMP, "One"], [rounded, TIMESTAMP, "Two"]]
    assert load(seated, build_workbook(rows), "Demo1.xlsx")["added"] == 5
    assert [post[0] for post in export_posts(seated)].count(None) == 2
    assert load(seated, build_workbook([rows[0], [rounded, TIMESTAMP, "Post 1"]]), "Demo1.xlsx")["added"] == 0


def test_speeches_of_one_member_need_no_member_column(seated, load):
    options = {"member": "Fictional", "columns": {"spoken_on": "Day"}}
    load(seated, "Day,title,text\n2023-03-01,Ferries,I rise.\n", **options)
    assert [speech["bioguide"] for speech in export_rows(seated, "speeches")] == ["DEMO004"]


def test_import_is_independent_of_member_file_order(empty, tmp_path):
    (tmp_path / "Demo1.csv").write_text(f"id,date,text\n{ID},{TIMESTAMP},Ferries for all\n")
    (tmp_path / "z.json").write_text(json.dumps(native.MEMBERS + native.ACCOUNTS))
    twin.import_files(empty, tmp_path / "Demo1.csv", tmp_path / "z.json")
    assert export_posts(empty) == [EXPECTED]


def test_invalid_column_option_reports_the_cause(cli, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(f"date,text\n{TIMESTAMP},a\n")
    assert "COLUMN=HEADING" in cli("import", path, "--column", "Tweet").output
    assert "column first" in cli("import", path, "--column", "Tweet=text").output
    assert "no heading 'Body'" in cli("import", path, "--column", "text=Body").output
    assert "more than once" in cli("import", path, "--column=Text=a", "--column=text=b").output

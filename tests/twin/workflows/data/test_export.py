"""The joined table of votes."""

import pyarrow.parquet as pq
import pytest

import twin
from tests.support.store import execute_sql


def test_member_votes_have_one_spelling_and_the_party_of_the_day(workspace, tmp_path):
    execute_sql(
        workspace,
        """update members set icpsr = 14000 where bioguide = 'DEMO001';
        update votes set position = case bioguide when 'DEMO001' then 'Aye' when 'DEMO002' then 'No'
            when 'DEMO003' then 'Smith' else 'Not Voting' end;
        insert into terms by name select * replace (date '2024-12-30' as starts_on, 'Independent' as party)
            from terms where bioguide = 'DEMO001'""",
    )
    result = twin.export(workspace, "member_votes", tmp_path / "votes.parquet", congress=[900, 901], chamber="House")
    rows = pq.read_table(tmp_path / "votes.parquet").to_pylist()
    assert [{"row_count": len(rows)}] == workspace.store.query_rows(
        "select count(*) as row_count from votes join rollcalls using (rollcall_id) where chamber = 'house'"
    )
    assert [(row["position"], row["recorded_position"], row["icpsr"]) for row in rows[:4]] == [
        ("yea", "Aye", 14000),
        ("nay", "No", None),
        ("other", "Smith", None),
        ("not voting", "Not Voting", None),
    ]
    assert {row["party"] for row in rows} == {"Harbor", "Prairie"}
    assert "No such vote of Congress 901" in result.summary["notes"][-2]
    assert twin.export(workspace, "member_votes", tmp_path / "none.csv", congress=901).summary["rows"] == 0
    with pytest.raises(twin.TwinError, match="filter only the table member_votes"):
        twin.export(workspace, "posts", tmp_path / "posts.csv", chamber="house")


def test_forecast_rows_name_their_bill_date_and_district(workspace):
    execute_sql(workspace, "update terms set district = 7 where bioguide = 'DEMO001'")
    result = twin.forecast(workspace, "900-HR-1", chamber="house")
    row = result.rows[0]
    assert (row["bill_id"], str(row["as_of"]), row["district"]) == ("900-HR-1", result.summary["as_of"], 7)

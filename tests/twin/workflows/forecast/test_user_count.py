"""Groups, scales, absences and annotations in a user's whip count."""

import pytest

import twin
from ingest.synthetic.legislature import BILL_ID
from ingest.whip_counts.annotations import Annotation
from tests.support import archives
from tests.support.store import execute_sql
from twin.models.forecast.groups import build_groups, parse_group_name
from twin.render.whip_csv import build_whip_csv
from twin.store.snapshot import Member
from twin.workflows.forecast.user_count import KNOWN_COLUMNS

MEMBERS = [
    Member("D1", "", "senate", "NY", "Democrat", "Democrat", True),
    Member("I1", "", "senate", "VT", "Independent", "Democrat", True),
    Member("R1", "", "senate", "KY", "Republican", "Republican", True),
    Member("R2", "", "senate", "IA", "Republican", "Republican", True),
]


@pytest.mark.parametrize(
    ("name", "hints", "expected"),
    [
        ("All Democrats", "", ["D1"]),
        ("Democratic caucus", "", ["D1", "I1"]),
        ("Independents", "", ["I1"]),
        ("All other Senate Republicans", "", ["R1", "R2"]),
        ("All others", "(R)", ["R1", "R2"]),
        ("GOP leadership", "", ["R1"]),
        ("House Republicans", "", None),
        ("Moderate Republicans", "", None),
        ("Republicans TX", "", None),
        ("Nobody", "(R)", None),
        ("Leadership", "", None),
    ],
)
def test_group_name_selects_its_members(name, hints, expected):
    groups = build_groups(MEMBERS, "senate", {"R1": "Senate Minority Leader", "R2": "Senate Conference Vice Chair"})
    assert groups.get(parse_group_name(name, hints, MEMBERS, "senate")) == expected


def test_member_overrides_leaders_and_party_and_the_sheet_reads_back(workspace, tmp_path):
    execute_sql(
        workspace, "insert into leaders values ('DEMO044', 'senate', 'Senate Minority Whip', '2024-01-01', null)"
    )
    workspace.private.save_marks(BILL_ID, {"DEMO050": "yes"}, {"DEMO041": Annotation("=secret()", "Jo", "7/19")})
    (path := tmp_path / "count.csv").write_text(
        "Name,Position,Notes\nDEMO042,absent,surgery\nPrairie leaders,lean yes,\nAll Prairie,no,per the whip\n"
        "DEMO046,Yes if amended,\nDEMO048,mumbled,"
    )
    result = twin.forecast(workspace, BILL_ID, known=path, marks=True)
    rows = {int(row["bioguide"][-2:]): row for row in result.rows}
    assert {number: (row["known"], row["known_note"]) for number, row in rows.items() if row["party"] == "Prairie"} == {
        42: ("absent", "surgery"),
        44: ("lean yes", None),
        46: ("conditional yes", "Yes if amended"),
        48: (None, None),
        50: ("yes", None),
        52: ("no", "per the whip"),
    }
    assert (rows[42]["p_absent"], rows[42]["call"], rows[46]["p_yea"]) == (1, None, 0.7)
    assert (rows[52]["known_group"], sum(party["absent"] for party in result.summary["by_party"])) == (
        "Senate Prairies",
        1,
    )
    assert b"secret" not in build_whip_csv(result, private=False)
    path.write_bytes(content := build_whip_csv(result, private=True))
    assert b"'=secret()" in content
    columns = [name for name in KNOWN_COLUMNS if name != "known_group"]
    assert twin.forecast(workspace, BILL_ID, known=path).table.select(columns) == result.table.select(columns)


def test_members_with_one_group_position_are_called_in_the_order_of_their_forecasts(workspace):
    def list_calls(**options):
        rows = [row for row in twin.forecast(workspace, BILL_ID, **options).rows if row["call"] == "win"]
        return [row["bioguide"] for row in sorted(rows, key=lambda row: row["call_rank"])]

    expected = list_calls()
    assert list_calls(known={"All Prairie": "lean no"}) == expected != sorted(expected)


def test_assumed_scale_that_contradicts_the_forecast_is_refused(workspace):
    known = {row["bioguide"]: 5 if row["p_yea"] > 0.5 else 1 for row in twin.forecast(workspace, BILL_ID).rows}
    with pytest.raises(twin.TwinError, match="may run the other way"):
        twin.forecast(workspace, BILL_ID, known=known)
    rows = twin.forecast(workspace, BILL_ID, known=known, known_scale="5=yes").rows
    assert [row["known"] for row in rows] == ["yes" if value == 5 else "no" for value in known.values()]


@pytest.mark.parametrize("release", ["0.4.0-private", "0.6.0"])
def test_earlier_private_file_takes_annotations_and_deletes_them(tmp_path, release):
    private = archives.unpack_workspace(archives.ARCHIVE_DIRECTORY / f"{release}.tar.xz", tmp_path).private
    private.save_marks(BILL_ID, {}, {"DEMO042": Annotation("aardvark")})
    assert (private.load_marks(BILL_ID), len(private.load_drafts())) == ({"DEMO042": "lean yes"}, 1)
    private.set_mark(BILL_ID, "DEMO042", None)
    assert (private.load_annotations(BILL_ID), private.count_marks()[BILL_ID]) == ({"DEMO042": ("aardvark", "", "")}, 1)
    private.delete_marks(BILL_ID)
    assert b"aardvark" not in private.path.read_bytes()

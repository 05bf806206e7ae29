import io
from datetime import datetime

import openpyxl
import pytest

import twin
from ingest.errors import IngestError
from ingest.whip_counts.positions import parse_position
from ingest.whip_counts.reader import read_count
from twin.workflows.forecast.user_count import read_entries


@pytest.fixture
def read_positions(tmp_path):
    """`Name=position` of each entry of a file whose lines are separated by ` / `."""

    def read_file(content, column=None, file_name="count.csv"):
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        (tmp_path / file_name).write_bytes(data)
        return ", ".join(f"{e.name}={e.position}" for e in read_count(tmp_path / file_name, column))

    return read_file


def build_workbook(*sheets):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("position", "spellings"),
    [
        ("yes", "Y|YEA|Yes!|firm yes|Supports|Co-sponsor|✓|✔️|👍|+|Y+|Yes ✅|Supports H.R. 77"),
        ("yes", "Will vote yes|Supports the bill|voting for it|Yes (confirmed 7/19)|is a yes"),
        ("no", "n|Nay|OPPOSED|hard no|❌|Opposed to H.R. 77|Opposes the bill|votes against"),
        ("no", "Will not support|doesn’t support it|won't vote for the bill|not in favor"),
        ("lean yes", "Lean Yes|leaning yea|likely yes|yes?|LY|yes (lean)|Y-|likely to support"),
        ("lean yes", "Undecided, leaning yes"),
        ("lean no", "lean-no|Leaning against|no?|unlikely to support|probably not supportive"),
        ("conditional yes", "Yes if amended|Conditional|conditional yes|Supports the bill, but only if paid for"),
        ("conditional yes", "Yes (conditional)|yes with an amendment|will vote yes as long as it is offset"),
        ("absent", "Absent|will be absent|Not voting|will miss the vote|excused"),
        ("lean no", "4 - Lean no|4 (lean no)"),
        ("undecided", "Undecided|?|maybe|toss-up|+/-|Undecided or unknown|not sure"),
        (None, "lean|not yes|3|no response|not opposed|Y/N|N/A|N-|X|no objection|No vote|-|"),
        (None, "voted no|No unless amended|Yes → No|Supports repeal|Opposes the filibuster|not a no"),
    ],
)
def test_free_text_positions_are_parsed(position, spellings):
    assert [spelling for spelling in spellings.split("|") if parse_position(spelling) != position] == []


@pytest.mark.parametrize(
    "content",
    [
        "name,position / Alder,yes / Birch,no",
        "Alder,Y /  / Birch,nay",
        "Alder: yes / Birch: no",
        "Our count / 1,Alder,yes / 2,Birch,no",
        "\ufeffWhip count\r\nCount\tLast\tCalled\r\nyes\tAlder\tno\r\nN\tBirch\tyes\r\n",
        "No.;Senator;Vote;Notes / 1;Alder;Aye; / 2;Birch;no;call, again / 3;Elm;;",
        "Senator,Contacted,Where they stand / Alder,No,Supports the bill / Birch,Yes,Opposes it",
        "Senator,Contacted,Jo's read / Alder,No,Supports / Birch,Yes,Opposes",
        "Name,Vote requested,Position / Alder,No,Yes / Birch,Yes,No",
        "Name,Last vote,Stance / Alder,Nay,Yes / Birch,Yea,No",
        "Name,2019 vote,H.R. 77 / Alder,Nay,Yes / Birch,Yea,No",
        "Name,Contact status,Island Ferries Act / Alder,No,Yes / Birch,Yes,No",
        "Name,Cosponsor?,Supports bill? / Alder,No,Yes / Birch,No,No",
        "Name,Position,Notes / Alder,Yes,Opposed / Birch,No,Supports it",
        "Name,Position,Stance / Alder,Chair,Yes / Birch,Ranking member,No",
        "Name,Monday,Friday / Alder,yes, / Birch,no,",
        "Name,July 19 2022 / Alder,yes / Birch,no",
        "Name,Vote on S. 2019 / Alder,yes / Birch,no",
        "Name,Support/Oppose / Alder,Support / Birch,Oppose",
        "Name,Vote (Y/N) / Alder,Y / Birch,N",
        "Name,Position / Alder,+ / Birch,-",
        "Name,Position / Alder,✓ / Birch,❌ / Elm,-",
        "Name,Yes,No,Undecided / Alder,X,, / Birch,,x, / Elm,,,",
        "Name,Contacted,For,Against / Alder,X,✓, / Birch,X,,✓",
        "Name,Support?,Oppose? / Alder,Yes,No / Birch,No,Yes",
        "Name,Yes,No / Alder,✅,❌ / Birch,❌,✅",
        "Name,Yes,No / Alder,✅, / Birch,,❌",
        "Name,Yea,Nay / Alder,TRUE,FALSE / Birch,FALSE,TRUE / Elm,FALSE,FALSE",
        "No.,Name,Yes,No / 1,Alder,1,0 / 2,Birch,0,1",
        "№,Name,Position / 1,Alder,yes / 2,Birch,no",
        "Nº,Name,Yes,No / 1,Alder,1,0 / 2,Birch,0,1",
        ",Yes,No / Alder,X, / Birch,,X",
        "Yes (1),Undecided (0),No (1) / Alder,,Birch",
        "Supporters,Opponents,Notes / Alder,Birch,call again",
        "Our count / YES / Alder /  / NO: / Birch",
        "Name,Vote,,Name,Vote / Alder,yes,,Birch,no",
        "Harbor / Name,Vote,Called / Alder,yes,no / Prairie / Name,Called,Vote / Birch,yes,no",
        "Solon,Reached,Position / Alder,no,yes / Birch,yes,no",
        "Senator,Alder,yes / Senator,Birch,no",
        "Name,Party,Position / Alder,Dem,yes / Birch,Rep,no",
        "Role,Member,Stance / Chair,Alder,yes / Member,Birch,no",
        "Yes,No,Whip / Alder,Birch,Jo",
        "Solon,Yes,No / Alder,X, / Birch,,X",
        "Name,Contacted,Whip count / Alder,no,1 / Birch,yes,5",
        "Name,Position,Score / Alder,yes,5 / Birch,no,1",
        "Name,Support (5 = strong support) / Alder,5 / Birch,1",
        "Key: 1 = no and 5 = yes / Name,Rating / Alder,5.0 / Birch,1.0",
        "Name,Score / Alder,5 / Birch,1 / 1 = Oppose, / 5 = Support,",
        "Name,Position / Alder,yes / Birch,no" + " / ," * 20_000,
    ],
    ids=lambda content: ascii(content[:50]),
)
def test_every_layout_gives_the_same_count(read_positions, content):
    assert read_positions(content) == "Alder=yes, Birch=no"


def test_only_sheets_with_positions_are_read(read_positions, tmp_path):
    content = build_workbook(
        [["Member", "Contacted"], ["Alder", "No"]],
        [["Title"], [], ["First", "Last", "Stance"], ["Alder", "Madeup", "Lean no"]],
    )
    assert read_positions(content, file_name="a.xlsx") == "Alder Madeup=lean no"
    assert read_count(tmp_path / "a.xlsx")[0].note == (
        "Positions were read from the column 'Stance'. 1 other table(s) in the file had no such column."
    )


@pytest.mark.parametrize(
    "heading", ["Oppose", "Opposed?", "Against", "No", "Voting no?", "Opposes H.R. 77", "Not supporting"]
)
@pytest.mark.parametrize(("checked", "unchecked"), [("Yes", "No"), ("TRUE", "FALSE"), ("✓", "❌")])
def test_negative_heading_is_not_parsed_as_support(read_positions, heading, checked, unchecked):
    content = f"Name,{heading} / Alder,{unchecked} / Birch,{checked} / Cedar,{checked} / Elm,lean yes"
    assert read_positions(content) == "Birch=no, Cedar=no, Elm=None"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name,Oppose / Alder,X / Birch,", "Alder=no"),
        ("Name,Undecided? / Alder,Yes / Birch,No", "Alder=undecided"),
        ("Name,Yes,No / Alder,X,X / Birch,,X / Elm,X,", "Alder=None, Birch=no, Elm=yes"),
        ("Name,Yes,No / Alder,?, / Birch,,X / Elm,X,", "Alder=None, Birch=no, Elm=yes"),
        ("Name,Position / Alder,X / Birch,yes", "Alder=None, Birch=yes"),
    ],
)
def test_ambiguous_row_has_no_position(read_positions, content, expected):
    assert read_positions(content) == expected


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("name,Monday,Friday / Alder,yes,no", "either 'Monday' or 'Friday'.*--known-column"),
        ("name,7/18,Position 7/19,2022-07-20 / Alder,yes,no,no", "'7/18' or 'Position 7/19' or"),
        ("name,Position,After lunch / Alder,yes,lean no", "'Position' or 'After lunch'"),
        ("name,Position,Yes,No / Alder,yes,,X", "'Position' or 'Yes'/'No'"),
        ("name,Yes,No,Yes,No / Alder,X,,,X", "could hold the positions"),
        ("Alder,yes,no / Birch,no,no", "either column 2 or column 3"),
        ("name,Contacted / Alder,yes", "If 'Contacted' does, name it with --known-column"),
        ("name,Up in 2026 / Alder,yes", "If 'Up in 2026' does"),
        ("name,Vote in 2019 / Alder,Yea", "If 'Vote in 2019' does"),
        ("name,Not opposed / Alder,yes", "If 'Not opposed' does"),
        ("name,Contacted,Position / Alder,yes,", "If 'Contacted' does"),
        ("name,Whip count / Alder,1 / Birch,7", "or a scale of 1 to 5"),
        ("name,Score (1=yes; 3=no) / Alder,1 / Birch,3", "legend .1 = yes, 3 = no. is not a scale"),
        ("name,Support / Alder,1 / Birch,5 / Elm,1", "can run either way. Give --known-scale"),
        ("name,Vote,Vote after amendment / Alder,yes,no", "'Vote' or 'Vote after amendment'"),
        ("name,No Tolls Act / Alder,yes", "could mean support or opposition"),
        ("name,Sponsored the Pier Act / Alder,yes", "If 'Sponsored the Pier Act' does"),
        ("name,Tier / Alder,3", "no column of positions"),
        ("Solon,Oppose / Alder,No / Birch,Yes", "'Oppose' could be a heading"),
        ('name,vote / "Alder,yes / Birch,no', "quotation mark"),
        ("1,yes / 2,no", "no column of names"),
        ("", "no column of positions"),
        ("Name,State,Position", "no column of positions"),
        ("Alder,yes / " * 5001, "over 5,000 rows"),
    ],
    ids=lambda value: value[:40],
)
def test_ambiguous_file_error_names_the_cause(read_positions, content, expected_message):
    with pytest.raises(IngestError, match=expected_message):
        read_positions(content)


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("name,Monday,Friday / Alder,yes,no", "friday", "Alder=no"),
        ("name,Vote,Vote / Alder,yes,no", "3", "Alder=no"),
        ("Alder,yes,no / Birch,no,no", "column 2", "Alder=yes, Birch=no"),
        ("name,Gettable / Alder,yes", "Gettable", "Alder=yes"),
        ("name,Will block it / Alder,yes / Birch,no", "Will block it", "Alder=no"),
        ("name,Called,Vote / Alder, Jr.,yes,no / Birch,yes,no", "Vote", "Alder=None, Birch=no"),
        ("name,Position,Yes,No / Alder,yes,,X", "Yes", "Alder=no"),
    ],
)
def test_requested_column_is_read(read_positions, content, column, expected):
    assert read_positions(content, column) == expected


@pytest.mark.parametrize(
    ("content", "column", "expected_message"),
    [
        ("name,Monday / Alder,yes", "Friday", "no column 'Friday'.*It has: 'Monday'"),
        ("name,Vote,Vote / Alder,yes,no", "Vote", "columns 2 and 3"),
        ("name,Score / Alder,10", "Score", "or a scale of 1 to 5"),
    ],
)
def test_invalid_requested_column_raises_without_fallback(read_positions, content, column, expected_message):
    with pytest.raises(IngestError, match=expected_message):
        read_positions(content, column)


def test_scale_direction_is_stated_or_reported_as_assumed(tmp_path):
    (path := tmp_path / "count.csv").write_text("Name,Score\nA,1\nB,2\nC,3\nD,4\nE,5\nF,absent")
    expected = ["yes", "lean yes", "undecided", "lean no", "no"]
    assumed, stated = read_count(path), read_count(path, scale="5=yes")
    assert [entry.position for entry in assumed] == [*expected, "absent"]
    assert [entry.position for entry in stated] == [*expected[::-1], "absent"]
    assert (assumed[0].is_scale_assumed, stated[0].is_scale_assumed) == (True, False)
    assert "assuming that 1 is yes" in assumed[0].note


def test_annotations_are_read_with_or_without_a_position(tmp_path):
    rows = [["Alder", "Yes if paid for", "call again", "Jo", datetime(2022, 7, 19)], ["Birch", "", "'=1+1"], ["Elm"]]
    content = build_workbook([["Name", "Position", "Notes", "Source", "Last contact"], *rows])
    (path := tmp_path / "count.xlsx").write_bytes(content)
    assert [(entry.position, *entry.annotation) for entry in read_count(path)] == [
        ("conditional yes", "Yes if paid for; call again", "Jo", "2022-07-19"),
        (None, "=1+1", "", ""),
    ]


def test_column_option_without_a_file_is_rejected():
    with pytest.raises(twin.TwinError, match="Give the file with --known"):
        read_entries(None, "Friday")

"""The memo's content, and its three formats."""

import html
import re

import docx
import pytest

import twin
from ingest.synthetic.legislature import BILL_ID
from tests.support.store import execute_sql
from twin.models.forecast.highlights import select_key_members, select_unexpected_voters
from twin.render.memo.content import build_memo


def build_row(bioguide, call=None, call_rank=None, p_cross=0.0, leadership_role=None):
    return dict(locals())


def test_every_format_has_the_same_text_and_markup_stays_text(workspace, tmp_path):
    execute_sql(workspace, "update bills set official_title = 'To fund [a](b) <i>ferry</i> | *now*' || chr(11)")
    for suffix in ("html", "md", "docx"):
        result = twin.report(workspace, BILL_ID, out=tmp_path / f"memo.{suffix}")
    memo, markdown = build_memo(result), (tmp_path / "memo.md").read_text()
    document = docx.Document(str(tmp_path / "memo.docx"))
    documents = (
        html.unescape((tmp_path / "memo.html").read_text()),
        re.sub(r"\\(.)", r"\1", markdown),
        "\n".join(paragraph.text for paragraph in document.paragraphs),
    )
    texts = [paragraph.text for section in memo.sections for paragraph in section.paragraphs + section.items]
    assert [text for text in (memo.conclusion, *texts) for content in documents if text not in content] == []
    assert r"To fund \[a\](b) \<i\>ferry\</i\> \| \*now\*" in markdown
    table = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    assert table == memo.sections[2].table
    assert sum(int(cell) for row in table[1:-1] for cell in row[1:]) == len(result.rows)
    with pytest.raises(twin.TwinError, match="html for a meeting brief"):
        twin.report(workspace, BILL_ID, member="DEMO041", out=tmp_path / "brief.docx")


def test_replay_reports_the_recorded_vote(workspace):
    sql = "select rollcall_id from rollcalls where bill_id = $id and chamber = 'house' and category = 'passage'"
    rollcall = workspace.store.query_rows(sql, id=BILL_ID)[0]
    result = twin.forecast(workspace, rollcall=rollcall["rollcall_id"])
    memo, votes = build_memo(result), result.table["vote"].to_pylist()
    assert memo.conclusion.endswith(f"with {votes.count('yea')} yeas and {votes.count('nay')} nays.")
    assert memo.sections[0].heading == "Where it stood before the vote"
    assert memo.sections[2].table[-1][:3] == ["Total", str(votes.count("yea")), str(votes.count("nay"))]
    assert "against most of their party" in memo.sections[3].items[0].text


@pytest.mark.parametrize(
    ("awaits_scheduling", "expected"),
    [
        (True, ["chair=chair", "speaker=scheduler", "first=win", "second=win", "waverer=hold"]),
        (False, ["chair=chair", "first=win", "second=win", "third=win", "waverer=hold"]),
    ],
)
def test_key_members_are_those_who_schedule_and_those_in_doubt(awaits_scheduling, expected):
    rows = [
        build_row("speaker", leadership_role="Speaker of the House"),
        build_row("chair", "hold", 1, 0.3),
        build_row("lost", "hold", 2, 0.95),
        build_row("waverer", "hold", 3, 0.4),
        build_row("won", "win", 1, 0.97),
        *(build_row(name, "win", rank, 0.3) for rank, name in enumerate(("first", "second", "third", "fourth"), 2)),
    ]
    calls = {"committees": [{"chair": {"bioguide": "chair"}}, {"chair": None}], "needed_from_other_party": 3}
    assert [f"{m['bioguide']}={m['role']}" for m in select_key_members(rows, calls, awaits_scheduling)] == expected


def test_defectors_precede_other_unexpected_votes():
    votes = {"a": ("yea", 0.9), "b": ("yea", 0.1), "c": ("nay", 0.3), "d": ("not voting", 0.1)}
    rows = [{"bioguide": name, "vote": vote, "p_yea": p_yea} for name, (vote, p_yea) in votes.items()]
    expected = [{"bioguide": "c", "role": "defector"}, {"bioguide": "b", "role": "unexpected"}]
    assert select_unexpected_voters(rows, ["Harbor"] * 4) == expected

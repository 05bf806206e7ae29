"""Matching a draft read from a file to the marks of a stored draft."""

from datetime import date

import pytest

import twin
from twin.models.procedure.motions import Draft, Motion
from twin.workflows.forecast.drafts import load_marks, save_draft

TEXT = "Ferry Act\nThis bill funds ferries."


def test_the_cosponsors_and_then_the_date_select_a_pasted_draft(workspace):
    def list_marked_members(sponsor, cosponsors, day, text=f"{TEXT}\r\n"):
        draft = Draft(text, sponsor, cosponsors)
        motion = Motion("house", "passage", "1/2", date(2024, 5, day), draft=draft)
        return list(load_marks(workspace, motion).positions)

    for bioguide, sponsor, cosponsors, as_of in (
        ("DEMO010", "DEMO001", [], "2024-05-01"),
        ("DEMO011", "DEMO001", [], "2024-05-02"),
        ("DEMO012", "DEMO001", ["DEMO004", "DEMO003"], "2024-05-01"),
        ("DEMO013", "DEMO002", ["DEMO003"], "2024-05-01"),
    ):
        name = save_draft(workspace, TEXT, sponsor, cosponsors, as_of)
        workspace.private.set_mark(name, bioguide, "yes")
        assert save_draft(workspace, f" {TEXT}\n", sponsor, cosponsors[::-1], as_of) == name
    assert list_marked_members("DEMO001", (), 1) == ["DEMO010"]
    assert list_marked_members("DEMO001", (), 2) == ["DEMO011"]
    assert list_marked_members("DEMO001", ("DEMO003", "DEMO004"), 2) == ["DEMO012"]
    assert list_marked_members("DEMO002", (), 9) == ["DEMO013"]
    assert list_marked_members("DEMO003", (), 1) == list_marked_members("DEMO001", (), 1, "Another Act") == []
    with pytest.raises(twin.TwinError, match=r"2 pasted drafts .* --as-of"):
        list_marked_members("DEMO001", (), 9)

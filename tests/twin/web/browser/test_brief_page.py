"""The meeting brief."""

import re

from playwright.sync_api import expect

import twin
from tests.support.browser import SENATE_PATH, download_file, fits_mobile_viewport
from tests.support.synthetic import BILL


def test_brief_includes_marks_only_on_request(page, open_path, private):
    open_path(SENATE_PATH.replace("?", "/brief/DEMO044?"), ".brief")
    unmarked_text = page.locator("main").inner_text()
    private.set_mark(BILL, "DEMO044", "yes")
    page.get_by_role("link", name="Include your private marks").click()
    expect(page.locator(".private")).to_contain_text("1 position(s)")
    assert "Private: this" in download_file(page, "Save").path().read_text()
    page.get_by_role("link", name="Leave out your private marks").click()
    expect(page.locator("main")).to_have_text(unmarked_text, use_inner_text=True)
    saved_text = download_file(page, "Save").path().read_text()
    assert ("Meeting brief." in saved_text, "Private: this" in saved_text, "<nav" in saved_text) == (True, False, False)


def test_brief_prints_on_one_page(page, shared_workspace, tmp_path):
    twin.report(shared_workspace, BILL, member="DEMO002", out=tmp_path / "brief.html")
    page.goto((tmp_path / "brief.html").as_uri())
    for paper in ("Letter", "A4"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    assert fits_mobile_viewport(page)

"""The poll page."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, download_csv, fits_mobile_viewport, list_visible_members, remove_status_errors
from tests.support.planted_positions import CAVEAT, DISSENTER, VOTE_URL, plant_positions


@pytest.fixture(autouse=True)
def planted_positions(monkeypatch):
    plant_positions(monkeypatch)


def submit_poll(page, *questions):
    page.get_by_label("questions, one a line").fill("\n".join(questions))
    page.get_by_role("button", name="Poll", exact=True).click()


def test_poll_shows_seats_dissenters_and_basis_and_downloads_visible_rows(page, open_path):
    open_path("/poll", "textarea")
    submit_poll(page, question := f"=1+1 Ferries? {MARKUP}")
    expect(page.locator(".finding")).to_contain_text(f"{question}”, the simulated House splits 20 yes")
    expect(page.locator(".finding + .notice")).to_have_text(CAVEAT)
    expect(page.locator(".caveats")).to_contain_text("this poll is as of 2025-01-02")
    assert (page.locator(".seats a").count(), page.locator("img").count()) == (51, 0)
    page.locator("#dissenters h3 a").click()
    expect(page.locator("dialog").get_by_role("link", name="Source")).to_have_attribute("href", VOTE_URL)
    page.keyboard.press("Escape")
    page.get_by_role("combobox", name="Position").select_option("breaks from party")
    (row,) = download_csv(page)
    assert (row["bioguide"], row["question"], list_visible_members(page)) == (DISSENTER, f"'{question}", [DISSENTER])
    assert fits_mobile_viewport(page)


def test_several_questions_give_a_wide_table_and_an_error_keeps_the_form(page, open_path, errors):
    query = httpx.QueryParams(question="Fund ferries?\nShould we repeal them?", chamber="senate")
    open_path(f"/poll?{query}")
    expect(page.locator("#sheet [data-member=DEMO041] .bucket")).to_have_text(["95% support", "5% oppose"])
    assert [row["Q2 stance: Should we repeal them?"][:11] for row in download_csv(page)] == ["[simulated]"] * 12
    submit_poll(page, "Why ferries?")
    expect(page.locator("main [role=alert]")).to_contain_text("is an open question")
    expect(page.get_by_label("questions, one a line")).to_have_value("Why ferries?")
    remove_status_errors(errors, 400)

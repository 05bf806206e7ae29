"""The home page and the agenda, on a desktop and a phone-sized window."""

import pytest
from playwright.sync_api import expect

import twin
from tests.support.browser import MARKUP
from tests.support.floor import CLOTURE_FILED, insert_bills
from tests.support.store import execute_sql


@pytest.fixture
def pending_bill(shared_workspace):
    insert_bills(shared_workspace, {"118-S-902": (f"To fund ferries. {MARKUP}", [f"2023-11-30 {CLOTURE_FILED}"])})
    shared_workspace.store.bump_revision()
    yield
    for table in ("actions", "bills", "forecasts"):
        execute_sql(shared_workspace, f"delete from {table} where bill_id = '118-S-902'")
    shared_workspace.store.bump_revision()


def assert_fits_windows(page):
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("#agenda .odds")).to_be_visible()


def test_home_shows_outdated_data_and_links_open_the_listed_vote(page, open_path, shared_workspace, pending_bill):
    open_path("/", "#agenda .odds b")
    expect(page.locator("#data-age")).to_contain_text(
        "out of date. The latest vote or action on file is from November 30"
    )
    expect(page.locator("#agenda li")).to_contain_text(f"{MARKUP} Senate vote on cloture on taking it up.")
    expect(page.locator("#digest")).to_contain_text("Watch a bill, a member or a subject")
    assert "twin update" not in page.locator("main").inner_text()
    assert_fits_windows(page)
    odds = page.locator("#agenda .odds b").inner_text().removesuffix(" likely to succeed").lower()
    first_vote = page.locator("#latest-votes li").first
    expect(first_vote).to_contain_text("Senate vote on passage, November 30, 2023")
    assert first_vote.get_by_role("link").get_attribute("href") == "/bill/118-HR-150?rollcall=s452-118.2023"

    page.locator("#agenda").get_by_role("link").click()
    expect(page.locator("#tallies")).to_contain_text(odds)
    page.get_by_role("button", name="Save to track record").click()
    link = page.locator("#forecasts").get_by_role("link", name="S. 902")
    assert link.get_attribute("href") == "/bill/118-S-902?chamber=senate&vote_type=cloture-to-proceed&as_of=2023-12-01"

    twin.update_watchlist(shared_workspace, members="DEMO001")
    open_path("/", "#digest .finding")
    page.get_by_role("searchbox").fill("S. 902")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search?q=S.+902")

    open_path("/agenda", "#agenda .odds b")
    assert_fits_windows(page)
    page.get_by_label("Another day").fill("2023-11-30")
    page.get_by_role("button", name="Show its agenda").click()
    expect(page.locator("#agenda")).to_contain_text("No vote is scheduled or near.")

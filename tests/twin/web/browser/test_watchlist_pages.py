"""The watch list's and the digest's pages, and the page to email."""

import pytest
from playwright.sync_api import expect

import twin
from tests.support.browser import MARKUP, download_file, remove_status_errors
from tests.support.synthetic import BILL


def has_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("width", [360, 1280])
def test_watch_read_save_and_remove(page, open_path, errors, private, shared_workspace, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 800})
    open_path("/watch", "form.card")
    for label, value in {"A bill": "118-HR-9999", "A member": "Thomas Demeña", "A subject": MARKUP}.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_role("button", name="Watch").click()
    expect(page.locator("main [role=alert]")).to_contain_text("no bill 118-HR-9999. Check the number, or load")
    remove_status_errors(errors, 400)
    page.get_by_label("A bill", exact=True).fill(BILL)
    page.get_by_role("button", name="Watch").click()
    expect(page.locator("section .flex-grow")).to_contain_text(["H.R. 150", "Thomas Demeña", MARKUP])
    assert not has_horizontal_overflow(page)

    private_bytes = private.path.read_bytes()
    page.get_by_role("link", name="Your digest").click()
    expect(page.locator(".digest-entry").first).to_contain_text("broke to vote")
    assert not has_horizontal_overflow(page)
    assert "DEMO0" not in page.inner_text("main")
    download_file(page, "Save as a page to email").save_as(tmp_path / "digest.html")
    assert private.path.read_bytes() == private_bytes

    twin.update_watchlist(shared_workspace, subjects="ferries")
    page.get_by_role("button", name="Mark as read").click()
    expect(page.locator("main [role=status]")).to_contain_text("nothing was marked as read")
    page.get_by_role("button", name="Mark as read").click()
    expect(page.locator(".finding")).to_contain_text("Nothing new")
    page.get_by_role("link", name="Edit your watch list").click()
    page.get_by_role("button", name=f"Remove {MARKUP}").click()
    expect(page.locator("section .flex-grow")).to_contain_text(["H.R. 150", "Thomas Demeña", "ferries"])
    assert b"onerror" not in private.path.read_bytes()

    page.goto((tmp_path / "digest.html").as_uri())
    expect(page.locator("body")).to_contain_text(MARKUP)
    assert (page.locator("script, img, form").count(), has_horizontal_overflow(page)) == (0, False)

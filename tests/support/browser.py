"""Headless Chromium, which resolves no host except 127.0.0.1, and page actions that several test modules share."""

import csv
import os
import re
import shutil

from playwright.sync_api import expect

from tests.support.synthetic import BILL, LAST_DAY

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
SENATE_PATH = f"/bill/{BILL}?as_of={LAST_DAY:%Y-%m}-{LAST_DAY.day + 1}"
MARKUP = "</template><img src=x onerror=alert(1)><script>alert(2)</script>"
_COUNT_CSV = b"Name,Position\nElm Madeup,yes\n"
_REQUIRED_VALUES = {
    "q": "ferry",
    "text": "Invented Lighthouse Act\nThis bill funds free ferry service to lighthouses.",
    "sponsor": "Elm Madeup",
    "member": "Elm Madeup",
    "question": "Should ferry service be free?",
}
_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def launch_browser(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


def set_mark(page, bioguide, label):
    row = page.locator(f"#sheet [data-member={bioguide}]")
    row.get_by_role("button", name=label).click()
    expect(row.get_by_role("button", name=label, pressed=True)).to_be_visible()


def download_file(page, label):
    with page.expect_download() as download:
        page.get_by_text(label, exact=True).click()
    return download.value


def download_csv(page):
    with download_file(page, "Download CSV").path().open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def remove_status_errors(errors, status):
    errors[:] = [error for error in errors if f"status of {status}" not in str(error)]


def list_visible_members(page):
    return page.locator("#sheet tbody tr:visible").evaluate_all("r => r.map(r => r.dataset.member)")


def fits_mobile_viewport(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 360


def wait_for_page(page):
    """Wait until no background job, fragment or mark request of the page is pending."""
    expect(page.locator("[data-job-url], [data-placeholder], body[aria-busy=true]")).to_have_count(0, timeout=600_000)
    page.wait_for_load_state()


def submit_every_form(page, url):
    """Click each submit button at `url`, with only the required fields filled in. Return the buttons' labels.

    Asserts that no resulting page has an error or command-line advice. A click may remove later buttons.
    """
    buttons, labels = page.locator("main form button:not([type=button]):visible"), []
    page.goto(url)
    wait_for_page(page)
    for index in reversed(range(buttons.count())):
        if labels:
            page.goto(url)
            wait_for_page(page)
        form = buttons.nth(index).locator("xpath=ancestor::form")
        for field in form.locator("[required]").all():
            if field.get_attribute("type") == "file":
                field.set_input_files({"name": "count.csv", "mimeType": "text/csv", "buffer": _COUNT_CSV})
            elif not field.input_value():
                field.fill(_REQUIRED_VALUES[field.get_attribute("name")])
        labels.append(buttons.nth(index).inner_text())
        with page.expect_response(lambda response: not 300 <= response.status < 400) as response_info:
            buttons.nth(index).click()
        assert response_info.value.status < 400, (url, labels[-1], page.get_by_role("alert").all_inner_texts())
        wait_for_page(page)
        assert page.get_by_role("alert").all_inner_texts() == [], (url, labels[-1])
        assert not re.search(r"twin (update|import|status)|\s--[a-z]|DEMO\d", page.locator("main").inner_text())
    return labels

"""The token, and an unreadable private file, on every page."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import SENATE_PATH, download_file, remove_status_errors, set_mark
from tests.support.dashboard_server import build_url


def test_token_is_stored_in_a_cookie_and_not_leaked(page, open_path, dashboard_url, errors, tmp_path):
    url, referrers = httpx.URL(dashboard_url), []
    token, senate_url = url.params["token"], str(url.join(SENATE_PATH))
    assert page.goto(senate_url).status == 403
    expect(page.locator("h1")).to_have_text("This dashboard needs its token")

    page.on("request", lambda request: referrers.append(request.headers.get("referer", "")))
    refresh = f'<meta http-equiv="refresh" content="0;url={build_url(dashboard_url, SENATE_PATH)}">'
    (tmp_path / "redirect.html").write_text(refresh)  # as `twin serve` opens the browser
    page.goto((tmp_path / "redirect.html").as_uri(), wait_until="commit")
    expect(page.locator("#sheet")).to_be_visible()
    expect(page).to_have_url(senate_url)
    assert page.reload().ok
    (cookie,) = page.context.cookies()
    attributes = [cookie[name] for name in ("name", "httpOnly", "sameSite")]
    assert attributes == [f"twin-token-{url.port}", True, "Lax"]
    open_path(SENATE_PATH)
    set_mark(page, "DEMO044", "Yes")
    report = download_file(page, "Save with your private marks")
    assert senate_url in referrers
    assert token not in " ".join([*referrers, page.content(), report.url, report.path().read_text()])

    page.context.clear_cookies()
    page.locator("#sheet [data-member=DEMO044]").get_by_role("button", name="No").click()
    expect(page.locator("#error-message")).to_contain_text("not updated. The token is missing")
    remove_status_errors(errors, 403)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100], ids=["emptied", "damaged"])
def test_pages_report_an_unreadable_private_file(page, open_path, private, errors, content):
    open_path(SENATE_PATH)
    private.path.write_bytes(content)
    page.locator("#sheet [data-member=DEMO044]").get_by_role("button", name="No").click()
    expect(page.locator("#error-message")).to_contain_text("private.sqlite")
    for path in ("/", SENATE_PATH, "/marks", "/member/DEMO001", "/interviews"):
        open_path(path, "main .error:has-text('private.sqlite')")
    assert private.path.read_bytes() == content
    remove_status_errors(errors, 400)

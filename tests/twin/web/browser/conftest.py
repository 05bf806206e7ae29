"""The report and the dashboard in headless Chromium, which must log no error and request no external URL."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import twin
from tests.support.browser import CHROMIUM, launch_browser
from tests.support.dashboard_server import build_url, serve_dashboard
from tests.support.store import execute_sql
from tests.support.synthetic import BILL

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("no browser: put chromium on the PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def errors():
    """The errors that the page logged. A test removes the entries that it expects."""
    return []


@pytest.fixture
def confirmations():
    """The messages of the `confirm` dialogs, each of which is accepted."""
    return []


@pytest.fixture
def page(browser, errors, confirmations):
    page, local_url_pattern = browser.new_page(), re.compile(r"(file|data|blob):|http://127\.0\.0\.1:")

    def accept_dialog(dialog):
        (confirmations if dialog.type == "confirm" else errors).append(dialog.message)
        dialog.accept()

    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", errors.append)
    page.on("dialog", accept_dialog)
    page.on("request", lambda request: local_url_pattern.match(request.url) or errors.append(request.url))
    yield page
    page.close()
    assert errors == []


@pytest.fixture(scope="package")
def shared_workspace(planted_home, tmp_path_factory):
    home = shutil.copytree(planted_home, tmp_path_factory.mktemp("browser") / "home")
    workspace = twin.Workspace(home, engine="none")
    execute_sql(
        workspace,
        """update terms set state = 'DE' where bioguide in ('DEMO045', 'DEMO046');
        update terms set state = 'VA' where bioguide = 'DEMO047';
        update terms set state = 'WV' where bioguide = 'DEMO048';
        update terms set party = 'Democrat' where party = 'Harbor';
        update members set first_name = 'Thomas', last_name = 'Demeña', full_name = 'Thomas Demeña'
            where bioguide = 'DEMO050'""",
    )
    return workspace


@pytest.fixture(scope="package")
def dashboard_url(shared_workspace, tmp_path_factory):
    # The vote model is fitted here, where no page's timeout applies.
    twin.report(shared_workspace, BILL, out=tmp_path_factory.mktemp("report") / "bill.html")
    with serve_dashboard(shared_workspace) as url:
        yield url


@pytest.fixture
def private(shared_workspace):
    """The shared workspace's private file, which each test starts without."""
    shared_workspace.private.path.unlink(missing_ok=True)
    return shared_workspace.private


@pytest.fixture
def open_path(page, dashboard_url, private):
    def open_path(path, selector="#sheet"):
        page.goto(build_url(dashboard_url, path))
        page.locator(selector).first.wait_for(timeout=60_000)

    return open_path

"""Write docs/dashboard.png from the synthetic legislature: `python -m tests.support.screenshot`."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import twin
from ingest.synthetic.legislature import BILL_ID
from tests.support.browser import launch_browser
from tests.support.dashboard_server import build_url, serve_dashboard

with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
    twin.demo(twin.Workspace(directory, engine="none"))
    with serve_dashboard(twin.Workspace(Path(directory, "demo"), engine="none")) as url:
        page = launch_browser(playwright).new_page(viewport={"width": 1180, "height": 1320})
        page.goto(build_url(url, f"/bill/{BILL_ID}?chamber=house"))
        page.locator("#tallies").wait_for(timeout=120_000)
        page.screenshot(path=Path(__file__).parents[2] / "docs" / "dashboard.png")

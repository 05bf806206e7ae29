"""The pages that start runs."""

import re
from threading import Event

from playwright.sync_api import expect

from ingest.synthetic.legislature import PROLIFIC_MEMBER
from tests.support.browser import fits_mobile_viewport
from tests.support.dashboard_server import serve_dashboard
from tests.support.planted_positions import plant_positions


def test_search_interview_and_runs_show_progress_and_results(page, served, server, monkeypatch):
    plant_positions(monkeypatch)
    echo_reply = server.build_reply
    replies = {"Your answer is yes.": "Yes, I support this.", "Your answer is no.": "No, I oppose this."}
    server.build_reply = lambda body: (
        next((replies[cue] for cue in replies if cue in str(body)), None) or echo_reply(body)
    )
    with serve_dashboard(served) as url:
        page.goto(url)
        page.locator("#agenda").wait_for()  # a progress page would reload during the search
        page.get_by_role("searchbox").fill(PROLIFIC_MEMBER)
        page.keyboard.press("Enter")
        page.locator("main a[href^='/member']").click()
        page.get_by_label("Your question").fill("Do you support free ferry service?")
        page.get_by_role("button", name="Ask").click()
        expect(page.locator(".simulated")).to_contain_text(re.compile(r"Not a quote.\s+\[simulated"))
        expect(page.locator("#interview")).to_contain_text("Voted yea on H.R. 1")

        page.get_by_role("button", name="Run the Turing test").click()
        expect(page.locator("#turing figcaption")).to_have_text([re.compile("default twin"), re.compile("Control")])
        expect(page.locator("#turing .finding")).to_contain_text("times in 100. Guessing gets 50")
        assert fits_mobile_viewport(page)

        page.get_by_role("searchbox").fill("invented ferries")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="H.R. 1 (900th)").click()
        build_reply, release_event = server.build_reply, Event()
        server.build_reply = lambda body: release_event.wait(60) and build_reply(body)
        page.get_by_role("button", name="Question the twins").click()
        expect(page.locator("output")).to_have_text(re.compile(r"Questioning twins: 0 of \d+"))
        release_event.set()
        expect(page.locator(".simulated").first).to_contain_text("[simulated]")
        page.get_by_role("link", name="The bill's forecast").click()
        expect(page.locator("#map")).to_contain_text("from members' own words alone")

        page.get_by_role("link", name="Track record").click()
        page.locator("#senate").get_by_label("Congress").fill("900")
        page.locator("#senate").get_by_role("button").click()
        expect(page.locator("#senate figcaption")).to_have_count(3)
        assert fits_mobile_viewport(page)

        page.get_by_role("link", name="Data").click()
        expect(page.locator("main")).to_contain_text("model-labelled")
        assert (page.locator("svg").count(), fits_mobile_viewport(page)) == (3, True)

"""Interviews on their own page and on a member's."""

from playwright.sync_api import expect

from tests.support.browser import MARKUP, fits_mobile_viewport, remove_status_errors
from tests.support.dashboard_server import build_url, serve_dashboard
from tests.support.planted_positions import DISSENTER, INFERRED, plant_positions


def test_interviews_of_several_members_persist_until_deleted(page, open_path, shared_workspace, errors, monkeypatch):
    plant_positions(monkeypatch)
    open_path("/interviews", "textarea")
    page.get_by_label("Members, one a line").fill(f"{DISSENTER}\nNobody")
    page.get_by_label("Questions").fill(f"Ferries? {MARKUP}")
    page.get_by_role("button", name="Ask").click()
    expect(page.locator("main [role=alert]")).to_contain_text("No member matches 'Nobody'")
    remove_status_errors(errors, 400)
    page.get_by_label("Members, one a line").fill(f"{DISSENTER}\n{INFERRED}")
    page.get_by_role("button", name="Ask").click()
    expect(page.locator(".interview .lead")).to_contain_text(["own record", "inferred from similar members"])
    assert (page.locator("img").count(), fits_mobile_viewport(page)) == (0, True)

    page.get_by_role("button", name="Delete this interview").last.click()
    expect(page.get_by_role("status")).to_have_text("Deleted 1 interview.")
    open_path("/runs", "h1")
    expect(page.locator("main")).not_to_contain_text("Ferries?")
    with serve_dashboard(shared_workspace) as restarted_url:
        page.goto(build_url(restarted_url, f"/member/{DISSENTER}"))
        expect(page.locator(".interview summary")).to_contain_text(MARKUP)
        page.get_by_role("button", name="Delete this interview").click()
        expect(page.locator(".interview")).to_have_count(0)
    assert shared_workspace.private.list_interviews() == []

"""The standalone report."""

import pytest
from playwright.sync_api import expect

import twin
from ingest.synthetic.legislature import BILL_ID as DEMO_BILL
from tests.support.browser import (
    MARKUP,
    SENATE_PATH,
    download_csv,
    download_file,
    fits_mobile_viewport,
    list_visible_members,
)
from tests.support.dashboard_server import build_url, serve_dashboard
from tests.support.store import execute_sql


def test_report_sorts_filters_shows_details_and_downloads_csv(page, workspace, tmp_path):
    result = twin.report(workspace, DEMO_BILL, chamber="house", out=tmp_path / "bill.html")
    rows = {row["bioguide"]: row for row in result.rows}
    page.goto((tmp_path / "bill.html").as_uri())
    expect(page.locator(".probability b")).to_have_text(f"{result.summary['p_pass']:.0%}")
    assert page.locator(".seats a").count() == len(list_visible_members(page)) == 40
    assert page.locator("#map a").count() == 52
    expect(page.locator("h1 + #memo .total td").first).to_have_text(str(result.summary["outcome"]["yeas"]))

    for descending in (True, False):
        page.get_by_role("button", name="Chance of a yea").click()
        probabilities = [rows[member]["p_yea"] for member in list_visible_members(page)]
        assert probabilities == sorted(probabilities, reverse=descending)
    page.get_by_label("Party").select_option("Prairie")
    page.get_by_label("Find").fill("madeup")
    expected = {member for member, row in rows.items() if row["party"] == "Prairie" and "Madeup" in row["name"]}
    assert set(list_visible_members(page)) == expected != set()

    for link, member in (("#sheet tr:visible a", list_visible_members(page)[0]), (".seats a", None)):
        page.locator(link).first.click()
        dialog_member = page.locator("dialog [data-member]").get_attribute("data-member")
        assert member in (None, dialog_member)
        quote = rows[dialog_member]["evidence"][0]
        for part in (quote["text"], str(quote["date"]), rows[dialog_member]["reasons"][0]["text"]):
            expect(page.locator("dialog")).to_contain_text(part)
        page.keyboard.press("Escape")

    assert [row["bioguide"] for row in download_csv(page)] == list_visible_members(page)
    page.get_by_label("Party").select_option("")
    page.get_by_label("Find").fill("")
    csv_rows = [(row["bioguide"], float(row["p_yea"])) for row in download_csv(page)]
    assert csv_rows == [(member, rows[member]["p_yea"]) for member in list_visible_members(page)]
    assert (len(csv_rows), fits_mobile_viewport(page)) == (40, True)
    page.emulate_media(media="print")
    expect(page.locator("#memo")).to_have_css("break-after", "page")
    expect(page.locator("#sheet th button").first).to_have_css("display", "contents")


@pytest.mark.parametrize("offline", [False, True])
def test_filter_matches_states_codes_and_nicknames(page, open_path, tmp_path, offline):
    open_path(SENATE_PATH)
    if offline:
        download_file(page, "Save as a report").save_as(tmp_path / "bill.html")
        page.goto((tmp_path / "bill.html").as_uri())
    for query, numbers in {
        "Maine": {41, 42, 49, 50},
        "ME": {41, 42, 49, 50},
        "DE": {45, 46},
        "delaware democrat": {45},
        "Virginia": {47},
        "West Virginia": {48},
        "Tom Demena": {50},
        "Demeñ": {50},
        "Nobody": set(),
    }.items():
        page.get_by_label("Find").fill(query)
        assert set(list_visible_members(page)) == {f"DEMO0{number}" for number in numbers}, query


def test_markup_in_posts_names_and_titles_is_escaped(page, workspace, load, tmp_path):
    post = f"Free public ferry service to the outer islands is vital. {MARKUP}"
    execute_sql(workspace, "delete from statements where bioguide = 'DEMO042'")
    load(workspace, f"bioguide,created_at,text\nDEMO042,2024-05-05,{post}\n")
    execute_sql(
        workspace,
        f"""update members set full_name = '$^{{ {MARKUP} $' where bioguide = 'DEMO042';
        update terms set party = '$^{{ {MARKUP} $' where bioguide = 'DEMO043';
        update bills set official_title = '{MARKUP}';
        update statements set url = 'javascript:alert(3)'""",
    )
    twin.report(workspace, DEMO_BILL, out=tmp_path / "bill.html")
    page.goto((tmp_path / "bill.html").as_uri())
    page.locator("#sheet [data-member=DEMO042] a").click()
    for part in ("dialog h2", "dialog blockquote", ".lead", "#memo"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("img, [href^=javascript]").count() == 0
    with serve_dashboard(workspace) as url:
        for path in ("/member/DEMO042", f"/bill/{DEMO_BILL}/brief/DEMO042", f"/search?q={MARKUP}"):
            page.goto(build_url(url, path))
            expect(page.locator("h1")).to_contain_text(MARKUP)
            assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)

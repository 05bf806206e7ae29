"""The search page, in a desktop and a phone-sized window."""

from playwright.sync_api import expect

from tests.support.browser import MARKUP, download_csv, fits_mobile_viewport, remove_status_errors


def submit_search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def test_a_search_is_highlighted_paged_exported_and_counted(page, open_path):
    open_path("/search", "main form")
    submit_search(page, '"diesel fuel"')
    expect(page.locator("blockquote mark")).to_have_text(["diesel fuel"] * 25)
    match_count = int(page.locator(".finding").inner_text().split()[0])
    assert len(download_csv(page)) == match_count > 50
    page.get_by_role("link", name="Next").click()
    expect(page.locator("#statements")).to_contain_text("Page 2 of")
    assert fits_mobile_viewport(page)

    page.get_by_role("link", name="By member").click()
    expect(page.locator("figcaption")).to_have_text("The members with the most matches")
    assert fits_mobile_viewport(page)
    name, member_match_count = page.locator("tbody tr").first.locator("th, td").all_inner_texts()[:2]
    page.get_by_role("link", name=name).click()
    expect(page.locator(".finding")).to_contain_text(f"{member_match_count} statements by 1 member")
    expect(page.get_by_label("Member", exact=True)).to_have_value(name)
    assert fits_mobile_viewport(page)


def test_markup_stays_text_and_an_error_keeps_the_form(page, open_path, errors):
    open_path("/search?q=119-HR-1", "text=The 119th Congress is not loaded")
    expect(page.get_by_role("button", name="Download the 119th Congress")).to_be_visible()
    submit_search(page, query := f'"{MARKUP}"')
    expect(page.locator(".finding")).to_have_text(f"No statement matches {query}.")
    assert page.locator("img").count() == 0
    page.get_by_text("Filter and sort").click()
    page.get_by_label("State", exact=True).fill("Narnia")
    page.keyboard.press("Enter")
    expect(page.locator("main [role=alert]")).to_contain_text("There is no state 'Narnia'")
    expect(page.get_by_role("searchbox")).to_have_value(query)
    remove_status_errors(errors, 400)

"""A bill's page and the user's marks."""

import re

import docx
import pytest
from playwright.sync_api import expect

import twin
from tests.support.browser import (
    MARKUP,
    SENATE_PATH,
    download_csv,
    download_file,
    fits_mobile_viewport,
    list_visible_members,
    remove_status_errors,
    set_mark,
)
from tests.support.dashboard_server import build_url, serve_dashboard
from tests.support.synthetic import BILL


def test_mark_updates_probabilities_and_persists_across_restart(page, open_path, shared_workspace):
    probability = page.locator(".probability").first
    open_path(SENATE_PATH)
    base_text, order = probability.locator("b").inner_text(), list_visible_members(page)
    set_mark(page, "DEMO044", "Yes")
    expect(probability).to_contain_text(f"({base_text} without your marks)")
    marked_text = probability.locator("b").inner_text()
    assert (marked_text != base_text, list_visible_members(page)) == (True, order)
    assert page.locator("#sheet tr:not([data-member=DEMO044]) .change").count() > 0
    with serve_dashboard(shared_workspace) as restarted_url:
        page.goto(build_url(restarted_url, SENATE_PATH))
        expect(probability.locator("b")).to_have_text(marked_text)
        page.locator("#sheet [data-member=DEMO044] a").click()
        page.locator("dialog").get_by_role("button", name="Yes", pressed=True).click()
        expect(probability).not_to_contain_text("without your marks")
        assert probability.locator("b").inner_text() == base_text
        assert fits_mobile_viewport(page)


@pytest.mark.parametrize(("label", "descending"), [("No", True), ("Yes", False)])
def test_displayed_probabilities_are_monotone_in_marks(page, open_path, label, descending):
    def read_percentages():
        texts = page.locator(".probability b").all_inner_texts()
        limits = {"under 1%": "0%", "over 99%": "100%"}
        return [int(limits.get(text, text).removesuffix("%")) for text in texts]

    open_path(SENATE_PATH)
    history = [read_percentages()]
    for bioguide in ("DEMO051", "DEMO052", "DEMO049", "DEMO047", "DEMO050", "DEMO042"):
        set_mark(page, bioguide, label)
        history.append(read_percentages())
    for series in zip(*history, strict=True):
        assert list(series) == sorted(series, reverse=descending)
    assert history[0] != history[-1]


def test_only_explicit_save_records_a_forecast_without_marks(page, open_path, shared_workspace):
    open_path("/track-record", "#forecasts")
    open_path(SENATE_PATH)
    base_texts = page.locator(".probability b").all_inner_texts()
    set_mark(page, "DEMO044", "Yes")
    assert page.locator(".probability b").all_inner_texts() != base_texts
    assert twin.track_record(shared_workspace).rows == []
    page.get_by_role("button", name="Save to track record").click()
    expect(page.locator("#forecasts tbody td:nth-child(4)")).to_have_text(base_texts)
    assert [row["known"] for row in twin.track_record(shared_workspace).rows] == [0, 0]


def test_csv_has_visible_rows_and_marks_only_on_request(page, open_path, tmp_path):
    def check_private_csv():
        page.get_by_label("With your private marks").check()
        rows = download_csv(page)
        assert [row["bioguide"] for row in rows] == list_visible_members(page) == expected_order
        assert [row["known"] for row in rows if row["known"]] == ["yes"]

    def filter_and_sort_rows():
        page.get_by_label("Party").select_option("Prairie")
        page.locator("#sheet thead").get_by_role("button", name="Member").click()

    open_path(SENATE_PATH)
    filter_and_sort_rows()
    unmarked_rows, expected_order = download_csv(page), list_visible_members(page)
    assert [row["bioguide"] for row in unmarked_rows] == expected_order != sorted(expected_order)
    set_mark(page, "DEMO044", "Yes")
    assert download_csv(page) == unmarked_rows
    check_private_csv()

    assert "Private" not in download_file(page, "Memo in Markdown").path().read_text()
    page.get_by_label("Count your marks in the memo").check()
    memo = download_file(page, "Memo in Word")
    assert memo.suggested_filename == f"memo-{BILL}-private.docx"
    assert docx.Document(str(memo.path())).paragraphs[2].text.startswith("Private: this includes 1 ")

    for label in ("Save as a report", "Save with your private marks"):
        download_file(page, label).save_as(tmp_path / f"{label}.html")
    page.goto((tmp_path / "Save as a report.html").as_uri())
    filter_and_sort_rows()
    assert download_csv(page) == unmarked_rows
    page.goto((tmp_path / "Save with your private marks.html").as_uri())
    filter_and_sort_rows()
    rows = download_csv(page)
    assert not rows[0].keys() & {"known", "p_yea", "bucket", "call", "swing", "reasons"}
    assert rows == [{name: row[name] for name in rows[0]} for row in unmarked_rows]
    check_private_csv()


def test_count_with_notes_moves_between_file_and_page(page, open_path, private, tmp_path, errors):
    def import_file(path):
        page.get_by_label("Your CSV or Excel file").set_input_files(path)
        page.get_by_role("button", name="Import").click()

    def load_count():
        return private.load_marks(BILL), private.load_annotations(BILL)

    open_path(SENATE_PATH)
    (path := tmp_path / "count.csv").write_text("Name,Tier\nDEMO044,1")
    import_file(path)
    expect(page.locator("#error-message")).to_contain_text("Cannot use the count in count.csv")
    remove_status_errors(errors, 400)
    path.write_text(f"Name,Position,Note,Source\nDEMO044,absent,{MARKUP},Jo\nNobody,yes")
    import_file(path)
    expect(page.locator("#mark-status")).to_contain_text("Not counted: 'Nobody'")
    expect(page.locator("#sheet [data-member=DEMO044]")).to_contain_text(f"{MARKUP} (Jo)")
    page.get_by_label("Group").select_option("Senate Prairies")
    page.get_by_label("Its position").select_option("lean no")
    page.get_by_role("button", name="Mark the group").click()
    expect(page.locator("#sheet [data-member=DEMO042]")).to_contain_text("lean no (group)")

    page.locator("#sheet [data-member=DEMO042] a").click()
    page.get_by_label("Your note").fill("=1+1\nwants an offset")
    page.get_by_role("button", name="Conditional yes").click()
    expect(page.get_by_role("button", name="Conditional yes", pressed=True)).to_be_visible()
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator("dialog")).to_contain_text("Saved: =1+1 wants an offset")
    page.keyboard.press("Escape")
    assert fits_mobile_viewport(page)

    expected_count = load_count()
    download_file(page, "Download your count").save_as(path)
    private.delete_marks(BILL)
    import_file(path)
    expect(page.locator("#mark-status")).to_contain_text("Imported 3 position(s).")
    assert load_count() == expected_count


def test_deleting_marks_keeps_those_of_hidden_rows(page, open_path, private, confirmations):
    for bioguide in ("DEMO001", "DEMO002", "DEMO044", "DEMO045", "DEMO046"):
        private.set_mark(BILL, bioguide, "no")
    open_path(SENATE_PATH)
    page.get_by_label("Find").fill("Delaware")
    page.get_by_role("button", name="Delete your marks (2 shown)").click()
    expect(page.locator("#mark-status")).to_contain_text("Deleted 2 mark(s).")
    expect(page.get_by_role("button", name="Delete your marks (0 shown)")).to_be_disabled()
    assert "the 2 mark(s) shown" in confirmations[0]
    assert set(private.load_marks(BILL)) == {"DEMO001", "DEMO002", "DEMO044"}

    page.get_by_role("link", name="2 other mark(s)").click()
    page.get_by_label("Rep. ").first.check()
    page.get_by_role("button", name="Delete the selected marks").click()
    expect(page.get_by_role("status")).to_have_text("Deleted 1 mark(s).")
    assert set(private.load_marks(BILL)) == {"DEMO002", "DEMO044"}
    assert fits_mobile_viewport(page)
    page.get_by_role("button", name="Select all 2").click()
    page.get_by_role("button", name="Delete the selected marks").click()
    expect(page.locator("main")).to_contain_text("You have none.")


def test_lists_report_truncation_and_use_party_adjectives(page, open_path):
    open_path("/search?q=invented", "text=Bills (150)")
    expect(page.locator("#bills")).to_contain_text(re.compile(r"Showing \d+ of 150"))
    open_path(f"/bill/{BILL}?chamber=house")
    expect(page.locator("#calls")).to_contain_text(re.compile(r"Showing 8 of \d+.*Showing 3 of", re.S))
    expect(page.locator("#calls h3", has_text="Democratic side")).to_have_count(1)
    assert "Democrat side" not in page.content()


def test_date_before_introduction_shows_no_vote_page(page, open_path, errors):
    open_path(f"/bill/{BILL}?as_of=2023-03-01", "text=There is no vote to forecast.")
    expect(page.locator("h1")).to_have_text("H.R. 150 (118th) was not introduced by 2023-03-01")
    assert "%" not in page.locator("main").inner_text()
    assert page.goto(page.url.replace("2023-03-01", "0001-01-01")).status == 400
    expect(page.locator("main [role=alert]")).to_contain_text("0001-01-01")
    remove_status_errors(errors, 400)

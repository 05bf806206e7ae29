"""Pasted drafts."""

import httpx
from playwright.sync_api import expect

import twin
from tests.support.browser import set_mark
from tests.support.synthetic import LAST_DAY

DRAFT_TEXT = "Ferry Act\nThis bill funds ferries to the islands."


def paste_draft(page, open_path, sponsor, cosponsors="", as_of=LAST_DAY):
    """Return the draft's name."""
    open_path("/draft", "textarea")
    page.get_by_label("The text").fill(DRAFT_TEXT)
    page.get_by_label("Sponsor", exact=True).fill(sponsor)
    page.get_by_label("Cosponsors").fill(cosponsors)
    page.get_by_label("As of").fill(str(as_of))
    page.get_by_role("button", name="Forecast").click()
    expect(page.locator("h1")).to_have_text("Draft: Ferry Act")
    page.wait_for_load_state()
    return httpx.URL(page.url).path.removeprefix("/bill/")


def test_each_draft_variant_has_separate_marks(page, open_path, private, shared_workspace, tmp_path):
    earlier_day = LAST_DAY.replace(day=1)
    variants = {
        "DEMO001": ("DEMO039", "", LAST_DAY),
        "DEMO002": ("DEMO038", "", LAST_DAY),
        "DEMO003": ("DEMO039", "DEMO037", LAST_DAY),
        "DEMO004": ("DEMO039", "", earlier_day),
    }
    names = {}
    for bioguide, variant in variants.items():
        names[bioguide] = paste_draft(page, open_path, *variant)
        expect(page.locator("#sheet tbody tr:visible")).to_have_count(39)
        set_mark(page, bioguide, "No")
    assert [private.load_marks(name) for name in names.values()] == [{b: "no"} for b in variants]
    (text := tmp_path / "draft.txt").write_text(f"{DRAFT_TEXT}\n")
    options = {"sponsor": "DEMO039", "cosponsors": "DEMO037", "as_of": LAST_DAY}
    rows = twin.forecast(shared_workspace, text=text, marks=True, **options).rows
    assert [row["bioguide"] for row in rows if row["known"]] == ["DEMO003"]

    page.get_by_role("button", name="Delete your marks (1 shown)").click()
    expect(page.locator("#mark-status")).to_contain_text("Deleted 1 mark(s).")
    assert len(private.load_drafts()) == 4
    page.get_by_role("button", name="Delete this draft").click()
    expect(page.get_by_role("link", name="Draft: Ferry Act")).to_have_count(3)
    assert private.count_marks().keys() == private.load_drafts().keys() == {*names.values()} - {names["DEMO004"]}


def test_draft_with_text_only_hash_opens_with_its_marks(page, open_path, private):
    name, options = "draft-0123456789ab", {"as_of": str(LAST_DAY)}
    private.save_draft(name, {"text": DRAFT_TEXT, "sponsor": "DEMO039", "cosponsors": [], "choices": options})
    private.set_mark(name, "DEMO001", "no")
    open_path("/", "text=Draft: Ferry Act")
    page.get_by_role("link", name="Draft: Ferry Act").click()
    expect(page.locator("#sheet [data-marked]")).to_have_attribute("data-member", "DEMO001")
    assert paste_draft(page, open_path, "DEMO039") == name

    page.get_by_text("Read the text").click()
    expect(page.locator("#draft-text p")).to_have_text(DRAFT_TEXT)
    page.get_by_role("link", name="Edit this draft").click()
    page.get_by_label("The text").fill(DRAFT_TEXT.replace("Ferry Act", "Island Act"))
    page.get_by_role("button", name="Save and keep its marks").click()
    expect(page.locator("h1")).to_have_text("Draft: Island Act")
    ((new_name, draft),) = private.load_drafts().items()
    assert (draft["sponsor"], private.count_marks()) == ("DEMO039", {new_name: 1})

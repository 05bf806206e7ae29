"""Unpublished files, unavailable items, and sitemaps that are updated before their files."""

import socket
from datetime import date, timedelta

import pytest

import twin
from tests.support import native
from tests.support.mirror import ERROR_PAGE, TRUNCATED
from tests.support.store import export_rows
from twin.store.writes import cursors

BILL = "/bulkdata/BILLSTATUS/119/hr/BILLSTATUS-119hr2.xml"
BILL_ZIP = "/bulkdata/BILLSTATUS/119/hr/BILLSTATUS-119-hr.zip"
BILL_SITEMAP = "/sitemap/bulkdata/BILLSTATUS/119hr/sitemap.xml"
RECORD_SITEMAP = "/sitemap/CREC_2026_sitemap.xml"
UNAVAILABLE = (503, "", {})
ERROR_PATHS = ("/error", "/pagelayout/general/one_item_and_teasers/file_not_found.htm", "/home")
WEB_PAGES = [ERROR_PAGE, *((302, "", {"Location": path}) for path in ERROR_PATHS)]
DATED_SOURCES = ["house", "senate", "voteview", "billstatus", "record", "press"]


def respond_to_missing_paths(mirror, response):
    mirror.files |= dict.fromkeys(ERROR_PATHS, ERROR_PAGE[1])
    build_reply = mirror.build_reply
    mirror.build_reply = lambda request, etag: build_reply(request, etag) if request.path in mirror.files else response


def get_titles(items):
    bills = [batch for item in items for batch in item.batches if batch.table == "bills"]
    return [title for batch in bills for title in batch.rows["title"].to_pylist()]


def publish_issues(mirror, count):
    """Return the paths of the issues' MODS, newest first."""
    issues = [f"CREC-2026-03-{day:02d}" for day in range(count, 0, -1)]
    mirror.files[RECORD_SITEMAP] = native.build_sitemap(dict.fromkeys(issues, "2026-04-01"))
    for issue in issues:
        text = f"  Mr. MADEUP of Maine. {issue}. {native.SPEECH}"
        mirror.files |= native.build_record_files(issue, text)
    return [f"/metadata/pkg/{issue}/mods.xml" for issue in issues]


@pytest.mark.parametrize("response", [(404, "", {}), *WEB_PAGES])
@pytest.mark.parametrize(("congress", "year"), [(120, 2027), (119, 2026)])
def test_unpublished_files_are_neither_errors_nor_gaps(fetch_source, mirror, response, congress, year):
    respond_to_missing_paths(mirror, response)
    for name in DATED_SOURCES if congress == 120 else ["house", "senate", "record", "press"]:
        items = fetch_source(name, date(year, 1, 5), congress, date(year, 1, 3))
        previous_session = [i for i in items if congress == 119 and "2025" in i.item]
        assert [i for i in items if (i.error or i.is_gap) and i not in previous_session] == []


@pytest.mark.parametrize("response", WEB_PAGES)
def test_a_web_page_in_place_of_an_overdue_file_is_an_error(fetch_source, mirror, response):
    respond_to_missing_paths(mirror, response)
    for name in DATED_SOURCES:
        items = fetch_source(name, date(2027, 6, 1), 120, date(2027, 5, 1))
        assert any(item.error or (name == "house" and item.is_gap) for item in items), name


@pytest.mark.parametrize("response", [(404, "", {}), *WEB_PAGES])
def test_a_sitemap_that_disappears_is_an_error(fetch_source, mirror, response):
    mirror.files |= native.build_source_files()
    fetch_source("billstatus", date(2026, 12, 1))
    del mirror.files[BILL_SITEMAP]
    respond_to_missing_paths(mirror, response)
    mirror.requests.clear()
    assert fetch_source("billstatus", date(2026, 12, 2))[0].error
    assert BILL_ZIP not in [request.path for request in mirror.requests]


@pytest.mark.parametrize("response", [*WEB_PAGES, UNAVAILABLE])
def test_bills_are_fetched_individually_while_their_zip_is_unpublished(fetch_source, mirror, response):
    mirror.files |= native.build_source_files() | dict.fromkeys(ERROR_PATHS, ERROR_PAGE[1])
    mirror.files[BILL_ZIP] = lambda query: response
    items = fetch_source("billstatus", date(2025, 1, 5))
    assert (len(get_titles(items)), [item for item in items if item.error]) == (2, [])


@pytest.mark.parametrize("response", [UNAVAILABLE, TRUNCATED, (400, "", {}), WEB_PAGES[1]])
def test_a_failing_issue_is_a_gap_that_blocks_no_other(mirror, seated, set_today, response):
    set_today(2027, 1, 2)
    newest, _, _ = publish_issues(mirror, 3)
    mirror.files["/error"] = ERROR_PAGE[1]
    mirror.failures[newest] = [response] * 3
    (row,) = twin.update(seated, 119, sources="record").rows
    assert (row["status"], row["added"]) == ("ok", 2)
    assert "CREC-2026-03-03" in cursors.list_gaps(seated.store)["record"]
    mirror.failures.clear()
    assert twin.update(seated, 119, sources="record").rows[0]["added"] == 1
    assert "CREC-2026-03-03" not in cursors.list_gaps(seated.store)["record"]


def test_an_outage_ends_the_source_and_known_gaps_do_not(mirror, seated, set_today):
    set_today(2027, 1, 2)
    paths = publish_issues(mirror, 20)
    issues = dict(mirror.files)
    mirror.files |= dict.fromkeys(paths, lambda query: UNAVAILABLE)
    assert "seems to be down" in twin.update(seated, 119, sources="record").rows[0]["error"]
    assert len({request.path for request in mirror.requests} & {*paths}) <= 6

    mirror.files |= {path: issues[path] for path in paths[3:]}
    result = twin.update(seated, 119, sources="record")
    assert (result.rows[0]["status"], result.rows[0]["added"]) == ("ok", 17)
    assert "3 file(s) stayed unavailable" in result.summary["notes"][0]


def test_an_unreachable_host_fails_the_source_without_gaps(seated):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    (row,) = twin.update(twin.Workspace(seated.home, source_url=url), sources="press").rows
    assert (row["status"], row["gaps"]) == ("failed", 0)


def test_an_unavailable_roll_call_keeps_its_cursor_and_its_gap_clears(mirror, seated, set_today):
    set_today(2027, 1, 2)
    mirror.files |= native.build_source_files()
    twin.update(seated, 119, sources="house")
    stored_cursors = cursors.load_cursors(seated.store, "house")
    for number in (3, 5):  # one that is stored, and one that was never held
        mirror.failures[f"/evs/2026/roll00{number}.xml"] = [UNAVAILABLE] * 3
    assert twin.update(seated, 119, sources="house").rows[0]["status"] == "ok"
    assert cursors.list_gaps(seated.store)["house"][1:] == ["h3-119.2026", "h5-119.2026"]
    assert cursors.load_cursors(seated.store, "house") == stored_cursors
    twin.update(seated, 119, sources="house")
    assert cursors.list_gaps(seated.store)["house"] == ["2025 roll calls"]


@pytest.mark.parametrize("update_date", [None, "2026-04-30T00:00:00Z"])
def test_a_bill_that_changes_after_its_sitemap_is_stored(mirror, seated, set_today, update_date):
    set_today(2027, 1, 2)
    mirror.files |= native.build_source_files()
    if update_date:  # the file changes too, but only to an intermediate version
        mirror.files[BILL] = native.build_billstatus(2, updateDate=update_date)
    twin.update(seated, 119, sources="billstatus")
    mirror.files[BILL_SITEMAP] = native.build_sitemap(
        {"BILLSTATUS-119hr1.xml": "2026-05-01T00:00:00Z", BILL[28:]: "2026-12-01T00:00:00Z"}
    )
    twin.update(seated, 119, sources="billstatus")
    mirror.files[BILL] = native.build_billstatus(2, title="Newer", updateDate="2026-12-01T00:00:00Z")
    twin.update(seated, 119, sources="billstatus")
    assert export_rows(seated, "bills")[1]["title"] == "Newer"
    assert "recheck_until" not in cursors.load_cursors(seated.store, "billstatus")["119hr2"]


def test_a_bill_from_a_zip_that_lags_a_recent_sitemap_is_fetched_again(fetch_source, mirror):
    mirror.files |= native.build_source_files()
    fetch_source("billstatus", date(2026, 5, 1))
    mirror.files[BILL] = native.build_billstatus(2, title="Newer")
    assert get_titles(fetch_source("billstatus", date(2026, 5, 2))) == ["Newer"]


def test_an_issue_is_rechecked_for_a_week_after_its_sitemap_entry_changes(fetch_source, mirror):
    publish_issues(mirror, 1)
    today = date(2026, 6, 1)
    fetch_source("record", today)
    mirror.files[RECORD_SITEMAP] = native.build_sitemap({"CREC-2026-03-01": "2026-05-01"})
    fetch_source("record", today)
    text = f"  Mr. MADEUP of Maine. Corrected. {native.SPEECH}"
    mirror.files |= native.build_record_files("CREC-2026-03-01", text)
    assert fetch_source("record", today + timedelta(days=30))[-1].batches
    assert [item.item for item in fetch_source("record", today + timedelta(days=31))] == ["2026 sitemap"]


@pytest.mark.parametrize(
    ("source_name", "item", "expected_keys"),
    [
        ("house", "h1-119.2026", {"etag", "held"}),
        ("senate", "2026 menu", {"etag", "listed"}),
        ("billstatus", "119hr sitemap", {"etag", "listed"}),
        ("record", "CREC-2026-03-02", {"changed"}),
    ],
)
def test_stored_item_names_and_cursor_keys_are_stable(fetch_source, mirror, source_name, item, expected_keys):
    """Existing workspaces store these strings, so a rename would download everything again."""
    mirror.files |= native.build_source_files()
    (result,) = (result for result in fetch_source(source_name, date(2026, 12, 1)) if result.item == item)
    assert result.cursor.keys() == {"checked", "digest", *expected_keys}

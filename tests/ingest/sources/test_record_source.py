"""The Congressional Record, fetched as each issue's MODS and granules."""

from datetime import date, timedelta

import pytest

from ingest.formats.statements.record import read_issue
from ingest.formats.xml import parse_xml
from ingest.readers.documents import Document
from tests.support import native

ISSUE, TODAY = "CREC-2026-03-02", date(2026, 3, 3)
MODS_PATH, SITEMAP_PATH = f"/metadata/pkg/{ISSUE}/mods.xml", "/sitemap/CREC_2026_sitemap.xml"
FIRST_PATH, SECOND_PATH = (f"/content/pkg/{ISSUE}/html/{ISSUE}-pt1-PgH{page}.htm" for page in (1, 2))


@pytest.fixture
def fetch_record(fetch_source, mirror):
    """Publish an issue of two granules. The function returns its result `day_count` days after `TODAY`, or None."""
    files = native.build_record_files(ISSUE, f"  Mr. MADEUP of Maine. First. {native.SPEECH}")
    mods = files[MODS_PATH]
    granule = mods[mods.index(b"<relatedItem") : mods.index(b"</mods>")]
    mirror.files |= files | {
        MODS_PATH: mods.replace(granule, granule + granule.replace(b"PgH1", b"PgH2")),
        SECOND_PATH: files[FIRST_PATH].replace(b"First", b"Second"),
        SITEMAP_PATH: native.build_sitemap({ISSUE: TODAY}),
    }

    def fetch_record(day_count=0):
        mirror.requests.clear()
        return next((item for item in fetch_source("record", TODAY + timedelta(day_count)) if item.item == ISSUE), None)

    return fetch_record


def list_openings(result):
    return [text.partition(".")[0] for batch in result.batches for text in batch.rows["text"].to_pylist()]


def test_the_real_issue_gives_the_speeches_of_its_zip_in_133_requests(fetch_source, mirror, real_data):
    issue = "CREC-2005-07-20"
    files = native.unpack_record_issue((real_data / f"native/record/{issue}.zip").read_bytes())
    mirror.files |= files | {"/sitemap/CREC_2005_sitemap.xml": native.build_sitemap({issue: "2005-07-21"})}
    _, result = fetch_source("record", date(2005, 12, 1), 109, date(2005, 7, 1))
    assert len(mirror.requests) == 1 + 133

    def find_page(name):
        return Document.from_bytes(name, files[f"/content/pkg/{issue}/{name}"])

    mods = parse_xml(Document.from_bytes("mods.xml", files[f"/metadata/pkg/{issue}/mods.xml"]))
    (complete_batch,) = read_issue(mods, Document("mods.xml", 0, None, find_page))
    # A speech has no bioguide id if the MODS does not list its speaker.
    expected = [row for row in complete_batch.to_arrow().to_pylist() if row["bioguide"]]
    assert [row for row in result.batches[0].rows.to_pylist() if row["bioguide"]] == expected
    assert "a section whose text is not in html/" not in result.batches[0].skipped


def test_an_issue_is_rechecked_conditionally_on_the_next_day_and_after_a_week(fetch_record, mirror):
    assert list_openings(fetch_record()) == ["First", "Second"]
    assert (list_openings(fetch_record(1)), len(mirror.requests), mirror.list_downloads()) == ([], 4, [])
    mirror.files[SECOND_PATH] = mirror.files[SECOND_PATH].replace(b"Second", b"Corrected")
    assert fetch_record(2) is None
    result = fetch_record(7)
    assert (list_openings(result), result.cursor.keys()) == (["First", "Corrected"], {"changed", "checked", "digest"})
    assert fetch_record(8) is None


def test_a_missing_granule_is_a_gap_that_blocks_no_other_speech(fetch_record, mirror):
    content = mirror.files.pop(SECOND_PATH)
    result = fetch_record(30)
    assert (list_openings(result), result.is_gap) == (["First"], True)
    assert fetch_record(31).is_gap
    assert {request.path for request in mirror.requests} == {SITEMAP_PATH, MODS_PATH, SECOND_PATH}
    mirror.files[SECOND_PATH] = content
    result = fetch_record(32)
    assert (list_openings(result), result.is_gap) == (["First", "Second"], False)


@pytest.mark.parametrize("response", [(404, "", {}), (503, "", {})])
def test_a_stored_issue_is_not_replaced_by_a_partial_copy(fetch_record, mirror, response):
    fetch_record()
    mirror.files[SITEMAP_PATH] = native.build_sitemap({ISSUE: "2026-04-01"})
    mirror.files[SECOND_PATH] = lambda query: response
    result = fetch_record(30)
    assert (result.batches, result.cursor, result.is_gap) == ((), None, True)


def test_a_cursor_written_for_a_zip_stays_valid_until_the_issue_changes(fetch_record, fetch_source, mirror):
    fetch_source.cursors[ISSUE] = {"etag": '"zip"', "checked": "2026-03-10", "digest": "zip", "changed": str(TODAY)}
    assert (fetch_record(30), len(mirror.requests)) == (None, 1)
    mirror.files[SITEMAP_PATH] = native.build_sitemap({ISSUE: "2026-04-01"})
    assert list_openings(fetch_record(31)) == ["First", "Second"]

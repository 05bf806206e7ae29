"""The order of a source's requests, and their number after a day's changes."""

from datetime import date

import pytest

from ingest.sources.source import END_OF_PRIORITY_ITEMS
from tests.support import native


def publish_house_votes(mirror, numbers):
    mirror.files |= {f"/evs/2026/roll{number:03d}.xml": native.build_house_vote(number) for number in numbers}


@pytest.mark.parametrize("last_number", [1, 4, 21])
def test_house_votes_without_an_index_arrive_newest_first_and_are_requested_once(fetch_source, mirror, last_number):
    numbers = [number for number in range(last_number, 0, -1) if number not in (6, 10, 11)]
    publish_house_votes(mirror, numbers)
    items = fetch_source("house", date(2026, 12, 1))
    assert [item.item for item in items if item.batches] == [f"h{number}-119.2026" for number in numbers]
    assert len({request.path for request in mirror.requests}) == len(mirror.requests)


def test_the_priority_roll_calls_span_sessions(fetch_source, mirror, monkeypatch):
    monkeypatch.setattr("ingest.sources.votes.chamber.PRIORITY_ROLLCALL_COUNT", 3)
    publish_house_votes(mirror, (1, 2))
    mirror.files |= {f"/evs/2025/roll00{n}.xml": native.build_house_vote(n, session="1st") for n in (1, 2)}
    items = fetch_source("house", date(2026, 12, 1))
    priority_ids = [item.item for item in items[: items.index(END_OF_PRIORITY_ITEMS)] if item.batches]
    assert priority_ids == ["h2-119.2026", "h1-119.2026", "h2-119.2025"]


@pytest.mark.parametrize(("name", "rollcall_id"), [("house", "h3-119.2026"), ("senate", "s2-119.2026")])
def test_a_closed_session_is_requested_only_for_a_deleted_cursor(fetch_source, mirror, name, rollcall_id):
    def list_session_paths(today):
        mirror.requests.clear()
        fetch_source(name, today)
        return [request.path for request in mirror.requests if "2026" in request.path or "119_2" in request.path]

    mirror.files |= native.build_source_files()
    assert all(list_session_paths(date(2027, 1, day)) for day in (2, 9, 10))
    assert list_session_paths(date(2027, 1, 11)) == []
    del fetch_source.cursors[rollcall_id]
    assert len(list_session_paths(date(2027, 1, 12))) == 1


def test_bills_awaiting_a_recheck_do_not_accumulate_into_a_zip_download(fetch_source, mirror, monkeypatch):
    monkeypatch.setattr("ingest.sources.billstatus._MAX_INDIVIDUAL_DOWNLOADS", 3)
    directory, names = (
        "/bulkdata/BILLSTATUS/119/hr",
        {number: f"BILLSTATUS-119hr{number}.xml" for number in range(1, 7)},
    )
    lastmods = {}
    for number, name in names.items():
        lastmods[name] = f"2026-06-0{number}"
        mirror.files[f"{directory}/{name}"] = native.build_billstatus(number, updateDate="2026-05-01")
        mirror.files["/sitemap/bulkdata/BILLSTATUS/119hr/sitemap.xml"] = native.build_sitemap(lastmods)
        mirror.requests.clear()
        fetch_source("billstatus", date(2026, 6, number))
    requested_paths = sorted(request.path for request in mirror.requests if request.path.startswith(directory + "/"))
    assert requested_paths == [f"{directory}/{names[5]}", f"{directory}/{names[6]}"]


def test_only_the_changed_releases_of_a_month_are_merged(fetch_source, mirror):
    path = "/dwillis/congress-press/main/data/2026/2026-03.jsonl"
    mirror.files[path] = native.build_releases("Unchanged.", None)
    fetch_source("press", date(2026, 3, 2), first_day=date(2026, 3, 1))
    mirror.files[path] = native.build_releases("Unchanged.", "Filled in.", "New.")
    (result,) = fetch_source("press", date(2026, 3, 3), first_day=date(2026, 3, 1))
    assert result.batches[0].rows["text"].to_pylist() == ["Filled in.", "New."]
    assert "releases" not in fetch_source("press", date(2026, 9, 1), first_day=date(2026, 3, 1))[-1].cursor

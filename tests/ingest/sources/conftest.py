from datetime import date

import pytest

import twin
from ingest import sources
from ingest.sources.client import HttpClient
from ingest.sources.source import FetchContext, FetchScope


@pytest.fixture(autouse=True)
def disable_indexing(monkeypatch):
    """These tests read only the store, so embedding the imported statements is unnecessary."""
    monkeypatch.setattr(twin.Workspace, "index_new_rows", lambda workspace: 0)


@pytest.fixture(scope="module")
def client():
    client = HttpClient()
    yield client
    client.close()


@pytest.fixture
def fetch_source(client, mirror):
    """Run one source with no store. Cursors, in its attribute `cursors`, and gaps persist between calls."""
    stored_cursors, gaps = {}, set()

    def fetch_source(name, today, congress=119, first_day=date(2026, 1, 1)):
        scope = FetchScope((congress,), ((first_day, today),))
        context = FetchContext(client, mirror.url, scope, dict(stored_cursors), today, lambda *_: None, gaps={*gaps})
        items = list(sources.load_source(name).fetch_items(context))
        stored_cursors.update({item.item: item.cursor for item in items if item.cursor is not None})
        gaps.difference_update(item.item for item in items if item.cursor is not None)
        gaps.update(item.item for item in items if item.is_gap)
        return items

    fetch_source.cursors = stored_cursors
    return fetch_source

import pytest

import twin


@pytest.fixture(autouse=True)
def disable_indexing(monkeypatch):
    """These tests read only the store, so embedding the imported statements is unnecessary."""
    monkeypatch.setattr(twin.Workspace, "index_new_rows", lambda workspace: 0)

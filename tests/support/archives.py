"""The archived workspaces of each store format, which `archive_workspace.py` writes."""

import json
import tarfile
from pathlib import Path

import twin

ARCHIVE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "workspaces"
ARCHIVES = sorted(ARCHIVE_DIRECTORY.glob("*.tar.xz"))
PRIVATE_TEXT = "This bill establishes a zeppelin mooring grant for every harbor town in the islands."
SERVER_SETTINGS = {"base_url": "http://127.0.0.1:8000/v1", "model": "scripted-1m"}
"""Part of the cache key of the archived answers. Nothing connects to it: callers replace the engine's generation."""
CACHED_PROMPT, CACHED_ANSWER = ("Ferries?", "Be brief."), "Fund them."


def unpack_workspace(archive, directory):
    with tarfile.open(archive) as files:
        files.extractall(directory, filter="data")
    return twin.Workspace(directory / "home", engine="none")


def assert_exports_match(workspace, directory):
    """Each table of `workspace` equals the export that was archived in `directory`."""
    for expected_path in (directory / "exported").iterdir():
        twin.export(workspace, expected_path.stem, directory / "actual.jsonl")
        assert _read_records(directory / "actual.jsonl") == _read_records(expected_path), expected_path.stem


def _read_records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

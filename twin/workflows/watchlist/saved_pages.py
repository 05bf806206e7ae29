"""The digest pages that the daily update saves in the workspace, readable only by their owner.

Each part of a page that is computed from one entry is enclosed in `<!--part:ID-->` and `<!--/part-->`, where ID is
the entry's `build_part_id`. A part that is computed from several entries has the ID `all`.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from datetime import date
from itertools import count
from pathlib import Path

from ingest.tables.writing import open_atomic
from twin.workspace.workspace import Workspace

_DIRECTORY_NAME = "digests"


def build_part_id(entry_key: str) -> str:
    return hashlib.sha256(entry_key.encode()).hexdigest()[:12]


def list_pages(workspace: Workspace, day: date | None = None) -> list[Path]:
    return sorted((workspace.home / _DIRECTORY_NAME).glob(f"digest-{day or ''}*.html"))


def save_page(workspace: Workspace, day: date, document: str) -> Path:
    """Write `document` with mode 0600. A second page of `day` gets a numeric suffix, and replaces nothing."""
    directory = workspace.home / _DIRECTORY_NAME
    directory.mkdir(mode=0o700, exist_ok=True)
    paths = (directory / f"digest-{day}{f'-{number}' * (number > 1)}.html" for number in count(1))
    path = next(path for path in paths if not path.exists())
    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    try:
        with open_atomic(path) as file:
            file.write(document.encode())
    except BaseException:
        path.unlink()
        raise
    return path


def remove_from_pages(workspace: Workspace, entry_keys: Iterable[str]) -> None:
    """Delete the parts of each saved page that were computed from the entries of `entry_keys`."""
    part_ids = "|".join(map(build_part_id, entry_keys)).encode()
    for path in list_pages(workspace):
        if re.search(rb"<!--part:(%s)-->" % part_ids, document := path.read_bytes()):
            with open_atomic(path) as file:
                file.write(re.sub(rb"(?s)<!--part:(%s|all)-->.*?<!--/part-->" % part_ids, b"", document))

"""The workspace that the benchmarks share, filled from `TWIN_TEST_DATA` on first use."""

import os
import sys
from pathlib import Path

import twin

_ROOT = Path(__file__).parents[1]
BENCH_DIRECTORY = _ROOT / ".bench"


def require_real_data() -> Path:
    data = Path(os.environ.get("TWIN_TEST_DATA", _ROOT.parent / "shared" / "data"))
    if not (data / "tables").is_dir():
        print("Skipped: set TWIN_TEST_DATA to a directory with members/ and tables/.")
        sys.exit(0)
    return data


def open_real_workspace(engine: str | None = None) -> twin.Workspace:
    data = require_real_data()
    workspace = twin.Workspace(BENCH_DIRECTORY, engine=engine)
    if not twin.status(workspace).summary["votes"]:
        twin.import_files(workspace, data / "members", data / "tables", data / "history")
    return workspace

"""Importing a Congress of BILLSTATUS, against only parsing the same archive's XML."""

import tarfile
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from lxml import etree

import twin
from benchmarks.real_workspace import require_real_data

ROUNDS = 5


def parse_archive(archive: Path, parse: Callable[[bytes], object]) -> None:
    with tarfile.open(archive) as tar:
        for entry in tar:
            if file := tar.extractfile(entry):
                parse(file.read())


def import_archive(archive: Path) -> None:
    with TemporaryDirectory() as home:
        if twin.import_files(twin.Workspace(home), archive).summary["failed"]:
            raise SystemExit(f"{archive} did not import")


def main() -> None:
    archive = require_real_data() / "bulk" / "billstatus-117.tar.xz"
    work: dict[str, Callable[[], None]] = {
        "import into a new store": lambda: import_archive(archive),
        "parse with lxml": lambda: parse_archive(archive, etree.fromstring),
        "parse with ElementTree": lambda: parse_archive(archive, ElementTree.fromstring),
    }
    best = dict.fromkeys(work, float("inf"))
    for _ in range(ROUNDS):
        for name, run in work.items():
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    for name, seconds in best.items():
        ratio = best["import into a new store"] / seconds
        print(f"{name:25} {seconds:5.1f} s   the import takes {ratio:.2f} times this")


if __name__ == "__main__":
    main()

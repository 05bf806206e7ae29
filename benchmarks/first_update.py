"""Count a default first update's bytes and requests at a loopback server, and extrapolate them.

The server has the member files, one whole Congress of bills, and a sample of each other source. The files that it
sends for a source are scaled by the days that an update covers over the days that the sample represents. Requests for
missing files are counted once. Paced times follow from each host's rate limit, and leave out transfer time.
"""

import logging
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
import pyarrow.parquet as pq

import twin
from benchmarks.real_workspace import require_real_data
from benchmarks.source_files import SourceFiles
from ingest.identifiers import congresses
from ingest.sources import load_source
from ingest.sources.client import BURST_SIZE, get_request_rate
from ingest.sources.statements.record import ISSUES_PER_YEAR
from ingest.sources.votes.chamber import PRIORITY_ROLLCALL_COUNT
from tests.support.mirror import MirrorServer, Request, serve_mirror
from twin.workflows.data.planning import plan_update

_PATH_MARKERS = {
    "legislators": "/congress-legislators/",
    "house": "/evs/",
    "senate": "/legislative/",
    "billstatus": "/BILLSTATUS/",
    "floor": "/billsthisweek/",
    "record": "CREC",
    "press": "/congress-press/",
}
_ROLLCALL_COUNT, _ISSUE_COUNT, _RELEASE_DAY_COUNT = PRIORITY_ROLLCALL_COUNT + 50, 2, 30
Totals = dict[str, np.ndarray]
"""By source: megabytes, megabytes with gzip, and requests."""


class _ForecastProbe(logging.Handler):
    """When the update announces that a forecast works, saves the request count and makes one."""

    def __init__(self, mirror: MirrorServer, workspace: twin.Workspace, congress: int) -> None:
        super().__init__()
        self.mirror, self.workspace, self.congress, self.request_count = mirror, workspace, congress, 0

    def emit(self, record: logging.LogRecord) -> None:
        if "`twin forecast` works" in record.getMessage():
            self.request_count = len(self.mirror.requests)
            as_of = congresses.get_start_date(self.congress + 1) - timedelta(days=7)
            twin.forecast(self.workspace, f"{self.congress}-HR-2", as_of=as_of)


def publish_sample(mirror: MirrorServer, congress: int) -> dict[str, float]:
    """Serve `congress`, which has ended, and the latest statements. Returns the days that each sample represents."""
    source_files, today = SourceFiles(mirror.files, require_real_data()), congresses.get_today()
    rollcalls = pq.read_table(require_real_data() / "tables/rollcalls.parquet").to_pydict()
    sample_days = {"billstatus": 730, "record": 365 * _ISSUE_COUNT / ISSUES_PER_YEAR, "press": _RELEASE_DAY_COUNT}
    source_files.publish_bills(congress)
    source_files.publish_schedule(today)
    for chamber, real_count in Counter(rollcalls["chamber"]).items():
        sample_days[chamber] = 365 * len({*rollcalls["session_year"]}) * _ROLLCALL_COUNT / real_count
        for age in range(_ROLLCALL_COUNT // 5, 0, -1):
            source_files.publish_rollcalls(chamber, congresses.get_start_date(congress + 1) - timedelta(14 + age), 5)
    for age in range(_ISSUE_COUNT):
        source_files.publish_issue(today - timedelta(days=age + 1))
    month = (today.replace(day=1) - timedelta(days=1)).replace(day=1)
    for offset in range(_RELEASE_DAY_COUNT):
        source_files.publish_releases(month + timedelta(days=offset))
    return sample_days


def count_requests(mirror: MirrorServer, requests: Iterable[Request]) -> Totals:
    totals = {name: np.zeros(3) for name in _PATH_MARKERS}
    for request in requests:
        name = next(name for name, marker in _PATH_MARKERS.items() if marker in request.path)
        content = mirror.files.get(request.path, b"")
        content = content.encode() if isinstance(content, str) else content
        is_compressible = content and not request.path.endswith(".zip")
        gzip_size = len(zlib.compress(content, wbits=31)) if is_compressible else request.sent_bytes
        totals[name] += (request.sent_bytes / 1e6, gzip_size / 1e6, 1)
    return totals


def plan_day_counts(workspace: twin.Workspace, today: date, since: date | None) -> dict[str, tuple[int, float]]:
    """By source, the days that a first update on `today` covers, and its `--dry-run` estimate in megabytes."""
    with patch.object(congresses, "get_today", lambda: today):
        plan, _ = plan_update(workspace, _PATH_MARKERS, (), since)
    return {
        name: (len(scope.list_days()), load_source(name).estimate_megabytes(scope, today))
        for name, scope in plan.items()
    }


def compute_paced_minutes(totals: Totals) -> float:
    """Hosts are read concurrently, so the slowest one sets the time."""
    request_counts = Counter[str]()
    for name, (_, _, request_count) in totals.items():
        request_counts[urlsplit(load_source(name).base_url).hostname] += request_count
    return max(max(count - BURST_SIZE, 0) / get_request_rate(host) for host, count in request_counts.items()) / 60


def print_table(title: str, totals: Totals) -> None:
    print(f"\n| {title} | MB | MB with gzip | Requests |\n|---|---|---|---|")
    for name, (megabytes, gzip_megabytes, request_count) in (totals | {"all": sum(totals.values())}).items():
        print(f"| {name} | {megabytes:,.1f} | {gzip_megabytes:,.1f} | {request_count:,.0f} |")


def measure_first_update() -> None:
    today = congresses.get_today()
    congress = congresses.get_congress(today)
    with serve_mirror() as mirror, tempfile.TemporaryDirectory() as directory:
        sample_days = publish_sample(mirror, congress - 1)
        workspace = twin.Workspace(f"{directory}/home", engine="none", source_url=mirror.url)
        probe, log = _ForecastProbe(mirror, workspace, congress - 1), logging.getLogger("twin")
        log.setLevel(logging.INFO)
        log.addHandler(probe)
        if errors := [row["error"] for row in twin.update(workspace).rows if row["error"]]:
            raise SystemExit(f"The update failed: {errors}")
        served = count_requests(mirror, (request for request in mirror.requests if request.path in mirror.files))
        missing = count_requests(mirror, (request for request in mirror.requests if request.path not in mirror.files))
        priority = count_requests(mirror, mirror.requests[: probe.request_count])
        print_table("Counted", {name: served[name] + missing[name] for name in served})
        print_table("Counted before the first forecast", priority)
        last_day = congresses.get_start_date(congress + 1) - timedelta(days=1)
        for title, day, since in (
            (f"Default on {today}", today, None),
            (f"Default on {last_day}", last_day, None),
            ("Two whole Congresses", last_day, congresses.get_start_date(congress - 1)),
        ):
            plan = plan_day_counts(twin.Workspace(f"{directory}/empty"), day, since)
            scales = {name: plan[name][0] / day_count for name, day_count in sample_days.items()}
            totals = {name: served[name] * scales.get(name, 1) + missing[name] for name in served}
            shares = sum(priority.values()) / sum(totals.values())
            priority_minutes = compute_paced_minutes(priority)
            later_minutes = compute_paced_minutes({name: totals[name] - priority[name] for name in totals})
            print_table(title, totals)
            print(
                f"\n--dry-run: {sum(megabytes for _, megabytes in plan.values()):,.0f} MB. A forecast works after"
                f" {shares[0]:.1%} of the bytes ({shares[1]:.1%} with gzip) and {priority_minutes:.1f} paced minutes"
                f" of {priority_minutes + later_minutes:.0f}."
            )


if __name__ == "__main__":
    measure_first_update()

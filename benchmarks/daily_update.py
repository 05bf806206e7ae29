"""Make a mirror serve a workspace one new day of every keyless source, to time a plain `twin update`."""

from collections.abc import Callable
from datetime import timedelta
from itertools import count

import twin
from benchmarks.real_workspace import require_real_data
from benchmarks.source_files import SourceFiles
from ingest.identifiers import congresses
from ingest.sources.statements.congresstweets import LAST_DAY
from tests.support.mirror import MirrorServer

MAX_DAY_COUNT = 4
# Three days in four with any activity change fewer bills than this in the 117th Congress.
_CHANGED_BILL_COUNT = 250
_ROLLCALL_COUNTS = {"house": 8, "senate": 4}


def prepare_daily_update(mirror: MirrorServer, workspace: twin.Workspace) -> Callable[[], None]:
    """Bring `workspace` up to date with `mirror`, and return a function that publishes the next day.

    The workspace gains a Congress of renumbered bills and a month of releases, so use it for nothing else
    afterwards. The returned function can be called `MAX_DAY_COUNT` times.
    """
    today, source_files = congresses.get_today(), SourceFiles(mirror.files, require_real_data())
    first_day = today - timedelta(days=MAX_DAY_COUNT)
    # The archive of posts has ended, so its last days stand in for a day of X or Bluesky.
    first_post_day, day_offsets = LAST_DAY - timedelta(days=MAX_DAY_COUNT), count()

    def publish_day() -> None:
        offset = timedelta(days=next(day_offsets))
        day = first_day + offset
        for chamber, rollcall_count in _ROLLCALL_COUNTS.items():
            source_files.publish_rollcalls(chamber, day, rollcall_count)
        source_files.publish_actions(day, _CHANGED_BILL_COUNT)
        source_files.publish_schedule(day)
        source_files.publish_issue(day)
        source_files.publish_releases(day)
        source_files.publish_posts(first_post_day + offset)

    source_files.publish_bills(congresses.get_congress(today) - 1)
    for age in range(30, 0, -1):
        source_files.publish_releases(first_day - timedelta(days=age))
    publish_day()
    workspace = workspace.with_settings(source_url=mirror.url)
    twin.update(workspace, congresses.get_congress(LAST_DAY), sources="congresstweets", since=first_post_day)
    twin.update(workspace)
    return publish_day

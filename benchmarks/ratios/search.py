"""Phrase search against DuckDB's `ILIKE` over the Parquet files: `python -m benchmarks.ratios.search`.

Both sides run in one warm process, on every core, and are timed by the clock. Neither keeps a result between queries.
Each statement that the scan finds is also looked up in the search's rows, by member, day and kind, unless its phrase
is in a retweet, a quoted post, a link or a quotation.
"""

import re
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import median

import duckdb
import pyarrow as pa

import twin
from benchmarks.ratios.ratio import HEADING, SpeedRatio
from benchmarks.real_workspace import open_real_workspace, require_real_data

_PHRASES = ("supply chain", "packing the court", "Postal Service", "right to repair", "qualified immunity", "gas tax")
_WARM_UP_PHRASE = "public lands"
_REPEAT_COUNT = 3
_SCAN = """
    select bioguide, timezone('America/New_York', created_at::timestamptz)::date as date, 'post' as kind, text
    from read_parquet($posts) where text ilike $pattern
    union all select bioguide, spoken_on::date, 'speech', text from read_parquet($speeches) where text ilike $pattern"""
_OTHERS_WORDS = re.compile(r"[RQ]T @.*|https?://\S+|“[^”]*(?:”|$)|\"[^\"]*(?:\"|$)|``.*?''", re.S)
_PRINT_REQUEST = re.compile(r"(?:include|insert|enter|submit|printed)\b.{0,120}the (?:Congressional )?Record", re.I)


def measure_ratio(workspace: twin.Workspace) -> SpeedRatio:
    """The ratio of the median times. The two sides take turns, and each returns its rows as an Arrow table."""
    sides = partial(_search_phrase, workspace), _build_scan()
    seconds: tuple[list[float], ...] = [], []
    for phrase in (_WARM_UP_PHRASE, *_PHRASES * _REPEAT_COUNT):
        for find_phrase, side_seconds in zip(sides, seconds, strict=True):
            start_time = time.perf_counter()
            find_phrase(phrase)
            side_seconds.append(time.perf_counter() - start_time)
    rate, baseline = (1 / median(side_seconds[1:]) for side_seconds in seconds)
    return SpeedRatio("Phrase searches", rate, baseline, "with ranking, against DuckDB's ILIKE")


def count_outcomes(workspace: twin.Workspace) -> Counter[str]:
    """The scan's statements, by whether the search found them and why not."""
    scan_phrase, outcomes = _build_scan(), Counter[str]()
    for phrase in _PHRASES:
        keys = {(row["bioguide"], row["date"], row["kind"]) for row in _search_phrase(workspace, phrase).to_pylist()}
        for bioguide, day, kind, text in map(dict.values, scan_phrase(phrase).to_pylist()):
            if phrase.lower() not in _OTHERS_WORDS.sub("\n", text).lower():
                outcomes["others' words"] += 1
            elif (bioguide, day, kind) in keys:
                outcomes["found"] += 1
            else:
                outcomes["in a speech that prints a document" if _PRINT_REQUEST.search(text) else "missed"] += 1
    return outcomes


def _search_phrase(workspace: twin.Workspace, phrase: str) -> pa.Table:
    return twin.search_statements(workspace, f'"{phrase}"').table


def _build_scan() -> Callable[[str], pa.Table]:
    tables = require_real_data() / "tables"
    files = {"posts": str(tables / "posts.parquet"), "speeches": str(tables / "speeches-*.parquet")}
    connection = duckdb.connect().execute("set enable_progress_bar = false; set parquet_metadata_cache = true")
    return lambda phrase: connection.sql(_SCAN, params=files | {"pattern": f"%{phrase}%"}).to_arrow_table()


if __name__ == "__main__":
    workspace = open_real_workspace()
    print(HEADING, measure_ratio(workspace), sep="\n")
    print(*(f"{outcome}: {count:,}" for outcome, count in count_outcomes(workspace).items()), sep="\n")

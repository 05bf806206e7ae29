"""Fetch roll calls from the Clerk of the House."""

import re
from collections.abc import Iterable

from ingest.formats.votes.house_clerk import read_house_vote
from ingest.formats.xml import Element, require_tag
from ingest.readers.documents import Document
from ingest.sources.source import FileNotServed, Source
from ingest.sources.votes.chamber import ChamberFetcher
from ingest.tables.batches import Batch


def _read_vote(root: Element) -> Iterable[Batch]:
    if (root.text or "").strip().startswith("Error sanitizing file"):
        raise FileNotServed
    return read_house_vote(require_tag(root, "rollcall-vote"))


def _parse_numbers(page: Document) -> list[int]:
    return [int(number) for number in re.findall(rb"rollnumber=(\d{1,4})\b", page.read_bytes())]


_FETCHER = ChamberFetcher(
    name="house",
    vote_path="/evs/{year}/roll{number:03d}.xml",
    read_vote=_read_vote,
    index_item="{year} index",
    index_path="/evs/{year}/index.asp",
    parse_index=_parse_numbers,
    max_misses=3,  # the index lists only the latest votes
)
SOURCE = Source("https://clerk.house.gov", _FETCHER.fetch_items, annual_megabytes=50)

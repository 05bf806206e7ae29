"""Fetch roll calls from the Senate."""

from ingest.formats.votes.senate import parse_menu_numbers, read_senate_vote
from ingest.formats.xml import parse_xml, require_tag
from ingest.sources.source import Source
from ingest.sources.votes.chamber import ChamberFetcher

_FETCHER = ChamberFetcher(
    name="senate",
    vote_path="/legislative/LIS/roll_call_votes/vote{congress}{session}/vote_{congress}_{session}_{number:05d}.xml",
    read_vote=lambda root: read_senate_vote(require_tag(root, "roll_call_vote")),
    index_item="{year} menu",
    index_path="/legislative/LIS/roll_call_lists/vote_menu_{congress}_{session}.xml",
    parse_index=lambda menu: parse_menu_numbers(require_tag(parse_xml(menu), "vote_summary")),
)
SOURCE = Source("https://www.senate.gov", _FETCHER.fetch_items, annual_megabytes=12)

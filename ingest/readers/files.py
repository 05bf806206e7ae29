"""Detect a file's format from its name and content, and parse it into batches for the store."""

import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from ingest.errors import IngestError
from ingest.formats import committees, legislators
from ingest.formats.billstatus import read_billstatus
from ingest.formats.floor_schedule import read_floor_schedule
from ingest.formats.statements import congresstweets, press, x_posts
from ingest.formats.statements.record import read_issue
from ingest.formats.votes import unitedstates
from ingest.formats.votes.house_clerk import read_house_vote
from ingest.formats.votes.senate import read_senate_menu, read_senate_vote
from ingest.formats.xml import parse_xml
from ingest.readers import workbooks
from ingest.readers.archives import ExtractionLimit, is_archive, unpack_archive
from ingest.readers.delimited import MAX_HEADER_ROW, list_candidate_headers, read_delimited
from ingest.readers.documents import Document, translate_read_errors
from ingest.tables.batches import Batch, build_ignored_batch, sanitize_text
from ingest.tables.recognition import BATCH_ROWS, ImportOptions, read_table

Reader = Callable[[Document, ImportOptions], Iterator[Batch]]
MAX_YAML_BYTES = 32 << 20
_RECORDS_PER_BATCH = 200
# These are read with a tweets.js or a mods.xml, or repeat the latter's content.
SIBLING_FILE = re.compile(r"(^|/)((account|note-tweet(-part\d+)?)\.js|(premis|dip)\.xml|(html|pdf)/CREC-[^/]+)$")
_XML_READERS = {
    "billStatus": read_billstatus,
    "floorschedule": read_floor_schedule,
    "rollcall-vote": read_house_vote,
    "roll_call_vote": read_senate_vote,
    "vote_summary": read_senate_menu,
}


@dataclass(frozen=True)
class IgnoredFile:
    """An archive entry of an unsupported type."""

    name: str


ReadResult = Batch | IngestError | IgnoredFile


def is_readable(document: Document, options: ImportOptions) -> bool:
    """Whether to import `document` from a directory or archive. A .txt file needs a recognised header."""
    name = document.name.lower()
    if name.endswith(".txt"):
        try:
            return any(options.is_header(names) for *_, names in list_candidate_headers(document))
        except (UnicodeDecodeError, IngestError, OSError):
            return False
    name = name.removesuffix(".gz")
    return _find_reader(name) is not None or is_archive(name)


def read_document(document: Document, options: ImportOptions) -> Iterator[ReadResult]:
    """Yield the batches of `document`. Raises IngestError if it is unsupported or malformed.

    A malformed archive entry is yielded as its IngestError, and the remaining entries are still read.
    """
    with translate_read_errors():
        if is_archive(document.name):
            yield from _read_archive(document, options, ExtractionLimit.from_archive(document))
        elif reader := _find_reader(document.name):
            yield from reader(document, options)
        else:
            raise IngestError(f"it is not of a type that can be imported ({SUPPORTED_TYPES})")


def _read_archive(
    archive: Document, options: ImportOptions, limit: ExtractionLimit, is_nested: bool = False
) -> Iterator[ReadResult]:
    has_readable_entry = False
    for entry in unpack_archive(archive, limit):
        if not is_readable(entry, options):
            if not SIBLING_FILE.search(entry.name):
                yield IgnoredFile(entry.name)
            continue
        has_readable_entry, reader = True, _find_reader(entry.name)
        try:
            with translate_read_errors():
                # Readers reopen the entry, and a compressed stream seeks backwards slowly.
                entry = entry if reader is _read_xml else entry.buffer_content()
                if reader:
                    results: list[ReadResult] = list(reader(entry, options))
                elif is_nested:
                    raise IngestError("it is an archive inside two others. Unpack the outer one")
                else:
                    results = list(_read_archive(entry, options, limit, is_nested=True))
        except IngestError as error:
            if limit.bytes_left < 0 or limit.files_left < 0:
                raise
            results = [IngestError(f"{entry.name}: {error}")]
        yield from results
    if not has_readable_entry:
        raise IngestError(f"it holds no file of a type that can be imported ({SUPPORTED_TYPES})")


def _find_reader(name: str) -> Reader | None:
    file_name = name.rpartition("/")[2].lower()
    if x_posts.ARCHIVE_FILE.fullmatch(file_name):
        return lambda document, options: map(Batch.validate_rows, x_posts.read_archive(document))
    # Siblings of the Record's mods.xml that contain only packaging metadata.
    if file_name in ("premis.xml", "dip.xml"):
        return None
    return READERS.get(file_name[file_name.rfind(".") :])


def _read_parquet(document: Document, options: ImportOptions) -> Iterator[Batch]:
    with document.open_binary() as file:
        for batch in pq.ParquetFile(file).iter_batches(BATCH_ROWS):
            yield from read_table(pa.table(batch), document.file_name, options)


def _read_csv(document: Document, options: ImportOptions) -> Iterator[Batch]:
    if (table := read_delimited(document, options.is_header)) is None:
        options.raise_mismatch(names for _, _, names in list_candidate_headers(document))
    yield from read_table(table, document.file_name, options)


def _read_workbook(document: Document, options: ImportOptions) -> Iterator[Batch]:
    """Yield the batches of every sheet that has a recognised header, then the count of other sheets."""
    unrecognized_sheets, has_table = list[list[list[str]]](), False
    for rows in workbooks.read_sheets(document):
        if (table := workbooks.extract_table(rows, options.is_header)) is not None:
            has_table = True
            yield from read_table(table, document.file_name, options)
        elif rows:
            unrecognized_sheets.append(rows[:MAX_HEADER_ROW])
    if not has_table:
        options.raise_mismatch(chain(*unrecognized_sheets))
    yield build_ignored_batch("a sheet with no known table", len(unrecognized_sheets))


def _read_xml(document: Document, options: ImportOptions) -> Iterator[Batch]:
    root = parse_xml(document)
    tag = root.tag.rpartition("}")[2]
    if tag == "mods":
        return read_issue(root, document)
    # The unitedstates scrapers write each item twice, as data.json and as this.
    if tag in ("roll", "bill", "amendment") and document.file_name == "data.xml":
        return iter([build_ignored_batch("a second copy, in GovTrack's XML")])
    if tag not in _XML_READERS:
        raise IngestError(
            f"its root is <{tag}>, so it is not a roll call, a BILLSTATUS file, a floor schedule or the Record's"
            " mods.xml. It may be an error page that was saved instead of the requested file"
        )
    return _XML_READERS[tag](root)


def _read_json(document: Document, options: ImportOptions) -> Iterator[Batch]:
    try:
        content = document.read_json()
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":  # twarc's JSON Lines output often has a .json suffix
            raise
        return _read_json_lines(document, options)
    return map(Batch.validate_rows, _read_records(content, document, options))


def _read_json_lines(document: Document, options: ImportOptions) -> Iterator[Batch]:
    records = filter(None, document.read_json_lines())
    record_chunk = list(islice(records, _RECORDS_PER_BATCH))
    # Nested records are many times the size of their rows, so they are parsed in chunks.
    if not any(map(x_posts.is_from_x, record_chunk)) and not any(map(press.is_release, record_chunk)):
        record_chunk += records
    while record_chunk:
        yield from map(Batch.validate_rows, _read_records(record_chunk, document, options))
        record_chunk = list(islice(records, _RECORDS_PER_BATCH))


def _read_yaml(document: Document, options: ImportOptions) -> Iterator[Batch]:
    try:
        content = yaml.load(io.BytesIO(document.read_bytes(MAX_YAML_BYTES)), yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise IngestError(f"it is not valid YAML ({' '.join(str(error).split())})") from error
    if committees.is_committee_file(content):
        return committees.read_committee_file(content)
    if not isinstance(content, list) or not legislators.is_member_file(content):
        raise IngestError("it is not a member file or a committee file, the only kinds that are read from YAML")
    return legislators.read_members(content)


def _read_records(records: Any, document: Document, options: ImportOptions) -> Iterator[Batch]:
    if committees.is_committee_file(records):
        return committees.read_committee_file(records)
    if isinstance(records, dict):
        if "vote_id" in records:
            return unitedstates.read_vote(records)
        if "bill_type" in records:
            return unitedstates.read_bill(records)
        if records.keys() & {"amendment_id", "bill_version_id"}:
            return iter([build_ignored_batch("an amendment or a text version")])
        records = [records] if x_posts.is_from_x(records) else records
    if not isinstance(records, list):
        raise IngestError("it is not a list of records, a vote, a bill or a page of posts")
    if any(map(congresstweets.is_tweet, records)) or all(r in ({}, "[") for r in records):
        return congresstweets.read_tweets(records)
    if not all(isinstance(record, dict) for record in records):
        raise IngestError("it is not a list of records, as member files and tables are")
    if legislators.is_member_file(records):
        return legislators.read_members(records)
    names = list(dict.fromkeys(name for record in records for name in record))
    if "bioguide" not in names and any(map(press.is_release, records)):
        return press.read_releases(records)
    if "bioguide" not in names and any(map(x_posts.is_from_x, records)):
        return x_posts.read_posts(records)
    table = pa.table({name: [_format_json_cell(record.get(name)) for record in records] for name in names})
    return read_table(table, document.file_name, options)


def _format_json_cell(value: Any) -> str | None:
    if isinstance(value, str):
        return sanitize_text(value)
    return None if value is None else json.dumps(value)


READERS: dict[str, Reader] = {
    ".parquet": _read_parquet,
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), _read_csv),
    **dict.fromkeys(workbooks.SUFFIXES, _read_workbook),
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".yaml": _read_yaml,
    ".xml": _read_xml,
}
SUPPORTED_TYPES = f"{', '.join(READERS)}, tweets.js, or a .zip, .tar or .gz of these"

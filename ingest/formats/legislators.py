"""Parse congress-legislators' member, executive and social-media files, and the congresstweets account map."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ingest.errors import IngestError
from ingest.tables.batches import Batch, Row
from ingest.tables.cells import coerce_table
from ingest.tables.interchange import LAYOUTS

_OFFICES = {"prez": "president", "viceprez": "vice president"}


def is_member_file(records: list[Any]) -> bool:
    return any(isinstance(record, dict) and record.keys() & {"terms", "social", "accounts"} for record in records)


def read_members(records: list[Row]) -> Iterator[Batch]:
    """Yield members, terms, leaders, accounts and executives. Records of committees and caucuses are omitted.

    A term as President or Vice President produces only a row of `executives`. Raises `IngestError` for a malformed
    record.
    """
    tables: dict[str, list[Row]] = {name: [] for name in ("members", "terms", "leaders", "accounts", "executives")}
    for entry_number, record in enumerate(records, start=1):
        try:
            bioguide, terms = (record.get("id") or {}).get("bioguide"), record.get("terms", [])
            executive_terms = [term for term in terms if _get_office(term)]
            member_terms = [term for term in terms if not _get_office(term)]
            tables["executives"].extend(_build_executive(bioguide, record["name"], term) for term in executive_terms)
            if not bioguide or (executive_terms and not member_terms):
                continue
            if "terms" in record:
                tables["members"].append(_build_member(bioguide, record))
                tables["terms"].extend(_build_terms(bioguide, member_terms))
                tables["leaders"].extend(_build_leader(bioguide, role) for role in record.get("leadership_roles") or [])
            tables["accounts"].extend(_build_accounts(bioguide, record))
        except (KeyError, TypeError, AttributeError) as error:
            raise IngestError(f"entry {entry_number} is not in the congress-legislators format ({error!r})") from error
    for table_name, rows in tables.items():
        if rows:
            yield Batch(table_name, coerce_table(pa.Table.from_pylist(rows), LAYOUTS[table_name]))


def _get_office(term: Row) -> str | None:
    return _OFFICES.get(term["type"].strip().lower())


def _build_executive(bioguide: str | None, name: Row, term: Row) -> Row:
    return {
        "name": name.get("official_full") or f"{name['first']} {name['last']}",
        "bioguide": bioguide,
        "office": _get_office(term),
        "starts_on": term["start"],
        "ends_on": term["end"],
        "party": term.get("party"),
    }


def _build_leader(bioguide: str, role: Row) -> Row:
    return {
        "bioguide": bioguide,
        "chamber": role.get("chamber"),
        "role": role.get("title"),
        "starts_on": role.get("start"),
        "ends_on": role.get("end"),
    }


def _build_member(bioguide: str, record: Row) -> Row:
    name = record["name"]
    return {
        "bioguide": bioguide,
        "first_name": name.get("first"),
        "middle_name": name.get("middle"),
        "last_name": name["last"],
        "nickname": name.get("nickname"),
        "suffix": name.get("suffix"),
        "full_name": name.get("official_full"),
        "lis": record["id"].get("lis"),
        "icpsr": record["id"].get("icpsr"),
    }


def _build_terms(bioguide: str, terms: list[Row]) -> Iterator[Row]:
    for term in terms:
        # `party` is only the last party of the term, so each affiliation gets a separate row.
        for span in term.get("party_affiliations") or [term]:
            term_caucus = term.get("caucus") if span.get("party") == term.get("party") else None
            yield {
                "bioguide": bioguide,
                "chamber": term["type"],
                "starts_on": span["start"],
                "ends_on": min(span["end"], term["end"]),
                "state": term.get("state"),
                "district": term.get("district"),
                "senate_class": term.get("class"),
                "party": span.get("party"),
                "caucus": span.get("caucus") or term_caucus,
                "phone": term.get("phone"),
            }


def _build_accounts(bioguide: str, record: Row) -> Iterator[Row]:
    social = record.get("social", {})
    official_account = {"screen_name": social.get("twitter"), "id": social.get("twitter_id")}
    for account in record.get("accounts", [{**official_account, "account_type": "office"}]):
        # Some entries of `prev_names` are objects of the form {bioguide: handle}.
        old_handles = [name.get(bioguide) if isinstance(name, dict) else name for name in account.get("prev_names", [])]
        for handle in filter(None, [account["screen_name"], *old_handles]):
            yield {
                "bioguide": bioguide,
                "platform": "x",
                "handle": handle,
                "account_id": str(account["id"]) if account.get("id") else None,
                "account_type": account.get("account_type"),
            }

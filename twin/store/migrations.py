"""The store's format, as numbered steps. A released step is never edited."""

import json
from contextlib import suppress
from pathlib import Path

import duckdb

from twin.store.private import PRIVATE_FILE, PrivateStore

MIGRATIONS = (
    (
        "the congressional record",
        """
        create table members (
            bioguide text not null, first_name text, middle_name text, last_name text not null,
            nickname text, suffix text, full_name text, lis text, icpsr integer);
        create table terms (
            bioguide text not null, chamber text not null, starts_on date not null,
            ends_on date not null, state text, district integer, senate_class integer,
            party text, caucus text, phone text);
        create table accounts (
            bioguide text not null, platform text not null, handle text not null,
            account_id text, account_type text);
        create table rollcalls (
            rollcall_id text not null, congress integer, chamber text not null,
            session_year integer, number integer, held_at timestamptz not null, question text,
            category text, bill_id text, requires text, result text, vp_vote text);
        create table votes (
            rollcall_id text not null, bioguide text not null, party text, position text not null);
        create table bills (
            bill_id text not null, title text, official_title text, introduced_on date,
            sponsor text, policy_area text, subjects text[]);
        create table cosponsors (
            bill_id text not null, bioguide text not null, signed_on date, is_original boolean,
            withdrawn_on date);
        create table summaries (
            bill_id text not null, action_date date not null, version_code text,
            action_desc text, text text not null);
        create table statements (
            kind text not null, source_id text, bioguide text not null,
            said_at timestamptz not null, said_on date not null, text text not null,
            words text not null, url text, screen_name text, account_type text, chamber text,
            title text, fingerprint ubigint not null);
        create table questions (
            bill_id text not null, as_of date not null, position integer not null,
            text text not null, origin text not null);
        create table memory (name text primary key, value json not null);
        """,
    ),
    (
        "updates from the sources",
        """
        alter table rollcalls add column secondhand boolean default false;
        alter table statements add column issue text;
        create table related_bills (
            bill_id text not null, related_id text not null, relation text);
        create table recorded_votes (
            bill_id text not null, rollcall_id text not null, held_on date);
        create table voteview_members (key text not null, id text not null, party text);
        create table voteview_rollcalls (key text not null, id text not null);
        create table cursors (
            source text not null, item text not null, mark text not null, gap boolean not null,
            unmatched boolean);
        create table updates (
            source text primary key, checked_at timestamptz not null, succeeded_at timestamptz,
            status text not null, added bigint not null, error text);
        """,
    ),
    (
        "forecasts",
        """
        create table placements (
            bill_id text not null, as_of date not null, bioguide text not null,
            coords double[] not null);
        create table forecasts (
            made_at timestamptz not null, bill_id text not null, chamber text not null,
            vote_type text not null, as_of date not null, model text not null,
            known integer not null, p_pass double not null, yeas_low integer not null,
            yeas_high integer not null, bioguides text[] not null, p_yeas double[] not null);
        """,
    ),
    (
        "private data, executives and canonical spellings",
        Path(__file__).with_name("format_4.sql").read_text(encoding="utf-8"),
    ),
    (
        "bill histories, committees and leaders",
        Path(__file__).with_name("format_5.sql").read_text(encoding="utf-8"),
    ),
)


def move_private_data(connection: duckdb.DuckDBPyConnection, version: int, directory: Path) -> None:
    """Copy to the private file what format 4 deletes from a store of `version`. Idempotent."""
    if not 1 <= version < 4:
        return
    private = PrivateStore(directory / PRIVATE_FILE)
    with suppress(FileNotFoundError):  # its answers about private texts cannot be told from the others
        (directory / "cache.sqlite").chmod(0o600)
    questions = connection.sql("select bill_id, as_of, text, origin from questions order by position")
    private.save_questions(questions.fetchall())
    for (value,) in connection.sql("select value from memory where name = 'last ask'").fetchall():
        private.set_state("last ask", json.loads(value))
    if version == 3:
        private_forecasts = connection.sql("from forecasts where known > 0 order by made_at, rowid")
        private.save_forecasts(private_forecasts.to_arrow_table().to_pylist())

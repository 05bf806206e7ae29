"""Locks, permissions, corruption and Ctrl-C each raise an error that names the cause."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

import duckdb
import pytest

from twin.errors import TwinError
from twin.progress import ignore_progress
from twin.store import database, sqlite
from twin.store.cache.directories import ModelFiles
from twin.store.database import Store
from twin.store.private import PrivateStore

SLOW_QUERY = "select sum(hash(range))::text from range(20000000000)"
HOLD_LOCK = """import fcntl, sys
fcntl.lockf(file := open(sys.argv[1], "r+b"), fcntl.LOCK_EX); print(flush=True); sys.stdin.read()"""
# Exits with 1 if another process holds the file's lock.
PROBE_LOCK = "import fcntl, sys; fcntl.lockf(open(sys.argv[1]), fcntl.LOCK_SH | fcntl.LOCK_NB)"


def insert_row(store, name):
    with store.open_transaction() as connection:
        connection.execute("insert into memory values (?, '1')", [name])


def list_names(store):
    return [row["name"] for row in store.query_rows("select name from memory order by name")]


@pytest.fixture(scope="module")
def template_path(tmp_path_factory):
    insert_row(store := Store(tmp_path_factory.mktemp("template") / "twin.duckdb"), "first")
    return store.path


@pytest.fixture
def store(template_path, tmp_path):
    return Store(Path(shutil.copy(template_path, tmp_path)))


@contextmanager
def hold_lock(path):
    command = [sys.executable, "-c", HOLD_LOCK, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def test_a_reader_waits_for_another_process_that_is_writing(store):
    with hold_lock(store.path) as writer:
        Timer(0.2, writer.stdin.close).start()
        assert list_names(store) == ["first"]
        assert writer.stdin.closed


def test_a_lock_timeout_is_named_and_a_live_journal_is_not_modified(store, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0)
    journal_path = store.path.with_name("twin.duckdb.journal")
    with hold_lock(store.path):
        for _ in range(2):
            with pytest.raises(TwinError, match=r"twin\.duckdb is locked by another process"):
                list_names(store)
            journal_path.touch(exist_ok=True)
        assert journal_path.stat().st_size == 0
    assert list_names(store) == ["first"]


def test_a_writer_holds_the_lock_until_its_journal_is_removed(store, monkeypatch):
    unlink, exit_codes = Path.unlink, []

    def probe_and_unlink(path, **options):
        probe = subprocess.run([sys.executable, "-c", PROBE_LOCK, store.path], capture_output=True)
        exit_codes.append(probe.returncode)
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", probe_and_unlink)
    insert_row(store, "second")
    assert exit_codes == [1]


def test_a_locked_private_file_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "LOCK_TIMEOUT_SECONDS", 0)
    (private := PrivateStore(tmp_path / "private.sqlite")).set_mark("1-S-1", "DEMO001", "yes")
    with closing(sqlite3.connect(private.path)) as other:
        other.execute("begin exclusive")
        with pytest.raises(TwinError, match=r"private\.sqlite is locked by another process"):
            private.load_marks("1-S-1")


@contextmanager
def drop_root():
    """File permissions do not apply to root."""
    user_ids = os.getresuid()
    if os.geteuid() == 0:
        os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        os.setresuid(*user_ids)


def test_a_read_only_workspace_is_readable_and_a_write_names_the_permissions(template_path):
    with TemporaryDirectory() as directory:
        store = Store(Path(shutil.copy(template_path, directory)))
        (private := PrivateStore(Path(directory, "private.sqlite"))).set_mark("1-S-1", "DEMO001", "yes")
        list_names(Store(template_path))  # loads the modules that DuckDB imports lazily
        for path in (store.path, private.path, Path(directory)):
            path.chmod(0o555)
        with drop_root():
            assert list_names(store) == ["first"]
            with pytest.raises(TwinError, match=r"Access was denied while using \S+twin\.duckdb"):
                insert_row(store, "second")
            with pytest.raises(TwinError, match=r"Access was denied while using \S+private"):
                private.set_mark("1-S-1", "DEMO002", "no")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20_000],
        lambda data: data[:4200] + b"?" + data[4201:8300] + b"?" + data[8301:],
        lambda data: data[:12_288] + bytes(byte ^ 1 for byte in data[12_288:]),
    ],
    ids=["emptied", "truncated", "headers", "blocks"],
)
def test_a_damaged_store_is_named_and_not_modified(store, damage):
    store.path.write_bytes(damaged := damage(store.path.read_bytes()))
    with pytest.raises(TwinError, match=r"(?s)twin\.duckdb is damaged.*Put back a copy"):
        insert_row(store, "second")
    assert store.path.read_bytes() == damaged


def test_an_sql_error_is_not_blamed_on_the_file(store):
    with pytest.raises(duckdb.ConversionException):
        store.query_rows("select 'Corrupt database file: No space left on device'::integer")


@pytest.mark.parametrize("operation", ["read", "export", "write"])
def test_ctrl_c_inside_a_query_is_a_keyboard_interrupt(store, tmp_path, monkeypatch, operation):
    # With worker threads, DuckDB may see the signal only when a single-threaded stage ends.
    monkeypatch.setitem(database._CONFIG, "threads", 1)
    insert_row(store, "second")
    timer = Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            if operation == "read":
                store.query_rows(SLOW_QUERY)
            elif operation == "export":
                store.export_parquet(SLOW_QUERY, tmp_path / "rows.parquet")
            else:
                with store.open_transaction() as connection:
                    connection.execute(f"delete from memory; {SLOW_QUERY}")
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)
    assert list_names(store) == ["first", "second"]


def test_a_full_disk_is_not_blamed_on_a_model(tmp_path):
    def build(directory):
        raise RuntimeError(f"Error while serializing: {os.strerror(errno.ENOSPC)} (os error 28)")

    with pytest.raises(TwinError, match="The disk is full"):
        ModelFiles(tmp_path, ignore_progress)("invented", "int8", build)


def test_deleted_private_rows_leave_no_bytes(tmp_path):
    private = PrivateStore(tmp_path / "private.sqlite")
    private.save_draft("draft", {"text": "confidential " * 2000})
    private.set_mark("draft", "DEMO001", "yes")
    private.delete_draft("draft")
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert (b"confidential" in stored, b"DEMO001" in stored) == (False, False)


def test_a_symlinked_store_stays_a_link_when_migrated(store, tmp_path, monkeypatch):
    (link := tmp_path / "home" / "twin.duckdb").parent.mkdir()
    link.symlink_to(store.path)
    step = ("a later step", "insert into memory values ('migrated', '1')")
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, step))
    insert_row(Store(link), "second")
    assert link.is_symlink()
    assert list_names(Store(store.path)) == ["first", "migrated", "second"]

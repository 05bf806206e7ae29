"""Each write to the store or the private file in turn is torn, refused or interrupted."""

import os
import shutil
import stat

import duckdb
import pytest

from tests.support.write_faults import DISK_FULL, INTERRUPT, KILL, KILLED, NO_FAULT, start_injector
from twin.errors import TwinError
from twin.store import database
from twin.store.cache.entries import Cache
from twin.store.database import Store
from twin.store.migrations import MIGRATIONS
from twin.store.private import PrivateStore

SMALL_WRITE = "insert into memory values ('second', '2')"
# Enough rows for DuckDB to write blocks before the commit, and a deletion that frees blocks.
LARGE_WRITE = """delete from votes;
    insert into votes select range % 1000, 'DEMO002', 'R', 'Nay' from range(130000)"""
SECRET = "a private question"


@pytest.fixture(scope="module")
def inject(tmp_path_factory):
    if not (compiler := shutil.which("cc")) or not os.access("/proc/self/fd", os.R_OK):
        pytest.skip("fault injection needs Linux and a C compiler named cc")
    with start_injector(compiler, tmp_path_factory.mktemp("injector")) as inject:
        yield inject


@pytest.fixture
def run_each_fault(inject, tmp_path):
    """Yields (directory, outcome) for a fault at each write of `function(copy of template)`.

    With a `step`, only every `step`th write fails, and each of the last `step` writes.
    """

    def run_each_fault(template, fault, function, *arguments, step=1):
        directory = tmp_path / f"{function.__name__}-{template.name}"

        def run_once(index):
            shutil.rmtree(directory, ignore_errors=True)
            shutil.copytree(template, directory)
            outcome = inject(directory, fault, index, function, directory, *arguments)
            assert fault != KILL or outcome in (KILLED, NO_FAULT), outcome
            return outcome

        end = 0
        while (outcome := run_once(end)) != NO_FAULT:
            yield directory, outcome
            end += step
        assert end > 0
        for index in range(max(end - 2 * step, 0), end):
            if index % step and (outcome := run_once(index)) != NO_FAULT:
                yield directory, outcome

    return run_each_fault


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("template")
    write_store(
        directory,
        """insert into memory values ('first', '1');
        insert into votes select range, 'DEMO001', 'D', 'Yea' from range(20000)""",
    )
    (directory / "twin.duckdb").chmod(0o640)
    return directory


@pytest.fixture(scope="module")
def torn_template(inject, template, tmp_path_factory):
    """A store with a torn metadata block, which DuckDB alone cannot open."""
    for index in range(50):
        directory = shutil.copytree(template, tmp_path_factory.mktemp("torn") / "home")
        inject(directory, KILL, index, write_store, directory, SMALL_WRITE)
        try:
            duckdb.connect(directory / "twin.duckdb", read_only=True).close()
        except duckdb.Error as error:
            assert "Corrupt database file" in str(error)
            return directory
    pytest.fail("no torn write made the file unreadable")


def write_store(directory, sql):
    with Store(directory / "twin.duckdb").open_transaction() as connection:
        connection.execute(sql)


def read_store(directory):
    return Store(directory / "twin.duckdb").query_rows(
        """select (select list(name order by name) from memory) as names,
            (select sum(hash(votes)) from votes) as votes_hash"""
    )[0]


def read_after(template, sql, directory):
    write_store(shutil.copytree(template, directory), sql)
    return read_store(directory)


def leave_wal(directory, sql):
    with duckdb.connect(directory / "twin.duckdb") as connection:
        connection.execute(f"pragma disable_checkpoint_on_shutdown; {sql}")
    assert (directory / "twin.duckdb.wal").exists()


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def assert_self_contained(directory):
    assert [path.name for path in directory.glob("twin.duckdb*")] == ["twin.duckdb"]
    assert get_mode(directory / "twin.duckdb") == 0o640


@pytest.mark.parametrize("sql", [SMALL_WRITE, LARGE_WRITE], ids=["small", "large"])
def test_a_torn_commit_is_stored_completely_or_not_at_all(run_each_fault, template, tmp_path, sql):
    expected = [read_store(template), read_after(template, sql, tmp_path / "expected")]
    outcomes = []
    for directory, _ in run_each_fault(template, KILL, write_store, sql):
        assert all(get_mode(path) & ~0o640 == 0 for path in directory.glob("*.journal"))
        outcomes.append(expected.index(read_store(directory)))
        assert_self_contained(directory)
    assert set(outcomes) == {0, 1}
    assert outcomes == sorted(outcomes)


def test_recovery_can_itself_be_torn(run_each_fault, template, torn_template):
    for directory, _ in run_each_fault(torn_template, KILL, read_store):
        write_store(directory, "insert into memory values ('third', '3')")
        assert read_store(directory) == read_store(template) | {"names": ["first", "third"]}
        assert_self_contained(directory)


def test_a_wal_without_a_journal_is_checkpointed_safely(run_each_fault, template, tmp_path):
    leave_wal(with_wal := shutil.copytree(template, tmp_path / "with-wal"), SMALL_WRITE)
    for directory, _ in run_each_fault(with_wal, KILL, read_store):
        assert read_store(directory) == read_store(template) | {"names": ["first", "second"]}
        assert_self_contained(directory)


@pytest.mark.parametrize("backup", ["same checkpoint", "later checkpoint", "other store"])
def test_a_stale_journal_never_modifies_a_restored_file(template, torn_template, tmp_path, backup):
    source = tmp_path / "backup"
    if backup != "other store":
        shutil.copytree(template, source)
    if backup != "same checkpoint":
        write_store(source, "insert into memory values ('backup', '0')")
    directory = shutil.copytree(torn_template, tmp_path / "home")
    shutil.copyfile(source / "twin.duckdb", directory / "twin.duckdb")
    assert read_store(directory) == read_store(source)
    assert (directory / "twin.duckdb").read_bytes() == (source / "twin.duckdb").read_bytes()
    assert_self_contained(directory)


def test_a_deleted_store_starts_empty_despite_its_journal(torn_template, tmp_path):
    directory = shutil.copytree(torn_template, tmp_path / "home")
    (directory / "twin.duckdb").unlink()
    write_store(directory, SMALL_WRITE)
    assert read_store(directory) == {"names": ["second"], "votes_hash": None}


def test_a_torn_migration_loses_nothing_and_leaves_no_copy(run_each_fault, tmp_path, monkeypatch):
    old = tmp_path / "format-3"
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", MIGRATIONS[:3])
        write_store(old, f"insert into questions values ('1-S-1', '2024-01-02', 1, '{SECRET}', '')")
    leave_wal(old, SMALL_WRITE)
    (old / "twin.duckdb").chmod(0o640)
    assert SECRET.encode() in (old / "twin.duckdb").read_bytes()
    PrivateStore(old / "private.sqlite").set_mark("1-S-1", "DEMO001", "yes")
    for directory, _ in run_each_fault(old, KILL, read_store, step=4):
        assert read_store(directory)["names"] == ["second"]
        assert [row[3] for row in PrivateStore(directory / "private.sqlite").list_questions()] == [SECRET]
        assert_self_contained(directory)
        assert SECRET.encode() not in (directory / "twin.duckdb").read_bytes()


def assert_names_full_disk(error):
    assert isinstance(error, TwinError), error
    assert str(error).startswith("The disk is full")
    assert not any(word in str(error) for word in (".duckdb", ".sqlite", "damaged", "delete"))


def test_a_full_disk_at_any_write_is_named_and_stores_nothing(run_each_fault, template):
    expected = read_store(template)
    for directory, error in run_each_fault(template, DISK_FULL, write_store, SMALL_WRITE):
        assert_names_full_disk(error)
        assert read_store(directory) == expected


def test_ctrl_c_at_any_write_is_a_keyboard_interrupt(run_each_fault, template):
    for directory, error in run_each_fault(template, INTERRUPT, write_store, SMALL_WRITE):
        assert isinstance(error, KeyboardInterrupt)
        assert read_store(directory)["names"] in (["first"], ["first", "second"])


def save_draft(directory):
    PrivateStore(directory / "private.sqlite").save_draft("second", {"text": "b" * 9000})


def save_answer(directory):
    Cache(directory / "cache.sqlite").put_many({"key": b"answer"})


@pytest.mark.parametrize("fault", [KILL, DISK_FULL], ids=["torn", "disk full"])
def test_the_private_file_survives_a_fault_at_any_write(run_each_fault, tmp_path, fault):
    (home := tmp_path / "home").mkdir()
    PrivateStore(home / "private.sqlite").save_draft("first", {"text": SECRET})
    file_names = set()
    for directory, error in run_each_fault(home, fault, save_draft):
        if fault == DISK_FULL:
            assert_names_full_disk(error)
        paths = list(directory.glob("private.sqlite*"))
        assert {get_mode(path) for path in paths} == {0o600}
        file_names |= {path.name for path in paths}
        assert PrivateStore(directory / "private.sqlite").load_drafts() == {"first": {"text": SECRET}}
    assert "private.sqlite-journal" in file_names


def test_a_torn_creation_of_the_private_file_is_repeated(run_each_fault, tmp_path):
    (home := tmp_path / "home").mkdir()
    for directory, _ in run_each_fault(home, KILL, save_draft, step=5):
        save_draft(directory)
        assert list(PrivateStore(directory / "private.sqlite").load_drafts()) == ["second"]


@pytest.mark.parametrize("fault", [KILL, DISK_FULL], ids=["torn", "disk full"])
def test_an_interrupted_cache_rebuild_loses_no_readable_row(run_each_fault, tmp_path, fault):
    cache = Cache(tmp_path / "home" / "cache.sqlite")
    cache.put_many({"earlier": b"answer"})
    content = cache.path.read_bytes()
    cache.path.write_bytes(content[:8192] + b"?" * 4096 + content[12_288:])  # the primary key's index
    for directory, _ in run_each_fault(cache.path.parent, fault, save_answer, step=5):
        assert Cache(directory / "cache.sqlite").get_many(["earlier"]) == [b"answer"]


def test_a_full_disk_is_not_blamed_on_the_cache(run_each_fault, tmp_path):
    (home := tmp_path / "home").mkdir()
    Cache(home / "cache.sqlite").put_many({"earlier": b"answer"})
    for directory, error in run_each_fault(home, DISK_FULL, save_answer):
        if error:  # a failed checkpoint on closing leaves the commit in the WAL
            assert_names_full_disk(error)
        expected = [b"answer", None if error else b"answer"]
        assert Cache(directory / "cache.sqlite").get_many(["earlier", "key"]) == expected

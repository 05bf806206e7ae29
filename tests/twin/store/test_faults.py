"""Kills, a full disk, corruption and races each end in recovery or an error message, with no data loss."""

import random
import shutil
import time
from threading import Event

import pytest

import twin
from ingest.synthetic.legislature import BILL_ID
from tests.support.archives import ARCHIVES, assert_exports_match, unpack_workspace
from tests.support.commands import Command
from tests.support.store import execute_sql, export_rows
from twin.progress import ignore_progress
from twin.store.cache.directories import ModelFiles
from twin.store.upgrade import get_staging_directory


def read_contents(workspace):
    tables = [export_rows(workspace, name) for name in ("members", "terms", "posts", "votes")]
    return tables, {member: workspace.index.load_shard(member).passages.tolist() for member in ("DEMO001", "DEMO052")}


@pytest.fixture
def files(invented_home):
    return invented_home.parent / "files"


def test_a_killed_import_resumes_to_the_same_contents(empty, workspace, files):
    generator = random.Random(0)
    delays = [generator.uniform(0, 0.25 * n) for n in range(1, 6)]
    assert -9 in [Command(empty, "import", files).kill_after(delay) for delay in delays]
    twin.import_files(empty, files)
    assert read_contents(empty) == read_contents(workspace)
    assert not list((empty.home / "staging").glob("spool-*"))


def test_a_killed_ask_repeats_only_in_flight_requests(served, server):
    reply, reached, generator = server.build_reply, Event(), random.Random(0)
    arguments = "ask", "--bill", BILL_ID, "--words-only", "--base-url", server.url, "--model", "scripted-1m"
    for request_count in sorted(generator.sample(range(10, 100), 3)):

        def reply_slowly(body, request_count=request_count):
            if len(server.requests) >= request_count:
                reached.set()
            time.sleep(0.05)
            return reply(body)

        server.build_reply = reply_slowly
        command = Command(served, *arguments)
        assert reached.wait(60)
        assert command.kill_after(generator.uniform(0, 0.05)) == -9
        time.sleep(0.1)
        reached.clear()
    server.build_reply = reply
    assert twin.ask(served, BILL_ID, words_only=True).summary["answers"] == 104
    assert len(server.requests) <= 104 + 3 * 12


def test_a_killed_migration_loses_no_rows(tmp_path):
    generator = random.Random(0)
    for attempt in range(4):
        directory = tmp_path / str(attempt)
        workspace = unpack_workspace(ARCHIVES[0], directory)
        command = Command(workspace, "status")
        staging_directory = get_staging_directory(workspace.store.path)
        while command.process.is_alive() and not staging_directory.exists():
            time.sleep(0.002)
        command.kill_after(generator.uniform(0, 0.05 * (attempt + 1)))
        assert_exports_match(workspace, directory)
        assert not staging_directory.exists()


def test_concurrent_commands_migrate_a_store_once(tmp_path):
    workspace = unpack_workspace(ARCHIVES[0], tmp_path)
    commands = [Command(workspace, "status") for _ in range(3)]
    assert [command.wait()[::2] for command in commands] == [(0, "")] * 3
    assert_exports_match(workspace, tmp_path)


@pytest.mark.parametrize("size_limit", [6_000, 100_000, 400_000])
def test_an_import_reports_a_full_disk_and_can_be_repeated(empty, workspace, files, size_limit):
    exit_code, _, stderr = Command(empty, "import", files, file_size_limit=size_limit).wait()
    assert (exit_code, "disk is full" in stderr, "Traceback" in stderr) == (1, True, False), stderr
    twin.import_files(empty, files)
    assert read_contents(empty) == read_contents(workspace)


def test_a_full_disk_leaves_an_earlier_export_as_it_was(workspace, tmp_path):
    (out := tmp_path / "out" / "posts.csv").parent.mkdir()
    out.write_text("earlier")
    command = Command(workspace, "export", "posts", "--out", out, file_size_limit=10_000)
    stderr = command.wait()[2]
    assert ("disk is full" in stderr, "twin.duckdb" in stderr) == (True, False), stderr
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]


def test_concurrent_imports_and_asks_succeed(empty, workspace, files):
    commands = [Command(empty, "import", files) for _ in range(2)]
    assert [command.wait()[2] for command in commands] == ["", ""]
    assert read_contents(empty) == read_contents(workspace)
    commands = [Command(empty, "ask", "--bill", BILL_ID, "--engine", "none") for _ in range(2)]
    first, second = (command.wait() for command in commands)
    assert (first, first[2]) == (second, "")
    assert len(export_rows(empty, "questions")) == 3


def test_a_corrupt_shard_never_yields_wrong_data(workspace):
    path, generator = workspace.index.get_path("DEMO002"), random.Random(0)
    content, shard = path.read_bytes(), workspace.index.load_shard("DEMO002")
    headers = [*range(400), *range(len(content) - 300, len(content))]
    for offset in (*headers, *generator.sample(range(len(content)), 100)):
        damaged = bytearray(content)
        damaged[offset] ^= generator.randrange(1, 256)
        path.write_bytes(damaged)
        if loaded := workspace.index.load_shard("DEMO002"):
            assert loaded.passages.tolist() == shard.passages.tolist()
            assert (loaded.index.reconstruct_n(0, 50) == shard.index.reconstruct_n(0, 50)).all()


def test_a_model_with_one_byte_changed_is_built_again(tmp_path):
    def build(directory):
        (directory / "weights").write_bytes(b"right")

    files = ModelFiles(tmp_path / "models", ignore_progress)
    (files("invented", "int8", build) / "weights").write_bytes(b"light")
    assert (files("invented", "int8", build) / "weights").read_bytes() == b"right"


def test_a_corrupt_store_is_reported_and_not_modified(workspace):
    path = workspace.store.path
    path.write_bytes(damaged := b"?" * 20_000 + path.read_bytes()[20_000:])
    with pytest.raises(twin.TwinError, match=f"(?s){path.name}.*a copy"):
        twin.ask(workspace, BILL_ID)
    assert path.read_bytes() == damaged


def test_no_command_changes_a_workspace_of_a_newer_release(cli, workspace, files, tmp_path):
    execute_sql(workspace, "insert into migrations values (99, 'from a later release')")
    shutil.copy(workspace.store.path, tmp_path / "before")
    for command_line in (f"import {files}", "update", "status", f"forecast --bill {BILL_ID}", "topics"):
        result = cli(*command_line.split())
        assert (result.exit_code, "Upgrade twin" in result.stderr) == (1, True), command_line
    assert workspace.store.path.read_bytes() == (tmp_path / "before").read_bytes()

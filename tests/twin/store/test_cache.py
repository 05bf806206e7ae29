import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import twin
from ingest.synthetic.legislature import BILL_ID
from twin.models.estimators import LinearClassifier
from twin.models.forecast.whip.training import WhipTrainer
from twin.store.cache import fingerprint
from twin.store.cache.codecs import build_nested_codec
from twin.store.cache.directories import ModelFiles
from twin.store.cache.entries import Cache, hash_key
from twin.store.snapshot import Snapshot


@pytest.fixture
def edit_source(tmp_path, monkeypatch):
    """Fingerprint a copy of the source. The returned function edits one file of the copy."""

    def clear_fingerprints():
        fingerprint.hash_code.cache_clear()
        fingerprint._find_source.cache_clear()
        fingerprint._find_dependencies.cache_clear()

    def edit_module(module, file_name=None):
        path = fingerprint._find_source(module)
        with path.with_name(file_name or path.name).open("a") as file:
            file.write("# edited\n")
        clear_fingerprints()

    for package in fingerprint._PACKAGES:
        shutil.copytree(
            fingerprint._ROOT / package, tmp_path / "source" / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    monkeypatch.setattr(fingerprint, "_ROOT", tmp_path / "source")
    clear_fingerprints()
    yield edit_module
    clear_fingerprints()


def test_editing_a_feature_refits_the_model_that_uses_it(planted, edit_source, monkeypatch):
    monkeypatch.setattr("twin.workspace.workspace.MODEL_CACHE_FILE", planted.home / "fitted")
    tasks = []
    workspace = planted.with_settings(progress=lambda task, done, total: tasks.append(task))

    def is_refitted():
        tasks.clear()
        twin.forecast(workspace, "118-HR-120", as_of="2023-09-30")
        return "Studying earlier votes" in tasks

    assert is_refitted()
    edit_source("twin.render.formats")
    assert not is_refitted()
    edit_source("twin.models.forecast.whip.member_features")
    assert is_refitted()


def test_a_data_file_is_part_of_the_code_and_stale_values_are_deleted(tmp_path, edit_source):
    cache = Cache(tmp_path / "cache.sqlite")
    cache.put_many({"answer": b"kept"})
    namespace = cache.open_namespace("twin.models.evidence.topics")
    assert [namespace.get_or_compute("key", lambda n=n: n) for n in (1, 2)] == [1, 1]
    edit_source("twin.models.evidence.topics", "topic_phrases.toml")
    assert namespace.get_or_compute("key", lambda: 3) == 3
    assert cache.get_many(["answer"]) == [b"kept"]
    with closing(sqlite3.connect(cache.path)) as connection:
        assert connection.execute("select count(*) from cache").fetchone() == (2,)


def test_a_value_with_one_changed_byte_is_computed_again(tmp_path):
    namespace = Cache(path := tmp_path / "cache.sqlite").open_namespace(WhipTrainer.__module__)
    namespace.get_or_compute("key", lambda: "right")
    path.write_bytes(path.read_bytes().replace(b"right", b"light"))
    assert namespace.get_or_compute("key", lambda: "recomputed") == "recomputed"


@pytest.mark.parametrize(("offset", "minimum_count"), [(0, 0), (40_960, 400), (None, 200)])
def test_a_damaged_cache_file_is_rebuilt_from_its_readable_rows(tmp_path, offset, minimum_count):
    cache, entries = Cache(tmp_path / "cache.sqlite"), {str(n): b"%200d" % n for n in range(500)}
    cache.put_many(entries)
    content = cache.path.read_bytes()
    if offset is None:
        cache.path.write_bytes(content[: len(content) * 2 // 3])
    else:
        cache.path.write_bytes(content[:offset] + b"?" * 4096 + content[offset + 4096 :])
    values = dict(zip(entries, cache.get_many(list(entries)), strict=True))
    assert sum(values[key] == entries[key] for key in entries) >= minimum_count
    assert {key for key in entries if values[key] not in (None, entries[key])} == set()
    cache.put_many(entries)
    assert cache.get_many(list(entries)) == list(entries.values())
    assert Path(f"{cache.path}.damaged").exists()


def test_a_command_succeeds_after_the_cache_is_overwritten(workspace):
    expected = twin.ask(workspace, BILL_ID).rows
    workspace.cache.path.write_bytes(b"?" * 20_000)
    assert twin.ask(workspace.with_settings(), BILL_ID).rows == expected


def test_concurrent_first_writes_are_all_stored(tmp_path):
    keys = list("abcdefgh")
    with ThreadPoolExecutor(len(keys)) as pool:
        for attempt in range(5):
            cache = Cache(tmp_path / f"{attempt}.sqlite")
            list(pool.map(cache.put_many, [{key: b"answer"} for key in keys]))
            assert cache.get_many(keys) == [b"answer"] * len(keys)


def test_a_model_of_another_code_version_is_deleted_only_when_idle(tmp_path):
    model_files, arguments = ModelFiles(tmp_path, lambda *progress: None), ("model", "int8", lambda directory: None)
    directory = model_files(*arguments)
    (other_version := Path(f"{directory}0")).mkdir()
    shutil.rmtree(directory)
    model_files(*arguments)
    assert other_version.exists()
    os.utime(other_version, (0, 0))
    model_files(*arguments)
    assert not other_version.exists()


def test_entries_of_the_first_cache_format_are_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as connection, connection:
        connection.execute("create table cache (key blob primary key, value blob not null)")
        connection.execute("insert into cache values (?, ?)", (hash_key("answer"), b"Fund it."))
    assert Cache(tmp_path / "cache.sqlite").get_many(["answer"]) == [b"Fund it."]


def test_the_nested_codec_constructs_only_listed_classes():
    codec = build_nested_codec("test", LinearClassifier)
    content = codec.encode({7: [LinearClassifier(np.ones(2), np.zeros(1)), None], "rate": 0.5})
    value = codec.decode(content)
    assert (value[7][0].compute_logits(np.ones(2)).tolist(), value[7][1], value["rate"]) == ([2], None, 0.5)
    with pytest.raises(KeyError, match="LinearClassifier"):
        build_nested_codec("test").decode(content)
    with pytest.raises(ValueError, match="pickle"):
        codec.encode(np.array([shutil.rmtree]))


def test_a_snapshot_exposes_no_later_data(workspace):
    retriever = workspace.build_retriever(date(2024, 3, 15), workspace.embedder, False)
    with pytest.raises(ValueError, match="after the snapshot"):
        retriever.snapshot.rewind_to(date(2024, 3, 16))
    with pytest.raises(ValueError, match="limit"):
        Snapshot(workspace.store, date.max)
    assert [name for name in vars(retriever.snapshot) if name[0] != "_"] == ["as_of"]
    days = retriever.index.load_shard("DEMO002").passages["day"]
    assert days.max() < np.datetime64("2024-03-15") < workspace.index.load_shard("DEMO002").passages["day"].max()
    assert retriever.index.load_monthly_sums()["DEMO002"]["month"].max() <= np.datetime64("2024-02")

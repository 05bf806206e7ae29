"""Results that tests share. Each has its own workspace, so each would otherwise repeat the same deterministic work."""

import numpy as np
import pyarrow as pa

from agents.reading.probe_reader import ProbeReader
from retrieval.embedder import Embedder
from retrieval.token_table import TokenTable
from twin.store.cache.directories import ModelFiles
from twin.store.database import Store

_MAX_RESULT_BYTES = 1 << 20
_query_results = {}


def memoize_models(patch, model_directory):
    """Verify and load each model under `model_directory` once, and run it once per input."""
    locate_files, directories = ModelFiles.__call__, {}

    def locate_verified_files(files, model, variant, build):
        if files.root != model_directory:
            return locate_files(files, model, variant, build)
        if (model, variant) not in directories:
            directories[model, variant] = locate_files(files, model, variant, build)
        return directories[model, variant]

    patch.setattr(ModelFiles, "__call__", locate_verified_files)
    _share_property(patch, Embedder, "tokenizer", lambda embedder: embedder._directory)
    _share_property(patch, Embedder, "_encoder", lambda embedder: embedder._directory)
    _share_property(patch, TokenTable, "fitted", lambda table: table._embedder._directory)
    _share_property(patch, ProbeReader, "_layers", lambda reader: reader.model)
    _memoize_embeddings(patch)
    _memoize_reader_states(patch)


def memoize_queries(patch):
    """Run each query once per version of a store. A copy keeps the size and modification time that identify one."""
    query_table = Store.query_table

    def query_table_once(store, sql, **parameters):
        if not store.exists():
            return query_table(store, sql, **parameters)
        version = _get_version(store)
        key = version, sql, repr({name: _serialize_table(value) for name, value in parameters.items()})
        if (table := _query_results.get(key)) is None:
            table = query_table(store, sql, **parameters)
            if table.nbytes <= _MAX_RESULT_BYTES and _get_version(store) == version:
                _query_results[key] = table
        return table

    patch.setattr(Store, "query_table", query_table_once)


def _get_version(store):
    status = store.path.stat()
    return status.st_size, status.st_mtime_ns


def _serialize_table(value):
    """The `repr` of an Arrow table or a NumPy array omits rows."""
    return value.to_pydict() if isinstance(value, pa.Table) else value.tolist() if hasattr(value, "tolist") else value


def _share_property(patch, owner, name, get_key):
    """Make the instances of `owner` with an equal key share the value of the `cached_property` called `name`."""
    descriptor, values = vars(owner)[name], {}
    compute_value = descriptor.func

    def get_value(instance):
        if (key := get_key(instance)) not in values:
            values[key] = compute_value(instance)
        return values[key]

    patch.setattr(descriptor, "func", get_value)


def _memoize_embeddings(patch):
    vectors, compute_vectors = {}, Embedder.compute_vectors

    def compute_missing(embedder, texts, role="document"):
        if missing := [text for text in texts if (embedder.name, role, text) not in vectors]:
            keys = [(embedder.name, role, text) for text in missing]
            vectors.update(zip(keys, compute_vectors(embedder, missing, role), strict=True))
        return np.stack([vectors[embedder.name, role, text] for text in texts])

    patch.setattr(Embedder, "compute_vectors", compute_missing)


def _memoize_reader_states(patch):
    states, compute_states = {}, ProbeReader.compute_states

    def compute_states_once(reader, prompts, layer_count):
        if (key := (reader.model, layer_count, *prompts)) not in states:
            states[key] = compute_states(reader, prompts, layer_count)
        return states[key]

    patch.setattr(ProbeReader, "compute_states", compute_states_once)

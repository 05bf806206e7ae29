"""Cache a workflow's whole result until the store's records change."""

import json
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, TypeVar

import pyarrow as pa

from ingest.identifiers import congresses
from twin.store.cache.codecs import Codec
from twin.store.versions import load_versions
from twin.workspace.result import Result
from twin.workspace.workspace import Workspace

_T = TypeVar("_T", bound=Mapping[str, Any])
_BOOKKEEPING_TABLES = ("cursors", "forecasts", "memory", "updates")
_DATE_TAG = "$date"
_BYTES = Codec("bytes", bytes, bytes)


def get_or_compute_result(
    workspace: Workspace, module: str, inputs: Any, compute: Callable[[], Result[_T]]
) -> Result[_T]:
    """`compute()`, cached until the code of `module`, the embedder, the seed or `describe_state` changes.

    `inputs` is a JSON value with no user's text or count. `compute` must not read `_BOOKKEEPING_TABLES` for anything
    but settings. The summary may hold JSON values and dates.
    """
    namespace = workspace.cache.open_namespace(module, _BYTES)
    key = [inputs, workspace.embedder.name, workspace.settings.seed]
    # The state is in the value, so that each day's result replaces the previous one.
    state, (content,) = describe_state(workspace).encode(), namespace.get_many([key])
    if not (content and content.startswith(state)):
        content = state + _encode_result(compute())
        if describe_state(workspace).encode() == state:
            namespace.put_many([(key, content)])
    return _decode_result(content.removeprefix(state))


def describe_state(workspace: Workspace) -> str:
    """A string that changes with today's date, the workspace's notes and `list_record_versions`."""
    return json.dumps([str(congresses.get_today()), workspace.get_notes(), list_record_versions(workspace)])


def list_record_versions(workspace: Workspace) -> list[str]:
    """For a cache key: a version of each table but `_BOOKKEEPING_TABLES`, which changes with the table's rows."""
    versions = load_versions(workspace.store)
    return [versions[table] for table in sorted(versions) if table not in _BOOKKEEPING_TABLES]


def _encode_result(result: Result) -> bytes:
    """One line of JSON with the kind and the summary, then the table as an Arrow stream."""
    header = json.dumps([result.kind, result.summary], default=_encode_scalar)
    output, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(output, result.table.schema, options=options) as writer:
        writer.write_table(result.table)
    return b"\n".join([header.encode(), output.getvalue().to_pybytes()])


def _encode_scalar(value: Any) -> Any:
    """`value` is a date or a NumPy scalar."""
    return {_DATE_TAG: value.isoformat()} if isinstance(value, date) else value.item()


def _decode_result(content: bytes) -> Result[Any]:
    header, _, stream = content.partition(b"\n")
    kind, summary = json.loads(
        header, object_hook=lambda node: date.fromisoformat(node[_DATE_TAG]) if _DATE_TAG in node else node
    )
    return Result(kind, summary, pa.ipc.open_stream(stream).read_all())

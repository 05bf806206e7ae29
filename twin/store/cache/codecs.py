"""Serialisation of cached values. No format here can run code when it is loaded."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Codec:
    name: str
    """Part of the cache key, so it includes the version of any library whose objects it stores."""
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]


def _encode_array(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


JSON = Codec("json", lambda value: json.dumps(value, default=str).encode(), json.loads)
ARRAY = Codec("npy", _encode_array, lambda content: np.load(io.BytesIO(content)))


def build_nested_codec(name: str, *dataclass_types: type) -> Codec:
    """For arrays and scalars nested in lists, dictionaries and `dataclass_types`. Tuples become lists.

    The format is a NumPy archive whose last entry is the structure, as JSON.
    """
    classes = {cls.__name__: cls for cls in dataclass_types}

    def encode_value(value: Any) -> bytes:
        arrays: list[np.ndarray] = []
        structure = np.array(json.dumps(_flatten_value(value, arrays)).encode())
        np.savez(buffer := io.BytesIO(), *arrays, structure, allow_pickle=False)
        return buffer.getvalue()

    def decode_value(content: bytes) -> Any:
        *arrays, structure = np.load(io.BytesIO(content)).values()

        def restore_node(node: dict[str, Any]) -> Any:
            ((tag, item),) = node.items()
            return arrays[item] if tag == "array" else dict(item) if tag == "dict" else classes[tag](*item)

        return json.loads(structure.item(), object_hook=restore_node)

    return Codec(f"npz {name}", encode_value, decode_value)


def _flatten_value(value: Any, arrays: list[np.ndarray]) -> Any:
    """The JSON structure of `value`, whose arrays are appended to `arrays` and replaced by their indices."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, dict):
        return {"dict": _flatten_value(list(value.items()), arrays)}
    if is_dataclass(value):
        return {type(value).__name__: _flatten_value(list(vars(value).values()), arrays)}
    return [_flatten_value(item, arrays) for item in value] if isinstance(value, list | tuple) else value

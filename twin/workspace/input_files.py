"""Read an input file, converting `IngestError` to a `TwinError` that names the path."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ingest.errors import IngestError
from twin.errors import TwinError

T = TypeVar("T")


def read_input_file(reader: Callable[[Path], T], path: str | os.PathLike[str], description: str = "") -> T:
    try:
        return reader(Path(path).expanduser())
    except IngestError as error:
        label = f"{description} in {path}" if description else path
        raise TwinError(f"Cannot use {label}: {error}.") from error

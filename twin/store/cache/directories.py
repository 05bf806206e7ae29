"""Cached directories: converted pretrained models, and the index."""

import hashlib
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from twin.errors import TwinError
from twin.progress import ProgressCallback
from twin.store.cache.fingerprint import hash_code
from twin.store.errors import build_disk_full_error, is_disk_full

_CHECKSUMS = "checksums.json"
_MAX_IDLE_SECONDS = 24 * 3600


class ModelFiles:
    """Converted models under `root`, verified by checksum on each use."""

    def __init__(self, root: Path, progress: ProgressCallback) -> None:
        self.root, self.progress = root, progress

    def __call__(self, model: str, variant: str, build: Callable[[Path], None]) -> Path:
        """The directory for one `variant` of `model`, which `build` fills if it is missing or corrupt."""
        directory = locate_directory(self.root, model, variant, build.__module__)
        if not _is_intact(directory):
            self.root.mkdir(parents=True, exist_ok=True)
            task = f"Preparing {Path(model).name} ({variant}), once"
            self.progress(task, 0, 1)
            with FileLock(f"{directory}.lock"):
                if not _is_intact(directory):
                    _rebuild_directory(directory, model, build)
            self.progress(task, 1, 1)
        # Another installed version may be building or reading its directory, so only idle ones are deleted.
        with suppress(OSError):
            os.utime(directory)
            delete_siblings(directory, f"{directory.name.rpartition('-')[0]}-*/", _MAX_IDLE_SECONDS)
        return directory


def locate_directory(root: Path, model: str, variant: str, module: str) -> Path:
    """The path for one `variant` of `model`. It changes with the code of `module`, which builds it."""
    label = re.sub(r"[^\w.]+", "-", f"{Path(model).name} {variant}")[-70:].strip("-.")
    return root / f"{label}-{hashlib.sha256(model.encode()).hexdigest()[:8]}-{hash_code(module)}"


def delete_siblings(directory: Path, pattern: str, idle_seconds: float = 0) -> None:
    """Delete the directories beside `directory` that match the glob `pattern` and are idle for `idle_seconds`."""
    for sibling in set(directory.parent.glob(pattern)) - {directory}:
        if not idle_seconds or time.time() - sibling.stat().st_mtime >= idle_seconds:
            shutil.rmtree(sibling, ignore_errors=True)


def _rebuild_directory(directory: Path, model: str, build: Callable[[Path], None]) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    try:
        build(directory)
    except TwinError:
        raise
    except Exception as error:  # the hub, its HTTP client and each loader raise different exception types
        shutil.rmtree(directory, ignore_errors=True)
        if is_disk_full(error):
            raise build_disk_full_error(f"while preparing {model} in {directory.parent}") from error
        raise TwinError(format_load_error(model, error)) from error
    (directory / _CHECKSUMS).write_text(json.dumps(_compute_checksums(directory)))


def format_load_error(model: str, error: Exception) -> str:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
    if re.search(r"\bgated repo", str(error), re.I):
        return (
            f"The model {model} is gated. Accept its licence at https://huggingface.co/{model} and"
            " set HF_TOKEN, or choose another model."
        )
    return (
        f"Cannot load the model {model}: {cause}\nCheck its name and your connection to"
        " huggingface.co, and set HF_TOKEN if it is gated or private. A local directory also works."
    )


def _compute_checksums(directory: Path) -> dict[str, int]:
    files = sorted(path for path in directory.rglob("*") if path.is_file() and path.name != _CHECKSUMS)
    return {path.relative_to(directory).as_posix(): _compute_checksum(path) for path in files}


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _is_intact(directory: Path) -> bool:
    """False also if another process deletes the directory during the check."""
    try:
        return (directory / _CHECKSUMS).read_bytes() == json.dumps(_compute_checksums(directory)).encode()
    except FileNotFoundError:
        return False

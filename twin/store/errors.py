"""Messages for storage failures. Each names one cause and the remedy for that cause."""

import errno
import os
from pathlib import Path

from twin.errors import TwinError

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ACCESS_DENIED = (errno.EACCES, errno.EPERM, errno.EROFS)


class CorruptFileError(TwinError):
    """A database file is damaged."""


def is_disk_full(error: BaseException) -> bool:
    return _has_errno(error, _DISK_FULL)


def is_access_denied(error: BaseException) -> bool:
    return _has_errno(error, _ACCESS_DENIED)


def build_disk_full_error(detail: object) -> TwinError:
    return TwinError(
        f"The disk is full, or a quota was reached ({detail}). Stored data is intact. Free some"
        " space and run the command again."
    )


def build_permission_error(path: Path, detail: object) -> TwinError:
    return TwinError(
        f"Access was denied while using {path}: {detail}\nCheck the owner and the permissions of"
        " the file and its directory."
    )


def build_lock_error(path: Path, detail: object) -> TwinError:
    return TwinError(
        f"{path} is locked by another process: {detail}\nClose the other program that has it open, and try again."
    )


def build_corruption_error(path: Path, detail: object, remedy: str) -> TwinError:
    return CorruptFileError(f"{path} is damaged: {detail}\n{remedy}")


def _has_errno(error: BaseException, codes: tuple[int, ...]) -> bool:
    """Native libraries give no `errno` attribute, but quote `strerror` in the message."""
    return getattr(error, "errno", None) in codes or any(os.strerror(code) in str(error) for code in codes)

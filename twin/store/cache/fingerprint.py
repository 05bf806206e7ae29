"""A hash of a module's source and of all the project source that it imports."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[3]
_PACKAGES = ("twin", "ingest", "retrieval", "agents", "dkps")
# A regular expression, because parsing a hundred modules would slow every command.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_DATA_FILE = re.compile(r"\"([\w-]+\.[a-z]+)\"")


@cache
def hash_code(module: str) -> str:
    """Changes with `module`, with its transitive imports, and with data files that they name."""
    pending, files = [_find_source(module)], set[Path]()
    while pending:
        if (path := pending.pop()) and path not in files:
            files.add(path)
            pending += _find_dependencies(path) if path.suffix == ".py" else ()
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(files))).hexdigest()[:12]


@cache
def _find_dependencies(path: Path) -> list[Path | None]:
    source, paths = path.read_text(encoding="utf-8"), []
    for package, names, module in _IMPORT.findall(source):
        paths.append(_find_source(package or module))
        if not paths[-1] or paths[-1].name == "__init__.py":  # only a package has submodules
            paths += (_find_source(f"{package}.{name}") for name in re.findall(r"\w+", names))
    return [*paths, *filter(Path.is_file, map(path.with_name, _DATA_FILE.findall(source)))]


@cache
def _find_source(module: str) -> Path | None:
    """None outside the project, and for `twin` itself, which imports every workflow."""
    if module == "twin" or module.partition(".")[0] not in _PACKAGES:
        return None
    base = _ROOT.joinpath(*module.split("."))
    return next(filter(Path.is_file, (base.with_suffix(".py"), base / "__init__.py")), None)

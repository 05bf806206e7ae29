"""No source file uses Click or a deserialiser that can run code from a workspace."""

import ast

import pytest

from twin.store.cache import fingerprint

FORBIDDEN_MODULES = {"pickle", "_pickle", "cloudpickle", "dill", "shelve", "click"}
FORBIDDEN_FUNCTIONS = {"torch.load", "joblib.load"}


def find_violations(source):
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.attr == "load":
            names.add(f"{node.value.id}.load")
    return {name for name in names if name in FORBIDDEN_FUNCTIONS or name.partition(".")[0] in FORBIDDEN_MODULES}


@pytest.mark.parametrize("source", ["import pickle", "from click.core import Group", "torch.load(path)"])
def test_a_violation_is_detected(source):
    assert find_violations(source)


@pytest.mark.parametrize("package", fingerprint._PACKAGES)
def test_no_source_file_imports_pickle_or_click_or_calls_torch_load(package):
    paths = list((fingerprint._ROOT / package).rglob("*.py"))
    assert paths
    assert [(path, name) for path in paths for name in find_violations(path.read_text(encoding="utf-8"))] == []

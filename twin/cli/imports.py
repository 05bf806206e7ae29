"""Keep a command from importing pandas unless it uses it, which saves a fifth of a second."""

import sys


class _PandasBlocker:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def defer_pandas_import() -> None:
    """Make PyArrow's first conversion of Python values, which imports pandas to look for its types, not find it.

    PyArrow still imports pandas for `from_pandas` and `to_pandas`. Until then, `pa.table` rejects a data frame.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, blocker := _PandasBlocker())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(blocker)

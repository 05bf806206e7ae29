"""Encoder + RGCN (Russo et al., "Disentangling Active and Passive Cosponsorship")."""

from importlib.util import find_spec

from twin.errors import TwinError

MISSING_EXTRA_MESSAGE = (
    "The RGCN needs PyTorch Geometric, which is in the extra `graph`. Install twin with it:"
    " `pip install '.[graph]'` in the project's directory."
)


def is_installed() -> bool:
    return find_spec("torch_geometric") is not None


def require_graph_extra() -> None:
    if not is_installed():
        raise TwinError(MISSING_EXTRA_MESSAGE)

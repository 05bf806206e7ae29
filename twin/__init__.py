"""A digital twin of the U.S. Congress.

>>> workspace = twin.Workspace()
>>> twin.ask(workspace, "117-HR-1319").to_pandas()
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, as its libraries take seconds to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

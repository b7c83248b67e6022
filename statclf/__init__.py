"""R-style statistical modelling for Python: R's calls, R's numbers and R's printouts."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each module loads when a name of it is first used.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "sklearn"]  # `import *` and `help` must not need an extra


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""What the functions of `statclf` return: their fields and methods. The names of these classes are not public."""

import inspect

import statclf
from statclf.printing.printout import Printout


def _kinds(base):
    for kind in base.__subclasses__():
        yield kind
        yield from _kinds(kind)


inspect.getmembers(statclf)  # loads every module
_RESULTS = {kind.__name__: kind for kind in _kinds(Printout) if not kind.__name__.startswith("_")}
globals().update(_RESULTS)
__all__ = sorted(_RESULTS)

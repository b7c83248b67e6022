"""The base class of every result that prints as in R."""

from typing import Any

from statclf.arguments import public_methods


class Printout:
    """A result whose `repr` is R's printout.

    The printout keeps its alignment under IPython, which indents what stands in a list or a dict. The public methods
    and properties of each subclass get the wrapper of public functions (arguments.py).
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        public_methods(cls)
        # IPython prefers a class's own `__repr__` to a `_repr_pretty_` that it inherits, so each class needs its own.
        cls._repr_pretty_ = Printout._repr_pretty_  # type: ignore[method-assign]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        lines = repr(self).splitlines()
        if printer.indentation and len(lines) > 1:
            # After a bracket or a key, the first line would stand right of the rest. Indents also move tab stops.
            lines = [""] * bool(lines[0].strip()) + [line.expandtabs() for line in lines]
        for number, line in enumerate(lines):
            if number:
                printer.break_()
            printer.text(line)

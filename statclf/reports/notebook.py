"""Printouts under IPython, whose pretty printer indents what stands in a list or a dict."""

from collections.abc import Iterator
from typing import Any

from statclf.base.labelled import Table
from statclf.base.summaries import FrameSummary
from statclf.evaluation.cross_validation import Comparison
from statclf.inference.table import AnovaTable
from statclf.models.fit import Record


def _pretty(result: Any, printer: Any, cycle: bool) -> None:
    lines = repr(result).splitlines()
    if printer.indentation and len(lines) > 1:
        # After a bracket or a key, the first line would stand further right than the rest. Indents also move tab stops.
        lines = [""] * bool(lines[0].strip()) + [line.expandtabs() for line in lines]
    for number, line in enumerate(lines):
        if number:
            printer.break_()
        printer.text(line)


def _family(kind: type) -> Iterator[type]:
    yield kind
    children: list[type] = kind.__subclasses__()
    for child in children:
        yield from _family(child)


def _adopt(kind: type) -> None:
    """IPython prefers a class's own `__repr__` to a `_repr_pretty_` that it inherits, so each class needs its own."""
    kind._repr_pretty_ = _pretty  # type: ignore[attr-defined]


def keep_alignment() -> None:
    """Give the hook to every kind of result, including those whose modules load later."""
    for root in (Record, Table, FrameSummary, AnovaTable, Comparison):
        for kind in _family(root):
            _adopt(kind)
    Record.__init_subclass__ = classmethod(_adopt)  # type: ignore[assignment, method-assign]

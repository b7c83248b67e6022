"""R's summary of a fit that has no summary of its own, such as one of `lda`: the size and kind of each entry."""

import re
from dataclasses import dataclass
from typing import Self

import pandas as pd

from statclf.base.values import cells_of, is_frame
from statclf.formulas.terms import Terms
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.call import Call
from statclf.printing.cells import justified
from statclf.printing.matrices import cells_text
from statclf.printing.printout import Printout
from statclf.rlang.parser import parse
from statclf.rlang.tree import Invocation

_NO_CLASS = "-none-"
_MODES = {"integer": "numeric", "factor": "numeric", "time": "numeric"}


@dataclass(frozen=True, repr=False, eq=False)
class ListSummary(Printout):
    """`entries` has the `Length`, `Class` and `Mode` that R gives for each entry of the list."""

    entries: pd.DataFrame

    @classmethod
    def of(cls, held: ListInR) -> Self:
        rows = [_described(held.entry(name)) for name in held.names]
        return cls(pd.DataFrame(rows, held.names, ["Length", "Class", "Mode"]))

    def __repr__(self) -> str:
        lengths = justified(list(map(str, self.entries["Length"])), right=True)
        columns = [lengths, self.entries["Class"].tolist(), self.entries["Mode"].tolist()]
        return cells_text(columns, self.entries.index, self.entries.columns, right=False)


def _described(entry: object) -> tuple[int, str, str]:
    if entry is None:
        return 0, _NO_CLASS, "NULL"
    if isinstance(entry, Call):
        # A saved model has only the text of its call, in which a placeholder such as <data> is no R.
        shown = parse(re.sub(r"<\w+>", "NULL", entry.text()) or "NULL")
        return 1 + len(shown.arguments if isinstance(shown, Invocation) else ()), _NO_CLASS, "call"
    if isinstance(entry, Terms):
        return 2 + (entry.response is not None), "terms", "call"
    if isinstance(held := in_r(entry), ListInR):
        return len(held.names), held.classes.split()[0], "list"
    if isinstance(entry, pd.DataFrame) and entry.attrs.get("matrix") == "sparse":
        return entry.size, "dgCMatrix", "S4"
    cells = cells_of(entry)
    own_class = "factor" if cells.kind == "factor" else "table" if cells.is_table else _NO_CLASS
    return len(cells), "data.frame" if is_frame(entry) else own_class, _MODES.get(cells.kind, cells.kind)

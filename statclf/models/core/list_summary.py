"""What R prints as the summary of a list: the length, class and mode (the basic type) of each entry.

R falls back on this for any result that has no summary of its own, such as a test or a fit of `lda`. For such a fit
statclf gives it only to ports, which ask with `like_r`; model_summary.py has the summary that others get.
"""

import re
from collections.abc import Mapping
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
# R's modes, where they differ from the names of our kinds of cells.
_MODES = {"integer": "numeric", "factor": "numeric", "time": "numeric"}


@dataclass(frozen=True, repr=False, eq=False)
class ListSummary(Printout):
    """`entries` has the `Length`, `Class` and `Mode` that R gives for each entry of the list."""

    entries: pd.DataFrame

    @classmethod
    def of(cls, r_list: ListInR) -> Self:
        """The summary of the list that R would hold."""
        return cls.of_entries({name: r_list.entry(name) for name in r_list.names})

    @classmethod
    def of_entries(cls, entries: Mapping[str, object]) -> Self:
        return cls(pd.DataFrame(list(map(_described, entries.values())), list(entries), ["Length", "Class", "Mode"]))

    def __repr__(self) -> str:
        lengths = justified(list(map(str, self.entries["Length"])), right=True)
        columns = [lengths, self.entries["Class"].tolist(), self.entries["Mode"].tolist()]
        return cells_text(columns, self.entries.index, self.entries.columns, right=False)


def _described(entry: object) -> tuple[int, str, str]:
    """The length, class and mode that R gives for one entry."""
    if entry is None:
        return 0, _NO_CLASS, "NULL"
    if isinstance(entry, Call):
        # A saved model has only the text of its call, in which a placeholder such as <data> is no R.
        shown = parse(re.sub(r"<\w+>", "NULL", entry.text()) or "NULL")
        arguments = shown.arguments if isinstance(shown, Invocation) else ()
        return 1 + len(arguments), _NO_CLASS, "call"  # R counts the function's name too.
    if isinstance(entry, Terms):
        # R holds a formula as a call of ~ with one side or two.
        sides = 1 if entry.response is None else 2
        return 1 + sides, "terms", "call"
    r_list = in_r(entry)
    if isinstance(r_list, ListInR):
        return len(r_list.names), r_list.classes.split()[0], "list"
    if isinstance(entry, pd.DataFrame) and entry.attrs.get("matrix") == "sparse":
        return entry.size, "dgCMatrix", "S4"
    cells = cells_of(entry)
    if is_frame(entry):
        r_class = "data.frame"
    elif cells.kind == "factor":
        r_class = "factor"
    elif cells.is_table:
        r_class = "table"
    else:
        r_class = _NO_CLASS
    return len(cells), r_class, _MODES.get(cells.kind, cells.kind)

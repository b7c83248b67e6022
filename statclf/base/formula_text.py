"""Formulas that a script builds from names, or takes apart."""

import numpy as np

from statclf.base.flags import as_flag
from statclf.base.text import one_text, texts_with_na
from statclf.base.values import cells_of, object_array
from statclf.errors import StatclfError
from statclf.formulas.formula import Formula, sides, two_sided
from statclf.formulas.terms import Terms
from statclf.rlang.kinds import TEXTS
from statclf.rlang.records import Trait, r_function
from statclf.rlang.tokens import tokenise, unquoted
from statclf.rlang.tree import Name, Part, parts


@r_function("stats::reformulate", traits=Trait.IGNORES_NAMES)
def reformulate(termlabels: object, response: str | None = None, intercept: bool = True) -> Formula:
    """A formula of these terms.

    >>> reformulate(c("wt", "log(hp)"), "mpg")
    mpg ~ wt + log(hp)
    """
    if len(cells := cells_of(termlabels, "termlabels")) and cells.kind != "character":
        raise StatclfError("termlabels must be text.")
    right = (" + ".join(texts_with_na(termlabels)) or "1") + ("" if as_flag(intercept, "intercept") else " - 1")
    return two_sided(*sides(f"{'' if response is None else one_text(response, 'response')} ~ {right}"))


@r_function("base::all.vars", returns=TEXTS)
def all_vars(expr: str | Terms) -> np.ndarray:
    """The names of a formula's variables, in order of appearance."""
    written = sides(expr.formula if isinstance(expr, Terms) else expr)
    found = []
    for name in (part for side in written if side is not None for part in parts(side) if isinstance(part, Name)):
        if isinstance(name, Part):
            found += [unquoted(token) for token in tokenise(name.name) if token.kind in ("name", "backticked")]
        else:
            found.append(name.name)
    return object_array(dict.fromkeys(found))

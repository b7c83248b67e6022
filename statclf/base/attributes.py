"""What R keeps as the attributes of a value. Here they are read from the value itself, and no others can be set."""

import numpy as np
import pandas as pd

from statclf.base.classes import class_
from statclf.base.conversions import LEARNT
from statclf.base.factors import levels
from statclf.base.names import dimnames, names, rownames
from statclf.base.shapes import dim, is_flat
from statclf.base.slots import CLASSES_WITH_SLOTS, slots_of
from statclf.base.text import one_text
from statclf.base.transforms import centre_and_spread
from statclf.base.transforms import scale as plain_scale
from statclf.base.values import Cells, RValue, cells_of, is_data, is_frame, matrix_of
from statclf.errors import UnsupportedError
from statclf.formulas.terms import Terms
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.results import DataInR, ListInR, as_plain, attribute_for, in_r
from statclf.inputs.vectors import as_numbers
from statclf.printing.attached import attached_to
from statclf.printing.matrices import is_matrix, marked_as_matrix
from statclf.rlang.kinds import LIST, Kind
from statclf.rlang.records import r_function
from statclf.rlang.results import Given

# Every value either has these or surely lacks them.
STRUCTURAL = ("names", "dim", "dimnames", "levels", "row.names", "class")
OF_SCALING = ("scaled:center", "scaled:scale")
OF_RESULTS = ("prob", "df", "nobs", "term.labels", "order", "intercept", "response", "knots", "Boundary.knots")
OF_TREES = ("xlevels", "ylevels")
OF_PREDICTIONS = ("decision.values", "probabilities")
_IMPLICIT_CLASSES = ("numeric", "integer", "logical", "character", "list", "matrix", "array", "function", "NULL")
_SCALING = "scaling"


def _kind_of_attributes(given: Given) -> Kind:
    if given.first.r_class in CLASSES_WITH_SLOTS:
        return Kind("list", printout_differs="R also shows the package of the class.")
    is_whole = given.first.shape in ("result", "list") or given.first.mode == "factor"
    return LIST if is_whole and not given.first.printout_differs else Kind(values_differ=_INCOMPLETE)


_INCOMPLETE = "R may have further attributes here, or list them in another order."


@r_function("base::attributes", returns=_kind_of_attributes)
def attributes(x: object) -> dict[str, object] | None:
    """A list of the names, dimensions, levels and class that a value has, and of whatever else `attr` finds."""
    found = slots_of(x) | {name: _structural(x, name) for name in STRUCTURAL} | _learnt(x)
    if isinstance(in_r(x), ListInR):
        found["class"] = found.pop("class")  # R gives a fit its class last.
    return {name: value for name, value in found.items() if value is not None} or None


@r_function("base::attr", dropped="exact")
def attr(x: object, which: str) -> RValue:
    """One attribute, such as "levels", the "knots" of a spline, the "term.labels" of terms or the "prob" of `knn`.

    It is None only where R surely has none. One that statclf does not keep is an error.

    >>> rprint(attr(bs(data("faithful").waiting, df=5), "knots"))
    [1] 64 80
    """
    which = one_text(which, "which")
    if which in STRUCTURAL:
        return _structural(x, which)
    learnt = slots_of(x) | _learnt(x)
    # As in R, the start of a name is enough if no other starts so.
    completions = [name for name in learnt if name.startswith(which)]
    if which not in learnt and len(completions) == 1:
        return learnt[completions[0]]
    if which not in learnt:
        raise UnsupportedError(f"statclf does not keep the attribute '{which}' of this value.")
    return learnt[which]


def _structural(x: object, which: str) -> RValue:
    if which == "class":
        classes = class_(x, like_r=True)
        return None if cells_of(classes).values[0] in _IMPLICIT_CLASSES else classes
    if which == "names":
        return None if is_data(x) and _is_array(x) else names(x, like_r=True)
    x = as_pandas(as_plain(x))
    if not is_data(x):
        return None
    if which == "levels":
        return levels(x)
    if isinstance(x, pd.DataFrame) and is_frame(x):
        is_numbered = x.index.dtype.kind == "i"
        labels = rownames(x)
        return None if which != "row.names" else np.array(labels, np.int64) if is_numbered else labels
    return dim(x) if which == "dim" else dimnames(x) if which == "dimnames" else None


def _is_array(x: object) -> bool:
    return not is_frame(as_pandas(x)) and dim(x) is not None


def _learnt(x: object) -> dict[str, object]:
    """What a function has noted on its result."""
    if isinstance(x, Terms):
        return {
            "term.labels": np.array(x.term_labels, dtype=object),
            "order": np.array(x.order, dtype=np.int64),
            "intercept": np.int64(x.intercept),
            "response": np.int64(x.response is not None),
        }
    held = in_r(x)
    if isinstance(held, ListInR):
        return dict(held.attributes)
    if isinstance(held, DataInR):
        fields = [name for name in ("prob", "df", "nobs") if attribute_for(x, name)]
        return {name: Cells(cells_of(getattr(x, name)).values).to_result() for name in fields}
    if isinstance(x, pd.Series):
        return dict(attached_to(x))
    if not (isinstance(x, pd.DataFrame) and is_matrix(x)):
        return {}
    if "boundary knots" in (spline := x.attrs.get(LEARNT, {})):
        inner = spline.get("knots", spline.get("knots at quantiles", ()))
        return {"knots": np.array(inner, float), "Boundary.knots": np.array(spline["boundary knots"])}
    # pandas also copies the note to a part of the matrix, which in R has lost the attributes.
    shape, *scaling = x.attrs.get(_SCALING, [None])
    if shape != x.shape:
        return {}
    labels = cells_of(x).names_along(1)
    found = (values and Cells(np.array(values), labels).to_result() for values in scaling)
    return dict(zip(OF_SCALING, found, strict=True))


@r_function()
def scale_with_attributes(x: object, center: object = True, scale: object = True) -> pd.DataFrame:
    """`scale` as a matrix from which `attr` reads "scaled:center" and "scaled:scale".

    R: `base::scale`, in a script that asks for attributes.

    >>> rprint(attr(scale_with_attributes(data("faithful")), "scaled:center"))
    eruptions   waiting
     3.487783 70.897059
    """
    values, rows, columns = matrix_of(plain_scale(x, center, scale, like_r=True))
    given = numeric_frame(as_numbers(x, "x") if is_flat(as_pandas(x)) else x, "x", finite=False)
    learnt = zip((center, scale), centre_and_spread(given, center, scale), strict=True)
    scaling = [None if isinstance(asked, bool | np.bool_) and not asked else tuple(each) for asked, each in learnt]
    matrix = marked_as_matrix(pd.DataFrame(values, rows, columns))
    matrix.attrs[_SCALING] = (matrix.shape, *scaling)
    return matrix

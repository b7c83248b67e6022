"""How the results of `svm` look in R, for ports of R scripts.

A port may treat a fit as an R list, and ask for its names or index it. The porter also needs to know, before anything
runs, the `Kind` of each call's result: its R class and shape, and any way in which statclf's result differs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from statclf.inputs.results import ListInR, field_value, in_r
from statclf.models.core.fit import training_of
from statclf.models.core.interface import design_of, has_rows
from statclf.models.core.record import TERMS
from statclf.models.svm.solver import TYPES
from statclf.models.svm.svm_fit import Svm
from statclf.models.svm.svm_printout import SvmSummary
from statclf.numerics.svm.machine import KERNELS
from statclf.rlang.kinds import COUNT, NAMED_NUMBERS, NO_VALUE, NUMBER, NUMBERS, Kind, result
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given, has_no_gaps

SVM = result(
    "svm",
    terms=TERMS,
    tot_nSV=COUNT,
    rho=NUMBERS,
    **dict.fromkeys(("cost", "gamma", "coef0", "nu", "epsilon"), NUMBER),
)

_ENTRIES = (
    "call type kernel cost degree gamma coef0 nu epsilon sparse scaled x.scale y.scale nclasses levels tot.nSV nSV "
    "labels SV index rho compprob probA probB sigma coefs na.action xlevels accuracies tot.accuracy MSE tot.MSE "
    "scorrcoeff fitted decision.values residuals terms"
)
# R has these for every type of machine, with these values where they mean nothing.
_WHERE_UNUSED: dict[str, Callable[[], object]] = {
    **dict.fromkeys(("y.scale", "probA", "probB", "sigma"), lambda: None),
    "nclasses": lambda: 2,
    "nSV": lambda: np.zeros(2, dtype=int),
    "labels": lambda: np.zeros(2, dtype=int),
}


def kind_of_fit(given: Given) -> Kind:
    rows = [given[name] for name in ("data", "x", "y") if name in given and given[name].r_class != "formula"]
    is_complete = has_no_gaps(given["data"]) or bool(rows) and all(map(has_no_gaps, rows))
    return replace(SVM, values_differ=_difference_by_nu(given), has_further_attributes=not is_complete)


def kind_of_residuals(fit: Kind) -> Kind:
    """R attaches to them the numbers of the rows that the fit left out."""
    return Kind(printout_differs="if rows were left out, R also prints which." if fit.has_further_attributes else "")


def _difference_by_nu(given: Given) -> str:
    """The solver's start for the types that use `nu` is R's only if its sums are exact.

    scikit-learn adds `nu` (times `cost`, in regression) once for each row where R multiplies, which rounds otherwise.
    """
    type = given["type"].text or ""
    if type.startswith(("C", "e")) or not ("type" in given or "nu" in given):
        return ""
    addends = ("nu", "cost") if type.startswith("nu-r") else ("nu",)
    values = [given[name].value for name in addends if name in given]
    if all(isinstance(value, int | float) and (value * 1024) % 1 == 0 for value in values):
        return ""
    return "With this nu, the solver may stop at another point within its tolerance than it does in R."


@in_r.register
def _svm_in_r(fit: Svm) -> ListInR:
    """R holds the type and the kernel as their numbers in LIBSVM."""
    has_formula = design_of(fit).has_formula
    forms = {name: form for name, form in _WHERE_UNUSED.items() if name.replace(".", "_") not in dir(fit)}
    forms |= {
        "type": lambda: float(TYPES.index(fit.type)),
        "kernel": lambda: float(KERNELS.index(fit.kernel)),
        "sparse": lambda: False,
        "compprob": lambda: any(getattr(fit, name, None) is not None for name in ("probA", "sigma")),
    }
    of_cross = ("accuracies", "tot.accuracy", "MSE", "tot.MSE", "scorrcoeff")
    has = {name: getattr(fit, name.replace(".", "_"), None) is not None for name in of_cross}
    has |= {"terms": has_formula, "xlevels": has_formula, "residuals": "residuals" in dir(fit)}
    if _pads_results(fit):
        # Under na.exclude, R's verbs put the gaps in and its entries have none. A formula's fit loses one entry.
        padded = ("fitted", "residuals", "decision.values")
        forms |= {name: partial(_without_gaps, fit, name) for name in padded}
        if has_formula:
            forms["decision.values"] = lambda: None
    return ListInR(fit, "svm.formula svm" if has_formula else "svm", _ENTRIES, forms, has)


def _pads_results(fit: Svm) -> bool:
    """Whether the fit left out incomplete rows, and has missing values for them in its results."""
    if not has_rows(fit):
        return False
    rows = training_of(fit, reads_rows=False).rows
    return rows.pads and len(rows) < len(rows.chosen)


def _without_gaps(fit: Svm, entry: str) -> object:
    return cast(pd.Series | pd.DataFrame, field_value(fit, entry.replace(".", "_"))).dropna()


@in_r.register
def _summary_in_r(summary: SvmSummary) -> ListInR:
    """In R the summary is the fit itself, with another class."""
    assert isinstance(summary.fit, Svm)
    return replace(_svm_in_r(summary.fit), classes="summary.svm")


r_method(
    "predict",
    "svm",
    traits=Trait.SWALLOWS,
    formals="object newdata decision.values probability na.action",
)
r_method("coef", "svm", returns=NAMED_NUMBERS, traits=Trait.SWALLOWS, formals="object")
r_method("summary", "svm", traits=Trait.SWALLOWS, formals="object")
r_method("residuals", "svm", returns=lambda given: kind_of_residuals(given.first))
r_method("fitted", "svm", traits=Trait.SWALLOWS, formals="object")
r_method(
    "plot",
    "svm",
    returns=NO_VALUE,
    formals="x data formula fill grid slice symbolPalette svSymbol dataSymbol ... color.palette",
)

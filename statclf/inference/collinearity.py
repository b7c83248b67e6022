"""Variance inflation factors."""

from fractions import Fraction

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, warn
from statclf.formulas.formula import Formula
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasParameters
from statclf.models.regression.family_estimate import Regression
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.numbers import zapsmall
from statclf.printing.printout import Printout
from statclf.rlang.kinds import result
from statclf.rlang.records import Trait, r_function

_LARGEST_DENOMINATOR = 100_000


@r_function("car::vif", traits=Trait.SWALLOWS, formals="... type merge.coef")
def vif(mod: Fit) -> pd.Series | pd.DataFrame:
    """By how much its correlation with the other terms inflates the variance of each term's coefficient.

    If a term has several columns, the result is a matrix of the generalised factors of Fox and Monette (1992).

    >>> rprint(vif(lm("mpg ~ wt + hp + disp", data("mtcars"))))
          wt       hp     disp
    4.844618 2.736633 7.324517
    """
    estimate = level_of(mod, HasParameters, "vif")
    design = design_of(mod)
    parameters = estimate.parameters(design)
    labels = design.terms.term_labels
    if len(labels) < 2:
        raise StatclfError("vif() needs a model of at least two terms.")
    terms = [parameters.of_columns(np.flatnonzero(design.assign == number + 1)) for number in range(len(labels))]
    places = np.concatenate(terms)
    if lacking := [parameters.names[place] for place in places if not parameters.has_error[place]]:
        raise StatclfError(f"{listing(lacking)} is aliased or separated, so it has no variance. Refit without it.")
    if not design.terms.intercept:
        warn("The model has no intercept, so these factors count the predictors' means as collinearity.")
    root = parameters.root / np.linalg.norm(parameters.root, axis=1, keepdims=True).clip(np.finfo(float).tiny)

    def log_volume(chosen: np.ndarray) -> float:
        """The log of the determinant of these coefficients' correlations."""
        return float(2 * np.log(np.abs(np.diag(np.linalg.qr(root[chosen].T, mode="r")))).sum())

    # The inverse of the correlations gives each term's volume given the others, with one factorisation for all.
    inverse = np.linalg.inv(np.linalg.qr(root[places].T, mode="r"))
    ends = np.cumsum([len(term) for term in terms])
    given_others = [np.linalg.slogdet(part @ part.T)[1] for part in np.split(inverse, ends[:-1])]
    factors = np.exp(np.add([log_volume(term) for term in terms], given_others))
    df = np.diff(ends, prepend=0)
    if (df == 1).all():
        return pd.Series(factors, labels)
    return marked_as_matrix(pd.DataFrame({"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}, labels))


class Aliases(Printout):
    """`Complete` has a row for each aliased column, with its weights on the estimated ones. It is None without any."""

    def __init__(self, Model: Formula, Complete: pd.DataFrame | None) -> None:
        self.Model = Model
        self.Complete = Complete

    def __repr__(self) -> str:
        text = f"Model :\n{self.Model!r}\n"
        if self.Complete is None:
            return text
        cells = self.Complete.map(lambda weight: str(Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR)))
        return f"{text}\nComplete :\n{matrix_text(cells, quote=False)}\n"


@in_r.register
def _aliases_in_r(found: Aliases) -> ListInR:
    return ListInR(found, "listof", "Model Complete", has={"Complete": found.Complete is not None}, is_data=True)


@r_function("stats::alias", returns=result("alias"))
def alias(object: Fit) -> Aliases:
    """How each column of a regression that has no coefficient follows from the others."""
    is_kept = Regression.of(object, "alias").solution.basis.is_kept
    if is_kept.all():
        return Aliases(object.formula, None)
    columns = object.model_matrix()
    kept = columns.loc[:, is_kept]
    aliased = columns.loc[:, ~is_kept]
    weights = zapsmall(np.linalg.lstsq(kept, aliased, rcond=None)[0].T, 10)
    return Aliases(object.formula, pd.DataFrame(weights + 0.0, aliased.columns, kept.columns))

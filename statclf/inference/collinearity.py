"""Variance inflation factors."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, warn
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasParameters
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import Trait, r_function


@r_function("car::vif", traits=Trait.SWALLOWS, formals="... type merge.coef")
def vif(mod: Fit) -> pd.Series | pd.DataFrame:
    """By how much its correlation with the other terms inflates the variance of each term's coefficient.

    If a term has several columns, the result is a matrix of the generalised factors of Fox and Monette (1992).

    >>> rprint(vif(lm("mpg ~ wt + hp + disp", data("mtcars"))))
          wt       hp     disp
    4.844618 2.736633 7.324517
    """
    estimate, design = level_of(mod, HasParameters, "vif"), design_of(mod)
    parameters, labels = estimate.parameters(design), design.terms.term_labels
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

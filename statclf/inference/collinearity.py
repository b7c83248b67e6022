"""How a model's columns depend on one another: nearly, by `vif`, or exactly, by `alias`.

A term's variance inflation factor is 1 / (1 − R²) for its regression on the other terms. Fox and Monette (1992)
generalise it to a term of several columns. If C is the correlation matrix of the coefficients, theirs is the
determinant of the term's block of C, times that of its block of the inverse of C.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, warn
from statclf.formulas.formula import Formula
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import HasParameters, Parameters
from statclf.models.regression.family_estimate import Regression
from statclf.numerics.linalg.triangles import triangle_of
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.numbers import zapsmall
from statclf.printing.printout import Printout
from statclf.rlang.kinds import result
from statclf.rlang.records import Trait, r_function

# `alias` prints each weight as the nearest fraction with no larger denominator.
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
    # `assign` numbers the terms from 1, after the intercept.
    terms = [parameters.of_columns(np.flatnonzero(design.assign == term + 1)) for term in range(len(labels))]
    lacking = [parameters.names[place] for place in np.concatenate(terms) if not parameters.has_error[place]]
    if lacking:
        raise StatclfError(f"{listing(lacking)} is aliased or separated, so it has no variance. Refit without it.")
    if not design.terms.intercept:
        warn("The model has no intercept, so these factors count the predictors' means as collinearity.")
    factors = _generalised_factors(parameters, terms)
    df = np.array([len(places) for places in terms])
    if (df == 1).all():
        return pd.Series(factors, labels)
    return marked_as_matrix(pd.DataFrame({"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}, labels))


def _generalised_factors(parameters: Parameters, terms: list[np.ndarray]) -> np.ndarray:
    """Compute the factor of each term, given the places of its parameters.

    The work is done on triangular factors of C, which keep the digits that C itself would lose to collinearity.
    """
    standard_errors = np.linalg.norm(parameters.root, axis=1, keepdims=True)
    correlation_root = parameters.root / standard_errors.clip(np.finfo(float).tiny)

    def triangle(places: np.ndarray) -> np.ndarray:
        """Return R such that R'R is these parameters' block of C."""
        return triangle_of(correlation_root[places].T)

    inverse_root = np.linalg.inv(triangle(np.concatenate(terms)))
    ends = np.cumsum([len(places) for places in terms])
    log_factors = []
    for places, rows_of_inverse in zip(terms, np.split(inverse_root, ends[:-1]), strict=True):
        of_block = 2 * np.log(np.abs(np.diag(triangle(places)))).sum()
        _, of_inverse_block = np.linalg.slogdet(rows_of_inverse @ rows_of_inverse.T)
        log_factors.append(of_block + of_inverse_block)
    return np.exp(log_factors)


class Aliases(Printout):
    """`Complete` has a row for each aliased column, with its weights on the estimated ones. It is None without any."""

    def __init__(self, Model: Formula, Complete: pd.DataFrame | None) -> None:
        self.Model = Model
        self.Complete = Complete

    def __repr__(self) -> str:
        from fractions import Fraction

        text = f"Model :\n{self.Model!r}\n"
        if self.Complete is None:
            return text
        fractions = self.Complete.map(lambda weight: str(Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR)))
        width = fractions.map(len).to_numpy().max(initial=0)
        cells = fractions.map(lambda fraction: fraction.rjust(width))
        return f"{text}\nComplete :\n{matrix_text(cells, quote=False)}\n"


@in_r.register
def _aliases_in_r(found: Aliases) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(found, "listof", "Model Complete", has={"Complete": found.Complete is not None}, is_data=True)


@r_function("stats::alias", returns=result("alias"))
def alias(object: Fit) -> Aliases:
    """Show each column of a regression that has no coefficient as a weighted sum of the other columns."""
    is_kept = Regression.of(object, "alias").solution.basis.is_kept
    if is_kept.all():
        return Aliases(object.formula, None)
    columns = object.model_matrix()
    kept = columns.loc[:, is_kept]
    aliased = columns.loc[:, ~is_kept]
    weights = np.linalg.lstsq(kept, aliased, rcond=None)[0].T
    weights = zapsmall(weights, 10) + 0.0  # Adding zero turns −0 into 0.
    return Aliases(object.formula, pd.DataFrame(weights, aliased.columns, kept.columns))

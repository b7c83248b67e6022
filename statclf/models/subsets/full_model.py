"""The model of all the variables, which `regsubsets` fits before it searches.

It gives the variance for Mallows' Cp, and shows which columns are linear combinations of others. Each residual sum of
squares (RSS) here is that of the scaled response, as `ScaledQR` gives it.
"""

from typing import NamedTuple

import numpy as np

from statclf.errors import RankWarning, StatclfError, listing, warn
from statclf.formulas.design import INTERCEPT
from statclf.models.regression.columns import refuse_lost_columns
from statclf.models.subsets.subsets_inputs import Scope
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.linalg.least_squares import prior_basis
from statclf.numerics.subsets.best_subsets import zero_if_perfect
from statclf.numerics.subsets.scaled_qr import ScaledQR


class FullModel(NamedTuple):
    rank: int  # the number of independent columns, with any intercept
    rss: float
    null_rss: float  # of the model with no variables


def fit_full_model(factor: ScaledQR, rows: RowBlocks, scope: Scope) -> FullModel:
    """Fit all the variables. Refuse data that cannot be searched, and warn of dependent columns."""
    # The factor's last column is Q'y, whose first entry is what an intercept explains.
    null_rss = float(np.sum(factor.triangle[int(scope.has_intercept) :, -1] ** 2))
    if zero_if_perfect(null_rss) == 0:
        raise StatclfError("The response is constant, so there is nothing to explain.")

    # The forced columns come first, so that of a dependent set it is a free column that counts as redundant.
    names = [INTERCEPT, *scope.names] if scope.has_intercept else scope.names
    forced = scope.forced_columns
    order = forced + [column for column in range(len(names)) if column not in forced]
    all_columns = factor.candidates([], order)
    independent = all_columns.independent()
    rank = len(independent)
    dependent = np.delete(order, independent).tolist()

    dependent_forced = [names[column] for column in dependent if column in forced]
    if dependent_forced:
        raise StatclfError(
            f"force_in holds {listing(dependent_forced)}, which is constant or follows from the others in it."
        )
    # With too few rows for all the variables, dependencies are a matter of course.
    if dependent and rank < len(rows):
        if len(names) <= len(rows):
            _refuse_near_dependence(rows, names, rank)
        warn(
            f"{len(dependent)} linear dependencies found: {listing([names[column] for column in dependent])} can be "
            "made of earlier columns. No model holds a dependent set.",
            RankWarning,
        )
    rss = zero_if_perfect(all_columns.nested_rss(independent)[-1]) if independent else null_rss
    return FullModel(rank, rss, null_rss)


def _refuse_near_dependence(rows: RowBlocks, names: list[str], rank: int) -> None:
    """Refuse columns that only rounding makes dependent, here or in `lm`, since the best model may need them."""
    basis = prior_basis(rows.centred())
    refuse_lost_columns(basis, names)
    if basis.rank > rank:
        raise StatclfError(
            "Some columns are so nearly dependent that the search would lose them to rounding, as happens to powers "
            "of calendar years. Use poly(x, 2) for x + I(x^2), or try centring the variable, as in I(x - mean(x))."
        )

"""What goes into the fit of a penalised path, and what comes out.

A *path* is the series of models for a falling sequence of penalties lambda. A multinomial model has a linear predictor
for each class, and any other model has one.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from statclf.internal import internal_dataclass
from statclf.numerics.lasso.losses import Loss
from statclf.numerics.lasso.standardised import DenseOrSparse

# A sparse matrix for each linear predictor. It has a column for each lambda, and the intercept in its first row.
Coefficients: TypeAlias = "list[scipy.sparse.csc_array]"


@internal_dataclass()
class Cases:
    """The data of a fit, on the user's scale."""

    x: DenseOrSparse  # a row for each case, and no column for the intercept
    y: np.ndarray  # by linear predictor and case; for classes it holds their proportions
    weights: np.ndarray
    offset: np.ndarray  # a single row

    def take(self, rows: np.ndarray) -> "Cases":
        return Cases(self.x[rows], self.y[:, rows], self.weights[rows], self.offset[:, rows])


@internal_dataclass()
class PathOptions:
    """The checked arguments of `glmnet`, whose help explains them."""

    loss: Loss
    alpha: float
    nlambda: int
    lambda_min_ratio: float | None  # None takes R's default for the shape of the data
    lambdas: np.ndarray | None  # the user's own, in falling order
    standardize: bool
    intercept: bool
    thresh: float
    penalty_factor: np.ndarray
    maxit: int

    @property
    def most_lambdas(self) -> int:
        return self.nlambda if self.lambdas is None else len(self.lambdas)


class Path(NamedTuple):
    """The fitted models, on the user's scale."""

    lambdas: np.ndarray
    coefficients: Coefficients
    dev_ratio: np.ndarray  # the share of the null deviance that each model explains
    null_deviance: float
    passes: int  # the sweeps of coordinate descent that the whole path took
    failed_at: float | None  # the lambda at which the path stopped without converging

    def at(self, s: np.ndarray) -> Coefficients:
        """The coefficients at the lambdas `s`: interpolated linearly, and constant beyond the ends of the path."""
        count = len(self.lambdas)
        position = np.interp(-s, -self.lambdas, np.arange(count))  # np.interp needs rising values
        before = np.floor(position).astype(int)
        after = np.ceil(position).astype(int)
        fraction = position - before

        # Each column of this matrix holds the weights of the two neighbours of one value of s.
        weights = np.concatenate([1 - fraction, fraction])
        rows = np.concatenate([before, after])
        columns = np.tile(np.arange(len(s)), 2)
        interpolation = scipy.sparse.csc_array((weights, (rows, columns)), (count, len(s)))
        return [scipy.sparse.csc_array(matrix @ interpolation) for matrix in self.coefficients]

    def joined(self, other: "Path") -> "Path":
        """One path with the lambdas of both, which must have been fitted to the same data with the same options."""
        lambdas = np.concatenate([self.lambdas, other.lambdas])
        dev_ratio = np.concatenate([self.dev_ratio, other.dev_ratio])
        order = np.argsort(-lambdas, kind="stable")
        pairs = zip(self.coefficients, other.coefficients, strict=True)
        coefficients = [scipy.sparse.csc_array(scipy.sparse.hstack(pair))[:, order] for pair in pairs]
        return self._replace(lambdas=lambdas[order], coefficients=coefficients, dev_ratio=dev_ratio[order])

    def linear_predictors(self, x: DenseOrSparse, offset: np.ndarray | float, s: np.ndarray) -> np.ndarray:
        """The linear predictors of the rows of `x` at the lambdas `s`, indexed by linear predictor, lambda and case."""

        def without_offset(matrix: "scipy.sparse.csc_array") -> np.ndarray:
            if scipy.sparse.issparse(x):
                return matrix[[0]].toarray() + (x @ matrix[1:]).toarray()
            coefficients = matrix.toarray()
            return coefficients[0] + x @ coefficients[1:]

        return np.array([without_offset(matrix).T + offset for matrix in self.at(s)])

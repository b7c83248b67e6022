"""Quadratic discriminant analysis: normal groups, each with its own covariance matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, quoted
from statclf.models.core.call import keeps_call
from statclf.models.core.classes import Classes
from statclf.models.core.predictors import Predictors
from statclf.models.discriminant.discriminant import (
    Discriminant,
    LeaveOneOut,
    Prediction,
    Training,
    as_prior,
)
from statclf.numerics.blocks.moments import Moments, is_constant, log_of, posterior, scatter_root
from statclf.numerics.blocks.row_blocks import Block, Blocks, RowBlocks
from statclf.numerics.glm.links import EPSILON

_FLAT = 1e-7  # the share of a column's spread that the earlier columns must leave, as in R's qr


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Qda(Discriminant):
    """`scaling[:, :, k]` spheres the k-th group, and `ldet[k]` is the log determinant of its `covariance`."""

    scaling: np.ndarray
    ldet: np.ndarray
    covariance: dict[str, pd.DataFrame]

    def predict(self, newdata: Any = None, prior: Any = None) -> Prediction:
        """`class_` and `posterior`."""
        prior = self._prior(prior)

        def predicted(rows: Predictors) -> Prediction:
            scores = self._scores(rows, prior)
            frame = pd.DataFrame(posterior(scores.to_numpy()), scores.index, scores.columns)
            return Prediction(class_=self._classes.most_probable(frame), posterior=frame)

        return self._over_predictors(newdata, predicted)

    def _distances(self, x: np.ndarray) -> np.ndarray:
        return _mahalanobis(x, self._moments, self.scaling) + self.ldet


def _mahalanobis(x: np.ndarray, moments: Moments, scaling: np.ndarray) -> np.ndarray:
    """Each row's squared distance to each group."""
    groups = zip(moments.anchors, moments.shifts, np.moveaxis(scaling, 2, 0), strict=True)
    return np.column_stack([(((x - anchor - shift) @ sphering) ** 2).sum(axis=1) for anchor, shift, sphering in groups])


@keeps_call(unnamed=("formula", "x"), dots=("prior", "method", "CV"))
def qda(
    x: Any = None,
    grouping: Any = None,
    prior: Any = None,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: Any = None,
    contrasts: Any = None,
    functions: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> Qda | LeaveOneOut:
    """Quadratic discriminant analysis, as `qda("Species ~ .", data=iris)` or `qda(x, grouping)`.

    `prior` has a probability for each level, by default its share of the rows. A group's covariance divides by its
    rows − 1, or by its rows with `method="mle"`. `CV=True` gives leave-one-out `class_` and `posterior`.

    The fit has `prior`, `means`, `scaling` and `ldet`. `predict` gives `class_` and `posterior`.

    R: `MASS::qda`.

    >>> fit = qda("Direction ~ Lag1 + Lag2", data=data("Smarket"), subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, -1.5], "Lag2": [1.1, -0.8]}).posterior)
           Down        Up
    1 0.5184966 0.4815034
    2 0.4583710 0.5416290
    """
    unbiased, leaves_out = one_of(method, "method", ("moment", "mle")) == "moment", as_flag(CV, "CV")
    training = Training.of(
        "qda", x, grouping, formula, subset, na_action, data=data, contrasts=contrasts, functions=functions
    )
    rows, classes, blocks, _ = training
    prior = as_prior(prior, classes)
    _refuse_small_groups(classes, len(rows.names))
    moments = training.moments(pooled=False)
    divisors = moments.counts - unbiased
    roots = np.array([_root(blocks, moments, *group, rows.titles) for group in enumerate(classes.groups)])
    roots /= np.sqrt(divisors)[:, None, None]
    scaling = np.moveaxis(np.linalg.inv(roots), 0, 2)
    ldet = 2 * log_of(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    if leaves_out:
        return training.leave_one_out(prior, lambda part: _leave_one_out(part, moments, scaling, ldet, divisors))
    covariance = {
        group: pd.DataFrame(scatter / divisor, rows.names, rows.names)
        for group, scatter, divisor in zip(classes.groups, moments.scatter, divisors, strict=True)
    }
    return Qda(**training.shared_fields(moments, prior), scaling=scaling, ldet=ldet, covariance=covariance)


def _refuse_small_groups(classes: Classes, width: int) -> None:
    small = [
        f"{quoted([group])} has {n}" for group, n in zip(classes.groups, classes.counts, strict=True) if n <= width
    ]
    if small:
        raise StatclfError(
            f"A group of {classes.name} is too small for qda: each needs {width + 1} rows, but group {listing(small)}. "
            "Use fewer predictors, or lda."
        )


def _root(blocks: Blocks, moments: Moments, code: int, group: str, titles: list[str]) -> np.ndarray:
    """The Cholesky factor of a group's scatter, which must vary in every direction."""
    lengths = np.sqrt(np.diag(moments.scatter[code]))
    flat, fault = is_constant(lengths / np.sqrt(moments.counts[code]), moments.means[code]), "constant"
    if not flat.any():
        root = scatter_root(blocks, moments, code)
        flat, fault = np.abs(np.diag(root)) < _FLAT * lengths, "collinear with the other variables"
        if not flat.any():
            return root * np.sign(np.diag(root))[:, None]
    raise StatclfError(
        f"Group {quoted([group])} is too flat for qda: within it, {listing(np.array(titles)[flat])} "
        f"{'is' if flat.sum() == 1 else 'are'} {fault}. Leave out such variables, or use lda."
    )


def _leave_one_out(
    blocks: RowBlocks, moments: Moments, scaling: np.ndarray, ldet: np.ndarray, divisors: np.ndarray
) -> np.ndarray:
    """Leaving a row out changes only its own group, whose scatter loses a term of rank one."""

    def of_block(block: Block) -> np.ndarray:
        distances = _mahalanobis(block.x.toarray(), moments, scaling)
        own, size, divisor = (np.arange(len(block.y)), block.y), moments.counts[block.y], divisors[block.y]
        growth, shrinkage = size / (size - 1), (divisor - 1) / divisor
        left = 1 - growth * distances[own] / divisor
        left[left <= np.sqrt(EPSILON)] = np.nan
        distances[own] = growth**2 * shrinkage * distances[own] / left + np.log(left) - len(scaling) * np.log(shrinkage)
        return distances + ldet

    return blocks.per_row(of_block)

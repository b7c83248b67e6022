"""Quadratic discriminant analysis: normal groups, each with its own covariance matrix."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, quoted
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    PerLabel,
    Subset,
    VectorLike,
)
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes
from statclf.models.core.fit import classified, over_rows
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.discriminant import (
    Discriminant,
    DiscriminantEstimate,
    GroupedRows,
    LeaveOneOut,
    Posterior,
    as_prior,
    as_shrinkage,
    classifier_type,
    counted_name,
    kind_of_fit,
    label_by_class,
    list_of_fit,
    posterior_of,
)
from statclf.numerics.blocks.moments import Moments, is_constant, log_of, scatter_root
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.mixture import Mixture
from statclf.numerics.shrinkage import shrunk, shrunk_root
from statclf.rlang.records import Trait, r_function

_FLAT = 1e-7  # the share of a column's spread that the earlier columns must leave, as in R's qr


@dataclass(frozen=True, eq=False, kw_only=True)
class QdaEstimate(DiscriminantEstimate):
    scaling: np.ndarray
    ldet: np.ndarray

    def left_out_distances(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray:
        return _leave_one_out(blocks, self.moments, self.scaling, self.ldet, self.moments.counts - is_unbiased)

    def distances(self, x: np.ndarray) -> np.ndarray:
        return _mahalanobis(x, self.moments, self.scaling) + self.ldet

    def normals(self) -> Mixture:
        roots = np.linalg.inv(np.moveaxis(self.scaling, 2, 0))
        return Mixture(self.prior, self.moments.means, np.swapaxes(roots, 1, 2) @ roots)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Qda(Discriminant):
    """`scaling[:, :, k]` spheres the k-th group, and `ldet[k]` is the log determinant of its `covariance`.

    Those two leave out any constant column. `shrinkage` has the intensity that was used for each group.
    """

    covariance: dict[Hashable, pd.DataFrame]
    shrinkage: pd.Series
    _estimate: QdaEstimate

    def __post_init__(self) -> None:
        label_by_class(self, self._estimate.classes, "means", "covariance", "shrinkage")

    @property
    def scaling(self) -> np.ndarray:
        return self._estimate.scaling.copy()

    @property
    def ldet(self) -> np.ndarray:
        return self._estimate.ldet.copy()

    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Any:
        """`class_` and `posterior`. The other arguments are as for a fit of `lda`."""
        estimate = self._estimate.with_prior(prior)
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff, unseen, estimate=estimate)

        def predicted(rows: ModelFrame) -> Posterior:
            return Posterior(**posterior_of(estimate.classes, estimate.means(rows), rows, self._is_like_r))

        return over_rows(self, newdata, predicted, unseen=unseen)


@in_r.register
def _qda_in_r(fit: Qda) -> ListInR:
    return list_of_fit(fit, "qda", "prior counts means scaling ldet lev N call terms")


def _mahalanobis(x: np.ndarray, moments: Moments, scaling: np.ndarray) -> np.ndarray:
    """Each row's squared distance to each group."""
    groups = zip(moments.anchors, moments.shifts, np.moveaxis(scaling, 2, 0), strict=True)
    return np.column_stack([(((x - anchor - shift) @ sphering) ** 2).sum(axis=1) for anchor, shift, sphering in groups])


@r_function(
    "MASS::qda",
    returns=kind_of_fit("qda"),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="x grouping prior method CV nu",
    formula_formals="x data",
    among_columns="subset",
    r_defaults={"like_r": True},
)
@keeps_call(unnamed=("formula", "x"), dots=("prior", "method", "CV"))
def qda(
    x: MatrixLike | None = None,
    grouping: VectorLike | None = None,
    prior: PerLabel | None = None,
    method: str = "moment",
    CV: bool = False,
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    shrinkage: float | str = 0,
    like_r: bool = False,
) -> Qda | LeaveOneOut:
    """Quadratic discriminant analysis, as `qda("Species ~ .", data=iris)` or `qda(x, grouping)`.

    `prior` has a probability for each level, by default its share of the rows. A group's covariance divides by its
    rows − 1, or by its rows with `method="mle"`. `CV=True` gives leave-one-out `class_` and `posterior`.

    `shrinkage`, from 0 to 1, moves each covariance towards one with no correlations, on standardised columns. "auto"
    takes the intensity of Ledoit and Wolf. A column that is constant over all rows is left out.

    The fit has `prior`, `means`, `scaling` and `ldet`. `predict` gives `class_` and `posterior`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream.

    >>> fit = qda("Direction ~ Lag1 + Lag2", data=data("Smarket"), subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, -1.5], "Lag2": [1.1, -0.8]}).posterior)
           Down        Up
    1 0.5184966 0.4815034
    2 0.4583710 0.5416290
    """
    unbiased = one_of(method, "method", ("moment", "mle")) == "moment"
    leaves_out = as_flag(CV, "CV")
    shrinkage = as_shrinkage(shrinkage)
    frame = frame_of_call(
        "qda",
        formula,
        data,
        x,
        grouping,
        y_name="grouping",
        made_up_name=counted_name,
        takes_dask=True,
        **frame_options(locals()),
    )
    rows = GroupedRows.of("qda", frame, pooled=False)
    classes = rows.classes
    moments = rows.moments
    prior = as_prior(prior, classes)
    intensities = np.zeros(len(prior))
    if shrinkage:
        rows.refuse_constant_within_groups("With shrinkage, qda")
        _refuse_groups_without_spread(classes, moments)
        intensities = rows.intensities(shrinkage, leaves_out=leaves_out)
        moments = shrunk(moments, intensities)
    else:
        _refuse_small_groups(classes, len(rows.varying))
    divisors = moments.counts - unbiased
    roots = np.array([_root(rows, moments, code, bool(intensity)) for code, intensity in enumerate(intensities)])
    roots /= np.sqrt(divisors)[:, None, None]
    scaling = np.moveaxis(np.linalg.inv(roots), 0, 2)
    ldet = 2 * log_of(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    if leaves_out:
        return rows.leave_one_out(prior, lambda part: _leave_one_out(part, moments, scaling, ldet, divisors), like_r)
    covariance = {
        group: rows.covariance(scatter / divisor)
        for group, scatter, divisor in zip(classes.groups, moments.scatter, divisors, strict=True)
    }
    estimate = QdaEstimate(**rows.estimate_fields(prior), scaling=np.ascontiguousarray(scaling), ldet=ldet)
    used = pd.Series(intensities, classes.groups)
    return Qda._of(frame, estimate, means=rows.means, covariance=covariance, shrinkage=used)


def _refuse_groups_without_spread(classes: Classes, moments: Moments) -> None:
    if (is_point := ~moments.scatter.any(axis=(1, 2))).any():
        raise StatclfError(
            f"Group {quoted(np.array(classes.groups)[is_point])} of {classes.name} has only one distinct row, so it "
            "has no covariance to shrink. Use lda."
        )


def _refuse_small_groups(classes: Classes, width: int) -> None:
    small = [
        f"{quoted([group])} has {n}" for group, n in zip(classes.groups, classes.counts, strict=True) if n <= width
    ]
    if small:
        raise StatclfError(
            f"A group of {classes.name} is too small for qda: each needs {width + 1} rows, but group {listing(small)}. "
            'Use shrinkage="auto", fewer predictors, or lda.'
        )


def _root(rows: GroupedRows, moments: Moments, code: int, is_shrunk: bool) -> np.ndarray:
    """The Cholesky factor of a group's scatter, which must vary in every direction."""
    lengths = np.sqrt(np.diag(moments.scatter[code]))
    flat = is_constant(lengths / np.sqrt(moments.counts[code]), moments.means[code])
    fault = "constant"
    if not flat.any():
        root = shrunk_root(moments.scatter[code]) if is_shrunk else scatter_root(rows.blocks, moments, code)
        flat = np.abs(np.diag(root)) < _FLAT * lengths
        fault = "collinear with the other variables"
        if not flat.any():
            return root * np.sign(np.diag(root))[:, None]
    group = rows.classes.groups[code]
    raise StatclfError(
        f"Group {quoted([group])} is too flat for qda: within it, {listing(np.array(rows.titles)[flat])} "
        f'{"is" if flat.sum() == 1 else "are"} {fault}. Give shrinkage="auto", leave out such variables, or use lda.'
    )


def _leave_one_out(
    blocks: RowBlocks, moments: Moments, scaling: np.ndarray, ldet: np.ndarray, divisors: np.ndarray
) -> np.ndarray:
    """Leaving a row out changes only its own group, whose scatter loses a term of rank one."""

    def of_block(block: Block) -> np.ndarray:
        distances = _mahalanobis(block.x.toarray(), moments, scaling)
        own = (np.arange(len(block.y)), block.y)
        size = moments.counts[block.y]
        divisor = divisors[block.y]
        growth = size / (size - 1)
        shrinkage = (divisor - 1) / divisor
        left = 1 - growth * distances[own] / divisor
        left[left <= np.sqrt(EPSILON)] = np.nan
        distances[own] = growth**2 * shrinkage * distances[own] / left + np.log(left) - len(scaling) * np.log(shrinkage)
        return distances + ldet

    return blocks.per_row(of_block)

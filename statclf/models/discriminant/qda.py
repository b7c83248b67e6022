"""Quadratic discriminant analysis (QDA): normal groups, each with its own mean and its own covariance matrix.

A group is a class that has rows. Group k has the prior probability π_k, the mean μ_k and the covariance Σ_k. A row x
goes to the group with the largest score

    δ_k(x) = log π_k − (x − μ_k)'Σ_k⁻¹(x − μ_k) / 2 − log|Σ_k| / 2,

and by Bayes' rule its posterior probabilities are proportional to exp δ_k(x).

`_estimate_qda` and `QdaEstimate` are the method. The user's interface follows, and then the refusals of groups whose
covariance is singular. Constant columns and shrinkage are in grouped_rows.py, and `CV=True` in leave_one_out.py.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Literal, NoReturn, Unpack, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, quoted
from statclf.formulas.frame import Frame, ModelFrame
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
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.fit import classified, over_rows
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.class_labels import label_by_class
from statclf.models.discriminant.columns import names_with_verb, numbered_from_one
from statclf.models.discriminant.discriminant import Discriminant, DiscriminantEstimate, LeaveOneOut
from statclf.models.discriminant.grouped_rows import GroupedRows, grouped_rows
from statclf.models.discriminant.leave_one_out import leave_one_out_result, qda_left_out
from statclf.models.discriminant.mass_objects import as_mass_list, kind_of_fit
from statclf.models.discriminant.options import DiscriminantOptions, as_shrinkage, is_unbiased_method
from statclf.models.discriminant.predictions import Posterior, classifier_type, labelled_posterior
from statclf.models.discriminant.priors import as_prior
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.mixture import Mixture
from statclf.numerics.probabilities import log_of
from statclf.rlang.kinds import NAMED_MATRIX
from statclf.rlang.records import Trait, r_function

# As in R's qr, a column is collinear with the earlier ones if they leave less than this share of its spread.
_COLLINEAR = 1e-7


def _estimate_qda(rows: GroupedRows, given_prior: PerLabel | None, is_unbiased: bool) -> "QdaEstimate":
    """Fit QDA. `rows` has each group's mean, and its scatter: the sum of (x − μ_k)(x − μ_k)' over its n_k rows."""
    # 1. The prior probabilities, which by default are the groups' shares of the rows.
    prior = as_prior(given_prior, rows.classes)

    divisors = _divisors(rows, is_unbiased)
    spherings = []
    log_determinants = []
    for group, divisor in enumerate(divisors):
        # 2. The covariance Σ_k is the group's scatter over n_k − 1. It is held as its Cholesky factor R: R'R = Σ_k.
        root = _scatter_cholesky(rows, group) / np.sqrt(divisor)
        # 3. R⁻¹ spheres the group, because the rows of (x − μ_k) R⁻¹ have the identity as their covariance.
        spherings.append(np.linalg.inv(root))
        # 4. R is triangular, so its determinant is the product of its diagonal, and |Σ_k| is the square of that.
        log_determinants.append(2 * log_of(np.diag(root)).sum())

    # The estimate takes the last two steps for each new row: its discriminant scores, and then Bayes' rule.
    return QdaEstimate(
        count=len(rows.frame),
        classes=rows.classes,
        prior=prior,
        varying=rows.varying,
        moments=rows.moments.means_only(),
        spherings=np.array(spherings),
        log_determinants=np.array(log_determinants),
    )


@frozen_dataclass
class QdaEstimate(DiscriminantEstimate):
    """The numbers that QDA has estimated. The base class adds log π_k to `log_densities` and applies Bayes' rule."""

    spherings: np.ndarray  # for each group, a matrix W_k with W_k W_k' = Σ_k⁻¹
    log_determinants: np.ndarray  # log|Σ_k|

    def log_densities(self, x: np.ndarray) -> np.ndarray:
        return -(self.squared_distances(x) + self.log_determinants) / 2

    def squared_distances(self, x: np.ndarray) -> np.ndarray:
        """The squared Mahalanobis distance (x − μ_k)'Σ_k⁻¹(x − μ_k) of each row to each group."""
        distances = np.empty((len(x), len(self.spherings)))
        for group, sphering in enumerate(self.spherings):
            # The mean is subtracted in its two parts, so that large values keep their digits.
            deviations = x - self.moments.anchors[group] - self.moments.shifts[group]
            distances[:, group] = ((deviations @ sphering) ** 2).sum(axis=1)
        return distances

    def left_out_log_densities(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray:
        return qda_left_out(blocks, self.squared_distances, self.log_determinants, self.moments.counts, is_unbiased)

    def normals(self) -> Mixture:
        roots = np.linalg.inv(self.spherings)
        return Mixture(self.prior, self.moments.means, np.swapaxes(roots, 1, 2) @ roots)


def _divisors(rows: GroupedRows, is_unbiased: bool) -> np.ndarray:
    """What each group's scatter is divided by to give its covariance."""
    counts = rows.moments.counts
    return counts - 1 if is_unbiased else counts


@frozen_dataclass
class Qda(Discriminant):
    """`scaling[:, :, k]` spheres the k-th group, and `ldet[k]` is the log determinant of its `covariance`.

    `scaling` and `ldet` leave out any constant column. `shrinkage` has the intensity that was used for each group.
    """

    covariance: dict[Hashable, pd.DataFrame]
    shrinkage: pd.Series
    _estimate: QdaEstimate

    def __post_init__(self) -> None:
        label_by_class(self, self._estimate.classes, "means", "covariance", "shrinkage")

    @property
    def scaling(self) -> np.ndarray:
        return np.moveaxis(self._estimate.spherings, 0, 2).copy()

    @property
    def ldet(self) -> np.ndarray:
        return self._estimate.log_determinants.copy()

    @overload
    def predict(
        self, newdata: NewData | None = None, prior: PerLabel | None = None, *, type: None = None, unseen: str = "error"
    ) -> Posterior: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        *,
        type: Literal["class"],
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        *,
        type: Literal["prob"],
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Posterior | pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Posterior | pd.Series | pd.DataFrame:
        """Predict `class_` and `posterior`. The other arguments are as for a fit of `lda`."""
        estimate = self._estimate.with_prior(prior)
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff, unseen, estimate=estimate)

        def predictions_of(rows: ModelFrame) -> Posterior:
            return labelled_posterior(estimate.means(rows), estimate.classes, rows, like_r=self._is_like_r)

        return over_rows(self, newdata, predictions_of, unseen=unseen)


@in_r.register
def _qda_in_r(fit: Qda) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return as_mass_list(fit, "qda", "prior counts means scaling ldet lev N call terms")


_SCALING_KIND = replace(NAMED_MATRIX, values_differ="R's matrices that sphere the groups have other signs, and names.")


@overload
def qda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
    prior: PerLabel | None = None,
    method: str = "moment",
    CV: Literal[False] = False,
    **options: Unpack[DiscriminantOptions],
) -> Qda: ...
@overload
def qda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
    prior: PerLabel | None = None,
    method: str = "moment",
    CV: Literal[True] = True,
    **options: Unpack[DiscriminantOptions],
) -> LeaveOneOut: ...
@r_function(
    "MASS::qda",
    returns=kind_of_fit("qda", scaling=_SCALING_KIND),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="x grouping prior method CV nu",
    formula_formals="x data",
    among_columns="subset",
    r_defaults={"like_r": True},
)
@keeps_call(unnamed=("formula", "x"), dots=("prior", "method", "CV"))
def qda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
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
    is_unbiased = is_unbiased_method(method)
    leaves_one_out = as_flag(CV, "CV")
    like_r = as_flag(like_r, "like_r")
    shrinkage = as_shrinkage(shrinkage, leaves_one_out=leaves_one_out)
    frame = frame_of_call(
        "qda",
        formula,
        data,
        x,
        grouping,
        y_name="grouping",
        made_up_name=numbered_from_one,
        takes_dask=True,
        **frame_options(locals()),
    )
    rows = _checked_rows(frame, shrinkage)
    estimate = _estimate_qda(rows, prior, is_unbiased)
    if leaves_one_out:
        left_out = partial(estimate.left_out_log_densities, is_unbiased=is_unbiased)
        left_out_of_frame = partial(_left_out_of_frame, prior=prior, is_unbiased=is_unbiased)
        return leave_one_out_result(rows, estimate.prior, left_out, left_out_of_frame, data, like_r)
    return _labelled_fit(rows, estimate, is_unbiased)


def _left_out_of_frame(frame: ModelFrame, prior: PerLabel | None, is_unbiased: bool) -> np.ndarray:
    """The log densities of each row of a frame, under the fit to its other rows."""
    rows = _checked_rows(frame, shrinkage=0)
    estimate = _estimate_qda(rows, prior, is_unbiased)
    return estimate.left_out_log_densities(rows.blocks_of(frame), is_unbiased=is_unbiased)


def _labelled_fit(rows: GroupedRows, estimate: QdaEstimate, is_unbiased: bool) -> Qda:
    groups = rows.classes.groups
    matrices = rows.moments.scatter / _divisors(rows, is_unbiased)[:, None, None]
    covariance = {group: rows.labelled_covariance(matrix) for group, matrix in zip(groups, matrices, strict=True)}
    shrinkage = pd.Series(rows.intensities, groups)
    return Qda._of(rows.frame, estimate, means=rows.labelled_means(), covariance=covariance, shrinkage=shrinkage)


def _checked_rows(frame: Frame, shrinkage: float | str) -> GroupedRows:
    """The mean and the scatter of each group, after any shrinkage. Each group must have enough rows."""
    rows = grouped_rows("qda", frame, pooled=False)
    if not shrinkage:
        _refuse_small_groups(rows)
        return rows
    rows.refuse_constant_within_groups("With shrinkage, qda")
    _refuse_groups_without_spread(rows)
    return rows.with_shrinkage(shrinkage)


def _refuse_small_groups(rows: GroupedRows) -> None:
    """A covariance matrix is singular unless its group has more rows than there are columns."""
    classes = rows.classes
    needed = len(rows.varying) + 1
    sizes = zip(classes.groups, classes.counts, strict=True)
    too_small = [f"{quoted([group])} has {size}" for group, size in sizes if size < needed]
    if too_small:
        raise StatclfError(
            f"A group of {classes.name} is too small for qda: each needs {needed} rows, but group "
            f'{listing(too_small)}. Use shrinkage="auto", fewer predictors, or lda.'
        )


def _refuse_groups_without_spread(rows: GroupedRows) -> None:
    """Even shrinkage cannot mend a covariance matrix that is all zeros."""
    is_one_point = ~rows.moments.scatter.any(axis=(1, 2))
    if is_one_point.any():
        groups = np.array(rows.classes.groups)[is_one_point]
        raise StatclfError(
            f"Group {quoted(groups)} of {rows.classes.name} has only one distinct row, so it "
            "has no covariance to shrink. Use lda."
        )


def _scatter_cholesky(rows: GroupedRows, group: int) -> np.ndarray:
    """The Cholesky factor of a group's scatter matrix, or an error that names the columns which make it singular."""
    moments = rows.moments
    lengths = np.sqrt(moments.sums_of_squares[group])
    constant = is_constant(lengths / np.sqrt(moments.counts[group]), moments.means[group])
    if constant.any():
        _refuse_singular_group(rows, group, constant, "constant")
    root = rows.scatter_root(group)
    diagonal = np.diag(root)
    collinear = np.abs(diagonal) < _COLLINEAR * lengths
    if collinear.any():
        _refuse_singular_group(rows, group, collinear, "collinear with the other variables")
    # A root from a QR factorisation may have negative entries on its diagonal.
    return root * np.sign(diagonal)[:, None]


def _refuse_singular_group(rows: GroupedRows, group: int, is_at_fault: np.ndarray, fault: str) -> NoReturn:
    raise StatclfError(
        f"Group {quoted([rows.classes.groups[group]])} is too flat for qda: within it, "
        f"{names_with_verb(rows.names, is_at_fault)} {fault}. "
        'Give shrinkage="auto", leave out such variables, or use lda.'
    )

"""Linear discriminant analysis (LDA): normal groups that have their own means and share one covariance matrix.

A group is a class that has rows. Group k has the prior probability π_k and the mean μ_k, and Σ is the covariance pooled
over the groups. A row x goes to the group with the largest score

    δ_k(x) = log π_k + x'Σ⁻¹μ_k − μ_k'Σ⁻¹μ_k / 2.

As in Venables and Ripley (2002, section 12.1), Σ is never inverted. The data is sphered instead: it is multiplied by a
matrix W with WW' = Σ⁻¹, after which the covariance is the identity and the scores need only dot products.

The *scatter* is the sum of (x − μ_k)(x − μ_k)' over all rows, and the *moments* are the groups' counts and means with
that scatter. The *varying* columns are those that are not constant, and only they enter the fit.

`_estimate_lda` and `LdaEstimate` are the method, and the rest of the file is the user's interface. Special cases have
their own files: constant columns and shrinkage are in grouped_rows.py, collinear columns in sphering.py, fewer rows
than columns in wide_rows.py, and `CV=True` in leave_one_out.py.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, Unpack, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, holding_warnings, quoted
from statclf.formulas.design import Design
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
from statclf.inputs.vectors import as_count, as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.fit import classified, lazy_figure, over_rows, training_of
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.columns import numbered_from_one
from statclf.models.discriminant.discriminant import Discriminant, DiscriminantEstimate, LeaveOneOut
from statclf.models.discriminant.grouped_rows import GroupedRows, grouped_rows
from statclf.models.discriminant.lda_signs import conventional_signs, signs_in_r
from statclf.models.discriminant.leave_one_out import lda_left_out, leave_one_out_result
from statclf.models.discriminant.mass_objects import as_mass_list, kind_of_fit
from statclf.models.discriminant.options import DiscriminantOptions, as_shrinkage, is_unbiased_method
from statclf.models.discriminant.predictions import Posterior, classifier_type, labelled_posterior
from statclf.models.discriminant.priors import as_prior
from statclf.models.discriminant.sphering import DEFAULT_TOL, sphering_matrix
from statclf.models.discriminant.wide_rows import is_wide, wide_rows
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.mixture import Mixture
from statclf.numerics.probabilities import log_of, posterior
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import r_round
from statclf.printing.vectors import named_vector_text
from statclf.rlang.records import Trait, r_function


def _estimate_lda(
    rows: GroupedRows, given_prior: PerLabel | None, is_unbiased: bool, tol: float
) -> tuple["LdaEstimate", np.ndarray]:
    """Fit LDA. Returns the estimate, and each discriminant's ratio of between- to within-group standard deviation."""
    n = len(rows.frame)
    n_groups = len(rows.classes.groups)

    # 1. The prior probabilities, which by default are the groups' shares of the rows.
    prior = as_prior(given_prior, rows.classes)

    # 2. The group means, measured from a point among the data so that large values keep their digits.
    means = rows.moments.means_about(rows.moments.origin)
    _refuse_equal_means(rows, prior)

    # 3. The pooled covariance is Σ = R'R / (n − groups), where R'R is the scatter.
    scatter_root = rows.scatter_root()
    divisor = _pooled_divisor(n, n_groups, is_unbiased)

    # 4. Sphere the data, so that Σ becomes the identity. The sphered means are centred at their mean under the prior.
    sphering = sphering_matrix(scatter_root, divisor, rows, tol)
    centroids = means @ sphering
    centroids -= prior @ centroids / prior.sum()

    # 5. The linear discriminants are the principal axes of the sphered means, each weighted by its prior.
    between_df = n_groups - 1 if is_unbiased else n_groups
    weights = np.sqrt(n / between_df * prior)
    _, ratios, axes = np.linalg.svd(weights[:, None] * centroids, full_matrices=False)
    rank = _count_discriminants(ratios, prior, tol)
    directions = axes[:rank].T
    scaling = sphering @ directions  # the same directions, as coefficients of the original columns
    scaling *= conventional_signs(scaling, centroids @ directions)

    # The estimate takes the last two steps for each new row: its discriminant scores, and then Bayes' rule.
    estimate = LdaEstimate(
        count=n,
        classes=rows.classes,
        prior=prior,
        varying=rows.varying,
        moments=rows.moments.means_only(),
        sphering=sphering,
        scaling=scaling,
    )
    return estimate, ratios[:rank]


@frozen_dataclass
class LdaEstimate(DiscriminantEstimate):
    """The numbers that LDA has estimated, and how they classify a row."""

    sphering: np.ndarray  # W, as columns × sphered coordinates
    scaling: np.ndarray  # the coefficients of the linear discriminants, as columns × discriminants

    def project_and_classify(self, rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's coordinates on the linear discriminants, and its posterior probabilities by Bayes' rule.

        The sphered means differ only along the discriminants, so the other coordinates would cancel anyway.
        """
        origin = self.moments.origin
        centroids = self.moments.means_about(origin) @ self.scaling
        centre = self.prior @ centroids
        points = self.of_varying_columns(rows, lambda x: (x - origin) @ self.scaling - centre)
        scores = log_of(self.prior) + _sphered_log_densities(points, centroids - centre)
        return points, posterior(scores)

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The posterior probabilities, which the model interface calls the means of a classifier."""
        _, probabilities = self.project_and_classify(rows)
        return probabilities

    def log_densities(self, x: np.ndarray) -> np.ndarray:
        """The scores δ_k(x) without log π_k. Users see these in `discriminants()`, so x is not centred first."""
        return _sphered_log_densities(x @ self.sphering, self.moments.means @ self.sphering)

    def left_out_log_densities(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray | None:
        """`log_densities` of each training row in the fit without that row, or None if only a refit can tell."""
        width, rank = self.sphering.shape
        if rank < width:  # The columns are collinear, and a refit might keep other directions.
            return None
        divisor = _pooled_divisor(self.count, len(self.prior), is_unbiased)
        return lda_left_out(blocks, self.moments, self.sphering, divisor, is_unbiased)

    def planes(self, design: Design) -> np.ndarray:
        """Each group's score as a linear function of the row: a column with the intercept and then the slopes."""
        origin = self.moments.origin
        centroids = self.moments.means_about(origin) @ self.scaling
        slopes = self.scaling @ centroids.T
        planes = np.zeros((len(design.predictor_names) + 1, len(self.prior)))
        planes[0] = log_of(self.prior) - (centroids**2).sum(axis=1) / 2 - origin @ slopes
        planes[self.varying + 1] = slopes
        return planes

    def normals(self) -> Mixture:
        """Each group's prior, mean and covariance."""
        covariance = np.linalg.pinv(self.sphering @ self.sphering.T)
        return Mixture(self.prior, self.moments.means, np.array([covariance] * len(self.prior)))


def _sphered_log_densities(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """z·m − |m|² / 2 for each point z and centroid m. That is −|z − m|² / 2 without the term that all groups share."""
    with np.errstate(all="ignore"):  # A row that overflows gets a missing prediction.
        return points @ centroids.T - (centroids**2).sum(axis=1) / 2


def _pooled_divisor(n: int, n_groups: int, is_unbiased: bool) -> int:
    """What the pooled scatter is divided by: its degrees of freedom, or n for maximum likelihood."""
    return n - n_groups if is_unbiased else n


def _count_discriminants(ratios: np.ndarray, prior: np.ndarray, tol: float) -> int:
    """How many axes separate the groups, given their ratios of between- to within-group spread, largest first."""
    if not ratios.any():
        raise StatclfError("The group means are identical in every direction that varies within groups.")
    # An axis counts if its ratio is not negligible beside the largest. One far group can make the largest huge, so an
    # axis also counts if the means differ along it by more than their noise, which is a ratio of 1.
    least_ratio = min(tol * ratios[0], 1)
    most_possible = int(np.count_nonzero(prior)) - 1
    return min(int((ratios >= least_ratio).sum()), most_possible)


@frozen_dataclass
class LdaPosterior(Posterior):
    """The predictions of an `lda` fit: `class_`, `posterior`, and in `x` each row's scores on the discriminants."""

    x: pd.DataFrame


@frozen_dataclass
class Lda(Discriminant):
    """`scaling` holds the linear discriminants, and `svd` their ratios of between- to within-group spread.

    `shrinkage` is the intensity that was used for the `covariance`.
    """

    svd: np.ndarray
    shrinkage: float
    _estimate: LdaEstimate

    @lazy_figure
    def covariance(self) -> pd.DataFrame:
        """The pooled covariance. With more columns than rows it is computed only when it is read."""
        training = training_of(self)
        with holding_warnings():  # The fit has given the same warnings already.
            rows = grouped_rows("lda", training.frame, pooled=True)
        is_unbiased = is_unbiased_method(training.arguments.get("method", "moment"))
        divisor = _pooled_divisor(self.nobs(), len(self.prior), is_unbiased)
        return rows.labelled_covariance(rows.pooled_scatter / divisor)

    @property
    def scaling(self) -> pd.DataFrame:
        labels = self._design.predictor_labels
        coefficients = np.full((len(labels), len(self.svd)), np.nan)
        coefficients[self._estimate.varying] = self._estimate.scaling
        return pd.DataFrame(coefficients, labels, _discriminant_names(len(self.svd)))

    def coef(self) -> pd.DataFrame:
        """The coefficients of the linear discriminants, with NaN for a constant column."""
        return self.scaling

    def scores(self, dimen: float | None = None) -> pd.DataFrame:
        """The rows of the fit on the first `dimen` discriminants, or on all."""
        estimate = self._estimate
        names = _discriminant_names(len(self.svd))

        def labelled_scores(rows: ModelFrame) -> pd.DataFrame:
            points, _ = estimate.project_and_classify(rows)
            return rows.labelled(points, names)

        scores = over_rows(self, None, labelled_scores)
        return scores if dimen is None else scores.iloc[:, : as_count(dimen, "dimen")]

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
        *,
        type: None = None,
        unseen: str = "error",
    ) -> LdaPosterior: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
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
        dimen: float | None = None,
        *,
        type: Literal["prob"],
        unseen: str = "error",
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> LdaPosterior | pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> LdaPosterior | pd.Series | pd.DataFrame:
        """Predict `class_`, `posterior` and the scores `x`, from the first `dimen` discriminants or from all.

        `type="class"` gives the classes alone, and `type="prob"` the probabilities. Of two classes, the second is then
        predicted where its probability is above `cutoff`. With `unseen="na"`, a row that has a new level of a factor
        gets a missing value.
        """
        estimate = self._estimate.with_prior(prior)
        if dimen is not None:
            estimate = replace(estimate, scaling=estimate.scaling[:, : as_count(dimen, "dimen")])
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff, unseen, estimate=estimate)

        def predictions_of(rows: ModelFrame) -> LdaPosterior:
            points, probabilities = estimate.project_and_classify(rows)
            predicted = labelled_posterior(probabilities, estimate.classes, rows, like_r=self._is_like_r)
            x = rows.labelled(points, _discriminant_names(points.shape[1]))
            return LdaPosterior(class_=predicted.class_, posterior=predicted.posterior, x=x)

        return over_rows(self, newdata, predictions_of, unseen=unseen)

    def __repr__(self) -> str:
        scaling = self.scaling
        text = f"{super().__repr__()}\n\nCoefficients of linear discriminants:\n{matrix_text(scaling)}"
        if len(self.svd) == 1:
            return text
        shares = r_round(self.svd**2 / (self.svd**2).sum(), 4)
        return f"{text}\n\nProportion of trace:\n{named_vector_text(scaling.columns, shares)}"


def _discriminant_names(count: int) -> list[str]:
    return [f"LD{number}" for number in range(1, count + 1)]


@in_r.register
def _lda_in_r(fit: Lda) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return as_mass_list(fit, "lda", "prior counts means scaling lev svd N call terms")


@overload
def lda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
    prior: PerLabel | None = None,
    tol: float = DEFAULT_TOL,
    method: str = "moment",
    CV: Literal[False] = False,
    **options: Unpack[DiscriminantOptions],
) -> Lda: ...
@overload
def lda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
    prior: PerLabel | None = None,
    tol: float = DEFAULT_TOL,
    method: str = "moment",
    CV: Literal[True] = True,
    **options: Unpack[DiscriminantOptions],
) -> LeaveOneOut: ...
@r_function(
    "MASS::lda",
    returns=kind_of_fit("lda"),
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="x grouping prior tol method CV nu",
    formula_formals="x data",
    among_columns="subset",
    r_defaults={"like_r": True},
)
@keeps_call(unnamed=("formula", "x"), dots=("prior", "tol", "method", "CV"))
def lda(
    x: MatrixLike | str | None = None,
    grouping: VectorLike | FrameLike | None = None,
    prior: PerLabel | None = None,
    tol: float = DEFAULT_TOL,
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
) -> Lda | LeaveOneOut:
    """Linear discriminant analysis, as `lda("Species ~ .", data=iris)` or `lda(x, grouping)`.

    `prior` has a probability for each level, by default its share of the rows. The pooled covariance divides by
    rows − groups, or by rows with `method="mle"`. A combination of standardised variables whose standard deviation
    within groups is below `tol` counts as collinear, unless the groups differ in it and `tol` has not been raised.
    `CV=True` gives leave-one-out `class_` and `posterior`.

    `shrinkage`, from 0 to 1, moves the covariance towards one with no correlations, on standardised columns. "auto"
    takes the intensity of Ledoit and Wolf. A column that is constant over all rows is left out.

    The fit has `prior`, `means`, `scaling` and `svd`. `predict` gives `class_`, `posterior` and the scores `x`.

    With `like_r`, `predict` draws among classes that are nearly tied, as R does, which moves the random stream.
    The discriminants then have R's signs too.

    >>> fit = lda("Direction ~ Lag1 + Lag2", data=data("Smarket"), subset="Year < 2005")
    >>> rprint(predict(fit, {"Lag1": [1.2, -1.5], "Lag2": [1.1, -0.8]}).posterior)
           Down        Up
    1 0.5207618 0.4792382
    2 0.4623586 0.5376414
    """
    is_unbiased = is_unbiased_method(method)
    tol = as_number(tol, "tol", 1e-12, 1)
    leaves_one_out = as_flag(CV, "CV")
    like_r = as_flag(like_r, "like_r")
    shrinkage = as_shrinkage(shrinkage, leaves_one_out=leaves_one_out)
    frame = frame_of_call(
        "lda",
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
    if leaves_one_out:
        return _leave_one_out(rows, data, as_prior(prior, rows.classes), is_unbiased, tol, like_r)
    return _fit(rows, prior, is_unbiased, tol, like_r)


def _checked_rows(frame: Frame, shrinkage: float | str) -> GroupedRows:
    """The group means and the pooled scatter, after any shrinkage. Every column must vary within the groups."""
    # A shrunk covariance has full rank however few the rows, so it needs the whole matrix.
    rows = wide_rows(frame) if is_wide(frame) and not shrinkage else grouped_rows("lda", frame, pooled=True)
    if len(frame) == len(rows.classes.groups):
        raise StatclfError(f"Every group of {rows.classes.name} has only one row, so there is no spread within groups.")
    rows.refuse_constant_within_groups("lda")
    return rows.with_shrinkage(shrinkage) if shrinkage else rows


def _fit(rows: GroupedRows, prior: PerLabel | None, is_unbiased: bool, tol: float, like_r: bool) -> Lda:
    """Estimate the model, and label its results for the user."""
    estimate, ratios = _estimate_lda(rows, prior, is_unbiased, tol)
    divisor = _pooled_divisor(len(rows.frame), len(estimate.prior), is_unbiased)
    if like_r:
        signs = signs_in_r(estimate.scaling, rows, estimate.prior, divisor, tol)
        estimate = replace(estimate, scaling=estimate.scaling * signs)
    figures = {}  # values for the fit's `lazy_figure` properties, which are otherwise computed when first read
    if not rows.moments.is_diagonal:  # The scatter is at hand, so reading `covariance` need not cost another pass.
        figures["covariance"] = rows.labelled_covariance(rows.pooled_scatter / divisor)
    shrinkage = float(rows.intensities[0])  # There is one intensity, since there is one pooled matrix.
    return Lda._of(rows.frame, estimate, means=rows.labelled_means(), svd=ratios, shrinkage=shrinkage, _figures=figures)


def _leave_one_out(
    rows: GroupedRows, data: FrameLike | None, prior: np.ndarray, is_unbiased: bool, tol: float, like_r: bool
) -> LeaveOneOut:
    """The result of `CV=True`, which needs the sphering of the whole fit but no discriminants."""
    divisor = _pooled_divisor(len(rows.frame), len(prior), is_unbiased)

    def left_out_for(rows: GroupedRows) -> Callable[[RowBlocks], np.ndarray]:
        sphering = sphering_matrix(rows.scatter_root(), divisor, rows, tol)
        return partial(lda_left_out, moments=rows.moments, sphering=sphering, divisor=divisor, is_unbiased=is_unbiased)

    def left_out_of_frame(frame: ModelFrame) -> np.ndarray:
        refilled = _checked_rows(frame, shrinkage=0)
        return left_out_for(refilled)(refilled.blocks_of(frame))

    return leave_one_out_result(rows, prior, left_out_for(rows), left_out_of_frame, data, like_r)


def _refuse_equal_means(rows: GroupedRows, prior: np.ndarray) -> None:
    """Raise an error unless at least two of the groups that have a positive prior differ in their means."""
    groups = np.array(rows.classes.groups)[prior > 0]
    if len(groups) == 1:
        raise StatclfError(f"prior gives all the probability to {groups[0]}, which leaves nothing to discriminate.")
    means = rows.moments.means[prior > 0]
    pooled_sds = np.sqrt(rows.moments.sums_of_squares[0] / len(rows.frame))
    # The rounding error of a mean grows with the spread of the values, as well as with the mean's own size.
    sizes = np.abs(means[0]) + 100 * pooled_sds
    if is_constant(np.ptp(means, axis=0), sizes).all():
        raise StatclfError(f"The group means of {quoted(groups)} are identical, so no direction separates them.")

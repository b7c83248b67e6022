"""Linear discriminant analysis: normal groups with one covariance matrix."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import RankWarning, StatclfError, holding_warnings, listing, one_of, quoted, warn
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame, in_memory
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
from statclf.inputs.matrices import dense
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.classes import Classes
from statclf.models.core.fit import classified, figure, over_rows, training_of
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
    list_of_fit,
    posterior_of,
)
from statclf.numerics.blocks.moments import Moments, is_constant, log_of, posterior, scatter_root
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.mixture import Mixture
from statclf.numerics.shrinkage import shrunk, shrunk_root
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import r_round
from statclf.printing.vectors import named_vector_text
from statclf.rlang.records import Trait, r_function

_TOL = 1e-4
_CHANCE = 1e-4  # groups differ in a direction if the p-value of their F test there is below this
_MOST_SPREADS_APART = 1e5  # Further apart, the rounding of squared distances would swamp the other directions.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LdaPosterior(Posterior):
    """With `x`, each row's place on the linear discriminants."""

    x: pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class LdaEstimate(DiscriminantEstimate):
    sphering: np.ndarray  # W, with WW' the inverse of the covariance
    scaling: np.ndarray

    def distances(self, x: np.ndarray) -> np.ndarray:
        return _linear_distances(x @ self.sphering, self.moments.means @ self.sphering)

    def left_out_distances(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray | None:
        if self.sphering.shape[1] < len(self.sphering):
            return None
        divisor = self.count - len(self.prior) * is_unbiased
        return _leave_one_out(blocks, self.moments, self.sphering, divisor, is_unbiased)

    def places(self, rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        """The rows on the discriminants, and their probabilities. Working about a mean keeps their digits."""
        origin = self.moments.anchors[0]
        centroids = self.moments.means_about(origin) @ self.scaling
        centre = self.prior @ centroids
        places = self.of_varying(rows, lambda x: (x - origin) @ self.scaling - centre)
        return places, posterior(log_of(self.prior) - _linear_distances(places, centroids - centre) / 2)

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.places(rows)[1]

    def planes(self, design: Design) -> np.ndarray:
        origin = self.moments.anchors[0]
        centroids = self.moments.means_about(origin) @ self.scaling
        slopes = self.scaling @ centroids.T
        planes = np.zeros((len(design.predictor_names) + 1, len(self.prior)))
        planes[0] = log_of(self.prior) - (centroids**2).sum(axis=1) / 2 - origin @ slopes
        planes[self.varying + 1] = slopes
        return planes

    def normals(self) -> Mixture:
        covariance = np.linalg.pinv(self.sphering @ self.sphering.T)
        return Mixture(self.prior, self.moments.means, np.array([covariance] * len(self.prior)))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Lda(Discriminant):
    """`scaling` holds the linear discriminants, and `svd` their ratios of between- to within-group spread.

    `shrinkage` is the intensity that was used for the `covariance`.
    """

    svd: np.ndarray
    shrinkage: float
    _estimate: LdaEstimate

    @figure
    def covariance(self) -> pd.DataFrame:
        """The pooled covariance. With more columns than rows it is computed only when it is read."""
        training = training_of(self)
        with holding_warnings():  # The fit has given them.
            rows = GroupedRows.of("lda", training.frame, pooled=True)
        is_unbiased = "moment".startswith(training.arguments.get("method", "moment"))
        return rows.covariance(rows.moments.scatter[0] / (self.nobs() - len(self.prior) * is_unbiased))

    @property
    def scaling(self) -> pd.DataFrame:
        labels = self._design.predictor_labels
        values = np.full((len(labels), len(self.svd)), np.nan)
        values[self._estimate.varying] = self._estimate.scaling
        return pd.DataFrame(values, labels, [f"LD{j + 1}" for j in range(len(self.svd))])

    def coef(self) -> pd.DataFrame:
        """The coefficients of the linear discriminants, with NaN for a constant column."""
        return self.scaling

    def scores(self, dimen: float | None = None) -> pd.DataFrame:
        """The rows of the fit on the first `dimen` discriminants, or on all."""
        found = over_rows(self, None, lambda rows: rows.labelled(self._estimate.places(rows)[0], self.scaling.columns))
        return found if dimen is None else found.iloc[:, : as_count(dimen, "dimen")]

    def predict(
        self,
        newdata: NewData | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
        *,
        type: str | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> Any:
        """`class_`, `posterior` and the scores `x`, from the first `dimen` discriminants or from all.

        `type="class"` gives the classes alone, and `type="prob"` the probabilities. Of two classes, the second is then
        predicted where its probability is above `cutoff`. With `unseen="na"`, a row that has a new level of a factor
        gets a missing value.
        """
        estimate = self._estimate.with_prior(prior)
        if dimen is not None:
            estimate = replace(estimate, scaling=estimate.scaling[:, : as_count(dimen, "dimen")])
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff, unseen, estimate=estimate)

        def predicted(rows: ModelFrame) -> LdaPosterior:
            places, probabilities = estimate.places(rows)
            x = rows.labelled(places, [f"LD{j + 1}" for j in range(places.shape[1])])
            return LdaPosterior(**posterior_of(estimate.classes, probabilities, rows, self._is_like_r), x=x)

        return over_rows(self, newdata, predicted, unseen=unseen)

    def __repr__(self) -> str:
        text = f"{super().__repr__()}\n\nCoefficients of linear discriminants:\n{matrix_text(self.scaling)}"
        if len(self.svd) == 1:
            return text
        shares = r_round(self.svd**2 / (self.svd**2).sum(), 4)
        return f"{text}\n\nProportion of trace:\n{named_vector_text(self.scaling.columns, shares)}"


@in_r.register
def _lda_in_r(fit: Lda) -> ListInR:
    return list_of_fit(fit, "lda", "prior counts means scaling lev svd N call terms")


def _linear_distances(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Squared distances, less the point's squared length, which all groups share."""
    with np.errstate(all="ignore"):
        return (centroids**2).sum(axis=1) - 2 * points @ centroids.T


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
    x: MatrixLike | None = None,
    grouping: VectorLike | None = None,
    prior: PerLabel | None = None,
    tol: float = _TOL,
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
    unbiased = one_of(method, "method", ("moment", "mle")) == "moment"
    tol = as_number(tol, "tol", 1e-12, 1)
    leaves_out = as_flag(CV, "CV")
    shrinkage = as_shrinkage(shrinkage)
    frame = frame_of_call(
        "lda",
        formula,
        data,
        x,
        grouping,
        y_name="grouping",
        made_up_name=counted_name,
        takes_dask=True,
        **frame_options(locals()),
    )
    rows = GroupedRows.of("lda", frame, pooled=True, may_be_wide=not shrinkage)
    classes = rows.classes
    moments = rows.moments
    prior = as_prior(prior, classes)
    n = len(frame)
    groups = len(classes.groups)
    if n == groups:
        raise StatclfError(f"Every group of {classes.name} has only one row, so there is no spread within groups.")
    rows.refuse_constant_within_groups("lda")
    intensity = rows.intensities(shrinkage, leaves_out=leaves_out) if shrinkage else np.zeros(1)
    if intensity.any():
        moments = shrunk(moments, intensity)
    root = shrunk_root(moments.scatter[0]) if intensity.any() else scatter_root(rows.blocks, moments)
    divisor = n - groups * unbiased
    sphering = _sphering(root, moments, rows.titles, divisor, tol)
    if leaves_out:
        return rows.leave_one_out(
            prior, lambda part: _leave_one_out(part, moments, sphering, divisor, unbiased), like_r
        )
    _refuse_equal_means(moments, prior, classes)
    scaling, svd = _directions(moments, sphering, prior, n / (groups - unbiased), tol)
    if as_flag(like_r, "like_r") and scaling.shape[0] > 1:
        scaling = scaling * _signs_in_r(rows, prior, scaling, divisor, tol)
    estimate = LdaEstimate(**rows.estimate_fields(prior), sphering=sphering, scaling=scaling)
    known = {} if moments.is_diagonal else {"covariance": rows.covariance(moments.scatter[0] / divisor)}
    return Lda._of(frame, estimate, means=rows.means, svd=svd, shrinkage=float(intensity[0]), _figures=known)


def _sphering(root: np.ndarray, moments: Moments, titles: list[str], divisor: int, tol: float) -> np.ndarray:
    """Coordinates in which the pooled covariance is the identity. Flat directions that say nothing are left out."""
    # R measures against the standard deviation with divisor n − 1.
    spreads = np.sqrt(moments.squares[0]) / np.sqrt(moments.counts.sum() - 1)
    # LAPACK is quicker on a tall matrix than on a wide one.
    columns, sizes, _ = np.linalg.svd((root / np.sqrt(divisor) / spreads).T, full_matrices=False)
    directions = columns.T
    is_kept = sizes > tol
    if not is_kept.all() and tol <= _TOL:
        sizes, directions, separates = _flat_directions(moments, spreads, sizes, directions, is_kept, titles)
        is_kept |= separates
    if is_kept.sum() < len(titles):
        outside = np.sqrt(np.maximum(1 - (directions[is_kept] ** 2).sum(axis=0), 0))
        warn(
            f"The variables {_involved(titles, outside[None])} are collinear within groups. "
            f"The fit uses the {is_kept.sum()} of {len(titles)} dimensions in which they vary.",
            RankWarning,
        )
    return directions[is_kept].T / sizes[is_kept] / spreads[:, None]


def _involved(titles: list[str], directions: np.ndarray) -> str:
    return listing(np.array(titles)[np.linalg.norm(directions, axis=0) > 1e-3])


def _flat_directions(
    moments: Moments,
    spreads: np.ndarray,
    sizes: np.ndarray,
    directions: np.ndarray,
    is_wide: np.ndarray,
    titles: list[str],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The spreads and directions again, and which of the flat ones tell the groups apart.

    The difference of two timestamps varies little beside either of them, and may be all that matters.
    """
    counts = moments.counts
    sizes = sizes.copy()
    directions = directions.copy()
    groups = len(counts)
    within = counts.sum() - len(counts)
    centroids = moments.means_about(moments.anchors[0]) / spreads
    centroids -= counts @ centroids / counts.sum()
    rounding = 100 * EPSILON * (np.linalg.norm(np.abs(moments.means).max(axis=0) / spreads) + len(spreads))
    has_no_spread = ~is_wide & (sizes <= rounding)
    if has_no_spread.any():
        # Any axes serve where nothing varies, so take those that gather the groups' differences in the fewest.
        turn = np.linalg.svd(centroids @ directions[has_no_spread].T)[2]
        directions[has_no_spread] = turn @ directions[has_no_spread]
    places = centroids @ directions.T
    gaps = np.ptp(places, axis=0)
    ratios = counts @ places**2 / (groups - 1) / np.maximum(sizes, rounding) ** 2
    separates = ~is_wide & (gaps > 100 * rounding) & (scipy.special.fdtrc(groups - 1, within, ratios) < _CHANCE)
    if len(spreads) > within:
        # With so few rows, some directions have no spread and divide the groups whatever the data.
        separates &= ~has_no_spread
    if (is_perfect := separates & has_no_spread).any():
        sizes[is_perfect] = gaps[is_perfect] / _MOST_SPREADS_APART
        warn(
            f"A combination of {_involved(titles, directions[is_perfect])} is constant within groups and differs "
            "between them. The fit classifies by it, and the size of its discriminant is arbitrary.",
            RankWarning,
        )
    return sizes, directions, separates


def _refuse_equal_means(moments: Moments, prior: np.ndarray, classes: Classes) -> None:
    means = moments.means[prior > 0]
    groups = np.array(classes.groups)[prior > 0]
    if len(groups) == 1:
        raise StatclfError(f"prior gives all the probability to {groups[0]}, which leaves nothing to discriminate.")
    spreads = np.sqrt(moments.squares[0] / moments.counts.sum())
    if is_constant(np.ptp(means, axis=0), np.abs(means[0]) + 100 * spreads).all():
        raise StatclfError(f"The group means of {quoted(groups)} are identical, so no direction separates them.")


def _directions(
    moments: Moments, sphering: np.ndarray, prior: np.ndarray, weight: float, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """The principal axes of the sphered group means, and the spread along each."""
    centroids = moments.means_about(moments.anchors[0]) @ sphering
    centroids -= prior @ centroids / prior.sum()
    _, sizes, axes = np.linalg.svd(np.sqrt(weight * prior)[:, None] * centroids, full_matrices=False)
    if not sizes.any():
        raise StatclfError("The group means are identical in every direction that varies within groups.")
    # One far group must not hide an axis on which the others differ by more than their noise.
    rank = min(int((sizes >= min(tol * sizes[0], 1)).sum()), int(np.count_nonzero(prior)) - 1)
    scaling = sphering @ axes[:rank].T
    scores = centroids @ axes[:rank].T
    if len(scaling) == 1:
        return np.abs(scaling), sizes[:rank]
    first_off_centre = (np.abs(scores) > 1e-8 * np.abs(scores).max(axis=0)).argmax(axis=0)
    return scaling * -np.sign(scores[first_off_centre, range(rank)]), sizes[:rank]


def _signs_in_r(rows: GroupedRows, prior: np.ndarray, scaling: np.ndarray, divisor: int, tol: float) -> np.ndarray:
    """Whether each discriminant points as R's does.

    LAPACK's signs follow from the very matrices that it is given. So these are the two decompositions of Venables and
    Ripley (2002, section 12.1): of the standardised rows within groups, and then of the sphered means.
    """
    frame = in_memory(rows.frame)
    means = rows.moments.means
    within = dense(frame.features(), "x")[:, rows.varying] - means[rows.classes.codes_in(frame)]
    spreads = within.std(axis=0, ddof=1)
    _, sizes, axes = np.linalg.svd(within / spreads / np.sqrt(divisor), full_matrices=False)
    is_kept = sizes > tol
    sphering = axes[is_kept].T / sizes[is_kept] / spreads[:, None]
    between = np.sqrt(prior)[:, None] * (means - prior @ means) @ sphering
    theirs = sphering @ np.linalg.svd(between, full_matrices=False)[2].T
    count = min(scaling.shape[1], theirs.shape[1])
    signs = np.ones(scaling.shape[1])
    agreement = np.sum((within @ scaling[:, :count]) * (within @ theirs[:, :count]), axis=0)
    signs[:count] = np.where(agreement < 0, -1, 1)
    return signs


def _leave_one_out(
    blocks: RowBlocks, moments: Moments, sphering: np.ndarray, divisor: int, unbiased: bool
) -> np.ndarray:
    """Each row's squared distance to each group in the fit without it, by the Sherman–Morrison formula."""
    centroids = moments.means_about(moments.anchors[0]) @ sphering

    def of_block(block: Block) -> np.ndarray:
        own = moments.residuals(block) @ sphering
        size = moments.counts[block.y]
        # Without the row, its residual grows by this factor. The only row of a group takes its group with it.
        growth = np.where(size > 1, size / (size - 1), 0)
        left = divisor - growth * (own**2).sum(axis=1)
        points = own + centroids[block.y]
        distances = np.empty((len(own), len(centroids)))
        for group, centroid in enumerate(centroids):
            gaps = np.where((block.y == group)[:, None], growth[:, None] * own, points - centroid)
            distances[:, group] = (gaps**2).sum(axis=1) + growth * (gaps * own).sum(axis=1) ** 2 / left
        distances *= ((divisor - 1 + unbiased * (size == 1)) / divisor)[:, None]
        distances[size == 1, block.y[size == 1]] = np.inf
        distances[left <= np.sqrt(EPSILON) * divisor] = np.nan
        return distances

    return blocks.per_row(of_block)

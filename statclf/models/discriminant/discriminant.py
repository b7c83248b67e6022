"""What linear and quadratic discriminant analysis share: their rows, priors, predictions and printout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import RankWarning, StatclfError, UnsupportedError, listing, one_of, quoted, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.accepted import NewData, PerLabel
from statclf.inputs.labels import by_label
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_number, as_numbers
from statclf.models.core.classes import Classes, drawn_most_probable, most_probable, refuse_no_predictors, refuse_offset
from statclf.models.core.fit import CLASSIFIER_TYPES, Fit, over_rows, training_of
from statclf.models.core.interface import has_rows
from statclf.models.core.levels import Estimate, GivesMeans
from statclf.models.core.record import TERMS, HoldsClasses, PrintsAsList, Record
from statclf.models.regression.lm_fields import contrast_names, has_factors
from statclf.numerics.blocks.moments import Moments, group_moments, is_constant, log_of, posterior
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.numerics.shrinkage import ledoit_wolf
from statclf.printing.matrices import matrix_text
from statclf.printing.vectors import named_vector_text
from statclf.rlang.kinds import FACTOR, NAMED_MATRIX, Kind, Symbol, result
from statclf.rlang.records import Trait, r_method
from statclf.rlang.results import Given, Rule

_MOST_COVARIANCES = 100_000_000  # entries of the covariance matrices together


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Posterior(HoldsClasses, PrintsAsList, Record):
    """The most probable class of each row, and each group's posterior probability."""

    class_: pd.Series
    posterior: pd.DataFrame


def posterior_of(classes: Classes, probabilities: np.ndarray, rows: ModelFrame, draws: bool = False) -> dict[str, Any]:
    """The fields of a `Posterior`. With `draws`, ties are broken as in R."""
    codes = drawn_most_probable(probabilities) if draws else most_probable(probabilities)
    frame = rows.labelled(probabilities, classes.group_axis)
    return {"class_": classes.labelled(codes, rows), "posterior": frame}


def label_by_class(fit: Fit, classes: Classes, *fields: str) -> None:
    """Label the rows or keys of a new fit's fields with its groups. A saved file may hold those labels as text."""
    for name in fields:
        value = getattr(fit, name)
        if isinstance(value, dict):
            labelled = dict(zip(classes.group_axis, value.values(), strict=True))
        else:
            labelled = value.set_axis(classes.group_axis)
        object.__setattr__(fit, name, labelled)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LeaveOneOut(Posterior, Fit):
    """Each row's prediction by the fit to all the other rows."""


@in_r.register
def _posterior_in_r(found: Posterior) -> ListInR:
    return ListInR(found, "list", "class posterior x", has={"x": hasattr(found, "x")}, is_data=True)


@in_r.register
def _left_out_in_r(fit: LeaveOneOut) -> ListInR:
    return list_of_fit(fit, "list", "class posterior terms call")


def list_of_fit(fit: Fit, classes: str, entries: str) -> ListInR:
    """MASS's lists end alike, where the fit has a formula."""
    has_formula = fit._design.has_formula
    has = {
        "terms": has_formula,
        "contrasts": has_formula and has_factors(fit._design),
        "xlevels": has_formula,
        "na.action": has_formula and has_rows(fit) and training_of(fit).frame.omitted,
    }
    forms = {"contrasts": lambda: contrast_names(fit._design)}
    return ListInR(fit, classes, f"{entries} contrasts xlevels na.action", forms, has)


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscriminantEstimate(GivesMeans):
    """All but `classes` and `prior` is of the `varying` columns alone."""

    classes: Classes
    prior: np.ndarray
    varying: np.ndarray
    moments: Moments

    ignores_linear_maps = True

    def distances(self, x: np.ndarray) -> np.ndarray:
        """−2 times each group's score, without the prior."""
        raise NotImplementedError

    def left_out_distances(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray | None:
        """The same for each training row, in the fit without it."""
        raise NotImplementedError

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        if arguments.get("shrinkage") or "tol" in arguments:
            return None
        codes = self.classes.codes_in(rows)
        is_unbiased = "moment".startswith(str(arguments.get("method", "moment")))
        distances = self.left_out_distances(RowBlocks(rows.predictors(), codes).select(self.varying), is_unbiased)
        if distances is None:
            return None
        # Unlike CV=True, a refit also takes the row out of the priors that it estimates.
        prior = self.prior if "prior" in arguments else self.classes.counts - np.eye(len(self.prior))[codes]
        return posterior(log_of(prior) - distances / 2)

    def of_varying(self, rows: ModelFrame, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return rows.of_predictors(lambda x: function(x if x.shape[1] == len(self.varying) else x[:, self.varying]))

    def discriminants(self, rows: ModelFrame) -> np.ndarray:
        return log_of(self.prior) - self.of_varying(rows, self.distances) / 2

    def means(self, rows: ModelFrame) -> np.ndarray:
        return posterior(self.discriminants(rows))

    def with_prior(self, given: PerLabel | None) -> Self:
        return self if given is None else replace(self, prior=as_prior(given, self.classes))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Discriminant(Fit):
    """What `lda` and `qda` fits share: each group's `prior`, `counts` and `means`, the levels `lev`, and `N` rows."""

    means: pd.DataFrame
    _estimate: DiscriminantEstimate

    def __post_init__(self) -> None:
        label_by_class(self, self._estimate.classes, "means")

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self._estimate.prior, self._estimate.classes.group_axis, copy=True)

    @property
    def counts(self) -> pd.Series:
        return pd.Series(self._estimate.classes.counts, self._estimate.classes.group_axis, copy=True)

    @property
    def lev(self) -> list[str]:
        return list(self._estimate.classes.lev)

    @property
    def N(self) -> int:
        return self.nobs()

    def discriminants(self, newdata: NewData | None = None, prior: PerLabel | None = None) -> pd.DataFrame:
        """The score δ_k(x) of each row for each group. The largest gives the class."""
        estimate = self._estimate.with_prior(prior)
        return over_rows(
            self, newdata, lambda rows: rows.labelled(estimate.discriminants(rows), estimate.classes.group_axis)
        )

    def __repr__(self) -> str:
        return (
            f"Call:\n{self.call.text()}\n\n"
            f"Prior probabilities of groups:\n{named_vector_text(self.prior.index, self.prior)}\n\n"
            f"Group means:\n{matrix_text(self.means.set_axis(self._design.predictor_names, axis=1))}"
        )


def classifier_type(type: str | None) -> str:
    """The `type` of a `predict` whose default is R's list of classes and posteriors."""
    if type in ("response", "raw", "probs", "posterior"):
        raise StatclfError(f'There is no type="{type}" here. For each class\'s probability, write type="prob".')
    return "list" if type is None else one_of(type, "type", CLASSIFIER_TYPES)


@checks_arguments
def discriminants(fit: Discriminant, newdata: NewData | None = None, prior: PerLabel | None = None) -> pd.DataFrame:
    """The scores δ_k(x) of an `lda` or `qda` fit, a column a class. The largest in a row gives its class.

    For `lda`, δ_k(x) = x'Σ⁻¹μ_k − μ_k'Σ⁻¹μ_k / 2 + log π_k.
    For `qda`, δ_k(x) = −(x − μ_k)'Σ_k⁻¹(x − μ_k) / 2 − log|Σ_k| / 2 + log π_k.

    R: none; nearest is `predict` of a `MASS::lda` or `MASS::qda` fit, whose `posterior` is their softmax.

    >>> fit = lda("Species ~ Petal.Length", data=data("iris"))
    >>> rprint(discriminants(fit, {"Petal.Length": [1.5, 5]}), digits=4)
      setosa versicolor virginica
    1  4.972     -15.59    -39.35
    2 32.604      64.92     65.58
    """
    if not isinstance(fit, Discriminant):
        raise StatclfError("discriminants() needs a fit by lda or qda, made without CV=True.")
    return fit.discriminants(newdata, prior)


@dataclass(frozen=True, eq=False)
class GroupedRows:
    """The rows of a fit by `lda` or `qda`, without any column that is constant over all of them."""

    frame: Frame
    classes: Classes
    every_column: Moments
    varying: np.ndarray

    @classmethod
    def of(cls, model: str, frame: Frame, *, pooled: bool, may_be_wide: bool = False) -> "GroupedRows":
        """With `may_be_wide`, rows in memory that are fewer than their columns get no matrix of cross-products."""
        refuse_offset(frame, model)
        refuse_no_predictors(frame)
        classes = Classes.of_response(frame)
        classes.check_groups()
        names = np.array(frame.design.predictor_names)
        if len(names) ** 2 * (1 if pooled else len(classes.groups)) > _MOST_COVARIANCES:
            raise UnsupportedError(
                f"{model} would need more than {_MOST_COVARIANCES:,} covariances for these {len(names):,} columns, "
                "which is its limit. Keep fewer, by filter_features or min_count, or use glmnet or naiveBayes."
            )
        is_wide = may_be_wide and isinstance(frame, ModelFrame) and len(frame) < len(names)
        blocks = frame.blocks(lambda part: RowBlocks(part.predictors(), classes.codes_in(part)))
        moments = checked(group_moments(blocks, len(classes.groups), pooled=pooled, is_diagonal=is_wide), list(names))
        constant = is_constant(moments.overall_spreads, np.abs(moments.means).max(axis=0))
        subject = f"{listing(names[constant])} {'is' if constant.sum() == 1 else 'are'} constant"
        if constant.all():
            raise StatclfError(f"{subject}, so nothing is left to tell the groups apart.")
        if constant.any():
            warn(f"{subject} over all rows, and left out of the fit.", RankWarning)
        return cls(frame, classes, moments, np.flatnonzero(~constant))

    def blocks_of(self, part: ModelFrame) -> RowBlocks:
        return RowBlocks(part.predictors(), self.classes.codes_in(part)).select(self.varying)

    @cached_property
    def blocks(self) -> Blocks:
        return self.frame.blocks(self.blocks_of)

    @cached_property
    def moments(self) -> Moments:
        every = self.every_column
        return every if len(self.varying) == every.anchors.shape[1] else every.select(self.varying)

    @property
    def titles(self) -> list[str]:
        return np.array(self.frame.design.predictor_names)[self.varying].tolist()

    def refuse_constant_within_groups(self, model: str) -> None:
        spreads = np.sqrt(self.moments.squares.sum(axis=0) / len(self.frame))
        constant = is_constant(spreads, np.abs(self.moments.means).max(axis=0))
        if constant.any():
            raise StatclfError(
                f"{listing(np.array(self.titles)[constant])} {'is' if constant.sum() == 1 else 'are'} constant within "
                f"groups. {model} scales each variable by its spread there, so leave out any that has none."
            )

    def intensities(self, shrinkage: float | str, *, leaves_out: bool) -> np.ndarray:
        """How far to shrink each covariance."""
        if leaves_out:
            raise StatclfError('CV=True takes no shrinkage. Use cross_validate(fit, K="loo").')
        if shrinkage == "auto":
            return ledoit_wolf(self.blocks, self.moments)
        return np.full(len(self.moments.scatter), shrinkage)

    def leave_one_out(
        self, prior: np.ndarray, distances: Callable[[RowBlocks], np.ndarray], draws: bool
    ) -> LeaveOneOut:
        """`distances` gives −2 times the log densities, and NaN for a row without which there is no fit."""

        def result(rows: ModelFrame) -> Posterior:
            found = distances(self.blocks_of(rows))
            if (undefined := np.isnan(found).any(axis=1)).any():
                warn(
                    f"Without row {listing(rows.labels[undefined])} the covariance is singular, "
                    "so the leave-one-out prediction there is missing.",
                    RankWarning,
                )
            return Posterior(**posterior_of(self.classes, posterior(log_of(prior) - found / 2), rows, draws))

        return LeaveOneOut._of(self.frame, Estimate(count=len(self.frame)), **vars(self.frame.per_row(result)))

    def estimate_fields(self, prior: np.ndarray) -> dict[str, Any]:
        shared = {"count": len(self.frame), "classes": self.classes, "prior": prior, "varying": self.varying}
        return shared | {"moments": self.moments.without_rows()}

    @property
    def means(self) -> pd.DataFrame:
        return pd.DataFrame(self.every_column.means, self.classes.group_axis, self.frame.design.predictor_labels)

    def covariance(self, matrix: np.ndarray) -> pd.DataFrame:
        """A matrix for the varying columns, with zeros for the others."""
        labels = self.frame.design.predictor_labels
        every = np.zeros((len(labels), len(labels)))
        every[np.ix_(self.varying, self.varying)] = matrix
        return pd.DataFrame(every, labels, labels, copy=False)


def as_shrinkage(given: float | str) -> float | str:
    if isinstance(given, str) and given != "auto":
        raise StatclfError(f'shrinkage must be a number from 0 to 1, or "auto", not {given!r}.')
    return given if isinstance(given, str) else as_number(given, "shrinkage", 0, 1)


def counted_name(place: int, count: int) -> str:
    """MASS numbers unnamed columns from 1."""
    return str(place + 1)


def checked(moments: Moments, titles: list[str]) -> Moments:
    sizes = np.abs([*moments.anchors, *moments.shifts]).max(axis=0)
    overflows = ~np.isfinite(moments.squares).all(axis=0)
    for fault, columns in (("large", overflows), ("small", (sizes > 0) & (sizes < 1e-140))):
        if columns.any():
            raise StatclfError(
                f"The values of {listing(np.array(titles)[columns])} are too {fault} to square. Rescale them."
            )
    return moments


def _in_order(prior: PerLabel, classes: Classes) -> object:
    """A labelled prior may leave out the levels that have no rows."""
    if not isinstance(prior, pd.Series | Mapping):
        return prior
    return by_label(prior, classes.lev if len(prior) >= len(classes.lev) else classes.groups, "prior", "level")


def as_prior(given: PerLabel | None, classes: Classes) -> np.ndarray:
    """A probability for each group: by default its share of the rows. Levels without rows give up theirs."""
    if given is None:
        return classes.counts / classes.counts.sum()
    prior = as_numbers(_in_order(given, classes), "prior")
    if len(prior) not in (len(classes.lev), len(classes.groups)):
        raise StatclfError(
            f"prior has {len(prior)} values, but {classes.name} has {len(classes.lev)} levels: {quoted(classes.lev)}."
        )
    if not (prior >= 0).all() or round(prior.sum(), 5) != 1:
        raise StatclfError(f"prior must be probabilities that add to 1, not {listing(f'{p:g}' for p in prior)}.")
    if len(prior) == len(classes.groups):
        return prior.copy()
    if not prior[classes.present].any():
        raise StatclfError(f"prior gives no probability to any group that has rows ({quoted(classes.groups)}).")
    return prior[classes.present] / prior[classes.present].sum()


def kind_of_fit(r_class: str) -> Rule:
    def rule(given: Given) -> Kind:
        if given["CV"].value is True:
            return replace(result(r_class, terms=TERMS), printout_differs="R also prints the terms and the call.")
        signed = replace(NAMED_MATRIX, values_differ="R's matrices that sphere the groups have other signs, and names.")
        return result(r_class, terms=TERMS, **({"scaling": signed} if r_class == "qda" else {}))

    return rule


def _kind_of_posterior(given: Given) -> Kind:
    size = given["newdata"].size if "newdata" in given else Symbol(object(), least=2)
    return result("posterior", class_=FACTOR, posterior=replace(NAMED_MATRIX, size=size))


r_method(
    "predict",
    "lda",
    "qda",
    returns=_kind_of_posterior,
    traits=Trait.SWALLOWS,
    formals="object newdata prior dimen method",
)

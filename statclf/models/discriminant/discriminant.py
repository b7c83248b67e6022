"""What the fits of linear and quadratic discriminant analysis share: Bayes' rule, their fields and their printout.

A group is a class that has rows. Both models give group k a prior probability π_k and a normal density f_k. The
discriminant score of a row x is δ_k(x) = log π_k + log f_k(x), up to a term that is the same for all groups. By Bayes'
rule the posterior probability of the group is proportional to exp δ_k(x). Only the densities differ between the models.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData, PerLabel
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.levels import GivesMeans
from statclf.models.discriminant.class_labels import label_by_class
from statclf.models.discriminant.mass_objects import as_mass_list
from statclf.models.discriminant.options import is_unbiased_method
from statclf.models.discriminant.predictions import Posterior
from statclf.models.discriminant.priors import as_prior
from statclf.numerics.blocks.moments import Moments
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.probabilities import log_of, posterior
from statclf.printing.matrices import matrix_text
from statclf.printing.vectors import named_vector_text


@frozen_dataclass
class DiscriminantEstimate(GivesMeans):
    """The numbers that `lda` or `qda` has estimated. Its arrays leave out any column that was constant."""

    classes: Classes
    prior: np.ndarray
    varying: np.ndarray  # the positions of the columns that were not constant
    moments: Moments  # the counts and means of the groups

    ignores_linear_maps = True  # Shifting or recombining the columns changes no prediction.

    def log_densities(self, x: np.ndarray) -> np.ndarray:
        """log f_k(x) as rows × groups, up to a term that all groups share. `x` has the varying columns."""
        raise NotImplementedError

    def discriminants(self, rows: ModelFrame) -> np.ndarray:
        """The scores δ_k(x), as rows × groups."""
        return log_of(self.prior) + self.of_varying_columns(rows, self.log_densities)

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The posterior probabilities, which the model interface calls the means of a classifier."""
        return posterior(self.discriminants(rows))

    def of_varying_columns(self, rows: ModelFrame, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Apply `function` to the varying columns of each block of rows, and stack the results."""

        def of_block(x: np.ndarray) -> np.ndarray:
            has_constant_columns = x.shape[1] > len(self.varying)
            return function(x[:, self.varying] if has_constant_columns else x)

        return rows.of_predictors(of_block)

    def with_prior(self, given: PerLabel | None) -> Self:
        """The same estimate with the prior that a user gave to `predict`, if any."""
        return self if given is None else replace(self, prior=as_prior(given, self.classes))

    def left_out_log_densities(self, blocks: RowBlocks, is_unbiased: bool) -> np.ndarray | None:
        """`log_densities` of each training row in the fit without that row, or None if only a refit can tell."""
        raise NotImplementedError

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        """The posterior of each training row in the fit without it, which spares `cross_validate` its refits.

        `arguments` are those of the fit's call. The result is None if only refits can tell.
        """
        # Leaving out a row could change the target of the shrinkage, or which directions fall below `tol`.
        if arguments.get("shrinkage") or "tol" in arguments:
            return None
        codes = self.classes.codes_in(rows)
        blocks = RowBlocks(rows.predictors(), codes).select(self.varying)
        log_densities = self.left_out_log_densities(blocks, is_unbiased_method(arguments.get("method", "moment")))
        if log_densities is None:
            return None
        if "prior" in arguments:
            return posterior(log_of(self.prior) + log_densities)
        # Unlike CV=True, a refit also takes the row out of the counts from which it estimates the prior.
        other_rows = self.classes.counts - np.eye(len(self.prior))[codes]
        return posterior(log_of(other_rows) + log_densities)


@frozen_dataclass
class Discriminant(Fit):
    """What `lda` and `qda` fits share: each group's `prior`, `counts` and `means`, the levels `lev`, and `N` rows."""

    means: pd.DataFrame
    _estimate: DiscriminantEstimate

    def __post_init__(self) -> None:
        # A saved file may have the classes' labels as text, so they are put back in their own type.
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

        def labelled_scores(rows: ModelFrame) -> pd.DataFrame:
            return rows.labelled(estimate.discriminants(rows), estimate.classes.group_axis)

        return over_rows(self, newdata, labelled_scores)

    def __repr__(self) -> str:
        means = self.means.set_axis(self._design.predictor_names, axis=1)
        return (
            f"Call:\n{self.call.text()}\n\n"
            f"Prior probabilities of groups:\n{named_vector_text(self.prior.index, self.prior)}\n\n"
            f"Group means:\n{matrix_text(means)}"
        )


@frozen_dataclass
class LeaveOneOut(Posterior, Fit):
    """The result of `lda` or `qda` with `CV=True`: each row's prediction by the fit to all the other rows."""


@in_r.register
def _leave_one_out_in_r(fit: LeaveOneOut) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return as_mass_list(fit, "list", "class posterior terms call")


@public_function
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

"""A mixture of normal distributions for rows without classes."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, StatclfError, listing, one_of, warn
from statclf.formulas.design import MATRIX, Design
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.inputs.accepted import MatrixLike, NewData
from statclf.inputs.vectors import as_count
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, classified, over_rows
from statclf.models.core.levels import GivesMeans
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.discriminant import (
    Posterior,
    checked,
    classifier_type,
    counted_name,
    label_by_class,
    posterior_of,
)
from statclf.numerics.blocks.moments import group_moments, is_constant, log_of, posterior, scatter_root
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.mixture import Mixture, MixtureModel, Run
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.vectors import named_vector_text


@dataclass(frozen=True, eq=False, kw_only=True)
class NormalClasses(GivesMeans):
    """Normal classes of `(x - centre) @ sphering`, which come with no response."""

    classes: Classes
    mixture: Mixture
    centre: np.ndarray
    sphering: np.ndarray

    def means(self, rows: ModelFrame) -> np.ndarray:
        with np.errstate(divide="ignore"):  # A prior may be zero.
            return rows.of_predictors(lambda x: posterior(self.mixture.log_joint((x - self.centre) @ self.sphering).T))

    def observed(self, rows: ModelFrame) -> np.ndarray:
        return self.predicted(rows)

    def normals(self) -> Mixture:
        root = np.linalg.inv(self.sphering)
        prior, means, covariances = self.mixture
        return Mixture(prior, self.centre + means @ root, root.T @ covariances @ root)

    def planes(self, design: Design) -> np.ndarray | None:
        prior, means, covariances = self.mixture
        if not (covariances == covariances[0]).all():
            return None
        directions = np.linalg.solve(covariances[0], means.T)
        slopes = self.sphering @ directions
        return np.vstack([log_of(prior) - np.sum(means.T * directions, axis=0) / 2 - self.centre @ slopes, slopes])


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NormalClassesFit(Fit):
    """Each class's `prior` and `means`, and their `covariance`: one matrix, or a dict of one for each."""

    prior: pd.Series
    means: pd.DataFrame
    covariance: pd.DataFrame | dict[Hashable, pd.DataFrame]
    _estimate: NormalClasses

    def __post_init__(self) -> None:
        label_by_class(self, self._estimate.classes, "prior", "means")
        if isinstance(self.covariance, dict):
            label_by_class(self, self._estimate.classes, "covariance")

    def predict(self, newdata: NewData | None = None, *, type: str | None = None, cutoff: float | None = None) -> Any:
        """`class_`, each row's most probable class, and `posterior`. `type` and `cutoff` are as for a fit of `lda`."""
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff)
        estimate = self._estimate
        return over_rows(
            self, newdata, lambda rows: Posterior(**posterior_of(estimate.classes, estimate.means(rows), rows))
        )

    def _text(self, member: str, members: str) -> str:
        if isinstance(self.covariance, dict):
            titles = [f"Covariance of {member} {name}" for name in self._estimate.classes.groups]
            covariances = dict(zip(titles, self.covariance.values(), strict=True))
        else:
            covariances = {"Common covariance": self.covariance}
        matrices = {f"{member.capitalize()} means": self.means} | covariances
        return (
            f"Call:\n{self.call.text()}\n\n"
            f"Prior probabilities of {members}:\n{named_vector_text(self.prior.index, self.prior)}\n\n"
        ) + "\n\n".join(f"{title}:\n{matrix_text(matrix)}" for title, matrix in matrices.items())


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GaussianMixture(HasLikelihood, NormalClassesFit):
    """Components are numbered from 1 by their mean in the first column. Separate covariances come in a dict."""

    iter: int
    converged: bool
    _log_likelihood: float
    _parameter_count: int

    def logLik(self) -> LogLik:
        """The log-likelihood. Its parameters are the proportions, means and covariances."""
        return LogLik(self._log_likelihood, self._parameter_count, self.nobs())

    def __repr__(self) -> str:
        likelihood = self.logLik()
        return (
            f"{self._text('component', 'components')}\n\n"
            f"Log-likelihood: {format_number(likelihood)} (df={likelihood.df})   BIC: {format_number(self.BIC())}"
        )


@keeps_call()
def gaussian_mixture(
    x: MatrixLike, k: float, covariance: str = "common", *, starts: float = 20, maxit: float = 10_000
) -> GaussianMixture:
    """Fit `k` normal components to the rows of `x` by maximum likelihood, with the EM algorithm.

    `covariance` is "common", as in `lda`, or "separate", as in `qda`. The fit is the best of `starts` random starts
    that doesn't collapse onto a point; `set_seed` makes it repeatable. `maxit` limits the EM steps.

    The fit has `prior`, `means` and `covariance`. `predict` gives `class_` and `posterior`.

    R: none; nearest is `mclust::Mclust`, with `modelNames` "EEE" for "common" and "VVV" for "separate".

    >>> set_seed(1)
    >>> rprint(gaussian_mixture(data("faithful"), 2).means, digits=3)
      eruptions waiting
    1      2.05    54.6
    2      4.30    80.0
    """
    model = MixtureModel(as_count(k, "k"), one_of(covariance, "covariance", ("common", "separate")) == "common")
    starts = as_count(starts, "starts", 1, 10_000)
    maxit = as_count(maxit, "maxit")
    rows = matrix_frame(x, None, made_up_name=counted_name)
    values = rows.variables[MATRIX]
    labels = rows.design.predictor_labels
    _check_size(values, model.k)
    centre, root = _location_and_scale(rows)
    sphering = np.linalg.inv(root)
    run = _best_run(model, (values - centre) @ sphering, root / np.linalg.norm(root, axis=0), starts, maxit)
    order = np.argsort(run.mixture.means[:, 0] * root[0, 0], kind="stable")
    mixture = Mixture(*(part[order] for part in run.mixture))
    covariances = [pd.DataFrame(root.T @ matrix @ root, labels, labels) for matrix in mixture.covariances]
    n, width = values.shape
    parameters = model.k - 1 + model.k * width + (1 if model.common else model.k) * width * (width + 1) // 2
    components = Classes("component", pd.Index(np.arange(model.k) + 1), np.arange(model.k), n * mixture.prior)
    names = components.group_axis
    return GaussianMixture._of(
        rows,
        NormalClasses(count=n, classes=components, mixture=mixture, centre=centre, sphering=sphering),
        prior=pd.Series(mixture.prior, names),
        means=pd.DataFrame(centre + mixture.means @ root, names, labels),
        covariance=covariances[0] if model.common else dict(zip(names, covariances, strict=True)),
        iter=run.steps,
        converged=run.converged,
        _log_likelihood=float(run.log_likelihood - n * np.log(np.abs(np.diag(root))).sum()),
        _parameter_count=parameters,
    )


def _check_size(x: np.ndarray, k: int) -> None:
    if len(x) <= x.shape[1]:
        raise StatclfError(f"x has {len(x)} rows, but a covariance of its columns needs {x.shape[1] + 1}.")
    distinct = len(x) - pd.DataFrame(x).duplicated().sum()
    if k >= max(distinct, 2):
        raise StatclfError(f"k = {k} is too large: it must be below the number of distinct rows of x, {distinct}.")


def _location_and_scale(rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and a triangular root of the covariance. Working in these units makes the fit independent of units."""
    n = len(rows)
    titles = np.array(rows.design.predictor_names)
    blocks = RowBlocks(rows.predictors(), np.zeros(n, dtype=np.int8))
    moments = checked(group_moments(blocks, 1, pooled=True), list(titles))
    spreads = np.sqrt(np.diag(moments.scatter[0]) / n)
    if (constant := is_constant(spreads, moments.means[0])).any():
        raise StatclfError(f"Column {listing(titles[constant])} of x is constant, so has no density. Leave it out.")
    root = scatter_root(blocks, moments) / np.sqrt(n)
    if (collinear := np.abs(np.diag(root)) < 1e-7 * spreads).any():
        raise StatclfError(f"Column {listing(titles[collinear])} of x is collinear with the others. Leave it out.")
    return moments.means[0], root


def _best_run(model: MixtureModel, x: np.ndarray, colouring: np.ndarray, starts: int, maxit: int) -> Run:
    run = model.best_run(x, colouring, starts, maxit)
    if run is None:
        run = model._replace(pseudo_rows=1).best_run(x, colouring, starts, maxit)
        if run is None:
            raise StatclfError(f"x does not support k = {model.k} components: one always ends up empty. Use fewer.")
        warn(
            "In every start a component collapsed onto a few rows or repeated values, so the covariances are "
            "widened by the weight of one row. A smaller k may fit without that.",
            ConvergenceWarning,
        )
    if not run.converged:
        warn(f"EM did not converge in {maxit} steps. Raise maxit, or use a smaller k.", ConvergenceWarning)
    return run

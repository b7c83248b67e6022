"""A mixture of normal distributions for rows without classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, StatclfError, listing, one_of, warn
from statclf.inputs.vectors import as_count
from statclf.models.core.call import keeps_call
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.predictors import Predictors, as_matrix
from statclf.models.discriminant.discriminant import Prediction, checked
from statclf.numerics.blocks.moments import group_moments, is_constant, posterior, scatter_root
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.mixture import Mixture, MixtureModel, Run
from statclf.printing.matrices import matrix_text
from statclf.printing.numbers import format_number
from statclf.printing.vectors import named_vector_text


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GaussianMixture(HasLikelihood, Fit):
    """Components are numbered from 1 by their mean in the first column. Separate covariances come in a dict."""

    prior: pd.Series
    means: pd.DataFrame
    covariance: pd.DataFrame | dict[str, pd.DataFrame]
    iter: int
    converged: bool
    _log_likelihood: LogLik
    _rows: Predictors
    _mixture: Mixture  # of the sphered rows
    _centre: np.ndarray
    _sphering: np.ndarray

    def predict(self, newdata: Any = None) -> Prediction:
        """`class_`, each row's most probable component, and `posterior`."""
        if newdata is None:
            self._check_data()
        rows, components = self._rows.of_new(newdata), Classes.of(np.arange(len(self.prior)) + 1, "component")
        shares = rows.per_row(lambda x: posterior(self._mixture.log_joint((x - self._centre) @ self._sphering).T))
        frame = rows.labelled(shares, components.groups)
        return Prediction(class_=components.most_probable(frame), posterior=frame)

    def logLik(self) -> LogLik:
        """The log-likelihood. Its parameters are the proportions, means and covariances."""
        return self._log_likelihood

    def nobs(self) -> int:
        """The number of rows that the fit used."""
        return len(self._rows.labels)

    def __repr__(self) -> str:
        if isinstance(self.covariance, dict):
            covariances = {f"Covariance of component {name}": matrix for name, matrix in self.covariance.items()}
        else:
            covariances = {"Common covariance": self.covariance}
        matrices, likelihood = {"Component means": self.means} | covariances, self.logLik()
        return (
            f"Call:\n{self.call.text()}\n\n"
            f"Prior probabilities of components:\n{named_vector_text(self.prior.index, self.prior)}\n\n"
            + "".join(f"{title}:\n{matrix_text(matrix)}\n\n" for title, matrix in matrices.items())
            + f"Log-likelihood: {format_number(likelihood)} (df={likelihood.df})   BIC: {format_number(self.BIC())}"
        )


@keeps_call()
def gaussian_mixture(
    x: Any, k: float, covariance: str = "common", *, starts: float = 20, maxit: float = 10_000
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
    starts, maxit = as_count(starts, "starts", 1, 10_000), as_count(maxit, "maxit")
    rows = Predictors.of_matrix(as_matrix(x, "x"), "x")
    values = rows.matrix()
    _check_size(values, model.k)
    centre, root = _location_and_scale(rows)
    sphering = np.linalg.inv(root)
    run = _best_run(model, (values - centre) @ sphering, root / np.linalg.norm(root, axis=0), starts, maxit)
    order = np.argsort(run.mixture.means[:, 0] * root[0, 0], kind="stable")
    mixture, names = Mixture(*(part[order] for part in run.mixture)), [str(j + 1) for j in range(model.k)]
    covariances = [pd.DataFrame(root.T @ matrix @ root, rows.names, rows.names) for matrix in mixture.covariances]
    n, width = values.shape
    parameters = model.k - 1 + model.k * width + (1 if model.common else model.k) * width * (width + 1) // 2
    return GaussianMixture(
        prior=pd.Series(mixture.prior, names),
        means=pd.DataFrame(centre + mixture.means @ root, names, rows.names),
        covariance=covariances[0] if model.common else dict(zip(names, covariances, strict=True)),
        iter=run.steps,
        converged=run.converged,
        _log_likelihood=LogLik(run.log_likelihood - n * np.log(np.abs(np.diag(root))).sum(), parameters, n),
        _rows=rows,
        _mixture=mixture,
        _centre=centre,
        _sphering=sphering,
    )


def _check_size(x: np.ndarray, k: int) -> None:
    if len(x) <= x.shape[1]:
        raise StatclfError(f"x has {len(x)} rows, but a covariance of its columns needs {x.shape[1] + 1}.")
    distinct = len(x) - pd.DataFrame(x).duplicated().sum()
    if k >= max(distinct, 2):
        raise StatclfError(f"k = {k} is too large: it must be below the number of distinct rows of x, {distinct}.")


def _location_and_scale(rows: Predictors) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and a triangular root of the covariance. Working in these units makes the fit independent of units."""
    n, titles = len(rows.labels), np.array(rows.titles)
    blocks = RowBlocks(rows.columns, np.zeros(n, dtype=np.int8))
    moments = checked(group_moments(blocks, 1, pooled=True), rows.titles)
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

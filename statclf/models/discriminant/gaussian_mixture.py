"""`gaussian_mixture`: a mixture of normal distributions, which finds classes in rows that have none.

This file checks the data, spheres it, and labels the result. To sphere the rows is to centre them and multiply them by
a matrix that makes their covariance the identity, so that the fit does not depend on the columns' units. The EM
algorithm itself is in numerics/mixture.py, and the search for a good start in numerics/mixture_starts.py.
"""

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, StatclfError, one_of, warn
from statclf.formulas.design import MATRIX
from statclf.formulas.frame import ModelFrame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.likelihood import HasLikelihood, LogLik
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.columns import names_where, numbered_from_one, refuse_extreme_values
from statclf.models.discriminant.normal_classes import NormalClasses, NormalClassesFit
from statclf.numerics.blocks.moments import group_moments, is_constant, scatter_root
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.mixture import Mixture, MixtureModel, Run
from statclf.printing.numbers import format_number

# As in R's qr, a column is collinear with the earlier ones if they leave less than this share of its spread.
_COLLINEAR = 1e-7


@frozen_dataclass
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
            f"{self._parameters_text('component', 'components')}\n\n"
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
    k = as_count(k, "k")
    is_common = one_of(covariance, "covariance", ("common", "separate")) == "common"
    starts = as_count(starts, "starts", 1, 10_000)
    maxit = as_count(maxit, "maxit")
    rows = matrix_frame(x, None, made_up_name=numbered_from_one)
    values = rows.variables[MATRIX]
    _check_size(values, k)

    centre, root = _mean_and_covariance_root(rows)
    sphered = (values - centre) @ np.linalg.inv(root)
    to_standardised = root / np.linalg.norm(root, axis=0)
    model = MixtureModel(k, is_common)
    run = _run_without_collapse(model, sphered, to_standardised, starts, maxit)
    if not run.converged:
        warn(f"EM did not converge in {maxit} steps. Raise maxit, or use a smaller k.", ConvergenceWarning)
    return _labelled_fit(rows, model, run, centre, root)


def _check_size(x: np.ndarray, k: int) -> None:
    n, width = x.shape
    if n <= width:
        raise StatclfError(f"x has {n} rows, but a covariance of its columns needs {width + 1}.")
    n_distinct = n - pd.DataFrame(x).duplicated().sum()
    if k >= max(n_distinct, 2):
        raise StatclfError(f"k = {k} is too large: it must be below the number of distinct rows of x, {n_distinct}.")


def _mean_and_covariance_root(rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
    """The mean of all the rows, and an upper triangular R with R'R their covariance, which must not be singular."""
    n = len(rows)
    names = rows.design.predictor_names
    one_group = RowBlocks(rows.predictors(), np.zeros(n, dtype=np.int8))
    moments = group_moments(one_group, 1, pooled=True)
    refuse_extreme_values(moments, names)
    mean = moments.means[0]
    sds = np.sqrt(moments.sums_of_squares[0] / n)
    constant = is_constant(sds, mean)
    if constant.any():
        raise StatclfError(f"Column {names_where(names, constant)} of x is constant, so has no density. Leave it out.")
    root = scatter_root(one_group, moments) / np.sqrt(n)
    collinear = np.abs(np.diag(root)) < _COLLINEAR * sds
    if collinear.any():
        raise StatclfError(f"Column {names_where(names, collinear)} of x is collinear with the others. Leave it out.")
    return mean, root


def _run_without_collapse(
    model: MixtureModel, sphered: np.ndarray, to_standardised: np.ndarray, starts: int, maxit: int
) -> Run:
    """The best run of EM. If a component collapses in every run, try again with a prior that widens the covariances."""
    from statclf.numerics.mixture_starts import best_run

    run = best_run(model, sphered, to_standardised, starts, maxit)
    if run is not None:
        return run
    run = best_run(model._replace(pseudo_rows=1), sphered, to_standardised, starts, maxit)
    if run is None:
        raise StatclfError(f"x does not support k = {model.k} components: one always ends up empty. Use fewer.")
    warn(
        "In every start a component collapsed onto a few rows or repeated values, so the covariances are "
        "widened by the weight of one row. A smaller k may fit without that.",
        ConvergenceWarning,
    )
    return run


def _labelled_fit(
    rows: ModelFrame, model: MixtureModel, run: Run, centre: np.ndarray, root: np.ndarray
) -> GaussianMixture:
    """Number the components of a run, and give its results in the data's units. A row is `centre + sphered @ root`."""
    n = len(rows)
    # The root is triangular, so the first column of the data depends on the first sphered column alone.
    order = np.argsort(run.mixture.means[:, 0] * root[0, 0], kind="stable")
    mixture = Mixture(run.mixture.prior[order], run.mixture.means[order], run.mixture.covariances[order])
    codes = np.arange(model.k)
    components = Classes("component", levels=pd.Index(codes + 1), present=codes, counts=n * mixture.prior)
    estimate = NormalClasses(count=n, classes=components, mixture=mixture, centre=centre, sphering=np.linalg.inv(root))

    names = components.group_axis
    labels = rows.design.predictor_labels
    covariances = [pd.DataFrame(root.T @ matrix @ root, labels, labels) for matrix in mixture.covariances]
    # Undoing the sphering divides each row's density by the determinant of the root.
    log_likelihood = run.log_likelihood - n * np.log(np.abs(np.diag(root))).sum()
    return GaussianMixture._of(
        rows,
        estimate,
        prior=pd.Series(mixture.prior, names),
        means=pd.DataFrame(centre + mixture.means @ root, names, labels),
        covariance=covariances[0] if model.is_common else dict(zip(names, covariances, strict=True)),
        iter=run.steps,
        converged=run.converged,
        _log_likelihood=float(log_likelihood),
        _parameter_count=model.count_parameters(width=len(root)),
    )

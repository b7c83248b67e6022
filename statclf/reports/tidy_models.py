"""What `tidy` gives for each model: a row for each parameter.

A *tidier* is the version of `tidier` for one class of result, or for all fits of one level. Its signature says what
`tidy` accepts for that result: it has `conf_level` and `exponentiate` only if they apply, and its keyword-only
arguments are the further options. `conf_level` is None unless the user asks for intervals.
"""

from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.formulas.design import INTERCEPT
from statclf.inference.intervals import confint, wald_limits
from statclf.inputs.accepted import Vcov
from statclf.inputs.factors import labels_of
from statclf.models.components.prcomp import Prcomp
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.core.covariance import wald_tests
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, implementation, level_of, rows_of
from statclf.models.core.levels import HasParameters, IsPath, Predicts
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.gaussian_classes import GaussianClasses
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda
from statclf.models.discriminant.naive_bayes import NaiveBayes
from statclf.models.discriminant.qda import Qda
from statclf.models.neighbours.knn_model import KnnEstimate
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit, predictor_classes, sparse_coefficients
from statclf.models.penalised.glmnet_inputs import read_lambdas
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.multinom_fit import MultinomSummary
from statclf.models.regression.polr_fit import PolrSummary
from statclf.models.regression.sandwich import covariance_of
from statclf.models.regression.summary_parts import RegressionSummary
from statclf.models.subsets.subsets_fit import SubsetsFit, SubsetsSummary
from statclf.models.svm.estimates import SvmMeans
from statclf.models.trees.tree_fit import TreeEstimate
from statclf.rownumbers import RowNumbers


@singledispatch
def tidier(x: object) -> pd.DataFrame:
    raise NotImplementedError


def estimates(terms: Any, values: Any, errors: Any = np.nan, /, **more: Any) -> pd.DataFrame:
    """Make a table that starts with `term`, `estimate` and `std_error`, and goes on with the columns in `more`.

    Vectors pair by position, whatever their labels, and a single value fills its column.
    """
    given = {"estimate": np.asarray(values, float), "std_error": np.asarray(errors, float)} | more
    columns: dict[str, object] = {"term": [str(term) for term in terms]}
    for name, column in given.items():
        array = np.asarray(column)
        columns[name] = array if array.ndim else array.item()
    return pd.DataFrame(columns)


def finished(table: pd.DataFrame, limits: Any, exponentiate: bool) -> pd.DataFrame:
    """Add any limits to a tidy table, and exponentiate it if asked.

    As in broom, the standard error stays on the scale of the test.
    """
    if limits is not None:
        table[["conf_low", "conf_high"]] = np.asarray(limits)
    if exponentiate:
        scaled = ["estimate"] if limits is None else ["estimate", "conf_low", "conf_high"]
        with np.errstate(over="ignore"):
            table[scaled] = np.exp(table[scaled])
    return table


def _tests(table: pd.DataFrame) -> pd.DataFrame:
    """Tidy a table of coefficients in the form of a summary's."""
    values, errors, statistics, p = table.to_numpy().T
    return estimates(table.index, values, errors, statistic=statistics, p_value=p)


def _by_row(matrix: pd.DataFrame, key: str, errors: Any = np.nan, **more: Any) -> pd.DataFrame:
    """Tidy a matrix that has a column for each term, a row at a time. The row's label goes in the column `key`."""
    terms = np.tile(matrix.columns, len(matrix))
    keys = np.repeat(pd.Index(labels_of(matrix.index)), matrix.shape[1])
    return estimates(terms, matrix.to_numpy().ravel(), errors, **{key: keys}, **more)


@tidier.register(Predicts)
def _any_model(x: Fit) -> pd.DataFrame:
    """For a model with no parameters, show each class's share of the training rows, or the mean response."""
    estimate = level_of(x, Predicts, "tidy")
    if estimate.classes is not None:
        counts = estimate.classes.counts
        return estimates(estimate.classes.groups, counts / counts.sum(), count=counts)
    return estimates([design_of(x).response_label], _mean_response(estimate, x))


@singledispatch
def _mean_response(estimate: Predicts, fit: Fit) -> float:
    rows = rows_of(fit)
    return np.average(estimate.observed(rows), weights=estimate.weights(rows))


@_mean_response.register
def _mean_of_neighbours(estimate: KnnEstimate, fit: Fit) -> float:
    """The estimate holds the responses, even when it is loaded from a file."""
    return estimate.y.mean()


@_mean_response.register
def _mean_of_machine(estimate: SvmMeans, fit: Fit) -> float:
    return estimate.mean_response


@_mean_response.register
def _mean_of_root(estimate: TreeEstimate, fit: Fit) -> float:
    return estimate.node_means[0]


def has_estimates(x: object) -> bool:
    """Say whether `tidy` shows more than the response's own shares or mean."""
    return implementation(tidier, x) not in (None, _any_model)


@tidier.register(HasParameters)
def _parameters(
    x: Fit,
    conf_level: float | None = None,
    exponentiate: bool = False,
    *,
    conf_method: str | None = None,
    vcov: Vcov | None = None,
) -> pd.DataFrame:
    covariance = covariance_of(x, vcov)
    parameters = covariance.parameters
    every = np.arange(len(parameters.names))
    method = one_of(conf_method or "default", "conf_method", ("default", "profile", "wald"))
    can_profile = vcov is None and level_of(x, HasParameters, "tidy").is_profiled
    if method == "profile" and vcov is not None:
        raise StatclfError('Intervals under vcov are Wald\'s, so conf_method="profile" does not apply.')
    limits = None
    if conf_level is not None and can_profile and method != "wald":
        limits = confint(x, RowNumbers(every + 1), conf_level)
    elif conf_level is not None:
        limits = wald_limits(covariance, every, conf_level, parameters.df)
    tests = pd.DataFrame(wald_tests(parameters.values, covariance.errors, parameters.df), parameters.labels)
    return finished(_tests(tests).assign(**parameters.keys), limits, exponentiate)


@tidier.register
def _summary(x: RegressionSummary, exponentiate: bool = False) -> pd.DataFrame:
    return finished(_tests(x.coefficients), None, exponentiate)


@tidier.register
def _lm_summary(x: LmSummary, conf_level: float | None = None, exponentiate: bool = False) -> pd.DataFrame:
    table = _tests(x.coefficients)
    limits = None
    if conf_level is not None:
        half = scipy.special.stdtrit(x.df[1], (1 + conf_level) / 2) * table.std_error
        limits = np.column_stack([table.estimate - half, table.estimate + half])
    return finished(table, limits, exponentiate)


@tidier.register
def _multinom_summary(x: MultinomSummary, exponentiate: bool = False) -> pd.DataFrame:
    if x.coefficients.ndim == 1:
        table = estimates(x.coefficients.index, x.coefficients, x.standard_errors)
    else:
        table = _by_row(x.coefficients, "y_level", x.standard_errors.to_numpy().ravel())
    z = table.estimate / table.std_error
    table.insert(3, "statistic", z)
    table.insert(4, "p_value", 2 * scipy.special.ndtr(-z.abs()))
    return finished(table, None, exponentiate)


@tidier.register
def _polr_summary(x: PolrSummary, exponentiate: bool = False) -> pd.DataFrame:
    values, errors, _ = x.coefficients.to_numpy().T
    tests = pd.DataFrame(wald_tests(values, errors, np.inf), x.coefficients.index)
    return finished(_tests(tests), None, exponentiate)


@tidier.register
def _components(x: Prcomp) -> pd.DataFrame:
    return _by_row(x.rotation.T, "component")


@tidier.register
def _component_regression(x: ComponentRegression) -> pd.DataFrame:
    sizes = range(1, x.ncomp + 1)
    table = pd.DataFrame(x.coef(sizes, intercept=True)).set_axis(sizes, axis=1)
    return _by_row(table.T, "ncomp").astype({"ncomp": int})


@tidier.register
def _gaussian_classes(x: GaussianClasses) -> pd.DataFrame:
    return _normals(x.means, x.covariance, x.prior, "y_level", "prior")


@tidier.register
def _descent(x: LogisticDescentFit, exponentiate: bool = False) -> pd.DataFrame:
    return finished(estimates(x.coefficients.index, x.coefficients), None, exponentiate)


@tidier.register
def _perceptron(x: PerceptronFit) -> pd.DataFrame:
    return estimates(x.coefficients.index, x.coefficients)


@tidier.register
def _lda(x: Lda) -> pd.DataFrame:
    return _by_row(x.scaling.T, "discriminant")


def _normals(means: pd.DataFrame, covariance: Any, prior: pd.Series, key: str, share: str) -> pd.DataFrame:
    """Tidy normal groups: each variable's mean and standard deviation in each, with the group's share of the rows.

    `covariance` is one matrix for all or a dict of one for each. `key` and `share` name the group's two columns.
    """
    matrices = covariance.values() if isinstance(covariance, dict) else [covariance] * len(means)
    spreads = np.sqrt([np.diag(matrix) for matrix in matrices]).ravel()
    return _by_row(means, key, sd=spreads, **{share: np.repeat(prior, means.shape[1])})


@tidier.register
def _qda(x: Qda) -> pd.DataFrame:
    return _normals(x.means, x.covariance, x.prior, "y_level", "prior")


@tidier.register
def _mixture(x: GaussianMixture) -> pd.DataFrame:
    return _normals(x.means, x.covariance, x.prior, "component", "proportion").astype({"component": int})


@tidier.register
def _naive_bayes(x: NaiveBayes) -> pd.DataFrame:
    """Show a number's mean in each class, and the share of each level of a factor, named as its dummy would be."""
    parts = []
    for name, table in x.tables.items():
        if x.isnumeric[name]:
            means = table[["mean"]].set_axis([name], axis=1)
            parts.append(_by_row(means, "y_level", sd=table["sd"]))
        else:
            shares = table if design_of(x).is_one_matrix else table.add_prefix(name)
            parts.append(_by_row(shares, "y_level", sd=np.nan))
    table = pd.concat(parts, ignore_index=True)
    return table.assign(prior=table.y_level.map(x.prior.set_axis(x.levels)))


@tidier.register
def _glmnet(x: GlmnetFit, exponentiate: bool = False, *, return_zeros: bool = False, s: Any = None) -> pd.DataFrame:
    """Show each coefficient at each lambda. They stay sparse, since a dense path may not fit in memory."""
    lambdas = x.lambda_ if s is None else read_lambdas(level_of(x, IsPath, "tidy").lambda_of(s), "s")
    parts = []
    names = np.array([INTERCEPT, *design_of(x).predictor_names], dtype=object)
    classes = predictor_classes(x)
    for level, matrix in zip(classes or [""], sparse_coefficients(x, lambdas), strict=True):
        wanted = np.ones(matrix.shape) if as_flag(return_zeros, "return_zeros") else matrix.tocsr().sorted_indices()
        terms, steps = wanted.nonzero()
        values = matrix.tocsr()[terms, steps] if len(terms) else []
        keys: dict[str, object] = {"class": level} if classes else {}
        if s is None:
            keys |= {"step": steps + 1, "lambda": lambdas[steps], "dev_ratio": x.dev_ratio[steps]}
        else:
            keys["lambda"] = lambdas[steps]
        parts.append(estimates(names[terms], values, **keys))
    return finished(pd.concat(parts, ignore_index=True), None, exponentiate)


@tidier.register
def _cv_glmnet(
    x: CvGlmnetFit, exponentiate: bool = False, *, return_zeros: bool = False, s: Any = None
) -> pd.DataFrame:
    """Show the cross-validated measure at each lambda or, given `s`, the coefficients at that lambda."""
    if s is not None:
        chosen = level_of(x, IsPath, "tidy").lambda_of(s)
        return _glmnet(x.glmnet_fit, exponentiate, return_zeros=return_zeros, s=chosen)
    if exponentiate or return_zeros:
        raise StatclfError(
            "exponentiate and return_zeros apply to coefficients, and tidy() of cv_glmnet gives the measure at each "
            'lambda. For coefficients, add s="lambda.1se" or s="lambda.min".'
        )
    more = {"lambda": x.lambda_, "conf_low": x.cvlo, "conf_high": x.cvup, "nzero": x.nzero}
    return estimates([x.name] * len(x.cvm), x.cvm, x.cvsd, **more)


def _criteria(x: SubsetsSummary) -> pd.DataFrame:
    return pd.DataFrame({"r_squared": x.rsq, "adj_r_squared": x.adjr2, "BIC": x.bic, "mallows_cp": x.cp})


@tidier.register
def _subsets(x: SubsetsFit, exponentiate: bool = False) -> pd.DataFrame:
    parts = []
    for id, criteria in enumerate(_criteria(x.summary()).to_dict("records"), 1):
        values = x.coef(id)
        parts.append(estimates(values.index, values, np.sqrt(np.diag(x.vcov(id))), id=id, **criteria))
    return finished(pd.concat(parts, ignore_index=True), None, exponentiate)


@tidier.register
def _subsets_summary(x: SubsetsSummary) -> pd.DataFrame:
    return pd.concat([x.which.reset_index(drop=True), _criteria(x)], axis=1)

"""What `tidy` gives for results that are not models: tests, resamples, scores and searches.

Each function here is registered with `tidier`, which tidy_models.py describes.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import one_of, warn
from statclf.evaluation.boot_intervals import order_quantiles
from statclf.evaluation.bootstrap import Boot, mean_and_sd
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.evaluation.optimism import Optimism
from statclf.evaluation.probabilities import Calibration, PrecisionRecall
from statclf.evaluation.roc import Roc
from statclf.evaluation.validation_results import Comparison, CrossValidation
from statclf.inference.classical.means import TestOfMeans
from statclf.inference.multiple_comparisons import TukeyIntervals
from statclf.inference.table import AnovaTable
from statclf.inference.test_result import TestResult
from statclf.models.regression.aov import AovFit
from statclf.reports.tidy_models import estimates, finished, tidier
from statclf.selection.cross_validated import FeatureSelection
from statclf.selection.filters import Filtered
from statclf.selection.tuning_result import Tuning, chosen_row, grid_texts

# The tidy name for each heading of a table of tests.
_ANOVA_NAMES = {
    "Df": "df",
    "Sum Sq": "sumsq",
    "Sum of Sq": "sumsq",
    "Mean Sq": "meansq",
    "F value": "statistic",
    "F": "statistic",
    "Pr(>F)": "p_value",
    "Pr(>Chi)": "p_value",
    "Res.Df": "df_residual",
    "Resid. Df": "df_residual",
    "RSS": "rss",
    "Deviance": "deviance",
    "Resid. Dev": "residual_deviance",
    "Estimate": "estimate",
    "Std. Error": "std_error",
    **dict.fromkeys(["t value", "z value", "Chisq", "LR Chisq", "LR stat."], "statistic"),
    **dict.fromkeys(["Pr(>|t|)", "Pr(>|z|)", "Pr(>Chisq)", "Pr(Chi)"], "p_value"),
    "Resid. df": "df_residual",
    "   2 x log-lik.": "twologlik",
    "Rao score": "Rao_score",
    "scaled dev.": "scaled_dev",
    "scaled Rao sc.": "scaled_Rao_sc",
}


@tidier.register
def _anova(x: AnovaTable) -> pd.DataFrame:
    table = x.to_pandas().rename(columns=_ANOVA_NAMES)
    terms = [str(formula) for formula in x.formulas] if x.formulas else table.index
    return table.set_axis(pd.Index(terms, name="term")).reset_index()


@tidier.register
def _aov(x: AovFit) -> pd.DataFrame:
    return tidier(x.summary())


@tidier.register
def _test(x: TestResult) -> pd.DataFrame:
    """Give one row, with broom's columns in broom's order for whatever the test has."""
    row = _test_estimates(x)
    parameters = {} if x.parameter is None else x.parameter.to_dict()
    if len(parameters) > 1:
        for name, value in parameters.items():
            row[name.replace("denom ", "den ").replace(" ", "_")] = value
    if x.statistic is not None:
        row["statistic"] = x.statistic.iloc[0]
    row["p_value"] = x.p_value
    if len(parameters) == 1:
        row["parameter"] = next(iter(parameters.values()))
    if x.conf_int is not None:
        row |= {"conf_low": x.conf_int[0], "conf_high": x.conf_int[1]}
    row["method"] = x.method
    if x.alternative:
        row["alternative"] = x.alternative
    return pd.DataFrame([row])


def _test_estimates(x: TestResult) -> dict[str, Any]:
    """Name a test's estimates, by number if there are several. Two means also give their difference."""
    values = [] if x.estimate is None else list(x.estimate)
    if len(values) == 1:
        return {"estimate": values[0]}
    numbered = {f"estimate{number}": value for number, value in enumerate(values, 1)}
    if isinstance(x, TestOfMeans) and len(values) == 2:
        return {"estimate": values[0] - values[1]} | numbered
    return numbered


@tidier.register
def _precision_recall(x: PrecisionRecall) -> pd.DataFrame:
    return pd.DataFrame({"cutoff": x.thresholds, "recall": x.recall, "precision": x.precision})


@tidier.register
def _calibration(x: Calibration) -> pd.DataFrame:
    return x.table.reset_index(names="bin")


@tidier.register
def _boot(
    x: Boot, conf_level: float | None = None, exponentiate: bool = False, *, conf_method: str = "perc"
) -> pd.DataFrame:
    method = one_of(conf_method, "conf_method", ("perc", "basic", "norm"))
    t0 = np.ravel(x.t0)
    means, errors = np.transpose([mean_and_sd(column[~np.isnan(column)]) for column in x.t.T])
    names = x.t0.index if isinstance(x.t0, pd.Series) else [f"t{j + 1}" for j in range(len(t0))]
    with np.errstate(invalid="ignore"):
        limits = None if conf_level is None else _bootstrap_limits(t0, x.t, conf_level, method)
        return finished(estimates(names, t0, errors, bias=means - t0), limits, exponentiate)


def _bootstrap_limits(t0: np.ndarray, t: np.ndarray, level: float, method: str) -> np.ndarray:
    """Return the normal, basic or percentile intervals of Davison and Hinkley (1997), from the finite replicates.

    `t0` has the statistics of the data, and `t` a row of them for each resample.
    """
    tails = np.array([1 - level, 1 + level]) / 2
    columns = [column[np.isfinite(column)] for column in t.T]
    if method == "norm":
        means, errors = np.transpose([mean_and_sd(column) for column in columns])
        return (2 * t0 - means)[:, None] + np.outer(errors, scipy.special.ndtri(tails))
    # The lower limit is the (R + 1) × tail-th replicate in order, so R must be large enough for that to be the first.
    fewest = 1 / tails[0] - 1 - 1e-9
    if any(0 < len(column) < fewest for column in columns):
        warn(f"There are too few resamples for conf_level={level:g}, so the limits are the extreme ones. Raise R.")
    quantiles = np.array([order_quantiles(column, tails) if len(column) else np.full(2, np.nan) for column in columns])
    return quantiles if method == "perc" else 2 * t0[:, None] - quantiles[:, ::-1]


@tidier.register
def _tukey(x: TukeyIntervals) -> pd.DataFrame:
    table = pd.concat(x.tables, names=["term", "contrast"])
    table = table.set_axis(["estimate", "conf_low", "conf_high", "adj_p_value"], axis=1)
    table.attrs.clear()  # Each term's table is marked as a matrix.
    table.insert(0, "null_value", 0.0)
    return table.reset_index()


@tidier.register
def _roc(x: Roc) -> pd.DataFrame:
    whole = 100 if x.percent else 1
    return pd.DataFrame({"cutoff": x.thresholds, "fpr": whole - x.specificities, "tpr": x.sensitivities})


@tidier.register
def _confusion(x: ConfusionMatrix, *, by_class: bool = True) -> pd.DataFrame:
    accuracy, kappa, lower, upper, _, accuracy_p, mcnemar_p = x.overall
    rows = [
        {"term": "accuracy", "estimate": accuracy, "conf_low": lower, "conf_high": upper, "p_value": accuracy_p},
        {"term": "kappa", "estimate": kappa},
        {"term": "mcnemar", "p_value": mcnemar_p},
    ]
    if as_flag(by_class, "by_class"):
        classes = [(f"Class: {x.positive}", x.byClass)] if x.byClass.ndim == 1 else x.byClass.iterrows()
        for label, rates in classes:
            for name, value in rates.items():
                term = name.lower().replace(" ", "_")
                rows.append({"term": term, "estimate": value, "class": label.removeprefix("Class: ")})
    return pd.DataFrame(rows, columns=["term", "estimate", "std_error", "class", "conf_low", "conf_high", "p_value"])


@tidier.register
def _validation(x: CrossValidation) -> pd.DataFrame:
    return estimates(np.atleast_1d(x.metric), x.mean, x.se)


@tidier.register
def _optimism(x: Optimism) -> pd.DataFrame:
    figures = {"term": x.metric, "apparent": x.apparent, "optimism": x.optimism, "corrected": x.corrected}
    return pd.DataFrame({name: np.atleast_1d(values) for name, values in figures.items()})


@tidier.register
def _comparison(x: Comparison) -> pd.DataFrame:
    metrics = np.atleast_1d(x.metric)
    # Each figure has a row for each model and a column for each metric, and is read a column at a time.
    table = estimates(np.repeat(metrics, len(x)), np.ravel(x.mean, "F"), np.ravel(x.se, "F"))
    return table.assign(
        model=list(x) * len(metrics),
        difference=np.ravel(x.difference, "F"),
        difference_se=np.ravel(x.difference_se, "F"),
    )


@tidier.register
def _selection(x: FeatureSelection) -> pd.DataFrame:
    path = x.path
    chosen = path["terms"] == " + ".join(x.selected)
    return estimates(path.index, path["score"], path["se"], size=path["size"], terms=path["terms"], selected=chosen)


@tidier.register
def _tuning(x: Tuning) -> pd.DataFrame:
    """Give a row for each candidate, with its score by the metric that decided."""
    texts = grid_texts(x)
    terms = [", ".join(f"{name} = {text}" for name, text in row.items()) for row in texts.to_dict("records")]
    table = estimates(terms, x.results["mean"], x.results["se"]).join(x.results[list(x.best)])
    return table.assign(selected=table.index == chosen_row(x))


@tidier.register
def _filter(x: Filtered) -> pd.DataFrame:
    return estimates(x.scores.index, x.scores, selected=x.scores.index.isin(x.selected))

"""caret's scores of predictions. The arithmetic is in `evaluation/`, and these have caret's names and conventions.

The predictions come first and the truth second. Of a factor's two classes, the FIRST is the positive one.
"""

import numpy as np
import pandas as pd

from statclf.base.classes import is_factor
from statclf.base.contingency_table import Table
from statclf.base.factors import nlevels
from statclf.base.flags import as_flag
from statclf.base.shapes import ncol
from statclf.base.values import cells_of
from statclf.errors import ArgumentError, StatclfError, quoted
from statclf.evaluation.class_counts import ClassCounts
from statclf.evaluation.confusion import counted_classes, given_table, predictive_values
from statclf.evaluation.numeric_scores import mean_size, paired_numbers, root_mean_square, squared_correlation
from statclf.evaluation.roc import area
from statclf.evaluation.scores import level_position
from statclf.inputs.accepted import FrameLike, MatrixLike, Scalar, VectorLike
from statclf.inputs.factors import as_class_vector, as_factor, labels_of
from statclf.inputs.frames import as_data
from statclf.inputs.vectors import as_number, as_numbers, kind_of
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import NAMED_NUMBERS, NUMBER
from statclf.rlang.records import Trait, r_function

# One class, or several that count as one.
Classes = Scalar | VectorLike

_LEAST_PROBABILITY = 1e-15


@r_function("caret::RMSE", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def RMSE(pred: MatrixLike | float, obs: MatrixLike, na_rm: bool = False) -> float:
    """The root mean squared error of predictions.

    >>> rprint(RMSE([2, 3, 5], [1, 3, 4]))
    [1] 0.8164966
    """
    predicted, observed = paired_numbers(pred, obs, na_rm=na_rm)
    return root_mean_square(predicted - observed)


@r_function("caret::MAE", returns=NUMBER, traits=Trait.IGNORES_NAMES)
def MAE(pred: MatrixLike | float, obs: MatrixLike, na_rm: bool = False) -> float:
    """The mean absolute error of predictions.

    >>> rprint(MAE([2, 3, 5], [1, 3, 4]))
    [1] 0.6666667
    """
    predicted, observed = paired_numbers(pred, obs, na_rm=na_rm)
    return mean_size(predicted - observed)


@r_function("caret::postResample", returns=NAMED_NUMBERS, traits=Trait.IGNORES_NAMES)
def postResample(pred: MatrixLike | float, obs: MatrixLike) -> pd.Series:
    """`RMSE`, `Rsquared` and `MAE` if `obs` holds numbers, and else `Accuracy` and `Kappa`.

    Rows with no prediction are left out. `Rsquared` is the squared correlation.

    >>> rprint(postResample([2, 3, 5], [1, 3, 4]))
         RMSE  Rsquared       MAE
    0.8164966 0.8622449 0.6666667
    """
    if kind_of(as_class_vector(obs, "obs")) != "numeric":
        return _scores_of_classes(pred, obs)
    if kind_of(as_class_vector(pred, "pred")) in ("factor", "character"):
        raise StatclfError("pred holds classes, but obs holds numbers. If those are classes too, pass factor(obs).")
    return pd.Series(number_scores(*paired_numbers(pred, obs)))


def number_scores(predicted: np.ndarray, observed: np.ndarray) -> dict[str, float]:
    errors = (predicted - observed)[~np.isnan(predicted)]
    is_complete = ~np.isnan(predicted) & ~np.isnan(observed)
    r_squared = squared_correlation(predicted[is_complete], observed[is_complete])
    return {"RMSE": root_mean_square(errors), "Rsquared": r_squared, "MAE": mean_size(errors)}


def _scores_of_classes(pred: object, obs: object) -> pd.Series:
    table, _ = counted_classes(pred, obs, ("pred", "obs"), warns_of_order=False)
    return pd.Series(class_scores(ClassCounts.of_table(table.to_numpy(float))))


def class_scores(counts: ClassCounts) -> dict[str, float]:
    return {"Accuracy": counts.right.sum() / counts.actual.sum(), "Kappa": counts.kappa}


@r_function("caret::defaultSummary", returns=NAMED_NUMBERS, formals="data lev model", dropped="model")
def defaultSummary(data: FrameLike, lev: VectorLike | None = None) -> pd.Series:
    """`postResample` of the columns `pred` and `obs` of a frame. `lev` may give the classes.

    >>> rprint(defaultSummary({"pred": ["a", "b", "b"], "obs": ["a", "b", "a"]}))
     Accuracy     Kappa
    0.6666667 0.4000000
    """
    frame = _with_columns(data, ["pred", "obs"])
    observed = frame["obs"]
    if lev is not None and kind_of(as_class_vector(observed, "obs")) == "character":
        _refuse_other_classes(as_factor(observed, "obs"), labels_of(cells_of(lev).texts()))
        observed = pd.Categorical(observed, cells_of(lev).texts())
    return postResample(frame["pred"], observed)


def _refuse_other_classes(observed: pd.Categorical, levels: list[str]) -> None:
    if others := [label for label in labels_of(observed.categories) if label not in levels]:
        raise StatclfError(f"obs has the class {quoted(others)}, which is not among lev ({quoted(levels)}).")


@r_function(
    "caret::twoClassSummary",
    returns=NAMED_NUMBERS,
    formals="data lev model",
    dropped="model",
    note=lambda given: "" if "lev" in given else "without lev, R gives NA for every score.",
)
def twoClassSummary(data: FrameLike, lev: VectorLike | None = None) -> pd.Series:
    """The area under the ROC curve, the sensitivity and the specificity, as `ROC`, `Sens` and `Spec`.

    The frame has the classes `pred` and `obs`, and under the name of the positive class its probabilities. That class
    is the first of `lev`, which are by default the levels of `obs`.

    >>> scored = {"pred": ["a", "b", "b"], "obs": ["a", "b", "a"], "a": [0.9, 0.2, 0.4]}
    >>> rprint(twoClassSummary(scored))
     ROC Sens Spec
     1.0  0.5  1.0
    """
    frame = _with_columns(data, ["pred", "obs"])
    observed = as_factor(frame["obs"], "obs")
    levels = labels_of(observed.categories if lev is None else cells_of(lev).texts())
    if len(levels) != 2:
        raise StatclfError(f"twoClassSummary needs two classes, but there are {len(levels)}: {quoted(levels)}.")
    _refuse_other_classes(observed, levels)
    observed = observed.rename_categories(labels_of(observed.categories)).set_categories(levels)
    probabilities = as_numbers(_with_columns(frame.rename(columns=_label), levels[:1])[levels[0]], levels[0])
    counts = _two_way(frame["pred"], observed, levels[0], "positive", drops_missing=True)
    return pd.Series(two_class_scores(probabilities, observed.codes, counts))


def two_class_scores(probabilities: np.ndarray, truth: np.ndarray, counts: ClassCounts) -> dict[str, float]:
    """The `probabilities` are those of the positive class, which is first in `counts` and has the code 0 in `truth`."""
    cases, controls = (probabilities[(truth == code) & ~np.isnan(probabilities)] for code in (0, 1))
    return {
        "ROC": area(controls, cases) if len(cases) and len(controls) else np.nan,
        "Sens": counts.sensitivity[0],
        "Spec": counts.specificity[0],
    }


@r_function("caret::mnLogLoss", returns=NAMED_NUMBERS, formals="data lev model", dropped="model")
def mnLogLoss(data: FrameLike, lev: VectorLike | None = None) -> pd.Series:
    """`logLoss`: the mean of minus the log of the probability that each row's true class was given.

    The frame has the classes `obs`, and under the name of each class its probabilities. As in caret, a probability
    below 1e-15 counts as 1e-15, so that one row cannot make the loss infinite.

    >>> rprint(mnLogLoss({"obs": ["a", "b"], "a": [0.9, 0.2], "b": [0.1, 0.8]}))
     logLoss
    0.164252
    """
    frame = _with_columns(data, ["obs"]).rename(columns=_label)
    observed = as_factor(frame["obs"], "obs")
    levels = labels_of(observed.categories)
    if lev is not None:
        _refuse_other_classes(observed, labels_of(cells_of(lev).texts()))
    _with_columns(frame, levels)
    probabilities = np.column_stack([as_numbers(frame[level], level) for level in levels])
    rows = np.flatnonzero((observed.codes >= 0) & ~np.isnan(probabilities).any(axis=1))
    of_truth = probabilities[rows, observed.codes[rows]].clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return pd.Series({"logLoss": -np.log(of_truth).mean() if len(rows) else np.nan})


def _label(name: object) -> str:
    return labels_of([name])[0]


def _with_columns(data: FrameLike, names: list[str]) -> pd.DataFrame:
    frame = data if isinstance(data, pd.DataFrame) else as_data(data, "data")
    if lacking := [name for name in names if name not in frame.columns]:
        raise StatclfError(f"data needs the column {quoted(lacking)}, but has only {quoted(frame.columns)}.")
    return frame


@r_function(
    "caret::sensitivity",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference positive na.rm",
)
def sensitivity(data: MatrixLike, reference: Classes = None, positive: Classes = None, na_rm: bool = True) -> float:
    """Of the rows whose true class in `reference` is `positive`, the share that `data` predicts so.

    As in `confusionMatrix`, `positive` defaults to the FIRST level, but to 1 or True where `reference` is plain 0 and 1
    or booleans. `data` may instead be a table with the predictions in its rows.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> rprint(sensitivity(predicted, Default.default, positive="Yes"))
    [1] 0.2432432
    """
    counts = _two_way(data, reference, positive, "positive", drops_missing=as_flag(na_rm, "na_rm"))
    return float(counts.sensitivity[0])


@r_function(
    "caret::specificity",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference negative na.rm",
)
def specificity(data: MatrixLike, reference: Classes = None, negative: Classes = None, na_rm: bool = True) -> float:
    """Of the rows whose true class in `reference` is `negative`, the share that `data` predicts so.

    `negative` defaults to the class that `sensitivity` does not take for the positive one.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> rprint(specificity(predicted, Default.default, negative="No"))
    [1] 0.9976208
    """
    counts = _two_way(data, reference, negative, "negative", drops_missing=as_flag(na_rm, "na_rm"))
    return float(counts.sensitivity[0])


@r_function(
    "caret::posPredValue",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference positive prevalence",
)
def posPredValue(
    data: MatrixLike, reference: Classes = None, positive: Classes = None, prevalence: float | None = None
) -> float:
    """The chance that a row which is predicted as `positive` is so, in a population with this `prevalence`.

    By default the prevalence is that of the data. The other arguments are those of `sensitivity`.

    >>> rprint(posPredValue(["a", "a", "b", "b"], ["a", "b", "b", "b"], positive="a", prevalence=0.1))
    [1] 0.25
    """
    counts = _two_way(data, reference, positive, "positive", drops_missing=prevalence is not None)
    if is_factor(data) and nlevels(data) < 2:
        raise StatclfError("data is a factor of one level. Give it both, with factor(data, levels=levels(reference)).")
    return _predictive_value(counts, None if prevalence is None else as_number(prevalence, "prevalence", 0, 1))


@r_function(
    "caret::negPredValue",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference negative prevalence",
)
def negPredValue(
    data: MatrixLike, reference: Classes = None, negative: Classes = None, prevalence: float | None = None
) -> float:
    """The chance that a row which is predicted as `negative` is so. `prevalence` is that of the positive class.

    >>> rprint(negPredValue(["a", "b", "b", "b"], ["a", "a", "b", "b"], negative="b"))
    [1] 0.6666667
    """
    counts = _two_way(data, reference, negative, "negative", drops_missing=prevalence is not None)
    return _predictive_value(counts, None if prevalence is None else 1 - as_number(prevalence, "prevalence", 0, 1))


@r_function(
    "caret::precision",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference relevant na.rm",
)
def caret_precision(data: MatrixLike, reference: Classes = None, relevant: Classes = None, na_rm: bool = True) -> float:
    """Of the rows that are predicted as `relevant`, the share that are so. It is NA if there are none.

    The arguments are those of `sensitivity`, so the default class is the FIRST level. `precision` takes the second.

    >>> rprint(caret_precision(["a", "a", "b", "b"], ["a", "b", "b", "b"]))
    [1] 0.5
    """
    counts = _two_way(data, reference, relevant, "relevant", drops_missing=as_flag(na_rm, "na_rm"))
    return float(counts.precision[0]) if counts.claimed[0] else np.nan


@r_function(
    "caret::recall",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference relevant na.rm",
)
def caret_recall(data: MatrixLike, reference: Classes = None, relevant: Classes = None, na_rm: bool = True) -> float:
    """The `sensitivity` for the class `relevant`, by default the FIRST level. `recall` takes the second.

    >>> rprint(caret_recall(["a", "a", "b", "b"], ["a", "b", "b", "b"], relevant="b"))
    [1] 0.6666667
    """
    counts = _two_way(data, reference, relevant, "relevant", drops_missing=as_flag(na_rm, "na_rm"))
    return float(counts.sensitivity[0]) if counts.actual[0] else np.nan


@r_function(
    "caret::F_meas",
    returns=NUMBER,
    traits=Trait.IGNORES_NAMES | Trait.SWALLOWS,
    formals="data reference relevant beta na.rm",
)
def F_meas(
    data: MatrixLike, reference: Classes = None, relevant: Classes = None, beta: float = 1, na_rm: bool = True
) -> float:
    """The harmonic mean of `caret_precision` and `caret_recall`, in which the recall has `beta`² times the weight.

    As in caret, it is NA if either is, and NaN if both are 0. `f1` gives 0 where no row of the class is found.

    >>> rprint(F_meas(["a", "a", "b", "b"], ["a", "b", "b", "b"]))
    [1] 0.6666667
    """
    weight = as_number(beta, "beta", 0) ** 2
    counts = _two_way(data, reference, relevant, "relevant", drops_missing=as_flag(na_rm, "na_rm"))
    if not counts.claimed[0] or not counts.actual[0]:
        return np.nan
    if not counts.right[0]:
        return UNDEFINED
    return float((1 + weight) * counts.right[0] / (weight * counts.actual[0] + counts.claimed[0]))


def _predictive_value(counts: ClassCounts, prevalence: float | None) -> float:
    """That of the first class. As in R, it is NA if a class has no rows, and NaN if no row is predicted as it."""
    share = counts.actual[0] / counts.actual.sum() if prevalence is None else prevalence
    value = float(predictive_values(counts, share)[0][0])
    return UNDEFINED if np.isnan(value) and counts.actual.all() else value


def _two_way(data: object, reference: object, chosen: object, role: str, *, drops_missing: bool) -> ClassCounts:
    """The counts of the `chosen` classes together, and then of all the others. `role` names their argument."""
    is_table = isinstance(data, Table) or ((ncol(data) or 1) > 1 and pd.api.types.is_scalar(reference))
    if reference is None or is_table:
        if reference is not None and chosen is not None:
            raise ArgumentError(f"A table needs no reference. Give the other arguments by name, as in {role}=….")
        # R's methods for a table have the class in second place.
        chosen = reference if chosen is None else chosen
        table = given_table(data)
        event = None
    else:
        if not drops_missing:
            _refuse_missing({"data": data, "reference": reference})
        table, event = counted_classes(data, reference, warns_of_order=False)
    is_chosen = _chosen_classes(labels_of(table.labels[0]), chosen, role, event)
    sides = np.array([is_chosen, ~is_chosen], dtype=float)
    return ClassCounts.of_table(sides @ table.to_numpy(float) @ sides.T)


def _refuse_missing(vectors: dict[str, object]) -> None:
    for name, values in vectors.items():
        if pd.isna(as_class_vector(values, name)).any():
            raise StatclfError(f"{name} has missing values. To leave such rows out, pass table(data, reference).")


def _chosen_classes(labels: list[str], chosen: object, role: str, event: str | None) -> np.ndarray:
    """A mask of the labels. `event` is the class that is plainly the positive one, if there is such a class."""
    if chosen is not None:
        levels = [chosen] if pd.api.types.is_scalar(chosen) else cells_of(chosen, role).texts()
        return np.isin(np.arange(len(labels)), [level_position(level, labels, role) for level in levels])
    if len(labels) != 2:
        raise StatclfError(f"The classes are {quoted(labels)}, and not two. Say which is meant, with {role}=.")
    is_positive = np.array(labels) == (event or labels[0])
    return ~is_positive if role == "negative" else is_positive

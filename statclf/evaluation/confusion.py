"""caret's confusion matrix and its statistics."""

import string
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.base.contingency_table import Table
from statclf.base.tables import check_table_size, in_memory
from statclf.errors import StatclfError, one_of, quoted, warn
from statclf.evaluation.class_counts import ClassCounts, ratio
from statclf.evaluation.design_effects import corrected_chi_squared, effective_rows
from statclf.evaluation.pooled import KnowsTruth, pooled_classes, scored_groups
from statclf.evaluation.scores import level_position, marks_an_event, paired
from statclf.inputs.accepted import MatrixLike, PerLabel, Scalar, VectorLike
from statclf.inputs.factors import as_class_vector, labels_of
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_numbers, kind_of
from statclf.internal import frozen_dataclass
from statclf.models.core.interface import implementation
from statclf.models.core.record import Record
from statclf.printing.cells import join_lines, justified
from statclf.printing.lists import RList
from statclf.printing.matrices import cells_text
from statclf.printing.numbers import UNDEFINED, as_character, format_numbers, format_pvalues, r_round, report_digits
from statclf.rlang.kinds import NAMED_NUMBERS, TABLE, result
from statclf.rlang.records import Trait, r_function

_LEFT_OUT = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}


@frozen_dataclass
class ConfusionMatrix(Record):
    """`byClass` is a Series for the positive one of two classes, and a frame with a row a class for more."""

    positive: str | None
    table: Table
    overall: pd.Series
    byClass: pd.Series | pd.DataFrame
    mode: str
    _note: str = ""  # how the intervals and tests allow for groups of rows

    def __repr__(self) -> str:
        return self._printout(report_digits())

    def _printout(self, digits: int) -> str:
        lines = ["Confusion Matrix and Statistics", "", repr(self.table)]
        if isinstance(self.byClass, pd.Series):
            cells = self._cells(self.byClass, digits)
            lines += [*self._overall_lines(digits), "", *map(_line, cells, cells.values())]
            return join_lines([*lines, "", _line("'Positive' Class", str(self.positive)), ""])
        columns = [self._cells(values, digits) for _, values in self.byClass.iterrows()]
        grid = cells_text([list(cells.values()) for cells in columns], columns[0], self.byClass.index)
        lines += ["", "Overall Statistics", *self._overall_lines(digits), "", "Statistics by Class:", "", grid]
        return join_lines(lines)

    def _overall_lines(self, digits: int) -> list[str]:
        accuracy, kappa, lower, upper, null = map(as_character, r_round(self.overall.iloc[:5], digits))
        better, mcnemar = format_pvalues(self.overall.iloc[5:], digits)
        return [
            "",
            _line("Accuracy", accuracy),
            _line("95% CI", f"({lower}, {upper})"),
            _line("No Information Rate", null),
            _line("P-Value [Acc > NIR]", better),
            "",
            _line("Kappa", kappa.replace("NA", "NaN")),
            "",
            _line("Mcnemar's Test P-Value", mcnemar),
            *(["", self._note] if self._note else []),
        ]

    def _cells(self, values: pd.Series, digits: int) -> dict[str, str]:
        """caret writes NaN where defined rates give 0 / 0, and NA where a rate that it needs has no rows."""
        shown = values.drop(_LEFT_OUT[self.mode])
        rates = ["Sensitivity", "Specificity"]
        needs = {"Pos Pred Value": rates, "Neg Pred Value": rates, "F1": ["Precision", "Recall"]}
        cells = [
            "NaN" if np.isnan(shown[name]) and name in needs and values[needs[name]].notna().all() else cell
            for name, cell in zip(shown.index, format_numbers(shown, digits), strict=True)
        ]
        return dict(zip(shown.index, justified(cells, right=True), strict=True))


@in_r.register
def _matrix_in_r(found: ConfusionMatrix) -> ListInR:
    return ListInR(found, "confusionMatrix", "positive table overall byClass mode dots", {"dots": RList})


def _line(name: str, value: str) -> str:
    return f"{name:>23} : {value}"


@singledispatch
def own_confusion(result: object, *arguments: Any) -> Any:
    """A result for which caret has another kind of confusion matrix, as it has for `train`, registers it here."""
    raise NotImplementedError


@r_function(
    "caret::confusionMatrix",
    returns=result("confusionMatrix", table=TABLE, overall=NAMED_NUMBERS),
    traits=Trait.IGNORES_NAMES,
)
def confusionMatrix(
    data: MatrixLike | KnowsTruth,
    reference: VectorLike | None = None,
    positive: Scalar = None,
    dnn: VectorLike | None = None,
    prevalence: PerLabel | float | None = None,
    mode: str = "sens_spec",
) -> ConfusionMatrix:
    """Predicted classes `data` against the true ones `reference`, with caret's statistics and printout.

    Where `reference` is plain 0 and 1, or booleans, `positive` defaults to 1 or True. Else, as in caret, it is the
    FIRST level, whereas `precision`, `recall`, `f1` and `glm` take the second.

    `data` may instead be a square table, with the predictions in its rows. `mode` is "sens_spec", "prec_recall" or
    "everything". `prevalence` replaces the observed one in the predictive values.

    `data` may also be a result of `cross_validate`, whose cutoff and positive class are used. The interval and the
    tests then allow for its groups and repeats.

    `dnn` names the table's two ways. The result has `table`, `overall`, `byClass` and `positive`.

    For a result of `train`, it gives the held-out predictions of its resamples in percent. The second argument may
    then be "average" for their mean counts, or "none" for their sums.

    >>> Default = data("Default")
    >>> predicted = predict(lda("default ~ balance + student", data=Default)).class_
    >>> result = confusionMatrix(predicted, Default.default, positive="Yes")
    >>> rprint(result.byClass[["Sensitivity", "Specificity"]])
    Sensitivity Specificity
      0.2432432   0.9976208
    """
    mode = one_of(mode, "mode", _LEFT_OUT)
    if (own := implementation(own_confusion, data)) is not None:
        if positive is not None or dnn is not None or prevalence is not None or mode != "sens_spec":
            raise StatclfError("The confusion matrix of a result of train has no positive, dnn, prevalence or mode.")
        return own(data) if reference is None else own(data, reference)
    grouped = None
    note = ""
    if isinstance(data, KnowsTruth):
        pooled = pooled_classes(data, "confusionMatrix", reference=reference)
        counts, _ = counted_classes(pooled.predicted, pooled.truth)
        positive = pooled.positive if positive is None else positive
        if grouping := scored_groups(data, "confusionMatrix"):
            predicted, truth = (each.array.codes[pooled.is_scored] for each in (pooled.predicted, pooled.truth))
            grouped = _GroupedRows(predicted.astype(int), truth.astype(int), grouping.groups)
            note = grouping.note
    elif reference is None or (isinstance(data, Table) and isinstance(reference, str) and positive is None):
        # R's method for a table has positive in second place.
        counts = given_table(data)
        positive = positive if reference is None else reference
    else:
        counts, event = counted_classes(data, reference)
        positive = event if positive is None else positive
    counts = counts if dnn is None else Table(counts.counts, counts.labels, labels_of(np.atleast_1d(np.asarray(dnn))))
    labels = labels_of(counts.labels[0])
    if len(labels) < 2:
        raise StatclfError(f"A confusion matrix needs at least 2 levels, but there is only '{labels[0]}'.")
    place = 0 if positive is None else level_position(positive, labels, "positive")
    cells = counts.to_numpy(float)
    by_class = _by_class(cells, _prevalences(prevalence, labels)).set_axis([f"Class: {label}" for label in labels])
    return ConfusionMatrix(
        positive=labels[place] if len(labels) == 2 or positive is not None else None,
        table=counts,
        overall=_overall(cells, grouped),
        byClass=by_class.iloc[place].rename(None) if len(labels) == 2 else by_class,
        mode=mode,
        _note=note,
    )


def counted_classes(
    data: Any, reference: Any, names: tuple[str, str] = ("data", "reference"), *, warns_of_order: bool = True
) -> tuple[Table, str | None]:
    """The table, and the class that is plainly the positive one, if there is such a class."""
    columns, cases = in_memory(dict(zip(names, (data, reference), strict=True)))
    data, reference = columns.values()
    pairs = paired(data, reference, names)
    pairs = (pairs if cases is None else pairs._replace(cases=cases)).complete()
    vectors = as_class_vector(data, names[0]), as_class_vector(reference, names[1])
    labels = labels_of(vectors[1].categories) if kind_of(vectors[1]) == "factor" else pairs.labels
    if pairs.predicted.max() >= len(labels):
        raise StatclfError(
            f"{names[0]} has the class '{pairs.labels[pairs.predicted.max()]}', which is not among the levels of "
            f"{names[1]} ({quoted(labels)}). Give both the same levels, with factor(x, levels=…)."
        )
    are_factors = kind_of(vectors[0]) == kind_of(vectors[1]) == "factor"
    if warns_of_order and are_factors and labels_of(vectors[0].categories) != labels:
        warn("Levels are not in the same order for reference and data. Those of reference are used.")
    check_table_size((len(labels), len(labels)))
    counts = np.bincount(pairs.predicted * len(labels) + pairs.truth, pairs.cases, len(labels) ** 2)
    table = Table(counts.astype(np.int64).reshape(len(labels), -1), [labels, labels], ["Prediction", "Reference"])
    return table, labels[1] if marks_an_event(vectors[1], labels) else None


def given_table(data: Any) -> Table:
    """Check a table of counts that has the predictions in its rows."""
    if np.ndim(data) != 2:
        raise StatclfError("Give predicted classes and a reference, or one two-way table.")
    frame = numeric_frame(data.to_pandas() if isinstance(data, Table) else data, "The table")
    cells = frame.to_numpy()
    ways = [labels_of(frame.index), labels_of(frame.columns)]
    if ways[0] != ways[1]:
        raise StatclfError(
            f"The table must have the same classes in the same order both ways, not {quoted(ways[0])} against "
            f"{quoted(ways[1])}. Make both vectors factors with the same levels, or give them in place of the table."
        )
    if (cells < 0).any() or (cells % 1).any() or not cells.any():
        raise StatclfError("The table must hold counts: whole numbers that are not negative, and not all zero.")
    headings = [str(axis.name or "") for axis in frame.axes]
    if not isinstance(data, Table | pd.DataFrame) and not are_names(frame.columns) and len(cells) <= 26:
        ways = [list(string.ascii_uppercase[: len(cells)])] * 2
    return data if isinstance(data, Table) else Table(cells.astype(int), ways, headings if any(headings) else None)


def _prevalences(given: Any, labels: list[str]) -> np.ndarray | None:
    if given is None:
        return None
    given = pd.Series(given) if isinstance(given, dict) else given
    values = as_numbers(given, "prevalence")
    if len(values) != (1 if len(labels) == 2 else len(labels)) or not ((values >= 0) & (values <= 1)).all():
        raise StatclfError("prevalence must be from 0 to 1: one number for two classes, and else one for each class.")
    if len(labels) > 2 and isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        if set(labels_of(given.index)) != set(labels):
            raise StatclfError(f"prevalence must be labelled by the classes, {quoted(labels)}.")
        return values[pd.Index(labels_of(given.index)).get_indexer(labels)]
    return values


class _GroupedRows(NamedTuple):
    """The rows behind a table, where they are not independent: the codes of each one's classes, and its group."""

    predicted: np.ndarray
    truth: np.ndarray
    groups: np.ndarray


def _overall(cells: np.ndarray, grouped: _GroupedRows | None) -> pd.Series:
    n = cells.sum()
    right = cells.trace()
    accuracy = right / n
    null = cells.sum(axis=0).max() / n
    if grouped is not None:
        n = effective_rows(grouped.predicted == grouped.truth, grouped.groups)
        right = accuracy * n
    return pd.Series(
        {
            "Accuracy": accuracy,
            "Kappa": ClassCounts.of_table(cells).kappa,
            # Clopper and Pearson's exact interval, and the exact binomial test.
            "AccuracyLower": scipy.special.betaincinv(right, n - right + 1, 0.025) if right else 0.0,
            "AccuracyUpper": scipy.special.betaincinv(right + 1, n - right, 0.975) if right < n else 1.0,
            "AccuracyNull": null,
            "AccuracyPValue": scipy.special.betainc(right, n - right + 1, null) if right else 1.0,
            "McnemarPValue": _mcnemar(cells, grouped),
        }
    )


def _mcnemar(cells: np.ndarray, grouped: _GroupedRows | None) -> float:
    """The test of symmetry, with a continuity correction for two classes."""
    above = np.triu_indices(len(cells), 1)
    gaps = np.abs(cells - cells.T)[above]
    gaps = np.maximum(gaps - 1, 0) if len(cells) == 2 else gaps
    statistic = ratio(gaps**2, (cells + cells.T)[above]).sum()
    df: float = len(gaps)
    if grouped is not None:
        # A mistake adds 1 or −1 to the gap of its pair of classes.
        predicted, truth, groups = grouped
        pairs = np.minimum(predicted, truth) * len(cells) + np.maximum(predicted, truth)
        statistic, df = corrected_chi_squared(statistic, df, np.sign(predicted - truth), pairs, groups)
    return UNDEFINED if np.isnan(statistic) else scipy.special.chdtrc(df, statistic)


def _by_class(cells: np.ndarray, prevalence: np.ndarray | None) -> pd.DataFrame:
    """Each class against all the others."""
    n = cells.sum()
    counts = ClassCounts.of_table(cells)
    sensitivity = counts.sensitivity
    specificity = counts.specificity
    precision = counts.precision
    prevalence = counts.actual / n if prevalence is None else np.broadcast_to(prevalence, len(cells))
    positive_value, negative_value = predictive_values(counts, prevalence)
    return pd.DataFrame(
        {
            "Sensitivity": sensitivity,
            "Specificity": specificity,
            "Pos Pred Value": positive_value,
            "Neg Pred Value": negative_value,
            "Precision": precision,
            "Recall": sensitivity,
            "F1": ratio(2 * precision * sensitivity, precision + sensitivity),
            "Prevalence": prevalence,
            "Detection Rate": counts.right / n,
            "Detection Prevalence": counts.claimed / n,
            "Balanced Accuracy": (sensitivity + specificity) / 2,
        }
    )


def predictive_values(counts: ClassCounts, prevalence: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """For each class, by Bayes' rule: the chance that a row is it if predicted so, and that it is not if not."""
    found = counts.sensitivity * prevalence
    missed = (1 - counts.sensitivity) * prevalence
    cleared = counts.specificity * (1 - prevalence)
    false_alarms = (1 - counts.specificity) * (1 - prevalence)
    return ratio(found, found + false_alarms), ratio(cleared, missed + cleared)

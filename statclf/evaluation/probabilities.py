"""How good a classifier's probabilities are: the Brier score, precision against recall, and calibration."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, quoted
from statclf.evaluation.scores import level_position
from statclf.evaluation.swapped import naming_a_swap
from statclf.inference.test_result import p_value_text
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_class_vector, as_factor, labels_of, recoded
from statclf.inputs.foreign import are_lazy
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_numbers, check_lengths
from statclf.models.core.record import Record
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Problem
from statclf.printing.cells import are_classes
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import format_number, report_digits
from statclf.printing.vectors import named_vector_text

_TO_LEAVE_OUT = "To leave such rows out, give na_rm=True."


class _Outcomes(NamedTuple):
    is_positive: np.ndarray
    chances: np.ndarray
    positive: str


def _positive_label(classes: pd.Categorical, positive: Scalar) -> str:
    classes = classes.remove_unused_categories() if len(classes.categories) > 2 else classes
    labels = labels_of(classes.categories)
    if labels in (["0"], ["1"], ["FALSE"], ["TRUE"]):
        labels = ["0", "1"] if labels[0].isdigit() else ["FALSE", "TRUE"]
    if len(labels) != 2 and (positive is None or len(labels) < 2):
        raise StatclfError(
            f"truth must have two classes, but has {len(labels)}: {quoted(labels)}. To set one class against the "
            "others, name it as positive. If one class is absent, make truth a factor with both levels."
        )
    return labels[1 if positive is None else level_position(positive, labels, "positive")]


def _positive_column(prob: pd.DataFrame, label: str) -> int:
    """One column that is labelled by a class must be that of the positive class."""
    columns = labels_of(prob.columns)
    if len(columns) == 1 and not are_classes(prob.columns):
        return 0
    return level_position(label, columns, "The positive class, among prob's columns,")


def _check_range(chances: np.ndarray) -> None:
    if (is_outside := (chances < 0) | (chances > 1)).any():
        raise StatclfError(
            f"prob must hold probabilities from 0 to 1, but has {chances[is_outside][0]:g}. "
            'From a glm, get them with predict(fit, type="response").'
        )


def _outcomes(truth: VectorLike, prob: VectorLike | pd.DataFrame, positive: Scalar, na_rm: bool) -> _Outcomes:
    check_same_order({"truth": truth, "prob": prob})
    classes = as_factor(truth, "truth")
    label = _positive_label(classes, positive)
    if isinstance(prob, pd.DataFrame):
        prob = prob.iloc[:, _positive_column(prob, label)]
    chances = as_numbers(prob, "prob")
    check_lengths({"truth": len(classes), "prob": len(chances)})
    is_known = ~(classes.isna() | np.isnan(chances))
    if not is_known.all() and not as_flag(na_rm, "na_rm"):
        raise StatclfError(f"truth or prob is missing at position {is_known.argmin() + 1}. {_TO_LEAVE_OUT}")
    _check_range(chances)
    if not is_known.any():
        raise StatclfError("There are no rows to score.")
    return _Outcomes(recoded(classes, [label])[0][is_known] == 0, chances[is_known], label)


@public_function
def brier(prob: VectorLike | pd.DataFrame, *, truth: VectorLike, positive: Scalar = None, na_rm: bool = False) -> float:
    """The mean of (p − y)², where p is the probability of the `positive` class, by default the second.

    `prob` may also be the frame that `predict(type="prob")` gives.

    R: none; nearest is `yardstick::brier_class`.

    >>> round(brier([0.1, 0.8, 0.6], truth=["No", "Yes", "No"]), 4)
    0.1367
    """
    if are_lazy(prob, truth):
        return _lazy_brier(prob, truth, positive, as_flag(na_rm, "na_rm"))
    with naming_a_swap(truth, prob, "brier(prob, truth=classes)"):
        is_positive, chances, _ = _outcomes(truth, prob, positive, na_rm)
    return float(np.mean((chances - is_positive) ** 2))


def _lazy_brier(prob: VectorLike | pd.DataFrame, truth: VectorLike, positive: Scalar, na_rm: bool) -> float:
    """Which class is positive shows only once all are known, so each class sums its errors both ways."""
    from statclf.dask.columns import total_beside

    def sums(prob: pd.Series | pd.DataFrame, truth: pd.Series) -> tuple[Levels, dict[str, np.ndarray]]:
        classes = as_class_vector(truth, "truth")
        chances = numeric_frame(prob, "prob", finite=False).to_numpy()
        levels = Levels.of_vector(classes, "truth")
        codes = np.where(np.isnan(chances).any(axis=1), -1, levels.codes_of(classes))
        if not na_rm and (codes < 0).any():
            raise StatclfError(f"truth or prob is missing in row {truth.index[codes.argmin()]}. {_TO_LEAVE_OUT}")
        _check_range(chances)
        own = (chances[codes == code] for code in range(len(levels.labels)))
        errors = (np.sum([each**0, each**2, (1 - each) ** 2], axis=1) for each in own)
        return levels, dict(zip(levels.labels, errors, strict=True))

    levels, by_class = total_beside({"prob": prob, "truth": truth}, sums)
    label = _positive_label(pd.Categorical.from_codes(np.flatnonzero(levels.counts), dtype=levels.dtype), positive)
    column = _positive_column(prob, label) if getattr(prob, "ndim", 1) > 1 else 0
    count = sum(each[0, column] for each in by_class.values())
    if not count:
        raise StatclfError("There are no rows to score.")
    return float(sum(each[2 if name == label else 1, column] for name, each in by_class.items()) / count)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PrecisionRecall(Record):
    """The `precision` and `recall` of the class `positive`, when it is predicted from each of the `thresholds` up."""

    thresholds: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    average_precision: float
    prevalence: float  # the precision of guessing
    positive: str

    def __repr__(self) -> str:
        values = named_vector_text(
            ["Average precision", "Prevalence"], [self.average_precision, self.prevalence], report_digits()
        )
        return f"Precision and recall of {self.positive}, at {len(self.thresholds):,} thresholds\n\n{values}"


@public_function
def pr_curve(
    truth: VectorLike, prob: VectorLike | pd.DataFrame, *, positive: Scalar = None, na_rm: bool = False
) -> PrecisionRecall:
    """Precision against recall, for `prob`, the probability of the `positive` class: by default the second.

    `average_precision` is the sum of each step in recall times the precision there. Tied rows make one step.

    R: none; nearest is `yardstick::pr_curve`.

    >>> round(pr_curve(["No", "Yes", "No", "Yes"], [0.1, 0.8, 0.6, 0.4]).average_precision, 4)
    0.8333
    """
    with naming_a_swap(truth, prob, "pr_curve(truth, prob)"):
        is_positive, chances, label = _outcomes(truth, prob, positive, na_rm)
    if not is_positive.any():
        raise StatclfError(f"truth has no row of the class {quoted([label])}, so it has no recall.")
    falling, places = np.unique(-chances, return_inverse=True)
    hits = np.cumsum(np.bincount(places, is_positive))
    precisions = hits / np.cumsum(np.bincount(places))
    recalls = hits / hits[-1]
    return PrecisionRecall(
        thresholds=-falling,
        precision=precisions,
        recall=recalls,
        average_precision=float(np.diff(recalls, prepend=0) @ precisions),
        prevalence=float(is_positive.mean()),
        positive=label,
    )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Record):
    """`table` has each bin's rows, mean `probability` and `observed` share of the class `positive`.

    `slope` is that of a logistic regression on the probabilities' logits, and `intercept` that of one whose slope is
    held at 1. Ideally they are 1 and 0. A probability of 0 or 1 has no finite logit, so `left_out` counts the rows that
    those two leave out, and `certain_and_wrong` those among them that had the other class. `statistic`, `df` and
    `p_value` are Hosmer and Lemeshow's test, which like the table has every row.
    """

    table: pd.DataFrame
    intercept: float
    slope: float
    statistic: float
    df: int
    p_value: float
    positive: str
    left_out: int
    certain_and_wrong: int

    def __repr__(self) -> str:
        digits = report_digits()
        intercept, slope, statistic = (
            format_number(each, digits) for each in (self.intercept, self.slope, self.statistic)
        )
        return (
            f"Calibration of P({self.positive}) on {self.table['rows'].sum():,} rows\n\n"
            f"{frame_text(self.table, digits)}\n\n"
            f"Intercept: {intercept} (ideally 0)   Slope: {slope} (ideally 1)\n{self._note()}"
            f"Hosmer-Lemeshow X-squared = {statistic}, df = {self.df}, p-value {p_value_text(self.p_value, digits)}"
        )

    def _note(self) -> str:
        note = ""
        if self.left_out:
            rows = "1 row" if self.left_out == 1 else f"{self.left_out:,} rows"
            note += f"({rows} with a probability of 0 or 1 left out of these two; {self.certain_and_wrong:,} wrong)\n"
        if self.left_out == self.table["rows"].sum():
            note += "(NA: no probability lies between 0 and 1)\n"
        elif np.isnan(self.intercept):
            note += "(NA: the rows with a probability between 0 and 1 are all of one class)\n"
        elif np.isnan(self.slope):
            note += "(NA: the probabilities between 0 and 1 are all equal, or the classes do not overlap in them)\n"
        return note


@public_function
def calibration(
    truth: VectorLike,
    prob: VectorLike | pd.DataFrame,
    bins: int = 10,
    *,
    positive: Scalar = None,
    in_sample: bool = False,
    na_rm: bool = False,
) -> Calibration:
    """Whether `prob`, the probability of the `positive` class, matches how often that class occurs.

    The rows go into `bins` of equal count, but equal probabilities stay together. Hosmer and Lemeshow's test has one
    degree of freedom a bin, which is right for held-out probabilities. For those of the fit's own rows it has two
    fewer: give `in_sample=True`. The `intercept` and `slope` leave out rows whose probability is 0 or 1.

    R: none; nearest are `rms::val.prob` and `ResourceSelection::hoslem.test`.

    >>> Default = data("Default")
    >>> fit = glm("default ~ balance", binomial, head(Default, 5000))
    >>> test = tail(Default, 5000)
    >>> round(calibration(test.default, predict(fit, test, type="response")).slope, 2)
    0.98
    """
    with naming_a_swap(truth, prob, "calibration(truth, prob)"):
        is_positive, chances, label = _outcomes(truth, prob, positive, na_rm)
    bins = as_count(bins, "bins", 2, max(len(chances), 2))
    # A run of equal probabilities goes to the bin of its middle row.
    _, places, counts = np.unique(chances, return_inverse=True, return_counts=True)
    middles = np.cumsum(counts) - (counts + 1) // 2
    members = np.unique(middles * bins // len(chances), return_inverse=True)[1][places]
    sizes = np.bincount(members)
    expected, observed = (np.bincount(members, each) / sizes for each in (chances, is_positive))
    with np.errstate(all="ignore"):
        parts = np.where(observed == expected, 0, sizes * (observed - expected) ** 2 / (expected * (1 - expected)))
    df = len(sizes) - 2 * as_flag(in_sample, "in_sample")
    is_certain = (chances == 0) | (chances == 1)
    logits = scipy.special.logit(chances[~is_certain])
    return Calibration(
        table=pd.DataFrame({"rows": sizes, "probability": expected, "observed": observed}, range(1, len(sizes) + 1)),
        intercept=_intercept(is_positive[~is_certain], logits),
        slope=_slope(is_positive[~is_certain], logits),
        statistic=float(parts.sum()),
        df=df,
        p_value=float(scipy.special.chdtrc(df, parts.sum())) if df > 0 else np.nan,
        positive=label,
        left_out=int(is_certain.sum()),
        certain_and_wrong=int(np.sum(is_certain & (chances != is_positive))),
    )


def _intercept(is_positive: np.ndarray, logits: np.ndarray) -> float:
    """The shift of the logits after which as many rows are expected to be positive as are; NaN if there is none.

    A `glm` with an offset would hold its means away from 0 and 1, and so stop short where logits are extreme.
    """
    if is_positive.all() or not is_positive.any():
        return np.nan

    def log_of_excess(shift: float) -> float:
        above = scipy.special.log_expit(logits[~is_positive] + shift)
        below = scipy.special.log_expit(-logits[is_positive] - shift)
        return float(scipy.special.logsumexp(above) - scipy.special.logsumexp(below))

    # At one end every row is less likely than the observed share, and at the other more likely.
    centre = scipy.special.logit(is_positive.mean())
    return float(scipy.optimize.brentq(log_of_excess, centre - logits.max() - 1, centre - logits.min() + 1))


def _slope(is_positive: np.ndarray, logits: np.ndarray) -> float:
    """NaN where it has no finite estimate."""
    if is_positive.all() or not is_positive.any():
        return np.nan
    rows = RowBlocks(Columns.of_array(logits[:, None], intercept=True), is_positive.astype(float))
    optimum = fit_glm(Problem(rows.centred(), Family("binomial", "logit"), epsilon=1e-12), finds_separation=True)
    return float(optimum.solution.coefficients[-1]) if optimum.has_wald_error[-1] else np.nan

"""How good a classifier's probabilities are: the Brier score, precision against recall, and calibration.

Each compares the `truth`, a class for each row, with the probability of one class, which is called *positive*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, quoted
from statclf.evaluation.design_effects import corrected_chi_squared, effective_rows
from statclf.evaluation.pooled import KnowsTruth, probabilities_to_score, scored_groups
from statclf.evaluation.scores import level_position
from statclf.evaluation.swapped import naming_a_swap
from statclf.inference.test_result import p_value_text
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.inputs.additive_counts import Levels
from statclf.inputs.factors import as_class_vector, as_factor, labels_of, recoded
from statclf.inputs.foreign import are_lazy
from statclf.inputs.groups import positions_by_code
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import numeric_frame
from statclf.inputs.vectors import as_count, as_numbers, check_lengths
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Problem
from statclf.numerics.lowess import PooledRows
from statclf.printing.cells import are_classes
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import format_number, report_digits
from statclf.printing.vectors import named_vector_text

_TO_LEAVE_OUT = "To leave such rows out, give na_rm=True."


class _Outcomes(NamedTuple):
    """For each row that can be scored, whether it is positive and the probability given to that; and the class."""

    is_positive: np.ndarray
    probabilities: np.ndarray
    positive: str


def _positive_label(classes: pd.Categorical, positive: Scalar) -> str:
    """The label of the positive class: the user's, or else the second of two."""
    classes = classes.remove_unused_categories() if len(classes.categories) > 2 else classes
    labels = labels_of(classes.categories)
    # If only one of 0 and 1, or of FALSE and TRUE, occurs, the other class is still known.
    if labels in (["0"], ["1"], ["FALSE"], ["TRUE"]):
        labels = ["0", "1"] if labels[0].isdigit() else ["FALSE", "TRUE"]
    if len(labels) != 2 and (positive is None or len(labels) < 2):
        raise StatclfError(
            f"truth must have two classes, but has {len(labels)}: {quoted(labels)}. To set one class against the "
            "others, name it as positive. If one class is absent, make truth a factor with both levels."
        )
    return labels[1 if positive is None else level_position(positive, labels, "positive")]


def _positive_column(prob: pd.DataFrame, label: str) -> int:
    """The place of the positive class's column. A lone column serves unless it is labelled as another class."""
    columns = labels_of(prob.columns)
    if len(columns) == 1 and not are_classes(prob.columns):
        return 0
    return level_position(label, columns, "The positive class, among prob's columns,")


def _check_range(probabilities: np.ndarray) -> None:
    is_outside = (probabilities < 0) | (probabilities > 1)
    if is_outside.any():
        raise StatclfError(
            f"prob must hold probabilities from 0 to 1, but has {probabilities[is_outside][0]:g}. "
            'From a glm, get them with predict(fit, type="response").'
        )


def _outcomes(truth: VectorLike, prob: VectorLike | pd.DataFrame, positive: Scalar, na_rm: bool) -> _Outcomes:
    """Read and check the arguments that all the functions here share."""
    check_same_order({"truth": truth, "prob": prob})
    classes = as_factor(truth, "truth")
    label = _positive_label(classes, positive)
    if isinstance(prob, pd.DataFrame):
        prob = prob.iloc[:, _positive_column(prob, label)]
    probabilities = as_numbers(prob, "prob")
    check_lengths({"truth": len(classes), "prob": len(probabilities)})
    is_known = ~(classes.isna() | np.isnan(probabilities))
    if not is_known.all() and not as_flag(na_rm, "na_rm"):
        raise StatclfError(f"truth or prob is missing at position {is_known.argmin() + 1}. {_TO_LEAVE_OUT}")
    _check_range(probabilities)
    if not is_known.any():
        raise StatclfError("There are no rows to score.")
    return _Outcomes(recoded(classes, [label])[0][is_known] == 0, probabilities[is_known], label)


@public_function
def brier(
    prob: VectorLike | pd.DataFrame | KnowsTruth,
    *,
    truth: VectorLike | None = None,
    positive: Scalar = None,
    na_rm: bool = False,
) -> float:
    """The mean of (p − y)², where p is the probability of the `positive` class, by default the second.

    `prob` may also be the frame that `predict(type="prob")` gives, or a result of `cross_validate`, with no `truth`.

    R: none; nearest is `yardstick::brier_class`.

    >>> round(brier([0.1, 0.8, 0.6], truth=["No", "Yes", "No"]), 4)
    0.1367
    """
    classes, scores, positive = probabilities_to_score(prob, "brier", positive, truth=truth)
    if are_lazy(scores, classes):
        return _lazy_brier(scores, classes, positive, as_flag(na_rm, "na_rm"))
    with naming_a_swap(classes, scores, "brier(prob, truth=classes)"):
        is_positive, probabilities, _ = _outcomes(classes, scores, positive, na_rm)
    return float(np.mean((probabilities - is_positive) ** 2))


def _lazy_brier(prob: VectorLike | pd.DataFrame, truth: VectorLike, positive: Scalar, na_rm: bool) -> float:
    """The Brier score of Dask columns, in one pass over their partitions.

    Which class is positive is known only after the pass. So for each true class and each column of `prob`, it sums
    three things: the rows, their squared errors if the class is negative, and those if it is positive.
    """
    from statclf.dask.columns import total_beside

    def sums(prob: pd.Series | pd.DataFrame, truth: pd.Series) -> tuple[Levels, dict[str, np.ndarray]]:
        classes = as_class_vector(truth, "truth")
        probabilities = numeric_frame(prob, "prob", finite=False).to_numpy()
        levels = Levels.of_vector(classes, "truth")
        codes = np.where(np.isnan(probabilities).any(axis=1), -1, levels.codes_of(classes))
        if not na_rm and (codes < 0).any():
            raise StatclfError(f"truth or prob is missing in row {truth.index[codes.argmin()]}. {_TO_LEAVE_OUT}")
        _check_range(probabilities)
        sums_by_class = {}
        for code, label in enumerate(levels.labels):
            own = probabilities[codes == code]
            sums_by_class[label] = np.sum([np.ones_like(own), own**2, (1 - own) ** 2], axis=1)
        return levels, sums_by_class

    levels, by_class = total_beside({"prob": prob, "truth": truth}, sums)
    label = _positive_label(pd.Categorical.from_codes(np.flatnonzero(levels.counts), dtype=levels.dtype), positive)
    column = _positive_column(prob, label) if getattr(prob, "ndim", 1) > 1 else 0
    count = 0.0
    squared_errors = 0.0
    for name, class_sums in by_class.items():
        rows, if_negative, if_positive = class_sums[:, column]
        count += rows
        squared_errors += if_positive if name == label else if_negative
    if not count:
        raise StatclfError("There are no rows to score.")
    return float(squared_errors / count)


@frozen_dataclass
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
    truth: VectorLike | KnowsTruth,
    prob: VectorLike | pd.DataFrame | None = None,
    *,
    positive: Scalar = None,
    na_rm: bool = False,
) -> PrecisionRecall:
    """Precision against recall, for `prob`, the probability of the `positive` class: by default the second.

    `average_precision` is the sum of each step in recall times the precision there. Tied rows make one step.
    A result of `cross_validate` stands for both `truth` and `prob`.

    R: none; nearest is `yardstick::pr_curve`.

    >>> round(pr_curve(["No", "Yes", "No", "Yes"], [0.1, 0.8, 0.6, 0.4]).average_precision, 4)
    0.8333
    """
    classes, scores, positive = probabilities_to_score(truth, "pr_curve", positive, prob=prob)
    if isinstance(truth, KnowsTruth):
        truth._pooled("pr_curve").check_can_be_ranked("pr_curve")
    with naming_a_swap(classes, scores, "pr_curve(truth, prob)"):
        is_positive, probabilities, label = _outcomes(classes, scores, positive, na_rm)
    if not is_positive.any():
        raise StatclfError(f"truth has no row of the class {quoted([label])}, so it has no recall.")
    # Negating the probabilities puts the highest first.
    negated, places = np.unique(-probabilities, return_inverse=True)
    true_positives = np.cumsum(np.bincount(places, is_positive))
    precisions = true_positives / np.cumsum(np.bincount(places))
    recalls = true_positives / true_positives[-1]
    return PrecisionRecall(
        thresholds=-negated,
        precision=precisions,
        recall=recalls,
        average_precision=float(np.diff(recalls, prepend=0) @ precisions),
        prevalence=float(is_positive.mean()),
        positive=label,
    )


@frozen_dataclass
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
    df: float  # a whole number, unless the test allows for groups of rows
    p_value: float
    positive: str
    left_out: int
    certain_and_wrong: int
    _pooled_rows: PooledRows
    _effective_rows: np.ndarray  # of each bin: as many independent rows as would give its share as precisely
    _note_of_groups: str

    @property
    def smooth(self) -> pd.DataFrame:
        """The smooth line of the plot: the `observed` share of the class near each `probability`.

        It is `lowess` with no robust repeats, which would take every row of a rare class for an outlier.
        """
        probabilities, shares = self._pooled_rows.lowess()
        line = {"probability": probabilities, "observed": shares.clip(0, 1)}
        return pd.DataFrame(line, range(1, len(shares) + 1))

    def __repr__(self) -> str:
        digits = report_digits()
        intercept, slope, statistic, df = (
            format_number(each, digits) for each in (self.intercept, self.slope, self.statistic, self.df)
        )
        return (
            f"Calibration of P({self.positive}) on {self.table['rows'].sum():,} rows\n\n"
            f"{frame_text(self.table, digits)}\n\n"
            f"Intercept: {intercept} (ideally 0)   Slope: {slope} (ideally 1)\n{self._note()}"
            f"Hosmer-Lemeshow X-squared = {statistic}, df = {df}, p-value {p_value_text(self.p_value, digits)}"
            f"{self._note_of_groups}"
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
    truth: VectorLike | KnowsTruth,
    prob: VectorLike | pd.DataFrame | None = None,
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
    A result of `cross_validate` stands for both `truth` and `prob`. The test then allows for its groups and repeats.

    R: none; nearest are `rms::val.prob` and `ResourceSelection::hoslem.test`.

    >>> Default = data("Default")
    >>> fit = glm("default ~ balance", binomial, head(Default, 5000))
    >>> test = tail(Default, 5000)
    >>> round(calibration(test.default, predict(fit, test, type="response")).slope, 2)
    0.98
    """
    classes, scores, positive = probabilities_to_score(truth, "calibration", positive, prob=prob)
    with naming_a_swap(classes, scores, "calibration(truth, prob)"):
        is_positive, probabilities, label = _outcomes(classes, scores, positive, na_rm)
    bins = as_count(bins, "bins", 2, max(len(probabilities), 2))
    bin_of_row = _bin_numbers(probabilities, bins)
    sizes = np.bincount(bin_of_row)
    expected = np.bincount(bin_of_row, probabilities) / sizes
    observed = np.bincount(bin_of_row, is_positive) / sizes
    with np.errstate(all="ignore"):
        parts = np.where(observed == expected, 0, sizes * (observed - expected) ** 2 / (expected * (1 - expected)))
    statistic = float(parts.sum())
    df: float = len(sizes) - 2 * as_flag(in_sample, "in_sample")
    effective_sizes = sizes
    grouping = scored_groups(truth, "calibration")
    if grouping is not None:
        groups = grouping.groups
        statistic, df = corrected_chi_squared(statistic, df, is_positive - probabilities, bin_of_row, groups)
        rows_by_bin = positions_by_code(bin_of_row)
        effective_sizes = np.array([effective_rows(is_positive[rows], groups[rows]) for rows in rows_by_bin])
    is_certain = (probabilities == 0) | (probabilities == 1)
    logits = scipy.special.logit(probabilities[~is_certain])
    return Calibration(
        table=pd.DataFrame({"rows": sizes, "probability": expected, "observed": observed}, range(1, len(sizes) + 1)),
        intercept=_intercept(is_positive[~is_certain], logits),
        slope=_slope(is_positive[~is_certain], logits),
        statistic=statistic,
        df=df,
        p_value=float(scipy.special.chdtrc(df, statistic)) if df > 0 else np.nan,
        positive=label,
        left_out=int(is_certain.sum()),
        certain_and_wrong=int(np.sum(is_certain & (probabilities != is_positive))),
        _pooled_rows=PooledRows.of(probabilities, is_positive),
        _effective_rows=effective_sizes,
        _note_of_groups="" if grouping is None else f"\n{grouping.note}",
    )


def _bin_numbers(probabilities: np.ndarray, bins: int) -> np.ndarray:
    """Put the rows in bins of about equal count, numbered from 0. Ties may leave fewer bins than were asked for."""
    _, value_of_row, counts = np.unique(probabilities, return_inverse=True, return_counts=True)
    # A run of equal probabilities goes to the bin of its middle row.
    middle_ranks = np.cumsum(counts) - (counts + 1) // 2
    _, bin_of_value = np.unique(middle_ranks * bins // len(probabilities), return_inverse=True)
    return bin_of_value[value_of_row]


def _intercept(is_positive: np.ndarray, logits: np.ndarray) -> float:
    """The shift of the logits after which as many rows are expected to be positive as are; NaN if there is none.

    A `glm` with an offset would hold its means away from 0 and 1, and so stop short where logits are extreme.
    """
    if is_positive.all() or not is_positive.any():
        return np.nan

    def log_of_excess(shift: float) -> float:
        # The counts agree when Σ p over the negative rows equals Σ (1 − p) over the positive ones.
        above = scipy.special.log_expit(logits[~is_positive] + shift)
        below = scipy.special.log_expit(-logits[is_positive] - shift)
        return float(scipy.special.logsumexp(above) - scipy.special.logsumexp(below))

    # At one end every row is less likely than the observed share, and at the other more likely.
    centre = scipy.special.logit(is_positive.mean())
    return float(scipy.optimize.brentq(log_of_excess, centre - logits.max() - 1, centre - logits.min() + 1))


def _slope(is_positive: np.ndarray, logits: np.ndarray) -> float:
    """The slope of a logistic regression of the class on the logits, or NaN if it has no finite estimate."""
    from statclf.numerics.glm.irls import fit_glm

    if is_positive.all() or not is_positive.any():
        return np.nan
    rows = RowBlocks(Columns.of_array(logits[:, None], intercept=True), is_positive.astype(float))
    optimum = fit_glm(Problem(rows.centred(), Family("binomial", "logit"), epsilon=1e-12), finds_separation=True)
    return float(optimum.solution.coefficients[-1]) if optimum.has_wald_error[-1] else np.nan

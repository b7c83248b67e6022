"""Reading the response of `lm`, `glm` or `glm_nb` as numbers, and checking that they lie in the family's range.

A binomial response has three forms: two classes (a factor, text, logicals or 0/1), a proportion with its trials as the
weights, or `cbind(successes, failures)`. Each becomes a proportion of successes.

The checks must also work on the partitions of a Dask frame, so each one gathers a `FaultyRows`: the first row at
fault, or None.
"""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, warn
from statclf.formulas.frame import Frame, ModelFrame
from statclf.inputs.additive_counts import Distinct, FaultyRows, Levels
from statclf.inputs.doubtful_levels import why_levels_are_not_numbers
from statclf.inputs.precision import LONG_INTEGER
from statclf.internal import internal_dataclass
from statclf.models.core.classes import Classes, response_levels
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.glm.families import Family
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Constant
from statclf.rlang.values import Matrix, numbers

_LOGICALS = pd.Index([False, True])
_BITS = pd.Index([0, 1])
# A count that was computed, as a proportion times its trials is, may miss a whole number by this much, as in R.
_NEARLY_WHOLE = 1e-3
# Up to this many distinct whole numbers look more like the codes of classes than like counts.
_FEW_CODES = 10


@internal_dataclass()
class Response:
    """What a fit has learnt of its response, with which it can read that of any rows."""

    classes: Classes | None = None  # of a binomial response with two: the failure, then the success
    is_factor: bool = False  # whether the classes come as the levels of a factor, and not as 0 and 1

    def rows(self, frame: ModelFrame) -> RowBlocks:
        """Return the frame as the solvers take it, with the response as one number a row."""
        value = frame.response
        weights = frame.weights
        trials = None
        if self.classes is not None and self.is_factor:
            y = (self.classes.codes_in(frame) != 0).astype(float)
        elif isinstance(value, Matrix) and len(value.names) > 1:
            trials = value.values.sum(axis=1)
            y = value.values[:, 0] / np.where(trials > 0, trials, 1)
            weights = _trial_weights(frame)
        else:
            y = numbers(value)
        return RowBlocks(frame.columns(), y, weights, frame.offset, trials=trials)


def read_response(frame: Frame, family: Family) -> Response:
    """Find the form of the frame's response, and refuse it or warn if it does not suit the family."""
    contents = frame.response_contents
    label = frame.response_label
    has_trials = family.distribution.has_trials
    assert contents is not None
    if len(contents.names) > 1:
        if not has_trials or len(contents.names) != 2:
            raise StatclfError(
                f"The response {label} has {len(contents.names)} columns. It must have one, or be "
                "cbind(successes, failures) in a binomial model."
            )
        return _successes_and_failures(frame, family)
    if contents.levels is not None and contents.kind != "logical":
        if not has_trials:
            fault = why_levels_are_not_numbers(contents.levels.dtype.categories, contents.levels.counts)
            kind = "a factor" if contents.kind == "factor" else "text"
            raise StatclfError(
                f"The response {label} is {kind}, but a "
                f"{family.family} model needs numbers.{fault} For classes, use glm with family=binomial, or multinom."
            )
        return _factor_response(response_levels(frame), label)
    if has_trials:
        return _proportions(frame, family, _LOGICALS if contents.kind == "logical" else _BITS)
    if np.isfinite(family.distribution.mean_range).any():
        _check_range(frame, family)
    return Response()


def _check_range(frame: Frame, family: Family) -> None:
    """Check a response that must be positive, or not negative, and perhaps whole."""
    distribution = family.distribution
    needs_counts = distribution.is_discrete and not family.is_quasi
    # The frame may know the response's extremes already, and a sound response then needs no pass over the rows.
    known = frame.response_numbers
    if known:
        is_in_range = not distribution.is_outside_support(np.array([known.low, known.high])).any()
        if is_in_range and (known.are_whole or not needs_counts):
            return

    def faults(rows: ModelFrame) -> tuple[FaultyRows | None, FaultyRows | None]:
        y = numbers(rows.response)
        outside = _first_marked(distribution.is_outside_support(y), y, rows)
        fraction = _first_fraction(y, rows) if needs_counts else None
        return outside, fraction

    outside, fraction = frame.gather(faults)
    _refuse(outside, frame, f"{distribution.support_rule} for the {family.family} family.")
    _warn_unless_whole(fraction, frame, "counts, so its AIC is infinite. For other numbers, use quasipoisson")


def _proportions(frame: Frame, family: Family, levels: pd.Index) -> Response:
    """Read a binomial response of numbers or logicals. If all are 0 or 1, they are two classes with these `levels`."""
    # Nothing asks for the counts of these classes, which would cost a pass.
    two_classes = Classes(frame.response_label, levels, np.arange(2), np.empty(0))
    known = frame.response_numbers
    are_bits = levels is _LOGICALS or (known is not None and known.are_whole and 0 <= known.low <= known.high <= 1)
    if are_bits and frame.template.weights is None:
        return Response(two_classes)

    def faults(rows: ModelFrame) -> tuple[FaultyRows | None, FaultyRows | None, FaultyRows | None, int]:
        """Flag a value out of range, successes that are not whole, and a proportion; and count rows of many trials."""
        y = numbers(rows.response)
        proportion = _first_marked((y != 0) & (y != 1), y, rows)
        if not proportion and rows.weights is None:
            return None, None, None, 0
        trials = np.ones(len(y)) if rows.weights is None else rows.weights
        outside = _first_marked(family.distribution.is_outside_support(y), y, rows)
        return outside, _first_fraction(y * trials, rows), proportion, int(np.count_nonzero(trials > 1))

    outside, fraction, proportion, with_trials = frame.gather(faults)
    if outside:
        rule = f"{family.distribution.support_rule} for the {family.family} family."
        _refuse(outside, frame, rule + _advice_for_codes(frame))
    response = Response(None if proportion else two_classes)
    if family.is_quasi:
        return response
    if proportion and fraction and not with_trials:
        raise StatclfError(
            f"The response {frame.response_label} is a proportion ({proportion.value:g} in row {proportion.row}), "
            "but the model isn't told of how many trials, and the standard errors depend on that. Give the trials as "
            'weights, as in weights="n". If there are no trials, use family=quasibinomial.'
        )
    _warn_unless_whole(fraction, frame, "successes. Give the trials as weights, or use quasibinomial")
    return response


def _advice_for_codes(frame: Frame) -> str:
    """Return advice for a binomial response that is out of range, if its values look like the codes of classes."""
    label = frame.response_label
    values = np.asarray(frame.gather(lambda rows: Distinct.of(numbers(rows.response), _FEW_CODES + 1)).values)
    # As floats, two long integers may have become one value.
    if len(values) == 2 or (len(values) == 1 and abs(values[0]) >= LONG_INTEGER):
        return f" For two classes coded otherwise, use factor({label})."
    if 2 < len(values) <= _FEW_CODES and (values == np.round(values)).all():
        return (
            f" If it counts successes, write cbind(successes, failures). If it holds classes, "
            f"model I({label} != {values.min():.15g}), or use multinom."
        )
    return ""


def _factor_response(levels: Levels, label: str) -> Response:
    """Take the first level in use as the failure. Of only two levels that is the first, even if no row has it."""
    used = np.arange(2) if len(levels.counts) == 2 else np.flatnonzero(levels.counts)
    names = [levels.labels[place] for place in used]
    if len(used) < 2:
        raise StatclfError(f"The response {label} has only one level in the rows of the fit: {names[0]}.")
    if len(used) > 2:
        raise StatclfError(
            f"The response {label} has {len(used)} levels ({listing(map(repr, names))}), but a binomial model takes "
            f"two. To set one level against the rest, model I({label} != {deparse(Constant(names[0]))}). "
            "To model every level, use multinom."
        )
    classes = Classes(label, levels.dtype.categories, used, np.empty(0), bool(levels.dtype.ordered))
    return Response(classes, is_factor=True)


def _successes_and_failures(frame: Frame, family: Family) -> Response:
    """Check a response of the form `cbind(successes, failures)`."""

    def faults(rows: ModelFrame) -> tuple[FaultyRows | None, FaultyRows | None, int]:
        counts = _counts(rows)
        least = counts.min(axis=1)
        with_trials = int(np.count_nonzero(_trial_weights(rows)))
        return _first_marked(least < 0, least, rows), _first_fraction(counts, rows), with_trials

    negative, fraction, with_trials = frame.gather(faults)
    _refuse(negative, frame, "not have negative counts.")
    if not family.is_quasi:
        _warn_unless_whole(fraction, frame, "counts. For other numbers, use quasibinomial")
    if not with_trials:
        raise StatclfError(f"No rows are left: {frame.response_label} has no trials.")
    return Response()


def _counts(frame: ModelFrame) -> np.ndarray:
    assert isinstance(frame.response, Matrix)
    return frame.response.values


def _trial_weights(frame: ModelFrame) -> np.ndarray:
    """Return each row's trials times its weight."""
    trials = _counts(frame).sum(axis=1)
    return trials if frame.weights is None else trials * frame.weights


def _first_marked(is_marked: np.ndarray, y: np.ndarray, rows: ModelFrame) -> FaultyRows | None:
    """Flag the first of the marked rows, passing over any of weight zero, whose response plays no part."""
    if rows.weights is not None:
        is_marked = is_marked & (rows.weights > 0)
    return FaultyRows.of(is_marked, rows, y)


def _first_fraction(values: np.ndarray, rows: ModelFrame) -> FaultyRows | None:
    return FaultyRows.of(np.abs(values - np.round(values)) > _NEARLY_WHOLE, rows)


def _refuse(wrong: FaultyRows | None, frame: Frame, rule: str) -> None:
    if wrong:
        raise StatclfError(f"The response {frame.response_label} is {wrong.value:g} in row {wrong.row}. It must {rule}")


def _warn_unless_whole(fraction: FaultyRows | None, frame: Frame, what: str) -> None:
    if fraction:
        warn(f"The response {frame.response_label}, as in row {fraction.row}, gives non-integer {what}.")

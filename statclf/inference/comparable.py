"""Whether the likelihoods or deviances of several fits describe the same observations, so that they can be compared.

`anova` refuses fits for which they don't, and `AIC` and `kable` ask too. Fits in memory are compared row by row. For a
fit to a Dask frame, only the number of rows and two sums of the response can be compared.
"""

from collections.abc import Sequence
from functools import singledispatch
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import listing
from statclf.formulas.frame import ModelFrame
from statclf.inputs.matrices import dense
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import design_of, has_rows, level_of, rows_of
from statclf.models.core.levels import Predicts
from statclf.models.regression.family_estimate import HasFamily
from statclf.rlang.tree import names_in

# Two ways of computing one response, such as a proportion and cbind(successes, failures), may differ by rounding.
_SAME = 1e-10


class _Observations(NamedTuple):
    """The data whose probability a likelihood gives: the response in the rows of weight above zero."""

    labels: pd.Index
    values: np.ndarray  # the response, with one column or more
    weights: np.ndarray
    are_classes: bool  # whether the values are codes, which another fit may assign otherwise
    is_continuous: bool


def why_not_comparable(fits: Sequence[Fit], *, as_deviances: bool = False) -> str:
    """Return a message that says why these fits' likelihoods cannot be compared, or an empty one if they can.

    Deviances ask for more: the rows in one order, and the same weights even where those are precisions.
    """
    for number, fit in enumerate(fits[1:], 2):
        if fault := _difference(fits[0], fit, as_deviances):
            return f"Models 1 and {number} {fault}"
    return ""


def advice_for_gaps(fits: Sequence[Fit]) -> str:
    """Return advice on how to give fits the same rows.

    It names only the fits' own columns, since dropping rows for missing values in other columns would lose too many.
    """
    columns: dict[str, None] = {}
    for fit in fits:
        if _is_in_memory(fit) and design_of(fit).has_formula and rows_of(fit).omitted:
            columns |= dict.fromkeys(_columns_with_gaps(fit))
    if not columns:
        return "Fit all to the same rows."
    named = ", ".join(f'"{name}"' for name in columns)
    return f"{listing(columns)} has missing values: fit all to data.dropna(subset=[{named}])."


def _columns_with_gaps(fit: Fit) -> list[str]:
    """Name the columns of the data whose missing values have cost the fit some rows."""
    training = training_of(fit)
    frame = training.rows
    variables = dict(fit.terms.variables)
    if fit.terms.response is not None:
        variables[frame.response_label] = fit.terms.response
    for argument in ("weights", "offset"):
        if isinstance(training.arguments.get(argument), str):
            variables[argument] = training.replay.shown[argument]
    used = {name for label in frame.with_missing_values if label in variables for name in names_in(variables[label])}
    return [str(name) for name, column in training.data.items() if str(name) in used and column.isna().any()]


def _difference(first: Fit, second: Fit, as_deviances: bool) -> str:
    """Complete the sentence "Models 1 and 2 …" with what keeps two fits from being compared, if anything does."""
    different_rows = f"were fitted to different rows ({first.nobs()} and {second.nobs()})"
    if not (_is_in_memory(first) and _is_in_memory(second)):
        if not np.isclose(first.nobs(), second.nobs(), rtol=1e-12, atol=0):
            return f"{different_rows}. Fit all to the same rows."
        return "" if _have_same_totals(first, second) else _different_values(first, second)
    ours = _observations(level_of(first, Predicts, "AIC"), rows_of(first), as_deviances)
    theirs = _observations(level_of(second, Predicts, "AIC"), rows_of(second), as_deviances)
    has_same_length = len(ours.labels) == len(theirs.labels)
    is_same = has_same_length and _are_equal(ours, theirs)
    unshared = ours.labels.symmetric_difference(theirs.labels, sort=False)
    # Equal values may have other labels because a frame was relabelled, but not if both fits were made from one frame.
    if not has_same_length or (len(unshared) and (not is_same or _share_labels(first, second))):
        where = f": row {listing(unshared)} is in only one" if len(unshared) else ""
        return f"{different_rows}{where}. {advice_for_gaps([first, second])}"
    if not is_same and theirs.labels.is_unique and _are_equal(ours, _in_order(theirs, ours.labels)):
        return "have their rows in different orders. Fit all to one frame." if as_deviances else ""
    if not is_same:
        return _different_values(first, second)
    if (ours.are_classes and theirs.is_continuous) or (theirs.are_classes and ours.is_continuous):
        return "cannot be compared, since one takes the response as classes and the other as a measurement."
    return ""


def _different_values(first: Fit, second: Fit) -> str:
    return (
        f"differ in their response ({_response_name(first)} and {_response_name(second)}), its rows or its weights, so "
        "they cannot be compared. Fit all to one response, in the same rows."
    )


def _is_in_memory(fit: Fit) -> bool:
    return has_rows(fit) and isinstance(training_of(fit).frame, ModelFrame)


def _response_name(fit: Fit) -> str:
    """Name the response. A model with none, such as a mixture, gives the likelihood of its columns."""
    return design_of(fit).response_label or listing(design_of(fit).predictor_names)


def _share_labels(first: Fit, second: Fit) -> bool:
    """Say whether the two fits were given data with the same row labels, as they are if it was one frame."""
    have_formulas = design_of(first).has_formula and design_of(second).has_formula
    return have_formulas and training_of(first).data.index.equals(training_of(second).data.index)


@singledispatch
def _observations(estimate: Predicts, rows: ModelFrame, as_deviances: bool) -> _Observations:
    """Return what the fit's likelihood describes: the classes of its rows or, with no response, their columns."""
    if rows.response is None:
        x = dense(rows.features(), "x")[:, np.argsort(rows.design.predictor_names)]
        return _Observations(rows.labels, x, np.ones(len(x)), are_classes=False, is_continuous=True)
    weights = estimate.weights(rows)
    is_used = weights > 0
    values = estimate.observed(rows)[is_used]
    are_classes = values.ndim == 1  # Counts by class have a column for each.
    return _Observations(rows.labels[is_used], values, weights[is_used], are_classes, is_continuous=False)


@_observations.register
def _observations_of_family(estimate: HasFamily, rows: ModelFrame, as_deviances: bool) -> _Observations:
    """The family says whether the response is classes, counts or measurements."""
    labels, values, weights, _, _ = _observations.dispatch(Predicts)(estimate, rows, as_deviances)
    distribution = estimate.family.distribution
    # A precision is part of the model, so likelihoods with different ones are still those of the same observations.
    if distribution.has_constant_variance and not as_deviances:
        weights = np.ones(len(weights))
    are_classes = distribution.has_trials and bool(np.isin(values, (0, 1)).all()) and not as_deviances
    return _Observations(labels, values, weights, are_classes, is_continuous=not distribution.is_discrete)


def _in_order(observations: _Observations, labels: pd.Index) -> _Observations:
    """Rearrange the observations so that their row labels come in this order."""
    order = observations.labels.get_indexer(labels)
    return observations._replace(labels=labels, values=observations.values[order], weights=observations.weights[order])


def _are_equal(ours: _Observations, theirs: _Observations) -> bool:
    if ours.values.shape != theirs.values.shape or not np.allclose(ours.weights, theirs.weights, _SAME, 0):
        return False
    if ours.are_classes and theirs.are_classes:
        # Numbering the classes in their order of appearance undoes any difference in how the fits coded them.
        return np.array_equal(pd.factorize(ours.values)[0], pd.factorize(theirs.values)[0])
    return np.allclose(ours.values, theirs.values, _SAME, 0)


def _have_same_totals(first: Fit, second: Fit) -> bool:
    """Compare two sums of the response, since the rows of Dask frames cannot be set side by side."""

    def sums(fit: Fit) -> np.ndarray:
        estimate = level_of(fit, Predicts, "AIC")

        def of_rows(rows: ModelFrame) -> np.ndarray:
            y = estimate.observed(rows)[estimate.weights(rows) > 0].astype(float)
            # Of counts by class, the last of two is what a binomial model sees.
            if y.ndim > 1:
                y = y[:, -1]
            return np.array([np.sum(np.abs(y)), np.sum(y**2)])

        return training_of(fit).frame.gather(of_rows)

    if not all(has_rows(fit) and design_of(fit).terms.response for fit in (first, second)):
        return _response_name(first) == _response_name(second)
    return np.allclose(sums(first), sums(second), _SAME, 0)

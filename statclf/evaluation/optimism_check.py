"""Check the result of Harrell's bootstrap against cross-validation, since it is too kind to a model that memorises.

The bootstrap tests each resample's model on the original rows, of which that model has seen 63%. This is sound if one
row has little say in its own prediction, as in a regression. But one nearest neighbour gets all those rows right
whatever the data, so on pure noise its corrected error is 0.18, where the truth is 0.5 (Efron and Tibshirani 1997).
Cross-validation tests on unseen rows alone, so it is noisier but cannot be fooled in this way.
"""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings, warn
from statclf.evaluation.cross_validation import sign_of_loss
from statclf.evaluation.held_out import held_out
from statclf.evaluation.refits import Predictions
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.resampled_fits import Procedure, ResampledScores
from statclf.evaluation.splits import Split
from statclf.numerics.folds import grouped_folds, random_folds
from statclf.random import sample_positions, stream_from, stream_state

# Cross-validation is clearly worse if it is so by this many standard errors. The two estimates come from the same rows,
# so chance alone seldom parts them by as much as one, which is enough to warn of a model that makes no mistakes.
_CLEARLY = 2
_DRAWS = 20  # These give a standard error to about a sixth of itself.


def check_against_folds(procedure: Procedure, found: ResampledScores) -> list[str]:
    """Refuse or warn of any corrected score that is clearly too good, and return the remarks for the printout."""
    try:
        # The check is no part of the estimate, so it leaves the random stream where it was, and its fits do not warn.
        with stream_from(stream_state()), holding_warnings():
            signs = [sign_of_loss(metric, procedure.refits) for metric in procedure.metrics]
            validated = _cross_validated(procedure)
    except StatclfError as error:
        warn(f"The corrected score could not be checked against cross-validation, and may be too good. {error}")
        return ["not checked against cross-validation, which failed"]
    notes = []
    for metric, sign, (score, standard_error, by_chance) in zip(procedure.metrics, signs, validated, strict=True):
        corrected = found.corrected[metric.name]
        # Cross-validation of a useless model often scores below chance, which is its own fault and not the bootstrap's.
        shortfall = np.fmin(sign * (score - corrected), sign * (by_chance - corrected))
        error_of_gap = _error_of_gap(standard_error, found.replicates[metric.name])
        is_clear = shortfall > _CLEARLY * error_of_gap
        figures = (
            f"Its corrected {metric.label} is {corrected:.3g}, but cross-validation gives {score:.3g}, with a standard "
            f"error of {standard_error:.2g}. Use cross_validate."
        )
        if found.fits_perfectly and is_clear:
            raise StatclfError(f"The bootstrap cannot correct this model, which fits its rows perfectly. {figures}")
        if is_clear or (found.fits_perfectly and shortfall > error_of_gap):
            warn(f"This model follows its own rows so closely that the bootstrap is too kind to it. {figures}")
            notes.append(f"the corrected {metric.label} is too good: cross-validation gives {score:.3g}")
    return notes


def _error_of_gap(standard_error: float, replicates: pd.Series) -> float:
    """The standard error of the gap between the two estimates, which is larger if the resamples are few.

    That of cross-validation is zero if, say, it finds no row of a rare class. The replicates' spread then stands in.
    """
    spread = np.fmax(standard_error, replicates.std())
    return float(spread * np.sqrt(1 + 1 / len(replicates)))


def _cross_validated(procedure: Procedure) -> np.ndarray:
    """For each metric: the score of the held-out predictions, its standard error, and their score once shuffled.

    The predictions are scored together, as the bootstrap's are, since a small fold may leave a metric undefined.
    """
    refits = procedure.refits
    splits = [_split(procedure)]
    [found] = held_out(refits, splits, RepeatedWarnings(), lambda count: None, procedure.select, "", procedure.cutoff)
    every_row = np.arange(len(refits))
    [score] = procedure.scores(found, every_row)
    on_resamples = [procedure.scores(found, procedure.resample())[0] for _ in range(_DRAWS)]
    by_chance = [procedure.scores(_shuffled(found), every_row)[0] for _ in range(_DRAWS)]
    return np.column_stack([score, pd.DataFrame(on_resamples).std(), pd.DataFrame(by_chance).mean()])


def _shuffled(found: Predictions) -> Predictions:
    """The same predictions, each given to a random row."""
    order = sample_positions(len(found.predicted), len(found.predicted))
    return Predictions._make(None if values is None else values[order] for values in found)


def _split(procedure: Procedure) -> Split:
    """Ten folds that keep any groups whole, and spread the classes evenly.

    Folds with unequal shares of a class would bias scores that are pooled, so there are fewer folds if that
    is needed for each to hold two classes.
    """
    refits = procedure.refits
    units = np.arange(len(refits)) if refits.groups is None else refits.groups
    count = 10
    strata = None
    if refits.has_classes:
        strata = refits.truth.array.codes
        units_by_class = pd.Series(units).groupby(strata).nunique()
        count = int(np.clip(units_by_class.nlargest(2).min(), 2, count))
    count = min(count, len(procedure.members))
    if refits.groups is None:
        return Split.of_labels(random_folds(len(refits), count, strata) + 1)
    return Split.of_labels(grouped_folds(units, count, strata) + 1)

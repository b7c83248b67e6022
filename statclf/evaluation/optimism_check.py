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
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.resampled_fits import Procedure, ResampledScores
from statclf.evaluation.splits import Split
from statclf.numerics.folds import grouped_folds, random_folds
from statclf.random import stream_from, stream_state

# Cross-validation is clearly worse if it is so by this many standard errors. The two estimates come from the same rows,
# so chance alone seldom parts them by as much as one.
_CLEARLY = 2
_DRAWS_FOR_ERROR = 30  # These give a standard error to about an eighth of itself.


def check_against_folds(procedure: Procedure, found: ResampledScores, corrected: pd.Series) -> list[str]:
    """Refuse or warn of any corrected score that is clearly too good, and return the remarks for the printout."""
    # The check is no part of the estimate, so it leaves the random stream where it was, and its fits do not warn.
    with stream_from(stream_state()), holding_warnings():
        signs = np.array([sign_of_loss(metric, procedure.refits) for metric in procedure.metrics])
        try:
            validated, errors = _cross_validated(procedure)
        except StatclfError as error:
            warn_later = f"The corrected score could not be checked against cross-validation. {error}"
            validated = None
    if validated is None:
        warn(warn_later)
        return ["not checked against cross-validation, which failed"]
    replicates = found.on_resample - found.on_data
    errors_of_gap = np.hypot(errors, replicates.sem().fillna(np.inf))
    shortfalls = signs * (validated - corrected)
    # Only a model that fits any rows perfectly has the same score on every resample as on the data.
    interpolates = (found.on_resample == found.apparent).all() & (replicates != 0).any() & (len(replicates) >= 10)
    notes = []
    for place, metric in enumerate(procedure.metrics):
        is_clear = shortfalls.iloc[place] > _CLEARLY * errors_of_gap.iloc[place]
        figures = (
            f"Its corrected {metric.label} is {corrected.iloc[place]:.3g}, but cross-validation gives "
            f"{validated[place]:.3g}, with a standard error of {errors[place]:.2g}. Use cross_validate."
        )
        if interpolates.iloc[place] and is_clear:
            raise StatclfError(f"This model fits any rows perfectly, so the bootstrap cannot correct it. {figures}")
        if is_clear or (interpolates.iloc[place] and shortfalls.iloc[place] > 0):
            warn(f"This model follows its own rows so closely that the bootstrap is too kind to it. {figures}")
            notes.append(f"the corrected {metric.label} is too good: cross-validation gives {validated[place]:.3g}")
    return notes


def _cross_validated(procedure: Procedure) -> tuple[np.ndarray, np.ndarray]:
    """Each metric's score of the held-out predictions, and its standard error.

    The predictions are scored together, as the bootstrap's are, since a small fold may leave a metric undefined.
    """
    refits = procedure.refits
    splits = [_split(procedure)]
    [found] = held_out(refits, splits, RepeatedWarnings(), lambda count: None, procedure.select, "", procedure.cutoff)
    resamples = [procedure.resample() for _ in range(_DRAWS_FOR_ERROR)]
    scores = procedure.scores(found, np.arange(len(refits)), *resamples)
    return scores[0], pd.DataFrame(scores[1:]).std().to_numpy()


def _split(procedure: Procedure) -> Split:
    """Ten folds that keep any groups whole, and spread the classes evenly.

    Folds with unequal shares of a class would bias scores that are pooled, so a rare class makes the folds fewer.
    """
    refits = procedure.refits
    units = np.arange(len(refits)) if refits.groups is None else refits.groups
    count = 10
    strata = None
    if refits.has_classes:
        strata = refits.truth.array.codes
        units_of_rarest = pd.Series(units).groupby(strata).nunique().min()
        count = int(np.clip(units_of_rarest, 5, count))
    count = min(count, len(procedure.members))
    if refits.groups is None:
        return Split.of_labels(random_folds(len(refits), count, strata) + 1)
    return Split.of_labels(grouped_folds(units, count, strata) + 1)

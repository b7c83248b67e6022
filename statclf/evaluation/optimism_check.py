"""Tell when Harrell's bootstrap is too kind to a model, from the scores of its own resamples.

The bootstrap tests each resample's model on the original rows, of which that model has seen 63%. This is sound if one
row has little say in its own prediction, as in a regression. But one nearest neighbour gets all those rows right
whatever the data, so on pure noise its corrected error is 0.18, where the truth is 0.5 (Efron and Tibshirani 1997).

The other rows are *out of the bag*. The score on those alone cannot be fooled in this way, though it is too harsh,
since each model has learnt from fewer rows. So the check measures the *flattery*: how much better the resamples' models
score on all the rows than out of the bag. Its unit is the distance from a score by chance to a perfect score.
"""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, warn
from statclf.evaluation.refits import Predictions
from statclf.evaluation.resampled_fits import Procedure, ResampledScores
from statclf.models.core.interface import level_of
from statclf.models.core.levels import GivesMeans
from statclf.random import sample_positions, stream_from, stream_state

# In simulations, the flattery of regressions with twenty rows to a column is near 0.1 at most. That of models whose
# corrected score is too good by a tenth of the unit, such as three nearest neighbours, is seldom below this limit.
_MOST_FLATTERY = 0.2
# A model that makes no mistake on its own rows is charged only 37% of those out of the bag, so any that show matter.
_MOST_FLATTERY_IF_PERFECT = 0.01
_SHUFFLES = 20  # These give the score by chance to a few hundredths of the unit, even for 50 rows.


def doubts_about(procedure: Procedure, found: ResampledScores) -> list[str]:
    """Refuse or warn of any corrected score that may be much too good, and return the remarks for the printout."""
    perfect, by_chance = _perfect_and_chance_scores(procedure, found.own)
    unit = (by_chance - perfect).replace(0, np.nan)
    by_resample = (found.on_unseen - found.on_data) / unit
    # The standard errors keep the luck of a few resamples from raising an alarm.
    flattery = by_resample.mean() - 2 * by_resample.sem().fillna(0)
    beats_chance = (found.corrected - perfect) / unit < 1
    notes = []
    for metric in procedure.metrics:
        name = metric.name
        if not beats_chance[name]:
            continue  # Such a score misleads nobody.
        corrected = found.corrected[name]
        unseen = found.out_of_bag[name]
        figures = (
            f"Its corrected {metric.label} is {corrected:.3g}, but on the rows that a resample left out it is "
            f"{unseen:.3g}. Use cross_validate."
        )
        if found.fits_perfectly and flattery[name] > _MOST_FLATTERY:
            raise StatclfError(f"The bootstrap cannot correct this model, which fits its rows perfectly. {figures}")
        if flattery[name] > (_MOST_FLATTERY_IF_PERFECT if found.fits_perfectly else _MOST_FLATTERY):
            warn(f"This model follows its own rows so closely that the bootstrap may be too kind to it. {figures}")
            notes.append(f"the corrected {metric.label} may be too good: on new rows it may be as bad as {unseen:.3g}")
    return notes


def _perfect_and_chance_scores(procedure: Procedure, own: Predictions) -> tuple[pd.Series, pd.Series]:
    """By each metric: the score of perfect predictions, and that of the model's `own` when dealt to random rows."""
    every_row = np.arange(len(procedure.refits))
    names = [metric.name for metric in procedure.metrics]
    # The check is no part of the estimate, so it leaves the random stream where it was.
    with stream_from(stream_state()):
        perfect = procedure.scores_if_defined(_perfect(procedure), every_row)
        by_chance = [procedure.scores_if_defined(_shuffled(procedure, own), every_row) for _ in range(_SHUFFLES)]
    return pd.Series(perfect, names), pd.DataFrame(by_chance, columns=names).mean()


def _perfect(procedure: Procedure) -> Predictions:
    """Predictions that are all right, and for classes also certain."""
    truth = procedure.refits.truth
    if not procedure.refits.has_classes:
        return Predictions(truth.to_numpy(), None, np.zeros(len(truth)))
    codes = truth.array.codes
    return Predictions(codes.astype(float), np.eye(len(truth.array.categories))[codes])


def _shuffled(procedure: Procedure, found: Predictions) -> Predictions:
    """The same predictions, each given to a random row."""
    refits = procedure.refits
    order = sample_positions(len(refits), len(refits))
    predicted = found.predicted[order]
    if refits.has_classes:
        return Predictions(predicted, None if found.probabilities is None else found.probabilities[order])
    estimate = level_of(refits.fit, GivesMeans, "optimism")
    return Predictions(predicted, None, refits.deviances(estimate, predicted, np.arange(len(refits))))

"""What `predict` gives by default for a model of normal classes: R's list of classes and posterior probabilities."""

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.formulas.frame import ModelFrame
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.fit import CLASSIFIER_TYPES
from statclf.models.core.record import HoldsClasses, PrintsAsList, Record


@frozen_dataclass
class Posterior(HoldsClasses, PrintsAsList, Record):
    """The most probable class of each row, and each group's posterior probability."""

    class_: pd.Series
    posterior: pd.DataFrame


@in_r.register
def _posterior_in_r(prediction: Posterior) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(prediction, "list", "class posterior x", has={"x": hasattr(prediction, "x")}, is_data=True)


def labelled_posterior(
    probabilities: np.ndarray, classes: Classes, rows: ModelFrame, *, like_r: bool = False
) -> Posterior:
    """Label the probabilities of some rows, and give each row its most probable class, or that of the model's cutoff.

    A tie goes to the first of the tied classes. With `like_r`, a near tie is drawn at random, as in R.
    """
    codes = classes.chosen(probabilities, draws_ties=like_r)
    return Posterior(class_=classes.labelled(codes, rows), posterior=rows.labelled(probabilities, classes.group_axis))


def classifier_type(type: str | None) -> str:
    """Check the `type` argument of `predict`. The result is "class" or "prob", or "list" for the default."""
    if type is None:
        return "list"
    if type in ("response", "raw", "probs", "posterior"):
        raise StatclfError(f'There is no type="{type}" here. For each class\'s probability, write type="prob".')
    return one_of(type, "type", CLASSIFIER_TYPES)

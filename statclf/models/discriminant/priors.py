"""The prior probabilities of the classes, as a user gives them or as the data suggests.

The levels of a response are all its possible classes. Its groups are the levels that have rows in the fit.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, quoted
from statclf.inputs.accepted import PerLabel
from statclf.inputs.labels import by_label
from statclf.inputs.vectors import as_numbers
from statclf.models.core.classes import Classes


def as_prior(given: PerLabel | None, classes: Classes) -> np.ndarray:
    """The prior probability of each group, which by default is its share of the rows.

    `given` has a probability for every level or for every group. The probability of a level without rows is shared out
    among the groups, in proportion to their own.
    """
    if given is None:
        return classes.counts / classes.counts.sum()
    prior = as_numbers(_in_level_order(given, classes), "prior")
    if len(prior) not in (len(classes.lev), len(classes.groups)):
        raise StatclfError(
            f"prior has {len(prior)} values, but {classes.name} has {len(classes.lev)} levels: {quoted(classes.lev)}."
        )
    if not (prior >= 0).all() or round(prior.sum(), 5) != 1:
        raise StatclfError(f"prior must be probabilities that add to 1, not {listing(f'{p:g}' for p in prior)}.")
    if len(prior) == len(classes.groups):
        return prior.copy()
    of_groups = prior[classes.present]
    if not of_groups.any():
        raise StatclfError(f"prior gives no probability to any group that has rows ({quoted(classes.groups)}).")
    return of_groups / of_groups.sum()


def _in_level_order(prior: PerLabel, classes: Classes) -> object:
    """Arrange a Series or a dict by its labels, which may leave out the levels that have no rows."""
    if not isinstance(prior, pd.Series | Mapping):
        return prior
    labels = classes.lev if len(prior) >= len(classes.lev) else classes.groups
    return by_label(prior, labels, "prior", "level")

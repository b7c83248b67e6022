"""Labelling the fields of a fit by class, in the classes' own type.

A saved file may hold the labels of a table as text, although the classes are numbers or booleans. Each fit therefore
labels its tables afresh when it is made, so that `fit.means.loc[1]` works after loading as it did before saving.
"""

from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit


def label_by_class(fit: Fit, classes: Classes, *field_names: str) -> None:
    """Replace the row labels, or the keys, of these fields by the groups. Call it only from `__post_init__`."""
    for name in field_names:
        value = getattr(fit, name)
        if isinstance(value, dict):
            labelled = dict(zip(classes.group_axis, value.values(), strict=True))
        else:
            labelled = value.set_axis(classes.group_axis)
        object.__setattr__(fit, name, labelled)  # A fit is frozen, so plain assignment is refused.

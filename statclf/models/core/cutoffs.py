"""Giving a classifier a cutoff of its own, by which it classes rows unless a call gives another.

The cutoff is always about the second of two groups, which is predicted where its probability is above the cutoff. It is
kept in the estimate's `Classes`, where everything that turns probabilities into classes finds it.
"""

from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError
from statclf.models.core.fit import as_cutoff
from statclf.models.core.interface import SomeFit, kind_of_result
from statclf.models.core.levels import GivesMeans, Predicts


def with_cutoff(fit: SomeFit, cutoff: float) -> SomeFit:
    """Return a copy of a fit that classes by this cutoff. Refuse a fit that has no probabilities of two classes."""
    changed = with_saved_cutoff(fit, cutoff)
    figures = dict(fit._figures)
    if changed.cutoff != fit.cutoff:
        # A loaded model keeps its training errors, which hold only at the cutoff that it was saved with.
        figures.pop("training_errors", None)
    return replace(changed, _figures=figures)


def with_saved_cutoff(fit: SomeFit, cutoff: float) -> SomeFit:
    """As `with_cutoff`, for a model that is being loaded, whose figures were computed at this cutoff."""
    estimate = fit._estimate
    if not isinstance(estimate, Predicts) or estimate.classes is None:
        raise StatclfError(f"cutoff needs a classifier, but {kind_of_result(fit)} predicts no classes.")
    if not isinstance(estimate, GivesMeans):
        raise StatclfError(f"cutoff needs class probabilities, which {kind_of_result(fit)} does not give.")
    if isinstance(cutoff, bool | np.bool_):
        raise StatclfError(f"cutoff must be a probability, not {cutoff}.")
    classes = replace(estimate.classes, cutoff=as_cutoff(cutoff, estimate.classes.groups))
    return replace(fit, _estimate=estimate.with_classes(classes))

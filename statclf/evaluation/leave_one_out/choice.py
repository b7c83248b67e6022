"""The one place that decides how leave-one-out is done, for `cross_validate`, `cv_glm` and `select_features`."""

from collections.abc import Callable, Mapping
from functools import singledispatch

import numpy as np

from statclf.evaluation.dependence import Dependence
from statclf.evaluation.leave_one_out.shortcut import Shortcut
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.core.interface import estimate_of
from statclf.models.core.levels import Estimate, GivesMeans
from statclf.models.regression.estimates import GlmEstimate


def shortcut_for(refits: Refits, split: Split) -> Shortcut:
    """The quickest way to the fit of each fold. Only leave-one-out has any but refitting."""
    is_leave_one_out = split.is_leave_one_out and refits.search is None
    found = _shortcut_of(estimate_of(refits.fit), refits) if is_leave_one_out else None
    return found or Shortcut(len(refits))


@singledispatch
def _shortcut_of(estimate: Estimate, refits: Refits) -> Shortcut | None:
    return None


@_shortcut_of.register
def _of_a_regression(estimate: GlmEstimate, refits: Refits) -> Shortcut | None:
    from statclf.evaluation.leave_one_out.glm import GlmShortcut
    from statclf.evaluation.leave_one_out.linear import LinearShortcut

    return LinearShortcut.of(refits) if estimate.family.is_linear else GlmShortcut.of(refits)


@internal_dataclass(eq=False)
class _KnownMeans(Shortcut):
    means: np.ndarray

    def held_out_means(self, advance: Callable[[int], None]) -> np.ndarray:
        is_known = ~np.isnan(self.means.reshape(self.count, -1)).any(axis=1)
        advance(int(is_known.sum()))
        return self.means


@_shortcut_of.register
def _of_any_model(estimate: GivesMeans, refits: Refits) -> Shortcut | None:
    """A model such as `lda` may itself know what it would predict without each row."""
    means = own_left_out_means(estimate, refits, estimate.left_out_means)
    return None if means is None else _KnownMeans(len(refits), means)


def own_left_out_means(
    estimate: GivesMeans, refits: Refits, primitive: Callable[[ModelFrame, Mapping[str, object]], np.ndarray | None]
) -> np.ndarray | None:
    """What a `primitive` such as `left_out_means` answers, if that is what refits would give. NaN is no answer."""
    rows = refits.training.rows
    if refits.formula is not None or not _keeps_its_columns(estimate, rows):
        return None
    means = primitive(rows, refits.training.arguments)
    if means is None or estimate.classes is None:
        return means
    # Without its only row a class is absent, which a refit reports.
    is_alone = estimate.classes.counts[estimate.classes.codes_in(rows)] == 1
    return np.where(is_alone[:, None], np.nan, means)


def _keeps_its_columns(estimate: GivesMeans, rows: ModelFrame) -> bool:
    """Whether the formula makes the same columns without any one row, or columns that the model can't tell apart."""
    design = rows.design
    if not design.has_formula:
        return True
    factors = [rows.variables[label] for label, coding in design.codings.items() if coding.is_factor]
    if any(np.bincount(codes).min() < 2 for codes in factors):
        return False
    dependence = Dependence(design)
    if all(dependence.is_rowwise(design.terms.variables[label]) for label in design.terms.predictors):
        return True
    return estimate.ignores_linear_maps and dependence.spans_the_same_space()

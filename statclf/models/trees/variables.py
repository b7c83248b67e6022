"""How a tree reads its data.

Other models turn their predictors into a matrix with dummies. A tree splits on one variable at a time, so a factor
stays one variable. A logical one is the numbers 0 and 1, and a matrix such as `poly(x, 2)` gives a variable for each of
its columns.
"""

from typing import NamedTuple, Unpack

import numpy as np

from statclf.errors import StatclfError, UnsupportedError, listing
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.options import FrameOptions
from statclf.inputs.accepted import FrameLike
from statclf.inputs.foreign import refuse_dask
from statclf.models.core.classes import has_counts, refuse_offset, weights_of
from statclf.models.core.predictors import with_lone_levels_coded
from statclf.numerics.trees.rules import MAX_SUBSET_LEVELS, Predictors
from statclf.rlang.tree import Name

# The square of a sum of numbers of this size, or of its inverse, is still well within the range of floats.
_MOST_EXTREME = 1e140


class TreeVariable(NamedTuple):
    """One variable on which a tree can split."""

    name: str
    levels: tuple[str, ...] | None = None  # None for numbers
    is_ordered: bool = False


def tree_frame(
    model: str, formula: object, data: FrameLike | None, *, keeps_gaps: bool, **options: Unpack[FrameOptions]
) -> ModelFrame:
    """The model frame of a call to the function named `model`. With `keeps_gaps`, a row may lack predictors.

    As in R, a factor keeps the levels that no row has. A new row with such a level is one that no split can decide.
    """
    refuse_dask(data, "data")
    frame = model_frame(formula, data, keeps_missing_predictors=keeps_gaps, keeps_unused_levels=True, **options)
    refuse_offset(frame, model)
    if has_counts(frame):
        raise StatclfError(f"The response {frame.response_label} has several columns. {model} predicts one.")
    interactions = [":".join(product) for product in frame.design.terms.products if len(product) > 1]
    if interactions:
        raise StatclfError(
            f"A tree finds interactions by itself, so its formula takes none: {listing(interactions)}. "
            "Join the variables with +."
        )
    if not weights_of(frame).any():
        raise StatclfError("All the weights are zero, so there is nothing to grow a tree from.")
    if isinstance(frame.response, np.ndarray):
        _check_scale(frame.response, frame.response_label)
    return with_lone_levels_coded(frame)


def _check_scale(response: np.ndarray, name: str) -> None:
    """Refuse numbers whose sums of squares would overflow or vanish, which would leave the root unsplit."""
    largest = float(np.abs(response[np.isfinite(response)]).max(initial=0))
    if largest > _MOST_EXTREME or 0 < largest < 1 / _MOST_EXTREME:
        raise StatclfError(f"{name} has values of about {largest:.1g}, too extreme to be squared. Rescale it.")


def variables_of(design: Design, separator: str = "") -> list[TreeVariable]:
    """The variables in the order of the formula. `separator` stands between a matrix's label and its columns' names."""
    variables = []
    for label, coding in design.codings.items():
        expression = design.terms.variables[label]
        name = expression.name if isinstance(expression, Name) else label  # The label of a name may be in backticks.
        if coding.kind == "factor":
            variables.append(TreeVariable(name, coding.names, coding.is_ordered))
        elif coding.kind == "logical" or len(coding.names) == 1:
            variables.append(TreeVariable(name))
        else:
            variables += [TreeVariable(name + separator + column) for column in coding.names]
    return variables


def values_of(rows: ModelFrame) -> np.ndarray:
    """A row for each of the `variables_of` the design, and a column for each case. A gap is NaN."""
    parts = [np.empty((0, len(rows)))]
    for label, coding in rows.design.codings.items():
        values = rows.variables[label]
        parts.append(np.where(values < 0, np.nan, values)[None] if coding.is_factor else values.T)
    # The grower reads one variable at a time, so each must lie together in memory.
    return np.concatenate(parts, out=np.empty((sum(map(len, parts)), len(rows))))


def predictors_of(rows: ModelFrame, *, cuts_ordered: bool, tries_every_subset: bool) -> Predictors:
    """The rows as the grower takes them. With `cuts_ordered`, an ordered factor is split like a number.

    `tries_every_subset` says that the response has three or more classes, which limits the levels of a factor.
    """
    variables = variables_of(rows.design)
    values = values_of(rows)
    levels = np.zeros(len(variables), np.intp)
    for place, variable in enumerate(variables):
        if variable.levels is None or (variable.is_ordered and cuts_ordered):
            continue
        levels[place] = len(variable.levels)
        if tries_every_subset and len(variable.levels) > MAX_SUBSET_LEVELS:
            _check_levels_in_use(variable.name, values[place])
    return Predictors(values, levels)


def _check_levels_in_use(name: str, codes: np.ndarray) -> None:
    count = len(np.unique(codes[codes >= 0]))
    if count > MAX_SUBSET_LEVELS:
        raise UnsupportedError(
            f"{name} has {count} levels. With three or more classes a tree must try every subset of them, so the "
            f"limit is {MAX_SUBSET_LEVELS}. Merge some levels, or leave {name} out."
        )

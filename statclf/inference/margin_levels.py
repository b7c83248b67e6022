"""Which variables of a margin have levels to compare, and which are numbers that vary freely.

Factors, text and logical columns have levels. So does a number that is only ever 0 or 1, and one with few values that
the formula makes groups of, as in `factor(cyl)`. Levels come from the rows of the fit, since new rows may lack some.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, suggestion
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inference.margin_rows import AveragedRows
from statclf.inputs.accepted import Array
from statclf.inputs.additive_counts import Levels
from statclf.inputs.vectors import as_vector, kind_of
from statclf.models.core.interface import has_rows
from statclf.rlang.deparser import quoted_name
from statclf.rlang.derivatives import jump_error, moves_with
from statclf.rlang.functions import grouped_names
from statclf.rlang.times import scale_of
from statclf.rlang.values import missing

# A number with more distinct values than this has no natural set of levels.
_MOST_NUMERIC_LEVELS = 100


def levels_of_variables(rows: AveragedRows, names: list[str]) -> dict[str, list[object] | None]:
    """Return each variable's levels in order, or None for a number that varies freely."""
    for name in names:
        if name not in rows.variables:
            hint = suggestion(name, rows.variables) or f" Its variables are {listing(sorted(rows.variables))}."
            raise StatclfError(f"The model has no variable '{name}'.{hint}")
    if not names:
        return {}
    # A fit that was saved without its rows has only the new ones to go by.
    source = replace(rows, newdata=None if has_rows(rows.fit) else rows.newdata, by=[], wts=None)
    surveys = source.gather(partial(_survey, names))
    for name in names:
        if name not in surveys:
            raise StatclfError(f"{name} is missing in every row of newdata, and the saved model has no other rows.")
    return {name: _levels(rows.design, name, surveys[name]) for name in names}


def refuse_if_made_a_factor(design: Design, name: str) -> None:
    """A number has no slope if the model cuts it into levels, since its predictions then jump."""
    for label, coding in design.codings.items():
        if coding.is_factor and moves_with(design.terms.variables[label], name, design.memory):
            raise jump_error(label, name)


def _survey(names: list[str], data: pd.DataFrame, frame: ModelFrame, weights: np.ndarray) -> dict[str, Levels | int]:
    """Describe each variable in one partition of a Dask frame, in a form that adds up over partitions.

    That is its `Levels`, or for a number 1 if it varies freely here, and 0 if it is only ever 0 or 1.
    """
    design = frame.design
    grouped = set().union(*map(grouped_names, design.expressions))
    surveys: dict[str, Levels | int] = {}
    for name in names:
        column = data[name]
        is_time = scale_of(design.memory, name) is not None
        if name in grouped:
            surveys[name] = Levels.of_vector(column.array, name, weights)
        elif is_time:
            surveys[name] = 1
        else:
            values = as_vector(column, name)
            if name in design.imputed_names:
                values = values[~missing(values)]
            if not len(values):
                continue  # Values that are all missing show no kind.
            if kind_of(values) == "numeric":
                surveys[name] = int(not _is_zero_or_one(values))
            else:
                surveys[name] = Levels.of_vector(column.array, name, weights)
    return surveys


def _is_zero_or_one(values: Array) -> bool:
    # The first value usually settles it, which spares a pass over the rest.
    return values[0] in (0, 1) and bool(((values == 0) | (values == 1)).all())


def _levels(design: Design, name: str, survey: Levels | int) -> list[object] | None:
    if not isinstance(survey, Levels):
        varies_freely = survey > 0
        return None if varies_freely else [0, 1]
    coding = design.codings.get(quoted_name(name)) or design.codings.get(f"impute({quoted_name(name)})")
    if coding is not None and coding.is_factor:
        return [False, True] if coding.kind == "logical" else list(coding.names)
    levels = survey.in_use().dtype.categories
    if levels.dtype.kind in "fiu" and len(levels) > _MOST_NUMERIC_LEVELS:
        return None
    return levels.tolist()

"""The one or two samples of a test, from vectors or from a formula."""

from typing import NamedTuple

import numpy as np

from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import numbers_of
from statclf.errors import StatclfError, listing
from statclf.inputs.caller import argument_name
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_numbers, check_lengths


class Samples(NamedTuple):
    """Without missing values."""

    x: np.ndarray
    y: np.ndarray | None
    name: str
    groups: list[str] | None = None  # the levels that a formula split by


def names_of(x: object, y: object = None) -> str:
    """For a printout's line on the data."""
    return " and ".join(argument_name(value) or name for name, value in (("x", x), ("y", y)) if value is not None)


def complete_pairs(x: object, y: object) -> tuple[np.ndarray, np.ndarray]:
    check_same_order({"x": x, "y": y})
    first, second = numbers_of(x), numbers_of(y, "y")
    check_lengths({"x": len(first), "y": len(second)})
    known = ~(np.isnan(first) | np.isnan(second))
    return first[known], second[known]


def refuse_without_formula(data: object, subset: object) -> None:
    if data is not None or subset is not None:
        raise StatclfError("data and subset go with a formula. With vectors, pass only the values to test.")


def read_samples(x: object, y: object, data: object, subset: object, *, paired: bool) -> Samples:
    """Paired samples become the one sample of their differences."""
    if is_formula(x):
        if paired:
            raise StatclfError("A formula does not say which rows pair. Pass the two vectors, in matching order.")
        return _of_formula(str(x), y if data is None else data, subset)
    refuse_without_formula(data, subset)
    if paired and y is None:
        raise StatclfError("A paired test needs y as well as x.")
    if paired:
        return Samples(np.subtract(*complete_pairs(x, y)), None, names_of(x, y))
    first, second = numbers_of(x), numbers_of(y, "y")
    return Samples(first[~np.isnan(first)], None if y is None else second[~np.isnan(second)], names_of(x, y))


def _of_formula(formula: str, data: object, subset: object) -> Samples:
    found = formula_variables(formula, data, subset)
    if len(found.left) != 1 or len(found.right) > 1:
        raise StatclfError('The formula must be "value ~ group", or for one sample "value ~ 1".')
    ((name, given),) = found.left.items()
    values = as_numbers(given, name)
    known = ~np.isnan(values)
    if not found.right:
        return Samples(values[known], None, name)
    ((by, given),) = found.right.items()
    groups = as_factor(given, by)[known].remove_unused_categories()
    levels = labels_of(groups.categories)
    if len(levels) != 2:
        raise StatclfError(
            f"{by} must have two levels, but has {len(levels)}: {listing(levels)}. Choose two with subset."
        )
    return Samples(values[known][groups.codes == 0], values[known][groups.codes == 1], f"{name} by {by}", levels)

"""Read the one or two samples of a classical test, from vectors or from a formula such as "value ~ group".

Integers that are too long for floats, such as times in nanoseconds, would lose their last digits. They are therefore
counted from an *origin*, the least of them. For all other data the origin is zero.
"""

from typing import NamedTuple

import numpy as np

from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.values import matrix_cells, numbers_of
from statclf.errors import StatclfError, listing
from statclf.inputs.caller import argument_name
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.labels import check_same_order
from statclf.inputs.precision import LONG_INTEGER
from statclf.inputs.ties import Rounded, as_rounded
from statclf.inputs.vectors import as_number, as_numbers, check_lengths


class Samples(NamedTuple):
    """One sample `x`, or two, without missing values. Paired samples are the one sample of their differences."""

    x: np.ndarray
    y: np.ndarray | None
    name: str  # what the printout calls the data
    groups: list[str] | None = None  # the two levels that a formula split by
    pairs: tuple[np.ndarray, np.ndarray] | None = None  # of which `x` has the differences
    origin: int = 0  # from which `x` and `y` are counted

    @property
    def vectors(self) -> list[np.ndarray]:
        return [self.x] if self.y is None else [self.x, self.y]

    @property
    def origin_of_tested(self) -> int:
        """The origin of what is tested: that of one sample's location, or zero for the shift between two."""
        return self.origin if self.y is None else 0

    def from_origin(self, mu: float) -> float:
        """Count the hypothesised value from the same origin. A long integer keeps its digits."""
        number = as_number(mu, "mu")
        exact = int(mu) if isinstance(mu, int | np.integer) else number
        return float(exact - self.origin_of_tested)

    def rounded(self, mu: float = 0) -> tuple[Rounded, Rounded | None, Rounded]:
        """Return `x`, `y` and `mu`, each with bounds on its rounding errors, by which ties can be recognised."""
        if self.pairs is not None:
            shift, first, second = as_rounded(np.array([float(mu)]), *self.pairs)
            return first.minus(second), None, shift
        shift, *samples = as_rounded(np.array([float(mu)]), *self.vectors)
        return samples[0], None if self.y is None else samples[1], shift


def read_samples(x: object, y: object, data: object, subset: object, *, paired: bool) -> Samples:
    """Read a test's arguments. If `x` is a formula, `y` may be its data."""
    if is_formula(x):
        if paired:
            raise StatclfError("A formula does not say which rows pair. Pass the two vectors, in matching order.")
        return _samples_of_formula(str(x), y if data is None else data, subset)
    refuse_without_formula(data, subset)
    if paired:
        return _paired_samples(x, y)
    origin = _origin_of(x, y)
    first = without_missing(_counted_from(origin, x, "x"))
    second = None if y is None else without_missing(_counted_from(origin, y, "y"))
    return Samples(first, second, names_of(x, y), origin=origin)


def _paired_samples(x: object, y: object) -> Samples:
    if y is None:
        raise StatclfError("A paired test needs y as well as x.")
    first, second = complete_pairs(x, y, share_origin=True)
    if (np.isinf(first) & (first == second)).any():
        raise StatclfError("x and y are both infinite in some pair, which has no difference. Leave that pair out.")
    return Samples(first - second, None, names_of(x, y), pairs=(first, second))


def _samples_of_formula(formula: str, data: object, subset: object) -> Samples:
    variables = formula_variables(formula, data, subset)
    if len(variables.left) != 1 or len(variables.right) > 1:
        raise StatclfError('The formula must be "value ~ group", or for one sample "value ~ 1".')
    (name,) = variables.left
    values = as_numbers(variables.left[name], name)
    is_known = ~np.isnan(values)
    values = values[is_known]
    if not variables.right:
        return Samples(values, None, name)
    (by,) = variables.right
    groups = as_factor(variables.right[by], by)[is_known].remove_unused_categories()
    levels = labels_of(groups.categories)
    if len(levels) != 2:
        raise StatclfError(
            f"{by} must have two levels, but has {len(levels)}: {listing(levels)}. Choose two with subset."
        )
    return Samples(values[groups.codes == 0], values[groups.codes == 1], f"{name} by {by}", levels)


def complete_pairs(x: object, y: object, *, share_origin: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs in which neither value is missing.

    Each vector is counted from its own origin, which changes no correlation. Differences need `share_origin`.
    """
    check_same_order({"x": x, "y": y})
    x_origin = _origin_of(x, y) if share_origin else _origin_of(x)
    y_origin = x_origin if share_origin else _origin_of(y)
    first = _counted_from(x_origin, x, "x")
    second = _counted_from(y_origin, y, "y")
    check_lengths({"x": len(first), "y": len(second)})
    is_complete = ~(np.isnan(first) | np.isnan(second))
    return first[is_complete], second[is_complete]


def without_missing(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def names_of(x: object, y: object = None) -> str:
    """Say what the caller's variables are called, as in "before and after", for a printout's line on the data."""
    given = {"x": x, "y": y}
    return " and ".join(argument_name(value) or name for name, value in given.items() if value is not None)


def refuse_without_formula(data: object, subset: object) -> None:
    if data is not None or subset is not None:
        raise StatclfError("data and subset go with a formula. With vectors, pass only the values to test.")


def _origin_of(*vectors: object) -> int:
    arrays = [matrix_cells(vector).values for vector in vectors if vector is not None]
    are_integers = all(isinstance(array, np.ndarray) and array.dtype.kind == "i" and len(array) for array in arrays)
    if not arrays or not are_integers:
        return 0
    least = min(int(array.min()) for array in arrays)
    return least if least > LONG_INTEGER else 0


def _counted_from(origin: int, vector: object, name: str) -> np.ndarray:
    if origin == 0:
        return numbers_of(vector, name)
    return (matrix_cells(vector).values - origin).astype(float)

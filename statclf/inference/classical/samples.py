"""The one or two samples of a test, from vectors or from a formula."""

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
    """Without missing values."""

    x: np.ndarray
    y: np.ndarray | None
    name: str
    groups: list[str] | None = None  # the levels that a formula split by
    pairs: tuple[np.ndarray, np.ndarray] | None = None  # of which `x` has the differences
    origin: int = 0  # from which `x` and `y` are counted

    @property
    def origin_of_tested(self) -> int:
        """That of the location of one sample. In the shift between two it cancels."""
        return self.origin if self.y is None else 0

    def from_origin(self, mu: float) -> float:
        """The hypothesis, counted as the samples are. A long integer keeps its digits."""
        number = as_number(mu, "mu")
        return float((int(mu) if isinstance(mu, int | np.integer) else number) - self.origin_of_tested)

    def rounded(self, mu: float = 0) -> tuple[Rounded, Rounded | None, Rounded]:
        """`x`, `y` and a value in their unit, with the errors that rounding may have given them."""
        vectors = self.pairs or [each for each in (self.x, self.y) if each is not None]
        shift, first, *second = as_rounded(np.array([float(mu)]), *vectors)
        if self.pairs:
            return first.minus(second[0]), None, shift
        return first, second[0] if second else None, shift


def _origin_of(*vectors: object) -> int:
    """Zero, unless these are integers too long for floats, such as nanoseconds. They are counted from the least."""
    arrays = [matrix_cells(each).values for each in vectors if each is not None]
    if not arrays or not all(isinstance(each, np.ndarray) and each.dtype.kind == "i" and len(each) for each in arrays):
        return 0
    least = min(int(each.min()) for each in arrays)
    return least if least > LONG_INTEGER else 0


def _counted_from(origin: int, vector: object, name: str) -> np.ndarray:
    return (matrix_cells(vector).values - origin).astype(float) if origin else numbers_of(vector, name)


def names_of(x: object, y: object = None) -> str:
    """For a printout's line on the data."""
    return " and ".join(argument_name(value) or name for name, value in (("x", x), ("y", y)) if value is not None)


def complete_pairs(x: object, y: object, *, share_origin: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Long integers are counted from an origin, which changes no correlation and, if it is shared, no difference."""
    check_same_order({"x": x, "y": y})
    origin = _origin_of(x, y) if share_origin else _origin_of(x)
    first = _counted_from(origin, x, "x")
    second = _counted_from(origin if share_origin else _origin_of(y), y, "y")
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
        first, second = complete_pairs(x, y, share_origin=True)
        if (np.isinf(first) & (first == second)).any():
            raise StatclfError("x and y are both infinite in some pair, which has no difference. Leave that pair out.")
        return Samples(first - second, None, names_of(x, y), pairs=(first, second))
    origin = _origin_of(x, y)
    first = _counted_from(origin, x, "x")
    if y is None:
        return Samples(first[~np.isnan(first)], None, names_of(x), origin=origin)
    second = _counted_from(origin, y, "y")
    return Samples(first[~np.isnan(first)], second[~np.isnan(second)], names_of(x, y), origin=origin)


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

"""Contrasts, which say how the levels of a factor become columns of a model matrix.

A factor of k levels gets k - 1 columns, since the intercept stands for the last dimension. Its contrasts are a matrix
of k rows, and each row of the data gets the row of its level. R's default, treatment contrasts, has a "dummy" for each
level but the first: a column that is 1 in the rows of that level and 0 in all others.
"""

from dataclasses import dataclass

import numpy as np

from statclf.errors import StatclfError
from statclf.inputs.accepted import MatrixLike
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.rlang.groupings import contrast_name

_MAX_POLYNOMIAL_LEVELS = 95  # as in R


@dataclass(frozen=True)
class Contrast:
    """A matrix of contrasts, held in either `marked` or `weights`. Dummies may be thousands, so have no matrix."""

    names: tuple[str, ...]  # for each column, what follows the factor's label in its name
    level_count: int
    marked: np.ndarray | None = None  # for dummies, the level at which each column is 1
    weights: np.ndarray | None = None  # for other contrasts, the matrix of levels × columns

    def column(self, index: int) -> np.ndarray:
        """The value of one column at each level."""
        if self.weights is not None:
            return self.weights[:, index]
        assert self.marked is not None
        values = np.zeros(self.level_count)
        values[self.marked[index]] = 1
        return values


def contrast_for(labels: list[str], ordered: bool, given: str | MatrixLike | None = None, base: int = 1) -> Contrast:
    """The contrasts of a factor whose levels have these `labels`.

    `given` is a name such as "contr.sum", or a matrix. By default an `ordered` factor gets polynomial contrasts, and
    any other gets treatment contrasts, in which the level numbered `base` (from 1) has no column.
    """
    if given is not None and not isinstance(given, str):
        return _from_matrix(given, labels)
    default = "poly" if ordered else "treatment"
    name = contrast_name(given or default)
    if name == "contr.treatment":
        if base > len(labels):
            raise StatclfError(f"The base level is number {base}, but the factor has {len(labels)} levels.")
        return dummies(labels, without=base - 1)
    if name == "contr.SAS":
        return dummies(labels, without=len(labels) - 1)
    if name == "contr.poly":
        return _polynomial(len(labels))
    return _from_formulaic(name, labels)


def dummies(labels: list[str], without: int | None = None) -> Contrast:
    """A dummy for each level, except the one at the place `without` (from 0)."""
    marked = [level for level in range(len(labels)) if level != without]
    names = tuple(labels[level] for level in marked)
    return Contrast(names, len(labels), marked=np.array(marked, dtype=int))


def _from_formulaic(name: str, labels: list[str]) -> Contrast:
    # formulaic is slow to import, and most fits have no use for it.
    from formulaic.transforms.contrasts import DiffContrasts, HelmertContrasts, SumContrasts

    kinds = {"contr.sum": SumContrasts, "contr.helmert": HelmertContrasts, "contr.diff": DiffContrasts}
    weights = np.asarray(kinds[name]().get_coding_matrix(labels), dtype=float)
    return Contrast(_numbered_columns(len(labels)), len(labels), weights=weights)


def _polynomial(level_count: int) -> Contrast:
    """Orthonormal polynomials of degrees 1, 2, 3… at equally spaced points x.

    Each is the one before times x, made orthogonal to all earlier ones by two rounds of Gram-Schmidt. Powers of x and
    the three-term recurrence both lose orthogonality from about 50 levels.
    """
    if level_count > _MAX_POLYNOMIAL_LEVELS:
        raise StatclfError(f"Polynomial contrasts take up to {_MAX_POLYNOMIAL_LEVELS} levels, not {level_count}.")
    points = np.linspace(-1, 1, level_count)
    basis = np.full((level_count, level_count), level_count**-0.5)
    for degree in range(1, level_count):
        column = points * basis[:, degree - 1]
        earlier = basis[:, :degree]
        for _ in range(2):
            column = column - earlier @ (earlier.T @ column)
        # Each polynomial is odd or even, and this keeps it exactly so.
        column = column + (-1) ** degree * column[::-1]
        basis[:, degree] = column / np.linalg.norm(column)
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, level_count))]
    return Contrast(tuple(names[: level_count - 1]), level_count, weights=basis[:, 1:])


def _from_matrix(given: MatrixLike, labels: list[str]) -> Contrast:
    """The user's own matrix. If its rows have labels, they are matched to the levels."""
    level_count = len(labels)
    matrix = by_label(numeric_frame(given, "A matrix of contrasts"), labels, "The matrix of contrasts", "level")
    if matrix.shape != (level_count, level_count - 1):
        raise StatclfError(f"The contrasts of {level_count} levels need {level_count} rows and one column fewer.")
    names = tuple(map(str, matrix.columns)) if are_names(matrix.columns) else _numbered_columns(level_count)
    return Contrast(names, level_count, weights=matrix.to_numpy(copy=True))


def _numbered_columns(level_count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, level_count))

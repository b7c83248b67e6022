"""How a factor's levels become columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statclf.errors import StatclfError
from statclf.inputs.labels import by_label
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.rlang.groupings import contrast_name

_MAX_POLYNOMIAL_LEVELS = 95  # as in R


@dataclass(frozen=True)
class Contrast:
    """A column for each name. Dummies, which may be many, keep only the level that each one marks."""

    names: tuple[str, ...]
    level_count: int
    marked: np.ndarray | None = None
    weights: np.ndarray | None = None

    def column(self, index: int) -> np.ndarray:
        """The value of one column at each level."""
        if self.weights is not None:
            return self.weights[:, index]
        assert self.marked is not None
        values = np.zeros(self.level_count)
        values[self.marked[index]] = 1
        return values


def dummies(labels: list[str], without: int | None = None) -> Contrast:
    marked = np.array([level for level in range(len(labels)) if level != without], dtype=int)
    return Contrast(tuple(labels[level] for level in marked), len(labels), marked=marked)


def contrast_for(labels: list[str], ordered: bool, given: Any = None, base: int = 1) -> Contrast:
    """The named or given contrasts; by default polynomial for an ordered factor, and else treatment."""
    if given is not None and not isinstance(given, str):
        return _from_matrix(given, labels)
    name = contrast_name(given or ("poly" if ordered else "treatment"))
    if name == "contr.treatment":
        if base > len(labels):
            raise StatclfError(f"The base level is number {base}, but the factor has {len(labels)} levels.")
        return dummies(labels, without=base - 1)
    if name == "contr.SAS":
        return dummies(labels, without=len(labels) - 1)
    if name == "contr.poly":
        return _polynomial(len(labels))
    from formulaic.transforms.contrasts import DiffContrasts, HelmertContrasts, SumContrasts

    coding = {"contr.sum": SumContrasts, "contr.helmert": HelmertContrasts, "contr.diff": DiffContrasts}[name]()
    weights = np.asarray(coding.get_coding_matrix(labels), dtype=float)
    return Contrast(tuple(str(number) for number in range(1, len(labels))), len(labels), weights=weights)


def _polynomial(level_count: int) -> Contrast:
    """Orthonormal polynomials at equal steps. Each is the last times x, with all earlier ones taken out twice.

    Powers of x and the three-term recurrence both lose orthogonality from about 50 levels.
    """
    if level_count > _MAX_POLYNOMIAL_LEVELS:
        raise StatclfError(f"Polynomial contrasts take up to {_MAX_POLYNOMIAL_LEVELS} levels, not {level_count}.")
    steps = np.linspace(-1, 1, level_count)
    basis = np.full((level_count, level_count), level_count**-0.5)
    for degree in range(1, level_count):
        column = steps * basis[:, degree - 1]
        earlier = basis[:, :degree]
        for _ in range(2):
            column = column - earlier @ (earlier.T @ column)
        # Each polynomial is odd or even, and this keeps it exactly so.
        column = column + (-1) ** degree * column[::-1]
        basis[:, degree] = column / np.linalg.norm(column)
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, level_count))]
    return Contrast(tuple(names[: level_count - 1]), level_count, weights=basis[:, 1:])


def _from_matrix(given: Any, labels: list[str]) -> Contrast:
    level_count = len(labels)
    frame = by_label(numeric_frame(given, "A matrix of contrasts"), labels, "The matrix of contrasts", "level")
    if frame.shape != (level_count, level_count - 1):
        raise StatclfError(f"The contrasts of {level_count} levels need {level_count} rows and one column fewer.")
    names = frame.columns if are_names(frame.columns) else range(1, level_count)
    return Contrast(tuple(map(str, names)), level_count, weights=frame.to_numpy(copy=True))

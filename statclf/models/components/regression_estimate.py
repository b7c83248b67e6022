"""The estimate of `pcr` and `plsr`: the linear models with 0, 1, 2… components.

The *size* of a model is its number of components. The model of size 0 predicts the mean of the response.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count, as_numbers
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.levels import IsPath
from statclf.numerics.blocks.moments import is_constant
from statclf.numerics.components import Components, partial_least_squares, principal_components


class Method(NamedTuple):
    """A way of choosing components, and what R's package pls says of it."""

    find_components: Callable[[np.ndarray, np.ndarray, int], Components]  # from x, y and how many
    title: str
    algorithm: str
    extra_r_entries: tuple[str, ...]  # entries that R's result has only for this method


# The keys are the names that pls and saved files use.
METHODS = {
    "svdpc": Method(principal_components, "Principal component", "singular value decomposition", ()),
    "kernelpls": Method(partial_least_squares, "Partial least squares", "kernel", ("loading.weights", "Yscores")),
}


@frozen_dataclass
class ComponentPath(IsPath):
    """The primitives of the model interface (`models/core/levels.py`) serve the chosen size, by default the largest."""

    centre: np.ndarray  # the mean of each predictor
    spread: np.ndarray  # what each predictor is divided by, which is 1 unless they are scaled
    y_mean: float
    coefficients: np.ndarray  # of the scaled predictors, with a column for each size from 0
    chosen: int | None = None

    @property
    def largest_size(self) -> int:
        return self.coefficients.shape[1] - 1

    def read_sizes(self, ncomp: VectorLike | float | None) -> np.ndarray:
        """The sizes that the argument `ncomp` asks for. None stands for any chosen size, or else for all from 1."""
        if ncomp is None and self.chosen is not None:
            return np.array([self.chosen])
        given = range(1, self.largest_size + 1) if ncomp is None else as_numbers(ncomp, "ncomp")
        return np.array([as_count(size, "ncomp", 0, self.largest_size) for size in given], dtype=int)

    def scaled(self, x: np.ndarray) -> np.ndarray:
        """Predictors, centred and scaled as those of the fit were."""
        return (x - self.centre) / self.spread

    def predictions(self, x: np.ndarray, sizes: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A column of predictions for each of these sizes, by default all from 0."""
        return self.scaled(x) @ self.coefficients[:, sizes] + self.y_mean

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        size = self.largest_size if choice is None else as_count(choice, "ncomp", 0, self.largest_size)
        return replace(self, chosen=size)

    def means(self, rows: ModelFrame) -> np.ndarray:
        sizes = np.array([self.largest_size if self.chosen is None else self.chosen])
        return rows.of_predictors(lambda x: self.predictions(x, sizes))[:, 0]


def fit_components(
    x: np.ndarray, y: np.ndarray, method: str, largest_size: int, scale: bool
) -> tuple[ComponentPath, Components]:
    """The models of every size up to the largest, and their components."""
    centre = x.mean(axis=0)
    deviations = x.std(axis=0, ddof=1)
    varies = ~is_constant(deviations, centre) & (deviations != 0)
    spread = np.where(varies & scale, deviations, 1)
    # A constant column is set to exactly zero, so that its rounding errors cannot make a component.
    scaled = (x - centre) / spread * varies
    y_mean = float(y.mean())
    components = METHODS[method].find_components(scaled, y - y_mean, largest_size)
    coefficients = np.column_stack([np.zeros(len(centre)), components.coefficients()])
    path = ComponentPath(
        count=len(y), classes=None, centre=centre, spread=spread, y_mean=y_mean, coefficients=coefficients
    )
    return path, components


def model_names(sizes: np.ndarray) -> list[str]:
    """R's labels for the models of these sizes."""
    return [f"{size} comps" if size else INTERCEPT for size in sizes]

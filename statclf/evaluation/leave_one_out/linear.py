"""Leave-one-out for a linear model from its one fit: without row i, β moves by −(X'WX)⁻¹ xᵢ wᵢ eᵢ / (1 − hᵢ)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statclf.evaluation.dependence import Dependence
from statclf.inference.influence import leverages
from statclf.models.core.fit import Fit
from statclf.models.regression.family_estimate import Regression, has_fixed_family
from statclf.rlang.parser import parse

# Nearer to a leverage of 1, the division loses digits, and the row may be all that supports a column.
_LEAST_UNEXPLAINED = 1e-6


def has_shortcut(fit: Fit) -> bool:
    return has_fixed_family(fit) and (model := Regression.of(fit)).family.is_linear and has_fixed_columns(model)


def has_fixed_columns(fit: Regression) -> bool:
    """Whether a fit to some of the rows is a fit to those rows of this model matrix, response, weights and offset."""
    terms = fit.design.terms
    dependence = Dependence(fit.rows.design)
    arguments = [fit.training.arguments.get(name) for name in ("weights", "offset")]
    others = [terms.response, *(terms.variables[label] for label in terms.offsets)]
    others += [parse(argument) for argument in arguments if isinstance(argument, str)]
    return (
        not len(fit.solution.basis.lost)
        and all(dependence.is_rowwise(expression) for expression in others if expression)
        and dependence.spans_the_same_space()
    )


@dataclass(frozen=True, eq=False)
class Deletions:
    """What leaving out each row of a linear fit does. The `doubtful` rows need a refit."""

    fit: Regression

    @cached_property
    def _residuals(self) -> np.ndarray:
        return self.fit.residuals("response")

    @cached_property
    def _unexplained(self) -> np.ndarray:
        return 1 - leverages(self.fit)

    @property
    def doubtful(self) -> np.ndarray:
        return self._unexplained < _LEAST_UNEXPLAINED

    @cached_property
    def _errors(self) -> np.ndarray:
        return self._residuals / np.maximum(self._unexplained, _LEAST_UNEXPLAINED)

    @property
    def predictions(self) -> np.ndarray:
        """Each row's prediction by the fit to the others."""
        return self.fit.blocks.y - self._errors

    @cached_property
    def _sphered(self) -> np.ndarray:
        """Z, with ZZ' = X (X'WX)⁻¹ X'."""
        return self.fit.per_row(lambda block, eta: block.x @ self.fit.solution.root)

    @cached_property
    def _pulls(self) -> np.ndarray:
        weights = self.fit.blocks.weights
        return self._errors if weights is None else weights * self._errors

    def means_without(self, row: int) -> np.ndarray:
        """Every row's prediction by the fit without this one."""
        shifts = self._sphered @ (self._sphered[row] * self._pulls[row])
        return self.fit.blocks.y - self._residuals - shifts

    def mean_squares(self) -> np.ndarray:
        """For each row, the mean squared error over all rows of the fit without it."""
        z = self._sphered
        e = self._residuals
        pulls = self._pulls
        return (e @ e + 2 * pulls * (z @ (z.T @ e)) + pulls**2 * np.einsum("ij,ij->i", z @ (z.T @ z), z)) / len(e)

"""The calculus of margins: sums over rows of predictions or of slopes, with their exact gradients in the parameters.

A row's prediction is μ = h(η), where h is the inverse link and η = x'β. So for a variable v of the data,

    the prediction  μ               has the gradient  h′(η) x,  and
    its slope       h′(η) dη/dv     has the gradient  h′(η) dx/dv + h″(η) (dη/dv) x.

A model of several classes has several *outcomes* μ and several linear predictors η. So h′ is an array by row, outcome
and linear predictor.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.core.levels import HasParameters, Parameters
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.derivatives import derivative
from statclf.rlang.tree import Expression, names_in


class Sums(NamedTuple):
    """A weighted sum for each outcome, and its gradient. Those of two sets of rows add entry by entry."""

    values: np.ndarray
    gradients: np.ndarray  # parameters × outcomes

    def over(self, weight: float) -> "Sums":
        return Sums(self.values / weight, self.gradients / weight)

    def less(self, other: "Sums") -> "Sums":
        return Sums(self.values - other.values, self.gradients - other.gradients)

    def ratio_to(self, other: "Sums") -> "Sums":
        ratio = self.values / other.values
        return Sums(ratio, (self.gradients - ratio * other.gradients) / other.values)

    def log(self) -> "Sums":
        """The logarithm of each sum's size."""
        return Sums(np.log(np.abs(self.values)), self.gradients / self.values)

    def without_errors(self) -> "Sums":
        return Sums(self.values, self.gradients * np.nan)


class DesignSlope(NamedTuple):
    """The derivative of the design matrix and of the offset with respect to one variable of the data."""

    parts: list[tuple[np.ndarray, Columns]]  # some places in the design matrix, and what adds to their derivatives
    offset: np.ndarray | float
    # Whether the variable enters only as a term by itself, so that dx/dv is 1 in its own column and 0 elsewhere.
    is_plain_term: bool


@internal_dataclass(eq=False)
class MarginCalculus:
    """Makes the sums for a frame of complete rows. With `on_link`, the outcomes are the linear predictors."""

    estimate: HasParameters
    parameters: Parameters
    on_link: bool
    # A ratio needs all the digits of a tiny probability. With "lower", predictions are the exact probabilities p, and
    # with "both" those are followed by each 1 − p.
    tails: Literal["lower", "both"] | None = None

    def with_tails(self, tails: Literal["lower", "both"]) -> "MarginCalculus":
        return replace(self, tails=tails)

    def predictions(self, rows: ModelFrame, weights: np.ndarray) -> Sums:
        outcomes, link_slopes = self._outcomes_and_slopes(self.estimate.linear_predictors(rows))
        sums = Sums(weights @ outcomes, self._gradients_of_rows(rows, link_slopes * weights[:, None, None]))
        return sums.without_errors() if self.estimate.lacks_error(rows).any() else sums

    def slopes(self, rows: ModelFrame, weights: np.ndarray, design_slopes: list[DesignSlope]) -> list[Sums]:
        """Sum the slopes in each of several variables."""
        eta = self.estimate.linear_predictors(rows)
        link_slopes = self._link_slopes(eta) * weights[:, None, None]
        coefficients = self.parameters.by_column(self.parameters.values)[:-1]  # columns × linear predictors

        def through_link(eta_slopes: np.ndarray) -> np.ndarray:
            """Sum the second part of the gradient, h″(η) (dη/dv) x, which takes a pass over the design matrix."""
            return self._gradients_of_rows(rows, self._link_bends(eta, eta_slopes) * weights[:, None, None])

        # With one linear predictor, that part is one sum times dη/dv for every plain term, so they share a pass.
        can_share = eta.shape[1] == 1 and any(slope.is_plain_term for slope in design_slopes)
        shared = through_link(np.ones(1)) if can_share else None
        results = []
        for slope in design_slopes:
            if slope.is_plain_term:
                eta_slopes, values, by_column = _sums_of_plain_term(slope, coefficients, link_slopes)
            else:
                eta_slopes, values, by_column = self._sums_of_any_term(slope, coefficients, link_slopes)
            through_design = self._gradients(by_column, np.zeros(link_slopes.shape[1:]))
            if slope.is_plain_term and shared is not None:
                results.append(Sums(values, through_design + shared * eta_slopes[0]))
            else:
                results.append(Sums(values, through_design + through_link(eta_slopes)))
        if self.estimate.lacks_error(rows).any():
            return [sums.without_errors() for sums in results]
        return results

    def outcome_labels(self) -> list[Hashable]:
        """Label the outcomes. The label of a lone mean is None."""
        classes = self.estimate.reported_means
        if classes == [None] or not self.on_link:
            return classes
        # A linear predictor belongs to its cut point, if it has one, and else to a class after the first.
        cuts = self.parameters.places[-1]
        return [self.parameters.names[cut] for cut in cuts] if (cuts >= 0).all() else classes[1:]

    def _sums_of_any_term(
        self, slope: DesignSlope, coefficients: np.ndarray, link_slopes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return dη/dv for each row, the sum of the slopes, and for each column the sum of h′(η) dx/dv."""
        offset_sign = self.parameters.signs[0]  # `polr` subtracts its offset, as it does its terms.
        eta_slopes = np.zeros((len(link_slopes), coefficients.shape[1]))
        eta_slopes += offset_sign * np.reshape(slope.offset, (-1, 1))
        by_column = np.zeros((len(coefficients), *link_slopes.shape[1:]))
        for places, columns in slope.parts:
            eta_slopes += _times(columns, coefficients[places])
            by_column[places] += _transposed_times(columns, link_slopes)
        return eta_slopes, np.einsum("nkj,nj->k", link_slopes, eta_slopes), by_column

    def _gradients_of_rows(self, rows: ModelFrame, by_eta: np.ndarray) -> np.ndarray:
        """Sum each row's derivatives by its linear predictors into derivatives by the parameters."""
        return self._gradients(_transposed_times(rows.columns(), by_eta), by_eta.sum(axis=0))

    def _gradients(self, by_column: np.ndarray, by_cut: np.ndarray) -> np.ndarray:
        """Arrange by parameter the derivatives by each column's coefficients, and by any cut points."""
        return self.parameters.by_parameter(np.concatenate([by_column, by_cut[None]]).swapaxes(1, 2))

    def _outcomes_and_slopes(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.tails is None:
            return self._outcomes(eta), self._link_slopes(eta)
        probabilities, complements, slopes = self.estimate.exact_probabilities(eta)
        if self.tails == "lower":
            return probabilities, slopes
        return np.hstack([probabilities, complements]), np.hstack([slopes, -slopes])

    # These three are h, h′ and h″ on the scale that was asked for.

    def _outcomes(self, eta: np.ndarray) -> np.ndarray:
        if self.on_link:
            return eta
        return self._reported(self.estimate.inverse_link(eta).reshape(len(eta), -1))

    def _link_slopes(self, eta: np.ndarray) -> np.ndarray:
        if self.on_link:
            return np.broadcast_to(np.eye(eta.shape[1]), (*eta.shape, eta.shape[1]))
        return self._reported(self.estimate.link_slopes(eta))

    def _link_bends(self, eta: np.ndarray, eta_slopes: np.ndarray) -> np.ndarray:
        """Differentiate h′ as each row's linear predictors change at these rates."""
        if self.on_link:
            return np.zeros((*eta.shape, eta.shape[1]))
        return self._reported(self.estimate.link_second_derivatives(eta, np.broadcast_to(eta_slopes, eta.shape)))

    def _reported(self, by_mean: np.ndarray) -> np.ndarray:
        """Keep the means that are reported. Of a binomial model, that is only the second class's probability."""
        return by_mean[:, -len(self.estimate.reported_means) :]


def _sums_of_plain_term(
    slope: DesignSlope, coefficients: np.ndarray, link_slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A shortcut for `_sums_of_any_term`: dη/dv is the term's coefficient in every row, so no pass is needed."""
    ((places, _),) = slope.parts
    eta_slopes = coefficients[places].sum(axis=0)
    total_link_slope = link_slopes.sum(axis=0)
    by_column = np.zeros((len(coefficients), *total_link_slope.shape))
    by_column[places] = total_link_slope
    return eta_slopes, total_link_slope @ eta_slopes, by_column


def _times(columns: Columns, coefficients: np.ndarray) -> np.ndarray:
    return RowBlocks(columns).per_row(lambda block: block.x @ coefficients)


def _transposed_times(columns: Columns, values: np.ndarray) -> np.ndarray:
    """Multiply X' by an array whose first axis is the rows."""
    flat = values.reshape(len(values), -1)
    total = RowBlocks(columns).total(lambda block: block.x.transposed_times(flat[block.rows]))
    return total.reshape(columns.width, *values.shape[1:])


def design_slope(rows: ModelFrame, data: pd.DataFrame, name: str) -> DesignSlope:
    """Differentiate a frame's design matrix and offset by the column `name` of `data`, which has the same rows.

    A term is a product of the formula's variables, such as `log(x)` and `z`. By the product rule, each of those that
    reads the column adds a part: the same terms, with that variable replaced by its derivative.
    """
    design = rows.design
    products = design.terms.products
    labels = [
        label
        for label, coding in design.codings.items()
        if name in names_in(design.terms.variables[label]) and not coding.is_factor
    ]
    all_offsets = design.expressions[len(design.codings) :]
    offsets = [offset for offset in all_offsets if name in names_in(offset)]

    def places_of_terms_with(label: str) -> np.ndarray:
        terms = [term for term, product in enumerate(products, 1) if label in product]
        return np.flatnonzero(np.isin(design.assign, terms))

    def slopes_of(expression: Expression) -> np.ndarray:
        return derivative(expression, name, data, design.memory)

    affected_terms = [product for product in products if set(product) & set(labels)]
    if affected_terms == [(quoted_name(name),)] and not offsets:
        ones = Columns(len(rows), 1, {0: ()})
        return DesignSlope([(places_of_terms_with(quoted_name(name)), ones)], 0.0, is_plain_term=True)
    _refuse_dependence_on_other_rows(design, name)
    parts = []
    for label in labels:
        places = places_of_terms_with(label)
        variables = rows.variables | {label: slopes_of(design.terms.variables[label])}
        parts.append((places, design.columns(variables, len(rows)).select(places)))
    offset_slopes = np.zeros(len(rows))
    for offset in offsets:
        offset_slopes += slopes_of(offset)[:, 0]
    return DesignSlope(parts, offset_slopes, is_plain_term=False)


def _refuse_dependence_on_other_rows(design: Design, name: str) -> None:
    for expression in design.expressions:
        if name in names_in(expression) and deparse(expression) in design.row_dependent:
            raise StatclfError(
                f"{deparse(expression)} gives each row a value that depends on the other rows, so it has no slope in "
                f"{name}. Use scale(), mean() and sd() in the formula, or give your function fixed numbers."
            )

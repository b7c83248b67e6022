"""The sums over rows behind average predictions and slopes, with their exact derivatives by the parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.models.core.levels import HasParameters, Parameters
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.derivatives import derivative
from statclf.rlang.tree import Expression, names_in


class Sums(NamedTuple):
    values: np.ndarray  # one for each class, or one
    gradients: np.ndarray  # parameters × values


@dataclass(frozen=True, eq=False)
class Summer:
    """It works on frames of complete rows. `on_link` takes the linear predictors in place of the means."""

    estimate: HasParameters
    parameters: Parameters
    on_link: bool

    def _shown(self, values: np.ndarray) -> np.ndarray:
        """Keep the means that are reported. Of a binomial model, that is only the second class's probability."""
        return values[:, -len(self.estimate.reported_means) :]

    def _values(self, eta: np.ndarray) -> np.ndarray:
        return eta if self.on_link else self._shown(self.estimate.inverse_link(eta).reshape(len(eta), -1))

    def _slopes(self, eta: np.ndarray) -> np.ndarray:
        if self.on_link:
            return np.broadcast_to(np.eye(eta.shape[1]), (*eta.shape, eta.shape[1]))
        return self._shown(self.estimate.link_slopes(eta))

    def _bends(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The derivative of the slopes as each row's linear predictors move by so much."""
        if self.on_link:
            return np.zeros((*eta.shape, eta.shape[1]))
        return self._shown(self.estimate.link_bends(eta, np.broadcast_to(moves, eta.shape)))

    def _gradients(self, by_column: np.ndarray, constant: np.ndarray) -> np.ndarray:
        """From derivatives by column, value and linear predictor, and those by the constant of each predictor."""
        return self.parameters.by_parameter(np.concatenate([by_column, constant[None]]).swapaxes(1, 2))

    def predictions(self, rows: ModelFrame, weights: np.ndarray) -> Sums:
        eta = self.estimate.linear_predictors(rows)
        slopes = self._slopes(eta) * weights[:, None, None]
        values = weights @ self._values(eta)
        gradients = self._gradients(_crossed(rows.columns(), slopes), slopes.sum(axis=0))
        return Sums(values, gradients * np.nan if self.estimate.lacks_error(rows).any() else gradients)

    def slopes(self, rows: ModelFrame, weights: np.ndarray, changes: list["Change"]) -> list[Sums]:
        """For each variable's change. One pass over the model matrix serves all of them."""
        eta = self.estimate.linear_predictors(rows)
        slopes = self._slopes(eta) * weights[:, None, None]
        coefficients = self.parameters.by_column(self.parameters.values)[:-1]
        offset_sign = self.parameters.signs[0]

        def through_link(moves: np.ndarray) -> np.ndarray:
            """The part of the gradients that comes from the change in the link's slope."""
            bends = self._bends(eta, moves) * weights[:, None, None]
            return self._gradients(_crossed(rows.columns(), bends), bends.sum(axis=0))

        is_shared = eta.shape[1] == 1 and any(change.is_unit for change in changes)
        shared = through_link(np.ones(1)) if is_shared else None
        found = []
        for change in changes:
            direct = np.zeros((len(coefficients), *slopes.shape[1:]))
            if change.is_unit:
                # The linear predictors move alike in every row, so no further pass is needed.
                move = coefficients[change.places].sum(axis=0)
                direct[change.places] = slopes.sum(axis=0)
                values = slopes.sum(axis=0) @ move
                turned = through_link(move) if shared is None else shared * move[0]
            else:
                moves = np.zeros(eta.shape) + offset_sign * np.reshape(change.offset, (-1, 1))
                for places, columns in change.parts:
                    own = coefficients[places]
                    moves += RowBlocks(columns).per_row(lambda block, own=own: block.x @ own)  # type: ignore[misc]
                    direct[places] += _crossed(columns, slopes)
                values = np.einsum("nkj,nj->k", slopes, moves)
                turned = through_link(moves)
            found.append(Sums(values, self._gradients(direct, np.zeros(slopes.shape[1:])) + turned))
        lacks_error = self.estimate.lacks_error(rows).any()
        return [Sums(each.values, each.gradients * np.nan) for each in found] if lacks_error else found


def _crossed(columns: Columns, values: np.ndarray) -> np.ndarray:
    """X' times an array whose first axis is the rows."""
    flat = values.reshape(len(values), -1)
    total = RowBlocks(columns).total(lambda block: block.x.transposed_times(flat[block.rows]))
    return total.reshape(columns.width, *values.shape[1:])


class Change(NamedTuple):
    """The derivative of the model matrix and of the offset with respect to one column of the data."""

    parts: list[tuple[np.ndarray, Columns]]  # places in the model matrix, and what is added to their derivatives
    offset: np.ndarray | float
    is_unit: bool  # whether the column enters only as a term by itself

    @property
    def places(self) -> np.ndarray:
        return np.concatenate([places for places, _ in self.parts])


def change_of(rows: ModelFrame, data: pd.DataFrame, name: str) -> Change:
    """`data` has the rows of the frame. A term is a product of variables, so each variable's derivative adds a part."""
    design = rows.design
    labels = [
        label
        for label, coding in design.codings.items()
        if name in names_in(design.terms.variables[label]) and not coding.is_factor
    ]
    offsets = [each for each in design.expressions[len(design.codings) :] if name in names_in(each)]
    products = design.terms.products
    is_alone = [product for product in products if set(product) & set(labels)] == [(quoted_name(name),)]
    if is_alone and not offsets:
        places = np.flatnonzero(design.assign == products.index((quoted_name(name),)) + 1)
        return Change([(places, Columns(len(rows), 1, {0: ()}))], 0.0, is_unit=True)
    for expression in design.expressions:
        if name in names_in(expression) and deparse(expression) in design.row_dependent:
            raise StatclfError(
                f"{deparse(expression)} gives each row a value that depends on the other rows, so it has no slope in "
                f"{name}. Use scale(), mean() and sd() in the formula, or give your function fixed numbers."
            )

    def slopes_of(expression: Expression) -> np.ndarray:
        return derivative(expression, name, data, design.memory)

    parts = []
    for label in labels:
        terms = [term for term, product in enumerate(products, 1) if label in product]
        places = np.flatnonzero(np.isin(design.assign, terms))
        variables = rows.variables | {label: slopes_of(design.terms.variables[label])}
        parts.append((places, design.columns(variables, len(rows)).select(places)))
    return Change(parts, sum((slopes_of(each)[:, 0] for each in offsets), start=np.zeros(len(rows))), is_unit=False)

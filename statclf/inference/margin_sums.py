"""The sums over rows behind average predictions and slopes, with their exact derivatives by the parameters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.frame import ModelFrame
from statclf.models.core.levels import HasParameters, Parameters
from statclf.models.regression.family_estimate import POSITIVE_LINKS, HasFamily
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.rlang.deparser import deparse, quoted_name
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.times import column_like, column_numbers
from statclf.rlang.tree import Expression, names_in
from statclf.rlang.values import Matrix, numbers

# Central differences are most exact at about the cube root of the precision.
_STEP = 6e-6
_NEAR_ZERO = 1e-4  # of a value: the longest step that keeps log(x) and 1 / x nearly straight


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
        """Of a binomial model, R shows only the second class."""
        return values[:, 1:] if isinstance(self.estimate, HasFamily) and self.estimate.classes else values

    def _values(self, eta: np.ndarray) -> np.ndarray:
        return eta if self.on_link else self._shown(self.estimate.inverse_link(eta).reshape(len(eta), -1))

    def _slopes(self, eta: np.ndarray) -> np.ndarray:
        if self.on_link:
            return np.broadcast_to(np.eye(eta.shape[1]), (*eta.shape, eta.shape[1]))
        return self._shown(self.estimate.link_slopes(eta))

    def _bends(self, eta: np.ndarray) -> np.ndarray:
        """The derivative of the slopes along each linear predictor, in the last axis."""
        breaks_at_zero = isinstance(self.estimate, HasFamily) and self.estimate.link in POSITIVE_LINKS
        steps = _STEP * (np.abs(eta) if breaks_at_zero else np.maximum(np.abs(eta), 1))
        bends = []
        for along, step in zip(np.eye(eta.shape[1]), steps.T, strict=True):
            change = np.outer(step, along)
            bends.append((self._slopes(eta + change) - self._slopes(eta - change)) / (2 * step[:, None, None]))
        return np.stack(bends, axis=-1)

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
        bends = self._bends(eta) * weights[:, None, None, None]
        coefficients = self.parameters.by_column(self.parameters.values)[:-1]
        offset_sign = self.parameters.signs[0]
        whole = self._gradients(_crossed(rows.columns(), bends), bends.sum(axis=0)) if bends.shape[-1] == 1 else None
        found = []
        for change in changes:
            direct = np.zeros((len(coefficients), *slopes.shape[1:]))
            if change.is_unit:
                # The linear predictors move alike in every row, so no further pass is needed.
                move = coefficients[change.places].sum(axis=0)
                direct[change.places] = slopes.sum(axis=0)
                values = slopes.sum(axis=0) @ move
                turned = bends @ move if whole is None else None
            else:
                moves = np.zeros(eta.shape) + offset_sign * np.reshape(change.offset, (-1, 1))
                for places, columns in change.parts:
                    own = coefficients[places]
                    moves += RowBlocks(columns).per_row(lambda block, own=own: block.x @ own)  # type: ignore[misc]
                    direct[places] += _crossed(columns, slopes)
                values = np.einsum("nkj,nj->k", slopes, moves)
                turned = np.einsum("nkij,nj->nki", bends, moves)
            gradients = self._gradients(direct, np.zeros(slopes.shape[1:]))
            if turned is None:
                assert whole is not None
                gradients += whole[..., 0] * move[0]
            else:
                gradients += self._gradients(_crossed(rows.columns(), turned), turned.sum(axis=0))
            found.append(Sums(values, gradients))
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
    labels = [label for label in design.codings if name in names_in(design.terms.variables[label])]
    offsets = [each for each in design.expressions[len(design.codings) :] if name in names_in(each)]
    products = design.terms.products
    is_alone = [product for product in products if set(product) & set(labels)] == [(quoted_name(name),)]
    if is_alone and not offsets:
        places = np.flatnonzero(design.assign == products.index((quoted_name(name),)) + 1)
        return Change([(places, Columns(len(rows), 1, {0: ()}))], 0.0, is_unit=True)
    x = column_numbers(design.memory, data[name], name)
    spread = _STEP * (np.std(x) or np.abs(x).max() or 1.0)
    step = np.where(x == 0, spread, np.minimum(spread, _NEAR_ZERO * np.abs(x)))
    step = np.maximum(step, 4 * np.spacing(np.abs(x)))
    moved = (data.assign(**{name: column_like(design.memory, x + side * step, name)}) for side in (1, -1))
    above, below = (Evaluator(each, design.memory) for each in moved)

    def derivative(expression: Expression) -> np.ndarray:
        with holding_warnings():  # A step may cross a spline's boundary knot.
            ends = [each.per_row(expression) for each in (above, below)]
        high, low = (end.values if isinstance(end, Matrix) else numbers(end)[:, None] for end in ends)
        slopes = (high - low) / ((x + step) - (x - step))[:, None]
        if not np.isfinite(slopes).all():
            raise StatclfError(f"{deparse(expression)} has no slope at some values of {name}. Use avg_comparisons.")
        return slopes

    parts = []
    for label in labels:
        terms = [term for term, product in enumerate(products, 1) if label in product]
        places = np.flatnonzero(np.isin(design.assign, terms))
        variables = rows.variables | {label: derivative(design.terms.variables[label])}
        parts.append((places, design.columns(variables, len(rows)).select(places)))
    return Change(parts, sum((derivative(each)[:, 0] for each in offsets), start=np.zeros(len(rows))), is_unit=False)

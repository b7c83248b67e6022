"""Least squares on subsets of the columns, from one triangular factor, and the stepwise searches among them."""

import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from statclf.errors import StatclfError
from statclf.numerics.blocks.row_blocks import Block, RowBlocks
from statclf.numerics.glm.links import EPSILON
from statclf.numerics.linalg.aliasing import shifted
from statclf.numerics.linalg.triangles import solve_triangle, triangle_of
from statclf.numerics.scaling import coarse

_DEPENDENT = 1e-9  # the share of its length that a column must add to the others
_EXACT = 1e-27  # a share of the response's sum of squares that is only rounding
_TIE = 1e-11

Subset = tuple[int, ...]


@dataclass(frozen=True)
class Candidates:
    """What the columns that are in every model leave of the other columns and of the response."""

    x: np.ndarray  # a row for each column
    y: np.ndarray
    floor: np.ndarray  # a column that adds no more than this length is dependent on the others

    def fits(self, order: Sequence[int]) -> np.ndarray:
        """The RSS of the first column of this order, the first two, and so on, up to the first dependent one."""
        triangle = triangle_of(np.column_stack([self.x[list(order)].T, self.y]))
        count = _leading_independent(triangle[:, :-1], self.floor[list(order)])
        return tail_squares(triangle[:, -1])[1 : count + 1]

    def independent(self) -> list[int]:
        """The columns that add something to those on their left."""
        kept: list[int] = []
        rest = self.x.T
        columns = np.arange(len(self.x))
        while (alive := np.linalg.norm(rest, axis=0) > self.floor[columns]).any():
            rest = triangle_of(rest[:, alive])
            columns = columns[alive]
            count = max(_leading_independent(rest, self.floor[columns]), 1)
            kept += columns[:count].tolist()
            rest = rest[count:, count:]
            columns = columns[count:]
        return kept


def _leading_independent(triangle: np.ndarray, floor: np.ndarray) -> int:
    added = np.abs(np.diag(triangle))
    return int(np.logical_and.accumulate(added > floor[: len(added)]).sum())


def tail_squares(effects: np.ndarray) -> np.ndarray:
    """Entry k sums the squares from place k on, so it is the RSS of the first k columns. The last entry is 0."""
    tails = np.zeros((*effects.shape[:-1], effects.shape[-1] + 1))
    tails[..., :-1] = np.cumsum(effects[..., ::-1] ** 2, axis=-1)[..., ::-1]
    return tails


@dataclass(frozen=True)
class ScaledTriangle:
    """R with R'R = [X y]'W[X y], for columns that are shifted by `centre` and divided by `scale`."""

    triangle: np.ndarray  # with no more rows than the data has
    centre: np.ndarray
    scale: np.ndarray
    floor: np.ndarray
    intercept: bool

    @classmethod
    def of(cls, rows: RowBlocks) -> "ScaledTriangle":
        """Orthogonal steps throughout, since cross-products could not tell apart two nearly perfect fits."""
        intercept = rows.columns.has_intercept
        rows = rows.centred()
        y = rows.per_row(lambda block: block.y - block.offset)
        middle = np.median(y)
        level = float(coarse(middle, np.median(np.abs(y - middle)))) if intercept else 0.0

        def factor(block: Block) -> np.ndarray:
            columns = np.column_stack([block.x.toarray(), block.y - block.offset - level])
            return triangle_of(columns * np.sqrt(block.weights)[:, None])

        triangle = triangle_of(rows.per_row(factor))
        if not np.isfinite(triangle).all():
            raise StatclfError("The model's numbers are too large to compute with. Rescale the variables.")
        centre = np.append(np.zeros(rows.columns.width) if rows.columns.centre is None else rows.columns.centre, level)
        norms = np.hypot.reduce(triangle, axis=0, initial=0.0)
        scale = np.where(norms > 0, norms, 1.0)
        # A column far from zero was rounded more coarsely than its spread suggests.
        rounding = np.minimum(10 * EPSILON * np.abs(centre * triangle[0, 0]) / scale, 1e-3)
        return cls(triangle / scale, centre, scale, np.maximum(rounding, _DEPENDENT)[:-1], intercept)

    def candidates(self, held: Sequence[int], free: Sequence[int]) -> Candidates:
        """The `free` columns, given the `held` ones, which must be independent."""
        rest = triangle_of(self.triangle[:, [*held, *free, -1]])[len(held) :, len(held) :]
        return Candidates(np.ascontiguousarray(rest[:, :-1].T), rest[:, -1], self.floor[list(free)])

    def solve(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients of these shifted columns, and A such that AA' times the relative RSS is RSS (X'WX)⁻¹."""
        count = len(columns)
        units = self.scale[-1] / self.scale[list(columns)]
        triangle = triangle_of(self.triangle[:, [*columns, -1]])[:count]
        coefficients = solve_triangle(triangle[:, :-1], triangle[:, -1]) * units
        coefficients[0] += self.centre[-1]
        return coefficients, solve_triangle(triangle[:, :-1], np.eye(count)) * units[:, None]

    def uncentred(self, values: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        return shifted(values, -self.centre[list(columns)])


class Leaders:
    """The best subsets so far of each size. `to_beat[size]` is the RSS that a new one must be below.

    A search calls `tried` with each number of subsets that it has fitted.
    """

    def __init__(self, largest: int, nbest: int, tried: Callable[[int], None] = lambda count: None) -> None:
        self.largest = largest
        self.nbest = nbest
        self.tried = tried
        self.ranked: list[list[tuple[float, Subset]]] = [[] for _ in range(largest + 1)]
        self.to_beat = np.full(largest + 1, np.inf)
        self._seen: set[Subset] = set()

    def offer(self, rss: float, columns: Iterable[int]) -> None:
        subset = tuple(sorted(map(int, columns)))
        size = len(subset)
        if size > self.largest or rss >= self.to_beat[size] or subset in self._seen:
            return
        self._seen.add(subset)
        ranked = self.ranked[size]
        bisect.insort(ranked, (float(without_rounding(rss)), subset))
        del ranked[self.nbest :]
        if len(ranked) == self.nbest:
            # A tie does not count as better, or a search would have to visit every subset that ties.
            self.to_beat[size] = ranked[-1][0] * (1 - _TIE) - _EXACT

    def offer_leading(self, candidates: Candidates, order: Sequence[int]) -> None:
        for size, rss in enumerate(candidates.fits(order[: self.largest]), 1):
            self.offer(rss, order[:size])


def without_rounding(rss: np.ndarray | float) -> np.ndarray:
    return np.where(rss > _EXACT, rss, 0.0)


def unit_rows(x: np.ndarray, floor: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """Each row at length 1, or at 0 if it is no longer than its floor, and which are at length 1."""
    lengths = np.sqrt(np.einsum("...j,...j->...", x, x))
    usable = lengths > floor
    return x / np.where(usable, lengths, np.inf)[..., None], usable


def less_projection(x: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """The rows of x without their part along a unit vector. Both may be stacks."""
    return x - (x @ unit[..., :, None]) * unit[..., None, :]


def rss_after_adding(units: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each unit row. The residuals are formed, since |y|² − (u·y)² would lose the digits of a close fit."""
    residuals = y[..., None, :] - (units @ y[..., :, None]) * units
    return np.einsum("...j,...j->...", residuals, residuals)


def _first_of_least(rss: np.ndarray) -> int:
    return int(np.argmax(rss <= rss.min() * (1 + _TIE) + _EXACT))


def forward(candidates: Candidates, leaders: Leaders, *, nested: bool = True) -> None:
    """Add the column that lowers the RSS most, the leftmost on a tie. Every addition that was tried is offered."""
    x = candidates.x
    y = candidates.y
    chosen: list[int] = []
    if not nested:
        leaders.offer_leading(candidates, candidates.independent())
    while len(chosen) < leaders.largest:
        units, usable = unit_rows(x, candidates.floor)
        usable[chosen] = False
        if not usable.any():
            return
        rss = np.where(usable, rss_after_adding(units, y), np.inf)
        best = _first_of_least(rss)
        for column in [best, *np.argsort(rss, kind="stable")[: leaders.nbest]]:
            leaders.offer(rss[column], [*chosen, column])
        chosen.append(best)
        leaders.tried(int(usable.sum()))
        x = less_projection(x, units[best])
        y = less_projection(y[None], units[best])[0]


def backward(candidates: Candidates, leaders: Leaders, *, nested: bool = True) -> None:
    """From all the independent columns, drop the one that raises the RSS least, the rightmost on a tie."""
    kept = candidates.independent()
    triangle = triangle_of(np.column_stack([candidates.x[kept].T, candidates.y]))
    count = len(kept)
    effects = triangle[:count, -1]
    rss = tail_squares(triangle[:, -1])[count]
    # Row j of R⁻¹ is the direction that column j alone adds to the others.
    own = solve_triangle(triangle[:count, :count], np.eye(count))
    while kept:
        leaders.offer(rss, kept)
        if not nested:
            leaders.offer_leading(candidates, kept)
        units, _ = unit_rows(own, 0.0)
        after = rss + (units @ effects) ** 2
        worst = len(kept) - 1 - _first_of_least(after[::-1])
        own = less_projection(np.delete(own, worst, axis=0), units[worst])
        rss = after[worst]
        leaders.tried(len(kept))
        del kept[worst]

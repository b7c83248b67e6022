"""Forward and backward stepwise selection of a linear model's columns, by the residual sum of squares (RSS).

Each search offers the subsets that it meets to `best`, which keeps the best of each size. With `nested`, those are the
subsets of its own steps. Otherwise, as in R's leaps, it also offers the first one, two, three… columns in their given
order, since one QR factorisation fits all of those.
"""

from collections.abc import Sequence

import numpy as np

from statclf.numerics.linalg.triangles import solve_triangle, triangle_of
from statclf.numerics.subsets.best_subsets import BestSubsets, first_of_least
from statclf.numerics.subsets.candidates import Candidates, project_out, rss_after_adding, rss_by_size, unit_rows


def forward(candidates: Candidates, best: BestSubsets, *, nested: bool = True) -> None:
    """Start with no column, and at each step add the one that lowers the RSS most, the leftmost on a tie."""
    if not nested:
        _offer_leading_columns(candidates, best, candidates.independent())
    # The columns and the response are kept as residuals from the chosen columns.
    x = candidates.x
    y = candidates.y
    chosen: list[int] = []
    while len(chosen) < best.largest:
        units, usable = unit_rows(x, candidates.tolerances)
        usable[chosen] = False
        if not usable.any():
            return
        rss = np.where(usable, rss_after_adding(units, y), np.inf)
        best.count_fits(int(usable.sum()))
        entering = first_of_least(rss)
        runners_up = np.argsort(rss, kind="stable")[: best.nbest]
        for column in [entering, *runners_up]:
            best.offer(rss[column], [*chosen, column])
        chosen.append(entering)
        x = project_out(x, units[entering])
        y = project_out(y[None], units[entering])[0]


def backward(candidates: Candidates, best: BestSubsets, *, nested: bool = True) -> None:
    """Start with all independent columns, and keep dropping the one that raises the RSS least, the last on a tie."""
    kept = candidates.independent()
    count = len(kept)
    triangle = triangle_of(np.column_stack([candidates.x[kept].T, candidates.y]))
    effects = triangle[:count, -1]  # Q'y
    rss = rss_by_size(triangle[:, -1])[count]
    # Row j of R⁻¹ is the direction that column j alone adds to the others. Dropping the column returns the part of y
    # along that direction to the residuals.
    own_directions = solve_triangle(triangle[:count, :count], np.eye(count))
    while kept:
        best.offer(rss, kept)
        if not nested:
            _offer_leading_columns(candidates, best, kept)
        units, _ = unit_rows(own_directions, 0.0)
        rss_without = rss + (units @ effects) ** 2
        best.count_fits(len(kept))
        leaving = len(kept) - 1 - first_of_least(rss_without[::-1])
        rss = rss_without[leaving]
        own_directions = project_out(np.delete(own_directions, leaving, axis=0), units[leaving])
        del kept[leaving]


def _offer_leading_columns(candidates: Candidates, best: BestSubsets, order: Sequence[int]) -> None:
    for size, rss in enumerate(candidates.nested_rss(order[: best.largest]), 1):
        best.offer(rss, order[:size])

"""Tables from formulas, codes and matrices, their totals, and their other layouts."""

from dataclasses import dataclass, replace

import numpy as np

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.formula_variables import formula_variables, is_formula
from statclf.base.grouping import as_groups
from statclf.base.tables import check_table_size, margin_axes, table
from statclf.base.values import Cells, RValue, cells_of, check_size, name_texts
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.factors import labels_of
from statclf.inputs.vectors import as_count, as_numbers
from statclf.printing.arrays import flat_table_text
from statclf.printing.printout import Printout
from statclf.rlang.kinds import COUNT, TABLE, UNKNOWN
from statclf.rlang.records import Trait, r_function


@r_function(
    "stats::xtabs",
    returns=TABLE,
    formals="formula data subset sparse na.action na.rm addNA exclude drop.unused.levels",
    among_columns="subset",
)
def xtabs(
    formula: str,
    data: object = None,
    subset: object = None,
    *,
    na_rm: bool = False,
    addNA: bool = False,
    drop_unused_levels: bool = False,
) -> Table:
    """Count each combination of the variables on the right of a formula, or add up the variable on its left.

    A row with a missing level is left out, unless `addNA`. A missing value on the left makes its total missing, unless
    `na_rm`.

    >>> xtabs("~ am + cyl", data("mtcars"))
       cyl
    am   4  6  8
      0  3  4 12
      1  8  3  2
    """
    found = formula_variables(formula, data, subset, keeps_dates=True)
    if not found.right:
        raise StatclfError('xtabs needs a variable on the right of its formula, as in "~ a + b".')
    ways = [as_groups(values, name) for name, values in found.right.items()]
    if as_flag(drop_unused_levels, "drop_unused_levels"):
        ways = [way.remove_unused_categories() for way in ways]
    counts_missing = as_flag(addNA, "addNA")
    labels = [[*labels_of(way.categories), *[None] * int(counts_missing and way.isna().any())] for way in ways]
    shape = tuple(map(len, labels))
    check_table_size((*shape, len(found.left) or 1))
    is_counted = np.logical_and.reduce([(way.codes >= 0) | counts_missing for way in ways])
    # The code of a missing value is -1, which is the place of the last label.
    places = tuple(way.codes[is_counted] for way in ways)
    layers = []
    for name, values in (found.left or {"": np.ones(len(is_counted))}).items():
        amounts = as_numbers(values, name)[is_counted]
        layers.append(np.zeros(shape))
        np.add.at(layers[-1], places, np.where(np.isnan(amounts), 0, amounts) if as_flag(na_rm, "na_rm") else amounts)
    if len(layers) > 1:
        return Table(np.stack(layers, axis=-1), [*labels, list(found.left)], [*found.right, ""])
    is_whole = (layers[0] % 1 == 0).all() and np.abs(layers[0]).max(initial=0) < 2**31
    return Table(layers[0].astype(np.int64) if is_whole else layers[0], labels, list(found.right))


@r_function("base::tabulate", returns=replace(COUNT, shape="array", is_tally=True), traits=Trait.IGNORES_NAMES)
def tabulate(bin: object, nbins: float | None = None) -> np.ndarray:
    """How often each of 1, 2… `nbins` occurs, or each level of a factor up to the last that does."""
    numbers = cells_of(bin, "bin").as_codes().numbers("bin")
    numbers = np.trunc(numbers[np.isfinite(numbers)])
    check_size(count := as_count(numbers.max(initial=1) if nbins is None else nbins, "nbins", 0))
    return np.bincount(numbers[(numbers >= 1) & (numbers <= count)].astype(np.int64) - 1, minlength=count)


@r_function("base::as.table", returns=TABLE)
def as_table(x: object) -> Table:
    """A vector, matrix or array of numbers as a table. A way with no names gets the letters A, B, C…"""
    cells = cells_of(x)
    if cells.kind not in ("numeric", "integer"):
        raise UnsupportedError("statclf's tables hold only numbers. For a frame, use as_matrix first.")
    ways = [cells.names] if cells.ndim == 1 else list(map(cells.names_along, range(cells.ndim)))
    labels = [
        _lettered(extent) if names is None else name_texts(names)
        for extent, names in zip(cells.shape, ways, strict=True)
    ]
    return Table(np.reshape(cells.values, cells.shape, order="F"), labels, cells.headings)


def _lettered(count: int) -> list[str]:
    return [chr(ord("A") + at % 26) + str(at // 26 or "") for at in range(count)]


@r_function(
    "base::margin.table",
    "base::marginSums",
    returns=lambda given: TABLE if given.first.shape == "table" and given["margin"].least_size else UNKNOWN,
)
def margin_table(x: object, margin: object = None) -> RValue:
    """The totals of a table for each level of the ways in `margin`, which count from 1; with none, of all its cells."""
    whole = as_table(x)
    kept = margin_axes(margin, whole, whole.ndim)
    others = [axis for axis in range(whole.ndim) if axis not in kept]
    totals = whole.counts.transpose([*kept, *others]).sum(axis=tuple(range(len(kept), whole.ndim)))
    if not kept:
        return totals.item()
    cells = cells_of(x)
    ways = tuple(map(cells.names_along, kept))
    headings = cells.headings and tuple(cells.headings[axis] for axis in kept)
    if cells.is_table or headings or len(kept) > 1:
        return Cells(totals.ravel(order="F"), None, totals.shape, ways, False, True, headings).to_python()
    return Cells(totals, ways[0]).to_vector()


@dataclass(frozen=True, repr=False, eq=False)
class FlatTable(Printout):
    """A `table` that prints with its last way across the page, and the others down it."""

    table: Table

    def __repr__(self) -> str:
        return flat_table_text(self.table.counts, self.table.labels, self.table.headings)


@r_function("stats::ftable", traits=Trait.IGNORES_NAMES)
def ftable(x: object, *more: object) -> FlatTable:
    """A table, or the counts of some vectors or of a frame's columns, laid out in one block for printing."""
    counts = None if is_formula(x) else x if isinstance(x, Table) and not more else table(x, *more, deparse_level=0)
    if counts is None or counts.ndim < 2:
        raise UnsupportedError("statclf's ftable takes a table, a frame or vectors, of two ways or more.")
    return FlatTable(counts)

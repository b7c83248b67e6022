"""Computing within groups, where the result goes back to the rows or the levels."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statclf.base.applying import rows_by_group, tapply
from statclf.base.calling import Function, checked_function, matching_as_in_r
from statclf.base.factors import as_factor
from statclf.base.flags import as_flag
from statclf.base.frames import as_data_frame, data_frame
from statclf.base.grouping import as_groups
from statclf.base.indexing.extracting import index1
from statclf.base.indexing.subscripts import ALL
from statclf.base.ordering import sort_keys
from statclf.base.positions import NCOL, NROW
from statclf.base.storage import is_vector
from statclf.base.summaries import mean
from statclf.base.values import (
    NA,
    Cells,
    RValue,
    as_doubles,
    cells_of,
    entries_of,
    is_data,
    is_frame,
    joined,
    make_matrix,
    matrix_of,
    object_array,
    repeated_to,
)
from statclf.errors import StatclfError, warn
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import check_lengths
from statclf.printing.data_tables import is_data_table
from statclf.printing.lists import RList
from statclf.printing.printout import Printout
from statclf.printing.rprint import r_text
from statclf.rlang.kinds import FACTOR, NUMBERED_FRAME, UNKNOWN, VECTOR, ColumnAttributes, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, in_shape_of
from statclf.settings import settings


def _kind_of_reordered(given: Given) -> Kind:
    kind = in_shape_of(given.first, "factor") if given.first.shape == "column" else FACTOR
    return replace(kind, printout_differs=ColumnAttributes("the scores that R prints below the factor are left out."))


@r_function(
    "stats::reorder",
    returns=_kind_of_reordered,
    traits=Trait.IGNORES_NAMES,
    calls={"FUN": lambda given: [VECTOR if given["X"].is_vector else UNKNOWN]},
)
def reorder(
    x: object,
    X: object,
    FUN: Function = mean,
    *args: object,
    order: bool | None = None,
    decreasing: bool = False,
    **kwargs: object,
) -> pd.Series:
    """A factor whose levels are in the order of `FUN` of their values of `X`. Those with no result come last.

    >>> iris = data("iris")
    >>> rprint(levels(reorder(iris.Species, iris["Sepal.Width"], median)))
    [1] "versicolor" "virginica"  "setosa"
    """
    groups = as_factor(x)
    scores = sort_keys(cells_of(tapply(X, groups, FUN, *args, **kwargs)))  # type: ignore[arg-type]
    places = np.argsort(-scores if as_flag(decreasing, "decreasing") else scores, kind="stable")
    is_ordered = groups.cat.ordered if order is None else as_flag(order, "order")
    return groups.cat.reorder_categories(groups.cat.categories[places], ordered=is_ordered)


@r_function("stats::ave", returns=VECTOR, calls={"FUN": lambda given: [VECTOR]})
def ave(x: object, *groups: object, FUN: Function = mean) -> RValue:
    """Each value replaced by `FUN` of its group, which may give one value or one for each row.

    >>> rprint(ave(c(1, 2, 6), c("a", "b", "a")))
    [1] 3.5 2.0 3.5
    """
    check_same_order({"x": x} | {f"grouping {at}": each for at, each in enumerate(groups, 1)})
    cells = cells_of(x)
    function = checked_function(FUN)
    parts = (
        list(rows_by_group(groups[0] if len(groups) == 1 else RList(groups), len(cells))[1].values())
        if groups
        else [np.arange(len(cells))]
    )
    results = [
        repeated_to(as_doubles(function(cells.take(rows).to_vector())), len(rows), "FUN's result") for rows in parts
    ]
    # A row whose group is missing keeps its value.
    places = np.arange(len(cells))
    changed = np.concatenate([places[:0], *parts])
    places[changed] = len(cells) + np.arange(len(changed))
    return replace(joined([cells, *results]).take(places), names=cells.names).to_vector()


@r_function("base::rowsum", formals="x group reorder na.rm")
def rowsum(x: object, group: object, reorder: bool = True, na_rm: bool = False) -> RValue:
    """The sums of a vector or of each column, with a row for each group. For the sum of each row, see `rowSums`."""
    check_same_order({"x": x, "group": group})
    values, _, columns = matrix_of(x)
    groups = as_groups(group, "group").remove_unused_categories()
    check_lengths({"x": len(values), "group": len(groups)})
    labels = pd.Index([*labels_of(groups.categories), None], dtype=object)
    sums = np.zeros((len(labels), values.shape[1]))
    np.add.at(sums, groups.codes, np.where(np.isnan(values), 0, values) if as_flag(na_rm, "na_rm") else values)
    kept = pd.unique(groups.codes.astype(np.int64) % len(labels))
    kept = np.sort(kept) if as_flag(reorder, "reorder") else kept
    if is_frame(as_pandas(x)):
        return pd.DataFrame(sums[kept], labels[kept], columns)
    return make_matrix(sums[kept], labels[kept], columns)


@dataclass(frozen=True, repr=False, eq=False)
class ByGroup(Printout):
    """A result for each group, under its levels. `values` is a vector if each is one value, and else a list."""

    values: RValue
    _titles: list[str]
    _results: list[object]

    def __repr__(self) -> str:
        rule = "\n" + "-" * int(0.75 * settings.width) + "\n"
        return rule.join(f"{title}\n{r_text(each)}" for title, each in zip(self._titles, self._results, strict=True))


@in_r.register
def _groups_in_r(groups: ByGroup) -> DataInR:
    return DataInR("by", groups.values)


@r_function("base::by", calls={"FUN": None})
def by(
    data: object, INDICES: object, FUN: Function, *args: object, heading: str = "INDICES", **kwargs: object
) -> ByGroup:
    """`FUN` of the rows of a frame, or the values of a vector, in each group of a factor or of a list of factors.

    `heading` names a single factor in the printout.

    >>> cars = data("mtcars")
    >>> rprint(by(cars.mpg, list_(am=cars.am), mean).values)
           0        1
    17.14737 24.39231
    """
    check_same_order({"data": data, "INDICES": INDICES})
    factors = INDICES if cells_of(INDICES).is_list else {heading: INDICES}
    whole = as_data_frame(data) if NCOL(data) > 1 and not is_data_table(data) else as_pandas(data)
    ways, groups = rows_by_group(factors, NROW(whole))
    function = matching_as_in_r(FUN, kwargs)
    parts = (
        index1(whole, rows + 1, ALL, drop=False) if is_frame(whole) else index1(whole, rows + 1)
        for rows in groups.values()
    )
    found = dict(zip(groups, (function(part, *args, **kwargs) for part in parts), strict=True))
    are_single = all(
        is_data(each) and len(cells := cells_of(each)) == 1 and not cells.is_list for each in found.values()
    )
    extents = tuple(map(len, ways))
    results = [found.get(cell, NA if are_single else None) for cell in range(math.prod(extents))]
    cells = joined(list(map(as_doubles, results))) if are_single else Cells(object_array(results), is_list=True)
    layout = replace(cells, names=ways[0]) if len(ways) == 1 else replace(cells, dim=extents, dimnames=tuple(ways))
    headings = cells_of(factors).texts_along(0)
    lines = [[f"{name}: {level}" for level in way] for name, way in zip(headings, ways, strict=True)]
    titles = ["\n".join(reversed(each)) for each in itertools.product(*reversed(lines))]
    return ByGroup(layout.to_python(), titles, entries_of(cells.values) if are_single else results)


@r_function("utils::stack", returns=replace(NUMBERED_FRAME, may_be_tibble=False, groups=()))
def stack(x: object) -> pd.DataFrame:
    """The vectors of a frame or named list end to end as `values`, beside a factor `ind` of their names."""
    cells = cells_of(x)
    if not cells.is_list or cells.names is None:
        raise StatclfError("stack takes a frame, or a list with names.")
    vectors = {name: each for name, each in zip(cells.texts_along(0), cells.values, strict=True) if is_vector(each)}
    if len(vectors) < len(cells):
        warn("stack leaves out the factors and other columns that are not plain vectors, as R does.")
    parts = list(map(as_doubles, vectors.values()))
    sources = pd.Categorical.from_codes(
        np.repeat(np.arange(len(parts)), list(map(len, parts))), pd.Index(list(vectors))
    )
    return data_frame(values=joined(parts).values, ind=sources)

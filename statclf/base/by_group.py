"""Computing within groups, where the result goes back to the rows or the levels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.applying import rows_by_group, tapply
from statclf.base.calling import Function, checked_function
from statclf.base.factors import as_factor
from statclf.base.flags import as_flag
from statclf.base.grouping import as_groups
from statclf.base.ordering import sort_keys
from statclf.base.summaries import mean
from statclf.base.values import (
    RValue,
    as_doubles,
    cells_of,
    is_frame,
    joined,
    make_matrix,
    matrix_of,
    repeated_to,
)
from statclf.inputs.factors import labels_of
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import check_lengths
from statclf.printing.lists import RList
from statclf.rlang.kinds import FACTOR, UNKNOWN, VECTOR, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given, in_shape_of


def _kind_of_reordered(given: Given) -> Kind:
    kind = in_shape_of(given.first, "factor") if given.first.shape == "column" else FACTOR
    return replace(kind, printout_differs="the scores that R prints below the factor are left out.")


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

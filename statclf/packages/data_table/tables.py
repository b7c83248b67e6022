"""Making a data.table, and what a port calls where a value may be one."""

from collections.abc import Sequence
from typing import TypeVar

import pandas as pd

from statclf.base.data_tables import in_byte_order, table_of
from statclf.base.flags import as_flag
from statclf.base.frames import as_data_frame
from statclf.base.indexing.replacing import replace1
from statclf.base.indexing.subscripts import ALL
from statclf.base.names import rownames
from statclf.base.tibbles import is_tibble
from statclf.base.values import RValue, cells_of, column_cells, is_data, is_frame
from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.foreign import as_pandas
from statclf.printing import data_tables
from statclf.rlang.kinds import FLAG, Kind, Labels
from statclf.rlang.records import Trait, r_function

Value = TypeVar("Value")
DATA_TABLE = Kind("frame", labels=Labels.POSITIONS, groups=())


@r_function("data.table::data.table")
def data_table(*columns: object, arg_names: Sequence[str] = (), **named: object) -> pd.DataFrame:
    """Vectors, matrices and frames side by side, as a data.table. It has no row names.

    A vector is named by its keyword, else by its place, as in V2. `arg_names` is as for `cbind`.

    >>> rprint(data_table(x=c(1.5, 2), g="a"))
           x      g
       <num> <char>
    1:   1.5      a
    2:   2.0      a
    """
    written = [*arg_names, *[""] * (len(columns) + len(named))]
    given = [(text[:-1] * text.endswith("="), value) for text, value in zip(written, columns, strict=False)]
    given += named.items()
    kept = [at for at, (_, value) in enumerate(given) if value is not None]
    return table_of([given[at] for at in kept], [written[at] for at in kept])


@r_function("data.table::as.data.table", returns=DATA_TABLE)
def as_data_table(x: object, *, keep_rownames: bool | str = False) -> pd.DataFrame:
    """A frame, matrix or vector as a data.table. With `keep_rownames` the row names become a column, by default rn.

    >>> rprint(as_data_table(head(data("mtcars")[["mpg"]], 1), keep_rownames=True))
              rn   mpg
          <char> <num>
    1: Mazda RX4    21
    """
    x = as_pandas(x)
    if x is None:
        return data_table()
    if cells_of(x).is_list and not is_frame(x):
        names = cells_of(x).texts_along(0)
        if any(names) and not all(names):
            raise StatclfError("Name all the entries of the list, or none.")
        return table_of(list(zip(names, cells_of(x).values, strict=True)), [""] * len(names))
    is_asked = isinstance(keep_rownames, str) or as_flag(keep_rownames, "keep_rownames")
    if is_asked and not (is_frame(x) or cells_of(x).ndim == 2):
        raise UnsupportedError("statclf keeps the row names only of a frame or a matrix.")
    if not is_asked or data_tables.is_data_table(x) or rownames(x) is None:
        return data_table(x)
    name = keep_rownames if isinstance(keep_rownames, str) else "rn"
    return table_of([(name, rownames(x)), ("", x)], ["", ""])


@r_function("data.table::is.data.table", returns=FLAG)
def is_data_table(x: object) -> bool:
    """Whether `x` is a data.table."""
    return data_tables.is_data_table(x)


@r_function(traits=Trait.SHARES_MEMORY)
def not_data_table(x: Value) -> Value:
    """`x` itself, unless it is a data.table. A port calls it before a subscript that a data.table reads as a query.

    R: the operator `[`.
    """
    if is_data_table(x):
        raise UnsupportedError(
            "A data.table reads this subscript as a query, which statclf lacks. Use as.data.frame on the table first."
        )
    return x


@r_function(traits=Trait.SHARES_MEMORY)
def not_tibble(x: RValue) -> RValue:
    """A tibble as a plain frame, and anything else as it is. R's `transform` keeps the class only of a data.table.

    R: `base::transform`.
    """
    return as_data_frame(x) if is_tibble(x) else x


@r_function(traits=Trait.SHARES_MEMORY)
def without_columns(x: Value, *names: str) -> Value:
    """`x` itself, unless it is a data.table with such a column, which in its subscripts would hide the variable.

    R: the operator `[`.
    """
    for name in names:
        if isinstance(x, pd.DataFrame) and is_data_table(x) and name in x.columns:
            raise StatclfError(
                f"In this subscript of a data.table, R takes {name} for the column and not for the variable. "
                f"Write the column as d${name}, or give the variable another name."
            )
    return x


@r_function(traits=Trait.SHARES_MEMORY)
def sort_key_in(x: object, values: RValue) -> RValue:
    """The values as `order` sees them in a subscript of `x`. A data.table sorts text by bytes, with capitals first.

    R: `base::order` within the operator `[`.
    """
    return in_byte_order(cells_of(values)).to_python() if is_data_table(x) else values


@r_function(traits=Trait.SHARES_MEMORY)
def stored_in(x: object, name: str, value: RValue) -> RValue:
    """The value as `x$name <- value` stores it. In a data.table, a single value takes the type of the old column.

    R: the operator `$<-`.
    """
    if not (isinstance(x, pd.DataFrame) and is_data_table(x) and name in x.columns and is_data(value)):
        return value
    if value is None or len(cells_of(value)) != 1:
        return value
    return column_cells(replace1(x[[name]], ALL, name, value=value), 0).to_vector()

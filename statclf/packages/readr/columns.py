"""What a reader is told of a file: the types of its columns, and its locale."""

from collections.abc import Mapping
from dataclasses import dataclass

from statclf.base.flags import as_flag
from statclf.base.values import cells_of, entries_of
from statclf.errors import StatclfError, brief, listing, one_of, warn
from statclf.rlang.kinds import result
from statclf.rlang.records import named, tidyverse_function

_BY_LETTER = {
    "c": "character",
    "d": "double",
    "i": "integer",
    "l": "logical",
    "n": "number",
    "f": "factor",
    "D": "date",
    "T": "datetime",
    "?": "guess",
    "_": "skip",
    "-": "skip",
}
_COLLECTOR = result("collector")


@dataclass(frozen=True)
class Collector:
    """How one column is read."""

    type: str
    format: str = ""
    levels: tuple[str, ...] | None = None
    is_ordered: bool = False


GUESS = Collector("guess")
SKIP = Collector("skip")


@dataclass(frozen=True)
class ColumnTypes:
    by_position: tuple[Collector, ...]
    by_name: Mapping[str, Collector]
    default: Collector = GUESS


@dataclass(frozen=True)
class Locale:
    decimal_mark: str = "."
    grouping_mark: str = ","
    encoding: str = "UTF-8"


@tidyverse_function(
    "readr::locale",
    returns=result("locale"),
    formals="date_names date_format time_format decimal_mark grouping_mark tz encoding asciify",
    dropped="date_names=en tz=UTC",
)
def locale(*, decimal_mark: str | None = None, grouping_mark: str | None = None, encoding: str = "UTF-8") -> Locale:
    """How a file writes its numbers and its text, for `read_csv` and its siblings."""
    decimal = one_of(decimal_mark or ("," if grouping_mark == "." else "."), "decimal_mark", (".", ","))
    grouping = ("." if decimal == "," else ",") if grouping_mark is None else grouping_mark
    if not isinstance(grouping, str) or len(grouping) > 1 or grouping == decimal or grouping.isdigit():
        raise StatclfError(f"grouping_mark must be one character that is not the decimal mark, not {brief(grouping)}.")
    return Locale(decimal, grouping, str(encoding))


def _record_collector(type: str, help: str) -> None:
    def collector() -> Collector:
        return Collector(type)

    tidyverse_function(f"readr::col_{type}", returns=_COLLECTOR)(named(collector, f"col_{type}", help))


_record_collector("character", "Read a column as text.")
_record_collector("double", "Read a column as plain numbers.")
_record_collector("integer", "Read a column as integers.")
_record_collector("logical", "Read a column as TRUE and FALSE, which may be spelt 1 and 0.")
_record_collector("number", "Read the first number of each value in a column, as `parse_number` does.")
_record_collector("guess", "Read a column as the type that its values show.")
_record_collector("skip", "Leave a column out.")


@tidyverse_function("readr::col_date", returns=_COLLECTOR)
def col_date(format: str = "") -> Collector:
    """Read a column as dates, such as 2021-03-14 or in a format such as "%d/%m/%Y"."""
    return Collector("date", str(format))


@tidyverse_function("readr::col_datetime", returns=_COLLECTOR)
def col_datetime(format: str = "") -> Collector:
    """Read a column as times in UTC, such as 2021-03-14 15:09:26 or in a format such as "%d/%m/%Y %H:%M"."""
    return Collector("datetime", str(format))


@tidyverse_function("readr::col_factor", returns=_COLLECTOR)
def col_factor(levels: object = None, ordered: bool = False) -> Collector:
    """Read a column as a factor. Unless they are given, its levels are in the order in which they appear."""
    texts = None if levels is None else tuple(dict.fromkeys(filter(None, cells_of(levels, "levels").texts())))
    return Collector("factor", levels=texts, is_ordered=as_flag(ordered, "ordered"))


@tidyverse_function("readr::cols", returns=result("col_spec"))
def cols(*in_order: Collector | str, _default: Collector | str = GUESS, **by_name: Collector | str) -> ColumnTypes:
    """The types of a file's columns, for `col_types`. Each is such as `col_double()`, or its letter, "d"."""
    if in_order and by_name:
        raise StatclfError("Give the types of the columns either all by name or all in order.")
    named = {name: _collector(each) for name, each in by_name.items()}
    return ColumnTypes(tuple(map(_collector, in_order)), named, _collector(_default))


@tidyverse_function("readr::cols_only", returns=result("col_spec"))
def cols_only(**by_name: Collector | str) -> ColumnTypes:
    """The types of the only columns that are to be read, for `col_types`."""
    return cols(_default=SKIP, **by_name)


def _collector(given: object) -> Collector:
    if isinstance(given, Collector):
        return given
    if isinstance(given, str) and given in (*_BY_LETTER, *_BY_LETTER.values()):
        return Collector(_BY_LETTER.get(given, given))
    raise StatclfError(f"A column's type is such as col_double() or one of {''.join(_BY_LETTER)}, not {brief(given)}.")


def _column_types(given: object) -> ColumnTypes:
    if isinstance(given, ColumnTypes):
        return given
    if given is None or isinstance(given, str):
        return cols(*given or "")
    cells = cells_of(dict(enumerate(given, 1)) if isinstance(given, list | tuple) else given, "col_types")
    entries = list(zip(cells.texts_along(0), map(_collector, entries_of(cells.to_python())), strict=True))
    by_name = {"_default" if name == ".default" else name: each for name, each in entries if name}
    return cols(*(each for name, each in entries if not name), **by_name)


def collectors_for(names: list[str], col_types: object) -> list[Collector]:
    """One for each column."""
    types = _column_types(col_types)
    if unknown := [name for name in types.by_name if name not in names]:
        warn(f"col_types names {listing(unknown)}, which the file lacks.")
    others = [types.by_name.get(name, types.default) for name in names[len(types.by_position) :]]
    return [*types.by_position[: len(names)], *others]

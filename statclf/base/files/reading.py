"""`read_csv` and R's other readers of delimited files. Their work is done in delimited.py, which a call loads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import EllipsisType
from typing import Any, TypeAlias

import pandas as pd

from statclf.base.files.source import File
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.rlang.kinds import UNKNOWN, Kind, Labels
from statclf.rlang.records import r_function
from statclf.rlang.results import Given

Classes: TypeAlias = str | Sequence[str | None] | Mapping[str, str | None] | None
# The value of any keyword of `read_csv`.
ReadingOption: TypeAlias = VectorLike | Classes | int | EllipsisType


_AS_IN_R = {"like_r": True}


def _kind_of_table(reader: str, given: Given) -> Kind:
    """A script may abbreviate row.names and check.names, and no other argument starts as they do."""
    labels = Labels.ANY if any(name.startswith("r") for name in given) else Labels.AS_READ
    may_repeat = any(name.startswith("ch") and given[name].value is not True for name in given)
    kind = Kind("frame", labels=labels, may_repeat_names=may_repeat)
    values = {name: given[name].value for name in given}
    are_spelt_out = all(isinstance(each, str | int | float) for each in values.values())
    if may_repeat or not are_spelt_out or "text" not in values or "file" in values:
        return kind
    # A table that stands in the script shows its columns, so a port can complete their names as R does.
    try:
        frame = globals()[reader](**values | _AS_IN_R)
    except StatclfError:
        return kind
    entries = {name: Kind(mode="factor") if dtype == "category" else UNKNOWN for name, dtype in frame.dtypes.items()}
    return replace(kind, size=len(frame), entries=entries, has_no_other_entry=True)


@r_function("utils::read.csv", returns=partial(_kind_of_table, "read_csv"), r_defaults=_AS_IN_R)
def read_csv(
    file: File | None = None,
    header: bool | None = None,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    *,
    comment_char: str | None = None,
    row_names: str | int | VectorLike | EllipsisType | None = ...,
    col_names: VectorLike | None = None,
    na_strings: str | VectorLike | None = None,
    colClasses: Classes = None,
    nrows: int = -1,
    skip: int | None = None,
    check_names: bool = True,
    strip_white: bool | None = None,
    stringsAsFactors: bool = False,
    fill: bool | None = None,
    blank_lines_skip: bool | None = None,
    fileEncoding: str = "UTF-8",
    text: str | None = None,
    like_r: bool = False,
    **others: ReadingOption,
) -> pd.DataFrame:
    """A data frame from a path, a URL, an open file or `text`, with R's types and names and rows labelled from 1.

    The separator, the decimal mark and any title above the header are found from the file, unless `sep`, `dec` or
    `skip` is given. NA and blanks are missing, and among numbers so are marks such as ? and n/a, unless `na_strings`
    is given. `row_names` is a column's name or its number from 1, or None to number the rows. No row that could be
    data is dropped, and no value is changed on a guess: where the file is ambiguous, an error names what to pass.
    With `like_r`, which a port passes, nothing is sought or tidied: the file is read as R reads it, and R's `others`,
    such as `as_is`, are taken too.

    >>> rprint(read_csv(text="dose mg;group\\n1,5;None\\nn/a;low"))
      dose.mg group
    1     1.5  None
    2      NA   low
    """
    given = dict(locals())
    return _read("read_csv", **given.pop("others"), **given)


_KEYWORDS: dict[str, Any] = read_csv.__wrapped__.__kwdefaults__  # type: ignore[attr-defined]


@r_function("utils::read.csv2", returns=partial(_kind_of_table, "read_csv2"), r_defaults=_AS_IN_R)
def read_csv2(
    file: File | None = None,
    header: bool | None = None,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    **arguments: ReadingOption,
) -> pd.DataFrame:
    """`read_csv`, which where the file leaves it open takes semicolons and decimal commas. It has the same arguments.

    >>> rprint(read_csv2(text="dose;group\\n1,500;low"))
      dose group
    1  1.5   low
    """
    return _read("read_csv2", file, header=header, sep=sep, quote=quote, dec=dec, **arguments)


@r_function("utils::read.table", returns=partial(_kind_of_table, "read_table"), r_defaults=_AS_IN_R)
def read_table(
    file: File | None = None,
    header: bool | None = None,
    sep: str = "",
    quote: str = "\"'",
    dec: str | None = None,
    **arguments: ReadingOption,
) -> pd.DataFrame:
    """`read_csv` with the defaults of R's `read.table`: blanks between fields, both quotes, and # for comments.

    There is no header unless `header=True`, or the first row is one field short.

    >>> rprint(read_table(text="1.5 'low dose'  # first\\n2 high"))
       V1       V2
    1 1.5 low dose
    2 2.0     high
    """
    return _read("read_table", file, header=header, sep=sep, quote=quote, dec=dec, **{"skip": 0} | arguments)


@r_function("utils::read.delim", returns=partial(_kind_of_table, "read_delim"), r_defaults=_AS_IN_R)
def read_delim(
    file: File | None = None,
    header: bool | None = None,
    sep: str = "\t",
    quote: str = '"',
    dec: str | None = None,
    **arguments: Any,
) -> pd.DataFrame:
    """`read_csv` with tabs between fields. It has the same arguments.

    >>> rprint(read_delim(text="dose\\tgroup\\n1.5\\tlow dose"))
      dose    group
    1  1.5 low dose
    """
    return _read("read_delim", file, header=header, sep=sep, quote=quote, dec=dec, **arguments)


@r_function("utils::read.delim2", returns=partial(_kind_of_table, "read_delim2"), r_defaults=_AS_IN_R)
def read_delim2(
    file: File | None = None,
    header: bool | None = None,
    sep: str = "\t",
    quote: str = '"',
    dec: str = ",",
    **arguments: Any,
) -> pd.DataFrame:
    """`read_delim` with decimal commas.

    >>> rprint(read_delim2(text="dose\\tgroup\\n1,5\\tlow"))
      dose group
    1  1.5   low
    """
    return _read("read_delim2", file, header=header, sep=sep, quote=quote, dec=dec, **arguments)


def _read(reader: str, /, file: File | None, **given: Any) -> pd.DataFrame:
    from statclf.base.files.delimited import read_delimited

    return read_delimited(reader, file, given, _KEYWORDS)

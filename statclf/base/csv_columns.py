"""A file's columns of text, with R's types, names and row names."""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of, suggestion, warn
from statclf.inputs.factors import as_factor, as_text
from statclf.inputs.vectors import as_count, as_vector, check_lengths

_CLASSES = ("character", "factor", "numeric", "Date", "NULL")
_RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905


def typed_frame(cells: pd.DataFrame, classes: Any, row_names: Any, dec: str, as_factors: bool) -> pd.DataFrame:
    if isinstance(classes, Mapping):
        by_place = {_place(name, list(cells), "colClasses"): kind for name, kind in classes.items()}
        classes = list(map(by_place.get, range(cells.shape[1])))
    classes = list(classes) if pd.api.types.is_list_like(classes) else [classes] * cells.shape[1]
    check_lengths({"colClasses": len(classes), "a row of the file": cells.shape[1]})
    kinds = {at: None if kind is None else one_of(kind, "colClasses", _CLASSES) for at, kind in enumerate(classes)}
    if np.isscalar(row_names):
        at = _place(row_names, list(cells), "row_names")
        row_names, kinds[at] = cells.iloc[:, at], "NULL"
    columns = {at: _typed(cells.iloc[:, at], kind, dec, as_factors) for at, kind in kinds.items() if kind != "NULL"}
    # Fractions in any column show that the mark is right.
    if not any(column.dtype.kind == "f" and (column % 1 > 0).any() for column in columns.values()):
        for at in [at for at, column in columns.items() if column.dtype.kind == "O" and not kinds[at]]:
            _check_decimal_mark(_present(cells.iloc[:, at]), "," if dec == "." else ".")
    frame = pd.DataFrame(columns, cells.index).set_axis(cells.columns[list(columns)], axis=1)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1) if row_names is None else _labels(row_names, cells.index))


def _typed(texts: pd.Series, kind: str | None, dec: str, as_factors: bool) -> pd.Series:
    """With no `kind`, R's `type.convert`: logicals, else numbers, else text. A blank is missing except in text."""
    if kind in ("character", "factor"):
        return pd.Series(as_factor(texts, "A column") if kind == "factor" else texts.to_numpy(), texts.index)
    values = _present(texts)
    if kind == "Date":
        dates = pd.to_datetime(values, format="%Y-%m-%d", errors="coerce")
        for line, value in values[dates.isna()].items():
            raise StatclfError(f"Column '{texts.name}' has {value!r} on line {line}, not a date such as 2024-01-31.")
        return dates
    if not kind and all(value in ("T", "TRUE", "F", "FALSE") for value in values):
        return values.isin(["T", "TRUE"]).astype(bool if len(values) == len(texts) else "boolean")
    if (numbers := _numbers(values, dec)) is not None:
        return numbers.astype(float) if kind else numbers
    if kind:
        line = next(line for line, value in values.items() if _numbers(pd.Series([value]), dec) is None)
        raise StatclfError(f"colClasses makes '{texts.name}' numeric, but line {line} has {values[line]!r}.")
    return _typed(texts, "factor" if as_factors else "character", dec, as_factors)


def _present(texts: pd.Series) -> pd.Series:
    return texts[np.array([isinstance(text, str) and bool(text.strip()) for text in texts.to_numpy()], bool)]


def _numbers(texts: pd.Series, dec: str) -> pd.Series | None:
    """Unlike pandas, Python reads every bit of a float. But it also reads 1_000 and other scripts' digits."""
    joined = "".join(texts.to_numpy())
    if joined.isascii() and "_" not in joined and "NAN" not in joined and (dec == "." or "." not in joined):
        for dtype in (np.int64, float):
            with contextlib.suppress(ValueError, OverflowError):
                return (texts if dec == "." else texts.str.replace(dec, ".")).astype(dtype)
    return None


def _check_decimal_mark(texts: pd.Series, mark: str) -> None:
    if _numbers(texts, mark) is not None:
        marked, word = texts[texts.str.contains(mark, regex=False)], "commas" if mark == "," else "points"
        message = (
            f"Column '{texts.name}' seems to have decimal {word}: line {marked.index[0]} has {marked.iloc[0]!r}. "
            f'If so, pass dec="{mark}". To keep the text, pass colClasses={{"{texts.name}": "character"}}.'
        )
        if not marked.str.fullmatch(r"\s*-?[1-9]\d{0,2}[.,]\d{3}\s*").all():
            raise StatclfError(message)
        warn(f"{message} It is text for now, since the {word} may mark thousands.")


def _place(column: Any, names: list[str], argument: str) -> int:
    if not isinstance(column, str | bool):
        return as_count(column, f"{argument} (which counts from 1)", most=len(names)) - 1
    if column not in names:
        raise StatclfError(f"{argument} names '{column}', which is no column.{suggestion(str(column), names)}")
    return names.index(column)


def _labels(row_names: Any, lines: pd.Index) -> pd.Index:
    """Plain whole numbers stay numbers, as in `data()`, and all else is text."""
    labels = pd.Index(as_text(as_vector(row_names, "row_names")).tolist())
    check_lengths({"row_names": len(labels), "the file": len(lines)})
    for at in np.flatnonzero(labels.isna() | labels.duplicated()):
        raise StatclfError(
            f"Row names must all be present and differ, but line {lines[at]} has "
            f"{'none' if pd.isna(labels[at]) else f'{labels[at]!r} again'}. Pass row_names=None to number the rows."
        )
    return labels.astype(np.int64) if all(re.fullmatch("0|[1-9][0-9]{0,17}", label) for label in labels) else labels


def valid_names(names: list[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`. Names that were valid already are the first to keep their spelling."""
    valid = list(map(_valid, names))
    taken, seen = set(valid), set()
    for at in sorted(range(len(names)), key=lambda at: valid[at] != names[at]):
        if valid[at] in seen:
            valid[at] = next(new for n in range(1, len(names) + 1) if (new := f"{valid[at]}.{n}") not in taken)
        taken.add(valid[at])
        seen.add(valid[at])
    if repeated := [name for name in pd.Index(names)[pd.Index(names).duplicated()].unique() if name]:
        warn(f"The header repeats {listing(repeated)}. As in R, the later columns get .1, .2… after their names.")
    return valid


def _valid(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    start = "" if name[:1].isalpha() or re.match(r"\.(?!\d)", name) else "X"
    name = "".join(c if re.match(r"L|Nd|M[nc]", unicodedata.category(c)) or c == "_" else "." for c in name)
    return start + name + "." * (name in _RESERVED)

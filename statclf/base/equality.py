"""Whether two values are the same, or nearly."""

import numpy as np
import pandas as pd

from statclf.base.values import Cells, as_doubles, is_data, is_frame, name_texts
from statclf.errors import StatclfError
from statclf.inputs.vectors import as_number
from statclf.printing.data_tables import is_data_table
from statclf.printing.numbers import format_number, is_undefined
from statclf.printing.quotes import with_console_quotes
from statclf.printing.vectors import vector_text
from statclf.rlang.kinds import FLAG
from statclf.rlang.records import r_function

_ONLY_DATA = "Only data can be compared, not two fits or functions. Compare parts of them, such as coef(fit)."


class Differences(tuple):
    """What `all_equal` found. It prints as R's text, and is false."""

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return vector_text(np.array(self, dtype=object))


@r_function("base::all.equal")
def all_equal(
    target: object,
    current: object,
    tolerance: float = 1.5e-8,
    *,
    check_names: bool = True,
    check_attributes: bool = True,
) -> bool | Differences:
    """True if the values differ by less than `tolerance`, relative to their mean size. Else R's words, which are false.

    >>> all_equal(1, 1.1)
    [1] "Mean relative difference: 0.1"
    """
    if target is not current and not (is_data(target) or is_data(current)):
        raise StatclfError(_ONLY_DATA)
    found = _differences(target, current, as_number(tolerance, "tolerance", 0), check_names and check_attributes)
    return Differences(found) if found else True


@r_function("base::identical", returns=FLAG, r_defaults={"like_r": True})
def identical(x: object, y: object, *, like_r: bool = False) -> bool:
    """Whether the values, their kinds and their names are exactly the same. With `like_r`, integers are not doubles."""
    if x is not y and not (is_data(x) or is_data(y)):
        raise StatclfError(_ONLY_DATA)
    return not _differences(x, y, 0.0, True) and (not like_r or _have_one_type(x, y))


def _have_one_type(x: object, y: object) -> bool:
    """Of values that are otherwise equal. Integers with a missing value are held as floats, and pass for either."""
    if x is None or y is None or not is_data(x):
        return x is y
    first = as_doubles(x)
    second = as_doubles(y)
    if first.is_list:
        is_same_class = (is_frame(x), is_data_table(x)) == (is_frame(y), is_data_table(y))
        return is_same_class and all(map(_have_one_type, first.values, second.values))
    if first.kind == "factor":
        return (
            pd.Categorical(first.values).categories.equals(pd.Categorical(second.values).categories)
            and first.is_ordered == second.is_ordered
        )
    if first.kind == second.kind == "numeric":
        return bool((is_undefined(first.numbers()) == is_undefined(second.numbers())).all())
    return first.kind == second.kind


def _mode(cells: Cells) -> str:
    return "numeric" if cells.kind == "integer" else cells.kind


def _mismatches(count: int, unit: str) -> list[str]:
    return [f"{count} {unit} mismatch{'es' if count > 1 else ''}"] if count else []


def _of_names(target: Cells, current: Cells) -> list[str]:
    if target.names is None or current.names is None:
        has, lacks = ("current", "target") if target.names is None else ("target", "current")
        return [] if target.names is current.names else [f"names for {has} but not for {lacks}"]
    if len(target) != len(current):
        return []
    count = np.count_nonzero(name_texts(target.names) != name_texts(current.names))
    return [f"Names: {text}" for text in _mismatches(int(count), "string")]


def _differences(first: object, second: object, tolerance: float, minds_names: bool) -> list[str]:
    if not (is_data(first) and is_data(second)):
        return [] if first is second else ["target and current are different objects"]
    target = as_doubles(first)
    current = as_doubles(second)
    if _mode(target) != _mode(current):
        return [f"Modes: {_mode(target)}, {_mode(current)}", f"target is {_mode(target)}, current is {_mode(current)}"]
    found = _of_names(target, current) if minds_names else []
    if minds_names and target.dim != current.dim:
        found.append(f"Dimensions: {target.dim or 'none'} and {current.dim or 'none'} differ")
    if (
        minds_names
        and target.dim == current.dim
        and any(target.texts_along(axis) != current.texts_along(axis) for axis in range(target.ndim) if target.ndim > 1)
    ):
        found.append("Attributes: < Component “dimnames” differs >")
    if len(target) != len(current):
        lengths = f"({len(target)}, {len(current)}) differ"
        return [*found, f"Numeric: lengths {lengths}" if _mode(target) == "numeric" else f"Lengths {lengths}"]
    if target.is_list:
        for at, pair in enumerate(zip(target.values, current.values, strict=True)):
            name = at + 1 if target.names is None else with_console_quotes(f"“{target.names[at]}”")
            found += [f"Component {name}: {text}" for text in _differences(*pair, tolerance, minds_names)]
        return found
    gaps = target.missing(), current.missing()
    if (gaps[0] != gaps[1]).any():
        return [*found, f"'is.NA' value mismatch: {gaps[0].sum()} in current {gaps[1].sum()} in target"]
    if _mode(target) != "numeric":
        count = int(np.count_nonzero(target.texts() != current.texts()))
        return found + _mismatches(count, "element" if target.kind == "logical" else "string")
    differs = (target.numbers() != current.numbers()) & ~gaps[0]
    if not differs.any():
        return found
    gap = np.abs(target.numbers() - current.numbers())[differs].mean()
    size = np.abs(target.numbers()[differs]).mean()
    kind, gap = ("relative", gap / size) if tolerance < size < np.inf else ("absolute", gap)
    return found if gap < tolerance else [*found, f"Mean {kind} difference: {format_number(gap)}"]

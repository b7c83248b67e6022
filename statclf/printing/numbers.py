"""Numbers as R rounds and writes them. NaN is written NA, unless it is marked as undefined."""

import datetime
import math
import operator
from typing import Any

import numpy as np
import pandas as pd

from statclf.numerics.glm.links import EPSILON
from statclf.settings import settings

# R tells the result of 0 / 0 from a missing value by spare bits of the NaN, which arithmetic carries along. So do we.
_SPARE_BITS = np.uint64(0xFFFF)
_UNDEFINED_MARK = 1


INTEGER_MARK = 2  # of a NaN that stands for a missing integer


def marked_nan(mark: int) -> float:
    return float((np.float64(np.nan).view(np.uint64) | np.uint64(mark)).view(np.float64))


def has_mark(values: float | np.ndarray, mark: int) -> np.ndarray:
    """Which floats are NaN with this mark."""
    return np.isnan(values) & (np.asarray(values).view(np.uint64) & _SPARE_BITS == mark)


UNDEFINED = marked_nan(_UNDEFINED_MARK)


def is_undefined(values: float | np.ndarray) -> np.ndarray:
    """Which floats are R's NaN, and not its NA."""
    return has_mark(values, _UNDEFINED_MARK)


def report_digits(digits: int | None = None) -> int:
    """The given digits, or those that R's reports show by default."""
    return max(3, settings.digits - 3) if digits is None else digits


def format_numbers(values: Any, digits: int | None = None, *, nsmall: int = 0) -> list[str]:
    """R's `format`: one width, and the fewest common decimals that show each value to `digits` digits.

    Integers are written in full. `nsmall` is the least number of decimals in fixed notation.
    """
    array = np.ravel(values)
    if array.dtype.kind in "iu":
        texts = [str(value) for value in array.tolist()]
        width = 0
    else:
        numbers = array.astype(float).tolist()
        finite = {number for number in numbers if math.isfinite(number)}
        style, width = _common_style(finite, _digits_shown(digits), nsmall)
        # Adding 0.0 drops the sign of a negative zero.
        texts = [format(number + 0.0, style) if math.isfinite(number) else _special(number) for number in numbers]
    width = max([width, *map(len, texts)])
    return [text.rjust(width) for text in texts]


def format_number(value: Any, digits: int | None = None, *, nsmall: int = 0) -> str:
    """R's `format` of one number."""
    if isinstance(value, float) and math.isfinite(value):
        # This is the usual case in printouts, and needs no array.
        number = float(value) + 0.0
        style, width = _common_style({number}, _digits_shown(digits), nsmall)
        return format(number, style).rjust(width)
    return format_numbers([value], digits, nsmall=nsmall)[0]


def _digits_shown(digits: int | None) -> int:
    return settings.digits if digits is None else max(digits, 1)


def _special(number: float) -> str:
    if math.isnan(number):
        return "NaN" if is_undefined(number) else "NA"
    return "Inf" if number > 0 else "-Inf"


def _common_style(numbers: set[float], digits: int, nsmall: int) -> tuple[str, int]:
    """A format specification and its width: fixed notation unless scientific is narrower."""
    if not numbers:
        return "", 0
    significant, exponents, wholes = zip(*[_shape(number, digits) for number in numbers], strict=True)
    decimals = max(0, max(map(operator.sub, significant, exponents)) - 1)
    whole = max(wholes)
    mantissa = max(significant) - 1
    exponent_width = 5 if max(map(abs, exponents)) >= 100 else 4
    scientific_width = (min(numbers) < 0) + 1 + _point_and(mantissa) + exponent_width
    if whole + _point_and(decimals) > scientific_width + settings.scipen:
        return f".{mantissa}e", scientific_width
    decimals = max(decimals, nsmall)
    return f".{decimals}f", whole + _point_and(decimals)


def _point_and(decimals: int) -> int:
    return decimals + 1 if decimals else 0


def _shape(number: float, digits: int) -> tuple[int, int, int]:
    """Once rounded: the significant digits needed, the power of ten, and the width before the point."""
    mantissa, _, power = f"{abs(number):.{digits - 1}e}".partition("e")
    significant = len(mantissa.replace(".", "").rstrip("0")) or 1
    exponent = int(power)
    # 9996 is 1e+04 to three digits, but fixed notation writes it in four places.
    carried = 0 < exponent <= 22 and abs(number) < 10.0**exponent - 0.5 / 10.0 ** max(digits - exponent, 0)
    return significant, exponent, (number < 0) + max(exponent + 1 - carried, 1)


def as_character(value: Any) -> str:
    """R's `as.character` of one value: 15 significant digits, 1e+05 but 100000 for an integer, TRUE, NA."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return format_number(value, 15).strip()
    if value is None or value is pd.NA or value is pd.NaT:
        return "NA"
    if isinstance(value, datetime.datetime):
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    if hasattr(value, "closed_left"):  # an interval of pandas
        ends = f"{as_character(value.left)},{as_character(value.right)}"
        return f"{'[' if value.closed_left else '('}{ends}{']' if value.closed_right else ')'}"
    return str(value)


def signif(values: Any, digits: int = 6) -> Any:
    """Round to significant digits. A scalar gives a scalar."""
    x = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        places = max(digits, 1) - 1 - np.floor(np.log10(np.abs(x)))
        # Whole powers of ten are exact where their reciprocals are not.
        scale = 10.0 ** np.abs(places)
        rounded = np.where(places >= 0, np.rint(x * scale) / scale, np.rint(x / scale) * scale)
    return np.where(np.isfinite(rounded) & (digits <= 22), rounded, x)[()]


def r_round(values: Any, digits: float = 0) -> Any:
    """R 4's `round`: the nearer of the two candidates as doubles, and the even one on a tie."""
    x = np.asarray(values, dtype=float)
    places = np.floor(digits + 0.5)
    if places == 0:
        return np.rint(x)[()]
    size = np.abs(x)
    with np.errstate(all="ignore"):
        scale = _power_of_ten(int(min(max(places, -308), 309)))
        steps = np.floor(size * scale)
        below = steps / scale
        above = np.ceil(size * scale) / scale
        down = (size - below < above - size) | ((size - below == above - size) & (steps % 2 == 0))
        rounded = np.copysign(np.where(down, below, above), x)
        beyond_precision = places + (np.frexp(size)[1] - 0.5) * math.log10(2) > 15
    return np.where(beyond_precision | ~np.isfinite(rounded), x, rounded)[()]


def _power_of_ten(exponent: int) -> float:
    """By repeated squaring. Past 1e22 that differs from `**` in the last bit, and agrees with R."""
    power = 1.0
    square = 10.0
    for bit in reversed(f"{abs(exponent):b}"):
        power = power * square if bit == "1" else power
        square = square * square
    return power if exponent >= 0 else 1 / power


def zapsmall(values: Any, digits: int | None = None) -> Any:
    """Round so that what is negligible beside the largest finite value becomes zero."""
    x = np.asarray(values, dtype=float)
    digits = settings.digits if digits is None else digits
    largest = np.abs(x[np.isfinite(x)]).max(initial=0)
    return r_round(x, max(0, digits - math.log10(largest)) if largest > 0 else digits)


def format_pvalues(values: Any, digits: int, eps: float = EPSILON) -> list[str]:
    """R's `format.pval`: large and small values are formatted apart, and those below `eps` as a bound."""
    p = np.ravel(values).astype(float)
    texts = np.full(len(p), "NA", dtype=object)
    shown = p >= eps
    fixed = p >= (1e-4 if digits > 1 else 1e-3)
    for group in (shown & fixed, shown & ~fixed):
        if group.any():
            texts[group] = format_numbers(p[group], digits)
    is_tiny = p < eps
    if is_tiny.any():
        texts[is_tiny] = _bound(eps, max(1, digits - 2), max(map(len, texts[shown]), default=None))
    return texts.tolist()


def _bound(eps: float, digits: int, room: int | None) -> str:
    """'< 2.2e-16', shortened towards '<2e-16' where the other values leave less room."""
    if room is not None and digits + 6 > room:
        digits = max(1, room - 7) if digits > 1 else 1
    tight = digits == 1 and (room is None or room <= 6)
    return ("<" if tight else "< ") + format_number(eps, digits)

"""Functions of each value. They keep their argument's shape and names."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.values import RValue, matrix_cells, numbers_of, shaped_like
from statclf.errors import StatclfError, warn
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_count
from statclf.printing import numbers as rounding
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import Kind
from statclf.rlang.operators import elementwise
from statclf.rlang.records import Trait, named, r_function
from statclf.rlang.results import Given, Rule, each_defined_number, each_number
from statclf.rlang.values import Value, numbers

_STEPWISE = Trait.ELEMENTWISE | Trait.JUMPS

# One number within its function's range goes straight to the arithmetic, since it can bring no NaN and no warning.
_ANY = (-1e18, 1e18)
_POSITIVE = (1e-300, 1e18)
_BELOW_OVERFLOW = (-700.0, 700.0)
# These two are quicker on one number. The others of `math` differ from NumPy's in the last digit.
_FROM_MATH: dict[object, Callable[[float], float]] = {np.sqrt: math.sqrt, np.abs: math.fabs}


def each_value(name: str, compute: Callable[..., np.ndarray], *vectors: object) -> RValue:
    """The result has the shape of the first of the longest arguments."""
    check_same_order({f"argument {at}": each for at, each in enumerate(vectors, 1)})
    arrays = [numbers_of(each, f"The argument of {name}") for each in vectors]
    try:
        with np.errstate(all="ignore"):
            values = elementwise(compute, *arrays)
    except StatclfError as error:
        raise StatclfError(f"In {name}: {error}") from None
    if np.isnan(values).any() and not any(np.isnan(array).any() for array in arrays):
        warn(f"{name} is undefined for some values, which give NaN.")
        values = np.where(np.isnan(values), UNDEFINED, values)
    return shaped_like(
        next(each for each, array in zip(vectors, arrays, strict=True) if len(array) == len(values)), values
    )


def _kind_of_whole(given: Given) -> Kind:
    """Of `floor` and its kin, which move a number by less than 1, and none from 1 up to below it."""
    return replace(each_defined_number(given), is_whole=True, low=1 if given.first.low >= 1 else given.first.low - 1)


def _of_one(
    name: str,
    meaning: str,
    compute: Callable[[Any], Any],
    safe_range: tuple[float, float] = _ANY,
    returns: Rule = each_number,
    traits: Trait = Trait.ELEMENTWISE,
) -> Callable[[object], RValue]:
    low, high = safe_range
    of_number = _FROM_MATH.get(compute, compute)

    def function(x: object) -> RValue:
        if (isinstance(x, float) or type(x) is int) and low <= x <= high:
            return float(of_number(x))
        return each_value(name, compute, x)

    record = r_function(
        f"base::{name.rstrip('_')}", returns=returns, traits=traits, in_formula=lambda x: elementwise(compute, x)
    )
    return record(named(function, name, meaning))


abs_ = _of_one("abs_", "The absolute value.", np.abs, returns=each_defined_number)
sign = _of_one("sign", "−1, 0 or 1.", np.sign, returns=each_defined_number, traits=_STEPWISE)
sqrt = _of_one("sqrt", "The square root.", np.sqrt, (0.0, 1e18))
exp = _of_one("exp", "The exponential.", np.exp, _BELOW_OVERFLOW, returns=each_defined_number)
expm1 = _of_one("expm1", "exp(x) − 1, exact for small x.", np.expm1, _BELOW_OVERFLOW)
log2 = _of_one("log2", "The logarithm to base 2.", np.log2, _POSITIVE)
log10 = _of_one("log10", "The logarithm to base 10.", np.log10, _POSITIVE)
log1p = _of_one("log1p", "log(1 + x), exact for small x.", np.log1p, (-0.9999, 1e18))
floor = _of_one("floor", "Rounded down.", np.floor, returns=_kind_of_whole, traits=_STEPWISE)
ceiling = _of_one("ceiling", "Rounded up.", np.ceil, returns=_kind_of_whole, traits=_STEPWISE)
trunc = _of_one("trunc", "Rounded towards zero.", np.trunc, returns=_kind_of_whole, traits=_STEPWISE)
sin = _of_one("sin", "The sine.", np.sin)
cos = _of_one("cos", "The cosine.", np.cos)
tan = _of_one("tan", "The tangent.", np.tan)
asin = _of_one("asin", "The inverse sine.", np.arcsin, (-1.0, 1.0))
acos = _of_one("acos", "The inverse cosine.", np.arccos, (-1.0, 1.0))
atan = _of_one("atan", "The inverse tangent.", np.arctan)
sinh = _of_one("sinh", "The hyperbolic sine.", np.sinh, _BELOW_OVERFLOW)
cosh = _of_one("cosh", "The hyperbolic cosine.", np.cosh, _BELOW_OVERFLOW)
tanh = _of_one("tanh", "The hyperbolic tangent.", np.tanh)
asinh = _of_one("asinh", "The inverse hyperbolic sine.", np.arcsinh)
acosh = _of_one("acosh", "The inverse hyperbolic cosine.", np.arccosh, (1.0, 1e18))
atanh = _of_one("atanh", "The inverse hyperbolic tangent.", np.arctanh, (-0.9999, 0.9999))
gamma = _of_one("gamma", "The gamma function.", lambda x: scipy.special.gamma(x), _POSITIVE)
lgamma = _of_one("lgamma", "The logarithm of the gamma function.", lambda x: scipy.special.gammaln(x), _POSITIVE)
factorial = _of_one("factorial", "The product of 1 to x.", lambda x: scipy.special.gamma(x + 1), (0.0, 1e18))


def _log(x: Value, base: Value = None) -> Value:
    if base is None:
        return elementwise(np.log, x)
    bases = numbers(base)
    exact = {2: np.log2, 10: np.log10}.get(bases[0]) if len(bases) and (bases == bases[0]).all() else None
    return elementwise(lambda a, b: exact(a) if exact else np.log(a) / np.log(b), x, base)


@r_function("base::log", returns=each_number, traits=Trait.ELEMENTWISE, in_formula=_log)
def log(x: object, base: object = None) -> RValue:
    """The natural logarithm, or that to `base`."""
    if base is None and (isinstance(x, float) or type(x) is int) and 0.0 < x < 1e18:
        return float(np.log(x))
    return each_value("log", _log, x, *([] if base is None else [base]))


@r_function("base::logb", returns=each_number, traits=Trait.ELEMENTWISE, in_formula=_log)
def logb(x: object, base: object = None) -> RValue:
    """The same as `log`."""
    return log(x, base)


@r_function("base::atan2", returns=each_number, traits=Trait.ELEMENTWISE)
def atan2(y: object, x: object) -> RValue:
    """The angle of the point (x, y)."""
    return each_value("atan2", np.arctan2, y, x)


@r_function("base::choose", returns=each_number, traits=_STEPWISE)
def choose(n: object, k: object) -> RValue:
    """The number of ways to choose `k` of `n`."""

    def ways(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        found = np.where((k < 0) | ((k > n) & (n >= 0) & (n % 1 == 0)), 0, scipy.special.binom(n, np.round(k)))
        return np.where(n % 1 == 0, np.round(found), found)

    return each_value("choose", ways, n, k)


@r_function(
    "base::round",
    returns=lambda given: replace(
        _kind_of_whole(given) if len(given) == 1 else each_defined_number(given), storage="any"
    ),
    traits=_STEPWISE,
)
def round_(x: object, digits: float = 0) -> RValue:
    """Rounded to so many decimals. As in R, a half goes to the even neighbour."""
    places = as_count(digits, "digits", -308, 308)
    if (cells := matrix_cells(x)).kind == "integer" and places >= 0:
        return shaped_like(x, cells.values.copy())
    return each_value("round_", lambda values: rounding.r_round(values, places), x)


@r_function("base::signif", returns=each_defined_number, traits=_STEPWISE)
def signif(x: object, digits: float = 6) -> RValue:
    """Rounded to so many significant digits."""
    return each_value("signif", lambda values: rounding.signif(values, as_count(digits, "digits", -308, 308)), x)


@r_function("base::pmin", returns=each_number, traits=Trait.ELEMENTWISE)
def pmin(x: object, *more: object, na_rm: bool = False) -> RValue:
    """The least of the arguments, position by position."""
    least = np.fmin if as_flag(na_rm, "na_rm") else np.minimum
    return each_value("pmin", lambda *arrays: functools.reduce(least, arrays), x, *more)


@r_function("base::pmax", returns=each_number, traits=Trait.ELEMENTWISE)
def pmax(x: object, *more: object, na_rm: bool = False) -> RValue:
    """The greatest of the arguments, position by position."""
    greatest = np.fmax if as_flag(na_rm, "na_rm") else np.maximum
    return each_value("pmax", lambda *arrays: functools.reduce(greatest, arrays), x, *more)

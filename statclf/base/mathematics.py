"""Functions of each value. They are those of formulas, and keep their argument's shape and names."""

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy

from statclf.base.values import RValue, matrix_cells, numbers_of, shaped_like
from statclf.errors import StatclfError, warn
from statclf.inputs.labels import check_same_order
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.functions import FUNCTIONS
from statclf.rlang.kinds import Kind
from statclf.rlang.operators import elementwise
from statclf.rlang.records import r_function
from statclf.rlang.results import Given, Rule, each_defined_number, each_number


def each_value(name: str, compute: Callable[..., np.ndarray], *vectors: object, **options: object) -> RValue:
    """The result has the shape of the first of the longest arguments."""
    check_same_order({f"argument {at}": each for at, each in enumerate(vectors, 1)})
    arrays = [numbers_of(each, f"The argument of {name}") for each in vectors]
    try:
        with np.errstate(all="ignore"):
            values = compute(*arrays, **options)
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
    return replace(each_defined_number(given), low=1 if given.first.low >= 1 else given.first.low - 1)


def _of_one(
    name: str, meaning: str, compute: Callable[..., np.ndarray] | None = None, returns: Rule = each_number
) -> Callable[[object], RValue]:
    in_r = name.rstrip("_")
    arithmetic = compute or FUNCTIONS[in_r].compute

    def function(x: object) -> RValue:
        return each_value(name, arithmetic, x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = meaning
    return r_function(f"base::{in_r}", returns=returns)(function)


abs_ = _of_one("abs_", "The absolute value.", returns=each_defined_number)
sign = _of_one("sign", "−1, 0 or 1.", returns=each_defined_number)
sqrt = _of_one("sqrt", "The square root.")
exp = _of_one("exp", "The exponential.", returns=each_defined_number)
expm1 = _of_one("expm1", "exp(x) − 1, exact for small x.")
log2 = _of_one("log2", "The logarithm to base 2.")
log10 = _of_one("log10", "The logarithm to base 10.")
log1p = _of_one("log1p", "log(1 + x), exact for small x.")
floor = _of_one("floor", "Rounded down.", returns=_kind_of_whole)
ceiling = _of_one("ceiling", "Rounded up.", returns=_kind_of_whole)
trunc = _of_one("trunc", "Rounded towards zero.", returns=_kind_of_whole)
sin = _of_one("sin", "The sine.")
cos = _of_one("cos", "The cosine.")
tan = _of_one("tan", "The tangent.")
asin = _of_one("asin", "The inverse sine.")
acos = _of_one("acos", "The inverse cosine.")
atan = _of_one("atan", "The inverse tangent.")
sinh = _of_one("sinh", "The hyperbolic sine.")
cosh = _of_one("cosh", "The hyperbolic cosine.")
tanh = _of_one("tanh", "The hyperbolic tangent.")
asinh = _of_one("asinh", "The inverse hyperbolic sine.")
acosh = _of_one("acosh", "The inverse hyperbolic cosine.")
atanh = _of_one("atanh", "The inverse hyperbolic tangent.")
gamma = _of_one("gamma", "The gamma function.", lambda x: scipy.special.gamma(x))
lgamma = _of_one("lgamma", "The logarithm of the gamma function.", lambda x: scipy.special.gammaln(x))
factorial = _of_one("factorial", "The product of 1 to x.", lambda x: scipy.special.gamma(x + 1))


@r_function("base::log", returns=each_number)
def log(x: object, base: object = None) -> RValue:
    """The natural logarithm, or that to `base`."""
    return each_value("log", FUNCTIONS["log"].compute, x, *([] if base is None else [base]))


@r_function("base::logb", returns=each_number)
def logb(x: object, base: object = None) -> RValue:
    """The same as `log`."""
    return log(x, base)


@r_function("base::atan2", returns=each_number)
def atan2(y: object, x: object) -> RValue:
    """The angle of the point (x, y)."""
    return each_value("atan2", FUNCTIONS["atan2"].compute, y, x)


@r_function("base::choose", returns=each_number)
def choose(n: object, k: object) -> RValue:
    """The number of ways to choose `k` of `n`."""

    def ways(n: np.ndarray, k: np.ndarray) -> np.ndarray:
        found = np.where((k < 0) | ((k > n) & (n >= 0) & (n % 1 == 0)), 0, scipy.special.binom(n, np.round(k)))
        return np.where(n % 1 == 0, np.round(found), found)

    return each_value("choose", functools.partial(elementwise, ways), n, k)


@r_function(
    "base::round", returns=lambda given: replace(each_number(given), storage="any", is_complete=given.first.is_complete)
)
def round_(x: object, digits: float = 0) -> RValue:
    """Rounded to so many decimals. As in R, a half goes to the even neighbour."""
    if matrix_cells(x).kind == "integer" and numbers_of(digits, "digits").min(initial=0) >= 0:
        return shaped_like(x, matrix_cells(x).values.copy())
    return each_value("round_", FUNCTIONS["round"].compute, x, digits=digits)


@r_function("base::signif", returns=each_defined_number)
def signif(x: object, digits: float = 6) -> RValue:
    """Rounded to so many significant digits."""
    return each_value("signif", FUNCTIONS["signif"].compute, x, digits=digits)


@r_function("base::pmin", returns=each_number)
def pmin(x: object, *more: object, na_rm: bool = False) -> RValue:
    """The least of the arguments, position by position."""
    return each_value("pmin", FUNCTIONS["pmin"].compute, x, *more, na_rm=na_rm)


@r_function("base::pmax", returns=each_number)
def pmax(x: object, *more: object, na_rm: bool = False) -> RValue:
    """The greatest of the arguments, position by position."""
    return each_value("pmax", FUNCTIONS["pmax"].compute, x, *more, na_rm=na_rm)

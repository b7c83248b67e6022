"""Functions of each value. They keep their argument's shape and names."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from statclf.base.contingency_table import Table
from statclf.base.flags import as_flag
from statclf.base.ordering import sort_keys
from statclf.base.recycling import LIKE_R, like_r_if_unequal
from statclf.base.values import Cells, RValue, is_frame, joined, matrix_cells, numbers_of, shaped_like
from statclf.errors import StatclfError, warn
from statclf.inputs.accepted import Array
from statclf.inputs.labels import check_same_order
from statclf.numerics.distributions import is_nearly_whole
from statclf.printing import numbers as rounding
from statclf.printing.data_tables import is_data_table
from statclf.printing.numbers import UNDEFINED
from statclf.rlang.kinds import Kind, Labels, Mode
from statclf.rlang.operators import elementwise
from statclf.rlang.records import Defaults, Trait, named, r_function
from statclf.rlang.results import Given, Rule, each_defined_number, each_number
from statclf.rlang.values import Value, common_length, numbers

_STEPWISE = Trait.ELEMENTWISE | Trait.JUMPS

# One number within its function's range goes straight to the arithmetic, since it can bring no NaN and no warning.
_ANY = (-1e18, 1e18)
_POSITIVE = (1e-300, 1e18)
_BELOW_OVERFLOW = (-700.0, 700.0)
_MOST_DIGITS = 308
_FACTORIALS = np.array([float(math.factorial(n)) for n in range(171)])  # all that a float can hold


def each_value(name: str, compute: Callable[..., np.ndarray], *vectors: object, recycles: bool = False) -> RValue:
    """The result has the shape of the first of the longest arguments. Unless `recycles`, only single values repeat."""
    check_same_order({f"argument {at}": each for at, each in enumerate(vectors, 1)})
    arrays = [numbers_of(each, f"The argument of {name}") for each in vectors]
    lengths = list(map(len, arrays))
    length = max(lengths) if all(lengths) else 0
    if recycles or not length:
        arrays = [np.resize(array, length) for array in arrays]
    try:
        with np.errstate(all="ignore"):
            values = elementwise(compute, *arrays)
    except StatclfError as error:
        raise StatclfError(f"In {name}: {error}") from None
    if (is_new := np.isnan(values)).any():
        is_new &= ~functools.reduce(np.logical_or, map(np.isnan, arrays))
    if is_new.any():
        warn(f"{name} is undefined for some values, which give NaN.")
        values = np.where(is_new, UNDEFINED, values)
    model = vectors[lengths.index(length)]
    return (
        model._with(values.reshape(model.shape, order="F")) if isinstance(model, Table) else shaped_like(model, values)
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
    # `math` is quicker on one number, but its other functions differ from NumPy's in the last digit.
    of_number = math.sqrt if compute is np.sqrt else compute

    def function(x: object) -> RValue:
        if (isinstance(x, float) or type(x) is int) and low <= x <= high:
            return float(of_number(x))
        return each_value(name, compute, x)

    record = r_function(
        f"base::{name.rstrip('_')}", returns=returns, traits=traits, in_formula=lambda x: elementwise(compute, x)
    )
    return record(named(function, name, meaning))


@r_function(
    "base::abs",
    returns=each_defined_number,
    traits=Trait.ELEMENTWISE | Trait.GIVES_INTEGERS,
    in_formula=lambda x: elementwise(np.abs, x),
)
def abs_(x: object, *, like_r: bool = False) -> RValue:
    """The absolute value. With `like_r`, integers stay integers."""
    if isinstance(x, float) or (type(x) is int and abs(x) < 1e18):
        return math.fabs(x)
    if like_r and not is_frame(x) and (cells := matrix_cells(x)).kind == "integer":
        return shaped_like(x, np.abs(cells.values))
    return each_value("abs_", np.abs, x)


def _gamma(x: np.ndarray) -> np.ndarray:
    """Whole numbers take the exactly rounded factorial, and the poles have no value."""
    is_whole = x % 1 == 0
    is_listed = is_whole & (x >= 1) & (x <= len(_FACTORIALS))
    listed = _FACTORIALS[np.where(is_listed, x - 1, 0).astype(int)]
    return np.where(is_listed, listed, np.where(is_whole & (x <= 0), np.nan, scipy.special.gamma(x)))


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
gamma = _of_one("gamma", "The gamma function.", _gamma, _POSITIVE)
lgamma = _of_one("lgamma", "The logarithm of the gamma function.", lambda x: scipy.special.gammaln(x), _POSITIVE)
factorial = _of_one("factorial", "The product of 1 to x.", lambda x: _gamma(x + 1), (0.0, 1e18))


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
        k = np.rint(k)
        is_whole = is_nearly_whole(n)
        n = np.where(is_whole, np.rint(n), n)
        # A negative n is reflected, since the gamma functions have poles there.
        top = np.where(n < 0, k - n - 1, n)
        found = scipy.special.binom(top, k) * np.where((n < 0) & (k % 2 == 1), -1, 1)
        found = np.where((k < 0) | ((k > top) & is_whole), 0, np.where(k == 0, 1, found))
        return np.where(np.isnan(n + k), n + k, np.where(is_whole, np.rint(found), found))

    return each_value("choose", ways, n, k)


@r_function(
    "base::round",
    returns=lambda given: replace(
        _kind_of_whole(given) if len(given) == 1 else each_defined_number(given), storage="any"
    ),
    traits=_STEPWISE,
)
def round_(x: object, digits: object = 0) -> RValue:
    """Rounded to so many decimals. As in R, a half goes to the even neighbour."""
    if isinstance(x, float) and type(digits) is int and abs(digits) <= _MOST_DIGITS:
        return float(rounding.r_round(x, digits))
    places = numbers_of(digits, "digits")
    if len(places) == 1 and places[0] >= 0 and (cells := matrix_cells(x)).kind == "integer":
        return shaped_like(x, cells.values.copy())
    return _rounded("round_", rounding.r_round, x, places)


@r_function("base::signif", returns=each_defined_number, traits=_STEPWISE)
def signif(x: object, digits: object = 6) -> RValue:
    """Rounded to so many significant digits."""
    return _rounded("signif", rounding.signif, x, numbers_of(digits, "digits"))


def _rounded(name: str, to_digits: Callable[[np.ndarray, int], np.ndarray], x: object, digits: np.ndarray) -> RValue:
    whole = np.floor(digits + 0.5).clip(-_MOST_DIGITS, _MOST_DIGITS)
    if len(whole) == 1 and not math.isnan(whole[0]):
        return each_value(name, lambda values: to_digits(values, int(whole[0])), x)

    def compute(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        found = np.full(len(values), np.nan)
        for count in np.unique(whole[~np.isnan(whole)]):
            found[places == count] = to_digits(values[places == count], int(count))
        return found

    return each_value(name, compute, x, whole, recycles=True)


def _takes_shape_of_another(given: Given) -> bool:
    """Whether a later argument of `pmin` may lend the result names or dimensions, which in R only the first does."""
    first, *others = [kind for parameter, kind in given.items() if parameter != "na_rm"] or [given.first]
    longer = [kind for kind in others if not kind.has_no_names]
    return bool(longer) and not (first.least_size > 1 or first.shape == "column" or first.is_matrix)


def _defaults_of_parallel(given: Given) -> Defaults:
    return LIKE_R if _takes_shape_of_another(given) else like_r_if_unequal(given)


def _kind_of_parallel(given: Given) -> Kind:
    values = [kind for parameter, kind in given.items() if parameter != "na_rm"]
    kind = each_number(given)
    if _takes_shape_of_another(given):
        is_bare = given.first.shape in ("scalar", "array")
        kind = Kind("vector", "number", labels=Labels.NONE) if is_bare else Kind(mode="number")
    is_numeric = any(each.mode in ("number", "logical") for each in values)
    has_text = any(each.mode in ("text", "factor", "time") for each in values)
    is_float = any(each.storage == "float" for each in values)
    mode: Mode = "number" if is_numeric and not has_text else "any"
    return replace(kind, mode=mode, storage="float" if is_float and mode == "number" else "any")


def _parallel_extreme(sign: int, vectors: tuple[object, ...], na_rm: bool, like_r: bool) -> RValue:
    """For each position, the value whose key times `sign` is least."""
    check_same_order({f"argument {at}": each for at, each in enumerate(vectors, 1)})
    if any(map(is_data_table, vectors)):
        raise StatclfError("R's pmin and pmax can put missing values into a data.table. Call as_data_frame first.")
    parts = list(map(matrix_cells, vectors))
    if any(part.kind == "factor" and not part.is_ordered for part in parts):
        raise StatclfError("A factor that is not ordered has no least or greatest value.")
    lengths = list(map(len, parts))
    length = max(lengths) if all(lengths) else 0
    if length and not like_r:
        try:
            common_length(parts)
        except StatclfError as error:
            raise StatclfError(f"In {'pmin' if sign > 0 else 'pmax'}: {error}") from None
    skips_gaps = as_flag(na_rm, "na_rm")
    if all(part.kind in ("numeric", "integer", "logical") for part in parts):
        found = _parallel_numbers(sign, parts, length, skips_gaps)
        # A number that is typed as 1 is a double.
        found = found if like_r and all(type(each) is not int for each in vectors) else found.astype(float)
    else:
        found = _parallel_by_keys(sign, parts, length, skips_gaps)
    if like_r and lengths[0] != length:
        return Cells(found).to_python()
    return shaped_like(vectors[lengths.index(length)], found)


def _parallel_numbers(sign: int, parts: list[Cells], length: int, skips_gaps: bool) -> np.ndarray:
    choices = (np.fmin, np.fmax) if skips_gaps else (np.minimum, np.maximum)
    arrays = (part.values if part.kind == "integer" else part.numbers() for part in parts)
    stretched = (each if length and len(each) in (1, length) else np.resize(each, length) for each in arrays)
    return np.array(functools.reduce(choices[sign < 0], stretched))


def _parallel_by_keys(sign: int, parts: list[Cells], length: int, skips_gaps: bool) -> Array:
    """Of text, ordered factors and dates."""
    pool = joined(parts)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    places = np.array(
        [start + np.arange(length) % max(len(part), 1) for start, part in zip(starts, parts, strict=True)]
    )
    keys = sign * sort_keys(pool)[places]
    # `argmin` finds a NaN before any number.
    best = (keys != np.fmin.reduce(keys)).argmin(axis=0) if skips_gaps else keys.argmin(axis=0)
    return pool.take(places[best, np.arange(length)]).values


@r_function(
    "base::pmin",
    returns=_kind_of_parallel,
    traits=Trait.ELEMENTWISE | Trait.GIVES_INTEGERS,
    r_defaults=_defaults_of_parallel,
)
def pmin(x: object, *more: object, na_rm: bool = False, like_r: bool = False) -> RValue:
    """The least of the arguments, position by position.

    With `like_r`, vectors of any lengths are recycled, integers stay integers, and only `x` gives the result names.
    """
    return _parallel_extreme(1, (x, *more), na_rm, like_r)


@r_function(
    "base::pmax",
    returns=_kind_of_parallel,
    traits=Trait.ELEMENTWISE | Trait.GIVES_INTEGERS,
    r_defaults=_defaults_of_parallel,
)
def pmax(x: object, *more: object, na_rm: bool = False, like_r: bool = False) -> RValue:
    """The greatest of the arguments, position by position. `like_r` is as for `pmin`."""
    return _parallel_extreme(-1, (x, *more), na_rm, like_r)

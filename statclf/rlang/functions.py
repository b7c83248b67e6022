"""How a formula finds and calls a function such as `log` or `poly`.

All that a formula knows of a function comes from its record, an `RFunction` (see `records.py`). A record either has an
`in_formula`, which is written for formulas, or has traits that say how the public function can be adapted to them:
whether it works row by row (ELEMENTWISE), gives one value that the fit must remember (SUMMARY), and so on.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.inputs.accepted import DataLike, MatrixLike, PerLabel, Scalar, VectorLike
from statclf.inputs.vectors import Vector
from statclf.rlang import bases, fills, groupings
from statclf.rlang.operators import elementwise
from statclf.rlang.records import RECORDS, RFunction, Trait, load, register
from statclf.rlang.state import WRITE_THE_NUMBER, State
from statclf.rlang.stored_precision import COMPARING
from statclf.rlang.tree import Chain, Expression, Invocation, names_in_all, parts
from statclf.rlang.values import Matrix, Times, Value, common_length, missing, numbers, plain, scalar

# A parameter of one of these types gets an array even of a single value.
_TAKES_ARRAYS = (object, Any, DataLike, MatrixLike, VectorLike | Scalar, PerLabel | float)

Compute = Callable[..., Value]

# The packages whose functions a formula finds by a bare name.
_PACKAGES = ("base", "stats", "splines", "statclf", "formulaic", "numpy")
# A public function with one of these traits can be adapted to formulas, unless it has a side effect.
_ADAPTABLE = Trait.ELEMENTWISE | Trait.SUMMARY | Trait.WHOLE_COLUMN | Trait.LOOKS_UP
_SIDE_EFFECTS = Trait.DRAWS | Trait.INVISIBLE | Trait.STARTS_PICTURE | Trait.ADDS_TO_PICTURE

# Python's formula libraries allow NumPy's functions. These are the R functions that their names stand for.
_SPELT_ALIKE = "log2 log10 log1p exp expm1 sqrt abs sign floor trunc sin cos tan sinh cosh tanh mean median"
_FROM_NUMPY = {f"np.{name}": name for name in _SPELT_ALIKE.split()}
_FROM_NUMPY |= {f"np.arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}
_FROM_NUMPY |= {"np.ceil": "ceiling", "np.absolute": "abs", "np.where": "ifelse"}
_FROM_NUMPY |= {"np.minimum": "pmin", "np.maximum": "pmax"}


def _only_in_formulas(name: str, in_formula: Compute, traits: Trait = Trait.ELEMENTWISE) -> None:
    """Record a function that a formula can call, but that has no public version."""
    register(RFunction((name,), traits=traits, in_formula=in_formula))


_only_in_formulas("base::I", lambda x: x, Trait.ELEMENTWISE | Trait.LINEAR)
_only_in_formulas("stats::offset", lambda object: numbers(object))
_only_in_formulas("stats::C", groupings.with_contrasts, Trait.GROUPS | Trait.LABELS)
# The functions of this name in R's packages Hmisc and e1071 remember nothing, so a port never takes them for this one.
_only_in_formulas("statclf::impute", fills.impute, Trait(0))
_only_in_formulas("formulaic::center", lambda x, *, state: bases.scale(x, True, False, state=state), Trait.LINEAR)
_only_in_formulas("formulaic::standardize", bases.standardize, Trait.LINEAR)
_only_in_formulas("formulaic::cr", functools.partial(bases.cubic_spline, False), Trait(0))
_only_in_formulas("formulaic::cc", functools.partial(bases.cubic_spline, True), Trait(0))
_only_in_formulas("numpy::np.log", lambda x: elementwise(np.log, x))
_only_in_formulas("numpy::np.square", lambda x: elementwise(np.square, x))
_only_in_formulas("numpy::np.cbrt", lambda x: elementwise(np.cbrt, x))
_only_in_formulas("numpy::np.power", lambda x1, x2: elementwise(np.power, x1, x2))


def formula_function(name: str) -> RFunction | None:
    """The record of a bare name or of `package::name`, or None if that function cannot stand in a formula."""
    load("statclf.base")
    name = _FROM_NUMPY.get(name, name).replace(":::", "::")
    candidates = [name] if "::" in name else [f"{package}::{name}" for package in _PACKAGES]
    for candidate in candidates:
        if candidate in RECORDS:
            record = RECORDS[candidate]
            return record if _is_usable(record) else None
    return None


def _is_usable(record: RFunction) -> bool:
    is_adaptable = record.function is not None and record.has(_ADAPTABLE)
    return (record.in_formula is not None or is_adaptable) and not record.has(_SIDE_EFFECTS)


def formula_names() -> list[str]:
    """Every bare name that a formula can call."""
    load("statclf.base")
    return [name for name in (*map(bare_name, RECORDS), *_FROM_NUMPY) if formula_function(name)]


def bare_name(function: str) -> str:
    """A function's name without any `package::`."""
    return function.rpartition("::")[2]


def has_trait(function: str, trait: Trait) -> bool:
    """Whether a formula can call the function of this name, and its record has the trait."""
    record = formula_function(function)
    return record is not None and record.has(trait)


@functools.cache
def implementation(record: RFunction) -> Compute:
    """What a formula calls: the record's `in_formula`, or else its public function, adapted as its traits say."""
    if record.in_formula is not None:
        return record.in_formula
    assert record.function is not None
    public = record.function
    signature = inspect.signature(public)

    def adapted(*values: Value, state: State, **named: Value) -> Value:
        given = signature.bind(*values, **named).arguments
        first = next(iter(given.values()), None)
        if record.has(Trait.SUMMARY):
            result = state.whole(f"a {bare_name(record.name)}", lambda: _summary(public, given), WRITE_THE_NUMBER)
        else:
            result = _call(public, given)
        if record.has(Trait.ELEMENTWISE):
            result = _for_each_row(result, [*values, *named.values()])
        if np.ndim(result) == 2:
            return Matrix(result, first.names) if isinstance(first, Matrix) else Matrix.numbered(result)
        return first.like(result) if record.has(Trait.KEEPS_UNIT) and isinstance(first, Times) else result

    # The evaluator matches R's arguments to this signature, and passes a state to any function that has that parameter.
    state = inspect.Parameter("state", inspect.Parameter.KEYWORD_ONLY)
    vars(adapted)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), state])
    return adapted


def _call(public: Callable[..., Any], given: Mapping[str, Value]) -> Vector:
    """The result of a public function as a vector or a 2-D array.

    A single value is passed as a Python value, unless its parameter is declared to take data.
    """
    call = inspect.signature(public).bind_partial()
    for name, value in given.items():
        if isinstance(value, tuple):
            call.arguments[name] = tuple(map(_as_array, value))
        elif len(value) == 1 and call.signature.parameters[name].annotation not in _TAKES_ARRAYS:
            call.arguments[name] = plain(value).tolist()[0]
        else:
            call.arguments[name] = _as_array(value)
    try:
        # The model frame warns of undefined values itself, and can name their rows.
        with holding_warnings():
            result = public(*call.args, **call.kwargs)
    except StatclfError as error:
        raise StatclfError(str(error).removeprefix(f"In {public.__name__}: ")) from None
    if np.ndim(result) == 2:
        return np.asarray(result, dtype=float)
    is_text = getattr(result, "dtype", None) == np.dtype(object)
    return pd.array(result, dtype="string") if is_text else plain(result)


def _as_array(value: Value) -> Vector:
    return value.values if isinstance(value, Matrix) and len(value.names) > 1 else plain(value)


def _summary(public: Callable[..., Any], given: Mapping[str, Value]) -> Vector:
    """The value of a summary such as `median`. A missing one is refused, since it would make every row missing."""
    takes_na_rm = "na_rm" in inspect.signature(public).parameters
    if takes_na_rm and "x" in given and missing(given["x"]).any() and not scalar(given.get("na_rm", False)):
        raise StatclfError("its argument has missing values. Add na.rm = TRUE.")
    result = _call(public, given)
    if missing(result).any():
        raise StatclfError("it has no value for the rows of the fit.")
    return result


def _for_each_row(result: Vector, given: list[Value]) -> Vector:
    """Check that the result has a value for each row. A public function may recycle, or join all the rows in one."""
    count = common_length(given)
    if count and len(result) != count:
        raise StatclfError("it must give one value for each row.")
    return result[:count]


def grouped_names(expression: Expression) -> set[str]:
    """The columns that the expression makes levels of, whatever their type."""
    names: set[str] = set()
    for part in parts(expression):
        if isinstance(part, Invocation) and has_trait(part.function, Trait.LABELS):
            # In factor(x > 0), the levels are those of the comparison and not of x.
            names |= names_in_all(argument for _, argument in part.arguments if not has_jumps(argument))
    return names


def has_jumps(expression: Expression) -> bool:
    """Whether the expression changes in jumps as its columns change."""
    for part in parts(expression):
        is_comparison = isinstance(part, Chain) and part.rest[0][0] in (*COMPARING, "%%", "%/%")
        is_step = isinstance(part, Invocation) and has_trait(part.function, Trait.JUMPS)
        if is_comparison or is_step:
            return True
    return False

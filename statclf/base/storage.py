"""How R would store a value: `typeof`, `mode`, and the questions that follow from them."""

from statclf.base.classes import inherits
from statclf.base.contingency_table import Table
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.shapes import is_one_way
from statclf.base.values import RValue, as_doubles, cells_of, is_data, is_frame, undated
from statclf.errors import UnsupportedError, one_of
from statclf.formulas.formula import Formula
from statclf.inputs.foreign import as_pandas
from statclf.inputs.results import as_plain, in_r
from statclf.printing.lists import Classed
from statclf.rlang.kinds import FLAG, Kind
from statclf.rlang.records import PUBLIC, Trait, r_function
from statclf.rlang.results import Given

_WORD = Kind("scalar", "text", True)
_TYPES = {"numeric": "double", "factor": "integer", "time": "double"}
_MODES = {"double": "numeric", "integer": "numeric", "closure": "function", "language": "call"}
_ATOMIC = ("logical", "integer", "double", "character")


def _if_formula(given: Given) -> str:
    return "a formula is text here." if given.first.r_class == "formula" else ""


@r_function("base::typeof", returns=_WORD, note=_if_formula, traits=Trait.IGNORES_NAMES)
def typeof(x: object) -> str:
    """R's name for the way in which it stores a value, such as "double", "integer" or "list".

    >>> rprint(sapply(data("iris")[["Petal.Width", "Species"]], typeof))
    Petal.Width     Species
       "double"   "integer"
    """
    stored = _stored_as(x)
    of_base = (record.function for record in PUBLIC.values() if record.name.startswith("base::"))
    if stored == "closure" and any(each is getattr(x, "func", x) for each in of_base):
        raise UnsupportedError('statclf does not know which of base R\'s functions are "builtin". Use is_function.')
    return stored


def _stored_as(x: object) -> str:
    """As `typeof`, but every function is a closure."""
    x = as_pandas(as_plain(x))
    if x is None or isinstance(x, Formula):
        return "NULL" if x is None else "language"
    if not is_data(x):
        return "closure" if callable(x) and in_r(x) is None else "list"
    cells = as_doubles(x)
    return "integer" if are_integers_with_gaps(cells.values) else _TYPES.get(cells.kind, cells.kind)


@r_function("base::mode", returns=_WORD, note=_if_formula, traits=Trait.IGNORES_NAMES)
def mode(x: object) -> str:
    """As `typeof`, but all numbers are "numeric". It is not the commonest value."""
    stored = _stored_as(x)
    return _MODES.get(stored, stored)


@r_function("base::is.integer", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_integer(x: object) -> bool:
    """Whether R would store it as integers, and it is no factor. A typed 1 is a double."""
    return _stored_as(x) == "integer" and cells_of(as_plain(x)).kind != "factor"


@r_function("base::is.double", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_double(x: object) -> bool:
    """Whether R would store it as floating-point numbers, as it does dates."""
    return _stored_as(x) == "double"


@r_function("base::is.function", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_function(x: object) -> bool:
    """Whether it can be called."""
    return _stored_as(x) == "closure"


@r_function("base::is.atomic", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_atomic(x: object) -> bool:
    """Whether it holds numbers, text, booleans, dates or levels, and is no list."""
    return _stored_as(x) in _ATOMIC


@r_function("base::is.ordered", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_ordered(x: object) -> bool:
    """Whether it is a factor whose levels run from least to greatest."""
    return is_data(x) and cells_of(x).is_ordered


@r_function("base::is.table", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_table(x: object) -> bool:
    """Whether it is a result of `table` or its kin."""
    return isinstance(x, Table)


@r_function("base::is.vector", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_vector(x: object, mode: str = "any") -> bool:
    """Whether it is a plain vector or list, of this mode. A factor, a date, a matrix and a frame are not."""
    wanted = one_of(mode, "mode", ("any", "numeric", "list", *_ATOMIC))
    stored = _stored_as(x)
    if wanted not in ("any", stored, _MODES.get(stored)) or stored not in ("list", *_ATOMIC):
        return False
    if (held := in_r(x)) is not None:
        return held.classes == "list"
    if not is_data(x) or is_frame(as_pandas(x)) or is_one_way(x) or isinstance(x, Classed):
        return False
    cells = cells_of(x)
    return cells.dim is None and cells.kind not in ("factor", "time")


@r_function("methods::is", returns=FLAG, traits=Trait.IGNORES_NAMES)
def is_(object: object, class2: str) -> bool:
    """As `inherits`, but integers count as "numeric" too. Such unions of classes as "vector" are refused."""
    if class2 in ("vector", "array", "list", "double", "ANY"):
        raise UnsupportedError(f'statclf\'s is_ does not know what R counts as "{class2}". Use is_vector or its kin.')
    return inherits(object, ["numeric", "integer"] if class2 == "numeric" else class2)


def _kind_without_class(given: Given) -> Kind:
    is_plain = given["x"].mode in ("number", "logical", "text", "time") or given["x"].shape == "list"
    return Kind(printout_differs="" if is_plain else "R prints the levels or row names below the values.")


@r_function("base::unclass", returns=_kind_without_class, traits=Trait.SHARES_MEMORY)
def unclass(x: object) -> RValue:
    """A factor's codes, the days since 1970 of dates, a table as a matrix, or a frame as a list of its columns."""
    x = as_plain(x)
    if not is_data(x):
        raise UnsupportedError("statclf cannot take the class off a fit. Read its fields one by one, with dollar.")
    cells = undated(as_doubles(x).as_codes())
    if cells.is_table and cells.ndim == 2:
        return cells.to_matrix()
    return cells.to_result()

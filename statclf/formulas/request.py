"""Read a call's formula and options into a `Request`, which says what a fit asks of its data.

This needs only the names of the data's columns, so it is the same for a frame in memory and for a Dask frame.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeAlias, TypeVar, Unpack

from statclf.errors import StatclfError, one_of
from statclf.formulas.options import FormulaOptions
from statclf.formulas.slips import refuse_bare_names
from statclf.formulas.terms import Terms, expand
from statclf.inputs.accepted import FrameLike, NaAction, VectorLike
from statclf.inputs.frames import column_names
from statclf.internal import internal_dataclass
from statclf.rlang.evaluator import BUILT_IN_NAMES
from statclf.rlang.parser import parse
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression, names_in_all
from statclf.rownumbers import RowNumbers

Given = TypeVar("Given")

# `subset`, `weights` or `offset`, once any text has been parsed.
RowArgument: TypeAlias = Expression | VectorLike | RowNumbers | None


@internal_dataclass()
class Request:
    """What a fit asks of its data. `FormulaOptions` explains the last two fields."""

    terms: Terms
    subset: RowArgument
    weights: RowArgument
    offset: RowArgument
    na_action: str  # omit, exclude or fail
    keeps_missing_predictors: bool
    like_r: bool

    @property
    def expressions(self) -> list[Expression]:
        """All that must be evaluated on the data."""
        others = (self.terms.response, self.weights, self.offset, self.subset)
        return [*self.terms.variables.values(), *(each for each in others if isinstance(each, Expression))]

    @cached_property
    def names(self) -> set[str]:
        """The names of the columns and constants that the expressions mention."""
        return names_in_all(self.expressions)


def read_request(formula: object, data: FrameLike | None, **options: Unpack[FormulaOptions]) -> tuple[Request, Memory]:
    """The request of a call, and a fresh memory for its transforms that holds the user's functions and constants."""
    columns = column_names(data, "data")
    na_action = as_na_action(options.get("na_action"))
    subset = options.get("subset")
    weights = options.get("weights")
    offset = options.get("offset")
    env = options.get("env")
    try:
        request = Request(
            expand(formula, columns),
            parsed_argument(subset),
            parsed_argument(weights),
            parsed_argument(offset),
            na_action,
            options.get("keeps_missing_predictors", False),
            options.get("like_r", False),
        )
    except StatclfError:
        refuse_bare_names((formula, subset, weights, offset), columns)
        raise
    unknown_names = request.names.difference(columns, BUILT_IN_NAMES, env or ())
    if unknown_names:
        refuse_bare_names((formula, subset, weights, offset), columns)
    if options.get("needs_response", True) and request.terms.response is None:
        raise StatclfError(f"The formula {request.terms.formula} has no response. Write one before the ~.")

    functions = options.get("functions")
    if functions is not None and not (isinstance(functions, Mapping) and all(map(callable, functions.values()))):
        raise StatclfError('functions must be a dict of functions by name, such as {"cube": lambda x: x**3}.')
    return request, Memory.of(functions, env)


def parsed_argument(given: Given | str) -> Given | Expression:
    """An argument such as `subset`, with a string read as an R expression."""
    return parse(given) if isinstance(given, str) else given


def na_action_name(given: object) -> object:
    """The "omit" of "na.omit", or of the function `na_omit`. Whatever has no name is left as it is."""
    name = getattr(given, "__name__", given)
    return name.removeprefix("na.").removeprefix("na_") if isinstance(name, str) else name


def as_na_action(given: NaAction | None) -> str:
    """One of "omit", "exclude" and "fail", from a name such as "na.omit" or from a function such as `na_omit`."""
    if given is None:
        return "omit"
    return one_of(na_action_name(given), "na_action", ("omit", "exclude", "fail"))


def keeps_gaps(na_action: NaAction | None) -> bool:
    """Whether this is na.pass or na.roughfix, by which a model that takes it keeps the rows that lack a predictor."""
    return na_action_name(na_action) in ("pass", "roughfix")

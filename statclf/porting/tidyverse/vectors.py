"""Calls of the tidyverse's functions of vectors, where R's formulas and names become Python's pairs and dicts."""

from collections.abc import Collection
from dataclasses import replace

from statclf.packages.dplyr import windows
from statclf.porting.infer.calls import LibraryCall, translates
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope, with_r_type
from statclf.porting.needs import NOTHING, Need
from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import DOTS, Call, Unportable, bare, call, is_true
from statclf.porting.tidyverse.masks import current_rows
from statclf.porting.typed import Apply, Listed, Literal, Mapped, Value, invoke
from statclf.rlang.kinds import Kind, Labels
from statclf.rlang.records import TIDYVERSE, RFunction, Trait, load
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, NULL, Arguments, Chain, Constant, Expression


def _typed(value: Value) -> Value:
    """Python's 1 stands for R's double, so 1L is marked where it decides the type of the result."""
    return with_r_type(value) if isinstance(value, Literal) and value.spelling.endswith("L") else value


def _case(node: Call, scope: Scope) -> Value:
    (_, left), (_, right) = node.arguments
    sides = {"left": scope.infer_for(left, NOTHING), "right": _typed(scope.infer(right))}
    return Listed(tuple(sides.values()), kind=Kind("list", entries={key: each.kind for key, each in sides.items()}))


def _by_name(node: Call, scope: Scope) -> Value:
    entries = {name or "": _typed(scope.infer(each)) for name, each in node.arguments}
    kinds = {name: each.kind for name, each in entries.items()}
    return Mapped(tuple(entries.items()), kind=Kind("list", entries=kinds, has_no_other_entry=True))


_CASE = RFunction(("pair",), traits=Trait.IGNORES_NAMES, translation=_case)
_BY_NAME = RFunction(("dict",), traits=Trait.IGNORES_NAMES, translation=_by_name)


@rewrites("dplyr::case_when", "dplyr::case_match")
def _with_cases(node: Call) -> Expression:
    """Each formula is a pair, and a last `TRUE ~ value` is the default."""
    arguments = [(name, each) for name, each in node.arguments if each not in (NULL, EMPTY)]
    keys = [name for name, _ in arguments]
    is_match = node.meaning == "dplyr::case_match"
    for place in range(is_match and ".x" not in keys, len(arguments)):
        match keys[place], bare(arguments[place][1]):
            case None, Chain(left, (("~", right),)):
                is_default = 0 < place == len(arguments) - 1 and is_true(bare(left)) and not is_match
                is_default = is_default and ".default" not in keys
                arguments[place] = (".default", right) if is_default else (None, call(_CASE, left, right))
            case None, _:
                raise Unportable(f"{node.function} is ported only where each case is written out as a formula")
    return replace(node, arguments=tuple(arguments))


def split_dots(node: Call, first: str, options: Collection[str]) -> tuple[Expression, Arguments, Arguments]:
    """The first argument, those that R's dots take, which must have names, and the options."""
    arguments = [(name, each) for name, each in node.arguments if each != EMPTY]
    keys = [name for name, _ in arguments]
    place = keys.index(first) if first in keys else keys.index(None) if None in keys else None
    if place is None:
        raise Unportable(f"{node.function} lacks its argument {first}")
    _, vector = arguments.pop(place)
    if vector == DOTS or any(name is None for name, _ in arguments):
        raise Unportable(f"{node.meaning} is ported only where each replacement is written out with its name")
    dots = tuple((name, each) for name, each in arguments if name not in options)
    return vector, dots, tuple((name, each) for name, each in arguments if name in options)


def as_dict(arguments: Arguments) -> Expression:
    """Arguments whose names are data, and so must not be spelt as Python's keywords."""
    return replace(call(_BY_NAME), arguments=arguments)


@rewrites("dplyr::recode", "dplyr::recode_factor")
def _with_replacements(node: Call) -> Expression:
    vector, dots, options = split_dots(node, ".x", (".default", ".missing", ".ordered"))
    replacements: dict[str | None, Expression] = {}
    for name, each in dots:
        replacements.setdefault(name, each)
    if "recodes" in replacements:
        raise Unportable("statclf has no function car::recode")
    if all(each == Constant(None) for each in replacements.values()):
        raise Unportable("recode to nothing but NA makes every value missing in R; use na_if")
    return replace(node, arguments=((None, vector), (None, as_dict(tuple(replacements.items()))), *options))


@rewrites("dplyr::ntile")
def _with_positions(node: Call) -> Expression:
    is_alone = [name for name, _ in node.arguments] == ["n"]
    return replace(node, arguments=((None, call("dplyr::row_number")), *node.arguments)) if is_alone else node


def without_names(value: Value, node: Call, scope: Scope) -> Value:
    """A result keeps the labels of its input. R's has no names, so they go where they would show as such."""
    kind = value.kind
    if Need.NAMES not in scope.need(node) or kind.has_no_names or kind.mode == "factor" or kind.shape == "column":
        return value
    return invoke("unname", value, kind=replace(kind.values("vector", kind.size), labels=Labels.NONE))


def _moves_names(node: Call, scope: Scope) -> Value:
    """In R each value takes its name along, if it has one."""
    library_call = LibraryCall(node, scope)
    value = library_call.value()
    is_choice = node.meaning in ("dplyr::if_else", "dplyr::coalesce")
    if is_choice:
        named = tuple((name, _typed(each)) for name, each in value.named)
        value = replace(value, positional=tuple(map(_typed, value.positional)), named=named)
    sources = [
        library_call.values[id(each.node)].kind
        for each in library_call.arguments
        if each.parameter not in ("condition", "order_by")
    ]
    if Need.NAMES in scope.need(node) and any(
        kind.entries.get("right", kind).shape == "named vector" for kind in sources
    ):
        scope.effects.differences.append(f"{node.function} keeps no names here.")
    return without_names(value, node, scope)


def drops_names(node: Call, scope: Scope) -> Value:
    return without_names(LibraryCall(node, scope).value(), node, scope)


@translates(windows.row_number)
def _row_number(node: Call, scope: Scope) -> Value:
    if not node.arguments:
        rows = current_rows(scope, "row_number")
        return Apply(function_of(node.record), (rows,), kind=node.record.kind(Given(x=rows.kind)))
    if scope.early(node.arguments[0][1]).shape == "frame":
        raise Unportable("row_number is ported for a vector, not for a frame")
    return drops_names(node, scope)


load("statclf.packages")
for _name in ("if_else", "case_when", "coalesce", "lag", "lead"):
    TIDYVERSE[_name].translation = _moves_names
for _name in (
    *("case_match", "between", "recode", "cummean", "cumall", "cumany"),
    *("min_rank", "dense_rank", "percent_rank", "cume_dist", "ntile"),
):
    TIDYVERSE[_name].translation = drops_names

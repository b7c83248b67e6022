"""Calls of the tidyverse's functions of vectors, where R's formulas and names become Python's pairs and dicts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from statclf.packages.vectors import LOST_NAMES
from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope, with_r_type
from statclf.porting.infer.wrapping import around, core_of
from statclf.porting.needs import EXACT, NOTHING, Need
from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import DOTS, Call, Unportable, bare, call, is_true
from statclf.porting.tidyverse.masks import current_rows
from statclf.porting.typed import Apply, Listed, Literal, Mapped, Value, invoke
from statclf.rlang.kinds import Kind, Labels
from statclf.rlang.records import RFunction, Trait, load
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, NULL, Arguments, Chain, Constant, Expression

load("statclf.packages")

_RANKS = "row_number min_rank dense_rank percent_rank cume_dist ntile cummean cumall cumany"
_DROP_NAMES = ["stringr::str_c", *(f"dplyr::{name}" for name in f"case_match between recode {_RANKS}".split())]
_MOVE_NAMES = [f"dplyr::{name}" for name in ("if_else", "case_when", "coalesce", "lag", "lead")]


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


def _split_dots(node: Call, first: str, options: Collection[str]) -> tuple[Expression, Arguments, Arguments]:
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


def _as_dict(arguments: Arguments) -> Expression:
    """Arguments whose names are data, and so must not be spelt as Python's keywords."""
    return replace(call(_BY_NAME), arguments=arguments)


@rewrites("dplyr::recode", "dplyr::recode_factor")
def _with_replacements(node: Call) -> Expression:
    vector, dots, options = _split_dots(node, ".x", (".default", ".missing", ".ordered"))
    replacements: dict[str | None, Expression] = {}
    for name, each in dots:
        replacements.setdefault(name, each)
    if "recodes" in replacements:
        raise Unportable("statclf has no function car::recode")
    if all(each == Constant(None) for each in replacements.values()):
        raise Unportable("recode to nothing but NA makes every value missing in R; use na_if")
    return replace(node, arguments=((None, vector), (None, _as_dict(tuple(replacements.items()))), *options))


@rewrites("dplyr::ntile")
def _with_positions(node: Call) -> Expression:
    is_alone = [name for name, _ in node.arguments] == ["n"]
    return replace(node, arguments=((None, call("dplyr::row_number")), *node.arguments)) if is_alone else node


@around(*_DROP_NAMES, *_MOVE_NAMES)
def _without_names(node: Call, scope: Scope, usual: Translation) -> Value:
    """A result keeps the labels of its input. R's has no names, so they go where they would show as such."""
    value = usual(node, scope)
    kind = value.kind
    if kind.shape == "named vector":
        return value.of_kind(replace(kind, shape="column", labels=Labels.ANY))
    if Need.NAMES not in scope.need(node) or kind.has_no_names or kind.mode == "factor" or kind.shape == "column":
        return value
    return invoke("unname", value, kind=replace(kind.values("vector", kind.size), labels=Labels.NONE))


@core_of(*_MOVE_NAMES)
def _of_values(node: Call, scope: Scope) -> Value:
    """In R each value takes its name along, if it has one."""
    written = LibraryCall(node, scope)
    value = written.value()
    sources = (each.node for each in written.arguments if each.parameter not in ("condition", "order_by"))
    kinds = [written.values[id(each)].kind for each in sources]
    if any(kind.entries.get("right", kind).shape == "named vector" for kind in kinds):
        value = value.of_kind(replace(value.kind, values_differ=LOST_NAMES))
    if node.meaning in ("dplyr::lag", "dplyr::lead"):
        return value
    named = tuple((name, _typed(each)) for name, each in value.named)
    return replace(value, positional=tuple(map(_typed, value.positional)), named=named)


@core_of("dplyr::row_number")
def _row_number(node: Call, scope: Scope) -> Value:
    if not node.arguments:
        rows = current_rows(scope, "row_number")
        return Apply(function_of(node.record), (rows,), kind=node.record.kind(Given(x=rows.kind)))
    if scope.early(node.arguments[0][1]).shape == "frame":
        raise Unportable("row_number is ported for a vector, not for a frame")
    return LibraryCall(node, scope).value()


# forcats and stringr


@rewrites("forcats::fct_recode", "forcats::fct_collapse")
def _with_levels(node: Call) -> Expression:
    """A new name may be given several times."""
    factor, dots, options = _split_dots(node, ".f", ["other_level"] if node.meaning == "forcats::fct_collapse" else [])
    old: dict[str | None, list[Expression]] = defaultdict(list)
    for name, each in dots:
        old[name].append(each)
    levels = tuple((name, call("base::c", *each) if each[1:] else each[0]) for name, each in old.items())
    return replace(node, arguments=((None, factor), (None, _as_dict(levels)), *options))


@around("stringr::str_replace_all")
def _with_named_replacements(node: Call, scope: Scope, usual: Translation) -> Value:
    """The names of the only further argument are the patterns, and the result has none."""
    if len(node.arguments) != 2:
        return usual(node, scope)
    scope.script.outline.needs.mark(node.arguments[1][1], EXACT)
    return _without_names(node, scope, usual)

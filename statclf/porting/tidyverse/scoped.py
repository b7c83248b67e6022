"""The arguments of dplyr's older verbs, which end in _if, _at or _all."""

from dataclasses import replace

from statclf.porting.infer.calls import Translation, r_translation
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.shorthand import function_of_shorthand, rewrites
from statclf.porting.syntax import Call, Known, Unportable, assigned_names, bare, call, rebuilt
from statclf.porting.tidyverse import verbs  # noqa: F401  It gives them their usual translation.
from statclf.porting.typed import Value
from statclf.rlang.kinds import Kind
from statclf.rlang.tree import EMPTY, Constant, Definition, Expression, Invocation, Name, parts

_VERBS = [f"dplyr::{verb}_{form}" for verb in ("mutate", "transmute", "summarise") for form in ("if", "at", "all")]


@r_translation("dplyr::vars", "ggplot2::vars")
@r_translation("dplyr::all_vars")
@r_translation("dplyr::funs")
def _vars(node: Call, scope: Scope) -> Value:
    raise Unportable(f"{node.function} is ported only where it is written within the call that takes it")


@rewrites("dplyr::all_vars")
def _all_vars(node: Call) -> Expression:
    return function_of_shorthand(node.arguments[0][1]) if len(node.arguments) == 1 else node


@rewrites("dplyr::any_vars")
def _any_vars(node: Call) -> Expression:
    return replace(node, arguments=tuple((None, function_of_shorthand(each)) for _, each in node.arguments))


@rewrites("dplyr::funs")
def _funs(node: Call) -> Expression:
    """Each is a function, or an expression in the dot. Of several, one with no name is named for its function."""
    functions = []
    for name, each in node.arguments:
        label = each.name if isinstance(each, Name) else each.function if isinstance(each, Invocation) else None
        is_function = isinstance(bare(each), Name | Constant)
        functions.append(
            (name or (label if len(node.arguments) > 1 else None), each if is_function else function_of_shorthand(each))
        )
    if len(functions) == 1 and functions[0][0] is None:
        return functions[0][1]
    return replace(call("base::list"), arguments=tuple(functions))


@around(*_VERBS)
def _with_other_columns(node: Call, scope: Scope, usual: Translation) -> Value:
    """Here their functions get only the one column. One that reads others, as R's can, is ported by `across`."""
    node = replace(node, arguments=tuple((name, _with_own_length(each)) for name, each in node.arguments))
    if not node.arguments:
        return usual(node, scope)
    frame = scope.early(node.arguments[0][1])
    functions = [part for _, each in node.arguments[1:] for part in parts(each) if isinstance(part, Definition)]
    if not any(_reads_a_column(each, frame, scope) for each in functions):
        return usual(node, scope)
    verb, _, form = node.meaning.partition("_")
    match [each for name, each in node.arguments if name in (None, ".vars", ".predicate", ".funs")], form:
        case [data, Definition() as function], "all":
            columns: Expression = call("dplyr::everything")
        case [data, test, Definition() as function], "if":
            columns = call("dplyr::where", test)
        case [data, columns, Definition() as function], "at":
            pass
        case _:
            raise Unportable(f"a list of functions in {node.function} cannot read other columns; write it with across")
    return scope.infer(replace(call(verb, data, call("dplyr::across", columns, function)), is_piped=node.is_piped))


def _with_own_length(node: Expression, column: Name | None = None) -> Expression:
    """`n()` is the length of the column that a function is given."""
    match node:
        case Definition(((parameter, _), *_)) if column is None:
            return rebuilt(node, lambda each: _with_own_length(each, Name(parameter)))
        case Call("dplyr::n", ()) if column is not None:
            return call("base::length", replace(column))
        case Definition() | Call("base::list"):
            return rebuilt(node, lambda each: _with_own_length(each, column))
    return node if column is None else rebuilt(node, lambda each: _with_own_length(each, column))


def _reads_a_column(function: Definition, frame: Kind, scope: Scope) -> bool:
    if function.parameters[:1] not in (((".", EMPTY),), ((".x", EMPTY),)):
        return False  # In R only a formula is computed among the columns.
    inner = [part for part in parts(function) if isinstance(part, Definition)]
    own = {name for each in inner for name in (*dict(each.parameters), *assigned_names(each.body))}
    names = [part for part in parts(function) if isinstance(part, Name) and part.name not in own]
    undefined = (each for each in names if not isinstance(each, Known) and each.name not in ("T", "F", "pi"))
    return any(each.name in frame.entries for each in names) or any(not scope.owner(each.name) for each in undefined)

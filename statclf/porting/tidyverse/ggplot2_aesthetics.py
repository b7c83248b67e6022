"""What `aes` and the facets are given: a column becomes its name, and anything else a function with R's label."""

import re
from dataclasses import replace

from statclf.errors import StatclfError
from statclf.packages.ggplot2.plots import PART
from statclf.porting.infer.functions import applied
from statclf.porting.infer.matching import matched
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope
from statclf.porting.resolve import resolve
from statclf.porting.shorthand import rewrites
from statclf.porting.syntax import COLUMN, DOTS, OUTSIDE, Call, Unportable, as_block, bare, call, can_deparse, rebuilt
from statclf.porting.tidyverse.masks import among_columns, column_name
from statclf.porting.tidyverse.selections import tidy_call
from statclf.porting.typed import Listed, Value, literal
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import FRAME, NUMBER, Kind
from statclf.rlang.parser import parse
from statclf.rlang.records import RECORDS, parameter_for
from statclf.rlang.tree import NULL, Chain, Constant, Expression, Invocation, Name, Subscript, Unary, parts

_IN_DOTS = re.compile(r"\.\.([A-Za-z_]\w*)\.\.")
_STATISTICS = "count density prop ncount ndensity scaled n level width"
_OF_STATISTIC = replace(FRAME, groups=(), entries=dict.fromkeys(_STATISTICS.split(), NUMBER.values()))
_NO_VECTORS = ("frame", "function", "result", "absent", "list")


def mapping(node: Call, scope: Scope, frame: Kind) -> Value:
    given = matched("aes", node.arguments, ("x", "y"), (), ("x", "y"))
    if any(each.node == DOTS or not (each.parameter or each.given_name) for each in given):
        raise Unportable("aes needs its aesthetics written out, with a name for each but x and y")
    values = {}
    for parameter, name, each in given:
        if isinstance(each, Call) and each.function == "I":
            raise Unportable("I() within aes is not ported; give the value to the layer, outside aes")
        values[parameter_for(parameter or name or "")] = aesthetic(each, scope, frame)
    leading = [values.pop("x")] if "x" in values else []
    leading += [values.pop("y")] if leading and "y" in values else []
    return replace(applied(function_of(node.record), leading, list(values.items())), kind=PART)


def aesthetic(node: Expression, scope: Scope, frame: Kind) -> Value:
    node = bare(node)
    if any(map(_marks_statistic, parts(node))):
        return tidy_call("after_stat", aesthetic(_unmarked(node), scope, _OF_STATISTIC))
    match node:
        case Constant(str() as text):
            return Listed((literal(text),))
        case _ if node == NULL or isinstance(node, Constant):
            return scope.infer(node)
        case Call(_, ((_, name),)) if node.record is COLUMN:
            return scope.infer(name)
        case Name(name) if _can_only_be_column(name, scope):
            return literal(name)
    function = among_columns(node, frame, scope, may_stand_alone=False)
    return column_name(function) or tidy_call("computed", literal(_label(node)), function)


def _can_only_be_column(name: str, scope: Scope) -> bool:
    """A variable of that name, such as the frame itself, is nothing that could be drawn."""
    variable = scope.variable(name)
    if variable is not None:
        return variable.kind.shape in _NO_VECTORS
    return not scope.attached() and not scope.every_mask(name) and name not in ("pi", "letters", "LETTERS", "T", "F")


def _marks_statistic(node: Expression) -> bool:
    if isinstance(node, Invocation):
        return node.function.removeprefix("ggplot2::") in ("after_stat", "stat") and len(node.arguments) == 1
    return isinstance(node, Name) and bool(_IN_DOTS.fullmatch(node.name))


def _unmarked(node: Expression) -> Expression:
    if not _marks_statistic(node):
        return rebuilt(node, _unmarked)
    return _unmarked(node.arguments[0][1]) if isinstance(node, Invocation) else Name(deparse(node).strip(".`"))


def _label(node: Expression) -> str:
    def as_written(part: Expression) -> Expression:
        match part:
            case Call(_, ((_, inner),)) if part.record is OUTSIDE:
                return as_written(inner)
            case Call(_, ((_, inner),)) if part.record is COLUMN:
                return Subscript(Name(".data"), ((None, as_written(inner)),), True)
        return rebuilt(part, as_written)

    if isinstance(node, Name):
        return node.name
    return deparse(written) if can_deparse(written := as_written(node)) else ""


@rewrites("ggplot2::aes")
def _with_columns_by_text(node: Call) -> Expression:
    """`aes_string` and `get` take a column's name as text. Text that the script spells out may be any expression."""
    if node.function.endswith("aes_string"):
        return rebuilt(node, _from_text)

    def without_get(part: Expression) -> Expression:
        match part:
            case Call("base::get", ((None, name),)):
                return call(COLUMN, call(OUTSIDE, name))
        return rebuilt(part, without_get)

    return rebuilt(node, without_get)


def _from_text(node: Expression) -> Expression:
    if not isinstance(node, Constant):
        return node if node == NULL else call(COLUMN, call(OUTSIDE, node))
    if not isinstance(node.value, str):
        return node
    try:
        return resolve(as_block(parse(node.value))).statements[0].expression
    except StatclfError:
        raise Unportable(f"aes_string is given {node.value!r}, which is no expression of R's") from None


@rewrites("ggplot2::facet_wrap", "ggplot2::facet_grid")
def _with_vars(node: Call) -> Expression:
    """A formula of facets, as the calls of `vars` that it stands for."""
    arguments: list[tuple[str | None, Expression]] = []
    sides: tuple[list[Expression], list[Expression]]
    for name, each in node.arguments:
        match bare(each):
            case Unary("~", right):
                sides = [], _terms(right)
            case Chain(left, (("~", right),)):
                sides = _terms(left), _terms(right)
            case _:
                arguments.append((name, each))
                continue
        if node.meaning == "ggplot2::facet_wrap":
            arguments.append(("facets", call(RECORDS["dplyr::vars"], *sides[0], *sides[1])))
        else:
            named = zip(("rows", "cols"), sides, strict=True)
            arguments += [(key, call(RECORDS["dplyr::vars"], *side)) for key, side in named if side]
    return _with_columns_by_text(replace(node, arguments=tuple(arguments)))


def _terms(side: Expression) -> list[Expression]:
    match bare(side):
        case Chain(first, rest) if all(symbol in "+*" for symbol, _ in rest):
            return [term for each in (first, *(other for _, other in rest)) for term in _terms(each)]
        case Name("."):
            return []
    return [side]


def _facet(name: str | None, node: Expression, scope: Scope, frame: Kind) -> Value:
    """A name in `vars` is the one that `label_both` shows."""
    if name is None:
        return aesthetic(node, scope, frame)
    return tidy_call("computed", literal(name), among_columns(node, frame, scope, may_stand_alone=False))


def facets(node: Expression, scope: Scope, frame: Kind) -> Value:
    match bare(node):
        case Call("dplyr::vars", arguments):
            variables = [_facet(name, each, scope, frame) for name, each in arguments]
            # Text by itself that has a tilde would be taken for a formula.
            is_plain = len(variables) == 1 and "~" not in (variables[0].kind.text or "")
            return variables[0] if is_plain else Listed(tuple(variables))
    return scope.infer(node)

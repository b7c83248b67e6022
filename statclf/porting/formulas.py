"""A formula as a string, with the arguments that let it find its variables where R would."""

from dataclasses import dataclass, field

from statclf.errors import StatclfError
from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.kinds import UNKNOWN
from statclf.porting.operators import formula_text
from statclf.porting.scope import Scope
from statclf.porting.script import Ported
from statclf.porting.syntax import Unportable, bare, is_formula
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES
from statclf.rlang.functions import formula_function
from statclf.rlang.groupings import CONTRASTS
from statclf.rlang.parser import parse
from statclf.rlang.script import parse_script
from statclf.rlang.tree import Chain, Expression, Invocation, Name, Parenthesised, Part, Unary, names_in, parts


@dataclass
class FormulaCall:
    formula: Code
    data: Code | None = None
    env: dict[str, Code] = field(default_factory=dict)
    functions: dict[str, Code] = field(default_factory=dict)


def written_formula(node: Expression, scope: Scope) -> Expression | None:
    """The formula that an argument surely is, whether it is written there or kept in a variable."""
    node = bare(node)
    if isinstance(node, Name) and (variable := scope.variable(node.name)) is not None:
        return variable.kind.formula
    return node if is_formula(node) else None


def formula_call(
    node: Expression,
    data: Ported | None,
    scope: Scope,
    *,
    has_env: bool,
    takes_data: bool = True,
    offset: Expression | None = None,
) -> FormulaCall:
    """`has_env` is false for plots and tests, whose variables must all be in their data, or all be the caller's."""
    formula = written_formula(node, scope)
    frames = [each.frame for each in scope.masks + scope.attached()] if takes_data else []
    if formula is None:
        # It is made as the script runs, so its variables can only be those of the data or of the caller.
        source = data or next(iter(frames), None)
        return FormulaCall(scope.port(node).code, source and source.code)
    computed: dict[str, Expression] = {}
    formula = _with_calls_named(formula, computed, scope, has_env)
    text = formula_text(formula).code
    call = FormulaCall(text if computed or is_formula(bare(node)) else scope.port(node).code, data and data.code)
    trees = [_parsed(each) for each in (formula, offset) if each is not None]
    for part in (part for tree in trees for part in parts(tree)):
        if isinstance(part, Invocation) and not _is_known(part.function):
            call.functions[part.function] = scope.port(Name(part.function)).code
        elif (
            isinstance(part, Name)
            and part.name not in (".", *CONTRASTS)
            and (part.name not in BUILT_IN_NAMES or scope.owner(part.name))
        ):
            computed.setdefault(
                part.name, parse_script(part.name).statements[0].expression if isinstance(part, Part) else part
            )
    source = data or next((frame for frame in frames[:1] if _supplies(frame, computed, scope)), None)
    call.data = source and source.code
    if (
        source is None
        and takes_data
        and all(_is_callers(each, scope) for each in computed.values())
        and not _has_calls(computed)
    ):
        return call
    with scope.masked_by(data):
        others = {name: each for name, each in computed.items() if not _is_column(source, each, scope, takes_data)}
        if others and not has_env:
            call.data = code.dictionary((name, scope.port(each, loose=True).code) for name, each in computed.items())
            return call
    for name, each in others.items():
        # A column wins over `env` in any case, so a plain name need not be sought in the data.
        with scope.masked_by(None if isinstance(each, Name) else data):
            call.env[name] = scope.port(each, loose=True).code
    return call


def _has_calls(variables: dict[str, Expression]) -> bool:
    return any(isinstance(part, Invocation) for each in variables.values() for part in parts(each))


def _parsed(node: Expression) -> Expression:
    try:
        return parse(deparse(node))
    except (StatclfError, TypeError):
        raise Unportable("its formula has an operator or a construction that statclf's formulas lack") from None


def _is_known(function: str) -> bool:
    return formula_function(function) is not None or function.rpartition("::")[2] in CONTRASTS


def _with_calls_named(node: Expression, computed: dict[str, Expression], scope: Scope, has_env: bool) -> Expression:
    """A term that a formula cannot compute, such as `fitted(fit)`, becomes a name for a value computed beforehand."""
    match node:
        case Chain(first, rest):
            others = tuple((symbol, _with_calls_named(each, computed, scope, has_env)) for symbol, each in rest)
            return Chain(_with_calls_named(first, computed, scope, has_env), others)
        case Unary(symbol, operand):
            return Unary(symbol, _with_calls_named(operand, computed, scope, has_env))
        case Parenthesised(inner):
            return Parenthesised(_with_calls_named(inner, computed, scope, has_env))
    if all(_is_known(part.function) for part in parts(node) if isinstance(part, Invocation)):
        return node
    variables = filter(None, map(scope.variable, names_in(node)))
    if has_env and all(each.kind.shape != "result" for each in variables):
        return node
    formula_text(node)  # It refuses what cannot be written.
    computed[deparse(node)] = node
    return Name(deparse(node))


def _supplies(frame: Ported, variables: dict[str, Expression], scope: Scope) -> bool:
    """Whether an attached frame can stand as the data. It can't if a variable hides one of its columns."""
    columns = frame.kind.columns
    names = [name for name, each in variables.items() if isinstance(each, Name)]
    own = [name for name in names if (name in columns if columns is not None else scope.owner(name) is None)]
    is_first = any(frame is each.frame for each in scope.masks)
    is_hidden = any(scope.owner(name) for name in names if columns is None or name in columns)
    # The parts of variables, such as y[train], need not have the frame's length.
    return bool(own) and len(names) == len(variables) and (is_first or not is_hidden)


def _is_column(frame: Ported | None, node: Expression, scope: Scope, takes_data: bool) -> bool:
    """Whether it can be nothing but a column of the data."""
    if not isinstance(node, Name):
        return False
    if frame is not None and frame.kind.columns is not None:
        return node.name in frame.kind.columns
    variable = scope.variable(node.name)
    if variable is not None and variable.kind.shape not in ("function", "result"):
        return False
    # The fit that `update` changes has data of its own, which may well be that of an attached frame.
    frames = [each.frame for each in scope.masks + scope.attached()]
    is_attached = any(node.name in (each.kind.columns or ()) for each in frames)
    return not is_attached if frame is not None or not takes_data else False


def _is_callers(node: Expression, scope: Scope) -> bool:
    """Whether a formula with no data finds these very variables by itself."""
    for name in names_in(node):
        owner = scope.owner(name)
        if owner is None or scope.every_mask(name) or not (owner is scope or owner.parent is None):
            return False
        if owner.identifier(name).text != name.replace(".", "_") or owner.kinds.get(name, UNKNOWN).shape == "result":
            return False
    return True

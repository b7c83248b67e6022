"""A formula as a string, with the arguments that let it find its variables where R would."""

from dataclasses import dataclass, field

from statclf.errors import StatclfError
from statclf.porting.code import is_identifier
from statclf.porting.infer.operators import formula_text
from statclf.porting.infer.scope import Scope
from statclf.porting.names import RESERVED
from statclf.porting.needs import EXACT
from statclf.porting.packages import split_name
from statclf.porting.syntax import Call, Known, Unportable, bare, is_formula, rebuilt
from statclf.porting.typed import Mapped, Value, invoke
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES
from statclf.rlang.functions import formula_function
from statclf.rlang.groupings import CONTRASTS
from statclf.rlang.kinds import Kind, Labels
from statclf.rlang.parser import parse
from statclf.rlang.records import PUBLIC, TIDYVERSE, Trait
from statclf.rlang.tree import (
    Chain,
    Expression,
    Invocation,
    Member,
    Name,
    Parenthesised,
    Subscript,
    Unary,
    names_in,
    parts,
)


@dataclass
class FormulaCall:
    formula: Value
    data: Value | None = None
    surroundings: dict[str, dict[str, Value]] = field(default_factory=lambda: {"env": {}, "functions": {}})
    needs_loaded: bool = False  # What it takes for a column may be a variable that `load` has brought.


def written_formula(node: Expression, scope: Scope) -> Expression | None:
    """The formula that an argument surely is, whether it is written there or kept in a variable."""
    node = bare(node)
    if isinstance(node, Name) and (variable := scope.variable(node.name)) is not None:
        return variable.kind.value if isinstance(variable.kind.value, Chain | Unary) else None
    return node if is_formula(node) else None


def is_surely_formula(node: Expression, scope: Scope) -> bool:
    node = bare(node)
    if isinstance(node, Name):
        variable = scope.variable(node.name)
        return variable is not None and variable.kind.r_class in ("formula", "terms")
    return is_formula(node) or isinstance(node, Call) and node.meaning in ("stats::formula", "stats::as.formula")


def formula_call(
    node: Expression, data: Value | None, scope: Scope, has_env: bool, takes_data: bool, offset: Expression | None
) -> FormulaCall:
    """`has_env` is false for plots and tests, whose variables must all be in their data, or all be the caller's."""
    formula = written_formula(node, scope)
    frames = [each.frame for each in scope.masks + scope.attached()] if takes_data else []
    if formula is None:
        # It is made as the script runs, so its variables can only be those of the data or of the caller.
        return FormulaCall(scope.infer(node), data or next(iter(frames), None))
    computed: dict[str, Expression] = {}
    formula = _with_calls_named(formula, computed, scope, has_env)
    call = FormulaCall(formula_text(formula) if computed or is_formula(bare(node)) else scope.infer(node))
    for tree in filter(None, (formula, offset)):
        originals = {deparse(part): part for part in parts(tree) if isinstance(part, Name | Member | Subscript)}
        for part in parts(_parsed(tree)):
            if not isinstance(part, Name) or part.name == ".":
                continue
            if part.name not in (*CONTRASTS, *BUILT_IN_NAMES) or scope.owner(part.name):
                computed.setdefault(part.name, originals.get(deparse(part), part))
        for part in parts(tree):
            if isinstance(part, Invocation) and not _is_known(part, scope) and not _is_within_part(part, computed):
                function = Known(part.function, part.record, None) if isinstance(part, Call) else Name(part.function)
                call.surroundings["functions"][split_name(part.function)[1]] = _function(function, scope)
    call.data = data or next((frame for frame in frames[:1] if _supplies(frame, computed, scope)), None)
    if call.data is None and takes_data and all(_is_callers(each, scope) for each in computed.values()):
        return call
    with scope.masked_by(data):
        others = {name: each for name, each in computed.items() if not _is_column(call.data, each, scope, takes_data)}
        if others and not has_env:
            call.data = Mapped(tuple((name, _variable(each, scope)) for name, each in computed.items()))
            return call
    columns = computed.keys() - others.keys() - (call.data.kind.entries.keys() if call.data else set())
    call.needs_loaded = has_env and any(map(scope.may_fall_back_on_file, columns))
    for name, each in others.items():
        # A column wins over `env` in any case, so a plain name need not be sought in the data.
        with scope.masked_by(None if isinstance(each, Name) else data):
            call.surroundings["env"][name] = _variable(each, scope)
    return call


def _function(name: Name, scope: Scope) -> Value:
    if isinstance(name, Known) and name.record and name.record.gap and scope.variable(name.name) is None:
        raise Unportable(name.record.gap)
    return scope.infer(name)


def _is_within_part(call: Invocation, variables: dict[str, Expression]) -> bool:
    return any(part is call for each in variables.values() for part in parts(each))


def _variable(node: Expression, scope: Scope) -> Value:
    value = scope.infer_for(node, EXACT)
    return invoke("unname", value) if _has_own_labels(value.kind) else value


def _has_own_labels(kind: Kind) -> bool:
    """R numbers the rows of a fit from 1, where a column would bring the labels of its frame."""
    return kind.shape == "column" and kind.labels > Labels.AS_READ


def _parsed(node: Expression) -> Expression:
    try:
        return parse(deparse(node))
    except (StatclfError, TypeError):
        raise Unportable("its formula has an operator or a construction that statclf's formulas lack") from None


def _is_known(node: Invocation, scope: Scope) -> bool:
    """Whether a formula computes it by itself, and it is the function that the script means."""
    name = split_name(node.function)[1]
    variable = scope.variable(node.function)
    if not isinstance(node, Call) or variable is not None and variable.kind.shape == "function":
        return False
    return name in CONTRASTS or formula_function(name) is node.record


def _with_calls_named(node: Expression, computed: dict[str, Expression], scope: Scope, has_env: bool) -> Expression:
    """A term that a formula cannot compute, such as `fitted(fit)`, becomes a name for a value computed beforehand."""
    if isinstance(node, Chain | Unary | Parenthesised):
        return rebuilt(node, lambda each: _with_calls_named(each, computed, scope, has_env))
    if all(_is_known(part, scope) for part in parts(node) if isinstance(part, Invocation)):
        return node
    variables = filter(None, map(scope.variable, names_in(node)))
    # A formula may compute a term more than once, which would move the random stream.
    is_drawn = any(isinstance(part, Call) and part.record.has(Trait.DRAWS) for part in parts(node))
    if has_env and not is_drawn and all(each.kind.shape != "result" for each in variables):
        return node
    formula_text(node)  # It refuses what cannot be written.
    computed[deparse(node)] = node
    return Name(deparse(node))


def _supplies(frame: Value, variables: dict[str, Expression], scope: Scope) -> bool:
    """Whether an attached frame can stand as the data. It can't if a variable hides one of its columns."""
    columns = frame.kind.entries if frame.kind.has_no_other_entry else None
    names = [name for name, each in variables.items() if isinstance(each, Name)]
    own = [name for name in names if (name in columns if columns is not None else scope.owner(name) is None)]
    is_first = any(frame is each.frame for each in scope.masks)
    is_hidden = any(scope.owner(name) for name in names if columns is None or name in columns)
    # The parts of variables, such as y[train], need not have the frame's length.
    return bool(own) and len(names) == len(variables) and (is_first or not is_hidden)


def _is_column(frame: Value | None, node: Expression, scope: Scope, takes_data: bool) -> bool:
    """Whether it can be nothing but a column of the data."""
    if not isinstance(node, Name):
        return False
    if frame is not None and (frame.kind.has_no_other_entry or node.name in frame.kind.entries):
        return node.name in frame.kind.entries
    variable = scope.variable(node.name)
    if variable is not None and variable.kind.shape not in ("function", "result"):
        return False
    # The fit that `update` changes has data of its own, which may well be that of an attached frame.
    is_attached = any(node.name in each.frame.kind.entries for each in scope.masks + scope.attached())
    return not is_attached if frame is not None or not takes_data else False


def _is_callers(node: Expression, scope: Scope) -> bool:
    """Whether a formula with no data finds these very variables by itself, under the names that Python has for them."""
    if any(isinstance(part, Invocation) for part in parts(node)):
        return False
    for name in names_in(node):
        owner = scope.owner(name)
        variable = scope.variable(name)
        if owner is None or variable is None or scope.every_mask(name) or not (owner is scope or owner.parent is None):
            return False
        spelt = name.replace(".", "_")
        is_taken = spelt in PUBLIC or spelt in TIDYVERSE or spelt in RESERVED
        is_taken |= spelt != name and spelt in scope.script.outline.names
        is_renamed = is_taken or name.startswith(".") or not is_identifier(spelt) or variable.purpose
        if is_renamed or _has_own_labels(variable.kind) or variable.kind.shape == "result":
            return False
    return True

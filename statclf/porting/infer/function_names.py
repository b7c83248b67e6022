"""A function's name that a variable holds. The running script looks it up, and must find the script's own first."""

from dataclasses import replace

from statclf.base.calling import record_named
from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call, bare, call
from statclf.porting.typed import Mapped, Value, method
from statclf.rlang.records import RECORDS, RFunction
from statclf.rlang.tree import Constant, Definition, Expression, Name

_RECEIVERS = ("FUN", "what")


def _may_be_text(node: Expression, scope: Scope) -> bool:
    if isinstance(node, Name):
        variable = scope.variable(node.name)
        return variable is not None and (variable.kind.shape == "any" or variable.kind.is_vector)
    return not isinstance(node, Constant | Definition)


@around(*{each.name for each in RECORDS.values() if each.function and set(_RECEIVERS) & set(each.calls)})
def _with_own_functions(node: Call, scope: Scope, usual: Translation) -> Value:
    own = {name: found for name in scope.script.outline.definitions if (found := scope.variable(name)) is not None}
    given = next(filter(None, map(LibraryCall(node, scope).node, _RECEIVERS)), None) if own else None
    if given is None or given == DOTS or not _may_be_text(bare(given), scope):
        return usual(node, scope)
    value = scope.kept(given, "function")
    # Any other name that the running script meets is refused, since it can't be mistaken for a function of statclf's.
    own = {
        name: function
        for name, function in own.items()
        if record_named(name) or value.kind.mode == "text" and (owner := scope.owner(name)) and name in owner.kinds
    }
    scope.script.found.escaped.update(own)
    chosen = method(Mapped(tuple(own.items())), "get", value, value) if own else value
    stand_in = call(RFunction((), translation=lambda *_: chosen))
    arguments = tuple((name, stand_in if each is given else each) for name, each in node.arguments)
    return usual(replace(node, arguments=arguments), scope)

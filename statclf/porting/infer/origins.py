"""The call that made a fit, which R evaluates again with the variables as they then are."""

import weakref
from dataclasses import dataclass, field, replace

from statclf.formulas.formula import with_dot
from statclf.porting.infer.calls import LibraryCall
from statclf.porting.infer.formulas import written_formula
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import Outline
from statclf.porting.syntax import Call, may_draw
from statclf.porting.typed import Value, literal
from statclf.rlang.kinds import Kind
from statclf.rlang.tree import Chain, Expression, Unary, names_in

CHANGED_DATA = "R fits again to the data as it is now, and statclf to the data as it was at the fit."


@dataclass(frozen=True)
class Origin:
    """The call that made a fit, which is the value of its kind. Updates of one fit count as equal."""

    first: int  # the id of the call before any update
    call: Call = field(compare=False)  # with a name for each argument, and with the changes of any update
    place: int = field(compare=False)  # of its top-level statement
    seen: dict[str, Kind | None] = field(compare=False)  # Each assignment gives a variable a new kind.

    @classmethod
    def of(cls, first: int, node: Call, scope: Scope) -> "Origin":
        origin = cls(first, node, scope.script.place, {name: _kind_now(name, scope) for name in names_in(node)})
        _ORIGINS.setdefault(scope.script.outline, {})[first] = origin
        return origin

    def argument(self, parameter: str) -> Expression | None:
        return dict(self.call.arguments).get(parameter)

    def is_stale(self, node: Expression, scope: Scope) -> bool:
        """Whether this argument may now have another value."""
        outline = scope.script.outline

        def has_changed(name: str) -> bool:
            is_assigned = outline.last_assigned.get(name, -1) >= self.place or scope.parent and name in scope.assigned
            return (
                name in outline.assigned_outside
                or bool(is_assigned)
                and _kind_now(name, scope) is not self.seen.get(name)
            )

        return may_draw(node) or any(map(has_changed, names_in(node)))


# Those of each script, kept from pass to pass, since a function may be defined above the fit that it is given.
_ORIGINS: "weakref.WeakKeyDictionary[Outline, dict[int, Origin]]" = weakref.WeakKeyDictionary()


def _kind_now(name: str, scope: Scope) -> Kind | None:
    variable = scope.variable(name)
    return None if variable is None else variable.kind


def changes_since(fit: Kind, scope: Scope, overridden: frozenset[str | None] = frozenset()) -> dict[str, Value]:
    """The arguments for `update` after which the fit's call has its variables as they now are."""
    origin = fit.value
    if not isinstance(origin, Origin):
        return {}
    stale = {name for name, each in origin.call.arguments if name not in overridden and origin.is_stale(each, scope)}
    if not stale:
        return {}
    again = LibraryCall(origin.call, scope)
    again.value()
    changes = {
        each.parameter: again.values[id(each.node)]
        for each in again.arguments
        if each.parameter and each.node is not again.formula and each.given_name in {"data", *stale} - overridden
    }
    if again.formula is not None:
        # Without data, a formula looks for the caller's variables again.
        changes = {"data": again.extra.get("data", literal(None))} | changes
        changes |= {"env": again.extra["env"]} if "env" in again.extra else {}
    return {name: value for name, value in changes.items() if name not in overridden}


def doubted(value: Value, fit: Kind, scope: Scope) -> Value:
    """Where it is not known which call made the fit, it may be any whose data the script goes on to change."""
    is_known = isinstance(fit.value, Origin) or fit.r_class == "formula"
    if is_known or not any(_has_new_data(scope, origin) for origin in _ORIGINS.get(scope.script.outline, {}).values()):
        return value
    return value.of_kind(replace(value.kind, values_differ=CHANGED_DATA))


def _has_new_data(scope: Scope, origin: Origin) -> bool:
    data = origin.argument("data")
    last_assigned = scope.script.outline.last_assigned
    return data is not None and any(last_assigned.get(name, -1) > origin.place for name in names_in(data))


def updated_call(origin: Origin, binding: LibraryCall, scope: Scope) -> Call:
    arguments = dict(origin.call.arguments)
    old = arguments.get("formula")
    for each in binding.arguments[1:]:
        new = written_formula(each.node, scope) if each.parameter == "formula" else None
        if isinstance(old, Chain) and isinstance(new, Chain | Unary):
            right = with_dot(
                new.operand if isinstance(new, Unary) else new.rest[0][1], old.rest[0][1], inside_calls=True
            )
            left = old.first if isinstance(new, Unary) else with_dot(new.first, old.first, inside_calls=True)
            arguments["formula"] = Chain(left, (("~", right),))
        elif each.given_name and each.parameter != "formula":
            arguments[each.given_name] = each.node
    return replace(origin.call, arguments=tuple(arguments.items()))

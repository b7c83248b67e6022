"""Reading and replacing parts of a value: `[`, `[[`, `$`, and calls such as `names(x) <-`."""

from dataclasses import replace

from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.kinds import FRAME, UNKNOWN, Kind
from statclf.porting.library import FIELDS
from statclf.porting.scope import Scope, translate
from statclf.porting.script import Ported
from statclf.porting.syntax import Unportable, bare, constant_values
from statclf.rlang.tree import EMPTY, Arguments, Constant, Expression, Invocation, Member, Name, Subscript, Unary

_REPLACERS = {
    "names": "setNames",
    "colnames": "set_colnames",
    "rownames": "set_rownames",
    "row.names": "set_rownames",
    "dimnames": "set_dimnames",
    "levels": "set_levels",
    "dim": "set_dim",
    "class": "set_class",
}


@translate.register
def _member(node: Member, scope: Scope, loose: bool) -> Ported:
    match node:
        case Member(Member(fit, "call"), "formula"):
            return Ported(scope.call("formula", scope.port(fit).code))
        case Member(Invocation("attributes", ((None, whole),)), name):
            return scope.port(Invocation("attr", ((None, whole), (None, Constant(name)))))
    target = scope.port(node.target)
    kind = target.kind
    if kind.shape == "frame" and kind.columns is not None:
        starts = [name for name in kind.columns if name.startswith(node.name)]
        if node.name in starts or len(starts) == 1:
            return scope.column(target, node.name if node.name in starts else starts[0], loose)
    if (known := FIELDS.get(kind.r_class, {}).get(node.name)) is not None:
        name = node.name.replace(".", "_")
        return Ported(code.attribute(target.code, name if code.is_identifier(name) else f"{name}_"), known)
    return Ported(
        scope.call("dollar", target.code, code.string(node.name)), Kind("vector") if kind.shape == "frame" else UNKNOWN
    )


def _subscripts(arguments: Arguments, scope: Scope) -> tuple[list[Ported], dict[str, Code]]:
    found = [
        Ported(scope.script.library("ALL")) if each == EMPTY else scope.port(each, loose=True)
        for name, each in arguments
        if name != "drop"
    ]
    return found, {name: scope.port(each).code for name, each in arguments if name == "drop"}


@translate.register
def _subscript(node: Subscript, scope: Scope, loose: bool) -> Ported:
    match node:
        case Subscript(Member(fit, "call"), ((None, Constant(2.0 | "formula")),), True):
            return Ported(scope.call("formula", scope.port(fit).code))
        case Subscript(Invocation("dim", ((None, _),) as given), ((None, Constant(1.0 | 2.0 as axis)),), False):
            return scope.port(Invocation("nrow" if axis == 1 else "ncol", given))
    target = scope.port(node.target, loose=loose)
    nodes = [each for name, each in node.arguments if name != "drop"]
    is_of_frame = target.kind.shape == "frame" and len(nodes) == len(node.arguments)
    if is_of_frame and (plain := _of_frame(target, nodes, node.is_double, scope, loose)) is not None:
        return plain
    subscripts, options = _subscripts(node.arguments, scope)
    is_of_vector = (
        target.kind.shape in ("array", "column") and len(node.arguments) == len(subscripts) == 1 and not node.is_double
    )
    if is_of_vector and _selects_rows(subscripts[0].kind, target.kind):
        return Ported(scope.call("rows", target.code, subscripts[0].code), target.kind.untied())
    call = scope.call(
        "element1" if node.is_double else "index1", target.code, *(each.code for each in subscripts), **options
    )
    return Ported(
        call,
        UNKNOWN if options else _kind_of_part(target.kind, nodes, [each.kind for each in subscripts], node.is_double),
    )


def _chosen_columns(frame: Kind, node: Expression) -> list[str] | None:
    """Those that a subscript picks, if that is certain."""
    names = list(frame.columns or ())
    values = None if node == EMPTY else constant_values(node)
    if not names or not values:
        return names or None if node == EMPTY else None
    if all(value in names for value in values):
        return list(map(str, values))
    places = range(1, len(names) + 1)
    if all(value in places for value in values):
        return [names[int(value) - 1] for value in values]
    if all(isinstance(value, float) and -value in places for value in values):
        return [name for place, name in enumerate(names, 1) if -place not in values]
    return None


def _with_columns(frame: Kind, names: list[str]) -> Kind:
    is_distinct = len(set(names)) == len(names)
    return replace(frame, columns={name: (frame.columns or {})[name] for name in names} if is_distinct else None)


def with_other_rows(frame: Kind, *, may_have_gaps: bool) -> Kind:
    columns = frame.columns
    if may_have_gaps and columns:
        columns = {name: replace(kind, is_complete=False) for name, kind in columns.items()}
    # A row of missing values is labelled NA.
    return replace(
        frame,
        size=object(),
        is_positive=False,
        columns=columns,
        has_row_numbers=frame.has_row_numbers and not may_have_gaps,
    )


def _selects_rows(selector: Kind, whole: Kind) -> bool:
    """Whether `rows` takes it: row numbers, or a mask with a value for each row and no gap."""
    is_as_long = whole.size is not None and selector.size == whole.size
    return selector.shape == "rows" or (selector.mode == "logical" and selector.is_complete and is_as_long)


def _of_frame(frame: Ported, nodes: list[Expression], is_double: bool, scope: Scope, loose: bool) -> Ported | None:
    """The forms that pandas and `rows` have."""
    kind = frame.kind
    if len(nodes) == 2 and nodes[1] == EMPTY != nodes[0] and len(kind.columns or ()) > 1:
        rows = scope.port(nodes[0], loose=True)
        if _selects_rows(rows.kind, kind):
            return Ported(scope.call("rows", frame.code, rows.code), with_other_rows(kind, may_have_gaps=False))
        part = scope.call("index1", frame.code, rows.code, scope.script.library("ALL"))
        return Ported(
            part,
            with_other_rows(kind, may_have_gaps=not isinstance(bare(nodes[0]), Unary) or rows.kind.mode != "number"),
        )
    names = _chosen_columns(kind, nodes[-1]) if nodes else None
    if not names or nodes[:-1] not in ([], [EMPTY]):
        return None
    if len(names) == 1 and (is_double or len(nodes) == 2):
        return scope.column(frame, names[0], loose)
    if not is_double and all(isinstance(value, str) for value in constant_values(nodes[-1]) or [0]):
        return Ported(code.subscript(frame.code, code.listed(map(code.string, names))), _with_columns(kind, names))
    return None


def _kind_of_part(whole: Kind, nodes: list[Expression], subscripts: list[Kind], is_double: bool) -> Kind:
    is_cell = bool(subscripts) and all(each.shape == "scalar" and each.is_positive for each in subscripts)
    if whole.shape == "frame" and nodes and not is_double:
        names = _chosen_columns(whole, nodes[-1])
        part = whole if nodes[:-1] in ([], [EMPTY]) else with_other_rows(whole, may_have_gaps=True)
        if names is None:
            return FRAME if len(nodes) == 1 else UNKNOWN
        return (
            _with_columns(part, names)
            if len(names) > 1 or len(nodes) == 1
            else Kind("vector", whole.column(names[0]).mode)
        )
    if whole.shape == "table":
        return Kind("scalar" if is_cell and len(nodes) > 1 else "any", "number", is_tally=True)
    if whole.is_vector and len(nodes) == 1:
        is_scalar = (is_double or (is_cell and whole.is_plain_vector)) and whole.mode in ("number", "logical", "text")
        return Kind("scalar" if is_scalar else "vector", whole.mode)
    return Kind(mode=whole.mode) if whole.shape == "matrix" else UNKNOWN


def replaced(target: Expression, value: Ported, scope: Scope) -> Ported:
    """The new value of the whole variable, after `target <- value`."""
    match target:
        case Name() | Constant():
            return value
        case Member(inner, name):
            new, kind, _ = with_entry(scope.port(inner), name, value, scope)
        case Subscript(inner, arguments, is_double):
            old = scope.port(inner)
            subscripts = (each.code for each in _subscripts(arguments, scope)[0])
            new = scope.call("replace_element1" if is_double else "replace1", old.code, *subscripts, value=value.code)
            kind = _after_replacement(old.kind, arguments, value)
        case Invocation(function, ((None, inner),)) if function in _REPLACERS:
            old = scope.port(inner)
            new = scope.call(_REPLACERS[function], old.code, value.code)
            kind = _after_naming(old.kind, function, value.kind)
        case Invocation(function):
            raise Unportable(f"statclf has no `{function}<-`")
        case _:
            raise Unportable("this cannot be assigned to")
    return replaced(inner, Ported(new, kind), scope)


def with_entry(whole: Ported, name: str, value: Ported, scope: Scope) -> Ported:
    new = scope.call("replace_element1", whole.code, code.string(name), value=value.code)
    return Ported(new, _with_entry(whole.kind, name, value))


def _with_entry(whole: Kind, name: str, value: Ported) -> Kind:
    if whole.shape != "frame":
        return whole if whole.shape == "list" else UNKNOWN
    if not whole.columns:
        return FRAME
    columns = {**whole.columns, name: column_kind(value.kind)}
    return replace(
        whole, columns={key: kind for key, kind in columns.items() if key != name or value.code.text != "None"}
    )


def column_kind(value: Kind) -> Kind:
    """What is still known of a vector once it is a frame's column."""
    return Kind(mode=value.mode, is_complete=value.is_complete and value.mode in ("number", "logical"))


def _after_replacement(whole: Kind, arguments: Arguments, value: Ported) -> Kind:
    if whole.shape == "frame":
        nodes = [each for _, each in arguments]
        match constant_values(nodes[-1]) if nodes and nodes[:-1] in ([], [EMPTY]) else None:
            case [str() as name]:
                return _with_entry(whole, name, value)
        if nodes and _chosen_columns(whole, nodes[-1]) and value.code.text != "None":
            return Kind("frame", columns=dict.fromkeys(whole.columns or (), UNKNOWN))
        return FRAME
    mode = whole.mode if whole.mode == value.kind.mode else "any"
    if whole.is_vector and value.kind.is_vector:
        return Kind("vector", mode)
    return Kind(whole.shape, mode) if whole.shape in ("matrix", "list") else UNKNOWN


def _after_naming(whole: Kind, function: str, value: Kind) -> Kind:
    if function == "class":
        return Kind("list", r_class=value.value) if isinstance(value.value, str) and whole.shape == "list" else UNKNOWN
    if whole.shape == "frame":
        return replace(whole, has_row_numbers=False, size=object()) if function in ("rownames", "row.names") else FRAME
    if function == "dim":
        return UNKNOWN
    return Kind("vector" if whole.is_vector else whole.shape, "any" if function == "levels" else whole.mode)

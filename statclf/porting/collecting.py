"""Calls that gather their arguments, whose order and names then matter: `c`, `list`, `cbind`, `data.frame`, `table`."""

from dataclasses import replace

from statclf.inputs.names import valid_names
from statclf.porting import code
from statclf.porting.code import Code
from statclf.porting.functions import call_with
from statclf.porting.kinds import FRAME, LIST, MATRIX, UNKNOWN, Kind
from statclf.porting.library import RESULTS
from statclf.porting.matching import DOTS
from statclf.porting.scope import Scope
from statclf.porting.script import Ported
from statclf.porting.special_calls import special
from statclf.porting.subscripts import column_kind
from statclf.porting.syntax import Unportable, can_deparse
from statclf.rlang.deparser import plain_name
from statclf.rlang.tree import EMPTY, Expression, Invocation, Name

Entry = tuple[str | None, Code | None]  # with None for the dots


def _in_order(function: str, entries: list[Entry], scope: Scope, options: dict[str, Code] | None = None) -> Code:
    """Python wants keywords last and distinct. A named argument that cannot be one is named by a call of its own."""
    names = [name for name, _ in entries]
    first = len(entries)
    while first and names[first - 1] and names[first - 1] not in names[first:]:
        first -= 1
    named = [(name, value) for name, value in entries[first:] if name and value]
    if function == "list_" and any(names[:first]):
        return call_with(
            scope.script.library("c"), [_in_order("list_", [entry], scope) for entry in entries], [], scope
        )
    callee = scope.script.library(function)
    positional = [
        code.call(callee, [], [(name, value)]) if name and value else value for name, value in entries[:first]
    ]
    return call_with(callee, positional, [*named, *(options or {}).items()], scope)


def _split(
    node: Invocation, scope: Scope, options: str = ""
) -> tuple[list[tuple[str | None, Expression]], dict[str, Code]]:
    """The values to gather, and the options among the arguments."""
    values = [(name, each) for name, each in node.arguments if name not in options.split() and each != EMPTY]
    named = {
        name.replace(".", "_"): scope.port(each).code
        for name, each in node.arguments
        if name and name in options.split()
    }
    return values, named


def _ported(node: Expression, scope: Scope, *, loose: bool = False) -> Ported | None:
    return None if node == DOTS else scope.port(node, loose=loose)


@special("c", "list")
def _vector(node: Invocation, scope: Scope) -> Ported:
    given = [(name, _ported(each, scope)) for name, each in _split(node, scope)[0]]
    call = _in_order(
        "c" if node.function == "c" else "list_", [(name, value and value.code) for name, value in given], scope
    )
    kinds = [value.kind if value else UNKNOWN for _, value in given]
    if node.function == "list" or not kinds or not all(kind.is_vector for kind in kinds):
        return Ported(call, LIST if node.function == "list" else UNKNOWN)
    modes = {kind.mode for kind in kinds}
    mode = modes.pop() if len(modes) == 1 else "any"
    is_complete = all(kind.is_complete for kind in kinds)
    if (
        any(name for name, _ in given)
        or not all(kind.is_plain_vector for kind in kinds)
        or not (mode == "number" or is_complete and mode in ("text", "logical"))
    ):
        return Ported(call, Kind("vector", mode))
    size = len(kinds) if all(kind.shape == "scalar" for kind in kinds) else None
    return Ported(call, Kind("array", mode, is_complete, size, is_positive=all(kind.is_positive for kind in kinds)))


@special("structure")
def _structure(node: Invocation, scope: Scope) -> Ported:
    match node.arguments:
        case ((None, value), ("class", r_class)):
            name = scope.port(r_class)
            known = name.kind.value if isinstance(name.kind.value, str) else ""
            return Ported(scope.call("set_class", scope.port(value).code, name.code), replace(LIST, r_class=known))
    raise Unportable("structure is ported only where it gives a list its class")


@special("cbind", "rbind")
def _bound(node: Invocation, scope: Scope) -> Ported:
    """R names a vector by the variable that holds it, and by nothing else."""
    entries: list[Entry] = []
    kinds = []
    for name, each in _split(node, scope)[0]:
        value = _ported(each, scope)
        kind = value.kind if value else UNKNOWN
        if isinstance(each, Name) and value and (kind.is_vector or (node.function == "cbind" and kind.shape == "any")):
            name = name or each.name
        entries.append((name, value and (scope.call("unname", value.code) if kind.shape == "column" else value.code)))
        kinds.append(kind)
    call = _in_order(node.function, entries, scope)
    if kinds and all(kind.is_vector or kind.shape == "matrix" for kind in kinds):
        return Ported(call, MATRIX)
    if (
        node.function == "cbind"
        and kinds
        and kinds[0].columns
        and all(name and kind.is_vector for (name, _), kind in zip(entries[1:], kinds[1:], strict=True))
    ):
        added = {name or "": column_kind(kind) for (name, _), kind in zip(entries[1:], kinds[1:], strict=True)}
        if added.keys().isdisjoint(kinds[0].columns):
            return Ported(call, replace(kinds[0], columns={**kinds[0].columns, **added}))
    return Ported(call, FRAME if any(kind.shape == "frame" for kind in kinds) else UNKNOWN)


@special("data.frame")
def _data_frame(node: Invocation, scope: Scope) -> Ported:
    """R names a vector by the text of its argument."""
    values, options = _split(node, scope, "row.names check.names stringsAsFactors")
    entries: list[Entry] = []
    columns: list[tuple[str, Kind]] | None = []
    has_row_numbers = "row_names" not in options
    for name, each in values:
        value = _ported(each, scope)
        kind = value.kind if value else UNKNOWN
        if value and name is None and kind.shape not in ("frame", "list", "table") and can_deparse(each):
            written = plain_name(each) if "check_names" in options else valid_names([plain_name(each)])[0]
            if kind.is_vector:
                name = written
            else:
                value = Ported(scope.call("as_columns", value.code, code.string(written)))
        entries.append((name, value and value.code))
        has_row_numbers &= kind.is_plain_vector or kind.has_row_numbers
        if columns is not None and name and kind.is_vector:
            columns.append((name, column_kind(kind) if not options else UNKNOWN))
        elif columns is not None and name is None and kind.columns:
            columns += kind.columns.items()
        else:
            columns = None
    call = _in_order("data_frame", entries, scope, options)
    if not columns or "check_names" in options:
        return Ported(call, FRAME)
    known = dict(zip(valid_names([name for name, _ in columns]), (kind for _, kind in columns), strict=True))
    return Ported(call, Kind("frame", size=object(), columns=known, has_row_numbers=has_row_numbers))


@special("table")
def _table(node: Invocation, scope: Scope) -> Ported:
    """R heads each way by its argument's name, or by the variable that is passed."""
    values, options = _split(node, scope, "exclude useNA dnn")
    found = [_ported(each, scope, loose=True) for _, each in values]
    codes = [value and value.code for value in found]
    headings = [name or (each.name if isinstance(each, Name) else "") for name, each in values]
    is_one_frame = len(found) == 1 and found[0] is not None and found[0].kind.shape in ("frame", "list")
    if all(name for name, _ in values) and "dnn" not in options:
        return Ported(_in_order("table", list(zip(headings, codes, strict=True)), scope, options), RESULTS["table"])
    if any(headings) and not is_one_frame and None not in codes:
        options.setdefault("dnn", code.listed(map(code.string, headings)))
    return Ported(call_with(scope.script.library("table"), codes, list(options.items()), scope), RESULTS["table"])

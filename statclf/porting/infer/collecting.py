"""Calls that gather their arguments, whose order and names then matter: `c`, `list`, `cbind`, `data.frame`, `table`."""

from dataclasses import replace

from statclf.base.binding import cbind, rbind
from statclf.base.frames import data_frame
from statclf.base.lists import list_
from statclf.base.tables import table
from statclf.base.vectors import c
from statclf.inputs.names import valid_names
from statclf.porting.infer.calls import translates
from statclf.porting.infer.functions import applied, argument
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call, can_deparse
from statclf.porting.typed import Apply, Dots, Imported, Listed, Value, invoke, literal
from statclf.rlang.deparser import plain_name
from statclf.rlang.kinds import FRAME, MATRIX, TABLE, UNKNOWN, Kind, Labels
from statclf.rlang.records import parameter_for
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, Expression, Name

Entry = tuple[str | None, Value]


def _in_order(function: str, entries: list[Entry], options: dict[str, Value]) -> Apply:
    """Python wants keywords last and distinct. A named argument that cannot be one is named by a call of its own."""
    names = [name for name, _ in entries]
    first = len(entries)
    while first and names[first - 1] and names[first - 1] not in names[first:]:
        first -= 1
    if function == "list_" and any(names[:first]):
        return invoke("c", *(replace(_in_order("list_", [entry], {}), shares_memory=True) for entry in entries))
    callee = Imported(function)
    positional = [applied(callee, [], [(name, value)]) if name else value for name, value in entries[:first]]
    return applied(callee, positional, [*((name or "", value) for name, value in entries[first:]), *options.items()])


def _split(node: Call, scope: Scope, options: str = "") -> tuple[list[tuple[str | None, Expression]], dict[str, Value]]:
    """The values to gather, and the options among the arguments."""
    values = [(name, each) for name, each in node.arguments if name not in options.split() and each != EMPTY]
    named = {
        parameter_for(name): scope.infer(each) for name, each in node.arguments if name and name in options.split()
    }
    return values, named


@translates(c)
@translates(list_)
def _vector(node: Call, scope: Scope) -> Value:
    entries = [(name, argument(each, scope)) for name, each in _split(node, scope)[0]]
    given = Given((name or f"..{place}", value.kind) for place, (name, value) in enumerate(entries, 1))
    kind = node.record.kind(given) if len(given) == len(entries) else UNKNOWN
    is_list = node.meaning == "base::list"
    if is_list and any(isinstance(value, Dots) for _, value in entries):
        kind = Kind("list")
    return replace(_in_order("list_" if is_list else "c", entries, {}), kind=kind, shares_memory=is_list)


@translates(cbind)
@translates(rbind)
def _bound(node: Call, scope: Scope) -> Value:
    """R names a vector by the variable that holds it, and by nothing else."""
    is_beside = node.meaning == "base::cbind"
    entries: list[Entry] = []
    for name, each in _split(node, scope)[0]:
        value = argument(each, scope)
        kind = value.kind
        may_be_vector = kind.is_vector or (is_beside and kind.shape == "any")
        if isinstance(each, Name) and each != DOTS and may_be_vector:
            name = name or each.name
        entries.append((name, invoke("unname", value, kind=kind.values("vector")) if kind.shape == "column" else value))
    kinds = [value.kind for _, value in entries]
    first_frame = next((kind for kind in kinds if kind.is_frame), None)
    if first_frame is None:
        kind = MATRIX if kinds and all(kind.is_vector or kind.is_matrix for kind in kinds) else UNKNOWN
        if kind is MATRIX and len(kinds) > 1 and all(each.is_numeric for each in kinds):
            kind = Kind("named matrix" if is_beside else "matrix", "number")
    elif is_beside:
        kind = _side_by_side(entries, is_checked=False)
    else:
        is_numbered = all(name is None and value.kind.labels <= Labels.AS_READ for name, value in entries)
        kind = Kind("frame", labels=Labels.AS_READ if is_numbered else Labels.ANY)
        kind = replace(
            kind, entries=dict.fromkeys(first_frame.entries, UNKNOWN), may_repeat_names=first_frame.may_repeat_names
        )
    return _in_order("cbind" if is_beside else "rbind", entries, {}).of_kind(kind)


def _side_by_side(entries: list[Entry], *, is_checked: bool) -> Kind:
    """Of a frame of these vectors and frames. `is_checked` says that names are made valid and distinct."""
    columns: list[tuple[str, Kind]] = []
    are_all_known = True
    for name, value in entries:
        kind = value.kind
        if name and kind.is_vector:
            columns.append((name, replace(kind.values(), storage="float" if kind.storage == "float" else "any")))
        else:
            columns += kind.entries.items() if name is None and kind.is_frame else ()
            are_all_known &= name is None and kind.is_frame and kind.has_no_other_entry
    names = [name for name, _ in columns]
    may_repeat = not is_checked and (len(set(names)) < len(names) or not are_all_known)
    known = dict(zip(valid_names(names) if is_checked else names, (kind for _, kind in columns), strict=True))
    kinds = [value.kind for _, value in entries if value.kind.shape != "scalar"]
    sizes = {kind.size for kind in kinds}
    # The first argument with row labels or names gives the rows theirs.
    labelled = [
        kind for kind in kinds if not (kind.has_no_names or kind.mode == "factor" or kind.shape == "plain matrix")
    ]
    return Kind(
        "frame",
        size=sizes.pop() if len(sizes) == 1 else None,
        labels=max([Labels.POSITIONS if is_checked else Labels.NUMBERS, *(kind.labels for kind in labelled)]),
        entries=known if are_all_known else dict.fromkeys(known, UNKNOWN),
        has_no_other_entry=are_all_known and not may_repeat,
        may_repeat_names=may_repeat,
    )


@translates(data_frame)
def _data_frame(node: Call, scope: Scope) -> Value:
    """R names a vector by the text of its argument."""
    values, options = _split(node, scope, "row.names check.names stringsAsFactors")
    entries: list[Entry] = []
    for name, each in values:
        value = argument(each, scope)
        has_columns = value.kind.shape in ("frame", "absent", "list", "table", "named matrix") or isinstance(
            value, Dots
        )
        if name is None and not has_columns and can_deparse(each):
            written = plain_name(each) if "check_names" in options else valid_names([plain_name(each)])[0]
            if value.kind.is_vector:
                name = written
            else:
                value = invoke("as_columns", value, literal(written))
        entries.append((name, value))
    kind = _side_by_side(entries, is_checked=True)
    if "stringsAsFactors" in options:
        kind = replace(
            kind, entries={name: UNKNOWN if each.mode == "text" else each for name, each in kind.entries.items()}
        )
    if "check_names" in options:
        kind = replace(FRAME, labels=kind.labels)
    if "row_names" in options:
        kind = replace(kind, labels=Labels.ANY, entries=dict.fromkeys(kind.entries, UNKNOWN))
    return _in_order("data_frame", entries, options).of_kind(kind)


@translates(table)
def _table(node: Call, scope: Scope) -> Value:
    """R heads each way by its argument's name, or by the variable that is passed."""
    values, options = _split(node, scope, "exclude useNA dnn")
    found = [argument(each, scope) for _, each in values]
    headings = [name or (each.name if isinstance(each, Name) else "") for name, each in values]
    if all(name for name, _ in values) and "dnn" not in options:
        return _in_order("table", list(zip(headings, found, strict=True)), options).of_kind(TABLE)
    is_one_frame = len(found) == 1 and found[0].kind.shape in ("frame", "list")
    if any(headings) and not is_one_frame and not any(isinstance(each, Dots) for each in found):
        options.setdefault("dnn", Listed(tuple(map(literal, headings))))
    return applied(Imported("table"), found, list(options.items())).of_kind(TABLE)

"""Calls that put a frame together from their arguments, whose order and names then matter; and the keys of joins."""

from dataclasses import replace

from statclf.packages.dplyr.binding import bind_cols, bind_rows
from statclf.packages.dplyr.sets import intersect, setdiff, union
from statclf.packages.tibble.adding import add_column, add_row
from statclf.packages.tibble.making import tibble, tribble
from statclf.packages.tidyr.expanding import crossing, expand_grid
from statclf.packages.vectors import LOST_NAMES
from statclf.porting.infer.calls import LibraryCall, paired_by_position, r_translation, translates
from statclf.porting.infer.functions import applied, argument
from statclf.porting.infer.operators import function_of
from statclf.porting.infer.scope import Scope
from statclf.porting.needs import EXACT, Need
from statclf.porting.syntax import DOTS, Call, Unportable, bare, can_deparse, may_draw
from statclf.porting.tidyverse.masks import among_columns, result_of
from statclf.porting.tidyverse.verbs import first_keyword
from statclf.porting.typed import Apply, Function, Listed, Mapped, Return, Value, every_node, invoke, literal
from statclf.rlang.deparser import plain_name
from statclf.rlang.kinds import FRAME, TIBBLE, UNKNOWN, Kind, Labels, LostNames
from statclf.rlang.records import RECORDS, parameter_for
from statclf.rlang.tree import EMPTY, Chain, Constant, Expression, Name, Unary

Entries = list[tuple[str, Value]]  # One with no name has "".
Nodes = list[tuple[str, Expression]]


def split_options(node: Call, scope: Scope, options: str) -> tuple[Nodes, Entries]:
    """The arguments to gather, and the options among them by Python's names."""
    given = [(name or "", each) for name, each in node.arguments if each != EMPTY]
    chosen = [(parameter_for(name), scope.infer(each)) for name, each in given if name in options.split()]
    return [(name, each) for name, each in given if name not in options.split()], chosen


def gathering_call(node: Call, entries: Entries, options: Entries, kind: Kind) -> Apply:
    """Named entries are keywords from the point where Python allows that, and before it are dicts."""
    every = [value for _, value in entries]
    entries = [(name, paired_by_position(value, every)) for name, value in entries]
    names = [name for name, _ in entries]
    start = first_keyword(names, (name for name in names if name.startswith("_")))  # Their options start so.
    positional = [Mapped(((name, value),)) if name else value for name, value in entries[:start]]
    result = applied(function_of(node.record), positional, [*entries[start:], *options])
    return replace(result, kind=kind, is_step=node.is_piped and bool(positional) and positional[0].kind.is_frame)


def _in_turn(nodes: Nodes, scope: Scope) -> tuple[Entries, Kind]:
    """The arguments of `tibble`, each of which sees those before it; and the kind of the tibble."""
    frame = replace(TIBBLE, has_no_other_entry=True)
    entries: Entries = []
    has_late_draw = False
    for name, node in nodes:
        if node == DOTS:
            raise Unportable("the columns of a tibble must be written out")
        value = among_columns(node, frame, scope, Need.GAPS | scope.need(node) & Need.TYPE)
        if may_draw(node) and not has_late_draw:
            # Python computes a plain argument before the call, and so before any function among the others.
            value = _without_lambda(value)
            has_late_draw = isinstance(value, Function)
        kind = result_of(value)
        if not name and not kind.is_frame:
            if not can_deparse(node):
                raise Unportable("a column of a tibble needs a name, where its expression is so long")
            name, value = _named_by_text(node, value)
        entries.append((name, value))
        frame = _with_columns(frame, name, result_of(value))
    return entries, frame


def _named_by_text(node: Expression, value: Value) -> tuple[str, Value]:
    """A value of unknown kind may yet be a frame, whose columns keep their own names."""
    if value.kind.shape == "any":
        return "", invoke("as_columns", value, literal(plain_name(node)), kind=FRAME)
    return plain_name(node), value


def _without_lambda(value: Value) -> Value:
    match value:
        case Function(((rows, _),), (Return(Value() as inner),)) if rows not in (inner, *every_node(inner)):
            return inner
    return value


def _with_columns(frame: Kind, name: str, value: Kind) -> Kind:
    if value.shape == "null":
        return frame
    if not name:
        is_closed = frame.has_no_other_entry and value.has_no_other_entry
        return replace(frame, entries={**frame.entries, **value.entries}, has_no_other_entry=is_closed)
    column = replace(value.values(), stands_for_double=False, storage="float" if value.storage == "float" else "any")
    if value.shape == "named vector" or isinstance(value.values_differ, LostNames):
        column = replace(column, values_differ=LOST_NAMES)
    size = value.size if value.is_vector and value.least_size > 1 else frame.size
    return replace(frame, entries={**frame.entries, name: column if value.is_vector else UNKNOWN}, size=size)


@translates(tibble)
def _tibble(node: Call, scope: Scope) -> Value:
    nodes, options = split_options(node, scope, ".rows .name_repair")
    entries, kind = _in_turn(nodes, scope)
    return gathering_call(node, entries, options, replace(TIBBLE, may_repeat_names=True) if options else kind)


@translates(add_row)
@translates(add_column)
def _added(node: Call, scope: Scope) -> Value:
    nodes, options = split_options(node, scope, ".before .after .name_repair")
    if not nodes or nodes[0][0] not in ("", ".data"):
        raise Unportable(f"{node.function} needs its frame first")
    data = scope.infer_for(nodes[0][1], EXACT | Need.TABLE)
    entries, new = _in_turn(nodes[1:], scope)
    old = data.kind if data.kind.shape == "frame" else FRAME
    names = dict.fromkeys([*old.entries, *new.entries], UNKNOWN)
    kind = Kind("frame", labels=Labels.POSITIONS, entries=names, may_be_tibble=old.may_be_tibble, groups=old.groups)
    return gathering_call(node, [("", data), *entries], options, kind)


@translates(tribble)
def _tribble(node: Call, scope: Scope) -> Value:
    names: list[str] = []
    cells: list[Value] = []
    for _, each in node.arguments:
        match bare(each):
            case Unary("~", Name(name) | Constant(str() as name)) if not cells:
                names.append(name)
            case _ if each != EMPTY:
                cells.append(scope.infer(each))
    if not names:
        raise Unportable("tribble needs the names of its columns first, such as ~x")
    rows = [Listed(tuple(cells[at : at + len(names)])) for at in range(0, len(cells), len(names))]
    kind = replace(TIBBLE, entries=dict.fromkeys(names, UNKNOWN), has_no_other_entry=True, size=len(rows))
    return applied(function_of(node.record), [Listed(tuple(map(literal, names))), *rows], []).of_kind(kind)


def _kind_of_bound(entries: Entries, *, keeps_names: bool) -> Kind:
    """The result has the marks of the first argument, if that is a frame."""
    kinds = [value.kind for _, value in entries]
    if not kinds or kinds[0].shape != "frame":
        return FRAME
    names = dict.fromkeys((name for kind in kinds if kind.is_frame for name in kind.entries), UNKNOWN)
    labels = Labels.POSITIONS if all(kind.labels == Labels.POSITIONS for kind in kinds) else Labels.ANY
    groups = kinds[0].groups if keeps_names or not kinds[0].groups else None
    return Kind(
        "frame",
        labels=labels,
        entries=names if keeps_names else {},
        may_be_tibble=kinds[0].may_be_tibble,
        groups=groups,
    )


@translates(bind_rows)
def _bind_rows(node: Call, scope: Scope) -> Value:
    """A dict by itself could be a row, so where keywords cannot give the names, the frames go in one list."""
    nodes, options = split_options(node, scope, ".id")
    entries = [(name, argument(each, scope)) for name, each in nodes]
    kind = _kind_of_bound(entries, keeps_names=True)
    result = gathering_call(node, entries, options, kind)
    if any(name for name, _ in entries[: len(result.positional)]):
        named = Mapped(tuple((name or str(place), value) for place, (name, value) in enumerate(entries, 1)))
        return gathering_call(node, [("", named)], options, kind)
    return result


@translates(bind_cols)
def _bind_cols(node: Call, scope: Scope) -> Value:
    nodes, options = split_options(node, scope, ".name_repair")
    entries = [(name, argument(each, scope)) for name, each in nodes]
    kind = replace(_kind_of_bound(entries, keeps_names=False), may_repeat_names=bool(options))
    with_names = [name for name, value in entries if name and value.kind.shape == "named vector"]
    kind = replace(kind, entries=dict.fromkeys(with_names, Kind(values_differ=LOST_NAMES)))
    return gathering_call(node, entries, options, kind)


@translates(expand_grid)
@translates(crossing)
def _grid(node: Call, scope: Scope) -> Value:
    """R names a vector by the text of its argument."""
    entries: Entries = []
    for name, each in split_options(node, scope, "")[0]:
        if name.startswith("."):
            raise Unportable(f"statclf's {node.function} has no argument {name}")
        value = argument(each, scope)
        if not name and not value.kind.is_frame and each != DOTS and can_deparse(each):
            name, value = _named_by_text(each, value)
        entries.append((name, value))
    are_named = all(name and value.kind.is_vector for name, value in entries)
    columns = {name: Kind(mode=value.kind.mode) for name, value in entries} if are_named else {}
    return gathering_call(node, entries, [], replace(TIBBLE, entries=columns, has_no_other_entry=are_named))


@r_translation("dplyr::join_by")
def _join_by(node: Call, scope: Scope) -> Value:
    pairs = []
    for _, each in node.arguments:
        match bare(each):
            case Chain(ours, (("==", theirs),)):
                pairs.append((_key_name(ours), _key_name(theirs)))
            case other:
                pairs.append((_key_name(other), _key_name(other)))
    if any(ours != theirs for ours, theirs in pairs):
        return Mapped(tuple((ours, literal(theirs)) for ours, theirs in pairs))
    return literal(pairs[0][0]) if len(pairs) == 1 else Listed(tuple(literal(name) for name, _ in pairs))


def _key_name(node: Expression) -> str:
    match bare(node):
        case Name(name) | Constant(str() as name):
            return name
    raise Unportable("join_by is ported only for the names of columns, and for == between two")


@translates(union)
@translates(intersect)
@translates(setdiff)
def _set_operation(node: Call, scope: Scope) -> Value:
    """dplyr leaves vectors to base R."""
    first = node.arguments[0][1] if node.arguments else DOTS
    if first != DOTS and scope.early(first).shape not in ("frame", "absent", "any"):
        node = replace(node, record=RECORDS[f"base::{node.meaning.partition('::')[2]}"])
    return LibraryCall(node, scope).value()

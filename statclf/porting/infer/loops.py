"""Loops: what they count over, and the kinds that their variables settle to."""

import functools
import math
from dataclasses import replace

from statclf.porting.infer.operators import as_int, condition, shifted
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import generalised
from statclf.porting.infer.statements import Statements, block, either, infer_statement, start_from_outside, tied
from statclf.porting.needs import Need
from statclf.porting.syntax import (
    Call,
    Unportable,
    assigned_names,
    bare,
    call,
    may_draw,
    own_parts,
    read_before_assigned,
)
from statclf.porting.typed import Assign, Loop, Step, Value, invoke, literal
from statclf.rlang.kinds import COUNT, LARGEST_COUNT, LIST, NUMBERS, UNKNOWN, Kind, Symbol, new_symbol
from statclf.rlang.results import entry_kind
from statclf.rlang.tree import (
    Assignment,
    Chain,
    Expression,
    For,
    Jump,
    Name,
    Subscript,
    While,
    children,
    names_in,
)

# A loop is inferred again until the kinds of its variables settle. Deeper ones assume nothing, to bound that work.
_DEEPEST_STUDIED = 3
_MOST_TURNS = 5
_DEEPEST_LOOP = 18  # Python refuses more than 20 blocks within one another.


@infer_statement.register(For)
@infer_statement.register(While)
def _loop(node: For | While, scope: Scope) -> Statements:
    if len(scope.jumps) >= _DEEPEST_LOOP:
        raise Unportable(f"it has more than {_DEEPEST_LOOP} loops within one another")
    start = start_from_outside(read_before_assigned(node), scope)
    if isinstance(node, While):
        return [*start, _settled(node, None, scope)]
    values, length = _sequence(node, scope)
    entry = dict(scope.kinds)
    loop = _settled(node, values, scope)
    if length is not None and (blanks := _blanks(node, length, entry, scope)):
        scope.kinds = entry
        start += [
            Step((Assign(scope.assign(name, blank.kind), blank),), "at the length that the loop fills")
            for name, blank in blanks.items()
        ]
        loop = _settled(node, values, scope)
    return [*start, loop]


def _settled(node: For | While, values: Value | None, scope: Scope) -> Loop:
    """`values` has the kind of each value that the loop's variable takes."""
    changed = set(assigned_names(node))
    carried = read_before_assigned(node)  # from one turn to the next
    head = scope.kinds
    for turn in range(1, _MOST_TURNS + 1):
        is_last = turn == _MOST_TURNS or scope.script.open_loops >= _DEEPEST_STUDIED
        head |= dict.fromkeys(carried if is_last else (), UNKNOWN)
        scope.kinds = tied(head, changed)
        missed_draws = dict(scope.script.missed_draws)
        loop, ends = _turn(node, values, scope)
        following = functools.reduce(either, ends, head)
        following |= {name: _widened(head[name], following[name]) for name in changed & head.keys()}
        is_settled = all(following.get(name) == head.get(name) for name in carried)
        is_settled &= scope.script.missed_draws.items() <= missed_draws.items()
        head = following
        if is_last or is_settled:
            break
    scope.kinds = tied(head, changed)
    return loop


def _turn(node: For | While, values: Value | None, scope: Scope) -> tuple[Loop, list[dict[str, Kind]]]:
    """The loop, and the kinds at each place where a turn may end."""
    variable = None
    if isinstance(node, While):
        hoisted = len(scope.effects.before)
        source = condition(node.condition, scope)
        if len(scope.effects.before) > hoisted:
            raise Unportable("the condition of this loop needs statements of its own")
    else:
        assert values is not None
        source = values.of_kind(Kind("array"))
        variable = scope.assign(node.variable, values.kind)
    scope.jumps.append([dict(scope.kinds)] if isinstance(node, While) else [])
    scope.script.open_loops += 1
    try:
        body = block(node.body, scope)
    finally:
        scope.script.open_loops -= 1
    return Loop(variable, source, body), [*scope.jumps.pop(), scope.kinds]


def _widened(old: Kind, new: Kind) -> Kind:
    """A bound that moves in one turn may move in each."""
    low = new.low if new.low == old.low else generalised(new).low
    entries = {name: _widened(old.entries.get(name, kind), kind) for name, kind in new.entries.items()}
    return replace(new, low=low, high=new.high if new.high == old.high else math.inf, entries=entries)


def _sequence(node: For, scope: Scope) -> tuple[Value, Value | None]:
    """What to loop over; and if it counts from 1 to a number that may be computed twice, that number."""
    first: Value = literal(1)
    match bare(node.values):
        case Chain(start, ((":", end),)) if scope.is_plain:
            first = scope.infer(start)
            last = scope.infer(end)
            values = _counting(first, last, Need.POSITION in scope.need(node))
        case Call("base::seq_along", ((None, end),)) if scope.is_plain:
            last = scope.infer(call("base::length", end))
            values = _range(first, last)
        case Call("base::seq_len", ((None, end),)) if scope.is_plain and scope.early(end).shape == "scalar":
            values = _range(first, last := scope.infer(end))
        case _:
            values = scope.infer(node.values)
            kind = values.kind
            is_plain = kind.shape in ("array", "column") and (kind.has_all("number") or kind.has_all("text"))
            values = values if is_plain and scope.is_plain else invoke("values_of", values)
            # A loop visits a factor's labels.
            return values.of_kind(UNKNOWN if kind.mode == "factor" else entry_kind(kind)), None
    counts_from_one = first.kind.value == 1 and values.kind.storage == "int" and values.kind.low == 1
    is_certain = counts_from_one and (last.kind.low >= 1 or isinstance(bare(node.values), Chain))
    limit = values.kind.at_most or last.kind.count
    length = as_int(last).of_kind(replace(COUNT, value=limit))
    return values, length if is_certain and not may_draw(end) else None


def _counter(first: Kind, last: Kind) -> Kind:
    end = new_symbol() if last.count is None else last.count
    return replace(
        COUNT, low=first.low, high=min(last.high, LARGEST_COUNT), at_most=end if isinstance(end, Symbol) else None
    )


def _range(first: Value, last: Value) -> Value:
    return invoke("range", as_int(first), shifted(last, 1), kind=_counter(first.kind, last.kind))


def _counting(first: Value, last: Value, is_subscript: bool) -> Value:
    """R counts down where the end is below the start, and Python's range would be empty."""
    start = first.kind
    end = last.kind
    is_whole = start.shape == "scalar" and start.is_whole
    if is_whole and end.shape == "scalar" and start.high <= end.low and end.low >= 0:
        return _range(first, last)
    if is_whole and end.shape == "scalar" and end.storage == "int" and end.high <= start.low:
        return invoke("range", as_int(first), shifted(last, -1), literal(-1), kind=_counter(end, start))
    if is_whole and is_subscript and start.low == start.high and start.low in (1, 2):
        return invoke("counting", first, last, kind=_counter(start, end))
    kind = Kind("scalar", "number", True, "float", start.is_whole, min(start.low, end.low), max(start.high, end.high))
    return invoke("seq", first, last, kind=kind)


def _blanks(node: For, length: Value, entry: dict[str, Kind], scope: Scope) -> dict[str, Value]:
    """A vector that starts empty, and gets its next value in each turn, is better made whole beforehand."""
    assigned = assigned_names(node.body)
    # After an error that is caught, the script would see the values that were never filled in.
    if not scope.script.outline.called.isdisjoint(("try", "tryCatch")):
        return {}
    if node.variable in assigned or any(isinstance(part, Jump) for part in own_parts(node.body)):
        return {}
    blanks = {}
    statements = [each.expression for each in node.body.statements]
    for place, statement in enumerate(statements):
        match statement:
            case Assignment(Name(name), Call(verb, ((_, Name(whole)), (_, Name(at)), (_, value)))):
                is_next = verb in ("base::[<-", "base::[[<-") and (whole, at) == (name, node.variable)
                if not (is_next and name in entry and assigned.count(name) == 1):
                    continue
                # The script must not be able to see the values that are not there yet.
                is_read = any(name in names_in(each) for each in (node.values, *statements[:place], value))
                is_read |= not all(_reads_only_at(each, name, at) for each in statements[place + 1 :])
                if not is_read and name not in scope.script.outline.read_in_functions:
                    stored = scope.stored.get(id(value), UNKNOWN)
                    blanks[name] = _blank(entry[name], stored, length, is_entry=verb == "base::[[<-")
    return {name: blank for name, blank in blanks.items() if blank is not None}


def _reads_only_at(node: Expression, name: str, position: str) -> bool:
    match node:
        case Subscript(Name(whole), ((None, Name(at)),)) if (whole, at) == (name, position):
            return True
        case Name(other):
            return other != name
    return all(_reads_only_at(child, name, position) for child in children(node))


def _blank(old: Kind, value: Kind, length: Value, *, is_entry: bool) -> Value | None:
    size = length.kind.count
    if is_entry and (old.shape == "null" or old.shape == "list" and old.size == 0):
        is_never_null = value.shape not in ("any", "null", "absent")
        return invoke("vector", literal("list"), length, kind=replace(LIST, size=size)) if is_never_null else None
    is_empty = old.shape in ("null", "scalar") or old.shape == "array" and old.size in (0, 1)
    is_blank = old.shape == "array" and old.mode == "missing" and old.size == size and value.mode != "number"
    keeps_mode = old.shape == "null" or old.mode in ("missing", "logical" if old.size == 0 else "", value.mode)
    if not ((is_empty or is_blank) and keeps_mode and value.shape == "scalar"):
        return None
    if value.mode == "number":
        return invoke("numeric", length, kind=replace(NUMBERS, size=size, is_complete=True))
    if not (value.has_all("logical") or value.has_all("text")):
        return None
    mode = literal("logical" if value.mode == "logical" else "character")
    return invoke("vector", mode, length, kind=Kind("array", value.mode, True, size=size))

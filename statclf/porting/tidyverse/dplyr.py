"""dplyr's verbs as pandas' own methods, where those do the same; and the functions that read the group at hand."""

import functools
from collections.abc import Iterator
from dataclasses import replace

from statclf.packages.dplyr.across import ACROSS, across, c_across, if_all, if_any, pick
from statclf.packages.dplyr.columns import pull, select
from statclf.packages.dplyr.mutating import mutate
from statclf.packages.dplyr.selection import SELECTION
from statclf.packages.dplyr.summaries import reframe, summarise
from statclf.porting.infer.calls import Translation, r_translation, translates
from statclf.porting.infer.functions import applied
from statclf.porting.infer.matching import matched
from statclf.porting.infer.operators import as_double, function_of
from statclf.porting.infer.replacements import as_column
from statclf.porting.infer.scope import WITH_SUMMARIES, Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.needs import Need
from statclf.porting.pipes import DOT
from statclf.porting.shorthand import function_of_shorthand, rewrites
from statclf.porting.syntax import DOTS, Call, Unportable, as_block, call, rebuilt
from statclf.porting.tidyverse.masks import among_columns, current_rows, row_count
from statclf.porting.tidyverse.selections import known_choice, selector, selectors, tidy_call
from statclf.porting.tidyverse.verbs import FrameCall, functions_value
from statclf.porting.typed import (
    Apply,
    Attribute,
    Function,
    Imported,
    Item,
    Listed,
    Literal,
    Return,
    Slice,
    Value,
    Variable,
    every_node,
    inner_nodes,
    literal,
)
from statclf.rlang.kinds import FRAME, UNKNOWN, Kind, Labels
from statclf.rlang.records import parameter_for
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, Constant, Definition, Expression, Unary, names_in


@r_translation("dplyr::n")
def _group_size(node: Call, scope: Scope) -> Value:
    return row_count(scope, "n")


@r_translation("MASS::select")
def _select_of_mass(node: Call, scope: Scope) -> Value:
    """It takes one ridge regression, so a call that was meant for dplyr's stops in R too."""
    if len(node.arguments) < 2:
        raise Unportable("statclf has no function MASS::select")
    reason = "select is MASS's here, since MASS was loaded after dplyr, and R stops too. Write dplyr::select."
    return scope.infer(call("base::stop", Constant(reason)))


# mutate, select and pull


@translates(mutate)
def _mutate(node: Call, scope: Scope) -> Value:
    verb = FrameCall(node, scope)
    result = verb.value()
    if (keep := verb.given["_keep"].text) in ("used", "unused"):
        used = _used_columns([value for _, value in verb.dots], verb.frame)
        kept = used if keep == "used" else Listed((tidy_call("without", used, kind=SELECTION),))
        return replace(result, named=tuple((key, kept if key == "_keep" else each) for key, each in result.named))
    if not _is_plain(verb) or len(result.positional) > 1 or not result.named:
        return result
    if not all(_is_paired_by_pandas(value, verb.frame) for _, value in result.named):
        return result
    columns = tuple((name, as_double(value)) for name, value in result.named)
    return Apply(Attribute(verb.data, "assign"), (), columns, is_step=True, kind=result.kind)


def _is_plain(verb: FrameCall) -> bool:
    """Whether the verb has a frame with no groups, and no argument but its dots."""
    kind = verb.data.kind
    return verb.scope.is_plain and kind.is_frame and not (kind.may_repeat_names or verb.is_grouped or verb.values)


def _is_paired_by_pandas(value: Value, frame: Kind) -> bool:
    match value:
        case Function(((rows, _),), (Return(Value() as computed),)):
            return as_column(computed, rows.kind) is computed and computed.kind.shape != "rows"
        case Imported("len" | "row_number"):
            return True
    return value.kind.shape != "function" and (value.kind.shape == "scalar" or as_column(value, frame) is value)


def _used_columns(values: list[Value], frame: Kind) -> Value:
    """A function cannot be asked which columns it reads, so the port lists them."""
    names = {name for value in values for name in _columns_read(value)}
    listed = Listed(tuple(map(literal, sorted(names))))
    return listed if names <= frame.entries.keys() else Listed((tidy_call("any_of", listed, kind=SELECTION),))


def _columns_read(value: Value) -> Iterator[str]:
    rows = value.parameters[0][0] if isinstance(value, Function) else None
    for node in (value, *every_node(value)):
        match node:
            case Item(target, (Literal(str() as name),)) | Apply(Attribute(target, "get"), (Literal(str() as name), _)):
                yield from [name] if target is rows else []
            case Apply(Imported("len")) | Function():
                pass
            case Apply() | Item() if node.kind.r_class == ACROSS.r_class or any(
                each is rows for each in inner_nodes(node)
            ):
                raise Unportable(".keep is ported only where the columns that are used are written out")


@translates(select)
def _select(node: Call, scope: Scope) -> Value:
    verb = FrameCall(node, scope)
    result = verb.value()
    chosen = result.positional[1:]
    if not _is_plain(verb) or result.named or not chosen:
        return result
    if _are_distinct_names(chosen):
        if node.is_piped:
            return Item(Attribute(verb.data, "loc"), (Slice(), Listed(chosen)), is_step=True, kind=result.kind)
        return Item(verb.data, (Listed(chosen),), kind=result.kind)
    removals = [each for each in chosen if isinstance(each, Apply) and getattr(each.function, "name", "") == "without"]
    removed = tuple(name for each in removals for name in each.positional)
    if len(removals) < len(chosen) or not _are_distinct_names(removed):
        return result
    names = {each.kind.text for each in removed}
    entries = {name: kind for name, kind in verb.frame.entries.items() if name not in names}
    columns = (("columns", removed[0] if len(removed) == 1 else Listed(removed)),)
    return Apply(Attribute(verb.data, "drop"), (), columns, is_step=True, kind=replace(verb.frame, entries=entries))


def _are_distinct_names(values: tuple[Value, ...]) -> bool:
    names = {each.value for each in values if isinstance(each, Literal) and isinstance(each.value, str)}
    return 0 < len(names) == len(values)


@translates(pull)
def _pull(node: Call, scope: Scope) -> Value:
    verb = FrameCall(node, scope)
    result = verb.value()
    is_plain = scope.is_plain and verb.data.kind.is_frame and not verb.data.kind.may_repeat_names
    is_chained = isinstance(verb.data, Apply | Item) and verb.data.is_step
    if is_chained or not is_plain or verb.values.keys() != {"var"} or not _are_distinct_names((verb.values["var"],)):
        return result
    return Item(verb.data, (verb.values["var"],), kind=result.kind)


@around("utils::head")
def _head(node: Call, scope: Scope, usual: Translation) -> Value:
    """pandas' own method differs only in how it holds the row labels, which printing doesn't show."""
    result = usual(node, scope)
    if not (node.is_piped and scope.is_plain and scope.effects.unused is node and isinstance(result, Apply)):
        return result
    arguments = [*result.positional, *(each for _, each in result.named), literal(6)]
    frame, count = arguments[:2]
    is_count = isinstance(count, Literal) and isinstance(count.value, int) and count.value > 0
    if frame.kind.shape != "frame" or not is_count or len(result.positional) + len(result.named) > 2:
        return result
    return Apply(Attribute(frame, "head"), (count,), is_step=True, kind=result.kind)


# summarise


class _Summaries(FrameCall):
    """A later expression finds each earlier summary as it is, mostly one value, and not as a column."""

    def __init__(self, node: Call, scope: Scope) -> None:
        super().__init__(node, scope)
        self.made: dict[str, Kind] = {}
        self.has_unknown_names = False

    def with_column(self, frame: Kind, name: str, value: Kind) -> Kind:
        self.made[name] = value.values("scalar" if value.shape == "scalar" and value.is_complete else "vector")
        return super().with_column(frame, name, value)

    def with_unnamed_columns(self, frame: Kind, value: Kind) -> Kind:
        self.has_unknown_names |= not isinstance(value.value, tuple)
        return super().with_unnamed_columns(frame, value)

    def expression(self, node: Expression, frame: Kind) -> Value:
        rows = self.rows(frame)
        if self.has_unknown_names or names_in(node) & self.made.keys():
            columns = {name: UNKNOWN if self.has_unknown_names else rows.tied().column(name) for name in rows.entries}
            entries = {name: replace(kind, rows=None) for name, kind in columns.items()} | self.made
            rows = replace(rows, r_class=WITH_SUMMARIES, entries=entries, labels=Labels.NUMBERS)
        return among_columns(node, rows, self.scope, Need.GAPS | self.type_need)


@translates(summarise)
@translates(reframe)
def _summarise(node: Call, scope: Scope) -> Value:
    return _Summaries(node, scope).value()


# across and its kin


def _of_rows(value: Value, kind: Kind, scope: Scope, name: str) -> Value:
    """Each of them gives a function of the rows. Where a verb is given just that call, it gets the function."""
    return Apply(value, (current_rows(scope, name),), kind=kind)


@translates(across)
@translates(if_any)
@translates(if_all)
@translates(c_across)
def _across(node: Call, scope: Scope) -> Value:
    name = node.meaning.partition("::")[2]
    frame = current_rows(scope, name).kind
    leading = ["cols"] if name == "c_across" else [".cols", ".fns"]
    values: dict[str, Value] = {}
    more: list[Value] = []
    further: list[tuple[str | Variable, Value]] = []
    arguments = matched(name, node.arguments, leading, leading, [".names", ".unpack"])
    chosen = None
    for parameter, given_name, each in sorted(arguments, key=lambda argument: argument.parameter != leading[0]):
        if parameter == ".unpack" or each == DOTS or (name != "across" and parameter not in leading):
            raise Unportable(f"statclf's {name} has no argument {given_name or 'in that place'}")
        if parameter == leading[0]:
            values["_cols"] = selector(each, frame, scope)
            chosen = known_choice(values["_cols"], frame) if frame.groups == () else None
        elif parameter == ".fns":
            values["_fns"] = functions_value(each, scope, [_kind_of_each(frame, chosen)])
        elif given_name:
            further.append((parameter_for(given_name), scope.infer(each)))
        else:
            more.append(scope.infer(each))
    positional = [values.get("_cols", literal(None)), *([values["_fns"]] if "_fns" in values else []), *more]
    function = applied(function_of(node.record), positional, further)
    if name != "across":
        kind = node.record.kind(Given())
        return _of_rows(function.of_kind(kind), kind.entries["value"], scope, name)
    each_function = values.get("_fns", Value(kind=Kind("function")))
    keeps_names = each_function.kind.shape == "function" and "_names" not in dict(further)
    names = tuple(chosen) if chosen is not None and keeps_names else None
    kind = replace(ACROSS, value=names, has_no_other_entry=keeps_names, entries=each_function.kind.entries)
    return _of_rows(function.of_kind(kind), replace(FRAME, labels=Labels.POSITIONS), scope, name)


def _kind_of_each(frame: Kind, chosen: dict[str, str] | None) -> Kind:
    """Of the vector that a function gets for each column."""
    kinds = [frame.entries.get(name, UNKNOWN).values() for name in (chosen or {}).values()] or [UNKNOWN]
    return replace(functools.reduce(Kind.joined, kinds), shape="vector", labels=Labels.NONE)


@translates(pick)
def _pick(node: Call, scope: Scope) -> Value:
    frame = current_rows(scope, "pick").kind
    function = tidy_call(
        "pick", *selectors(node.arguments, frame, scope), kind=replace(ACROSS, has_no_other_entry=True)
    )
    return _of_rows(function, replace(FRAME, labels=Labels.POSITIONS), scope, "pick")


# Functions of a whole group


@r_translation("dplyr::cur_data")
def _current_data(node: Call, scope: Scope) -> Value:
    return scope.infer(call("dplyr::pick", call("dplyr::everything")))


@rewrites("dplyr::group_map", "dplyr::group_modify")
def _with_rows_and_keys(node: Call) -> Expression:
    return rebuilt(node, lambda each: function_of_shorthand(each.operand, 2) if isinstance(each, Unary) else each)


@rewrites("dplyr::do")
def _do(node: Call) -> Expression:
    match node.arguments:
        case (data, (None, body)):
            return replace(node, arguments=(data, (None, Definition(((DOT.name, EMPTY),), as_block(body)))))
    raise Unportable("do with named arguments makes columns of lists, which frames lack here")

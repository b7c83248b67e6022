"""Calls that gather their arguments, whose order and names then matter: `c`, `list`, `cbind`, `data.frame`, `table`."""

from dataclasses import replace

from statclf.base.binding import FRAME_OPTIONS, cbind, rbind
from statclf.base.factors import as_factor, factor
from statclf.base.frames import as_data_frame, data_frame
from statclf.base.lists import list_
from statclf.base.tables import table
from statclf.base.vectors import c, joins_like_r
from statclf.inputs.names import valid_names
from statclf.porting.infer import function_names, lost_classes  # noqa: F401  (They record translations.)
from statclf.porting.infer.calls import LibraryCall, Translation, paired_by_position, translates
from statclf.porting.infer.functions import applied, argument
from statclf.porting.infer.indices import is_recycled
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.script import ScriptFunction
from statclf.porting.infer.wrapping import around
from statclf.porting.needs import EXACT, Need
from statclf.porting.syntax import DOTS, Call, Unportable, can_deparse
from statclf.porting.typed import (
    Apply,
    Attribute,
    Dots,
    Imported,
    Item,
    Listed,
    Operation,
    Value,
    Variable,
    invoke,
    literal,
)
from statclf.rlang.deparser import plain_name
from statclf.rlang.kinds import FRAME, MATRIX, NUMBERS, TABLE, UNKNOWN, Kind, Labels, Shuffled
from statclf.rlang.records import PUBLIC, parameter_for
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, Expression, Name, Piped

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
    # The outer call takes the result of an inner one for a frame, whose text it would not convert.
    inner = [option for option in options.items() if option[0] == "stringsAsFactors"]
    positional = [applied(callee, [], [(name, value), *inner]) if name else value for name, value in entries[:first]]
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
    is_list = node.meaning == "base::list"
    values, options = _split(node, scope, "" if is_list else "recursive use.names")
    entries = [(name, argument(each, scope)) for name, each in values]
    given = Given((name or f"..{place}", value.kind) for place, (name, value) in enumerate(entries, 1))
    kind = node.record.kind(given) if len(given) == len(entries) and not options else UNKNOWN
    if not is_list:
        kinds = [UNKNOWN, UNKNOWN] if any(isinstance(value, Dots) for _, value in entries) else given.values()
        if len(kinds) > 1 and joins_like_r(Given((str(at), each) for at, each in enumerate(kinds))):
            options["like_r"] = literal(True)
    if is_list and any(isinstance(value, Dots) for _, value in entries):
        kind = Kind("list")
    return replace(_in_order("list_" if is_list else "c", entries, options), kind=kind, shares_memory=is_list)


def _may_be_held(value: Value) -> bool:
    """Whether a variable may hold this very value, so that Python would find a name for it where R has none."""
    match value:
        case Apply():
            return value.shares_memory
        case Item(target):
            return target.kind.shape == "list"
        case Operation(symbol):
            return symbol in (":=", "if")
    return isinstance(value, Variable | Attribute)


def _is_shuffled(entries: list[Entry]) -> bool:
    """Whether two may have the same row labels in different orders."""
    tokens = {value.kind.rows for _, value in entries if value.kind.shape in ("frame", "column", "named vector")}
    return len(tokens) > 1 and any(isinstance(each, Shuffled) for each in tokens)


def _binds_alike(entries: list[Entry]) -> bool:
    """Whether `cbind` does here what R's does, with no `like_r`."""
    kinds = [value.kind for _, value in entries]
    sizes = [kind.size for kind in kinds if kind.shape != "scalar"]
    if not any(kind.is_frame for kind in kinds):
        are_numbers = all(kind.is_numeric and (kind.shape in ("scalar", "array") or kind.is_matrix) for kind in kinds)
        # Python's cbind makes floats of integers.
        are_numbers &= any(kind.storage == "float" or kind.shape == "scalar" for kind in kinds)
        is_named = any(not name and _may_be_held(value) and value.kind.is_vector for name, value in entries)
        return (
            bool(kinds)
            and are_numbers
            and not is_named
            and (len(sizes) < 2 or None not in sizes and len(set(sizes)) == 1)
        )
    frame = next(kind for kind in kinds if kind.is_frame)
    are_plain = all(
        value.kind.is_frame and not name or name and value.kind.has_no_names and not is_recycled(value.kind, frame.size)
        for name, value in entries
    )
    # The rows take the first labels that there are, where R passes over 1, 2, 3…
    are_first = frame is kinds[0] and all(
        kind.labels <= max(frame.labels, Labels.AS_READ) for kind in kinds if kind.is_frame
    )
    return are_plain and are_first and not _is_shuffled(entries)


@translates(cbind)
@translates(rbind)
def _bound(node: Call, scope: Scope) -> Value:
    """R names a vector by the variable that holds it. Beside a frame, it names any vector by its text."""
    is_beside = node.meaning == "base::cbind"
    values, options = _split(node, scope, "deparse.level")
    entries = [(name, argument(each, scope)) for name, each in values]
    kinds = [value.kind for _, value in entries]
    has_frame = any(kind.is_frame for kind in kinds)
    may_have_frame = has_frame or any(kind.shape in ("any", "result") for kind in kinds)
    texts = []
    for (name, each), kind in zip(values, kinds, strict=True):
        is_text_used = isinstance(each, Name | Piped) or "deparse_level" in options or is_beside and may_have_frame
        may_be_line = not (
            kind.is_frame or kind.shape == "null" or kind.is_matrix and not (is_beside and may_have_frame)
        )
        is_named = not name and may_be_line and is_text_used and (is_beside or not has_frame)
        texts.append(plain_name(each) if is_named and each != DOTS and can_deparse(each) else "")
    keywords = [name or text for (name, _), text in zip(values, texts, strict=True)]
    named = [keyword for keyword in keywords if keyword]
    are_keywords_alike = not options and (is_beside or not may_have_frame)
    are_keywords_alike &= all(
        not text or kind.is_vector and isinstance(each, Name)
        for text, kind, (_, each) in zip(texts, kinds, values, strict=True)
    )
    are_last = keywords[len(keywords) - len(named) :] == named and len(set(named)) == len(named)
    arguments = [(keyword or None, value) for keyword, (_, value) in zip(keywords, entries, strict=True)]
    kind = _kind_of_bound(arguments if are_keywords_alike else entries, is_beside=is_beside)
    if are_last and (are_keywords_alike or not any(texts)) or any(each == DOTS for _, each in values):
        lengths = {kind.size for kind in kinds if kind.is_vector and isinstance(kind.size, int) and kind.size}
        is_by_position = any(max(lengths) % each for each in lengths) or _has_loose_row(kinds)
        if not _binds_alike(arguments) if is_beside else is_by_position:
            options["like_r"] = literal(True)
        elif not has_frame and any(
            not name and _may_be_held(value) and not value.kind.is_matrix for name, value in arguments
        ):
            options.setdefault("deparse_level", literal(0))
        return _in_order("cbind" if is_beside else "rbind", arguments, options).of_kind(kind)
    written = [f"{name}=" if name else text for (name, _), text in zip(values, texts, strict=True)]
    if not is_beside and _has_loose_row(kinds):
        options["like_r"] = literal(True)
    options["arg_names"] = Listed(tuple(map(literal, written)))
    return _in_order("cbind" if is_beside else "rbind", [(None, value) for _, value in entries], options).of_kind(kind)


def _has_loose_row(kinds: list[Kind]) -> bool:
    """Whether `rbind` gets a list, or a vector beside a frame that may have a factor."""
    frames = (kind for kind in kinds if kind.is_frame)
    may_have_factor = any(
        not frame.has_no_other_entry or any(each.mode in ("factor", "any") for each in frame.entries.values())
        for frame in frames
    )
    return any(kind.shape == "list" or kind.is_vector and may_have_factor for kind in kinds)


def _kind_of_bound(entries: list[Entry], *, is_beside: bool) -> Kind:
    kinds = [value.kind for _, value in entries]
    first_frame = next((kind for kind in kinds if kind.is_frame), None)
    if first_frame is None:
        if not kinds or not all(kind.is_vector or kind.is_matrix for kind in kinds):
            return UNKNOWN
        if len(kinds) < 2 or not all(kind.is_numeric for kind in kinds):
            return MATRIX
        has_names = any(name and value.kind.is_vector for name, value in entries)
        return Kind("named matrix" if is_beside and has_names else "matrix", "number")
    entries = [(name, value) for name, value in entries if name not in FRAME_OPTIONS]
    if is_beside:
        kind = _side_by_side(entries, is_checked=False)
        return kind if len(entries) == len(kinds) else replace(FRAME, may_repeat_names=kind.may_repeat_names)
    is_numbered = all(name is None and value.kind.labels <= Labels.AS_READ for name, value in entries)
    sizes = [
        value.kind.size for _, value in entries if value.kind.shape == "frame" and isinstance(value.kind.size, int)
    ]
    return Kind(
        "frame",
        size=sum(sizes) if len(sizes) == len(entries) else None,
        labels=Labels.AS_READ if is_numbered else Labels.ANY,
        entries=dict.fromkeys(first_frame.entries if first_frame.least_size else (), UNKNOWN),
        may_repeat_names=first_frame.may_repeat_names,
    )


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
    sizes = {kind.size for kind in kinds} if kinds or not entries else {1}
    # The first argument with row labels or names gives the rows theirs.
    labelled = [kind for kind in kinds if not (kind.has_no_names or kind.shape == "plain matrix")]
    labelled = [kind for kind in labelled if kind.mode != "factor" or kind.shape == "named vector"]
    return Kind(
        "frame",
        size=sizes.pop() if len(sizes) == 1 else None,
        labels=max([Labels.POSITIONS, *(kind.labels for kind in labelled)]),
        entries=known if are_all_known else dict.fromkeys(known, UNKNOWN),
        has_no_other_entry=are_all_known and not may_repeat,
        may_repeat_names=may_repeat,
    )


@translates(data_frame)
def _data_frame(node: Call, scope: Scope) -> Value:
    """R names a vector by the text of its argument."""
    values, options = _split(node, scope, "row.names check.rows check.names fix.empty.names stringsAsFactors")
    if options.pop("fix_empty_names", literal(True)).kind.value is not True:
        raise Unportable("statclf's data_frame gives each column a name, so it has no fix.empty.names")
    entries: list[Entry] = []
    for name, each in values:
        value = argument(each, scope)
        is_kept_as_is = isinstance(each, Call) and each.meaning == "base::I" and value.kind.mode in ("text", "any")
        if is_kept_as_is and options.get("stringsAsFactors", literal(False)).kind.value is not False:
            raise Unportable("I() is not ported with stringsAsFactors, so call factor on the columns that need it")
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
        given_names = [name for name, _ in entries if name]
        kind = replace(FRAME, labels=kind.labels, may_repeat_names=len(set(given_names)) < len(given_names))
    if "row_names" in options:
        kind = replace(kind, labels=Labels.ANY, entries=dict.fromkeys(kind.entries, UNKNOWN))
    if _is_shuffled(entries):
        options["like_r"] = literal(True)
    return _in_order("data_frame", entries, options).of_kind(kind)


@translates(as_data_frame)
def _as_data_frame(node: Call, scope: Scope) -> Value:
    """R names the column of a vector by the text of the argument."""
    binding = LibraryCall(node, scope)
    x = binding.node("x")
    if x is not None and x != DOTS and can_deparse(x) and binding.node("nm") is None:
        kind = scope.early(x)
        if kind.is_vector or kind.shape == "any" and not (isinstance(x, Name) and x.name.isidentifier()):
            binding.extra["nm"] = literal(plain_name(x))
    return binding.value()


@around("base::do.call")
def _do_call(node: Call, scope: Scope, usual: Translation) -> Value:
    """R prints the result only if it would print that of the function itself."""
    result = usual(node, scope)
    assert isinstance(result, Apply)
    function = result.positional[0] if result.positional else dict(result.named).get("what", Value())
    if isinstance(function.kind.value, ScriptFunction):
        return replace(result, shown=function.kind.value.shown)
    is_invisible = isinstance(function, Imported) and function.name in ("printed", "cat", "message")
    return replace(result, shown="no") if is_invisible else result


@around("stats::aggregate")
def _aggregate(node: Call, scope: Scope, usual: Translation) -> Value:
    """Where `FUN` gives several values, only `dollar` finds them under the one name that they have in R."""
    result = usual(node, scope)
    assert isinstance(result, Apply)
    arguments = (*result.positional, *dict(result.named).values())
    function = next((each for each in arguments if each.kind.shape == "function"), Value())
    value = function.kind.entries.get("value", UNKNOWN)
    gives_several = value.is_vector and value.shape != "scalar"
    if isinstance(function, Imported) and function.name in PUBLIC:
        gives_several = PUBLIC[function.name].kind(Given({"..1": NUMBERS, "x": NUMBERS})).shape != "scalar"
    return result.of_kind(replace(result.kind, may_repeat_names=gives_several))


@translates(factor)
@translates(as_factor)
def _factor(node: Call, scope: Scope) -> Value:
    """A factor keeps the names of its values. Elsewhere they could not be told from a column's row labels."""
    binding = LibraryCall(node, scope)
    x = binding.node("x")
    if x is not None and x != DOTS and Need.NAMES in scope.need(node):
        passes_names_on = isinstance(x, Call) and x.meaning in ("base::c", "base::ifelse", "base::sapply")
        if passes_names_on:
            scope.script.outline.needs.mark(x, EXACT)
        kind = scope.early(x)
        if kind.shape == "named vector" or passes_names_on and not kind.has_no_names:
            binding.extra["like_r"] = literal(True)
    has_names = bool(binding.extra)
    result = binding.value()
    return result.of_kind(replace(result.kind, shape="named vector")) if has_names else result


@translates(table)
def _table(node: Call, scope: Scope) -> Value:
    """R heads each way by its argument's name, or by the variable that is passed."""
    values, options = _split(node, scope, "exclude useNA dnn deparse.level")
    level = options.pop("deparse_level", literal(1)).kind.value
    if level not in (0, 1, 2):
        raise Unportable("deparse.level must be typed out as 0, 1 or 2")
    given = [argument(each, scope) for _, each in values]
    found = [invoke("as_vector", each) if each.kind.is_matrix else paired_by_position(each, given) for each in given]
    headings = [
        name
        or (plain_name(each) if can_deparse(each) and (level == 2 or level and isinstance(each, Name | Piped)) else "")
        for name, each in values
    ]
    if "dnn" in options and options["dnn"].kind.shape == "null":
        options["dnn"] = Listed(())
    if all(name for name, _ in values) and "dnn" not in options:
        return _in_order("table", list(zip(headings, found, strict=True)), options).of_kind(TABLE)
    is_one_frame = len(found) == 1 and found[0].kind.shape in ("frame", "list")
    if is_one_frame and headings[0] and isinstance(count := found[0].kind.size, int) and found[0].kind.shape == "list":
        options.setdefault("dnn", Listed(tuple(literal(f"{headings[0]}.{at + 1}") for at in range(count))))
    if not is_one_frame and not any(isinstance(each, Dots) for each in found):
        if any(headings):
            options.setdefault("dnn", Listed(tuple(map(literal, headings))))
        elif any(map(_may_be_held, found)) and "dnn" not in options:
            options["deparse_level"] = literal(0)
    return applied(Imported("table"), found, list(options.items())).of_kind(TABLE)

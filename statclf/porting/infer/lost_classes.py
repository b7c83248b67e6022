"""Where R loses the labels of a factor or the class of a date, and where a port has lost a column's being a matrix."""

from dataclasses import replace

from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.matrix_columns import DIFFERENCE, is_matrix_column
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call, bare
from statclf.porting.typed import Apply, Value, invoke
from statclf.rlang.kinds import FUNCTION, NUMERIC, Kind
from statclf.rlang.results import Given
from statclf.rlang.tree import EMPTY, Expression, Name, Subscript

_OF_TEXT = "as.character is.element match paste paste0 toupper tolower nchar sprintf trimws substr grep grepl sub gsub"
_GIVE_PLAIN_VALUES = "mean median sum sd var quantile length nrow ncol nchar class is.numeric is.factor is.character"
_OF_SHAPE = (
    "base::class base::dim base::nrow base::ncol base::is.matrix base::summary base::sapply base::lapply "
    "utils::str utils::head utils::tail"
)


def _may_hold_classes(node: Expression, kind: Kind) -> bool:
    """Whether it is a frame or a list, or seems to be a row, among whose entries may be a factor or a date."""
    if kind.shape in ("frame", "list"):
        are_plain = all(each.mode in ("number", "missing", "text", "logical") for each in kind.entries.values())
        return not (are_plain and kind.has_no_other_entry)
    is_row = isinstance(node, Subscript) and len(node.arguments) == 2 and node.arguments[1][1] == EMPTY
    return is_row and kind.shape == "any" and kind.mode == "any"


@around(*(f"base::{name}" for name in _OF_TEXT.split()))
def _with_entries_as_text(node: Call, scope: Scope, usual: Translation) -> Value:
    """R makes text of a list's entries without regard to their classes."""
    arguments = []
    for name, each in node.arguments:
        inner = bare(each)
        is_candidate = isinstance(inner, Name | Subscript | Call) and each not in (DOTS, EMPTY)
        if is_candidate and _may_hold_classes(inner, scope.early(each)):
            each = scope.node_for(invoke("unclassed", scope.infer(each)))
        arguments.append((name, each))
    # What is needed of a call's value is known only for the very node.
    is_same = all(new is old for (_, new), (_, old) in zip(arguments, node.arguments, strict=True))
    return usual(node if is_same else replace(node, arguments=tuple(arguments)), scope)


@around("base::sapply", "base::tapply")
def _of_plain_results(node: Call, scope: Scope, usual: Translation) -> Value:
    """The commonest functions to apply give no list, factor or date, and so need no `like_r` for those."""
    result = usual(node, scope)
    function = LibraryCall(node, scope).node("FUN")
    names = _GIVE_PLAIN_VALUES.split() + ([] if scope.script.outline.has_dates else ["min", "max", "range"])
    is_plain = isinstance(function, Name) and function.name in names and scope.variable(function.name) is None
    if not (is_plain and isinstance(result, Apply) and len(result.positional) > 1):
        return result
    x, index, *_ = result.positional
    given = Given(X=x.kind, INDEX=index.kind, FUN=replace(FUNCTION, entries={"value": NUMERIC}))
    if node.record.defaults(given):
        return result
    return replace(result, named=tuple(each for each in result.named if each[0] != "like_r"))


def _is_class(node: Expression) -> bool:
    return isinstance(node, Name) and node.name == "class"


@around(*_OF_SHAPE.split())
def _shows_shape(node: Call, scope: Scope, usual: Translation) -> Value:
    name = node.meaning.partition("::")[2]
    if not node.arguments or node.arguments[0][1] == DOTS:
        return usual(node, scope)
    x = scope.early(node.arguments[0][1])
    is_column = x.printout_differs == DIFFERENCE
    asks_each = name in ("sapply", "lapply") and any(_is_class(each) for _, each in node.arguments)
    has_column = (name in ("str", "summary") or asks_each) and any(map(is_matrix_column, x.entries.values()))
    result = usual(node, scope)
    if is_column and name in ("head", "tail", "summary") or has_column and name == "summary":
        return result.of_kind(replace(result.kind, printout_differs=DIFFERENCE))
    if has_column or is_column and name not in ("sapply", "lapply"):
        scope.effects.differences.append(DIFFERENCE)
    return result

"""Calls of base R that treat a tibble or a data.table in a way of their own."""

from dataclasses import replace

from statclf.base.tibbles import plain_frame
from statclf.porting.infer.calls import Translation
from statclf.porting.infer.scope import TABLE_HEADER, Scope
from statclf.porting.infer.subscripts import may_be_tibble
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import DOTS, Call
from statclf.porting.typed import Value, invoke
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.tree import EMPTY

_READR = {"read_csv", "read_csv2", "read_tsv", "read_delim", "read_table"}


def _first(node: Call, scope: Scope) -> Kind:
    first = node.arguments[0][1] if node.arguments else DOTS
    return UNKNOWN if first in (DOTS, EMPTY) else scope.early(first)


@around(
    "base::data.frame",
    "stats::aggregate",
    "utils::read.csv",
    "utils::read.csv2",
    "utils::read.table",
    "utils::read.delim",
    "utils::read.delim2",
)
def _never_tibble(node: Call, scope: Scope, usual: Translation) -> Value:
    result = usual(node, scope)
    return result.of_kind(plain_frame(result.kind)) if result.kind.shape == "frame" else result


@around("base::cbind", "base::rbind")
def _bound(node: Call, scope: Scope, usual: Translation) -> Value:
    """`rbind` has the class of its first frame with rows. `cbind` gives a plain frame unless the first has groups."""
    outline = scope.script.outline
    if not outline.has_tibbles or any(each in (DOTS, EMPTY) for _, each in node.arguments):
        return usual(node, scope)
    kinds = [scope.early(each) for _, each in node.arguments]
    if node.meaning == "base::cbind" and not outline.has_data_tables:
        is_plain = not (outline.has_groups and kinds and may_be_tibble(kinds[0], scope) and kinds[0].groups != ())
    else:
        is_plain = not any(may_be_tibble(kind, scope) for kind in kinds)
    return _never_tibble(node, scope, usual) if is_plain else usual(node, scope)


@around("base::transform")
def _transform(node: Call, scope: Scope, usual: Translation) -> Value:
    """R makes a plain frame of a tibble."""
    loses_marks = scope.script.outline.has_tibbles and may_be_tibble(_first(node, scope), scope)
    result = usual(node, scope)
    if loses_marks and scope.script.outline.has_data_tables:
        return invoke("not_tibble", result, kind=result.kind)
    return invoke("as_data_frame", result, kind=plain_frame(result.kind)) if loses_marks else result


@around("base::merge")
def _merge(node: Call, scope: Scope, usual: Translation) -> Value:
    """The result is a data.table if the first frame is."""
    result = usual(node, scope)
    return result.of_kind(replace(result.kind, may_be_tibble=True)) if scope.script.outline.has_data_tables else result


@around("base::class", "utils::str")
def _described(node: Call, scope: Scope, usual: Translation) -> Value:
    """R keeps more with some tibbles than their marks say."""
    outline = scope.script.outline
    if outline.has_data_tables and node.meaning == "utils::str" and may_be_tibble(_first(node, scope), scope):
        scope.effects.differences.append(TABLE_HEADER)
    if outline.has_tibbles and (x := _first(node, scope)).shape == "frame" and x.may_be_tibble:
        if x.groups and node.meaning == "utils::str":
            scope.effects.differences.append("R also lists the rows of each group.")
        elif not x.groups and not _READR.isdisjoint(outline.called):
            scope.effects.differences.append("a frame that comes straight from readr also has the class spec_tbl_df.")
    return usual(node, scope)

"""Dates in a port. Their differences are plain numbers, whose unit only the porter knows, and gives to printouts."""

from dataclasses import replace

from statclf.base.summaries import diff, max_, mean, median, min_, range_
from statclf.porting.infer.calls import LibraryCall, translates
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import DOTS, Call
from statclf.porting.typed import Value, invoke
from statclf.rlang.kinds import NUMERIC, Kind

_DATES = Kind("vector", "time")


@translates(mean)
@translates(median)
@translates(range_)
@translates(diff)
@translates(min_)
@translates(max_)
def _of_dates(node: Call, scope: Scope) -> Value:
    """All but `min` and `max` are given the dates' numbers."""
    if not scope.script.outline.has_dates or not node.arguments or node.arguments[0][1] == DOTS:
        return LibraryCall(node, scope).value()
    (name, first), *others = node.arguments
    if scope.early(first).mode != "time":
        return LibraryCall(node, scope).value()
    if node.meaning in ("base::min", "base::max"):
        return LibraryCall(node, scope).value().of_kind(_DATES)
    days = scope.node_for(invoke("as_numeric", scope.infer(first), kind=NUMERIC))
    result = LibraryCall(replace(node, arguments=((name, days), *others)), scope).value()
    if node.meaning == "base::diff":
        return result.of_kind(replace(NUMERIC, unit="days"))
    return invoke("as_Date", result, kind=_DATES)

"""Pictures that R prints the value of, where it is told not to draw."""

from dataclasses import replace

from statclf.plots.graphics.bars import barplot
from statclf.plots.graphics.boxes import boxplot
from statclf.plots.graphics.histogram import hist
from statclf.porting.chunk_options import truth_of
from statclf.porting.infer.calls import LibraryCall, translates
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import Call, Unportable
from statclf.porting.typed import Value
from statclf.rlang.tree import Constant


@translates(hist)
@translates(boxplot)
@translates(barplot)
def drawn_or_printed(node: Call, scope: Scope) -> Value:
    flag = dict(node.arguments).get("plot", Constant(True))
    is_drawn = truth_of(flag)
    if is_drawn:
        return LibraryCall(node, scope).value()
    if is_drawn is None and scope.effects.unused is node and scope.parent is None:
        raise Unportable("whether R prints the value depends on the argument plot, which is computed")
    draws = scope.effects.draws
    scope.effects.unused = None
    value = LibraryCall(node, scope).value()
    if is_drawn is None:
        return value
    scope.effects.draws = draws
    return replace(value, shown="yes")

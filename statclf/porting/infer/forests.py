"""Calls of the package randomForest that R reads as language."""

from dataclasses import replace

from statclf.porting.infer.calls import LibraryCall
from statclf.porting.infer.pictures import drawn_or_printed
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import core_of
from statclf.porting.syntax import Call
from statclf.porting.typed import Value
from statclf.rlang.tree import Constant, Name


@core_of("randomForest::partialPlot")
def _partial_plot(node: Call, scope: Scope) -> Value:
    """R takes a bare name as that of the variable to plot, even if a variable of the script has that name."""
    given = LibraryCall(node, scope).node("x_var")
    if isinstance(given, Name):
        arguments = tuple((name, Constant(given.name) if each is given else each) for name, each in node.arguments)
        node = replace(node, arguments=arguments)
    return drawn_or_printed(node, scope)

"""Calls of `text`, which labels either points or a tree."""

from dataclasses import replace

from statclf.porting.infer.calls import Translation
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call
from statclf.porting.typed import Value
from statclf.rlang.tree import NULL, Constant

_LABELS_OF_NODES = (NULL, *map(Constant, ("yval", "yprob", "n", "dev")))


@around("graphics::text")
def _text(node: Call, scope: Scope, usual: Translation) -> Value:
    """`label` is an argument of R's method for trees. For anything else, R takes it as short for `labels`."""
    first = next((each for name, each in node.arguments if name in (None, "x")), NULL)
    label = dict(node.arguments).get("label", NULL)
    is_alone = sum(name in (None, "x", "y") for name, _ in node.arguments) == 1
    if is_alone and (label in _LABELS_OF_NODES or scope.early(first).r_class in ("tree", "rpart")):
        return usual(node, scope)
    arguments = tuple(("labels" if name == "label" else name, each) for name, each in node.arguments)
    return usual(replace(node, arguments=arguments), scope)

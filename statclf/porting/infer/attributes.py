"""Attributes in a port. Only those that statclf keeps are read, and only those with a function of their own are set."""

from dataclasses import replace

from statclf.base.attributes import OF_PREDICTIONS, OF_RESULTS, OF_SCALING, OF_TREES, STRUCTURAL, attr
from statclf.porting.infer.calls import LibraryCall, Translation, r_translation, translates
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call, Unportable, call
from statclf.porting.typed import Apply, Attribute, Imported, Value, invoke
from statclf.rlang.kinds import NAMED_MATRIX, TEXTS, UNKNOWN, Kind
from statclf.rlang.results import bare_vector
from statclf.rlang.tree import Constant

_KINDS = dict.fromkeys(("knots", "Boundary.knots"), Kind("array", "number", True, "float")) | {"term.labels": TEXTS}
_KINDS |= dict.fromkeys(OF_PREDICTIONS, NAMED_MATRIX)


@translates(attr)
def _attribute(node: Call, scope: Scope) -> Value:
    given = by_parameter("attr", node.arguments, "x which exact", 2)
    which = scope.early(given["which"]).text
    kept = (*STRUCTURAL, *OF_SCALING, *OF_RESULTS, *OF_PREDICTIONS)
    completions = [name for name in kept if which and name.startswith(which)]
    if which not in kept and len(completions) == 1 and completions[0] in OF_PREDICTIONS:
        # Scripts often shorten these long names, as in `attributes(p)$decision`.
        which = completions[0]
    is_of_tree = which in OF_TREES and not scope.script.outline.called.isdisjoint(("rpart", "tree"))
    if which is not None and which not in kept and not is_of_tree:
        raise Unportable(f"statclf does not keep the attribute {which}")
    result = LibraryCall(node, scope).value()
    match result.positional:
        case (Attribute(vote, "class_"), _) if which == "prob" and vote.kind.r_class == "vote":
            return invoke("unname", Attribute(vote, "prob"), kind=bare_vector("number"))
    return result.of_kind(_KINDS.get(which or "", UNKNOWN))


@r_translation("base::attr<-")
def _set_attribute(node: Call, scope: Scope) -> Value:
    match [each for _, each in node.arguments]:
        case [x, Constant(str() as which), value] if which in STRUCTURAL:
            return scope.infer(call(f"base::{which}<-", x, value))
    raise Unportable(f"only these attributes can be set: {', '.join(STRUCTURAL)}")


@around("base::scale")
def _scale(node: Call, scope: Scope, usual: Translation) -> Value:
    """An array cannot hold the centres and scales, so they are kept only for a script that may ask for them."""
    result = usual(node, scope)
    if scope.script.outline.called.isdisjoint(("attr", "attributes")) or not isinstance(result, Apply):
        return result
    named = tuple(each for each in result.named if each[0] != "like_r")
    kind = result.kind if result.kind.shape == "named matrix" else replace(result.kind, shape="matrix")
    return replace(result, function=Imported("scale_with_attributes"), named=named, kind=kind)

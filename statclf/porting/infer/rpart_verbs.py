"""`summary` and `labels` of a tree from `rpart`, and `labels` of one from `tree`."""

from dataclasses import replace

from statclf.porting.infer.calls import Translation, r_translation
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.models import fit_of
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call, Unportable, is_repeatable
from statclf.porting.typed import Value, invoke, method
from statclf.rlang.kinds import NO_VALUE, TEXTS, UNKNOWN, Kind
from statclf.rlang.tree import Expression, Member

_PRINTS = "R's summary of an rpart tree prints as it is made and returns the tree. Here it shows only if it is printed."
_LABELS_FORMALS = {"rpart": "object digits minlength pretty collapse", "tree": "object pretty"}


@around("base::summary")
def _summary(node: Call, scope: Scope, usual: Translation) -> Value:
    """R prints the summary of a tree wherever the call stands, and its value is the tree itself."""
    value = usual(node, scope)
    if "rpart" not in scope.script.outline.called or (found := fit_of(node, scope)) is None:
        return value
    fit, kind = found
    is_unused = scope.effects.unused is node
    if kind.r_class == "rpart" and (is_unused or is_repeatable(fit)):
        scope.announce(value.kind)
        printing = replace(invoke("rprint", value, kind=NO_VALUE), shown="no")
        if is_unused:
            return printing
        scope.effects.before.append(printing)
        return replace(scope.infer(fit), shown="no")
    is_echoed = is_unused and scope.parent is None and not scope.jumps
    if not is_echoed and _may_be_tree(fit, kind):
        scope.effects.differences.append(_PRINTS)
    return value


def _may_be_tree(fit: Expression, kind: Kind) -> bool:
    """What `$` takes from a value of unknown kind is nearly always a column."""
    is_unknown = kind.shape == "any" and kind.mode == "any" and not kind.r_class
    return kind.r_class == "rpart" or is_unknown and not isinstance(fit, Member)


@r_translation("base::labels")
def _labels(node: Call, scope: Scope) -> Value:
    found = fit_of(node, scope)
    if found is None or found[1].r_class not in _LABELS_FORMALS:
        raise Unportable("labels is ported only for a fit of rpart or tree")
    given = by_parameter("labels", node.arguments, _LABELS_FORMALS[found[1].r_class], 1)
    options = {name: scope.infer(each) for name, each in given.items() if name != "object"}
    return method(scope.infer(found[0]), "labels", kind=UNKNOWN if "collapse" in options else TEXTS, **options)

"""The slots of ROCR's results. One that the script names becomes an attribute of the Python result."""

from dataclasses import replace

from statclf.base.slots import slot_names_of
from statclf.packages.rocr.performance import Performance
from statclf.packages.rocr.prediction import Prediction
from statclf.porting.infer.calls import Translation
from statclf.porting.infer.matching import by_parameter
from statclf.porting.infer.scope import Scope
from statclf.porting.infer.wrapping import around
from statclf.porting.syntax import Call
from statclf.porting.typed import Attribute, Value
from statclf.rlang.kinds import COUNT, LIST, NUMBERS, NUMERIC, Kind, list_of, new_symbol
from statclf.rlang.records import parameter_for
from statclf.rlang.tree import Expression

_SLOTS = {each._r_class: slot_names_of(each) for each in (Prediction, Performance)}


def _kind_of_slot(name: str, owner: Kind) -> Kind:
    if name.endswith(".name"):
        return Kind("vector", "text")
    if name in ("predictions", "labels"):
        return LIST  # These keep the names of the lists that they were made from.
    if name in ("n.pos", "n.neg"):
        runs = list_of(replace(COUNT, is_tally=True))
    else:
        runs = list_of(NUMERIC if name in ("cutoffs", "x.values", "y.values") else replace(NUMBERS, is_tally=True))
    # A size, even an unknown one, says that the list has no names, so that Python can subscript it by position.
    return replace(owner.entries.get(parameter_for(name), runs), size=new_symbol())


def _as_attribute(target: Expression, name: Expression, scope: Scope) -> Value | None:
    """None unless the name is known, and is that of a slot which the value may have."""
    owner = scope.early(target)
    text = scope.early(name).text
    is_unknown = owner.shape in ("any", "absent")
    if not any(text in names for r_class, names in _SLOTS.items() if is_unknown or r_class == owner.r_class):
        return None
    assert text is not None
    return Attribute(scope.infer(target), parameter_for(text), kind=_kind_of_slot(text, owner))


@around("methods::slot")
def _slot(node: Call, scope: Scope, usual: Translation) -> Value:
    given = by_parameter("slot", node.arguments, "object name", 2)
    return _as_attribute(given["object"], given["name"], scope) or usual(node, scope)


@around("base::attr")
def _slot_as_attribute(node: Call, scope: Scope, usual: Translation) -> Value:
    """R keeps slots as attributes, and scripts also read them so."""
    if scope.script.outline.called.isdisjoint(_SLOTS):
        return usual(node, scope)
    given = by_parameter("attr", node.arguments, "x which exact", 2)
    return _as_attribute(given["x"], given["which"], scope) or usual(node, scope)

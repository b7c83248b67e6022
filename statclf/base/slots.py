"""The results that R holds as S4 objects, whose parts are called slots and are read with `@`."""

from dataclasses import fields, replace
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from statclf.base.values import RValue
from statclf.errors import StatclfError, brief, listing, suggestion
from statclf.printing.printout import Printout
from statclf.rlang.kinds import TEXTS, UNKNOWN, result
from statclf.rlang.records import Trait, r_function

Result = TypeVar("Result")

# R's classes of such results, for the porter, which knows a value only by its class.
CLASSES_WITH_SLOTS = ("prediction", "performance")


class HasSlots(Printout):
    """A dataclass whose public fields are R's slots, with underscores for the dots."""

    _r_class: ClassVar[str]
    _r_package: ClassVar[str]


def slots_of(x: object) -> dict[str, Any]:
    """The slots of a result, by R's names. Any other value has none."""
    if not isinstance(x, HasSlots):
        return {}
    return {name: getattr(x, name.replace(".", "_")) for name in slot_names_of(type(x))}


def slot_names_of(result_class: type[HasSlots]) -> list[str]:
    return [each.name.replace("_", ".") for each in fields(cast(Any, result_class)) if not each.name.startswith("_")]


def _field_for(x: object, name: object) -> str:
    """Only a slot can be named, so a script's text reaches no other attribute of a Python object."""
    known = slots_of(x)
    if not known:
        raise StatclfError(f"This {type(x).__name__} has no slots. Only the results of ROCR's functions have them.")
    if not isinstance(name, str) or name.replace("_", ".") not in known:
        hint = suggestion(str(name), known) or f" Its slots are {listing(known, most=len(known))}."
        raise StatclfError(f"This {type(x).__name__} has no slot {brief(name)}.{hint}")
    return name.replace(".", "_")


@r_function("methods::slot", "base::@", traits=Trait.SHARES_MEMORY)
def slot(object: object, name: str) -> RValue:
    """A part of a result of ROCR's, by R's name. `slot(perf, "y.values")` is `perf.y_values`.

    R: `methods::slot`, and `object@name`.
    """
    return getattr(object, _field_for(object, name))


@r_function(
    "methods::slot<-",
    "base::@<-",
    returns=lambda given: result(given.first.r_class) if given.first.shape == "result" else UNKNOWN,
    traits=Trait.SHARES_MEMORY,
)
def set_slot(object: Result, name: str, value: object) -> Result:
    """A copy of a result of ROCR's, with one slot changed.

    R: `object@name <- value`.
    """
    return replace(cast(Any, object), **{_field_for(object, name): value})


@r_function("methods::slotNames", returns=TEXTS)
def slotNames(x: object) -> np.ndarray:
    """R's names for the parts of a result of ROCR's."""
    if not isinstance(x, HasSlots):
        raise StatclfError(f"This {type(x).__name__} has no slots. For the names of its parts, use names(x).")
    return np.array(slot_names_of(type(x)), dtype=object)

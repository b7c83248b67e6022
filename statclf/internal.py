"""Two kinds of dataclass that are cheap to define.

`dataclass(frozen=True)` writes and compiles up to six methods for each class, which would be two fifths of the time
that `from statclf import *` takes.

- `internal_dataclass` is for records that only the package handles. It compiles only `__init__`. The fields are
  read-only to the type checker, which covers the whole package, and not at run time. A class and its subclasses must
  all be of this kind.
- `frozen_dataclass` is for fits, estimates and results, which reach the user. It is frozen at run time too, so users
  can extend it with a plain `dataclass(frozen=True)`. It compiles only the two methods that freeze it.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def internal_dataclass(*, eq: bool = True, kw_only: bool = False) -> Callable[[Class], Class]:
    """Make a dataclass whose fields are never assigned again. The arguments mean what they do for `dataclass`.

    As there, the class keeps any `__repr__`, `__eq__` or `__hash__` that it defines itself.
    """

    def decorate(cls: Class) -> Class:
        dataclass(cls, repr=False, eq=False, kw_only=kw_only)
        methods = _comparisons_by_value(cls) if eq else {}
        methods["__repr__"] = _repr_of_fields
        for name, method in methods.items():
            if vars(cls).get(name) is None:
                setattr(cls, name, method)
        return cls

    return decorate


@dataclass_transform(frozen_default=True, eq_default=False, kw_only_default=True, field_specifiers=(field,))
def frozen_dataclass(cls: Class) -> Class:
    """The same as `dataclass(frozen=True, repr=False, eq=False, kw_only=True)`, but with a general `__init__`."""
    dataclass(cls, frozen=True, init=False, repr=False, eq=False, kw_only=True)
    names = {each.name for each in fields(cls)}
    defaults = {each.name: each.default for each in fields(cls) if each.default is not MISSING}
    factories = {each.name: each.default_factory for each in fields(cls) if each.default_factory is not MISSING}
    post_init = getattr(cls, "__post_init__", None)

    def __init__(self: object, **given: object) -> None:
        values = defaults | {name: make() for name, make in factories.items()} | given
        if values.keys() != names:
            raise TypeError(
                f"{cls.__name__}() has missing or unknown fields: {', '.join(sorted(values.keys() ^ names))}"
            )
        vars(self).update(values)
        if post_init is not None:
            post_init(self)

    cls.__init__ = __init__  # type: ignore[misc]
    return cls


def _comparisons_by_value(cls: type) -> dict[str, Callable[..., object]]:
    """The `__eq__` and `__hash__` by which two instances of one class are equal if their fields are."""
    names = [each.name for each in fields(cls) if each.compare]
    # With the class in front, even a single field comes in a tuple, within which a NaN equals itself.
    values_of = attrgetter("__class__", *names)

    def equals(self: object, other: object) -> object:
        if other.__class__ is not self.__class__:
            return NotImplemented
        return values_of(self) == values_of(other)

    def hash_of(self: object) -> int:
        return hash(values_of(self))

    return {"__eq__": equals, "__hash__": hash_of}


def _repr_of_fields(self: Any) -> str:
    shown = [f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr]
    return f"{type(self).__qualname__}({', '.join(shown)})"

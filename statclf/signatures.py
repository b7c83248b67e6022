"""The signatures that `help(f)` and IPython's `f?` show: names and defaults, without the types.

Python prints an alias such as `FrameLike` as the whole union that it stands for, which makes the signature of `glm`
thousands of characters long. The signatures here print briefly, and their parameters still have their annotations for
code that reads them. Editors and type checkers read the source, and are not affected.
"""

import inspect
from collections.abc import Callable

# A default with a longer repr is shown as "...". It leaves room for a tuple of a few words.
_LONGEST_DEFAULT = 50


class _BriefParameter(inspect.Parameter):
    """A parameter that prints as `name` or `name=default`."""

    __slots__ = ()

    def __str__(self) -> str:
        name = str(inspect.Parameter(self.name, self.kind))  # with the stars of *args and **kwargs
        if self.default is self.empty:
            return name
        return f"{name}={_default_text(self.default)}"

    def _format(self, **options: object) -> str:
        """From Python 3.14, a signature prints its parameters through this method."""
        return str(self)


def _default_text(default: object) -> str:
    """A default as a user would type it, such as `gaussian` for that function."""
    name = getattr(default, "__name__", "")
    if callable(default) and name.isidentifier():
        return name
    text = repr(default)
    can_be_typed = default is not Ellipsis and not text.startswith("<") and "\n" not in text
    if can_be_typed and 0 < len(text) <= _LONGEST_DEFAULT:
        return text
    return "..."


def _brief_parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [_BriefParameter(p.name, p.kind, default=p.default, annotation=p.annotation) for p in parameters]


class BriefSignature(inspect.Signature):
    """A value for a function's `__signature__`, which is where `inspect.signature` looks first.

    It is filled in when it is first read, because reading the signatures of a thousand functions would slow the import.
    It has no return annotation, since `help` would print that in full.
    """

    __slots__ = ("_function",)
    _function: Callable[..., object]

    @classmethod
    def of(cls, function: Callable[..., object]) -> "BriefSignature":
        signature = cls.__new__(cls)
        signature._function = function
        return signature

    def __getattr__(self, name: str) -> object:
        # Python comes here for a slot only while it is empty.
        if name in inspect.Signature.__slots__:  # type: ignore[attr-defined]
            super().__init__(_brief_parameters(self._function))
        return super().__getattribute__(name)


class ConstructorSignature:
    """A value for a class's `__signature__`. For an instance it is None, which `inspect` passes over."""

    def __get__(self, instance: object, owner: type) -> inspect.Signature | None:
        constructor = owner.__init__  # type: ignore[misc]
        if instance is not None or not inspect.isfunction(constructor):
            return None
        _, *parameters = _brief_parameters(constructor)
        return inspect.Signature(parameters)

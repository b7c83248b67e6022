"""Translations in layers: one that writes a function's call, and any that prepare the call or amend its value."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import statclf.generics  # noqa: F401  It makes the records of update and predict.
from statclf.porting.infer.calls import LibraryCall, Translation
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import Call
from statclf.porting.typed import Value
from statclf.rlang.records import RECORDS, load

Wrapper: TypeAlias = Callable[[Call, Scope, Translation], Value]

for _package in ("base", "models", "inference", "evaluation", "selection", "plots"):
    load(f"statclf.{_package}")


@dataclass
class Layers:
    """A record's translation, once it has a wrapper. Without a `core`, the call is written as its record says."""

    core: Translation | None
    wrappers: list[Wrapper] = field(default_factory=list)  # the innermost first

    def __call__(self, node: Call, scope: Scope) -> Value:
        translation = self.core or _plain_call
        for wrapper in self.wrappers:
            translation = functools.partial(_wrapped, wrapper, translation)
        return translation(node, scope)


LAYERS: dict[str, Layers] = {}  # by R's name


def _plain_call(node: Call, scope: Scope) -> Value:
    return LibraryCall(node, scope).value()


def _wrapped(wrapper: Wrapper, usual: Translation, node: Call, scope: Scope) -> Value:
    return wrapper(node, scope, usual)


def _layers_of(name: str) -> Layers:
    if name not in LAYERS:
        RECORDS[name].translation = LAYERS[name] = Layers(RECORDS[name].translation)
    return LAYERS[name]


def around(*names: str) -> Callable[[Wrapper], Wrapper]:
    """Put a translation around the usual one of these functions, which it is given as its third argument.

    Wrappers are nested in the order of their modules' names, whichever is imported first.
    """

    def record(wrapper: Wrapper) -> Wrapper:
        for layers in map(_layers_of, names):
            layers.wrappers = sorted([*layers.wrappers, wrapper], key=lambda each: each.__module__)
        return wrapper

    return record


def core_of(*names: str) -> Callable[[Translation], Translation]:
    """Give these functions the translation that writes their calls, within any wrappers. Each can have only one."""

    def record(translation: Translation) -> Translation:
        for name in names:
            if (layers := _layers_of(name)).core is not None:
                raise ValueError(f"Two translations claim {name}.")
            layers.core = translation
        return translation

    return record

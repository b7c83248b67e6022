"""Methods that are functions of a layer above the models, which loads when one of them is first used."""

from collections.abc import Callable
from typing import Any

import statclf
from statclf.printing.printout import Printout


class Verb:
    """The public function of this name as a method, so that `anova(fit)` and `fit.anova()` are one implementation."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: Any, owner: type) -> Callable[..., Any]:
        return getattr(statclf, self._name).__get__(result, owner)


class AnovaOrSteps(Verb):
    """As in R, `anova` of the result of `step` is also a field, which lists the steps."""

    def __get__(self, result: Any, owner: type) -> Any:
        steps = None if result is None else result._steps()
        return super().__get__(result, owner) if steps is None else steps


class Reported(Printout):
    """A result that reports and plots may serve. Where one doesn't apply, it says so."""

    tidy = Verb()
    glance = Verb()
    augment = Verb()
    plot = Verb()

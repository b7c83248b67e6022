"""Methods, such as `fit.tidy()` and `fit.plot()`, whose code lies in a layer above the models.

The models cannot import those layers. Such a method is declared as a `Verb`, which finds the public function of the
same name when it is used, and so loads that function's module only then. Editors read the methods' types from
verbs.pyi, so a method that is added here must be added there.
"""

from collections.abc import Callable
from typing import Any

import statclf
from statclf.printing.printout import Printout


def function_named(name: str) -> Callable[..., Any] | None:
    """The function of this name that `from statclf import *` gives, if there is one."""
    return getattr(statclf, name) if name in statclf.__all__ else None


class Verb:
    """A descriptor by which `anova = Verb()` in a class makes `fit.anova()` call `statclf.anova(fit)`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: Any, owner: type) -> Callable[..., Any]:
        function = getattr(statclf, self._name)
        return function.__get__(result, owner)  # bound to the result, as any method is


class AnovaOrSteps(Verb):
    """The method `anova`, except on a result of `step`, where as in R it is a field that lists the steps."""

    def __get__(self, result: Any, owner: type) -> Any:
        steps = None if result is None else result._steps()
        return super().__get__(result, owner) if steps is None else steps


class Reported(Printout):
    """A result with the methods of reports and plots. One that doesn't apply to it raises an error that says so."""

    tidy = Verb()
    glance = Verb()
    augment = Verb()
    plot = Verb()


class HasTermTests:
    """A mixin for a fit whose terms can be tested, and whose coefficients have confidence intervals."""

    anova = AnovaOrSteps()
    add1 = Verb()
    drop1 = Verb()
    confint = Verb()
    confint_default = Verb()


class HasInfluence:
    """A mixin for a fit that can measure the influence of each row."""

    hatvalues = Verb()
    rstandard = Verb()
    rstudent = Verb()
    cooks_distance = Verb()

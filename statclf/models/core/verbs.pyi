"""What editors are told of verbs.py: each `Verb` is the public function of its name, used as a method."""

# mypy reads the functions after these classes, which they import, and so leaves the methods untyped.
# mypy: disable-error-code="has-type"

from collections.abc import Callable
from typing import Any

import statclf
from statclf.printing.printout import Printout

def function_named(name: str) -> Callable[..., Any] | None: ...

class Verb: ...

class Reported(Printout):
    tidy = statclf.tidy
    glance = statclf.glance
    augment = statclf.augment
    plot = statclf.plot

class HasTermTests:
    anova = statclf.anova
    add1 = statclf.add1
    drop1 = statclf.drop1
    confint = statclf.confint
    confint_default = statclf.confint_default

class HasInfluence:
    hatvalues = statclf.hatvalues
    rstandard = statclf.rstandard
    rstudent = statclf.rstudent
    cooks_distance = statclf.cooks_distance

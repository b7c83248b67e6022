"""The estimates of `glm` and `lm`, with one class for each way of fitting.

    HasFamily → GlmEstimate → LmEstimate
              → FirthEstimate

A function that treats one of these in its own way, as R's `anova` does a linear model, registers that version for the
class with `functools.singledispatch`. What is registered for `GlmEstimate` also serves `lm`, unless that has its own.
"""

from dataclasses import dataclass

import numpy as np

from statclf.formulas.frame import Frame
from statclf.models.core.levels import Refit
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.glm.firth import firth_without
from statclf.numerics.glm.irls import fit_glm
from statclf.numerics.glm.problem import Problem
from statclf.numerics.glm.submodels import GlmSubmodels, LinearSubmodels


@dataclass(frozen=True, eq=False, kw_only=True)
class GlmEstimate(HasFamily):
    """A maximum of the likelihood in a given family. Its refits differ from it only in their coefficients."""

    ability = "comes from lm, or from glm by maximum likelihood"

    def as_refit(self) -> Refit:
        return Refit(self.optimum.deviance, self.rank)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        optimum = fit_glm(self.problem_of(self.rows_for_refit(frame, columns, held)))
        return Refit(optimum.deviance, optimum.solution.basis.rank)

    def submodels(self, problem: Problem) -> GlmSubmodels | LinearSubmodels:
        """Return the quickest means of fitting this kind of model to many subsets of a problem's columns."""
        return GlmSubmodels(problem)


@dataclass(frozen=True, eq=False, kw_only=True)
class LmEstimate(GlmEstimate):
    """A least squares fit. Its deviance is the residual sum of squares, and its dispersion the error variance."""

    ability = "is a linear model, as a fit of lm or aov is"
    is_profiled = False  # Its t intervals are exact.

    def submodels(self, problem: Problem) -> LinearSubmodels:
        return LinearSubmodels(problem)


@dataclass(frozen=True, eq=False, kw_only=True)
class FirthEstimate(HasFamily):
    """A maximum of the binomial likelihood under Firth's penalty, which keeps the coefficients finite.

    Its refits keep the penalty of the whole model, so that their penalised deviances can be compared (Heinze and
    Schemper, 2002).
    """

    objective = "Penalised likelihood"

    def as_refit(self) -> Refit:
        penalised_deviance = self.optimum.history[-1]
        return Refit(penalised_deviance, self.rank)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        assert columns is not None and held is None
        rows = frame.blocks(self.response.rows).weighted_only().centred_at(self.solution.basis.centre)
        return Refit(*firth_without(self.problem_of(rows), self.solution, columns))


# The class for each value of the field `method`.
ESTIMATE_OF_METHOD: dict[str, type[HasFamily]] = {"qr": LmEstimate, "glm.fit": GlmEstimate, "firth": FirthEstimate}

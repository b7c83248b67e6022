"""The estimates of `glm` and `lm`, with one class for each way of fitting.

    HasFamily → GlmEstimate → LmEstimate
              → FirthEstimate

A function that treats one of these in its own way, as R's `anova` does a linear model, registers that version for the
class with `functools.singledispatch`. What is registered for `GlmEstimate` also serves `lm`, unless that has its own.
"""

from typing import TYPE_CHECKING

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import Frame
from statclf.internal import frozen_dataclass
from statclf.models.core.levels import Refit
from statclf.models.regression.family_estimate import HasFamily
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum, Problem

if TYPE_CHECKING:
    from statclf.numerics.glm.submodels import GlmSubmodels, LinearSubmodels


@frozen_dataclass
class GlmEstimate(HasFamily):
    """A maximum of the likelihood in a given family. Its refits differ from it only in their coefficients."""

    ability = "comes from lm, or from glm by maximum likelihood"

    @staticmethod
    def check_family(family: Family) -> None:
        """Refuse a family that this way of fitting cannot serve. Maximum likelihood serves them all."""

    @staticmethod
    def solve(problem: Problem, start: np.ndarray | None) -> Optimum:
        """Maximise the likelihood, from the centred coefficients `start` or else from R's first guess."""
        from statclf.numerics.glm.irls import fit_glm

        return fit_glm(problem, start, finds_separation=True)

    def as_refit(self) -> Refit:
        return Refit(self.optimum.deviance, self.rank)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        from statclf.numerics.glm.irls import fit_glm

        optimum = fit_glm(self.problem_of(self.rows_for_refit(frame, columns, fixed)))
        return Refit(optimum.deviance, optimum.solution.basis.rank)

    def submodels(self, problem: Problem) -> "GlmSubmodels | LinearSubmodels":
        """Return the quickest means of fitting this kind of model to many subsets of a problem's columns."""
        from statclf.numerics.glm.submodels import GlmSubmodels

        return GlmSubmodels(problem)


@frozen_dataclass
class LmEstimate(GlmEstimate):
    """A least squares fit. Its deviance is the residual sum of squares, and its dispersion the error variance."""

    ability = "is a linear model, as a fit of lm or aov is"
    is_profiled = False  # Its t intervals are exact.

    def submodels(self, problem: Problem) -> "LinearSubmodels":
        from statclf.numerics.glm.submodels import LinearSubmodels

        return LinearSubmodels(problem)


@frozen_dataclass
class FirthEstimate(HasFamily):
    """A maximum of the binomial likelihood under Firth's penalty, which keeps the coefficients finite.

    Its refits keep the penalty of the whole model, so that their penalised deviances can be compared (Heinze and
    Schemper, 2002).
    """

    objective = "Penalised likelihood"

    @staticmethod
    def check_family(family: Family) -> None:
        if not suits_firth(family):
            raise StatclfError(
                'method="firth" needs the binomial family, with a logit, probit, cloglog or cauchit link.'
            )

    @staticmethod
    def solve(problem: Problem, start: np.ndarray | None) -> Optimum:
        from statclf.numerics.glm.firth import fit_firth

        return fit_firth(problem, start)

    def as_refit(self) -> Refit:
        penalised_deviance = self.optimum.history[-1]
        return Refit(penalised_deviance, self.rank)

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        from statclf.numerics.glm.firth import firth_without

        assert columns is not None and fixed is None
        rows = frame.blocks(self.response.rows).weighted_only().centred_at(self.solution.basis.centre)
        return Refit(*firth_without(self.problem_of(rows), self.solution, columns))


def suits_firth(family: Family) -> bool:
    """Say whether Firth's method applies: to a binomial likelihood, under a link that covers all the real line."""
    return not family.is_quasi and family.link_function.logs is not None


# The class for each value of `glm`'s argument `method`.
GLM_METHODS: dict[str, type[GlmEstimate | FirthEstimate]] = {"glm.fit": GlmEstimate, "firth": FirthEstimate}
# The class for each value of an estimate's field `method`.
ESTIMATE_OF_METHOD: dict[str, type[HasFamily]] = {"qr": LmEstimate, **GLM_METHODS}

"""The log-likelihood of a fit, and the information criteria AIC and BIC that follow from it."""

import math
from typing import Self

from statclf.arguments import public_methods
from statclf.inputs.results import DataInR, in_r
from statclf.printing.numbers import format_number


@public_methods
class HasLikelihood:
    """A base class that gives `AIC` and `BIC` to any result that defines `logLik`."""

    def logLik(self) -> "LogLik":
        raise NotImplementedError

    def AIC(self, *, k: float = 2) -> float:
        """−2 logLik + k × parameters."""
        likelihood = self.logLik()
        return -2 * likelihood + k * likelihood.df

    def BIC(self) -> float:
        """−2 logLik + log(rows) × parameters."""
        return self.AIC(k=math.log(self.logLik().nobs))


@public_methods
class LogLik(HasLikelihood, float):
    """A log-likelihood: a number that knows its parameters (`df`) and rows (`nobs`)."""

    df: float
    nobs: float

    def __new__(cls, value: float, df: float, nobs: float) -> Self:
        self = float.__new__(cls, value)
        self.df = df
        self.nobs = nobs
        return self

    def __reduce__(self) -> tuple[type, tuple[float, float, float]]:
        """Pickle the two attributes too, which `__new__` needs."""
        return type(self), (float(self), self.df, self.nobs)

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(float(self))} (df={format_number(self.df)})"

    def logLik(self) -> Self:
        return self


@in_r.register
def _likelihood_in_r(likelihood: LogLik) -> DataInR:
    return DataInR("logLik", float(likelihood))

"""`aov`: a linear model that is reported term by term, as an analysis of variance.

It is fitted by `lm`, and differs only in its printout, its summary and its `coef`.
"""

import inspect
from dataclasses import fields, replace
from typing import Protocol

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, PerRow, Subset
from statclf.inputs.caller import caller_name
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.interface import kind_of_result
from statclf.models.core.record import TERMS
from statclf.models.core.replay import keeps_call
from statclf.models.regression.lm import lm
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.port_rules import LM_SUMMARY, as_r_fits
from statclf.models.regression.summary_parts import omitted_lines
from statclf.printing.matrices import cells_text
from statclf.printing.numbers import format_number, format_numbers, zapsmall
from statclf.rlang.kinds import COUNT, NAMED_NUMBERS, Kind, result
from statclf.rlang.records import METHODS, Trait, r_function, r_method
from statclf.rlang.tree import Invocation, Verbatim

_AOV = result("aov", coefficients=NAMED_NUMBERS, fitted_values=NAMED_NUMBERS, df_residual=COUNT, terms=TERMS)


class TermTable(Protocol):
    """The summary of an `aov` fit: a table of `anova`, whose class belongs to a higher layer."""

    @property
    def index(self) -> pd.Index: ...

    def __getitem__(self, column: str) -> pd.Series: ...

    def to_pandas(self) -> pd.DataFrame: ...


@frozen_dataclass
class AovFit(LmFit):
    """A linear model whose printout and summary show its terms. `summary_lm` shows its coefficients."""

    def coef(self) -> pd.Series:
        """The coefficients, without any that is aliased."""
        return self.coefficients.dropna()

    def summary(self) -> TermTable:  # type: ignore[override]
        """The F test of each term, in sequence."""
        return LmFit.anova(self)._as_summary(self._omitted_text)

    @property
    def _omitted_text(self) -> str:
        """The line about rows with missing values, which `aov` prints without its brackets."""
        return "".join(f"\n{line.strip(' ()')}" for line in omitted_lines(self._estimate.omitted))

    def __repr__(self) -> str:
        table = self.summary()
        squares = format_numbers(zapsmall(table["Sum Sq"]))
        columns = [list(cells) for cells in zip(squares, format_numbers(table["Df"]), strict=True)]
        terms = cells_text(columns, ["Sum of Squares", "Deg. of Freedom"], table.index)
        lines = [f"Call:\n   {self.call.text()}\n\nTerms:\n{terms}\n"]
        if self.df_residual:
            lines.append(f"Residual standard error: {format_number(self._estimate.dispersion**0.5)}")
        if aliased := len(self.coefficients) - self.rank:
            lines.append(f"{aliased} out of {len(self.coefficients)} effects not estimable")
        if self.terms.products:
            balance = "are balanced" if self._is_orthogonal() else "may be unbalanced"
            lines.append(f"Estimated effects {balance}")
        return "\n".join(lines) + self._omitted_text

    def _is_orthogonal(self) -> bool:
        """Say whether the columns are orthogonal, which makes the triangle of their QR factors diagonal."""
        triangle = np.abs(np.asarray(self.qr["r"]))
        return bool(np.triu(triangle, 1).sum() <= np.finfo(float).eps ** 0.5 * triangle.trace())


@in_r.register
def _aov_in_r(fit: AovFit) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return replace(in_r.dispatch(LmFit)(fit), classes="aov lm")  # type: ignore[type-var,return-value]


@r_function(
    "stats::aov",
    returns=_AOV,
    traits=Trait.NEEDS_ROWS,
    dropped="projections=False qr=True",
    among_columns="subset weights",
    r_defaults=as_r_fits,
)
@keeps_call()
def aov(
    formula: str,
    data: FrameLike | None = None,
    *,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    na_action: NaAction = "na.omit",
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    like_r: bool = False,
) -> AovFit:
    """Fit as `lm` does, for an analysis of variance: the fit's `summary` tests each term in sequence.

    It also works with `TukeyHSD`, and with whatever takes a linear model. There are no `Error` strata.

    >>> summary(aov("Sepal.Width ~ Species", data=data("iris")))["F value"].round(2).tolist()
    [49.16, nan]
    """
    # The bare function is called because this call has been recorded already.
    fit = inspect.unwrap(lm)(
        formula, data, subset, weights, na_action, contrasts=contrasts, functions=functions, env=env, like_r=like_r
    )
    return as_aov(fit)


@r_function(returns=_AOV, traits=Trait.SHARES_MEMORY)
def as_aov(fit: LmFit) -> AovFit:
    """A fit of `lm` as one of `aov`.

    R: `aov(fit)`.
    """
    if not isinstance(fit, LmFit):
        raise StatclfError(f"as_aov() needs a fit of lm, not {kind_of_result(fit)}.")
    call = Call("aov", Invocation("aov", (("formula", Verbatim(caller_name(fit) or "<fit>")),)))
    return replace(AovFit(**{each.name: getattr(fit, each.name) for each in fields(fit)}), call=call)


@r_function("stats::summary.lm", returns=LM_SUMMARY)
def summary_lm(object: LmFit) -> LmSummary:
    """The summary of a linear model with its coefficients, even if `aov` fitted it."""
    if not isinstance(object, LmFit):
        raise StatclfError(f"summary_lm() needs a fit of lm or aov, not {kind_of_result(object)}. Use summary().")
    return LmFit.summary(object)


# For the porter of R scripts, a fit of `aov` has the methods of one of `lm`.
METHODS.update({(generic, "aov"): method for (generic, r_class), method in METHODS.items() if r_class == "lm"})
r_method("summary", "aov", returns=Kind(r_class="summary.aov"), formals="object ... intercept split expand.split")

"""Confidence intervals for coefficients: `confint`, and Wald's intervals for whatever else needs them.

Wald's interval is the estimate ± a quantile times the standard error. profiles.py finds the limits of the other kind,
which come from the profile of the likelihood.

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError, listing, suggestion
from statclf.inputs.accepted import Vcov
from statclf.inputs.rows import row_positions
from statclf.inputs.vectors import as_level
from statclf.models.core.covariance import Covariance, quantile
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.levels import HasParameters, Parameters
from statclf.models.regression.sandwich import covariance_of
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.kinds import Kind, LateDigits
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rownumbers import RowNumbers

Parm: TypeAlias = str | Sequence[str] | RowNumbers


@r_function(
    "stats::confint",
    traits=Trait.GENERIC | Trait.SWALLOWS,
    formals="object parm level trace test",
    dropped="trace=False",
)
def confint(object: Fit, parm: Parm | None = None, level: float = 0.95, *, vcov: Vcov | None = None) -> pd.DataFrame:
    """Intervals for the coefficients named in `parm`, or for all: by t for an `lm`, by profile likelihood for a `glm`.

    `glm_nb` and `polr` are profiled too, and `multinom` has Wald's intervals. So has any fit with `vcov`, such as "HC3"
    or "~ id". A coefficient that separation sends to infinity has an infinite profile limit on that side.

    >>> rprint(confint(lm("mpg ~ wt", data=data("mtcars"))))
                    2.5 %    97.5 %
    (Intercept) 33.450500 41.119753
    wt          -6.486308 -4.202635
    """
    from statclf.inference.profiles import profile_limits

    estimate = level_of(object, HasParameters, "confint")
    covariance = covariance_of(object, vcov)
    parameters = covariance.parameters
    # As in MASS, cut points have no intervals unless they are asked for.
    chosen = chosen_parameters(parameters, parm, default=parameters.coefficient_places)
    if vcov is not None or not estimate.is_profiled:
        return wald_limits(covariance, chosen, level, parameters.df)
    tails = _tail_probabilities(level)
    limits = profile_limits(object, parameters, chosen, scipy.special.ndtri(tails))
    return _labelled_limits(limits, parameters, chosen, tails)


@r_function("stats::confint.default")
def confint_default(object: Fit, parm: Parm | None = None, level: float = 0.95) -> pd.DataFrame:
    """Wald intervals: each estimate ± a normal quantile times its standard error, or NaN where it has none.

    >>> rprint(confint_default(glm("am ~ wt", data=data("mtcars"), family=binomial)))
                    2.5 %    97.5 %
    (Intercept)  3.201508 20.879231
    wt          -6.839293 -1.208647
    """
    level_of(object, HasParameters, "confint_default")
    covariance = covariance_of(object, None)
    parameters = covariance.parameters
    chosen = chosen_parameters(parameters, parm, default=np.arange(len(parameters.names)))
    return wald_limits(covariance, chosen, level, np.inf)


def wald_limits(covariance: Covariance, chosen: np.ndarray, level: float, df: float) -> pd.DataFrame:
    """Return Wald's intervals for the parameters at the places `chosen`, by t on `df` degrees of freedom."""
    tails = _tail_probabilities(level)
    parameters = covariance.parameters
    limits = parameters.values[chosen, None] + np.outer(covariance.errors[chosen], quantile(tails, df))
    return _labelled_limits(limits, parameters, chosen, tails)


def chosen_parameters(parameters: Parameters, parm: Parm | None, default: np.ndarray) -> np.ndarray:
    """Return the places of the parameters that a `parm` argument names or numbers, or `default` if it is None."""
    if parm is None:
        return default
    if isinstance(parm, RowNumbers):
        return row_positions(parm, len(parameters.names), "parm")
    wanted = list(parm) if pd.api.types.is_list_like(parm) else [parm]
    return np.array([_place_of(name, parameters.names) for name in wanted], dtype=int)


def _place_of(name: object, names: list[str]) -> int:
    if not isinstance(name, str):
        raise StatclfError(f"The fit has no coefficient {name!r}. Give its name, or RowNumbers to count from 1.")
    numbers = [number for number, each in enumerate(names, 1) if each == name]
    if not numbers:
        raise StatclfError(f"The fit has no coefficient {name!r}.{suggestion(name, names)}")
    if len(numbers) > 1:
        raise StatclfError(
            f"Coefficients {listing(numbers)} are all named {name!r}. Choose one, as in RowNumbers([{numbers[0]}]), "
            "or rename a column."
        )
    return numbers[0] - 1


def _tail_probabilities(level: float) -> np.ndarray:
    """Return the probabilities below the two limits, such as 0.025 and 0.975."""
    outside = (1 - as_level(level)) / 2
    return np.array([outside, 1 - outside])


def _labelled_limits(limits: np.ndarray, parameters: Parameters, chosen: np.ndarray, tails: np.ndarray) -> pd.DataFrame:
    """Head the columns as R does: both have the decimals that either needs to show three significant digits."""
    shortest = [np.format_float_positional(100 * tail, 3, fractional=False, trim="-") for tail in tails]
    decimals = max(len(text.partition(".")[2]) for text in shortest)
    headings = [f"{100 * tail:.{decimals}f} %" for tail in tails]
    return marked_as_matrix(pd.DataFrame(limits, np.array(parameters.names)[chosen], headings))


_INTERPOLATED = "R interpolates these confidence limits, where statclf solves for them, so late digits differ."
r_method("confint", "glm", "glm_nb", "polr", returns=Kind(values_differ=LateDigits(_INTERPOLATED)))

"""`boxcox`: the likelihood of each power of a linear model's response (Box and Cox, 1964).

The power λ turns y into (y^λ − 1) / λ, or log y at λ = 0. If y is first divided by its geometric mean, the
log-likelihood of λ is −n/2 × log(RSS) plus a constant, with RSS that of the same model fitted to the new response.
"""

from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_numbers
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import Regression
from statclf.plots.graphics.coordinates import Coordinates
from statclf.plots.graphics.scatter import scatter_plot
from statclf.rlang.kinds import COMPLETE_NUMBERS, LIST, Kind, LateDigits
from statclf.rlang.records import Trait, r_function

_POINTS = 100  # of a smooth curve, as in MASS
_CURVE = Kind("array", "number", values_differ=LateDigits("R interpolates this curve, and statclf computes it."))


@r_function(
    "MASS::boxcox",
    returns=replace(LIST, entries={"x": COMPLETE_NUMBERS, "y": _CURVE}, has_no_other_entry=True),
    traits=Trait.STARTS_PICTURE,
)
def boxcox(
    object: Fit, lambda_: VectorLike | None = None, plotit: bool = True, interp: bool | None = None
) -> dict[str, np.ndarray]:
    """Draw the log-likelihood `y` of each power `x` of a linear model's response, with a 95% interval for the best.

    `lambda_` has the powers, by default from -2 to 2. With `interp`, as in a picture by default, there are 100.
    """
    level_of(object, LmEstimate, "boxcox")
    fit = Regression.of(object, "boxcox")
    response = np.asarray(fit.rows.response, float)
    if fit.design.weights or fit.design.has_offset or (response <= 0).any():
        raise StatclfError("boxcox needs a fit of lm to a positive response, with no weights or offset.")
    powers = -2 + np.arange(41) * 0.1 if lambda_ is None else as_numbers(lambda_, "lambda_")
    if len(powers) < 2 or not np.isfinite(powers).all():
        raise StatclfError("lambda_ must have at least two finite powers.")
    is_drawn = as_flag(plotit, "plotit")
    if interp is None:
        interp = is_drawn and len(powers) < _POINTS
    if as_flag(interp, "interp"):
        powers = np.linspace(powers.min(), powers.max(), _POINTS)
    likelihoods = _log_likelihoods(response, object["qr"]["q"], powers)
    if is_drawn:
        _draw(powers, likelihoods)
    return {"x": powers.copy(), "y": likelihoods}


def _log_likelihoods(response: np.ndarray, basis: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """`basis` has orthonormal columns that span the model's, so that each fit is only a projection."""
    scaled = response / scipy.stats.gmean(response)
    squares = []
    for power in powers:
        y = scipy.special.boxcox(scaled, power)
        residuals = y - basis @ (basis.T @ y)
        squares.append(np.sum(residuals**2))
    return -len(scaled) / 2 * np.log(squares)


def _draw(powers: np.ndarray, likelihoods: np.ndarray) -> None:
    """Draw the curve, and mark the best power and the ends of its 95% likelihood interval."""
    ax = scatter_plot(Coordinates(powers, likelihoods, "λ", "log-Likelihood"), "l", {})
    threshold = likelihoods.max() - scipy.stats.chi2.ppf(0.95, 1) / 2
    inside = powers[likelihoods >= threshold]
    ax.axhline(threshold, color="0.4", linestyle=":")
    ax.annotate(" 95%", (0, threshold), xycoords=ax.get_yaxis_transform(), va="bottom")
    marked = [inside.min(), powers[likelihoods.argmax()], inside.max()]
    ax.vlines(marked, ax.get_ylim()[0], threshold, colors="0.4", linestyles=":")

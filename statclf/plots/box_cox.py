"""The likelihood of Box and Cox's (1964) powers of a response."""

from dataclasses import replace

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_numbers
from statclf.models.core.fit import Fit
from statclf.models.regression.family_estimate import Regression
from statclf.plots.graphics.coordinates import Coordinates
from statclf.plots.graphics.scatter import scatter_plot
from statclf.rlang.kinds import COMPLETE_NUMBERS, LIST, Kind, LateDigits
from statclf.rlang.records import Trait, r_function

_POINTS = 100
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
    fit = Regression.of(object, "boxcox")
    response = np.asarray(fit.rows.response, float)
    if not fit.estimate.is_lm or fit.design.weights or fit.design.has_offset or (response <= 0).any():
        raise StatclfError("boxcox needs a fit of lm to a positive response, with no weights or offset.")
    powers = -2 + np.arange(41) * 0.1 if lambda_ is None else as_numbers(lambda_, "lambda_")
    if len(powers) < 2 or not np.isfinite(powers).all():
        raise StatclfError("lambda_ must have at least two finite powers.")
    is_drawn = as_flag(plotit, "plotit")
    if is_drawn and len(powers) < _POINTS if interp is None else as_flag(interp, "interp"):
        powers = np.linspace(powers.min(), powers.max(), _POINTS)
    basis = object["qr"]["q"]
    scaled = response / scipy.stats.gmean(response)
    changed = (scipy.special.boxcox(scaled, power) for power in powers)
    likelihoods = -len(scaled) / 2 * np.log([np.sum((y - basis @ (basis.T @ y)) ** 2) for y in changed])
    if is_drawn:
        ax = scatter_plot(Coordinates(powers, likelihoods, "λ", "log-Likelihood"), "l", {})
        floor = likelihoods.max() - scipy.stats.chi2.ppf(0.95, 1) / 2
        inside = powers[likelihoods >= floor]
        ax.axhline(floor, color="0.4", linestyle=":")
        ax.annotate(" 95%", (0, floor), xycoords=ax.get_yaxis_transform(), va="bottom")
        ax.vlines([inside.min(), powers[likelihoods.argmax()], inside.max()], ax.get_ylim()[0], floor, "0.4", ":")
    return {"x": powers.copy(), "y": likelihoods}

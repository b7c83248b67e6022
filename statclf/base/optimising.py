"""Minima of the user's own functions, which SciPy finds."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from statclf.base.calling import checked_function
from statclf.base.flags import as_flag
from statclf.base.values import cells_of, make_matrix, numbers_of
from statclf.errors import StatclfError, listing, one_of
from statclf.inputs.vectors import as_count, as_number
from statclf.rlang.kinds import LIST, NUMBER, UNKNOWN, Inexact
from statclf.rlang.records import r_function

_TOLERANCE = np.finfo(float).eps ** 0.25
_STEP = 1e-3  # of the differences for a Hessian, as R's help gives it
_OTHER_PATH = Inexact("SciPy searches by another path than R's optim, so the digits and the counts differ.")


def _one_number(value: object) -> float:
    numbers = numbers_of(value, "The function's result")
    if len(numbers) != 1:
        raise StatclfError(f"The function must give one number, but gave {len(numbers)}.")
    return float(numbers[0])


@r_function(
    "stats::optimize",
    "stats::optimise",
    returns=replace(LIST, entries={"objective": UNKNOWN}),
    formals="f interval ... lower upper maximum tol",
    calls={"f": lambda given: [NUMBER]},
)
def optimize(
    f: Callable[..., object],
    interval: object = None,
    *more: object,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = _TOLERANCE,
    **arguments: object,
) -> dict[str, object]:
    """The `minimum` of a function of one number within `interval`, or its `maximum`, and the `objective` there.

    It is Brent's method, to within about `tol`. Further arguments go to `f`.

    >>> round(optimize(lambda x: (x - 2) ** 2, c(0, 5))["minimum"], 3)
    2.0
    """
    function = checked_function(f)
    ends = numbers_of(interval, "interval")
    low = as_number(ends.min(initial=np.inf) if lower is None else lower, "lower")
    high = as_number(ends.max(initial=-np.inf) if upper is None else upper, "upper", low)
    sign = -1 if as_flag(maximum, "maximum") else 1

    def objective(x: float) -> float:
        value = sign * _one_number(function(x, *more, **arguments))
        return value if np.isfinite(value) else np.finfo(float).max

    with np.errstate(over="ignore", invalid="ignore"):
        found = scipy.optimize.fminbound(objective, low, high, xtol=as_number(tol, "tol", 0), disp=0)
    return {"maximum" if maximum else "minimum": float(found), "objective": function(found, *more, **arguments)}


@r_function(
    "stats::optim",
    returns=replace(LIST, values_differ=_OTHER_PATH),
    formals="par fn gr ... method lower upper control hessian",
    calls={"fn": None, "gr": None},
)
def optim(
    par: object,
    fn: Callable[..., object],
    gr: Callable[..., object] | None = None,
    *more: object,
    method: str = "Nelder-Mead",
    lower: object = -np.inf,
    upper: object = np.inf,
    control: Mapping[str, float] | None = None,
    hessian: bool = False,
    **arguments: object,
) -> dict[str, object]:
    """Minimise `fn` from the start `par`, by SciPy's "Nelder-Mead", "BFGS", "CG" or "L-BFGS-B", which alone has bounds.

    `gr` is the gradient, and further arguments go to both. `control` may have `maxit`, `reltol`, and `fnscale`, which
    maximises if it is negative. The result has `par`, `value`, `counts`, `convergence` (0 for success) and `hessian`.
    """
    start = cells_of(par, "par")
    settings = dict(control or {})
    if unknown := settings.keys() - {"fnscale", "maxit", "reltol"}:
        raise StatclfError(f"control may have fnscale, maxit and reltol, but not {listing(unknown)}.")
    scale = as_number(settings.get("fnscale", 1), "fnscale") or 1
    method = one_of(method, "method", ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B"))
    bounds = np.column_stack([np.resize(numbers_of(each, "A bound"), len(start)) for each in (lower, upper)])
    method = "L-BFGS-B" if np.isfinite(bounds).any() else method

    def at(function: Callable[..., object], x: np.ndarray) -> object:
        return checked_function(function)(start.holding(x).to_result(), *more, **arguments)

    def objective(x: np.ndarray) -> float:
        value = _one_number(at(fn, x)) / scale
        return value if np.isfinite(value) else np.inf

    if objective(start.numbers("par")) == np.inf:
        raise StatclfError("fn has no finite value at par. Start elsewhere.")
    gradient = "3-point" if gr is None else lambda x: numbers_of(at(gr, x), "The gradient") / scale
    with np.errstate(all="ignore"):
        found = scipy.optimize.minimize(
            objective,
            start.numbers("par"),
            method=method,
            jac=None if method == "Nelder-Mead" else gradient,
            bounds=bounds if method == "L-BFGS-B" else None,
            tol=as_number(settings["reltol"], "reltol", 0) if "reltol" in settings else None,
            options={"maxiter": as_count(settings["maxit"], "maxit")} if "maxit" in settings else {},
        )
    # BFGS reports a loss of precision where rounding hides any further descent, which R counts as convergence.
    has_converged = found.success or found.status == 2 and method in ("BFGS", "CG")
    answer = {
        "par": start.holding(found.x).to_result(),
        "value": float(found.fun * scale),
        "counts": pd.Series({"function": found.nfev, "gradient": found.get("njev", np.nan)}),
        "convergence": int(not has_converged),
        "message": found.message if method == "L-BFGS-B" else None,
    }
    if as_flag(hessian, "hessian"):
        answer["hessian"] = make_matrix(scale * _second_differences(objective, found.x), start.names, start.names)
    return answer


def _second_differences(function: Callable[[np.ndarray], float], x: np.ndarray) -> np.ndarray:
    steps = _STEP * np.eye(len(x))
    corners = [
        [function(x + a + b) - function(x + a - b) - function(x - a + b) + function(x - a - b) for a in steps]
        for b in steps
    ]
    return np.array(corners) / (2 * _STEP) ** 2

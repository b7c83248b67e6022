"""The curve and band of `geom_smooth`, from the model that R would fit."""

from typing import Any

import numpy as np
import pandas as pd
import plotnine
from scipy import linalg, optimize, stats
from scipy.interpolate import CubicSpline

import statclf
from statclf.errors import StatclfError, UnsupportedError, from_extra, one_of, warn
from statclf.inputs.vectors import as_count

_LEAST_ROWS_FOR_SPLINE = 1000
_KNOTS = 10
_MOST_PLACES = 10_000
# The band of a loess takes memory in the square of the rows: this many need 800 MB for each matrix.
_MOST_ROWS_FOR_LOESS_BAND = 10_000
Estimates = tuple[np.ndarray, np.ndarray, np.ndarray]  # the curve, and the lower and upper edges of its band


class Smooth(plotnine.stat_smooth):
    DEFAULT_PARAMS = plotnine.stat_smooth.DEFAULT_PARAMS | {"env": None}

    def setup_params(self, data: pd.DataFrame) -> None:
        options = self.params
        method = one_of(options["method"], "method", ("auto", *_METHODS))
        if method == "auto":
            method = (
                "loess"
                if data.groupby(["PANEL", "group"], observed=True).size().max() < _LEAST_ROWS_FOR_SPLINE
                else "gam"
            )
        formula = "".join(str(options["formula"] or "y~x").split())
        if method == "gam" and options["formula"] and formula == "y~x":
            method = "lm"
        elif method in ("loess", "gam") and formula not in ("y~x", "y~s(x)", 'y~s(x,bs="cs")'):
            raise StatclfError(f"A smooth by {method} takes no formula here. Use method='lm' with it.")
        options["method"] = method

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        options = self.params
        if data["x"].nunique() < 2:
            return pd.DataFrame()
        low, high = scales.x.dimension() if options["fullrange"] else (data["x"].min(), data["x"].max())
        places = np.linspace(low, high, as_count(options["n"], "n", 2, _MOST_PLACES))
        rows = pd.DataFrame({"x": data["x"], "y": data["y"], "weight": data.get("weight", 1)}, dtype=float)
        try:
            curve, lower, upper = _METHODS[options["method"]](rows, places, options)
        except ValueError as error:
            warn(f"A group has no smooth, since its fit failed: {error}")  # R goes on without it too.
            return pd.DataFrame()
        return pd.DataFrame({"x": places, "y": curve} | ({"ymin": lower, "ymax": upper} if options["se"] else {}))


def _with_band(curve: Any, errors: Any, freedom: float, level: float) -> Estimates:
    reach = stats.t.ppf((1 + level) / 2, freedom) * np.asarray(errors)
    return np.asarray(curve), np.asarray(curve) - reach, np.asarray(curve) + reach


def _fit(model: Any, rows: pd.DataFrame, options: dict[str, Any]) -> Any:
    formula = options["formula"] or "y ~ x"
    return model(formula, data=rows, weights="weight", env=options["env"] or {}, **(options["method_args"] or {}))


def _linear(rows: pd.DataFrame, places: np.ndarray, options: dict[str, Any]) -> Estimates:
    fit = _fit(statclf.lm, rows, options)
    found = statclf.predict(fit, pd.DataFrame({"x": places}), se_fit=True)
    return _with_band(found.fit, found.se_fit, fit.df_residual, options["level"])


def _generalised(rows: pd.DataFrame, places: np.ndarray, options: dict[str, Any]) -> Estimates:
    fit = _fit(statclf.glm, rows, options)
    found = statclf.predict(fit, pd.DataFrame({"x": places}), se_fit=True)
    curve, lower, upper = map(fit.family.linkinv, _with_band(found.fit, found.se_fit, np.inf, options["level"]))
    return curve, lower, upper


def _loess(rows: pd.DataFrame, places: np.ndarray, options: dict[str, Any]) -> Estimates:
    if options["se"] and len(rows) > _MOST_ROWS_FOR_LOESS_BAND:
        raise UnsupportedError(f"the band of a loess takes at most {_MOST_ROWS_FOR_LOESS_BAND:,} rows. Pass se=False.")
    loess = from_extra("skmisc.loess", "ggplot", "A smooth by loess").loess
    arguments = {"span": options["span"]} | (options["method_args"] or {})
    model = loess(*(np.array(rows[name]) for name in ("x", "y", "weight")), **arguments)
    has_band = options["se"]
    try:
        model.fit()
    except ValueError:
        # Where R warns of a singular neighbourhood, scikit-misc raises, but has the same curve.
        warn("A loess has too few distinct values of x in some of its neighbourhoods, and is drawn without a band.")
        has_band = False
    is_inside = (places >= rows["x"].min()) & (places <= rows["x"].max())
    found = model.predict(places[is_inside], stderror=has_band)
    errors, freedom = (found.stderr, found.df) if has_band else (0, 1)
    estimates = np.full((3, len(places)), np.nan)
    estimates[:, is_inside] = _with_band(found.values, errors, freedom, options["level"])
    return estimates[0], estimates[1], estimates[2]


def _penalised_spline(rows: pd.DataFrame, places: np.ndarray, options: dict[str, Any]) -> Estimates:
    """A cubic regression spline with shrinkage, whose smoothness REML chooses (Wood 2017, sections 5.3.1 and 6.2.5)."""
    if options["method_args"]:
        raise StatclfError("a smooth by gam takes no method_args here.")
    distinct = np.unique(rows["x"])
    if len(distinct) < _KNOTS:
        raise StatclfError(f"x has fewer than {_KNOTS} distinct values.")
    knots = np.quantile(distinct, np.linspace(0, 1, _KNOTS))
    spline = CubicSpline(knots, np.eye(_KNOTS), bc_type="natural")
    centred = linalg.null_space(spline(rows["x"]).mean(axis=0, keepdims=True))

    def columns(x: Any) -> np.ndarray:
        inside = np.clip(np.asarray(x), knots[0], knots[-1])  # Beyond the knots it is a straight line.
        basis = spline(inside) + spline(inside, 1) * (np.asarray(x) - inside)[:, None]
        return np.column_stack([np.ones(len(inside)), basis @ centred])

    root = np.sqrt(rows["weight"].to_numpy())
    mean = rows["y"].mean()
    design = columns(rows["x"]) * root[:, None]
    response = (rows["y"].to_numpy() - mean) * root
    gram = design.T @ design
    penalty = linalg.block_diag(0, centred.T @ _roughness(spline) @ centred)
    penalty *= np.trace(gram) / np.trace(penalty)

    def restricted_deviance(log_weight: float) -> float:
        penalised = gram + np.exp(log_weight) * penalty
        misfit = response @ response - response @ design @ np.linalg.solve(penalised, design.T @ response)
        return (len(rows) - 1) * np.log(misfit) + np.linalg.slogdet(penalised)[1] - (_KNOTS - 1) * log_weight

    start = min(range(-15, 21), key=restricted_deviance)
    best = optimize.minimize_scalar(restricted_deviance, bounds=(start - 1, start + 1)).x
    inverse = np.linalg.inv(gram + np.exp(best) * penalty)
    coefficients = inverse @ design.T @ response
    variance = np.sum((response - design @ coefficients) ** 2) / (len(rows) - np.trace(inverse @ gram))
    new = columns(places)
    errors = np.sqrt(variance * np.sum(new @ inverse * new, axis=1))
    return _with_band(mean + new @ coefficients, errors, np.inf, options["level"])


def _roughness(spline: CubicSpline) -> np.ndarray:
    """The integrals of products of second derivatives. Straight lines get a little too, so that they can shrink."""
    gaps = np.diff(spline.x)
    bends = spline(spline.x, 2)
    overlaps = np.diag(np.append(gaps, 0) + np.append(0, gaps)) / 3 + (np.diag(gaps, 1) + np.diag(gaps, -1)) / 6
    sizes, directions = np.linalg.eigh(bends.T @ overlaps @ bends)
    sizes[:2] = sizes[2] * np.array([0.01, 0.1])
    return directions * sizes @ directions.T


_METHODS = {"lm": _linear, "glm": _generalised, "loess": _loess, "gam": _penalised_spline}

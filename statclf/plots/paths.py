"""Along the lambdas of `glmnet`: the coefficients, and the cross-validated measure."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, one_of
from statclf.models.penalised.cv_glmnet import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.plots.canvas import (
    drawn,
    footnote,
    legend,
    name_axes,
    one_axes,
    several_axes,
    shortened,
)
from statclf.plots.devices import library
from statclf.plots.labels import label_width, name_points
from statclf.plots.marks import BLUE, GREY, RED, error_bars, style

_MOST_COLOURED = 100
_MOST_NAMED = 20


def plot_path(
    fit: GlmnetFit,
    xvar: str = "lambda",
    label: bool = False,
    sign_lambda: int = -1,
    type_coef: str = "coef",
    *,
    ax: Any = None,
) -> Any:
    """Each coefficient against `sign_lambda` × log "lambda", their L1 "norm", or the share of "dev"iance explained.

    `label` names the curves. A multinomial fit has a panel for each class, or with `type_coef="2norm"` one of the
    lengths of each variable's coefficients.
    """
    xvar = one_of(xvar, "xvar", ("lambda", "norm", "dev"))
    label = as_flag(label, "label")
    is_length = one_of(type_coef, "type_coef", ("coef", "2norm")) == "2norm"
    if is_length and fit.family != "multinomial":
        raise StatclfError('type_coef="2norm" applies only to a multinomial fit.')
    beta = fit.beta
    log_lambda = _log_lambda(fit.lambda_, sign_lambda)
    if len(fit.lambda_) < 2:
        raise StatclfError("This glmnet fit has one lambda, so it has no path to draw. Fit it without lambda_.")
    panels = {"Coefficients": beta}
    norms = beta.abs()
    if fit.family == "multinomial":
        classes = zip(fit.classnames or (), beta.columns.unique(0), strict=True)
        panels = {f"Coefficients: {shortened(name, 20)}": beta[label] for name, label in classes}
        norms = sum(each.abs() for each in panels.values())
        if is_length:
            panels = {"Coefficient 2-norms": np.sqrt(sum(each**2 for each in panels.values()))}
    x, x_name = {
        "lambda": log_lambda,
        "norm": (norms.sum().to_numpy(), "L1 Norm"),
        "dev": (fit.dev_ratio, "Fraction Deviance Explained"),
    }[xvar]
    columns = 2 if len(panels) == 4 else min(len(panels), 3 if len(panels) < 10 else 4)
    axes = several_axes(ax, len(panels), columns, (6.4, 4.6) if len(panels) == 1 else (4.2, 3.6))
    # A variable keeps its style from panel to panel.
    ranks = np.argsort(np.argsort(-norms.max(axis=1).to_numpy(), kind="stable"))
    for panel, (y_name, coefficients) in zip(axes, panels.items(), strict=True):
        name_axes(panel, x_name, y_name)
        _curves(panel, x, coefficients, ranks, int(norms.any(axis=1).sum()))
        _counts_above(panel, x, (coefficients != 0).sum().to_numpy())
        if label:
            _name_curves(panel, x, coefficients)
    return drawn(axes)


def _log_lambda(lambdas: np.ndarray, sign: Any) -> tuple[np.ndarray, str]:
    """With the axis's name. A lambda of zero has no place on it."""
    if not np.isscalar(sign) or sign not in (-1, 1):
        raise StatclfError(f"sign_lambda must be -1 or 1, not {brief(sign)}.")
    return sign * np.log(np.where(lambdas > 0, lambdas, np.nan)), "Log(λ)" if sign == 1 else "−Log(λ)"


def _curves(ax: Any, x: np.ndarray, coefficients: pd.DataFrame, ranks: np.ndarray, count: int) -> None:
    values = coefficients.to_numpy()
    is_used = values.any(axis=1)
    ax.plot(x, np.zeros(len(x)), color=GREY, linewidth=0.5)  # It sets the axis if no coefficient leaves zero.
    for at in np.flatnonzero(is_used & (ranks < _MOST_COLOURED)):
        look = style(ranks[at], count)
        ax.plot(x, values[at], color=look.color, linestyle=look.linestyle, linewidth=1.3, label=coefficients.index[at])
    if len(rest := values[is_used & (ranks >= _MOST_COLOURED)]):
        lines = np.stack(np.broadcast_arrays(x, rest), axis=2)
        faint = {"colors": "0.8", "linewidths": 0.5, "zorder": 1, "rasterized": True}
        ax.add_collection(library("collections").LineCollection(lines, **faint))
        footnote(ax, f"{len(rest):,} smaller paths in grey")


def _counts_above(ax: Any, x: np.ndarray, counts: np.ndarray) -> None:
    """The number of nonzero coefficients, at some of the lambdas."""
    known = np.flatnonzero(np.isfinite(x))
    wanted = np.linspace(x[known].min(), x[known].max(), 7)
    nearest = np.unique(known[np.abs(x[known] - wanted[:, None]).argmin(axis=1)])
    nearest = nearest[np.append(True, np.abs(np.diff(x[nearest])) > np.ptp(wanted) / 15)]
    top = ax.secondary_xaxis("top")
    top.set_ticks(x[nearest], [str(count) for count in counts[nearest]], fontsize="small")
    top.set_xlabel("Nonzero coefficients", fontsize="small")


def _name_curves(ax: Any, x: np.ndarray, coefficients: pd.DataFrame) -> None:
    """The largest, at the smallest lambda, in room that is made beside the curves."""
    last = np.flatnonzero(np.isfinite(x))[-1]
    ends = coefficients.iloc[:, last]
    most = min(_MOST_NAMED, int(ax.bbox.height / ax.figure.dpi * 6))
    named = ends.iloc[np.argsort(-ends.abs().to_numpy(), kind="stable")[: min(most, np.count_nonzero(ends))]]
    if not len(named):
        return
    (left, right) = ax.get_xlim()
    side = 1 if x[last] >= x[0] else -1
    share = min(0.45, label_width(named.index).max() / (ax.bbox.width / ax.figure.dpi * 72))
    room = (right - left) * share / (1 - share)
    ax.set_xlim((left, x[last] + room) if side > 0 else (x[last] - room, right))
    name_points(ax, np.full(len(named), x[last]), named.to_numpy(), list(named.index), side=side)


def plot_cv_glmnet(fit: CvGlmnetFit, sign_lambda: int = -1, *, ax: Any = None) -> Any:
    """The measure and its standard error against `sign_lambda` × log lambda, with lambda.min and lambda.1se marked."""
    x, x_name = _log_lambda(fit.lambda_, sign_lambda)
    ax = one_axes(ax)
    known = np.isfinite(x) & np.isfinite(fit.cvm) & np.isfinite(fit.cvsd)
    error_bars(ax, x[known], fit.cvm[known], fit.cvsd[known], linestyle="", color=RED, ecolor="0.65", markersize=3)
    keys = [
        ax.axvline(x[place - 1], color=BLUE, linestyle=line, linewidth=1, label=name)
        for place, name, line in zip(fit.index.to_numpy(), ("lambda.min", "lambda.1se"), ("--", ":"), strict=True)
    ]
    _counts_above(ax, x, fit.nzero)
    name_axes(ax, x_name, fit.name)
    legend(ax, keys, [f"lambda.min = {fit.lambda_min:.3g}", f"lambda.1se = {fit.lambda_1se:.3g}"], loc="best")
    return ax

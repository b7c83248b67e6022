"""The plots of `glmnet` and `cv_glmnet` fits: the coefficients along the path, and the cross-validated measure."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, brief, one_of
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit, predictor_classes, slopes_by_predictor
from statclf.plots.canvas import drawn, footnote, legend, name_axes, one_axes, several_axes, shortened
from statclf.plots.devices import library
from statclf.plots.labels import label_width, name_points
from statclf.plots.marks import BLUE, GREY, RED, error_bars, style

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_COLOURED = 100  # More curves than this cannot be told apart, and are slow to draw one by one.
_MOST_NAMED = 20
_NAMES_PER_INCH = 6  # of a panel's height; more would overlap
_POINTS_PER_INCH = 72


class _Panel(NamedTuple):
    y_name: str
    curves: pd.DataFrame  # a row for each variable, and a column for each lambda


def plot_path(
    fit: GlmnetFit,
    xvar: str = "lambda",
    label: bool = False,
    sign_lambda: int = -1,
    type_coef: str = "coef",
    *,
    ax: "Axes | Sequence[Axes] | np.ndarray | None" = None,
) -> "Axes | Figure":
    """Draw each coefficient along the path.

    `xvar` chooses the x axis: "lambda" for `sign_lambda` × log lambda, "norm" for the coefficients' L1 norm, or "dev"
    for the share of the deviance explained. `label` names the curves. A multinomial fit has a panel for each class, or
    with `type_coef="2norm"` one of the lengths of each variable's coefficients.
    """
    xvar = one_of(xvar, "xvar", ("lambda", "norm", "dev"))
    label = as_flag(label, "label")
    shows_lengths = one_of(type_coef, "type_coef", ("coef", "2norm")) == "2norm"
    classes = predictor_classes(fit)
    if shows_lengths and classes is None:
        raise StatclfError('type_coef="2norm" applies only to a multinomial fit.')
    log_lambda = _log_lambda(fit.lambda_, sign_lambda)
    if len(fit.lambda_) < 2:
        raise StatclfError("This glmnet fit has one lambda, so it has no path to draw. Fit it without lambda_.")

    slopes = slopes_by_predictor(fit)
    sizes = sum(table.abs().to_numpy() for table in slopes)  # by variable and lambda, added over the classes
    x_axes = {
        "lambda": log_lambda,
        "norm": (np.sum(sizes, axis=0), "L1 Norm"),
        "dev": (fit.dev_ratio, "Fraction Deviance Explained"),
    }
    x, x_name = x_axes[xvar]
    # A variable's style follows from its rank by greatest size, so that it is the same in every panel.
    greatest_sizes = np.max(sizes, axis=1)
    ranks = np.argsort(np.argsort(-greatest_sizes, kind="stable"))

    panels = _panels(slopes, classes, shows_lengths)
    panel_size = (6.4, 4.6) if len(panels) == 1 else (4.2, 3.6)
    all_axes = several_axes(ax, len(panels), _columns_for(len(panels)), panel_size)
    for axes, panel in zip(all_axes, panels, strict=True):
        name_axes(axes, x_name, panel.y_name)
        _draw_curves(axes, x, panel.curves, ranks, int(np.count_nonzero(greatest_sizes)))
        _counts_above(axes, x, (panel.curves != 0).sum().to_numpy())
        if label:
            _name_curves(axes, x, panel.curves)
    return drawn(all_axes)


def plot_cv_glmnet(fit: CvGlmnetFit, sign_lambda: int = -1, *, ax: "Axes | None" = None) -> "Axes":
    """The measure and its standard error against `sign_lambda` × log lambda, with lambda.min and lambda.1se marked."""
    x, x_name = _log_lambda(fit.lambda_, sign_lambda)
    axes = one_axes(ax)
    shown = np.isfinite(x) & np.isfinite(fit.cvm) & np.isfinite(fit.cvsd)
    error_bars(axes, x[shown], fit.cvm[shown], fit.cvsd[shown], linestyle="", color=RED, ecolor="0.65", markersize=3)
    x_min, x_1se = x[fit.index.to_numpy() - 1]
    lines = [
        axes.axvline(x_min, color=BLUE, linestyle="--", linewidth=1, label="lambda.min"),
        axes.axvline(x_1se, color=BLUE, linestyle=":", linewidth=1, label="lambda.1se"),
    ]
    _counts_above(axes, x, fit.nzero)
    name_axes(axes, x_name, fit.name)
    legend(axes, lines, [f"lambda.min = {fit.lambda_min:.3g}", f"lambda.1se = {fit.lambda_1se:.3g}"], loc="best")
    return axes


def _panels(slopes: list[pd.DataFrame], classes: list[str] | None, shows_lengths: bool) -> list[_Panel]:
    """What each panel shows. `slopes` has a table for each of the classes, or just one if they are None."""
    if classes is None:
        return [_Panel("Coefficients", slopes[0])]
    if shows_lengths:
        return [_Panel("Coefficient 2-norms", np.sqrt(sum(table**2 for table in slopes)))]
    return [_Panel(f"Coefficients: {shortened(name, 20)}", table) for name, table in zip(classes, slopes, strict=True)]


def _columns_for(panel_count: int) -> int:
    """How many panels stand side by side."""
    if panel_count == 4:
        return 2
    return min(panel_count, 3) if panel_count < 10 else 4


def _log_lambda(lambdas: np.ndarray, sign: int) -> tuple[np.ndarray, str]:
    """The positions on an axis of log lambda, and the name of that axis. A lambda of zero gets NaN."""
    if not np.isscalar(sign) or sign not in (-1, 1):
        raise StatclfError(f"sign_lambda must be -1 or 1, not {brief(sign)}.")
    logs = np.log(np.where(lambdas > 0, lambdas, np.nan))
    return (logs, "Log(λ)") if sign == 1 else (-logs, "−Log(λ)")


def _draw_curves(ax: "Axes", x: np.ndarray, curves: pd.DataFrame, ranks: np.ndarray, style_count: int) -> None:
    """Draw the curves that leave zero: those of the first ranks each in its own style, and the rest in grey."""
    values = curves.to_numpy()
    is_used = values.any(axis=1)
    ax.plot(x, np.zeros(len(x)), color=GREY, linewidth=0.5)  # This sets the axis even if no coefficient leaves zero.
    for row in np.flatnonzero(is_used & (ranks < _MOST_COLOURED)):
        look = style(ranks[row], style_count)
        ax.plot(x, values[row], color=look.color, linestyle=look.linestyle, linewidth=1.3, label=curves.index[row])
    minor = values[is_used & (ranks >= _MOST_COLOURED)]
    if len(minor):
        vertices = np.stack(np.broadcast_arrays(x, minor), axis=2)  # by curve, lambda and coordinate
        faint = {"colors": "0.8", "linewidths": 0.5, "zorder": 1, "rasterized": True}
        ax.add_collection(library("collections").LineCollection(vertices, **faint))
        footnote(ax, f"{len(minor):,} smaller paths in grey")


def _counts_above(ax: "Axes", x: np.ndarray, counts: np.ndarray) -> None:
    """Show the number of nonzero coefficients along the top, at up to seven lambdas that are about evenly spaced."""
    finite = np.flatnonzero(np.isfinite(x))
    targets = np.linspace(x[finite].min(), x[finite].max(), 7)
    distances = np.abs(x[finite] - targets[:, None])
    steps = np.unique(finite[distances.argmin(axis=1)])
    has_room = np.abs(np.diff(x[steps])) > np.ptp(targets) / 15
    steps = steps[np.append(True, has_room)]
    top = ax.secondary_xaxis("top")
    top.set_ticks(x[steps], [str(count) for count in counts[steps]], fontsize="small")
    top.set_xlabel("Nonzero coefficients", fontsize="small")


def _name_curves(ax: "Axes", x: np.ndarray, curves: pd.DataFrame) -> None:
    """Name the curves that are largest at the smallest lambda, and widen the x axis to make room for the names."""
    last = np.flatnonzero(np.isfinite(x))[-1]
    ends = curves.iloc[:, last]
    height_in_inches = ax.bbox.height / ax.figure.dpi
    count = min(_MOST_NAMED, int(height_in_inches * _NAMES_PER_INCH), int(np.count_nonzero(ends)))
    if count == 0:
        return
    largest_first = np.argsort(-ends.abs().to_numpy(), kind="stable")
    named = ends.iloc[largest_first[:count]]

    width_in_points = ax.bbox.width / ax.figure.dpi * _POINTS_PER_INCH
    share_for_names = min(0.45, label_width(named.index).max() / width_in_points)
    left, right = ax.get_xlim()
    room = (right - left) * share_for_names / (1 - share_for_names)
    ends_on_right = x[last] >= x[0]
    if ends_on_right:
        ax.set_xlim(left, x[last] + room)
    else:
        ax.set_xlim(x[last] - room, right)
    name_points(ax, np.full(count, x[last]), named.to_numpy(), list(named.index), side=1 if ends_on_right else -1)

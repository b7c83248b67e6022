"""`plot` of an `lm` or a `glm`: R's six diagnostic panels.

They show each row's residual, its *leverage* h, which is its entry on the diagonal of the hat matrix, and its Cook's
distance. A *standardised* residual r is a residual over its standard error. Cook's distance is r² h / (1 − h) / rank.
"""

from dataclasses import dataclass
from functools import singledispatch
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, warn
from statclf.inference.influence import cooks_distance, hatvalues, rstandard
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_count, as_numbers
from statclf.models.core.interface import level_of, rows_of
from statclf.models.core.levels import Predicts
from statclf.models.regression.estimates import LmEstimate
from statclf.models.regression.family_estimate import HasFamily, Regression
from statclf.models.regression.regression import RegressionFit
from statclf.numerics.lowess import lowess
from statclf.plots.canvas import (
    LITERAL,
    drawn,
    legend,
    name_axes,
    name_ticks,
    one_axes,
    several_axes,
    shortened,
    space_ticks,
    whole_ticks,
)
from statclf.plots.devices import has_panels
from statclf.plots.graphics.panel import PEN_ARGUMENTS, RESTYLING_ARGUMENTS, Panel, PlotOptions, check_options
from statclf.plots.graphics.pens import Pen
from statclf.plots.graphics.pretty import round_step
from statclf.plots.labels import name_points
from statclf.plots.marks import (
    BLUE,
    GREY,
    MOST_POINTS,
    RED,
    note_thinning,
    pen_for_points,
    points,
    thinned,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Smoothing more points than this takes long, and changes the curve by less than the eye can see.
_MOST_SMOOTHED = 20_000
_OWN_ARGUMENTS = ("which", "id_n", "qqline", "cook_levels", "add_smooth", "ax")
_SMOOTH_LWD = 1.7
_GUIDE = {"color": GREY, "linestyle": ":", "linewidth": 1}
_CONTOUR = {"color": GREY, "linestyle": "--", "linewidth": 0.8, "scalex": False, "scaley": False}


def plot_diagnostics(
    fit: RegressionFit,
    which: VectorLike | float = (1, 2, 3, 5),
    *,
    id_n: float = 3,
    qqline: bool = True,
    cook_levels: VectorLike | float = (0.5, 1),
    add_smooth: bool = True,
    **options: Unpack[PlotOptions],
) -> "Axes | Figure":
    """The panels in `which`, with the `id_n` most extreme rows of each labelled.

    1 is residuals against fitted values, 2 their quantiles, 3 their spread, 4 Cook's distances, 5 residuals against
    leverage, with contours of Cook's distance at `cook_levels`, and 6 Cook's distance against leverage.
    `col`, `pch`, `cex` and `bg` style the points, and `lty` and `lwd` the smooth.
    """
    check_options("plot", options, [*_OWN_ARGUMENTS, *PEN_ARGUMENTS, *RESTYLING_ARGUMENTS])
    ax = options.pop("ax", None)
    panel = Panel.of("plot", options, PEN_ARGUMENTS)
    numbers = sorted({as_count(number, "which", 1, 6) for number in as_numbers(which, "which")})
    if not numbers:
        raise StatclfError("which must name at least one of the panels 1 to 6.")
    levels = as_numbers(cook_levels, "cook_levels")
    if not (np.isfinite(levels) & (levels > 0)).all():
        raise StatclfError(f"cook_levels must be positive numbers, not {listing(levels)}.")
    style = _style(level_of(fit, HasFamily, "plot"))
    rows = _row_figures(fit, style)
    panels = _Panels(
        fit=fit,
        style=style,
        rows=rows,
        id_n=as_count(id_n, "id_n", 0, 100),
        qqline=as_flag(qqline, "qqline"),
        cook_levels=levels,
        add_smooth=as_flag(add_smooth, "add_smooth"),
        panel=panel,
        pen=pen_for_points(len(rows), options),
        smooth=Pen.of(col=RED, lty=options.get("lty"), lwd=options.get("lwd", _SMOOTH_LWD)),
    )
    if numbers != [1]:
        _check_residuals(rows)
    return panels.draw(numbers, ax)


class _Style(NamedTuple):
    """What R shows in the panels of one kind of model, and its labels for the axes."""

    residual_type: str  # of `residuals`, for the first panel
    pearson_type: str | None  # of `rstandard`, for the other panels
    fitted_label: str
    residual_label: str
    pearson_label: str
    quantile_label: str
    is_half_normal: bool  # whether the Q-Q panel shows the residuals' sizes against the half-normal distribution
    robust_iterations: int  # of the smooth


@singledispatch
def _style(estimate: HasFamily) -> _Style:
    return _Style(
        residual_type="pearson",
        pearson_type="pearson",
        fitted_label="Predicted values",
        residual_label="Pearson Residuals",
        pearson_label="Std. Pearson resid.",
        quantile_label="|Std. Deviance resid.|",
        is_half_normal=True,
        # A robust smooth would treat the rarer outcome of a binary response as outliers.
        robust_iterations=0,
    )


@_style.register
def _style_of_lm(estimate: LmEstimate) -> _Style:
    return _Style(
        residual_type="response",
        pearson_type=None,
        fitted_label="Fitted values",
        residual_label="Residuals",
        pearson_label="Standardized residuals",
        quantile_label="Standardized residuals",
        is_half_normal=False,
        robust_iterations=3,
    )


def _row_figures(fit: RegressionFit, style: _Style) -> pd.DataFrame:
    """Return what the panels show of each row whose weight is above zero. `deviance` and `pearson` are standardised."""
    model = Regression.of(fit)
    # The weights are NaN for the rows that `na.exclude` pads.
    weights = model.rows.padded(model.estimate.weights(model.rows))[0]
    is_used = weights > 0
    residuals = fit.residuals(style.residual_type)[is_used]
    influence = {
        "deviance": rstandard(fit),
        "pearson": rstandard(fit, type=style.pearson_type),
        "leverage": hatvalues(fit),
        "cook": cooks_distance(fit),
    }
    # The measures of influence leave out the rows of weight zero, but keep the padded ones.
    columns = {name: values.to_numpy()[is_used[weights != 0]] for name, values in influence.items()}
    linear_predictors = model.rows.padded(model.estimate.linear_predictors(model.rows)[:, 0])[0]
    columns |= {"fitted": linear_predictors[is_used], "residual": residuals.to_numpy()}
    return pd.DataFrame(columns, residuals.index)


def _check_residuals(rows: pd.DataFrame) -> None:
    if not np.isfinite(rows.pearson).any():
        raise StatclfError("The fit passes through every row, so it has no standardised residuals. Give which=1.")
    exact = rows.index[rows.leverage >= 1]
    if len(exact):
        warn(f"Row {listing(exact)} has leverage one and no standardised residual, so is not plotted.")


@dataclass(frozen=True)
class _Panels:
    """The panels of one fit, with a method to draw each."""

    style: _Style
    fit: RegressionFit
    rows: pd.DataFrame
    id_n: int
    qqline: bool
    cook_levels: np.ndarray
    add_smooth: bool
    panel: Panel
    pen: Pen | None  # None unless the user has styled the points
    smooth: Pen

    def draw(self, numbers: list[int], ax: object) -> "Axes | Figure":
        """Draw the panels with these numbers: into `ax`, into the layout that `par` has set, or in a new figure."""
        fills_layout = ax is None and has_panels()
        if fills_layout:
            axes = [one_axes(None) for _ in numbers]
        else:
            columns = 2 if len(numbers) == 4 else min(len(numbers), 3)
            inches = (6.4, 4.4) if len(numbers) == 1 else (4.4, 3.5)
            axes = several_axes(ax, len(numbers), columns, inches)
        drawers = [self.residuals, self.quantiles, self.spread, self.cook, self.leverage, self.cook_by_leverage]
        for number, each in zip(numbers, axes, strict=True):
            drawers[number - 1](each)
            space_ticks(each)
            self.panel.restyle(each)
        if ax is None and not fills_layout:
            model = f"{self.fit.call.name}({shortened(str(self.fit.formula), 70)})"
            axes[0].figure.supxlabel(model, fontsize="small", **LITERAL)
        return drawn(axes)

    def scatter(self, ax: Any, x: ArrayLike, y: ArrayLike, *, smooths: bool = True) -> None:
        x = np.asarray(x)
        y = np.asarray(y)
        points(ax, x, y, pen=self.pen)
        if smooths and self.add_smooth:
            is_known = np.isfinite(x) & np.isfinite(y)
            curve = lowess(*_evenly_thinned(x[is_known], y[is_known]), self.style.robust_iterations)
            ax.plot(*curve, label="lowess", **self.smooth.line())
        ax.margins(y=0.08)

    def name_extremes(self, ax: Any, x: ArrayLike, y: ArrayLike, size: ArrayLike) -> None:
        """Label the `id_n` points whose `size` is furthest from zero."""
        self.panel.set_limits(ax)
        size = np.abs(np.asarray(size))
        worst = np.argsort(-size, kind="stable")[: min(self.id_n, np.isfinite(size).sum())]
        x = np.asarray(x)[worst]
        y = np.asarray(y)[worst]
        if len(size) > MOST_POINTS:  # Thinning may have left them out.
            ax.plot(x, y, ".", color=BLUE, markersize=4)
        if len(worst):
            name_points(ax, x, y, list(map(str, self.rows.index[worst])))

    def residuals(self, ax: Any) -> None:
        x = self.rows.fitted
        y = self.rows.residual
        self.scatter(ax, x, y)
        ax.axhline(0, **_GUIDE)
        name_axes(ax, self.style.fitted_label, self.style.residual_label, "Residuals vs Fitted")
        self.name_extremes(ax, x, y, y)

    def quantiles(self, ax: Any) -> None:
        """Draw the Q-Q plot, with a line through the quartiles."""

        def quantile(p: np.ndarray) -> np.ndarray:
            return scipy.special.ndtri((1 + p) / 2 if self.style.is_half_normal else p)

        y = self.rows.deviance.abs() if self.style.is_half_normal else self.rows.deviance
        count = y.count()
        quartiles = np.array([0.25, 0.75])
        # These are the plotting positions of R's `ppoints`.
        inset = 3 / 8 if count <= 10 else 1 / 2
        x = quantile((y.rank(method="first").to_numpy() - inset) / (count + 1 - 2 * inset))
        self.scatter(ax, x, y, smooths=False)
        if self.qqline:
            ends = np.array([np.nanmin(x), np.nanmax(x)])
            line = np.polyfit(quantile(quartiles), np.nanquantile(y, quartiles), 1)
            ax.set_ylim(ax.get_ylim())
            ax.plot(ends, np.polyval(line, ends), label="qqline", **_GUIDE)
        name_axes(ax, "Theoretical Quantiles", self.style.quantile_label, "Q-Q Residuals")
        self.name_extremes(ax, x, y, y)

    def spread(self, ax: Any) -> None:
        x = self.rows.fitted
        y = np.sqrt(self.rows.pearson.abs())
        self.scatter(ax, x, y)
        ax.set_ylim(bottom=0)
        name_axes(ax, self.style.fitted_label, f"√|{self.style.pearson_label}|", "Scale-Location")
        self.name_extremes(ax, x, y, y)

    def cook(self, ax: Any) -> None:
        x = np.arange(1.0, len(self.rows) + 1)
        y = self.rows.cook.to_numpy()
        shown = thinned(x, y)
        colours = BLUE if self.pen is None else self.pen.for_rows(shown).colours
        ax.vlines(x[shown], 0, y[shown], color=colours, linewidth=1, rasterized=len(shown) < len(x))
        note_thinning(ax, len(shown), int(np.isfinite(y).sum()))
        ax.margins(y=0.08)
        ax.set_ylim(bottom=0)
        whole_ticks(ax.xaxis)
        name_axes(ax, "Obs. number", "Cook's distance", "Cook's distance")
        self.name_extremes(ax, x, y, y)

    def leverage(self, ax: Any) -> None:
        """Draw residuals against leverage or, in a balanced design, where all leverages are equal, by cell."""
        x = self.rows.leverage
        y = self.rows.pearson
        factors = [label for label, coding in rows_of(self.fit).design.codings.items() if coding.is_factor]
        if factors and np.ptp(x.to_numpy()) < 1e-10 * x.mean():
            x = self.level_combinations(ax, factors)
            self.scatter(ax, x, y)
            title = "Constant Leverage: Residuals vs Factor Levels"
            name_axes(ax, f"Factor Level Combinations ({', '.join(factors)})", self.style.pearson_label, title)
        else:
            self.scatter(ax, x, y)
            ax.set_xlim(0, _axis_end(1.06 * x[x < 1].max()))
            self.cook_contours(ax)
            name_axes(ax, "Leverage", self.style.pearson_label, "Residuals vs Leverage")
        ax.axhline(0, **_GUIDE)
        self.name_extremes(ax, x, y, self.rows.cook)

    def level_combinations(self, ax: Any, factors: list[str]) -> np.ndarray:
        """Number each row's cell, with the first factor varying slowest, and name the ticks by that factor's levels."""
        frame = rows_of(self.fit)
        cells = np.zeros(len(self.rows))
        count = 1.0
        has_weight = level_of(self.fit, Predicts, "plot").weights(frame) > 0
        for label in factors:
            size = len(frame.design.codings[label].names)
            cells = cells * size + frame.variables[label][has_weight]
            count *= size
        levels = frame.design.codings[factors[0]].names
        name_ticks(ax.xaxis, levels, (np.arange(len(levels)) + 0.5) * count / len(levels) - 0.5)
        return cells

    def cook_contours(self, ax: Any) -> None:
        """Draw the curves along which Cook's distance equals each of `cook_levels`."""
        self.panel.set_limits(ax)
        low, high = ax.set_ylim(ax.get_ylim())
        h = np.linspace(0, min(ax.get_xlim()[1], 1), 201)[1:]
        in_view = []
        for level in self.cook_levels:
            sizes = np.sqrt(level * self.fit.rank * (1 - h) / h)
            for r in (sizes, -sizes):
                (line,) = ax.plot(h, r, label=f"Cook's distance {level:g}", **_CONTOUR)
                if low < r[-1] < high:
                    in_view.append(line)
                    _name_line(ax, f"{level:g}", h[-1], r[-1])
        if in_view:
            legend(ax, in_view[:1], ["Cook's distance"], loc="best")

    def cook_by_leverage(self, ax: Any) -> None:
        """Draw Cook's distance against h / (1 − h)."""
        h = self.rows.leverage.where(self.rows.leverage < 1)
        x = h / (1 - h)
        y = self.rows.cook
        self.scatter(ax, x, y)
        ax.set(xlim=(0, _axis_end(1.06 * x.max())), ylim=(0, _axis_end(1.08 * y.max())))
        self.panel.set_limits(ax)
        self.residual_contours(ax)
        right = ax.get_xlim()[1]
        largest_leverage = right / (1 + right)
        ticks = np.arange(0, largest_leverage, round_step(largest_leverage / 4))
        name_ticks(ax.xaxis, [f"{tick:g}" for tick in ticks], ticks / (1 - ticks))
        name_axes(ax, "Leverage h", "Cook's distance")
        ax.set_title("Cook's dist vs Leverage h / (1 − h)", fontsize="medium", pad=12)
        self.name_extremes(ax, x, y, y)

    def residual_contours(self, ax: Any) -> None:
        """Draw the lines through the origin on which rows with equally large standardised residuals lie."""
        right = ax.get_xlim()[1]
        top = ax.get_ylim()[1]
        largest = _axis_end(self.rows.pearson.abs().max())
        step = round_step(largest / 5)
        last_named = -np.inf
        for size in np.arange(step, largest + step, step):
            slope = size**2 / self.fit.rank
            end = min(right, top / slope)
            ax.plot([0, end], [0, slope * end], label=f"|residual| {size:g}", **_CONTOUR)
            # This measures the way up the right edge and then along the top, so that no two names overlap.
            along_edge = slope * end / top + 1 - end / right
            if along_edge > last_named + 0.06:
                last_named = along_edge
                _name_line(ax, f"{size:g}", end, slope * end, is_at_top=end < right)


def _axis_end(end: float) -> float:
    """Replace an end of zero, which would leave an axis no length."""
    return 1.0 if end == 0 else end


def _name_line(ax: Any, text: str, x: float, y: float, *, is_at_top: bool = False) -> None:
    """Write a line's name just outside the panel, where the line leaves it."""
    offset = (0, 2) if is_at_top else (3, 0)
    alignment = {"ha": "center"} if is_at_top else {"va": "center"}
    look = {"fontsize": "x-small", "color": GREY, "annotation_clip": False}
    ax.annotate(text, (x, y), offset, textcoords="offset points", **look, **alignment)


def _evenly_thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort the points by x and, if there are very many, keep only some that are evenly spaced in that order."""
    order = np.argsort(x, kind="stable")
    order = order[np.linspace(0, len(x) - 1, min(len(x), _MOST_SMOOTHED)).round().astype(int)]
    return x[order], y[order]

"""R's six diagnostic panels for `lm` and `glm`."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
import scipy

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, warn
from statclf.inference.influence import cooks_distance, hatvalues, rstandard
from statclf.inputs.vectors import as_count, as_numbers
from statclf.models.core.interface import level_of, rows_of
from statclf.models.core.levels import Predicts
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
    styled_points,
    thinned,
)

_MOST_SMOOTHED = 20_000
_OWN_ARGUMENTS = ("which", "id_n", "qqline", "cook_levels", "add_smooth", "ax")
_SMOOTH_LWD = 1.7
_GUIDE = {"color": GREY, "linestyle": ":", "linewidth": 1}
_CONTOUR = {"color": GREY, "linestyle": "--", "linewidth": 0.8, "scalex": False, "scaley": False}


def plot_diagnostics(
    fit: RegressionFit,
    which: Any = (1, 2, 3, 5),
    *,
    id_n: float = 3,
    qqline: bool = True,
    cook_levels: Any = (0.5, 1),
    add_smooth: bool = True,
    **options: Unpack[PlotOptions],
) -> Any:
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
    rows = _rows_of(fit)
    panels = _Panels(
        fit=fit,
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
        _check_residuals(panels.rows)
    columns = 2 if len(numbers) == 4 else min(len(numbers), 3)
    fills_panels = ax is None and has_panels()
    if fills_panels:
        axes = [one_axes(None) for _ in numbers]
    else:
        axes = several_axes(ax, len(numbers), columns, (6.4, 4.4) if len(numbers) == 1 else (4.4, 3.5))
    drawers = [panels.residuals, panels.quantiles, panels.spread, panels.cook, panels.leverage, panels.cook_by_leverage]
    for number, each in zip(numbers, axes, strict=True):
        drawers[number - 1](each)
        space_ticks(each)
        panel.restyle(each)
    if ax is None and not fills_panels:
        model = f"{fit.call.name}({shortened(str(fit.formula), 70)})"
        axes[0].figure.supxlabel(model, fontsize="small", **LITERAL)
    return drawn(axes)


def _rows_of(fit: RegressionFit) -> pd.DataFrame:
    """What the panels show of each row that has a weight."""
    model = Regression.of(fit)
    weights = model.rows.padded(model.estimate.weights(model.rows))[0]
    used = weights > 0
    is_glm = not model.estimate.is_lm
    verbs: Any = fit
    residuals = fit.residuals("pearson" if is_glm else "response")[used]
    influence = {
        "deviance": rstandard(fit),
        "pearson": rstandard(fit, type="pearson" if is_glm else None),
        "leverage": hatvalues(fit),
        "cook": cooks_distance(fit),
    }
    # These leave out the rows of weight zero, but keep those that na.exclude pads.
    columns = {name: values.to_numpy()[used[weights != 0]] for name, values in influence.items()}
    columns |= {"fitted": verbs.predict().to_numpy()[used], "residual": residuals.to_numpy()}
    return pd.DataFrame(columns, residuals.index)


def _check_residuals(rows: pd.DataFrame) -> None:
    if not np.isfinite(rows.pearson).any():
        raise StatclfError("The fit passes through every row, so it has no standardised residuals. Give which=1.")
    if (exact := rows.leverage >= 1).any():
        warn(f"Row {listing(rows.index[exact])} has leverage one and no standardised residual, so is not plotted.")


@dataclass(frozen=True)
class _Panels:
    fit: RegressionFit
    rows: pd.DataFrame
    id_n: int
    qqline: bool
    cook_levels: np.ndarray
    add_smooth: bool
    panel: Panel
    pen: Pen | None  # None unless the user has styled the points
    smooth: Pen

    @property
    def is_glm(self) -> bool:
        return not level_of(self.fit, HasFamily, "plot").is_lm

    @property
    def fitted_name(self) -> str:
        return "Predicted values" if self.is_glm else "Fitted values"

    @property
    def pearson_name(self) -> str:
        return "Std. Pearson resid." if self.is_glm else "Standardized residuals"

    def scatter(self, ax: Any, x: Any, y: Any, *, smooths: bool = True) -> None:
        x = np.asarray(x)
        y = np.asarray(y)
        if self.pen is None:
            points(ax, x, y)
        else:
            styled_points(ax, x, y, self.pen)
        if smooths and self.add_smooth:
            known = np.isfinite(x) & np.isfinite(y)
            # Robustness would treat the rarer outcome of a binary response as outliers.
            ax.plot(
                *lowess(*_thinned(x[known], y[known]), 0 if self.is_glm else 3), label="lowess", **self.smooth.line()
            )
        ax.margins(y=0.08)

    def name_extremes(self, ax: Any, x: Any, y: Any, size: Any) -> None:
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
        name_axes(ax, self.fitted_name, "Pearson Residuals" if self.is_glm else "Residuals", "Residuals vs Fitted")
        self.name_extremes(ax, x, y, y)

    def quantiles(self, ax: Any) -> None:
        """Against the normal distribution; for a glm, absolute residuals against the half-normal."""

        def quantile(p: np.ndarray) -> np.ndarray:
            return scipy.special.ndtri((1 + p) / 2 if self.is_glm else p)

        y = self.rows.deviance.abs() if self.is_glm else self.rows.deviance
        count = y.count()
        quartiles = np.array([0.25, 0.75])
        inset = 3 / 8 if count <= 10 else 1 / 2
        x = quantile((y.rank(method="first").to_numpy() - inset) / (count + 1 - 2 * inset))
        self.scatter(ax, x, y, smooths=False)
        if self.qqline:
            ends = np.array([np.nanmin(x), np.nanmax(x)])
            line = np.polyfit(quantile(quartiles), np.nanquantile(y, quartiles), 1)
            ax.set_ylim(ax.get_ylim())
            ax.plot(ends, np.polyval(line, ends), label="qqline", **_GUIDE)
        y_name = "|Std. Deviance resid.|" if self.is_glm else self.pearson_name
        name_axes(ax, "Theoretical Quantiles", y_name, "Q-Q Residuals")
        self.name_extremes(ax, x, y, y)

    def spread(self, ax: Any) -> None:
        x = self.rows.fitted
        y = np.sqrt(self.rows.pearson.abs())
        self.scatter(ax, x, y)
        ax.set_ylim(bottom=0)
        name_axes(ax, self.fitted_name, f"√|{self.pearson_name}|", "Scale-Location")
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
        x = self.rows.leverage
        y = self.rows.pearson
        factors = [label for label, coding in rows_of(self.fit).design.codings.items() if coding.is_factor]
        if factors and np.ptp(x.to_numpy()) < 1e-10 * x.mean():
            x = self.level_combinations(ax, factors)
            self.scatter(ax, x, y)
            title = "Constant Leverage: Residuals vs Factor Levels"
            name_axes(ax, f"Factor Level Combinations ({', '.join(factors)})", self.pearson_name, title)
        else:
            self.scatter(ax, x, y)
            ax.set_xlim(0, 1.06 * x[x < 1].max() or 1)
            self.cook_contours(ax)
            name_axes(ax, "Leverage", self.pearson_name, "Residuals vs Leverage")
        ax.axhline(0, **_GUIDE)
        self.name_extremes(ax, x, y, self.rows.cook)

    def level_combinations(self, ax: Any, factors: list[str]) -> np.ndarray:
        """Each row's cell, with the first factor varying slowest. Its levels name the ticks."""
        frame = rows_of(self.fit)
        cells = np.zeros(len(self.rows))
        count = 1.0
        has_weight = level_of(self.fit, Predicts, "plot").weights(frame) > 0
        for label in factors:
            size = len(frame.design.codings[label].names)
            cells = cells * size + frame.variables[label][has_weight]
            count = count * size
        levels = frame.design.codings[factors[0]].names
        name_ticks(ax.xaxis, levels, (np.arange(len(levels)) + 0.5) * count / len(levels) - 0.5)
        return cells

    def cook_contours(self, ax: Any) -> None:
        """Cook's distance is r² h / (1 − h) / rank."""
        self.panel.set_limits(ax)
        low, high = ax.set_ylim(ax.get_ylim())
        h = np.linspace(0, min(ax.get_xlim()[1], 1), 201)[1:]
        in_view = []
        for level in self.cook_levels:
            for r in np.outer([1, -1], np.sqrt(level * self.fit.rank * (1 - h) / h)):
                (line,) = ax.plot(h, r, label=f"Cook's distance {level:g}", **_CONTOUR)
                if low < r[-1] < high:
                    in_view.append(line)
                    _name_line(ax, f"{level:g}", h[-1], r[-1])
        if in_view:
            legend(ax, in_view[:1], ["Cook's distance"], loc="best")

    def cook_by_leverage(self, ax: Any) -> None:
        """Rows with equally large standardised residuals lie on a line through the origin."""
        h = self.rows.leverage.where(self.rows.leverage < 1)
        x = h / (1 - h)
        y = self.rows.cook
        self.scatter(ax, x, y)
        ax.set(xlim=(0, 1.06 * x.max() or 1), ylim=(0, 1.08 * y.max() or 1))
        self.panel.set_limits(ax)
        right = ax.get_xlim()[1]
        top = ax.get_ylim()[1]
        largest = self.rows.pearson.abs().max() or 1
        step = round_step(largest / 5)
        last = -np.inf
        for size in np.arange(step, largest + step, step):
            slope = size**2 / self.fit.rank
            end = min(right, top / slope)
            ax.plot([0, end], [0, slope * end], label=f"|residual| {size:g}", **_CONTOUR)
            if (along := slope * end / top + 1 - end / right) > last + 0.06:
                last = along
                _name_line(ax, f"{size:g}", end, slope * end, is_at_top=end < right)
        ticks = np.arange(0, right / (1 + right), round_step(right / (1 + right) / 4))
        name_ticks(ax.xaxis, [f"{tick:g}" for tick in ticks], ticks / (1 - ticks))
        name_axes(ax, "Leverage h", "Cook's distance")
        ax.set_title("Cook's dist vs Leverage h / (1 − h)", fontsize="medium", pad=12)
        self.name_extremes(ax, x, y, y)


def _name_line(ax: Any, text: str, x: float, y: float, *, is_at_top: bool = False) -> None:
    """Just outside the panel, where the line leaves it."""
    offset, align = ((0, 2), {"ha": "center"}) if is_at_top else ((3, 0), {"va": "center"})
    look = {"fontsize": "x-small", "color": GREY, "annotation_clip": False}
    ax.annotate(text, (x, y), offset, textcoords="offset points", **look, **align)


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of very many points, some that are evenly spaced in the order of x. They give the same smooth to the eye."""
    order = np.argsort(x, kind="stable")
    order = order[np.linspace(0, len(x) - 1, min(len(x), _MOST_SMOOTHED)).round().astype(int)]
    return x[order], y[order]

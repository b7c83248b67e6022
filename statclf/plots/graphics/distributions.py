"""Pictures of an estimated distribution."""

from typing import TYPE_CHECKING, Unpack

import numpy as np

from statclf.inference.density import Density
from statclf.inference.ecdf import Ecdf
from statclf.plots.graphics.coordinates import Coordinates
from statclf.plots.graphics.panel import PlotOptions
from statclf.plots.graphics.scatter import scatter_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_density(x: Density, type: str = "l", **options: Unpack[PlotOptions]) -> "Axes":
    """The estimate as a curve, above a grey line at zero."""
    found = Coordinates(x.x, x.y, f"N = {x.n}   Bandwidth = {x.bw:.4g}", "Density")
    ax = scatter_plot(found, type, {"main": x.call.text().replace(".default", "", 1), **options})
    ax.axhline(0, color="0.75", linewidth=0.5, zorder=1)
    return ax


def plot_ecdf(x: Ecdf, **options: Unpack[PlotOptions]) -> "Axes":
    """The steps, between grey lines at 0 and 1."""
    margin = 0.08 * (np.ptp(x.knots) or 1)
    places = np.array([x.knots[0] - margin, *x.knots, x.knots[-1] + margin])
    ax = scatter_plot(Coordinates(places, x(places), "x", "Fn(x)"), "s", {"main": f"ecdf({x.data_name})", **options})
    for level in (0, 1):
        ax.axhline(level, color="0.75", linestyle="--", linewidth=0.8, zorder=1)
    return ax

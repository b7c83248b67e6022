"""Pictures of an estimated distribution."""

from typing import TYPE_CHECKING, Unpack

from statclf.inference.density import Density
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

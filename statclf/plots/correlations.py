"""A matrix of correlations as a picture."""

from typing import TYPE_CHECKING

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.values import matrix_cells
from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import MatrixLike
from statclf.plots.canvas import LITERAL, name_ticks, one_axes
from statclf.plots.devices import library
from statclf.plots.graphics.colours import as_colours
from statclf.plots.graphics.panel import title_text
from statclf.plots.graphics.tolerance import VALUE_LEFT_OUT, r_picture
from statclf.plots.graphics.values import Values
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VARIABLES = 200
_METHODS = ("circle", "square", "ellipse", "number", "shade", "color", "pie")


@r_picture("corrplot::corrplot", returns=VALUE_LEFT_OUT, traits=Trait.STARTS_PICTURE)
def corrplot(
    corr: MatrixLike,
    method: str = "circle",
    type: str = "full",
    col: Values = None,
    *,
    title: Values = "",
    diag: bool = True,
    addCoef_col: Values = None,
    order: str = "original",
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each correlation as a "circle", "square", "ellipse", "color" or "number", from red at -1 to blue at 1.

    `type` is "full", "upper" or "lower", and `order` "original", "alphabet", "FPC", "AOE" or "hclust". `addCoef_col`
    writes the numbers too, in that colour. "shade" is drawn as "color", and "pie" as "circle".
    """
    method = one_of(method, "method", _METHODS)
    type = one_of(type, "type", ("full", "lower", "upper"))
    cells = matrix_cells(corr, "corr")
    values = cells.numbers("corr").reshape(cells.shape, order="F")
    if values.ndim != 2 or not 0 < max(values.shape) <= _MOST_VARIABLES or (np.abs(values) > 1 + 1e-8).any():
        raise StatclfError(f"corr must be a matrix of correlations, of up to {_MOST_VARIABLES} variables.")
    down = np.array(cells.texts_along(0))
    across = np.array(cells.texts_along(1))
    if (order := one_of(order, "order", ("original", "alphabet", "FPC", "AOE", "hclust"))) != "original":
        places = _reordered(values, down, order)
        values = values[np.ix_(places, places)]
        down = down[places]
        across = across[places]
    rows, columns = np.indices(values.shape)
    is_shown = {"full": True, "lower": rows >= columns, "upper": rows <= columns}[type] & ~np.isnan(values)
    is_shown &= as_flag(diag, "diag") | (rows != columns)
    colors = library("colors")
    shades = library("cm").ScalarMappable(
        colors.Normalize(-1, 1), "RdBu" if col is None else colors.ListedColormap(as_colours(col))
    )
    ax = one_axes(ax, (6.4, 5.6))
    tiles = [(x, y, values[y, x]) for y, x in np.argwhere(is_shown)]
    shapes = [_shape("color", *tile) for tile in tiles]
    collection = library("collections").PatchCollection
    ax.add_collection(collection(shapes, facecolor="none", edgecolor="0.8", linewidth=0.5))
    if method != "number":
        ax.add_collection(
            collection([_shape(method, *tile) for tile in tiles], facecolor=shades.to_rgba(values[is_shown]))
        )
    for x, y, value in tiles if method == "number" or addCoef_col is not None else ():
        colour = shades.to_rgba(value) if addCoef_col is None else as_colours(addCoef_col, "addCoef_col")[0]
        ax.text(x, y, f"{value:.2f}", color=colour, ha="center", va="center", fontsize=min(10, 85 / len(across)))
    ax.set(xlim=(-0.5, len(across) - 0.5), ylim=(len(down) - 0.5, -0.5), aspect=1, frame_on=False)
    name_ticks(ax.xaxis, list(across), most=_MOST_VARIABLES)
    name_ticks(ax.yaxis, list(down), most=_MOST_VARIABLES)
    ax.tick_params(length=0)
    ax.set_title(title_text(title, "title"), fontweight="bold", **LITERAL)
    ax.figure.colorbar(shades, ax=ax, shrink=0.8)
    return ax


def _reordered(values: np.ndarray, names: np.ndarray, order: str) -> np.ndarray:
    """By name, by clusters, or as Friendly (2002) does: by the first eigenvector, or by its angle with the second."""
    if values.shape != values.T.shape or len(values) < 2 or np.isnan(values).any():
        raise StatclfError("order needs a square matrix with no missing value.")
    if order == "alphabet":
        return np.argsort(np.char.lower(names), kind="stable")
    if order == "hclust":
        distances = scipy.spatial.distance.squareform(1 - values, checks=False).clip(0)
        return scipy.cluster.hierarchy.leaves_list(scipy.cluster.hierarchy.complete(distances))
    second, first = np.linalg.eigh(values)[1].T[-2:]
    return np.argsort(first if order == "FPC" else np.arctan2(first, -second) % (2 * np.pi))


def _shape(method: str, x: float, y: float, value: float) -> object:
    patches = library("patches")
    if method == "ellipse":
        return patches.Ellipse((x, y), 0.85 * abs(1 + value) ** 0.5, 0.85 * abs(1 - value) ** 0.5, angle=-45)
    size = 1 if method in ("color", "shade") else 0.9 * abs(value) ** 0.5
    if method in ("circle", "pie"):
        return patches.Circle((x, y), size / 2)
    return patches.Rectangle((x - size / 2, y - size / 2), size, size)

"""Pictures that are scatter plots of something computed: a matrix's columns, and a sample's normal quantiles."""

from typing import TYPE_CHECKING, Unpack

import numpy as np
import scipy

from statclf.base.flags import as_flag
from statclf.base.values import cells_of, matrix_of, numbers_of
from statclf.errors import StatclfError
from statclf.inputs.caller import argument_name
from statclf.inputs.vectors import as_vector, check_lengths
from statclf.plots.graphics.annotations import abline
from statclf.plots.graphics.coordinates import Coordinates
from statclf.plots.graphics.panel import PEN_ARGUMENTS, PlotOptions, axes_to_add_to
from statclf.plots.graphics.pens import PLOT_TYPES, PenOptions
from statclf.plots.graphics.scatter import points, scatter_plot
from statclf.plots.graphics.tolerance import is_like_r, like_r_if_recycled, r_picture
from statclf.plots.graphics.values import Values, as_labels
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Trait

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SERIES = 2_000


def _columns(x: object, y: object) -> tuple[np.ndarray, np.ndarray]:
    up = matrix_of(x if y is None else y, "y")[0]
    across = np.arange(1.0, len(up) + 1)[:, None] if y is None else matrix_of(x)[0]
    check_lengths({"x": len(across), "y": len(up)})
    check_lengths(
        {f"A row of {name}": each.shape[1] for name, each in (("x", across), ("y", up)) if each.shape[1] != 1}
    )
    if max(across.shape[1], up.shape[1]) > _MOST_SERIES:
        raise StatclfError(f"Up to {_MOST_SERIES:,} columns can be drawn.")
    across, up = np.broadcast_arrays(across, up)
    return across, up


@r_picture("graphics::matlines", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def matlines(
    x: object, y: object = None, type: Values = "l", *, ax: "Axes | None" = None, **options: Unpack[PenOptions]
) -> "Axes":
    """Add a line for each column of `y`. Each has the next of `col`, `lty`, `lwd` and `pch`."""
    across, up = _columns(x, y)
    usual = {"col": range(1, 7), "lty": range(1, 6), "pch": list("123456789")}
    styles = {name: as_vector(values, name) for name, values in (usual | dict(options)).items()}
    # As in R, several types may be the letters of one text.
    types = list(type) if isinstance(type, str) and set(type) <= set(PLOT_TYPES) else as_labels(type, "type")
    ax = axes_to_add_to("matlines", ax)
    for column in range(up.shape[1]):
        points(
            across[:, column],
            up[:, column],
            types[column % len(types)] if types else "",
            ax=ax,
            **{name: each[column % len(each)] for name, each in styles.items()},
        )
    return ax


@r_picture("graphics::matplot", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE)
def matplot(
    x: object, y: object = None, type: Values = "p", *, add: bool = False, **options: Unpack[PlotOptions]
) -> "Axes":
    """Start a picture of each column of `y` against `x`, as `matlines` draws them."""
    across, up = _columns(x, y)
    names = ("", argument_name(x)) if y is None else (argument_name(x), argument_name(y))
    frame = {name: value for name, value in options.items() if name not in PEN_ARGUMENTS}
    found = Coordinates(across.ravel(), up.ravel(), names[0] or "", names[1] or "")
    ax = options.get("ax") if as_flag(add, "add") else scatter_plot(found, "n", frame, "matplot")
    return matlines(
        across, up, type, ax=ax, **{name: value for name, value in options.items() if name in PEN_ARGUMENTS}
    )


@r_picture("stats::qqnorm", r_defaults=like_r_if_recycled, traits=Trait.STARTS_PICTURE)
def qqnorm(y: Values, *, plot_it: bool = True, **options: Unpack[PlotOptions]) -> "Axes | dict[str, object]":
    """Draw a sample against the quantiles of the normal distribution. Without `plot_it`, return them as `x` and `y`."""
    values = numbers_of(y, "y")
    shift = 3 / 8 if (count := np.count_nonzero(~np.isnan(values))) <= 10 else 1 / 2
    shares = (scipy.stats.rankdata(values, "ordinal", nan_policy="omit") - shift) / (count + 1 - 2 * shift)
    found = Coordinates(scipy.special.ndtri(shares), values, "Theoretical Quantiles", "Sample Quantiles")
    quantiles = {"x": found.x, "y": cells_of(y).to_vector()}
    if not as_flag(plot_it, "plot_it"):
        return quantiles
    ax = scatter_plot(found, "p", {"main": "Normal Q-Q Plot", **options}, "qqnorm")
    return quantiles if is_like_r() else ax


@r_picture("stats::qqline", returns=NO_VALUE, traits=Trait.IGNORES_NAMES | Trait.ADDS_TO_PICTURE)
def qqline(
    y: Values, *, col: Values = None, lty: Values = None, lwd: Values = None, ax: "Axes | None" = None
) -> "Axes":
    """Add to `qqnorm` the line through the quartiles."""
    low, high = np.nanquantile(numbers_of(y, "y"), [0.25, 0.75])
    return abline((low + high) / 2, (high - low) / 2 / scipy.special.ndtri(0.75), col=col, lty=lty, lwd=lwd, ax=ax)

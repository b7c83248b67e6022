"""The picture of `tune` of a fitting function. As in R, the error over two parameters is a surface."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count, as_number, as_numbers
from statclf.plots.canvas import name_axes, one_axes
from statclf.plots.marks import ring
from statclf.plots.tuning import plot_tuning
from statclf.selection.tuning_result import FunctionTuning, chosen_row, grid_texts, is_numeric

Transform: TypeAlias = Callable[[np.ndarray], object] | None


def plot_function_tuning(
    result: FunctionTuning[Any],
    type: str = "contour",
    theta: float = 60,
    *,
    swapxy: bool = False,
    transform_x: Transform = None,
    transform_y: Transform = None,
    transform_z: Transform = None,
    nlevels: float = 20,
    ax: Any = None,
) -> Any:
    """Filled contours of the error if two numeric parameters vary, and else the curves of any result of `tune`.

    `type="perspective"` draws the surface instead, turned by `theta` degrees. The transforms, such as `log10`, apply to
    the first parameter, the second and the error.
    """
    is_flat = one_of(type, "type", ("contour", "perspective")) == "contour"
    counts = grid_texts(result).nunique()
    varying = list(counts.index[counts > 1])
    if not result.best:
        raise StatclfError("No parameter was tuned, so there is nothing to draw.")
    results = result.results.copy()
    for name, transform in zip(varying, (transform_x, transform_y), strict=False):
        results[name] = _transformed(results[name], transform)
    if transform_z is not None:
        results = results.assign(mean=_transformed(results["mean"], transform_z), se=np.nan)
    result = replace(result, results=results)
    if not _is_surface(result, varying):
        return plot_tuning(result, ax=ax)

    x, y = varying[::-1] if as_flag(swapxy, "swapxy") else varying
    errors = results.pivot(index=y, columns=x, values="mean")
    ax = one_axes(ax, (6.4, 4.8))
    if is_flat:
        bands = ax.contourf(errors.columns, errors.index, errors, as_count(nlevels, "nlevels", 1, 1000), cmap="Blues_r")
        ax.figure.colorbar(bands, ax=ax).set_label(result.labels[0], parse_math=False)
        chosen = results.iloc[chosen_row(result)]
        ring(ax, chosen[x], chosen[y]).set(clip_on=False)
    else:
        ax = _in_three_dimensions(ax)
        ax.plot_surface(*np.meshgrid(errors.columns, errors.index), errors, color="lightblue", edgecolor="grey")
        ax.view_init(elev=20, azim=-90 - as_number(theta, "theta"))
        ax.set_zlabel(result.labels[0], parse_math=False)
    name_axes(ax, x, y, f"Performance of {result.method}")
    return ax


def _transformed(values: pd.Series, transform: Transform) -> pd.Series | np.ndarray:
    if transform is None:
        return values
    if not callable(transform):
        raise StatclfError("A transform must be a function, such as log10.")
    return as_numbers(transform(as_numbers(values, str(values.name))), "The result of a transform")


def _is_surface(result: FunctionTuning[Any], varying: list[str]) -> bool:
    """Whether two numeric parameters vary, and each pair of their values was tried once."""
    if len(varying) != 2 or not all(is_numeric(result, name) for name in varying):
        return False
    pairs = result.results[varying]
    return bool(np.isfinite(pairs).all(axis=None) and not pairs.duplicated().any()) and (
        len(pairs) == pairs.nunique().prod()
    )


def _in_three_dimensions(ax: Any) -> Any:
    """An Axes with depth, in the place of this one."""
    if ax.name == "3d":
        return ax
    figure = ax.figure
    place = ax.get_subplotspec()
    ax.remove()
    return figure.add_subplot(place, projection="3d")

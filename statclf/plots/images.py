"""A grid of small images."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError
from statclf.formulas.design import INTERCEPT
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import as_class_vector, as_text
from statclf.inputs.labels import check_same_order
from statclf.inputs.matrices import as_matrix, numeric_frame
from statclf.inputs.vectors import as_count, check_lengths
from statclf.plots.canvas import LITERAL, several_axes, shortened
from statclf.plots.notebooks import shown_once

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_IMAGES = 400
_MOST_INCHES = 12


@public_function
def plot_images(
    x: MatrixLike,
    labels: VectorLike | None = None,
    *,
    shape: Sequence[int] | None = None,
    columns: int | None = None,
    ax: "Axes | Sequence[Axes] | np.ndarray | None" = None,
) -> "Figure":
    """Show images side by side, each under its label, and return the Figure.

    `x` is an array of n × height × width, or × 3 for colour; or it has a row for each image, as a fit's `means` and
    coefficients do. Such a row is taken as square, in grey or in colour, unless `shape` says otherwise. A frame's row
    labels are the default `labels`. Grey images share one scale, on which more is darker. If some values are negative,
    as weights are, they are blue and the positive ones red.

    R: none; nearest is `graphics::image`.

    >>> digits = head(data("digits"), 6)
    >>> len(plot_images(digits.drop(columns="digit"), labels=digits.digit).axes)
    6
    """
    images = _as_images(x, shape)
    if not 0 < len(images) <= _MOST_IMAGES:
        raise StatclfError(
            f"plot_images() shows from 1 to {_MOST_IMAGES} images, not {len(images):,}. Choose with head()."
        )
    if labels is None and isinstance(x, pd.DataFrame):
        labels = x.index
    elif labels is not None:
        check_same_order({"x": x, "labels": labels})
    titles = (
        [""] * len(images)
        if labels is None
        else ["NA" if each is None else each for each in as_text(as_class_vector(labels, "labels"))]
    )
    check_lengths({"x": len(images), "labels": len(titles)})
    count = (
        min(len(images), max(10, math.ceil(len(images) ** 0.5))) if columns is None else as_count(columns, "columns")
    )
    side = min(1.1, _MOST_INCHES / count)
    axes = several_axes(
        ax, len(images), count, (side, side * images.shape[1] / images.shape[2] + (0.25 if any(titles) else 0))
    )
    images, look = _on_one_scale(images)
    for panel, image, title in zip(axes, images, titles, strict=True):
        panel.imshow(image, interpolation="nearest", **look)
        panel.set(xticks=[], yticks=[])
        panel.set_title(shortened(title, 14), fontsize="small", **LITERAL)
    return shown_once(axes[0].figure)


def _as_images(x: Any, shape: Sequence[int] | None) -> np.ndarray:
    if not isinstance(x, pd.DataFrame) and np.ndim(x) > 2:
        values = np.asarray(x)
        given = values.shape[1:] if shape is None else tuple(shape)
        flat = numeric_frame(as_matrix(values, "x"), "x", finite=False).to_numpy()
    else:
        frame = numeric_frame(x, "x", finite=False)
        flat = (frame.T if np.ndim(x) == 1 else frame.drop(columns=INTERCEPT, errors="ignore")).to_numpy()
        width = flat.shape[1]
        grey = math.isqrt(width)
        colour = math.isqrt(width // 3)
        given = tuple(shape) if shape is not None else (grey, grey) if grey**2 == width else (colour, colour, 3)
    sizes = tuple(as_count(size, "Each entry of shape") for size in given) if all(given) else ()
    if len(sizes) not in (2, 3) or sizes[2:] not in ((), (1,), (3,), (4,)) or math.prod(sizes) != flat.shape[1]:
        raise StatclfError(
            f"Each image has {flat.shape[1]:,} values, which must be height × width, or × 3 for colour. Give that as "
            "shape=, and leave out any column that is no pixel."
        )
    return flat.reshape(len(flat), *(sizes[:2] if sizes[2:] == (1,) else sizes))


def _on_one_scale(images: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
    finite = images[np.isfinite(images)]
    low = finite.min(initial=0)
    reach = np.abs(finite).max(initial=0) or 1
    if images.ndim == 3:
        return images, {"cmap": "RdBu_r" if low < 0 else "gray_r", "vmin": -reach if low < 0 else 0, "vmax": reach}
    scaled = (images / reach + 1) / 2 if low < 0 else images / max(reach, 1)
    return np.clip(np.nan_to_num(scaled), 0, 1), {}

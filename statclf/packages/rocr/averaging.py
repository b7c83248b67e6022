"""The curves of a `performance` as plain numbers, and their average over the runs (Fawcett 2006)."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.packages.rocr.performance import Performance

Coordinate: TypeAlias = Literal["x", "y", "cutoffs"]


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    cutoffs: np.ndarray  # NaN where the performance has none apart from x

    def at(self, along: Coordinate, places: np.ndarray) -> "Curve":
        """The points at which one coordinate has these values. Several points at one value count as their mean."""
        points = pd.DataFrame(self._asdict()).groupby(getattr(self, along)).mean()
        return Curve(*(np.interp(places, points.index, points[name]) for name in self._fields))


def curves_of(result: Performance) -> list[Curve]:
    """The finite points of each run's curve."""
    if not result.x_values:
        raise StatclfError(
            f"This performance is one number ({result.y_name}), so it has no curve. Read it as y_values[0], and for "
            'the ROC curve plot performance(pred, "tpr", "fpr").'
        )
    curves = []
    for run, (across, up) in enumerate(zip(result.x_values, result.y_values, strict=True)):
        x, y = (np.atleast_1d(np.asarray(each, float)) for each in (across, up))
        cutoffs = _finite_cutoffs(result.alpha_values[run]) if result.alpha_values else np.full(len(x), np.nan)
        if not len(x) == len(y) == len(cutoffs):
            raise StatclfError("The slots of this performance differ in length, so it cannot be drawn.")
        is_drawn = np.isfinite(x) & np.isfinite(y)
        if not is_drawn.any():
            raise StatclfError(f"Run {run + 1} has no point at which both measures are finite.")
        curves.append(Curve(x[is_drawn], y[is_drawn], cutoffs[is_drawn]))
    return curves


def _finite_cutoffs(given: object) -> np.ndarray:
    """The infinite cutoff is put one average step above the highest score, so that it has a colour and a place."""
    cutoffs = np.asarray(given, float)
    finite = cutoffs[np.isfinite(cutoffs)]
    step = np.ptp(finite) / (len(finite) - 1) if len(finite) > 1 else 1
    return np.where(np.isfinite(cutoffs), cutoffs, finite.max() + step)


def even_places(curves: list[Curve], along: Coordinate, count: int) -> np.ndarray:
    """So many values of one coordinate, from its least in any run to its greatest."""
    every = np.concatenate([getattr(curve, along) for curve in curves])
    return np.linspace(every.min(), every.max(), count)


def stacked(curves: list[Curve], along: Coordinate, places: np.ndarray) -> np.ndarray:
    """Each run's points at these places, as an array of runs by coordinates by places."""
    return np.array([curve.at(along, places) for curve in curves])


def average(curves: list[Curve], along: Coordinate) -> Curve:
    places = even_places(curves, along, max(len(curve.x) for curve in curves))
    return Curve(*stacked(curves, along, places).mean(axis=0))

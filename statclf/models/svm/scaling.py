"""How `svm` standardises its columns and a numeric response, so that no variable outweighs another by its unit."""

from collections.abc import Collection

import numpy as np

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, quoted, warn
from statclf.formulas.design import Design
from statclf.inputs.labels import by_label
from statclf.internal import frozen_dataclass
from statclf.numerics.scaling import centres_and_spreads


@frozen_dataclass
class Scaling:
    """What is subtracted from each column, and what it is then divided by. They are 0 and 1 unless it `is_scaled`."""

    is_scaled: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, is_scaled: np.ndarray) -> "Scaling":
        """The scaling that gives the marked columns a mean of 0 and a standard deviation of 1."""
        centres = np.zeros(x.shape[1])
        spreads = np.ones(x.shape[1])
        if is_scaled.any():
            centres[is_scaled], spreads[is_scaled] = centres_and_spreads(x if is_scaled.all() else x[:, is_scaled])
        return cls(is_scaled=is_scaled, centres=centres, spreads=spreads)

    def applied(self, x: np.ndarray) -> np.ndarray:
        """A scaled copy of `x`, stored by rows as the solver wants it."""
        scaled = np.subtract(x, self.centres, order="C")
        scaled /= self.spreads
        return scaled

    def undone(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.spreads + self.centres

    def check_sizes(self, width: int) -> None:
        """Raise an error unless it is for so many columns, as that of a damaged file may not be."""
        if {self.is_scaled.shape, self.centres.shape, self.spreads.shape} != {(width,)} or self.is_scaled.dtype != bool:
            raise ValueError("its scaling does not fit its columns")


def scaling_of_columns(x: np.ndarray, design: Design, scale: object, *, like_r: bool) -> Scaling:
    """The scaling that the argument `scale` asks for. As in R, there is none if one of its columns is constant."""
    is_scaled = _columns_to_scale(design, scale, like_r)
    names = np.array(design.predictor_names)
    is_constant = is_scaled & (x == x[0]).all(axis=0)
    if is_constant.any():
        warn(
            f"Variable(s) {quoted(names[is_constant])} constant. Cannot scale data. No column at all has been scaled, "
            "which may spoil the fit: leave the constant ones out.",
            about="svm's constant columns",
        )
        is_scaled = np.zeros_like(is_scaled)
    scaling = Scaling.of(x, is_scaled)
    is_extreme = ~np.isfinite(scaling.spreads) | (scaling.spreads == 0)
    if is_extreme.any():
        raise StatclfError(f"{quoted(names[is_extreme])} has values too large or too small to scale. Change its unit.")
    return scaling


def scaling_of_response(y: np.ndarray, columns: Scaling) -> Scaling:
    """A numeric response is scaled if any column is, unless it is constant."""
    return Scaling.of(y[:, None], np.array([columns.is_scaled.any() and (y != y[0]).any()]))


def _columns_to_scale(design: Design, scale: object, like_r: bool) -> np.ndarray:
    """`scale` has one flag for all, or one for each column of a matrix or term of a formula. Factors stay unscaled."""
    if design.is_one_matrix:
        return _flags(scale, design.predictor_names, "column", pads=False)
    flags = _flags(scale, design.terms.term_labels, "term", pads=like_r)
    is_factor = [len(labels) == 1 and design.codings[labels[0]].is_factor for labels in design.terms.products]
    is_kept = np.array(is_factor)
    if like_r:  # R overlooks a factor whose name needs backticks.
        is_kept &= [not label.startswith("`") for label in design.terms.term_labels]
    return (flags & ~is_kept)[design.assign - 1]


def _flags(scale: object, names: list[str], noun: str, *, pads: bool) -> np.ndarray:
    """A flag for each name. With `pads`, as in R, spare flags are ignored and those that are lacking are true."""
    given = by_label(scale.tolist() if isinstance(scale, np.ndarray) else scale, names, "scale", noun)
    each = list(given) if isinstance(given, Collection) and not isinstance(given, str) else [given]
    flags = np.array([as_flag(flag, "scale") for flag in each], dtype=bool)
    if len(flags) == 1:
        return np.full(len(names), flags[0])
    if len(flags) != len(names) and not pads:
        raise StatclfError(f"scale has {len(flags)} values, but needs one for each {noun}: {quoted(names)}.")
    return np.append(flags, np.ones(len(names), dtype=bool))[: len(names)]

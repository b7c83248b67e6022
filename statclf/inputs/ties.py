"""Which values are equal but for rounding, so that a test gives one result in every unit of measurement.

As floats, 0.4 − 0.1 and 1.5 − 1.2 differ, where 4 − 1 and 15 − 12 tie. No fixed number of digits can tell that from a
true difference between two timestamps. So each value gets a bound on its own error, which sums carry along.
"""

from typing import NamedTuple

import numpy as np

from statclf.inputs.precision import LONG_INTEGER, as_written

# A change of unit or origin leaves a computed value a few floats from the true one…
_COMPUTED_SPACINGS = 2
# …and a difference of much larger numbers, such as `after - before`, may be out by this share of itself.
_CANCELLATION = 1e-10
# Neither counts for more than this share of the mean gap between values, so that crowded values stay distinct.
_SPACINGS_OF_GAP = 1e-3
_CANCELLATION_OF_GAP = 1e-8
_CLEAR_OF_NOISE = 1_000  # times the noise, which a true gap must be for the two to be told apart
_NEARLY_CERTAIN = 1 - 1e-6
_JUDGED = 1_000  # values that are spelt out to learn their precision, which is too slow to do for all


class Rounded(NamedTuple):
    """Values, with how far rounding may have moved each."""

    values: np.ndarray
    errors: np.ndarray

    def minus(self, other: "Rounded") -> "Rounded":
        values = self.values - other.values
        errors = self.errors + other.errors
        is_exact = (errors == 0) | (other.values == 0)
        return Rounded(values, errors + np.where(is_exact, 0, _spacings(values) / 2))

    def joined(self, other: "Rounded") -> "Rounded":
        return Rounded(np.append(self.values, other.values), np.append(self.errors, other.errors))

    def tied(self) -> np.ndarray:
        """The values, of which those that only rounding parts all become the least of them."""
        order = np.argsort(self.values)
        values = self.values[order]
        errors = self.errors[order]
        is_first = np.ones(len(values), dtype=bool)
        is_first[1:] = values[1:] != values[:-1]
        starts = np.flatnonzero(is_first)
        errors = np.maximum.reduceat(errors, starts)
        is_first[starts[1:]] = np.diff(values[starts]) >= errors[1:] + errors[:-1]
        tied = np.empty(len(values))
        tied[order] = values[is_first][np.cumsum(is_first) - 1]
        return tied

    def tied_in_size(self) -> np.ndarray:
        """The same where signs are set aside, as signed ranks do. What only rounding parts from zero is zero."""
        sizes = np.abs(self.values)
        is_zero = sizes < self.errors
        sizes[is_zero] = 0
        if not is_zero.all():
            sizes[~is_zero] = Rounded(sizes[~is_zero], self.errors[~is_zero]).tied()
        return np.copysign(sizes, self.values)


def as_rounded(*vectors: np.ndarray) -> list[Rounded]:
    """Vectors in one unit. If all hold short decimals, they are as people wrote them, and else they were computed."""
    are_written = all(_is_written(values) and not _is_single(values) for values in vectors)
    return [Rounded(values, _errors(values, are_written)) for values in vectors]


def with_ties(values: np.ndarray) -> np.ndarray:
    """One vector, in which the values that only rounding parts are equal."""
    return as_rounded(values)[0].tied()


def _errors(values: np.ndarray, are_written: bool) -> np.ndarray:
    spacings = _spacings(values)
    if are_written:
        return np.where(_is_whole(values), 0, spacings / 2)
    if _is_single(values):
        return _spacings(values.astype(np.float32)).astype(float) / 2
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 2:
        return (0.5 + _COMPUTED_SPACINGS) * spacings
    gap = distinct[-1] / len(distinct) - distinct[0] / len(distinct)
    of_unit = np.minimum(_COMPUTED_SPACINGS * spacings, _SPACINGS_OF_GAP * gap)
    of_cancellation = np.minimum(_CANCELLATION * _sizes(values), _CANCELLATION_OF_GAP * gap)
    if _crowd_together(distinct, _CANCELLATION_OF_GAP * gap):
        of_cancellation = 0.0
    # Probabilities differ by very little near 1, and are as distinct there as their complements are near 0.
    is_nearly_certain = (distinct[0] >= 0) & (distinct[-1] <= 1) & (values > _NEARLY_CERTAIN)
    return spacings / 2 + np.where(is_nearly_certain, 0, np.maximum(of_unit, of_cancellation))


def _crowd_together(distinct: np.ndarray, most_noise: float) -> bool:
    """Noise is far smaller than any true gap. Values that approach a limit, as tanh does, have gaps of every size."""
    gaps = np.diff(distinct)
    noise = np.minimum(_CANCELLATION * np.abs(distinct[1:]), most_noise)
    return bool(((gaps > 2 * noise) & (gaps < _CLEAR_OF_NOISE * noise)).any())


def _is_single(values: np.ndarray) -> bool:
    """Whether they were stored in single precision, which holds 0.25 as it is, but makes 5000.10009765625 of 5000.1."""
    with np.errstate(over="ignore"):
        if not (values.astype(np.float32) == values).all():
            return False
    fractions = values[~_is_whole(values)][:_JUDGED]
    return bool((as_written(fractions) != fractions).any())


def _is_written(values: np.ndarray) -> bool:
    """Whether every value is whole, or has so few decimals that several floats lie between it and the next such."""
    sizes = _sizes(values)
    sizes = sizes[~_is_whole(sizes)]
    # Higher powers of ten are not exact.
    scales = 10.0 ** np.clip(np.floor(-np.log10(4 * np.spacing(sizes))), 0, 22)
    return bool(((np.round(sizes * scales) / scales == sizes) & (sizes < LONG_INTEGER)).all())


def _is_whole(values: np.ndarray) -> np.ndarray:
    return (values == np.round(values)) & (np.abs(values) <= LONG_INTEGER)


def _sizes(values: np.ndarray) -> np.ndarray:
    """An infinite value has no rounding error, so it counts as zero."""
    return np.where(np.isfinite(values), np.abs(values), 0)


def _spacings(values: np.ndarray) -> np.ndarray:
    """The distance to the next float."""
    return np.spacing(_sizes(values))

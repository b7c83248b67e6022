"""R's `seq`, which formulas call too."""

import math
import numbers
from dataclasses import replace

import numpy as np

from statclf.errors import StatclfError, UnsupportedError
from statclf.inputs.accepted import VectorLike
from statclf.inputs.vectors import as_number, as_vector
from statclf.limits import MAX_CELLS
from statclf.numerics.glm.links import EPSILON
from statclf.rlang.kinds import COMPLETE_NUMBERS, LARGEST_COUNT, NUMBER, Kind, constant_kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given


def _kind_of_sequence(given: Given) -> Kind:
    """It is the kind of `a:b` too."""
    start = given["from_"]
    end = given["to"]
    kind = replace(COMPLETE_NUMBERS, low=min(start.low, end.low), high=max(start.high, end.high))
    if "length_out" in given:
        return replace(kind, size=given["length_out"].count)
    step = given["by"].value if "by" in given else 1
    kind = replace(kind, is_whole=start.is_whole and "by" not in given)
    if isinstance(start.value, int) and isinstance(end.value, int | float) and isinstance(step, int) and step:
        return replace(kind, size=int(abs(end.value - start.value)) // abs(step) + 1)
    return replace(kind, size=end.count) if start.value == step == 1 and end.low >= 1 else kind


@r_function("base::seq", "base::seq.int", returns=_kind_of_sequence, traits=Trait.IGNORES_NAMES | Trait.WHOLE_COLUMN)
def seq(
    from_: float | VectorLike | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> np.ndarray:
    """Evenly spaced floats, with both ends included. `seq(n)` is 1 to n, and `seq(x)` 1 to the length of a vector.

    >>> rprint(seq(0, 1, by=0.25))
    [1] 0.00 0.25 0.50 0.75 1.00
    """
    if from_ is not None and to is None and by is None and length_out is None:
        if not isinstance(from_, numbers.Real):
            return np.arange(1.0, len(as_vector(from_, "from_")) + 1)
        to = as_number(from_, "from_")
        from_ = 1
    given = {"from_": from_, "to": to, "by": by}
    start, end, step = (None if value is None else as_number(value, name) for name, value in given.items())
    if length_out is not None:
        return _of_length(start, end, step, checked_length(math.ceil(as_number(length_out, "length_out", 0))))
    start = 1.0 if start is None else start
    end = 1.0 if end is None else end
    if step is None:
        # R lets from:to fall short of its end by a single-precision epsilon.
        return start + math.copysign(1, end - start) * np.arange(checked_length(abs(end - start) + 1 + 2**-23))
    return _in_steps(start, end, step)


def _kind_of_integers(given: Given) -> Kind:
    if "to" not in given:
        given = Given(from_=constant_kind(1), to=given.first if given.first.shape == "scalar" else NUMBER)
    kind = _kind_of_sequence(given)
    return replace(kind, storage="int" if kind.is_whole else "any")


@r_function("base:::", returns=_kind_of_integers, traits=Trait.IGNORES_NAMES)
def integers(from_: float | VectorLike, to: float | VectorLike | None = None) -> np.ndarray:
    """The whole numbers from one end to the other, upwards or downwards. A start with a fraction gives floats.

    Given one number, it counts from 1 to that. Given a vector of any other length, it counts the values.

    R: the operator `:`, and `seq` with no step.
    """
    if to is None and not isinstance(from_, numbers.Real):
        count = len(from_)  # type: ignore[arg-type]
        if count != 1:
            return np.arange(1, count + 1)
    values = seq(1, as_number(from_, "from_")) if to is None else seq(from_, as_number(to, "to"))
    is_whole = values[0] % 1 == 0 and max(abs(values[0]), abs(values[-1])) < LARGEST_COUNT
    return values.astype(np.int64) if is_whole else values


def _in_steps(start: float, end: float, step: float) -> np.ndarray:
    if start != end and np.sign(step) != np.sign(end - start):
        raise StatclfError(f"Steps of by={step:g} never lead from {start:g} to {end:g}.")
    if abs(end - start) <= 100 * EPSILON * max(abs(start), abs(end)):
        return np.array([start])
    steps = checked_length((end - start) / step + 1e-10)
    return np.clip(start + np.arange(steps + 1) * step, min(start, end), max(start, end))


def _of_length(start: float | None, end: float | None, step: float | None, length: int) -> np.ndarray:
    if start is None and end is not None and step is None:
        start = end - (length - 1)
    if start is not None and end is not None:
        if step is not None:
            raise StatclfError("seq takes at most three of from_, to, by and length_out.")
        return np.linspace(start, end, length)
    offsets = np.arange(length) * (1.0 if step is None else step)
    return (1.0 if start is None else start) + offsets if end is None else end - offsets[::-1]


def checked_length(length: float, argument: str = "") -> int:
    """The length of a result, or a refusal if it is too long. `argument` names the one that gave it, if any."""
    if length > MAX_CELLS and argument:
        raise UnsupportedError(f"{argument} must be at most {MAX_CELLS:,}, the limit on size, not {length:,.15g}.")
    if length > MAX_CELLS:
        raise UnsupportedError(f"The result would have {length:,.15g} values. The limit is {MAX_CELLS:,}.")
    return int(length)

"""Rosenblatt's rule. A row of `signed` is a row of the model matrix times its class, ±1."""

from typing import NamedTuple

import numpy as np

from statclf.compiling import is_compiled, run_loop
from statclf.numerics.blocks.threads import one_blas_thread

_BATCH_CELLS = 50_000_000
_STRETCH = 128  # rows that Python skips at once if it has them all right
_ROUNDING = 1e-12  # A margin this small beside its terms has a sign that may depend on the order of the sum.


class PerceptronPasses(NamedTuple):
    """Each has an entry for each pass."""

    last: np.ndarray  # the coefficients at its end
    steadiest: np.ndarray  # those that went furthest in it without a mistake
    mistakes: np.ndarray


def perceptron_passes(signed: np.ndarray, most: int) -> PerceptronPasses:
    """In row order from zero, until a pass makes no mistake."""
    signed, coefficients = np.ascontiguousarray(signed), np.zeros(signed.shape[1])
    batches: list[PerceptronPasses] = []
    done = 0
    with one_blas_thread():
        while done < most and (not batches or batches[-1].mistakes[-1]):
            # Batches double, so that a quick success needs no compiling, and none keeps its thread busy for long.
            count = min(most - done, max(min(done, _BATCH_CELLS // signed.size), 1))
            done += count
            turns = done * len(signed)
            found = run_loop(turns, _some_passes, signed, coefficients, count, is_compiled(turns, _some_passes))
            batches.append(PerceptronPasses(*found))
    return PerceptronPasses(*(np.concatenate(each) for each in zip(*batches, strict=True)))


def _some_passes(
    signed: np.ndarray, coefficients: np.ndarray, count: int, by_entry: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compiled code is quickest `by_entry`, and Python by whole rows. A close call is decided alike in both."""
    length, width = signed.shape
    last = np.empty((count, width))
    steadiest = np.empty((count, width))
    mistakes = np.zeros(count, np.int64)
    for number in range(count):
        steadiest[number] = coefficients
        last_mistake = 0
        longest_run = 0
        for start in range(0, length, _STRETCH):
            if not by_entry and start - last_mistake > _STRETCH:
                stretch = signed[start : start + _STRETCH]
                if (stretch.dot(coefficients) > _ROUNDING * np.abs(stretch).dot(np.abs(coefficients))).all():
                    continue
            for place in range(start, min(start + _STRETCH, length)):
                margin = size = 0.0
                if by_entry:
                    for column in range(width):
                        term = signed[place, column] * coefficients[column]
                        margin = margin + term
                        size = size + abs(term)
                if not by_entry or abs(margin) <= _ROUNDING * size:
                    margin = signed[place].dot(coefficients)
                if margin > 0:
                    continue
                if place - last_mistake > longest_run:
                    steadiest[number] = coefficients
                    longest_run = place - last_mistake
                if by_entry:
                    for column in range(width):
                        coefficients[column] += signed[place, column]
                else:
                    coefficients += signed[place]
                mistakes[number] += 1
                last_mistake = place
        last[number] = coefficients
        if not mistakes[number]:
            break
    return last[: number + 1], steadiest[: number + 1], mistakes[: number + 1]

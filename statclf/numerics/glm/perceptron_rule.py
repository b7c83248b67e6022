"""Rosenblatt's rule for learning a linear classifier, for `perceptron`.

Each row x of the model matrix has a class y of +1 or −1. The functions here take `signed`, whose rows are y·x, so that
a row's margin `signed[row] @ β` is positive if the coefficients β classify it rightly. The rule visits the rows in
order, and adds y·x to β at each mistake. If some plane divides the classes, a pass without mistakes must come.

`_python_passes` is the rule. Two shortcuts at the end of the file give the same results sooner: skipping rows that are
surely right, and a version of the loop for Numba to compile when there are many rows or passes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statclf.compiling import is_compiled, run_loop
from statclf.numerics.blocks.threads import one_blas_thread

_BATCH_CELLS = 50_000_000  # Compiled code cannot be stopped, so one call of it visits at most this many numbers.
_CHUNK_ROWS = 128  # Python checks this many rows at once when mistakes have become rare.
_ROUNDING = 1e-12  # A margin this small beside its terms has a sign that may depend on the order of their sum.


class PerceptronPasses(NamedTuple):
    """The history of the rule. Each array has an entry for each pass over the rows."""

    final: np.ndarray  # the coefficients at the end of the pass
    longest_lasting: np.ndarray  # the coefficients that classified the most rows in a row before a mistake ended them
    mistakes: np.ndarray


def _python_passes(signed: np.ndarray, coefficients: np.ndarray, n_passes: int) -> PerceptronPasses:
    """Make up to `n_passes` passes, updating `coefficients` in place. Stop after a pass with no mistake."""
    history = []
    for _ in range(n_passes):
        mistakes = 0
        last_mistake = 0
        longest_run = 0
        longest_lasting = coefficients.copy()
        for row in _rows_to_check(signed, coefficients):
            if signed[row].dot(coefficients) > 0:
                continue
            if row - last_mistake > longest_run:
                longest_run = row - last_mistake
                longest_lasting = coefficients.copy()
            coefficients += signed[row]
            mistakes += 1
            last_mistake = row
        history.append((coefficients.copy(), longest_lasting, mistakes))
        if not mistakes:
            break
    return PerceptronPasses(*(np.array(field) for field in zip(*history, strict=True)))


@one_blas_thread()
def perceptron_passes(signed: np.ndarray, maxit: int) -> PerceptronPasses:
    """Apply the rule from β = 0, until a pass makes no mistake or `maxit` passes have been made."""
    signed = np.ascontiguousarray(signed)
    coefficients = np.zeros(signed.shape[1])
    batches = []
    passes_made = 0
    while passes_made < maxit:
        # The batches of passes double in size, so that an early success never waits for Numba to start.
        n_passes = max(1, min(passes_made, _BATCH_CELLS // signed.size, maxit - passes_made))
        passes_made += n_passes
        rows_visited = passes_made * len(signed)
        if is_compiled(rows_visited, _compiled_passes):
            batch = PerceptronPasses(*run_loop(rows_visited, _compiled_passes, signed, coefficients, n_passes))
        else:
            batch = _python_passes(signed, coefficients, n_passes)
        batches.append(batch)
        if not batch.mistakes[-1]:
            break
    return PerceptronPasses(*(np.concatenate(field) for field in zip(*batches, strict=True)))


def _rows_to_check(signed: np.ndarray, coefficients: np.ndarray) -> Iterator[int]:
    """The positions of the rows in order, without whole chunks that the coefficients surely classify rightly.

    The caller updates `coefficients` in place as it goes. One product for a chunk is much quicker than a Python loop,
    but is wasted while mistakes are common. So it is tried only after a chunk that left the coefficients unchanged.
    """
    was_unchanged = False
    for start in range(0, len(signed), _CHUNK_ROWS):
        chunk = signed[start : start + _CHUNK_ROWS]
        if was_unchanged:
            rounding = _ROUNDING * np.abs(chunk).dot(np.abs(coefficients))
            if (chunk.dot(coefficients) > rounding).all():
                continue
        before = coefficients.tolist()
        yield from range(start, start + len(chunk))
        was_unchanged = coefficients.tolist() == before


def _compiled_passes(
    signed: np.ndarray, coefficients: np.ndarray, n_passes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`_python_passes` with loops over single numbers, which under Numba are quicker than operations on rows."""
    n, width = signed.shape
    final = np.empty((n_passes, width))
    longest_lasting = np.empty((n_passes, width))
    mistakes = np.zeros(n_passes, np.int64)
    for this_pass in range(n_passes):
        last_mistake = 0
        longest_run = 0
        longest_lasting[this_pass] = coefficients
        for row in range(n):
            margin = 0.0
            size_of_terms = 0.0
            for column in range(width):
                term = signed[row, column] * coefficients[column]
                margin += term
                size_of_terms += abs(term)
            if abs(margin) <= _ROUNDING * size_of_terms:  # Decide a close call by the same sum as Python does.
                margin = signed[row].dot(coefficients)
            if margin > 0:
                continue
            if row - last_mistake > longest_run:
                longest_run = row - last_mistake
                longest_lasting[this_pass] = coefficients
            for column in range(width):
                coefficients[column] += signed[row, column]
            mistakes[this_pass] += 1
            last_mistake = row
        final[this_pass] = coefficients
        if not mistakes[this_pass]:
            break
    n_made = this_pass + 1
    return final[:n_made], longest_lasting[:n_made], mistakes[:n_made]

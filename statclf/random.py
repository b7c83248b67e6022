"""One random stream, equal to R's default: Mersenne Twister, normals by inversion, sampling by rejection."""

import numbers
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, brief, one_of

LARGEST_INTEGER = 2**31 - 1
_WORD = 2.0**-32
# Takes the place of a zero word, so that every uniform is strictly between 0 and 1.
_SMALLEST = 0.5 / (2**32 - 1)


@dataclass
class _Stream:
    words: np.random.MT19937 = field(default_factory=np.random.MT19937)
    rounding: bool = False
    is_seeded: bool = False


_stream = _Stream()


def _reseed_after_fork() -> None:
    """Forked workers inherit the stream, and would all draw the same numbers. A seed that was set is left to hold."""
    if not _stream.is_seeded:
        _stream.words = np.random.MT19937()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_reseed_after_fork)


@checks_arguments
def set_seed(seed: float, *, sample_kind: str = "Rejection") -> None:
    """Start the stream where R's `set.seed(seed)` does.

    `sample_kind="Rounding"` makes `sample` draw as R did before 3.6, until the next call of `set_seed`.

    R: `base::set.seed`.

    >>> set_seed(42)
    >>> rprint(rnorm(2))
    [1]  1.3709584 -0.5646982
    """
    if not isinstance(seed, numbers.Real) or not abs(seed) < 2.0**31:
        raise StatclfError(f"seed must be one number from -{LARGEST_INTEGER} to {LARGEST_INTEGER}, not {brief(seed)}.")
    _stream.rounding = one_of(sample_kind, "sample_kind", ("Rejection", "Rounding", "default")) == "Rounding"
    # The state is the last 624 of 675 steps of a congruential generator.
    steps = [int(float(seed))]
    for _ in range(675):
        steps.append((69069 * steps[-1] + 1) % 2**32)
    key = np.array(steps[-624:], dtype=np.uint32)
    _stream.words.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    _stream.is_seeded = True


def uniform() -> float:
    return _stream.words.random_raw() * _WORD or _SMALLEST


def uniforms(n: int) -> np.ndarray:
    return np.maximum(_stream.words.random_raw(n) * _WORD, _SMALLEST)


def _fine_uniforms(n: int, bits: int) -> np.ndarray:
    """The leading bits of one uniform, continued by a second."""
    coarse, fine = uniforms(2 * n).reshape(n, 2).T
    return (np.floor(coarse * 2.0**bits) + fine) / 2.0**bits


def normals(n: int) -> np.ndarray:
    # The standard library's quantile is Wichura's AS 241, as R's is. SciPy's differs in the last digits.
    return np.fromiter(map(NormalDist().inv_cdf, _fine_uniforms(n, 27).tolist()), float, n)


def sample_positions(n: int, size: int, replace: bool = False, prob: np.ndarray | None = None) -> np.ndarray:
    """R's `sample(n, size, replace, prob)`, counting from 0. The caller has checked the arguments."""
    if size == 0:
        return np.empty(0, dtype=np.int64)
    if prob is not None:
        return _weighted(prob / np.cumsum(prob)[-1], size, replace)
    if replace:
        return _collect(size, lambda count: _accepted_draws(n, count))
    return _distinct(n, size) if n > 1e7 and size <= n / 2 else _shuffled(n, size)


def _collect(size: int, successes_of: Callable[[int], np.ndarray]) -> np.ndarray:
    """Run as many trials as there are values missing, until none is: that never draws further than R does."""
    batches = []
    while size:
        batches.append(successes_of(size))
        size -= len(batches[-1])
    return np.concatenate(batches)


def _random_bits(bits: int, count: int) -> np.ndarray:
    """Integers below 2^bits, built from the top 16 bits of each word."""
    pieces = _stream.words.random_raw((count, bits // 16 + 1)) >> np.uint64(16)
    joined = pieces[:, 0]
    for piece in pieces.T[1:]:
        joined = joined << np.uint64(16) | piece
    return (joined & np.uint64(2**bits - 1)).astype(np.int64)


def _accepted_draws(n: int, count: int) -> np.ndarray:
    """The positions below n that `count` trials yield."""
    if _stream.rounding:
        return (n * (_fine_uniforms(count, 25) if n > LARGEST_INTEGER else uniforms(count))).astype(np.int64)
    candidates = _random_bits((n - 1).bit_length(), count)
    return candidates[candidates < n]


def _distinct(n: int, size: int) -> np.ndarray:
    """Few of very many: draw with replacement, and pass over repeats."""
    seen: dict[int, None] = {}
    while len(seen) < size:
        seen.update(dict.fromkeys(_accepted_draws(n, size - len(seen)).tolist()))
    return np.array(list(seen))


def _shuffled(n: int, size: int) -> np.ndarray:
    """Draw from an urn, moving its last item into each gap."""
    moved: dict[int, int] = {}
    drawn: list[int] = []
    while len(drawn) < size:
        wanted = size - len(drawn)
        if _stream.rounding:
            candidates = (np.arange(n, n - wanted, -1) * uniforms(wanted)).astype(np.int64)
        else:
            # A batch ends before the urn has shrunk enough to need a bit less.
            bits = (n - 1).bit_length()
            candidates = _random_bits(bits, min(wanted, n - 2**bits // 2))
        for place in candidates.tolist():
            if place < n:
                n -= 1
                drawn.append(moved.get(place, place))
                moved[place] = moved.get(n, n)
    return np.array(drawn)


def _weighted(prob: np.ndarray, size: int, replace: bool) -> np.ndarray:
    """Invert the cumulative weights, heaviest first."""
    if replace and np.count_nonzero(len(prob) * prob > 0.1) > 200:
        return _by_alias(prob, size)
    order = _heaviest_first(prob)[: np.count_nonzero(prob)]
    weights = prob[order]
    if replace:
        return order[np.searchsorted(np.cumsum(weights[:-1]), uniforms(size))]
    drawn, mass = np.empty(size, dtype=np.int64), 1.0
    for i, u in enumerate(uniforms(size)):
        place = np.searchsorted(np.cumsum(weights[:-1]), mass * u)
        drawn[i], mass = order[place], mass - weights[place]
        order, weights = np.delete(order, place), np.delete(weights, place)
    return drawn


def _heaviest_first(prob: np.ndarray) -> np.ndarray:
    """Heapsort, because a seeded sample depends on the order in which it leaves equal weights."""
    weight, heap = prob.tolist(), list(range(len(prob)))

    def sink(item: int, place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            if child + 1 < end and weight[heap[child + 1]] < weight[heap[child]]:
                child += 1
            if weight[item] <= weight[heap[child]]:
                break
            heap[place], place = heap[child], child
        heap[place] = item

    for place in reversed(range(len(heap) // 2)):
        sink(heap[place], place, len(heap))
    for end in reversed(range(1, len(heap))):
        item, heap[end] = heap[end], heap[0]
        sink(item, 0, end)
    return np.array(heap)


def _by_alias(prob: np.ndarray, size: int) -> np.ndarray:
    """Walker's method (Ripley 1987, Stochastic Simulation): n equal cells, each shared by at most two items."""
    n = len(prob)
    share, alias = n * prob, np.arange(n)
    light, heavy = np.flatnonzero(share < 1), np.flatnonzero(share >= 1)
    # Heavy items fill the cells of light ones. One that has given too much is light in its turn.
    queue, next_donor = [*light, *heavy[::-1]], len(light)
    for turn, item in enumerate(queue):
        if not turn < next_donor < n:
            break
        donor = alias[item] = queue[next_donor]
        share[donor] += share[item] - 1
        next_donor += share[donor] < 1
    if _stream.rounding:
        u, cell = np.modf(n * uniforms(size))
    else:
        cell, u = np.array([(_position(n), uniform()) for _ in range(size)]).T
    cell = cell.astype(np.int64)
    return np.where(u < share[cell], cell, alias[cell])


def _position(n: int) -> int:
    """One position by rejection, without the cost of arrays."""
    bits = (n - 1).bit_length()
    while True:
        joined = 0
        for _ in range(bits // 16 + 1):
            joined = joined << 16 | _stream.words.random_raw() >> 16
        if joined % 2**bits < n:
            return joined % 2**bits

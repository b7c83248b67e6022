"""One random stream, equal to R's default: Mersenne Twister, normals by inversion, sampling by rejection."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from statclf.compiling import is_compiled, run_loop

LARGEST_INTEGER = 2**31 - 1
_WORD = 2.0**-32
_FEW = 24  # draws, up to which Python's arithmetic is done before NumPy's has started
_SMALL_URN = 1_000  # items
_BATCH = 200_000  # draws whose words are held at once
# Takes the place of a zero word, so that every uniform is strictly between 0 and 1.
_SMALLEST = 0.5 / (2**32 - 1)
# The standard library's quantile is Wichura's AS 241, as R's is. SciPy's differs in the last digits.


@dataclass
class Stream:
    words: np.random.MT19937 = field(default_factory=np.random.MT19937)
    rounding: bool = False
    keeps_kind: bool = False  # whether `rounding` outlasts a new seed
    is_seeded: bool = False


_stream = Stream()


def _reseed_after_fork() -> None:
    """Forked workers inherit the stream, and would all draw the same numbers. A seed that was set is left to hold."""
    if not _stream.is_seeded:
        _stream.words = np.random.MT19937()


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_reseed_after_fork)


def stream_state() -> Stream:
    return copy.deepcopy(_stream)


@contextmanager
def stream_from(state: Stream) -> Iterator[None]:
    """Draw again from an earlier state, and then go on from the present one."""
    present = dict(vars(_stream))
    vars(_stream).update(vars(copy.deepcopy(state)))
    try:
        yield
    finally:
        vars(_stream).update(present)


def is_rounding() -> bool:
    return _stream.rounding


def set_rounding(rounding: bool, *, keeps_kind: bool) -> None:
    _stream.rounding = rounding
    _stream.keeps_kind = keeps_kind and rounding


def restart_stream() -> None:
    """Seed the stream with its own next number, as R does whenever a generator is chosen."""
    reseed(int(uniform() * (2**32 - 1)))


def reseed(seed: int) -> None:
    """Go on from a seed that was itself drawn. Unlike the user's `set_seed`, this changes nothing but the state."""
    is_seeded = _stream.is_seeded
    start_stream(int(seed), rounding=_stream.rounding, keeps_kind=_stream.keeps_kind)
    _stream.is_seeded = is_seeded


def start_stream(seed: int, *, rounding: bool | None, keeps_kind: bool = False) -> None:
    """`rounding` makes `sample` draw as R did before 3.6. None turns it off, unless it was set with `keeps_kind`."""
    if rounding is not None or not _stream.keeps_kind:
        set_rounding(bool(rounding), keeps_kind=keeps_kind)
    # The state is the last 624 of 675 steps of a congruential generator.
    steps = [seed]
    for _ in range(675):
        steps.append((69069 * steps[-1] + 1) % 2**32)
    key = np.array(steps[-624:], dtype=np.uint32)
    _stream.words.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    _stream.is_seeded = True


def uniform() -> float:
    return _stream.words.random_raw() * _WORD or _SMALLEST


def uniforms(n: int) -> np.ndarray:
    if n <= _FEW:
        return np.array([word * _WORD or _SMALLEST for word in _stream.words.random_raw(n).tolist()])
    return np.maximum(_stream.words.random_raw(n) * _WORD, _SMALLEST)


def _fine_uniforms(n: int, bits: int) -> np.ndarray:
    """The leading bits of one uniform, continued by a second."""
    coarse, fine = uniforms(2 * n).reshape(n, 2).T
    return (np.floor(coarse * 2.0**bits) + fine) / 2.0**bits


@cache
def _normal_quantile_function() -> Callable[[float], float]:
    from statistics import NormalDist  # This takes as long to import as a small fit does to run.

    return NormalDist().inv_cdf


def normals(n: int) -> np.ndarray:
    quantile = _normal_quantile_function()
    if n > _FEW:
        return np.fromiter(map(quantile, _fine_uniforms(n, 27).tolist()), float, n)
    pairs = _stream.words.random_raw((n, 2)).tolist()
    return np.array([quantile(((coarse >> 5) + (fine * _WORD or _SMALLEST)) / 2**27) for coarse, fine in pairs])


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
    width = bits // 16 + 1
    pieces = _stream.words.random_raw(count * width).view(np.int64) >> 16
    joined = pieces[::width]
    for place in range(1, width):
        joined = joined << 16 | pieces[place::width]
    return joined & (2**bits - 1)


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


class _Urn(dict[int, int]):
    """Few draws from a large urn note only the places whose items have moved."""

    def __missing__(self, place: int) -> int:
        return place


def _shuffled(n: int, size: int) -> np.ndarray:
    """Draw from an urn, moving its last item into each gap."""
    if n <= _SMALL_URN and not _stream.rounding:
        return _shuffled_small(n, size)
    urn = np.arange(n) if is_compiled(size, _draw_from_urn) else _Urn()
    drawn = np.empty(size, dtype=np.int64)
    count = 0
    while count < size:
        wanted = size - count
        left = n - count
        if _stream.rounding:
            candidates = (np.arange(left, left - wanted, -1) * uniforms(wanted)).astype(np.int64)
        else:
            # A batch ends before the urn has shrunk enough to need a bit less.
            bits = (left - 1).bit_length()
            candidates = _random_bits(bits, min(wanted, left - 2**bits // 2))
        count += run_loop(
            size, _draw_from_urn, urn, left, candidates.tolist() if isinstance(urn, _Urn) else candidates, drawn[count:]
        )
    return drawn


def _shuffled_small(left: int, size: int) -> np.ndarray:
    """The same for an urn so small that one word makes a trial, and NumPy's batches would cost more than they save."""
    urn = _Urn() if left > 10 * size else list(range(left))
    drawn: list[int] = []
    while len(drawn) < size:
        for word in _stream.words.random_raw(size - len(drawn)).tolist():
            place = (word >> 16) % (1 << (left - 1).bit_length())
            if place < left:
                left -= 1
                drawn.append(urn[place])
                urn[place] = urn[left]
    return np.array(drawn)


def _draw_from_urn(urn: np.ndarray | _Urn, left: int, candidates: Iterable[int], drawn: np.ndarray) -> int:
    count = 0
    for place in candidates:
        if place < left:
            drawn[count] = urn[place]
            urn[place] = urn[left - 1]
            count = count + 1
            left = left - 1
    return count


def _weighted(prob: np.ndarray, size: int, replace: bool) -> np.ndarray:
    """Invert the cumulative weights, heaviest first."""
    if replace and np.count_nonzero(len(prob) * prob > 0.1) > 200:
        return _by_alias(prob, size)
    order = run_loop(10 * len(prob), _heaviest_first, prob)[: np.count_nonzero(prob)]
    weights = prob[order]
    if replace:
        return order[np.searchsorted(np.cumsum(weights[:-1]), uniforms(size))]
    drawn = np.empty(size, dtype=np.int64)
    mass = 1.0
    for i, chance in enumerate(uniforms(size)):
        last = len(order) - 1 - i
        place = np.searchsorted(np.cumsum(weights[:last]), mass * chance)
        drawn[i] = order[place]
        mass = mass - weights[place]
        order[place:last] = order[place + 1 : last + 1]
        weights[place:last] = weights[place + 1 : last + 1]
    return drawn


def _heaviest_first(weight: np.ndarray) -> np.ndarray:
    """Heapsort, because a seeded sample depends on the order in which it leaves equal weights."""
    heap = np.arange(len(weight))
    size = len(weight)
    # The first turns build the heap, and each of the others moves its lightest item to the end.
    for turn in range(size + size // 2 - 1, 0, -1):
        place = max(turn - size, 0)
        end = min(turn, size)
        item = heap[place] if turn >= size else heap[end]
        if turn < size:
            heap[end] = heap[0]
        while 2 * place + 1 < end:
            child = 2 * place + 1
            if child + 1 < end and weight[heap[child + 1]] < weight[heap[child]]:
                child += 1
            if weight[item] <= weight[heap[child]]:
                break
            heap[place] = heap[child]
            place = child
        heap[place] = item
    return heap


def _by_alias(prob: np.ndarray, size: int) -> np.ndarray:
    """Walker's method (Ripley 1987, Stochastic Simulation): n equal cells, each shared by at most two items."""
    n = len(prob)
    share = n * prob
    light = np.flatnonzero(share < 1)
    heavy = np.flatnonzero(share >= 1)
    alias = run_loop(n, _fill_cells, share, np.concatenate([light, heavy[::-1]]), len(light))
    u, cell = np.modf(n * uniforms(size)) if _stream.rounding else _uniforms_and_cells(n, size)
    cell = cell.astype(np.int64, copy=False)
    return np.where(u < share[cell], cell, alias[cell])


def _fill_cells(share: np.ndarray, queue: np.ndarray, next_donor: int) -> np.ndarray:
    """Heavy items fill the cells of light ones. One that has given too much is light in its turn."""
    alias = np.arange(len(share))
    for turn, item in enumerate(queue):
        if not turn < next_donor < len(share):
            break
        donor = alias[item] = queue[next_donor]
        share[donor] += share[item] - 1
        next_donor += share[donor] < 1
    return alias


def _uniforms_and_cells(n: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """R draws a cell by rejection and then a uniform, in turns. No more words are taken than are sure to be needed."""
    bits = (n - 1).bit_length()
    words_of_cell = bits // 16 + 1
    cells = np.empty(size, dtype=np.int64)
    chances = np.empty(size, dtype=np.int64)
    count = 0
    words = np.empty(0, dtype=np.int64)
    while count < size:
        needed = min(size - count, _BATCH) * (words_of_cell + 1) - len(words)
        words = np.append(words, _stream.words.random_raw(needed).view(np.int64))
        found, used = run_loop(size, _read_cells, words, n, bits, cells[count:], chances[count:])
        count = count + found
        words = words[used:]
    return np.maximum(chances * _WORD, _SMALLEST), cells


def _read_cells(words: np.ndarray, n: int, bits: int, cells: np.ndarray, chances: np.ndarray) -> tuple[int, int]:
    count = 0
    used = 0
    width = bits // 16 + 1
    while used + width < len(words):
        cell = 0
        for at in range(used, used + width):
            cell = cell << 16 | words[at] >> 16
        cell = cell & ((1 << bits) - 1)
        used = used + width
        if cell < n:
            cells[count] = cell
            chances[count] = words[used]
            count = count + 1
            used = used + 1
    return count, used

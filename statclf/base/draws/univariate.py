"""Random numbers and samples, equal to R's after `set_seed`."""

import math
import numbers
import re
from dataclasses import replace
from typing import Any, TypeGuard, overload

import numpy as np
import pandas as pd

from statclf.base.draws import poissons
from statclf.base.draws.binomials import binomials
from statclf.base.flags import as_flag
from statclf.base.recycling import LIKE_R
from statclf.base.values import RValue, cells_of, is_frame, numbers_of, shaped_like
from statclf.errors import StatclfError, brief, one_of
from statclf.inputs.accepted import KeptType, Numbers, VectorLike
from statclf.inputs.factors import as_class_vector
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.rows import count_rows, take_rows
from statclf.inputs.vectors import as_number, as_numbers
from statclf.limits import MAX_CELLS
from statclf.printing.numbers import r_round
from statclf.random import (
    LARGEST_INTEGER,
    is_rounding,
    normals,
    restart_stream,
    sample_positions,
    set_rounding,
    start_stream,
    uniforms,
)
from statclf.rlang.kinds import COMPLETE_NUMBERS, COUNT, MASK, NO_VALUE, ROWS, TEXTS, UNKNOWN, Kind, Labels
from statclf.rlang.records import Defaults, Trait, r_function
from statclf.rlang.results import Given, as_many_as, in_shape_of
from statclf.rlang.sequences import checked_length
from statclf.rownumbers import RowNumbers

AS_MANY_COUNTS = as_many_as("n", replace(COUNT, shape="array"))
_SINGLE = frozenset({int, float, np.int64, np.float64})
_LARGEST_POPULATION = 4.5e15
_LARGEST_MEAN = 1e9  # beyond which the probability of a count loses digits


@r_function(
    "base::set.seed",
    returns=NO_VALUE,
    traits=Trait.INVISIBLE,
    dropped="kind=Mersenne-Twister kind=default normal.kind=Inversion normal.kind=default",
    r_defaults=lambda given: LIKE_R if "sample_kind" in given else {},
)
def set_seed(seed: float, *, sample_kind: str | None = None, like_r: bool = False) -> None:
    """Start the stream where R's `set.seed(seed)` does.

    `sample_kind="Rounding"` makes `sample` draw as R did before 3.6, until the next call of `set_seed`.
    With `like_r`, that lasts until a call names another kind.

    >>> set_seed(42)
    >>> rprint(rnorm(2))
    [1]  1.3709584 -0.5646982
    """
    if not isinstance(seed, numbers.Real) or not abs(seed) < 2.0**31:
        raise StatclfError(f"seed must be one number from -{LARGEST_INTEGER} to {LARGEST_INTEGER}, not {brief(seed)}.")
    rounding = None if sample_kind is None else _means_rounding(sample_kind)
    start_stream(int(float(seed)), rounding=rounding, keeps_kind=as_flag(like_r, "like_r"))


def _means_rounding(sample_kind: str) -> bool:
    return one_of(sample_kind, "sample_kind", ("Rejection", "Rounding", "default")) == "Rounding"


@r_function("base::RNGkind", returns=TEXTS)
def RNGkind(kind: str | None = None, normal_kind: str | None = None, sample_kind: str | None = None) -> np.ndarray:
    """Choose how numbers are drawn, and return the three kinds that held until now.

    Only `sample_kind` has a choice: "Rounding" makes `sample` draw as R did before 3.6, and "Rejection" ends that. The
    kind outlasts `set_seed`. Any generator but R's default is refused.
    """
    before = np.array(["Mersenne-Twister", "Inversion", "Rounding" if is_rounding() else "Rejection"], dtype=object)
    if normal_kind is not None:
        one_of(normal_kind, "normal_kind", ("Inversion", "default"))
    rounding = None if sample_kind is None else _means_rounding(sample_kind)
    if kind is not None:
        one_of(kind, "kind", ("Mersenne-Twister", "default"))
        restart_stream()
    if rounding is not None:
        set_rounding(rounding, keeps_kind=True)
    return before


@r_function("base::RNGversion", returns=TEXTS, traits=Trait.INVISIBLE)
def RNGversion(vstr: str | float) -> np.ndarray:
    """Draw as this version of R did by default, such as "3.5.3". It returns the kinds that held until now."""
    written = re.match(r"(\d+)\.(\d+)", str(vstr))
    version = tuple(map(int, written.groups())) if written else ()
    if version < (1, 7):
        raise StatclfError(f'vstr must be a version of R from 1.7 on, such as "3.5.3", not {brief(vstr)}.')
    return RNGkind("default", "default", "Rounding" if version < (3, 6) else "Rejection")


@r_function("stats::runif", returns=as_many_as("n", COMPLETE_NUMBERS), traits=Trait.IGNORES_NAMES | Trait.DRAWS)
def runif(n: Numbers, min: Numbers = 0, max: Numbers = 1) -> np.ndarray:
    """`n` uniform numbers between `min` and `max`, which may be vectors.

    >>> set_seed(1)
    >>> rprint(runif(3))
    [1] 0.2655087 0.3721239 0.5728534
    """
    given = (n, min, max)
    if _are_plain(given) and given[1] < given[2]:
        count, start, end = given
        drawn = uniforms(int(count))
        return drawn if start == 0 and end == 1 else float(start) + (float(end) - float(start)) * drawn
    low, high = recycled_parameters(n, min=min, max=max)
    _require(low <= high, "min must not exceed max.")
    spread = low < high
    low[spread] += (high - low)[spread] * uniforms(int(spread.sum()))
    return low


@r_function("stats::rnorm", returns=as_many_as("n", COMPLETE_NUMBERS), traits=Trait.IGNORES_NAMES | Trait.DRAWS)
def rnorm(n: Numbers, mean: Numbers = 0, sd: Numbers = 1) -> np.ndarray:
    """`n` normal numbers. `mean` and `sd` may be vectors.

    >>> set_seed(1)
    >>> rprint(rnorm(3))
    [1] -0.6264538  0.1836433 -0.8356286
    """
    given = (n, mean, sd)
    if _are_plain(given) and given[2] > 0:
        count, shift, stretch = given
        drawn = normals(int(count))
        return drawn if shift == 0 and stretch == 1 else float(shift) + float(stretch) * drawn
    centre, scale = recycled_parameters(n, mean=mean, sd=sd)
    _require(scale >= 0, "sd must not be negative.")
    spread = scale > 0
    centre[spread] += scale[spread] * normals(int(spread.sum()))
    return centre


@r_function("stats::rbinom", returns=AS_MANY_COUNTS, traits=Trait.IGNORES_NAMES | Trait.DRAWS)
def rbinom(n: Numbers, size: Numbers, prob: Numbers) -> np.ndarray:
    """`n` counts of successes in `size` trials with chance `prob`. Both may be vectors.

    >>> set_seed(1)
    >>> rprint(rbinom(5, size=10, prob=0.3))
    [1] 2 2 3 5 2
    """
    trials, chance = recycled_parameters(n, size=size, prob=prob)
    whole = (trials == np.round(trials)) & (trials >= 0) & (trials <= _LARGEST_POPULATION)
    _require(whole, f"size must be a whole number from 0 to {_LARGEST_POPULATION:g}.")
    _require((chance >= 0) & (chance <= 1), "prob must lie between 0 and 1.")
    return binomials(trials, chance)


@r_function("stats::rexp", returns=as_many_as("n", replace(COMPLETE_NUMBERS, low=0)), traits=Trait.DRAWS)
def rexp(n: float | VectorLike, rate: float | VectorLike = 1) -> np.ndarray:
    """`n` exponential numbers, whose mean is 1 / `rate`."""
    (rates,) = recycled_parameters(n, rate=rate)
    _require(rates > 0, "rate must be positive.")
    return np.array([poissons.exponential() for _ in rates]) * (1 / rates)


@r_function("stats::rpois", returns=AS_MANY_COUNTS, traits=Trait.DRAWS)
def rpois(n: float | VectorLike, lambda_: float | VectorLike) -> np.ndarray:
    """`n` Poisson counts with the mean `lambda_`."""
    (means,) = recycled_parameters(n, lambda_=lambda_)
    _require((means >= 0) & (means <= _LARGEST_MEAN), f"lambda_ must lie from 0 to {_LARGEST_MEAN:g}.")
    return np.array([poissons.poisson(mean) for mean in means.tolist()], dtype=np.int64)


@r_function(
    "base::jitter",
    returns=lambda given: replace(in_shape_of(given.first, "number"), storage="float"),
    traits=Trait.DRAWS,
)
def jitter(x: object, factor: float = 1, amount: float | None = None) -> RValue:
    """`x` with uniform noise of up to `amount`, by default `factor` fifths of the least gap between its values.

    An `amount` of 0 stands for `factor` fiftieths of their range.
    """
    values = numbers_of(x)
    finite = values[np.isfinite(values)]
    if len(values) and not len(finite):
        raise StatclfError("x has no finite value.")
    reach = _reach_of_jitter(finite, as_number(factor, "factor", 0), amount) if len(values) else 0
    return shaped_like(x, values + runif(len(values), -reach, reach))


def _reach_of_jitter(values: np.ndarray, factor: float, amount: float | None) -> float:
    span = np.ptp(values) or abs(values[0]) or 1
    if amount is not None:
        return as_number(amount, "amount", 0) or factor * (span / 50)
    # Values that agree to about a thousandth of their range count as one.
    distinct = np.unique(r_round(values, 3 - math.floor(math.log10(span))))
    return factor / 5 * (np.diff(distinct).min() if len(distinct) > 1 else abs(distinct[0] or span) / 10)


@r_function("caTools::sample.split", returns=MASK, traits=Trait.IGNORES_NAMES | Trait.DRAWS)
def sample_split(Y: VectorLike, SplitRatio: float = 2 / 3) -> np.ndarray:
    """A mask that chooses the share `SplitRatio` of each class of `Y` at random. From 1 up, it is a number of rows.

    >>> set_seed(1)
    >>> table(sample_split(data("iris").Species, 0.8))
    <BLANKLINE>
    FALSE  TRUE
       30   120
    """
    if getattr(as_pandas(Y), "ndim", 1) == 2:
        raise StatclfError("Y must be one column, such as the response. Of a frame, R would split the columns.")
    codes, classes = pd.factorize(as_class_vector(Y, "Y"), use_na_sentinel=False)
    ratio = as_number(SplitRatio, "SplitRatio", 0, len(codes))
    share = ratio / len(codes) if ratio >= 1 else ratio
    # With about a class for each row, as in a numeric response, the rows are drawn as one.
    codes = codes if 1 < len(classes) <= len(codes) / 2 else np.zeros(len(codes), dtype=int)
    chosen = np.zeros(len(codes), dtype=bool)
    for rows in pd.Series(codes).groupby(codes).indices.values():
        chosen[rows[np.argsort(uniforms(len(rows)), kind="stable")[: max(round(share * len(rows)), 1)]]] = True
    if ratio >= 1 and (excess := int(chosen.sum() - ratio)):
        pool = np.flatnonzero(chosen == (excess > 0))
        chosen[pool[sample_positions(len(pool), abs(excess))]] = excess < 0
    return chosen


def _are_plain(given: tuple[Any, ...]) -> TypeGuard[tuple[float, float, float]]:
    """Whether a count and two parameters are sound single numbers, which need no recycling and no more checks."""
    n, first, second = given
    are_single = type(n) in _SINGLE and type(first) in _SINGLE and type(second) in _SINGLE
    return are_single and 0 <= n <= MAX_CELLS and abs(first) < 1e300 and abs(second) < 1e300


def recycled_parameters(n: Any, **given: Any) -> list[np.ndarray]:
    """Each parameter recycled to a new array of `n` values. A vector `n` stands for its length."""
    check_same_order(given)
    counts = as_numbers(n, "n")
    count = checked_length(as_number(counts, "n", 0), "n") if len(counts) == 1 else len(counts)
    recycled = []
    for name, parameter in given.items():
        values = as_numbers(parameter, name)
        _require(np.isfinite(values), f"{name} has a missing or infinite value.")
        _require(len(values) or not count, f"{name} is empty.")
        recycled.append(values[np.arange(count) % max(len(values), 1)])
    return recycled


def _require(holds: Any, message: str) -> None:
    if not (holds.all() if isinstance(holds, np.ndarray) else holds):
        raise StatclfError(message)


def _defaults_of_sample(given: Given) -> Defaults:
    """A vector that surely has several values is drawn from alike with and without `like_r`."""
    x = given["x"]
    is_plain = x.shape == "scalar" or x.least_size > 1 or x.mode in ("text", "factor", "logical")
    return {} if x.is_vector and is_plain and x.shape != "column" else LIKE_R


def _kind_of_sample(given: Given) -> Kind:
    x = given["x"]
    if x.shape == "scalar" and x.mode == "number":
        return replace(ROWS, labels=Labels.NONE, size=given["size" if "size" in given else "x"].count)
    if not x.is_vector:
        return Kind("vector", x.mode) if x.is_matrix or x.mode != "any" else UNKNOWN
    size = given["size"].count if "size" in given else x.size
    if not _defaults_of_sample(given):
        return replace(x.values(x.shape) if x.shape in ("rows", "array") else Kind("vector", x.mode), size=size)
    # One number stands for those from 1 up to it.
    size = size if "size" in given or x.least_size > 1 or x.shape == "column" else None
    if x.shape == "rows":
        return replace(x.values("rows"), low=1, size=size)
    labels = Labels.NONE if x.has_no_names else Labels.ANY
    kind = x.values("array") if x.shape == "array" else Kind("vector", x.mode, labels=labels)
    return replace(kind, low=min(kind.low, 1), size=size)


@overload
def sample(
    x: float, size: float | None = None, replace: bool = False, prob: VectorLike | None = None, *, like_r: bool = False
) -> RowNumbers: ...
@overload
def sample(
    x: KeptType,
    size: float | None = None,
    replace: bool = False,
    prob: VectorLike | None = None,
    *,
    like_r: bool = False,
) -> KeptType: ...
@overload
def sample(
    x: VectorLike,
    size: float | None = None,
    replace: bool = False,
    prob: VectorLike | None = None,
    *,
    like_r: bool = False,
) -> np.ndarray: ...
@r_function(
    "base::sample",
    "base::sample.int",
    formals="x size replace prob ... n=x",
    returns=_kind_of_sample,
    traits=Trait.DRAWS,
    r_defaults=_defaults_of_sample,
)
def sample(
    x: Numbers | RowNumbers,
    size: float | None = None,
    replace: bool = False,
    prob: VectorLike | None = None,
    *,
    like_r: bool = False,
) -> VectorLike | RowNumbers:
    """`size` elements of `x` drawn at random, by default all of them, with chances in proportion to `prob`.

    A number `n` stands for 1 to `n`, and gives RowNumbers. A Series keeps its labels.
    With `like_r`, a vector of one number counts as `n`, a column loses its row labels, and a frame gives columns.

    >>> set_seed(1)
    >>> rprint(sample(392, 5))
    [1] 324 167 129 299 270
    """
    x = as_pandas(x)
    is_number = isinstance(x, numbers.Real) and not isinstance(x, bool)
    if prob is not None:
        check_same_order({"x": x, "prob": prob})
    if is_number and not (like_r and x < 1):
        return RowNumbers(_drawn(int(as_number(x, "x", 0, _LARGEST_POPULATION)), size, replace, prob) + 1)
    if like_r:
        return _sample_like_r(x, size, replace, prob)
    if isinstance(x, pd.DataFrame) or len(getattr(x, "shape", ())) > 1:
        raise StatclfError("sample takes a number or a vector. To draw rows, write rows(x, sample(nrow(x), size)).")
    return take_rows(x, _drawn(count_rows(x), size, replace, prob))


def _sample_like_r(x: Any, size: float | None, replace: bool, prob: Any) -> Any:
    if is_frame(x):
        return x.iloc[:, _drawn(x.shape[1], size, replace, prob)]
    cells = cells_of(x)
    if len(cells) == 1 and cells.kind in ("numeric", "integer") and 1 <= cells.values[0] < np.inf:
        drawn = sample(float(cells.values[0]), size, replace, prob)
        return drawn if isinstance(x, RowNumbers) else drawn.to_numpy().astype(cells.values.dtype)
    positions = _drawn(len(cells), size, replace, prob)
    return x[positions] if isinstance(x, RowNumbers) else cells.take(positions).to_python()


def _drawn(n: int, size: float | None, replace: bool, prob: Any) -> np.ndarray:
    """Positions among `n`, counting from 0."""
    count = checked_length(as_number(n if size is None else size, "size", 0), "size")
    replace = as_flag(replace, "replace")
    _require(n or not count, "There is nothing to sample from: x is empty.")
    _require(replace or count <= n, f"Cannot draw {count} of {n} without replacement. Lower size, or set replace=True.")
    return sample_positions(n, count, replace, None if prob is None else _weights(prob, n, count, replace))


def _weights(prob: Any, n: int, size: int, replace: bool) -> np.ndarray:
    weights = as_numbers(prob, "prob")
    _require(len(weights) == n, f"prob has {len(weights)} values, but there are {n} to choose from.")
    _require(np.isfinite(weights) & (weights >= 0), "prob has a missing, infinite or negative value.")
    positive = np.count_nonzero(weights)
    needed = min(size, 1) if replace else size
    _require(positive >= needed, f"prob has {positive} positive values, and this sample needs {needed}.")
    # A power of two rescales exactly, and keeps the sum finite.
    return np.ldexp(weights, -np.frexp(weights.max(initial=0))[1])

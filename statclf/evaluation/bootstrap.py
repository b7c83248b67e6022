"""The bootstrap, with the resamples of R's boot package.

A *resample* is a vector of positions of rows. It is drawn as many *units* as the data has, and a unit is a row, or with
`groups` all the rows of a group. The arguments keep R's names: `R` is the number of resamples, `sim` the way in which
they are drawn, and `stype` the form in which the statistic gets each.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import refuse_unknown, what_it_takes
from statclf.base.flags import as_flag
from statclf.errors import ArgumentError, StatclfError, UnsupportedError, one_of
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inputs.accepted import MatrixLike, VectorLike
from statclf.inputs.factors import as_factor
from statclf.inputs.frames import as_data
from statclf.inputs.groups import Members, first_parted_row, group_numbers, positions_by_code, vector_or_column
from statclf.inputs.labels import check_same_order
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.rows import count_rows
from statclf.inputs.snapshots import snapshot
from statclf.inputs.vectors import as_count, as_numbers, check_lengths
from statclf.internal import frozen_dataclass
from statclf.models.core.call import shown_as
from statclf.models.core.record import Record
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.matrices import matrix_text
from statclf.progress import progress
from statclf.random import Stream, sample_positions, stream_from, stream_state
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import NUMERIC, NUMERIC_MATRIX, ROWS, UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.tree import Invocation, Verbatim
from statclf.rownumbers import RowNumbers
from statclf.settings import settings

_MOST_DRAWS = 1_000_000_000
_MOST_IN_MEMORY = 100_000_000  # draws in memory at once, which take up to 400 MB
_BATCH = 1_000_000  # draws at a time
# For each `sim`, the title of the printout without strata and with them.
_TITLES = {
    "ordinary": ("ORDINARY NONPARAMETRIC BOOTSTRAP", "STRATIFIED BOOTSTRAP"),
    "balanced": ("BALANCED BOOTSTRAP", "STRATIFIED BALANCED BOOTSTRAP"),
    "permutation": ("DATA PERMUTATION", "STRATIFIED DATA PERMUTATION"),
}
# R's other arguments, which must not reach the statistic as if they were its own.
_NOT_IMPLEMENTED = {"L", "m", "weights", "ran_gen", "mle", "parallel", "ncpus", "cl"}


@frozen_dataclass
class Boot(Record):
    """`t0` is the statistic of the data, and `t` has it for each resample, a row each."""

    t0: Any
    t: np.ndarray
    R: int
    sim: str
    stype: str
    call: Any
    _title: str
    _start: Stream | None = None  # the state of the random numbers, if the resamples can be drawn again from it alone
    _size: int = 0  # the number of rows of the data, or of its groups

    def frequencies(self) -> np.ndarray:
        """How often each row or group is in each resample, a row for each resample. They are drawn again."""
        if self._start is None or self._size >= self.R:
            raise StatclfError(
                "This needs an ordinary bootstrap with no strata, and more resamples than rows or groups. "
                'Use type="perc".'
            )
        with stream_from(self._start):
            drawn = _drawn_together([np.arange(self._size)], self.R, "ordinary")
        return np.array([np.bincount(positions, minlength=self._size) for positions in drawn])

    def __repr__(self) -> str:
        return self._printout(None)

    def _printout(self, digits: int | None) -> str:
        t0 = np.ravel(self.t0)
        counts = (~np.isnan(self.t)).sum(axis=0)
        means, errors = np.transpose([mean_and_sd(column[~np.isnan(column)]) for column in self.t.T])
        with np.errstate(invalid="ignore"):
            columns = {"original": t0, " bias  ": means - t0, " std. error": errors}
        frame = pd.DataFrame(columns, [f"t{j + 1}*" for j in range(len(t0))])
        lines = [matrix_text(frame[counts > 0], digits)] if counts.any() else []
        lines += [f"WARNING: All values of {name} are NA" for name in frame.index[counts == 0]]
        return f"\n{self._title}\n\n\nCall:\n{self.call!r}\n\n\nBootstrap Statistics :\n" + "\n".join(lines)


@in_r.register
def _boot_in_r(found: Boot) -> ListInR:
    return ListInR(found, "boot", "t0 t R data seed statistic sim call stype strata weights")


def mean_and_sd(values: np.ndarray) -> tuple[float, float]:
    """The mean and the standard deviation, each NaN if there are too few values.

    The mean is summed in extended precision, as in R, so that a constant statistic has no bias from rounding.
    """
    with np.errstate(invalid="ignore"):
        mean = float(values.mean(dtype=np.longdouble)) if len(values) else np.nan
        return mean, np.sqrt(np.sum((values - mean) ** 2) / (len(values) - 1)) if len(values) > 1 else np.nan


class _CallText(str):
    """The text of a call, which prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _sample_kinds(given: Given) -> list[Kind]:
    """For the porter of R scripts: the kinds of the two values that the statistic is called with."""
    return [given["data"], UNKNOWN if "stype" in given else ROWS]


def _kind_of_replicates(given: Given) -> Kind:
    """For the porter of R scripts: the kind of `boot`'s result."""
    kind = result("boot", t=replace(NUMERIC_MATRIX, shape="matrix"), t0=NUMERIC)
    if "strata" in given and "stype" in given and given["stype"].value not in ("i", "f"):
        return replace(kind, values_differ="R misplaces the weights of unequal strata.")
    return kind


@r_function(
    "boot::boot",
    returns=_kind_of_replicates,
    dropped="parallel ncpus",
    calls={"statistic": _sample_kinds},
    traits=Trait.DRAWS,
)
def boot(
    data: MatrixLike,
    statistic: Callable[..., object],
    R: float,
    sim: str = "ordinary",
    stype: str = "i",
    strata: VectorLike | str | None = None,
    *,
    simple: bool = False,
    groups: VectorLike | str | None = None,
    **arguments: object,
) -> Boot:
    """Compute `statistic(data, index, **arguments)` for `R` resamples of the rows. After `set_seed` they are R's.

    `index` is RowNumbers, for `rows(data, index)`; with `stype` "f" or "w" it is each row's frequency or weight.
    `sim` is "ordinary", "balanced" or "permutation". With `strata`, each stratum is resampled by itself.

    `groups` marks rows that belong together, such as a patient's. Whole groups are then resampled, so `index` may vary
    in length. But a statistic that has a parameter `groups` gets it instead, as in R. Both `groups` and `strata` take a
    vector or a column's name.

    `simple=True` draws each resample when it is needed, which gives other draws and takes no memory. That is always
    done if `R` times the rows is above 100 million.

    The result has `t0`, the statistic of the data, and `t`, with a row for each resample.

    >>> set_seed(1)
    >>> result = boot(data("Auto"), lambda d, index: coef(lm("mpg ~ horsepower", data=rows(d, index))), 100)
    >>> rprint(sd(result.t[:, 1]))  # the standard error of the slope
    [1] 0.006638516
    """
    _check_statistic(statistic, arguments)
    if groups is not None and _takes_groups(statistic):
        arguments = arguments | {"groups": groups}
        groups = None
    simple = as_flag(simple, "simple")
    R = as_count(R, "R")
    sim = one_of(sim, "sim", _TITLES)
    stype = one_of(stype, "stype", ("i", "f", "w"))
    options = {"sim": None if sim == "ordinary" else sim, "stype": None if stype == "i" else stype, "strata": strata}
    options |= {"simple": simple or None, "groups": groups}
    given = {"data": data, "statistic": statistic, "R": R} | {k: v for k, v in options.items() if v is not None}
    check_same_order({"data": data, "strata": strata, "groups": groups})
    data = as_data(data, "data") if isinstance(data, dict) else snapshot(data)
    stratum_of_row = _strata(vector_or_column(strata, data, "strata"), count_rows(data))
    members = None if groups is None else _members(vector_or_column(groups, data, "groups"), stratum_of_row, sim)
    stratum_of_unit = stratum_of_row if members is None else stratum_of_row[members.first_rows]
    _check_draws(R, len(stratum_of_row), sim, simple)
    # The statistic is the user's code, which keeps their BLAS threads unless they have asked for one core.
    with one_blas_thread() if settings.threads == 1 else nullcontext(), progress("boot", R, "resamples") as advance:
        start = stream_state()
        drawn = _resamples(stratum_of_unit, R, sim, simple)
        resamples = drawn if members is None else map(members.rows_of, drawn)
        original = statistic(data, _index(np.arange(len(stratum_of_row)), stratum_of_row, stype), **arguments)
        t0 = _numbers(original)
        t = np.empty((R, len(t0)))
        repeated = RepeatedWarnings()
        for number, positions in enumerate(resamples):
            with repeated.within(f"resample {number + 1}"):
                values = _numbers(statistic(data, _index(positions, stratum_of_row, stype), **arguments))
                if len(values) != len(t0):
                    raise StatclfError(f"The statistic has {len(values)} values, but {len(t0)} for the whole data.")
            t[number] = values
            advance(1)
    repeated.report()
    return Boot(
        t0=_shaped_like(original, t0),
        t=t,
        R=R,
        sim=sim,
        stype=stype,
        call=_call_text(given | arguments),
        _title=_TITLES[sim][strata is not None] + ("" if members is None else f" OF {len(members):,} GROUPS"),
        _start=start if sim == "ordinary" and strata is None and isinstance(drawn, np.ndarray) else None,
        _size=len(stratum_of_unit),
    )


def _check_statistic(statistic: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """Refuse a statistic that is no function, and further arguments that are not meant for it."""
    refused = sorted(_NOT_IMPLEMENTED & arguments.keys())
    if refused:
        raise ArgumentError(
            f"boot's argument {refused[0]} is not implemented. If it is for the statistic, rename it. "
            + what_it_takes(inspect.signature(boot))
        )
    if not callable(statistic):
        raise StatclfError("statistic must be a function of the data and an index: lambda d, i: mean(rows(d, i)).")
    parameters = _parameters(statistic)
    # A name that the statistic doesn't take either is most likely one of boot's own, misspelt.
    if parameters is not None and not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        own = [name for name in inspect.signature(boot).parameters if name != "arguments"]
        refuse_unknown("boot() with this statistic", arguments, own + list(parameters)[2:])


def _takes_groups(statistic: Callable[..., Any]) -> bool:
    """Whether the argument `groups` is meant for the statistic. R's `boot` has none, and so would pass it on."""
    parameters = _parameters(statistic) or {}
    if "groups" in list(parameters)[2:]:
        return True
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        raise ArgumentError(
            "The statistic takes any named argument, so groups could be for it or for boot. To resample whole groups, "
            "wrap it, as in lambda d, index: statistic(d, index). To pass groups on, name that among its parameters."
        )
    return False


def _parameters(statistic: Callable[..., Any]) -> Mapping[str, inspect.Parameter] | None:
    try:
        return inspect.signature(statistic).parameters
    except ValueError:  # Some compiled functions have no signature.
        return None


def _shaped_like(original: object, values: np.ndarray) -> float | pd.Series | np.ndarray:
    """The values in the form that the statistic gave them: one number, a Series, or else an array."""
    if isinstance(original, pd.Series):
        return pd.Series(values, original.index)
    return values[0] if np.isscalar(original) else values


def _call_text(given: dict[str, Any]) -> _CallText:
    shown = [(name, shown_as("", value) if value is not None else Verbatim("NULL")) for name, value in given.items()]
    return _CallText(deparse(Invocation("boot", tuple(shown)), 60))


def _strata(strata: Any, n: int) -> np.ndarray:
    """Number each row's stratum. Without strata, all the rows are in one."""
    if not n:
        raise StatclfError("data has no rows to resample.")
    codes = np.zeros(n, dtype=int) if strata is None else as_factor(strata, "strata").codes
    check_lengths({"strata": len(codes), "the data": n})
    if (codes < 0).any():
        raise StatclfError(f"strata has a missing value in row {codes.argmin() + 1}. Every row needs a stratum.")
    return codes


def _members(groups: Any, stratum_of_row: np.ndarray, sim: str) -> Members:
    """The rows of each group, which must all be in one stratum."""
    if sim == "permutation":
        raise UnsupportedError(
            'groups does not apply to sim="permutation". To permute whole groups, give data with a row for each.'
        )
    factor = as_factor(groups, "groups")
    check_lengths({"groups": len(factor), "the data": len(stratum_of_row)})
    numbers = group_numbers(factor, pd.RangeIndex(1, len(factor) + 1))
    row = first_parted_row(numbers, stratum_of_row)
    if row is not None:
        raise StatclfError(
            f"The group '{factor[row]}' has rows in more than one stratum, so it cannot be resampled whole. Give "
            "strata that are the same throughout each group, or leave strata out."
        )
    return Members.of(numbers)


def refuse_many_draws(R: int, n: int, limit: int = _MOST_DRAWS) -> None:
    if R * n > limit:
        raise UnsupportedError(f"{R:,} resamples of {n:,} rows are more than the limit of {limit:,} draws.")


def _check_draws(R: int, n: int, sim: str, simple: bool) -> None:
    # A balanced resample depends on all the others, so they cannot be drawn one by one.
    refuse_many_draws(R, n, _MOST_IN_MEMORY if sim == "balanced" else _MOST_DRAWS)
    if simple and sim == "balanced":
        raise StatclfError('simple=True does not apply to sim="balanced", whose resamples are drawn together.')


def _resamples(stratum_of_unit: np.ndarray, R: int, sim: str, simple: bool) -> Iterable[np.ndarray]:
    """The units of each resample. By default R draws them all before it computes any statistic."""
    strata = positions_by_code(stratum_of_unit)
    if simple or R * len(stratum_of_unit) > _MOST_IN_MEMORY:
        return (_drawn_together(strata, 1, sim)[0] for _ in range(R))
    return _drawn_together(strata, R, sim)


def _drawn_together(strata: list[np.ndarray], R: int, sim: str) -> np.ndarray:
    """Positions, a row for each resample, given the positions of each stratum's members."""
    n = sum(map(len, strata))
    drawn = np.empty((R, n), dtype=np.min_scalar_type(n))
    for members in strata:
        size = len(members)
        if size <= 1:
            drawn[:, members] = members
        elif sim == "permutation":
            drawn[:, members] = [members[sample_positions(size, size)] for _ in range(R)]
        elif sim == "balanced":
            drawn[:, members] = members[sample_positions(R * size, R * size) % size].reshape(R, size)
        else:
            # The first row of every resample is drawn, then the second, and so on.
            for places in np.array_split(members, min(size, R * size // _BATCH + 1)):
                drawn[:, places] = members[sample_positions(size, R * len(places), replace=True)].reshape(-1, R).T
    return drawn


def _index(positions: np.ndarray, stratum_of_row: np.ndarray, stype: str) -> Any:
    """A resample as the statistic gets it: row numbers for `stype` "i", counts for "f", and weights for "w"."""
    if stype == "i":
        return RowNumbers(positions.astype(np.int64) + 1)
    frequencies = np.bincount(positions, minlength=len(stratum_of_row))
    return frequencies if stype == "f" else frequencies / np.bincount(stratum_of_row, frequencies)[stratum_of_row]


def _numbers(value: Any) -> np.ndarray:
    """The statistic's result as a vector. As in R, a matrix is read column by column."""
    if value is None or (pd.api.types.is_list_like(value) and not len(value)):
        raise StatclfError("The statistic returned nothing. It must return a number, or a vector of numbers.")
    is_matrix = isinstance(value, pd.DataFrame | np.ndarray)
    return as_numbers(np.asarray(value).ravel(order="F") if is_matrix else value, "The statistic's result").copy()

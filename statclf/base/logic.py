"""Using logical vectors: where they hold, whether they do, and choosing by them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.indexing.extracting import row_numbers
from statclf.base.summaries import all_numbers
from statclf.base.values import (
    NA,
    Cells,
    RValue,
    as_doubles,
    cells_of,
    is_data,
    is_frame,
    joined,
    make_matrix,
    matrix_cells,
    plain_booleans,
    undated,
)
from statclf.errors import StatclfError, one_of, quoted
from statclf.inputs.accepted import DataLike
from statclf.inputs.foreign import as_pandas
from statclf.inputs.labels import check_same_order
from statclf.inputs.vectors import as_vector, check_lengths, kind_of
from statclf.rlang.kinds import FLAG, NO_VALUE, ROWS, TEXT, VECTOR, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given
from statclf.rlang.state import State
from statclf.rlang.values import Value, is_text_or_factor, numbers, plain, recycled
from statclf.rownumbers import RowNumbers


@r_function("base::which", returns=replace(ROWS, is_tally=True), traits=Trait.IGNORES_GAPS)
def which(x: object, arr_ind: bool = False) -> RValue:
    """The positions of the true values, as `RowNumbers`. With `arr_ind`, a matrix of their rows and columns.

    >>> which(c(3, NA, 8, 9) > 5)
    [1] 3 4
    """
    cells = matrix_cells(x)
    if cells.kind != "logical" and not cells.missing().all():
        raise StatclfError(f"which takes booleans, such as x > 0, but x is {cells.kind}.")
    places = np.flatnonzero(cells.numbers() == 1)
    if not as_flag(arr_ind, "arr_ind") or len(cells.dim or ()) != 2:
        return _positions(cells, places)
    rows, columns = np.unravel_index(places, cells.dim or (), order="F")
    own = cells.names_along(0)
    return make_matrix(
        np.column_stack([rows, columns]) + 1,
        None if own is None else own[rows],
        pd.Index(cells.headings if any(cells.headings or ()) else ["row", "col"]),
    )


@r_function("base::which.min", returns=ROWS)
def which_min(x: object) -> RowNumbers:
    """The position of the first least value, counting from 1 and passing over missing ones."""
    return _first_least(x, 1)


@r_function("base::which.max", returns=ROWS)
def which_max(x: object) -> RowNumbers:
    """The position of the first greatest value, counting from 1 and passing over missing ones."""
    return _first_least(x, -1)


def _positions(cells: Cells, places: np.ndarray) -> RowNumbers:
    return row_numbers(places + 1, None if cells.names is None else cells.names[places])


def _first_least(x: object, sign: float) -> RowNumbers:
    cells = matrix_cells(x)
    if is_frame(as_pandas(x)) and cells.shape[0] == 1:
        cells = Cells(cells.values, cells.names_along(1))  # R reads a row as a list, which has names.
    values = sign * undated(cells).numbers()
    known = np.flatnonzero(~np.isnan(values))
    return _positions(cells, known[[values[known].argmin()]] if len(known) else known)


@r_function("base::any", returns=Kind("scalar", "logical"), traits=Trait.IGNORES_NAMES)
def any_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether any value is true. It is NaN if only a missing one could be."""
    truths = all_numbers(values, na_rm)
    return True if np.nan_to_num(truths).any() else np.nan if np.isnan(truths).any() else False


@r_function("base::all", returns=Kind("scalar", "logical"), traits=Trait.IGNORES_NAMES)
def all_(*values: object, na_rm: bool = False) -> bool | float:
    """Whether every value is true. It is NaN if only a missing one could be false."""
    truths = all_numbers(values, na_rm)
    return False if (truths == 0).any() else np.nan if np.isnan(truths).any() else True


@r_function("base::isTRUE", returns=FLAG, traits=Trait.IGNORES_GAPS)
def isTRUE(x: object) -> bool:
    """Whether it is the single value TRUE."""
    return is_data(x) and (cells := cells_of(x)).kind == "logical" and len(cells) == 1 and bool(cells.numbers()[0] == 1)


@r_function("base::isFALSE", returns=FLAG)
def isFALSE(x: object) -> bool:
    """Whether it is the single value FALSE."""
    return is_data(x) and (cells := cells_of(x)).kind == "logical" and len(cells) == 1 and bool(cells.numbers()[0] == 0)


@r_function(
    "base::is.infinite",
    returns=lambda given: Kind("vector" if given.first.is_vector else "any", "logical", True),
    traits=Trait.ELEMENTWISE | Trait.JUMPS,
)
def is_infinite(x: object) -> RValue:
    """Which values are Inf or -Inf."""
    cells = cells_of(x)
    is_numeric = cells.kind in ("numeric", "list")  # A list or a frame is refused, as in R.
    return cells.holding(np.isinf(cells.numbers()) if is_numeric else np.zeros(len(cells), bool)).to_result()


def _kind_of_choices(given: Given) -> Kind:
    test = given["test"]
    either = given["yes"].values().joined(given["no"].values())
    if not test.is_vector:
        return Kind(mode=either.mode if either.mode in ("number", "text") else "any")
    if either.mode not in ("number", "text"):
        return VECTOR
    is_complete = test.is_complete and either.is_complete
    return Kind("array", either.mode, is_complete, "float" if either.mode == "number" else "any", size=test.size)


def _choose(truth: np.ndarray, yes: Cells, no: Cells, taken_elsewhere: tuple[int, int] = (0, 0)) -> Cells:
    """`yes` where the test holds, `no` where it fails, and a missing cell where it is missing. Branches recycle.

    The result has the widest kind among the branches that are taken, here or by the rows that are counted elsewhere.
    """
    places = np.full(len(truth), -1)
    taken: list[Cells] = []
    for branch, where, elsewhere in zip((yes, no), (np.abs(truth) > 0, truth == 0), taken_elsewhere, strict=True):
        if elsewhere or where.any():
            if where.any() and not len(branch):
                raise StatclfError("A branch of ifelse has no values. For a missing value, write NA.")
            places[where] = sum(map(len, taken)) + np.flatnonzero(where) % len(branch)
            taken.append(branch)
    return joined(taken).take(places) if taken else Cells(np.full(len(truth), np.nan) if len(truth) else truth != 0)


def _branch(value: object, name: str) -> Cells:
    """Levels keep their type, so that the result compares equal to the factor that it came from."""
    cells = matrix_cells(NA if value is None else value, name)
    if cells.kind == "factor":
        cells = cells.holding(cells_of(as_vector(cells.values.tolist(), name)).values)
    return cells.holding(cells.numbers()) if cells.kind == "integer" else cells


def _ifelse_in_formula(test: Value, yes: Value, no: Value, *, state: State) -> Value:
    """Where the branches differ in kind, a partition or a few new rows get the kind that all the fitting rows give."""
    branches = plain(yes), plain(no)
    truth = recycled(numbers(test), *branches)[0]
    kinds = {"text" if is_text_or_factor(branch) else kind_of(branch) for branch in branches}
    counts = 0, 0
    if len(kinds) > 1:
        counts = state.summed("branches", lambda: (int((np.abs(truth) > 0).sum()), int((truth == 0).sum())))
    chosen = _choose(truth, _branch(branches[0], "yes"), _branch(branches[1], "no"), counts)
    if chosen.kind == "character":
        return pd.array(chosen.values, dtype="string")
    # Numbers that happen to be missing in these rows would widen nothing.
    return chosen.numbers() if all(counts) and "numeric" in kinds else plain(chosen.values)


@r_function("base::ifelse", returns=_kind_of_choices, traits=Trait.ELEMENTWISE, in_formula=_ifelse_in_formula)
def ifelse(test: DataLike, yes: DataLike, no: DataLike) -> np.ndarray:
    """An array of `yes` where `test` holds, `no` where it fails, and a missing value where it is missing.

    The three pair by position, and a single value serves every row. A factor gives its labels.

    >>> rprint(ifelse(head(data("mtcars").mpg, 4) > 21, "high", "low"))
    [1] "low"  "low"  "high" "high"
    """
    given = {"test": as_pandas(test), "yes": as_pandas(yes), "no": as_pandas(no)}
    check_same_order(given)
    cells = {name: _branch(value, name) for name, value in given.items()}
    shape = cells["test"].dim
    for name, each in cells.items():
        as_column = (len(each), 1)
        if len(each) != 1 and (each.dim or as_column) != (shape or as_column):
            raise StatclfError(f"{name} must be one value or have the shape of test, {shape or 'a vector'}.")
    lengths = {name: len(each) for name, each in cells.items() if len(each) != 1}
    check_lengths(lengths)
    truth = np.broadcast_to(cells["test"].numbers("test"), max(lengths.values(), default=1))
    return replace(_choose(truth, cells["yes"], cells["no"]), dim=shape).to_python()


@r_function()
def if_else(test: object, yes: object, no: object, *, like_r: bool = False) -> RValue:
    """`ifelse` as in R: the result has the names and shape of `test`, and `yes` and `no` are recycled.

    A branch may be a function of no arguments, which is called only if some value takes that branch. A factor gives
    its labels; with `like_r` it gives its levels' positions, and a date gives its number.

    R: what a port calls for `ifelse`, where any of this may matter.
    """
    cells = matrix_cells(test, "test")
    truth = cells.numbers("test")
    if_true = _cells_of_branch(yes, like_r) if (np.abs(truth) > 0).any() else cells_of(None)
    if_false = _cells_of_branch(no, like_r) if (truth == 0).any() else cells_of(None)
    chosen = _choose(truth, if_true, if_false)
    if cells.missing().all():
        return cells.holding(plain_booleans(chosen.values)).to_python()
    return replace(cells, values=chosen.values, is_list=chosen.is_list, is_table=False).to_result()


def _cells_of_branch(branch: object, like_r: bool) -> Cells:
    cells = as_doubles(branch() if callable(branch) and not is_data(branch) else branch)
    if not like_r:
        return Cells(cells.texts()) if cells.kind == "factor" else cells
    return undated(cells).as_codes()


@r_function("base::stopifnot", returns=NO_VALUE, traits=Trait.INVISIBLE)
def stopifnot(*conditions: object, **named: object) -> None:
    """Stop unless every value of each condition is true. A keyword is the message for its condition."""
    from statclf.base.console import Stopped

    numbered = {f"Condition {place} of stopifnot does not hold.": each for place, each in enumerate(conditions, 1)}
    for message, condition in (numbered | named).items():
        if all_(condition) is not True:
            raise Stopped(message)


@r_function("base::match.arg", returns=TEXT)
def match_arg(arg: object, choices: object, several_ok: bool = False) -> RValue:
    """The choice that `arg` spells out or starts. If `arg` is None or all the choices, it is the first."""
    known = [each for each in cells_of(choices, "choices").texts() if each is not None]
    given = cells_of(arg, "arg").texts().tolist()
    if not as_flag(several_ok, "several_ok") and len(given) > 1 and given != known:
        raise StatclfError(f"arg must be one of {quoted(known)}, not {len(given)} values.")
    found = [one_of(each, "arg", known) for each in given] or known[:1]
    return Cells(np.array(found if several_ok else found[:1], dtype=object)).to_result()

"""caret's `preProcess`: learn from the training rows how to prepare each numeric column, and do so for any rows.

Whatever the order of `method`, the steps run in this one: drop the columns that hardly vary; centre and scale, or else
map to a range; and fill the gaps. So a median is that of the column as the earlier steps leave it.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import overload

import numpy as np
import pandas as pd

from statclf.base.classes import is_logical
from statclf.base.conversions import as_integer, as_numeric
from statclf.base.flags import as_flag
from statclf.base.integer_gaps import are_integers_with_gaps
from statclf.base.shapes import is_flat
from statclf.base.storage import is_integer
from statclf.base.tibbles import is_tibble
from statclf.base.values import cells_of
from statclf.errors import StatclfError, UnsupportedError, brief, listing, quoted, suggestion, warn
from statclf.inputs.accepted import MatrixLike, MaybeNone, VectorLike
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import as_matrix
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.inputs.vectors import as_numbers
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.models.prepared.preparation import Preparation
from statclf.numerics.scaling import counts_and_sums, mean_of, squares_about
from statclf.packages.caret.filters import variation_metrics
from statclf.printing.matrices import marked_as_matrix
from statclf.printing.numbers import as_character
from statclf.rlang.kinds import LIST, NAMED_MATRIX, UNKNOWN, Kind, result
from statclf.rlang.records import Defaults, Trait, r_function, r_method
from statclf.rlang.results import Given

_RESCALING = ("center", "scale", "range")
_STEPS = (*_RESCALING, "medianImpute")
_FILTERS = ("zv", "nzv")
_LACKING = "BoxCox YeoJohnson expoTrans invHyperbolicSine knnImpute bagImpute pca ica spatialSign corr conditionalX"
# The lines of the printout, in caret's order.
_DESCRIPTIONS = {
    "center": "centered",
    "ignore": "ignored",
    "medianImpute": "median imputation",
    "range": "re-scaling to [{}, {}]",
    "remove": "removed",
    "scale": "scaled",
}


@frozen_dataclass
class PreProcess(GivesDataFrames, Record):
    """`method` has the names of the columns for each step, and under "ignore" and "remove" those of the others.

    `mean`, `std` and `median` have a value for each column of their step, and `ranges` its least and greatest. Each is
    None without that step. `dim` counts the complete rows and the columns of the training data.
    """

    method: dict[str, np.ndarray]
    dim: np.ndarray
    rangeBounds: np.ndarray
    mean: pd.Series | MaybeNone = None
    std: pd.Series | MaybeNone = None
    ranges: pd.DataFrame | MaybeNone = None
    median: pd.Series | MaybeNone = None
    _like_r: bool = False

    @overload
    def predict(self, newdata: np.ndarray) -> np.ndarray: ...
    @overload
    def predict(self, newdata: MatrixLike) -> pd.DataFrame: ...
    def predict(self, newdata: MatrixLike) -> pd.DataFrame | np.ndarray:
        """A copy of `newdata` whose columns are prepared as the training data's were. Other columns are kept."""
        is_record = isinstance(newdata, dict) and all(map(pd.api.types.is_scalar, newdata.values()))
        frame = _checked_frame(pd.DataFrame([newdata]) if is_record else newdata, "newdata")
        kept = frame.drop(columns=list(self.method.get("remove", ())), errors="ignore")
        if not kept.shape[1]:
            raise StatclfError("preProcess has removed every column of newdata, since none of them varied enough.")
        names = list(dict.fromkeys(name for step in _STEPS for name in self.method.get(step, ())))
        if lacking := [name for name in names if name not in kept.columns]:
            raise StatclfError(f"newdata lacks the column {quoted(lacking)}, which preProcess has learnt to prepare.")
        numbers = _as_floats(kept[names])
        if self.method.keys().isdisjoint(_RESCALING):
            numbers = numbers.loc[:, numbers.isna().any()]  # So a column of integers with no gap keeps its type.
        numbers = preparation_of(self, numbers.columns).applied_to(numbers)
        prepared = pd.concat([kept.drop(columns=numbers.columns), numbers], axis=1)[kept.columns]
        if self._like_r and self.median is not None:
            self._restore_rs_types(kept, prepared)
        prepared.attrs = kept.attrs  # These say whether it is a matrix or a tibble.
        return prepared.to_numpy() if isinstance(newdata, np.ndarray) else prepared

    def _restore_rs_types(self, before: pd.DataFrame, after: pd.DataFrame) -> None:
        """Give the columns of `after` the types that filling leaves in R.

        Those are as if every column with gaps were given a median, even a missing one. So booleans become numbers,
        which are integers only if all the medians are. A tibble keeps its types instead.
        """
        assert self.median is not None
        keeps_integers = self.method.keys().isdisjoint(_RESCALING) and (is_tibble(before) or is_integer(self.median))
        for name, column in before.loc[:, before.isna().any()].items():
            if is_logical(column) and not is_tibble(before):
                after[name] = as_integer(column) if keeps_integers else as_numeric(column)
            elif is_integer(column):
                is_whole = (after[name].dropna() % 1 == 0).all()
                after[name] = as_integer(after[name]) if keeps_integers and is_whole else as_numeric(after[name])

    def __repr__(self) -> str:
        bounds = [as_character(bound) for bound in self.rangeBounds]
        lines = [
            f"  - {text.format(*bounds)} ({len(self.method[step])})\n"
            for step, text in _DESCRIPTIONS.items()
            if step in self.method
        ]
        return f"Created from {self.dim[0]} samples and {self.dim[1]} variables\n\nPre-processing:\n{''.join(lines)}"


def preparation_of(steps: PreProcess, columns: pd.Index) -> Preparation:
    """The arithmetic of the steps for these columns. It leaves alone any column of which they have learnt nothing."""

    def by_column(figures: pd.Series | None, neutral: float) -> np.ndarray:
        if figures is None:
            return np.full(len(columns), neutral)
        return figures.astype(float).reindex(columns, fill_value=neutral).to_numpy()

    centre = steps.mean
    spread = steps.std
    shift = None
    if steps.ranges is not None:
        low, high = steps.rangeBounds
        centre = steps.ranges.iloc[0]
        spread = (steps.ranges.iloc[1] - centre) / (high - low)
        shift = pd.Series(low, centre.index)
    return Preparation(
        columns=columns,
        centre=by_column(centre, 0.0),
        spread=by_column(spread, 1.0),
        shift=by_column(shift, 0.0),
        fill=None if steps.median is None else by_column(steps.median, np.nan),
    )


@in_r.register
def _steps_in_r(steps: PreProcess) -> ListInR:
    entries = (
        "dim bc yj et invHyperbolicSine mean std ranges rotation method thresh pcaComp numComp ica wildcards k "
        "knnSummary bagImp median data rangeBounds"
    )
    return ListInR(steps, "preProcess", entries)


# A figure is None without its step, as it is NULL in R, so nothing more is certain of these fields.
_STEPS_KIND = result("preProcess", mean=UNKNOWN, std=UNKNOWN, median=UNKNOWN, ranges=UNKNOWN, method=LIST)


def _like_r_if_it_may_fill(given: Given) -> Defaults:
    return {"like_r": True} if "method" in given and given["method"].text in (None, "medianImpute") else {}


@r_function(
    "caret::preProcess",
    returns=_STEPS_KIND,
    traits=Trait.NEEDS_ROWS | Trait.SWALLOWS,
    formals="x method thresh pcaComp na.remove k knnSummary outcome fudge numUnique verbose freqCut uniqueCut cutoff "
    "rangeBounds",
    dropped="thresh pcaComp k outcome fudge numUnique cutoff na.remove=True verbose=False",
    r_defaults=_like_r_if_it_may_fill,
)
def preProcess(
    x: MatrixLike,
    method: str | VectorLike = ("center", "scale"),
    *,
    freqCut: float = 19,
    uniqueCut: float = 10,
    rangeBounds: VectorLike = (0, 1),
    like_r: bool = False,
) -> PreProcess:
    """Learn how to prepare the numeric columns of `x`. `predict(result, newdata)` then prepares any rows in that way.

    `method` has one or more of "center", "scale", "range" (to `rangeBounds`), "medianImpute", and the filters "zv" and
    "nzv", which drop the columns that are constant, or nearly so by the rule of `nearZeroVar`. With `like_r`,
    "medianImpute" turns a column of booleans with gaps into 0 and 1, as R does.

    >>> air = data("airquality")
    >>> steps = preProcess(air[["Ozone", "Wind"]], method=["range", "medianImpute"])
    >>> rprint(predict(steps, air).iloc[3:5, :3])
          Ozone Solar.R      Wind
    4 0.1017964     313 0.5157895
    5 0.1826347      NA 0.6631579
    """
    methods = checked_methods(method)
    bounds = _checked_bounds(rangeBounds)
    frame = _checked_frame(x, "x")
    if not len(frame):
        raise StatclfError("x has no rows.")
    is_numeric = np.array([_is_numeric(column) for _, column in frame.items()], dtype=bool)
    if not is_numeric.any():
        warn("x has no numeric column, so preProcess has nothing to do.")
    removed = _filtered_out(frame.loc[:, is_numeric], methods, freqCut, uniqueCut)
    names = frame.columns[is_numeric].drop(removed)
    numbers = _as_floats(frame[names])
    steps = [step for step in methods if step in _STEPS and len(names)]
    if steps:
        _refuse_empty(numbers)
    learnt = replace(_learnt(numbers, steps, bounds), _like_r=as_flag(like_r, "like_r"))
    if like_r and steps == ["medianImpute"] and all(_has_integer_median(frame[name]) for name in names):
        learnt = replace(learnt, median=learnt.median.astype(int))

    columns = {step: learnt.ranges.columns if step == "range" else names for step in steps}
    columns["ignore"] = frame.columns[~is_numeric]
    columns["remove"] = pd.Index(removed)
    listed = {step: each.to_numpy(dtype=object) for step, each in columns.items() if len(each) or step == "ignore"}
    complete_rows = frame.drop(columns=removed).notna().all(axis=1).sum()
    return replace(learnt, method=listed, dim=np.array([complete_rows, len(set().union(*listed.values()))]))


def checked_methods(method: object) -> list[str]:
    """The distinct methods that are asked for. Those of caret that statclf lacks are refused by name."""
    cells = cells_of(method, "method")
    if cells.kind != "character" or not len(cells):
        raise StatclfError(f'method must name the steps, as in ["center", "scale"], not {brief(method)}.')
    methods = list(dict.fromkeys(cells.texts()))
    known = (*_STEPS, *_FILTERS)
    for name in methods:
        if name in _LACKING.split():
            raise UnsupportedError(f"statclf's preProcess has no method '{name}'. It has {quoted(known)}.")
        if name not in known:
            raise StatclfError(
                f"There is no method '{name}'.{suggestion(str(name), known)} Choose from {quoted(known)}."
            )
    if "range" in methods and {"center", "scale"}.intersection(methods):
        raise StatclfError('"range" would undo "center" and "scale". Give method one or the other.')
    return methods


def _checked_bounds(given: VectorLike) -> np.ndarray:
    bounds = as_numbers(given, "rangeBounds").copy()
    if len(bounds) != 2 or not np.isfinite(bounds).all() or bounds[0] >= bounds[1]:
        raise StatclfError("rangeBounds must be two finite numbers, with the smaller first.")
    return bounds


def _checked_frame(x: MatrixLike, name: str) -> pd.DataFrame:
    x = as_pandas(x)
    if not isinstance(x, dict) and is_flat(x):
        raise StatclfError(f'{name} must be a data frame or a matrix. For one column, write d[["name"]].')
    frame = as_matrix(x, name)
    if frame.columns.has_duplicates:
        raise StatclfError(f"{name} has several columns named {quoted(frame.columns[frame.columns.duplicated()])}.")
    return frame


def _is_numeric(column: pd.Series) -> bool:
    """Booleans are not. A column of Python objects is if it holds only numbers."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal")
    return column.dtype.kind in "fiu"


def _has_integer_median(column: pd.Series) -> bool:
    """In R the median of an even number of integers is a mean of two, and so is not of the type integer."""
    return bool(is_integer(column)) and column.count() % 2 == 1


def _as_floats(frame: pd.DataFrame) -> pd.DataFrame:
    values = np.empty(frame.shape, order="F")
    for place, (name, column) in enumerate(frame.items()):
        values[:, place] = as_numbers(column, f"Column '{name}'")
        if are_integers_with_gaps(values[:, place]):
            values[np.isnan(values[:, place]), place] = np.nan  # A plain NaN does not mark the column as integers.
    return pd.DataFrame(values, frame.index, frame.columns, copy=False)


def _filtered_out(numbers: pd.DataFrame, methods: Sequence[str], freqCut: float, uniqueCut: float) -> list[Hashable]:
    if not set(_FILTERS).intersection(methods):
        return []
    metrics = variation_metrics(numbers, freqCut, uniqueCut)
    constant = metrics.index[metrics["zeroVar"]] if "zv" in methods else []
    nearly_constant = metrics.index[metrics["nzv"]] if "nzv" in methods else []
    return list(dict.fromkeys([*constant, *nearly_constant]))


def _learnt(numbers: pd.DataFrame, steps: Sequence[str], bounds: np.ndarray) -> PreProcess:
    """A result with the figures that the steps need. It has as yet no list of their columns."""
    learnt = PreProcess(method={}, dim=np.array(numbers.shape), rangeBounds=bounds)
    if set(_RESCALING).intersection(steps):
        _refuse_infinite(numbers)
        values = numbers.to_numpy(dtype=float)
        if "center" in steps:
            means = mean_of(*counts_and_sums(values))
            values = values - means
            learnt = replace(learnt, mean=pd.Series(means, numbers.columns))
        if "scale" in steps:
            spreads = np.where(_varies(numbers), _standard_deviations(values), 1.0)
            learnt = replace(learnt, std=pd.Series(spreads, numbers.columns))
        if "range" in steps:
            ranges = pd.DataFrame(np.array([numbers.min(), numbers.max()]), columns=numbers.columns)
            learnt = replace(learnt, ranges=marked_as_matrix(ranges.loc[:, _varies(numbers)]))
    if "medianImpute" in steps:
        learnt = replace(learnt, median=preparation_of(learnt, numbers.columns).applied_to(numbers).median())
    return learnt


def _standard_deviations(values: np.ndarray) -> np.ndarray:
    """Unlike R's `scale`, its `sd` stays in extended precision. The last bit decides which neighbours of a row tie."""
    counts, sums = counts_and_sums(values)
    squares = squares_about(values, mean_of(counts, sums).astype(np.longdouble))
    return np.sqrt(mean_of(counts - 1, squares))


def _refuse_infinite(numbers: pd.DataFrame) -> None:
    infinite = numbers.columns[np.isinf(numbers).any()]
    if len(infinite):
        raise StatclfError(
            f"Column {quoted(infinite)} has an infinite value, so it has no scale. Make that value missing."
        )


def _varies(numbers: pd.DataFrame) -> np.ndarray:
    """Which columns can be divided by their spread. The others are named in a warning."""
    varies = (numbers.max() > numbers.min()).to_numpy()
    if not varies.all():
        warn(f"These columns do not vary, so they are not scaled: {listing(numbers.columns[~varies])}.")
    return varies


def _refuse_empty(numbers: pd.DataFrame) -> None:
    empty = numbers.columns[numbers.isna().all()]
    if len(empty):
        raise StatclfError(f"Column {quoted(empty)} has no values for preProcess to learn from. Leave it out.")


def _kind_of_prepared(given: Given) -> Kind:
    """It has the rows of `newdata`. Its numbers have changed, and some of its columns may be gone."""
    new = given["newdata"]
    if new.shape == "frame":
        kept = {name: kind for name, kind in new.entries.items() if kind.mode in ("factor", "text", "logical")}
        return replace(new, entries=kept, has_no_other_entry=False)
    return NAMED_MATRIX if new.shape == "named matrix" else UNKNOWN


r_method("predict", "preProcess", returns=_kind_of_prepared, traits=Trait.SWALLOWS, formals="object newdata")

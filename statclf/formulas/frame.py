"""The model frame: the rows that a fit or a prediction uses, with their variables, weights and offset.

`model_frame` makes one from a formula and data in memory, and learns its design on the way. A model sees only the
abstract `Frame`, so that it works as well on the partitions of a Dask frame (see `dask/frames.py`).

The *chosen* rows are those in the subset, and the *used* rows are the chosen ones that have no missing value.

The *design* (`design.py`) is what a fit must remember to turn any rows into rows of its model matrix. Part of it is the
*memory*, which holds what transforms such as `poly` and `scale` have learnt from the rows of the fit.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar, Unpack, overload

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.codings import learn_codings
from statclf.formulas.design import MATRIX, Design
from statclf.formulas.imputation import evaluated_rows
from statclf.formulas.options import FormulaOptions
from statclf.formulas.request import Request, RowArgument, read_request
from statclf.formulas.row_checks import RowSummary
from statclf.formulas.row_independence import row_dependent_labels
from statclf.formulas.slips import refuse_lone_powers
from statclf.formulas.used_rows import UsedRows, take_rows_of, take_rows_of_each
from statclf.formulas.variable_contents import ResponseNumbers, VariableContents
from statclf.inputs.accepted import FrameLike
from statclf.inputs.frames import as_data, column_names
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression
from statclf.rlang.values import Value

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Result = TypeVar("Result")


def model_frame(formula: object, data: FrameLike | None, **options: Unpack[FormulaOptions]) -> "ModelFrame":
    """Evaluate a formula on all the rows, take the subset, drop incomplete rows, and learn a design from the rest."""
    request, memory = read_request(formula, data, **options)
    table = as_data(data, "data", request.names)
    if not len(table):
        raise StatclfError("The data has no rows.")
    # Data of another library is converted with only the columns in use, but a message may suggest any of them.
    every_name = [] if table is data else column_names(data, "data")
    rows = evaluated_rows(request, table, memory, every_name)
    memory = rows.evaluator.memory
    summary = RowSummary.of(rows)
    design = learn_design(formula, request, summary, memory, options)
    row_dependent = row_dependent_labels(design.expressions, table, memory)
    if row_dependent:
        design = replace(design, row_dependent=row_dependent)
    return ModelFrame.of(rows, design, summary)


def learn_design(
    formula: object, request: Request, summary: RowSummary, memory: Memory, options: FormulaOptions
) -> Design:
    """Check the summary of all the rows of a fit, and learn from it how the variables become columns."""
    if not request.like_r:
        factors = [label for label, contents in summary.predictors.items() if contents.levels is not None]
        refuse_lone_powers(formula, factors)
    summary.check(request)
    codings = learn_codings(summary.predictors, options.get("contrasts"), options.get("keeps_unused_levels", False))
    offset = _kept_for_new_rows(request.offset)
    weights = _kept_for_new_rows(request.weights)
    return Design(request.terms, codings, memory, offset, weights=weights)


def _kept_for_new_rows(argument: RowArgument) -> Expression | bool:
    """An expression can be evaluated on new rows. Of a vector, the design only notes that there was one."""
    return argument if isinstance(argument, Expression) else argument is not None


class Frame(ABC):
    """The rows of a fit, in memory or in partitions. Data in memory is the case of one partition.

    The methods that take a function call it with the `ModelFrame` of each partition.
    """

    design: Design
    response_contents: VariableContents | None  # the kind and the levels of the response, over all the rows
    missing_counts: dict[str, int]  # for each column of the data that has cost rows, how many of those lack it
    response_numbers: ResponseNumbers | None = None  # known only for partitions, where finding it would cost a pass

    @abstractmethod
    def __len__(self) -> int:
        """The number of used rows."""

    @property
    @abstractmethod
    def omitted(self) -> int:
        """The number of chosen rows that were dropped for a missing value."""

    @property
    @abstractmethod
    def template(self) -> "ModelFrame":
        """A frame in memory, perhaps of no rows, that shows whether there are weights, an offset and a response."""

    @abstractmethod
    def gather(self, statistic: Callable[["ModelFrame"], Result]) -> Result:
        """The sum of a statistic over the partitions."""

    @abstractmethod
    def blocks(self, make: Callable[["ModelFrame"], RowBlocks]) -> Blocks:
        """The rows in the form that the numerical code takes. `make` builds that for one partition."""

    @abstractmethod
    def per_row(self, result: Callable[["ModelFrame"], Result]) -> Result:
        """A Series or frame with an entry for each row, or a record of those. For partitions it is lazy."""

    @abstractmethod
    def with_source(self, data: FrameLike, names: Collection[str]) -> "Frame":
        """The same rows, with each partition's `source` set to the columns of `data` that the model or `names` has."""

    @property
    def response_label(self) -> str:
        return self.design.response_label


@dataclass(frozen=True)
class ModelFrame(Frame):
    """Rows in memory. The variables, response, weights and offset have an entry for each used row."""

    design: Design
    variables: dict[str, np.ndarray]  # the predictors by label, as `Design.encode` gives them
    response: Value | None  # a vector or a Matrix; a factor keeps its unused levels
    weights: np.ndarray | None
    offset: np.ndarray | None
    chosen: pd.Index  # the labels of the chosen rows
    complete: np.ndarray | None  # a mask of the chosen rows that are used; None for all
    positions: np.ndarray | None = None  # where the used rows stand in the data; None for all, in order
    pads: bool = True  # whether results get NaN for incomplete rows, as under na.exclude
    with_missing_values: tuple[str, ...] = ()  # the labels of the variables that made rows incomplete
    response_contents: VariableContents | None = None
    source: pd.DataFrame | None = None  # the data that `positions` refers to, for work that changes its variables
    missing_counts: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: UsedRows, design: Design, summary: RowSummary) -> "ModelFrame":
        """The frame of some rows of a fit. `summary` is that of all its rows."""
        return cls(
            design,
            design.encode(rows.predictors),
            rows.response,
            rows.weights,
            rows.offset,
            rows.chosen,
            rows.complete,
            positions=rows.used,
            pads=rows.request.na_action == "exclude",
            with_missing_values=tuple(summary.with_missing_values),
            response_contents=summary.response,
            missing_counts=summary.missing_counts,
        )

    # A frame in memory is its own one partition.

    @property
    def template(self) -> "ModelFrame":
        return self

    def gather(self, statistic: Callable[["ModelFrame"], Result]) -> Result:
        return statistic(self)

    def blocks(self, make: Callable[["ModelFrame"], RowBlocks]) -> RowBlocks:
        return make(self)

    def per_row(self, result: Callable[["ModelFrame"], Result]) -> Result:
        return result(self)

    def with_source(self, data: FrameLike, names: Collection[str]) -> "ModelFrame":
        return replace(self, source=as_data(data, "data", {*self.design.names, *names}))

    # Its rows.

    def __len__(self) -> int:
        return len(self.chosen) if self.complete is None else int(self.complete.sum())

    @property
    def omitted(self) -> int:
        return len(self.chosen) - len(self)

    @property
    def labels(self) -> pd.Index:
        """The labels of the used rows."""
        return self.chosen if self.complete is None else self.chosen[self.complete]

    @property
    def places(self) -> np.ndarray:
        """Where the used rows stand in the data."""
        return np.arange(len(self)) if self.positions is None else self.positions

    def with_only_rows(self, kept: np.ndarray) -> "ModelFrame":
        """For a frame of new rows: the same, but all used rows except those `kept` count as incomplete."""
        positions = self.places[kept]
        complete = np.zeros(len(self.chosen), dtype=bool)
        complete[positions] = True
        variables = take_rows_of_each(self.variables, kept)
        offset = take_rows_of(self.offset, kept)
        return replace(self, variables=variables, offset=offset, complete=complete, positions=positions)

    # Its model matrix.

    def columns(self) -> Columns:
        """The model matrix, as a recipe from which any block of rows can be built."""
        return self.design.columns(self.variables, len(self))

    def predictors(self) -> Columns:
        """The recipe of the model matrix without its intercept."""
        if self.design.is_one_matrix:
            return Columns.of_array(self.variables[MATRIX])
        return self.design.columns(self.variables, len(self), intercept=False)

    def features(self) -> "np.ndarray | csr_array":
        """The predictors as one array, which must not be changed. It is sparse if x was, or for many dummies."""
        if self.design.is_one_matrix:
            return self.variables[MATRIX]
        return self.design.predictor_matrix(self.variables, len(self))

    def of_predictors(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of the dense matrix of predictors, which is computed a block of rows at a time to save memory."""
        return RowBlocks(self.predictors()).in_short_blocks().per_row(lambda block: function(block.x.toarray()))

    def matrix(self, *, intercept: bool = True) -> pd.DataFrame:
        """The dense model matrix with its labels. If `intercept` is false, any intercept is left out."""
        skipped = int(self.design.terms.intercept and not intercept)
        values = self.columns().block().toarray()[:, skipped:]
        return pd.DataFrame(values, self.labels, self.design.column_names[skipped:], copy=False)

    # Results for its rows.

    def padded(self, values: np.ndarray, fill: float = np.nan) -> tuple[np.ndarray, pd.Index]:
        """Results for the used rows, and their labels. If the frame `pads`, incomplete rows are there too as `fill`."""
        if self.complete is None or not self.pads:
            return values, self.labels
        padded = np.full((len(self.chosen), *values.shape[1:]), fill, dtype=values.dtype)
        padded[self.complete] = values
        return padded, self.chosen

    @overload
    def labelled(self, values: np.ndarray, columns: None = None) -> pd.Series: ...

    @overload
    def labelled(self, values: np.ndarray, columns: Iterable[Hashable]) -> pd.DataFrame: ...

    def labelled(self, values: np.ndarray, columns: Iterable[Hashable] | None = None) -> pd.Series | pd.DataFrame:
        """Numbers for the used rows as a padded Series, or as a frame with these columns."""
        values, labels = self.padded(values)
        return pd.Series(values, labels) if columns is None else pd.DataFrame(values, labels, columns)


def in_memory(frame: Frame) -> ModelFrame:
    """The same frame, for work that needs all its rows at once. A frame in partitions is refused."""
    if not isinstance(frame, ModelFrame):
        raise StatclfError(
            "This needs the rows of the fit in memory, but it was fitted to a Dask frame. "
            "Fit to data.compute(), or to a sample of it."
        )
    return frame

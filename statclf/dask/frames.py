"""The model frame and the row blocks of a Dask frame, whose rows need not fit in memory.

A *pass* reads every partition once. Nothing is kept between passes: in each, a partition is made into an ordinary
`ModelFrame` again, and a statistic of it is added to those of the others. The first passes learn the design. A
transform such as `scale(x)` needs a total over all the rows before it can be evaluated, and so costs a pass of its own.

A *template* has a partition's columns and types, but no rows. The *sample rows* are a few from all over the data.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar, Unpack

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.utils import has_known_categories, make_meta

from statclf.dask.partitions import Partitions
from statclf.errors import StatclfError, StatclfWarning, give_warnings, holding_warnings, quoted
from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame, learn_design
from statclf.formulas.options import FormulaOptions
from statclf.formulas.request import Request, read_request
from statclf.formulas.row_checks import RowSummary
from statclf.formulas.row_independence import Sample, refuse_unless_by_row
from statclf.formulas.used_rows import UsedRows
from statclf.formulas.variable_contents import ResponseNumbers, VariableContents
from statclf.inputs.accepted import FrameLike, NewData
from statclf.inputs.additive_counts import Levels
from statclf.inputs.frames import column_names
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory, NotPooled
from statclf.rlang.tree import Expression, Name, names_in

Result = TypeVar("Result")


def partitioned_frame(formula: object, data: FrameLike | None, **options: Unpack[FormulaOptions]) -> Frame:
    """The model frame of a formula on a Dask frame, with the same checks and design as `model_frame` in memory."""
    request, memory = read_request(formula, data, **options)
    request, vectors = _with_vectors_as_columns(request)
    partitions = Partitions.of(data, request.names, vectors)
    memory.factors.update(_categories(partitions))
    summary, sample, response_numbers = _summarise(partitions, request, memory, column_names(data, "data"))
    design = learn_design(formula, request, summary, memory, options)
    _refuse_numerals(request, summary)
    # A vector has become a column, but new data won't have that column.
    if "(offset)" in vectors:
        design = replace(design, offset=True)
    if "(weights)" in vectors:
        design = replace(design, weights=True)
    frames = partitions.map(partial(_frame_of, request, design, summary))
    with holding_warnings():  # The pass has given them.
        sample_rows = _frame_of(request, design, summary, sample.rows)
    return PartitionedFrame(design, summary, frames, request, vectors, sample_rows, response_numbers)


def _frame_of(
    request: Request, design: Design, summary: RowSummary, partition: pd.DataFrame, keeps_source: bool = False
) -> ModelFrame:
    """The model frame of one partition, once the design has been learnt from them all."""
    frame = ModelFrame.of(UsedRows(request, Evaluator(partition, design.memory)), design, summary)
    return replace(frame, source=partition) if keeps_source else frame


def over_new_partitions(
    newdata: NewData, read: Callable[[pd.DataFrame], ModelFrame], result: Callable[[ModelFrame], Result]
) -> Result:
    """The lazy `result`, such as predictions, for the frame that `read` makes of each partition of new rows."""
    # Reading no rows reports a missing column at once, with all the names to suggest from.
    design = read(make_meta(newdata)).design

    def checked_and_read(partition: pd.DataFrame) -> ModelFrame:
        for expression in design.expressions:
            refuse_unless_by_row(expression, partition, design.memory)
        return read(partition)

    return Partitions.of(newdata, design.names).map(checked_and_read).lazily(result)


def total_over_partitions(
    data: FrameLike, names: Collection[str], statistic: Callable[[pd.DataFrame], Result]
) -> Result:
    """The sum over the partitions of a statistic of the named columns."""
    return Partitions.of(data, names).gather(lambda partition: statistic(partition) if len(partition) else None)


@dataclass(frozen=True, eq=False)
class PartitionedFrame(Frame):
    """The `Frame` of a Dask frame. That class explains the methods."""

    design: Design
    summary: RowSummary
    partitions: Partitions  # each as a ModelFrame
    request: Request
    vectors: dict[str, dd.Series]  # any `subset`, `weights` and `offset`, by the name of the column that each becomes
    sample_rows: ModelFrame
    response_numbers: ResponseNumbers | None

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds no rows of the data."""
        return vars(self) | {"sample_rows": self.template}

    def __len__(self) -> int:
        return self.summary.used_count

    @property
    def omitted(self) -> int:
        return self.summary.chosen_count - self.summary.used_count

    @property
    def response_contents(self) -> VariableContents | None:  # type: ignore[override]
        return self.summary.response

    @property
    def missing_counts(self) -> dict[str, int]:  # type: ignore[override]
        return self.summary.missing_counts

    @property
    def template(self) -> ModelFrame:
        return self.partitions.template

    def gather(self, statistic: Callable[[ModelFrame], Result]) -> Result:
        return self.partitions.gather(lambda frame: statistic(frame) if len(frame) else None)

    def blocks(self, make: Callable[[ModelFrame], RowBlocks]) -> Blocks:
        return PartitionBlocks(self.partitions.map(make), _RowCount(len(self)), make(self.sample_rows))

    def per_row(self, result: Callable[[ModelFrame], Result]) -> Result:
        return self.partitions.lazily(result)

    def with_source(self, data: FrameLike, names: Collection[str]) -> "PartitionedFrame":
        read = partial(_frame_of, self.request, self.design, self.summary, keeps_source=True)
        partitions = Partitions.of(data, {*self.request.names, *names}, self.vectors)
        return replace(self, partitions=partitions.map(read))


@dataclass
class _RowCount:
    """A number of rows, which all the blocks of the same rows share. It is None until a pass has counted them."""

    value: int | None = None


class PartitionBlocks(Blocks):
    """The `Blocks` of a Dask frame, over which a fit sums its statistics. That class explains the methods."""

    def __init__(self, partitions: Partitions, row_count: _RowCount, sample_rows: RowBlocks) -> None:
        self._partitions = partitions  # each as RowBlocks
        self._row_count = row_count
        self._sample_rows = sample_rows
        self._template = partitions.template
        self.columns = partitions.template.columns

    def __getstate__(self) -> dict[str, object]:
        """The sample rows have served once a fit has begun, and need not travel."""
        return vars(self) | {"_sample_rows": self._template}

    def __len__(self) -> int:
        if self._row_count.value is None:
            self.gather(lambda rows: None)  # Every pass counts the rows.
        assert self._row_count.value is not None
        return self._row_count.value

    @property
    def template(self) -> RowBlocks:
        return self._template

    @property
    def sample_rows(self) -> RowBlocks:
        return self._sample_rows

    def gather(self, statistic: Callable[[RowBlocks], Result]) -> Result:
        return self.gather_later(statistic)()

    def gather_later(self, statistic: Callable[[RowBlocks], Result]) -> Callable[[], Result]:
        def count_and_statistic(rows: RowBlocks) -> tuple[int, Result | None]:
            return len(rows), statistic(rows) if len(rows) else None

        totals = self._partitions.gather_later(count_and_statistic)

        def result() -> Result:
            count, total = totals()
            before = self._row_count.value
            if before is not None and before != count:
                raise StatclfError(f"The data has changed between two passes: {before:,} rows are now {count:,}.")
            self._row_count.value = count
            return total if count else statistic(self._template)

        return result

    def map(self, change: Callable[[RowBlocks], RowBlocks], *, same_rows: bool = False) -> "PartitionBlocks":
        row_count = self._row_count if same_rows else _RowCount()
        return PartitionBlocks(self._partitions.map(change), row_count, change(self._sample_rows))


# The passes that learn the design.


class _PassResult(NamedTuple):
    """What a partition gives to a pass, which adds these field by field.

    While transforms still need totals, it has only its shares of those. After that, it has all the other fields.
    """

    totals: dict[tuple[str, str], object]
    summary: RowSummary | None = None
    sample: Sample | None = None
    response_numbers: ResponseNumbers | None = None
    warnings: list[StatclfWarning] | None = None


def _summarise(
    partitions: Partitions, request: Request, memory: Memory, every_name: list[str]
) -> tuple[RowSummary, Sample, ResponseNumbers | None]:
    """Pass over the partitions until `memory` has every total that the transforms need, and then summarise the rows."""
    _refuse_unknown_names(partitions.template, request, memory, every_name)
    while True:
        found = partitions.gather(partial(_pass_over, request, memory))
        if found is None:
            raise StatclfError("The data has no rows.")
        if not found.totals:
            break
        memory.totals.update(found.totals)
    if memory.functions:
        for expression in request.expressions:
            refuse_unless_by_row(expression, found.sample.rows, memory)
    give_warnings(found.warnings)
    return found.summary, found.sample, found.response_numbers


def _refuse_unknown_names(template: pd.DataFrame, request: Request, memory: Memory, every_name: list[str]) -> None:
    """A misspelt name is found with no pass. Its message looks at the user's variables, which a worker cannot see."""
    columns = set(every_name)
    for expression in request.expressions:
        if not names_in(expression) <= columns:
            with suppress(NotPooled):
                Evaluator(template, memory, every_name=every_name, sees_all_rows=False).value(expression)


def _pass_over(request: Request, memory: Memory, partition: pd.DataFrame) -> _PassResult | None:
    if not len(partition):
        return None
    shares = {}
    with holding_warnings() as warnings:
        for expression in request.expressions:
            try:
                refuse_unless_by_row(expression, partition, memory)
            except NotPooled as needed:
                shares[needed.key] = needed.share
        if shares:
            return _PassResult(shares)
        rows = UsedRows(request, Evaluator(partition, memory, sees_all_rows=False))
        summary = RowSummary.of(rows)

    places = np.arange(len(partition)) if rows.used is None else rows.used
    if rows.weights is not None:
        places = places[rows.weights != 0]
    response_numbers = None
    if isinstance(rows.response, np.ndarray) and len(rows.response) and summary.response is not None:
        response_numbers = ResponseNumbers.of(rows.response, summary.response.name)
    return _PassResult({}, summary, Sample.of(partition, places), response_numbers, warnings)


def _categories(partitions: Partitions) -> dict[str, pd.CategoricalDtype]:
    """The levels of the categorical columns. It takes a pass if Dask does not know them, as after reading files."""
    columns = {name: column for name, column in partitions.template.items() if column.dtype == "category"}
    dtypes = {str(name): column.dtype for name, column in columns.items()}
    unknown = [name for name, column in columns.items() if not has_known_categories(column)]

    def levels_in(partition: pd.DataFrame) -> dict[str, Levels]:
        return {str(name): Levels.of_vector(partition[name].array, f"Column '{name}'") for name in unknown}

    if unknown:
        dtypes |= {name: levels.dtype for name, levels in partitions.gather(levels_in).items()}
    return dtypes


def _with_vectors_as_columns(request: Request) -> tuple[Request, dict[str, dd.Series]]:
    """The request with each Dask Series replaced by a name such as `(weights)`, and the Series by those names."""
    vectors = {}
    for argument in ("subset", "weights", "offset"):
        given = getattr(request, argument)
        if isinstance(given, dd.Series):
            column = f"({argument})"
            vectors[column] = given
            request = replace(request, **{argument: Name(column)})  # type: ignore[arg-type]
        elif given is not None and not (isinstance(given, Expression) and names_in(given)):
            raise StatclfError(
                f"With a Dask frame, {argument} must be an expression in its columns, in a string, or a Dask Series. "
                "Its rows have no numbers to pair with a vector in memory."
            )
    return request, vectors


def _refuse_numerals(request: Request, summary: RowSummary) -> None:
    """Refuse a column of text that holds only numbers, since Dask turns a column of Decimal values into such text."""
    for label, contents in summary.predictors.items():
        if contents.kind != "character" or not contents.levels or not isinstance(request.terms.variables[label], Name):
            continue
        labels = contents.levels.dtype.categories
        are_numerals = pd.to_numeric(labels, errors="coerce").notna().all()
        # A leading zero, as in a postcode, shows that they are codes.
        if are_numerals and not labels.str.match(r"0\d").any():
            raise StatclfError(
                f"{contents.name} holds numbers as text, such as {quoted(labels[:2])}, which is what Dask makes of "
                f"Decimal values. For numbers, write as.numeric({label}). For groups, write factor({label})."
            )

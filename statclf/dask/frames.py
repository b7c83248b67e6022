"""The model frame and the row blocks of a Dask frame: those in memory, made afresh of each partition in each pass."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.utils import has_known_categories, make_meta

from statclf.dask.partitions import Partitions
from statclf.errors import StatclfError, StatclfWarning, give_warnings, holding_warnings, quoted
from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame, learn_design, read_request
from statclf.formulas.row_checks import RowFindings
from statclf.formulas.row_independence import Sample, refuse_unless_by_row
from statclf.formulas.used_rows import Request, UsedRows
from statclf.formulas.variable_contents import ResponseNumbers, VariableContents
from statclf.inputs.accepted import FrameLike, NewData
from statclf.inputs.additive_counts import Levels
from statclf.inputs.frames import column_names
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.rlang.evaluator import Evaluator
from statclf.rlang.state import Memory, NotPooled
from statclf.rlang.tree import Expression, Name, names_in

Result = TypeVar("Result")


class PartitionBlocks(Blocks):
    def __init__(self, partitions: Partitions, length: list[int], specimen: RowBlocks) -> None:
        self._specimen = specimen
        self._partitions = partitions
        self._outline = partitions.outline
        self.columns = partitions.outline.columns
        self._length = length  # empty until a pass has counted the rows, and shared with all blocks of the same rows

    def __len__(self) -> int:
        if not self._length:
            self.gather(lambda rows: None)
        return self._length[0]

    @property
    def outline(self) -> RowBlocks:
        return self._outline

    @property
    def specimen(self) -> RowBlocks:
        return self._specimen

    def gather(self, statistic: Callable[[RowBlocks], Result]) -> Result:
        return self.gather_later(statistic)()

    def gather_later(self, statistic: Callable[[RowBlocks], Result]) -> Callable[[], Result]:
        found = self._partitions.gather_later(lambda rows: (len(rows), statistic(rows) if len(rows) else None))

        def result() -> Result:
            length, total = found()
            if self._length and (before := self._length[0]) != length:
                raise StatclfError(f"The data has changed between two passes: {before:,} rows are now {length:,}.")
            self._length[:] = [length]
            return total if length else statistic(self._outline)

        return result

    def __getstate__(self) -> dict[str, object]:
        """The specimen has served once a fit has begun, and its rows need not travel."""
        return vars(self) | {"_specimen": self._outline}

    def map(self, change: Callable[[RowBlocks], RowBlocks], *, same_rows: bool = False) -> "PartitionBlocks":
        return PartitionBlocks(self._partitions.map(change), self._length if same_rows else [], change(self._specimen))


@dataclass(frozen=True, eq=False)
class PartitionedFrame(Frame):
    design: Design
    findings: RowFindings
    partitions: Partitions  # of model frames
    request: Request
    vectors: dict[str, dd.Series]  # which join the partitions as columns
    specimen: ModelFrame  # a few of its rows
    response_numbers: ResponseNumbers | None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"specimen": self.outline}

    def with_source(self, data: FrameLike, names: Collection[str]) -> "PartitionedFrame":
        read = partial(_frame_of, self.request, self.design, self.findings, keeps_source=True)
        return replace(self, partitions=Partitions.of(data, {*self.request.names, *names}, self.vectors).map(read))

    def __len__(self) -> int:
        return self.findings.used

    @property
    def omitted(self) -> int:
        return self.findings.chosen - self.findings.used

    @property
    def response_contents(self) -> VariableContents | None:  # type: ignore[override]
        return self.findings.response

    @property
    def outline(self) -> ModelFrame:
        return self.partitions.outline

    def gather(self, statistic: Callable[[ModelFrame], Result]) -> Result:
        return self.partitions.gather(lambda frame: statistic(frame) if len(frame) else None)

    def blocks(self, make: Callable[[ModelFrame], RowBlocks]) -> Blocks:
        return PartitionBlocks(self.partitions.map(make), [len(self)], make(self.specimen))

    def per_row(self, result: Callable[[ModelFrame], Any]) -> Any:
        return self.partitions.lazily(result)


def partitioned_frame(
    formula: object, data: Any, *, contrasts: Any = None, keeps_unused_levels: bool = False, **asked: Any
) -> Frame:
    """What `model_frame` is for data in memory."""
    (request, memory) = read_request(formula, data, **asked)
    every_name = column_names(data, "data")
    request, vectors = _with_vectors_as_columns(request)
    partitions = Partitions.of(data, request.names, vectors)
    memory.factors.update(_categories(partitions))
    findings, sample, numbers = _learn(partitions, request, memory, every_name)
    design = learn_design(formula, request, findings, memory, contrasts, keeps_unused_levels)
    _refuse_numerals(request, findings)
    design = replace(
        design, offset="(offset)" in vectors or design.offset, weights="(weights)" in vectors or design.weights
    )
    frames = partitions.map(partial(_frame_of, request, design, findings))
    with holding_warnings():  # They have been given.
        specimen = _frame_of(request, design, findings, sample.rows)
    return PartitionedFrame(design, findings, frames, request, vectors, specimen, numbers)


def _frame_of(
    request: Request, design: Design, findings: RowFindings, partition: pd.DataFrame, keeps_source: bool = False
) -> ModelFrame:
    frame = ModelFrame.of(UsedRows(request, Evaluator(partition, design.memory)), design, findings)
    return replace(frame, source=partition) if keeps_source else frame


def total_over_partitions(
    data: FrameLike, names: Collection[str], statistic: Callable[[pd.DataFrame], Result]
) -> Result:
    """The sum of a statistic of these columns of each partition."""
    return Partitions.of(data, names).gather(lambda partition: statistic(partition) if len(partition) else None)


def over_new_partitions(
    newdata: NewData, read: Callable[[pd.DataFrame], ModelFrame], result: Callable[[ModelFrame], Result]
) -> Result:
    """The lazy `result` for the frame that `read` makes of each partition."""
    # Any missing column is reported now, with all the names to suggest from.
    design = read(make_meta(newdata)).design

    def checked(partition: pd.DataFrame) -> ModelFrame:
        for expression in design.expressions:
            refuse_unless_by_row(expression, partition, design.memory)
        return read(partition)

    return Partitions.of(newdata, design.names).map(checked).lazily(result)


def _refuse_numerals(request: Request, findings: RowFindings) -> None:
    """Dask turns every column of Python objects into text, so numerals may well have been Decimal values."""
    for label, contents in findings.predictors.items():
        if contents.kind != "character" or not contents.levels or not isinstance(request.terms.variables[label], Name):
            continue
        labels = contents.levels.dtype.categories
        if pd.to_numeric(labels, errors="coerce").notna().all() and not labels.str.match(r"0\d").any():
            raise StatclfError(
                f"{contents.name} holds numbers as text, such as {quoted(labels[:2])}, which is what Dask makes of "
                f"Decimal values. For numbers, write as.numeric({label}). For groups, write factor({label})."
            )


def _with_vectors_as_columns(request: Request) -> tuple[Request, dict[str, Any]]:
    vectors: dict[str, Any] = {}
    columns: dict[str, Any] = {}
    for name in ("subset", "weights", "offset"):
        given = getattr(request, name)
        if isinstance(given, dd.Series):
            vectors[f"({name})"] = given
            columns[name] = Name(f"({name})")
        elif given is not None and not (isinstance(given, Expression) and names_in(given)):
            raise StatclfError(
                f"With a Dask frame, {name} must be an expression in its columns, in a string, or a Dask Series. "
                "Its rows have no numbers to pair with a vector in memory."
            )
    return replace(request, **columns), vectors


def _categories(partitions: Partitions) -> dict[str, pd.CategoricalDtype]:
    """The levels of the categorical columns. It takes a pass if Dask does not know them, as after reading files."""
    columns = {name: column for name, column in partitions.outline.items() if column.dtype == "category"}
    dtypes = {str(name): column.dtype for name, column in columns.items()}
    if unknown := [name for name, column in columns.items() if not has_known_categories(column)]:
        found = partitions.gather(lambda part: {n: Levels.of_vector(part[n].array, f"Column '{n}'") for n in unknown})
        dtypes |= {str(name): levels.dtype for name, levels in found.items()}
    return dtypes


def _learn(
    partitions: Partitions, request: Request, memory: Memory, every_name: list[str]
) -> tuple[RowFindings, Sample, ResponseNumbers | None]:
    """Pass over the partitions until every transform has its totals, which the last pass uses for the findings."""
    # A misspelt name needs no pass, and its message looks at the user's variables.
    for expression in (each for each in request.expressions if not names_in(each) <= set(every_name)):
        with suppress(NotPooled):
            Evaluator(partitions.outline, memory, every_name=every_name, sees_all_rows=False).value(expression)

    while True:
        if (found := partitions.gather(partial(_findings_of, request, memory))) is None:
            raise StatclfError("The data has no rows.")
        if not found.totals:
            for expression in request.expressions if memory.functions else ():
                refuse_unless_by_row(expression, found.sample.rows, memory)
            give_warnings(found.warnings)
            return found.findings, found.sample, found.numbers
        memory.totals.update(found.totals)


class _Learnt(NamedTuple):
    """The shares of the totals that transforms still want, or else all the rest."""

    totals: dict[tuple[str, str], object]
    findings: RowFindings | None = None
    sample: Sample | None = None
    numbers: ResponseNumbers | None = None
    warnings: list[StatclfWarning] | None = None


def _findings_of(request: Request, memory: Memory, partition: pd.DataFrame) -> _Learnt | None:
    if not len(partition):
        return None
    evaluator = Evaluator(partition, memory, sees_all_rows=False)
    shares = {}
    with holding_warnings() as held:
        for expression in request.expressions:
            try:
                refuse_unless_by_row(expression, partition, memory)
            except NotPooled as wanted:
                shares[wanted.key] = wanted.share
        if shares:
            return _Learnt(shares)
        rows = UsedRows(request, evaluator)
        findings = RowFindings.of(rows)
    places = np.arange(len(partition)) if rows.used is None else rows.used
    places = places if rows.weights is None else places[rows.weights != 0]
    numbers = None
    if isinstance(rows.response, np.ndarray) and len(rows.response) and findings.response:
        numbers = ResponseNumbers.of(rows.response, findings.response.name)
    return _Learnt(shares, findings, Sample.of(partition, places), numbers, held)

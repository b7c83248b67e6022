"""The model frame: the rows that a fit or a prediction uses, with their variables, weights and offset."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design, learn_codings
from statclf.formulas.row_checks import RowFindings, WeightCheck, infinite_rows, refuse_infinite
from statclf.formulas.row_independence import depends_on_other_rows
from statclf.formulas.slips import refuse_bare_names, refuse_lone_powers
from statclf.formulas.terms import expand
from statclf.formulas.used_rows import Request, UsedRows, as_na_action, numeric_argument, offsets_of, taken
from statclf.formulas.variable_contents import VariableContents
from statclf.inputs.frames import as_data, column_names
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES, Evaluator, Memory
from statclf.rlang.parser import parse
from statclf.rlang.tree import Expression, names_in
from statclf.rlang.values import Value, missing, surely_finite

Result = TypeVar("Result")


class Frame(ABC):
    """The rows of a fit, in memory or in partitions. Its functions get the `ModelFrame` of each partition."""

    design: Design
    response_contents: VariableContents | None

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def omitted(self) -> int: ...

    @property
    @abstractmethod
    def outline(self) -> "ModelFrame":
        """Rows, perhaps none, that have a response, weights and an offset of the same kinds as these."""

    @abstractmethod
    def gather(self, statistic: Callable[["ModelFrame"], Result]) -> Result:
        """The sum of a statistic of each partition."""

    @abstractmethod
    def blocks(self, make: Callable[["ModelFrame"], RowBlocks]) -> Blocks: ...

    @abstractmethod
    def per_row(self, result: Callable[["ModelFrame"], Result]) -> Result:
        """A labelled result for each row, or a record of them. For partitions it is lazy."""

    @property
    def response_label(self) -> str:
        assert self.design.terms.response is not None
        return deparse(self.design.terms.response)


@dataclass(frozen=True)
class ModelFrame(Frame):
    design: Design
    variables: dict[str, np.ndarray]  # by label, as `Design.encode` gives them
    response: Value | None  # a vector or a Matrix; a factor keeps its unused levels
    weights: np.ndarray | None
    offset: np.ndarray | None
    chosen: pd.Index  # the labels of the rows in the subset, complete or not
    complete: np.ndarray | None  # which of those are used; None for all
    positions: np.ndarray | None = None  # where the used rows stand in the data; None for all, in order
    pads: bool = True  # whether results get NaN for incomplete rows, as under na.exclude
    with_gaps: tuple[str, ...] = ()  # the variables that made rows incomplete
    response_contents: VariableContents | None = None

    @classmethod
    def of(cls, rows: UsedRows, design: Design, findings: RowFindings) -> "ModelFrame":
        variables = {label: design.encode(label, value) for label, value in rows.predictors.items()}
        given = rows.response, rows.weights, rows.offset, rows.chosen, rows.complete, rows.used
        return cls(
            design, variables, *given, rows.request.action == "exclude", tuple(findings.with_gaps), findings.response
        )

    @property
    def outline(self) -> "ModelFrame":
        return self

    def gather(self, statistic: Callable[["ModelFrame"], Result]) -> Result:
        return statistic(self)

    def blocks(self, make: Callable[["ModelFrame"], RowBlocks]) -> RowBlocks:
        return make(self)

    def per_row(self, result: Callable[["ModelFrame"], Result]) -> Result:
        return result(self)

    def __len__(self) -> int:
        return len(self.chosen) if self.complete is None else int(self.complete.sum())

    @property
    def labels(self) -> pd.Index:
        return self.chosen if self.complete is None else self.chosen[self.complete]

    @property
    def places(self) -> np.ndarray:
        return np.arange(len(self)) if self.positions is None else self.positions

    @property
    def omitted(self) -> int:
        return len(self.chosen) - len(self)

    def columns(self) -> Columns:
        return self.design.columns(self.variables, len(self))

    def matrix(self, *, intercept: bool = True) -> pd.DataFrame:
        """The dense model matrix, with or without any intercept column that it has."""
        skipped = int(self.design.terms.intercept and not intercept)
        values = self.columns().block().toarray()[:, skipped:]
        return pd.DataFrame(values, self.labels, self.design.column_names[skipped:], copy=False)

    def padded(self, values: np.ndarray, fill: float = np.nan) -> tuple[np.ndarray, pd.Index]:
        """Results for the used rows and their labels, with `fill` for the others where they are kept."""
        if self.complete is None or not self.pads:
            return values, self.labels
        every = np.full((len(self.chosen), *values.shape[1:]), fill, dtype=values.dtype)
        every[self.complete] = values
        return every, self.chosen

    def labelled(self, values: np.ndarray, columns: Any = None) -> Any:
        """Numbers for the used rows as a Series, or as a frame with these columns."""
        values, labels = self.padded(values)
        return pd.Series(values, labels) if columns is None else pd.DataFrame(values, labels, columns)


def in_memory(frame: Frame) -> ModelFrame:
    """The same frame, or a refusal if its rows are in partitions."""
    if not isinstance(frame, ModelFrame):
        raise StatclfError(
            "This needs the rows of the fit in memory, but it was fitted to a Dask frame. "
            "Fit to data.compute(), or to a sample of it."
        )
    return frame


def model_frame(
    formula: object,
    data: Any,
    *,
    contrasts: Mapping[str, Any] | None = None,
    keeps_unused_levels: bool = False,
    **asked: Any,
) -> ModelFrame:
    """Evaluate on all rows, take the subset, drop incomplete rows, and learn the levels of what is left."""
    request, memory = read_request(formula, data, **asked)
    table = as_data(data, "data", request.names)
    if not len(table):
        raise StatclfError("The data has no rows.")
    rows = UsedRows(request, Evaluator(table, memory, every_name=column_names(data, "data")))
    findings = RowFindings.of(rows)
    design = learn_design(formula, request, findings, memory, contrasts, keeps_unused_levels)
    dependent = [each for each in design.expressions if depends_on_other_rows(each, table, memory)]
    return ModelFrame.of(rows, replace(design, row_dependent=tuple(map(deparse, dependent))), findings)


def read_request(
    formula: object,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    na_action: Any = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    needs_response: bool = True,
    keeps_missing_predictors: bool = False,
) -> tuple[Request, Memory]:
    names, action = column_names(data, "data"), as_na_action(na_action)
    texts = (formula, subset, weights, offset)
    try:
        terms = expand(formula, names)
        request = Request(terms, _parsed(subset), _parsed(weights), _parsed(offset), action, keeps_missing_predictors)
    except StatclfError:
        refuse_bare_names(texts, names)
        raise
    if not request.names <= {*names, *BUILT_IN_NAMES}:
        refuse_bare_names(texts, names)
    if needs_response and terms.response is None:
        raise StatclfError(f"The formula {terms.formula} has no response. Write one before the ~.")
    if not isinstance(functions, Mapping | None) or not all(map(callable, (functions or {}).values())):
        raise StatclfError('functions must be a dict of functions by name, such as {"cube": lambda x: x**3}.')
    return request, Memory(dict(functions or {}))


def _parsed(given: Any) -> Any:
    return parse(given) if isinstance(given, str) else given


def learn_design(
    formula: object, request: Request, findings: RowFindings, memory: Memory, contrasts: Any, keeps_unused_levels: bool
) -> Design:
    refuse_lone_powers(formula, [label for label, contents in findings.predictors.items() if contents.levels])
    findings.check(request)
    offset = request.offset if isinstance(request.offset, Expression) else request.offset is not None
    return Design(request.terms, learn_codings(findings.predictors, contrasts, keeps_unused_levels), memory, offset)


def new_frame(design: Design, newdata: Any, *, keeps_missing_predictors: bool = False) -> ModelFrame:
    """New rows, coded as the fit's were. Results for the incomplete ones are NaN."""
    data = as_data(newdata, "newdata", design.names)
    if design.offset is True:
        raise StatclfError(
            "The fit's offset was given as an array, which says nothing about new rows. "
            'Refit with an expression, such as offset="log(exposure)".'
        )
    for label in design.row_dependent:
        raise StatclfError(
            f"{label} gives each row a value that depends on the other rows, so new rows would be put on another "
            "scale than the fit's. Use scale(), mean() and sd() in the formula, which remember the fit's values, or "
            "give your function fixed numbers."
        )
    evaluator = Evaluator(data, design.memory, "the new data", every_name=column_names(newdata, "newdata"))
    values = {label: evaluator.per_row(design.terms.variables[label]) for label in design.codings}
    offsets = offsets_of(design.terms, design.offset or None, evaluator)
    variables = {label: design.encode(label, value) for label, value in values.items()}
    complete, finite = np.ones(len(data), dtype=bool), surely_finite(values | offsets)
    for label, value in (offsets if keeps_missing_predictors else values | offsets).items():
        if label not in finite:
            complete &= ~missing(value)
    used = None if complete.all() else np.flatnonzero(complete)
    variables = {label: taken(variable, used) for label, variable in variables.items()}
    offset = taken(sum(offsets.values()) if offsets else None, used)
    frame = ModelFrame(design, variables, None, None, offset, data.index, None if used is None else complete, used)
    unsure = {label: taken(value, used) for label, value in (values | offsets).items() if label not in finite}
    refuse_infinite(infinite_rows(unsure, frame, finite))
    return frame


def new_weights(weights: Any, frame: ModelFrame, data: Any) -> np.ndarray:
    """Weights for the used rows of a frame: one number, a vector, or an expression in the frame's `data`."""
    weights = _parsed(weights)
    table = as_data(data, "newdata", names_in(weights) if isinstance(weights, Expression) else ())
    given = np.full(len(table), weights) if not isinstance(weights, Expression) and np.ndim(weights) == 0 else weights
    # What the fit learnt still holds, so that `w / sum(w)` stays on the fit's scale. What is learnt here is not kept.
    known = frame.design.memory
    memory = Memory(known.functions, dict(known.states), dict(known.factors), dict(known.is_column))
    evaluator = Evaluator(table, memory, every_name=column_names(data, "newdata"))
    values = taken(numeric_argument(given, "weights", evaluator), frame.positions)
    WeightCheck.of(values, frame).check()
    return values


def check_weights(weights: np.ndarray, labels: pd.Index) -> None:
    WeightCheck.of(weights, SimpleNamespace(labels=labels)).check()

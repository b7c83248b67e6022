"""The model frame: the rows that a fit or a prediction uses, with their variables, weights and offset."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import MATRIX, Design, learn_codings
from statclf.formulas.row_checks import RowFindings, WeightCheck
from statclf.formulas.row_independence import depends_on_other_rows
from statclf.formulas.slips import refuse_bare_names, refuse_lone_powers
from statclf.formulas.terms import expand
from statclf.formulas.used_rows import Request, UsedRows, as_na_action, taken
from statclf.formulas.variable_contents import ResponseNumbers, VariableContents
from statclf.inputs.accepted import FrameLike
from statclf.inputs.frames import as_data, column_names
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import Blocks, RowBlocks
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import BUILT_IN_NAMES, Evaluator
from statclf.rlang.parser import parse
from statclf.rlang.state import Memory
from statclf.rlang.tree import Expression
from statclf.rlang.values import Value

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Result = TypeVar("Result")


class Frame(ABC):
    """The rows of a fit, in memory or in partitions. Its functions get the `ModelFrame` of each partition."""

    design: Design
    response_contents: VariableContents | None
    response_numbers: ResponseNumbers | None = None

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
        return self.design.response_label

    @abstractmethod
    def with_source(self, data: FrameLike, names: Collection[str]) -> "Frame":
        """The same rows, of which each partition also has its `source`: the model's columns of `data`, and these."""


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
    source: pd.DataFrame | None = None  # the data that `positions` refers to, for what changes variables in it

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

    def with_source(self, data: FrameLike, names: Collection[str]) -> "ModelFrame":
        return replace(self, source=as_data(data, "data", {*self.design.names, *names}))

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

    def predictors(self) -> Columns:
        """The model matrix without its intercept."""
        if self.design.is_one_matrix:
            return Columns.of_array(self.variables[MATRIX])
        return self.columns().select(np.flatnonzero(self.design.assign > 0))

    def features(self) -> "np.ndarray | csr_array":
        """The same as one array, which must not be changed. It is sparse if x was, or if a factor has many levels."""
        if self.design.is_one_matrix:
            return self.variables[MATRIX]
        block = self.predictors().block()
        return block.toarray() if block.dummies is None else block.tocsr()

    def of_predictors(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """A function of the predictors as a dense array, computed a block of rows at a time."""
        return RowBlocks(self.predictors()).narrowed().per_row(lambda block: function(block.x.toarray()))

    def only(self, kept: np.ndarray) -> "ModelFrame":
        """New rows, of which all but those at these places count as incomplete."""
        complete = np.zeros(len(self.chosen), dtype=bool)
        complete[self.places[kept]] = True
        variables = {label: values[kept] for label, values in self.variables.items()}
        offset = taken(self.offset, kept)
        return replace(self, variables=variables, offset=offset, complete=complete, positions=self.places[kept])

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
    env: Mapping[str, object] | None = None,
    needs_response: bool = True,
    keeps_missing_predictors: bool = False,
    like_r: bool = False,
) -> tuple[Request, Memory]:
    """`env` holds only constants here: its values for each row have been made columns of the data."""
    names = column_names(data, "data")
    action = as_na_action(na_action)
    texts = (formula, subset, weights, offset)
    try:
        terms = expand(formula, names)
        request = Request(
            terms,
            parsed_argument(subset),
            parsed_argument(weights),
            parsed_argument(offset),
            action,
            keeps_missing_predictors,
            like_r,
        )
    except StatclfError:
        refuse_bare_names(texts, names)
        raise
    if not request.names <= {*names, *BUILT_IN_NAMES, *(env or ())}:
        refuse_bare_names(texts, names)
    if needs_response and terms.response is None:
        raise StatclfError(f"The formula {terms.formula} has no response. Write one before the ~.")
    if not isinstance(functions, Mapping | None) or not all(map(callable, (functions or {}).values())):
        raise StatclfError('functions must be a dict of functions by name, such as {"cube": lambda x: x**3}.')
    return request, Memory.of(functions, env)


def parsed_argument(given: Any) -> Any:
    return parse(given) if isinstance(given, str) else given


def learn_design(
    formula: object, request: Request, findings: RowFindings, memory: Memory, contrasts: Any, keeps_unused_levels: bool
) -> Design:
    if not request.like_r:
        refuse_lone_powers(formula, [label for label, contents in findings.predictors.items() if contents.levels])
    findings.check(request)
    codings = learn_codings(findings.predictors, contrasts, keeps_unused_levels)
    return Design(request.terms, codings, memory, _for_new_rows(request.offset), weights=_for_new_rows(request.weights))


def _for_new_rows(given: object) -> Expression | bool:
    """An expression follows new rows. Of a vector, the design only notes that there was one."""
    return given if isinstance(given, Expression) else given is not None


def check_weights(weights: np.ndarray, labels: pd.Index) -> None:
    WeightCheck.of(weights, SimpleNamespace(labels=labels)).check()

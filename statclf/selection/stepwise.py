"""`step` and `stepAIC`: stepwise selection of terms by AIC, with R's trace.

Each step compares the present model with all that differ from it by one term (step_tables.py), and moves to the best.
The search stays between two bounds: it keeps the terms of the *lower* scope, and adds only those of the *upper* scope.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms
from statclf.inference.likelihood_ratios import check_can_add_terms
from statclf.inference.table import AnovaTable, cells_with_blanks, with_blank_first_row
from statclf.inference.term_changes import (
    addable,
    changed,
    droppable,
    extended,
    scope_terms,
    term_set,
)
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import as_found_by, level_of, rows_of, with_steps
from statclf.models.core.levels import HasDeviance
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import PRINTED_TEXT, frame_text
from statclf.printing.numbers import format_number, r_round
from statclf.progress import print_trace, progress
from statclf.rlang.kinds import UNKNOWN, Kind
from statclf.rlang.records import Trait, r_function
from statclf.rlang.results import Given

if TYPE_CHECKING:
    from statclf.selection.step_tables import StepTable

Scope: TypeAlias = str | Sequence[str] | Fit | Mapping[str, object]
SomeFit = TypeVar("SomeFit", bound=Fit)

# As in R, a step that raises the AIC by this much or more ends the search.
_RISE_THAT_ENDS = 1e-7


def _kind_of_first(given: Given) -> Kind:
    """For the porter: the result is a fit of the same kind as the one that was given."""
    return given.first if given.first.shape == "result" else UNKNOWN


@r_function(
    "stats::step",
    returns=_kind_of_first,
    traits=Trait.SWALLOWS,
    formals="... keep test all.cols x",
)
def step(
    object: SomeFit,
    scope: Scope | None = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 1,
    *,
    steps: int = 1_000,
    k: float = 2,
    changes: Mapping[str, object] | None = None,
) -> SomeFit:
    """Add or drop one term at a time while that lowers the AIC, and return the last fit.

    `scope` is the largest model, as a formula or a fit, or `{"lower": …, "upper": …}`. `direction` is "both",
    "backward" or "forward": by default both with a scope, and else backward. `k=log(n)` gives the BIC. The result's
    `.anova` lists the steps taken, and `cross_validate` of it searches again in each fold.

    `trace=0` prints nothing, `steps` limits the steps, and `scale` is a known dispersion. `changes` are arguments
    for `update`, such as `{"data": d}`, which hold for each model that is fitted anew, as changed data does in R.

    >>> formula(step(lm("mpg ~ .", data=data("mtcars")), trace=0))
    mpg ~ wt + qsec + am
    """
    check_can_add_terms(level_of(object, HasDeviance, "step"), "step")
    default_direction = "backward" if scope is None else "both"
    direction = one_of(direction or default_direction, "direction", ("both", "backward", "forward"))
    scale = as_number(scale, "scale", 0)
    k = as_number(k, "k", 0)
    steps = as_count(steps, "steps", 0)
    bounds = _Bounds.of(object.terms, scope, direction)
    with one_blas_thread():
        search = _Search(object, bounds, scale, k, changes)
        search.run(steps, bool(trace))
        result = training_of(search.fit).refitted(search.terms.formula, search.frame)
    again = partial(step, scope=bounds.as_scope(), scale=scale, direction=direction, trace=0, steps=steps, k=k)
    return cast(SomeFit, as_found_by(result, search.fit, again, search.path_frame()))


@internal_dataclass()
class _Bounds:
    """The limits of a search."""

    lower: list[Term]
    upper: Terms
    has_upper: bool  # whether the user gave the upper scope, which is otherwise the first model
    direction: str

    @classmethod
    def of(cls, terms: Terms, scope: Scope | None, direction: str) -> "_Bounds":
        """Read the argument `scope` for a search that starts from `terms`."""
        given = scope if isinstance(scope, Mapping) else {"upper": scope}
        if unknown := given.keys() - {"lower", "upper"}:
            raise StatclfError(f"scope may have 'lower' and 'upper', not {unknown.pop()!r}.")
        lower = _bound_terms(terms, given.get("lower"))
        upper = _bound_terms(terms, given.get("upper"))
        if lower is not None:
            _check_within(lower, "lower scope", terms, "model")
        if upper is not None:
            _check_within(terms, "model", upper, "upper scope")
        return cls([] if lower is None else term_set(lower), upper or terms, upper is not None, direction)

    @property
    def allowed(self) -> list[Term]:
        """The terms that the search may add."""
        return [] if self.direction == "backward" else term_set(self.upper)

    def moves(self, terms: Terms) -> dict[str, Term]:
        """Return the terms that may go or come, each under the name of its move, such as "- x" or "+ a:b"."""
        model = term_set(terms)
        labels = dict(zip(term_set(self.upper) + model, self.upper.term_labels + terms.term_labels, strict=True))
        drops = [] if self.direction == "forward" else droppable(model, self.lower)
        moves = {f"- {labels[term]}": term for term in drops}
        return moves | {f"+ {labels[term]}": term for term in addable(model, self.allowed)}

    def as_scope(self) -> dict[str, object]:
        """Return the bounds as an argument that holds no fit, with which cross-validation can search again.

        With no upper scope a search is bounded by its first model, which an earlier search may choose in each fold.
        """
        lower = [":".join(sorted(term)) for term in self.lower]
        return {"lower": lower, "upper": self.upper.term_labels if self.has_upper else None}


def _bound_terms(terms: Terms, bound: object) -> Terms | None:
    if bound is None:
        return None
    return scope_terms(terms, bound.formula if isinstance(bound, Fit) else bound)


def _check_within(small: Terms, small_name: str, large: Terms, large_name: str) -> None:
    within = set(term_set(large))
    if extra := [":".join(product) for product in small.products if frozenset(product) not in within]:
        raise StatclfError(f"The {small_name} has the term {listing(extra)}, which the {large_name} lacks.")


class _Step(NamedTuple):
    """A move, and the model to which it led."""

    move: str
    df_residual: float
    deviance: float
    criterion: float


class _Search:
    """A search in progress. `terms` is the present model, and `fit` gives the data and arguments for every model."""

    def __init__(self, fit: Fit, bounds: _Bounds, scale: float, k: float, changes: Mapping[str, object] | None) -> None:
        self.bounds = bounds
        self.scale = scale
        self.k = k
        self.path: list[_Step] = []
        self.criterion_name = "AIC"
        # R reads the data again for the terms that it may add. For those that it may drop, it reads the fit, so that
        # changes to the call then wait until after the first move.
        self.waiting_changes = changes
        if changes and addable(term_set(fit.terms), bounds.allowed):
            fit = self._with_changes(fit)
        self._take_data_of(fit)
        self.terms = fit.terms

    def run(self, most_steps: int, trace: bool) -> None:
        """Move to the best neighbour until the present model is the best."""
        move = ""
        with progress("step", None, "steps") as advance:
            while True:
                moves = self.bounds.moves(self.terms) if len(self.path) < most_steps else {}
                table = self.tabulator.table(self.terms, self.bounds.upper, list(moves.values()))
                self._record(move, table, trace)
                # A table holds a Gamma model's dispersion fixed, so a move can turn out to raise the AIC.
                if len(self.path) > 1 and self.path[-1].criterion >= self.path[-2].criterion + _RISE_THAT_ENDS:
                    return
                move = _best_move(table, list(moves), trace)
                if move not in moves:
                    return
                self.terms = changed(self.terms, self.bounds.upper, moves[move])
                if self.waiting_changes:
                    self._take_data_of(self._with_changes(self.fit))
                advance(1)

    def _with_changes(self, fit: Fit) -> Fit:
        changes: dict[str, Any] = dict(self.waiting_changes or {})
        self.waiting_changes = None
        return fit.update(**changes)

    def _take_data_of(self, fit: Fit) -> None:
        from statclf.selection.step_tables import tabulator

        self.fit = fit
        self.frame = _fixed_rows(fit, self.bounds)
        self.tabulator = tabulator(level_of(fit, HasDeviance, "step"), fit, self.frame, self.scale, self.k)

    def _record(self, move: str, table: "StepTable", trace: bool) -> None:
        """Add the present model to the path, or refuse to go on if it has no finite criterion."""
        criterion = table.criterion[0]
        if criterion == -np.inf:
            raise StatclfError(
                f"step cannot go on: {self.terms.formula} is saturated, or fits perfectly, so its AIC is -Inf and no "
                "model can be compared with it. Search among fewer terms, or use select_features."
            )
        if not np.isfinite(criterion):
            raise StatclfError(f"step cannot go on: the AIC of {self.terms.formula} is not finite.")
        if trace:
            heading = "\nStep:" if self.path else "Start:"
            print_trace(f"{heading}  AIC={format_number(r_round(criterion, 2))}\n{self.terms.formula!r}\n")
        self.path.append(_Step(move, table.df_residual, table.deviance, criterion))
        self.criterion_name = table.criterion_name

    def path_frame(self) -> pd.DataFrame:
        """Return the steps as the field `anova` of the result lists them."""
        moves, df_residual, deviances, criteria = zip(*self.path, strict=True)
        columns = {
            "Step": moves,
            "Df": with_blank_first_row(np.diff(df_residual)),
            "Deviance": with_blank_first_row(np.abs(np.diff(deviances))),
            "Resid. Df": df_residual,
            "Resid. Dev": deviances,
            self.criterion_name: criteria,
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.path) + 1))


def _fixed_rows(fit: Fit, bounds: _Bounds) -> ModelFrame:
    """Return the rows that are complete for every model in reach, since AICs on different rows cannot be compared."""
    model = term_set(fit.terms)
    added = [term for term in bounds.allowed if term not in model]
    frame = training_of(fit).frame_of(extended(fit.terms, bounds.upper, added)) if added else rows_of(fit)
    variables = fit.terms.variables | frame.design.terms.variables
    gaps = [
        label
        for label in dict.fromkeys(rows_of(fit).with_missing_values + frame.with_missing_values)
        if label in variables
    ]
    if gaps:
        warn(
            f"{listing(gaps)} has missing values, so step compares all models, and fits the last, on the "
            f"{len(frame)} rows that are complete in every variable."
        )
    return frame


def _best_move(table: "StepTable", moves: list[str], trace: bool) -> str:
    """Return the move with the lowest criterion, or "<none>" if the present model has it. `trace` prints the table."""
    names = ["<none>", *moves]
    if not moves:
        return names[0]
    df = table.columns["Df"]
    # A term with no columns of its own goes first, and no such term is worth adding.
    empty_terms = [name for row, name in enumerate(names) if df[row] == 0 and name.startswith("-")]
    if empty_terms:
        return empty_terms[-1]
    rows = np.flatnonzero(df != 0)
    rows = rows[np.argsort(table.criterion[rows], kind="stable")]
    if trace:
        shown = {name: column[rows] for name, column in table.columns.items()}
        print_trace(anova_table_text(pd.DataFrame(shown, [names[row] for row in rows])))
    return names[rows[0]]


@r_function(
    "MASS::stepAIC",
    returns=_kind_of_first,
    traits=Trait.SWALLOWS,
    formals="... keep use.start test",
    dropped="use.start=False",
)
def stepAIC(
    object: SomeFit,
    scope: Scope | None = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 1,
    *,
    steps: int = 1_000,
    k: float = 2,
    changes: Mapping[str, object] | None = None,
) -> SomeFit:
    """The search of `step`, whose result's `.anova` prints as in MASS, with the first and the last model."""
    found = step(object, scope, scale, direction, trace, steps=steps, k=k, changes=changes)
    path = found["anova"]
    heading = (
        "Stepwise Model Path \nAnalysis of Deviance Table\n\n"
        f"Initial Model:\n{object.formula!r}\n\nFinal Model:\n{found.formula!r}\n\n"
    )
    columns = {name: path[name].to_numpy(float) for name in path.columns[1:]}
    columns["Df"] = np.abs(columns["Df"])
    return with_steps(found, StepPath(heading, columns, list(path.index), tuple(path["Step"])))


@dataclass(frozen=True, repr=False, eq=False)
class StepPath(AnovaTable):
    """The steps of `stepAIC`, each with its move in the column `Step`."""

    Step: tuple[str, ...] = ()

    def to_pandas(self) -> pd.DataFrame:
        return super().to_pandas().assign(Step=self.Step)[["Step", *self._columns]]

    def _printout(self, digits: int | None) -> str:
        return self._part_text(self.to_pandas(), digits)

    def _part_text(self, part: pd.DataFrame, digits: int | None) -> str:
        heading = f"{self.heading}\n" if list(part.columns) == ["Step", *self._columns] else ""
        cells = {}
        for name, column in part.items():
            cells[name] = cells_with_blanks(column.to_numpy(), digits) if column.dtype.kind == "f" else list(column)
        return heading + frame_text(pd.DataFrame(cells, part.index, dtype=object))


@in_r.register
def _path_in_r(path: StepPath) -> DataInR:
    frame = path._with_own_printout(path.to_pandas())
    frame.attrs[PRINTED_TEXT] = ("Step",)
    return DataInR("Anova data.frame", frame)

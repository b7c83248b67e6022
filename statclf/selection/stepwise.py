"""Stepwise selection by AIC, with R's trace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, one_of, warn
from statclf.formulas.frame import ModelFrame
from statclf.formulas.terms import Term, Terms
from statclf.inference.likelihood_ratios import change_columns, refuse_firth, single_changes
from statclf.inference.table import AnovaTable, below_blank, known_cells
from statclf.inference.term_changes import (
    ColumnPool,
    Neighbourhood,
    SingleChanges,
    addable,
    changed,
    droppable,
    extended,
    scope_terms,
    term_set,
)
from statclf.inputs.results import DataInR, in_r
from statclf.inputs.vectors import as_count, as_number
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import as_found_by, level_of, rows_of, with_steps
from statclf.models.core.levels import HasDeviance
from statclf.models.regression.family_estimate import HasFamily, Regression, has_fixed_family
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.submodels import Submodel
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import PRINTED_TEXT, frame_text
from statclf.printing.numbers import format_number, r_round
from statclf.progress import progress
from statclf.rlang.kinds import UNKNOWN
from statclf.rlang.records import Trait, r_function


class _Table(NamedTuple):
    """A model, first, and its neighbours."""

    columns: dict[str, np.ndarray]  # as the trace shows them, with Df first and the criterion last
    deviance: float
    df_residual: float

    @property
    def criterion(self) -> np.ndarray:
        return list(self.columns.values())[-1]


@r_function(
    "stats::step",
    returns=lambda given: given.first if given.first.shape == "result" else UNKNOWN,
    traits=Trait.SWALLOWS,
    formals="... keep test all.cols x",
)
def step(
    object: Fit,
    scope: str | Sequence[str] | Fit | Mapping[str, object] | None = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 1,
    *,
    steps: int = 1_000,
    k: float = 2,
    changes: Mapping[str, Any] | None = None,
) -> Fit:
    """Add or drop one term at a time while that lowers the AIC, and return the last fit.

    `scope` is the largest model, as a formula or a fit, or `{"lower": …, "upper": …}`. `direction` is "both",
    "backward" or "forward": by default both with a scope, and else backward. `k=log(n)` gives the BIC. The result's
    `.anova` lists the steps taken, and `cross_validate` of it searches again in each fold.

    `trace=0` prints nothing, `steps` limits the steps, and `scale` is a known dispersion. `changes` are arguments
    for `update`, such as `{"data": d}`, which hold for each model that is fitted anew, as changed data does in R.

    >>> formula(step(lm("mpg ~ .", data=data("mtcars")), trace=0))
    mpg ~ wt + qsec + am
    """
    fit = object
    estimate = level_of(object, HasDeviance, "step")
    refuse_firth(estimate, "step")
    direction = one_of(
        direction or ("backward" if scope is None else "both"), "direction", ("both", "backward", "forward")
    )
    scale = as_number(scale, "scale", 0)
    k = as_number(k, "k", 0)
    steps = as_count(steps, "steps", 0)
    if scale and not has_fixed_family(fit):
        raise StatclfError(f"scale is a known error variance, which a {fit.call.name} fit does not have. Leave it out.")
    lower, upper = _bounds(fit.terms, scope)
    allowed = [] if direction == "backward" else term_set(upper)
    if changes and addable(term_set(fit.terms), allowed):
        # R reads the data again for the terms that it may add. For those that it may drop, it reads the fit.
        fit = fit.update(**changes)
        changes = None
    frame = _fixed_rows(fit, upper, allowed)
    with one_blas_thread(), progress("step", None, "steps") as advance:
        search = _search(fit, frame, scale, k)
        path: list[tuple[str, float, float, float]] = []
        terms = fit.terms
        move = ""
        while True:
            model = term_set(terms)
            drops = [] if direction == "forward" else droppable(model, lower)
            adds = addable(model, allowed)
            table = search.table(terms, *((drops, upper, adds) if len(path) < steps else ([], upper, [])))
            if table.criterion[0] == -np.inf:
                raise StatclfError(
                    f"step cannot go on: {terms.formula} is saturated, or fits perfectly, so its AIC is -Inf and no "
                    "model can be compared with it. Search among fewer terms, or use select_features."
                )
            if not np.isfinite(table.criterion[0]):
                raise StatclfError(f"step cannot go on: the AIC of {terms.formula} is not finite.")
            if trace:
                heading = "\nStep:" if path else "Start:"
                print(f"{heading}  AIC={format_number(r_round(table.criterion[0], 2))}\n{terms.formula!r}\n")
            path.append((move, table.df_residual, table.deviance, table.criterion[0]))
            # A table holds a Gamma model's dispersion fixed, so a step can turn out to raise the AIC. R stops there.
            if len(path) > 1 and path[-1][-1] >= path[-2][-1] + 1e-7:
                break
            labels = dict(zip(term_set(upper) + model, upper.term_labels + terms.term_labels, strict=True))
            moves = ["<none>", *(f"- {labels[term]}" for term in drops), *(f"+ {labels[term]}" for term in adds)]
            best = _best_move(table, moves, bool(trace))
            if not best:
                break
            move = moves[best]
            terms = changed(terms, upper, (drops + adds)[best - 1])
            if changes:
                fit = fit.update(**changes)
                changes = None
                frame = _fixed_rows(fit, upper, allowed)
                search = _search(fit, frame, scale, k)
            advance(1)
        result = training_of(fit).refitted(terms.formula, frame)
    # With no upper scope a search starts from what it is given, which an earlier search may choose anew in each fold.
    has_upper = (scope.get("upper") if isinstance(scope, Mapping) else scope) is not None
    bounds = {"lower": _bound_labels(lower), "upper": upper.term_labels if has_upper else None}
    again = partial(step, scope=bounds, scale=scale, direction=direction, trace=0, steps=steps, k=k)
    return as_found_by(result, fit, again, _path_frame(path, list(table.columns)[-1]))


@r_function(
    "MASS::stepAIC",
    returns=lambda given: given.first if given.first.shape == "result" else UNKNOWN,
    traits=Trait.SWALLOWS,
    formals="... keep use.start test",
    dropped="use.start=False",
)
def stepAIC(
    object: Fit,
    scope: str | Sequence[str] | Fit | Mapping[str, object] | None = None,
    scale: float = 0,
    direction: str | None = None,
    trace: float = 1,
    *,
    steps: int = 1_000,
    k: float = 2,
    changes: Mapping[str, Any] | None = None,
) -> Fit:
    """The search of `step`, whose result's `.anova` prints as in MASS, with the first and the last model."""
    found = step(object, scope, scale, direction, trace, steps=steps, k=k, changes=changes)
    path = found["anova"]
    heading = (
        "Stepwise Model Path \nAnalysis of Deviance Table\n\n"
        f"Initial Model:\n{object.formula!r}\n\nFinal Model:\n{found.formula!r}\n\n"
    )
    columns = {name: path[name].to_numpy(float) for name in path.columns[1:]} | {"Df": path["Df"].abs().to_numpy()}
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
        cells = {
            name: known_cells(column.to_numpy(), digits) if column.dtype.kind == "f" else list(column)
            for name, column in part.items()
        }
        return heading + frame_text(pd.DataFrame(cells, part.index, dtype=object))


@in_r.register
def _path_in_r(path: StepPath) -> DataInR:
    frame = path._with_own_printout(path.to_pandas())
    frame.attrs[PRINTED_TEXT] = ("Step",)
    return DataInR("Anova data.frame", frame)


def _search(fit: Fit, frame: ModelFrame, scale: float, k: float) -> "_ByColumns | _ByRefitting":
    if has_fixed_family(fit):
        return _ByColumns(Regression.of(fit), frame, scale, k)
    return _ByRefitting(level_of(fit, HasDeviance, "step"), frame, k)


def _bound_labels(terms: list[Term]) -> list[str]:
    return [":".join(sorted(term)) for term in terms]


def _bounds(terms: Terms, scope: Any) -> tuple[list[Term], Terms]:
    bounds = scope if isinstance(scope, Mapping) else {"upper": scope}
    if unknown := bounds.keys() - {"lower", "upper"}:
        raise StatclfError(f"scope may have 'lower' and 'upper', not {unknown.pop()!r}.")
    lower, upper = (
        None if given is None else scope_terms(terms, given.formula if isinstance(given, Fit) else given)
        for given in (bounds.get("lower"), bounds.get("upper"))
    )
    for small, large, names in ((lower, terms, ("lower scope", "model")), (terms, upper, ("model", "upper scope"))):
        if small and large and (extra := set(term_set(small)) - set(term_set(large))):
            labels = [":".join(product) for product in small.products if frozenset(product) in extra]
            raise StatclfError(f"The {names[0]} has the term {listing(labels)}, which the {names[1]} lacks.")
    return term_set(lower) if lower else [], upper or terms


def _fixed_rows(fit: Fit, upper: Terms, allowed: list[Term]) -> ModelFrame:
    """The rows that are complete for every model in reach, since AICs on different rows cannot be compared."""
    added = [term for term in allowed if term not in term_set(fit.terms)]
    frame = training_of(fit).frame_of(extended(fit.terms, upper, added)) if added else rows_of(fit)
    variables = fit.terms.variables | frame.design.terms.variables
    gaps = [label for label in dict.fromkeys(rows_of(fit).with_gaps + frame.with_gaps) if label in variables]
    if gaps:
        warn(
            f"{listing(gaps)} has missing values, so step compares all models, and fits the last, on the "
            f"{len(frame)} rows that are complete in every variable."
        )
    return frame


def _best_move(table: _Table, moves: list[str], trace: bool) -> int:
    """The row of the move to make, which is 0 for none."""
    df = table.columns["Df"]
    if len(df) == 1:
        return 0
    # A term with no columns of its own goes first, and none is worth adding.
    idle = [row for row, move in enumerate(moves) if df[row] == 0 and move.startswith("-")]
    if idle:
        return idle[-1]
    rows = np.flatnonzero(df != 0)
    rows = rows[np.argsort(table.criterion[rows], kind="stable")]
    if trace:
        shown = {name: column[rows] for name, column in table.columns.items()}
        print(anova_table_text(pd.DataFrame(shown, [moves[row] for row in rows])))
    return int(rows[0])


def _path_frame(path: list[tuple[str, float, float, float]], criterion: str) -> pd.DataFrame:
    moves, df, deviances, values = zip(*path, strict=True)
    changes = {"Df": below_blank(np.diff(df)), "Deviance": below_blank(np.abs(np.diff(deviances)))}
    columns = {"Step": moves, **changes, "Resid. Df": df, "Resid. Dev": deviances, criterion: values}
    return pd.DataFrame(columns, pd.RangeIndex(1, len(path) + 1))


class _ByColumns:
    """Regressions are compared as subsets of the columns of one matrix, each begun from the present model."""

    def __init__(self, fit: Regression, frame: ModelFrame, scale: float, k: float) -> None:
        if fit.family.is_quasi:
            raise StatclfError("A quasi family has no AIC, so step cannot use it. Use select_features, or drop1.")
        self.scale = scale
        self.k = k
        self.neighbourhood = Neighbourhood(fit, frame)
        # The last table's fits, of which one is the next table's own model.
        self.known: dict[tuple[ColumnPool, bytes], Submodel] = {}

    def table(self, terms: Terms, drops: list[Term], upper: Terms, adds: list[Term]) -> _Table:
        models = self.neighbourhood.models(terms, upper, drops + adds)
        pool, columns = models[0]
        own = self.known.get((pool, columns.tobytes()))
        dispersion = 1.0
        # R's estimate of a dispersion depends a little on its path, so only R's path gives it.
        if own is None or pool.problem.family.has_free_dispersion:
            own, dispersion = pool.submodels.fit_with_dispersion(columns)
        subsets = [model.columns for model in models[1:] if model.pool is pool]
        near = iter(pool.submodels.fit_near(subsets, own.coefficients))
        fits = [own, *(next(near) if model.pool is pool else model.fit() for model in models[1:])]
        self.known = {(model.pool, model.columns.tobytes()): fit for model, fit in zip(models, fits, strict=True)}
        changes = SingleChanges(models, fits, self.scale, self.scale or dispersion, self.k)
        return _Table(changes.columns(), changes.deviances[0], len(pool.problem.rows) - own.rank)


@dataclass(frozen=True)
class _ByRefitting:
    estimate: HasDeviance
    frame: ModelFrame
    k: float

    def table(self, terms: Terms, drops: list[Term], upper: Terms, adds: list[Term]) -> _Table:
        refits = single_changes(self.estimate, self.frame, terms, upper, drops + adds)
        count = int(np.count_nonzero(self.estimate.weights(self.frame)))
        df_residual = replace(self.estimate, count=count).df_of(refits[0].rank)
        columns = change_columns(refits, self.k, tests=False)
        if isinstance(self.estimate, HasFamily) and self.estimate.estimates_family:
            columns["AIC"] -= self.k  # MASS does not count theta here.
        return _Table(columns, refits[0].deviance, df_residual)

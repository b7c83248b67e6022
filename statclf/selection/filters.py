"""Choose variables by scoring each one against the response on its own."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.formulas.formula import Formula
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, MaybeNone, NaAction, Subset, VectorLike
from statclf.inputs.class_labels import as_classes, refuse_missing_class
from statclf.inputs.doubtful_levels import refuse_doubtful_text
from statclf.inputs.factors import as_factor
from statclf.inputs.features import as_features, finite_column
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import as_frame
from statclf.inputs.rows import count_rows, row_positions, take_rows
from statclf.inputs.vectors import Vector, as_count, as_number, as_vector, check_lengths, kind_of
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import is_formula_form
from statclf.models.core.counts import REPEAT_ROWS, may_be_counts
from statclf.models.core.fit import Fit
from statclf.models.core.interface import estimate_of, replay_of, rows_of
from statclf.models.core.levels import Predicts
from statclf.models.core.record import Replayable
from statclf.models.core.replay import keeps_call
from statclf.printing.numbers import format_numbers, signif
from statclf.rlang.tree import Name
from statclf.rlang.values import Matrix, plain

if TYPE_CHECKING:
    from statclf.selection.filter_scores import ScoredVariables, Target

_SHOWN = 20


@frozen_dataclass
class Filtered(Replayable):
    """`scores` has every variable, in the data's order, and `selected` the chosen ones, best first."""

    scores: pd.Series
    selected: list[Any]
    formula: Formula | MaybeNone  # None for x and y
    method: str
    _ranking: np.ndarray
    _count: int
    _omitted: int

    def update(self, formula: str | None = None, **changes: object) -> "Filtered":
        """Filter again with other arguments."""
        return self._replay.changed_by_user(**changes, **({} if formula is None else {"formula": formula})).run()

    def nobs(self) -> int:
        """The number of rows that were scored."""
        return self._count

    def __repr__(self) -> str:
        from tabulate import tabulate

        best = self.scores.iloc[self._ranking[:_SHOWN]]
        kept = len(self.selected)
        rows = zip(
            map(str, best.index), format_numbers(best, 4), ("*" * (at < kept) for at in range(_SHOWN)), strict=False
        )
        table = tabulate(
            rows, ["", "Score", "Selected"], "plain", disable_numparse=True, colalign=("left", "right", "right")
        )
        lines = [f"Filter by {self.method}: {kept} of {len(self.scores)} variables selected, on {self._count} rows"]
        lines += [f"  ({self._omitted} deleted due to missingness)"] * bool(self._omitted) + ["", table]
        lines += [f"... and {len(self.scores) - _SHOWN} more"] * (len(self.scores) > _SHOWN)
        lines += ["", repr(self.formula)] if self.formula and kept <= _SHOWN else []
        return "\n".join(lines)


@keeps_call(unnamed=("x", "y", "formula"))
def filter_features(
    x: MatrixLike | Fit | None = None,
    y: VectorLike | FrameLike | None = None,
    method: str = "correlation",
    threshold: float | None = None,
    top: int | None = None,
    *,
    formula: str | None = None,
    data: FrameLike | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
) -> Filtered:
    """Score each variable by "correlation", "mutual_information", "chisq" or "f", and select the best.

    It takes a formula and data, a fit, or x and y, where x may be sparse or a bag of words. A variable is selected
    if it scores at least `threshold` and is among the `top` best; either limit may be left out.

    The result has every variable's `scores`, the `selected` names, best first, and their `formula`.

    R: none; nearest is `caret::filterVarImp`.

    >>> mtcars = data("mtcars")
    >>> best = filter_features("mpg ~ .", mtcars, top=3)
    >>> rprint(coef(lm(best.formula, data=mtcars)))
     (Intercept)          cyl         disp           wt
    41.107677641 -1.784943519  0.007472925 -3.635677016
    """
    from statclf.selection.filter_scores import METHODS, scores_of

    method = one_of(method, "method", METHODS)
    threshold = -np.inf if threshold is None else as_number(threshold, "threshold")
    top = None if top is None else as_count(top, "top")
    given: dict[str, Any] = {
        "formula": formula,
        "data": data,
        "subset": subset,
        "na_action": na_action,
        "functions": functions,
        "env": env,
    }
    if isinstance(x, Fit):
        x, y, given = _from_fit(x, y, given)
    formula = given.pop("formula")
    subset = given.pop("subset")
    frame = None
    if is_formula_form("filter_features", "y", x, y, formula, **given):
        frame = model_frame(formula, subset=subset, **given)
        variables, names, target = _from_frame(frame)
    else:
        variables, names, target = _from_matrix(x, y, subset)
    if not len(variables):
        raise StatclfError("There are no variables to score.")
    scores = scores_of(variables, target, method, list(names))
    # Equal variables must tie whatever the rounding, and then the earlier one goes first.
    ranking = np.argsort(-signif(scores, 12), kind="stable")
    chosen = ranking[scores[ranking] >= threshold][:top]
    return Filtered(
        scores=pd.Series(scores, names),
        selected=names[chosen].tolist(),
        formula=None if frame is None else _reduced(frame, chosen),
        method=method,
        _ranking=ranking,
        _count=len(target.values),
        _omitted=0 if frame is None else frame.omitted,
    )


def _from_fit(fit: Fit, y: Any, given: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """The fit's own arguments, where the caller has none. Its subset belongs to its own data."""
    if y is not None:
        raise StatclfError('A fit has its own response. Name the other arguments, as in method="f" or data=other.')
    replay = replay_of(fit)
    estimate = estimate_of(fit)
    own = dict(replay.arguments)
    if "weights" in own and isinstance(estimate, Predicts) and estimate.classes is not None:
        rows = rows_of(fit)
        classes = estimate.observed(rows)
        if classes.ndim == 1 and may_be_counts(rows.weights, rows.features(), classes, fitted_as_cases=True):
            raise StatclfError(
                "A filter counts each row once, which is wrong if this fit's weights count cases. "
                f"{REPEAT_ROWS} To score the rows as they are, give the formula and data."
            )
    if given["data"] is not None:
        own.pop("subset", None)
    given = {name: own.get(name) if value is None else value for name, value in given.items()}
    if given["formula"] is not None:
        return None, None, given
    return own.get("x"), own.get("y", own.get("grouping")), given | {"na_action": None}


def _from_frame(frame: ModelFrame) -> "tuple[ScoredVariables, pd.Index, Target]":
    from statclf.selection.filter_scores import ScoredVariables

    terms = frame.design.terms
    label = f"The response {frame.response_label}"
    if isinstance(frame.response, Matrix) and len(frame.response.names) > 1:
        raise StatclfError(f"{label} has {len(frame.response.names)} columns, but a filter scores against one.")
    numbers = {}
    factors = {}
    matrices = {}
    for place, variable in enumerate(terms.predictors):
        values = frame.variables[variable]
        if frame.design.codings[variable].is_factor:
            factors[place] = _compact(values)
        elif values.shape[1] > 1:
            matrices[place] = values
        else:
            numbers[place] = values[:, 0]
    matrix = np.array(list(numbers.values())).reshape(len(numbers), len(frame)).T
    # A column goes by its own name, with no backticks, so that it can index the data.
    names = [node.name if isinstance(node := terms.variables[v], Name) else v for v in terms.predictors]
    variables = ScoredVariables(matrix, np.array(list(numbers), dtype=int), factors, matrices)
    return variables, pd.Index(names), _target(plain(frame.response), label, frame.labels)


def _from_matrix(x: Any, y: Any, subset: Any) -> "tuple[ScoredVariables, pd.Index, Target]":
    from statclf.selection.filter_scores import ScoredVariables

    x = as_frame(x, "x") if isinstance(x, dict) else as_pandas(x)
    x = x.to_frame() if isinstance(x, pd.Series) else x
    y = as_vector(y, "y")
    check_lengths({"x": count_rows(x), "y": len(y)})
    if subset is not None:
        at = row_positions(subset, len(y), "subset", missing_is_false=True)
        x = take_rows(x, at)
        y = y[at]
    if not len(y):
        raise StatclfError("No rows are left to score.")
    if kind_of(y) != "numeric":
        y = as_classes(y, "y")
    factors = _factor_columns(x) if isinstance(x, pd.DataFrame) else {}
    if factors:
        places = np.delete(np.arange(x.shape[1]), list(factors))
        features = as_features(x.iloc[:, places], "x")
        names = x.columns
    else:
        features = as_features(x, "x")
        places = np.arange(len(features.columns))
        names = features.columns
    return ScoredVariables(features.matrix, places, factors), names, _target(y, "y", features.rows)


def _factor_columns(x: pd.DataFrame) -> dict[int, np.ndarray]:
    factors = {}
    for place in [place for place, dtype in enumerate(x.dtypes) if dtype.kind not in "fiub"]:
        name = f"Column '{x.columns[place]}' of x"
        if kind_of(vector := as_vector(x.iloc[:, place], name)) in ("factor", "character"):
            factor = as_factor(vector, name)
            if kind_of(vector) == "character":
                counts = factor.value_counts().to_numpy()
                refuse_doubtful_text(name, f"x[{x.columns[place]!r}]", factor.categories, counts, "Leave it out of x.")
            factors[place] = _codes(factor, name, x.index)
    return factors


def _codes(vector: Vector, name: str, rows: pd.Index) -> np.ndarray:
    factor = as_factor(vector, name)
    refuse_missing_class(factor, rows, name)
    return _compact(factor.codes)


def _compact(codes: np.ndarray) -> np.ndarray:
    """The codes, renumbered without the levels that no row has."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _target(vector: Vector, name: str, rows: pd.Index) -> "Target":
    from statclf.numerics.filters.association import standardised
    from statclf.selection.filter_scores import Target

    is_factor = kind_of(vector) != "numeric"
    values = _codes(vector, name, rows) if is_factor else finite_column(vector, name, rows)
    if not standardised(values.astype(float)).any():
        raise StatclfError(f"{name} is constant, so no variable can tell anything about it.")
    if is_factor and values.max() + 1 == len(values) > 2:
        raise StatclfError(f"{name} has another class in every row. If it holds numbers, convert it to numbers.")
    return Target(values, is_factor)


def _reduced(frame: ModelFrame, chosen: np.ndarray) -> Formula:
    """The terms that hold only chosen variables, in the formula's order."""
    terms = frame.design.terms
    kept = {terms.predictors[place] for place in chosen}
    return terms.formula_of(product for product in terms.products if kept.issuperset(product))

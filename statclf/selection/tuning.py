"""`tune`, which chooses the arguments of any model by cross-validation, and its result.

A *grid* has some values for each of some arguments, and a *candidate* is the model with one value of each. The grid is
read in tuning_grid.py, and the candidates are scored in tuner.py.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, cast

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.evaluation.cross_validation import MetricLike, Selection
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.given_folds import GivenFolds
from statclf.evaluation.search_folds import folds_by_default, folds_to_remember
from statclf.evaluation.validation_results import fold_labels, left_out_count, scheme_text
from statclf.inputs.accepted import MaybeNone, Scalar, VectorLike
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, SomeFit, fit_of, kind_of_result
from statclf.models.core.record import Record
from statclf.printing.numbers import format_numbers, report_digits
from statclf.printing.printout import Printout

if TYPE_CHECKING:
    from statclf.selection.tuner import Scores

# What a verb gives depends on the kind of fit. An editor completes the usual Series, and accepts any other use.
Values: TypeAlias = pd.Series | MaybeNone

_MOST_PRINTED = 40  # candidates. Of a larger grid, only half as many are printed.


@frozen_dataclass
class Tuning(HoldsFit, Record, Generic[SomeFit]):
    """The candidates' `results`, the `best` values of the arguments, and the `fit` with those to all the rows.

    `results` has a column for each argument, and the `mean` and `se` of the folds' scores. Each further metric adds two
    columns, such as `mean_auc` and `se_auc`. `folds` has each row's fold.
    """

    results: pd.DataFrame
    best: dict[str, Any]
    fit: SomeFit
    metric: str  # the one that decided
    rule: str
    folds: pd.Series | pd.DataFrame
    labels: list[str]  # of the metrics, with the class that each is about
    heading: str
    _chosen: int  # the row of `results` that the rule took
    _best_scoring: int

    def predict(self, *args: object, **kwargs: object) -> Values:
        """The predictions of the chosen `fit`, whose `predict` lists the arguments. Classes follow any tuned cutoff."""
        return _of_fit("predict", self.fit, args, kwargs)

    def coef(self, *args: object, **kwargs: object) -> Values:
        """The coefficients of the chosen `fit`."""
        return _of_fit("coef", self.fit, args, kwargs)

    def fitted(self, *args: object, **kwargs: object) -> Values:
        """The fitted values of the chosen `fit`."""
        return _of_fit("fitted", self.fit, args, kwargs)

    def summary(self, *args: object, **kwargs: object) -> Printout:
        """The summary of the chosen `fit`. Its tests and training errors take no account of the tuning."""
        return _of_fit("summary", self.fit, args, kwargs)

    def __repr__(self) -> str:
        from statclf.evaluation.grid import setting_text

        reason = "" if self.rule == "best" else ", the first within one standard error of the best"
        return (
            f"{self.heading}\n\n{self._table_text()}\n\nChosen: {setting_text(self.best)}{reason}\n"
            "Its score is optimistic, since it was chosen on these folds. For an honest one,\n"
            "give this result to cross_validate(), which tunes again in each fold."
        )

    def _table_text(self) -> str:
        from tabulate import tabulate

        places = np.arange(len(self.results))
        if len(places) > _MOST_PRINTED:
            gaps = np.abs(self.results["mean"].to_numpy() - self.results["mean"].iloc[self._best_scoring])
            places = np.union1d(np.argsort(gaps, kind="stable")[: _MOST_PRINTED // 2], [self._chosen])
        texts = grid_texts(self).iloc[places]
        figures = self.results.iloc[places, len(self.best) :]
        columns = [texts[name].tolist() for name in texts]
        columns += [format_numbers(figures[name].to_numpy(), report_digits()) for name in figures]
        marks = {self._best_scoring: "best", self._chosen: "chosen"}
        columns.append([f"<- {marks[place]}" if place in marks else "" for place in places.tolist()])
        headers = [*texts, *(header for label in self.labels for header in (label, "se")), ""]
        sides = ["right" if is_numeric(self, name) else "left" for name in texts] + ["right"] * figures.shape[1]
        table = tabulate(zip(*columns, strict=True), headers, "plain", disable_numparse=True, colalign=[*sides, "left"])
        hidden = len(self.results) - len(places)
        return f"{table}\n({hidden:,} candidates that score no better are in .results)" if hidden else table


def _of_fit(verb: str, fit: Fit, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    """Call the fit's method, whose arguments and result depend on the kind of fit."""
    if not hasattr(fit, verb):
        raise StatclfError(f"{verb}() does not apply to the result of {fit.call.name}().")
    return getattr(fit, verb)(*args, **kwargs)


def grid_texts(result: Tuning[Any]) -> pd.DataFrame:
    """The candidates' values as text, with a column for each argument."""
    from statclf.evaluation.grid import value_text

    return pd.DataFrame({name: list(map(value_text, result.results[name])) for name in result.best})


def is_numeric(result: Tuning[Any], name: str) -> bool:
    """Whether all the values of this argument are numbers."""
    return result.results[name].dtype.kind in "iuf"


def chosen_row(result: Tuning[Any]) -> int:
    """The position in `results` of the chosen candidate."""
    return result._chosen


@public_function
def tune(
    fit: SomeFit | Tuning[SomeFit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    *,
    rule: str = "best",
    grid: Mapping[str, object] | pd.DataFrame | None = None,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    select: Selection | None = None,
    maximize: bool | None = None,
    positive: Scalar = None,
    cutoff: float | VectorLike | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
    **arguments: object,
) -> Tuning[SomeFit]:
    """Cross-validate a fit with each value of some of its arguments, on shared folds, and fit the best to all the rows.

    Give each argument the values to try, as in `k=[1, 5, 25]` or `formula=["y ~ x", "y ~ poly(x, 2)"]`. Each candidate
    is what `update` makes of the fit. Several arguments give every combination, with the last changing fastest. A list
    as `cutoff` is tuned too, and so are the `s` of `glmnet` and the `id` of `regsubsets`. `grid` takes the same as a
    dict, for an argument such as `weights` whose name `tune` uses itself; or a frame with a row for each candidate.

    `rule="best"` takes the best mean score, and of equals the first. `rule="one_se"` takes the first candidate within
    one standard error of that, so list the simplest first. Of a list of metrics, the first decides. `maximize` says
    that a high score is better, where the metric doesn't show it. The other arguments are as in `cross_validate`.

    The result has the `results`, the `best` values and their `fit`, and it predicts and plots. The best score is
    optimistic. `cross_validate` of the result, or of its `fit`, gives an honest one by tuning again in each fold.

    R: none; nearest are `caret::train` and e1071's function of this name, which has other arguments.

    >>> set_seed(1)
    >>> tuned = tune(knn_model("mpg ~ wt + hp", data("mtcars"), scale=True), k=[1, 3, 9])
    >>> tuned.best
    {'k': 3}
    """
    from statclf.selection.tuner import Tuner
    from statclf.selection.tuning_folds import FoldScheme
    from statclf.selection.tuning_grid import has_several_values, settings_of

    start = _fit_to_tune(fit, K, weights)
    rule = one_of(rule, "rule", ("best", "one_se"))
    fixed_cutoff = None if has_several_values(cutoff) else cast(float | None, cutoff)
    given = settings_of(grid, arguments | {"cutoff": cutoff} if has_several_values(cutoff) else arguments)
    if fixed_cutoff is not None and "cutoff" in given[0]:
        raise StatclfError("cutoff is given both in grid and beside it. Give it once.")
    settings = given if fixed_cutoff is None else [setting | {"cutoff": fixed_cutoff} for setting in given]
    is_high = None if maximize is None else as_flag(maximize, "maximize")
    tuner = Tuner(settings, metric, positive, type, is_high, rule, select)

    candidates = tuner.grid_of(start, weights)
    refits = candidates.refits
    folds, groups = folds_by_default([refits], K, stratify, repeats, folds, groups)
    splits = make_folds(refits, K, stratify, repeats, folds, groups)
    scores = tuner.scores(candidates, splits)
    scheme = FoldScheme.of(refits, splits, K, stratify, folds)
    model = tuner.remembered_in(
        tuner.fitted(start, scores.chosen), candidates, scheme, folds_to_remember(splits, folds)
    )

    heading = scheme_text(splits, left_out_count(splits, scores.is_scored), fixed_cutoff)
    return Tuning(
        results=_results(given, scores),
        best=dict(given[scores.chosen]),
        fit=cast(SomeFit, model),
        metric=scores.metrics[0].name,
        rule=rule,
        folds=fold_labels(refits, splits),
        labels=[each.label for each in scores.metrics],
        heading=f"Tuning of {start.call.name} by {heading[0].lower()}{heading[1:]}",
        _chosen=scores.chosen,
        _best_scoring=scores.best,
    )


def _fit_to_tune(given: object, K: object, weights: object) -> Fit:
    """The fit, after refusing the slips that would put values to try where `tune` expects something else."""
    fit = fit_of(given)
    if not isinstance(fit, Fit):
        raise StatclfError(
            f"tune() needs a fitted model, not {kind_of_result(fit)}. Fit the model once with any values, as in "
            'tune(knn_model("y ~ x", d), k=[1, 5, 25]).'
        )
    if pd.api.types.is_list_like(K):
        raise StatclfError(
            "K is the number of folds. Give the values to try under the name of the model's argument, as in "
            "k=[1, 5, 25], or as grid=."
        )
    if pd.api.types.is_list_like(weights):
        raise StatclfError(
            "weights says what the fit's own weights mean, as in cross_validate. To try several weights of the model, "
            'give grid={"weights": [first, second]}.'
        )
    return fit


def _results(settings: list[dict[str, Any]], scores: "Scores") -> pd.DataFrame:
    columns = {name: _column([setting[name] for setting in settings]) for name in settings[0]}
    for place, metric in enumerate(scores.metrics):
        suffix = f"_{metric.name}" if place else ""
        columns[f"mean{suffix}"] = pd.Series(scores.means[:, place])
        columns[f"se{suffix}"] = pd.Series(scores.errors[:, place])
    return pd.DataFrame(columns)


def _column(values: list[Any]) -> pd.Series:
    """A column with one value in each cell, even if that is a list or None."""
    cells = np.fromiter(values, dtype=object, count=len(values))
    column = pd.Series(cells, dtype=object)
    return column.infer_objects() if all(map(np.isscalar, values)) else column

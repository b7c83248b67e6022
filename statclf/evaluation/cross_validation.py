"""Cross-validation of any supervised fit."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.errors import StatclfError, listing, suggestion
from statclf.evaluation.fold_selection import Selector, selector
from statclf.evaluation.folds import DEFAULT_FOLDS, held_out_rows, make_folds, other_rows
from statclf.evaluation.glm_deletions import GlmDeletions
from statclf.evaluation.leave_one_out import Deletions, has_shortcut
from statclf.evaluation.metrics import Metric, as_metric
from statclf.evaluation.refits import Refits, data_rows
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inference.comparable import advice_for_gaps
from statclf.models.core.fit import Record
from statclf.models.core.verbs import Reported
from statclf.models.regression.regression import Regression
from statclf.models.regression.summary_parts import report_digits
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.printing.numbers import format_numbers
from statclf.printing.vectors import named_vector_text
from statclf.progress import progress


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossValidation(Record):
    """Each fold's score, and each row's fold and held-out prediction. With repeats, those two have a column each."""

    metric: str
    scores: pd.Series
    mean: float
    se: float
    predictions: pd.Series | pd.DataFrame
    folds: pd.Series | pd.DataFrame

    @property
    def _heading(self) -> str:
        folds = pd.DataFrame(self.folds)
        count, (rows, repeats) = folds.iloc[:, 0].nunique(), folds.shape
        scheme = "Leave-one-out" if count == rows else f"{count}-fold"
        return f"{scheme} cross-validation on {rows} rows" + f", repeated {repeats} times" * (repeats > 1)

    def __repr__(self) -> str:
        values = named_vector_text([self.metric, "se"], np.array([self.mean, self.se]), report_digits())
        return f"{self._heading}\n\n{values}"


class Comparison(Reported, Mapping[Any, CrossValidation]):
    """The cross-validation of several fits on the same folds, by name."""

    def __init__(self, results: dict[Any, CrossValidation]) -> None:
        self._results, self._first = results, next(iter(results.values()))
        self.metric, self.folds = self._first.metric, self._first.folds
        self.scores = pd.DataFrame({name: result.scores for name, result in results.items()})
        self.mean = pd.Series({name: result.mean for name, result in results.items()})
        self.se = pd.Series({name: result.se for name, result in results.items()})

    def __getitem__(self, name: Any) -> CrossValidation:
        if name not in self._results:
            raise KeyError(f"There is no fit {name!r} among {listing(self)}.{suggestion(str(name), self)}")
        return self._results[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return f"{self._first._heading}\n\n{score_table(list(map(str, self)), self.metric, self.mean, self.se)}"


def score_table(names: list[str], metric: str, means: Any, errors: Any) -> str:
    from tabulate import tabulate

    columns = [format_numbers(values, report_digits()) for values in (means, errors)]
    rows = list(zip(names, *columns, strict=True))
    return tabulate(rows, ["", metric, "se"], "plain", disable_numparse=True, colalign=("left", "right", "right"))


@checks_arguments
def cross_validate(
    fit: Any,
    K: float | str = DEFAULT_FOLDS,
    metric: Any = None,
    stratify: Any = False,
    repeats: float = 1,
    folds: Any = None,
    select: Any = None,
) -> CrossValidation | Comparison:
    """Score a fit, or a dict of fits on the same folds, by refitting without each fold and predicting it.

    `K` is a number of folds or "loo"; or `folds` labels each row's fold. `stratify=True` spreads the response evenly
    over the folds. `metric` is "error" (the default for classes), "accuracy", "precision", "recall", "f1", "auc",
    "log_loss", "mse" (the default for numbers), "rmse", "mae", or a function `(predicted, *, truth)`.

    `select` chooses the variables inside each training fold. It is a result of `filter_features`, which is computed
    again there, or a function from the fold's fit to a fit or a formula, such as `lambda f: step(f, trace=0)`. A fit
    from `step` or `select_features` needs none: its search is done again in each fold.

    `repeats` is how many times to draw the folds. The result has each fold's `scores`, their `mean` and `se`, and each
    row's held-out `predictions` and `folds`. For a dict of fits, it has such a result under each name.

    R: none; nearest is `caret::train`.

    >>> set_seed(1)
    >>> cross_validate(lda("Species ~ .", data=data("iris")), K=5)
    5-fold cross-validation on 150 rows
    <BLANKLINE>
       error       se
    0.020000 0.008165
    """
    is_several = isinstance(fit, Mapping)
    selects = select is not None  # It may add any column.
    several = _comparable(fit, selects) if is_several else {"": Refits.of(fit, "cross_validate", every_column=selects)}
    first, repeated = next(iter(several.values())), RepeatedWarnings()
    metric, splits = as_metric(metric, first.truth), make_folds(first, K, stratify, repeats, folds)
    refuse_area_of_single_rows(metric, splits)
    total = len(several) * sum(len(each.categories) for each in splits)
    with one_blas_thread(), progress("cross_validate", total, "folds") as advance:
        results = {
            name: validate(refits, splits, metric, repeated, advance, selector(select, refits), str(name))
            for name, refits in several.items()
        }
    repeated.report()
    return Comparison(results) if is_several else results[""]


def refuse_area_of_single_rows(metric: Metric, splits: list[pd.Categorical]) -> None:
    """Leaving out a case lowers its own prediction, so pooled predictions rank the classes the wrong way round."""
    if metric.name == "auc" and metric.takes is not None and any(len(each.categories) == len(each) for each in splits):
        raise StatclfError(
            "Leave-one-out has no AUC: one row has no curve, and pooling the rows' predictions is so biased that a "
            'model with no predictors scores 0. Use K=10 with stratify=True, or metric="log_loss".'
        )


def _comparable(fits: Mapping[Any, Any], every_column: bool) -> dict[Any, Refits]:
    if not fits:
        raise StatclfError("The dict of fits is empty.")
    several = {
        name: Refits.of(fit, f"For {name!r}, cross_validate", every_column=every_column) for name, fit in fits.items()
    }
    (first_name, first), *others = several.items()
    for name, other in others:
        same_data = data_rows(first.call) == data_rows(other.call)
        if len(first) != len(other) or (same_data and not np.array_equal(first.positions, other.positions)):
            raise StatclfError(
                f"{first_name} ({len(first)} rows) and {name} ({len(other)} rows) were fitted to different rows, so "
                f"they cannot share folds. {advice_for_gaps([first.fit, other.fit])}"
            )
        # Classes may have other labels, such as −1 and +1, if they part the rows alike.
        values = [pd.factorize(each.truth)[0] if each.has_classes else each.truth for each in (first, other)]
        if first.has_classes != other.has_classes or not np.array_equal(*values):
            raise StatclfError(
                f"{first_name} and {name} do not predict the same response, so their scores cannot be compared."
                + " One predicts numbers: to make those classes, write factor() around its response."
                * (first.has_classes != other.has_classes)
            )
    return several


def validate(
    refits: Refits,
    splits: list[pd.Categorical],
    metric: Metric,
    repeated: RepeatedWarnings,
    advance: Callable[[int], None],
    select: Selector | None = None,
    name: str = "",
) -> CrossValidation:
    """`advance` is told of each fold that is done. `name` is the model's, for messages."""
    scores, predictions = {}, {}
    for repeat, folds in enumerate(splits, 1):
        place = f" of repeat {repeat}" * (len(splits) > 1) + f" for {name}" * bool(name)
        predicted, probabilities = _held_out(refits, folds, metric, select, repeated, place, advance)
        predictions[repeat] = refits.labelled(predicted)
        scores[repeat] = _scores(refits, folds, metric, predictions[repeat], probabilities, repeated, place)
    every = pd.concat(scores, names=["repeat", "fold"]) if len(splits) > 1 else scores[1]
    labels = {repeat: pd.Series(np.asarray(folds), refits.truth.index) for repeat, folds in enumerate(splits, 1)}
    return CrossValidation(
        metric=metric.name,
        scores=every,
        mean=float(every.mean()),
        # Repeats reuse the same rows, so they don't add to the number of folds here.
        se=float(every.std() / np.sqrt(len(every) / len(splits))) if len(scores[1]) > 1 else np.nan,
        predictions=_side_by_side(predictions),
        folds=_side_by_side(labels),
    )


def _side_by_side(columns: dict[int, pd.Series]) -> pd.Series | pd.DataFrame:
    if len(columns) == 1:
        return columns[1]
    return pd.DataFrame({repeat: column.array for repeat, column in columns.items()}, columns[1].index)


def _held_out(
    refits: Refits,
    folds: pd.Categorical,
    metric: Metric,
    select: Selector | None,
    repeated: RepeatedWarnings,
    place: str,
    advance: Callable[[int], None],
) -> tuple[np.ndarray, np.ndarray | None]:
    n = len(refits)
    predicted, needs_refit = np.empty(n), None
    probabilities = np.empty((n, refits.truth.nunique())) if metric.takes == "probabilities" else None
    leaves_one_out = len(folds.categories) == n and not select and refits.search is None
    if leaves_one_out and (whole := _linear_fit(refits, repeated, place)):
        deletions, rows = Deletions(whole), refits.kept if whole is refits.fit else np.arange(n)
        predicted, needs_refit = deletions.predictions[rows], deletions.doubtful[rows]
        advance(n - int(needs_refit.sum()))
    elif leaves_one_out and (joint := GlmDeletions.of(refits)):
        predicted = joint.held_out_means(advance)
        needs_refit = np.isnan(predicted)
        if probabilities is not None:
            probabilities = np.column_stack([1 - predicted, predicted])
        if refits.has_classes:
            predicted = np.unique(refits.truth.array.codes)[(predicted > 0.5).astype(int)]
    for fold, rows in held_out_rows(folds, needs_refit):
        with repeated.within(f"fold {fold}{place}"):
            training = other_rows(rows, n)
            chosen, model = select(training) if select else (refits, refits.fitted_to(training))
            predicted[rows] = chosen.predicted(model, rows)
            if probabilities is not None:
                probabilities[rows] = chosen.probabilities(model, rows)
        advance(1)
    return predicted, probabilities


def _linear_fit(refits: Refits, repeated: RepeatedWarnings, place: str) -> Regression | None:
    """The fit to all the rows, if leave-one-out follows from it."""
    fit = refits.fit
    if not isinstance(fit, Regression) or refits.has_classes:
        return None
    if refits.formula is not None:
        with repeated.within(f"all the rows{place}"):
            fit = refits.fitted_to(np.arange(len(refits)))
    return fit if isinstance(fit, Regression) and has_shortcut(fit) else None


def _scores(
    refits: Refits,
    folds: pd.Categorical,
    metric: Metric,
    predicted: pd.Series,
    probabilities: np.ndarray | None,
    repeated: RepeatedWarnings,
    place: str,
) -> pd.Series:
    truth = refits.truth
    if refits.has_classes:
        truth = truth.cat.remove_unused_categories()
        predicted = predicted.cat.set_categories(truth.array.categories)
    scored = predicted if probabilities is None else probabilities
    if metric.by_row:
        totals = np.bincount(folds.codes, metric.score(scored, truth))
        return pd.Series(totals / np.bincount(folds.codes), folds.categories)
    # One row has no precision. Its root mean square is only its absolute error.
    is_pooled = len(folds.categories) == len(folds) and metric.takes is not None
    scores = {}
    for fold, rows in [("all", np.arange(len(folds)))] if is_pooled else held_out_rows(folds):
        with repeated.within(f"{'all folds' if is_pooled else f'fold {fold}'}{place}"):
            scores[fold] = metric.of(scored.take(rows, axis=0), truth.take(rows))
    return pd.Series(scores)

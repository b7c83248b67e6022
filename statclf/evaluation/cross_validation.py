"""Cross-validation of any supervised fit, or of refits_by_name on the same folds, and the results that it prints.

`cross_validate` takes four steps:

    1. Make each fit's `Refits`, which can fit its model to any of its rows (`refits.py`).
    2. Draw the *splits*, each of which gives every row a fold. There is one split for each repeat (`folds.py`).
    3. Predict each fold by the model that is fitted to the other folds (`held_out.py`).
    4. Score each fold by each metric (`metrics.py`), on the rows that every model could predict.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.errors import StatclfError, listing, suggestion
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.metrics import Metric, as_metrics, is_better_high, is_floored
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.inputs.accepted import MaybeNone, Scalar, VectorLike
from statclf.inputs.labels import class_axis
from statclf.inputs.vectors import as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.core.levels import GivesMeans
from statclf.models.core.record import Record, Replayable
from statclf.models.core.verbs import Reported
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.numerics.glm.links import EPSILON
from statclf.printing.numbers import format_numbers, report_digits
from statclf.printing.vectors import named_vector_text
from statclf.progress import progress

# The type of the names under which refits_by_name fits are compared.
Label = TypeVar("Label", bound=Hashable)
# `select`: a function that chooses a model from a fit, or the result of a selection, which is repeated in each fold.
Selection: TypeAlias = Callable[[Fit], object] | Replayable

MetricLike: TypeAlias = str | Callable[..., object]


@frozen_dataclass
class CrossValidation(Record):
    """Each fold's `scores`, with their `mean` and `se`, and each row's held-out `predictions` and its fold in `folds`.

    A classifier also has its held-out `probabilities`, a column a class. With repeats, those three have columns for
    each repeat. With a list of metrics, `scores` has a column for each, and `mean` and `se` a value. `left_out` counts
    the rows that are in no score, since some fold's model could not predict them. `floored` counts those whose
    true class had a probability below 2.2e-16, which the log loss and the deviance take as that much.
    """

    metric: str | list[str]
    labels: list[str]  # of the metrics, with the class that each is about
    scores: pd.Series | pd.DataFrame
    mean: float | pd.Series
    se: float | pd.Series
    predictions: pd.Series | pd.DataFrame
    probabilities: pd.DataFrame | MaybeNone
    folds: pd.Series | pd.DataFrame
    left_out: int
    cutoff: float | None
    floored: int = 0
    _scores_by_metric: list[pd.Series]  # the columns of `scores`, without the gaps that joining them may leave

    @property
    def heading(self) -> str:
        return scheme_text(self.folds, self.left_out, self.cutoff)

    def __repr__(self) -> str:
        if isinstance(self.metric, str):
            values = named_vector_text([self.labels[0], "se"], np.array([self.mean, self.se]), report_digits())
        else:
            values = score_table(self.labels, {"mean": self.mean, "se": self.se})
        note = f"\n({_floor_text(self.floored)})" if self.floored else ""
        return f"{self.heading}\n\n{values}{note}"


def _floor_text(count: int) -> str:
    rows = "1 row" if count == 1 else f"{count:,} rows"
    return f"{rows} gave the true class a probability below {EPSILON:.2g}, which counts as that"


def scheme_text(folds: pd.Series | pd.DataFrame, left_out: int, cutoff: float | None) -> str:
    """The heading of a printout, such as "10-fold cross-validation on 150 rows, repeated 5 times"."""
    table = pd.DataFrame(folds)
    count = table.iloc[:, 0].nunique()
    rows, repeats = table.shape
    scheme = "Leave-one-out" if count == rows else f"{count}-fold"
    text = f"{scheme} cross-validation on {rows} rows"
    if repeats > 1:
        text += f", repeated {repeats} times"
    if cutoff is not None:
        text += f", at cutoff {cutoff:g}"
    if left_out:
        text += f"\n({left_out} of {rows} rows left out: the other folds lack a level or a value to predict from)"
    return text


class Comparison(Reported, Mapping[Any, CrossValidation]):
    """The cross-validation of refits_by_name fits on the same folds, by name.

    `mean` and `se` have a value for each fit. `difference` is each one's mean score minus the best fit's, and
    `difference_se` its standard error, from the differences fold by fold. With a list of metrics, all have a column
    for each.
    """

    def __init__(self, results: dict[Any, CrossValidation], signs: list[float]) -> None:
        """`signs` has for each metric 1 if a lower score is better, −1 if a higher one is, or NaN if unknown."""
        self._results = results
        first = next(iter(results.values()))
        self.metric = first.metric
        self.labels = first.labels
        self.folds = first.folds
        self.heading = first.heading
        self.scores = pd.concat({name: result.scores for name, result in results.items()}, axis=1, sort=False)
        if isinstance(self.metric, str):
            self.scores = self.scores.set_axis(list(results), axis=1)
        self._tables = [
            _compared({name: result._scores_by_metric[place] for name, result in results.items()}, sign)
            for place, sign in enumerate(signs)
        ]
        self.mean = self._field("mean")
        self.se = self._field("se")
        self.difference = self._field("difference")
        self.difference_se = self._field("difference_se")

    def _field(self, name: str) -> pd.Series | pd.DataFrame:
        """One column of the metrics' tables: a Series by fit, or for a list of metrics a frame."""
        if isinstance(self.metric, str):
            return self._tables[0][name].rename(None)
        return pd.DataFrame({metric: table[name] for metric, table in zip(self.metric, self._tables, strict=True)})

    def __getitem__(self, name: Any) -> CrossValidation:
        if name not in self._results:
            raise KeyError(f"There is no fit {name!r} among {listing(self)}.{suggestion(str(name), self)}")
        return self._results[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        texts = [self.heading]
        for label, table in zip(self.labels, self._tables, strict=True):
            columns = {label: table["mean"], "se": table["se"]}
            if len(self) > 1 and table["difference"].notna().all():
                columns |= {"vs best": table["difference"], "its se": table["difference_se"]}
            texts.append(score_table(list(map(str, self)), columns))
        notes = [f"\n({name}: {_floor_text(result.floored)})" for name, result in self.items() if result.floored]
        return "\n\n".join(texts) + "".join(notes)


def _compared(scores: dict[Any, pd.Series], sign: float) -> pd.DataFrame:
    """For one metric, a row for each fit: its mean score and its mean difference from the best, with their errors."""
    from statclf.evaluation.held_out import mean_and_error

    own = np.array([mean_and_error(each) for each in scores.values()])
    best = list(scores.values())[np.argmin(sign * own[:, 0])]
    differences = np.array([mean_and_error(each - best) for each in scores.values()])
    if np.isnan(sign):
        differences[:] = np.nan  # No fit is known to be the best.
    labels = pd.Index(list(scores), tupleize_cols=False)
    return pd.DataFrame(np.hstack([own, differences]), labels, ["mean", "se", "difference", "difference_se"])


def score_table(names: list[str], columns: Mapping[str, Any]) -> str:
    """The text of a table that has a row for each name, and these columns of numbers."""
    from tabulate import tabulate

    cells = [format_numbers(values, report_digits()) for values in columns.values()]
    rows = list(zip(names, *cells, strict=True))
    return tabulate(rows, ["", *columns], "plain", disable_numparse=True, colalign=("left", *["right"] * len(cells)))


@overload
def cross_validate(
    fit: Fit,
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | VectorLike = False,
    repeats: float = 1,
    folds: VectorLike | pd.DataFrame | None = None,
    select: Selection | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: VectorLike | None = None,
    weights: str | None = None,
) -> CrossValidation: ...
@overload
def cross_validate(
    fit: Mapping[Label, Fit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | VectorLike = False,
    repeats: float = 1,
    folds: VectorLike | pd.DataFrame | None = None,
    select: Selection | Mapping[Label, object] | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: VectorLike | None = None,
    weights: str | None = None,
) -> Comparison: ...
@public_function
def cross_validate(
    fit: Fit | Mapping[Label, Fit],
    K: float | str = DEFAULT_FOLDS,
    metric: MetricLike | Sequence[MetricLike] | None = None,
    stratify: bool | VectorLike = False,
    repeats: float = 1,
    folds: VectorLike | pd.DataFrame | None = None,
    select: Selection | Mapping[Label, object] | None = None,
    *,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: VectorLike | None = None,
    weights: str | None = None,
) -> CrossValidation | Comparison:
    """Score a fit, or a dict of fits on the same folds, by refitting without each fold and predicting it.

    `K` is a number of folds or "loo"; or `folds` labels each row's fold. `stratify=True` spreads the response evenly
    over the folds, and `groups`, a vector, keeps each subject's rows in one fold. `repeats` is how many times to draw
    the folds. `weights="sampling"` says that each row of a weighted classifier is one unit, where it might be a count.

    `metric` is "error" (the default for classes), "accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc",
    "log_loss", "brier", "deviance", "mse" (the default for numbers), "rmse", "mae", a function `(predicted, *, truth)`,
    or a list of these. With `type="prob"` a function gets probabilities. `positive` is the class that precision, recall
    and F1 are about: by default the second of two, and of more their mean. Of two classes, the second is predicted
    where its probability is above `cutoff`.

    `select` chooses the variables inside each training fold. It is a result of `filter_features`, which is computed
    again there, or a function from the fold's fit to a fit or a formula, such as `lambda f: step(f, trace=0)`. In a
    comparison it may be a dict, for some of the fits. A fit from `step` or `select_features` needs none: its search is
    done again in each fold.

    The result has each fold's `scores`, their `mean` and `se`, and each row's held-out `predictions`, `probabilities`
    and `folds`. For a dict of fits, it has such a result under each name. A row that some fold's model cannot predict,
    as when only that row has its level, is left out of every fit's score.

    R: none; nearest is `caret::train`.

    >>> set_seed(1)
    >>> cross_validate(lda("Species ~ .", data=data("iris")), K=5)
    5-fold cross-validation on 150 rows
    <BLANKLINE>
       error       se
    0.020000 0.008165
    """
    from statclf.evaluation.fold_selection import selector
    from statclf.evaluation.held_out import classes_of, fold_scores, held_out

    fits = fit if isinstance(fit, Mapping) else {"": fit}
    selections = _selections_by_name(select, fits, isinstance(fit, Mapping))
    refits_by_name = _comparable_refits(fits, selections, isinstance(fit, Mapping), weights)
    first = next(iter(refits_by_name.values()))
    repeated = RepeatedWarnings()
    # Fits may label the same classes differently, so each has its own metrics.
    metrics = {name: as_metrics(metric, classes_of(refits), positive, type) for name, refits in refits_by_name.items()}
    cutoff = None if cutoff is None else as_number(cutoff, "cutoff", 0, 1)
    splits = make_folds(first, K, stratify, repeats, folds, groups)
    _check_metrics(metrics, refits_by_name, splits)
    total = len(refits_by_name) * sum(len(each.categories) for each in splits)
    with one_blas_thread(), progress("cross_validate", total, "folds") as advance:
        found = {}
        for name, refits in refits_by_name.items():
            select_in_fold = selector(selections.get(name), refits)
            found[name] = held_out(refits, splits, repeated, advance, select_in_fold, str(name), cutoff)

    is_scored = predicted_by_all(found.values())
    is_list = isinstance(metric, list | tuple)
    results = {}
    for name, refits in refits_by_name.items():
        scores = [
            fold_scores(refits, splits, found[name], is_scored, each, repeated, str(name)) for each in metrics[name]
        ]
        results[name] = _result(refits, splits, found[name], is_scored, metrics[name], scores, cutoff, is_list=is_list)
    repeated.report()
    if not isinstance(fit, Mapping):
        return results[""]
    return Comparison(results, [_sign_of_loss(each, first) for each in next(iter(metrics.values()))])


def _result(
    refits: Refits,
    splits: list[pd.Categorical],
    found: list[Predictions],
    is_scored: list[np.ndarray],
    metrics: list[Metric],
    scores: list[pd.Series],
    cutoff: float | None,
    *,
    is_list: bool,
) -> CrossValidation:
    """The result for one fit, from the folds' `scores` by each metric. `is_list` says if the user gave a list."""
    from statclf.evaluation.held_out import mean_and_error

    names = [metric.name for metric in metrics]
    means, errors = zip(*map(mean_and_error, scores), strict=True)
    has_floor = any(metric.has_floor for metric in metrics)
    return CrossValidation(
        metric=names if is_list else names[0],
        labels=[metric.label for metric in metrics],
        # Under leave-one-out some metrics score each row and others all the rows together, so their labels may differ.
        scores=pd.concat(scores, axis=1, keys=names, sort=False) if is_list else scores[0],
        _scores_by_metric=scores,
        mean=pd.Series(means, names) if is_list else means[0],
        se=pd.Series(errors, names) if is_list else errors[0],
        predictions=_by_repeat([refits.labelled(each.predicted) for each in found]),
        probabilities=_probabilities(refits, found),
        folds=fold_labels(refits, splits),
        left_out=left_out_count(is_scored),
        cutoff=cutoff,
        floored=_floored_count(refits, found, is_scored) if has_floor else 0,
    )


def predicted_by_all(found: Iterable[list[Predictions]]) -> list[np.ndarray]:
    """For each repeat, the rows that every model has predicted."""
    by_repeat = (np.array([each.predicted for each in repeat]) for repeat in zip(*found, strict=True))
    return [np.asarray(~np.isnan(predicted).any(axis=0)) for predicted in by_repeat]


def left_out_count(is_scored: list[np.ndarray]) -> int:
    """The number of rows that go unscored in at least one repeat."""
    return int(np.count_nonzero(~np.all(is_scored, axis=0)))


def _floored_count(refits: Refits, found: list[Predictions], is_scored: list[np.ndarray]) -> int:
    """The number of scored rows whose true class, in some repeat, had a probability below the log loss's floor."""
    by_repeat = [
        is_floored(each.probabilities, refits.truth) & mask
        for each, mask in zip(found, is_scored, strict=True)
        if each.probabilities is not None
    ]
    return int(np.count_nonzero(np.any(by_repeat, axis=0)))


def fold_labels(refits: Refits, splits: list[pd.Categorical]) -> pd.Series | pd.DataFrame:
    """Each row's fold, with a column for each repeat if there are several."""
    return _by_repeat([pd.Series(np.asarray(folds), refits.truth.index) for folds in splits])


def _probabilities(refits: Refits, found: list[Predictions]) -> pd.DataFrame | None:
    """The held-out probabilities, with a column for each class, or for each repeat and class."""
    if not refits.has_probabilities:
        return None
    labels = class_axis(refits.truth.array.categories)
    columns = labels if len(found) == 1 else pd.MultiIndex.from_product([range(1, len(found) + 1), labels])
    values = np.hstack([each.probabilities for each in found if each.probabilities is not None])
    return pd.DataFrame(values, refits.truth.index, columns)


def _sign_of_loss(metric: Metric, refits: Refits) -> float:
    """1 if a lower score is better, −1 if a higher one is, and NaN if that cannot be told."""
    from statclf.evaluation.held_out import scored_truth

    try:
        return -1.0 if is_better_high(metric, scored_truth(refits)) else 1.0
    except StatclfError:
        return np.nan


def _selections_by_name(select: object, fits: Mapping[Any, object], is_comparison: bool) -> Mapping[Any, object]:
    """The argument `select` for each fit. A dict may leave some fits out, and anything else applies to all."""
    if not isinstance(select, Mapping):
        return dict.fromkeys(fits, select)
    if not is_comparison:
        raise StatclfError("select may be a dict only where the fits are one.")
    unknown = [name for name in select if name not in fits]
    if unknown:
        raise StatclfError(f"select names {unknown[0]!r}, but the fits are {listing(fits)}.")
    return select


def _check_metrics(
    metrics: Mapping[Any, list[Metric]], refits_by_name: Mapping[Any, Refits], splits: list[pd.Categorical]
) -> None:
    """Refuse any metric that cannot score its fit, or cannot compare the fits, before time is spent on the folds."""
    for name, refits in refits_by_name.items():
        for metric in metrics[name]:
            check_metric(metric, refits, splits)
    if any(metric.takes == "deviances" for metric in next(iter(metrics.values()))):
        check_one_deviance([refits.fit for refits in refits_by_name.values()], are_searched=False)


def check_metric(metric: Metric, refits: Refits, splits: list[pd.Categorical]) -> None:
    """Refuse a metric that this fit, or these folds, cannot supply."""
    if metric.takes == "probabilities" and not refits.has_probabilities:
        raise StatclfError(f"This {refits.fit.call.name} fit gives no class probabilities.")
    # Leaving out a case lowers its own prediction, so pooled predictions rank the classes the wrong way round.
    if metric.name == "auc" and not metric.is_users and any(len(each.categories) == len(each) for each in splits):
        raise StatclfError(
            "Leave-one-out has no AUC: one row has no curve, and pooling the rows' predictions is so biased that a "
            'model with no predictors scores 0. Use K=10 with stratify=True, or metric="log_loss".'
        )


def check_one_deviance(fits: list[Fit], *, are_searched: bool) -> None:
    """Refuse to compare deviances that are on different scales.

    Each family has its own scale, and so has each theta of a negative binomial: a smaller one makes every miss look
    mild. If the fits `are_searched` for their terms, each candidate would estimate a theta of its own.
    """
    estimates = [level_of(fit, GivesMeans, "cross_validate") for fit in fits]
    # Two fits have the same deviance function if they agree on these arbitrary responses and means.
    probes = [estimate.unit_deviances(np.array([0.2, 0.9]), np.array([0.5, 0.3])) for estimate in estimates]
    has_own_theta = any(estimate.estimates_family for estimate in estimates)
    if (are_searched and has_own_theta) or not np.allclose(probes, probes[0]):
        raise StatclfError(
            'These models differ in their family or its theta, so their deviances cannot be compared. Use metric="mse" '
            'or "mae", or give all one family, such as glm(..., family=negative_binomial(fit.theta)).'
        )


def _comparable_refits(
    fits: Mapping[Any, object], selections: Mapping[Any, object], are_named: bool, meaning: str | None
) -> dict[Any, Refits]:
    """The `Refits` of each fit, which must all have the same rows and response. `meaning` is that of their weights."""
    from statclf.inference.comparable import advice_for_gaps

    if not fits:
        raise StatclfError("The dict of fits is empty.")
    refits_by_name = {}
    for name, fit in fits.items():
        verb = f"For {name!r}, cross_validate" if are_named else "cross_validate"
        # A selection may add any column.
        refits_by_name[name] = Refits.of(fit, verb, every_column=selections.get(name) is not None, meaning=meaning)
    (first_name, first), *others = refits_by_name.items()
    for name, other in others:
        same_data = first.replay.size == other.replay.size
        if len(first) != len(other) or (same_data and not np.array_equal(first.positions, other.positions)):
            raise StatclfError(
                f"{first_name} ({len(first)} rows) and {name} ({len(other)} rows) were fitted to different rows, so "
                f"they cannot share folds. {advice_for_gaps([first.fit, other.fit])}"
            )
        # Classes may have other labels, such as −1 and +1, if they part the rows alike.
        values = [pd.factorize(each.truth)[0] if each.has_classes else each.truth for each in (first, other)]
        if first.has_classes != other.has_classes or not np.array_equal(*values):
            cure = " One predicts numbers: to make those classes, write factor() around its response."
            raise StatclfError(
                f"{first_name} and {name} do not predict the same response, so their scores cannot be compared."
                f"{cure if first.has_classes != other.has_classes else ''}"
            )
    return refits_by_name


def _by_repeat(columns: list[pd.Series]) -> pd.Series | pd.DataFrame:
    """The one Series if there is one repeat, and else a frame with a column for each."""
    if len(columns) == 1:
        return columns[0]
    return pd.DataFrame({repeat: column.array for repeat, column in enumerate(columns, 1)}, columns[0].index)

"""The results of cross-validation, of one fit and of several on the same folds, and how they print.

A `Split` has the folds of one repeat. `Refits` holds a fit's rows with their true responses. `found` has the held-out
`Predictions` of each repeat, and `is_scored` marks for each repeat the rows that count in the scores.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, listing, suggestion
from statclf.evaluation.folds import OWN_TRAINING
from statclf.evaluation.metrics import Metric, is_floored
from statclf.evaluation.pooled import KnowsTruth, Pooled
from statclf.evaluation.refits import Predictions, Refits
from statclf.evaluation.splits import Split, times_held_out
from statclf.inputs.accepted import MaybeNone, Scalar
from statclf.inputs.factors import labels_of
from statclf.inputs.labels import class_axis
from statclf.internal import frozen_dataclass, internal_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of
from statclf.models.core.record import Record
from statclf.models.core.verbs import Reported
from statclf.numerics.glm.links import EPSILON
from statclf.printing.numbers import format_numbers, report_digits
from statclf.printing.vectors import named_vector_text

_MOSTLY = 0.75  # Random folds seldom have a single class so often, even if each has only two rows.


@internal_dataclass(eq=False)
class Source:
    """Where a result's rows came from, so that `augment` can show them."""

    fit: Fit | None  # None in a pickle, which may be shared with others, and so holds no predictor
    positions: np.ndarray  # of the rows in the fit's data
    size: int  # of that data

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"fit": None}

    def __deepcopy__(self, memo: object) -> "Source":
        """It never changes, so it needs no copy; and one made through `__getstate__` would lose the fit."""
        return self


@frozen_dataclass
class CrossValidation(Record, KnowsTruth):
    """Each fold's `scores`, with their `mean` and `se`, and each row's `truth`, held-out `predictions` and `folds`.

    A classifier also has its held-out `probabilities`, a column a class. With repeats, those, the
    predictions and the folds have columns for each repeat. All three are missing for a row that is not held out.

    With a list of metrics, `scores` has a column for each, and `mean` and `se` a value. `left_out` counts the rows that
    are in no score, since some fold's model could not predict them. `floored` counts those whose true class had a
    probability below 2.2e-16, which the log loss and the deviance take as that much.
    """

    metric: str | list[str]
    labels: list[str]  # of the metrics, with the class that each is about
    scores: pd.Series | pd.DataFrame
    mean: float | pd.Series
    se: float | pd.Series
    truth: pd.Series
    predictions: pd.Series | pd.DataFrame
    probabilities: pd.DataFrame | MaybeNone
    folds: pd.Series | pd.DataFrame
    left_out: int
    cutoff: float | None
    floored: int = 0
    _scores_by_metric: list[pd.Series]  # the columns of `scores`, without the gaps that joining them may leave
    _splits: list[Split]
    _is_scored: list[np.ndarray]
    _present: np.ndarray | None  # the positions, among the levels of the truth, of the classes that the model knows
    _positive: Scalar
    _source: Source

    @property
    def heading(self) -> str:
        return scheme_text(self._splits, self.left_out, self.cutoff)

    def __repr__(self) -> str:
        if isinstance(self.metric, str):
            values = named_vector_text([self.labels[0], "se"], np.array([self.mean, self.se]), report_digits())
        else:
            values = score_table(self.labels, {"mean": self.mean, "se": self.se})
        note = f"\n({_floor_text(self.floored)})" if self.floored else ""
        return f"{self.heading}\n\n{values}{note}"

    def _pooled(self, verb: str) -> Pooled:
        repeats = len(self._splits)
        rows = np.tile(np.arange(len(self.truth)), repeats)
        is_scored = np.concatenate(self._is_scored)
        truth = self.truth.take(rows)
        predicted = pd.concat([column for _, column in pd.DataFrame(self.predictions).items()]).where(is_scored)
        probabilities = None
        if self._present is not None:
            # Any level that the model does not know is dropped.
            levels = truth.array.categories[self._present]
            truth = truth.cat.set_categories(levels)
            predicted = predicted.cat.set_categories(levels)
            if self.probabilities is not None:
                values = np.vstack(np.hsplit(self.probabilities.to_numpy(), repeats))[:, self._present]
                values[~is_scored] = np.nan
                probabilities = pd.DataFrame(values, truth.index, class_axis(levels))
        groups = self._splits[0].groups
        return Pooled(
            truth=truth,
            predicted=predicted.rename(None),
            probabilities=probabilities,
            positive=self._positive,
            repeats=repeats,
            subjects=None if groups is None else groups[rows],
            positions=self._source.positions[rows],
            size=self._source.size,
            leaves_one_out=self._present is not None and _leaves_one_out(self._splits[0], self.truth),
        )


def _leaves_one_out(split: Split, truth: pd.Series) -> bool:
    """Whether each fold holds out just one row or one subject, trains on all the others, and may have only one class.

    A few large groups that all have both classes, such as hospitals, are as good as any other folds.
    """
    if split.own_training:
        return False
    rows = split.is_held_out
    classes = pd.Series(truth.array.codes[rows]).groupby(split.codes[rows])
    has_one_class = classes.nunique() == 1
    units = np.arange(len(truth)) if split.groups is None else split.groups
    if len(np.unique(units[rows])) == len(split):
        return bool(has_one_class.any())
    # Subjects that were given as `folds`, and not as `groups`, do the same harm where they part the classes. A rare
    # class also leaves most folds with one class, but that is the same class in them all.
    return bool(has_one_class.mean() >= _MOSTLY and classes.first()[has_one_class].nunique() > 1)


def _floor_text(count: int) -> str:
    rows = "1 row" if count == 1 else f"{count:,} rows"
    return f"{rows} gave the true class a probability below {EPSILON:.2g}, which counts as that"


def scheme_text(splits: list[Split], left_out: int, cutoff: float | None) -> str:
    """The heading of a printout, such as "10-fold cross-validation on 150 rows, repeated 5 times"."""
    rows = len(splits[0].codes)
    if all(split.is_k_fold for split in splits):
        scheme = "Leave-one-out" if splits[0].is_leave_one_out else f"{len(splits[0])}-fold"
        text = f"{scheme} cross-validation on {rows} rows"
        if len(splits) > 1:
            text += f", repeated {len(splits)} times"
    else:
        count = sum(map(len, splits))
        folds = "1 given fold, which holds" if count == 1 else f"{count} given folds, which hold"
        held_out = np.count_nonzero(np.any([split.is_held_out for split in splits], axis=0))
        text = f"Cross-validation on {folds} out {held_out} of {rows} rows"
        if len(splits) > 1:
            text += f", {times_held_out(splits):.3g} times on average"
    if cutoff is not None:
        text += f", at cutoff {cutoff:g}"
    if left_out:
        text += f"\n({left_out} of {rows} rows left out: the other folds lack a level or a value to predict from)"
    return text


class Comparison(Reported, KnowsTruth, Mapping[Any, CrossValidation]):
    """The cross-validation of several fits on the same folds, by name.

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
        self.truth = first.truth
        self.folds = first.folds
        self.heading = first.heading
        self.scores = pd.concat({name: result.scores for name, result in results.items()}, axis=1, sort=False)
        if isinstance(self.metric, str):
            self.scores = self.scores.set_axis(list(results), axis=1)
        self._tables = [
            _compared({name: result._scores_by_metric[place] for name, result in results.items()}, sign, first._splits)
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

    def _pooled(self, verb: str) -> Pooled:
        raise StatclfError(
            f"{verb} takes the result of one fit, and not a comparison. Write {verb}(results[{next(iter(self))!r}]), "
            f"or for all the fits {{name: {verb}(each) for name, each in results.items()}}."
        )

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


def _compared(scores: dict[Any, pd.Series], sign: float, splits: list[Split]) -> pd.DataFrame:
    """For one metric, a row for each fit: its mean score and its mean difference from the best, with their errors."""
    from statclf.evaluation.held_out import mean_and_error

    own = np.array([mean_and_error(each, splits) for each in scores.values()])
    best = list(scores.values())[np.argmin(sign * own[:, 0])]
    differences = np.array([mean_and_error(each - best, splits) for each in scores.values()])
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


def validation_result(
    refits: Refits,
    splits: list[Split],
    found: list[Predictions],
    is_scored: list[np.ndarray],
    metrics: list[Metric],
    scores: list[pd.Series],
    cutoff: float | None,
    *,
    is_list: bool,
    positive: Scalar = None,
) -> CrossValidation:
    """The result for one fit, from the folds' `scores` by each metric. `is_list` says if the user gave a list."""
    from statclf.evaluation.held_out import mean_and_error

    names = [metric.name for metric in metrics]
    means, errors = zip(*(mean_and_error(each, splits) for each in scores), strict=True)
    has_floor = any(metric.has_floor for metric in metrics)
    return CrossValidation(
        metric=names if is_list else names[0],
        labels=[metric.label for metric in metrics],
        # Under leave-one-out some metrics score each row and others all the rows together, so their labels may differ.
        scores=pd.concat(scores, axis=1, keys=names, sort=False) if is_list else scores[0],
        _scores_by_metric=scores,
        _splits=_with_unordered_groups(splits),
        _is_scored=is_scored,
        _present=refits.present if refits.has_classes else None,
        _positive=_positive_class(refits, positive),
        _source=Source(refits.fit, refits.positions, refits.replay.size),
        truth=refits.truth.rename(design_of(refits.fit).response_label or None),
        mean=pd.Series(means, names) if is_list else means[0],
        se=pd.Series(errors, names) if is_list else errors[0],
        predictions=_by_repeat([refits.labelled(each.predicted) for each in found]),
        probabilities=_probabilities(refits, found),
        folds=fold_labels(refits, splits),
        left_out=left_out_count(splits, is_scored),
        cutoff=cutoff,
        floored=_floored_count(refits, found, is_scored) if has_floor else 0,
    )


def _with_unordered_groups(splits: list[Split]) -> list[Split]:
    """A result may be shared, so the numbers that it keeps must not tell the order of the groups' own labels."""
    groups = None if splits[0].groups is None else pd.factorize(splits[0].groups)[0]
    return [replace(split, groups=groups) for split in splits]


def _positive_class(refits: Refits, positive: Scalar) -> Scalar:
    """The user's positive class, or else the second of two."""
    if positive is None and refits.has_classes and len(refits.present) == 2:
        return labels_of(refits.truth.array.categories)[refits.present[1]]
    return positive


def left_out_count(splits: list[Split], is_scored: list[np.ndarray]) -> int:
    """The number of rows that are held out and yet go unscored, in at least one repeat."""
    by_repeat = [split.is_held_out & ~mask for split, mask in zip(splits, is_scored, strict=True)]
    return int(np.count_nonzero(np.any(by_repeat, axis=0)))


def _floored_count(refits: Refits, found: list[Predictions], is_scored: list[np.ndarray]) -> int:
    """The number of scored rows whose true class, in some repeat, had a probability below the log loss's floor."""
    by_repeat = [
        is_floored(each.probabilities, refits.truth) & mask
        for each, mask in zip(found, is_scored, strict=True)
        if each.probabilities is not None
    ]
    return int(np.count_nonzero(np.any(by_repeat, axis=0)))


def fold_labels(refits: Refits, splits: list[Split]) -> pd.Series | pd.DataFrame:
    """Each row's fold, which is missing if none holds it out, with a column for each repeat if there are several."""
    by_repeat = [pd.Categorical.from_codes(split.codes, split.labels, validate=False) for split in splits]
    labels = _by_repeat([pd.Series(np.asarray(folds), refits.truth.index) for folds in by_repeat])
    if not all(split.is_k_fold for split in splits):
        labels.attrs[OWN_TRAINING] = True
    return labels


def _probabilities(refits: Refits, found: list[Predictions]) -> pd.DataFrame | None:
    """The held-out probabilities, with a column for each class, or for each repeat and class."""
    if not refits.has_probabilities:
        return None
    labels = class_axis(refits.truth.array.categories)
    columns = labels if len(found) == 1 else pd.MultiIndex.from_product([range(1, len(found) + 1), labels])
    values = np.hstack([each.probabilities for each in found if each.probabilities is not None])
    return pd.DataFrame(values, refits.truth.index, columns)


def _by_repeat(columns: list[pd.Series]) -> pd.Series | pd.DataFrame:
    """The one Series if there is one repeat, and else a frame with a column for each."""
    if len(columns) == 1:
        return columns[0]
    return pd.DataFrame({repeat: column.array for repeat, column in enumerate(columns, 1)}, columns[0].index)

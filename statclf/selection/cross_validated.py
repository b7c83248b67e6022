"""Choosing the terms of any supervised fit by their cross-validated score."""

import functools
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, Self, cast

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, UnsupportedError, listing, one_of, warn
from statclf.evaluation.cross_validation import MetricLike
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.given_folds import GivenFolds
from statclf.evaluation.metrics import Metric, as_metrics, is_better_high
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.evaluation.search_folds import folds_by_default, folds_for_other_rows, folds_to_remember, with_groups_of
from statclf.evaluation.splits import Split
from statclf.evaluation.validation_results import fold_labels, left_out_count, scheme_text, score_table
from statclf.formulas.formula import Formula
from statclf.formulas.terms import Term
from statclf.inference.term_changes import addable, droppable, term_set
from statclf.inputs.accepted import Scalar, VectorLike
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, training_of
from statclf.models.core.interface import HoldsFit, SomeFit, as_found_by, rows_of
from statclf.models.core.record import Replayable
from statclf.models.core.replay import Replay, keeps_call
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress

MAX_FITS = 50_000
_LEAST_SCORED = 0.5  # of the rows. A model that loses more takes no part, and does not cost the others their rows.
_ROUNDING = 1e-10  # scores that differ by less, relatively, tie


@frozen_dataclass
class FeatureSelection(HoldsFit, Replayable, Generic[SomeFit]):
    """`path` has a row for each step, or in an exhaustive search for the best model of each size."""

    selected: list[str]
    path: pd.DataFrame
    fit: SomeFit
    metric: str
    folds: pd.Series | pd.DataFrame
    label: str  # of the metric, with the class that it is about
    heading: str
    _like_folds: dict[str, Any]  # the arguments that make such folds of any of the data's rows; None removes one

    def _made_by(self, replay: Replay) -> Self:
        """As `select` in `cross_validate`, the call runs again on some of the rows, so its folds must suit those."""
        return replace(self, call=replay.call(), _replay=replay.changed(**self._like_folds))

    @property
    def formula(self) -> Formula:
        return self.fit.formula

    def __repr__(self) -> str:
        steps = score_table(list(self.path.index), {self.label: self.path["score"], "se": self.path["se"]})
        return f"{self.heading}\n\n{steps}\n\nSelected: {self.formula!r}"


class _FewerRows(Exception):
    """A model cannot predict some row. Scores on different rows cannot be compared, so the search starts again."""


class _Trial(NamedTuple):
    model: list[Term]
    mean: float
    se: float
    loss: float  # the score, with the sign that makes lower better

    def beats(self, other: "_Trial") -> bool:
        return self.loss < other.loss and not np.isclose(self.loss, other.loss, rtol=_ROUNDING, atol=0)


@dataclass
class _Search:
    refits: Refits
    splits: list[Split]
    metric: Metric
    sign: int
    labels: dict[Term, str]
    advance: Callable[[int], None]
    cutoff: float | None
    is_scored: list[np.ndarray]  # for each repeat, the rows that every model so far could predict
    repeated: RepeatedWarnings = field(default_factory=RepeatedWarnings)
    failures: list[StatclfError] = field(default_factory=list)
    has_scored_terms: bool = False

    def named(self, model: list[Term]) -> list[str]:
        return [label for term, label in self.labels.items() if term in model]

    def formula(self, model: list[Term]) -> Formula:
        terms = self.refits.fit.terms
        return terms.formula_of(product for product in terms.products if frozenset(product) in model)

    def trial(self, model: list[Term]) -> _Trial:
        from statclf.evaluation.held_out import fold_scores, held_out, mean_and_error, predicted_by_all

        formula = self.formula(model)
        refits = self.refits.with_formula(formula)
        found = held_out(refits, self.splits, self.repeated, self.advance, name=formula, cutoff=self.cutoff)
        is_scored = [ours & its for ours, its in zip(self.is_scored, predicted_by_all([found]), strict=True)]
        if np.sum(is_scored) < _LEAST_SCORED * np.sum([split.is_held_out for split in self.splits]):
            raise StatclfError(
                f"{formula} cannot predict most rows from the other folds, since it has too many columns."
            )
        if not np.array_equal(is_scored, self.is_scored):
            self.is_scored = is_scored
            raise _FewerRows
        scores = fold_scores(refits, self.splits, found, is_scored, self.metric, self.repeated, formula)
        mean, se = mean_and_error(scores, self.splits)
        self.has_scored_terms |= bool(model)
        return _Trial(model, mean, se, self.sign * mean)

    def run(self, direction: str) -> list[_Trial]:
        while True:
            with suppress(_FewerRows):
                self.failures.clear()
                return getattr(self, direction)()

    def best(self, models: list[list[Term]]) -> _Trial | None:
        """The first of the best, among those that can be scored."""
        best = None
        for model in models:
            try:
                trial = self.trial(model)
            except StatclfError as error:
                # Some models, such as lda, need a predictor. That is no fault of the data.
                self.failures += [error] if model else []
            else:
                best = trial if best is None or trial.beats(best) else best
        return best

    def forward(self) -> list[_Trial]:
        def added(model: list[Term]) -> _Trial | None:
            return self.best([[*model, term] for term in addable(model, list(self.labels))])

        start = self.best([[]]) or added([])
        path = [start] if start else []
        while path and (step := added(path[-1].model)) and step.beats(path[-1]):
            path.append(step)
        return path

    def backward(self) -> list[_Trial]:
        def dropped(model: list[Term]) -> _Trial | None:
            return self.best([[term for term in model if term != gone] for gone in droppable(model, [])])

        path = [self.trial(list(self.labels))]
        while (step := dropped(path[-1].model)) and not path[-1].beats(step):
            path.append(step)
        return path

    def exhaustive(self) -> list[_Trial]:
        from statclf.evaluation.leave_one_out.choice import shortcut_for

        is_quick = shortcut_for(self.refits, self.splits[0]).serves_other_formulas_at_once
        fits_each = sum(1 if is_quick else len(split) for split in self.splits)
        models = list(itertools.islice(_every_model(list(self.labels)), MAX_FITS // fits_each + 1))
        if len(models) * fits_each > MAX_FITS:
            raise UnsupportedError(
                f"An exhaustive search of {len(self.labels)} terms needs more than the limit of {MAX_FITS:,} fits. Use "
                'direction="forward" or "backward", fewer terms or folds, or regsubsets for a linear model.'
            )
        return [trial for _, group in itertools.groupby(models, len) if (trial := self.best(list(group)))]


def _every_model(terms: list[Term]) -> Iterator[list[Term]]:
    """By size, each set of terms that holds its interactions' margins. A term's margins come before it."""
    models: list[tuple[list[Term], int]] = [([], 0)]
    yield []
    for model, start in models:
        for place in range(start, len(terms)):
            term = terms[place]
            if len(term) == 1 or all(other in model for other in terms[:place] if other < term):
                models.append(([*model, term], place + 1))
                yield models[-1][0]


@keeps_call()
def select_features(
    fit: SomeFit,
    K: float | str = DEFAULT_FOLDS,
    direction: str = "forward",
    metric: MetricLike | None = None,
    *,
    stratify: bool | str | VectorLike = False,
    repeats: float = 1,
    folds: GivenFolds | None = None,
    maximize: bool | None = None,
    positive: Scalar = None,
    cutoff: float | None = None,
    type: str | None = None,
    groups: str | VectorLike | None = None,
    weights: str | None = None,
) -> FeatureSelection[SomeFit]:
    """Search the terms of a fit for the best cross-validated score, on the same rows and folds throughout.

    "forward" adds the best term while that improves the score, "backward" drops one while that does no harm, and
    "exhaustive" tries every model. An interaction needs its margins. The other arguments are as in `cross_validate`;
    `maximize` says that a high score is better, where the metric doesn't show it.

    The result has the `selected` terms, their `formula` and `fit`, and the `path` of the search.

    R: none; nearest is `caret::rfe`.

    >>> set_seed(1)
    >>> select_features(lm("mpg ~ wt + hp + drat + disp", data=data("mtcars"))).selected
    ['wt', 'hp', 'drat']
    """
    from statclf.evaluation.held_out import classes_of, scored_truth
    from statclf.evaluation.validation_checks import check_metric, check_one_deviance

    direction = one_of(direction, "direction", ("forward", "backward", "exhaustive"))
    refits = Refits.of(fit, "select_features", meaning=weights)
    fit = cast(SomeFit, refits.fit)  # The result of `tune` stands for its fit.
    labels = dict(zip(term_set(fit.terms), fit.terms.term_labels, strict=True))
    if not labels:
        raise StatclfError(f"{fit.formula} has no terms to choose from. Give the fit with all the candidates.")
    if isinstance(metric, list | tuple):
        raise StatclfError("select_features chooses by one metric, not by a list.")
    [chosen_metric] = as_metrics(metric, classes_of(refits), positive, type)
    is_high = is_better_high(chosen_metric, scored_truth(refits)) if maximize is None else as_flag(maximize, "maximize")
    folds, groups = folds_by_default([refits], K, stratify, repeats, folds, groups)
    splits = make_folds(refits, K, stratify, repeats, folds, groups)
    check_metric(chosen_metric, refits, splits)
    if chosen_metric.takes == "deviances":
        check_one_deviance([fit], are_searched=True)
    is_scored = [split.is_held_out for split in splits]
    with one_blas_thread(), progress("select_features", None, "folds") as advance:
        search = _Search(refits, splits, chosen_metric, -1 if is_high else 1, labels, advance, cutoff, is_scored)
        path = search.run(direction)
    if not search.has_scored_terms:
        raise search.failures[0]
    search.repeated.report()
    if search.failures:
        count = len(search.failures)
        warn(
            f"{count} {'models' if count > 1 else 'model'} could not be scored, and took no part. {search.failures[0]}"
        )
    best = path[-1]
    if direction == "exhaustive":
        best = functools.reduce(lambda held, trial: trial if trial.beats(held) else held, path)
    chosen = training_of(fit).refitted(search.formula(best.model), rows_of(fit))
    grouped = with_groups_of(splits, refits)
    like_folds = folds_for_other_rows(splits, stratify, folds)
    again = functools.partial(
        _chosen_fit,
        direction=direction,
        weights="sampling",  # Whatever runs the search again has asked about the weights.
        metric=metric,
        positive=positive,
        cutoff=cutoff,
        type=type,
        maximize=is_high,
        **like_folds,
    )
    labels_of_rows = fold_labels(refits, splits)
    scheme = scheme_text(splits, left_out_count(splits, search.is_scored), cutoff)
    return FeatureSelection(
        selected=search.named(best.model),
        path=_path_frame(search, path, direction),
        fit=grouped.marked(cast(SomeFit, as_found_by(chosen, fit, again, own_folds=folds_to_remember(splits, folds)))),
        _like_folds=dict.fromkeys(("K", "stratify", "repeats", "folds"))
        | like_folds
        | {"groups": grouped.replay.groups},
        metric=chosen_metric.name,
        label=chosen_metric.label,
        folds=labels_of_rows,
        heading=f"{direction.capitalize()} selection by {scheme[0].lower()}{scheme[1:]}",
    )


def _chosen_fit(fit: Fit, **options: Any) -> Fit:
    return select_features(fit, **options).fit


def _path_frame(search: _Search, path: list[_Trial], direction: str) -> pd.DataFrame:
    models = [trial.model for trial in path]
    if direction == "exhaustive":
        steps = [" + ".join(search.named(model)) or "<none>" for model in models]
    else:
        sign = "+" if direction == "forward" else "-"
        moves = [listing(search.named(list({*old} ^ {*new}))) for old, new in itertools.pairwise([[], *models])]
        steps = [f"{sign} {move}" for move in moves]
        steps[0] = "<all>" if direction == "backward" else steps[0] if models[0] else "<none>"
    columns = {
        "size": [len(model) for model in models],
        "score": [trial.mean for trial in path],
        "se": [trial.se for trial in path],
        "terms": [" + ".join(search.named(model)) for model in models],
    }
    return pd.DataFrame(columns, steps)

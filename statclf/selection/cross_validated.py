"""Choosing the terms of any supervised fit by their cross-validated score."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, one_of, warn
from statclf.evaluation.cross_validation import CrossValidation, refuse_area_of_single_rows, score_table, validate
from statclf.evaluation.folds import DEFAULT_FOLDS, make_folds
from statclf.evaluation.leave_one_out import has_shortcut
from statclf.evaluation.metrics import Metric, as_metric, is_better_high
from statclf.evaluation.refits import Refits
from statclf.evaluation.repeated_warnings import RepeatedWarnings
from statclf.formulas.formula import Formula
from statclf.formulas.terms import Term
from statclf.inference.term_changes import addable, droppable, term_set
from statclf.models.core.call import Call, keeps_call
from statclf.models.core.fit import Fit, Record
from statclf.models.core.search import TermSearch
from statclf.numerics.blocks.threads import one_blas_thread
from statclf.progress import progress

MAX_FITS = 50_000
_ROUNDING = 1e-10  # scores that differ by less, relatively, tie


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FeatureSelection(Record):
    """`path` has a row for each step, or in an exhaustive search for the best model of each size."""

    selected: list[str]
    path: pd.DataFrame
    fit: Fit
    metric: str
    folds: pd.Series | pd.DataFrame
    call: Call | None = None
    _heading: str

    @property
    def formula(self) -> Formula:
        return self.fit.formula

    def __repr__(self) -> str:
        steps = score_table(list(self.path.index), self.metric, self.path["score"], self.path["se"])
        return f"{self._heading}\n\n{steps}\n\nSelected: {self.formula!r}"


class _Trial(NamedTuple):
    model: list[Term]
    result: CrossValidation
    loss: float  # the score, with the sign that makes lower better

    def beats(self, other: "_Trial") -> bool:
        return self.loss < other.loss and not np.isclose(self.loss, other.loss, rtol=_ROUNDING, atol=0)


@dataclass
class _Search:
    refits: Refits
    splits: list[pd.Categorical]
    metric: Metric
    sign: int
    labels: dict[Term, str]
    advance: Callable[[int], None]
    repeated: RepeatedWarnings = field(default_factory=RepeatedWarnings)
    failures: list[StatclfError] = field(default_factory=list)
    has_scored_terms: bool = False

    def named(self, model: list[Term]) -> list[str]:
        return [label for term, label in self.labels.items() if term in model]

    def formula(self, model: list[Term]) -> Formula:
        terms = self.refits.fit.terms
        return terms.formula_of(product for product in terms.products if frozenset(product) in model)

    def trial(self, model: list[Term]) -> _Trial:
        formula = self.formula(model)
        refits = self.refits.with_formula(formula)
        result = validate(refits, self.splits, self.metric, self.repeated, self.advance, name=formula)
        self.has_scored_terms |= bool(model)
        return _Trial(model, result, self.sign * result.mean)

    def best(self, models: list[list[Term]]) -> _Trial | None:
        """The first of the best, among those that can be scored."""
        best = None
        for model in models:
            try:
                trial = self.trial(model)
            except StatclfError as error:
                # Some models, such as lda, need a predictor. That is no fault of the data.
                self.failures += [error] * bool(model)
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
        is_quick = len(self.splits[0].categories) == len(self.refits) and has_shortcut(self.refits.fit)
        fits_each = sum(1 if is_quick else len(folds.categories) for folds in self.splits)
        models = list(itertools.islice(_every_model(list(self.labels)), MAX_FITS // fits_each + 1))
        if len(models) * fits_each > MAX_FITS:
            raise StatclfError(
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
    fit: Any,
    K: float | str = DEFAULT_FOLDS,
    direction: str = "forward",
    metric: Any = None,
    *,
    stratify: Any = False,
    repeats: float = 1,
    folds: Any = None,
    maximize: bool | None = None,
) -> FeatureSelection:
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
    direction = one_of(direction, "direction", ("forward", "backward", "exhaustive"))
    refits = Refits.of(fit, "select_features")
    labels = dict(zip(term_set(fit.terms), fit.terms.term_labels, strict=True))
    if not labels:
        raise StatclfError(f"{fit.formula} has no terms to choose from. Give the fit with all the candidates.")
    given_metric = metric
    metric = as_metric(metric, refits.truth)
    is_high = is_better_high(metric, refits.truth) if maximize is None else as_flag(maximize, "maximize")
    splits = make_folds(refits, K, stratify, repeats, folds)
    refuse_area_of_single_rows(metric, splits)
    with one_blas_thread(), progress("select_features", None, "folds") as advance:
        search = _Search(refits, splits, metric, -1 if is_high else 1, labels, advance)
        path = getattr(search, direction)()
    if not search.has_scored_terms:
        raise search.failures[0]
    search.repeated.report()
    if search.failures:
        count = len(search.failures)
        warn(f"{count} model{'s' * (count > 1)} could not be scored, and took no part. {search.failures[0]}")
    best = path[-1]
    if direction == "exhaustive":
        best = functools.reduce(lambda held, trial: trial if trial.beats(held) else held, path)
    chosen = fit._refitted(search.formula(best.model), fit._model_frame)
    # Folds and strata that were given row by row suit no other rows, so a search of those draws as many folds.
    count = len(splits[0].categories)
    again = functools.partial(
        _chosen_fit,
        K="loo" if count == len(refits) else count,
        direction=direction,
        metric=given_metric,
        stratify=np.ndim(stratify) > 0 or bool(stratify),
        repeats=len(splits),
        maximize=is_high,
    )
    TermSearch.record(fit, again, chosen)
    return FeatureSelection(
        selected=search.named(best.model),
        path=_path_frame(search, path, direction),
        fit=chosen,
        metric=metric.name,
        folds=best.result.folds,
        _heading=f"{direction.capitalize()} selection by {best.result._heading.replace('Leave', 'leave')}",
    )


def _chosen_fit(fit: Fit, **options: Any) -> Fit:
    if options["K"] == "loo":
        options |= {"stratify": False, "repeats": 1}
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
        "score": [trial.result.mean for trial in path],
        "se": [trial.result.se for trial in path],
        "terms": [" + ".join(search.named(model)) for model in models],
    }
    return pd.DataFrame(columns, steps)

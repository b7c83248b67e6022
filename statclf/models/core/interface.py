"""The functions by which the layers above the models reach into a fit, since they read none of its private attributes.

A fit has four parts: its call, its design, its estimate, and its training data if it still has that. A *level* is a
base class of estimates, which says what a model can do (levels.py).
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, lazy_figure, training_of
from statclf.models.core.levels import Estimate, GivesMeans, IsPath, Predicts
from statclf.models.core.record import Replayable
from statclf.models.core.replay import Replay
from statclf.models.core.search import Search
from statclf.printing.printout import Printout

Level = TypeVar("Level", bound=Estimate)
SomeFit = TypeVar("SomeFit", bound=Fit)
Other = TypeVar("Other")


class HasDesign(Protocol):
    """A fit, or a summary that keeps its fit's design."""

    @property
    def _design(self) -> Design: ...


class HoldsFit:
    """A mixin for a result, such as that of `tune`, whose chosen `fit` stands for it where a model is needed."""

    fit: Fit


def fit_of(result: HoldsFit | Other) -> Fit | Other:
    """Return the chosen model of a result that holds one, and anything else as it is."""
    return result.fit if isinstance(result, HoldsFit) else result


def estimate_of(fit: Fit) -> Estimate:
    return fit._estimate


def design_of(fit: HasDesign) -> Design:
    return fit._design


def rows_of(fit: Fit) -> ModelFrame:
    """Return the training rows, or refuse if the fit has none or they are not in memory."""
    return training_of(fit).rows


def has_rows(fit: Fit) -> bool:
    """Say whether the fit has training data. One that was loaded from a file, or stated and not fitted, has none."""
    return fit._training is not None


def replay_of(result: Fit | Replayable) -> Replay:
    """Return the function and the arguments that made a result, with which it can be made again."""
    return result._replayed()


def was_fitted_like_r(fit: Fit) -> bool:
    """Whether the fit's call had `like_r=True`."""
    return fit._is_like_r


def kind_of_result(result: object) -> str:
    """Name a value in a message, as in "this result of lda()" or "this DataFrame"."""
    if isinstance(result, Fit):
        return f"this result of {result.call.name}()"
    if isinstance(result, HoldsFit):
        return f"this {type(result).__name__}, whose model is its .fit"
    if hasattr(type(result), "get_params"):
        return f"this {type(result).__name__}, which sklearn_model(estimator, formula, data) makes into a fit"
    return f"this {type(result).__name__}"


def has_level(fit: object, level: type[Estimate]) -> bool:
    return isinstance(fit, Fit) and isinstance(fit._estimate, level)


def level_of(fit: object, level: type[Level], verb: str) -> Level:
    """Return the fit's estimate if it has this level. Otherwise refuse in the name of the function `verb`."""
    if not (isinstance(fit, Fit) and isinstance(fit._estimate, level)):
        raise StatclfError(f"{verb}() needs a fit that {level.ability}, not {kind_of_result(fit)}.")
    return fit._estimate


def lack_of_probabilities(fit: Fit) -> str:
    """Say that the fit gives no class probabilities, and how to get them if there is a way."""
    estimate = fit._estimate
    cure = ""
    if isinstance(estimate, Predicts) and not isinstance(estimate, GivesMeans):
        cure = estimate.way_to_probabilities
    return f"This {fit.call.name} fit gives no class probabilities. {cure}".rstrip()


def implementation(dispatcher: Any, result: object) -> Callable[..., Any] | None:
    """Find what a `singledispatch` function has registered for the result's class, or else for that of its estimate.

    The result is None if neither has more than the function's own body.
    """
    kinds: list[type] = [type(result)]
    if isinstance(result, Fit):
        kinds.append(type(result._estimate))
    for kind in kinds:
        function = dispatcher.dispatch(kind)
        if function is not dispatcher.registry[object]:
            return function
    return None


def one_model(fit: Fit, choice: float | str | None = None) -> Fit:
    """Return a fit whose primitives serve one model: of a path, that at the lambda or size `choice`; else the fit."""
    if isinstance(fit._estimate, IsPath):
        return replace(fit, _estimate=fit._estimate.at(fit, choice))
    if choice is not None:
        raise StatclfError("s is the lambda of a glmnet or cv_glmnet fit, and does not apply to this one.")
    return fit


def as_found_by(
    result: Fit,
    start: Fit,
    stage: Callable[[Fit], Fit],
    steps: pd.DataFrame | None = None,
    *,
    changed: Collection[str] = ("formula",),
    own_folds: object = None,
) -> Fit:
    """Record in `result` that a search from `start` chose it, so that cross-validation can repeat the search.

    `stage` does that search from any fit, and may have `changed` these arguments. The others are fields of `Search`.
    """
    before = training_of(start)
    search = before.search or Search()
    if "formula" in changed and search.formula is None and start._design.has_formula:
        search = replace(search, formula=start.formula, contrasts=before.arguments.get("contrasts"))
    given = before.arguments.keys() | training_of(result).arguments.keys()
    # A stage sets its own arguments. Only an earlier stage, or one that chooses columns of x, needs their first values.
    needed = changed if search.stages or "x" in changed else ()
    first_values = {name: before.arguments.get(name) for name in needed if name in given - {"formula"}}
    search = replace(
        search,
        stages=(*search.stages, stage),
        arguments=first_values | dict(search.arguments),
        steps=steps,
        own_folds=own_folds or search.own_folds,
    )
    return replace(result, _training=replace(training_of(result), search=search))


def with_steps(found: SomeFit, steps: Printout) -> SomeFit:
    """Return the result of a search with another table of its steps."""
    training = training_of(found)
    assert training.search is not None
    return replace(found, _training=replace(training, search=replace(training.search, steps=steps)))


def with_groups(fit: SomeFit, groups: np.ndarray | None) -> SomeFit:
    """Return the fit with a call that knows these groups of its data's rows, which no fold may part."""
    training = training_of(fit, reads_rows=False)
    return replace(fit, _training=replace(training, replay=replace(training.replay, groups=groups)))


def every_figure(fit: Fit) -> dict[str, Any]:
    """Compute and return all the fit's lazy figures, which a saved model could not find without its rows."""
    for name in dir(type(fit)):
        if isinstance(inspect.getattr_static(type(fit), name), lazy_figure):
            getattr(fit, name)
    figures = dict(fit._figures)
    # The call is saved only as text, and predictions depend on this argument.
    if fit._is_like_r:
        figures["like_r"] = True
    # A model that has a summary of its own, such as a regression, does not show these errors.
    errors = fit._training_errors() if type(fit).summary is Fit.summary else None
    if errors is not None:
        figures["training_errors"] = errors
    return figures


def with_parts(fit: Fit, design: Design, estimate: Estimate) -> Fit:
    return replace(fit, _design=design, _estimate=estimate)


def stripped(fit: Fit, call: Call, design: Design, figures: dict[str, Any]) -> Fit:
    """Return the fit as it is saved: with no training data, and with these parts in place of its own."""
    return replace(fit, call=call, _design=design, _training=None, _figures=figures)

"""How the layers above reach into a fit. They read none of its private attributes."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, figure, training_of
from statclf.models.core.levels import Estimate, IsPath
from statclf.models.core.record import Replayable
from statclf.models.core.replay import Replay
from statclf.models.core.training import TermSearch
from statclf.printing.printout import Printout

if TYPE_CHECKING:
    from statclf.models.regression.summary_parts import RegressionSummary

Level = TypeVar("Level", bound=Estimate)
SomeFit = TypeVar("SomeFit", bound=Fit)


def estimate_of(fit: Fit) -> Estimate:
    return fit._estimate


def design_of(fit: "Fit | RegressionSummary") -> Design:
    return fit._design


def rows_of(fit: Fit) -> ModelFrame:
    """The training rows, which must be in memory."""
    return training_of(fit).rows


def has_rows(fit: Fit) -> bool:
    """False for a model that was saved, or that was stated and not fitted."""
    return fit._training is not None


def replay_of(result: Fit | Replayable) -> Replay:
    return result._replayed()


def kind_of_result(result: object) -> str:
    """For messages."""
    return f"this result of {result.call.name}()" if isinstance(result, Fit) else f"this {type(result).__name__}"


def has_level(fit: object, level: type[Estimate]) -> bool:
    return isinstance(fit, Fit) and isinstance(fit._estimate, level)


def level_of(fit: object, level: type[Level], verb: str) -> Level:
    """The fit's estimate, or a refusal that names the model if it lacks this level."""
    if not (isinstance(fit, Fit) and isinstance(fit._estimate, level)):
        raise StatclfError(f"{verb}() needs a fit that {level.ability}, not {kind_of_result(fit)}.")
    return fit._estimate


def implementation(dispatcher: Any, result: object) -> Callable[..., Any] | None:
    """What a `singledispatch` function has for the result's own class, or else for the level of its estimate."""
    for kind in (type(result), type(result._estimate)) if isinstance(result, Fit) else (type(result),):
        if (function := dispatcher.dispatch(kind)) is not dispatcher.registry[object]:
            return function
    return None


def one_model(fit: Fit, choice: float | str | None = None) -> Fit:
    """Of a path, the fit whose primitives serve one model. Any other fit is that already."""
    if isinstance(fit._estimate, IsPath):
        return replace(fit, _estimate=fit._estimate.at(fit, choice))
    if choice is not None:
        raise StatclfError("s is the lambda of a glmnet or cv_glmnet fit, and does not apply to this one.")
    return fit


def as_found_by(result: Fit, start: Fit, stage: Callable[[Fit], Fit], steps: pd.DataFrame | None = None) -> Fit:
    """The `result` of a search from `start`, with a note that `stage` does that search again."""
    before = training_of(start)
    earlier = before.search or TermSearch(start.formula, before.arguments.get("contrasts"), ())
    search = replace(earlier, stages=(*earlier.stages, stage), steps=steps)
    return replace(result, _training=replace(training_of(result), search=search))


def with_steps(found: SomeFit, steps: Printout) -> SomeFit:
    """The result of a search, with another table of its steps."""
    training = training_of(found)
    assert training.search is not None
    return replace(found, _training=replace(training, search=replace(training.search, steps=steps)))


def every_figure(fit: Fit) -> dict[str, Any]:
    """The figures that cost a pass over the rows, all computed."""
    for name in dir(type(fit)):
        if isinstance(inspect.getattr_static(type(fit), name), figure):
            getattr(fit, name)
    # The call is saved only as text, and predictions depend on this argument.
    return fit._figures | ({"like_r": True} if fit._is_like_r else {})


def with_parts(fit: Fit, design: Design, estimate: Estimate) -> Fit:
    return replace(fit, _design=design, _estimate=estimate)


def stripped(fit: Fit, call: Call, design: Design, figures: dict[str, Any]) -> Fit:
    """The fit with no training data."""
    return replace(fit, call=call, _design=design, _training=None, _figures=figures)

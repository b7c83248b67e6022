"""What any fit predicts for new rows, and what it saw in its own, in one form for `plot_effect` and `plot_boundary`.

A plot describes rows by their *places*: for each variable, its numbers, or the positions of its levels on an axis.
A binomial response that is a share of trials counts here as two classes, the failure and the success.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from statclf.errors import StatclfError, give_warnings, holding_warnings
from statclf.formulas.frame import ModelFrame
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit, new_rows_of
from statclf.models.core.interface import (
    design_of,
    fit_of,
    has_rows,
    kind_of_result,
    level_of,
    one_model,
    replay_of,
    rows_of,
)
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.regression.family_estimate import OF_A_SHARE
from statclf.plots.variables import PlotVariables
from statclf.rlang.deparser import deparse, plain_name


@internal_dataclass(eq=False)
class PlottedModel:
    """One model, with the variables along which a plot can move it."""

    fit: Fit
    estimate: Predicts
    variables: PlotVariables
    response: str
    classes: list[str] | None  # None for a numeric response

    @classmethod
    def of(cls, given: object, s: float | str | None, verb: str) -> "PlottedModel":
        """Check what the user gave to the function `verb`. Of a path, `s` chooses the model."""
        fit = fit_of(given)
        if not isinstance(fit, Fit):
            kind = f"a {type(fit).__name__}"
            if hasattr(type(fit), "get_params"):
                kind = kind_of_result(fit)
            raise StatclfError(f"{verb}() takes a fitted model, such as a result of glm or lda, not {kind}.")
        if has_rows(fit) and replay_of(fit).arguments.get("CV"):
            raise StatclfError(f"{verb}() needs a model to predict with, so fit it without CV=True.")
        fit = one_model(fit, s)
        estimate = level_of(fit, Predicts, verb)
        return cls(fit, estimate, PlotVariables.of(fit), response_name(fit), estimate.outcomes(design_of(fit)))

    @property
    def has_only_decisions(self) -> bool:
        """Whether the model has no probabilities, but a decision value of two classes to draw in their place."""
        return not isinstance(self.estimate, GivesMeans) and self.estimate.has_decision_value

    @property
    def y_name(self) -> str:
        """The label of the axis of fitted values. Of two classes, those are the probabilities of the second."""
        if self.classes is None or self.classes is OF_A_SHARE:
            return self.response
        if self.has_only_decisions:
            return f"Decision value (higher favours {self.response} = {self.classes[-1]})"
        is_counts = self.response.startswith("cbind(")
        if len(self.classes) > 2:
            return "Probability" if is_counts else f"P({self.response})"
        return f"P({self.classes[-1]})" if is_counts else f"P({self.response} = {self.classes[-1]})"

    def frame(self, places: dict[str, Any]) -> ModelFrame:
        """Make the model frame of new rows at these places."""
        rows, offset = self.variables.as_given(self.variables.new_rows(places))
        return new_rows_of(self.fit, rows, offset=offset)

    def means(self, rows: ModelFrame) -> np.ndarray:
        """Return one column of fitted values, or a column of probabilities for each class."""
        means = level_of(self.fit, GivesMeans, "plot").means(rows)
        values = rows.padded(means)[0].reshape(len(rows.chosen), -1)
        return np.hstack([1 - values, values]) if self.classes and values.shape[1] == 1 else values

    def scores(self, rows: ModelFrame) -> np.ndarray:
        """Return a column of scores for each class, of which the largest wins."""
        return rows.padded(self.estimate.scores(rows))[0]

    def observed(self) -> np.ndarray:
        """Return each training row's response: a number, the code of its class, or the shares of the classes."""
        if self.variables.used is None:
            return np.empty(0, dtype=int)
        return self.estimate.observed_outcomes(rows_of(self.fit))[self.variables.used]

    def observed_at(self, held: dict[str, float]) -> np.ndarray:
        """Return each row's response, moved to the offset that it would have with some variables `held` at values.

        So counts are scaled to one exposure, which is that of the curves drawn over them.
        """
        y = self.observed()
        # An outcome that did or did not happen has no size to scale.
        if not self.variables.design.has_offset or self.estimate.classes is not None:
            return y
        estimate = level_of(self.fit, GivesMeans, "plot")
        own = {name: column.places for name, column in self.variables.columns.items()}
        shifts = self._offsets(own | held) - self._offsets(own)
        if not self.classes:
            return estimate.shifted(y, shifts)
        successes = y[:, 1]
        shares = np.where(np.isin(successes, (0, 1)), successes, estimate.shifted(successes, shifts))
        return np.column_stack([1 - shares, shares])

    def _offsets(self, places: dict[str, Any]) -> np.ndarray:
        with holding_warnings():  # The curves give those that matter.
            frame = self.frame(places)
        assert frame.offset is not None
        return frame.padded(frame.offset)[0]


@contextmanager
def warnings_of_a_plot() -> Iterator[None]:
    """Give each warning of `predict` once, and not by the numbers of rows that the user has never seen."""
    with holding_warnings() as held:
        yield
    reworded = []
    for warning in held:
        if warning.new_rows:
            warning = warning.reworded(str(warning).replace(warning.new_rows, "part of the plot"))
        reworded.append(warning)
    give_warnings(reworded)


def response_name(fit: Fit) -> str:
    """Name the response for a label. A fit to a matrix goes by the name of the Series or variable that was passed."""
    design = design_of(fit)
    if design.terms.response is None:
        classes = level_of(fit, Predicts, "plot").classes
        return classes.name if classes else ""
    if design.has_formula:
        return plain_name(design.terms.response)
    replay = replay_of(fit)
    argument = "grouping" if "grouping" in replay.arguments else "y"
    name = getattr(replay.arguments[argument], "name", None)
    if isinstance(name, str) and name:
        return name
    variable = deparse(replay.shown[argument])
    return variable if variable.isidentifier() else argument

"""What any fit predicts for new rows, and what it saw in its own, in one form for the plots."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from statclf.errors import StatclfError, give_warnings, holding_warnings
from statclf.formulas.frame import ModelFrame
from statclf.models.core.fit import Fit, new_rows_of
from statclf.models.core.interface import design_of, has_rows, level_of, one_model, replay_of, rows_of
from statclf.models.core.levels import GivesMeans, Predicts
from statclf.models.regression.family_estimate import OF_A_SHARE, HasFamily
from statclf.plots.variables import PlotVariables
from statclf.rlang.deparser import deparse, plain_name
from statclf.selection.cross_validated import FeatureSelection


@dataclass(frozen=True, eq=False)
class PlottedModel:
    fit: Fit
    estimate: Predicts
    variables: PlotVariables
    response: str
    classes: list[str] | None  # None for a numeric response

    @classmethod
    def of(cls, given: object, s: float | str | None, verb: str) -> "PlottedModel":
        fit = given.fit if isinstance(given, FeatureSelection) else given
        if not isinstance(fit, Fit):
            raise StatclfError(
                f"{verb}() takes a fitted model, such as a result of glm or lda, not a {type(fit).__name__}."
            )
        if has_rows(fit) and replay_of(fit).arguments.get("CV"):
            raise StatclfError(f"{verb}() needs a model to predict with, so fit it without CV=True.")
        fit = one_model(fit, s)
        estimate = level_of(fit, Predicts, verb)
        return cls(fit, estimate, PlotVariables.of(fit), response_name(fit), estimate.outcomes(design_of(fit)))

    @property
    def y_name(self) -> str:
        """What the fitted values are. Of two classes, they are the second's probability."""
        if self.classes is None or self.classes is OF_A_SHARE:
            return self.response
        is_counts = self.response.startswith("cbind(")
        if len(self.classes) > 2:
            return "Probability" if is_counts else f"P({self.response})"
        return f"P({self.classes[-1]})" if is_counts else f"P({self.response} = {self.classes[-1]})"

    def frame(self, places: dict[str, Any]) -> ModelFrame:
        rows, offset = self.variables.as_given(self.variables.new_rows(places))
        return new_rows_of(self.fit, rows, offset=offset)

    def means(self, rows: ModelFrame) -> np.ndarray:
        """A column of fitted values, or of probabilities for each class."""
        assert isinstance(self.estimate, GivesMeans)
        values = rows.padded(self.estimate.means(rows))[0].reshape(len(rows.chosen), -1)
        return np.hstack([1 - values, values]) if self.classes and values.shape[1] == 1 else values

    def scores(self, rows: ModelFrame) -> np.ndarray:
        """A column for each class, of which the largest wins. Logs keep a linear boundary straight between rows."""
        if isinstance(self.estimate, GivesMeans):
            return np.log(np.maximum(self.means(rows), 1e-300))
        return rows.padded(self.estimate.scores(rows))[0]

    def observed(self) -> np.ndarray:
        """Each row's response: a number, or the code of its class. Of counts by class, their shares."""
        if self.variables.used is None:
            return np.empty(0, dtype=int)
        y = self.estimate.observed(rows_of(self.fit))[self.variables.used]
        return np.column_stack([1 - y, y]) if self.classes and isinstance(self.estimate, HasFamily) else y

    def observed_at(self, held: dict[str, float]) -> np.ndarray:
        """Each row's response, moved to the offset that it would have with these variables held.

        So counts are scaled to one exposure, which is that of the curves drawn over them.
        """
        y = self.observed()
        estimate = self.estimate
        # An outcome that did or did not happen has no size to scale.
        if not self.variables.design.has_offset or estimate.classes is not None or not isinstance(estimate, GivesMeans):
            return y
        own = {name: column.places for name, column in self.variables.columns.items()}
        shifts = self._offsets(own | held) - self._offsets(own)
        if not self.classes:
            return estimate.shifted(y, shifts)
        shares = np.where(np.isin(y[:, 1], (0, 1)), y[:, 1], estimate.shifted(y[:, 1], shifts))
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
    give_warnings(
        each.reworded(str(each).replace(each.new_rows, "part of the plot")) if each.new_rows else each for each in held
    )


def response_name(fit: Fit) -> str:
    design = design_of(fit)
    if design.terms.response is None:
        classes = level_of(fit, Predicts, "plot").classes
        return classes.name if classes else ""
    if design.has_formula:
        return plain_name(design.terms.response)
    replay = replay_of(fit)
    argument = "grouping" if "grouping" in replay.arguments else "y"
    name = getattr(replay.arguments[argument], "name", None)
    bound = deparse(replay.shown[argument])
    return name if isinstance(name, str) and name else bound if bound.isidentifier() else argument

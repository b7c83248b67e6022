"""What `logistic_gd` and `perceptron` share: two classes, told apart by the sign of a linear score x'β.

The first class counts as y = −1 and the second as y = +1. Both methods improve the coefficients β a step at a time, and
their fits keep the path of those steps.
"""

from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit, over_rows, training_of
from statclf.models.core.levels import Predicts
from statclf.models.core.training import Training
from statclf.models.regression.summary_parts import coefficients_text
from statclf.numerics.blocks.row_blocks import RowBlocks


def two_classes(frame: ModelFrame, model: str) -> Classes:
    """The two classes of the response, after checking that the frame suits `model`, which names the caller."""
    refuse_offset(frame, model)
    classes = Classes.of_response(frame)
    if len(classes.groups) != 2:
        advice = " For more classes, use multinom." if len(classes.groups) > 2 else ""
        raise StatclfError(
            f"{model} needs a response of two values, but {classes.name} has {len(classes.groups)} in the rows of the "
            f"fit: {quoted(classes.groups)}.{advice}"
        )
    if not frame.design.column_names:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no intercept and no predictors.")
    return classes


def signed_rows(x: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each row x times its class y, from codes of 0 and 1. Its product with β is positive if β is right about it."""
    y = 2.0 * codes - 1
    return np.ascontiguousarray(x) * y[:, None]


@frozen_dataclass
class Plane(Predicts):
    """The coefficients of a linear score. The second class is predicted where the score is positive."""

    classes: Classes
    coefficients: np.ndarray  # NaN for an aliased column, which is a combination of earlier ones and so is left out

    def linear_scores(self, rows: ModelFrame) -> np.ndarray:
        coefficients = np.nan_to_num(self.coefficients)
        return RowBlocks(rows.columns()).per_row(lambda block: block.x @ coefficients)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        """A column for each class, of which the larger wins: zero for the first, and x'β for the second."""
        return np.outer(self.linear_scores(rows), [0, 1])

    def planes(self, design: Design) -> np.ndarray:
        """The intercept and slopes of the two columns of `scores`."""
        coefficients = np.nan_to_num(self.coefficients)
        if not design.terms.intercept:
            coefficients = np.append(0.0, coefficients)
        return np.outer(coefficients, [0, 1])


@frozen_dataclass
class _TrainingWithPath(Training):
    """The training data, together with the path of the coefficients.

    The path is kept here so that, like the data, it is never saved. It is long, and a perceptron's steps reveal rows.
    """

    path: np.ndarray


@frozen_dataclass
class LinearClassifier(Fit):
    """A fit with `coefficients`, their `path` step by step, whether it `converged`, and the two classes `lev`."""

    converged: bool
    _estimate: Plane

    @classmethod
    def _of_path(cls, frame: ModelFrame, estimate: Plane, path: np.ndarray, **fields: Any) -> Self:
        """Make a fit. `path` has a row of coefficients for each step."""
        training = _TrainingWithPath(frame=frame, path=path)
        return cls(_design=frame.design, _estimate=estimate, _training=training, **fields)

    @property
    def lev(self) -> list[str]:
        """The negative class, then the positive one."""
        return list(self._estimate.classes.groups)

    @property
    def path(self) -> pd.DataFrame:
        """The coefficients, a row for each step."""
        training = training_of(self, reads_rows=False)
        assert isinstance(training, _TrainingWithPath)
        return pd.DataFrame(training.path, columns=self._design.column_names, copy=True)

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._estimate.coefficients, self._design.column_names, copy=True)

    def coef(self) -> pd.Series:
        return self.coefficients

    def _convergence_text(self, count: int, singular: str, plural: str) -> str:
        """A line such as "Converged in 3 steps", where `singular` and `plural` are the words for a step."""
        outcome = "Converged" if self.converged else "Did not converge"
        return f"{outcome} in {count} {singular if count == 1 else plural}"

    def _printout(self, progress: str) -> str:
        """The call and the coefficients, followed by the method's own account of its `progress`."""
        return (
            f"\nCall:\n{self.call.text()}\n\nCoefficients:\n{coefficients_text(self.coefficients)}\n\n"
            f"Positive class: {self.lev[1]}\n{progress}\n"
        )

    def _linear_scores(self, newdata: NewData | None, unseen: str) -> pd.Series:
        estimate = self._estimate
        return over_rows(self, newdata, lambda rows: rows.labelled(estimate.linear_scores(rows)), unseen=unseen)

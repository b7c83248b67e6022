"""What `logistic_gd` and `perceptron` share: two classes, told apart by the sign of a linear score."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit, over_rows, training_of
from statclf.models.core.levels import Predicts
from statclf.models.core.training import Training
from statclf.models.regression.summary_parts import coefficients_text
from statclf.numerics.blocks.row_blocks import RowBlocks


def two_classes(frame: ModelFrame, model: str) -> Classes:
    refuse_offset(frame, model)
    classes = Classes.of_response(frame)
    if len(classes.groups) != 2:
        raise StatclfError(
            f"{model} needs a response of two values, but {classes.name} has {len(classes.groups)} in the rows of the "
            f"fit: {quoted(classes.groups)}.{' For more classes, use multinom.' if len(classes.groups) > 2 else ''}"
        )
    if not frame.design.column_names:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no intercept and no predictors.")
    return classes


def signed_rows(x: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(x) * (2.0 * codes - 1)[:, None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Plane(Predicts):
    """The second class is where the linear score is positive."""

    classes: Classes
    coefficients: np.ndarray  # NaN for an aliased column

    def linear_scores(self, rows: ModelFrame) -> np.ndarray:
        coefficients = np.nan_to_num(self.coefficients)
        return RowBlocks(rows.columns()).per_row(lambda block: block.x @ coefficients)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        return np.outer(self.linear_scores(rows), [0, 1])

    def planes(self, design: Design) -> np.ndarray:
        plane = np.nan_to_num(self.coefficients)
        return np.outer(plane if design.terms.intercept else np.append(0.0, plane), [0, 1])


@dataclass(frozen=True, eq=False, kw_only=True)
class _WithPath(Training):
    """A path is long, and a perceptron's steps are rows of the data, so it is not saved."""

    path: np.ndarray


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LinearClassifier(Fit):
    """A fit with `coefficients`, their `path` step by step, whether it `converged`, and the two classes `lev`."""

    converged: bool
    _estimate: Plane

    @classmethod
    def _of_path(cls, frame: ModelFrame, estimate: Plane, path: np.ndarray, **fields: Any) -> Self:
        return cls(_design=frame.design, _estimate=estimate, _training=_WithPath(frame=frame, path=path), **fields)

    @property
    def lev(self) -> list[str]:
        """The negative class, then the positive one."""
        return list(self._estimate.classes.groups)

    @property
    def path(self) -> pd.DataFrame:
        """The coefficients, a row for each step."""
        training = training_of(self, reads_rows=False)
        assert isinstance(training, _WithPath)
        return pd.DataFrame(training.path, columns=self._design.column_names, copy=True)

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._estimate.coefficients, self._design.column_names, copy=True)

    def coef(self) -> pd.Series:
        return self.coefficients

    def _outcome(self, count: int, one: str, several: str) -> str:
        return f"{'Converged' if self.converged else 'Did not converge'} in {count} {one if count == 1 else several}"

    def _text(self, progress: str) -> str:
        return (
            f"\nCall:\n{self.call.text()}\n\nCoefficients:\n{coefficients_text(self.coefficients)}\n\n"
            f"Positive class: {self.lev[1]}\n{progress}\n"
        )

    def _linear_scores(self, newdata: NewData | None, unseen: str) -> pd.Series:
        estimate = self._estimate
        return over_rows(self, newdata, lambda rows: rows.labelled(estimate.linear_scores(rows)), unseen=unseen)

"""What `logistic_gd` and `perceptron` share: two classes, told apart by the sign of a linear score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, quoted
from statclf.formulas.frame import ModelFrame
from statclf.models.core.classes import Classes, refuse_offset
from statclf.models.core.fit import Fit
from statclf.models.regression.summary_parts import coefficients_text
from statclf.numerics.blocks.row_blocks import RowBlocks


def two_classes(frame: ModelFrame, model: str) -> Classes:
    refuse_offset(frame, model)
    classes = Classes.of_response(frame)
    if len(classes.groups) != 2:
        raise StatclfError(
            f"{model} needs a response of two values, but {classes.name} has {len(classes.groups)} in the rows of the "
            f"fit: {quoted(classes.groups)}.{' For more classes, use multinom.' * (len(classes.groups) > 2)}"
        )
    if not frame.design.column_names:
        raise StatclfError(f"The formula {frame.design.terms.formula} has no intercept and no predictors.")
    return classes


def signed_rows(x: np.ndarray, classes: Classes) -> np.ndarray:
    return np.ascontiguousarray(x) * (2.0 * classes.codes - 1)[:, None]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LinearClassifier(Fit):
    """A fit with `coefficients`, their `path` step by step, whether it `converged`, and the two classes `lev`."""

    converged: bool
    _classes: Classes
    _coefficients: np.ndarray  # NaN for an aliased column
    _path: np.ndarray

    @property
    def lev(self) -> list[str]:
        """The negative class, then the positive one."""
        return list(self._classes.groups)

    @property
    def path(self) -> pd.DataFrame:
        """The coefficients, a row for each step."""
        return pd.DataFrame(self._path, columns=self._model_frame.design.column_names, copy=True)

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self._coefficients, self._model_frame.design.column_names, copy=True)

    def coef(self) -> pd.Series:
        return self.coefficients

    def _outcome(self, count: int, one: str, several: str) -> str:
        return f"{'Converged' if self.converged else 'Did not converge'} in {count} {one if count == 1 else several}"

    def _text(self, progress: str) -> str:
        return (
            f"\nCall:\n{self.call.text()}\n\nCoefficients:\n{coefficients_text(self.coefficients)}\n\n"
            f"Positive class: {self.lev[1]}\n{progress}\n"
        )

    def _scores(self, newdata: Any) -> pd.Series:
        frame, coefficients = self._rows_to_predict(newdata), np.nan_to_num(self._coefficients)
        return frame.labelled(RowBlocks(frame.columns()).per_row(lambda block: block.x @ coefficients))

    def _predicted(self, newdata: Any) -> pd.Series:
        scores = self._scores(newdata)
        return self._classes.series(np.where(scores.isna(), -1, scores > 0), scores.index)

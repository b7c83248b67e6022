"""The estimate of `regsubsets`: the best subsets, and the QR factor from which any of them is fitted on demand."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from statclf.errors import StatclfError
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.levels import IsPath
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.subsets.scaled_qr import ScaledQR


class RankedSubset(NamedTuple):
    """One of the best models of its size."""

    columns: tuple[int, ...]  # of the design matrix, with any intercept first
    rss: float  # the residual sum of squares of the scaled response, as `ScaledQR` gives it
    rank: int  # among the models of its size, from 1 for the best


def design_columns(rows: ModelFrame, has_intercept: bool) -> Columns:
    """The design matrix. The argument `intercept=False` can take away an intercept that the formula has."""
    return rows.columns() if has_intercept else rows.predictors()


@frozen_dataclass
class SubsetsEstimate(IsPath):
    """Many linear models. The primitives of the model interface (`models/core/levels.py`) serve the chosen one."""

    factor: ScaledQR  # of the design matrix with the response as a last column, all centred and scaled
    models: tuple[RankedSubset, ...]  # by size, and within a size by rank
    chosen: int | None = None  # a position among the models

    def position_of(self, id: object) -> int:
        """The position among the models of the one that the user calls `id`, counting from 1."""
        return as_count(id, "id, the model's row in the summary,", 1, len(self.models)) - 1

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        """The same models with the one numbered `choice` chosen. Unlike the lasso's path, this has no use for `fit`."""
        if choice is None and self.chosen is not None:
            return self
        if choice is None:
            raise StatclfError(
                "A regsubsets fit holds many models. Fit one of them with lm, score one at a time with "
                "predict(fit, newdata, id), or choose one with tune(fit, id=[1, 2, 3])."
            )
        return replace(self, chosen=self.position_of(choice))

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The predictions of the chosen model."""
        assert self.chosen is not None
        columns = self.models[self.chosen].columns
        coefficients, _ = self.factor.solve(columns)
        # Predicting from centred columns keeps the digits of those that are far from zero.
        x_centre = self.factor.centre[:-1]
        centred = design_columns(rows, self.factor.intercept).centred(x_centre)
        blocks = RowBlocks(centred, offset=rows.offset).select(np.array(columns))
        return blocks.per_row(lambda block: block.x @ coefficients + block.offset)

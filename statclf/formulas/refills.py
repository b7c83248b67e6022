"""The frame of a fit as it would be if `impute` had not seen some of its rows.

`cv_glmnet`, `pcr`, `plsr`, `lda` and `qda` can validate themselves by taking rows out of one model matrix. As in R,
that matrix keeps the levels and knots of all the rows. But the *fill*, which is the value that `impute` puts in the
gaps of the training rows, must not depend on the held-out rows. So it is learnt again for each fold.

The methods give and take rows by their places among the rows of the frame.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, holding_warnings
from statclf.formulas.frame import Frame, ModelFrame, in_memory
from statclf.formulas.imputation import count_uses
from statclf.formulas.used_rows import take_rows_of
from statclf.inputs.accepted import FrameLike
from statclf.inputs.factors import as_text
from statclf.inputs.frames import as_data
from statclf.internal import internal_dataclass
from statclf.rlang.deparser import deparse
from statclf.rlang.evaluator import Evaluator, imputing_calls
from statclf.rlang.fills import FILL
from statclf.rlang.state import UnseenLevel
from statclf.rlang.tree import Expression, Invocation, children
from statclf.rlang.values import Value, missing, numbers, plain


@internal_dataclass(eq=False)
class Refills:
    """A frame in which `impute` has filled some gaps, with the data that it was made from."""

    frame: ModelFrame
    table: pd.DataFrame

    @classmethod
    def of(cls, frame: Frame, data: FrameLike | None) -> "Refills | None":
        """None if nothing was filled, so that the frame serves every fold as it is."""
        design = frame.design
        if not any(map(design.has_filled, design.imputing_calls)):
            return None
        return cls(in_memory(frame), as_data(data, "data", design.names))

    def without(self, held_out: np.ndarray) -> ModelFrame:
        """The frame of all the rows, with the fills of those that are not `held_out`, which is a mask or places."""
        frame = self.frame
        design = frame.design
        evaluator = self._evaluator_without(held_out)
        variables = design.terms.variables
        labels = [label for label in design.codings if self._imputes(variables[label])]
        offsets = [offset for offset in design.expressions[len(design.codings) :] if self._imputes(offset)]
        try:
            encoded = design.encode({label: self._value(variables[label], evaluator) for label in labels})
        except UnseenLevel as error:
            raise StatclfError(f"{error} It is the fold's own median. Write impute(factor(x)) for levels.") from None
        offset = frame.offset
        for each in offsets:
            before = self._value(each, Evaluator(self.table, design.memory))
            offset = offset - before + self._value(each, evaluator)
        return replace(frame, variables=frame.variables | encoded, offset=offset)

    def alike_when_left_out(self) -> list[np.ndarray]:
        """The rows in groups, such that leaving out any one row of a group gives the same fills.

        There are few groups, so leave-one-out need not make a frame for each row.
        """
        design = self.frame.design
        calls = design.imputing_calls
        if any(self._imputes(argument) for call in calls for argument in children(call)):
            return list(np.arange(len(self.frame))[:, None])  # One fill depends on another.
        effects = np.column_stack([self._effect_on_fill(call) for call in calls if design.has_filled(call)])
        return list(pd.DataFrame(effects).groupby(list(range(effects.shape[1]))).indices.values())

    def _effect_on_fill(self, call: Invocation) -> np.ndarray:
        """A code for each row, which is all that decides what the fill would be without that row.

        A median moves by the side on which the row lies. A commonest level can change only by losing one of its rows.
        """
        memory = self.frame.design.memory
        fill = self.frame.design.fill_of(call)
        [argument] = children(call)
        with holding_warnings():  # The fit has given them.
            values = take_rows_of(plain(Evaluator(self.table, memory).per_row(argument)), self.frame.positions)
        if isinstance(fill, str):
            return as_text(values) == fill
        return np.nan_to_num(np.sign(numbers(values) - fill), nan=2)

    def _evaluator_without(self, held_out: np.ndarray) -> Evaluator:
        """An evaluator that knows all that the fit has learnt except the fills, and learns those from the rest."""
        frame = self.frame
        memory = frame.design.memory.copy()
        for call in frame.design.imputing_calls:
            del memory.learnt[deparse(call), FILL]
        training = np.delete(np.arange(len(frame)), held_out)
        times_used = count_uses(frame.places[training], take_rows_of(frame.weights, training), len(self.table))
        return Evaluator(self.table, memory, times_used=times_used)

    def _imputes(self, expression: Expression) -> bool:
        return bool(imputing_calls([expression], self.frame.design.memory))

    def _value(self, variable: Expression, evaluator: Evaluator) -> Value:
        """A variable in the rows of the frame, none of which may be lost to another fill."""
        with holding_warnings():  # The fit has given them.
            value = take_rows_of(evaluator.per_row(variable), self.frame.positions)
        is_undefined = missing(value)
        if is_undefined.any():
            raise StatclfError(
                f"{deparse(variable)} is undefined in row {self.frame.labels[is_undefined.argmax()]} with the fold's "
                "own fill. Put impute around the whole term, as in impute(log(x - z))."
            )
        return value

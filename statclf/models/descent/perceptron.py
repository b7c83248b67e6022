"""`perceptron`: Rosenblatt's linear classifier of two classes, y = −1 and y = +1.

The learning rule is to visit the rows in order, and to add y·x to the coefficients whenever they misclassify a row x.
It is in numerics/glm/perceptron_rule.py. This file reads the data and makes the fit. It also chooses the coefficients
when no plane divides the classes, in which case the rule never settles.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statclf.errors import ConvergenceWarning, StatclfError, listing, one_of, warn
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    NewData,
    Subset,
    VectorLike,
)
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.fit import CLASSIFIER_TYPES, classified
from statclf.models.core.replay import keeps_call
from statclf.models.descent.linear_classifier import LinearClassifier, Plane, signed_rows, two_classes
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.printing.vectors import vector_text

if TYPE_CHECKING:
    from statclf.numerics.glm.perceptron_rule import PerceptronPasses

_SHOWN_PASSES = 20
_LARGEST_SAFE_VALUE = 1e140  # The coefficients are sums of rows, so with larger values a score could overflow.
_BATCH_CELLS = 200_000  # Candidates are scored in batches of about this many margins, which stay in the cache.


@keeps_call()
def perceptron(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    maxit: int = 1_000,
    *,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
) -> "PerceptronFit":
    """Visit the rows in order, adding y × x to the coefficients at each mistake, until a pass makes none.

    It takes a formula and data, or a matrix and classes as `perceptron(x, y)`.

    The response has two values, of which the second level is y = +1. Columns are used as given, and a row on the
    boundary counts as a mistake. `maxit` limits the passes. If none is free of mistakes, the fit has the coefficients
    that misclassified the fewest rows, as in Gallant's pocket algorithm.

    The fit has `mistakes` and `path`, with an entry for each pass. `predict` gives classes, or scores with
    `type="link"`.

    R: none; nearest is `e1071::svm` with `kernel = "linear"`, which also seeks a dividing plane.

    >>> fit = perceptron("Species == 'setosa' ~ Petal.Length + Sepal.Width", data("iris"))
    >>> rprint(fit.mistakes)
    [1] 2 2 1 0
    """
    from statclf.numerics.glm.perceptron_rule import perceptron_passes

    frame = frame_of_call("perceptron", formula, data, x, y, **frame_options(locals()))
    classes = two_classes(frame, "perceptron")
    codes = classes.codes_in(frame)
    signed = signed_rows(frame.columns().block().toarray(), codes)
    is_too_large = np.abs(signed).max(axis=0) > _LARGEST_SAFE_VALUE
    if is_too_large.any():
        names = np.array(frame.design.column_names)[is_too_large]
        raise StatclfError(f"The values of {listing(names)} are too large to square. Rescale them.")

    passes = perceptron_passes(signed, as_count(maxit, "maxit"))
    converged = not passes.mistakes[-1]
    if converged:
        coefficients = passes.final[-1].copy()
    else:
        coefficients = _pocket_coefficients(passes, signed, codes)
        warn(
            f"The perceptron did not converge in {len(passes.mistakes)} passes: no plane may divide the classes. "
            "The fit has the best coefficients that it met. If a plane does divide them, scale() the variables or "
            "raise maxit.",
            ConvergenceWarning,
        )
    estimate = Plane(count=len(frame), classes=classes, coefficients=coefficients)
    return PerceptronFit._of_path(frame, estimate, passes.final, mistakes=passes.mistakes, converged=converged)


def _pocket_coefficients(passes: "PerceptronPasses", signed: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The coefficients that misclassify the fewest rows, and of those the latest. A row of `signed` is y·x.

    To score the coefficients after every mistake would take time in the square of the rows. So each pass offers two
    candidates: those that lasted longest in it, and those with which it ended.
    """
    in_order = np.stack([passes.longest_lasting, passes.final], axis=1).reshape(-1, signed.shape[1])
    latest_first = in_order[::-1]
    # A score of zero predicts the first class. So its rows are right at a margin of zero, and the others only above it.
    least_right_margins = np.where(codes == 0, 0, np.finfo(float).smallest_subnormal)

    def count_errors(candidates: np.ndarray) -> np.ndarray:
        return np.count_nonzero(np.dot(candidates, signed.T) < least_right_margins, axis=1)

    batches = batches_of(latest_first, max(_BATCH_CELLS // len(signed), 1))
    errors = np.concatenate(list(in_waves(count_errors, batches)))
    return latest_first[errors.argmin()].copy()


@frozen_dataclass
class PerceptronFit(LinearClassifier):
    """The result of `perceptron`: `coefficients`, `converged`, and the `mistakes` and `path` of its `iter` passes."""

    mistakes: np.ndarray  # in each pass

    @property
    def iter(self) -> int:
        return len(self.mistakes)

    def predict(self, newdata: NewData | None = None, type: str = "class", *, unseen: str = "error") -> pd.Series:
        """Predict classes, or with `type="link"` the scores whose signs decide them. There are no probabilities."""
        type = one_of(type, "type", ("link", *CLASSIFIER_TYPES))
        if type == "link":
            return self._linear_scores(newdata, unseen)
        return classified(self, newdata, type, unseen=unseen)

    def __repr__(self) -> str:
        outcome = self._convergence_text(self.iter, "pass", "passes")
        shown = "each pass" if self.iter <= _SHOWN_PASSES else f"the last {_SHOWN_PASSES} passes"
        return self._printout(f"{outcome}\n\nMistakes in {shown}:\n{vector_text(self.mistakes[-_SHOWN_PASSES:])}")

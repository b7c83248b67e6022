"""Rosenblatt's perceptron."""

from dataclasses import dataclass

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
from statclf.models.core.any_frame import frame_of_call, frame_options
from statclf.models.core.fit import CLASSIFIER_TYPES, classified
from statclf.models.core.replay import keeps_call
from statclf.models.descent.linear_classifier import LinearClassifier, Plane, signed_rows, two_classes
from statclf.numerics.blocks.long_work import batches_of, in_waves
from statclf.numerics.glm.perceptron_rule import perceptron_passes
from statclf.printing.vectors import vector_text

_SHOWN_PASSES = 20

_BATCH_CELLS = 200_000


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
    frame = frame_of_call("perceptron", formula, data, x, y, **frame_options(locals()))
    classes = two_classes(frame, "perceptron")
    codes = classes.codes_in(frame)
    signed = signed_rows(frame.columns().block().toarray(), codes)
    if len(huge := np.array(frame.design.column_names)[np.abs(signed).max(axis=0) > 1e140]):
        raise StatclfError(f"The values of {listing(huge)} are too large to square. Rescale them.")
    path, steadiest, mistakes = perceptron_passes(signed, as_count(maxit, "maxit"))
    best = path[-1].copy()
    if mistakes[-1]:
        # To score every iterate would take time in the square of the rows, so each pass offers two.
        best = _fewest_errors(np.hstack([steadiest, path]).reshape(-1, len(best)), signed, codes)
        warn(
            f"The perceptron did not converge in {len(mistakes)} passes: no plane may divide the classes. "
            "The fit has the best coefficients that it met. If a plane does divide them, scale() the variables or "
            "raise maxit.",
            ConvergenceWarning,
        )
    estimate = Plane(count=len(frame), classes=classes, coefficients=best)
    return PerceptronFit._of_path(frame, estimate, path, mistakes=mistakes, converged=not mistakes[-1])


def _fewest_errors(candidates: np.ndarray, signed: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The latest of the coefficients that predict the most rows rightly. A score of zero predicts the first class."""
    # A row of the first class is right at a margin of zero, and one of the second only above it.
    least = np.where(codes == 0, 0, np.finfo(float).smallest_subnormal)

    def errors(some: np.ndarray) -> np.ndarray:
        return np.count_nonzero(np.dot(some, signed.T) < least, axis=1)

    counts = np.concatenate(list(in_waves(errors, batches_of(candidates[::-1], max(_BATCH_CELLS // len(signed), 1)))))
    return candidates[::-1][counts.argmin()].copy()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PerceptronFit(LinearClassifier):
    """The result of `perceptron`: `coefficients`, `converged`, and the `mistakes` and `path` of its `iter` passes."""

    mistakes: np.ndarray  # in each pass

    @property
    def iter(self) -> int:
        return len(self.mistakes)

    def predict(self, newdata: NewData | None = None, type: str = "class", *, unseen: str = "error") -> pd.Series:
        """Classes, or with `type="link"` the scores whose signs decide them. It has no probabilities."""
        type = one_of(type, "type", ("link", *CLASSIFIER_TYPES))
        return self._linear_scores(newdata, unseen) if type == "link" else classified(self, newdata, type, None, unseen)

    def __repr__(self) -> str:
        which = "each pass" if self.iter <= _SHOWN_PASSES else f"the last {_SHOWN_PASSES} passes"
        outcome = self._outcome(self.iter, "pass", "passes")
        return self._text(f"{outcome}\n\nMistakes in {which}:\n{vector_text(self.mistakes[-_SHOWN_PASSES:])}")

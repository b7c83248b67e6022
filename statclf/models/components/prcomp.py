"""Principal components analysis: the function `prcomp`, its result and its summary.

With the centred and perhaps scaled data decomposed as X = U D V', the columns of V are the components' directions, or
*loadings*. The *scores* X V are the rows' coordinates along them, and have the standard deviations D / √(n − 1).

The keywords of `r_function` describe R's version to the porter, which translates R scripts (rlang/records.py).
"""

import numpy as np
import pandas as pd
import scipy

from statclf.base.row_labels import are_automatic
from statclf.base.transforms import centre_and_spread
from statclf.errors import ArgumentError, StatclfError, listing
from statclf.formulas.frame import ModelFrame, model_frame
from statclf.formulas.matrix_frame import matrix_frame
from statclf.inputs.accepted import FrameLike, MatrixLike, NaAction, NewData, PerLabel, Subset
from statclf.inputs.matrices import dense
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.any_frame import frame_options
from statclf.models.core.classes import refuse_no_predictors, refuse_offset
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.levels import Estimate
from statclf.models.core.record import Record
from statclf.models.core.replay import keeps_call
from statclf.numerics.blocks.moments import is_constant
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.printing.numbers import r_round, report_digits
from statclf.printing.vectors import vector_text
from statclf.rlang.kinds import NAMED_MATRIX, NUMBERS, result
from statclf.rlang.records import Trait, r_function


@frozen_dataclass
class Rotation(Estimate):
    """What turns a row into its scores."""

    centre: np.ndarray
    spread: np.ndarray
    loadings: np.ndarray  # a column for each component

    def check_sizes(self, rows: ModelFrame) -> None:
        self.scores(rows)

    def scores(self, rows: ModelFrame) -> np.ndarray:
        return rows.of_predictors(lambda x: (x - self.centre) / self.spread @ self.loadings)


@frozen_dataclass
class PrcompSummary(Record):
    """`importance` has each component's standard deviation, its share of the variance, and the running total."""

    importance: pd.DataFrame
    _fit: "Prcomp"

    def __repr__(self) -> str:
        shown = self.importance.shape[1]
        total = len(self._fit.sdev)
        which = "components" if shown == total else f"first k={shown} (out of {total}) components"
        return f"Importance of {which}:\n{matrix_text(self.importance, report_digits())}"


@frozen_dataclass
class Prcomp(Fit):
    """`rotation` has the loadings, `sdev` the components' standard deviations and `x` the rows' scores.

    `center` and `scale` have what each column was shifted and divided by, or False.
    """

    sdev: np.ndarray
    center: pd.Series | bool
    scale: pd.Series | bool
    _estimate: Rotation

    @property
    def _names(self) -> list[str]:
        """The names of the components that were kept."""
        return [f"PC{number + 1}" for number in range(self._estimate.loadings.shape[1])]

    @property
    def rotation(self) -> pd.DataFrame:
        return pd.DataFrame(self._estimate.loadings, self._design.predictor_labels, self._names, copy=True)

    @property
    def x(self) -> pd.DataFrame:
        return self.predict()

    def predict(self, newdata: NewData | None = None, *, like_r: bool = False) -> pd.DataFrame:
        """The scores of new rows, or of the fit's, on each component.

        With `like_r` they are R's matrix, which takes no row names from a frame's own numbering.
        """
        estimate = self._estimate
        names = self._names
        scores = over_rows(self, newdata, lambda rows: rows.labelled(estimate.scores(rows), names))
        is_numbered = like_r and isinstance(newdata, pd.DataFrame) and are_automatic(newdata.index)
        scores = scores.reset_index(drop=True) if is_numbered else scores
        return marked_as_matrix(scores) if like_r else scores

    def summary(self) -> PrcompSummary:  # type: ignore[override]
        """How much of the variance each component holds."""
        shares = self.sdev**2 / np.sum(self.sdev**2)
        of_all = np.array([self.sdev, r_round(shares, 5), r_round(np.cumsum(shares), 5)])
        values = of_all[:, : len(self._names)]
        labels = ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"]
        return PrcompSummary(importance=pd.DataFrame(values, labels, self._names), _fit=self)

    def __repr__(self) -> str:
        rows, columns = self._estimate.loadings.shape
        return (
            f"Standard deviations (1, .., p={len(self.sdev)}):\n{vector_text(self.sdev)}\n\n"
            f"Rotation (n x k) = ({rows} x {columns}):\n{matrix_text(self.rotation)}"
        )


@in_r.register
def _components_in_r(fit: Prcomp) -> ListInR:
    """The fit as the list that it is in R, for ported scripts."""
    return ListInR(fit, "prcomp", "sdev rotation center scale x call", has={"call": fit._design.has_formula})


@in_r.register
def _summary_in_r(summary: PrcompSummary) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(summary, "summary.prcomp", "importance").after(_components_in_r(summary._fit))


@r_function(
    "stats::prcomp",
    returns=result("prcomp", sdev=NUMBERS, rotation=NAMED_MATRIX, x=NAMED_MATRIX),
    traits=Trait.NEEDS_ROWS,
    formals="x retx center scale.",
    dropped="retx",
    formula_formals="x data",
    among_columns="subset",
)
@keeps_call()
def prcomp(
    x: MatrixLike | None = None,
    data: FrameLike | None = None,
    *,
    center: bool | PerLabel = True,
    scale: bool | PerLabel = False,
    rank: int | None = None,
    formula: str | None = None,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
) -> Prcomp:
    """The principal components of a matrix, of an array of images, or of a formula such as `"~ a + b"` and its data.

    `center` and `scale` are as in `scale`, and `rank` is the most components to keep. A component's sign is arbitrary.
    The fit has `sdev`, `rotation` and `x`, and works with `summary`, `predict`, `plot` and `biplot`.

    >>> rprint(prcomp(data("USArrests"), scale=True).sdev, digits=4)
    [1] 1.5749 0.9949 0.5971 0.4164
    """
    if (x is None) == (formula is None) or (formula is None and data is not None):
        raise ArgumentError("prcomp needs either x, or a formula and data. It takes x, data, center, scale, rank.")
    if x is None:
        frame = model_frame(formula, data, needs_response=False, **frame_options(locals()))
        _check_formula(frame)
    else:
        frame = matrix_frame(x, None, **frame_options(locals()))
    values = dense(frame.features(), "x")
    labels = frame.design.predictor_labels
    centre, spread = centre_and_spread(pd.DataFrame(values, columns=labels, copy=False), center, scale)
    _refuse_constant_columns(labels, centre, spread, is_estimated=scale is True)

    _, singular_values, v_transposed = scipy.linalg.svd((values - centre) / spread, full_matrices=False)
    kept = len(singular_values) if rank is None else as_count(rank, "rank")
    loadings = np.ascontiguousarray(v_transposed[:kept].T)
    return Prcomp._of(
        frame,
        Rotation(count=len(frame), centre=centre, spread=spread, loadings=loadings),
        sdev=singular_values / np.sqrt(max(len(frame) - 1, 1)),
        center=False if center is False else pd.Series(centre, labels),
        scale=False if scale is False else pd.Series(spread, labels),
    )


def _check_formula(frame: ModelFrame) -> None:
    has_factor = any(coding.is_factor for coding in frame.design.codings.values())
    if frame.design.terms.response or has_factor:
        raise StatclfError('prcomp takes only numeric variables, and no response. Write the formula as "~ a + b".')
    refuse_offset(frame, "prcomp")
    refuse_no_predictors(frame)


def _refuse_constant_columns(labels: pd.Index, centre: np.ndarray, spread: np.ndarray, *, is_estimated: bool) -> None:
    """Refuse to divide by a spread that is zero or missing, or that was estimated and is only rounding error."""
    is_unusable = ~(np.abs(spread) > 0)
    if is_estimated:
        is_unusable |= is_constant(spread, centre)
    if is_unusable.any():
        raise StatclfError(f"{listing(labels[is_unusable])} is constant, so it cannot be scaled. Leave it out.")

"""Which way each linear discriminant of `lda` points.

A discriminant is a singular vector, so its sign is arbitrary and changes no prediction. LAPACK's choice can differ from
one machine to the next. `conventional_signs` makes it repeatable, and `signs_in_r` matches R's for `like_r=True`.

In both functions `scaling` has a column of coefficients for each discriminant, and the result has a factor of 1 or −1
for each column.
"""

import numpy as np

from statclf.formulas.frame import in_memory
from statclf.inputs.matrices import dense
from statclf.models.discriminant.grouped_rows import GroupedRows

_OFF_CENTRE = 1e-8  # A mean score below this share of the largest may owe its sign to rounding.


def conventional_signs(scaling: np.ndarray, mean_scores: np.ndarray) -> np.ndarray:
    """The signs that give the first group a negative mean score, or the next group if the first is at the centre.

    `mean_scores` is groups × discriminants. A single predictor gets a positive coefficient instead, as in R.
    """
    if len(scaling) == 1:
        return np.sign(scaling[0])
    sizes = np.abs(mean_scores)
    first_off_centre = (sizes > _OFF_CENTRE * sizes.max(axis=0)).argmax(axis=0)
    return -np.sign(mean_scores[first_off_centre, np.arange(scaling.shape[1])])


def signs_in_r(scaling: np.ndarray, rows: GroupedRows, prior: np.ndarray, divisor: int, tol: float) -> np.ndarray:
    """The signs that make each discriminant point as R's does. `divisor` is that of the pooled covariance.

    LAPACK's signs follow from the very matrices that it is given. So this repeats the two decompositions of Venables
    and Ripley (2002, section 12.1): of the standardised residuals within groups, and then of the sphered group means.
    """
    signs = np.ones(scaling.shape[1])
    if len(scaling) == 1:
        return signs
    frame = in_memory(rows.frame)
    means = rows.moments.means
    residuals = dense(frame.features(), "x")[:, rows.varying] - means[rows.classes.codes_in(frame)]
    column_sds = residuals.std(axis=0, ddof=1)
    _, axis_sds, axes = np.linalg.svd(residuals / column_sds / np.sqrt(divisor), full_matrices=False)
    is_kept = axis_sds > tol
    sphering = axes[is_kept].T / axis_sds[is_kept] / column_sds[:, None]
    sphered_means = np.sqrt(prior)[:, None] * (means - prior @ means) @ sphering
    _, _, directions = np.linalg.svd(sphered_means, full_matrices=False)
    scaling_in_r = sphering @ directions.T

    # Two discriminants point the same way if the scores that they give are positively correlated.
    n_shared = min(scaling.shape[1], scaling_in_r.shape[1])
    our_scores = residuals @ scaling[:, :n_shared]
    scores_in_r = residuals @ scaling_in_r[:, :n_shared]
    signs[:n_shared] = np.where((our_scores * scores_in_r).sum(axis=0) < 0, -1, 1)
    return signs

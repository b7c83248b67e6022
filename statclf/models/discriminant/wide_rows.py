"""A quicker route for `lda` when there are fewer rows than columns, as with the expression of thousands of genes.

With n rows and p columns, the usual route decomposes the p × p pooled scatter matrix, in time of order p³. But that
matrix is R'R, where R holds the n × p residuals of the rows from their group means. Working with R takes time of order
n²p and gives the same fit, and the scatter matrix is never formed.
"""

from dataclasses import dataclass

import numpy as np

from statclf.formulas.frame import Frame, ModelFrame, in_memory
from statclf.models.discriminant.grouped_rows import GroupedRows, checked_classes
from statclf.numerics.blocks.moments import LEAST_SAFE_EIGENVALUE, array_moments


def is_wide(frame: Frame) -> bool:
    """Whether this route applies: the rows are in memory, and are fewer than the columns."""
    return isinstance(frame, ModelFrame) and len(frame) < len(frame.design.predictor_names)


@dataclass(frozen=True, eq=False)
class WideRows(GroupedRows):
    """Grouped rows whose moments have only the diagonal of the pooled scatter. The residuals stand in for the rest."""

    residuals: np.ndarray  # rows × varying columns

    def scatter_root(self, group: int | None = None) -> np.ndarray:
        return self.residuals


def wide_rows(frame: Frame) -> WideRows:
    """Find the groups, the means and the residuals of a wide model frame."""
    classes = checked_classes("lda", frame, pooled=True)
    frame = in_memory(frame)
    codes = classes.codes_in(frame)
    features = frame.features()
    x = features if isinstance(features, np.ndarray) else features.toarray()
    with np.errstate(all="ignore"):  # `of_moments` reports any overflow by the column's name.
        moments = array_moments(x, codes, len(classes.groups), pooled=True, diagonal=True)
    rows = GroupedRows.of_moments(frame, classes, moments)
    if len(rows.varying) < x.shape[1]:
        x = x[:, rows.varying]
    return WideRows(**vars(rows), residuals=rows.moments.residuals(x, codes))


def wide_principal_axes(residuals: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The non-zero singular values of wide residuals R, largest first, and their right singular vectors as rows.

    If R = UDV', then the small matrix RR' is UD²U', and V' = D⁻¹U'R. That is several times quicker than a singular
    value decomposition, but it squares the condition number. So the result is None, and the caller must decompose R
    itself, if the rows are close to linearly dependent.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(residuals @ residuals.T)
    # The residuals of each group add to zero, so that many of the eigenvalues are zero whatever the data.
    rank = len(residuals) - n_groups
    eigenvalues = eigenvalues[::-1][:rank]
    eigenvectors = eigenvectors[:, ::-1][:, :rank]
    if eigenvalues[-1] <= LEAST_SAFE_EIGENVALUE * eigenvalues[0]:
        return None
    singular_values = np.sqrt(eigenvalues)
    return singular_values, (eigenvectors / singular_values).T @ residuals

"""A quicker route for `lda` when there are fewer rows than columns, as with the expression of thousands of genes.

With n rows and p columns, the usual route decomposes the p × p pooled scatter matrix, in time of order p³. But that
matrix is R'R, where R holds the n × p residuals of the rows from their group means. Working with R takes time of order
n²p and gives the same fit, and the scatter matrix is never formed.
"""

import numpy as np

from statclf.formulas.frame import Frame, ModelFrame, in_memory
from statclf.internal import internal_dataclass
from statclf.models.discriminant.grouped_rows import GroupedRows, checked_classes
from statclf.numerics.blocks.moments import LEAST_SAFE_EIGENVALUE, Moments


def is_wide(frame: Frame) -> bool:
    """Whether this route applies: the rows are in memory, and are fewer than the columns."""
    return isinstance(frame, ModelFrame) and len(frame) < len(frame.design.predictor_names)


@internal_dataclass(eq=False)
class WideRows(GroupedRows):
    """Grouped rows whose moments have only the diagonal of the pooled scatter. The residuals stand in for the rest."""

    residuals: np.ndarray  # rows × varying columns, with the rows in order of their groups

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
        moments, residuals = _moments_and_residuals(x, codes)
    rows = GroupedRows.of_moments(frame, classes, moments)
    if len(rows.varying) < x.shape[1]:
        residuals = residuals[:, rows.varying]
    return WideRows(**vars(rows), residuals=residuals)


def _moments_and_residuals(x: np.ndarray, codes: np.ndarray) -> tuple[Moments, np.ndarray]:
    """Sort a copy of the rows by group, and centre each group in place. `codes` has the group of each row."""
    counts = np.bincount(codes)
    residuals = x[np.argsort(codes, kind="stable")]
    anchors = np.empty((len(counts), x.shape[1]))
    shifts = np.empty_like(anchors)
    for group, members in enumerate(np.split(residuals, np.cumsum(counts)[:-1])):
        # As `Moments` explains, a mean is one of the group's rows plus a shift, so that large values keep their digits.
        anchors[group] = members[0]
        members -= anchors[group]
        shifts[group] = members.mean(axis=0)
        members -= shifts[group]
    pooled_diagonal = np.einsum("ij,ij->j", residuals, residuals)
    return Moments(counts.astype(float), anchors, shifts, pooled_diagonal[None]), residuals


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

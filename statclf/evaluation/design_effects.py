"""Allow for groups of rows, such as the visits of one patient, in intervals and tests that assume independent rows.

The *design effect* of a sum is its variance when only the groups are independent, divided by the variance that
independent rows would give. It is estimated from the sums of each group's residuals, and is taken to be at least 1, so
that groups never narrow an interval. `groups` always has the number of each row's group.
"""

import numpy as np
import scipy


def effective_rows(is_event: np.ndarray, groups: np.ndarray) -> float:
    """The number of independent rows that would estimate the share of events as well as these do.

    It goes into a binomial 95% interval in place of the number of rows (Korn and Graubard 1998).
    """
    rows = len(groups)
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        return 1.0
    share = is_event.mean()
    if share in (0, 1):
        # Rows that are all alike cannot show how much they depend on each other, so assume that they do wholly.
        return float(rows**2 / (sizes @ sizes))
    sums = np.bincount(group_of_row, is_event - share)
    variance_of_count = len(sizes) / (len(sizes) - 1) * (sums @ sums)
    effect = variance_of_count / (rows * share * (1 - share))
    # A variance from few groups is itself uncertain, which widens the interval as t is wider than z.
    for_few_groups = (scipy.special.stdtrit(len(sizes) - 1, 0.975) / scipy.special.stdtrit(rows - 1, 0.975)) ** 2
    return float(rows / max(effect * for_few_groups, 1))


def corrected_chi_squared(
    statistic: float, df: float, residuals: np.ndarray, cells: np.ndarray, groups: np.ndarray
) -> tuple[float, float]:
    """A chi-squared statistic and its degrees of freedom, after Rao and Scott's second-order correction (1981).

    The statistic must have a term for each cell, which is the square of the standardised sum of the `residuals` in that
    cell. `cells` has the number of each row's cell. The correction divides by the cells' mean design effect, and takes
    away degrees of freedom where groups make the cells' sums correlated.
    """
    counts = residuals != 0
    if not counts.any():
        return statistic, df
    residuals = residuals[counts]
    cell_numbers, cells = np.unique(cells[counts], return_inverse=True)
    standardised = residuals / np.sqrt(np.bincount(cells, residuals**2))[cells]
    sums = scipy.sparse.csr_array((standardised, (groups[counts], cells)))  # a row for each group, a column a cell
    effects = sums.T @ sums  # For independent rows, this is the identity matrix.
    total = effects.trace()
    if not total:
        return statistic, df
    share_kept = total**2 / (len(cell_numbers) * effects.power(2).sum())
    mean_effect = max(total / len(cell_numbers), 1)
    return float(statistic / mean_effect * share_kept), float(df * share_kept)

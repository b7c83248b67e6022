"""Levels that are more likely faults of a file than groups."""

from collections.abc import Sequence

import numpy as np


def warn_of_suspect_levels(name: str, labels: Sequence[str], counts: np.ndarray, *, is_column: bool) -> None:
    """`counts` has the rows of each label. A variable that is no plain column was made a factor on purpose."""

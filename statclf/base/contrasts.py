"""How a factor would be coded in a model."""

from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.formulas.contrasts import contrast_for
from statclf.inputs.factors import as_factor, has_polynomial_contrasts, labels_of
from statclf.inputs.vectors import as_vector, kind_of
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.records import Trait, r_function
from statclf.rlang.values import MAX_COLUMNS


@r_function("stats::contrasts", traits=Trait.IGNORES_NAMES)
def contrasts(x: Any) -> pd.DataFrame:
    """A factor's default coding, a row a level: dummies against the first level, or polynomials if it is ordered.

    A column carries no coding of its own. For R's `contrasts(d$g) <- contr.sum(3)`, give the fit
    `contrasts={"g": "contr.sum"}`.

    >>> rprint(contrasts(data("Smarket").Direction))
         Up
    Down  0
    Up    1
    """
    kind = kind_of(as_vector(x, "x"))
    if kind == "numeric":
        raise StatclfError("Contrasts apply only to factors, and x is numeric. Use factor(x).")
    factor = as_factor(x, "x")
    labels = ["FALSE", "TRUE"] if kind == "logical" else labels_of(factor.categories)
    if not 2 <= len(labels) <= MAX_COLUMNS:
        raise StatclfError(f"Contrasts need from 2 to {MAX_COLUMNS:,} levels, and x has {len(labels):,}.")
    contrast = contrast_for(labels, has_polynomial_contrasts(factor.dtype))
    matrix = np.column_stack([contrast.column(index) for index in range(len(contrast.names))])
    return marked_as_matrix(pd.DataFrame(matrix, labels, list(contrast.names)))

"""How a factor would be coded in a model."""

import numpy as np
import pandas as pd

from statclf.base.values import RValue, cells_of, make_matrix
from statclf.errors import StatclfError
from statclf.formulas.contrasts import Contrast, contrast_for
from statclf.inputs.accepted import VectorLike
from statclf.inputs.factors import as_factor, has_polynomial_contrasts, labels_of
from statclf.inputs.vectors import as_count, as_vector, kind_of
from statclf.printing.matrices import marked_as_matrix
from statclf.rlang.kinds import NAMED_MATRIX
from statclf.rlang.records import Trait, r_function
from statclf.rlang.values import MAX_COLUMNS


@r_function("stats::contrasts", traits=Trait.IGNORES_NAMES)
def contrasts(x: VectorLike) -> pd.DataFrame:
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
    return marked_as_matrix(pd.DataFrame(_columns(contrast), labels, list(contrast.names)))


def _columns(contrast: Contrast) -> np.ndarray:
    return np.column_stack([contrast.column(index) for index in range(len(contrast.names))])


def _levels(n: object) -> list[str]:
    """The levels that are given, or for a number as many numerals."""
    given = cells_of(n, "n")
    count = as_count(n if len(given) == 1 else len(given), "The number of levels", 2, MAX_COLUMNS)
    return [str(level + 1) for level in range(count)] if len(given) == 1 else given.texts().tolist()


@r_function("stats::contr.treatment", returns=NAMED_MATRIX)
def contr_treatment(n: object, base: float = 1) -> RValue:
    """A dummy for each of `n` levels, or of these levels, but for the one in place `base`."""
    levels = _levels(n)
    contrast = contrast_for(levels, False, "contr.treatment", as_count(base, "base"))
    return make_matrix(_columns(contrast), pd.Index(levels), pd.Index(contrast.names))


@r_function("stats::contr.sum", returns=NAMED_MATRIX)
def contr_sum(n: object) -> RValue:
    """The coding of `n` levels, or of these levels, whose effects add up to zero."""
    return make_matrix(_columns(contrast_for(_levels(n), False, "contr.sum")), pd.Index(_levels(n)))


@r_function("stats::contr.helmert", returns=NAMED_MATRIX)
def contr_helmert(n: object) -> RValue:
    """The coding that compares each of `n` levels, or of these levels, with those before it."""
    return make_matrix(_columns(contrast_for(_levels(n), False, "contr.helmert")), pd.Index(_levels(n)))

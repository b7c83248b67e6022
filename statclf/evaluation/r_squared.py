"""The public `R2`. Two of R's packages have a function of this name, so its first argument says which is meant."""

from collections.abc import Callable
from typing import overload

from statclf.arguments import public_function
from statclf.base.values import RMatrix
from statclf.evaluation import numeric_scores
from statclf.inputs.accepted import MatrixLike, NewData, VectorLike
from statclf.models.components import validation
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.components.validation import ValidationCurves
from statclf.models.core.record import Record
from statclf.rlang.records import r_function


@overload
def R2(
    object: ComponentRegression,
    estimate: str | VectorLike | None = None,
    newdata: NewData | None = None,
    ncomp: VectorLike | float | None = None,
    *,
    intercept: bool = True,
) -> ValidationCurves: ...
@overload
def R2(pred: MatrixLike | float, obs: MatrixLike, formula: str = "corr", na_rm: bool = False) -> float: ...
@overload
def R2(
    pred: MatrixLike | float, obs: MatrixLike, formula: str = "corr", na_rm: bool = False, *, like_r: bool
) -> float | RMatrix: ...
@r_function("pls::R2", "caret::R2")
def R2(*args: object, **kwargs: object) -> ValidationCurves | float | RMatrix:
    """The share of variance that is explained, by a `pcr` or `plsr` fit or by predictions.

    `R2(object, estimate, newdata, ncomp, intercept=True)` takes a fit, with the arguments of `MSEP`.

    `R2(pred, obs, formula="corr", na_rm=False)` is the squared correlation of predictions with the observed values.
    That forgives any bias, whereas `formula="traditional"` is 1 − RSS / TSS. With `like_r`, predictions in a matrix
    give a matrix of one cell.

    R: `pls::R2` and `caret::R2`.

    >>> R2(pcr("mpg ~ disp + hp", data=data("mtcars"), validation="LOO"))
    (Intercept)      1 comps      2 comps
       -0.06556      0.70738      0.69454
    >>> rprint(R2([2, 3, 5], [1, 3, 4], formula="traditional"))
    [1] 0.5714286
    """
    is_of_fit = isinstance(args[0], Record) if args else "object" in kwargs
    version: Callable[..., ValidationCurves | float | RMatrix] = validation.R2 if is_of_fit else numeric_scores.R2
    return public_function(version)(*args, **kwargs)

"""The arguments that `lda` and `qda` share, with their checks."""

from typing import TypedDict

from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import Contrasts, Env, FrameLike, Functions, NaAction, Subset
from statclf.inputs.vectors import as_number


class DiscriminantOptions(TypedDict, total=False):
    """The keyword-only arguments of `lda` and `qda`, listed once for all of their overloads."""

    formula: str | None
    data: FrameLike | None
    contrasts: Contrasts | None
    functions: Functions | None
    env: Env | None
    subset: Subset | None
    na_action: NaAction | None
    shrinkage: float | str
    like_r: bool


def is_unbiased_method(method: object) -> bool:
    """Whether `method` asks for unbiased covariances ("moment"), and not for those of maximum likelihood ("mle")."""
    return one_of(method, "method", ("moment", "mle")) == "moment"


def as_shrinkage(given: float | str, *, leaves_one_out: bool) -> float | str:
    """Check `shrinkage`, which is a number from 0 to 1 or "auto". The formulas for `CV=True` do not allow for any."""
    if isinstance(given, str) and given != "auto":
        raise StatclfError(f'shrinkage must be a number from 0 to 1, or "auto", not {given!r}.')
    shrinkage = given if isinstance(given, str) else as_number(given, "shrinkage", 0, 1)
    if shrinkage and leaves_one_out:
        raise StatclfError('CV=True takes no shrinkage. Use cross_validate(fit, K="loo").')
    return shrinkage

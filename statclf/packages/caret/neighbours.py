"""caret's `knn3` and `knnreg`, which are `knn_model` with caret's printouts and its way of predicting."""

from typing import cast

from statclf.errors import StatclfError
from statclf.inputs.accepted import Env, FrameLike, Functions, MatrixLike, NaAction, Subset, VectorLike
from statclf.models.core.interface import level_of
from statclf.models.core.levels import GivesMeans
from statclf.models.core.replay import keeps_call
from statclf.models.neighbours.knn3 import Knn3, Knnreg, as_caret_knn
from statclf.models.neighbours.knn_model import knn_model
from statclf.rlang.kinds import FACTOR, UNKNOWN, Kind, result
from statclf.rlang.records import Trait, r_function, r_method
from statclf.rlang.results import Given


@r_function(
    "caret::knn3",
    returns=result("knn3"),
    traits=Trait.NEEDS_ROWS,
    formals="x y k",
    formula_formals="formula data subset na.action k",
    among_columns="subset",
)
@keeps_call()
def knn3(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    k: float = 5,
    *,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
) -> Knn3:
    """A `knn_model` of classes whose `predict` gives the shares of the votes, unless it is asked for `type="class"`.

    >>> iris = data("iris")
    >>> rprint(predict(knn3("Species ~ .", iris, k=5), iris.iloc[[70]]))
       setosa versicolor virginica
    71      0        0.4       0.6
    """
    fit = as_caret_knn(knn_model(**locals()))
    if level_of(fit, GivesMeans, "knn3").classes is None:
        raise StatclfError("knn3 predicts classes, but the response is numeric. Put it in factor(), or use knnreg.")
    return cast("Knn3", fit)


@r_function(
    "caret::knnreg",
    returns=result("knnreg"),
    traits=Trait.NEEDS_ROWS,
    formals="x y k",
    formula_formals="formula data subset na.action k",
    among_columns="subset",
)
@keeps_call()
def knnreg(
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    k: float = 5,
    *,
    subset: Subset | None = None,
    na_action: NaAction | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
) -> Knnreg:
    """A `knn_model` of numbers, which predicts the mean response of the `k` nearest rows.

    >>> rprint(predict(knnreg("dist ~ speed", data("cars"), k=5), {"speed": [10, 15]}))
    [1] 22.16667 41.55556
    """
    fit = as_caret_knn(knn_model(**locals()))
    if level_of(fit, GivesMeans, "knnreg").classes is not None:
        raise StatclfError("knnreg predicts a number, but the response has classes. Use knn3.")
    return cast("Knnreg", fit)


def _kind_of_votes(given: Given) -> Kind:
    return FACTOR if "type" in given and given["type"].value == "class" else UNKNOWN


r_method("predict", "knn3", returns=_kind_of_votes, formals="object newdata type", r_defaults={"like_r": True})
r_method("predict", "knnreg", returns=Kind("vector"), formals="object newdata", r_defaults={"like_r": True})

"""e1071's shorthands for `tune`, each for one model. The values to try are arguments of their own, and not `ranges`.

A function `best_…` gives only the chosen model.
"""

# ruff: noqa: E741  (R calls one argument `l`.)

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, UnsupportedError
from statclf.inputs.accepted import FrameLike, MatrixLike, NaAction, VectorLike
from statclf.inputs.class_labels import as_classes
from statclf.inputs.labels import check_same_order
from statclf.models.core.fit import Fit
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.forests.random_forest import randomForest
from statclf.models.neighbours.knn_model import KnnClassifier, knn_model
from statclf.models.svm.svm import svm
from statclf.models.svm.svm_classifier import SvmClassifier
from statclf.models.svm.svm_fit import SvmRegression
from statclf.models.trees.rpart import rpart
from statclf.models.trees.rpart_fit import Rpart
from statclf.rlang.records import Trait, r_function
from statclf.selection.function_call import FunctionCall
from statclf.selection.function_tuning import tuned_function
from statclf.selection.tune_control import TuneControl
from statclf.selection.tuning import tune
from statclf.selection.tuning_request import Request
from statclf.selection.tuning_result import FunctionTuning

ToTry: TypeAlias = float | VectorLike | None
Machine: TypeAlias = SvmClassifier | SvmRegression
ClassWeights: TypeAlias = str | Mapping[str, float] | pd.Series

_OF_RPART_CONTROL = (
    *("minsplit", "minbucket", "cp", "maxcompete", "maxsurrogate"),
    *("usesurrogate", "xval", "surrogatestyle", "maxdepth"),
)


@r_function("e1071::tune.svm", traits=Trait.DRAWS)
def tune_svm(
    x: str | MatrixLike,
    y: VectorLike | FrameLike | None = None,
    data: FrameLike | None = None,
    degree: ToTry = None,
    gamma: ToTry = None,
    coef0: ToTry = None,
    cost: ToTry = None,
    nu: ToTry = None,
    class_weights: ClassWeights | list[ClassWeights] | None = None,
    epsilon: ToTry = None,
    **arguments: object,
) -> FunctionTuning[Machine]:
    """`tune` for `svm`, with the values to try for each of these arguments. Further keywords go to `tune`.

    >>> set_seed(1)
    >>> rprint(tune_svm("Species ~ .", data=data("iris"), cost=[1, 2]).best_parameters)
      cost
    2    2
    """
    if isinstance(class_weights, pd.Series):  # Its values belong together, one for each class.
        class_weights = [class_weights]
    ranges = {"degree": degree, "gamma": gamma, "coef0": coef0, "cost": cost, "nu": nu}
    ranges_of_all = ranges | {"class.weights": class_weights, "epsilon": epsilon}
    return _tuned(svm, "svm", (x, y), ranges_of_all, arguments | {"data": data})


@r_function("e1071::tune.knn", traits=Trait.DRAWS)
def tune_knn(
    x: MatrixLike, y: VectorLike, k: ToTry = None, l: ToTry = None, **arguments: object
) -> FunctionTuning[KnnClassifier]:
    """`tune` for `knn`, with the values of `k` to try. Further keywords go to `tune`, and the model is a `knn_model`.

    `l` must be 0, since a row that is left without a class could not be scored.

    >>> iris = data("iris")
    >>> set_seed(1)
    >>> rprint(tune_knn(iris.iloc[:, :4], iris.Species, k=[1, 2, 3]).best_performance)
    [1] 0.04
    """
    if l is not None and np.any(np.asarray(l) != 0):
        raise UnsupportedError("tune_knn takes no l but 0: rows that get no class would make a poor choice look good.")
    check_same_order({"x": x, "y": y})
    fixed = {"k": 1} if k is None else {}
    return _tuned(knn_model, "knn.wrapper", (x, as_classes(y, "y")), {"k": k}, arguments | fixed)


@r_function("e1071::tune.rpart", traits=Trait.DRAWS)
def tune_rpart(
    formula: str,
    data: FrameLike | None = None,
    na_action: NaAction | None = "omit",
    minsplit: ToTry = None,
    minbucket: ToTry = None,
    cp: ToTry = None,
    maxcompete: ToTry = None,
    maxsurrogate: ToTry = None,
    usesurrogate: ToTry = None,
    xval: ToTry = None,
    surrogatestyle: ToTry = None,
    maxdepth: ToTry = None,
    predict_func: Callable[..., object] | None = None,
    **arguments: object,
) -> FunctionTuning[Rpart]:
    """`tune` for `rpart`, with the values to try for each argument of `rpart_control`. Further keywords go to `tune`.

    >>> set_seed(1)
    >>> rprint(tune_rpart("Species ~ .", data("iris"), cp=[0.45, 0.1]).best_parameters)
       cp
    2 0.1
    """
    given = locals()
    ranges = {name: given[name] for name in _OF_RPART_CONTROL}
    others = {"data": data, "predict_func": predict_func, "na_action": na_action}
    return _tuned(rpart, "rpart.wrapper", (formula,), ranges, arguments | others)


@r_function("e1071::tune.randomForest", traits=Trait.DRAWS)
def tune_randomForest(
    x: str | MatrixLike,
    y: VectorLike | FrameLike | None = None,
    data: FrameLike | None = None,
    nodesize: ToTry = None,
    mtry: ToTry = None,
    ntree: ToTry = None,
    **arguments: object,
) -> FunctionTuning[RandomForest]:
    """`tune` for `randomForest`, with the values to try for each of these arguments. Further keywords go to `tune`.

    >>> tuned = tune_randomForest("Species ~ .", data=data("iris"), mtry=[1, 2], ntree=5, K=2)
    >>> list(tuned.performances)
    ['mtry', 'ntree', 'error', 'dispersion']
    """
    ranges = {"nodesize": nodesize, "mtry": mtry, "ntree": ntree}
    return _tuned(randomForest, "randomForest", (x, y), ranges, arguments | {"data": data})


def _tuned(
    function: object, name: str, rows: tuple[object, ...], ranges: Mapping[str, object], arguments: dict[str, Any]
) -> FunctionTuning[Any]:
    """Tune a function that R's printout calls `name`. An argument that is None counts as not given."""
    arguments = {key: value for key, value in arguments.items() if value is not None}
    if "ranges" in arguments:
        raise ArgumentError("ranges is an argument of tune() itself. Here, give each parameter's values by its name.")
    request = Request(**{each.name: arguments.pop(each.name) for each in fields(Request) if each.name in arguments})
    control = arguments.pop("tunecontrol", None)
    predict_func = arguments.pop("predict_func", None)
    call = FunctionCall.of(function, tuple(each for each in rows if each is not None), arguments)
    call = replace(call, name=name, wrapper=name.removesuffix(".wrapper"))
    given_ranges = {key: values for key, values in ranges.items() if values is not None}
    return tuned_function(call, request, given_ranges, control, predict_func)


@r_function("e1071::best.tune", traits=Trait.DRAWS)
def best_tune(*args: object, **arguments: object) -> Fit:
    """The model that `tune` chooses for a fitting function, with the same arguments.

    >>> best_tune(knn_model, "mpg ~ wt", data=data("mtcars"), ranges={"k": [3, 25]}).k
    3
    """
    return tune(*args, **arguments).fit  # type: ignore[call-overload]


@r_function("e1071::best.svm", traits=Trait.DRAWS)
def best_svm(x: str | MatrixLike, tunecontrol: TuneControl | None = None, **arguments: object) -> Machine:
    """The model that `tune_svm` chooses.

    >>> rprint(best_svm("Species ~ .", data=data("iris"), cost=[0.001, 1]).cost)
    [1] 1
    """
    return tune_svm(x, tunecontrol=tunecontrol, **arguments).fit  # type: ignore[arg-type]


@r_function("e1071::best.rpart", traits=Trait.DRAWS)
def best_rpart(formula: str, tunecontrol: TuneControl | None = None, **arguments: object) -> Rpart:
    """The model that `tune_rpart` chooses.

    >>> len(best_rpart("Species ~ .", data=data("iris"), cp=[0.45, 0.1]).frame)
    5
    """
    return tune_rpart(formula, tunecontrol=tunecontrol, **arguments).fit  # type: ignore[arg-type]


@r_function("e1071::best.randomForest", traits=Trait.DRAWS)
def best_randomForest(x: str | MatrixLike, tunecontrol: TuneControl | None = None, **arguments: object) -> RandomForest:
    """The model that `tune_randomForest` chooses.

    >>> best_randomForest("Species ~ .", data=data("iris"), mtry=[1, 2], ntree=5, K=2).ntree
    5
    """
    return tune_randomForest(x, tunecontrol=tunecontrol, **arguments).fit  # type: ignore[arg-type]

"""`sklearn_model`, which makes a fit like any other of a classifier or regressor of scikit-learn.

The work is in the files beside this one, which are loaded by the first call: estimator_call.py keeps the arguments,
estimator_fitting.py fits, and estimator_fit.py predicts.
"""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from statclf.arguments import bound_arguments, public_function
from statclf.inputs.accepted import (
    Contrasts,
    Env,
    FrameLike,
    Functions,
    MatrixLike,
    NaAction,
    PerRow,
    Subset,
    VectorLike,
)
from statclf.models.core.any_frame import frame_options

if TYPE_CHECKING:
    from statclf.models.engines.estimator_fit import Estimator, SklearnClassifier, SklearnRegression

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _keeps_call_of_estimator(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """As `keeps_call`, for a call whose further arguments are the parameters of an estimator."""

    @public_function
    @functools.wraps(function)
    def recorded(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        from statclf.models.engines.estimator_call import EstimatorReplay

        signature = inspect.signature(function)
        bound_arguments(function.__name__, signature, args, kwargs)
        given = dict(zip(signature.parameters, args, strict=False)) | kwargs
        return EstimatorReplay.of(recorded, given).run_for_user()

    return recorded


@_keeps_call_of_estimator
def sklearn_model(
    estimator: "Estimator",
    formula: str | MatrixLike | None = None,
    data: FrameLike | VectorLike | None = None,
    *,
    subset: Subset | None = None,
    weights: PerRow | None = None,
    na_action: NaAction | None = None,
    contrasts: Contrasts | None = None,
    functions: Functions | None = None,
    env: Env | None = None,
    x: MatrixLike | None = None,
    y: VectorLike | None = None,
    **parameters: object,
) -> "SklearnClassifier | SklearnRegression":
    """Make a fit of any classifier or regressor of scikit-learn, which may be a pipeline or another library's.

    It takes a formula and data, or a matrix and a response as `sklearn_model(estimator, x, y)`. A clone of `estimator`
    is fitted to the model matrix without its intercept, and is the fit's field `estimator`. Any `random_state` in it
    that is None is drawn from statclf's stream, so `set_seed` repeats the fit.

    Further arguments set the estimator's parameters, here and in `update` and `tune`. Write `step__name` in a pipeline,
    and `estimator__name` for a name that `sklearn_model` uses itself. `weights` become the `sample_weight` of the
    model, which in a pipeline is the last step. With `na_action="na.pass"`, the estimator gets missing predictors.

    R: none; nearest is `caret::train`.

    >>> from sklearn.linear_model import Ridge
    >>> fit = sklearn_model(Ridge(), "mpg ~ wt + factor(cyl)", data("mtcars"), alpha=2)
    >>> rprint(predict(fit, {"wt": [2, 4], "cyl": [4, 8]}))
    [1] 26.75951 15.58892
    """
    options = frame_options(locals())
    from statclf.models.engines.estimator_fitting import fit_estimator

    return fit_estimator(estimator, parameters, (formula, data, x, y), **options)

"""R's generic `plot`. It calls the result's method of that name, so the two spellings are one implementation."""

import inspect
from collections.abc import Callable
from typing import Any

from statclf.arguments import checks_arguments, matched
from statclf.errors import StatclfError
from statclf.evaluation.cross_validation import Comparison, CrossValidation
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.evaluation.roc import Roc
from statclf.models.core.fit import Fit
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.discriminant import LeaveOneOut
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.regression import Regression
from statclf.plots.curves import plot_comparison, plot_descent, plot_folds, plot_passes, plot_selection, plot_subsets
from statclf.plots.diagnostics import plot_diagnostics
from statclf.plots.groups import plot_lda, plot_mixture
from statclf.plots.paths import plot_cv_glmnet, plot_path
from statclf.plots.roc import plot_roc
from statclf.selection.cross_validated import FeatureSelection
from statclf.selection.subsets_fit import SubsetsFit

_METHODS: dict[type, Callable[..., Any]] = {
    Regression: plot_diagnostics,
    Lda: plot_lda,
    GaussianMixture: plot_mixture,
    GlmnetFit: plot_path,
    CvGlmnetFit: plot_cv_glmnet,
    CrossValidation: plot_folds,
    Comparison: plot_comparison,
    SubsetsFit: plot_subsets,
    FeatureSelection: plot_selection,
    Roc: plot_roc,
    LogisticDescentFit: plot_descent,
    PerceptronFit: plot_passes,
}


@checks_arguments
def plot(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Draw a result on `ax=` or on a new figure, and return the Axes, or the Figure if there are several panels.

    It gives the diagnostics of `lm` and `glm`, the discriminants of `lda`, the components of `gaussian_mixture`, the
    paths of `glmnet`, the error curves of `cv_glmnet`, `cross_validate`, `regsubsets` and `select_features`, the curve
    of `roc`, and the progress of `logistic_gd` and `perceptron`. The manual's page on plots lists the arguments for
    each kind of result.

    R: `base::plot`.

    >>> plot(lm("mpg ~ horsepower", data=data("Auto")), which=1).get_title()
    'Residuals vs Fitted'
    """
    for kind, draw in _METHODS.items():
        if isinstance(x, kind):
            method = draw.__get__(x)
            matched("plot", inspect.signature(method), args, kwargs)
            return method(*args, **kwargs)
    raise StatclfError(f"plot() does not apply to {_refusal(x)}")


def _refusal(x: Any) -> str:
    if isinstance(x, LeaveOneOut):
        return "a fit with CV=True, which holds only predictions. Fit without it."
    if isinstance(x, Fit):
        return f"the result of {x.call.function.__name__}(). Use plot_boundary() or plot_effect()."
    return f"a {type(x).__name__}. It draws fits and their scores. For a frame use pairs(), and for vectors matplotlib."

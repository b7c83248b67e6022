"""R's generic `plot`. It calls the result's method of that name, so the two spellings are one implementation."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from statclf.arguments import bound_arguments
from statclf.base.values import is_data
from statclf.errors import StatclfError
from statclf.models.core.fit import Fit
from statclf.models.core.interface import has_level, implementation
from statclf.models.core.levels import Predicts
from statclf.plots.devices import current_axes, library
from statclf.plots.graphics.panel import PEN_ARGUMENTS, RESTYLING_ARGUMENTS, Panel
from statclf.plots.graphics.tolerance import is_like_r, like_r_if_recycled, r_picture
from statclf.printing.printout import Printout
from statclf.rlang.kinds import NO_VALUE
from statclf.rlang.records import Defaults, Trait
from statclf.rlang.results import Given

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from statclf.models.discriminant.gaussian_mixture import GaussianMixture
    from statclf.models.discriminant.lda import Lda
    from statclf.models.penalised.glmnet_fit import GlmnetFit
    from statclf.models.regression.regression import RegressionFit

# R's methods take these, where ours have a look of their own.
_STYLES = (*PEN_ARGUMENTS, "type", "log", "add")
_NOT_FOR_PAIRS = ("xlab", "ylab", "sub", "las", "bty", "axes", "asp", "xaxt", "yaxt", "cex_lab", "cex_axis")


def _like_r_if_styled(given: Given) -> Defaults:
    """Of anything but plain vectors and formulas, a port needs `like_r` for any style."""
    x = given.first
    is_plain = x.is_vector or x.is_matrix or x.r_class == "formula"
    is_needed = x.shape == "function" or not (is_plain or given.keys().isdisjoint((*_STYLES, *_NOT_FOR_PAIRS)))
    return {"like_r": True} if is_needed else like_r_if_recycled(given)


@overload
def plot(x: "RegressionFit") -> "Figure": ...
@overload
def plot(x: object, *args: object, ax: "Axes", **kwargs: object) -> "Axes": ...
@overload
def plot(
    x: "RegressionFit | GlmnetFit | Lda | GaussianMixture | pd.DataFrame", *args: object, **kwargs: object
) -> "Axes | Figure": ...
@overload
def plot(x: object, *args: object, **kwargs: object) -> "Axes": ...
@r_picture(
    "base::plot",
    "graphics::plot",
    returns=NO_VALUE,
    r_defaults=_like_r_if_styled,
    traits=Trait.IGNORES_NAMES | Trait.STARTS_PICTURE | Trait.GENERIC,
    formals="x y type ... data subset which id.n add.smooth scale xvar label sign.lambda dimen legacy.axes varwidth "
    "horizontal add freq from to i i.var n.trees continuous.resolution return.grid "
    "uniform branch compress margin minbranch branch.col branch.lty branch.lwd order",
    formula_formals="x data",
    among_columns="subset col pch cex bg lty lwd",
)
def plot(x: object, *args: object, **kwargs: object) -> "Axes | Figure | None":
    """Start a picture of data or of a result, and return the Axes, or the Figure if there are several panels.

    `plot(x, y)` draws points, or lines with `type="l"`. So does `plot("y ~ x", data=d)`, and one vector is drawn
    against 1, 2, 3… A factor gives bars, numbers against a factor give boxes, and a frame gives `pairs`. R's `main`,
    `xlab`, `ylab`, `xlim`, `ylim`, `log`, `col`, `pch`, `cex`, `lty` and `lwd` style the picture. It is drawn on `ax=`,
    or else on the next panel of `par` or a new figure.

    Of results, it gives the diagnostics of `lm` and `glm`, the discriminants of `lda`, a `gaussian_mixture`, the
    paths of `glmnet`, the error curves of `cv_glmnet`, `cross_validate`, `tune`, `regsubsets` and `select_features`,
    the curve of `roc`, `pr_curve` and `calibration`, the progress of `logistic_gd` and `perceptron`, the variances of
    `prcomp`, the scores of `filter_features`, the partial dependence of `gbm`, the regions of an `svm`, the errors of a
    `randomForest`, and the cells of a table or a `confusionMatrix`. A dict of curves of one kind gives one picture,
    with a legend of the keys. The manual's page on plots lists each result's arguments.

    >>> plot(lm("mpg ~ horsepower", data=data("Auto")), which=1).get_title()
    'Residuals vs Fitted'
    """
    from statclf.plots.drawers import drawer
    from statclf.plots.graphics.data_plots import plot_data
    from statclf.plots.graphics.histogram import Histogram
    from statclf.plots.graphics.scatter import curve

    if is_like_r() and inspect.isroutine(x):
        curve(x, *args, **kwargs)  # type: ignore[arg-type]
        return None
    if isinstance(x, Mapping) and {"breaks", "counts", "density", "mids"} <= x.keys():
        x = Histogram(**{each.name: x[each.name] for each in fields(Histogram) if each.name in x})
    draw = implementation(drawer, x)
    if draw is not None:
        return _plot_result(draw.__get__(x), args, kwargs)
    if isinstance(x, Mapping) and any(implementation(drawer, each) for each in x.values()):
        return _plot_several(x, args, kwargs)
    if (callable(x) and not is_data(x)) or (isinstance(x, Printout) and not is_data(x)):
        raise StatclfError(f"plot() does not apply to {_refusal(x)}")
    method = functools.partial(plot_data, x)
    bound_arguments("plot", inspect.signature(method), args, kwargs)
    return method(*args, **kwargs)


def _plot_result(method: Callable[..., Any], args: tuple[object, ...], kwargs: dict[str, Any]) -> Any:
    """Every result takes R's titles and limits. They are applied afterwards, unless its method reads them itself."""
    signature = inspect.signature(method)
    styles = {
        name: kwargs.pop(name) for name in _STYLES if is_like_r() and name in kwargs and not _takes(signature, name)
    }
    if styles.get("add"):
        kwargs["ax"] = current_axes("plot")
    if "options" in signature.parameters:
        bound_arguments("plot", signature, args, kwargs)
        return method(*args, **kwargs)
    panel = Panel.of("plot", {name: kwargs.pop(name) for name in RESTYLING_ARGUMENTS if name in kwargs})
    bound_arguments("plot", signature, args, kwargs)
    picture = method(*args, **kwargs)
    if isinstance(picture, library("axes").Axes):
        panel.restyle(picture)
    elif not isinstance(picture, pd.DataFrame):  # A gbm gives the values of its picture on request.
        panel.title_page(picture)
        for ax in picture.axes:
            panel.untitled().restyle(ax)
    return picture


def _plot_several(curves: Mapping[object, object], args: tuple[object, ...], kwargs: dict[str, Any]) -> Any:
    """A dict of results of one kind, if that kind's pictures can share an Axes and so take a label."""
    from statclf.plots.drawers import drawer
    from statclf.plots.shared_axes import plot_named

    draw, *others = {implementation(drawer, each) for each in curves.values()}
    # The `label` of some pictures is a flag, and no name.
    if others or draw is None or draw.__annotations__.get("label") != str | None:
        raise StatclfError(
            "plot() takes a dict of curves of one kind, such as those of roc(), of pr_curve() or of calibration(). "
            "Draw other results one at a time."
        )
    return plot_named(lambda curve, options: _plot_result(draw.__get__(curve), args, options), curves, kwargs)


def _takes(signature: inspect.Signature, style: str) -> bool:
    return style in signature.parameters or (style != "add" and "options" in signature.parameters)


def _refusal(x: object) -> str:
    if isinstance(x, Fit) and not has_level(x, Predicts):
        return "a fit with CV=True, which holds only predictions. Fit without it."
    if isinstance(x, Fit):
        return f"the result of {x.call.name}(). Use plot_boundary() or plot_effect()."
    if callable(x):
        return "a function. Draw it with curve(), from statclf.r."
    return f"a {type(x).__name__}. It draws vectors, formulas, frames, tables, fits and their scores."

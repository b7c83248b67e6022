"""The models that `train` knows, by caret's names for them. Each is one `Method` in the table at the end.

A *candidate* gives a value to each tuning parameter of a method, such as `{"alpha": 1, "lambda": 0.1}`, and a *grid* is
a frame with a row for each candidate. A method fits to `x`, a frame of numbers, and `y`, numbers or classes.
"""

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from enum import Flag, auto
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import holding_warnings
from statclf.internal import internal_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit
from statclf.models.discriminant.lda import lda
from statclf.models.discriminant.qda import qda
from statclf.models.neighbours.knn3 import as_caret_knn
from statclf.models.neighbours.knn_model import knn_model
from statclf.models.penalised.glmnet import glmnet
from statclf.models.penalised.tuned_glmnet import as_tuned_glmnet
from statclf.models.regression.glm import glm
from statclf.models.regression.lm import lm
from statclf.models.regression.multinom import multinom
from statclf.packages.caret import usual_lambdas  # noqa: F401  It registers the path of a tuned glmnet.
from statclf.rlang.tree import Verbatim

Candidate: TypeAlias = Mapping[str, Any]
Arguments: TypeAlias = dict[str, Any]

OUTCOME = ".outcome"  # caret's name for the response in the data of a final model


class Outcome(Flag):
    """The kinds of response."""

    NUMBER = auto()
    TWO_CLASSES = auto()
    MANY_CLASSES = auto()
    CLASSES = TWO_CLASSES | MANY_CLASSES
    ANY = NUMBER | CLASSES

    @classmethod
    def of(cls, class_count: int | None) -> "Outcome":
        if class_count is None:
            return cls.NUMBER
        return cls.TWO_CLASSES if class_count == 2 else cls.MANY_CLASSES

    @classmethod
    def of_response(cls, y: pd.Series) -> "Outcome":
        return cls.of(len(y.dtype.categories) if isinstance(y.dtype, pd.CategoricalDtype) else None)


class Parameter(NamedTuple):
    label: str  # on the axis of a plot
    larger_is_simpler: bool = False


def _no_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    return pd.DataFrame({"parameter": ["none"]})


def _as_formula(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"formula": f"{OUTCOME} ~ .", "data": x.assign(**{OUTCOME: y.array})}


def _as_matrix(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"x": x, "y": y.array}


def _as_groups(x: pd.DataFrame, y: pd.Series) -> Arguments:
    return {"x": x, "grouping": y.array}


@internal_dataclass(eq=False, kw_only=True)
class Method:
    """All that `train` knows of one model. The defaults suit a model that has nothing to tune."""

    label: str  # the heading of the printout
    model: Callable[..., Fit]
    outcomes: Outcome
    # Among equally good candidates the simplest is chosen, judged by the last parameter first.
    parameters: Mapping[str, Parameter] = field(default_factory=lambda: {"parameter": Parameter("parameter")})
    grid: Callable[[pd.DataFrame, pd.Series, int], pd.DataFrame] = _no_grid  # for a `tuneLength`
    rows: Callable[[pd.DataFrame, pd.Series], Arguments] = _as_formula  # how the model takes x and y
    arguments: Callable[[Candidate, Outcome], Arguments] = lambda candidate, outcome: {}
    options: tuple[str, ...] = ()  # further arguments of the model, which the user may give
    finished: Callable[[Fit, Candidate], Fit] = lambda fit, candidate: fit  # what caret adds to the model's fit
    path: str = ""  # a parameter for all of whose values one fit answers (evaluation/paths.py)
    path_option: str = ""  # the option that stands for `path`, if without it the model fits a long path of its own
    may_fail: bool = False  # Some resamples may not suit it, which then have no scores.

    # What follows serves to agree with R, in random draws and in printouts.
    shares_fits_in_r: bool = False  # caret too fits only once for the values of `path`, and so draws one seed for them.
    refuses_constants_in_r: bool = False
    has_like_r: bool = True
    call: str = ""  # as the final model shows it
    ties: str = "first"  # the rule that decides among equally probable classes (models/prepared/ties.py)
    ties_are_common: bool = False  # If not, the final model uses that rule only with `like_r`.
    drops_row_names: Outcome = Outcome(0)  # for which responses R's predictions have no row names
    has_fitted_values: bool = False

    def fit(self, x: pd.DataFrame, y: pd.Series, candidate: Candidate, options: Arguments, like_r: bool) -> Fit:
        """Fit one candidate. The user's `options` replace the method's own arguments."""
        arguments = self.rows(x, y) | self.arguments(candidate, Outcome.of_response(y)) | options
        if like_r and self.has_like_r:
            arguments["like_r"] = True
        fit = self.model(**arguments)
        return replace(fit, call=Call(fit.call.name, Verbatim(self.call))) if self.call else fit

    def tie_rule(self, like_r: bool) -> str:
        """The name of the rule. One that cannot always agree with R says so in a port."""
        return "second_with_warning" if like_r and self.ties == "second" else self.ties

    @property
    def takes_factors(self) -> bool:
        """Whether a call with `x` and `y` may have factors in `x`, which only a formula turns into dummies."""
        return self.rows is _as_formula

    def simplest_first(self, grid: pd.DataFrame) -> pd.DataFrame:
        names = list(self.parameters)[::-1]
        rising = [not self.parameters[name].larger_is_simpler for name in names]
        return grid.sort_values(names, ascending=rising, kind="stable")


_GLMNET_FAMILIES = {Outcome.NUMBER: "gaussian", Outcome.TWO_CLASSES: "binomial", Outcome.MANY_CLASSES: "multinomial"}


def _glmnet_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    """Each alpha from 0.1 to 1, with each inner lambda of a short path for an alpha of 0.5."""
    with holding_warnings():  # The candidates give the same ones.
        path = glmnet(x, y.array, _GLMNET_FAMILIES[Outcome.of_response(y)], alpha=0.5, nlambda=length + 2)
    alphas, lambdas = np.meshgrid(np.linspace(0.1, 1, length), path.lambda_[1:-1])
    return pd.DataFrame({"alpha": alphas.ravel(), "lambda": lambdas.ravel()})


METHODS = {
    "glm": Method(
        label="Generalized Linear Model",
        model=glm,
        outcomes=Outcome.NUMBER | Outcome.TWO_CLASSES,
        arguments=lambda candidate, outcome: {"family": "gaussian" if outcome is Outcome.NUMBER else "binomial"},
        options=("weights", "family", "start", "epsilon", "maxit", "trace"),
        call="NULL",
        ties="second",
        ties_are_common=True,
        has_fitted_values=True,
    ),
    "lm": Method(
        label="Linear Regression",
        model=lm,
        outcomes=Outcome.NUMBER,
        parameters={"intercept": Parameter("intercept")},
        grid=lambda x, y, length: pd.DataFrame({"intercept": [True]}),
        arguments=lambda candidate, outcome: {} if candidate["intercept"] else {"formula": f"{OUTCOME} ~ 0 + ."},
        options=("weights",),
        call=f"lm(formula = {OUTCOME} ~ ., data = dat)",
        has_fitted_values=True,
    ),
    "lda": Method(
        label="Linear Discriminant Analysis",
        model=lda,
        outcomes=Outcome.CLASSES,
        rows=_as_groups,
        options=("prior", "tol"),
        may_fail=True,
        refuses_constants_in_r=True,
        call="lda(x, grouping = y)",
        ties="drawn",
    ),
    "qda": Method(
        label="Quadratic Discriminant Analysis",
        model=qda,
        outcomes=Outcome.CLASSES,
        rows=_as_groups,
        options=("prior",),
        may_fail=True,
        refuses_constants_in_r=True,
        call="qda(x, grouping = y)",
        ties="drawn",
    ),
    "knn": Method(
        label="k-Nearest Neighbors",
        model=knn_model,
        outcomes=Outcome.ANY,
        parameters={"k": Parameter("#Neighbors", larger_is_simpler=True)},
        grid=lambda x, y, length: pd.DataFrame({"k": 5 + 2 * np.arange(length)}),
        rows=_as_matrix,
        arguments=lambda candidate, outcome: {"k": candidate["k"]},
        finished=lambda fit, candidate: as_caret_knn(fit),
        path="k",
        has_like_r=False,
        ties="vote",
        ties_are_common=True,
        drops_row_names=Outcome.ANY,
    ),
    "glmnet": Method(
        label="glmnet",
        model=glmnet,
        outcomes=Outcome.ANY,
        parameters={
            "alpha": Parameter("Mixing Percentage"),
            "lambda": Parameter("Regularization Parameter", larger_is_simpler=True),
        },
        grid=_glmnet_grid,
        rows=_as_matrix,
        arguments=lambda candidate, outcome: {"family": _GLMNET_FAMILIES[outcome], "alpha": candidate["alpha"]},
        options=(
            *("weights", "family", "nlambda", "lambda_min_ratio", "lambda_"),
            *("standardize", "intercept", "thresh", "penalty_factor", "maxit"),
        ),
        finished=lambda fit, candidate: as_tuned_glmnet(fit, candidate["lambda"]),
        path="lambda",
        path_option="lambda_",
        shares_fits_in_r=True,
        drops_row_names=Outcome.TWO_CLASSES,
    ),
    "multinom": Method(
        label="Penalized Multinomial Regression",
        model=multinom,
        outcomes=Outcome.CLASSES,
        parameters={"decay": Parameter("Weight Decay", larger_is_simpler=True)},
        grid=lambda x, y, length: pd.DataFrame({"decay": [0, *10 ** np.linspace(-1, -4, length - 1)]}),
        arguments=lambda candidate, outcome: {"decay": candidate["decay"]},
        options=("weights", "maxit", "trace"),
        call=f"nnet::multinom(formula = {OUTCOME} ~ ., data = dat, decay = param$decay)",
        ties="drawn_beyond_two",
        has_fitted_values=True,
    ),
}

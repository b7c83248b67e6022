"""The models that `train` knows, by caret's names for them. Each is one `Method`, whose terms method.py defines."""

import numpy as np
import pandas as pd

from statclf.errors import holding_warnings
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
from statclf.packages.caret.method import OUTCOME, Method, Outcome, Parameter, as_groups, as_matrix
from statclf.packages.caret.svm_methods import SVM_METHODS
from statclf.packages.caret.tree_methods import TREE_METHODS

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
        rows=as_groups,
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
        rows=as_groups,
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
        rows=as_matrix,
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
        rows=as_matrix,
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
    **TREE_METHODS,
    **SVM_METHODS,
}

"""How one fit of `glmnet` answers for all the lambdas of a grid of `train`."""

import numpy as np

from statclf.evaluation.paths import Lambdas, Path, Values, paths_of
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of, replay_of
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_inputs import read_lambdas
from statclf.models.penalised.tuned_glmnet import TunedGlmnet


class _UsualLambdas(Lambdas):
    """caret fits the path that `glmnet` chooses for itself, and interpolates it at the lambdas of the grid.

    A lambda beyond the path gets the model at its end, so this is only for `like_r`.
    """

    def changes(self, values: Values) -> dict[str, object]:
        read_lambdas(values, "lambda")
        return {}

    def chosen(self, fit: Fit, value: float) -> Fit:
        return fit

    def covering(self, fit: Fit, lambdas: np.ndarray) -> GlmnetEstimate:
        return level_of(fit, GlmnetEstimate, "train")


@paths_of.register
def _paths_of_tuned(fit: TunedGlmnet) -> dict[str, Path]:
    kind = _UsualLambdas if replay_of(fit).arguments.get("like_r") else Lambdas
    return {"lambda": kind("lambda_")}

"""The fit that caret's `train` makes of `glmnet`: the whole path, with the lambda that it chose."""

from dataclasses import replace

from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import level_of
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit


@frozen_dataclass
class TunedGlmnet(GlmnetFit):
    """A `glmnet` fit along its usual path, with the chosen lambda as `lambdaOpt`."""

    lambdaOpt: float


def as_tuned_glmnet(fit: Fit, chosen: float) -> TunedGlmnet:
    estimate = replace(level_of(fit, GlmnetEstimate, "train"), chosen=chosen)
    return TunedGlmnet(**vars(replace(fit, _estimate=estimate)), lambdaOpt=chosen)


@in_r.register
def _tuned_in_r(fit: TunedGlmnet) -> ListInR:
    plain = in_r.dispatch(GlmnetFit)(fit)
    assert isinstance(plain, ListInR)
    return replace(plain, entries=f"{plain.entries} lambdaOpt")

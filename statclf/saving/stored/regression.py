"""The records in which a saved file holds `lm`, `glm`, `glm_nb`, `multinom` and `polr`. record.py explains them."""

from typing import Any

from statclf.models.regression.estimates import ESTIMATE_OF_METHOD
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.glm_nb import NegativeBinomialEstimate, NegativeBinomialFit
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.multinom_estimate import MultinomEstimate
from statclf.models.regression.multinom_fit import MultinomFit
from statclf.models.regression.polr_estimate import PolrEstimate
from statclf.models.regression.polr_fit import PolrFit
from statclf.models.regression.responses import Response
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Solution
from statclf.saving.stored.record import Field, StoredRecord, stored, stored_fit

_FAMILY_FIELDS = "count classes family response optimum dispersion method epsilon maxit omitted"


def _family_estimate(*, method: str, **fields: Any) -> HasFamily:
    """The estimates of `lm` and `glm` are one record in a file, and its field `method` says which class to make."""
    return ESTIMATE_OF_METHOD[method](method=method, **fields)


RECORDS: dict[str, StoredRecord] = {
    "lm": stored_fit(LmFit),
    "glm": stored_fit(GlmFit),
    "glm_nb": stored_fit(NegativeBinomialFit),
    "multinom": stored_fit(MultinomFit, "iter converged"),
    "polr": stored_fit(PolrFit, "iter converged", omitted="_omitted"),
    "family_estimate": StoredRecord(
        kinds=tuple(ESTIMATE_OF_METHOD.values()), fields=stored(HasFamily, _FAMILY_FIELDS).fields, make=_family_estimate
    ),
    "glm_nb_estimate": stored(
        NegativeBinomialEstimate,
        f"{_FAMILY_FIELDS} theta theta_error",
        misfit=Field("log_likelihood", write=lambda likelihood: -2 * likelihood, read=lambda misfit: misfit / -2),
    ),
    "multinom_estimate": stored(MultinomEstimate, "count classes basis centred root infinite deviance decay maxit"),
    "polr_estimate": stored(PolrEstimate, "count classes method basis slopes cuts root infinite deviance maxit"),
    "basis": stored(Basis, "is_kept centre null slack lost"),
    "family": stored(Family, "family link parameters", spelling="_spelling"),
    "optimum": stored(
        Optimum, "solution weighted_at history deviance converged boundary is_exact", escapes="separating_directions"
    ),
    "response": stored(Response, "classes is_factor"),
    "solution": stored(Solution, "basis centred triangle"),
}

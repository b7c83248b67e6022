"""Penalised paths, subsets and components, as a saved file holds them."""

from statclf.models.components.prcomp import Prcomp, Rotation
from statclf.models.components.regression import ComponentPath, ComponentRegression
from statclf.models.penalised.cv_glmnet import CvGlmnetFit
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.subsets.subsets_fit import RankedSubset, SubsetsEstimate, SubsetsFit
from statclf.numerics.lasso.path import Path
from statclf.numerics.subsets.searches import ScaledTriangle
from statclf.saving.stored.record import StoredRecord, stored, stored_fit

RECORDS: dict[str, StoredRecord] = {
    "glmnet": stored_fit(GlmnetFit),
    "cv_glmnet": stored_fit(CvGlmnetFit, "cvm cvsd name", best="_best"),
    "regsubsets": stored_fit(
        SubsetsFit, "xnames force_in force_out intercept method nbest nvmax", null_rss="_null_rss", variance="_variance"
    ),
    "prcomp": stored_fit(Prcomp, "sdev center scale"),
    "mvr": stored_fit(
        ComponentRegression,
        "method Xvar Xtotvar",
        projection="_projection",
        loadings="_loadings",
        errors="_errors",
        segments="_segments",
        omitted="_omitted",
    ),
    "glmnet_estimate": stored(GlmnetEstimate, "count classes chosen family alpha path named"),
    "regsubsets_estimate": stored(SubsetsEstimate, "count classes chosen factor models"),
    "rotation": stored(Rotation, "count centre spread axes"),
    "mvr_estimate": stored(ComponentPath, "count classes chosen centre spread level coefficients"),
    "path": stored(Path, "lambdas coefficients dev_ratio null_deviance passes failed_at"),
    "subset": stored(RankedSubset, "columns rss place"),
    "triangle": stored(ScaledTriangle, "triangle centre scale floor intercept"),
}

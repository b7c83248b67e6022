"""How a saved file holds the fits of `glmnet`, `cv_glmnet`, `regsubsets`, `prcomp`, `pcr` and `plsr`.

Each key is the name of a record in a file. After the class come the fields that have the same name in the file and in
the code, and then the others as `name_in_file="attribute"`. The names in a file must never change.
"""

from statclf.models.components.prcomp import Prcomp, Rotation
from statclf.models.components.regression_estimate import ComponentPath
from statclf.models.components.regression_fit import ComponentRegression
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.families import FAMILIES
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.subsets.subsets_estimate import RankedSubset, SubsetsEstimate
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.numerics.lasso.path import Path
from statclf.numerics.subsets.scaled_qr import ScaledQR
from statclf.saving.stored.record import Field, StoredRecord, stored, stored_fit

# A file holds a family of `glmnet` as its name.
_FAMILY = Field("family", write=lambda family: family.name, read=lambda name: FAMILIES[name])

RECORDS: dict[str, StoredRecord] = {
    "glmnet": stored_fit(GlmnetFit),
    "cv_glmnet": stored_fit(CvGlmnetFit, "cvm cvsd name", best="_best_positions"),
    "regsubsets": stored_fit(
        SubsetsFit,
        "xnames force_in force_out intercept method nbest nvmax",
        null_rss="_null_rss",
        variance="_full_variance",
    ),
    "prcomp": stored_fit(Prcomp, "sdev center scale"),
    "mvr": stored_fit(
        ComponentRegression,
        "method Xvar Xtotvar",
        projection="_projection",
        loadings="_loadings",
        errors="_mean_squared_errors",
        segments="_segments_text",
        omitted="_omitted_count",
    ),
    "glmnet_estimate": stored(GlmnetEstimate, "count classes chosen alpha path", family=_FAMILY, named="named_lambdas"),
    "regsubsets_estimate": stored(SubsetsEstimate, "count classes chosen factor models"),
    "rotation": stored(Rotation, "count centre spread", axes="loadings"),
    "mvr_estimate": stored(ComponentPath, "count classes chosen centre spread coefficients", level="y_mean"),
    "path": stored(Path, "lambdas coefficients dev_ratio null_deviance passes failed_at"),
    "subset": stored(RankedSubset, "columns rss", place="rank"),
    "triangle": stored(ScaledQR, "triangle centre scale intercept", floor="tolerances"),
}

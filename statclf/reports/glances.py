"""What `glance` gives for each result: the figures that describe it as a whole, with broom's names where it has them.

None of these functions needs the rows of the data, so all work for a model that was loaded from a file.
"""

from functools import singledispatch

import numpy as np
import pandas as pd
import scipy

from statclf.errors import StatclfError
from statclf.evaluation.bootstrap import Boot
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.evaluation.cv_glm import CvGlm
from statclf.evaluation.roc import Roc
from statclf.evaluation.validation_results import Comparison, CrossValidation
from statclf.inference.table import AnovaTable
from statclf.models.boosting.gbm_fit import Gbm
from statclf.models.core.fit import Fit
from statclf.models.core.interface import design_of, level_of
from statclf.models.core.levels import Predicts
from statclf.models.core.likelihood import HasLikelihood
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.naive_bayes import NaiveBayes
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.neighbours.knn_model import KnnModel
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.aov import AovFit, summary_lm
from statclf.models.regression.glm_fit import GlmFit
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.multinom_fit import MultinomFit
from statclf.models.regression.polr_fit import PolrFit
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.selection.cross_validated import FeatureSelection
from statclf.selection.filters import Filtered
from statclf.selection.tuning_result import Tuning, chosen_row


@singledispatch
def glancer(x: object) -> pd.DataFrame:
    raise NotImplementedError


def _row(**figures: object) -> pd.DataFrame:
    return pd.DataFrame([figures])


def _likelihood(x: HasLikelihood) -> dict[str, float]:
    return {"logLik": float(x.logLik()), "AIC": x.AIC(), "BIC": x.BIC()}


def _variance_explained(x: LmSummary) -> dict[str, float]:
    test = dict.fromkeys(["statistic", "p_value", "df"], np.nan)
    if x.fstatistic is not None:
        f, df, df_residual = x.fstatistic
        test = {"statistic": f, "p_value": scipy.special.fdtrc(df, df_residual, f), "df": df}
    return {"r_squared": x.r_squared, "adj_r_squared": x.adj_r_squared, "sigma": x.sigma, **test}


@glancer.register
def _lm(x: LmFit) -> pd.DataFrame:
    explained = _variance_explained(x.summary())
    return _row(**explained, **_likelihood(x), deviance=x.deviance, df_residual=x.df_residual, nobs=x.nobs())


@glancer.register
def _aov(x: AovFit) -> pd.DataFrame:
    return _row(**_likelihood(x), deviance=x.deviance, nobs=x.nobs(), r_squared=summary_lm(x).r_squared)


@glancer.register
def _lm_summary(x: LmSummary) -> pd.DataFrame:
    return _row(**_variance_explained(x), df_residual=x.df[1], nobs=x.df[0] + x.df[1])


@glancer.register
def _glm(x: GlmFit) -> pd.DataFrame:
    null = {"null_deviance": x.null_deviance, "df_null": x.df_null}
    return _row(**null, **_likelihood(x), deviance=x.deviance, df_residual=x.df_residual, nobs=x.nobs())


@glancer.register
def _multinom(x: MultinomFit) -> pd.DataFrame:
    return _row(edf=x.edf, deviance=x.deviance, AIC=x.AIC(), nobs=x.nobs())


@glancer.register
def _polr(x: PolrFit) -> pd.DataFrame:
    return _row(edf=x.edf, **_likelihood(x), deviance=x.deviance, df_residual=x.df_residual, nobs=x.nobs())


@glancer.register(Predicts)
def _any_model(x: Fit) -> pd.DataFrame:
    classes = level_of(x, Predicts, "glance").classes
    counted = {} if classes is None else {"n_classes": len(classes.groups)}
    return _row(**counted, n_predictors=len(design_of(x).predictor_names), nobs=x.nobs())


@glancer.register
def _forest(x: RandomForest) -> pd.DataFrame:
    """The errors are those out of bag."""
    errors = {"mse": x.mse[-1], "rsq": x.rsq[-1]} if x.type == "regression" else {"error_rate": x.err_rate.iloc[-1, 0]}
    return _row(ntree=x.ntree, mtry=x.mtry, **errors, n_predictors=len(x.importance), nobs=x.nobs())


@glancer.register
def _naive_bayes(x: NaiveBayes) -> pd.DataFrame:
    """A factor counts as one predictor, since naive Bayes makes no dummies of it."""
    row = _any_model(x)
    return row if design_of(x).is_one_matrix else row.assign(n_predictors=len(x.tables))


@glancer.register
def _gbm(x: Gbm) -> pd.DataFrame:
    """A factor counts as one predictor."""
    settings = _row(n_trees=x.n_trees, interaction_depth=x.interaction_depth, shrinkage=x.shrinkage)
    return pd.concat([settings, _any_model(x).assign(n_predictors=len(x.var_names))], axis=1)


@glancer.register
def _knn(x: KnnModel) -> pd.DataFrame:
    return pd.concat([_row(k=x.k), _any_model(x)], axis=1)


@glancer.register
def _descent(x: LogisticDescentFit) -> pd.DataFrame:
    loss = x.loss[-1]
    return _row(loss=loss, deviance=2 * x.nobs() * loss, iter=x.iter, converged=bool(x.converged), nobs=x.nobs())


@glancer.register
def _perceptron(x: PerceptronFit) -> pd.DataFrame:
    return _row(mistakes=x.mistakes[-1], iter=x.iter, converged=bool(x.converged), nobs=x.nobs())


@glancer.register
def _mixture(x: GaussianMixture) -> pd.DataFrame:
    progress = {"iter": x.iter, "converged": bool(x.converged)}
    return _row(k=len(x.prior), **_likelihood(x), df=x.logLik().df, **progress, nobs=x.nobs())


@glancer.register
def _glmnet(x: GlmnetFit) -> pd.DataFrame:
    return _row(nulldev=x.nulldev, npasses=x.npasses, nobs=x.nobs())


@glancer.register
def _cv_glmnet(x: CvGlmnetFit) -> pd.DataFrame:
    return _row(lambda_min=x.lambda_min, lambda_1se=x.lambda_1se, nobs=x.nobs())


@glancer.register
def _subsets(x: SubsetsFit) -> pd.DataFrame:
    """Give the `id` of the best model by each criterion."""
    summary = x.summary()
    losses = {"best_adj_r_squared": -summary.adjr2, "best_BIC": summary.bic, "best_mallows_cp": summary.cp}
    best = {name: np.nan if np.isnan(loss).all() else np.nanargmin(loss) + 1 for name, loss in losses.items()}
    return _row(n_models=len(summary.bic), **best, nobs=x.nobs())


@glancer.register
def _anova(x: AnovaTable) -> pd.DataFrame:
    """Give the residual deviance and degrees of freedom of the largest model in the table."""
    table = x.to_pandas()
    for deviance, df in (("RSS", "Res.Df"), ("Resid. Dev", "Resid. Df")):
        if deviance in table and df in table:
            largest = table.iloc[table[df].argmin()]
            return _row(deviance=largest[deviance], df_residual=int(largest[df]))
    if "Sum Sq" in table and "Df" in table:
        residuals = table.iloc[-1]
        return _row(deviance=residuals["Sum Sq"], df_residual=int(residuals["Df"]))
    raise StatclfError("glance() does not apply to a table of single terms. Use tidy(), or glance() at the fit.")


@glancer.register
def _boot(x: Boot) -> pd.DataFrame:
    return _row(R=x.R, sim=x.sim, n_statistics=x.t.shape[1])


@glancer.register
def _roc(x: Roc) -> pd.DataFrame:
    counts = {"n_controls": len(x.controls), "n_cases": len(x.cases)}
    return _row(auc=float(x.auc), direction=x.direction, **counts, nobs=sum(counts.values()))


@glancer.register
def _confusion(x: ConfusionMatrix) -> pd.DataFrame:
    accuracy, kappa, _, _, null_accuracy, p_value, _ = x.overall
    return _row(accuracy=accuracy, kappa=kappa, no_information_rate=null_accuracy, p_value=p_value, nobs=x.table.sum())


def _fold_figures(folds: pd.Series | pd.DataFrame) -> dict[str, int]:
    """Describe a cross-validation from its folds, which have a column for each repeat."""
    table = pd.DataFrame(folds)
    return {"K": table.iloc[:, 0].nunique(), "repeats": table.shape[1], "nobs": int(table.notna().any(axis=1).sum())}


@glancer.register
def _validation(x: CrossValidation) -> pd.DataFrame:
    """Give a row for each metric."""
    columns = {"metric": np.atleast_1d(x.metric), "estimate": np.atleast_1d(x.mean), "std_error": np.atleast_1d(x.se)}
    return pd.DataFrame(columns).assign(**_fold_figures(x.folds))


@glancer.register
def _comparison(x: Comparison) -> pd.DataFrame:
    return _row(metric=", ".join(np.atleast_1d(x.metric)), n_models=len(x), **_fold_figures(x.folds))


@glancer.register
def _cv_glm(x: CvGlm) -> pd.DataFrame:
    return _row(delta=x.delta[0], adjusted_delta=x.delta[1], K=x.K)


@glancer.register
def _selection(x: FeatureSelection) -> pd.DataFrame:
    best = x.path[x.path["terms"] == " + ".join(x.selected)].iloc[0]
    score = {"metric": x.metric, "estimate": best["score"], "std_error": best["se"]}
    return _row(formula=str(x.formula), size=len(x.selected), **score, **_fold_figures(x.folds))


@glancer.register
def _tuning(x: Tuning) -> pd.DataFrame:
    mean, se = x.results[["mean", "se"]].iloc[chosen_row(x)]
    score = {"metric": x.metric, "estimate": mean, "std_error": se, "n_candidates": len(x.results)}
    return _row(**x.best | score | _fold_figures(x.folds))


@glancer.register
def _filter(x: Filtered) -> pd.DataFrame:
    return _row(method=x.method, size=len(x.selected), n_predictors=len(x.scores), nobs=x.nobs())

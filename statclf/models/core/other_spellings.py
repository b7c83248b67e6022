"""Advice for those who ask a fit for an attribute of statsmodels or scikit-learn, such as `params` or `predict_proba`.

The attribute stays missing, since statclf has one name for each thing. The AttributeError says what to write instead,
and names only a spelling that works for the fit at hand.
"""

from typing import NamedTuple

from statclf.models.core.levels import Estimate, GivesMeans, HasParameters, IsPath, Predicts


class Spelling(NamedTuple):
    """What to write in place of some `names`, for a fit that meets all the `needs`. Both are separated by blanks.

    A need is the name of an attribute of the fit, or one of the words in capitals that `_abilities` explains. After a
    minus sign, it is one that the fit must not meet. A `caution` is a sentence for a spelling that gives something else
    than the reader may expect, or in which the reader must make a choice.
    """

    names: str
    needs: str
    ours: str
    caution: str = ""


_OF_SIZES = "It has a model of each size, and id is the number of predictors."
_OF_PLANES = "Its coefficients are those of the plane between each pair of classes."
_OF_LAMBDAS = "It is a path of models, and s picks one. The last is the least penalised, so let cv_glmnet choose."
_OF_DEVIANCE = "The share of the deviance that it explains is the nearest thing."

# The first row that suits the fit is the one shown. Some fields tell one kind of fit: `qr` a linear model, `hatvalues`
# that or a glm, `svd` an lda, `zeta` a polr, `nvmax` a regsubsets, `ncomp` a pcr or plsr, `sdev` a prcomp,
# and `means` together with `logLik` a mixture.
SPELLINGS = (
    Spelling("params coef_ intercept_", "nvmax", "coef({fit}, id=1)", _OF_SIZES),
    # The `coef` of an lda is its `scaling`, which is not what scikit-learn calls `coef_`.
    Spelling("coef_ intercept_", "svd", "boundary({fit})", _OF_PLANES),
    Spelling("scalings_", "scaling", "{fit}.scaling"),
    Spelling("params coef_", "coef", "coef({fit})"),
    Spelling("params", "-coef", "tidy({fit})"),
    Spelling("intercept_", "zeta", "{fit}.zeta"),
    Spelling("intercept_", "ncomp", "coef({fit}, intercept=True)"),
    Spelling("intercept_", "coef", "coef({fit})"),
    Spelling("bse", "ERRORS", "tidy({fit}).std_error"),
    Spelling("tvalues", "ERRORS", "tidy({fit}).statistic"),
    Spelling("pvalues", "ERRORS", "tidy({fit}).p_value"),
    Spelling("cov_params", "ERRORS", "vcov({fit})"),
    Spelling("conf_int", "ERRORS ROWS", "confint({fit})"),
    Spelling("conf_int", "ERRORS", "confint_default({fit})"),
    Spelling("summary2", "", "summary({fit})"),
    Spelling("fittedvalues mu", "PREDICTS ROWS", "fitted({fit})"),
    Spelling("resid resid_response", "hatvalues ROWS", 'residuals({fit}, type="response")'),
    Spelling("resid resid_response", "residuals ROWS", "residuals({fit})"),
    Spelling("resid_pearson", "hatvalues ROWS", 'residuals({fit}, type="pearson")'),
    Spelling("resid_deviance resid_dev", "hatvalues ROWS", 'residuals({fit}, type="deviance")'),
    Spelling("get_influence", "hatvalues ROWS", "augment({fit})"),
    Spelling("get_prediction", "hatvalues", "predict({fit}, newdata, se_fit=True)"),
    Spelling("get_margeff", "ERRORS ROWS FORMULA", "avg_slopes({fit})"),
    Spelling("rsquared", "qr", "glance({fit}).r_squared"),
    Spelling("rsquared_adj", "qr", "glance({fit}).adj_r_squared"),
    Spelling("rsquared", "nvmax", "summary({fit}).rsq"),
    Spelling("rsquared_adj", "nvmax", "summary({fit}).adjr2"),
    Spelling(
        "rsquared prsquared pseudo_rsquared", "null_deviance", "1 - {fit}.deviance / {fit}.null_deviance", _OF_DEVIANCE
    ),
    Spelling("rsquared prsquared pseudo_rsquared", "ERRORS ROWS CLASSES", "pseudo_r2({fit})"),
    Spelling("fvalue", "qr", "glance({fit}).statistic"),
    Spelling("f_pvalue", "qr", "glance({fit}).p_value"),
    Spelling("ssr", "qr", "deviance({fit})"),
    Spelling("llf", "logLik", "logLik({fit})"),
    Spelling("aic", "AIC", "AIC({fit})"),
    Spelling("bic", "BIC", "BIC({fit})"),
    Spelling("df_resid", "df_residual", "df_residual({fit})"),
    Spelling("predict_proba", "PROBABILITIES ONE_MODEL", 'predict({fit}, newdata, type="prob")'),
    Spelling(
        "predict_proba",
        "PROBABILITIES lambda_",
        'predict({fit}, newdata, s={fit}.lambda_[-1], type="prob")',
        _OF_LAMBDAS,
    ),
    Spelling("classes_", "CLASSES lev", "{fit}.lev"),
    Spelling("classes_", "CLASSES ONE_MODEL", 'levels(predict({fit}, newdata, type="class"))'),
    Spelling("classes_", "CLASSES classnames", "{fit}.classnames"),
    Spelling("score", "logLik means", "logLik({fit})", "It has no true classes, and is scored by its likelihood."),
    Spelling("score", "CLASSES ONE_MODEL", 'mean(predict({fit}, newdata, type="class") == truth)'),
    Spelling("score", "PREDICTS ONE_MODEL ROWS -CLASSES", "cross_validate({fit})", "It is scored by its errors."),
    Spelling("transform", "svd", "predict({fit}, newdata).x"),
    Spelling("transform", "rotation", "predict({fit}, newdata)"),
    Spelling("components_", "rotation", "{fit}.rotation", "Its components are columns, not rows."),
    Spelling("explained_variance_", "sdev", "{fit}.sdev ** 2"),
    Spelling("explained_variance_ratio_", "sdev", "summary({fit}).importance"),
    Spelling("priors_ class_prior_ weights_", "prior", "{fit}.prior"),
    Spelling("means_", "means", "{fit}.means"),
    Spelling("covariance_ covariances_", "covariance", "{fit}.covariance"),
    Spelling("alpha_", "lambda_min", "{fit}.lambda_min"),
    Spelling("alphas_", "lambda_", "{fit}.lambda_"),
    Spelling("n_iter_", "iter", "{fit}.iter"),
    Spelling("feature_names_in_", "FORMULA", "terms({fit}).term_labels"),
    Spelling("fit", "ROWS FORMULA", "update({fit}, data=newdata)"),
)
OTHER_NAMES = frozenset(name for spelling in SPELLINGS for name in spelling.names.split())


def our_spelling(
    name: str, attributes: list[str], estimate: Estimate, has_rows: bool, has_formula: bool
) -> Spelling | None:
    """What to write in place of one of `OTHER_NAMES`, with "{fit}" for the fit, or None if it has no such thing."""
    met = {*attributes, *_abilities(estimate, has_rows, has_formula)}
    for spelling in SPELLINGS:
        needs = spelling.needs.split()
        if name in spelling.names.split() and all(_is_met(need, met) for need in needs):
            return spelling
    return None


def _is_met(need: str, met: set[str]) -> bool:
    if need.startswith("-"):
        return need[1:] not in met
    return need in met


def _abilities(estimate: Estimate, has_rows: bool, has_formula: bool) -> list[str]:
    has_classes = isinstance(estimate, Predicts) and estimate.classes is not None
    abilities = {
        "ROWS": has_rows,  # It has its training rows, as a loaded model does not.
        "FORMULA": has_formula,  # It was fitted by formula, and not to a matrix.
        "PREDICTS": isinstance(estimate, Predicts),
        "CLASSES": has_classes,
        "PROBABILITIES": has_classes and isinstance(estimate, GivesMeans),
        "ERRORS": isinstance(estimate, HasParameters),  # Its coefficients have standard errors.
        "ONE_MODEL": not isinstance(estimate, IsPath) or estimate.chosen is not None,
    }
    return [ability for ability, has_it in abilities.items() if has_it]

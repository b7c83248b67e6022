from . import sklearn as sklearn
from .base.contrasts import contrasts
from .base.correlations import cor
from .base.datasets import data
from .base.draws import rbinom, rnorm, runif, sample
from .base.files import read_csv, read_csv2
from .base.frames import cbind, dim, head, na_omit, names, ncol, nrow, rows, tail
from .base.moments import mean, scale, sd
from .base.options import options
from .base.tables import prop_table, table
from .base.text import bag_of_words
from .base.vectors import factor, ifelse, levels, rep, seq
from .errors import ConvergenceWarning, RankWarning, SeparationWarning, StatclfError, StatclfWarning
from .evaluation.bootstrap import boot
from .evaluation.confusion import confusionMatrix
from .evaluation.cross_validation import cross_validate
from .evaluation.cv_glm import cv_glm
from .evaluation.cv_glmnet import cv_glmnet
from .evaluation.losses import cross_entropy, logistic_loss, sigmoid, softmax, zero_one_loss
from .evaluation.roc import auc, roc
from .evaluation.scores import accuracy, f1, precision, recall
from .generics import (
    AIC,
    BIC,
    coef,
    deviance,
    df_residual,
    fitted,
    formula,
    logLik,
    model_matrix,
    nobs,
    predict,
    residuals,
    summary,
    terms,
    update,
    vcov,
)
from .inference.anova import anova
from .inference.influence import cooks_distance, hatvalues, rstandard, rstudent
from .inference.intervals import confint, confint_default
from .inference.single_terms import add1, drop1
from .models.descent.logistic_gd import logistic_gd
from .models.descent.perceptron import perceptron
from .models.discriminant.discriminant import discriminants
from .models.discriminant.gaussian_mixture import gaussian_mixture
from .models.discriminant.lda import lda
from .models.discriminant.naive_bayes import naiveBayes
from .models.discriminant.qda import qda
from .models.neighbours.knn import knn, knn_cv
from .models.neighbours.knn_model import knn_model
from .models.penalised.glmnet import glmnet
from .models.regression.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from .models.regression.glm import glm
from .models.regression.lm import lm
from .models.regression.multinom import multinom
from .plots.boundary import plot_boundary
from .plots.effect import plot_effect
from .plots.pairs import pairs
from .plots.plot import plot
from .printing.rprint import rprint
from .random import set_seed
from .reports.broom import augment, glance, tidy
from .reports.kable import kable
from .rownumbers import RowNumbers
from .selection.cross_validated import select_features
from .selection.filters import filter_features
from .selection.regsubsets import regsubsets
from .selection.stepwise import step

__version__: str

__all__ = [
    "AIC",
    "BIC",
    "ConvergenceWarning",
    "Gamma",
    "RankWarning",
    "RowNumbers",
    "SeparationWarning",
    "StatclfError",
    "StatclfWarning",
    "accuracy",
    "add1",
    "anova",
    "auc",
    "augment",
    "bag_of_words",
    "binomial",
    "boot",
    "cbind",
    "coef",
    "confint",
    "confint_default",
    "confusionMatrix",
    "contrasts",
    "cooks_distance",
    "cor",
    "cross_entropy",
    "cross_validate",
    "cv_glm",
    "cv_glmnet",
    "data",
    "deviance",
    "df_residual",
    "dim",
    "discriminants",
    "drop1",
    "f1",
    "factor",
    "filter_features",
    "fitted",
    "formula",
    "gaussian",
    "gaussian_mixture",
    "glance",
    "glm",
    "glmnet",
    "hatvalues",
    "head",
    "ifelse",
    "inverse_gaussian",
    "kable",
    "knn",
    "knn_cv",
    "knn_model",
    "lda",
    "levels",
    "lm",
    "logLik",
    "logistic_gd",
    "logistic_loss",
    "mean",
    "model_matrix",
    "multinom",
    "na_omit",
    "naiveBayes",
    "names",
    "ncol",
    "nobs",
    "nrow",
    "options",
    "pairs",
    "perceptron",
    "plot",
    "plot_boundary",
    "plot_effect",
    "poisson",
    "precision",
    "predict",
    "prop_table",
    "qda",
    "quasibinomial",
    "quasipoisson",
    "rbinom",
    "read_csv",
    "read_csv2",
    "recall",
    "regsubsets",
    "rep",
    "residuals",
    "rnorm",
    "roc",
    "rows",
    "rprint",
    "rstandard",
    "rstudent",
    "runif",
    "sample",
    "scale",
    "sd",
    "select_features",
    "seq",
    "set_seed",
    "sigmoid",
    "softmax",
    "step",
    "summary",
    "table",
    "tail",
    "terms",
    "tidy",
    "update",
    "vcov",
    "zero_one_loss",
]

"""R-style statistical modelling for Python: R's calls, R's numbers and R's printouts."""

from statclf.base.contrasts import contrasts
from statclf.base.correlations import cor
from statclf.base.datasets import data
from statclf.base.draws import rbinom, rnorm, runif, sample
from statclf.base.files import read_csv, read_csv2
from statclf.base.frames import cbind, dim, head, na_omit, names, ncol, nrow, rows, tail
from statclf.base.moments import mean, scale, sd
from statclf.base.options import options
from statclf.base.tables import prop_table, table
from statclf.base.text import bag_of_words
from statclf.base.vectors import factor, ifelse, levels, rep, seq
from statclf.errors import ConvergenceWarning, RankWarning, SeparationWarning, StatclfError, StatclfWarning
from statclf.evaluation.bootstrap import boot
from statclf.evaluation.confusion import confusionMatrix
from statclf.evaluation.cross_validation import cross_validate
from statclf.evaluation.cv_glm import cv_glm
from statclf.evaluation.cv_glmnet import cv_glmnet
from statclf.evaluation.losses import cross_entropy, logistic_loss, sigmoid, softmax, zero_one_loss
from statclf.evaluation.roc import auc, roc
from statclf.evaluation.scores import accuracy, f1, precision, recall
from statclf.generics import (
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
from statclf.inference.anova import anova
from statclf.inference.influence import cooks_distance, hatvalues, rstandard, rstudent
from statclf.inference.intervals import confint, confint_default
from statclf.inference.single_terms import add1, drop1
from statclf.models.discriminant import discriminants
from statclf.models.families import Gamma, binomial, gaussian, inverse_gaussian, poisson, quasibinomial, quasipoisson
from statclf.models.gaussian_mixture import gaussian_mixture
from statclf.models.glm import glm
from statclf.models.glmnet import glmnet
from statclf.models.knn import knn, knn_cv
from statclf.models.knn_model import knn_model
from statclf.models.lda import lda
from statclf.models.lm import lm
from statclf.models.logistic_gd import logistic_gd
from statclf.models.multinom import multinom
from statclf.models.naive_bayes import naiveBayes
from statclf.models.perceptron import perceptron
from statclf.models.qda import qda
from statclf.plots.boundary import plot_boundary
from statclf.plots.effect import plot_effect
from statclf.plots.pairs import pairs
from statclf.plots.plot import plot
from statclf.printing.rprint import rprint
from statclf.random import set_seed
from statclf.reports.broom import augment, glance, tidy
from statclf.reports.kable import kable
from statclf.rownumbers import RowNumbers
from statclf.selection.cross_validated import select_features
from statclf.selection.filters import filter_features
from statclf.selection.regsubsets import regsubsets
from statclf.selection.stepwise import step

__version__ = "0.1.0"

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

from . import sklearn as sklearn
from .base.bag_of_words import bag_of_words
from .base.binding import cbind
from .base.contrasts import contrasts
from .base.correlations import cor
from .base.datasets import data
from .base.draws.multivariate import mvrnorm
from .base.draws.univariate import rbinom, rnorm, runif, sample, sample_split, set_seed
from .base.factors import factor, gl, levels
from .base.files.reading import read_csv, read_csv2, read_table
from .base.logic import ifelse
from .base.missing_values import na_omit
from .base.names import names
from .base.options import options
from .base.shapes import dim, head, ncol, nrow, rows, tail
from .base.summaries import mean, sd
from .base.tables import prop_table, table
from .base.transforms import scale
from .base.vectors import rep
from .errors import ConvergenceWarning, RankWarning, SeparationWarning, StatclfError, StatclfWarning, UnsupportedError
from .evaluation.bootstrap import boot
from .evaluation.confusion import confusionMatrix
from .evaluation.cross_validation import cross_validate
from .evaluation.cv_glm import cv_glm
from .evaluation.importance import permutation_importance
from .evaluation.losses import cross_entropy, logistic_loss, sigmoid, softmax, zero_one_loss
from .evaluation.optimism import optimism
from .evaluation.probabilities import brier, calibration, pr_curve
from .evaluation.r_squared import R2
from .evaluation.roc import auc, roc
from .evaluation.roc_coordinates import coords
from .evaluation.roc_inference import ci_auc, roc_test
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
from .inference.classical.correlation import cor_test
from .inference.classical.counts import chisq_test, fisher_test
from .inference.classical.means import t_test
from .inference.classical.ranks import wilcox_test
from .inference.coefficient_tests import coefci, coeftest
from .inference.collinearity import vif
from .inference.hypotheses import linearHypothesis
from .inference.influence import cooks_distance, hatvalues, rstandard, rstudent
from .inference.intervals import confint, confint_default
from .inference.margins import avg_comparisons, avg_predictions, avg_slopes
from .inference.partial_tests import Anova
from .inference.pseudo_r2 import pseudo_r2
from .inference.robust import vcovCL, vcovHC
from .inference.single_terms import add1, drop1
from .models.components.prcomp import prcomp
from .models.components.regression import pcr, plsr
from .models.components.validation import MSEP, RMSEP, explvar
from .models.core.planes import boundary
from .models.descent.logistic_gd import logistic_gd
from .models.descent.perceptron import perceptron
from .models.discriminant.discriminant import discriminants
from .models.discriminant.gaussian_classes import gaussian_classes, simulate
from .models.discriminant.gaussian_mixture import gaussian_mixture
from .models.discriminant.lda import lda
from .models.discriminant.naive_bayes import naiveBayes
from .models.discriminant.qda import qda
from .models.engines.sklearn_model import sklearn_model
from .models.neighbours.knn import knn, knn_cv
from .models.neighbours.knn_model import knn_model
from .models.penalised.cv_glmnet import cv_glmnet
from .models.penalised.glmnet import glmnet
from .models.regression.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    negative_binomial,
    poisson,
    quasibinomial,
    quasipoisson,
)
from .models.regression.glm import glm
from .models.regression.glm_nb import glm_nb
from .models.regression.lm import lm
from .models.regression.multinom import multinom
from .models.regression.polr import polr
from .models.subsets.regsubsets import regsubsets
from .plots.boundary import plot_boundary
from .plots.coefficients import plot_coef
from .plots.components import biplot, validationplot
from .plots.effect import plot_effect
from .plots.images import plot_images
from .plots.pairs import pairs
from .plots.plot import plot
from .plots.roc import plot_roc
from .porting.public import port
from .printing.rprint import rprint
from .reports.broom import augment, glance, tidy
from .reports.kable import kable
from .rlang.sequences import seq
from .rownumbers import RowNumbers
from .saving.files import load_model, save_model
from .selection.cross_validated import select_features
from .selection.filters import filter_features
from .selection.stepwise import step
from .selection.tuning import tune

__version__: str

__all__ = [
    "AIC",
    "Anova",
    "BIC",
    "ConvergenceWarning",
    "Gamma",
    "MSEP",
    "R2",
    "RMSEP",
    "RankWarning",
    "RowNumbers",
    "SeparationWarning",
    "StatclfError",
    "StatclfWarning",
    "UnsupportedError",
    "accuracy",
    "add1",
    "anova",
    "auc",
    "augment",
    "avg_comparisons",
    "avg_predictions",
    "avg_slopes",
    "bag_of_words",
    "binomial",
    "biplot",
    "boot",
    "boundary",
    "brier",
    "calibration",
    "cbind",
    "chisq_test",
    "ci_auc",
    "coef",
    "coefci",
    "coeftest",
    "confint",
    "confint_default",
    "confusionMatrix",
    "contrasts",
    "cooks_distance",
    "coords",
    "cor",
    "cor_test",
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
    "explvar",
    "f1",
    "factor",
    "filter_features",
    "fisher_test",
    "fitted",
    "formula",
    "gaussian",
    "gaussian_classes",
    "gaussian_mixture",
    "gl",
    "glance",
    "glm",
    "glm_nb",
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
    "linearHypothesis",
    "lm",
    "load_model",
    "logLik",
    "logistic_gd",
    "logistic_loss",
    "mean",
    "model_matrix",
    "multinom",
    "mvrnorm",
    "na_omit",
    "naiveBayes",
    "names",
    "ncol",
    "negative_binomial",
    "nobs",
    "nrow",
    "optimism",
    "options",
    "pairs",
    "pcr",
    "perceptron",
    "permutation_importance",
    "plot",
    "plot_boundary",
    "plot_coef",
    "plot_effect",
    "plot_images",
    "plot_roc",
    "plsr",
    "poisson",
    "polr",
    "port",
    "pr_curve",
    "prcomp",
    "precision",
    "predict",
    "prop_table",
    "pseudo_r2",
    "qda",
    "quasibinomial",
    "quasipoisson",
    "rbinom",
    "read_csv",
    "read_csv2",
    "read_table",
    "recall",
    "regsubsets",
    "rep",
    "residuals",
    "rnorm",
    "roc",
    "roc_test",
    "rows",
    "rprint",
    "rstandard",
    "rstudent",
    "runif",
    "sample",
    "sample_split",
    "save_model",
    "scale",
    "sd",
    "select_features",
    "seq",
    "set_seed",
    "sigmoid",
    "simulate",
    "sklearn_model",
    "softmax",
    "step",
    "summary",
    "t_test",
    "table",
    "tail",
    "terms",
    "tidy",
    "tune",
    "update",
    "validationplot",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
    "wilcox_test",
    "zero_one_loss",
]

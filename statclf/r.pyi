# Written by `make reference`, so that editors can complete the names of statclf.r.
# ruff: noqa: E501, I001
# fmt: off

from typing import Any

import numpy as np

from statclf.base.applying import aggregate as aggregate
from statclf.base.applying import apply as apply
from statclf.base.applying import combn as combn
from statclf.base.applying import lapply as lapply
from statclf.base.applying import mapply as mapply
from statclf.base.applying import replicate as replicate
from statclf.base.applying import sapply as sapply
from statclf.base.applying import split as split
from statclf.base.applying import tapply as tapply
from statclf.base.attributes import attr as attr
from statclf.base.attributes import attributes as attributes
from statclf.base.attributes import scale_with_attributes as scale_with_attributes
from statclf.base.bag_of_words import bag_of_words as bag_of_words
from statclf.base.binding import cbind as cbind
from statclf.base.binding import rbind as rbind
from statclf.base.by_group import ave as ave
from statclf.base.by_group import by as by
from statclf.base.by_group import reorder as reorder
from statclf.base.by_group import rowsum as rowsum
from statclf.base.by_group import stack as stack
from statclf.base.calling import do_call as do_call
from statclf.base.catching import caught as caught
from statclf.base.catching import conditionMessage as conditionMessage
from statclf.base.catching import raising_warnings as raising_warnings
from statclf.base.classes import class_ as class_
from statclf.base.classes import inherits as inherits
from statclf.base.classes import is_character as is_character
from statclf.base.classes import is_data_frame as is_data_frame
from statclf.base.classes import is_factor as is_factor
from statclf.base.classes import is_list as is_list
from statclf.base.classes import is_logical as is_logical
from statclf.base.classes import is_matrix as is_matrix
from statclf.base.classes import is_null as is_null
from statclf.base.classes import is_numeric as is_numeric
from statclf.base.classes import set_class as set_class
from statclf.base.clock import proc_time as proc_time
from statclf.base.clock import Sys_Date as Sys_Date
from statclf.base.clock import Sys_sleep as Sys_sleep
from statclf.base.clock import Sys_time as Sys_time
from statclf.base.console import cat as cat
from statclf.base.console import message as message
from statclf.base.console import printCoefmat as printCoefmat
from statclf.base.console import printed as printed
from statclf.base.console import stop as stop
from statclf.base.console import warning as warning
from statclf.base.console import writeLines as writeLines
from statclf.base.contrasts import contr_helmert as contr_helmert
from statclf.base.contrasts import contr_sum as contr_sum
from statclf.base.contrasts import contr_treatment as contr_treatment
from statclf.base.contrasts import contrasts as contrasts
from statclf.base.conversions import as_character as as_character
from statclf.base.conversions import as_formula as as_formula
from statclf.base.conversions import as_integer as as_integer
from statclf.base.conversions import as_logical as as_logical
from statclf.base.conversions import as_numeric as as_numeric
from statclf.base.conversions import as_vector as as_vector
from statclf.base.correlations import cor as cor
from statclf.base.correlations import cov as cov
from statclf.base.correlations import var as var
from statclf.base.cross_tables import as_table as as_table
from statclf.base.cross_tables import ftable as ftable
from statclf.base.cross_tables import margin_table as margin_table
from statclf.base.cross_tables import tabulate as tabulate
from statclf.base.cross_tables import xtabs as xtabs
from statclf.base.datasets import data as data
from statclf.base.dates import as_Date as as_Date
from statclf.base.dates import difftime as difftime
from statclf.base.dates import months as months
from statclf.base.dates import seq_Date as seq_Date
from statclf.base.dates import weekdays as weekdays
from statclf.base.decompositions import chol as chol
from statclf.base.decompositions import chol2inv as chol2inv
from statclf.base.decompositions import eigen as eigen
from statclf.base.decompositions import svd as svd
from statclf.base.distances import dist as dist
from statclf.base.distances import mahalanobis as mahalanobis
from statclf.base.draws.families import rbeta as rbeta
from statclf.base.draws.families import rcauchy as rcauchy
from statclf.base.draws.families import rchisq as rchisq
from statclf.base.draws.families import rf as rf
from statclf.base.draws.families import rgamma as rgamma
from statclf.base.draws.families import rgeom as rgeom
from statclf.base.draws.families import rlnorm as rlnorm
from statclf.base.draws.families import rlogis as rlogis
from statclf.base.draws.families import rnbinom as rnbinom
from statclf.base.draws.families import rt as rt
from statclf.base.draws.families import rweibull as rweibull
from statclf.base.draws.multivariate import mvrnorm as mvrnorm
from statclf.base.draws.univariate import jitter as jitter
from statclf.base.draws.univariate import rbinom as rbinom
from statclf.base.draws.univariate import rexp as rexp
from statclf.base.draws.univariate import RNGkind as RNGkind
from statclf.base.draws.univariate import RNGversion as RNGversion
from statclf.base.draws.univariate import rnorm as rnorm
from statclf.base.draws.univariate import rpois as rpois
from statclf.base.draws.univariate import runif as runif
from statclf.base.draws.univariate import sample as sample
from statclf.base.draws.univariate import sample_split as sample_split
from statclf.base.draws.univariate import set_seed as set_seed
from statclf.base.equality import all_equal as all_equal
from statclf.base.equality import identical as identical
from statclf.base.factors import addNA as addNA
from statclf.base.factors import as_factor as as_factor
from statclf.base.factors import droplevels as droplevels
from statclf.base.factors import factor as factor
from statclf.base.factors import gl as gl
from statclf.base.factors import levels as levels
from statclf.base.factors import nlevels as nlevels
from statclf.base.factors import set_levels as set_levels
from statclf.base.files.folders import here as here
from statclf.base.files.folders import list_files as list_files
from statclf.base.files.folders import normalizePath as normalizePath
from statclf.base.files.folders import tempdir as tempdir
from statclf.base.files.folders import tempfile_ as tempfile_
from statclf.base.files.lines import readLines as readLines
from statclf.base.files.reading import read_csv as read_csv
from statclf.base.files.reading import read_csv2 as read_csv2
from statclf.base.files.reading import read_delim as read_delim
from statclf.base.files.reading import read_delim2 as read_delim2
from statclf.base.files.reading import read_table as read_table
from statclf.base.files.writing import write_csv as write_csv
from statclf.base.files.writing import write_csv2 as write_csv2
from statclf.base.files.writing import write_table as write_table
from statclf.base.formatting import format_ as format_
from statclf.base.formatting import format_pval as format_pval
from statclf.base.formatting import formatC as formatC
from statclf.base.formatting import prettyNum as prettyNum
from statclf.base.formatting import sprintf as sprintf
from statclf.base.formula_text import all_vars as all_vars
from statclf.base.formula_text import reformulate as reformulate
from statclf.base.formula_variables import formula_parts as formula_parts
from statclf.base.frame_methods import as_data_frame_matrix as as_data_frame_matrix
from statclf.base.frame_methods import cbind_data_frame as cbind_data_frame
from statclf.base.frame_methods import rbind_data_frame as rbind_data_frame
from statclf.base.frames import as_data_frame as as_data_frame
from statclf.base.frames import data_frame as data_frame
from statclf.base.frames import expand_grid as expand_grid
from statclf.base.frames import subset as subset
from statclf.base.functionals import Filter as Filter
from statclf.base.functionals import Map as Map
from statclf.base.functionals import Negate as Negate
from statclf.base.functionals import Reduce as Reduce
from statclf.base.indexing.extracting import dollar as dollar
from statclf.base.indexing.extracting import element1 as element1
from statclf.base.indexing.extracting import index1 as index1
from statclf.base.indexing.replacing import replace1 as replace1
from statclf.base.indexing.replacing import replace_element1 as replace_element1
from statclf.base.lists import as_list as as_list
from statclf.base.lists import list_ as list_
from statclf.base.lists import unclassed as unclassed
from statclf.base.lists import unlist as unlist
from statclf.base.logic import all_ as all_
from statclf.base.logic import any_ as any_
from statclf.base.logic import if_else as if_else
from statclf.base.logic import ifelse as ifelse
from statclf.base.logic import is_infinite as is_infinite
from statclf.base.logic import isFALSE as isFALSE
from statclf.base.logic import isTRUE as isTRUE
from statclf.base.logic import match_arg as match_arg
from statclf.base.logic import stopifnot as stopifnot
from statclf.base.logic import which as which
from statclf.base.logic import which_max as which_max
from statclf.base.logic import which_min as which_min
from statclf.base.mathematics import abs_ as abs_
from statclf.base.mathematics import atan2 as atan2
from statclf.base.mathematics import choose as choose
from statclf.base.mathematics import log as log
from statclf.base.mathematics import logb as logb
from statclf.base.mathematics import pmax as pmax
from statclf.base.mathematics import pmin as pmin
from statclf.base.mathematics import round_ as round_
from statclf.base.mathematics import signif as signif
from statclf.base.matrices import array as array
from statclf.base.matrices import as_matrix as as_matrix
from statclf.base.matrices import colMeans as colMeans
from statclf.base.matrices import colSums as colSums
from statclf.base.matrices import cov2cor as cov2cor
from statclf.base.matrices import crossprod as crossprod
from statclf.base.matrices import data_matrix as data_matrix
from statclf.base.matrices import det as det
from statclf.base.matrices import diag as diag
from statclf.base.matrices import drop as drop
from statclf.base.matrices import lower_tri as lower_tri
from statclf.base.matrices import matrix as matrix
from statclf.base.matrices import matrix_product as matrix_product
from statclf.base.matrices import outer as outer
from statclf.base.matrices import rowMeans as rowMeans
from statclf.base.matrices import rowSums as rowSums
from statclf.base.matrices import set_diag as set_diag
from statclf.base.matrices import set_dim as set_dim
from statclf.base.matrices import solve as solve
from statclf.base.matrices import sweep as sweep
from statclf.base.matrices import t as t
from statclf.base.matrices import tcrossprod as tcrossprod
from statclf.base.matrices import upper_tri as upper_tri
from statclf.base.merging import merge as merge
from statclf.base.missing_values import anyNA as anyNA
from statclf.base.missing_values import complete_cases as complete_cases
from statclf.base.missing_values import is_finite as is_finite
from statclf.base.missing_values import is_na as is_na
from statclf.base.missing_values import is_nan as is_nan
from statclf.base.missing_values import na_omit as na_omit
from statclf.base.names import colnames as colnames
from statclf.base.names import dimnames as dimnames
from statclf.base.names import names as names
from statclf.base.names import rownames as rownames
from statclf.base.names import set_colnames as set_colnames
from statclf.base.names import set_dimnames as set_dimnames
from statclf.base.names import set_rownames as set_rownames
from statclf.base.names import setNames as setNames
from statclf.base.names import unname as unname
from statclf.base.operators import holds as holds
from statclf.base.operators import negative as negative
from statclf.base.operators import not_ as not_
from statclf.base.operators import values_of as values_of
from statclf.base.operators import xor as xor
from statclf.base.optimising import optim as optim
from statclf.base.optimising import optimize as optimize
from statclf.base.options import getOption as getOption
from statclf.base.options import options as options
from statclf.base.ordering import order as order
from statclf.base.ordering import rank as rank
from statclf.base.ordering import rev as rev
from statclf.base.ordering import sort as sort
from statclf.base.positions import anyDuplicated as anyDuplicated
from statclf.base.positions import col as col
from statclf.base.positions import findInterval as findInterval
from statclf.base.positions import lengths as lengths
from statclf.base.positions import max_col as max_col
from statclf.base.positions import NCOL as NCOL
from statclf.base.positions import NROW as NROW
from statclf.base.positions import replace_values as replace_values
from statclf.base.positions import rle as rle
from statclf.base.positions import row as row
from statclf.base.positions import setequal as setequal
from statclf.base.series import approx as approx
from statclf.base.series import filter_ as filter_
from statclf.base.series import lowess as lowess
from statclf.base.session import basename as basename
from statclf.base.session import dir_create as dir_create
from statclf.base.session import dir_exists as dir_exists
from statclf.base.session import dirname as dirname
from statclf.base.session import errors_allowed as errors_allowed
from statclf.base.session import file_exists as file_exists
from statclf.base.session import file_path as file_path
from statclf.base.session import getwd as getwd
from statclf.base.session import hidden_output as hidden_output
from statclf.base.session import quit_ as quit_
from statclf.base.session import setwd as setwd
from statclf.base.session import Sys_getenv as Sys_getenv
from statclf.base.sets import duplicated as duplicated
from statclf.base.sets import intersect as intersect
from statclf.base.sets import is_in as is_in
from statclf.base.sets import match as match
from statclf.base.sets import setdiff as setdiff
from statclf.base.sets import union as union
from statclf.base.sets import unique as unique
from statclf.base.shapes import dim as dim
from statclf.base.shapes import head as head
from statclf.base.shapes import length as length
from statclf.base.shapes import ncol as ncol
from statclf.base.shapes import nrow as nrow
from statclf.base.shapes import rows as rows
from statclf.base.shapes import tail as tail
from statclf.base.slots import set_slot as set_slot
from statclf.base.slots import slot as slot
from statclf.base.slots import slotNames as slotNames
from statclf.base.storage import is_ as is_
from statclf.base.storage import is_atomic as is_atomic
from statclf.base.storage import is_double as is_double
from statclf.base.storage import is_function as is_function
from statclf.base.storage import is_integer as is_integer
from statclf.base.storage import is_ordered as is_ordered
from statclf.base.storage import is_table as is_table
from statclf.base.storage import is_vector as is_vector
from statclf.base.storage import mode as mode
from statclf.base.storage import typeof as typeof
from statclf.base.storage import unclass as unclass
from statclf.base.structure import str_ as str_
from statclf.base.summaries import diff as diff
from statclf.base.summaries import fivenum as fivenum
from statclf.base.summaries import IQR as IQR
from statclf.base.summaries import mad as mad
from statclf.base.summaries import max_ as max_
from statclf.base.summaries import mean as mean
from statclf.base.summaries import median as median
from statclf.base.summaries import min_ as min_
from statclf.base.summaries import prod as prod
from statclf.base.summaries import quantile as quantile
from statclf.base.summaries import range_ as range_
from statclf.base.summaries import sd as sd
from statclf.base.summaries import sum_ as sum_
from statclf.base.summaries import weighted_mean as weighted_mean
from statclf.base.tables import addmargins as addmargins
from statclf.base.tables import prop_table as prop_table
from statclf.base.tables import table as table
from statclf.base.text import grep as grep
from statclf.base.text import grepl as grepl
from statclf.base.text import gsub as gsub
from statclf.base.text import nchar as nchar
from statclf.base.text import paste as paste
from statclf.base.text import paste0 as paste0
from statclf.base.text import strsplit as strsplit
from statclf.base.text import sub as sub
from statclf.base.text import substr as substr
from statclf.base.text import tolower as tolower
from statclf.base.text import toupper as toupper
from statclf.base.text import trimws as trimws
from statclf.base.text_parts import endsWith as endsWith
from statclf.base.text_parts import make_names as make_names
from statclf.base.text_parts import matched_text as matched_text
from statclf.base.text_parts import regexpr as regexpr
from statclf.base.text_parts import startsWith as startsWith
from statclf.base.text_parts import strrep as strrep
from statclf.base.text_parts import substring as substring
from statclf.base.text_parts import toString as toString
from statclf.base.transforms import poly as poly
from statclf.base.transforms import scale as scale
from statclf.base.vectors import append as append
from statclf.base.vectors import c as c
from statclf.base.vectors import numeric as numeric
from statclf.base.vectors import rep as rep
from statclf.base.vectors import rep_len as rep_len
from statclf.base.vectors import seq_along as seq_along
from statclf.base.vectors import seq_len as seq_len
from statclf.base.vectors import vector as vector
from statclf.errors import ConvergenceWarning as ConvergenceWarning
from statclf.errors import RankWarning as RankWarning
from statclf.errors import SeparationWarning as SeparationWarning
from statclf.errors import StatclfError as StatclfError
from statclf.errors import StatclfWarning as StatclfWarning
from statclf.errors import UnsupportedError as UnsupportedError
from statclf.evaluation.boot_intervals import boot_ci as boot_ci
from statclf.evaluation.bootstrap import boot as boot
from statclf.evaluation.confusion import confusionMatrix as confusionMatrix
from statclf.evaluation.cross_validation import cross_validate as cross_validate
from statclf.evaluation.cv_glm import cv_glm as cv_glm
from statclf.evaluation.importance import permutation_importance as permutation_importance
from statclf.evaluation.losses import cross_entropy as cross_entropy
from statclf.evaluation.losses import logistic_loss as logistic_loss
from statclf.evaluation.losses import sigmoid as sigmoid
from statclf.evaluation.losses import softmax as softmax
from statclf.evaluation.losses import zero_one_loss as zero_one_loss
from statclf.evaluation.multiclass_roc import multiclass_roc as multiclass_roc
from statclf.evaluation.optimism import optimism as optimism
from statclf.evaluation.probabilities import brier as brier
from statclf.evaluation.probabilities import calibration as calibration
from statclf.evaluation.probabilities import pr_curve as pr_curve
from statclf.evaluation.r_squared import R2 as R2
from statclf.evaluation.roc import auc as auc
from statclf.evaluation.roc import roc as roc
from statclf.evaluation.roc_coordinates import coords as coords
from statclf.evaluation.roc_inference import ci_auc as ci_auc
from statclf.evaluation.roc_inference import roc_test as roc_test
from statclf.evaluation.scores import accuracy as accuracy
from statclf.evaluation.scores import f1 as f1
from statclf.evaluation.scores import precision as precision
from statclf.evaluation.scores import recall as recall
from statclf.generics import AIC as AIC
from statclf.generics import BIC as BIC
from statclf.generics import coef as coef
from statclf.generics import deviance as deviance
from statclf.generics import df_residual as df_residual
from statclf.generics import fitted as fitted
from statclf.generics import formula as formula
from statclf.generics import logLik as logLik
from statclf.generics import model_matrix as model_matrix
from statclf.generics import nobs as nobs
from statclf.generics import predict as predict
from statclf.generics import residuals as residuals
from statclf.generics import summary as summary
from statclf.generics import terms as terms
from statclf.generics import update as update
from statclf.generics import vcov as vcov
from statclf.inference.anova import anova as anova
from statclf.inference.assumptions import bptest as bptest
from statclf.inference.assumptions import dwtest as dwtest
from statclf.inference.assumptions import ncvTest as ncvTest
from statclf.inference.bandwidths import bw_nrd as bw_nrd
from statclf.inference.bandwidths import bw_nrd0 as bw_nrd0
from statclf.inference.bandwidths import bw_SJ as bw_SJ
from statclf.inference.classical.correlation import cor_test as cor_test
from statclf.inference.classical.counts import chisq_test as chisq_test
from statclf.inference.classical.counts import fisher_test as fisher_test
from statclf.inference.classical.groups import bartlett_test as bartlett_test
from statclf.inference.classical.groups import kruskal_test as kruskal_test
from statclf.inference.classical.groups import leveneTest as leveneTest
from statclf.inference.classical.groups import var_test as var_test
from statclf.inference.classical.means import t_test as t_test
from statclf.inference.classical.proportions import binom_test as binom_test
from statclf.inference.classical.proportions import mcnemar_test as mcnemar_test
from statclf.inference.classical.proportions import prop_test as prop_test
from statclf.inference.classical.ranks import wilcox_test as wilcox_test
from statclf.inference.classical.shapes import ks_test as ks_test
from statclf.inference.classical.shapes import shapiro_test as shapiro_test
from statclf.inference.coefficient_tests import coefci as coefci
from statclf.inference.coefficient_tests import coeftest as coeftest
from statclf.inference.collinearity import alias as alias
from statclf.inference.collinearity import vif as vif
from statclf.inference.density import density as density
from statclf.inference.ecdf import ecdf as ecdf
from statclf.inference.fit_figures import extractAIC as extractAIC
from statclf.inference.fit_figures import lrtest as lrtest
from statclf.inference.fit_figures import model_frame as model_frame
from statclf.inference.fit_figures import model_response as model_response
from statclf.inference.fit_figures import sigma as sigma
from statclf.inference.hypotheses import linearHypothesis as linearHypothesis
from statclf.inference.influence import cooks_distance as cooks_distance
from statclf.inference.influence import dfbeta as dfbeta
from statclf.inference.influence import dfbetas as dfbetas
from statclf.inference.influence import dffits as dffits
from statclf.inference.influence import hatvalues as hatvalues
from statclf.inference.influence import lm_influence as lm_influence
from statclf.inference.influence import rstandard as rstandard
from statclf.inference.influence import rstudent as rstudent
from statclf.inference.intervals import confint as confint
from statclf.inference.intervals import confint_default as confint_default
from statclf.inference.margins import avg_comparisons as avg_comparisons
from statclf.inference.margins import avg_predictions as avg_predictions
from statclf.inference.margins import avg_slopes as avg_slopes
from statclf.inference.multiple_comparisons import p_adjust as p_adjust
from statclf.inference.multiple_comparisons import TukeyHSD as TukeyHSD
from statclf.inference.partial_tests import Anova as Anova
from statclf.inference.pseudo_r2 import pseudo_r2 as pseudo_r2
from statclf.inference.robust import vcovCL as vcovCL
from statclf.inference.robust import vcovHC as vcovHC
from statclf.inference.single_terms import add1 as add1
from statclf.inference.single_terms import drop1 as drop1
from statclf.models.boosting.gbm import gbm as gbm
from statclf.models.boosting.gbm import gbm_fit as gbm_fit
from statclf.models.boosting.gbm import relative_influence as relative_influence
from statclf.models.components.prcomp import prcomp as prcomp
from statclf.models.components.regression import pcr as pcr
from statclf.models.components.regression import plsr as plsr
from statclf.models.components.validation import explvar as explvar
from statclf.models.components.validation import MSEP as MSEP
from statclf.models.components.validation import RMSEP as RMSEP
from statclf.models.core.planes import boundary as boundary
from statclf.models.descent.logistic_gd import logistic_gd as logistic_gd
from statclf.models.descent.perceptron import perceptron as perceptron
from statclf.models.discriminant.discriminant import discriminants as discriminants
from statclf.models.discriminant.gaussian_classes import gaussian_classes as gaussian_classes
from statclf.models.discriminant.gaussian_classes import simulate as simulate
from statclf.models.discriminant.gaussian_mixture import gaussian_mixture as gaussian_mixture
from statclf.models.discriminant.lda import lda as lda
from statclf.models.discriminant.naive_bayes import naiveBayes as naiveBayes
from statclf.models.discriminant.qda import qda as qda
from statclf.models.engines.sklearn_model import sklearn_model as sklearn_model
from statclf.models.forests.inspecting import getTree as getTree
from statclf.models.forests.inspecting import importance as importance
from statclf.models.forests.inspecting import treesize as treesize
from statclf.models.forests.inspecting import varUsed as varUsed
from statclf.models.forests.random_forest import randomForest as randomForest
from statclf.models.forests.roughfix import na_roughfix as na_roughfix
from statclf.models.neighbours.knn import knn as knn
from statclf.models.neighbours.knn import knn_cv as knn_cv
from statclf.models.neighbours.knn_model import knn_model as knn_model
from statclf.models.penalised.cv_glmnet import cv_glmnet as cv_glmnet
from statclf.models.penalised.glmnet import glmnet as glmnet
from statclf.models.regression.aov import aov as aov
from statclf.models.regression.aov import as_aov as as_aov
from statclf.models.regression.aov import summary_lm as summary_lm
from statclf.models.regression.families import binomial as binomial
from statclf.models.regression.families import Gamma as Gamma
from statclf.models.regression.families import gaussian as gaussian
from statclf.models.regression.families import inverse_gaussian as inverse_gaussian
from statclf.models.regression.families import negative_binomial as negative_binomial
from statclf.models.regression.families import poisson as poisson
from statclf.models.regression.families import quasibinomial as quasibinomial
from statclf.models.regression.families import quasipoisson as quasipoisson
from statclf.models.regression.glm import glm as glm
from statclf.models.regression.glm_nb import glm_nb as glm_nb
from statclf.models.regression.lm import lm as lm
from statclf.models.regression.multinom import multinom as multinom
from statclf.models.regression.polr import polr as polr
from statclf.models.subsets.regsubsets import regsubsets as regsubsets
from statclf.models.svm.svm import svm as svm
from statclf.models.trees.cv_tree import cv_tree as cv_tree
from statclf.models.trees.rpart import na_rpart as na_rpart
from statclf.models.trees.rpart import printcp as printcp
from statclf.models.trees.rpart import prune as prune
from statclf.models.trees.rpart import rpart as rpart
from statclf.models.trees.rpart_control import rpart_control as rpart_control
from statclf.models.trees.tree import tree as tree
from statclf.models.trees.tree_control import tree_control as tree_control
from statclf.models.trees.tree_pruning import misclass_tree as misclass_tree
from statclf.models.trees.tree_pruning import prune_misclass as prune_misclass
from statclf.models.trees.tree_pruning import prune_tree as prune_tree
from statclf.models.trees.tree_pruning import snip_tree as snip_tree
from statclf.packages.caret.balancing import downSample as downSample
from statclf.packages.caret.balancing import upSample as upSample
from statclf.packages.caret.comparing import resamples as resamples
from statclf.packages.caret.control import trainControl as trainControl
from statclf.packages.caret.dependent_rows import createTimeSlices as createTimeSlices
from statclf.packages.caret.dependent_rows import groupKFold as groupKFold
from statclf.packages.caret.dummies import dummyVars as dummyVars
from statclf.packages.caret.filters import findCorrelation as findCorrelation
from statclf.packages.caret.filters import nearZeroVar as nearZeroVar
from statclf.packages.caret.importance import varImp as varImp
from statclf.packages.caret.neighbours import knn3 as knn3
from statclf.packages.caret.neighbours import knnreg as knnreg
from statclf.packages.caret.partitions import createDataPartition as createDataPartition
from statclf.packages.caret.partitions import createFolds as createFolds
from statclf.packages.caret.partitions import createMultiFolds as createMultiFolds
from statclf.packages.caret.partitions import createResample as createResample
from statclf.packages.caret.performance import getTrainPerf as getTrainPerf
from statclf.packages.caret.preprocess import preProcess as preProcess
from statclf.packages.caret.scores import caret_precision as caret_precision
from statclf.packages.caret.scores import caret_recall as caret_recall
from statclf.packages.caret.scores import defaultSummary as defaultSummary
from statclf.packages.caret.scores import F_meas as F_meas
from statclf.packages.caret.scores import MAE as MAE
from statclf.packages.caret.scores import mnLogLoss as mnLogLoss
from statclf.packages.caret.scores import negPredValue as negPredValue
from statclf.packages.caret.scores import posPredValue as posPredValue
from statclf.packages.caret.scores import postResample as postResample
from statclf.packages.caret.scores import RMSE as RMSE
from statclf.packages.caret.scores import sensitivity as sensitivity
from statclf.packages.caret.scores import specificity as specificity
from statclf.packages.caret.scores import twoClassSummary as twoClassSummary
from statclf.packages.caret.train import train as train
from statclf.packages.data_table.reading import fread as fread
from statclf.packages.data_table.tables import as_data_table as as_data_table
from statclf.packages.data_table.tables import data_table as data_table
from statclf.packages.data_table.tables import is_data_table as is_data_table
from statclf.packages.data_table.tables import not_data_table as not_data_table
from statclf.packages.data_table.tables import not_tibble as not_tibble
from statclf.packages.data_table.tables import sort_key_in as sort_key_in
from statclf.packages.data_table.tables import stored_in as stored_in
from statclf.packages.data_table.tables import without_columns as without_columns
from statclf.packages.data_table.writing import fwrite as fwrite
from statclf.packages.e1071 import best_randomForest as best_randomForest
from statclf.packages.e1071 import best_rpart as best_rpart
from statclf.packages.e1071 import best_svm as best_svm
from statclf.packages.e1071 import best_tune as best_tune
from statclf.packages.e1071 import tune_knn as tune_knn
from statclf.packages.e1071 import tune_randomForest as tune_randomForest
from statclf.packages.e1071 import tune_rpart as tune_rpart
from statclf.packages.e1071 import tune_svm as tune_svm
from statclf.packages.rocr.performance import performance as performance
from statclf.packages.rocr.prediction import prediction as prediction
from statclf.plots.boosting import gbm_perf as gbm_perf
from statclf.plots.boundary import plot_boundary as plot_boundary
from statclf.plots.box_cox import boxcox as boxcox
from statclf.plots.coefficients import plot_coef as plot_coef
from statclf.plots.devices import dev_off as dev_off
from statclf.plots.devices import graphics_off as graphics_off
from statclf.plots.devices import par as par
from statclf.plots.devices import pdf as pdf
from statclf.plots.devices import png as png
from statclf.plots.effect import plot_effect as plot_effect
from statclf.plots.forest_tuning import tuneRF as tuneRF
from statclf.plots.graphics.additions import layout as layout
from statclf.plots.graphics.colours import gray as gray
from statclf.plots.graphics.colours import rainbow as rainbow
from statclf.plots.graphics.colours import rgb as rgb
from statclf.plots.graphics.palettes import adjustcolor as adjustcolor
from statclf.plots.graphics.palettes import brewer_pal as brewer_pal
from statclf.plots.graphics.palettes import col2rgb as col2rgb
from statclf.plots.graphics.palettes import colorRampPalette as colorRampPalette
from statclf.plots.graphics.palettes import colors as colors
from statclf.plots.graphics.palettes import gray_colors as gray_colors
from statclf.plots.graphics.palettes import heat_colors as heat_colors
from statclf.plots.graphics.palettes import palette as palette
from statclf.plots.graphics.palettes import terrain_colors as terrain_colors
from statclf.plots.graphics.palettes import topo_colors as topo_colors
from statclf.plots.images import plot_images as plot_images
from statclf.porting.public import port as port
from statclf.porting.verbs import as_columns as as_columns
from statclf.porting.verbs import as_sparse as as_sparse
from statclf.porting.verbs import column_of as column_of
from statclf.porting.verbs import column_or as column_or
from statclf.porting.verbs import counting as counting
from statclf.porting.verbs import echo as echo
from statclf.porting.verbs import is_case as is_case
from statclf.porting.verbs import method_for as method_for
from statclf.porting.verbs import not_ported as not_ported
from statclf.porting.verbs import r_integer as r_integer
from statclf.porting.verbs import row_selector as row_selector
from statclf.porting.verbs import skipped as skipped
from statclf.porting.verbs import with_unit as with_unit
from statclf.printing.rprint import rprint as rprint
from statclf.reports.broom import augment as augment
from statclf.reports.broom import glance as glance
from statclf.reports.broom import tidy as tidy
from statclf.reports.kable import kable as kable
from statclf.rlang.sequences import integers as integers
from statclf.rlang.sequences import seq as seq
from statclf.rownumbers import RowNumbers as RowNumbers
from statclf.saving.files import load_model as load_model
from statclf.saving.files import save_model as save_model
from statclf.saving.r_files import load as load
from statclf.saving.r_files import readRDS as readRDS
from statclf.saving.r_files import save as save
from statclf.saving.r_files import saveRDS as saveRDS
from statclf.saving.r_files import workspace as workspace
from statclf.selection.cross_validated import select_features as select_features
from statclf.selection.filters import filter_features as filter_features
from statclf.selection.stepwise import step as step
from statclf.selection.stepwise import stepAIC as stepAIC
from statclf.selection.tune_control import tune_control as tune_control
from statclf.selection.tuning import tune as tune

NA: float
NaN: float
Inf: float
pi: float
letters: np.ndarray
LETTERS: np.ndarray
month_name: np.ndarray
month_abb: np.ndarray
MISSING: object
ALL: object

def dbeta(x: object, shape1: object, shape2: object, *, log: bool = False, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the beta distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dbeta`.
    """

def dbinom(x: object, size: object, prob: object, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dbinom`.
    """

def dcauchy(x: object, location: object = 0, scale: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in Cauchy's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dcauchy`.
    """

def dchisq(x: object, df: object, *, log: bool = False, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the chi-squared distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dchisq`.
    """

def dexp(x: object, rate: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the exponential distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dexp`.
    """

def df(x: object, df1: object, df2: object, *, log: bool = False, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the F distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::df`.
    """

def dgamma(x: object, shape: object, rate: object = 1, scale: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the gamma distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dgamma`.
    """

def dgeom(x: object, prob: object, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the geometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dgeom`.
    """

def dhyper(x: object, m: object, n: object, k: object, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the hypergeometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dhyper`.
    """

def dlnorm(x: object, meanlog: object = 0, sdlog: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the log-normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dlnorm`.
    """

def dlogis(x: object, location: object = 0, scale: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the logistic distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dlogis`.
    """

def dnbinom(x: object, size: object, prob: object = 1, mu: object = 0, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the negative binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dnbinom`.
    """

def dnorm(x: object, mean: object = 0, sd: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dnorm`.
    """

def dpois(x: object, lambda_: object, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in Poisson's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dpois`.
    """

def dt(x: object, df: object, *, log: bool = False, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in Student's t distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dt`.
    """

def dunif(x: object, min: object = 0, max: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in the uniform distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dunif`.
    """

def dweibull(x: object, shape: object, scale: object = 1, log: bool = False, *, like_r: bool = False) -> Any:
    r"""The density, or for counts the probability, of each value in Weibull's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::dweibull`.
    """

def pbeta(q: object, shape1: object, shape2: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the beta distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pbeta`.
    """

def pbinom(q: object, size: object, prob: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pbinom`.
    """

def pcauchy(q: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in Cauchy's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pcauchy`.
    """

def pchisq(q: object, df: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the chi-squared distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pchisq`.
    """

def pexp(q: object, rate: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the exponential distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pexp`.
    """

def pf(q: object, df1: object, df2: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the F distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pf`.
    """

def pgamma(q: object, shape: object, rate: object = 1, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the gamma distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pgamma`.
    """

def pgeom(q: object, prob: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the geometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pgeom`.
    """

def phyper(q: object, m: object, n: object, k: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the hypergeometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::phyper`.
    """

def plnorm(q: object, meanlog: object = 0, sdlog: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the log-normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::plnorm`.
    """

def plogis(q: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the logistic distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::plogis`.
    """

def pnbinom(q: object, size: object, prob: object = 1, mu: object = 0, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the negative binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pnbinom`.
    """

def pnorm(q: object, mean: object = 0, sd: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pnorm`.
    """

def ppois(q: object, lambda_: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in Poisson's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::ppois`.
    """

def pt(q: object, df: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in Student's t distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pt`.
    """

def punif(q: object, min: object = 0, max: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in the uniform distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::punif`.
    """

def pweibull(q: object, shape: object, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The probability of at most `q`, or of more, in Weibull's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::pweibull`.
    """

def qbeta(p: object, shape1: object, shape2: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The quantile of the beta distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qbeta`.
    """

def qbinom(p: object, size: object, prob: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qbinom`.
    """

def qcauchy(p: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of Cauchy's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qcauchy`.
    """

def qchisq(p: object, df: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The quantile of the chi-squared distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qchisq`.
    """

def qexp(p: object, rate: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the exponential distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qexp`.
    """

def qf(p: object, df1: object, df2: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The quantile of the F distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qf`.
    """

def qgamma(p: object, shape: object, rate: object = 1, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the gamma distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qgamma`.
    """

def qgeom(p: object, prob: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the geometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qgeom`.
    """

def qhyper(p: object, m: object, n: object, k: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the hypergeometric distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qhyper`.
    """

def qlnorm(p: object, meanlog: object = 0, sdlog: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the log-normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qlnorm`.
    """

def qlogis(p: object, location: object = 0, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the logistic distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qlogis`.
    """

def qnbinom(p: object, size: object, prob: object = 1, mu: object = 0, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the negative binomial distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qnbinom`.
    """

def qnorm(p: object, mean: object = 0, sd: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the normal distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qnorm`.
    """

def qpois(p: object, lambda_: object, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of Poisson's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qpois`.
    """

def qt(p: object, df: object, *, lower_tail: bool = True, log_p: bool = False, like_r: bool = False) -> Any:
    r"""The quantile of Student's t distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qt`.
    """

def qunif(p: object, min: object = 0, max: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of the uniform distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qunif`.
    """

def qweibull(p: object, shape: object, scale: object = 1, lower_tail: bool = True, log_p: bool = False, *, like_r: bool = False) -> Any:
    r"""The quantile of Weibull's distribution.

    With `like_r`, vectors of any lengths are recycled, and a parameter out of its range gives NaN.

    R: `stats::qweibull`.
    """

def as_ordered(x: object) -> Any:
    r"""An ordered factor as it is, with any unused levels, and else `ordered(x)`.

    R: `base::as.ordered`.
    """

def cut(x: object, breaks: object, labels: object = None, include_lowest: object = False, right: object = True, dig_lab: object = 3, ordered_result: object = False) -> Any:
    r"""A factor of the interval in which each value lies. `breaks` gives their ends, or their number.

    R: `base::cut`.
    """

def interaction(*factors: object, drop: object = False, sep: object = '.') -> Any:
    r"""A factor of the combinations of levels, the first varying fastest. `drop` leaves out those that do not occur.

    R: `base::interaction`.
    """

def ordered(x: object, levels: object = None, labels: object = None) -> Any:
    r"""`factor`, with levels that run from least to greatest.

    R: `base::ordered`.
    """

def relevel(x: object, ref: object) -> Any:
    r"""The factor with the level `ref` first, which makes it the baseline of a model.

    R: `stats::relevel`.
    """

def acos(x: object) -> Any:
    r"""The inverse cosine.

    R: `base::acos`.
    """

def acosh(x: object) -> Any:
    r"""The inverse hyperbolic cosine.

    R: `base::acosh`.
    """

def asin(x: object) -> Any:
    r"""The inverse sine.

    R: `base::asin`.
    """

def asinh(x: object) -> Any:
    r"""The inverse hyperbolic sine.

    R: `base::asinh`.
    """

def atan(x: object) -> Any:
    r"""The inverse tangent.

    R: `base::atan`.
    """

def atanh(x: object) -> Any:
    r"""The inverse hyperbolic tangent.

    R: `base::atanh`.
    """

def ceiling(x: object) -> Any:
    r"""Rounded up.

    R: `base::ceiling`.
    """

def cos(x: object) -> Any:
    r"""The cosine.

    R: `base::cos`.
    """

def cosh(x: object) -> Any:
    r"""The hyperbolic cosine.

    R: `base::cosh`.
    """

def exp(x: object) -> Any:
    r"""The exponential.

    R: `base::exp`.
    """

def expm1(x: object) -> Any:
    r"""exp(x) − 1, exact for small x.

    R: `base::expm1`.
    """

def factorial(x: object) -> Any:
    r"""The product of 1 to x.

    R: `base::factorial`.
    """

def floor(x: object) -> Any:
    r"""Rounded down.

    R: `base::floor`.
    """

def gamma(x: object) -> Any:
    r"""The gamma function.

    R: `base::gamma`.
    """

def lgamma(x: object) -> Any:
    r"""The logarithm of the gamma function.

    R: `base::lgamma`.
    """

def log10(x: object) -> Any:
    r"""The logarithm to base 10.

    R: `base::log10`.
    """

def log1p(x: object) -> Any:
    r"""log(1 + x), exact for small x.

    R: `base::log1p`.
    """

def log2(x: object) -> Any:
    r"""The logarithm to base 2.

    R: `base::log2`.
    """

def sign(x: object) -> Any:
    r"""−1, 0 or 1.

    R: `base::sign`.
    """

def sin(x: object) -> Any:
    r"""The sine.

    R: `base::sin`.
    """

def sinh(x: object) -> Any:
    r"""The hyperbolic sine.

    R: `base::sinh`.
    """

def sqrt(x: object) -> Any:
    r"""The square root.

    R: `base::sqrt`.
    """

def tan(x: object) -> Any:
    r"""The tangent.

    R: `base::tan`.
    """

def tanh(x: object) -> Any:
    r"""The hyperbolic tangent.

    R: `base::tanh`.
    """

def trunc(x: object) -> Any:
    r"""Rounded towards zero.

    R: `base::trunc`.
    """

def and_(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x & y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `&`.
    """

def at_least(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x >= y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `>=`.
    """

def at_most(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x <= y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `<=`.
    """

def divide(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x / y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `/`.
    """

def equal(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x == y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `==`.
    """

def greater(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x > y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `>`.
    """

def less(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x < y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `<`.
    """

def minus(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x - y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `-`.
    """

def or_(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x | y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `|`.
    """

def plus(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x + y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `+`.
    """

def power(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x ^ y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `^`.
    """

def quotient(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x %/% y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `%/%`.
    """

def remainder(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x %% y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `%%`.
    """

def times(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x * y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `*`.
    """

def unequal(x: object, y: object, *, like_r: bool = False) -> Any:
    r"""`x != y` by position, with R's recycling, names and missing values.

    With `like_r`, NumPy's integers stay integers and may overflow to a missing value, and an operator that has no meaning for a factor gives missing values.

    R: the operator `!=`.
    """

def cummax(x: object, *, like_r: bool = False) -> Any:
    r"""The greatest value so far. A data frame gives one for each column. `like_r` keeps R's integers.

    R: `base::cummax`.
    """

def cummin(x: object, *, like_r: bool = False) -> Any:
    r"""The least value so far. A data frame gives one for each column. `like_r` keeps R's integers.

    R: `base::cummin`.
    """

def cumprod(x: object, *, like_r: bool = False) -> Any:
    r"""The running product. A data frame gives one for each column. `like_r` keeps R's integers.

    R: `base::cumprod`.
    """

def cumsum(x: object, *, like_r: bool = False) -> Any:
    r"""The running sum. A data frame gives one for each column. `like_r` keeps R's integers.

    R: `base::cumsum`.
    """

def bs(x: object, df: object = None, knots: object = None, degree: object = 3, intercept: object = False, Boundary_knots: object = None) -> Any:
    r"""B-splines of `x`, with these inner `knots`, or with knots at quantiles that make `df` columns.

    R: `splines::bs`.
    """

def ns(x: object, df: object = None, knots: object = None, intercept: object = False, Boundary_knots: object = None) -> Any:
    r"""Natural cubic splines of `x`, which are straight beyond the boundary knots. `df` and `knots` are as for `bs`.

    R: `splines::ns`.
    """

def biplot(x: object, choices: object = ..., scale: float = 1, *, ax: object = None, like_r: bool = False) -> Any:
    r"""The rows on two principal components, with an arrow for each variable, whose axes are at the top and right.

    `choices` numbers the components from 1. With `scale=0` the points are the scores and the arrows the loadings. With
    1, the points have equal spread on both axes. Of many variables, the 20 longest arrows are drawn.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `stats::biplot`.

    >>> biplot(prcomp(data("USArrests"), scale=True), scale=0).get_xlabel()
    'PC1 (62%)'
    """

def validationplot(object: object, val_type: str = 'RMSEP', estimate: object = None, newdata: object = None, ncomp: object = None, *, intercept: bool = True, like_r: bool = False, **options: object) -> Any:
    r"""Draw the "RMSEP", "MSEP" or "R2" of a `pcr` or `plsr` fit against its number of components.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `pls::validationplot`.

    >>> validationplot(pcr("mpg ~ .", data=data("mtcars"), validation="LOO"), val_type="MSEP").get_ylabel()
    'MSEP'
    """

def corrplot(corr: object, method: str = 'circle', type: str = 'full', col: object = None, *, title: object = '', diag: bool = True, addCoef_col: object = None, order: str = 'original', ax: object = None, like_r: bool = False) -> Any:
    r"""Draw each correlation as a "circle", "square", "ellipse", "color" or "number", from red at -1 to blue at 1.

    `type` is "full", "upper" or "lower", and `order` "original", "alphabet", "FPC", "AOE" or "hclust". `addCoef_col`
    writes the numbers too, in that colour. "shade" is drawn as "color", and "pie" as "circle".

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `corrplot::corrplot`.
    """

def partialPlot(x: object, pred_data: object, x_var: str, which_class: object = None, w: object = None, plot: bool = True, add: bool = False, n_pt: object = None, rug: bool = True, *, like_r: bool = False, **options: object) -> Any:
    r"""Draw a random forest's mean prediction for the rows of `pred_data`, as the variable `x_var` is varied in all.

    For classes it is the log of the share of votes for `which_class`, by default the first, less the mean of those logs
    over all classes. `w` weights the rows. A number takes `n_pt` values, and the `rug` marks its deciles. The result is
    the Axes, or with `plot=False` the points as `x` and `y`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `randomForest::partialPlot`.

    >>> cars = data("mtcars")
    >>> fit = randomForest("mpg ~ wt + hp", data=cars, ntree=10)
    >>> partialPlot(fit, cars, "wt").get_title()
    'Partial Dependence on wt'
    """

def varImpPlot(x: object, sort: bool = True, n_var: float = 30, type: object = None, class_: object = None, scale: bool = True, *, like_r: bool = False, **options: object) -> Any:
    r"""Draw a dot for the importance of each of a random forest's `n_var` most important variables.

    There is a panel for each measure that the forest has. `type`, `class_` and `scale` are as in `importance`. Without
    `sort`, all the variables are shown in their own order.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `randomForest::varImpPlot`.

    >>> fit = randomForest("mpg ~ .", data=data("mtcars"), ntree=10)
    >>> varImpPlot(fit).get_xlabel()
    'IncNodePurity'
    """

def arrows(x0: object, y0: object, x1: object = None, y1: object = None, length: float = 0.25, angle: float = 30, code: object = 2, col: object = None, lty: object = None, lwd: object = None, *, ax: object = None, like_r: bool = False) -> Any:
    r"""Draw `segments` with a head at the start (`code=1`), the end (2) or both (3).

    Each side of a head is `length` inches long, at `angle` degrees to the shaft. 90 makes error bars.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::arrows`.
    """

def axis(side: object, at: object = None, labels: object = None, *, ax: object = None, like_r: bool = False) -> Any:
    r"""Put ticks `at` these places below (`side=1`), left (2), above (3) or right (4), with `labels` if given.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::axis`.
    """

def box(*, col: object = None, lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Draw a frame round the panel.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::box`.
    """

def grid(nx: object = None, ny: object = None, *, col: object = 'lightgray', lty: object = 'dotted', lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Draw a line across the panel at each tick, or make `nx` by `ny` cells. A missing count draws no line.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::grid`.
    """

def mtext(text: object, side: object = 3, *, outer: bool = False, ax: object = None, like_r: bool = False) -> Any:
    r"""Write in the margin below (`side=1`), left (2), above (3) or right (4) of the panel, or with `outer` the page.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::mtext`.
    """

def plot_new(*, ax: object = None, like_r: bool = False) -> Any:
    r"""Start an empty panel with no axes, from 0 to 1 each way.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::plot.new`.
    """

def polygon(x: object, y: object = None, *, border: object = None, col: object = ..., lty: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Draw the shape that has these corners, filled with `col`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::polygon`.
    """

def rect(xleft: object, ybottom: object, xright: object, ytop: object, *, col: object = ..., border: object = None, lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Draw rectangles, filled with `col`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::rect`.
    """

def rug(x: object, *, col: object = None, lwd: object = 0.5, ax: object = None, like_r: bool = False) -> Any:
    r"""Mark each value with a short stroke above the x axis.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::rug`.
    """

def segments(x0: object, y0: object, x1: object = None, y1: object = None, *, col: object = None, lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Join each point (x0, y0) to (x1, y1). A single number stands for all.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::segments`.
    """

def symbols(x: object, y: object = None, circles: object = None, *, inches: float = True, add: bool = False, fg: object = None, bg: object = ..., lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Add circles to a picture, with these centres and the radii `circles`. It needs `add=True`.

    With `inches=False` the radii are in the units of the x axis. Otherwise the largest is that many inches.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::symbols`.
    """

def title(main: object = None, sub: object = None, xlab: object = None, ylab: object = None, *, outer: bool = False, ax: object = None, like_r: bool = False) -> Any:
    r"""Name the panel and its axes, or with `outer` the whole page.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::title`.
    """

def abline(a: object = None, b: object = None, h: object = None, v: object = None, reg: object = None, coef: object = None, *, col: object = None, lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Add straight lines: that of a fit, that with intercept `a` and slope `b`, horizontals at `h`, verticals at `v`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::abline`.

    >>> Auto = data("Auto")
    >>> ax = plot(Auto.horsepower, Auto.mpg)
    >>> ax = abline(lm("mpg ~ horsepower", data=Auto), col="red", lwd=3)
    >>> ax = abline(h=c(20, 30), lty=2)
    """

def legend(x: object, y: object = None, legend: object = None, fill: object = None, col: object = None, *, border: object = None, lty: object = None, lwd: object = None, pch: object = None, bty: str = 'o', bg: object = None, pt_bg: object = None, cex: float = 1, pt_cex: object = None, text_col: object = None, ncol: object = 1, horiz: bool = False, title: object = None, inset: object = 0, ax: object = None, like_r: bool = False) -> Any:
    r"""Add a legend at a place such as "topright", or with its top left corner at the point `x`, `y`.

    Each text in `legend` gets a box if `fill` is given, a line if `lty` or `lwd` is, and a symbol if `pch` is.
    `bty="n"` leaves out the frame, and `inset` moves the legend inwards by that share of the panel.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::legend`.

    >>> iris = data("iris")
    >>> ax = plot(iris["Petal.Length"], iris["Petal.Width"], col=iris.Species)
    >>> ax = legend("topleft", legend=levels(iris.Species), col=seq(1, 3), pch=1)
    """

def text(x: object, y: object = None, labels: object = None, adj: object = None, pos: object = None, offset: float = 0.5, *, cex: object = None, col: object = None, font: object = 1, srt: float = 0, xpd: object = False, data: object = None, ax: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Write `labels`, by default 1, 2, 3…, at the points; or label the tree that `plot` has drawn.

    `pos` puts them below (1), left of (2), above (3) or right of (4) their points, `offset` letters away. Otherwise
    `adj` aligns them: 0 starts a label at its point, and 1 ends it there. `font` is 2 for bold, 3 for italic and 4 for
    both, and `srt` turns the labels by that many degrees. With `xpd` they may pass the edge of the panel, as a tree's
    always may.

    Of a tree, it writes the condition that leads left over each split, and the value under each leaf or with `all`
    under every node. Levels are lettered a, b, c… unless `pretty=0`. `label` chooses another column of a `tree`'s
    frame, and `use_n` adds the counts of an `rpart`. Without `cex`, the type is as large as fits.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::text`.

    >>> cars = head(data("mtcars"))
    >>> ax = plot(cars.wt, cars.mpg)
    >>> ax = text(cars.wt, cars.mpg, labels=rownames(cars), pos=3, cex=0.7)
    """

def barplot(height: object, width: object = 1, space: object = None, names_arg: object = None, legend_text: object = None, beside: bool = False, horiz: bool = False, *, col: object = None, border: object = None, lty: object = None, lwd: object = None, cex_names: float = 1, add: bool = False, plot: bool = True, data: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a bar for each value of a vector or table. The columns of a matrix are stacks, or with `beside` groups.

    `space` is the gap before each bar, in bar widths; with `beside` it may be the gaps within and between groups.
    `legend_text` names the rows of a matrix, and True takes their own names. Bars stand where R puts them: by default
    their middles are at 0.7, 1.9, 3.1…

    `height` may be a formula such as "y ~ group" of `data`. The result is the Axes, or with `plot=False` the middles.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::barplot`, which always returns the middles.

    >>> cars = data("mtcars")
    >>> ax = barplot(table(cars.cyl), xlab="Cylinders")
    >>> ax = barplot(table(cars.am, cars.cyl), beside=True, legend_text=c("automatic", "manual"))
    """

def boxplot(x: object, *more: object, data: object = None, subset: object = None, range: float = 1.5, varwidth: bool = False, notch: bool = False, outline: bool = True, names: object = None, plot: bool = True, border: object = None, boxwex: float = 0.8, horizontal: bool = False, add: bool = False, at: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a box for each group of a formula such as "y ~ g", for each of several vectors, or for each column.

    A box runs between Tukey's hinges, and its whiskers reach the farthest values within `range` box lengths. The boxes
    stand at 1, 2, 3… or `at`. `col` fills them, and `varwidth` makes their widths follow the roots of the groups'
    sizes. The result has R's `stats`, `n`, `conf`, `out`, `group` and `names`, and the Axes as `ax`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::boxplot`.

    >>> boxes = boxplot("mpg ~ am", data=data("mtcars"), col="red", varwidth=True)
    >>> rprint(boxes.stats)
          [,1] [,2]
    [1,] 10.40 15.0
    [2,] 14.95 21.0
    [3,] 17.30 22.8
    [4,] 19.20 30.4
    [5,] 24.40 33.9
    """

def interaction_plot(x_factor: object, trace_factor: object, response: object, fun: object = ..., type: str = 'l', *, trace_label: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw the mean `response`, or another `fun` of it, against one factor, with a line for each level of another.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `stats::interaction.plot`.
    """

def stripchart(x: object, *, data: object = None, method: str = 'overplot', jitter: float = 0.1, vertical: bool = False, add: bool = False, like_r: bool = False, **options: object) -> Any:
    r"""Draw each value as a point, in a strip for its group. `x` is as for `boxplot`, and `col` has a colour a group.

    With `method="jitter"` the points are moved at random by up to `jitter`, and with "stack" ties are piled up.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::stripchart`.
    """

def hist(x: object, breaks: object = 'Sturges', freq: object = None, probability: object = None, include_lowest: bool = True, right: bool = True, *, col: object = 'lightgray', border: object = None, lty: object = None, lwd: object = None, plot: bool = True, labels: bool = False, nclass: object = None, add: bool = False, xname: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a histogram, and return its `breaks`, `counts`, `density` and `mids`, and the Axes as `ax`.

    `breaks` is a vector of them, a rough number of bins, or a rule for that number: "Sturges", "Scott" or "FD". A bin
    includes its right end unless `right=False`. Heights are counts where the bins are equally wide, and densities
    where they are not or with `freq=False`. Missing and infinite values are left out. `xname` names `x` in the titles.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::hist`.

    >>> h = hist(data("Auto").mpg, col=2, main="Miles per gallon")
    >>> rprint(h.breaks)
     [1]  5 10 15 20 25 30 35 40 45 50
    >>> rprint(h.counts)
    [1]  3 66 91 76 73 50 25  7  1
    """

def curve(expr: object, from_: object = None, to: object = None, n: object = 101, add: bool = False, type: str = 'l', *, like_r: bool = False, **options: object) -> Any:
    r"""Draw a function, which is called once with a vector of `n` values from `from_` to `to`.

    The ends default to `xlim`, then with `add` to the range of the current plot, and otherwise to 0 and 1.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::curve`, which takes an expression in x where this takes a function.

    >>> ax = curve(dnorm, -3, 3)
    >>> ax = curve(lambda x: dt(x, df=3), add=True, col="red")
    """

def lines(x: object, y: object = None, type: str = 'l', *, data: object = None, subset: object = None, ax: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Add a line through the points in their order, styled by `col`, `lty` and `lwd`. A missing value breaks it.

    `x` may also be a curve from `roc`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::lines`.

    >>> ax = plot(c(1, 2, 3), c(4, 6, 5))
    >>> ax = lines(c(1, 3), c(4.5, 5.5), col="blue", lty=2)
    """

def points(x: object, y: object = None, type: str = 'p', *, data: object = None, subset: object = None, ax: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Add points to the current plot, styled by `col`, `pch`, `cex`, `lwd` and `bg`. `x` and `y` are as for `plot`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::points`.

    >>> errors = c(9, 4, 2, 3, 5)
    >>> ax = plot(errors, type="l")
    >>> ax = points(which_min(errors), min_(errors), col="red", cex=2, pch=20)
    """

def matlines(x: object, y: object = None, type: object = 'l', *, ax: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Add a line for each column of `y`. Each has the next of `col`, `lty`, `lwd` and `pch`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::matlines`.
    """

def matplot(x: object, y: object = None, type: object = 'p', *, add: bool = False, like_r: bool = False, **options: object) -> Any:
    r"""Start a picture of each column of `y` against `x`, as `matlines` draws them.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::matplot`.
    """

def qqline(y: object, *, col: object = None, lty: object = None, lwd: object = None, ax: object = None, like_r: bool = False) -> Any:
    r"""Add to `qqnorm` the line through the quartiles.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `stats::qqline`.
    """

def qqnorm(y: object, *, plot_it: bool = True, like_r: bool = False, **options: object) -> Any:
    r"""Draw a sample against the quantiles of the normal distribution. Without `plot_it`, return them as `x` and `y`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `stats::qqnorm`.
    """

def mosaicplot(x: object, data: object = None, *, color: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a table of two ways as tiles whose areas are its counts, with a column of them for each of its rows.

    `x` may be a formula, "~ a + b". `color` has a colour for each level of the second way, or is true for greys.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::mosaicplot`.
    """

def pie(x: object, labels: object = None, *, clockwise: bool = False, col: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a slice for each count, labelled by its name or by `labels`.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::pie`.
    """

def contour(x: object = None, y: object = None, z: object = None, nlevels: object = 10, levels: object = None, *, zlim: object = None, labcex: float = 0.7, drawlabels: bool = True, col: object = None, lty: object = None, lwd: object = None, add: bool = False, like_r: bool = False, **options: object) -> Any:
    r"""Draw lines of equal height of the matrix `z`, at `levels` or at about `nlevels` round heights.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::contour`.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = contour(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)), nlevels=15)
    """

def image(x: object = None, y: object = None, z: object = None, zlim: object = None, *, col: object = None, breaks: object = None, add: bool = False, like_r: bool = False, **options: object) -> Any:
    r"""Colour a rectangle for each value of the matrix `z`. `x` and `y` are the rectangles' middles, or their edges.

    The colours in `col` share the range `zlim` equally, or lie between `breaks`. Values outside are left blank.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::image`.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = image(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)))
    """

def persp(x: object = None, y: object = None, z: object = None, *, xlab: object = None, ylab: object = None, zlab: object = None, main: str = '', theta: float = 0, phi: float = 15, expand: float = 1, col: object = 'white', border: object = None, like_r: bool = False) -> Any:
    r"""Draw the matrix `z` as a surface, turned by `theta` degrees and seen from `phi` degrees above.

    `expand` scales its height.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::persp`.

    >>> x = seq(-3, 3, by=0.25)
    >>> ax = persp(x, x, outer(x, x, lambda a, b: cos(b) / (1 + a**2)), theta=30, phi=20)
    """

def pairs(x: object, by: object = None, *, data: object = None, subset: object = None, labels: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Plot each column of a frame or matrix against each other, with histograms between, and return the Figure.

    `by` is a column's name or a vector, and colours the rows; numbers of more than ten values are cut at their
    quartiles. Without it, R's `col`, `pch`, `cex`, `lwd` and `bg` style the points. `x` may be a formula such as
    "~ mpg + log(weight)", with `data` and `subset`. `labels` renames the columns, `main` is the title, `xlim` and
    `ylim` apply to every panel, and `ax` is a square array of Axes.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `graphics::pairs`.

    >>> len(pairs(data("iris"), by="Species").axes)
    16
    """

def plot(x: object, *args: object, like_r: bool = False, **kwargs: object) -> Any:
    r"""Start a picture of data or of a result, and return the Axes, or the Figure if there are several panels.

    `plot(x, y)` draws points, or lines with `type="l"`. So does `plot("y ~ x", data=d)`, and one vector is drawn
    against 1, 2, 3… A factor gives bars, numbers against a factor give boxes, and a frame gives `pairs`. R's `main`,
    `xlab`, `ylab`, `xlim`, `ylim`, `log`, `col`, `pch`, `cex`, `lty` and `lwd` style the picture. It is drawn on `ax=`,
    or else on the next panel of `par` or a new figure.

    Of results, it gives the diagnostics of `lm` and `glm`, the discriminants of `lda`, a `gaussian_mixture`, the
    paths of `glmnet`, the error curves of `cv_glmnet`, `cross_validate`, `tune`, `regsubsets` and `select_features`,
    the curve of `roc`, `pr_curve` and `calibration`, the progress of `logistic_gd` and `perceptron`, the variances of
    `prcomp`, the scores of `filter_features`, the partial dependence of `gbm`, the regions of an `svm`, the errors of a
    `randomForest`, and the cells of a table or a `confusionMatrix`. A dict of curves of one kind gives one picture,
    with a legend of the keys. The manual's page on plots lists each result's arguments.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `base::plot`.

    >>> plot(lm("mpg ~ horsepower", data=data("Auto")), which=1).get_title()
    'Residuals vs Fitted'
    """

def plot_roc(x: object, predictor: object = None, *, data: object = None, subset: object = None, levels: object = None, percent: object = None, direction: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw a ROC curve as pROC does. `x` is a curve, or else the first arguments are those of `roc`.

    `add=True` draws on the current plot, in its coordinates. `col`, `lty` and `lwd` style the line. `legacy_axes` shows
    1 − specificity. `print_auc` writes the area at `print_auc_x` and `print_auc_y`, and `print_thres` marks the "best"
    threshold, or those that you give. `grid` and `auc_polygon` draw a grid and shade the area.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `pROC::plot.roc`.

    >>> mtcars = data("mtcars")
    >>> ax = plot_roc(mtcars.am, mtcars.wt, col="blue", print_auc=True)
    >>> ax = plot_roc(roc(mtcars.am, mtcars.hp), col="red", add=True)
    """

def prp(x: object, type: object = 0, extra: object = 0, under: bool = False, fallen_leaves: bool = False, *, like_r: bool = False, **options: object) -> Any:
    r"""Draw a tree as `rpart_plot` does, but by default with no colour, shortened names, and only the leaves' values.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `rpart.plot::prp`.

    >>> ax = prp(rpart("Species ~ .", data=data("iris")), extra=1)
    >>> ax.texts[-1].get_text()
    'virginic\n0  1  45'
    """

def rpart_plot(x: object, type: object = 2, extra: object = 'auto', under: bool = False, fallen_leaves: bool = True, *, like_r: bool = False, **options: object) -> Any:
    r"""Draw a tree with a coloured box for each node, which has its fitted value and its share of the rows.

    With two classes a box also has the probability of the second, and with more that of each. A row goes left where
    the condition holds. `type` 0 boxes only the leaves; 1 and 2 box every node, under or over its condition; 3 and 4
    write a condition on each branch; and 5 puts the variable in the box. `extra` chooses the figures: 1 for counts, 2
    for the right classifications, 4 for all probabilities, 6 for the second class's, and 100 more for the share. The
    manual's page on trees lists the other values and arguments.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `rpart.plot::rpart.plot`.

    >>> ax = rpart_plot(rpart("Species ~ .", data=data("iris")))
    >>> [label.get_text() for label in ax.texts][:2]
    ['setosa\n.33  .33  .33\n100%', 'Petal.Length < 2.5']
    """

def partition_tree(tree: object, label: str = 'yval', add: bool = False, ordvars: object = None, *, cex: float = 1, col: object = None, lty: object = None, lwd: object = None, like_r: bool = False, **options: object) -> Any:
    r"""Draw the regions of a tree that splits on two numeric variables, each with its `label`, as for `text`.

    `ordvars` names the variables of the x and y axes. For one variable the picture is the fitted value, or the
    probability of the first class, as steps. With `add` it goes on the current plot.

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `tree::partition.tree`.

    >>> fit = tree("Species ~ Petal.Length + Petal.Width", data=data("iris"))
    >>> partition_tree(fit).texts[0].get_text()
    'setosa'
    """

def plotcp(x: object, minline: bool = True, lty: object = 3, col: object = None, upper: str = 'size', *, like_r: bool = False, **options: object) -> Any:
    r"""Draw the cross-validated error of each pruning of an `rpart` tree, plus and minus its standard error.

    Each is placed at the geometric mean of the values of `cp` that give it. The line, in `lty` and `col`, is one
    standard error above the lowest error, and the leftmost point below it is a good choice. `upper` names the top axis:
    "size" for the leaves, "splits", or "none".

    With `like_r`, styles are recycled, unknown ones are ignored, and the result is R's value.

    R: `rpart::plotcp`.

    >>> set_seed(1)
    >>> plotcp(rpart("medv ~ .", data=data("Boston"))).get_ylabel()
    'X-val Relative Error'
    """

__all__ = [
    "ALL", "MISSING", "NA", "Inf", "NaN", "pi", "letters", "LETTERS", "month_name", "month_abb", "AIC", "Anova", "BIC",
    "ConvergenceWarning", "F_meas", "Filter", "Gamma", "IQR", "MAE", "MSEP", "Map", "NCOL", "NROW", "Negate", "R2",
    "RMSE", "RMSEP", "RNGkind", "RNGversion", "RankWarning", "Reduce", "RowNumbers", "SeparationWarning",
    "StatclfError", "StatclfWarning", "Sys_Date", "Sys_getenv", "Sys_sleep", "Sys_time", "TukeyHSD", "UnsupportedError",
    "abline", "abs_", "accuracy", "acos", "acosh", "add1", "addNA", "addmargins", "adjustcolor", "aggregate", "alias",
    "all_", "all_equal", "all_vars", "and_", "anova", "anyDuplicated", "anyNA", "any_", "aov", "append", "apply",
    "approx", "array", "arrows", "as_Date", "as_aov", "as_character", "as_columns", "as_data_frame",
    "as_data_frame_matrix", "as_data_table", "as_factor", "as_formula", "as_integer", "as_list", "as_logical",
    "as_matrix", "as_numeric", "as_ordered", "as_sparse", "as_table", "as_vector", "asin", "asinh", "at_least",
    "at_most", "atan", "atan2", "atanh", "attr", "attributes", "auc", "augment", "ave", "avg_comparisons",
    "avg_predictions", "avg_slopes", "axis", "bag_of_words", "barplot", "bartlett_test", "basename",
    "best_randomForest", "best_rpart", "best_svm", "best_tune", "binom_test", "binomial", "biplot", "boot", "boot_ci",
    "boundary", "box", "boxcox", "boxplot", "bptest", "brewer_pal", "brier", "bs", "bw_SJ", "bw_nrd", "bw_nrd0", "by",
    "c", "calibration", "caret_precision", "caret_recall", "cat", "caught", "cbind", "cbind_data_frame", "ceiling",
    "chisq_test", "chol", "chol2inv", "choose", "ci_auc", "class_", "coef", "coefci", "coeftest", "col", "col2rgb",
    "colMeans", "colSums", "colnames", "colorRampPalette", "colors", "column_of", "column_or", "combn",
    "complete_cases", "conditionMessage", "confint", "confint_default", "confusionMatrix", "contour", "contr_helmert",
    "contr_sum", "contr_treatment", "contrasts", "cooks_distance", "coords", "cor", "cor_test", "corrplot", "cos",
    "cosh", "counting", "cov", "cov2cor", "createDataPartition", "createFolds", "createMultiFolds", "createResample",
    "createTimeSlices", "cross_entropy", "cross_validate", "crossprod", "cummax", "cummin", "cumprod", "cumsum",
    "curve", "cut", "cv_glm", "cv_glmnet", "cv_tree", "data", "data_frame", "data_matrix", "data_table", "dbeta",
    "dbinom", "dcauchy", "dchisq", "defaultSummary", "density", "det", "dev_off", "deviance", "dexp", "df",
    "df_residual", "dfbeta", "dfbetas", "dffits", "dgamma", "dgeom", "dhyper", "diag", "diff", "difftime", "dim",
    "dimnames", "dir_create", "dir_exists", "dirname", "discriminants", "dist", "divide", "dlnorm", "dlogis", "dnbinom",
    "dnorm", "do_call", "dollar", "downSample", "dpois", "drop", "drop1", "droplevels", "dt", "dummyVars", "dunif",
    "duplicated", "dweibull", "dwtest", "ecdf", "echo", "eigen", "element1", "endsWith", "equal", "errors_allowed",
    "exp", "expand_grid", "explvar", "expm1", "extractAIC", "f1", "factor", "factorial", "file_exists", "file_path",
    "filter_", "filter_features", "findCorrelation", "findInterval", "fisher_test", "fitted", "fivenum", "floor",
    "formatC", "format_", "format_pval", "formula", "formula_parts", "fread", "ftable", "fwrite", "gamma", "gaussian",
    "gaussian_classes", "gaussian_mixture", "gbm", "gbm_fit", "gbm_perf", "getOption", "getTrainPerf", "getTree",
    "getwd", "gl", "glance", "glm", "glm_nb", "glmnet", "graphics_off", "gray", "gray_colors", "greater", "grep",
    "grepl", "grid", "groupKFold", "gsub", "hatvalues", "head", "heat_colors", "here", "hidden_output", "hist", "holds",
    "identical", "if_else", "ifelse", "image", "importance", "index1", "inherits", "integers", "interaction",
    "interaction_plot", "intersect", "inverse_gaussian", "isFALSE", "isTRUE", "is_", "is_atomic", "is_case",
    "is_character", "is_data_frame", "is_data_table", "is_double", "is_factor", "is_finite", "is_function", "is_in",
    "is_infinite", "is_integer", "is_list", "is_logical", "is_matrix", "is_na", "is_nan", "is_null", "is_numeric",
    "is_ordered", "is_table", "is_vector", "jitter", "kable", "knn", "knn3", "knn_cv", "knn_model", "knnreg",
    "kruskal_test", "ks_test", "lapply", "layout", "lda", "legend", "length", "lengths", "less", "levels", "leveneTest",
    "lgamma", "linearHypothesis", "lines", "list_", "list_files", "lm", "lm_influence", "load", "load_model", "log",
    "log10", "log1p", "log2", "logLik", "logb", "logistic_gd", "logistic_loss", "lower_tri", "lowess", "lrtest", "mad",
    "mahalanobis", "make_names", "mapply", "margin_table", "match", "match_arg", "matched_text", "matlines", "matplot",
    "matrix", "matrix_product", "max_", "max_col", "mcnemar_test", "mean", "median", "merge", "message", "method_for",
    "min_", "minus", "misclass_tree", "mnLogLoss", "mode", "model_frame", "model_matrix", "model_response", "months",
    "mosaicplot", "mtext", "multiclass_roc", "multinom", "mvrnorm", "na_omit", "na_roughfix", "na_rpart", "naiveBayes",
    "names", "nchar", "ncol", "ncvTest", "nearZeroVar", "negPredValue", "negative", "negative_binomial", "nlevels",
    "nobs", "normalizePath", "not_", "not_data_table", "not_ported", "not_tibble", "nrow", "ns", "numeric", "optim",
    "optimism", "optimize", "options", "or_", "order", "ordered", "outer", "p_adjust", "pairs", "palette", "par",
    "partialPlot", "partition_tree", "paste", "paste0", "pbeta", "pbinom", "pcauchy", "pchisq", "pcr", "pdf",
    "perceptron", "performance", "permutation_importance", "persp", "pexp", "pf", "pgamma", "pgeom", "phyper", "pie",
    "plnorm", "plogis", "plot", "plot_boundary", "plot_coef", "plot_effect", "plot_images", "plot_new", "plot_roc",
    "plotcp", "plsr", "plus", "pmax", "pmin", "pnbinom", "png", "pnorm", "points", "poisson", "polr", "poly", "polygon",
    "port", "posPredValue", "postResample", "power", "ppois", "pr_curve", "prcomp", "preProcess", "precision",
    "predict", "prediction", "prettyNum", "printCoefmat", "printcp", "printed", "proc_time", "prod", "prop_table",
    "prop_test", "prp", "prune", "prune_misclass", "prune_tree", "pseudo_r2", "pt", "punif", "pweibull", "qbeta",
    "qbinom", "qcauchy", "qchisq", "qda", "qexp", "qf", "qgamma", "qgeom", "qhyper", "qlnorm", "qlogis", "qnbinom",
    "qnorm", "qpois", "qqline", "qqnorm", "qt", "quantile", "quasibinomial", "quasipoisson", "quit_", "qunif",
    "quotient", "qweibull", "r_integer", "rainbow", "raising_warnings", "randomForest", "range_", "rank", "rbeta",
    "rbind", "rbind_data_frame", "rbinom", "rcauchy", "rchisq", "readLines", "readRDS", "read_csv", "read_csv2",
    "read_delim", "read_delim2", "read_table", "recall", "rect", "reformulate", "regexpr", "regsubsets",
    "relative_influence", "relevel", "remainder", "reorder", "rep", "rep_len", "replace1", "replace_element1",
    "replace_values", "replicate", "resamples", "residuals", "rev", "rexp", "rf", "rgamma", "rgb", "rgeom", "rle",
    "rlnorm", "rlogis", "rnbinom", "rnorm", "roc", "roc_test", "round_", "row", "rowMeans", "rowSums", "row_selector",
    "rownames", "rows", "rowsum", "rpart", "rpart_control", "rpart_plot", "rpois", "rprint", "rstandard", "rstudent",
    "rt", "rug", "runif", "rweibull", "sample", "sample_split", "sapply", "save", "saveRDS", "save_model", "scale",
    "scale_with_attributes", "sd", "segments", "select_features", "sensitivity", "seq", "seq_Date", "seq_along",
    "seq_len", "setNames", "set_class", "set_colnames", "set_diag", "set_dim", "set_dimnames", "set_levels",
    "set_rownames", "set_seed", "set_slot", "setdiff", "setequal", "setwd", "shapiro_test", "sigma", "sigmoid", "sign",
    "signif", "simulate", "sin", "sinh", "skipped", "sklearn_model", "slot", "slotNames", "snip_tree", "softmax",
    "solve", "sort", "sort_key_in", "specificity", "split", "sprintf", "sqrt", "stack", "startsWith", "step", "stepAIC",
    "stop", "stopifnot", "stored_in", "str_", "stripchart", "strrep", "strsplit", "sub", "subset", "substr",
    "substring", "sum_", "summary", "summary_lm", "svd", "svm", "sweep", "symbols", "t", "t_test", "table", "tabulate",
    "tail", "tan", "tanh", "tapply", "tcrossprod", "tempdir", "tempfile_", "terms", "terrain_colors", "text", "tidy",
    "times", "title", "toString", "tolower", "topo_colors", "toupper", "train", "trainControl", "tree", "tree_control",
    "treesize", "trimws", "trunc", "tune", "tuneRF", "tune_control", "tune_knn", "tune_randomForest", "tune_rpart",
    "tune_svm", "twoClassSummary", "typeof", "unclass", "unclassed", "unequal", "union", "unique", "unlist", "unname",
    "upSample", "update", "upper_tri", "validationplot", "values_of", "var", "varImp", "varImpPlot", "varUsed",
    "var_test", "vcov", "vcovCL", "vcovHC", "vector", "vif", "warning", "weekdays", "weighted_mean", "which",
    "which_max", "which_min", "wilcox_test", "with_unit", "without_columns", "workspace", "writeLines", "write_csv",
    "write_csv2", "write_table", "xor", "xtabs", "zero_one_loss",
]

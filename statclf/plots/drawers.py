"""Which function draws each kind of result. `plot` (plot.py) loads this table when it is first called."""

import functools
from typing import Any

from statclf.base.contingency_table import Table
from statclf.evaluation.confusion import ConfusionMatrix
from statclf.evaluation.probabilities import Calibration, PrecisionRecall
from statclf.evaluation.roc import Roc
from statclf.evaluation.validation_results import Comparison, CrossValidation
from statclf.inference.density import Density
from statclf.inference.ecdf import Ecdf
from statclf.models.boosting.gbm_fit import Gbm, Influences
from statclf.models.components.prcomp import Prcomp
from statclf.models.components.validation import ValidationCurves
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda
from statclf.models.forests.forest_fit import RandomForest
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.regression import RegressionFit
from statclf.models.subsets.subsets_fit import SubsetsFit
from statclf.models.svm.svm_fit import Svm
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.tree_fit import TreeFit
from statclf.models.trees.tree_sequence import TreeSequence
from statclf.plots.boosting import plot_influences, plot_partial
from statclf.plots.components import plot_validation, plot_variances
from statclf.plots.curves import plot_comparison, plot_descent, plot_folds, plot_passes, plot_selection, plot_subsets
from statclf.plots.diagnostics import plot_diagnostics
from statclf.plots.forests import plot_forest
from statclf.plots.graphics.distributions import plot_density, plot_ecdf
from statclf.plots.graphics.histogram import Histogram, plot_histogram
from statclf.plots.groups import plot_lda, plot_mixture
from statclf.plots.paths import plot_cv_glmnet, plot_path
from statclf.plots.probabilities import plot_calibration, plot_precision_recall
from statclf.plots.roc import plot_curve
from statclf.plots.support_vectors import plot_svm
from statclf.plots.tables import plot_confusion, plot_filter, plot_table
from statclf.plots.trees.dendrogram import plot_rpart, plot_tree
from statclf.plots.trees.pruning import plot_sequence
from statclf.plots.tuning import plot_tuning
from statclf.plots.tuning_surface import plot_function_tuning
from statclf.selection.cross_validated import FeatureSelection
from statclf.selection.filters import Filtered
from statclf.selection.tuning_result import FunctionTuning, Tuning


@functools.singledispatch
def drawer(x: object) -> Any:
    """Each kind of result registers the function that draws it."""
    raise NotImplementedError


drawer.register(RegressionFit, plot_diagnostics)
drawer.register(Lda, plot_lda)
drawer.register(Svm, plot_svm)
drawer.register(GaussianMixture, plot_mixture)
drawer.register(ValidationCurves, plot_validation)
drawer.register(Prcomp, plot_variances)
drawer.register(GlmnetFit, plot_path)
drawer.register(CvGlmnetFit, plot_cv_glmnet)
drawer.register(SubsetsFit, plot_subsets)
drawer.register(Gbm, plot_partial)
drawer.register(Influences, plot_influences)
drawer.register(LogisticDescentFit, plot_descent)
drawer.register(PerceptronFit, plot_passes)
drawer.register(RandomForest, plot_forest)
drawer.register(TreeFit, plot_tree)
drawer.register(Rpart, plot_rpart)
drawer.register(TreeSequence, plot_sequence)
drawer.register(CrossValidation, plot_folds)
drawer.register(Comparison, plot_comparison)
drawer.register(FeatureSelection, plot_selection)
drawer.register(Tuning, plot_tuning)
drawer.register(FunctionTuning, plot_function_tuning)
drawer.register(Filtered, plot_filter)
drawer.register(Roc, plot_curve)
drawer.register(PrecisionRecall, plot_precision_recall)
drawer.register(Calibration, plot_calibration)
drawer.register(ConfusionMatrix, plot_confusion)
drawer.register(Table, plot_table)
drawer.register(Histogram, plot_histogram)
drawer.register(Density, plot_density)
drawer.register(Ecdf, plot_ecdf)

"""The records that a saved file may hold, by their names in it.

These names, and the fields of these records, are the file format. A change to any needs a new format number, and a
migration for older files. Loading makes nothing that is not listed here.
"""

from statclf.formulas.contrasts import Contrast
from statclf.formulas.design import Coding, Design, MatrixLayout
from statclf.formulas.terms import Terms
from statclf.models.components.prcomp import Prcomp, Rotation
from statclf.models.components.regression import ComponentPath, ComponentRegression
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes
from statclf.models.descent.linear_classifier import Plane
from statclf.models.descent.logistic_gd import LogisticDescentFit, LogisticPlane
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.densities import LevelShares, Normal, WordShares
from statclf.models.discriminant.gaussian_classes import GaussianClasses
from statclf.models.discriminant.gaussian_mixture import GaussianMixture, NormalClasses
from statclf.models.discriminant.lda import Lda, LdaEstimate
from statclf.models.discriminant.naive_bayes import NaiveBayes, NaiveBayesEstimate
from statclf.models.discriminant.qda import Qda, QdaEstimate
from statclf.models.neighbours.knn_model import KnnClassifier, KnnRegression, Neighbours
from statclf.models.penalised.cv_glmnet import CvGlmnetFit
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.family_estimate import HasFamily
from statclf.models.regression.glm import GlmFit
from statclf.models.regression.glm_nb import NegativeBinomialEstimate, NegativeBinomialFit
from statclf.models.regression.lm import LmFit
from statclf.models.regression.multinom import MultinomEstimate, MultinomFit
from statclf.models.regression.polr import PolrEstimate, PolrFit
from statclf.models.regression.responses import Response
from statclf.models.subsets.subsets_fit import RankedSubset, SubsetsEstimate, SubsetsFit
from statclf.numerics.blocks.moments import Moments
from statclf.numerics.glm.families import Family
from statclf.numerics.glm.problem import Optimum
from statclf.numerics.lasso.path import Path
from statclf.numerics.linalg.aliasing import Basis
from statclf.numerics.linalg.least_squares import Solution
from statclf.numerics.mixture import Mixture
from statclf.numerics.subsets.searches import ScaledTriangle
from statclf.rlang import tree
from statclf.rlang.state import Memory
from statclf.saving.without_data import Vocabulary

KINDS: dict[str, type] = {
    # Models
    "lm": LmFit,
    "glm": GlmFit,
    "glm_nb": NegativeBinomialFit,
    "multinom": MultinomFit,
    "polr": PolrFit,
    "lda": Lda,
    "qda": Qda,
    "naiveBayes": NaiveBayes,
    "gaussian_mixture": GaussianMixture,
    "gaussian_classes": GaussianClasses,
    "knn_classifier": KnnClassifier,
    "knn_regression": KnnRegression,
    "logistic_gd": LogisticDescentFit,
    "perceptron": PerceptronFit,
    "glmnet": GlmnetFit,
    "cv_glmnet": CvGlmnetFit,
    "regsubsets": SubsetsFit,
    "prcomp": Prcomp,
    "mvr": ComponentRegression,
    "vocabulary": Vocabulary,
    # Estimates
    "family_estimate": HasFamily,
    "glm_nb_estimate": NegativeBinomialEstimate,
    "multinom_estimate": MultinomEstimate,
    "polr_estimate": PolrEstimate,
    "lda_estimate": LdaEstimate,
    "qda_estimate": QdaEstimate,
    "naiveBayes_estimate": NaiveBayesEstimate,
    "normal_classes": NormalClasses,
    "neighbours": Neighbours,
    "logistic_plane": LogisticPlane,
    "plane": Plane,
    "glmnet_estimate": GlmnetEstimate,
    "regsubsets_estimate": SubsetsEstimate,
    "rotation": Rotation,
    "mvr_estimate": ComponentPath,
    # Their parts
    "basis": Basis,
    "classes": Classes,
    "family": Family,
    "level_shares": LevelShares,
    "mixture": Mixture,
    "moments": Moments,
    "normal": Normal,
    "optimum": Optimum,
    "path": Path,
    "response": Response,
    "solution": Solution,
    "subset": RankedSubset,
    "triangle": ScaledTriangle,
    "word_shares": WordShares,
    # Designs and calls
    "call": Call,
    "coding": Coding,
    "contrast": Contrast,
    "design": Design,
    "layout": MatrixLayout,
    "memory": Memory,
    "terms": Terms,
    # Expressions
    "chain": tree.Chain,
    "constant": tree.Constant,
    "invocation": tree.Invocation,
    "name": tree.Name,
    "parenthesised": tree.Parenthesised,
    "part": tree.Part,
    "subscript": tree.Subscript,
    "text": tree.Verbatim,
    "unary": tree.Unary,
}

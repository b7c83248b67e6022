"""How a saved file holds the discriminant, nearest-neighbour and linear classifiers.

`RECORDS` maps the name of each record in a file to its class. The space-separated names are fields that the file and
the code call the same, and a keyword gives the attribute behind a field that they don't. The names in a file, and the
forms of its arrays, must never change.
"""

import numpy as np

from statclf.models.descent.linear_classifier import Plane
from statclf.models.descent.logistic_gd import LogisticDescentFit, LogisticPlane
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.densities import LevelShares, Normal, WordShares
from statclf.models.discriminant.gaussian_classes import GaussianClasses
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda, LdaEstimate
from statclf.models.discriminant.naive_bayes import NaiveBayes, NaiveBayesEstimate
from statclf.models.discriminant.normal_classes import NormalClasses
from statclf.models.discriminant.qda import Qda, QdaEstimate
from statclf.models.neighbours.knn_model import KnnClassifier, KnnEstimate, KnnRegression
from statclf.numerics.blocks.moments import Moments
from statclf.numerics.mixture import Mixture
from statclf.saving.stored.record import Field, StoredRecord, stored, stored_fit


def _groups_last(matrices: np.ndarray) -> np.ndarray:
    """A file has the sphering matrices of `qda` as R does, with the group as the last axis."""
    return np.ascontiguousarray(np.moveaxis(matrices, 0, 2))


def _groups_first(matrices: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(matrices, 2, 0))


RECORDS: dict[str, StoredRecord] = {
    "lda": stored_fit(Lda, "means svd shrinkage"),
    "qda": stored_fit(Qda, "means covariance shrinkage"),
    "naiveBayes": stored_fit(NaiveBayes, heading="_heading"),
    "gaussian_mixture": stored_fit(
        GaussianMixture,
        "prior means covariance iter converged",
        log_likelihood="_log_likelihood",
        parameter_count="_parameter_count",
    ),
    "gaussian_classes": stored_fit(GaussianClasses, "prior means covariance"),
    "knn_classifier": stored_fit(KnnClassifier, "lev"),
    "knn_regression": stored_fit(KnnRegression),
    "logistic_gd": stored_fit(LogisticDescentFit, "converged loss rate separation"),
    "perceptron": stored_fit(PerceptronFit, "converged mistakes"),
    "lda_estimate": stored(LdaEstimate, "count classes prior varying moments sphering scaling"),
    "qda_estimate": stored(
        QdaEstimate,
        "count classes prior varying moments",
        scaling=Field("spherings", write=_groups_last, read=_groups_first),
        ldet="log_determinants",
    ),
    "naiveBayes_estimate": stored(NaiveBayesEstimate, "count classes prior densities threshold eps"),
    "normal_classes": stored(NormalClasses, "count classes mixture centre sphering"),
    "neighbours": stored(KnnEstimate, "count classes k x y centre spread"),
    "logistic_plane": stored(LogisticPlane, "count classes coefficients basis"),
    "plane": stored(Plane, "count classes coefficients"),
    "level_shares": stored(LevelShares, "shares totals overall levels"),
    "mixture": stored(Mixture, "prior means covariances"),
    "moments": stored(Moments, "counts anchors shifts scatter"),
    "normal": stored(Normal, "means sds overall_mean overall_sd"),
    "word_shares": stored(WordShares, "shares are_flags"),
}

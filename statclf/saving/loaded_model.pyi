"""What editors are told of the result of `load_model`. These classes do not exist when a program runs.

An editor cannot see which model a file holds. With a union of the models, it would refuse each attribute that one of
them lacks. So `LoadedModel` has the attributes and keywords of them all, and only a name that none has is an error.
"""

# The bases disagree on the types of their members, which no running code relies on.
# mypy: disable-error-code="misc, override"

from collections.abc import Sequence
from typing import Literal, overload

import pandas as pd

from statclf.base.bag_of_words import BagOfWords
from statclf.inputs.accepted import NaAction, NewData, Numbers, PerLabel, PerRow, Vcov, VectorLike
from statclf.models.components.prcomp import Prcomp, PrcompSummary
from statclf.models.components.regression_fit import ComponentRegression, ComponentSummary
from statclf.models.core.model_summary import ModelSummary
from statclf.models.descent.logistic_gd import LogisticDescentFit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.gaussian_classes import GaussianClasses
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.discriminant.lda import Lda, LdaPosterior
from statclf.models.discriminant.naive_bayes import NaiveBayes
from statclf.models.discriminant.qda import Qda
from statclf.models.neighbours.knn_model import KnnClassifier
from statclf.models.penalised.cv_glmnet_fit import CvGlmnetFit
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.prepared.prepared_fit import PreparedFit
from statclf.models.regression.glm_nb import NegativeBinomialFit, NegativeBinomialSummary
from statclf.models.regression.lm_fit import LmFit
from statclf.models.regression.lm_summary import LmSummary
from statclf.models.regression.multinom_fit import MultinomFit, MultinomSummary
from statclf.models.regression.polr_fit import PolrFit, PolrSummary
from statclf.models.regression.predictions import PredictionWithErrors
from statclf.models.subsets.subsets_fit import SubsetsFit, SubsetsSummary
from statclf.models.svm.svm_classifier import SvmClassifier
from statclf.models.svm.svm_fit import SvmRegression
from statclf.models.trees.rpart_fit import Rpart, RpartSummary
from statclf.models.trees.tree_result import Tree
from statclf.models.trees.tree_summary import TreeSummary

class LoadedValues(pd.Series, pd.DataFrame):
    """A Series or a frame, according to the model."""

class LoadedPrediction(LoadedValues, LdaPosterior, PredictionWithErrors):
    """A Series, a frame, or a result with fields such as `posterior`, according to the model."""

class LoadedSummary(
    LmSummary,
    NegativeBinomialSummary,
    MultinomSummary,
    PolrSummary,
    SubsetsSummary,
    ComponentSummary,
    PrcompSummary,
    TreeSummary,
    RpartSummary,
    ModelSummary,
):
    """The summary of whichever model was loaded."""

class LoadedModel(
    NegativeBinomialFit,
    LmFit,
    MultinomFit,
    PolrFit,
    Lda,
    Qda,
    NaiveBayes,
    GaussianMixture,
    GaussianClasses,
    KnnClassifier,
    SvmClassifier,
    SvmRegression,
    CvGlmnetFit,
    GlmnetFit,
    SubsetsFit,
    ComponentRegression,
    Prcomp,
    LogisticDescentFit,
    PerceptronFit,
    Tree,
    Rpart,
    PreparedFit,
    BagOfWords,
):
    """Whichever model, or vocabulary of a bag of words, a file holds."""

    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *,
        type: Literal["class"],
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, *, type: Literal["prob"], unseen: str = "error"
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: NewData | None = None,
        *args: PerLabel | float | str,
        type: str | None = ...,
        cutoff: float | None = None,
        unseen: str = "error",
        se_fit: bool = False,
        interval: str = ...,
        level: float = ...,
        terms: str | Sequence[str] | None = None,
        weights: PerRow | float | None = None,
        dispersion: float | None = None,
        prior: PerLabel | None = None,
        dimen: float | None = None,
        threshold: float = ...,
        eps: float = ...,
        newx: NewData | None = None,
        s: Numbers | str | None = ...,
        newoffset: VectorLike | None = None,
        ncomp: Numbers | None = None,
        id: Numbers | None = None,
        na_action: NaAction | None = None,
        decision_values: bool = False,
        probability: bool = False,
    ) -> LoadedPrediction: ...
    def coef(
        self,
        s: Numbers | str | None = ...,
        *,
        ncomp: Numbers | None = None,
        intercept: bool = False,
        id: Numbers = ...,
    ) -> LoadedValues: ...
    def vcov(self, id: Numbers = ...) -> pd.DataFrame: ...
    def summary(
        self,
        dispersion: float | None = None,
        *,
        show_residuals: bool = True,
        vcov: Vcov | None = None,
        Wald_ratios: bool = False,
        all_best: bool = True,
        matrix_logical: bool = False,
        cp: float = 0,
        digits: int | None = None,
    ) -> LoadedSummary: ...

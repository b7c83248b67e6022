"""What `gaussian_mixture` and `gaussian_classes` share: normal classes that come with no observed response.

A mixture estimates its classes from unlabelled rows, and `gaussian_classes` is told them. Either way each class has a
prior probability, a mean and a covariance, and a row is classified by Bayes' rule.
"""

from collections.abc import Hashable
from typing import Literal, overload

import numpy as np
import pandas as pd

from statclf.formulas.design import Design
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit, classified, over_rows
from statclf.models.core.levels import GivesMeans
from statclf.models.discriminant.class_labels import label_by_class
from statclf.models.discriminant.predictions import Posterior, classifier_type, labelled_posterior
from statclf.numerics.mixture import Mixture
from statclf.numerics.probabilities import log_of, posterior
from statclf.printing.matrices import matrix_text
from statclf.printing.vectors import named_vector_text


@frozen_dataclass
class NormalClasses(GivesMeans):
    """The parameters of the classes. `mixture` describes not a row x itself, but `(x - centre) @ sphering`.

    Those coordinates are near zero, so that data which is far from zero, or in odd units, loses no digits.
    """

    classes: Classes
    mixture: Mixture
    centre: np.ndarray
    sphering: np.ndarray

    def means(self, rows: ModelFrame) -> np.ndarray:
        """The posterior probabilities of the classes."""

        def probabilities_of(x: np.ndarray) -> np.ndarray:
            points = (x - self.centre) @ self.sphering
            scores = self.mixture.log_joint(points)  # log prior + log density, as classes × rows
            return posterior(scores.T)

        with np.errstate(divide="ignore"):  # A prior may be zero.
            return rows.of_predictors(probabilities_of)

    def observed(self, rows: ModelFrame) -> np.ndarray:
        """No class was observed, so plots and reports take each row to be in its most probable class."""
        return self.predicted(rows)

    def normals(self) -> Mixture:
        """The classes in the units of the data."""
        root = np.linalg.inv(self.sphering)
        prior, means, covariances = self.mixture
        return Mixture(prior, self.centre + means @ root, root.T @ covariances @ root)

    def planes(self, design: Design) -> np.ndarray | None:
        """With a common covariance Σ, the intercept and slopes of each score log π + x'Σ⁻¹μ − μ'Σ⁻¹μ / 2."""
        prior, means, covariances = self.mixture
        if not (covariances == covariances[0]).all():
            return None
        directions = np.linalg.solve(covariances[0], means.T)
        slopes = self.sphering @ directions
        intercepts = log_of(prior) - np.sum(means.T * directions, axis=0) / 2 - self.centre @ slopes
        return np.vstack([intercepts, slopes])


@frozen_dataclass
class NormalClassesFit(Fit):
    """Each class's `prior` and `means`, and their `covariance`: one matrix, or a dict of one for each."""

    prior: pd.Series
    means: pd.DataFrame
    covariance: pd.DataFrame | dict[Hashable, pd.DataFrame]
    _estimate: NormalClasses

    def __post_init__(self) -> None:
        # A saved file may have the classes' labels as text, so they are put back in their own type.
        label_by_class(self, self._estimate.classes, "prior", "means")
        if isinstance(self.covariance, dict):
            label_by_class(self, self._estimate.classes, "covariance")

    @overload
    def predict(self, newdata: NewData | None = None, *, type: None = None) -> Posterior: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, *, type: Literal["class"], cutoff: float | None = None
    ) -> pd.Series: ...
    @overload
    def predict(self, newdata: NewData | None = None, *, type: Literal["prob"]) -> pd.DataFrame: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, *, type: str | None = None, cutoff: float | None = None
    ) -> Posterior | pd.Series | pd.DataFrame: ...
    def predict(
        self, newdata: NewData | None = None, *, type: str | None = None, cutoff: float | None = None
    ) -> Posterior | pd.Series | pd.DataFrame:
        """Predict `class_`, each row's most probable class, and `posterior`. `type` and `cutoff` are as for `lda`."""
        if type is not None or cutoff is not None:
            return classified(self, newdata, classifier_type(type), cutoff)
        estimate = self._estimate
        return over_rows(self, newdata, lambda rows: labelled_posterior(estimate.means(rows), estimate.classes, rows))

    def _parameters_text(self, singular: str, plural: str) -> str:
        """The printout of the call and the parameters. `singular` and `plural` are the words for a class."""
        sections = [
            f"Call:\n{self.call.text()}",
            f"Prior probabilities of {plural}:\n{named_vector_text(self.prior.index, self.prior)}",
            f"{singular.capitalize()} means:\n{matrix_text(self.means)}",
        ]
        if isinstance(self.covariance, dict):
            for name, matrix in zip(self._estimate.classes.groups, self.covariance.values(), strict=True):
                sections.append(f"Covariance of {singular} {name}:\n{matrix_text(matrix)}")
        else:
            sections.append(f"Common covariance:\n{matrix_text(self.covariance)}")
        return "\n\n".join(sections)

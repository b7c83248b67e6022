"""`gaussian_classes`: normal classes whose parameters the user states, so that nothing is fitted.

When the true distribution of each class is known, Bayes' rule gives the best possible classifier. A lecture can draw
data from such classes with `simulate`, fit `lda` or `knn` to that data, and compare the fit with the truth.
"""

from collections.abc import Hashable, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from statclf.arguments import public_function
from statclf.base.draws.multivariate import as_covariance, correlated_normals
from statclf.errors import StatclfError, quoted
from statclf.formulas.matrix_frame import matrix_frame
from statclf.inputs.accepted import MatrixLike, PerLabel
from statclf.inputs.factors import labels_of
from statclf.inputs.matrices import are_names, numeric_frame
from statclf.inputs.vectors import as_count
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes
from statclf.models.core.interface import kind_of_result
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.normal_classes import NormalClasses, NormalClassesFit
from statclf.models.discriminant.priors import as_prior
from statclf.numerics.mixture import Mixture
from statclf.random import sample_positions
from statclf.rlang.sequences import checked_length

# A covariance matrix, or a number that is the variance of every predictor.
CovarianceLike: TypeAlias = MatrixLike | float


@frozen_dataclass
class GaussianClasses(NormalClassesFit):
    """The Bayes classifier of known normal classes."""

    def __repr__(self) -> str:
        return self._parameters_text("class", "classes")

    def simulate(self, n: float) -> pd.DataFrame:
        """A frame of `n` rows drawn from these classes, with each row's class in the last column."""
        n = as_count(n, "n")
        checked_length(n * self.means.shape[1])
        classes = self._estimate.classes
        prior, means, covariances = self._estimate.normals()
        codes = sample_positions(len(prior), n, True, prior)
        x = np.empty((n, means.shape[1]))
        for code in np.unique(codes):
            is_in_class = codes == code
            x[is_in_class] = correlated_normals(int(is_in_class.sum()), covariances[code]) + means[code]
        drawn = pd.DataFrame(x, pd.RangeIndex(1, n + 1), self._design.predictor_names)
        drawn[classes.name] = classes.series(codes, drawn.index)
        return drawn


@keeps_call()
def gaussian_classes(
    means: MatrixLike,
    covariance: CovarianceLike | Mapping[Hashable, CovarianceLike],
    prior: PerLabel | None = None,
) -> GaussianClasses:
    """The Bayes classifier of known normal classes, which predicts and is drawn as a fit is.

    `means` is a frame with a row for each class and a column for each predictor. `covariance` is one matrix, or a dict
    with one for each class. A number stands for that variance in every predictor, and no correlation. `prior` has a
    probability for each class, by default the same. `simulate` draws data from the result.

    R: none; nearest is `MASS::mvrnorm`, for drawing.

    >>> import pandas as pd
    >>> truth = gaussian_classes(pd.DataFrame({"x": [-1.25, 1.25]}, index=["a", "b"]), 1)
    >>> rprint(predict(truth, {"x": [0, 1]}, type="prob"), digits=3)
           a     b
    1 0.5000 0.500
    2 0.0759 0.924
    """
    means = numeric_frame(means, "means")
    if len(means) < 2 or means.index.has_duplicates:
        raise StatclfError("means needs a row for each of two or more classes, with a different label for each.")
    design = matrix_frame(means, None).design
    classes = _classes_of(means.index, design.predictor_names)
    given = _covariance_of_each(covariance, classes)
    matrices = np.array([as_covariance(each, means.columns, "covariance", is_definite=True) for each in given])
    prior = as_prior(prior, classes)

    # Distances are measured from the first mean, so that means far from zero lose no digits.
    centre = means.to_numpy()[0].copy()
    mixture = Mixture(prior, means.to_numpy() - centre, matrices)
    estimate = NormalClasses(count=0, classes=classes, mixture=mixture, centre=centre, sphering=np.eye(len(centre)))
    labelled = [pd.DataFrame(matrix, means.columns, means.columns) for matrix in matrices]
    is_by_class = isinstance(covariance, Mapping)
    return GaussianClasses(
        _design=design,
        _estimate=estimate,
        _training=None,
        prior=pd.Series(prior, classes.group_axis),
        means=means.set_axis(classes.group_axis),
        covariance=dict(zip(classes.group_axis, labelled, strict=True)) if is_by_class else labelled[0],
    )


def _classes_of(row_labels: pd.Index, predictor_names: list[str]) -> Classes:
    """The classes that the rows of `means` stand for. Rows without names are numbered from 1."""
    n_classes = len(row_labels)
    levels = row_labels if are_names(row_labels) else pd.Index(np.arange(n_classes) + 1)
    # `simulate` puts the classes in a column of this name, beside the predictors.
    name = str(levels.name or "class")
    while name in predictor_names:
        name += "_"
    # Equal counts make the default prior the same for every class.
    return Classes(name, levels.rename(None), present=np.arange(n_classes), counts=np.ones(n_classes))


def _covariance_of_each(
    covariance: CovarianceLike | Mapping[Hashable, CovarianceLike], classes: Classes
) -> list[CovarianceLike]:
    """What the user gave as the covariance of each class, in the order of the classes."""
    if not isinstance(covariance, Mapping):
        return [covariance] * len(classes.groups)
    by_name = dict(zip(labels_of(covariance), covariance.values(), strict=True))
    if set(by_name) != set(classes.groups):
        raise StatclfError(f"covariance has the classes {quoted(by_name)}, but means has {quoted(classes.groups)}.")
    return [by_name[group] for group in classes.groups]


@public_function
def simulate(object: GaussianClasses, n: float) -> pd.DataFrame:
    """Draw `n` rows of predictors, with their classes in the column `class`, from the result of `gaussian_classes`.

    R: none; nearest is `stats::simulate`.

    >>> import pandas as pd
    >>> truth = gaussian_classes(pd.DataFrame({"x": [-1.25, 1.25]}, index=["a", "b"]), 1)
    >>> list(simulate(truth, 100).columns)
    ['x', 'class']
    """
    if not isinstance(object, GaussianClasses):
        raise StatclfError(f"simulate() takes the result of gaussian_classes, not {kind_of_result(object)}.")
    return object.simulate(n)

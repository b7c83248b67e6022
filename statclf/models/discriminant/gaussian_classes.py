"""Normal classes that are known and not fitted: the truth beside which a lecture sets its fits."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.arguments import checks_arguments
from statclf.base.draws.multivariate import as_covariance, correlated_normals
from statclf.errors import StatclfError, quoted
from statclf.formulas.matrix_frame import matrix_frame
from statclf.inputs.accepted import MatrixLike, PerLabel
from statclf.inputs.factors import labels_of
from statclf.inputs.matrices import MOST_DENSE_CELLS, are_names, numeric_frame
from statclf.inputs.vectors import as_count
from statclf.models.core.classes import Classes
from statclf.models.core.interface import kind_of_result
from statclf.models.core.replay import keeps_call
from statclf.models.discriminant.discriminant import as_prior
from statclf.models.discriminant.gaussian_mixture import NormalClasses, NormalClassesFit
from statclf.numerics.mixture import Mixture
from statclf.random import sample_positions


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GaussianClasses(NormalClassesFit):
    """The Bayes classifier of known normal classes."""

    def __repr__(self) -> str:
        return self._text("class", "classes")

    def simulate(self, n: float) -> pd.DataFrame:
        """A frame of `n` rows drawn from these classes, with each row's class in the last column."""
        n = as_count(n, "n", 1, MOST_DENSE_CELLS // self.means.shape[1])
        classes = self._estimate.classes
        prior, means, covariances = self._estimate.normals()
        codes = sample_positions(len(prior), n, True, prior)
        x = np.empty((n, means.shape[1]))
        for code in np.unique(codes):
            x[codes == code] = correlated_normals(int(np.sum(codes == code)), covariances[code]) + means[code]
        drawn = pd.DataFrame(x, pd.RangeIndex(1, n + 1), self._design.predictor_names)
        drawn[classes.name] = classes.series(codes, drawn.index)
        return drawn


@keeps_call()
def gaussian_classes(
    means: MatrixLike,
    covariance: MatrixLike | float | Mapping[Hashable, MatrixLike | float],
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
    centres = numeric_frame(means, "means")
    if len(centres) < 2 or centres.index.has_duplicates:
        raise StatclfError("means needs a row for each of two or more classes, with a different label for each.")
    levels = centres.index if are_names(centres.index) else pd.Index(np.arange(len(centres)) + 1)
    design = matrix_frame(centres, None).design
    name = str(levels.name or "class")
    while name in design.predictor_names:
        name += "_"
    classes = Classes(name, levels.rename(None), np.arange(len(levels)), np.ones(len(levels)))
    is_by_class = isinstance(covariance, Mapping)
    given = _by_class(covariance, classes) if isinstance(covariance, Mapping) else [covariance] * len(levels)
    matrices = np.array([as_covariance(each, centres.columns, "covariance", is_definite=True) for each in given])
    shares = as_prior(prior, classes)
    # Distances are measured from the first mean, so that means far from zero lose no digits.
    centre = centres.to_numpy()[0].copy()
    mixture = Mixture(shares, centres.to_numpy() - centre, matrices)
    frames = [pd.DataFrame(matrix, centres.columns, centres.columns) for matrix in matrices]
    return GaussianClasses(
        _design=design,
        _estimate=NormalClasses(count=0, classes=classes, mixture=mixture, centre=centre, sphering=np.eye(len(centre))),
        _training=None,
        prior=pd.Series(shares, classes.group_axis),
        means=centres.set_axis(classes.group_axis),
        covariance=dict(zip(classes.group_axis, frames, strict=True)) if is_by_class else frames[0],
    )


def _by_class(covariances: Mapping[Any, Any], classes: Classes) -> list[Any]:
    by_name = dict(zip(labels_of(covariances), covariances.values(), strict=True))
    if set(by_name) != set(classes.groups):
        raise StatclfError(f"covariance has the classes {quoted(by_name)}, but means has {quoted(classes.groups)}.")
    return [by_name[group] for group in classes.groups]


@checks_arguments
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

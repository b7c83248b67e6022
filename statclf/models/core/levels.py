"""The model interface: the primitives that an estimate supplies, in levels.

An estimate is plain data, and holds no rows. Its primitives take a model frame, which may be one partition of many,
and return arrays with an entry for each of the frame's complete rows. Whatever is above the models asks for a level,
and is written once against it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.models.core.classes import Classes, has_counts, most_probable, weights_of
from statclf.numerics.blocks.moments import log_of
from statclf.numerics.mixture import Mixture
from statclf.rlang.values import numbers

if TYPE_CHECKING:
    from statclf.models.core.fit import Fit


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """What fitting found."""

    count: int  # of the rows that it used

    # For the refusal of a fit that lacks a level: the words complete the sentence "anova() needs a fit that …".
    ability: ClassVar[str] = "is a model"
    keeps_missing_predictors: ClassVar[bool] = False
    holds_rows: ClassVar[bool] = False  # whether it is the training data itself, which is saved only on request

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        """New rows, with any that the fit cannot predict marked as incomplete."""
        return rows

    def try_out(self, rows: ModelFrame) -> None:
        """Work on these rows as `predict` would, but draw no random number. Loading uses it to check the sizes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Predicts(Estimate):
    """A model of a response. A classifier with no probabilities supplies only `classes` and `scores`."""

    classes: Classes | None  # None says that the response is a number

    ability = "predicts a response for new rows"

    def scores(self, rows: ModelFrame) -> np.ndarray:
        """A column for each group, of which the largest wins."""
        raise NotImplementedError

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        """Numbers, or the codes of groups."""
        return most_probable(self.scores(rows))

    def try_out(self, rows: ModelFrame) -> None:
        values = self.means(rows) if isinstance(self, GivesMeans) else self.scores(rows)
        if values.shape[1:] != ((len(self.classes.groups),) if self.classes else ()):
            raise ValueError("its estimates do not fit its classes")

    def observed(self, rows: ModelFrame) -> np.ndarray:
        """The response of training rows, in the form of `predicted`. Of counts by class, it is their shares."""
        if self.classes is None:
            return numbers(rows.response)
        return self.classes.shares_in(rows)[0] if has_counts(rows) else self.classes.codes_in(rows)

    def weights(self, rows: ModelFrame) -> np.ndarray:
        """How much each training row counts."""
        return self.classes.shares_in(rows)[1] if self.classes and has_counts(rows) else weights_of(rows)

    @property
    def weights_count_cases(self) -> bool:
        return self.classes is not None

    def outcomes(self, design: Design) -> list[str] | None:
        """The names of the groups; or, for a response that is a share, of the failure and the success."""
        return self.classes.groups if self.classes else None

    def planes(self, design: Design) -> np.ndarray | None:
        """If the scores are linear: for each group, a column of the intercept and the predictors' coefficients."""
        return None

    def normals(self) -> Mixture | None:
        """If the groups are normal: their priors, means and covariances."""
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class GivesMeans(Predicts):
    ability = "gives a mean or class probabilities"
    ignores_linear_maps: ClassVar[bool] = False  # of its columns, and shifts of them

    def means(self, rows: ModelFrame) -> np.ndarray:
        """A number for each row, or with classes a column of probabilities for each group."""
        raise NotImplementedError

    def scores(self, rows: ModelFrame) -> np.ndarray:
        # Logs keep a linear boundary straight between rows, and the floor keeps them finite.
        return log_of(np.maximum(self.means(rows), 1e-300))

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        return self.means(rows) if self.classes is None else self.decided(self.means(rows))

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        """The group that each row's probabilities choose."""
        return most_probable(probabilities)

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        """If it takes no refit: each training row's means in the same call on the other rows, or NaN where in doubt.

        It may assume that the other rows would make the same columns; or, if it `ignores_linear_maps`, the same span.
        """
        return None

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        """How badly each mean predicts a numeric response."""
        return (y - means) ** 2

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        """A numeric response as it would be if its offset changed by so much."""
        return y + change


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """Named estimates with their covariance, and the way in which they make the linear predictors.

    Linear predictor j is the sum over i of x[i] × signs[i] × values[places[i, j]]. Here x is a row of the model
    matrix with a 1 at its end, and a place of −1 adds nothing.
    """

    names: list[str]
    values: np.ndarray  # NaN where aliased
    root: np.ndarray  # A with AA' the covariance. Sums of squares of its products keep digits that AA' would lose.
    has_error: np.ndarray  # False where aliased, separated or on a boundary
    df: float  # of a t distribution, or infinite for z
    places: np.ndarray
    signs: np.ndarray
    # What a tidy table shows of each: its name without any class, and further columns.
    labels: list[str]
    keys: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def is_estimated(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """Something that each parameter has, arranged and signed as the linear predictors use it."""
        padded = np.concatenate([np.nan_to_num(values), np.zeros((1, *values.shape[1:]))])
        return (padded[self.places].T * self.signs).T

    def by_parameter(self, gradient: np.ndarray) -> np.ndarray:
        """The reverse, for derivatives with respect to the entries of `by_column`, in the first two axes."""
        total = np.zeros((len(self.names) + 1, *gradient.shape[2:]))
        np.add.at(total, self.places, (gradient.T * self.signs).T)
        return total[:-1]

    def of_columns(self, columns: np.ndarray) -> np.ndarray:
        """The parameters that multiply these columns of the model matrix."""
        places = np.unique(self.places[columns])
        return places[places >= 0]


class Refit(NamedTuple):
    """All that a test needs of a model."""

    deviance: float  # −2 log-likelihood, up to a constant that all models of the same rows share
    rank: int  # the number of parameters


@dataclass(frozen=True, eq=False, kw_only=True)
class HasParameters(GivesMeans):
    ability = "has coefficients with standard errors, as lm, glm, multinom, glm_nb and polr do"

    def parameters(self, design: Design) -> Parameters:
        raise NotImplementedError

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        """A column for each. They include the offset."""
        raise NotImplementedError

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        """The means in the form of `means`."""
        raise NotImplementedError

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        """The derivatives of the means: by row, mean (only one, without classes) and linear predictor."""
        raise NotImplementedError

    def link_bends(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """The derivatives of `link_slopes` as each row's linear predictors change at the rates in `moves`."""
        raise NotImplementedError

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.inverse_link(self.linear_predictors(rows))

    def try_out(self, rows: ModelFrame) -> None:
        super().try_out(rows)
        parameters = self.parameters(rows.design)
        if {len(parameters.values), len(parameters.root), len(parameters.has_error)} != {len(parameters.names)}:
            raise ValueError("its estimates do not fit its columns")

    def lacks_error(self, rows: ModelFrame) -> np.ndarray:
        """Which rows have a linear predictor with no standard error, as under separation."""
        return np.zeros(len(rows), dtype=bool)


@dataclass(frozen=True, eq=False, kw_only=True)
class HasDeviance(HasParameters):
    ability = "has a deviance, as lm, glm, multinom, glm_nb and polr do"
    # Whether R's `confint` profiles the likelihood, and the heading of its `anova` of several fits.
    is_profiled: ClassVar[bool] = True
    title: ClassVar[str] = ""

    @property
    def link(self) -> str:
        """Models with different links are not special cases of one another."""
        return "logit"

    def score_slopes(self, rows: ModelFrame) -> np.ndarray:
        """The derivative of each training row's log-likelihood with respect to each linear predictor."""
        raise NotImplementedError

    def information(self, rows: ModelFrame) -> np.ndarray:
        """Each row's matrix of information about its linear predictors, from which its leverage follows."""
        raise NotImplementedError

    def as_refit(self) -> Refit:
        raise NotImplementedError

    def refit(self, frame: Frame, columns: np.ndarray | None = None, held: tuple[int, float] | None = None) -> Refit:
        """The same kind of model of some columns of a frame. `held` fixes the coefficient of one more at a value."""
        raise NotImplementedError

    def df_of(self, rank: int) -> float:
        """The residual degrees of freedom of a refit."""
        return self.count - rank

    def extra_figures(self) -> dict[str, float]:
        """What a comparison of several fits shows of each beside its likelihood."""
        return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class IsPath(GivesMeans):
    """Many models. Its primitives serve the one that has been chosen, and refuse if there is none."""

    chosen: Any = None  # the lambda, or the model's place

    ability = "is a path of models"

    def lambda_of(self, s: object) -> object:
        """The number that a name such as "lambda.min" stands for. Anything else is returned as it is."""
        return s

    def try_out(self, rows: ModelFrame) -> None:
        super(IsPath, replace(self, chosen=0)).try_out(rows)

    def at(self, fit: "Fit", choice: float | str | None) -> Self:
        """With the model at one lambda or size chosen. None takes the default."""
        raise NotImplementedError

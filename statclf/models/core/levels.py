"""The model interface: the primitives that an estimate supplies, arranged in levels.

An *estimate* is what fitting found. It is plain data, and holds no rows. A *primitive* is one of its methods, on which
the layers above build tests, plots and reports. A *level* is a base class that groups some primitives:

    Estimate → Predicts → GivesMeans → HasParameters → HasDeviance
                                     → IsPath

A function above the models asks for the level that it needs with `level_of`, and is written once for all models of that
level. A primitive takes a model frame, which may be one partition of a Dask frame, and returns an array with an entry
for each of the frame's complete rows. A *group* is a class of the response that the fit can predict.
"""

from collections.abc import Hashable, Mapping
from dataclasses import field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from statclf.formulas.design import Design
from statclf.formulas.frame import Frame, ModelFrame
from statclf.internal import frozen_dataclass
from statclf.models.core.classes import Classes, has_counts, most_probable, weights_of
from statclf.numerics.mixture import Mixture
from statclf.numerics.probabilities import log_of
from statclf.rlang.values import numbers


@frozen_dataclass
class Estimate:
    """The lowest level, which every model has, even one with no response."""

    count: int  # the number of rows that the fit used

    # These words complete the refusal of a fit that lacks the level: "anova() needs a fit that …".
    ability: ClassVar[str] = "is a model"
    # Whether the model can predict a row in which a predictor is missing, as naive Bayes can.
    keeps_missing_predictors: ClassVar[bool] = False
    # Whether the estimate is the training data itself, as for nearest neighbours. That is saved only on request.
    holds_rows: ClassVar[bool] = False

    def estimable(self, rows: ModelFrame) -> ModelFrame:
        """Return new rows with any that the fit cannot predict marked as incomplete."""
        return rows

    def check_sizes(self, rows: ModelFrame) -> None:
        """Work on these rows as `predict` would, and raise an error if the sizes of the estimate's arrays disagree.

        Loading a model calls this to detect a damaged file, so it must draw no random number.
        """


@frozen_dataclass
class Predicts(Estimate):
    """A model of a response. A classifier with no probabilities supplies only `classes` and `scores`."""

    classes: Classes | None  # None if the response is a number

    ability = "predicts a response for new rows"
    # A sentence on how to get probabilities, if the classifier has none but could have.
    way_to_probabilities: ClassVar[str] = ""

    @property
    def has_decision_value(self) -> bool:
        """For a classifier with no probabilities: whether it has two groups, the second scored by a decision value."""
        return False

    def scores(self, rows: ModelFrame) -> np.ndarray:
        """Return a column of scores for each group. A row belongs to the group whose score is largest."""
        raise NotImplementedError

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        """Return each row's prediction: a number, or the code of a group."""
        own = self.own_classes(rows)
        return most_probable(self.scores(rows)) if own is None else own

    def own_classes(self, rows: ModelFrame) -> np.ndarray | None:
        """Return each row's code if the model has a rule of its own, or None if its scores or probabilities decide.

        An engine's classes need not be its most probable ones, as when it has a threshold or takes a vote.
        """
        return None

    def check_sizes(self, rows: ModelFrame) -> None:
        self._check_columns(self.scores(rows))

    def _check_columns(self, values: np.ndarray) -> None:
        expected = (len(self.classes.groups),) if self.classes else ()
        if values.shape[1:] != expected:
            raise ValueError("its estimates do not fit its classes")

    def observed(self, rows: ModelFrame) -> np.ndarray:
        """Return the response of training rows in the form of `predicted`, or as shares if it is counts by class."""
        if self.classes is None:
            return numbers(rows.response)
        if has_counts(rows):
            return self.classes.shares_in(rows)[0]
        return self.classes.codes_in(rows)

    def observed_outcomes(self, rows: ModelFrame) -> np.ndarray:
        """Return `observed` as plots show it: a response that is a share has a column for each of the `outcomes`."""
        return self.observed(rows)

    def weights(self, rows: ModelFrame) -> np.ndarray:
        """Return how much each training row counts in the fit."""
        if self.classes and has_counts(rows):
            return self.classes.shares_in(rows)[1]
        return weights_of(rows)

    @property
    def weights_count_cases(self) -> bool:
        """Whether a row of weight w counts as w cases. If not, the weights are precisions of no particular scale."""
        return self.classes is not None

    def outcomes(self, design: Design) -> list[str] | None:
        """Return the names of the groups, or of the failure and the success if the response is a share of trials."""
        return self.classes.groups if self.classes else None

    def with_classes(self, classes: Classes) -> Self:
        """Return the same estimate with another description of its classes, which must have the same groups."""
        return replace(self, classes=classes)

    def planes(self, design: Design) -> np.ndarray | None:
        """Return a column of the intercept and the coefficients for each group, or None unless scores are linear."""
        return None

    def normals(self) -> Mixture | None:
        """Return the groups' priors, means and covariances, or None unless each group has a normal distribution."""
        return None


@frozen_dataclass
class GivesMeans(Predicts):
    """A model of the mean of a numeric response, or of the probabilities of classes."""

    ability = "gives a mean or class probabilities"
    # Whether the predictions stay the same if the columns are shifted, or replaced by combinations of them.
    ignores_linear_maps: ClassVar[bool] = False
    # Whether fitting estimates a parameter of `unit_deviances`, as `glm_nb` does its theta. Fits to other rows or
    # columns then measure their deviances on other scales.
    estimates_family: ClassVar[bool] = False

    def means(self, rows: ModelFrame) -> np.ndarray:
        """Return a number for each row, or for a classifier a column of probabilities for each group."""
        raise NotImplementedError

    def scores(self, rows: ModelFrame) -> np.ndarray:
        # Logs keep a linear boundary straight between rows, and the floor keeps them finite.
        return log_of(np.maximum(self.means(rows), 1e-300))

    def predicted(self, rows: ModelFrame) -> np.ndarray:
        if self.classes is None:
            return self.means(rows)
        own = self.own_classes(rows)
        return self.decided(self.means(rows)) if own is None else own

    def probabilities_and_classes(self, rows: ModelFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return a classifier's `means` and `predicted`, for the cost of computing the probabilities once."""
        probabilities = self.means(rows)
        own = self.own_classes(rows)
        return probabilities, self.decided(probabilities) if own is None else own

    def check_sizes(self, rows: ModelFrame) -> None:
        self._check_columns(self.means(rows))

    def decided(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the code of the group that each row's probabilities choose."""
        assert self.classes is not None
        return self.classes.chosen(probabilities)

    def plane_height(self, probability: float) -> float:
        """Return how far the second of two `planes` is above the first where its class has this probability."""
        return float(log_of(np.array(probability)) - log_of(np.array(1 - probability)))

    def left_out_means(self, rows: ModelFrame, arguments: Mapping[str, object]) -> np.ndarray | None:
        """Return the means that a fit to all the other rows would give each training row, or None if that takes refits.

        `arguments` are those of the fit's call. A row that is in doubt gets NaN, and is then refitted. The method may
        assume that the other rows would make the same columns or, if the model `ignores_linear_maps`, the same span.
        """
        return None

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        """Return how badly each mean predicts a numeric response."""
        return (y - means) ** 2

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        """Return a numeric response as it would be if `change` were added to its offset."""
        return y + change


@frozen_dataclass
class Parameters:
    """Named estimates with their covariance, and the way in which they make the linear predictors.

    Linear predictor j is the sum over i of x[i] × signs[i] × values[places[i, j]]. Here x is a row of the model
    matrix with a 1 at its end, and a place of −1 adds nothing. The last row of `places` is for the cut points of
    ordered classes, which belong to no column.
    """

    names: list[str]
    values: np.ndarray  # NaN where a column is aliased
    # A matrix A such that AA' is the covariance. Sums of squares of its products keep digits that AA' would lose.
    root: np.ndarray
    has_error: np.ndarray  # False where a parameter is aliased, infinite under separation, or on a boundary
    df: float  # the degrees of freedom of t tests, or infinity for z tests
    places: np.ndarray
    signs: np.ndarray
    labels: list[str]  # the names without any class, as a tidy table shows them
    keys: Mapping[str, list[str]] = field(default_factory=dict)  # further columns of a tidy table, such as the class

    @property
    def is_estimated(self) -> np.ndarray:
        return ~np.isnan(self.values)

    def by_column(self, values: np.ndarray) -> np.ndarray:
        """Arrange an array with a row for each parameter by column and linear predictor, and apply the signs."""
        zeros = np.zeros((1, *values.shape[1:]))  # A place of −1 picks this last row.
        padded = np.concatenate([np.nan_to_num(values), zeros])
        return (padded[self.places].T * self.signs).T

    def by_parameter(self, gradient: np.ndarray) -> np.ndarray:
        """Turn derivatives by the entries of `by_column`, in the first two axes, into derivatives by the parameters."""
        total = np.zeros((len(self.names) + 1, *gradient.shape[2:]))
        np.add.at(total, self.places, (gradient.T * self.signs).T)
        return total[:-1]

    def of_columns(self, columns: np.ndarray) -> np.ndarray:
        """Return the places of the parameters that multiply these columns of the model matrix."""
        places = np.unique(self.places[columns])
        return places[places >= 0]

    @property
    def coefficient_places(self) -> np.ndarray:
        """The places of all the parameters that multiply a column, which leaves out any cut points."""
        return self.of_columns(np.arange(len(self.places) - 1))


@frozen_dataclass
class HasParameters(GivesMeans):
    """A model whose means are a smooth function, the inverse link, of one or more linear predictors `eta`."""

    ability = "has coefficients with standard errors, as lm, glm, multinom, glm_nb and polr do"
    # Whether `confint` profiles the likelihood, as R's does for the model. If not, it gives Wald's intervals.
    is_profiled: ClassVar[bool] = False

    def parameters(self, design: Design) -> Parameters:
        raise NotImplementedError

    def linear_predictors(self, rows: ModelFrame) -> np.ndarray:
        """Return a column for each linear predictor, with the offset included."""
        raise NotImplementedError

    def inverse_link(self, eta: np.ndarray) -> np.ndarray:
        """Return the means for these linear predictors, in the form of `means`."""
        raise NotImplementedError

    def link_slopes(self, eta: np.ndarray) -> np.ndarray:
        """Return the derivatives of the means, by row, mean and linear predictor. A numeric response has one mean."""
        raise NotImplementedError

    def link_second_derivatives(self, eta: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """Return the derivatives of `link_slopes` as each row's linear predictors change at the rates in `moves`."""
        raise NotImplementedError

    def exact_probabilities(self, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each reported probability p, 1 − p, and the `link_slopes` of p, with all their digits however small.

        Only a model that has `outcomes` can do this.
        """
        probabilities = self.inverse_link(eta)
        of_other_classes = probabilities @ (1 - np.eye(probabilities.shape[1]))
        reported = slice(-len(self.reported_means), None)
        return probabilities[:, reported], of_other_classes[:, reported], self.link_slopes(eta)[:, reported]

    def means(self, rows: ModelFrame) -> np.ndarray:
        return self.inverse_link(self.linear_predictors(rows))

    @property
    def reported_means(self) -> list[Hashable]:
        """The labels of the last columns of `means`, which are those that a table reports. A lone mean has None."""
        return [None] if self.classes is None else self.classes.group_axis.tolist()

    def check_sizes(self, rows: ModelFrame) -> None:
        super().check_sizes(rows)
        parameters = self.parameters(rows.design)
        if {len(parameters.values), len(parameters.root), len(parameters.has_error)} != {len(parameters.names)}:
            raise ValueError("its estimates do not fit its columns")

    def lacks_error(self, rows: ModelFrame) -> np.ndarray:
        """Mark the rows whose means have no standard error. By default all lack one if any parameter does."""
        parameters = self.parameters(rows.design)
        return np.full(len(rows), (parameters.is_estimated & ~parameters.has_error).any())


class Refit(NamedTuple):
    """All that a likelihood ratio test needs to know of a fitted model."""

    deviance: float  # −2 log-likelihood, up to a constant that all models of the same rows share
    rank: int  # the number of parameters


@frozen_dataclass
class HasDeviance(HasParameters):
    """A model that is fitted by maximum likelihood, and that can be fitted again to other columns."""

    ability = "has a deviance, as lm, glm, multinom, glm_nb and polr do"
    is_profiled = True
    # These words complete the heading of an `anova` of several fits: "Likelihood ratio tests of …".
    title: ClassVar[str] = ""
    # What the fit maximises, as the heading of a table of tests names it.
    objective: ClassVar[str] = "Likelihood"
    # What robust standard errors take the weights to mean, "cases" or "sampling". With None, the user must say.
    default_weights_meaning: ClassVar[str | None] = None
    # How many of the parameters in a refit's rank are left out of the AIC that `step` and `extractAIC` show.
    uncounted_parameters: ClassVar[int] = 0

    @property
    def link(self) -> str:
        """The name of the link. Models with different links are not special cases of one another."""
        return "logit"

    @property
    def has_local_maxima(self) -> bool:
        """Whether the likelihood is known to have lesser maxima, on which a search along a profile can be caught."""
        return False

    def predictor_scores(self, rows: ModelFrame) -> np.ndarray:
        """Return the derivative of each training row's log-likelihood with respect to each linear predictor."""
        raise NotImplementedError

    def information(self, rows: ModelFrame) -> np.ndarray:
        """Return each row's matrix of Fisher information about its linear predictors, which gives its leverage."""
        raise NotImplementedError

    def pools_trials(self, rows: ModelFrame) -> bool:
        """Say whether a row holds the outcomes of several trials with no weight to count copies of the whole row."""
        return has_counts(rows) and rows.weights is None

    def as_refit(self) -> Refit:
        """Return the deviance and rank of this fit itself, to compare with the results of `refit`."""
        raise NotImplementedError

    def refit(self, frame: Frame, columns: np.ndarray | None = None, fixed: tuple[int, float] | None = None) -> Refit:
        """Fit the same kind of model to some columns of a frame, or to all.

        `fixed` is one more column and the value that its coefficient must have, as a profile of the likelihood needs.
        """
        raise NotImplementedError

    def df_of(self, rank: int) -> float:
        """Return the residual degrees of freedom of a refit of this rank."""
        return self.count - rank

    def extra_anova_columns(self) -> dict[str, float]:
        """Return what an `anova` of several fits shows of this one beside its likelihood, by column."""
        return {}


@frozen_dataclass
class IsPath(GivesMeans):
    """A sequence of models, such as the lasso's. The primitives serve the chosen one, and refuse if there is none."""

    chosen: Any = None  # the lambda of the chosen model, or its place in the path

    ability = "is a path of models"

    def lambda_of(self, s: object) -> object:
        """Return the number that a name such as "lambda.min" stands for, and anything else as it is."""
        return s

    def check_sizes(self, rows: ModelFrame) -> None:
        super(IsPath, replace(self, chosen=0)).check_sizes(rows)

    def at(self, fit: Any, choice: float | str | None) -> Self:
        """Return the path with the model at one lambda or size chosen, or with the default one for None.

        `fit` is the fit that holds this estimate. Its class is built on this module, and so cannot be named here.
        """
        raise NotImplementedError

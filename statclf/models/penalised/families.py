"""The four families of `glmnet`. Each owns whatever differs between them, so no other code asks which it has.

A family reads its response, names the loss that the solver minimises and the measures that cross-validation offers,
and chooses the layout of results. The response `y` and the linear predictors `eta` are indexed by linear predictor
first. A multinomial model has one for each class. A binomial model has a single one, for its second class.
"""

from typing import ClassVar, NamedTuple

import numpy as np
import scipy

from statclf.errors import StatclfError, one_of, quoted
from statclf.formulas.frame import ModelFrame
from statclf.inputs.vectors import as_numbers
from statclf.internal import internal_dataclass
from statclf.models.core.any_frame import as_classes_or_counts
from statclf.models.core.classes import Classes, weights_of
from statclf.models.penalised.layouts import Layout, OnePredictor, PredictorPerClass
from statclf.numerics.glm.distributions import DISTRIBUTIONS
from statclf.numerics.lasso.losses import BinomialLoss, GaussianLoss, Loss, MultinomialLoss, PoissonLoss
from statclf.rlang.values import Value, plain

_ERROR_MEASURES = {"mse": "Mean-Squared Error", "mae": "Mean Absolute Error"}
_CLASS_MEASURE = {"class": "Misclassification Error"}
_LEAST_PROBABILITY = 1e-5  # as in R, so that one confident mistake does not decide a cross-validated deviance


class Response(NamedTuple):
    """A response in the form that the solver takes."""

    y: np.ndarray  # by linear predictor and case
    weights: np.ndarray  # Where a row holds counts of classes, its weight includes their total.
    classes: Classes | None


@internal_dataclass()
class GlmnetFamily:
    """What every family supplies. The defaults are those of a response that is a number."""

    name: ClassVar[str]  # as users and saved files spell it
    link: ClassVar[str]
    loss: ClassVar[Loss]
    measures: ClassVar[dict[str, str]]  # each `type_measure` with its title; the first is the default
    r_class: ClassVar[str]  # of R's result
    extra_r_entries: ClassVar[tuple[str, ...]] = ()  # entries that R's result has only for some families

    @staticmethod
    def read_y(y: object, name: str) -> Value:
        """Check the argument `y` of a call that has no formula."""
        return as_numbers(y, f"The response {name} of a gaussian or poisson fit")

    def read_response(self, frame: ModelFrame) -> Response:
        """The frame's response in the form that the solver takes. One that does not suit the family is refused."""
        y = as_numbers(plain(frame.response), f"The response {frame.response_label} of a {self.name} fit")
        return Response(y[None], weights_of(frame), None)

    def has_something_to_explain(self, y: np.ndarray, offset: np.ndarray) -> bool:
        """Whether the response varies in a way that an intercept and the offset cannot fit exactly."""
        return _varies(y) or (bool(y.any()) and _varies(offset))

    def for_every_outcome(self, values: np.ndarray) -> np.ndarray:
        """Responses or means, with an entry along the first axis for every class if there are classes."""
        return values

    def class_scores(self, eta: np.ndarray) -> np.ndarray:
        """Linear predictors, or their coefficients, with an entry along the first axis for every class, if any.

        The class with the largest score is the most probable, and a difference of two scores is a log odds.
        """
        return eta

    def predicted_means(self, eta: np.ndarray) -> np.ndarray:
        """The means at one lambda, as `GivesMeans.means` returns them: a number or a row of probabilities a case."""
        return self.loss.mean(eta)[0]

    def held_out_deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """The deviance of each case, as cross-validation counts it."""
        return self.loss.deviance(y, eta)

    def unit_deviances(self, y: np.ndarray, means: np.ndarray) -> np.ndarray:
        """The deviance of each value of a numeric response, from its mean."""
        return DISTRIBUTIONS[self.name]().deviance(y, means)

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        """A numeric response as it would be if its offset changed by so much."""
        return y + change

    def layout(self, classes: Classes | None) -> Layout:
        """How coefficients and predictions are arranged in tables."""
        return OnePredictor()


class Gaussian(GlmnetFamily):
    name = "gaussian"
    link = "identity"
    loss = GaussianLoss()
    measures = _ERROR_MEASURES | {"deviance": "Mean-squared Error"}  # R spells the two titles differently.
    r_class = "elnet"

    def has_something_to_explain(self, y: np.ndarray, offset: np.ndarray) -> bool:
        return _varies(y - offset)


class Poisson(GlmnetFamily):
    name = "poisson"
    link = "log"
    loss = PoissonLoss()
    measures = {"deviance": "Poisson Deviance"} | _ERROR_MEASURES
    r_class = "fishnet"

    def read_response(self, frame: ModelFrame) -> Response:
        response = super().read_response(frame)
        if response.y.min() < 0:
            row = frame.labels[response.y.argmin()]
            raise StatclfError(f"A poisson response must not be negative, but row {row} is.")
        return response

    def shifted(self, y: np.ndarray, change: np.ndarray) -> np.ndarray:
        return y * np.exp(change)


class ClassFamily(GlmnetFamily):
    """A family whose response is a class, or a row of counts with one for each class."""

    link = "logit"
    read_y = staticmethod(as_classes_or_counts)

    def predicted_means(self, eta: np.ndarray) -> np.ndarray:
        return self.for_every_outcome(self.loss.mean(eta)).T

    def held_out_deviance(self, y: np.ndarray, eta: np.ndarray) -> np.ndarray:
        probabilities = self.for_every_outcome(self.loss.mean(eta))
        bounded = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return 2 * scipy.special.rel_entr(self.for_every_outcome(y), bounded).sum(axis=0)


class Binomial(ClassFamily):
    name = "binomial"
    loss = BinomialLoss()
    measures = {"deviance": "Binomial Deviance", "auc": "AUC"} | _CLASS_MEASURE | _ERROR_MEASURES
    r_class = "lognet"
    extra_r_entries = ("classnames",)

    def read_response(self, frame: ModelFrame) -> Response:
        classes = _read_classes(frame)
        if len(classes.groups) > 2:
            raise StatclfError(
                f"A binomial response has two classes, but y has {len(classes.groups)}: {quoted(classes.groups)}. "
                "Use family='multinomial'."
            )
        shares, weights = classes.shares_in(frame)
        return Response(np.ascontiguousarray(shares.T[1:]), weights, classes)

    def for_every_outcome(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([1 - values, values])

    def class_scores(self, eta: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros_like(eta), eta])


class Multinomial(ClassFamily):
    name = "multinomial"
    loss = MultinomialLoss()
    measures = {"deviance": "Multinomial Deviance"} | _CLASS_MEASURE | _ERROR_MEASURES
    r_class = "multnet"
    extra_r_entries = ("classnames", "dfmat", "grouped")

    def read_response(self, frame: ModelFrame) -> Response:
        if frame.offset is not None:
            raise StatclfError("The multinomial family takes no offset.")
        classes = _read_classes(frame)
        shares, weights = classes.shares_in(frame)
        return Response(np.ascontiguousarray(shares.T), weights, classes)

    def layout(self, classes: Classes | None) -> Layout:
        assert classes is not None
        return PredictorPerClass(classes)


FAMILIES: dict[str, GlmnetFamily] = {each.name: each for each in (Gaussian(), Binomial(), Poisson(), Multinomial())}


def read_family(given: object) -> GlmnetFamily:
    """The family of the argument `family`: a name, a function such as `binomial`, or what that function returns."""
    function_name = getattr(given, "__name__", given)
    name = getattr(given, "family", function_name)
    family = FAMILIES[one_of(name, "family", FAMILIES)]
    link = getattr(given, "link", family.link)
    if link != family.link:
        raise StatclfError(f"glmnet fits the {family.name} family with the {family.link} link only, not {link}.")
    return family


def _varies(values: np.ndarray) -> bool:
    """Whether any case differs from the first."""
    return bool((values != values[:, :1]).any())


def _read_classes(frame: ModelFrame) -> Classes:
    """The classes of the response. There must be at least two, but not so many that it looks like a measurement."""
    classes = Classes.of_response(frame, takes_counts=True)
    count = len(classes.groups)
    if count > max(len(frame) / 2, 10):
        raise StatclfError(f"y has {count} classes in {len(frame)} rows. For numbers, use family='gaussian'.")
    if count == 1:
        weighted = "" if frame.weights is None else " with a positive weight"
        raise StatclfError(f"The response is constant: it has only one class{weighted}, '{classes.groups[0]}'.")
    classes.check_groups()
    return classes

"""What any fit predicts for new rows, and what it saw in its own, in one form for the plots."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, give_warnings, holding_warnings
from statclf.evaluation.cv_glmnet import CvGlmnetFit
from statclf.inputs.factors import as_factor, labels_of
from statclf.inputs.matrices import as_matrix
from statclf.inputs.vectors import as_number, as_numbers
from statclf.models.core.fit import Fit
from statclf.models.descent.perceptron import PerceptronFit
from statclf.models.discriminant.discriminant import LeaveOneOut
from statclf.models.discriminant.gaussian_mixture import GaussianMixture
from statclf.models.penalised.glmnet_fit import GlmnetFit
from statclf.models.regression.glm import GlmFit
from statclf.plots.variables import OFFSET, Variables, plain_name
from statclf.rlang.deparser import deparse
from statclf.rlang.tree import Invocation
from statclf.rlang.values import Matrix, plain
from statclf.selection.cross_validated import FeatureSelection
from statclf.selection.subsets_fit import SubsetsFit

_OF_A_SHARE = ["failure", "success"]  # the classes of a response that is a proportion


@dataclass(frozen=True, eq=False)
class Model:
    variables: Variables
    response: str
    classes: list[str] | None  # None for a numeric response
    s: float | None  # the lambda of a glmnet fit

    @classmethod
    def of(cls, fit: Any, s: Any, verb: str) -> "Model":
        fit = _one_model(fit, verb)
        s, response = _lambda(fit, s), response_name(fit)
        fit = fit.glmnet_fit if isinstance(fit, CvGlmnetFit) else fit
        return cls(Variables.of(fit), response, _classes(fit), s)

    @property
    def fit(self) -> Any:
        return self.variables.fit

    @property
    def y_name(self) -> str:
        """What the fitted values are. Of two classes, they are the second's probability."""
        if self.classes is None or self.classes is _OF_A_SHARE:
            return self.response
        is_counts = self.response.startswith("cbind(")
        if len(self.classes) > 2:
            return "Probability" if is_counts else f"P({self.response})"
        return f"P({self.classes[-1]})" if is_counts else f"P({self.response} = {self.classes[-1]})"

    def means(self, rows: pd.DataFrame) -> np.ndarray:
        """A column of fitted values, or of probabilities for each class."""
        fit, (rows, offset) = self.fit, self.variables.as_given(rows)
        if isinstance(fit, GlmnetFit):
            values = fit.predict(rows, self.s, "response", newoffset=offset)
        elif isinstance(fit, GlmFit):
            values = fit.predict(rows, "response")
        elif isinstance(fit, GaussianMixture):
            values = fit.predict(rows).posterior
        else:
            values = fit._predicted(rows) if self.classes is None else fit._probabilities(rows)[self.classes]
        values = values.to_numpy().reshape(len(rows), -1)
        return np.hstack([1 - values, values]) if self.classes and values.shape[1] == 1 else values

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        """A column for each class, of which the largest wins. Logs keep a linear boundary straight between rows."""
        if isinstance(self.fit, PerceptronFit):
            return np.outer(self.fit.predict(rows, "link"), [0, 1])
        return np.log(np.maximum(self.means(rows), 1e-300))

    def observed(self) -> np.ndarray:
        """Each row's response: a number, or the code of its class. Of counts by class, their shares."""
        fit, used = self.fit, self.variables.used
        if isinstance(fit, GaussianMixture):
            return fit.predict().class_.array.codes
        if isinstance(fit, GlmFit):
            y = fit.y.to_numpy()[used]
            return y if self.classes is None else np.column_stack([1 - y, y])
        y = self._response()
        if np.ndim(y) == 2:
            counts = np.asarray(y, dtype=float)[used]
            counts = counts[:, fit._classes.present] if counts.shape[1] > len(self.classes or ()) else counts
            return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
        if self.classes is None:
            return as_numbers(y, self.response)[used]
        factor = as_factor(y, self.response)
        return pd.Index(self.classes).get_indexer(labels_of(factor.categories))[factor.codes[used]]

    def observed_at(self, held: dict[str, float]) -> np.ndarray:
        """Each row's response, moved to the offset that it would have with these variables held.

        So counts are scaled to one exposure, which is that of the curves drawn over them.
        """
        y = self.observed()
        if not self.has_offset or (self.classes and not isinstance(self.fit, GlmFit)):
            return y
        own = {name: column.places for name, column in self.variables.columns.items()}
        shifts = self._offsets(own | held) - self._offsets(own)
        if isinstance(self.fit, GlmnetFit):
            return y * np.exp(shifts) if self.fit.family == "poisson" else y + shifts
        if not isinstance(self.fit, GlmFit):
            return y + shifts
        family = self.fit.family
        means = y[:, -1] if self.classes else y
        with np.errstate(all="ignore"):
            moved = means * np.exp(shifts) if family.link == "log" else family.linkinv(family.linkfun(means) + shifts)
        if not self.classes:
            return moved
        # An outcome that did or did not happen has no size to scale.
        moved = np.where(np.isin(means, (0, 1)), means, moved)
        return np.column_stack([1 - moved, moved])

    @property
    def has_offset(self) -> bool:
        return OFFSET in self.variables.columns if self.fit._frame is None else self.fit._frame.offset is not None

    def _offsets(self, places: dict[str, Any]) -> np.ndarray:
        rows, offset = self.variables.as_given(self.variables.new_rows(places))
        if offset is not None:
            return offset.to_numpy()
        with holding_warnings():  # The curves give those that matter.
            frame = self.fit._new_frame(rows)
        return frame.padded(frame.offset)[0]

    def _response(self) -> Any:
        fit = self.fit
        if fit._frame is not None:
            y = fit._frame.response
            return y.values if isinstance(y, Matrix) and len(y.names) > 1 else plain(y)
        y = fit.call.arguments[_response_argument(fit)]
        if np.ndim(y) == 2 and np.shape(y)[1] > 1:
            return as_matrix(y, "y").to_numpy()[fit._positions]
        return (as_factor(y, "y") if self.classes else as_numbers(y, "y"))[fit._positions]


@contextmanager
def warnings_of_a_plot() -> Iterator[None]:
    """Give each warning of `predict` once, and not by the numbers of rows that the user has never seen."""
    with holding_warnings() as held:
        yield
    give_warnings(
        each.reworded(str(each).replace(each.new_rows, "part of the plot")) if each.new_rows else each for each in held
    )


def _one_model(fit: Any, verb: str) -> Any:
    fit = fit.fit if isinstance(fit, FeatureSelection) else fit
    if not isinstance(fit, Fit):
        raise StatclfError(
            f"{verb}() takes a fitted model, such as a result of glm or lda, not a {type(fit).__name__}."
        )
    if isinstance(fit, LeaveOneOut):
        raise StatclfError(f"{verb}() needs a model to predict with, so fit it without CV=True.")
    if isinstance(fit, SubsetsFit):
        raise StatclfError(f"A regsubsets fit holds many models. Fit one of them with lm, and give that to {verb}().")
    return fit


def _lambda(fit: Any, s: Any) -> float | None:
    if isinstance(fit, CvGlmnetFit):
        s = fit._lambda("lambda.1se" if s is None else s)
    elif not isinstance(fit, GlmnetFit):
        if s is not None:
            raise StatclfError("s is the lambda of a glmnet or cv_glmnet fit, and does not apply to this one.")
        return None
    elif s is None and len(fit.lambda_) > 1:
        raise StatclfError(f"This glmnet fit is a path of {len(fit.lambda_)} models. Choose a lambda with s=.")
    return as_number(fit.lambda_[0] if s is None else s, "s", least=0)


def _classes(fit: Any) -> list[str] | None:
    """Those that the fit can predict."""
    if isinstance(fit, GaussianMixture):
        return list(fit.prior.index)
    classes = getattr(fit, "_classes", None)
    if isinstance(fit, GlmFit):
        if classes is None:
            return _outcomes(fit) if fit.family.family.endswith("binomial") else None
        return labels_of(classes)
    return None if classes is None else list(classes.groups)


def _outcomes(fit: GlmFit) -> list[str]:
    """The failure and the success of a binomial response that is not two classes."""
    written = fit.terms.response
    if isinstance(written, Invocation) and written.function == "cbind" and len(written.arguments) == 2:
        return [name or plain_name(counts) for name, counts in reversed(written.arguments)]
    return _OF_A_SHARE


def _response_argument(fit: Any) -> str:
    return "grouping" if "grouping" in fit.call.arguments else "y"


def response_name(fit: Any) -> str:
    if isinstance(fit, GaussianMixture):
        return "component"
    if fit._frame is not None:
        return plain_name(fit.terms.response)
    argument = _response_argument(fit)
    name, bound = getattr(fit.call.arguments[argument], "name", None), deparse(fit.call.shown[argument])
    return name if isinstance(name, str) and name else bound if bound.isidentifier() else argument

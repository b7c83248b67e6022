"""The result of `pcr` and `plsr` and its summary, with the fields and printouts of R's package pls.

A fit holds a linear model for each *size*, which is a number of components. As in pls, the folds of a cross-validation
are called *segments*, and RMSEP is the root mean squared error of prediction.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.features import new_features
from statclf.inputs.matrices import dense
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.components.regression_estimate import METHODS, ComponentPath, model_names
from statclf.models.core.fit import Fit, over_rows, training_of
from statclf.models.core.record import Record
from statclf.printing.matrices import is_matrix, marked_as_matrix, matrix_text
from statclf.rlang.values import numbers


@frozen_dataclass
class ComponentRegression(Fit):
    """The models of 1 to `ncomp` components. It has R's fields `loadings`, `scores`, `Xvar` and `Xtotvar`."""

    method: str  # "svdpc" for `pcr`, and "kernelpls" for `plsr`
    Xvar: pd.Series  # the sum of squares of the predictors that each component explains
    Xtotvar: float  # their total sum of squares
    _estimate: ComponentPath
    _projection: np.ndarray  # turns the scaled predictors into the scores
    _loadings: np.ndarray
    _mean_squared_errors: dict[str, np.ndarray]  # by size from 0: "train", and with validation "CV" and "adjCV"
    _segments_text: str  # such as "10 random"; empty if there was no validation
    _omitted_count: int  # of the rows with missing values

    @property
    def ncomp(self) -> int:
        """The number of components of the largest model."""
        return self._estimate.largest_size

    @property
    def loadings(self) -> pd.DataFrame:
        """The slope of each scaled predictor on each component's score."""
        return self._by_predictor_and_component(self._loadings)

    @property
    def scores(self) -> pd.DataFrame:
        """The value of each component in each row of the fit."""
        rows = training_of(self).rows
        values = rows.of_predictors(lambda x: self._estimate.scaled(x) @ self._projection)
        return marked_as_matrix(rows.labelled(values, self.Xvar.index))

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficients, with a column for each number of components."""
        return pd.DataFrame(self.coef(range(1, self.ncomp + 1)))

    def coef(self, ncomp: VectorLike | float | None = None, *, intercept: bool = False) -> pd.Series | pd.DataFrame:
        """The coefficients with `ncomp` components, by default all. With `scale`, they are of scaled predictors."""
        path = self._estimate
        names = self._design.predictor_names
        sizes = path.read_sizes(self.ncomp if ncomp is None else ncomp)
        values = path.coefficients[:, sizes]
        if as_flag(intercept, "intercept"):
            intercepts = path.y_mean - path.centre / path.spread @ values
            values = np.vstack([intercepts, values])
            names = [INTERCEPT, *names]
        return _series_if_one_column(pd.DataFrame(values, names, model_names(sizes)))

    def predict(
        self, newdata: NewData | None = None, ncomp: VectorLike | float | None = None, *, unseen: str = "error"
    ) -> pd.Series | pd.DataFrame:
        """The predictions with `ncomp` components. For several numbers, by default all, there is a column each.

        As in pls, `newdata` may also be a matrix that has the model's columns, such as `model_matrix` gives.
        """
        path = self._estimate
        sizes = path.read_sizes(ncomp)
        if self._is_model_matrix(newdata):
            features = new_features(newdata, pd.Index(self._design.predictor_names), "newdata")
            values = path.predictions(dense(features.matrix, "newdata"), sizes)
            return _series_if_one_column(pd.DataFrame(values, features.rows, model_names(sizes)))

        def predictions(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            values = rows.of_predictors(lambda x: path.predictions(x, sizes))
            return _series_if_one_column(rows.labelled(values, model_names(sizes)))

        return over_rows(self, newdata, predictions, unseen=unseen)

    def fitted(self, ncomp: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The predictions for the rows of the fit."""
        return self.predict(None, ncomp)

    def residuals(self, ncomp: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The response less the fitted values."""
        rows = training_of(self).rows
        response, _ = rows.padded(numbers(rows.response))
        return self.fitted(ncomp).rsub(response, axis=0)

    def summary(self) -> "ComponentSummary":  # type: ignore[override]
        """The errors of cross-validation, and the percentages of variance that each model explains."""
        names = model_names(np.arange(self.ncomp + 1))
        errors = self._mean_squared_errors
        of_predictors = np.cumsum(self.Xvar.to_numpy()) / self.Xtotvar
        of_response = 1 - errors["train"][1:] / errors["train"][0]
        percentages = 100 * np.array([of_predictors, of_response])
        explained = pd.DataFrame(percentages, ["X", self._design.response_label], names[1:])
        root_errors = {name: np.sqrt(values) for name, values in errors.items() if name != "train"}
        rmsep = pd.DataFrame(root_errors, names).T if root_errors else None
        return ComponentSummary(explained=explained, rmsep=rmsep, _fit=self)

    def __repr__(self) -> str:
        method = METHODS[self.method]
        lines = [f"{method.title} regression, fitted with the {method.algorithm} algorithm."]
        if self._segments_text:
            lines.append(f"Cross-validated using {self._segments_text} segments.")
        lines += ["Call:", self.call.text().replace("\n", "")]
        return "\n".join(lines)

    def _is_model_matrix(self, newdata: object) -> bool:
        """Whether new data holds the model's columns, and not the variables from which the formula makes them.

        An array always does. A frame does if it is marked as a matrix and lacks some of the formula's variables.
        """
        if not isinstance(newdata, pd.DataFrame):
            return isinstance(newdata, np.ndarray)
        has_variables = all(name in newdata or name in self._design.memory.is_column for name in self._design.names)
        return not has_variables and is_matrix(newdata)

    def _by_predictor_and_component(self, values: np.ndarray) -> pd.DataFrame:
        return marked_as_matrix(pd.DataFrame(values, self._design.predictor_names, self.Xvar.index, copy=True))


def _series_if_one_column(frame: pd.DataFrame) -> pd.Series | pd.DataFrame:
    return frame.iloc[:, 0].rename(None) if frame.shape[1] == 1 else marked_as_matrix(frame)


@frozen_dataclass
class ComponentSummary(Record):
    """`explained` has the percentages of variance that each model explains, and `rmsep` any cross-validated errors."""

    explained: pd.DataFrame
    rmsep: pd.DataFrame | None
    _fit: ComponentRegression

    def __repr__(self) -> str:
        fit = self._fit
        lines = [
            f"Data: \tX dimension: {fit.nobs()} {len(fit._estimate.centre)}",
            f"\tY dimension: {fit.nobs()} 1",
            f"Fit method: {fit.method}",
            f"Number of components considered: {fit.ncomp}",
        ]
        if self.rmsep is not None:
            lines += ["", "VALIDATION: RMSEP", f"Cross-validated using {fit._segments_text} segments."]
            lines += [matrix_text(self.rmsep, digits=4, gap=2), ""]
        lines += ["TRAINING: % variance explained", matrix_text(self.explained, digits=4, gap=2)]
        if fit._omitted_count:
            noun = "observations" if fit._omitted_count > 1 else "observation"
            lines.append(f"({fit._omitted_count} {noun} deleted due to missingness)")
        return "\n".join(lines)


@in_r.register
def _regression_in_r(fit: ComponentRegression) -> ListInR:
    """The fit as the list that it is in R, for ported scripts."""
    entries = (
        "coefficients scores loadings loading.weights Yscores Yloadings projection Xmeans Ymeans fitted.values "
        "residuals Xvar Xtotvar fit.time na.action ncomp method center scale validation call terms model nobjOrig nobj"
    )
    spread = fit._estimate.spread
    forms = {
        "projection": lambda: fit._by_predictor_and_component(fit._projection),
        "center": lambda: True,
        "scale": lambda: pd.Series(spread, fit._design.predictor_names, copy=True),
        "validation": lambda: _validation_in_r(fit),
        "residuals": None,
        "nobj": fit.nobs,
    }
    has_entry = {name: name in METHODS[fit.method].extra_r_entries for name in ("loading.weights", "Yscores")}
    has_entry["na.action"] = fit._omitted_count > 0
    has_entry["validation"] = bool(fit._segments_text)
    has_entry["scale"] = bool((spread != 1).any())
    return ListInR(fit, "mvr", entries, forms, has_entry)


def _validation_in_r(fit: ComponentRegression) -> ListInR:
    """The entry `validation` of R's list. PRESS is the sum of the squared errors of the held-out predictions."""
    response = [fit._design.response_label]
    errors = fit._mean_squared_errors
    press = errors["CV"] * fit.nobs()

    def from_size_one(values: np.ndarray) -> pd.DataFrame:
        return marked_as_matrix(pd.DataFrame([values[1:]], response, model_names(np.arange(1, len(values)))))

    forms: dict[str, Callable[[], object] | None] = {
        "method": lambda: "CV",
        "coefficients": lambda: None,
        "PRESS0": lambda: pd.Series(press[:1], response),
        "PRESS": lambda: from_size_one(press),
        "adj": lambda: from_size_one(errors["train"] + errors["CV"] - errors["adjCV"]),
    }
    return ListInR(fit, "list", "method pred coefficients gammas PRESS0 PRESS adj segments ncomp", forms)

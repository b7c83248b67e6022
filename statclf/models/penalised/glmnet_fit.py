"""The result of `glmnet`: its printout, and coefficients and predictions at any lambda."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import SeparationWarning, StatclfError, give_warnings, holding_warnings, one_of
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.features import Features, finite_column, new_features
from statclf.inputs.labels import check_same_order
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes
from statclf.models.core.fit import Fit
from statclf.models.penalised.glmnet_inputs import class_shares, features_of, read_lambdas
from statclf.numerics.lasso.losses import LOSSES
from statclf.numerics.lasso.path import Path
from statclf.printing.coefficients import anova_table_text
from statclf.printing.numbers import format_numbers, r_round, report_digits, signif

_TYPES = ("link", "response", "coefficients", "nonzero", "class")
_ROUNDING = 1e-9  # a lambda that is relatively this near one of the path's, as after exp(log(s)), is that one
# Neighbours on a default path, or on the book's grid, differ by a factor of at most 1.4. Across a much wider gap a
# straight line is no guide to the coefficients.
_WIDEST_GAP = 2


class _Choice(NamedTuple):
    """The lambdas asked for. Results for a single number have no axis for lambda."""

    values: np.ndarray
    labels: list[str]
    single: bool


def call_line(call: Call) -> str:
    return "\nCall:  " + call.text().replace("\n", " ")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GlmnetFit(Fit):
    """A path of penalised fits. Its coefficients are stored sparsely.

    It has R's fields `lambda_`, `df`, `dev_ratio`, `nulldev`, `a0`, `beta`, `dfmat` and `classnames`.
    """

    family: str
    offset: bool
    _classes: Classes | None
    _path: Path
    _features: Features  # the labels alone

    @property
    def lambda_(self) -> np.ndarray:
        return self._path.lambdas.copy()

    @property
    def dev_ratio(self) -> np.ndarray:
        """The share of the null deviance that each fit explains."""
        return self._path.dev_ratio.copy()

    @property
    def nulldev(self) -> float:
        return float(self._path.null_deviance)

    @property
    def df(self) -> np.ndarray:
        """For each lambda, the number of columns with a nonzero coefficient in any class."""
        sizes: Any = sum(abs(matrix[1:]) for matrix in self._path.coefficients)
        return (sizes != 0).sum(axis=0)

    @property
    def dfmat(self) -> pd.DataFrame:
        """For a multinomial fit, the number of nonzero coefficients by class and lambda."""
        counts = [(matrix[1:] != 0).sum(axis=0) for matrix in self._path.coefficients]
        return pd.DataFrame(np.array(counts), self._predictors, self._choice(None).labels)

    @property
    def a0(self) -> Any:
        """The intercepts by lambda; for a multinomial fit, by class and lambda."""
        values = np.vstack([matrix[[0]].toarray() for matrix in self._path.coefficients])
        table = pd.DataFrame(values, self._predictors, self._choice(None).labels)
        return table if self._predictors else table.iloc[0].rename(None)

    @property
    def beta(self) -> Any:
        """`coef(fit)` without the intercept."""
        return self.coef().iloc[1:]

    @property
    def classnames(self) -> list[str] | None:
        return self._classes.groups if self._classes else None

    @property
    def _predictors(self) -> list[str] | None:
        """The labels of the linear predictors, if there are several."""
        return self.classnames if self.family == "multinomial" else None

    def nobs(self) -> int:
        return len(self._features.rows)

    @property
    def _positions(self) -> np.ndarray:
        return np.arange(self.nobs()) if self._frame is None else self._model_frame.places

    def deviance(self) -> np.ndarray:
        """The deviance at each lambda."""
        return (1 - self.dev_ratio) * self.nulldev

    def coef(self, s: Any = None, exact: bool = False, *, x: Any = None, y: Any = None) -> Any:
        """The coefficients, with a column for each lambda in `s`, by default the whole path; for one number, a Series.

        Between the path's lambdas they are interpolated, unless `exact` asks for a fit at `s`. Beyond its ends, and
        between lambdas that differ by more than a factor of 2, they are always fitted at `s`.
        A multinomial fit has columns by class first, so that `coef(fit, s)["spam"]` is that
        class's result.
        """
        return self.predict(s=s, type="coefficients", exact=exact, x=x, y=y)

    def predict(
        self,
        newx: Any = None,
        s: Any = None,
        type: str = "link",
        exact: bool = False,
        newoffset: Any = None,
        *,
        x: Any = None,
        y: Any = None,
    ) -> Any:
        """Predictions for `newx`, or for the rows of the fit, with a column for each lambda in `s`.

        For one number `s` the result is a Series, or for a multinomial fit a frame with a column for each class.
        `type` is "link", "response", "class", "coefficients", or "nonzero" for the names of the columns in use.
        `exact` fits again at `s`. R then needs `x` and `y` again; here they are optional.
        """
        type, choice = one_of(type, "type", _TYPES), self._choice(s)
        changes = {name: value for name, value in {"x": x, "y": y}.items() if value is not None}
        if as_flag(exact, "exact"):
            refit = self.update(lambda_=np.union1d(self.lambda_, choice.values), **changes)
            return refit._result(newx, choice, type, newoffset)
        if changes:
            raise StatclfError("x and y are the training data, for exact=True. New rows go in newx.")
        return self._result(newx, choice, type, newoffset)

    def _choice(self, s: Any) -> _Choice:
        if s is None:
            return _Choice(self.lambda_, [f"s{i}" for i in range(len(self.lambda_))], len(self.lambda_) == 1)
        if isinstance(s, str):
            raise StatclfError(f"s must be numeric, not '{s}'. Only the result of cv_glmnet has named lambdas.")
        values = read_lambdas(s, "s")
        return _Choice(values, [f"s={text.strip()}" for text in format_numbers(values)], np.ndim(s) == 0)

    def _path_reaching(self, s: np.ndarray) -> Path:
        """The path, with a fit added for each lambda in `s` that lies beyond its ends or within a wide gap."""
        rising = np.concatenate([[-np.inf], self.lambda_[::-1], [np.inf]])
        place = np.searchsorted(rising, s)
        below = rising[place - 1]
        above = rising[place]
        is_on_path = (s <= below * (1 + _ROUNDING)) | (s >= above * (1 - _ROUNDING))
        needs_fit = ~is_on_path & (above > _WIDEST_GAP * below)
        if not needs_fit.any():
            return self._path
        with holding_warnings() as held:
            further = self.update(lambda_=np.unique(s[needs_fit]))._path
        if further.failed_at is not None:
            raise StatclfError(
                f"s = {further.failed_at:.6g} is off the path, and the fit there did not converge. "
                "Use a larger s, or fit again with a larger maxit."
            )
        # The fit has already given the warnings about its data.
        give_warnings(each for each in held if isinstance(each, SeparationWarning))
        return self._path.joined(further)

    def _result(self, newx: Any, choice: _Choice, type: str, newoffset: Any) -> Any:
        path = self._path_reaching(choice.values)
        if type in ("coefficients", "nonzero"):
            by_class = [self._of_columns(matrix, choice, type) for matrix in path.at(choice.values)]
            if not self._predictors:
                return by_class[0]
            named = dict(zip(self._predictors, by_class, strict=True))
            return named if type == "nonzero" else pd.concat(named, axis=1)
        features, offset, frame = self._new_rows(newx, newoffset)
        eta = path.linear_predictors(features.matrix, offset, choice.values)
        if type == "class":
            return self._predicted_classes(eta, choice, features.rows, frame)
        with np.errstate(over="ignore"):
            values = LOSSES[self.family].mean(eta) if type == "response" else eta
        return self._of_rows(values, choice, features.rows, frame)

    def _of_rows(self, values: np.ndarray, choice: _Choice, rows: pd.Index, frame: ModelFrame | None) -> Any:
        values = values.T.reshape(len(rows), len(values) * len(choice.values))
        values, rows = (values, rows) if frame is None else frame.padded(values)
        if not self._predictors:
            return pd.Series(values[:, 0], rows) if choice.single else pd.DataFrame(values, rows, choice.labels)
        columns = self._predictors if choice.single else pd.MultiIndex.from_product([choice.labels, self._predictors])
        return pd.DataFrame(values, rows, columns)

    def _of_columns(self, matrix: Any, choice: _Choice, type: str) -> Any:
        names, values = self._features.names, matrix.toarray()
        if type == "nonzero":
            used = [names[column[1:] != 0] for column in values.T]
            return used[0] if choice.single else dict(zip(choice.labels, used, strict=True))
        names = names.insert(0, INTERCEPT)
        return (
            pd.Series(values[:, 0], names) if choice.single else pd.DataFrame(values, names, choice.labels, copy=False)
        )

    def _predicted_classes(self, eta: np.ndarray, choice: _Choice, rows: pd.Index, frame: ModelFrame | None) -> Any:
        if self._classes is None:
            raise StatclfError(f"type='class' needs a binomial or multinomial fit, but this one is {self.family}.")
        codes = (eta.argmax(axis=0) if self._predictors else (eta[0] > 0).astype(int)).T
        codes, rows = (codes, rows) if frame is None else frame.padded(codes, -1)
        columns = [self._classes.series(column, rows) for column in codes.T]
        return columns[0] if choice.single else pd.concat(columns, axis=1).set_axis(choice.labels, axis=1)

    def _new_rows(self, newx: Any, newoffset: Any) -> tuple[Features, Any, ModelFrame | None]:
        if newoffset is not None and (self._frame is not None or not self.offset):
            reason = "it takes its offset from the new data" if self.offset else "it has no offset"
            raise StatclfError(f"newoffset does not apply to this fit: {reason}.")
        if self._frame is not None:
            frame = self._rows_to_predict(newx)
            return features_of(frame), 0 if frame.offset is None else frame.offset, frame
        if newx is None:
            newx = self.call.arguments["x"]
            newoffset = self.call.arguments.get("offset") if newoffset is None else newoffset
        if self.offset and newoffset is None:
            raise StatclfError("The fit has an offset, so new rows need one too. Give it as newoffset.")
        check_same_order({"newx": newx, "newoffset": newoffset})
        features = new_features(newx, self._features.columns, "newx")
        return features, finite_column(newoffset, "newoffset", features.rows) if self.offset else 0, None

    def _only_lambda(self) -> float:
        if len(self.lambda_) > 1:
            raise StatclfError(
                f"This glmnet fit is a path of {len(self.lambda_)} models, so it has no one score. "
                "Fit it with a single lambda_, or let cv_glmnet choose one."
            )
        return self.lambda_[0]

    def _predicted(self, newdata: Any, s: float | None = None) -> pd.Series:
        type = "response" if self._classes is None else "class"
        return self.predict(newdata, self._only_lambda() if s is None else s, type)

    def _probabilities(self, newdata: Any, s: float | None = None) -> pd.DataFrame:
        if self._classes is None:
            return super()._probabilities(newdata)
        means = self.predict(newdata, self._only_lambda() if s is None else s, "response")
        shares = class_shares(np.atleast_2d(means.T)).T
        return self._classes.for_every_level(pd.DataFrame(shares, means.index, self.classnames))

    def _printout(self, digits: int | None = None) -> str:
        lambdas = signif(self.lambda_, report_digits(digits))
        columns = {"Df": self.df, "%Dev": r_round(100 * self.dev_ratio, 2), "Lambda": lambdas}
        return f"{call_line(self.call)}\n\n{anova_table_text(pd.DataFrame(columns, range(1, len(lambdas) + 1)))}"

    def __repr__(self) -> str:
        return self._printout()

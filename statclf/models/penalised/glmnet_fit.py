"""The result of `glmnet`: R's fields and printout, and coefficients and predictions at any lambda.

As in R, `s` is the lambda at which a result is wanted. A multinomial model has a linear predictor for each class, and
any other model has one. The fit's layout (`layouts.py`) arranges results accordingly.

The *path* holds the fits at all the lambdas. Its `coefficients` are a sparse matrix for each linear predictor, with a
column for each lambda and the intercept in the first row. `_is_like_r` says that the call had `like_r=True`, which asks
for R's results and R's forms of them.
"""

from dataclasses import replace
from typing import Literal, Self, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import matrix_cells
from statclf.errors import StatclfError, one_of
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MatrixLike, NewData, VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, classified, over_rows, training_of
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_inputs import read_lambdas
from statclf.models.penalised.layouts import ColumnsInUse, Lambdas, Nonzero, SeriesOrFrame
from statclf.numerics.lasso.path import Coefficients, Path
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import with_heading
from statclf.printing.numbers import r_round, report_digits, signif

_TYPES = ("link", "response", "coefficients", "nonzero", "class", "prob")


@frozen_dataclass
class GlmnetFit(Fit):
    """A path of penalised fits. Its coefficients are stored sparsely.

    It has R's fields `lambda_`, `df`, `dev_ratio`, `nulldev`, `a0`, `beta`, `dfmat` and `classnames`.
    """

    _estimate: GlmnetEstimate

    @property
    def _path(self) -> Path:
        return self._estimate.path

    @property
    def family(self) -> str:
        return self._estimate.family.name

    @property
    def offset(self) -> bool:
        """Whether the model has an offset."""
        return self._design.has_offset

    @property
    def npasses(self) -> int:
        """The number of sweeps of coordinate descent that the whole path took."""
        return self._path.passes

    @property
    def lambda_(self) -> np.ndarray:
        """The lambdas of the path, in falling order."""
        return self._path.lambdas.copy()

    @property
    def dev_ratio(self) -> np.ndarray:
        """The share of the null deviance that each fit explains."""
        return self._path.dev_ratio.copy()

    @property
    def nulldev(self) -> float:
        """The deviance of the model with no predictors."""
        return float(self._path.null_deviance)

    @property
    def df(self) -> np.ndarray:
        """For each lambda, the number of columns with a nonzero coefficient in any class."""
        first, *others = [abs(matrix[1:]) for matrix in self._path.coefficients]
        sizes = sum(others, first)
        return (sizes != 0).sum(axis=0)

    @property
    def dfmat(self) -> pd.DataFrame:
        """For a multinomial fit, the number of nonzero coefficients by class and lambda."""
        counts = [(matrix[1:] != 0).sum(axis=0) for matrix in self._path.coefficients]
        return pd.DataFrame(np.array(counts), self._estimate.layout.class_axis, self._lambdas(None).labels)

    @property
    def a0(self) -> pd.Series | pd.DataFrame:
        """The intercepts by lambda; for a multinomial fit, by class and lambda."""
        values = np.vstack([matrix[[0]].toarray() for matrix in self._path.coefficients])
        return self._estimate.layout.intercepts(values, self._lambdas(None))

    @property
    def beta(self) -> pd.Series | pd.DataFrame:
        """`coef(fit)` without the intercept."""
        return self.coef().iloc[1:]

    @property
    def classnames(self) -> list[str] | None:
        """The names of the classes, or None if the response is a number."""
        return self._estimate.outcomes(self._design)

    def deviance(self) -> np.ndarray:
        """The deviance at each lambda."""
        return (1 - self.dev_ratio) * self.nulldev

    def fitted(self, s: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The fitted means or probabilities of the rows of the fit, at each lambda in `s` or along the whole path."""
        return self.predict(None, s, type="response")

    def coef(
        self,
        s: VectorLike | float | None = None,
        exact: bool = False,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> pd.Series | pd.DataFrame:
        """The coefficients, with a column for each lambda in `s`, by default the whole path; for one number, a Series.

        Between the path's lambdas they are interpolated, unless `exact` asks for a fit at `s`. Beyond its ends, and
        between lambdas that differ by more than a factor of 2, they are always fitted at `s`. A multinomial fit has
        columns by class first, so that `coef(fit, s)["spam"]` is that class's result.
        """
        return self.predict(s=s, type="coefficients", exact=exact, x=x, y=y)

    @overload
    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | None = None,
        *,
        type: Literal["nonzero"],
        exact: bool = False,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> Nonzero: ...

    @overload
    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | None = None,
        type: str = "link",
        exact: bool = False,
        newoffset: VectorLike | None = None,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame: ...

    def predict(
        self,
        newx: NewData | None = None,
        s: VectorLike | float | None = None,
        type: str = "link",
        exact: bool = False,
        newoffset: VectorLike | None = None,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
        cutoff: float | None = None,
        unseen: str = "error",
    ) -> pd.Series | pd.DataFrame | Nonzero:
        """Predictions for `newx`, or for the rows of the fit, with a column for each lambda in `s`.

        For one number `s` the result is a Series, or for a multinomial fit a frame with a column for each class.
        `type` is "link", "response", "class", "coefficients", or "nonzero" for the names of the columns in use.
        `type="prob"` gives a column of probabilities for each class, at one lambda. Of two classes, the second is
        predicted where its probability is above `cutoff`. With `unseen="na"`, a row that has a new level of a factor
        gets a missing value.

        `exact` fits again at `s`. R then needs `x` and `y` again; here they are optional.
        """
        type = one_of(type, "type", _TYPES)
        lambdas = self._lambdas(s)
        fit = self._refitted_if_exact(exact, lambdas, x, y)
        if newoffset is not None:
            self._check_takes_newoffset()
            if newx is None:  # The training rows have their own offset, so they are predicted as new rows.
                newx = training_of(fit).arguments["x"]
        if type == "prob" or cutoff is not None:
            if len(lambdas.values) != 1:
                raise StatclfError('type="prob" and cutoff take one model of the path. Give a single lambda as s.')
            estimate = fit._estimate.at(fit, lambdas.values[0])
            return classified(fit, newx, type, cutoff, unseen, estimate=estimate, offset=newoffset)

        # A lambda that is far from those of the path gets its own fit. R would interpolate however far it is.
        estimate = fit._estimate
        if not fit._is_like_r:
            estimate = replace(estimate, path=estimate.path_covering(fit, lambdas.values))
        if type == "coefficients":
            return fit._coefficients(estimate.path, lambdas)
        if type == "nonzero":
            return fit._nonzero(estimate.path, lambdas)
        return fit._predict_rows(estimate, newx, lambdas, type, newoffset, unseen)

    def _lambdas(self, s: VectorLike | float | None) -> Lambdas:
        """The values and column labels of the lambdas in `s`, or for None of the whole path."""
        if s is None:
            return Lambdas.of_path(self.lambda_)
        values = read_lambdas(self._estimate.lambda_of(s), "s")
        return Lambdas.given(values, is_single=np.asarray(s).ndim == 0)

    def _refitted_if_exact(self, exact: bool, lambdas: Lambdas, x: MatrixLike | None, y: VectorLike | None) -> Self:
        """With `exact`, a new fit whose path includes these lambdas. Otherwise this fit."""
        training_data = {name: value for name, value in {"x": x, "y": y}.items() if value is not None}
        if as_flag(exact, "exact"):
            return self.update(None, lambda_=np.union1d(self.lambda_, lambdas.values), **training_data)
        if training_data:
            raise StatclfError("x and y are the training data, for exact=True. New rows go in newx.")
        return self

    def _check_takes_newoffset(self) -> None:
        if not self.offset:
            raise StatclfError("newoffset does not apply to this fit: it has no offset.")
        if self._design.has_formula:
            raise StatclfError("newoffset does not apply to this fit: it takes its offset from the new data.")

    def _coefficients(self, path: Path, lambdas: Lambdas) -> SeriesOrFrame:
        names = pd.Index(self._design.predictor_names).insert(0, INTERCEPT)

        def labelled(values: np.ndarray) -> SeriesOrFrame:
            if lambdas.is_single:
                return with_heading(pd.Series(values[:, 0], names), lambdas.labels[0])
            return pd.DataFrame(values, names, lambdas.labels, copy=False)

        by_linear_predictor = [labelled(matrix.toarray()) for matrix in path.at(lambdas.values)]
        return self._estimate.layout.join_coefficients(by_linear_predictor)

    def _nonzero(self, path: Path, lambdas: Lambdas) -> Nonzero:
        names = pd.Index(self._design.predictor_names)

        def columns_in_use(slopes: np.ndarray) -> ColumnsInUse:
            by_lambda = zip(lambdas.labels, slopes.T != 0, strict=True)
            if self._is_like_r:
                return {label: np.flatnonzero(is_used) + 1 for label, is_used in by_lambda}
            if lambdas.is_single:
                return names[slopes[:, 0] != 0]
            return {label: names[is_used] for label, is_used in by_lambda}

        by_linear_predictor = [columns_in_use(matrix.toarray()[1:]) for matrix in path.at(lambdas.values)]
        return self._estimate.layout.join_nonzero(by_linear_predictor)

    def _predict_rows(
        self,
        estimate: GlmnetEstimate,
        newx: NewData | None,
        lambdas: Lambdas,
        type: str,
        newoffset: VectorLike | None,
        unseen: str,
    ) -> SeriesOrFrame:
        """The types "link", "response" and "class", from an estimate whose path covers the lambdas."""
        if type == "class" and estimate.classes is None:
            raise StatclfError(f"type='class' needs a binomial or multinomial fit, but this one is {self.family}.")
        layout = estimate.layout

        def predicted(rows: ModelFrame) -> SeriesOrFrame:
            values = estimate.linear_predictors(rows, lambdas.values)
            if type == "class":
                return _predicted_classes(estimate, values, rows, lambdas)
            if type == "response":
                with np.errstate(over="ignore"):
                    values = estimate.family.loss.mean(values)
            # The values are indexed by linear predictor, lambda and row, and a table needs the rows first.
            by_row = values.T.reshape(len(rows), len(values) * len(lambdas.values))
            padded, row_labels = rows.padded(by_row)  # Incomplete rows get NaN.
            return layout.predictions(padded, row_labels, lambdas)

        table = over_rows(self, newx, predicted, offset=newoffset, unseen=unseen)
        if not self._is_like_r:
            return table
        row_names = matrix_cells(newx).names_along(0) if isinstance(newx, pd.DataFrame) else None
        if type == "class":
            return layout.classes_in_r(table, row_names, lambdas)
        return layout.predictions_in_r(table, row_names, lambdas)

    def _printout(self, digits: int | None = None) -> str:
        lambdas = signif(self.lambda_, report_digits(digits))
        columns = {"Df": self.df, "%Dev": r_round(100 * self.dev_ratio, 2), "Lambda": lambdas}
        table = pd.DataFrame(columns, range(1, len(lambdas) + 1))
        return f"{call_line(self.call)}\n\n{anova_table_text(table)}"

    def __repr__(self) -> str:
        return self._printout()


def _predicted_classes(estimate: GlmnetEstimate, eta: np.ndarray, rows: ModelFrame, lambdas: Lambdas) -> SeriesOrFrame:
    """The class of each row at each lambda. `eta` is indexed by linear predictor, lambda and row."""
    assert estimate.classes is not None
    if estimate.classes.cutoff is None:
        codes_by_lambda = list(estimate.family.class_scores(eta).argmax(axis=0))
    else:
        codes_by_lambda = [estimate.decided(estimate.family.predicted_means(each)) for each in eta.swapaxes(0, 1)]
    columns = [estimate.classes.labelled(codes, rows) for codes in codes_by_lambda]
    if lambdas.is_single:
        return columns[0]
    return pd.concat(columns, axis=1).set_axis(lambdas.labels, axis=1)


def call_line(call: Call) -> str:
    """The `Call:` line as the glmnet package prints it, which is never wrapped."""
    return "\nCall:  " + call.text().replace("\n", " ")


@in_r.register
def _path_in_r(fit: GlmnetFit) -> ListInR:
    """The fit as the list that it is in R, for ported scripts."""
    family = fit._estimate.family
    entries = "a0 beta dfmat df dim lambda dev.ratio nulldev npasses jerr offset classnames grouped call nobs"
    # These entries are computed, and the others are the fit's fields. `jerr` is R's error code.
    forms = {
        "beta": lambda: fit._estimate.layout.beta_in_r(fit.beta, fit._lambdas(None)),
        "dim": lambda: np.array([len(fit._design.predictor_names), len(fit.lambda_)]),
        "jerr": lambda: 0,
    }
    has_entry = {name: name in family.extra_r_entries for name in ("dfmat", "grouped", "classnames")}
    return ListInR(fit, f"{family.r_class} glmnet", entries, forms, has_entry)


# What reports and plots need of a fit.


def predictor_classes(fit: GlmnetFit) -> list[str] | None:
    """The name of the class that each linear predictor belongs to, or None if there is only one linear predictor."""
    return fit._estimate.layout.class_names


def is_least_squares(fit: GlmnetFit) -> bool:
    """Whether the fit minimises squared errors, so that the response less the prediction is its residual."""
    return fit._estimate.family.loss.is_quadratic


def slopes_by_predictor(fit: GlmnetFit) -> list[SeriesOrFrame]:
    """`fit.beta` as a table for each linear predictor."""
    return fit._estimate.layout.split_coefficients(fit.beta)


def sparse_coefficients(fit: GlmnetFit, lambdas: np.ndarray) -> Coefficients:
    """A sparse matrix for each linear predictor, with a column for each lambda and the intercept in its first row."""
    return fit._estimate.path_covering(fit, lambdas).at(lambdas)

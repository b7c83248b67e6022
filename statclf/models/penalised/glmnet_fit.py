"""The result of `glmnet`: its printout, and coefficients and predictions at any lambda."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.base.values import Cells, matrix_cells
from statclf.errors import StatclfError, one_of
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import MatrixLike, NewData, VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.models.core.call import Call
from statclf.models.core.fit import Fit, classified, over_rows, training_of
from statclf.models.penalised.glmnet_estimate import GlmnetEstimate
from statclf.models.penalised.glmnet_inputs import read_lambdas
from statclf.numerics.lasso.losses import LOSSES
from statclf.numerics.lasso.path import Path
from statclf.printing.coefficients import anova_table_text
from statclf.printing.matrices import marked_as_sparse, with_heading
from statclf.printing.numbers import format_numbers, r_round, report_digits, signif

if TYPE_CHECKING:
    from scipy.sparse import csc_array

_TYPES = ("link", "response", "coefficients", "nonzero", "class", "prob")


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

    _estimate: GlmnetEstimate

    @property
    def _path(self) -> Path:
        return self._estimate.path

    @property
    def family(self) -> str:
        return self._estimate.family

    @property
    def offset(self) -> bool:
        return self._design.has_offset

    @property
    def npasses(self) -> int:
        return self._path.passes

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
        return table.iloc[0].rename(None) if self._predictors is None else table

    @property
    def beta(self) -> Any:
        """`coef(fit)` without the intercept."""
        return self.coef().iloc[1:]

    @property
    def classnames(self) -> list[str] | None:
        return self._estimate.outcomes(self._design)

    @property
    def _predictors(self) -> pd.Index | None:
        """The classes that label the linear predictors, if there are several."""
        classes = self._estimate.classes
        return classes.group_axis if classes and self.family == "multinomial" else None

    def deviance(self) -> np.ndarray:
        """The deviance at each lambda."""
        return (1 - self.dev_ratio) * self.nulldev

    def coef(
        self,
        s: VectorLike | float | None = None,
        exact: bool = False,
        *,
        x: MatrixLike | None = None,
        y: VectorLike | None = None,
    ) -> Any:
        """The coefficients, with a column for each lambda in `s`, by default the whole path; for one number, a Series.

        Between the path's lambdas they are interpolated, unless `exact` asks for a fit at `s`. Beyond its ends, and
        between lambdas that differ by more than a factor of 2, they are always fitted at `s`.
        A multinomial fit has columns by class first, so that `coef(fit, s)["spam"]` is that
        class's result.
        """
        return self.predict(s=s, type="coefficients", exact=exact, x=x, y=y)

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
    ) -> Any:
        """Predictions for `newx`, or for the rows of the fit, with a column for each lambda in `s`.

        For one number `s` the result is a Series, or for a multinomial fit a frame with a column for each class.
        `type` is "link", "response", "class", "coefficients", or "nonzero" for the names of the columns in use.
        `type="prob"` gives a column of probabilities for each class, at one lambda. Of two classes, the second is
        predicted where its probability is above `cutoff`. With `unseen="na"`, a row that has a new level of a factor
        gets a missing value.

        `exact` fits again at `s`. R then needs `x` and `y` again; here they are optional.
        """
        type = one_of(type, "type", _TYPES)
        choice = self._choice(s)
        changes: dict[str, Any] = {name: value for name, value in {"x": x, "y": y}.items() if value is not None}
        fit = self
        if as_flag(exact, "exact"):
            fit = self.update(lambda_=np.union1d(self.lambda_, choice.values), **changes)
        elif changes:
            raise StatclfError("x and y are the training data, for exact=True. New rows go in newx.")
        if newoffset is not None and (self._design.has_formula or not self.offset):
            reason = "it takes its offset from the new data" if self.offset else "it has no offset"
            raise StatclfError(f"newoffset does not apply to this fit: {reason}.")
        if newoffset is not None and newx is None:
            newx = training_of(fit).arguments["x"]
        if type == "prob" or cutoff is not None:
            if len(choice.values) != 1:
                raise StatclfError('type="prob" and cutoff take one model of the path. Give a single lambda as s.')
            estimate = fit._estimate.at(fit, choice.values[0])
            return classified(fit, newx, type, cutoff, unseen, estimate=estimate, offset=newoffset)
        estimate = fit._estimate
        if not self._is_like_r:
            estimate = replace(estimate, path=estimate.reaching(fit, choice.values))
        if type in ("coefficients", "nonzero"):
            return fit._of_columns(estimate.path, choice, type)
        if type == "class" and estimate.classes is None:
            raise StatclfError(f"type='class' needs a binomial or multinomial fit, but this one is {self.family}.")

        def predicted(rows: ModelFrame) -> pd.Series | pd.DataFrame:
            eta = estimate.linear_predictors(rows, choice.values)
            if type == "class":
                return fit._predicted_classes(eta, choice, rows)
            with np.errstate(over="ignore"):
                values = LOSSES[fit.family].mean(eta) if type == "response" else eta
            return fit._of_rows(*rows.padded(values.T.reshape(len(rows), len(values) * len(choice.values))), choice)

        found = over_rows(fit, newx, predicted, offset=newoffset, unseen=unseen)
        return self._as_matrix_in_r(found, newx, choice, type) if self._is_like_r else found

    def _as_matrix_in_r(self, found: pd.Series | pd.DataFrame, newx: object, choice: _Choice, type: str) -> object:
        """With a column for each lambda, even for one, and with classes as text."""
        rows = matrix_cells(newx).names_along(0) if isinstance(newx, pd.DataFrame) else None
        if self._predictors is not None and type != "class":
            shape = len(found), len(choice.labels), len(self._predictors)
            values = found.to_numpy().reshape(shape).transpose(0, 2, 1).ravel(order="F")
            names = rows, pd.Index(self.classnames or []), pd.Index(choice.labels)
            return Cells(values, None, (shape[0], shape[2], shape[1]), names).to_python()
        if self._predictors is not None:
            rows = None
        cells = matrix_cells(pd.DataFrame(found))
        return replace(cells, dimnames=(rows, pd.Index(choice.labels))).to_matrix()

    def _choice(self, s: Any) -> _Choice:
        if s is None:
            return _Choice(self.lambda_, [f"s{i}" for i in range(len(self.lambda_))], len(self.lambda_) == 1)
        values = read_lambdas(self._estimate.lambda_of(s), "s")
        return _Choice(values, [f"s={text.strip()}" for text in format_numbers(values)], np.ndim(s) == 0)

    def _of_rows(self, values: np.ndarray, labels: pd.Index, choice: _Choice) -> pd.Series | pd.DataFrame:
        """`values` has a column for each lambda and linear predictor."""
        if self._predictors is None:
            return pd.Series(values[:, 0], labels) if choice.single else pd.DataFrame(values, labels, choice.labels)
        columns = self._predictors if choice.single else pd.MultiIndex.from_product([choice.labels, self._predictors])
        return pd.DataFrame(values, labels, columns)

    def _of_columns(self, path: Path, choice: _Choice, type: str) -> Any:
        names = pd.Index(self._design.predictor_names)

        def of_class(values: np.ndarray) -> Any:
            if type == "nonzero":
                if self._is_like_r:
                    places = (np.flatnonzero(column[1:]) + 1 for column in values.T)
                    return dict(zip(choice.labels, places, strict=True))
                used = [names[column[1:] != 0] for column in values.T]
                return used[0] if choice.single else dict(zip(choice.labels, used, strict=True))
            every = names.insert(0, INTERCEPT)
            if choice.single:
                return with_heading(pd.Series(values[:, 0], every), choice.labels[0])
            return pd.DataFrame(values, every, choice.labels, copy=False)

        by_class = [of_class(matrix.toarray()) for matrix in path.at(choice.values)]
        if self._predictors is None:
            return by_class[0]
        if type == "nonzero":
            return dict(zip(self._predictors, by_class, strict=True))
        return pd.concat(by_class, axis=1, keys=self._predictors)

    def _predicted_classes(self, eta: np.ndarray, choice: _Choice, rows: ModelFrame) -> pd.Series | pd.DataFrame:
        assert self._estimate.classes is not None
        codes = (eta[0] > 0).astype(int) if self._predictors is None else eta.argmax(axis=0)
        columns = [self._estimate.classes.labelled(each, rows) for each in codes]
        return columns[0] if choice.single else pd.concat(columns, axis=1).set_axis(choice.labels, axis=1)

    def _printout(self, digits: int | None = None) -> str:
        lambdas = signif(self.lambda_, report_digits(digits))
        columns = {"Df": self.df, "%Dev": r_round(100 * self.dev_ratio, 2), "Lambda": lambdas}
        return f"{call_line(self.call)}\n\n{anova_table_text(pd.DataFrame(columns, range(1, len(lambdas) + 1)))}"

    def __repr__(self) -> str:
        return self._printout()


@in_r.register
def _path_in_r(fit: GlmnetFit) -> ListInR:
    kind = {"gaussian": "elnet", "binomial": "lognet", "poisson": "fishnet", "multinomial": "multnet"}[fit.family]
    entries = "a0 beta dfmat df dim lambda dev.ratio nulldev npasses jerr offset classnames grouped call nobs"

    def beta() -> object:
        values = pd.DataFrame(fit.beta)
        if fit._predictors is None:
            return marked_as_sparse(values.set_axis(fit._choice(None).labels, axis=1))
        return {group: marked_as_sparse(pd.DataFrame(values[group])) for group in fit._predictors}

    forms = {
        "beta": beta,
        "dim": lambda: np.array([len(fit._design.predictor_names), len(fit.lambda_)]),
        "jerr": lambda: 0,
    }
    has = dict.fromkeys(("dfmat", "grouped"), kind == "multnet") | {"classnames": kind in ("lognet", "multnet")}
    return ListInR(fit, f"{kind} glmnet", entries, forms, has)


def sparse_coefficients(fit: GlmnetFit, lambdas: np.ndarray) -> "list[csc_array]":
    """For each linear predictor, a column for each lambda, with the intercept first."""
    return fit._estimate.reaching(fit, lambdas).at(lambdas)

"""The result of `regsubsets` and its summary, with the fields and printouts of R's package leaps.

A model's *size* is its number of variables, not counting the intercept. RSS is the residual sum of squares. The
search finds it for a scaled response, which changes none of the criteria, so only the field `rss` is scaled back.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, TypeVar, overload

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.formulas.design import INTERCEPT
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_numbers
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.record import Record
from statclf.printing.matrices import matrix_text

if TYPE_CHECKING:
    from statclf.models.subsets.subsets_estimate import RankedSubset, SubsetsEstimate

Result = TypeVar("Result")
OneId: TypeAlias = float | np.integer  # `argmin` gives the second


@frozen_dataclass
class SubsetsFit(Fit):
    """The best models of each size. `id` is a model's row in the summary, from 1: by default that is its size."""

    xnames: list[str]
    force_in: np.ndarray
    force_out: np.ndarray
    intercept: bool
    method: str
    nbest: int
    nvmax: int
    _estimate: "SubsetsEstimate"
    # Both of these are of the scaled response.
    _null_rss: float  # of the model with no variables
    _full_variance: float  # the residual variance of the model with all the variables, for Mallows' Cp

    def __repr__(self) -> str:
        forced = pd.DataFrame({"Forced in": self.force_in, "Forced out": self.force_out}, self.xnames)
        lines = ["Subset selection object"]
        if self._design.has_formula:
            lines.append(f"Call: {self.call.text()}")
        lines += [
            f"{len(self.xnames)} Variables" + ("  (and intercept)" if self.intercept else ""),
            matrix_text(forced.iloc[self._shown_order]),
            f"{self.nbest} subsets of each size up to {self.nvmax}",
            f"Selection Algorithm: {self.method}",
        ]
        return "\n".join(lines)

    def summary(self, all_best: bool = True, *, matrix_logical: bool = False) -> "SubsetsSummary":  # type: ignore[override]
        """Each model's variables and criteria. Without `all_best`, only the best model of each size."""
        models = list(self._estimate.models)
        if not as_flag(all_best, "all_best"):
            models = [model for model in models if model.rank == 1]
        which = self._which(models)
        outmat = which.iloc[:, int(self.intercept) :]
        if not as_flag(matrix_logical, "matrix_logical"):
            outmat = pd.DataFrame(np.where(outmat, "*", " "), columns=outmat.columns)
        row_labels = [f"{size}  ( {model.rank} )" for size, model in zip(which.index, models, strict=True)]

        n = self.nobs()
        parameters = np.array([len(model.columns) for model in models])
        df_residual = np.where(n > parameters, n - parameters, np.nan)
        rss = np.array([model.rss for model in models])
        unexplained = rss / self._null_rss
        y_scale = self._estimate.factor.scale[-1]
        # A perfect fit has a BIC of minus infinity, and the RSS of a huge response may overflow.
        with np.errstate(divide="ignore", over="ignore"):
            return SubsetsSummary(
                which=which,
                rsq=1 - unexplained,
                rss=rss * y_scale * y_scale,
                adjr2=1 - unexplained * (n - self.intercept) / df_residual,
                cp=rss / self._full_variance - n + 2 * parameters,
                bic=n * np.log(unexplained) + parameters * np.log(n),
                outmat=outmat.set_axis(row_labels),
                obj=self,
            )

    @overload
    def coef(self, id: OneId = ...) -> pd.Series: ...
    @overload
    def coef(self, id: VectorLike) -> pd.Series | list[pd.Series]: ...
    def coef(self, id: VectorLike | OneId | None = None) -> pd.Series | list[pd.Series]:
        """The coefficients of model `id`; for several ids, a list."""
        return self._for_each(id, self._coefficients)

    @overload
    def vcov(self, id: OneId) -> pd.DataFrame: ...
    @overload
    def vcov(self, id: VectorLike) -> pd.DataFrame | list[pd.DataFrame]: ...
    def vcov(self, id: VectorLike | OneId) -> pd.DataFrame | list[pd.DataFrame]:
        """The covariance matrix that `lm` would give model `id`, which takes no account of the search."""
        return self._for_each(id, self._covariance)

    @overload
    def predict(self, newdata: NewData | None = None, id: OneId = ..., *, unseen: str = "error") -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NewData | None = None, id: VectorLike = ..., *, unseen: str = "error"
    ) -> pd.Series | list[pd.Series]: ...
    def predict(
        self, newdata: NewData | None = None, id: VectorLike | OneId | None = None, *, unseen: str = "error"
    ) -> pd.Series | list[pd.Series]:
        """The predictions of model `id` for `newdata`, or for the rows of the fit; for several ids, a list."""
        return self._for_each(id, lambda position: self._predictions(position, newdata, unseen))

    def fitted(self, id: VectorLike | OneId | None = None) -> pd.Series | pd.DataFrame:
        """The fitted values of model `id`. For several ids, by default all, there is a column for each."""
        wants_all = id is None and self._estimate.chosen is None
        positions = list(range(len(self._estimate.models))) if wants_all else self._positions(id)
        columns = [self._predictions(position, None, "error") for position in positions]
        if not wants_all and len(columns) == 1:
            return columns[0]
        return pd.concat(columns, axis=1, keys=[position + 1 for position in positions])

    def _positions(self, id: VectorLike | OneId | None) -> list[int]:
        """The positions among the estimate's models of one or more ids. With none, that of any tuned model."""
        if id is None and self._estimate.chosen is not None:
            return [self._estimate.chosen]
        numbers = as_numbers([] if id is None else id, "id, the model's row in the summary,")
        if not len(numbers):
            raise StatclfError(f"Give id, the model's row in the summary, from 1 to {len(self._estimate.models)}.")
        return [self._estimate.position_of(number) for number in numbers]

    def _for_each(self, id: VectorLike | OneId | None, result_at: Callable[[int], Result]) -> Result | list[Result]:
        """The result for one id, or as in R a list of the results for several."""
        results = [result_at(position) for position in self._positions(id)]
        return results[0] if len(results) == 1 else results

    def _coefficients(self, position: int) -> pd.Series:
        factor = self._estimate.factor
        columns = self._estimate.models[position].columns
        of_centred, _ = factor.solve(columns)
        return pd.Series(factor.uncentred(of_centred, columns), self._column_names[list(columns)])

    def _covariance(self, position: int) -> pd.DataFrame:
        factor = self._estimate.factor
        model = self._estimate.models[position]
        _, root_of_centred = factor.solve(model.columns)
        root = factor.uncentred(root_of_centred, model.columns)
        df_residual = self.nobs() - len(model.columns)
        divisor = df_residual if df_residual > 0 else np.nan
        names = self._column_names[list(model.columns)]
        return pd.DataFrame(root @ root.T * model.rss / divisor, names, names)

    def _predictions(self, position: int, newdata: NewData | None, unseen: str) -> pd.Series:
        estimate = replace(self._estimate, chosen=position)
        return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)

    def _which(self, models: "list[RankedSubset]") -> pd.DataFrame:
        """Whether each model has each column. The rows are labelled with the models' sizes."""
        has_column = np.zeros((len(models), len(self._column_names)), dtype=bool)
        for row, model in zip(has_column, models, strict=True):
            row[list(model.columns)] = True
        sizes = has_column.sum(axis=1) - self.intercept
        order = np.append(0, self._shown_order + 1) if self.intercept else self._shown_order
        return pd.DataFrame(has_column, sizes, self._column_names).iloc[:, order]

    @property
    def _column_names(self) -> pd.Index:
        """The names of all the columns of the design matrix."""
        return pd.Index([INTERCEPT, *self.xnames] if self.intercept else self.xnames)

    @property
    def _shown_order(self) -> np.ndarray:
        """The order in which leaps lists the variables: those that are forced in first, and those forced out last."""
        return np.argsort(self.force_out.astype(int) - self.force_in, kind="stable")


@frozen_dataclass
class SubsetsSummary(Record):
    """The criteria `rsq`, `rss`, `adjr2`, `cp` and `bic`, each with an entry for each model.

    `which` says whether each model has each variable, in rows that are labelled with the models' sizes. `outmat` is
    its printed form, and `obj` is the fit.
    """

    which: pd.DataFrame
    rsq: np.ndarray
    rss: np.ndarray
    adjr2: np.ndarray
    cp: np.ndarray
    bic: np.ndarray
    outmat: pd.DataFrame
    obj: SubsetsFit

    def __repr__(self) -> str:
        return f"{self.obj!r}\n{matrix_text(self.outmat)}"


@in_r.register
def _subsets_in_r(fit: SubsetsFit) -> ListInR:
    """The fit as the list that it is in R, for ported scripts. There the intercept counts among the variables."""
    entries = (
        "np nrbar d rbar thetab first last vorder tol rss bound nvmax ress ir nbest lopt il ier xnames method force.in "
        "force.out sserr intercept lindep nullrss nn call"
    )
    forms = {
        "np": lambda: len(fit._column_names),
        "nvmax": lambda: fit.nvmax + fit.intercept,
        "xnames": fit._column_names.tolist,
        "force.in": None,
        "force.out": None,
        "nn": fit.nobs,
    }
    return ListInR(fit, "regsubsets", entries, forms, {"call": fit._design.has_formula})


@in_r.register
def _summary_in_r(summary: SubsetsSummary) -> ListInR:
    """The classes and entries of the list that this result is in R, which a script ported from R may read."""
    return ListInR(summary, "summary.regsubsets", "which rsq rss adjr2 cp bic outmat obj")

"""The result of `regsubsets`, and its summary."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.formulas.design import INTERCEPT
from statclf.inputs.vectors import as_count, as_numbers
from statclf.models.core.fit import Fit, Record
from statclf.models.core.predictors import Predictors
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.subsets.searches import ScaledTriangle
from statclf.printing.matrices import matrix_text


class Subset(NamedTuple):
    columns: tuple[int, ...]  # of the model matrix, any intercept first
    rss: float  # in the factor's units
    place: int  # among the models of its size


def with_intercept(columns: Columns) -> Columns:
    groups = [
        group._replace(column_of_cell=np.where(group.column_of_cell < 0, -1, group.column_of_cell + 1))
        for group in columns.dummies
    ]
    products = {0: ()} | {at + 1: sources for at, sources in columns.products.items()}
    return Columns(columns.length, columns.width + 1, products, tuple(groups))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SubsetsFit(Fit):
    """The best models of each size. `id` is a model's row in the summary, from 1: by default that is its size."""

    xnames: list[str]
    force_in: np.ndarray
    force_out: np.ndarray
    intercept: bool
    method: str
    nbest: int
    nvmax: int
    _predictors: Predictors
    _factor: ScaledTriangle
    _models: tuple[Subset, ...]
    _count: int
    _null_rss: float
    _variance: float  # of the full model, in the factor's units

    def __repr__(self) -> str:
        forced = pd.DataFrame({"Forced in": self.force_in, "Forced out": self.force_out}, self.xnames)
        lines = [
            "Subset selection object",
            *([] if self._frame is None else [f"Call: {self.call.text()}"]),
            f"{len(self.xnames)} Variables" + "  (and intercept)" * self.intercept,
            matrix_text(forced.iloc[self._shown_order]),
            f"{self.nbest} subsets of each size up to {self.nvmax}",
            f"Selection Algorithm: {self.method}",
        ]
        return "\n".join(lines)

    def nobs(self) -> int:
        """The number of rows that the search used."""
        return self._count

    def summary(self, all_best: bool = True, *, matrix_logical: bool = False) -> "SubsetsSummary":
        """Each model's variables and criteria. Without `all_best`, only the best model of each size."""
        models = [model for model in self._models if as_flag(all_best, "all_best") or model.place == 1]
        n, rss = self._count, np.array([model.rss for model in models])
        parameters = np.array([len(model.columns) for model in models])
        sizes, unexplained = parameters - self.intercept, rss / self._null_rss
        held = np.zeros((len(models), len(self._names)), dtype=bool)
        for row, model in zip(held, models, strict=True):
            row[list(model.columns)] = True
        which = pd.DataFrame(held, sizes, self._names).iloc[:, self._column_order]
        outmat = which.iloc[:, int(self.intercept) :]
        if not as_flag(matrix_logical, "matrix_logical"):
            outmat = pd.DataFrame(np.where(outmat, "*", " "), columns=outmat.columns)
        with np.errstate(divide="ignore", over="ignore"):
            return SubsetsSummary(
                which=which,
                rsq=1 - unexplained,
                rss=rss * self._factor.scale[-1] * self._factor.scale[-1],
                adjr2=1 - unexplained * (n - self.intercept) / np.where(n > parameters, n - parameters, np.nan),
                cp=rss / self._variance - n + 2 * parameters,
                bic=n * np.log(unexplained) + parameters * np.log(n),
                outmat=outmat.set_axis([f"{size}  ( {m.place} )" for size, m in zip(sizes, models, strict=True)]),
                obj=self,
            )

    def coef(self, id: Any) -> Any:
        """The coefficients of model `id`; for several ids, a list."""

        def coefficients(model: Subset) -> pd.Series:
            values = self._factor.uncentred(self._factor.solve(model.columns)[0], model.columns)
            return pd.Series(values, self._names[list(model.columns)])

        return self._for_each(id, coefficients)

    def vcov(self, id: Any) -> Any:
        """The covariance matrix that `lm` would give model `id`, which takes no account of the search."""

        def covariance(model: Subset) -> pd.DataFrame:
            root = self._factor.uncentred(self._factor.solve(model.columns)[1], model.columns)
            names, df = self._names[list(model.columns)], self._count - len(model.columns)
            return pd.DataFrame(root @ root.T * model.rss / (df or np.nan), names, names)

        return self._for_each(id, covariance)

    def predict(self, newdata: Any = None, id: Any = None) -> Any:
        """The predictions of model `id` for `newdata`, or for the rows of the fit; for several ids, a list."""
        if newdata is None:
            self._check_data()
        predictors = self._predictors.of_new(newdata)
        columns = with_intercept(predictors.columns) if self.intercept else predictors.columns
        offset = None if predictors.frame is None else predictors.frame.offset
        rows = RowBlocks(columns.centred(self._factor.centre[:-1]), offset=offset)

        def predictions(model: Subset) -> pd.Series:
            coefficients = self._factor.solve(model.columns)[0]
            values = rows.select(np.array(model.columns)).per_row(lambda block: block.x @ coefficients + block.offset)
            return pd.Series(predictors.padded(values), predictors.labels)

        return self._for_each(id, predictions)

    def _predicted(self, newdata: Any) -> pd.Series:
        raise StatclfError("A regsubsets fit holds many models. Score one size at a time: predict(fit, newdata, id).")

    def _for_each(self, id: Any, result: Callable[[Subset], Any]) -> Any:
        name = "id, the model's row in the summary,"
        numbers = as_numbers([] if id is None else id, name)
        if not len(numbers):
            raise StatclfError(f"Give id, the model's row in the summary, from 1 to {len(self._models)}.")
        results = [result(self._models[as_count(number, name, 1, len(self._models)) - 1]) for number in numbers]
        return results[0] if len(results) == 1 else results

    @property
    def _names(self) -> pd.Index:
        return pd.Index([INTERCEPT] * self.intercept + self.xnames)

    @property
    def _shown_order(self) -> np.ndarray:
        """leaps lists the variables that are forced in first, and those forced out last."""
        return np.argsort(self.force_out.astype(int) - self.force_in, kind="stable")

    @property
    def _column_order(self) -> list[int]:
        return [0] * self.intercept + (self._shown_order + self.intercept).tolist()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SubsetsSummary(Record):
    """An entry for each model. The rows of `which` are labelled with the models' sizes."""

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

"""The result of `regsubsets`, and its summary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError
from statclf.formulas.design import INTERCEPT
from statclf.formulas.frame import ModelFrame
from statclf.inputs.accepted import NewData, VectorLike
from statclf.inputs.results import ListInR, in_r
from statclf.inputs.vectors import as_count, as_numbers
from statclf.models.core.fit import Fit, over_rows
from statclf.models.core.levels import IsPath
from statclf.models.core.record import Record
from statclf.numerics.blocks.columns import Columns
from statclf.numerics.blocks.row_blocks import RowBlocks
from statclf.numerics.subsets.searches import ScaledTriangle
from statclf.printing.matrices import matrix_text


class RankedSubset(NamedTuple):
    columns: tuple[int, ...]  # of the model matrix, any intercept first
    rss: float  # in the factor's units
    place: int  # among the models of its size


def columns_of(rows: ModelFrame, intercept: bool) -> Columns:
    return rows.columns() if intercept else rows.predictors()


@dataclass(frozen=True, eq=False, kw_only=True)
class SubsetsEstimate(IsPath):
    factor: ScaledTriangle
    models: tuple[RankedSubset, ...]
    chosen: int | None = None  # a place among the models

    def place_of(self, id: object) -> int:
        return as_count(id, "id, the model's row in the summary,", 1, len(self.models)) - 1

    def at(self, fit: Fit, choice: float | str | None) -> Self:
        if choice is None:
            raise StatclfError(
                "A regsubsets fit holds many models. Fit one of them with lm, or score one at a time with "
                "predict(fit, newdata, id)."
            )
        return replace(self, chosen=self.place_of(choice))

    def means(self, rows: ModelFrame) -> np.ndarray:
        assert self.chosen is not None
        columns = self.models[self.chosen].columns
        coefficients = self.factor.solve(columns)[0]
        blocks = RowBlocks(columns_of(rows, self.factor.intercept).centred(self.factor.centre[:-1]), offset=rows.offset)
        return blocks.select(np.array(columns)).per_row(lambda block: block.x @ coefficients + block.offset)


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
    _estimate: SubsetsEstimate
    _null_rss: float
    _variance: float  # of the full model, in the factor's units

    def __repr__(self) -> str:
        forced = pd.DataFrame({"Forced in": self.force_in, "Forced out": self.force_out}, self.xnames)
        lines = [
            "Subset selection object",
            *([f"Call: {self.call.text()}"] if self._design.has_formula else []),
            f"{len(self.xnames)} Variables" + ("  (and intercept)" if self.intercept else ""),
            matrix_text(forced.iloc[self._shown_order]),
            f"{self.nbest} subsets of each size up to {self.nvmax}",
            f"Selection Algorithm: {self.method}",
        ]
        return "\n".join(lines)

    def summary(self, all_best: bool = True, *, matrix_logical: bool = False) -> "SubsetsSummary":
        """Each model's variables and criteria. Without `all_best`, only the best model of each size."""
        models = [model for model in self._estimate.models if as_flag(all_best, "all_best") or model.place == 1]
        n = self.nobs()
        rss = np.array([model.rss for model in models])
        parameters = np.array([len(model.columns) for model in models])
        sizes = parameters - self.intercept
        unexplained = rss / self._null_rss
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
                rss=rss * self._estimate.factor.scale[-1] * self._estimate.factor.scale[-1],
                adjr2=1 - unexplained * (n - self.intercept) / np.where(n > parameters, n - parameters, np.nan),
                cp=rss / self._variance - n + 2 * parameters,
                bic=n * np.log(unexplained) + parameters * np.log(n),
                outmat=outmat.set_axis([f"{size}  ( {m.place} )" for size, m in zip(sizes, models, strict=True)]),
                obj=self,
            )

    def coef(self, id: VectorLike | float) -> Any:
        """The coefficients of model `id`; for several ids, a list."""

        def coefficients(place: int) -> pd.Series:
            model = self._estimate.models[place]
            values = self._estimate.factor.uncentred(self._estimate.factor.solve(model.columns)[0], model.columns)
            return pd.Series(values, self._names[list(model.columns)])

        return self._for_each(id, coefficients)

    def vcov(self, id: VectorLike | float) -> Any:
        """The covariance matrix that `lm` would give model `id`, which takes no account of the search."""

        def covariance(place: int) -> pd.DataFrame:
            model = self._estimate.models[place]
            root = self._estimate.factor.uncentred(self._estimate.factor.solve(model.columns)[1], model.columns)
            names = self._names[list(model.columns)]
            df = self.nobs() - len(model.columns)
            return pd.DataFrame(root @ root.T * model.rss / (df or np.nan), names, names)

        return self._for_each(id, covariance)

    def predict(
        self, newdata: NewData | None = None, id: VectorLike | float | None = None, *, unseen: str = "error"
    ) -> Any:
        """The predictions of model `id` for `newdata`, or for the rows of the fit; for several ids, a list."""

        def predictions(place: int) -> pd.Series:
            estimate = replace(self._estimate, chosen=place)
            return over_rows(self, newdata, lambda rows: rows.labelled(estimate.means(rows)), unseen=unseen)

        return self._for_each(id, predictions)

    def fitted(self, id: VectorLike | float | None = None) -> pd.Series | pd.DataFrame:
        """The fitted values of model `id`. For several ids, by default all, there is a column for each."""
        given = range(1, len(self._estimate.models) + 1) if id is None else as_numbers(id, "id")
        ids = [self._estimate.place_of(number) + 1 for number in given]
        if id is not None and len(ids) <= 1:
            return self.predict(None, id)
        return pd.concat([self.predict(None, each) for each in ids], axis=1, keys=ids)

    def _for_each(self, id: VectorLike | float | None, result: Callable[[int], Any]) -> Any:
        numbers = as_numbers([] if id is None else id, "id, the model's row in the summary,")
        if not len(numbers):
            raise StatclfError(f"Give id, the model's row in the summary, from 1 to {len(self._estimate.models)}.")
        results = [result(self._estimate.place_of(number)) for number in numbers]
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


@in_r.register
def _subsets_in_r(fit: SubsetsFit) -> ListInR:
    """leaps counts the intercept among the variables."""
    entries = (
        "np nrbar d rbar thetab first last vorder tol rss bound nvmax ress ir nbest lopt il ier xnames method force.in "
        "force.out sserr intercept lindep nullrss nn call"
    )
    forms = {
        "np": lambda: len(fit._names),
        "nvmax": lambda: fit.nvmax + fit.intercept,
        "xnames": fit._names.tolist,
        "force.in": None,
        "force.out": None,
        "nn": fit.nobs,
    }
    return ListInR(fit, "regsubsets", entries, forms, {"call": fit._design.has_formula})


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


@in_r.register
def _summary_in_r(summary: SubsetsSummary) -> ListInR:
    return ListInR(summary, "summary.regsubsets", "which rsq rss adjr2 cp bic outmat obj")

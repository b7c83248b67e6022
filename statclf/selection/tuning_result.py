"""The result of `tune`. A *candidate* is the model with one value of each argument that is tuned."""

from typing import Any, Generic, TypeAlias

import numpy as np
import pandas as pd

from statclf.base.values import check_size
from statclf.errors import StatclfError
from statclf.evaluation.splits import Split
from statclf.inputs.accepted import MaybeNone
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, SomeFit
from statclf.models.core.record import Record
from statclf.printing.lists import RList
from statclf.printing.matrices import frame_text
from statclf.printing.numbers import format_number, format_numbers, report_digits
from statclf.printing.printout import Printout
from statclf.printing.quotes import with_console_quotes
from statclf.rownumbers import RowNumbers

# What a verb gives depends on the kind of fit. An editor completes the usual Series, and accepts any other use.
Values: TypeAlias = pd.Series | MaybeNone

_MOST_PRINTED = 40  # candidates. Of a larger grid, only half as many are printed.


@frozen_dataclass
class Tuning(HoldsFit, Record, Generic[SomeFit]):
    """The candidates' `results`, the `best` values of the arguments, and the `fit` with those to all the rows.

    `results` has a column for each argument, and the `mean` and `se` of the folds' scores. Each further metric adds two
    columns, such as `mean_auc` and `se_auc`. `folds` has each row's fold.
    """

    results: pd.DataFrame
    best: dict[str, Any]
    fit: SomeFit
    metric: str  # the one that decided
    rule: str
    folds: pd.Series | pd.DataFrame
    labels: list[str]  # of the metrics, with the class that each is about
    heading: str
    _chosen: int  # the row of `results` that the rule took
    _best_scoring: int

    def predict(self, *args: object, **kwargs: object) -> Values:
        """The predictions of the chosen `fit`, whose `predict` lists the arguments. Classes follow any tuned cutoff."""
        return _of_fit("predict", self.fit, args, kwargs)

    def coef(self, *args: object, **kwargs: object) -> Values:
        """The coefficients of the chosen `fit`."""
        return _of_fit("coef", self.fit, args, kwargs)

    def fitted(self, *args: object, **kwargs: object) -> Values:
        """The fitted values of the chosen `fit`."""
        return _of_fit("fitted", self.fit, args, kwargs)

    def summary(self, *args: object, **kwargs: object) -> Printout:
        """The summary of the chosen `fit`. Its tests and training errors take no account of the tuning."""
        return _of_fit("summary", self.fit, args, kwargs)

    def __repr__(self) -> str:
        from statclf.evaluation.grid import setting_text

        reason = "" if self.rule == "best" else ", the first within one standard error of the best"
        return (
            f"{self.heading}\n\n{self._table_text()}\n\nChosen: {setting_text(self.best)}{reason}\n"
            "Its score is optimistic, since it was chosen on these folds. For an honest one,\n"
            "give this result to cross_validate(), which tunes again in each fold."
        )

    def _table_text(self) -> str:
        from tabulate import tabulate

        places = np.arange(len(self.results))
        if len(places) > _MOST_PRINTED:
            gaps = np.abs(self.results["mean"].to_numpy() - self.results["mean"].iloc[self._best_scoring])
            places = np.union1d(np.argsort(gaps, kind="stable")[: _MOST_PRINTED // 2], [self._chosen])
        texts = grid_texts(self).iloc[places]
        figures = self.results.iloc[places, len(self.best) :]
        columns = [texts[name].tolist() for name in texts]
        columns += [format_numbers(figures[name].to_numpy(), report_digits()) for name in figures]
        marks = {self._best_scoring: "best", self._chosen: "chosen"}
        columns.append([f"<- {marks[place]}" if place in marks else "" for place in places.tolist()])
        headers = [*texts, *(header for label in self.labels for header in (label, "se")), ""]
        sides = ["right" if is_numeric(self, name) else "left" for name in texts] + ["right"] * figures.shape[1]
        table = tabulate(zip(*columns, strict=True), headers, "plain", disable_numparse=True, colalign=[*sides, "left"])
        hidden = len(self.results) - len(places)
        return f"{table}\n({hidden:,} candidates that score no better are in .results)" if hidden else table


@frozen_dataclass
class FunctionTuning(GivesDataFrames, Tuning[SomeFit]):
    """The result of `tune` for a fitting function. It prints as in R, and has R's fields beside those of a `Tuning`.

    `performances` has each candidate's mean `error` and its `dispersion` over the samples. `best_parameters` and
    `best_performance` are from its chosen row, and `best_model` is the `fit`.
    """

    method: str
    sampling: str
    best_parameters: pd.DataFrame
    performances: pd.DataFrame | MaybeNone
    _has_model: bool
    _splits: list[Split]
    _positions: np.ndarray  # in the data, of the rows that were split
    _sample_names: list[str] | None

    @property
    def best_performance(self) -> float:
        return float(self.results["mean"].iloc[self._chosen])

    @property
    def best_model(self) -> SomeFit | MaybeNone:
        return self.fit if self._has_model else None

    @property
    def nparcomb(self) -> int:
        """The number of candidates."""
        return len(self.results)

    @property
    def train_ind(self) -> dict[str, RowNumbers] | list[RowNumbers]:
        """The training rows of each sample. Those of cross-validation have R's names for the folds."""
        check_size(sum(map(len, self._splits)), len(self._positions))
        rows = [RowNumbers(self._positions[fold.training] + 1) for split in self._splits for fold in split.folds()]
        return RList(rows) if self._sample_names is None else dict(zip(self._sample_names, rows, strict=True))

    def summary(self) -> "TuningSummary":  # type: ignore[override]
        """The printout, with the table of `performances`. For the chosen model's summary, ask `best_model`."""
        return TuningSummary(_tuning=self)

    def __repr__(self) -> str:
        score = format_number(self.best_performance)
        _, *remarks = self.heading.splitlines()
        if self.nparcomb == 1:
            parts = [f"Error estimation of ‘{self.method}’ using {self.sampling}: {score}"]
        else:
            parts = [
                f"Parameter tuning of ‘{self.method}’:",
                f"- sampling method: {self.sampling} ",
                f"- best parameters:\n{frame_text(self.best_parameters, has_row_names=False)}",
                f"- best performance: {score} ",
            ]
        return with_console_quotes("\n{}\n".format("\n\n".join([*parts, *remarks])))


@frozen_dataclass
class TuningSummary(GivesDataFrames, Record):
    """The summary of a `FunctionTuning`, which has the same fields of R's."""

    _tuning: FunctionTuning[Any]

    @property
    def best_parameters(self) -> pd.DataFrame:
        return self._tuning.best_parameters

    @property
    def best_performance(self) -> float:
        return self._tuning.best_performance

    @property
    def performances(self) -> pd.DataFrame | MaybeNone:
        return self._tuning.performances

    @property
    def best_model(self) -> MaybeNone:
        return self._tuning.best_model

    def __repr__(self) -> str:
        if self.performances is None or self._tuning.nparcomb == 1:
            return repr(self._tuning)
        return f"{self._tuning!r}\n- Detailed performance results:\n{frame_text(self.performances)}\n"


_R_FIELDS = "best.parameters best.performance method nparcomb train.ind sampling performances best.model"


@in_r.register
def _tuning_in_r(result: FunctionTuning) -> ListInR:
    return ListInR(result, "tune", _R_FIELDS)


@in_r.register
def _summary_in_r(summary: TuningSummary) -> ListInR:
    return ListInR(summary._tuning, "summary.tune", _R_FIELDS)


def _of_fit(verb: str, fit: Fit, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    """Call the fit's method, whose arguments and result depend on the kind of fit."""
    if not hasattr(fit, verb):
        raise StatclfError(f"{verb}() does not apply to the result of {fit.call.name}().")
    return getattr(fit, verb)(*args, **kwargs)


def grid_texts(result: Tuning[Any]) -> pd.DataFrame:
    """The candidates' values as text, with a column for each argument."""
    from statclf.evaluation.grid import value_text

    return pd.DataFrame(
        {name: list(map(value_text, result.results[name])) for name in result.best}, result.results.index
    )


def is_numeric(result: Tuning[Any], name: str) -> bool:
    """Whether all the values of this argument are numbers."""
    return result.results[name].dtype.kind in "iuf"


def chosen_row(result: Tuning[Any]) -> int:
    """The position in `results` of the chosen candidate."""
    return result._chosen

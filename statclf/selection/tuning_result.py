"""The result of `tune`. A *candidate* is the model with one value of each argument that is tuned."""

from typing import Any, Generic, TypeAlias

import numpy as np
import pandas as pd

from statclf.errors import StatclfError
from statclf.inputs.accepted import MaybeNone
from statclf.internal import frozen_dataclass
from statclf.models.core.fit import Fit
from statclf.models.core.interface import HoldsFit, SomeFit
from statclf.models.core.record import Record
from statclf.printing.numbers import format_numbers, report_digits
from statclf.printing.printout import Printout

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


def _of_fit(verb: str, fit: Fit, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    """Call the fit's method, whose arguments and result depend on the kind of fit."""
    if not hasattr(fit, verb):
        raise StatclfError(f"{verb}() does not apply to the result of {fit.call.name}().")
    return getattr(fit, verb)(*args, **kwargs)


def grid_texts(result: Tuning[Any]) -> pd.DataFrame:
    """The candidates' values as text, with a column for each argument."""
    from statclf.evaluation.grid import value_text

    return pd.DataFrame({name: list(map(value_text, result.results[name])) for name in result.best})


def is_numeric(result: Tuning[Any], name: str) -> bool:
    """Whether all the values of this argument are numbers."""
    return result.results[name].dtype.kind in "iuf"


def chosen_row(result: Tuning[Any]) -> int:
    """The position in `results` of the chosen candidate."""
    return result._chosen

"""caret's `resamples`: the scores of several results of `train` side by side, resample by resample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd

from statclf.errors import StatclfError, one_of
from statclf.inputs.accepted import VectorLike
from statclf.inputs.caller import caller_name
from statclf.inputs.results import GivesDataFrames, ListInR, in_r
from statclf.internal import frozen_dataclass
from statclf.models.core.call import shown_as
from statclf.models.core.interface import level_of
from statclf.models.core.record import Record
from statclf.packages.caret.choosing import numbered_rows, of_chosen
from statclf.packages.caret.partitions import numbered
from statclf.packages.caret.train_fit import Train, TrainEstimate
from statclf.packages.caret.train_kinds import difference_of
from statclf.printing.matrices import marked_as_matrix, matrix_text
from statclf.rlang.deparser import deparse
from statclf.rlang.kinds import NUMBERED_FRAME, Kind, gravest, result
from statclf.rlang.records import r_function, r_method
from statclf.rlang.results import Given
from statclf.rlang.tree import Arguments, Expression, Invocation, Verbatim

_STATISTICS = {"Min.": "min", "1st Qu.": "25%", "Median": "50%", "Mean": "mean", "3rd Qu.": "75%", "Max.": "max"}


@frozen_dataclass
class Compared(GivesDataFrames, Record):
    """`values` has a row for each resample, and a column such as "lda~Accuracy" for each of `models` and `metrics`."""

    values: pd.DataFrame
    models: np.ndarray
    metrics: np.ndarray
    _call: Invocation

    def _heading(self) -> str:
        models = ", ".join(self.models)
        return f"\nCall:\n{deparse(self._call, 60)}\n\nModels: {models} \nNumber of resamples: {len(self.values)} \n"


@frozen_dataclass
class Resamples(Compared):
    """The result of `resamples`."""

    def __repr__(self) -> str:
        metrics = f"Performance metrics: {', '.join(self.metrics)} "
        return f"{self._heading()}{metrics}\nTime estimates for: everything, final model fit "

    def summary(self, metric: str | VectorLike | None = None) -> "ResamplesSummary":
        """The quartiles and the mean of each model's scores, for every metric or for those named."""
        wanted = self.metrics if metric is None else np.atleast_1d(np.asarray(metric, dtype=object))
        metrics = [one_of(name, "metric", list(self.metrics)) for name in wanted]
        [(_, fits)] = self._call.arguments
        name = caller_name(self)
        shown: Arguments = (("object", Verbatim(name) if name else Invocation("resamples", ((None, fits),))),)
        if metric is not None:
            shown += (("metric", shown_as("metric", metric)),)
        return ResamplesSummary(
            _call=Invocation("summary.resamples", shown),
            values=self.values,
            models=self.models,
            metrics=np.array(metrics, dtype=object),
            statistics={name: self._statistics(name) for name in metrics},
        )

    def _statistics(self, metric: str) -> pd.DataFrame:
        scores = self.values[[f"{model}~{metric}" for model in self.models]].set_axis(self.models, axis=1)
        table = scores.describe().loc[list(_STATISTICS.values())].set_axis(list(_STATISTICS)).T
        return marked_as_matrix(table.assign(**{"NA's": scores.isna().sum()}))


@frozen_dataclass
class ResamplesSummary(Compared):
    """`statistics` has a table for each metric."""

    statistics: dict[str, pd.DataFrame]

    def __repr__(self) -> str:
        tables = (f"\n{metric} \n{matrix_text(table)}\n" for metric, table in self.statistics.items())
        return self._heading() + "".join(tables)


@in_r.register
def _resamples_in_r(found: Resamples) -> ListInR:
    return ListInR(found, "resamples", "call values models metrics timings methods")


@in_r.register
def _summary_in_r(found: ResamplesSummary) -> ListInR:
    return ListInR(found, "summary.resamples", "values call statistics models metrics methods", {"values": None})


def _kind_of_resamples(given: Given) -> Kind:
    difference = gravest(*map(difference_of, given.first.entries.values()))
    return result("resamples", values=replace(NUMBERED_FRAME, values_differ=difference))


@r_function("caret::resamples", returns=_kind_of_resamples)
def resamples(x: Mapping[str, Train] | Sequence[Train]) -> Resamples:
    """Gather the resampled scores of several results of `train`, given as a dict or a list. `summary` compares them.

    The rows of `values` are of the same resamples only if the fits had the same seed or the same `index`.

    >>> control = trainControl("cv", 5)
    >>> fits = {}
    >>> for method in ["lda", "qda"]:
    ...     set_seed(1)
    ...     fits[method] = train("Species ~ .", data("iris"), method=method, trControl=control)
    >>> rprint(summary(resamples(fits)).statistics["Accuracy"][["Min.", "Mean"]])
             Min.      Mean
    lda 0.9666667 0.9800000
    qda 0.9333333 0.9733333
    """
    if not isinstance(x, Mapping | list | tuple) or len(x) < 2:
        raise StatclfError("resamples needs a dict or a list of two or more results of train.")
    fits = dict(x) if isinstance(x, Mapping) else dict(zip(numbered("Model", len(x)), x, strict=True))
    tables = {str(name): _scores_by_resample(fit, str(name)) for name, fit in fits.items()}
    first, *others = tables.values()
    if not all(each.index.equals(first.index) for each in others):
        raise StatclfError("The fits have different numbers or kinds of resamples. Give them the same trControl.")
    metrics = sorted(set(first.columns).intersection(*(each.columns for each in others)), key=str.casefold)
    if not metrics:
        raise StatclfError("The fits have no metric in common. Give them the same summaryFunction.")
    values = pd.concat([table[metrics].add_prefix(f"{name}~") for name, table in tables.items()], axis=1)
    return Resamples(
        _call=Invocation("resamples.default", (("x", _shown_fits(x)),)),
        values=numbered_rows(values.reset_index()),
        models=np.array(list(tables), dtype=object),
        metrics=np.array(metrics, dtype=object),
    )


def _shown_fits(fits: Mapping[str, Train] | Sequence[Train]) -> Expression:
    """For the "Call:" line: the user's name for the list, or else for each fit in it."""
    if name := caller_name(fits):
        return Verbatim(name)
    entries = [(str(key), fit) for key, fit in fits.items()] if isinstance(fits, Mapping) else zip(repeat(None), fits)
    return Invocation("list", tuple((key, Verbatim(caller_name(fit) or "<fit>")) for key, fit in entries))


def _scores_by_resample(fit: Train, name: str) -> pd.DataFrame:
    control = level_of(fit, TrainEstimate, "resamples").control
    table = fit.resample
    if table is None:
        raise StatclfError(f'{name} has no scores by resample. Train it with a method such as "cv", and keep them.')
    if control.returnResamp == "all":
        table = of_chosen(table, fit.bestTune, like_r=False)
    return table.set_index("Resample").sort_index()[list(fit.perfNames)]


r_method(
    "summary",
    "resamples",
    returns=lambda given: Kind(values_differ=given.first.entries.get("values", Kind()).values_differ),
)

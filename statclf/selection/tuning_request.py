"""The arguments that both forms of `tune` have, that of a fit and that of a fitting function, and the steps they share.

A *setting* is a dict of arguments, and a *candidate* is the model with one setting.
"""

from typing import Any

import numpy as np
import pandas as pd

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.evaluation.folds import DEFAULT_FOLDS, DefaultCount, is_stratified, make_folds
from statclf.evaluation.refits import Refits
from statclf.evaluation.search_folds import folds_by_default, folds_to_remember
from statclf.evaluation.splits import Split
from statclf.evaluation.validation_results import fold_labels, left_out_count, scheme_text
from statclf.internal import internal_dataclass
from statclf.models.core.fit import Fit
from statclf.selection.tuner import Scores, Tuner
from statclf.selection.tuning_folds import FoldScheme
from statclf.selection.tuning_grid import has_several_values
from statclf.selection.tuning_result import Tuning


@internal_dataclass(eq=False, kw_only=True)
class Request:
    """The arguments of `tune` that say how to score and choose, as the user gave them."""

    K: Any = DEFAULT_FOLDS
    metric: object = None
    rule: str = "best"
    grid: object = None
    stratify: Any = False
    repeats: float = 1
    folds: Any = None
    select: object = None
    maximize: bool | None = None
    positive: object = None
    cutoff: Any = None
    type: str | None = None
    groups: Any = None
    weights: str | None = None

    @property
    def cutoffs_to_try(self) -> dict[str, object]:
        """A list as `cutoff` is tuned like an argument of the model."""
        return {"cutoff": self.cutoff} if has_several_values(self.cutoff) else {}

    @property
    def fixed_cutoff(self) -> float | None:
        return None if has_several_values(self.cutoff) else self.cutoff

    @property
    def asks_for_folds(self) -> bool:
        """Whether the user has said anything of how the folds are to be made."""
        asks_for_drawn = not isinstance(self.K, DefaultCount) or is_stratified(self.stratify) or self.repeats != 1
        return asks_for_drawn or self.folds is not None or self.groups is not None

    def tuner_of(self, settings: list[dict[str, Any]]) -> Tuner:
        rule = one_of(self.rule, "rule", ("best", "one_se"))
        if self.fixed_cutoff is not None:
            if "cutoff" in settings[0]:
                raise StatclfError("cutoff is given both in grid and beside it. Give it once.")
            settings = [setting | {"cutoff": self.fixed_cutoff} for setting in settings]
        is_high = None if self.maximize is None else as_flag(self.maximize, "maximize")
        return Tuner(settings, self.metric, self.positive, self.type, is_high, rule, self.select)

    def folds_of(self, refits: Refits) -> tuple[list[Split], FoldScheme, object]:
        """The splits of these rows, how to make their like of other rows, and what the chosen fit keeps of them."""
        folds, groups = folds_by_default([refits], self.K, self.stratify, self.repeats, self.folds, self.groups)
        splits = make_folds(refits, self.K, self.stratify, self.repeats, folds, groups)
        return splits, FoldScheme.of(refits, splits, self.K, self.stratify, folds), folds_to_remember(splits, folds)


def tuning_of(
    request: Request, settings: list[dict[str, Any]], scores: Scores, model: Fit, refits: Refits, splits: list[Split]
) -> Tuning[Any]:
    """The result, once the chosen `model` is fitted."""
    heading = scheme_text(splits, left_out_count(splits, scores.is_scored), request.fixed_cutoff)
    return Tuning(
        results=_results(settings, scores),
        best=dict(settings[scores.chosen]),
        fit=model,
        metric=scores.metrics[0].name,
        rule=one_of(request.rule, "rule", ("best", "one_se")),
        folds=fold_labels(refits, splits),
        labels=[each.label for each in scores.metrics],
        heading=f"Tuning of {model.call.name} by {heading[0].lower()}{heading[1:]}",
        _chosen=scores.chosen,
        _best_scoring=scores.best,
    )


def _results(settings: list[dict[str, Any]], scores: Scores) -> pd.DataFrame:
    columns = {name: _column([setting[name] for setting in settings]) for name in settings[0]}
    for place, metric in enumerate(scores.metrics):
        suffix = f"_{metric.name}" if place else ""
        columns[f"mean{suffix}"] = pd.Series(scores.means[:, place])
        columns[f"se{suffix}"] = pd.Series(scores.errors[:, place])
    return pd.DataFrame(columns)


def _column(values: list[Any]) -> pd.Series:
    """A column with one value in each cell, even if that is a list or None."""
    cells = np.fromiter(values, dtype=object, count=len(values))
    column = pd.Series(cells, dtype=object)
    return column.infer_objects() if all(map(np.isscalar, values)) else column

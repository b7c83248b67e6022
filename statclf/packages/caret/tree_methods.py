"""The methods "rpart", "rf" and "gbm" of caret's `train`, with their default grids. method.py defines the terms."""

import math
import numbers
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd

from statclf.evaluation.paths import Path, Values
from statclf.models.boosting.gbm import gbm
from statclf.models.core.fit import Fit
from statclf.models.forests.random_forest import randomForest
from statclf.models.prepared.ties import MODELS_OWN
from statclf.models.trees.rpart import prune, rpart
from statclf.models.trees.rpart_fit import Rpart
from statclf.packages.caret.method import OUTCOME, Arguments, Method, Outcome, Parameter, as_formula, as_matrix
from statclf.progress import print_trace
from statclf.random import sample_positions
from statclf.rlang.state import within_fold

# caret grows every tree in full, without rpart's own cross-validation, and then prunes it.
_IN_FULL: dict[str, Any] = {"cp": 0, "xval": 0}
_MANY_PREDICTORS = 500  # From here on, caret spaces the values of mtry by factors and not by steps.
_DISTRIBUTIONS = {Outcome.NUMBER: "gaussian", Outcome.TWO_CLASSES: "bernoulli", Outcome.MANY_CLASSES: "multinomial"}


class _Prunings(Path):
    """One whole tree answers for every cp."""

    def serves(self, value: Any) -> bool:
        return isinstance(value, numbers.Real)

    def furthest(self, values: Values) -> float:
        return min(values)

    def changes(self, values: Values) -> dict[str, object]:
        return {}

    def chosen(self, fit: Fit, value: float) -> Fit:
        return prune(cast("Rpart", fit), value)


_PRUNINGS = _Prunings("cp")


def _cp_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    """The largest values in the table of a whole tree, or if it has too few, even steps over their range."""
    cps = rpart(**as_formula(x, y), **_IN_FULL, like_r=True).cptable["CP"].to_numpy()
    # R's tree also draws the folds of a cross-validation, of which caret makes no use.
    count = int(x.notna().any(axis=1).sum())
    sample_positions(count, count)
    values = cps[:length] if len(cps) >= length else np.linspace(cps.min(), cps.max(), length)
    return pd.DataFrame({"cp": np.unique(values)})


def _with_whole_tree(options: Arguments) -> Arguments:
    """As in R, the cp and xval of a `control` do not count."""
    control = options.get("control")
    return options | {"control": {**control, **_IN_FULL}} if isinstance(control, Mapping) else options


def _mtry_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    """From 2 to all the predictors, or if only one value is asked for, the forest's own default."""
    count = x.shape[1]
    if length == 1 or count == 1:
        usual = count // 3 if Outcome.of_response(y) is Outcome.NUMBER else math.isqrt(count)
        return pd.DataFrame({"mtry": [max(usual, 1)]})
    spaced = np.linspace if count < _MANY_PREDICTORS else np.geomspace
    asked = min(length, count)
    values = np.unique(np.floor(spaced(2, count, asked)).astype(int))
    if len(values) < asked and not within_fold.get():
        print_trace(
            f"note: only {len(values)} unique complexity parameters in default grid. Truncating the grid to "
            f"{len(values)} .\n"
        )
    return pd.DataFrame({"mtry": values})


def _boosting_grid(x: pd.DataFrame, y: pd.Series, length: int) -> pd.DataFrame:
    """Each depth from 1 with each multiple of 50 trees."""
    steps = np.arange(1, length + 1)
    counts, depths = np.meshgrid(50 * steps, steps)
    columns = {"n.trees": counts.ravel(), "interaction.depth": depths.ravel(), "shrinkage": 0.1, "n.minobsinnode": 10}
    return pd.DataFrame(columns)


TREE_METHODS = {
    "rpart": Method(
        label="CART",
        model=rpart,
        outcomes=Outcome.ANY,
        parameters={"cp": Parameter("Complexity Parameter", larger_is_simpler=True)},
        grid=_cp_grid,
        arguments=lambda candidate, outcome: _IN_FULL,
        options=(
            *("weights", "parms", "cost", "control", "minsplit", "minbucket", "maxdepth"),
            *("maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle"),
        ),
        read_options=_with_whole_tree,
        splits_factors=True,
        takes_gaps=True,
        finished=lambda fit, candidate: _PRUNINGS.chosen(fit, candidate["cp"]),
        path="cp",
        own_path=_PRUNINGS,
        shares_fits_in_r=True,
        columns=("cp",),
        call=f"rpart(formula = {OUTCOME} ~ ., data = dat)",
        ties=MODELS_OWN,
        ties_are_common=True,
        lacks_row_names=lambda final: len(final.frame) == 1,
        has_residuals=True,
    ),
    "rf": Method(
        label="Random Forest",
        model=randomForest,
        outcomes=Outcome.ANY,
        parameters={"mtry": Parameter("#Randomly Selected Predictors")},
        grid=_mtry_grid,
        rows=as_matrix,
        arguments=lambda candidate, outcome: {"mtry": candidate["mtry"]},
        options=(
            *("weights", "ntree", "replace", "classwt", "cutoff", "sampsize", "nodesize", "maxnodes"),
            *("importance", "nPerm", "proximity", "oob_prox", "norm_votes", "keep_inbag", "do_trace"),
        ),
        splits_factors=True,
        out_of_bag=lambda fit: (fit.predicted, fit.votes),
        call="randomForest(x = x, y = y, mtry = param$mtry)",
        ties=MODELS_OWN,
        ties_are_common=True,
    ),
    "gbm": Method(
        label="Stochastic Gradient Boosting",
        model=gbm,
        outcomes=Outcome.ANY,
        parameters={
            "n.trees": Parameter("# Boosting Iterations"),
            "interaction.depth": Parameter("Max Tree Depth"),
            "shrinkage": Parameter("Shrinkage"),
            "n.minobsinnode": Parameter("Min. Terminal Node Size"),
        },
        first_parameter_decides=True,
        grid=_boosting_grid,
        arguments=lambda candidate, outcome: {
            "distribution": _DISTRIBUTIONS[outcome],
            **{name.replace(".", "_"): value for name, value in candidate.items()},
        },
        options=("weights", "distribution", "bag_fraction", "verbose"),
        splits_factors=True,
        takes_gaps=True,
        path="n.trees",
        shares_fits_in_r=True,
        columns=("shrinkage", "interaction.depth", "n.minobsinnode", "n.trees"),
        has_like_r=False,
        call=f"gbm(formula = {OUTCOME} ~ ., data = dat)",
        ties=MODELS_OWN,
        ties_are_common=True,
        drops_row_names=Outcome.ANY,
    ),
}

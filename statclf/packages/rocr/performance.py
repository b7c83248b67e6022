"""ROCR's `performance`: one measure of a `prediction`, against the cutoff or against another measure."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from statclf.base.slots import HasSlots
from statclf.base.values import Cells, RValue, cells_of, entries_of
from statclf.errors import ArgumentError, StatclfError, UnsupportedError, brief, listing
from statclf.inputs.vectors import as_count, as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.interface import kind_of_result
from statclf.packages.rocr.measures import BY_CUTOFF, SUMMARIES, Measure, Run, Summary
from statclf.packages.rocr.prediction import Prediction
from statclf.printing.lists import RList
from statclf.rlang.kinds import NUMBER, NUMBERS, NUMERIC, Kind, list_of, result
from statclf.rlang.records import Defaults, r_function
from statclf.rlang.results import Given

_LACKING = {"rch": "the ROC convex hull", "ecost": "the expected cost"}


@frozen_dataclass
class Performance(HasSlots):
    """Each list has an entry for each run. `alpha_values` are the cutoffs, where both axes are measures."""

    x_name: str
    y_name: str
    alpha_name: str
    x_values: list[RValue]
    y_values: list[RValue]
    alpha_values: list[RValue]

    _r_class = "performance"
    _r_package = "ROCR"

    def __repr__(self) -> str:
        count = np.size(self.y_values[0])
        curve = f"'{self.x_name}' vs. '{self.y_name}' (alpha: '{self.alpha_name}')"
        lines = ["A performance instance", curve if count > 1 else f"'{self.y_name}'"]
        if len(self.y_values) > 1:
            lines.append(f"for {len(self.y_values)} cross validation runs ")
        elif count > 1:
            lines.append(f"with {count} data points")
        return "\n  ".join(lines)


def _kind_of_performance(given: Given) -> Kind:
    def each_run(measure: str | None) -> Kind:
        if measure in ("auc", "aucpr", "mxe", "rmse"):
            return list_of(NUMBER)
        return list_of(NUMBERS if measure in BY_CUTOFF and measure != "chisq" else NUMERIC)

    is_curve = given["measure"].text in BY_CUTOFF and given["x_measure"].text in BY_CUTOFF
    x_values = each_run(given["x_measure"].text if is_curve else None)
    return result("performance", x_values=x_values, y_values=each_run(given["measure"].text))


def _like_r_if_it_matters(given: Given) -> Defaults:
    measure = given["measure"].text
    has_unused_argument = measure in SUMMARIES and "x_measure" in given
    return {"like_r": True} if has_unused_argument or measure in (None, "aucpr", "prbe") else {}


@r_function("ROCR::performance", returns=_kind_of_performance, r_defaults=_like_r_if_it_matters)
def performance(
    prediction_obj: Prediction,
    measure: str,
    x_measure: str = "cutoff",
    *,
    alpha: float | None = None,
    fpr_stop: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    window_size: int | None = None,
    like_r: bool = False,
) -> Performance:
    """A `measure` of a `prediction` at every cutoff, such as "acc", or one for the whole curve, such as "auc".

    With `x_measure` the two make a curve, which `plot` draws: "tpr" and "fpr" for ROC, "prec" and "rec" for precision
    against recall, or "lift" and "rpp". The result has `x_values`, `y_values` and `alpha_values`, with an entry for
    each run. The manual's page on ROCR lists the measures.

    `alpha` is the weight of precision in "f", `fpr_stop` ends "auc" at that false positive rate, `cost_fp` and
    `cost_fn` are for "cost", and `window_size` is for "cal". With `like_r`, an argument that does not apply is ignored,
    and "aucpr" and "prbe" repeat ROCR's mistakes with tied scores.

    >>> Default = data("Default")
    >>> rprint(performance(prediction(Default.balance, Default.default), "auc").y_values[0])
    [1] 0.9479785
    """
    if not isinstance(prediction_obj, Prediction):
        raise StatclfError(f"performance() takes the result of prediction(), not {kind_of_result(prediction_obj)}.")
    options = _checked(alpha=alpha, fpr_stop=fpr_stop, cost_fp=cost_fp, cost_fn=cost_fn, window_size=window_size)
    y = _measure(measure, "measure", BY_CUTOFF | SUMMARIES)
    x = None if x_measure == "cutoff" else _measure(x_measure, "x_measure", BY_CUTOFF)
    unused = [name for name in options if name not in y.options + (x.options if x else ())]
    unused += ["x_measure"] if x and measure in SUMMARIES else []
    if unused and not like_r:
        raise ArgumentError(f"{unused[0]} does not apply to the measure '{measure}'.")
    runs = _runs(prediction_obj)
    y_values = [_computed(y, run, options | {"like_r": like_r}) for run in runs]
    if measure in SUMMARIES:
        return _of_summaries(y_values, "Cutoff" if measure == "cal" else "None", y.name)
    if x is None:
        return _against_cutoffs(prediction_obj, y_values, measure)
    return Performance(
        x_name=x.name,
        y_name=y.name,
        alpha_name="Cutoff",
        x_values=RList(_computed(x, run, options) for run in runs),
        y_values=RList(y_values),
        alpha_values=RList(run.cutoffs.copy() for run in runs),
    )


def _measure(given: object, argument: str, known: Mapping[str, Measure]) -> Measure:
    if isinstance(given, str) and given in _LACKING:
        raise UnsupportedError(f"statclf does not have ROCR's measure '{given}', {_LACKING[given]}.")
    if not isinstance(given, str) or given not in known:
        raise StatclfError(f"{argument} must be one of {listing(known, most=len(known))}, not {brief(given)}.")
    return known[given]


def _checked(**options: float | None) -> dict[str, float]:
    """Those that were given."""
    checked: dict[str, float] = {}
    for name, value in options.items():
        if value is None:
            continue
        if name == "window_size":
            checked[name] = as_count(value, name)
        elif name in ("alpha", "fpr_stop"):
            checked[name] = as_number(value, name, 0, 1)
        else:
            checked[name] = as_number(value, name)
    return checked


def _runs(made: Prediction) -> list[Run]:
    cutoffs = (np.asarray(each, float) for each in made.cutoffs)
    scores = (cells_of(each).numbers() for each in entries_of(made.predictions))
    classes = (pd.Categorical(each) for each in entries_of(made.labels))
    return [Run(*each) for each in zip(cutoffs, made.tp, made.fp, made.tn, made.fn, scores, classes, strict=True)]


def _computed(measure: Measure, run: Run, options: Mapping[str, float]) -> RValue:
    return measure.compute(run, **{name: value for name, value in options.items() if name in measure.options})


def _against_cutoffs(made: Prediction, values: list[np.ndarray], measure: str) -> Performance:
    """Here the cutoffs keep their rows' names, and ROCR's values of "chisq" keep that of R's test statistic."""
    return Performance(
        x_name="Cutoff",
        y_name=BY_CUTOFF[measure].name,
        alpha_name="none",
        x_values=RList(each.copy() for each in made.cutoffs),
        y_values=RList(pd.Series(each, ["X-squared"] * len(each)) if measure == "chisq" else each for each in values),
        alpha_values=RList(),
    )


def _of_summaries(summaries: list[Summary], x_name: str, y_name: str) -> Performance:
    return Performance(
        x_name=x_name,
        y_name=y_name,
        alpha_name="none",
        x_values=RList(Cells(each.x).to_result() for each in summaries if each.x is not None),
        y_values=RList(Cells(each.y).to_result() for each in summaries),
        alpha_values=RList(),
    )

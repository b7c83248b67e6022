"""`tune` of a fitting function, which is e1071's form of it.

The function is called once, and then that fit is tuned like any other. What is e1071's own is the order of the
candidates, the samples (controlled_folds.py), their scores (controlled_tuner.py) and the printout. A seed gives R's
results because the draws come in R's order: the samples, any random candidates, the candidates' fits, and the last fit.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from statclf.errors import ArgumentError, StatclfError, holding_warnings, warn
from statclf.evaluation.grid import Setting, value_text
from statclf.evaluation.refits import Refits
from statclf.evaluation.splits import Split
from statclf.models.core.fit import Fit, training_of
from statclf.random import sample_positions, stream_from, stream_state, uniform
from statclf.rlang.records import parameter_for
from statclf.selection.controlled_folds import ControlledScheme, drawn_splits, runs_of
from statclf.selection.controlled_tuner import ControlledTuner
from statclf.selection.function_call import FunctionCall
from statclf.selection.tune_control import TuneControl, sampling_text
from statclf.selection.tuner import Scores
from statclf.selection.tuning_grid import has_several_values, settings_of
from statclf.selection.tuning_request import Request, tuning_of
from statclf.selection.tuning_result import FunctionTuning, Tuning, chosen_row

# Where a fitting function has an argument of one of these names, it is meant and not that of `tune`.
_SHARED_NAMES = ("type", "weights", "cutoff", "groups", "metric")
_NO_PARAMETERS = {"dummyparameter": [0]}  # what R shows if there is nothing to tune


def tuned_function(
    call: FunctionCall,
    request: Request,
    ranges: object,
    control: TuneControl | None,
    predict_func: Callable[..., object] | None,
) -> FunctionTuning[Any]:
    """Tune the function over `ranges`, with the other arguments of `tune` in `request`."""
    call, request = _with_shared_names_settled(call, request)
    axes = _axes_of(ranges)
    shown = call.shown_with(axes, control, predict_func)
    control = _checked_control(control, request, predict_func)
    settings = _settings_of(axes, request)
    start, fits_draw = _quiet_first_fit(call, settings[0])
    tuner = ControlledTuner(
        **vars(request.tuner_of(settings)), control=control, predict_by=predict_func, fits_draw=fits_draw
    )

    # R draws the samples before it draws any candidates, and every candidate has the same rows.
    candidates = tuner.grid_of(start, request.weights or "sampling")
    if request.asks_for_folds:
        splits, scheme, own_folds = request.folds_of(candidates.refits)
    else:
        splits = _splits_of(candidates.refits, control, call.like_r)
        scheme = ControlledScheme.of_control(control)
        own_folds = None
    places = _drawn_candidates(len(settings), control)
    if control.random:
        settings = [settings[place] for place in places]
        tuner = replace(tuner, settings=[tuner.settings[place] for place in places])
        candidates = tuner.grid_of(start, request.weights or "sampling")
    scores = tuner.scores(candidates, splits)
    if control.best_model:
        model = tuner.fitted(start, scores.chosen)
    else:
        with stream_from(stream_state()):  # R would fit no model, and so draw nothing.
            model = tuner.fitted(start, scores.chosen)
    model = replace(model, call=replace(model.call, shown=shown))
    model = tuner.remembered_in(model, candidates, scheme, own_folds)
    result = tuning_of(request, settings, scores, model, candidates.refits, splits)

    table = _performances(result, list(axes), tuner, scores).set_axis(places + 1)
    return FunctionTuning(
        **{each.name: getattr(result, each.name) for each in fields(Tuning)},
        method=call.name,
        sampling=_sampling_of(result, splits, control, request),
        best_parameters=table.iloc[[chosen_row(result)], :-2],
        performances=table if control.performances else None,
        _has_model=control.best_model,
        _splits=splits,
        _positions=candidates.refits.positions,
        _sample_names=_sample_names(splits, control, request),
    )


def _with_shared_names_settled(call: FunctionCall, request: Request) -> tuple[FunctionCall, Request]:
    given = {name: getattr(request, name) for name in _SHARED_NAMES if getattr(request, name) is not None}
    passed_on = {name: value for name, value in given.items() if call.takes(name)}
    if "weights" not in passed_on and pd.api.types.is_list_like(request.weights):
        raise ArgumentError(f"{call.function.__name__} takes no weights for its rows.")
    cleared: dict[str, Any] = dict.fromkeys(passed_on)
    return replace(call, arguments=call.arguments | passed_on), replace(request, **cleared)


def _axes_of(ranges: object) -> dict[str, Any]:
    """The values to try for each argument, under the names that the user gave."""
    if ranges is None or (isinstance(ranges, list) and not ranges):
        return {}
    if not isinstance(ranges, Mapping | pd.DataFrame):
        raise StatclfError('ranges must be a dict of the values to try, such as {"cost": [0.1, 1, 10]}.')
    return {str(name): values for name, values in ranges.items()}


def _checked_control(control: object, request: Request, predict_func: object) -> TuneControl:
    if control is not None and not isinstance(control, TuneControl):
        raise StatclfError("tunecontrol must be a result of tune_control(), which is in statclf.r.")
    if control is not None and request.asks_for_folds:
        raise ArgumentError("Give either tunecontrol, or K, stratify, repeats, folds and groups. Both make the folds.")
    if control is not None and control.error_fun is not None and request.metric is not None:
        raise ArgumentError("Give either metric or the error_fun of tunecontrol. Both score the predictions.")
    if predict_func is not None and not callable(predict_func):
        raise StatclfError("predict_func must be a function of a fit and new data.")
    return control or TuneControl()


def _settings_of(axes: dict[str, Any], request: Request) -> list[dict[str, Any]]:
    """Every combination of the values. As in R's `expand.grid`, the first argument changes fastest."""
    spelt = {parameter_for(name): values for name, values in axes.items()}
    if len(spelt) < len(axes):
        raise StatclfError("ranges names an argument twice, once with a dot and once with an underscore.")
    if not spelt and request.grid is None and not has_several_values(request.cutoff):
        return [{}]
    settings = settings_of(request.grid, dict(reversed(spelt.items())) | request.cutoffs_to_try)
    return [{name: setting[name] for name in [*spelt, *setting]} for setting in settings]


def _quiet_first_fit(call: FunctionCall, setting: Setting) -> tuple[Fit, bool]:
    """The fit that is to be tuned, and whether it drew random numbers. R has no such fit, so they are put back."""
    state = stream_state()
    with stream_from(state):
        next_draw = uniform()
    with stream_from(state), holding_warnings():  # The chosen model gives the same ones.
        fit = call.first_fit(setting)
        return fit, uniform() != next_draw


def _splits_of(refits: Refits, control: TuneControl, like_r: bool) -> list[Split]:
    """The samples of the rows that the model can use. With `like_r` the others too are drawn, and then passed over."""
    if not like_r:
        return drawn_splits(control, np.arange(len(refits)), len(refits))
    data = training_of(refits.fit).arguments.get("data")
    has_gaps = isinstance(data, pd.DataFrame) and data.isna().any(axis=None)
    size = refits.replay.size
    if has_gaps or len(refits) < size:
        warn(
            "The data has missing values, with which R's tune may pair predictions with the wrong rows. statclf scores "
            "each row against its own response, so its errors may differ from R's."
        )
    return drawn_splits(control, refits.positions, size)


def _drawn_candidates(count: int, control: TuneControl) -> np.ndarray:
    """The places in the grid of the candidates to try."""
    if control.random > count:
        raise StatclfError(f"random asks for {control.random} candidates, but the grid has only {count}.")
    return sample_positions(count, control.random) if control.random else np.arange(count)


def _performances(result: Tuning[Any], typed: list[str], tuner: ControlledTuner, scores: Scores) -> pd.DataFrame:
    """R's table of the candidates. Text is a factor there, with its levels in the order given."""
    typed_names = {parameter_for(name): name for name in typed}
    columns = {typed_names.get(name, name): _r_column(result.results[name]) for name in result.best}
    score_name = "error" if tuner.metric is None else result.metric
    figures = {score_name: result.results["mean"], "dispersion": list(map(tuner.dispersion, scores.by_fold))}
    return pd.DataFrame((columns or _NO_PARAMETERS) | figures)


def _r_column(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "iufb":
        return values
    texts = [_cell_text(value) for value in values]
    return pd.Series(pd.Categorical(texts, list(dict.fromkeys(texts))))


def _cell_text(value: Any) -> str:
    """A value that is itself a vector shows only its entries."""
    entries = list(value.values()) if isinstance(value, Mapping) else value
    return ", ".join(map(value_text, entries)) if has_several_values(entries) else value_text(value)


def _sampling_of(result: Tuning[Any], splits: list[Split], control: TuneControl, request: Request) -> str:
    if request.asks_for_folds:
        return result.heading.partition(" by ")[2].splitlines()[0]
    is_leave_one_out = control.sampling == "cross" and splits[0].has_single_rows
    return "leave-one-out" if is_leave_one_out else sampling_text(control)


def _sample_names(splits: list[Split], control: TuneControl, request: Request) -> list[str] | None:
    if request.asks_for_folds or control.sampling != "cross":
        return None
    return list(runs_of(len(splits[0].codes), control.cross).categories)

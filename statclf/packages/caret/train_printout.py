"""caret's printout of a result of `train`."""

import re
from typing import Protocol

import numpy as np
import pandas as pd

from statclf.packages.caret.control import Resample, TrainControl, scheme_text
from statclf.packages.caret.method import Method
from statclf.packages.caret.preprocess import PreProcess
from statclf.printing.cells import format_cells, justified
from statclf.printing.matrices import cells_text
from statclf.settings import settings

_SIZES_SHOWN = 6
_STEP_NAMES = {
    "center": "centered",
    "scale": "scaled",
    "range": "re-scaling to [0, 1]",
    "medianImpute": "median imputation",
}


class Trained(Protocol):
    """The fields of a result that the printout shows."""

    @property
    def results(self) -> pd.DataFrame: ...
    @property
    def bestTune(self) -> pd.DataFrame: ...
    @property
    def trainingData(self) -> pd.DataFrame: ...
    @property
    def preProcess(self) -> PreProcess | None: ...
    @property
    def levels(self) -> np.ndarray | None: ...
    @property
    def perfNames(self) -> np.ndarray: ...
    @property
    def metric(self) -> str: ...
    @property
    def maximize(self) -> bool: ...


def train_text(
    fit: Trained, method: Method, control: TrainControl, resamples: list[Resample], digits: int | None
) -> str:
    lines = [f"{method.label} ", "", *_size_lines(fit), "", _steps_line(fit.preProcess)]
    is_out_of_bag = control.method == "oob"
    if not is_out_of_bag:
        lines.append(f"Resampling: {scheme_text(control, len(resamples))} ")
    if resamples and not is_out_of_bag:
        sizes = [str(len(each.training)) for each in resamples[:_SIZES_SHOWN]]
        lines.append(f"Summary of sample sizes: {', '.join(sizes + ['...'] * (len(resamples) >= _SIZES_SHOWN))} ")
    if control.sampling is not None:
        when = "" if fit.preProcess is None else " prior to pre-processing"
        lines += [f"Addtional sampling using {control.sampling}-sampling{when}", ""]  # The spelling is caret's.
    if not resamples:
        return "\n".join(lines)

    parameters = [name for name in method.parameters if name != "parameter"]
    tuned = [name for name in fit.results if name in parameters and fit.results[name].nunique() > 1]
    best = {name: format_cells(fit.bestTune[name], digits)[0] for name in parameters}
    lines.append("Resampling results across tuning parameters:" if tuned else "Resampling results:")
    lines += ["", _table_text(fit.results.sort_index()[[*tuned, *fit.perfNames]], digits), ""]
    constant = [
        f"Tuning parameter '{name}' was held constant at a value of {best[name]}"
        for name in parameters
        if name not in tuned
    ]
    if constant:
        lines.append(_wrapped("\n".join(constant)))
    if tuned:
        lines += [_rule_line(fit, control), _wrapped(_choice_sentence(best))]
    return "\n".join(lines)


def _size_lines(fit: Trained) -> list[str]:
    rows, columns = fit.trainingData.shape
    levels = [] if fit.levels is None else [f"'{level}'" for level in fit.levels]
    samples, predictors, classes = justified([str(rows), str(columns - 1), str(len(levels))], right=True)
    # caret writes the singular whenever the number is padded.
    noun = "predictor" if predictors.startswith(" ") or predictors == "1" else "predictors"
    lines = [f"{samples} samples", f"{predictors} {noun}"]
    return [*lines, f"{classes} classes: {', '.join(levels)} "] if levels else lines


def _steps_line(steps: PreProcess | None) -> str:
    if steps is None:
        return "No pre-processing"
    counts = [f"{_STEP_NAMES.get(step, step)} ({len(names)})" for step, names in steps.method.items() if len(names)]
    return _wrapped(f"Pre-processing: {', '.join(counts) or ' (None)'}") + " "


def _table_text(table: pd.DataFrame, digits: int | None) -> str:
    columns = [justified(format_cells(values, digits), right=True) for _, values in table.items()]
    return cells_text(columns, [""] * len(table), table.columns, right=False, gap=2)


def _rule_line(fit: Trained, control: TrainControl) -> str:
    extreme = "largest" if fit.maximize else "smallest"
    rule = " the one SE rule" if control.selectionFunction == "oneSE" else f"the {extreme} value"
    return f"{fit.metric} was used to select the optimal model using {rule}."


def _choice_sentence(best: dict[str, str]) -> str:
    *others, last = (f"{name} = {value}" for name, value in best.items())
    if not others:
        return f"The final value used for the model was {last}."
    return f"The final values used for the model were {', '.join(others)} and {last}."


def _wrapped(text: str) -> str:
    """caret breaks a long line before the last blank but one that fits."""
    blanks = [blank.start() for blank in re.finditer(r"\s", text[: settings.width])]
    if len(text) <= settings.width or len(blanks) < 3:
        return text
    return f"{text[: blanks[-2]]}\n{_wrapped(text[blanks[-2] :])}"

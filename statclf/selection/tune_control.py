"""e1071's `tune.control`: how `tune` resamples and scores, when it is given a fitting function."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from statclf.base.flags import as_flag
from statclf.errors import StatclfError, one_of
from statclf.inputs.vectors import as_count, as_number
from statclf.internal import frozen_dataclass
from statclf.models.core.record import Record
from statclf.rlang.kinds import result
from statclf.rlang.records import r_function

Summary: TypeAlias = Callable[..., object]  # from one or two vectors to one number

_MOST_RESAMPLES = 10_000


@frozen_dataclass
class TuneControl(Record):
    """The arguments of `tune_control`, as fields. None for a function stands for its default."""

    random: int = 0
    nrepeat: int = 1
    repeat_aggregate: Summary | None = None
    sampling: str = "cross"
    sampling_aggregate: Summary | None = None
    sampling_dispersion: Summary | None = None
    cross: int = 10
    fix: float = 2 / 3
    nboot: int = 10
    boot_size: float = 9 / 10
    best_model: bool = True
    performances: bool = True
    error_fun: Summary | None = None

    def __repr__(self) -> str:
        return f"Sampling method: {sampling_text(self)}"


def sampling_text(control: TuneControl) -> str:
    """R's name for the way of resampling."""
    texts = {
        "cross": f"{control.cross}-fold cross validation",
        "fix": "fixed training/validation set",
        "bootstrap": "bootstrapping",
    }
    return texts[control.sampling]


@r_function(
    "e1071::tune.control",
    returns=replace(result("tune.control"), printout_differs="R prints every setting, and the code of its functions."),
    calls=dict.fromkeys(("repeat_aggregate", "sampling_aggregate", "sampling_dispersion", "error_fun")),
)
def tune_control(
    random: float = False,
    nrepeat: float = 1,
    repeat_aggregate: Summary | None = None,
    sampling: str = "cross",
    sampling_aggregate: Summary | None = None,
    sampling_dispersion: Summary | None = None,
    cross: float = 10,
    fix: float = 2 / 3,
    nboot: float = 10,
    boot_size: float = 9 / 10,
    best_model: bool = True,
    performances: bool = True,
    error_fun: Summary | None = None,
) -> TuneControl:
    """How `tune` is to resample and score a fitting function, as its argument `tunecontrol`.

    `sampling="cross"` makes `cross` folds. `"fix"` trains once, on the share `fix` of the rows. `"bootstrap"` draws
    `nboot` samples, each with `boot_size` times as many rows as the data. The rows that are not trained on are scored
    by `error_fun(truth, predicted)`, which by default is the error rate or the mean squared error.

    A model is fitted `nrepeat` times to each sample, and `repeat_aggregate` makes one error of those, by default their
    mean. `sampling_aggregate` and `sampling_dispersion` summarise the samples' errors, by default as `mean` and `sd`.
    `random` tries only that many candidates, drawn from the grid. The result of `tune` has None as its `best_model` or
    `performances` if that argument is false.

    >>> tune_control(cross=5)
    Sampling method: 5-fold cross validation
    """
    return TuneControl(
        random=as_count(random, "random", 0),
        nrepeat=as_count(nrepeat, "nrepeat", 1, _MOST_RESAMPLES),
        repeat_aggregate=_function(repeat_aggregate, "repeat_aggregate"),
        sampling=one_of(sampling, "sampling", ("cross", "fix", "bootstrap")),
        sampling_aggregate=_function(sampling_aggregate, "sampling_aggregate"),
        sampling_dispersion=_function(sampling_dispersion, "sampling_dispersion"),
        cross=as_count(cross, "cross", 2),
        fix=as_number(fix, "fix", 0, 1),
        nboot=as_count(nboot, "nboot", 1, _MOST_RESAMPLES),
        boot_size=as_number(boot_size, "boot_size", 0),
        best_model=as_flag(best_model, "best_model"),
        performances=as_flag(performances, "performances"),
        error_fun=_function(error_fun, "error_fun"),
    )


def _function(given: Summary | None, name: str) -> Summary | None:
    if given is not None and not callable(given):
        raise StatclfError(f"{name} must be a function, and not its name or its result.")
    return given

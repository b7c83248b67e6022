"""The clock, for scripts that time their work."""

import os
import time
from dataclasses import replace

import pandas as pd

from statclf.inputs.vectors import as_number
from statclf.rlang.kinds import NAMED_NUMBERS, NO_VALUE, Kind
from statclf.rlang.records import Trait, r_function

_OF_THIS_RUN = "times are those of this run, and print in another form."
_NOW = Kind("vector", "time", values_differ=_OF_THIS_RUN)
_LOADED = time.perf_counter()


@r_function("base::Sys.time", returns=_NOW)
def Sys_time() -> pd.api.extensions.ExtensionArray:
    """The local date and time, as a vector of one value."""
    return pd.array([pd.Timestamp.now()])


@r_function("base::Sys.Date", returns=replace(_NOW, values_differ="the date is that of this run."))
def Sys_Date() -> pd.api.extensions.ExtensionArray:
    """Today's date, as a vector of one value."""
    return pd.array([pd.Timestamp.now().normalize()])


@r_function("base::proc.time", returns=replace(NAMED_NUMBERS, size=5, values_differ=_OF_THIS_RUN))
def proc_time() -> pd.Series:
    """The seconds of processor time that have been used, and those that have "elapsed". Subtract two to time work."""
    used = os.times()
    seconds = {"user.self": used.user, "sys.self": used.system, "elapsed": round(time.perf_counter() - _LOADED, 3)}
    return pd.Series(seconds | {"user.child": used.children_user, "sys.child": used.children_system})


@r_function("base::Sys.sleep", returns=NO_VALUE, traits=Trait.INVISIBLE, formals="time=seconds")
def Sys_sleep(seconds: float) -> None:
    """Wait."""
    time.sleep(as_number(seconds, "seconds", 0))

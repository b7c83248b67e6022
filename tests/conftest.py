import os
import sys
from dataclasses import asdict

import pytest

from statclf.settings import settings

# A failing test should show where in the package its error arose.
os.environ.setdefault("STATCLF_TRACEBACK", "full")


@pytest.fixture(autouse=True)
def restore_options():
    before = asdict(settings)
    yield
    vars(settings).update(before)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    if devices := sys.modules.get("statclf.plots.devices"):
        devices.par(mfrow=(1, 1))

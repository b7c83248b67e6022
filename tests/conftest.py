import gc
import os
import sys

import pytest

from statclf.settings import settings

# A failing test should show where in the package its error arose.
os.environ.setdefault("STATCLF_TRACEBACK", "full")
# Idle threads of BLAS and OpenMP should sleep at once. By default they spin, on the cores of the other workers.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def pytest_configure(config):
    config.addinivalue_line("markers", "new_interpreter: start `statclf check`'s session as users do, without a fork")
    # Importing and collecting make millions of objects that live to the end, so looking for garbage finds none.
    gc.disable()


def pytest_collection_finish():
    gc.freeze()


def pytest_runtestloop():
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(autouse=True)
def restore_options():
    before = dict(vars(settings))
    yield
    vars(settings).update(before)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    if devices := sys.modules.get("statclf.plots.devices"):
        devices.par(mfrow=(1, 1))

"""A compiled loop gives what Python gives, and the package copes with a broken Numba and with Ctrl-C."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import statclf as s
from statclf import compiling


def simulated(seed, n=60, classes=3):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    data = pd.DataFrame(rng.normal(size=(n, 3)) + y[:, None] / 2, columns=["a", "b", "c"])
    return data.assign(y=np.array(["u", "v", "w"])[y], g=rng.choice(["p", "q"], n), coarse=data.a.round())


@pytest.mark.filterwarnings("ignore::statclf.errors.ConvergenceWarning")
@pytest.mark.parametrize(
    "work",
    [
        # Tenths make margins that are zero but for rounding.
        lambda: s.perceptron("y ~ a + b + c", simulated(4, 400, 2).round(1), maxit=30).path,
        lambda: s.sample(500).to_numpy(),
        lambda: s.sample(500, 40).to_numpy(),
        lambda: s.sample(500, 40, prob=np.arange(500) % 7).to_numpy(),
        lambda: s.sample(500, replace=True, prob=np.arange(500) % 7).to_numpy(),
    ],
)
def test_a_compiled_loop_gives_what_python_gives(work, monkeypatch):
    pytest.importorskip("numba")
    results = []
    for turns in np.inf, 0:
        monkeypatch.setattr(compiling, "_WORTH_COMPILING", turns)
        monkeypatch.setattr(compiling, "_WORTH_CALLING", turns)
        s.set_seed(1)
        results.append(np.asarray(work()))
    assert_array_equal(*results)


def output(code, **variables):
    command = [sys.executable, "-c", f"import numpy as np\nfrom statclf import *\n{code}"]
    done = subprocess.run(command, capture_output=True, encoding="latin-1", env=os.environ | variables, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("error", ["ImportError", "OSError"])
def test_sample_does_without_a_numba_that_fails_to_load(error, tmp_path):
    (tmp_path / "numba.py").write_text(f"raise {error}('built for another NumPy')")
    code = "set_seed(2); print(*sample(250000).to_numpy()[[0, 1, -1]])"
    s.set_seed(2)
    expected = s.sample(250000).to_numpy()[[0, 1, -1]]
    assert list(map(float, output(code, PYTHONPATH=str(tmp_path)).split())) == list(expected)


def test_ctrl_c_in_the_lasso_is_a_keyboard_interrupt():
    code = """
import _thread, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
x, y = rng.normal(size=(15000, 80)), rng.integers(2, size=15000)
glmnet(x[:5000], y[:5000], "binomial", nlambda=10)
for turn in range(6):
    try:
        threading.Timer(0.15 + 0.03 * turn, _thread.interrupt_main).start()
        while True:
            glmnet(x, y, "binomial")
    except BaseException as error:
        print(type(error).__name__)
"""
    assert output(code).split() == ["KeyboardInterrupt"] * 6

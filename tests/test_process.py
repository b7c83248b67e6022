"""statclf in a process with a broken Numba, a console of few characters, or a user who presses Ctrl-C."""

import os
import subprocess
import sys

import pytest


def output(code, **variables):
    command = [sys.executable, "-c", f"import numpy as np\nfrom statclf import *\n{code}"]
    done = subprocess.run(command, capture_output=True, encoding="latin-1", env=os.environ | variables, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("error", ["ImportError", "OSError"])
def test_sample_does_without_a_numba_that_fails_to_load(error, tmp_path):
    (tmp_path / "numba.py").write_text(f"raise {error}('built for another NumPy')")
    code = "set_seed(2); print(*sample(250000).to_numpy()[[0, 1, -1]])"
    assert output(code, PYTHONPATH=str(tmp_path)) == output(code)


@pytest.mark.parametrize("encoding", ["latin-1", "ascii"])
def test_printouts_suit_a_console_without_curly_quotes(encoding):
    code = "fit = lm('mpg ~ wt', data('mtcars')); print(summary(fit)); rprint(anova(fit))"
    legend = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
    assert output(code, PYTHONIOENCODING=encoding).count(legend) == 2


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

"""Printouts suit a console that has few characters."""

import os
import subprocess
import sys

import pytest


def output(code, **variables):
    command = [sys.executable, "-c", f"import numpy as np\nfrom statclf import *\n{code}"]
    done = subprocess.run(command, capture_output=True, encoding="latin-1", env=os.environ | variables, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("encoding", ["latin-1", "ascii"])
def test_printouts_suit_a_console_without_curly_quotes(encoding):
    code = "fit = lm('mpg ~ wt', data('mtcars')); print(summary(fit)); rprint(anova(fit))"
    legend = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
    assert output(code, PYTHONIOENCODING=encoding).count(legend) == 2

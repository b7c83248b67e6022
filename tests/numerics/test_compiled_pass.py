"""The compiled pass of a large logistic regression gives what the NumPy pass gives, and starts only when it pays."""

import os
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statclf as s
from statclf import compiling
from statclf.numerics.glm import compiled_pass

pytest.importorskip("numba")

ROWS = 2_300  # several chunks, of which the last is short


def outcomes(rows=ROWS):
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return data.assign(
        y=1 * (data.a - data.b / 2 + rng.logistic(size=rows) > 0),
        w=rng.integers(4, size=rows),
        g=rng.choice(list("pqrs"), rows),
        many=rng.integers(30, size=rows).astype(str),
        single=data.c.astype("float32"),
        stamp=1.7e12 + 1000 * (50 * data.a).round(),
        far=np.where(np.arange(rows) < 3, 1e4 * data.a, data.a),
    )


@pytest.fixture
def compiled_passes(monkeypatch):
    """Compile the passes of every logistic fit, however small, and list the blocks that they have read."""
    assert compiled_pass._LOOPS.get(seconds_saved=np.inf) is not None
    blocks = []
    inputs = compiled_pass._CompiledRegression._inputs

    def recorded(regression, block, beta):
        blocks.append(block.rows)
        return inputs(regression, block, beta)

    monkeypatch.setattr(compiled_pass._CompiledRegression, "_inputs", recorded)
    monkeypatch.setattr(compiled_pass, "_LEAST_ROWS", 0)
    return blocks


def fit_and_warnings(formula, family, data, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = s.glm(formula, family, data, **options)
    return fit, [str(each.message) for each in caught]


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ 1", {}),
        ("y ~ 0 + a", {}),
        ("y ~ a + b", {}),
        ("y ~ a + b + c + d", {}),
        ("y ~ a + b", {"weights": "w"}),
        ("y ~ a + b", {"weights": "w + 1", "offset": "c"}),
        ("y ~ a + offset(40 * c)", {}),
        ("y ~ a + b", {"start": [0.1, 0.5, -0.5], "offset": "c"}),
        ("y ~ a + b", {"start": [900, -900, 900]}),
        ("y ~ a + b", {"maxit": 2}),
        ("y ~ a * g + single + w", {"subset": "d > -1"}),
        ("y ~ g * (a + b + c + d + w + I(a^2) + I(b^2) + I(c^2) + I(d^2))", {}),
        ("y ~ stamp + b", {}),
        ("y ~ stamp * g", {}),
        ("y ~ far + b", {}),
        ("y ~ a + I(2 * a) + b", {}),
        ("y * (g != 'q') ~ a + g", {}),
    ],
)
@pytest.mark.parametrize("family", [s.binomial(), s.quasibinomial()], ids=lambda family: family.family)
def test_the_compiled_pass_agrees_with_numpy(formula, options, family, compiled_passes, monkeypatch):
    quick, quick_warnings = fit_and_warnings(formula, family, outcomes(), **options)
    assert compiled_passes
    monkeypatch.setattr(compiled_pass, "_LEAST_ROWS", np.inf)
    plain, plain_warnings = fit_and_warnings(formula, family, outcomes(), **options)
    assert quick_warnings == plain_warnings
    assert (quick.iter, quick.converged, quick.separation) == (plain.iter, plain.converged, plain.separation)
    assert_allclose(quick.deviance, plain.deviance, rtol=1e-9)
    assert_allclose(s.summary(quick).coefficients.iloc[:, :2], s.summary(plain).coefficients.iloc[:, :2], rtol=1e-6)
    assert repr(s.summary(quick)) == repr(s.summary(plain))


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("y ~ a + many", s.binomial()),
        ("y ~ a", s.binomial("probit")),
        ("cbind(y, w) ~ a", s.binomial()),
        ("w ~ a", s.poisson()),
        ("y ~ (a + b + c + d + w + g)^3", s.binomial()),
    ],
)
def test_other_models_are_left_to_numpy(formula, family, compiled_passes):
    assert s.glm(formula, family, outcomes()).converged
    assert not compiled_passes


def test_threads_change_nothing(compiled_passes):
    data = outcomes(80_000)
    tables = []
    for threads in 1, 3:
        s.options(threads=threads)
        tables.append(s.summary(s.glm("y ~ a + b + g", s.binomial, data)).coefficients)
    assert len({rows.start for rows in compiled_passes}) > 1
    assert_array_equal(*tables)


def test_the_loops_compile_once_for_every_kind_of_column(compiled_passes):
    matrix = outcomes()[["y", "a", "b"]].to_numpy().copy(order="C")
    s.glm("y ~ .", s.binomial, pd.DataFrame(matrix, columns=["y", "a", "b"], copy=False))
    s.glm("y ~ single + w + g", s.binomial, outcomes(), weights="w", offset="c")
    assert [len(loop.signatures) for loop in compiled_pass._LOOPS.get(0)] == [1, 1]


def test_the_compiled_pass_needs_no_more_memory_than_numpy(compiled_passes, monkeypatch):
    rng = np.random.default_rng(2)
    data = pd.DataFrame(rng.normal(size=(120_000, 20))).add_prefix("x").assign(y=rng.integers(2, size=120_000))
    s.options(threads=1)
    peaks = []
    for least_rows in 0, 0, np.inf:  # The first fit loads modules.
        monkeypatch.setattr(compiled_pass, "_LEAST_ROWS", least_rows)
        tracemalloc.start()
        s.glm("y ~ .", s.binomial, data)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] <= peaks[2]


def test_loops_start_once_their_savings_add_up_to_half_the_cost(monkeypatch):
    monkeypatch.setattr(compiling, "_seconds_to_start", lambda: 2.0)
    loops = compiling.CompiledOnceRepaid(lambda: "loops")
    assert [loops.get(seconds_saved=0.4) for _ in range(4)] == [None, None, "loops", "loops"]


def test_loops_that_fail_to_compile_are_not_tried_again():
    tries = []

    def fail():
        tries.append(1)
        raise RuntimeError("the cache is damaged")

    loops = compiling.CompiledOnceRepaid(fail)
    assert [loops.get(seconds_saved=np.inf) for _ in range(2)] == [None, None]
    assert len(tries) == 1


def output(code, **variables):
    """Run the code in a new process, after making a tall frame `d`."""
    start = """
import sys, numpy as np, pandas as pd
from statclf import *
from statclf.numerics.glm import compiled_pass
rng = np.random.default_rng(3)
d = pd.DataFrame(rng.normal(size=(120_000, 3)), columns=list("abc"))
d["y"] = d.a + rng.logistic(size=len(d)) > 0
"""
    command = [sys.executable, "-c", start + code]
    done = subprocess.run(command, capture_output=True, env=os.environ | variables, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_printout_is_the_same_cold_warm_and_with_a_broken_numba(tmp_path):
    fit = "print(summary(glm('y ~ .', binomial, d)))"
    warm = "compiled_pass._LOOPS.get(np.inf)"
    cold = output(f"{fit}; assert 'numba' not in sys.modules")
    assert output(f"assert {warm}; {fit}") == cold
    assert output(f"assert not {warm}; {fit}", NUMBA_DISABLE_JIT="1") == cold
    (tmp_path / "numba.py").write_text("raise OSError('built for another NumPy')")
    assert output(f"sys.path.insert(0, {str(tmp_path)!r}); assert not {warm}; {fit}") == cold


def test_ctrl_c_is_a_keyboard_interrupt_while_numba_starts_and_after():
    code = """
import _thread, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
expected = glm("y ~ .", binomial, d).deviance
compiled_pass._SAVED_PER_CELL = 1.0
for turn in range(4):
    try:
        threading.Timer(0.05 + 0.03 * turn, _thread.interrupt_main).start()
        while True:
            glm("y ~ .", binomial, d)
    except BaseException as error:
        print(type(error).__name__)
    if turn == 1:
        assert compiled_pass._LOOPS.get(np.inf)
assert np.isclose(glm("y ~ .", binomial, d).deviance, expected, rtol=1e-12)
"""
    assert output(code).split() == [b"KeyboardInterrupt"] * 4

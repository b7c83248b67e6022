"""The progress bar, Ctrl-C and `options(threads=)` in long work."""

import _thread
import io
import os
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import statclf as st
from statclf import progress
from statclf.compiling import interruptibly
from statclf.numerics.blocks.long_work import in_waves
from statclf.numerics.lasso import hessians


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def screen(self):
        """The lines as they look after each carriage return has overwritten what it can."""
        lines = []
        for line in self.getvalue().split("\n"):
            shown = ""
            for part in line.split("\r"):
                shown = part + shown[len(part) :]
            lines.append(shown.rstrip())
        return "\n".join(lines)


@pytest.fixture
def watch(monkeypatch):
    """Called within the test, since pytest replaces the streams after the fixtures have run."""
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr(progress, "_INTERVAL", 0)

    def start(stream=None):
        stream = Terminal() if stream is None else stream
        monkeypatch.setattr(sys, "stdout", stream)
        monkeypatch.setattr(sys, "stderr", stream)
        return stream

    return start


@pytest.fixture
def bars(monkeypatch):
    made = []
    begin = progress._Bar.__init__
    monkeypatch.setattr(progress._Bar, "__init__", lambda bar, *labels: made.append(bar) or begin(bar, *labels))
    return made


@pytest.fixture(autouse=True)
def same_options():
    found = st.options()
    yield
    st.options(**found)


CARS = st.data("mtcars")
ROWS = np.random.default_rng(0).normal(size=(9_000, 12))


def linear():
    return st.lm("mpg ~ wt + hp + drat", CARS)


def logistic():
    frame = pd.DataFrame({"x": ROWS[:400, 0], "y": ROWS[:400, :2].sum(axis=1) > 0})
    return frame, st.glm("y ~ x", st.binomial, frame)


WORK = {
    "cross_validate": lambda: st.cross_validate(linear(), 4, select=lambda fit: st.step(fit, trace=0)).scores,
    "cross_validate loo": lambda: st.cross_validate(logistic()[1], "loo", "log_loss").scores,
    "cv_glm": lambda: st.cv_glm(*logistic()).delta,
    "cv_glmnet": lambda: st.cv_glmnet(ROWS[:, 1:], ROWS[:, :3].sum(axis=1), nfolds=3, nlambda=5).cvm,
    "glmnet": lambda: st.coef(st.glmnet(ROWS[:, 1:], ROWS[:, :3].sum(axis=1), lambda_=[0.5, 0.1])),
    "boot": lambda: st.boot(CARS, lambda d, i: st.cross_validate(st.lm("mpg ~ wt", st.rows(d, i)), 2).mean, 3).t,
    "step": lambda: st.coef(st.step(linear(), trace=0, k=4)),
    "regsubsets": lambda: st.summary(st.regsubsets("mpg ~ .", data=CARS)).rss,
    "select_features": lambda: st.select_features(linear(), 3).path["score"],
    "filter_features": lambda: st.filter_features(ROWS[:, 1:], ROWS[:, 0]).scores,
    "knn": lambda: st.knn(ROWS, ROWS[:900] / 2, ROWS[:, 0] > 0, 4, prob=True).prob,
    "knn tree": lambda: st.knn_cv(ROWS[:, :3].round(2), ROWS[:, 3] > 0, 4),
}


@pytest.mark.parametrize("name", WORK)
def test_only_the_outermost_work_has_a_bar_and_it_counts_to_its_total(name, watch, bars):
    terminal = watch()
    WORK[name]()
    (bar,) = bars
    assert bar.title == name.split()[0]
    assert bar.count == (bar.total or bar.count) > 0
    assert terminal.screen() == ""


@pytest.mark.parametrize("name", WORK)
def test_results_do_not_depend_on_the_threads(name):
    results = []
    blas = threadpool_info()
    for threads in (1, 3):
        st.options(threads=threads)
        st.set_seed(1)
        results.append(np.asarray(WORK[name]()))
    np.testing.assert_array_equal(*results)
    assert all(library in threadpool_info() for library in blas)


def test_nothing_is_shown_when_piped(watch, bars):
    pipe = watch(io.StringIO())
    WORK["boot"]()
    assert not bars and not pipe.getvalue()


def test_the_bar_makes_way_for_a_trace(watch):
    terminal = watch()
    with progress.progress("work", 2, "steps") as advance:
        advance(1)
        assert "1/2" in terminal.screen()
        progress.print_trace("one")
        advance(1)
        assert terminal.screen().startswith("one\nwork: 100%")
    assert terminal.screen() == "one\n"


def test_the_bar_needs_no_thread_and_leaves_the_streams_alone(watch):
    terminal = watch()
    threads = threading.active_count()
    with progress.progress("work", None, "steps") as advance:
        advance(1)
        assert sys.stdout is sys.stderr is terminal
        assert threading.active_count() <= threads


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_error_clears_the_bar_and_leaves_all_as_found(error, watch, bars):
    def stop(fit):
        if terminal.screen():
            raise error
        return fit

    fit = linear()
    terminal = watch()
    found = threadpool_info(), st.options(), list(warnings.filters)
    with pytest.raises(error):
        st.cross_validate(fit, select=stop)
    assert terminal.screen() == ""
    assert (threadpool_info(), st.options(), warnings.filters) == found
    WORK["step"]()
    assert len(bars) == 2


def test_threads_work_only_a_little_ahead():
    st.options(threads=2)
    begun = []
    assert next(in_waves(lambda item: begun.append(item) or item, range(1_000))) == 0
    assert len(begun) < 100


def test_an_error_in_compiled_work_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        interruptibly(lambda: 1 / 0)


def test_ctrl_c_does_not_wait_for_compiled_work():
    release = threading.Event()
    ended = threading.Event()

    def work():
        _thread.interrupt_main()
        release.wait(60)
        ended.set()

    # A process that was started in the background ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        interruptibly(work)
    signal.signal(signal.SIGINT, handler)
    assert not ended.is_set()
    release.set()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_ctrl_c_in_a_real_terminal():
    code = """
import signal, sys, time, statclf as st
signal.signal(signal.SIGINT, signal.default_int_handler)
st.boot([1, 2], lambda d, i: 0, 2)
print("tqdm" in sys.modules)
try:
    st.boot([1, 2], lambda d, i: time.sleep(0.1) or 0, 600)
except KeyboardInterrupt:
    print("stopped")
"""
    ours, theirs = os.openpty()
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=theirs, text=True) as child:
        os.close(theirs)
        shown = b""
        while b"/600" not in shown:
            shown += os.read(ours, 1_000)
        child.send_signal(2)
        assert child.communicate(timeout=50)[0] == "False\nstopped\n"
    os.close(ours)


@pytest.mark.parametrize("most", [0, 100])
def test_the_quick_square_root_serves_a_singular_matrix(most, monkeypatch):
    monkeypatch.setattr(hessians, "_MOST_EIGENVECTORS", most)
    x = ROWS[:50, [0, 1, 1, 2, 3, 0]] * [1, 2, 3, 0, 1, 1]
    root = hessians.square_root(x.T @ x)
    np.testing.assert_allclose(root.T @ root, x.T @ x, atol=1e-11)

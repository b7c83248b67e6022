"""A StatclfError shows the user's lines and the message. Any other exception keeps its whole traceback."""

import os
import re
import subprocess
import sys
import traceback

import numpy as np
import pandas as pd
import pytest

from statclf import r, tidyverse
from statclf.arguments import checked_in_this_call, public_function
from statclf.errors import StatclfError
from statclf.numerics.blocks.threads import in_threads
from statclf.sklearn import FormulaClassifier

cars = r.data("mtcars")
fit = r.lm("mpg ~ wt", cars)


@pytest.fixture(autouse=True)
def as_for_users(monkeypatch):
    monkeypatch.delenv("STATCLF_TRACEBACK", raising=False)


def failure(call, kind=StatclfError):
    """The error, and the names of the functions in its traceback below this one."""
    try:
        call()
    except kind as error:
        return error, [frame.name for frame in traceback.extract_tb(error.__traceback__)][1:]
    pytest.fail("Nothing was raised.")


def loaded(model, folder):
    r.save_model(model, folder / "model.json")
    return r.load_model(folder / "model.json")


CALLS = {
    "fitting function": lambda: r.glm("am ~ wgt", r.binomial, cars),
    "wrong keyword": lambda: r.lm("mpg ~ wt", cars, wieghts="hp"),
    "missing argument": lambda: r.head(),
    "generic": lambda: r.predict(fit, {"hp": 1}),
    "method": lambda: fit.predict({"hp": 1}),
    "method of a higher layer": lambda: fit.tidy(confint=True),
    "field": lambda: fit["nothing"],
    "property": lambda: r.lda(cars[["wt"]], cars.am).terms,
    "comparison": lambda: r.predict(r.lda("am ~ wt", cars)) == cars.am,
    "table": lambda: r.table(cars.am)["nothing"],
    "row numbers": lambda: r.RowNumbers([0.5]),
    "base R": lambda: r.rep([1, 2], times=-1),
    "made from a pattern": lambda: r.dnorm(1, sd=-1),
    "picture": lambda: r.hist(["a"]),
    "fold": lambda: r.cross_validate(r.qda("gear ~ wt + hp + disp + qsec", cars), "loo"),
    "tidyverse": lambda: tidyverse.select(cars, "nothing"),
    "ggplot": lambda: (tidyverse.ggplot(cars, tidyverse.aes("nothing")) + tidyverse.geom_bar()).show(),
    "ggplot's plus": lambda: tidyverse.ggplot(cars) + 1,
    "estimator": lambda: FormulaClassifier(r.lda, "~ wgt").fit(cars, cars.am),
    "estimator's optional method": lambda: (
        FormulaClassifier(r.lda, "~ wt").fit(cars, cars.am).predict_proba(cars[["hp"]])
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_only_the_users_line_is_shown(call):
    error, frames = failure(call)
    assert frames == ["<lambda>"]
    assert "".join(traceback.format_exception(error)).count("Traceback") == 1
    assert not type(error).__name__.startswith("_")


def test_every_refusal_of_a_loaded_fits_fields_is_short(tmp_path):
    refused = []
    for model in (fit, r.glm("am ~ wt", cars, r.binomial), r.multinom("gear ~ wt", cars), r.lda("am ~ wt", cars)):
        model = loaded(model, tmp_path)
        for name in dir(model):
            try:
                getattr(model, name)
            except StatclfError as error:
                refused.append((name, len(traceback.extract_tb(error.__traceback__))))
    assert len(refused) > 8
    assert [name for name, depth in refused if depth > 1] == []


def misspelt(*_):
    return r.lm("mpg ~ wgt", cars)


def dividing(*_):
    return 1 / 0


CALLERS = {
    "boot": lambda own: r.boot(cars, own, 3),
    "sapply": lambda own: r.sapply([1, 2], own),
    "functions": lambda own: r.lm("mpg ~ f(wt)", cars, functions={"f": own}),
    "mutate": lambda own: tidyverse.mutate(cars, z=own),
    "cost": lambda own: r.cv_glm(cars, r.glm("mpg ~ wt", cars), own, 2),
}


@pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS)
def test_an_error_within_a_users_function_shows_both_lines(caller):
    error, frames = failure(lambda: caller(misspelt))
    assert frames == ["<lambda>", "<lambda>", "misspelt"]
    assert "".join(traceback.format_exception(error)).count("Traceback") == 1


@pytest.mark.parametrize("caller", CALLERS.values(), ids=CALLERS)
def test_another_exception_keeps_its_whole_traceback(caller):
    _, frames = failure(lambda: caller(dividing), ZeroDivisionError)
    assert frames[-1] == "dividing"
    assert "checked" in frames


def test_a_reworded_error_shows_each_line_once_at_any_depth():
    def outer(x):
        return r.lm("mpg ~ f(wt)", cars, functions={"f": misspelt})

    _, frames = failure(lambda: r.sapply([1], lambda _: r.lm("mpg ~ g(wt)", cars, functions={"g": outer})))
    assert frames == ["<lambda>", "<lambda>", "outer", "misspelt"]


def test_the_users_own_cause_is_kept():
    def own(_):
        try:
            dividing()
        except ZeroDivisionError as cause:
            raise StatclfError("mine") from cause

    error, frames = failure(lambda: r.sapply([1], own))
    assert frames == ["<lambda>", "own"]
    assert traceback.extract_tb(error.__cause__.__traceback__)[-1].name == "dividing"


def test_an_error_on_a_worker_thread_is_as_short():
    r.options(threads=2)
    in_pool = public_function(lambda: in_threads(misspelt, [1, 2], list))
    _, frames = failure(in_pool)
    assert frames == ["<lambda>", "misspelt"]


def test_an_error_in_a_partition_is_as_short():
    parts = pytest.importorskip("dask.dataframe").from_pandas(cars.reset_index(drop=True), npartitions=2)
    _, frames = failure(lambda: r.lm("mpg ~ wt", parts, weights="-hp"))
    assert frames == ["<lambda>"]


def test_a_port_still_tells_a_reworded_refusal_from_an_error():
    error, _ = failure(lambda: r.lm("mpg ~ f(wt)", cars, functions={"f": lambda x: r.not_ported(1, "it is odd")}))
    with pytest.raises(StatclfError, match="not ported"):
        r.caught(error)


def test_developers_can_ask_for_everything(monkeypatch):
    monkeypatch.setenv("STATCLF_TRACEBACK", "full")
    _, frames = failure(misspelt)
    assert {"checked", "lm", "model_frame"} <= set(frames)


def test_a_large_frame_is_checked_again_in_each_call_by_the_user():
    values = np.random.default_rng(0).normal(size=(600_000, 2))
    large = r.lm("y ~ x", pd.DataFrame(values, columns=["y", "x"], copy=False))
    if large._training.replay.checksum is None:
        pytest.skip("Before pandas 3 the frame is copied.")

    def overwriting(turn):
        values[0, 0] += turn
        return r.fitted(large).iloc[0]

    with pytest.raises(StatclfError, match="changed in place"):
        r.sapply([0, 1], overwriting)
    assert checked_in_this_call() is not checked_in_this_call()


SESSION = 'from statclf import *\ncars = data("mtcars")\nglm("am ~ wgt", cars, binomial)\n'


def printed(*arguments, given=None, folder):
    environment = os.environ | {"IPYTHONDIR": str(folder)}
    run = subprocess.run([sys.executable, *arguments], input=given, env=environment, capture_output=True, text=True)
    return re.sub(r"\x1b\[[\d;]*m", "", run.stdout + run.stderr)


def test_a_script_prints_four_lines(tmp_path):
    (tmp_path / "script.py").write_text(SESSION)
    lines = [line for line in printed(tmp_path / "script.py", folder=tmp_path).splitlines() if line.strip(" ^~")]
    assert len(lines) == 4
    assert lines[2].strip() == 'glm("am ~ wgt", cars, binomial)'
    assert "StatclfError: There is no column 'wgt'" in lines[3]


def test_the_prompt_prints_one_frame(tmp_path):
    text = printed("-i", "-q", given=SESSION, folder=tmp_path)
    assert text.count('File "') == 1
    assert "no column 'wgt'" in text


def test_ipython_prints_one_frame_and_a_short_signature(tmp_path):
    text = printed("-m", "IPython", "--no-banner", "--simple-prompt", given=f"{SESSION}glm?\n", folder=tmp_path)
    error, _, help_text = text.partition("Signature:")
    assert '----> 1 glm("am ~ wgt", cars, binomial)' in error
    assert "no column 'wgt'" in error
    assert "File " not in error
    signature = help_text.partition("Docstring:")[0]
    assert "family=gaussian," in signature
    assert len(signature) < 600

"""A traceback tells the user's modules from the standard library's by where they lie, whatever they are called."""

import runpy
import statistics
import traceback

import pytest

from statclf import StatclfError, boot, data, lm

cars = data("mtcars")


def functions_shown(statistic):
    with pytest.raises(StatclfError, match="wgt") as caught:
        boot(cars, statistic, 3)
    return [frame.name for frame in traceback.extract_tb(caught.value.__traceback__)][1:]


@pytest.fixture(autouse=True)
def as_for_users(monkeypatch):
    monkeypatch.delenv("STATCLF_TRACEBACK", raising=False)


def test_a_users_module_with_a_name_of_the_standard_library_is_shown(tmp_path):
    file = tmp_path / "code.py"
    file.write_text("from statclf import lm\n\ndef slope(d, i):\n    return lm('mpg ~ wgt', d)\n")
    assert functions_shown(runpy.run_path(str(file), run_name="code")["slope"]) == ["slope"]


def test_the_standard_library_itself_is_hidden():
    def average(d, i):
        return statistics.fmean(lm("mpg ~ wgt", d) for _ in range(2))

    assert functions_shown(average) == ["average", "<genexpr>"]

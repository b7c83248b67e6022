"""Each public function's help names its R counterpart, and has an example that prints what it shows."""

import doctest
import inspect
import re

import matplotlib
import pytest
from matplotlib import pyplot

import statclf
import statclf.sklearn

PUBLIC = {name: getattr(statclf, name) for name in statclf.__all__}
PUBLIC |= {name: getattr(statclf.sklearn, name) for name in statclf.sklearn.__all__}
CALLABLES = [name for name, value in PUBLIC.items() if not (inspect.isclass(value) and issubclass(value, Exception))]


@pytest.mark.parametrize("name", CALLABLES)
def test_help_names_the_counterpart_in_r(name):
    assert re.search(r"^R: \S", inspect.getdoc(PUBLIC[name]), re.M)


@pytest.mark.parametrize("name", CALLABLES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")
    namespace = {each: getattr(statclf, each) for each in statclf.__all__}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), namespace, name, None, 0)
    assert any(re.search(rf"\b{name}\b", line.source) for line in example.examples)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example, out=report.append)
    pyplot.close("all")
    assert not result.failed, "".join(report)

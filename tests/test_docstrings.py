"""Each public function's help names its R counterpart, and has an example that prints what it shows."""

import doctest
import inspect
import re

import matplotlib
import pytest
from matplotlib import pyplot

import statclf
import statclf.r
import statclf.sklearn
import statclf.tidyverse

PUBLIC = {name: getattr(statclf, name) for name in statclf.__all__}
PUBLIC |= {name: getattr(statclf.sklearn, name) for name in statclf.sklearn.__all__}
CALLABLES = [name for name, value in PUBLIC.items() if not (inspect.isclass(value) and issubclass(value, Exception))]


BASE_R = [name for name in statclf.r.__all__ if name not in PUBLIC and callable(getattr(statclf.r, name))]
PUBLIC |= {name: getattr(statclf.r, name) for name in BASE_R}
TIDYVERSE = {f"tidyverse.{name}": getattr(statclf.tidyverse, name) for name in statclf.tidyverse.__all__}
PUBLIC |= TIDYVERSE
BASE_R += TIDYVERSE
WITH_EXAMPLES = CALLABLES + [name for name in BASE_R if ">>>" in PUBLIC[name].__doc__]


def test_help_names_the_counterpart_in_r():
    assert not [name for name in CALLABLES + BASE_R if not re.search(r"^R: \S", inspect.getdoc(PUBLIC[name]), re.M)]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")
    namespace = {each: getattr(statclf.r, each) for each in statclf.r.__all__}
    if name in TIDYVERSE:
        namespace |= {each.__name__: each for each in TIDYVERSE.values()}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), namespace, name, None, 0)
    assert any(re.search(rf"\b{name.rpartition('.')[2]}\b", line.source) for line in example.examples)
    report = []
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example, out=report.append)
    pyplot.close("all")
    assert not result.failed, "".join(report)

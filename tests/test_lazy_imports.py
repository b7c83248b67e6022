"""What an import must leave unloaded, and that each function which loads its own parts can be the first one called."""

import subprocess
import sys

import pytest

import statclf

# Each of these, with all that is inside it, is slow to load and is needed only by some calls.
LEFT_BY_THE_STAR_IMPORT = [
    *("yaml", "ssl", "email", "http", "urllib.request", "statistics", "fractions", "difflib", "threadpoolctl"),
    *("statclf.packages", "statclf.plotnine", "statclf.dask", "statclf.porting.port", "statclf.porting.infer"),
    *("statclf.saving.stored", "statclf.plots.drawers", "statclf.reports.versions", "statclf.base.text"),
    *("statclf.base.files.delimited", "statclf.models.engines.estimator_fit"),
    *("statclf.numerics.lasso.fit_path", "statclf.numerics.neighbours", "statclf.inference.margin_rows"),
]


def printed(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def loaded_by(statement, packages):
    """Those of the packages that the statement loads, and that pandas has not loaded before."""
    code = f"import sys, pandas; before = set(sys.modules); {statement}; print(*set(sys.modules) - before)"
    return set(packages).intersection(printed(code).split())


def test_the_star_import_leaves_the_heavy_parts_unloaded():
    assert not loaded_by("from statclf import *", LEFT_BY_THE_STAR_IMPORT)


def test_base_r_loads_neither_the_porter_nor_the_tidyverse():
    assert not loaded_by("import statclf.r", ["yaml", "ssl", "statclf.packages.dplyr", "statclf.porting.port"])


SETUP = "import statclf as s; cars = s.data('mtcars')"
FIRST_CALLS = [
    "s.port('library(dplyr); mtcars |> filter(am == 1) |> nrow(); plot(density(mtcars$wt))')",
    "s.tidy(s.t_test(cars.wt))",
    "s.glance(s.lm('mpg ~ wt', data=cars))",
    "s.augment(s.lda('am ~ wt', data=cars)).head()",
    "s.kable(s.table(cars.am, cars.vs))",
    "s.plot(s.roc(cars.am, cars.mpg)).get_xlabel()",
    "s.avg_slopes(s.glm('am ~ wt', data=cars, family=s.binomial))",
    "s.read_csv(text='a,b\\n1,x')",
]


@pytest.mark.parametrize("call", FIRST_CALLS)
def test_a_first_call_gives_what_it_gives_with_everything_loaded(call):
    first = f"{SETUP}; print({call})"
    then = f"print('@@'); import statclf.r, statclf.tidyverse, statclf.porting.port; print({call})"
    alone, with_everything = printed(f"{first}; {then}").split("@@")
    assert alone.strip()
    assert alone.strip() == with_everything.strip()


def test_saving_and_loading_may_each_come_first(tmp_path):
    path = str(tmp_path / "fit.json")
    printed(f"{SETUP}; s.save_model(s.naiveBayes('am ~ log(wt)', data=cars), {path!r})")
    fit = statclf.naiveBayes("am ~ log(wt)", data=statclf.data("mtcars"))
    expected = statclf.predict(fit, {"wt": [2, 4]})
    code = f"import statclf as s; print(s.predict(s.load_model({path!r}), dict(wt=[2, 4])))"
    assert printed(code) == f"{expected}\n"

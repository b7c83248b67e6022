"""A name means the function that it would in R."""

import functools
import subprocess
import sys

import pytest

from statclf import r
from statclf.porting.packages import SearchPath
from statclf.porting.port import Port
from statclf.rlang import records


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("library(readr); read_fwf('d.csv')", "readr::read_fwf"),
        ("library(tidyverse); read_fwf('d.csv')", "readr::read_fwf"),
        ("read_fwf('d.csv')", "no function readr::read_fwf"),
        ("set_seed(1)", "no function set_seed"),
        ("library(caret); library(MLmetrics); RMSE(1:3, 1:3)", "MLmetrics::RMSE (which hides caret::RMSE)"),
        ("library(caret); library(ModelMetrics); sensitivity(1:3, 1:3)", "ModelMetrics::sensitivity"),
        ("library(caret); library(tidymodels); specificity(iris)", "yardstick::specificity"),
        ("library(caret); library(InformationValue); sensitivity(1:3, 1:3)", "InformationValue::sensitivity"),
        ("library(caret); preProcess(iris, c('center', 'pca'))", "preProcess has no method 'pca'"),
        ("library(class); library(FNN); f <- function() knn(1, 2, 3)", "FNN::knn"),
        ("f <- function() knn(1, 2, 3); library(class); library(FNN)", "FNN::knn"),
        ("library(pROC); library(Metrics); sapply(1:2, auc)", "Metrics::auc"),
        ("library(pROC); library(Metrics); do.call('auc', list(1))", "Metrics::auc"),
        ("library(dplyr); library(MASS); select(iris)", "MASS::select"),
        ("library(dplyr); library(MASS); library(dplyr); select(iris)", "MASS::select"),
        ("for (p in c('class', 'FNN')) library(p, character.only = TRUE); knn(1, 2, 3)", "FNN::knn"),
        ("caret::rfe(1:3, 1:3)", "caret::rfe"),
        ("stats::sum(1)", "stats::sum"),
        ("library(caret); rfe <- iris; rfe(Species ~ ., rfe)", "caret::rfe"),
        ("library(obscure); auc(1, 2)", "package obscure"),
    ],
)
def test_a_function_that_statclf_lacks_is_refused_by_its_package(script, reason):
    (refusal,) = Port.of(script).refusals()
    assert reason in refusal.reason


@pytest.mark.parametrize(
    ("script", "python"),
    [
        ("library(caret); library(pls); R2(1:3, obs = 3:1)", "rprint(R2(integers(1, 3), obs=integers(3, 1)))"),
        ("library(MASS); library(dplyr); select(iris, 1)", "rprint(select(iris, 1))"),
        ("library(MLmetrics); caret::MAE(1, 2)", "rprint(MAE(1, 2))"),
        ("library(caret); library(MLmetrics); detach('package:MLmetrics'); MAE(1, 2)", "rprint(MAE(1, 2))"),
        ("library(dplyr); setdiff(1, 2)", "rprint(setdiff(1, 2))"),
        ("library(dplyr); filter <- function(x) 1; filter(2)", "rprint(filter_(2))"),
        ("table <- 1; table(table)", 'rprint(table(table_, dnn=["table"]))'),
    ],
)
def test_the_function_that_r_would_find_is_called(script, python):
    assert python in Port.of(script).script().splitlines()


def test_a_record_is_all_that_a_new_function_needs(monkeypatch):
    # These two are removed again when the test ends.
    monkeypatch.setitem(records.PUBLIC, "cospi", None)
    monkeypatch.setitem(records.RECORDS, "base::cospi", None)
    del records.RECORDS["base::cospi"]

    @records.r_function("base::cospi", traits=records.Trait.ELEMENTWISE)
    def cospi(x):
        """The cosine of pi times x."""
        return r.cos(r.times(x, r.pi))

    assert "rprint(cospi(1))" in Port.of("cospi(x = 1)").script()
    cars = r.data("mtcars")
    assert r.coef(r.lm("mpg ~ cospi(wt)", cars)).tolist() == r.coef(r.lm("mpg ~ cos(pi * wt)", cars)).tolist()


@pytest.mark.parametrize(
    ("packages", "name", "meaning"),
    [
        ("plotly", "filter", "dplyr::filter"),
        ("dplyr MASS plotly", "select", "dplyr::select"),
        ("tidymodels obscure", "mutate", "dplyr::mutate"),
        ("pillar obscure", "glimpse", "dplyr::glimpse"),
        ("plyr dplyr", "summarise", "dplyr::summarise"),
        ("ISLR2", "arrange", "dplyr::arrange"),
    ],
)
def test_a_reexported_function_is_found(packages, name, meaning):
    path = functools.reduce(SearchPath.with_package, packages.split(), SearchPath())
    assert path.function(name) is records.RECORDS[meaning]


@pytest.mark.parametrize(
    "namesake",
    [
        "plyr::summarise",
        "plyr::count",
        "Hmisc::summarize",
        "data.table::between",
        "mclust::map",
        "car::recode",
        "psych::alpha",
    ],
)
def test_a_namesake_hides_the_function_of_the_tidyverse(namesake):
    package, name = namesake.split("::")
    assert SearchPath().with_package("tidyverse").with_package(package).function(name).name == namesake


def test_the_porter_loads_the_records_of_all_public_functions_by_itself():
    code = """
from statclf import port
from statclf.rlang.records import METHODS, PUBLIC, RECORDS
port("x <- 1")
known = {*METHODS, *PUBLIC, *RECORDS}
import statclf.r
print({*METHODS, *PUBLIC, *RECORDS} - known)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

"""Ports of scripts that use e1071's `svm` and `tune`."""

import pytest

from statclf import port
from statclf.r import data, predict, str_, svm, tune

TUNED = "tune(svm, Temp ~ Wind, data = {}, ranges = list(cost = 1:2))$best.performance"


@pytest.mark.parametrize(
    ("statement", "differs"),
    [
        ("residuals(svm(Ozone ~ Wind, airquality))^2", True),
        ("svm(Ozone ~ Wind, airquality)$resid", True),
        ("mean(residuals(svm(Ozone ~ Wind, airquality)))", False),
        ("residuals(svm(mpg ~ wt, mtcars))", False),
        (TUNED.format("airquality"), True),
        (TUNED.format("na.omit(airquality)"), False),
    ],
)
def test_a_notice_of_missing_values_stands_only_where_they_can_show(statement, differs):
    assert ("# Differs from R" in port(f"library(e1071)\n{statement}")) == differs


def test_the_start_of_an_attribute_is_enough(capsys):
    script = """library(e1071)
    p <- predict(svm(factor(am) ~ wt, mtcars), mtcars, decision.values = TRUE)
    dim(attributes(p)$dec)"""
    exec(port(script), {})
    assert capsys.readouterr().out == "[1] 32  1\n"


def test_str_describes_attached_decision_values(capsys):
    iris = data("iris")
    str_(predict(svm("Species ~ .", iris), iris.head(2), decision_values=True))
    lines = capsys.readouterr().out.splitlines()
    assert lines[2].startswith(' - attr(*, "decision.values")= num [1:2, 1:3] 1.196 1.065 ')
    assert lines[3:5] == ['  ..- attr(*, "dimnames")=List of 2', '  .. ..$ : chr [1:2] "1" "2"']


def test_the_kernel_that_tune_chose_can_be_passed_on():
    cars = data("mtcars")
    tuned = tune(svm, "mpg ~ wt", data=cars, ranges={"kernel": ["linear"]}, K=2)
    assert svm("mpg ~ wt", cars, kernel=tuned.best_parameters["kernel"]).kernel == "linear"

"""`data(package=)`. tests/r/cases/datasets.cases compares the sets with R's."""

import pytest

import statclf as s


def test_a_package_chooses_the_edition():
    assert s.data("Boston", package="MASS").drop(columns="black").equals(s.data("Boston"))
    assert s.data("Boston", package="ISLR2").equals(s.data("Boston"))
    assert "Ethnicity" in s.data("Credit", package="ISLR")
    assert s.data("Wage", package="ISLR").equals(s.data("Wage"))
    assert list(s.data(package="ggplot2").index) == ["diamonds", "mpg"]


@pytest.mark.parametrize(
    ("name", "package", "message"),
    [
        ("Boston", "ISLR", "ISLR has no data set 'Boston'"),
        ("iris", "car", "one of ISLR, ISLR2"),
        ("iris", [], "one of"),
    ],
)
def test_a_package_that_lacks_the_set_is_refused(name, package, message):
    with pytest.raises(s.StatclfError, match=message):
        s.data(name, package=package)


def test_a_name_that_may_be_a_column_is_not_taken_for_a_data_set():
    ported = s.port('library(ggplot2)\nd <- read.csv("d.csv")\nwith(d, mean(mpg))\nlm(mpg ~ pressure, d)')
    assert "data(" not in ported
    assert 'mpg = data("mpg")' in s.port("library(ggplot2)\nlm(hwy ~ displ, mpg)")

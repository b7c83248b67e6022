"""`data(package=)`. tests/r/cases/datasets.cases compares the sets with R's."""

import pytest

import statclf as s


def test_a_package_chooses_the_edition():
    assert s.data("Boston", package="MASS").drop(columns="black").equals(s.data("Boston"))
    assert s.data("Boston", package="ISLR2").equals(s.data("Boston"))
    assert "Ethnicity" in s.data("Credit", package="ISLR")
    assert s.data("Wage", package="ISLR").equals(s.data("Wage"))
    assert list(s.data(package="MASS").index) == ["Boston"]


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

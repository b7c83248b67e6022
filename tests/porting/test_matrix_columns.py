"""A column that R holds as a matrix is plain in a port, and only the statements that would show it say so."""

import pytest

from statclf import port

SCALED = "d <- iris[1:4, 1:2]\nd$z <- scale(d$Sepal.Width)\n"
SHOWING = ["class(d$z)", "dim(d$z)", "str(d)", "d$z", 'd[, "z"]', "head(d$z)", "summary(d)", "sapply(d, class)"]
ALIKE = ["d", "head(d)", "dim(d)", "mean(d$z)", "d$z[1:2]", "class(d$Sepal.Width)", "summary(lm(Sepal.Length ~ z, d))"]


def notices(script):
    return port(script).count("# Differs from R")


@pytest.mark.parametrize("statement", SHOWING)
def test_a_statement_that_shows_the_matrix_says_so(statement):
    assert notices(SCALED + statement) == 1


@pytest.mark.parametrize("statement", [*ALIKE, "d$z <- as.numeric(d$z)\nstr(d)"])
def test_a_statement_that_hides_the_matrix_column_has_no_notice(statement):
    assert notices(SCALED + statement) == 0


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ("d[] <- lapply(d, scale)", 1),
        ("d[1:2] <- lapply(d[1:2], scale)", 1),
        ("d <- transform(d, Sepal.Width = scale(Sepal.Width))", 1),
        ("d <- transform(d, z = scale(Sepal.Width))", 0),
        ("d[, 1:2] <- scale(d)", 0),
    ],
)
def test_which_assignments_make_one(change, count):
    assert notices(f"d <- iris[, 1:2]\n{change}\nsummary(d)") == count
